//! A sampled PID controller of one joint: u = kp e + ki ∫e dt + kd de/dt, and what is fed forward.

use robsim_base::Real;
use robsim_model::Pid;
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use super::feedback::{Feedback, Measured, Reader};
use crate::CommandSignals;

/// What the error is of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Position,
    /// The speed that the outer loop of a cascade asks for.
    Speed(Signal),
}

#[derive(Clone, Debug, PartialEq)]
pub struct PidSignals {
    pub goal: Goal,
    pub command: CommandSignals,
    pub feedback: Feedback,
    /// From a law of the whole arm, scaled to the output.
    pub effort: Option<Measured>,
    /// While any of these is 1, the output is zero and the integral waits.
    pub pauses: Vec<Signal>,
    pub output: Signal,
}

#[derive(Clone)]
pub struct PidLoop<T = f64> {
    signals: PidSignals,
    period: Time,
    /// Of the error, of its sum over the samples, of its rate, and of the commanded velocity and acceleration.
    gains: [T; 5],
    /// The share of the way that the filtered rate goes in a sample, if it is filtered.
    smoothing: Option<T>,
    limit: T,
    /// −1 where a positive output drives the joint backwards.
    sign: T,
    reader: Reader<T>,
    has_integral: bool,
    integral: T,
    rate: T,
}

impl<T: Real> PidLoop<T> {
    /// The integral stops growing where the output passes `limit`. It starts at the output `holding`.
    pub fn new(signals: PidSignals, pid: &Pid, period: Time, [limit, sign]: [f64; 2], holding: f64) -> Self {
        let h = period.seconds();
        Self {
            reader: Reader::new(signals.feedback, period),
            signals,
            period,
            gains: [pid.kp, pid.ki * h, pid.kd, pid.feedforward[0], pid.feedforward[1]].map(T::of),
            smoothing: pid.filter.map(|bandwidth| T::of(-libm::expm1(-bandwidth * h))),
            limit: T::of(limit),
            sign: T::of(sign),
            has_integral: pid.ki != 0.0,
            integral: T::of(holding * sign),
            rate: T::zero(),
        }
    }

    #[inline(always)]
    fn control(&mut self, row: &mut [T]) {
        let (PidSignals { goal, command, effort, pauses, output, .. }, zero) = (&self.signals, T::zero());
        let ([wanted_position, wanted_speed, acceleration], [kp, ki, kd, kv, ka]) = (command.read(row), self.gains);
        let [position, speed] = self.reader.read(row, wanted_speed);
        let error = match goal {
            Goal::Position => wanted_position - position,
            Goal::Speed(own) => row[own.start] - speed,
        };
        self.rate = match self.smoothing {
            Some(share) => self.rate + share * (wanted_speed - speed - self.rate),
            None => wanted_speed - speed,
        };
        let given = if let Some(own) = effort { self.sign * own.read(row) } else { zero };
        let ahead = kv * wanted_speed + ka * acceleration + given;
        let (wanted, growth) = (kp * error + self.integral + kd * self.rate + ahead, ki * error);
        let mut is_paused = T::everywhere(false);
        for pause in pauses {
            is_paused = is_paused | zero.below(row[pause.start]);
        }
        let winds_up = self.limit.below(wanted.abs()) & zero.below(wanted * growth);
        self.integral += T::select(is_paused | winds_up, zero, growth);
        row[output.start] = T::select(is_paused, zero, self.sign * wanted.within(self.limit));
    }
}

robsim_base::blend!(PidLoop { gains, smoothing, limit, sign, reader, integral, rate }
    equal { signals, period }
    but { has_integral });

impl<T: Real> Block<T> for PidLoop<T> {
    fn name(&self) -> &str {
        "the controller"
    }

    fn ports(&self) -> Ports {
        let PidSignals { goal, command, feedback, effort, pauses, output } = &self.signals;
        let speed = if let Goal::Speed(speed) = goal { Some(*speed) } else { None };
        let inputs =
            command.all().into_iter().chain(feedback.signals()).chain(speed).chain(effort.map(|own| own.signal));
        Ports { inputs: inputs.chain(pauses.iter().copied()).collect(), outputs: vec![*output], ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.period)
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        let output = self.signals.output;
        self.reader.visit(output, visit);
        for (name, own, is_state) in
            [("integral", &mut self.integral, self.has_integral), ("rate", &mut self.rate, self.smoothing.is_some())]
        {
            if is_state {
                visit(StateName(output.start, name, None), own);
            }
        }
    }

    fn update(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        T::accelerated(
            #[inline(always)]
            || self.control(row),
        );
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        robsim_sim::take_lane(self, other, lane)
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
