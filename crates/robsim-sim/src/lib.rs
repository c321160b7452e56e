//! The clock, the signals, the blocks that meet at them, and recordings. Start reading at [`Block`].
//!
//! **Invariant:** this crate knows no robot. It never reads the wall clock, and the order in which blocks run follows
//! from their wiring and their order of adding alone.

mod block;
mod clock;
pub mod recording;
mod scheduler;
mod signals;

pub use block::{Block, Ports, Schedule, Stop};
pub use clock::Time;
pub use scheduler::Scheduler;
pub use signals::{Channel, Component, Shape, Signal, SignalInfo, SignalTable};
