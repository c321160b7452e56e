//! When a joint's brake grips.

use robsim_base::Real;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use crate::CommandSignals;

#[derive(Clone)]
pub struct BrakeLogic<T = f64> {
    /// It is called for while any of these is above zero.
    calls: Vec<Signal>,
    /// And while this command, if there is one, holds still.
    rest: Option<CommandSignals>,
    /// The speed of a servo, which must first have come to rest.
    lagging: Option<Signal>,
    output: Signal,
    delay: Time,
    step: Time,
    /// For how many steps it had been called for before this one, and with it. At the start, for ever.
    waited: [T; 2],
    /// The same for the command and a servo both being at rest.
    calm: [T; 2],
    /// The commanded position before this step, and in it.
    positions: [T; 2],
}

impl<T: Real> BrakeLogic<T> {
    /// `start` is where the joint is at time zero.
    pub fn new(
        calls: Vec<Signal>,
        (rest, lagging): (Option<CommandSignals>, Option<Signal>),
        (output, start): (Signal, f64),
        [delay, step]: [Time; 2],
    ) -> Self {
        Self {
            calls,
            rest,
            lagging,
            calm: [T::of(f64::INFINITY); 2],
            output,
            delay,
            step,
            waited: [T::of(f64::INFINITY); 2],
            positions: [T::of(start); 2],
        }
    }
}

robsim_base::blend!(BrakeLogic { waited, calm, positions } equal { calls, rest, lagging, output, delay, step });

impl<T: Real> Block<T> for BrakeLogic<T> {
    fn name(&self) -> &str {
        "the brake's logic"
    }

    fn ports(&self) -> Ports {
        let commands = self.rest.into_iter().flat_map(|own| own.all());
        Ports {
            inputs: commands.chain(self.calls.iter().copied()).chain(self.lagging).collect(),
            outputs: vec![self.output],
            ..Ports::default()
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn advance(&mut self, _: Time, _: &[T]) -> Result<(), Stop> {
        (self.waited[0], self.calm[0], self.positions[0]) = (self.waited[1], self.calm[1], self.positions[1]);
        Ok(())
    }

    fn update(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        /// What rounding leaves of no motion.
        const STILL: f64 = 1e-12;
        /// A servo has arrived once it has been this slow for this long.
        const SETTLED: (f64, f64) = (2e-3, 0.05);
        let zero = T::zero();
        let mut is_called = self.calls.iter().fold(T::everywhere(false), |any, call| any | zero.below(row[call.start]));
        if let Some(command) = self.rest {
            self.positions[1] = row[command.position.start];
            let rates = [command.velocity, command.acceleration, command.ahead].into_iter().flat_map(Signal::range);
            let moved = (self.positions[1] - self.positions[0]).abs();
            let holds = rates.fold(moved, |sum, index| sum + row[index].abs()).at_most(T::of(STILL));
            let needed = T::of(if self.lagging.is_some() { SETTLED.1 / self.step.seconds() } else { 0.0 });
            let is_slow = self.lagging.map_or(zero, |speed| row[speed.start].abs()).at_most(T::of(SETTLED.0));
            self.calm[1] = T::select(holds & (is_slow | needed.below(self.calm[0])), self.calm[0] + T::one(), zero);
            is_called = is_called | needed.below(self.calm[1]);
        }
        self.waited[1] = T::select(is_called, self.waited[0] + T::one(), zero);
        let grips = T::of(self.delay.0.div_ceil(self.step.0) as f64).below(self.waited[1]);
        row[self.output.start] = T::select(grips, T::one(), zero);
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        robsim_sim::take_lane(self, other, lane)
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
