//! The blocks of the Shuttle arm trainer.

use robsim_manipulation::shuttle::{ArmPorts, Computer, PayloadPorts, Touch, TrainerPorts, Umpire};

use super::Assembly;
use crate::wiring::BodySignals;

impl Assembly<'_, f64> {
    pub fn add_trainer(&mut self) -> Option<()> {
        let (world, wiring, step) = (&self.scenario.world, &self.scenario.wiring, self.scenario.step);
        let (trainer, signals, commands) = (world.trainer.as_ref()?, wiring.trainer.as_ref()?, self.task_signals());
        let (pose, count) = (|own: BodySignals| [own.position, own.quaternion], trainer.payloads.len());
        let mut arms = Vec::new();
        for (index, arm) in trainer.arms.iter().enumerate() {
            let links = arm.model.joint_links();
            arms.push(ArmPorts {
                commands: links.iter().map(|&own| commands[own]).collect::<Option<_>>()?,
                positions: links.iter().map(|&own| Some(wiring.axis(own)?.position)).collect::<Option<_>>()?,
                tool: pose(wiring.frames[2 * arm.robot + 1].1),
                grips: wiring.contact.jobs[(index + 1) * count..][..count].into(),
            });
        }
        let payloads = trainer.payloads.iter().zip(&wiring.contact.jobs).map(|(payload, &latch)| {
            wiring.objects[payload.body - 1].map(|own| PayloadPorts { pose: pose(own), velocity: own.velocity, latch })
        });
        let is_watched = |body: usize| {
            let is_of_arm = |link| trainer.arms.iter().any(|own| world.robots[own.robot].arm.links.contains(&link));
            world.link_of_body(body).is_some_and(is_of_arm) || trainer.payloads.iter().any(|own| own.body == body)
        };
        let watched = wiring.contact.bodies.iter().filter(|own| is_watched(own.body));
        let touches = watched.map(|own| Touch { body: own.body, other: own.other, depth: own.depth }).collect();
        let vehicle = wiring.frames[2 * trainer.vehicle].1;
        let ports = TrainerPorts {
            vehicle: pose(vehicle),
            vehicle_velocity: vehicle.velocity,
            arms,
            payloads: payloads.collect::<Option<_>>()?,
        };
        let computer = Computer::new(trainer, (signals, ports), step, &mut self.row);
        self.add(computer);
        self.add(Umpire::new(trainer, signals, (self.sight()?, touches), step));
        Some(())
    }
}
