//! The blocks of cameras and of teleoperation. They are for `f64` alone, and no part of a linear model.

use robsim_base::Rng;
use robsim_manipulation::remote::{Lookout, ModelledOperator, Predictor, Station};
use robsim_manipulation::{CommandSignals, Sight};
use robsim_sim::{Carrier, Signal, Time};

use super::Assembly;
use super::camera::CameraBlock;

impl Assembly<'_, f64> {
    pub(super) fn sight(&self) -> Option<Sight> {
        let (world, wiring) = (&self.scenario.world, &self.scenario.wiring);
        let objects = wiring
            .objects
            .iter()
            .zip(&world.objects)
            .map(|(signals, own)| (signals.map(|own| [own.position, own.quaternion]), own.start));
        Some(Sight { cell: self.scenario.task.cell.clone(), q: wiring.q?, objects: objects.collect() })
    }

    pub fn add_cameras(&mut self) -> Option<()> {
        let sight = self.sight()?;
        for (index, own) in self.scenario.wiring.cameras.iter().enumerate() {
            own.sighting
                .iter()
                .flat_map(|own| own.poses)
                .for_each(|[_, quaternion]| self.row[quaternion.start + 3] = 1.0);
            self.add(CameraBlock::new(self.scenario, index, sight.clone()));
        }
        Some(())
    }

    /// `commands` are where those of the task go, by link. They now go to the station.
    pub fn add_teleoperation(&mut self, commands: &mut [Option<CommandSignals>]) -> Option<()> {
        /// The seconds that a warning looks ahead, beyond the link's round trip.
        const HORIZON: f64 = 2.0;
        let (scenario, sight) = (self.scenario, self.sight()?);
        let (remote, signals, step) = (scenario.world.teleoperation.as_ref()?, &scenario.wiring.remote, scenario.step);
        let [up, down] = &remote.radios;
        let round_trip = up.delay + up.jitter + up.period + down.delay + down.jitter + down.period;
        for (arm, shown) in signals.arms.iter().zip(&signals.shown) {
            let ([sent, received], name) = (arm.controls, &arm.name);
            let mut seen = vec![arm.guidance];
            for (index, (joint, own)) in arm.joints.iter().zip(&arm.model.joints).enumerate() {
                let (start, place) =
                    (self.start.q[self.places[own.link].0], Signal { start: shown.seen.start + index, width: 1 });
                commands[own.link] = if own.is_driven { Some(joint.planned) } else { commands[own.link] };
                [joint.planned.position, joint.command.position, place]
                    .into_iter()
                    .for_each(|own| self.row[own.start] = start);
                seen.push([joint.command.position, place]);
            }
            let controls = sent.all().into_iter().zip(received.all()).map(Into::into).collect();
            self.add(Carrier::new(
                format!("the uplink of `{name}`"),
                (up.clone(), step),
                controls,
                vec![received.rates, received.axes],
            ));
            self.add(Carrier::new(format!("the downlink of `{name}`"), (down.clone(), step), seen, Vec::new()));
            self.add(Predictor::new(arm, [shown.seen, shown.predicted], &remote.radios));
            self.add(Lookout {
                name: format!("the lookout of `{name}`"),
                arm: arm.clone(),
                tool: scenario.world.robots[arm.robot].arm.tool,
                sight: sight.clone(),
                signals: shown.warnings,
                horizon: HORIZON + (up.delay + down.delay).seconds(),
                period: Time::from_seconds(0.1).rounded_up_to(step),
            });
            if let Some(traits) = remote.operator {
                self.add(ModelledOperator::new(
                    arm,
                    traits,
                    [round_trip, up.period],
                    Rng::new(scenario.seed, &format!("{name}/operator")),
                ));
            }
        }
        for (&robot, &rates) in remote.flyers.iter().zip(&signals.flyers) {
            let name = format!("the uplink of `{}`", scenario.world.robots[robot].arm.name);
            self.add(Carrier::new(name, (up.clone(), step), vec![rates], vec![rates[1]]));
        }
        // Sizing leaves some laws out, and the station then commands the joints itself.
        let mut arms = signals.arms.to_vec();
        for joint in arms.iter_mut().flat_map(|own| own.joints.iter_mut().zip(own.model.joints.clone())) {
            joint.0.command = self.task_signals()[joint.1.link].unwrap_or(joint.0.command);
        }
        self.add(Station::new(&arms.into(), remote.relieves, step));
        Some(())
    }
}
