//! A sampled PID controller of one joint: u = kp e + ki ∫e dt + kd de/dt.

use robsim_base::Real;
use robsim_model::Pid;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use crate::CommandSignals;

/// A signal, and what turns it into the joint's own units.
#[derive(Clone, Copy, Debug)]
pub struct Measured {
    pub signal: Signal,
    pub scale: f64,
}

#[derive(Clone, Debug)]
pub struct PidSignals {
    pub command: CommandSignals,
    pub position: Measured,
    /// With none, the speed comes from the change in position.
    pub speed: Option<Measured>,
    /// While any of these is 1, the output is zero and the integral waits.
    pub pauses: Vec<Signal>,
    pub output: Signal,
}

#[derive(Clone)]
pub struct PidLoop<T = f64> {
    signals: PidSignals,
    period: Time,
    /// Of the error, of its sum over the samples, and of its rate.
    gains: [T; 3],
    /// The share of the way that the filtered rate goes in a sample.
    smoothing: T,
    limit: T,
    /// −1 where a positive output drives the joint backwards.
    sign: T,
    integral: T,
    rate: T,
    last_position: Option<T>,
}

impl<T: Real> PidLoop<T> {
    /// The integral stops growing where the output passes `limit`. It starts at the output `holding`.
    pub fn new(signals: PidSignals, pid: &Pid, period: Time, [limit, sign]: [f64; 2], holding: T) -> Self {
        let h = period.seconds();
        Self {
            signals,
            period,
            gains: [pid.kp, pid.ki * h, pid.kd].map(T::of),
            smoothing: T::of(pid.filter.map_or(1.0, |bandwidth| -libm::expm1(-bandwidth * h))),
            limit: T::of(limit),
            sign: T::of(sign),
            integral: holding * T::of(sign),
            rate: T::zero(),
            last_position: None,
        }
    }
}

impl<T: Real> Block<T> for PidLoop<T> {
    fn name(&self) -> &str {
        "the controller"
    }

    fn ports(&self) -> Ports {
        let PidSignals { command, position, speed, pauses, output } = &self.signals;
        let inputs =
            [command.position, command.velocity, position.signal].into_iter().chain(speed.map(|own| own.signal));
        Ports { inputs: inputs.chain(pauses.iter().copied()).collect(), outputs: vec![*output], ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.period)
    }

    fn update(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        let (PidSignals { command, position, speed, pauses, output }, zero) = (&self.signals, T::zero());
        let read = |Measured { signal, scale }: Measured| row[signal.start] * T::of(scale);
        let (position, wanted_speed) = (read(*position), row[command.velocity.start]);
        let differenced =
            self.last_position.replace(position).map(|last| (position - last) / T::of(self.period.seconds()));
        let (error, speed) =
            (row[command.position.start] - position, speed.map(read).or(differenced).unwrap_or(wanted_speed));
        self.rate += self.smoothing * (wanted_speed - speed - self.rate);
        let (wanted, growth) =
            (self.gains[0] * error + self.integral + self.gains[2] * self.rate, self.gains[1] * error);
        let is_paused = zero.below(pauses.iter().fold(zero, |sum, pause| sum + row[pause.start]));
        let winds_up = self.limit.below(wanted.abs()) & zero.below(wanted * growth);
        self.integral += T::select(is_paused | winds_up, zero, growth);
        row[output.start] = T::select(is_paused, zero, self.sign * wanted.within(self.limit));
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
