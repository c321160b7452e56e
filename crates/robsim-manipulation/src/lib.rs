//! An arm's task, and the control of its joints and its vehicle. Start reading at [`task`].
//!
//! **Invariant:** this crate knows no file and no plant. It reads the model, and speaks only through signals.

mod attitude;
mod brake;
pub mod estimators;
pub mod laws;
pub mod remote;
pub mod shuttle;
mod sight;
pub mod task;
mod thrusters;

pub use attitude::{AttitudeHold, HoldLaw, WheelDrive};
pub use brake::BrakeLogic;
pub use sight::Sight;
pub use task::{Arm, CommandSignals};
pub use thrusters::ThrusterPort;
