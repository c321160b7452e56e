//! The blocks around the plant: sensors, controllers, brakes, noise, faults, wheels and attitude holds.

use robsim_base::{Rng, Vec3};
use robsim_dynamics::{Drives, Tree, Workspace, locked_inertia};
use robsim_manipulation::{AttitudeHold, BrakeLogic, Measured, PidLoop, PidSignals, ThrusterPort, WheelDrive};
use robsim_model::{Applied, Drive, Law, Pid, Side, coordinate_starts};
use robsim_physics::EffortLimits;
use robsim_sim::{Block, Sensor, Signal, Switch, Time, WhiteNoise};

use crate::wiring::{AxisSignals, Input, VehicleSignals};
use crate::world::Measures;
use crate::{Member, Scenario};

type Blocks = Vec<Box<dyn Block>>;

/// `holding` has each servo's first output, by link. Signals that no block writes get their values in `row`.
///
/// Sizing asks what the task takes of a sound robot, so it has no controllers, noise or faults of joints.
pub(crate) fn control_blocks(
    scenario: &Scenario,
    limits: EffortLimits,
    holding: &[(usize, f64)],
    row: &mut [f64],
) -> Blocks {
    let (world, wiring, mut blocks) = (&scenario.world, &scenario.wiring, Blocks::new());
    let stream = |signal: Signal| vec![Rng::new(scenario.seed, wiring.table.path_at(signal.start))];
    for (sensor, &signals) in world.sensors.iter().zip(&wiring.sensors) {
        blocks.push(Box::new(Sensor::new(signals, sensor.flaws.clone(), scenario.step, stream(signals[1]))));
    }
    for axis in &wiring.axes {
        let (drive, signals) = (&world.links[axis.link].joint.drive, &axis.drive);
        blocks.extend(brake(scenario, axis, limits, row));
        if limits == EffortLimits::Ignore {
            continue;
        }
        for (output, is_limp) in [(signals.limp, true), (signals.frozen, false)] {
            let faults = world.faults.iter().filter(|fault| fault.link == axis.link && fault.is_limp == is_limp);
            let windows = faults.map(|fault| fault.window).collect();
            blocks.extend(output.map(|output| Switch { windows, output }.duplicate()));
        }
        for (output, size) in signals.noise.into_iter().zip(drive.noise.0) {
            blocks
                .extend(output.map(|output| WhiteNoise::new(output, size, scenario.step, stream(output)).duplicate()));
        }
        let Some((controller, signal)) = drive.controller.zip(signals.output) else { continue };
        match (controller.law, axis.input) {
            (Law::Pid(pid), Input::Motion(command)) => {
                let (position, speed) = feedback(scenario, axis, &pid);
                let pauses =
                    signals.brake.filter(|_| drive.brake.applied == Applied::AtRest).into_iter().chain(signals.limp);
                let signals = PidSignals { command, position, speed, pauses: pauses.collect(), output: signal };
                let period = controller
                    .rate
                    .map_or(scenario.step, |rate| Time::from_seconds(rate.recip()).nearest_whole(scenario.step));
                let start = holding.iter().find(|own| own.0 == axis.link).map_or(0.0, |own| own.1);
                let range = [output_limit(drive, &pid), drive.ratio().signum()];
                blocks.push(Box::new(PidLoop::new(signals, &pid, period.max(scenario.step), range, start)));
            }
            (Law::OpenLoop { output }, _) => row[signal.start] = output,
            _ => {}
        }
    }
    for (robot, signals) in scenario.vehicles() {
        blocks.extend(vehicle(scenario, robot, signals, limits));
    }
    blocks
}

fn brake(scenario: &Scenario, axis: &AxisSignals, limits: EffortLimits, row: &mut [f64]) -> Option<Box<dyn Block>> {
    let (links, step) = (&scenario.world.links, scenario.step);
    let drive = &links[axis.link].joint.drive;
    let output = axis.drive.brake?;
    let rest = match (drive.brake.applied, axis.input) {
        (Applied::Always, _) => {
            row[output.start] = 1.0;
            return None;
        }
        (Applied::AtRest, Input::Motion(command)) => Some(command),
        _ => None,
    };
    let is_servo = drive.controller.is_some() && limits == EffortLimits::Apply;
    let calls = axis.drive.brake_command.or(axis.drive.limp).into_iter().collect();
    Some(Box::new(BrakeLogic::new(
        calls,
        (rest, is_servo.then_some(axis.velocity)),
        (output, scenario.plan.start_q[coordinate_starts(links)[axis.link].0]),
        [Time::from_seconds(drive.brake.delay.unwrap_or(0.0)), step],
    )))
}

/// The joint's sensors on the side that the controller watches, or else the true values there.
fn feedback(scenario: &Scenario, axis: &AxisSignals, pid: &Pid) -> (Measured, Option<Measured>) {
    let (side, drive) = (pid.feedback.unwrap_or(Side::Motor), &scenario.world.links[axis.link].joint.drive);
    let measured =
        |signal, side| Measured { signal, scale: if side == Side::Motor { drive.ratio().recip() } else { 1.0 } };
    let truth = |measures| axis.measured(measures).map(|signal| measured(signal, side));
    let sensed = |measures: fn(Side) -> Measures, side| {
        let mut all = scenario.world.sensors.iter().zip(&scenario.wiring.sensors);
        all.find(|(own, _)| own.link == axis.link && own.measures == measures(side))
            .map(|(_, signals)| measured(signals[1], side))
    };
    let tachometer = [side, Side::Motor, Side::Link].into_iter().find_map(|side| sensed(Measures::Speed, side));
    match sensed(Measures::Position, side) {
        Some(encoder) => (encoder, tachometer),
        None => (
            truth(Measures::Position(side)).unwrap_or(measured(axis.position, Side::Link)),
            tachometer.or(truth(Measures::Speed(side))),
        ),
    }
}

/// The stated one, or else where the amplifier can give no more.
fn output_limit(Drive { amplifier, stage, .. }: &Drive, pid: &Pid) -> f64 {
    let own = if amplifier.sets_current { amplifier.current_limit } else { amplifier.voltage_limit };
    let implied = own.filter(|_| stage.is_none()).map(|limit| limit / amplifier.gain.unwrap_or(1.0));
    pid.limit.or(implied).unwrap_or(f64::INFINITY)
}

fn vehicle(scenario: &Scenario, robot: &Member, signals: &VehicleSignals, limits: EffortLimits) -> Blocks {
    let (limit, step) =
        (|limit: Option<f64>| limit.filter(|_| limits == EffortLimits::Apply).unwrap_or(f64::INFINITY), scenario.step);
    let wheels: Vec<WheelDrive> = (robot.vehicle.wheels.iter().zip(&signals.wheels))
        .map(|((wheel, _), own)| {
            let (axis, limits) = (wheel.axis.into(), [wheel.torque, wheel.momentum].map(limit));
            WheelDrive { command: own.command, momentum: own.momentum, torque: own.torque, axis, limits, step }
        })
        .collect();
    let hold = robot.vehicle.hold.map(|law| {
        let (tree, start) = (Tree::new(&scenario.world.links, Vec3::zero(), Drives::Ignored), &scenario.plan);
        let whole =
            locked_inertia(&tree, &mut Workspace::new(&tree), (&start.start_q, &start.start_v), robot.arm.links.start);
        let thrusters: Vec<ThrusterPort> = (robot.vehicle.thrusters.iter().zip(&signals.thrusters))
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
        AttitudeHold::new(
            law,
            &whole.inertia,
            [signals.base.quaternion, signals.base.velocity],
            (&wheels, &thrusters),
            step,
        )
        .duplicate()
    });
    wheels.iter().map(Block::duplicate).chain(hold).collect()
}
