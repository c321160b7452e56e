//! The blocks of one joint: its brake, its faults, its noise and its controller.

use robsim_base::{Real, Vec3};
use robsim_dynamics::{Drives, Tree, Workspace, joint_inertias};
use robsim_manipulation::laws::{Feedback, Goal, Measured, PidLoop, PidSignals, SelfTuner, SelfTunerSignals};
use robsim_manipulation::{BrakeLogic, CommandSignals};
use robsim_model::{Applied, Controller, Drive, Law, Pid, SelfTuning, Side, coordinate_starts};
use robsim_sim::{Sensor, Signal, Switch, Time, WhiteNoise};

use super::{Assembly, sensed};
use crate::Scenario;
use crate::control::EstimatorKind;
use crate::wiring::AxisSignals;
use crate::world::Measures;

/// A joint's estimate if that is in the loop, or its sensors on the side that is watched, or else the true values there.
pub(crate) fn feedback(scenario: &Scenario, axis: &AxisSignals) -> Feedback {
    let drive = &scenario.world.links[axis.link].joint.drive;
    let side = if drive.controller.is_some() { drive.feedback() } else { Side::Link };
    let measured =
        |signal, side| Measured { signal, scale: if side == Side::Motor { drive.ratio().recip() } else { 1.0 } };
    if let Some((estimator, (link, motor))) =
        scenario.world.estimator(axis.link).filter(|own| own.is_in_loop).zip(axis.control.estimate)
    {
        let side = if let EstimatorKind::Joint(_) = estimator.kind { side } else { Side::Link };
        let [position, speed] = if side == Side::Motor { motor } else { [link.position, link.velocity] };
        return Feedback { position: measured(position, side), speed: Some(measured(speed, side)) };
    }
    let truth = |measures| axis.measured(measures).map(|signal| measured(signal, side));
    let sensed = |measures: fn(Side) -> Measures, side| {
        let mut all = scenario.world.sensors.iter().zip(&scenario.wiring.sensors);
        all.find(|(own, _)| own.link == axis.link && own.measures == measures(side))
            .map(|(_, signals)| measured(signals[1], side))
    };
    let speed = [side, Side::Motor, Side::Link].into_iter().find_map(|side| sensed(Measures::Speed, side));
    match sensed(Measures::Position, side) {
        Some(position) => Feedback { position, speed },
        None => Feedback {
            position: truth(Measures::Position(side)).unwrap_or(measured(axis.position, Side::Link)),
            speed: speed.or(truth(Measures::Speed(side))),
        },
    }
}

/// The stated one, or else where the amplifier can give no more.
fn output_limit(Drive { amplifier, stage, controller, .. }: &Drive) -> f64 {
    let own = if amplifier.sets_current { amplifier.current_limit } else { amplifier.voltage_limit };
    let implied = own.filter(|_| stage.is_none()).map(|limit| limit / amplifier.gain.unwrap_or(1.0));
    controller.and_then(|own| own.limit).or(implied).unwrap_or(f64::INFINITY)
}

impl Scenario {
    /// The time between samples at `rate`.
    pub(crate) fn period(&self, rate: Option<f64>) -> Time {
        rate.map_or(self.step, |rate| Time::from_seconds(rate.recip()).in_steps(self.step))
    }

    /// That of the links and the rotor, in the pose `q`.
    pub fn joint_inertia(&self, link: usize, q: &[f64]) -> f64 {
        let coordinate = coordinate_starts(&self.world.links)[link].1;
        let tree = Tree::new(&self.world.links, Vec3::zero(), Drives::Counted);
        let mut inertias = vec![0.0; tree.nv()];
        joint_inertias(&tree, &mut Workspace::new(&tree), q, &mut inertias);
        inertias[coordinate] + tree.armature()[coordinate]
    }
}

impl<T: Real> Assembly<'_, T> {
    pub(super) fn add_joint(&mut self, axis: &AxisSignals) {
        let (scenario, signals) = (self.scenario, &axis.drive);
        let drive = &scenario.world.links[axis.link].joint.drive;
        if let Some(task) = axis.control.task {
            self.row[task.position.start] = T::of(self.start_of(axis)[0]);
        }
        if let Some(output) = signals.brake.filter(|_| !self.start.is_trimmed) {
            self.add_brake(drive, axis, output);
        }
        if !self.is_controlled() {
            return;
        }
        for (output, is_limp) in [(signals.limp, true), (signals.frozen, false)] {
            let faults =
                scenario.world.faults.iter().filter(|fault| fault.link == axis.link && fault.is_limp == is_limp);
            output.into_iter().for_each(|output| {
                self.add(Switch { windows: faults.clone().map(|own| own.window).collect(), output })
            });
        }
        for (output, size) in signals.noise.into_iter().zip(drive.noise.0).filter(|&(_, size)| size > 0.0) {
            output
                .into_iter()
                .for_each(|output| self.add(WhiteNoise::new(output, size, scenario.step, self.streams(output))));
        }
        let (Some(controller), Some(output), Some(command)) = (drive.controller, signals.output, axis.command()) else {
            return;
        };
        let period = match controller.law {
            Law::Pid(pid) => self.add_pid(axis, (controller, pid), command, output),
            Law::SelfTuning(law) => self.add_self_tuner(axis, (controller, law), command, output),
            Law::OpenLoop { output: value } => {
                self.row[output.start] = T::of(value);
                scenario.step
            }
            Law::External => scenario.step,
        };
        if let Some((delay, delayed)) = controller.delay.zip(signals.delayed) {
            self.add(Sensor::delay(
                [output, delayed],
                [period, Time::from_seconds(delay).nearest_whole(scenario.step)],
                scenario.step,
            ));
        }
    }

    fn add_brake(&mut self, drive: &Drive, axis: &AxisSignals, output: Signal) {
        if drive.brake.applied == Applied::Always {
            return self.row[output.start] = T::one();
        }
        let rest = axis.command().filter(|_| drive.brake.applied == Applied::AtRest);
        let lagging = (drive.controller.is_some() && self.is_controlled()).then_some(axis.velocity);
        let calls = axis.drive.brake_command.or(axis.drive.limp).into_iter().collect();
        let times = [Time::from_seconds(drive.brake.delay.unwrap_or(0.0)), self.scenario.step];
        self.add(BrakeLogic::new(calls, (rest, lagging), (output, self.start_of(axis)[0]), times));
    }

    fn holding_output(&self, axis: &AxisSignals) -> f64 {
        self.holding.iter().find(|own| own.0 == axis.link).map_or(0.0, |own| own.1)
    }

    /// It gives the time between changes of the output.
    fn add_pid(
        &mut self,
        axis: &AxisSignals,
        (controller, pid): (Controller, Pid),
        command: CommandSignals,
        output: Signal,
    ) -> Time {
        let (scenario, law) = (self.scenario, self.scenario.world.effort_law(axis.link));
        let drive = &scenario.world.links[axis.link].joint.drive;
        let ([per_effort, per_speed], sign) = (drive.output_per(), drive.ratio().signum());
        let pauses = axis
            .drive
            .brake
            .filter(|_| matches!(drive.brake.applied, Applied::AtRest | Applied::Commanded))
            .into_iter()
            .chain(axis.drive.limp);
        let effort = axis.control.effort.map(|signal| Measured { signal, scale: per_effort });
        let mut signals = PidSignals {
            goal: Goal::Position,
            command,
            feedback: feedback(scenario, axis),
            effort,
            pauses: pauses.collect(),
            output,
        };
        let mut period = law
            .filter(|_| controller.rate.is_none() && pid == Pid::default())
            .map_or(scenario.period(controller.rate), |law| law.period);
        let mut last = pid;
        if let Some((inner, speed)) = pid.speed.zip(axis.control.speed) {
            let (outer, limit) = (Pid { feedforward: [1.0, 0.0], ..pid }, inner.limit.unwrap_or(f64::INFINITY));
            self.add(PidLoop::new(
                PidSignals { effort: None, output: speed, ..signals.clone() },
                &outer,
                period,
                [limit, 1.0],
                0.0,
            ));
            last = Pid { kp: inner.kp, ki: inner.ki, feedforward: pid.feedforward, ..Pid::default() };
            (signals.goal, period) = (Goal::Speed(speed), scenario.period(inner.rate.or(controller.rate)));
        }
        // The law of the arm brings the holding effort, and the voltage that the speed takes goes with it.
        let holding = if law.is_some() { 0.0 } else { self.holding_output(axis) };
        last.feedforward[0] += law.map_or(0.0, |_| per_speed * sign);
        self.add(PidLoop::new(signals, &last, period, [output_limit(drive), sign], holding));
        period
    }

    fn add_self_tuner(
        &mut self,
        axis: &AxisSignals,
        (controller, law): (Controller, SelfTuning),
        command: CommandSignals,
        output: Signal,
    ) -> Time {
        /// What the model's own shortcomings come to, in radians or metres.
        const LEAST_NOISE: f64 = 1e-7;
        let (scenario, position) = (self.scenario, feedback(self.scenario, axis).position);
        let (drive, period) = (&scenario.world.links[axis.link].joint.drive, scenario.period(controller.rate));
        let acceleration = 1.0 / (drive.output_per()[0] * scenario.joint_inertia(axis.link, &self.start.q));
        let sensor = (0..scenario.world.sensors.len())
            .map(|sensor| sensed(scenario, sensor))
            .find(|own| own.reading == position.signal);
        let noise = sensor.map_or(0.0, |own| own.variance.sqrt() * position.scale.abs()).max(LEAST_NOISE);
        // A linear model has the first estimates, frozen.
        let terms = [
            output_limit(drive),
            acceleration,
            self.holding_output(axis),
            if self.start.is_trimmed { 1e150 } else { noise },
        ];
        let signals = SelfTunerSignals { command, position, output, coefficients: axis.control.coefficients.clone() };
        self.add(SelfTuner::new(signals, law, period, terms));
        period
    }
}
