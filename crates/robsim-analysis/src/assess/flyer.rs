//! What holding a free base's attitude takes, and what its wheels and thrusters do.

use robsim_base::display::seconds;
use robsim_base::units::{Kind, STANDARD_GRAVITY};
use robsim_base::{Diagnostic, Vec3};
use robsim_scenario::manifest::RobotInfo;
use robsim_sim::{Channel, SignalTable};

use super::loads::start_of;
use crate::summary::{Attitude, Peak, ThrusterSummary, WheelSummary};

pub(super) struct FlyerWatch<'a> {
    robot: &'a RobotInfo,
    momentum: usize,
    last: Option<Vec3>,
    /// Torque and momentum.
    wheels: Vec<[Channel; 2]>,
    /// Each force, with what it was in the last step.
    thrusters: Vec<(Channel, f64)>,
    summary: Attitude,
}

impl<'a> FlyerWatch<'a> {
    pub fn new(robot: &'a RobotInfo, signals: &SignalTable) -> Result<Self, Diagnostic> {
        let channel =
            |group: &str, name: &str, part: &str| signals.channel(&format!("{}/{group}/{name}/{part}", robot.name));
        let (mut wheels, mut thrusters, mut summary) = (Vec::new(), Vec::new(), Attitude::default());
        for wheel in &robot.wheels {
            wheels.push([channel("wheels", &wheel.name, "torque")?, channel("wheels", &wheel.name, "momentum")?]);
            let own =
                WheelSummary { torque_limit: wheel.torque, momentum_limit: wheel.momentum, ..WheelSummary::default() };
            summary.wheels.insert(wheel.name.clone(), own);
        }
        for thruster in &robot.thrusters {
            thrusters.push((channel("thrusters", &thruster.name, "force")?, 0.0));
            summary.thrusters.insert(thruster.name.clone(), ThrusterSummary::default());
        }
        let momentum = start_of(signals, &format!("{}/base/momentum_to_store", robot.name), 3)?;
        Ok(Self { robot, momentum, last: None, wheels, thrusters, summary })
    }

    pub fn observe(&mut self, time: f64, elapsed: f64, is_handover: bool, row: &[f64]) {
        let (momentum, summary) = (Vec3::from_slice(&row[self.momentum..]), &mut self.summary);
        summary.momentum_to_store.observe(time, momentum.norm());
        summary.momentum_by_axis = Vec3::from(summary.momentum_by_axis).max(momentum).max(-momentum).to_array();
        if let Some(last) = self.last.replace(momentum).filter(|_| elapsed > 0.0 && !is_handover) {
            summary.torque_to_hold.observe(time, (momentum - last).norm() / elapsed);
        }
        for ([torque, momentum], wheel) in self.wheels.iter().zip(summary.wheels.values_mut()) {
            wheel.torque.observe(time, torque.value(row));
            wheel.momentum.observe(time, momentum.value(row));
            wheel.final_momentum = momentum.value(row);
        }
        for ((force, last), thruster) in self.thrusters.iter_mut().zip(summary.thrusters.values_mut()) {
            thruster.impulse += *last * elapsed;
            thruster.pulses += usize::from(*last == 0.0 && force.value(row) > 0.0);
            *last = force.value(row);
        }
    }

    /// A wheel that reaches a limit fails, unless thrusters stand behind it.
    pub fn finish(mut self, failures: &mut Vec<String>) -> Attitude {
        for (name, wheel) in &mut self.summary.wheels {
            let limits = [
                ("torque", Kind::Torque, wheel.torque, wheel.torque_limit),
                ("momentum", Kind::AngularMomentum, wheel.momentum, wheel.momentum_limit),
            ];
            for (what, kind, Peak { peak, time }, limit) in limits {
                let Some(limit) = limit.filter(|&limit| peak >= limit * (1.0 - 1e-6)) else { continue };
                wheel.saturates = true;
                let needs = if peak > limit * 1.001 { format!("needs {}", kind.show(peak)) } else { "is there".into() };
                let (robot, limit, time) = (&self.robot.name, kind.show(limit), seconds(time));
                let sentence =
                    format!("wheel `{name}` of `{robot}` reaches its {what} limit of {limit}, and {needs} at {time}");
                failures.extend(self.robot.thrusters.is_empty().then_some(sentence));
            }
        }
        for (thruster, own) in self.robot.thrusters.iter().zip(self.summary.thrusters.values_mut()) {
            own.propellant = thruster.specific_impulse.map(|time| own.impulse / (time * STANDARD_GRAVITY));
        }
        self.summary
    }
}
