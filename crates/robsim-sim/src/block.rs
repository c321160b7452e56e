//! Whatever samples and decides.

use std::any::Any;

use crate::{Signal, Time};

/// When a block's [`Block::update`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// In every tick, and again when an input is written from outside. Running twice must do no harm.
    Continuous,
    /// In the first tick at or after each multiple of this period, from time zero.
    Periodic(Time),
    /// Once, in the first tick at or after this time.
    At(Time),
}

/// The signals at which a block meets the others.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Ports {
    pub inputs: Vec<Signal>,
    /// Read as they stand, which may be as of the last tick. So a loop through these is no algebraic loop.
    pub glances: Vec<Signal>,
    /// Written by [`Block::update`], from this tick's inputs.
    pub outputs: Vec<Signal>,
    /// Written by [`Block::publish`], from the block's state alone. A loop through these is no algebraic loop.
    pub state_outputs: Vec<Signal>,
    /// Those of its `outputs` that it can do without working out.
    pub reports: Vec<Signal>,
}

/// A state is named by the place in the row of a signal near it, by a word, and by a number among those of that word.
#[derive(Clone, Copy, Debug)]
pub struct StateName(pub usize, pub &'static str, pub Option<usize>);

pub type Visit<'a, T> = &'a mut dyn FnMut(StateName, &mut T);

/// Why a run cannot go on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The robot did not manage its task.
    TaskFailed(String),
    /// The numbers stopped meaning anything.
    BrokeDown(String),
}

/// A tick is [`Block::advance`] for all blocks, then [`Block::publish`] for all, then [`Block::update`] for those that
/// are due, each after the blocks that it reads from.
pub trait Block<T = f64>: Any + Send + Sync {
    fn name(&self) -> &str;
    fn ports(&self) -> Ports;
    fn schedule(&self) -> Schedule;

    /// The time between changes of its outputs and the time of the first, where [`Block::schedule`] does not say.
    fn sampling(&self) -> Option<[Time; 2]> {
        None
    }

    /// Whether it works from what the controllers decide. Then a linear model's inputs are news to it.
    fn is_observer(&self) -> bool {
        false
    }

    /// Carries the block's state through the step that ends now. `row` is as it was through that step.
    fn advance(&mut self, _now: Time, _row: &[T]) -> Result<(), Stop> {
        Ok(())
    }

    /// Shows each number of the state as it is before the tick at `now`, for a linear model. Outputs that hold from an
    /// earlier tick are not among them.
    fn visit(&mut self, _now: Time, _visit: Visit<T>) {}

    fn publish(&mut self, _row: &mut [T]) {}

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop>;

    /// [`Block::update`], in a tick in which nobody will look at its [`Ports::reports`].
    fn update_unseen(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        self.update(now, row)
    }

    /// Hears which signals anybody reads. It may leave out the work for all others.
    fn attend(&mut self, _is_read: &dyn Fn(Signal) -> bool) {}

    /// As [`robsim_base::Blend`], before the first tick. A block that cannot runs once for each lane.
    fn take_lane(&mut self, _other: &dyn Block<T>, _lane: usize) -> bool {
        false
    }

    /// A copy with the same state, for a snapshot.
    fn duplicate(&self) -> Box<dyn Block<T>>;
}
