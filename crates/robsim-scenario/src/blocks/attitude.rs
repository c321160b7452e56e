//! The blocks of a free flyer's wheels and attitude hold.

use robsim_base::{Real, Vec3};
use robsim_dynamics::{Drives, Tree, Workspace, locked_inertia};
use robsim_manipulation::{AttitudeHold, ThrusterPort, WheelDrive};

use super::Assembly;
use crate::Member;
use crate::wiring::FlyerSignals;

impl<T: Real> Assembly<'_, T> {
    /// A linear model has no limits, and no thrusters, which are either on or off.
    pub(super) fn add_flyer(&mut self, robot: &Member, signals: &FlyerSignals) {
        let (scenario, is_linear) = (self.scenario, self.start.is_trimmed);
        let limit = |limit: Option<f64>| limit.filter(|_| self.is_controlled() && !is_linear).unwrap_or(f64::INFINITY);
        let wheels: Vec<WheelDrive> = (robot.flyer.wheels.iter().zip(&signals.wheels))
            .map(|((wheel, _), own)| {
                let (axis, limits) = (wheel.axis.into(), [wheel.torque, wheel.momentum].map(limit));
                WheelDrive {
                    command: own.command,
                    momentum: own.momentum,
                    torque: own.torque,
                    axis,
                    limits,
                    step: scenario.step,
                }
            })
            .collect();
        wheels.iter().for_each(|&wheel| self.add(wheel));
        let Some(law) = robot.flyer.hold else { return };
        let (tree, start) = (Tree::new(&scenario.world.links, Vec3::zero(), Drives::Ignored), &scenario.plan);
        let whole =
            locked_inertia(&tree, &mut Workspace::new(&tree), (&start.start.q, &start.start_v), robot.arm.links.start);
        let thrusters: Vec<ThrusterPort> =
            (robot.flyer.thrusters.iter().zip(&signals.thrusters).filter(|_| !is_linear))
                .map(|(own, &[command, _])| {
                    let force = Vec3::from(own.direction) * own.force;
                    ThrusterPort {
                        command,
                        force,
                        torque: (Vec3::from(own.position) - whole.center).cross(force),
                        min_pulse: own.min_pulse,
                    }
                })
                .collect();
        let attitude = [signals.base.quaternion, signals.base.velocity];
        let mut hold = AttitudeHold::new(law, &whole.inertia, attitude, (&wheels, &thrusters), scenario.step);
        hold.pilot = scenario.world.teleoperation.as_ref().filter(|_| !is_linear).and_then(|remote| {
            let index = remote.flyers.iter().position(|&own| scenario.world.robots[own].arm.name == robot.arm.name)?;
            let force = 2.0 * robot.flyer.thrusters.iter().map(|own| own.force).fold(0.0, f64::max);
            Some((scenario.wiring.remote.flyers[index][1], [force, remote.turn_rate]))
        });
        self.add(hold);
    }
}
