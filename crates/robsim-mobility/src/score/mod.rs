//! Scores. These blocks know the truth, and nothing that a vehicle does depends on them.

mod floor;
mod observer;
mod umpire;

pub use floor::Floor;
pub use observer::Observer;
pub use umpire::{ScoreSignals, Umpire};
