//! An arm's task (its steps, their plan, and the block that plays it) and the control of its joints and its vehicle.
//! Start reading at [`Planner`].
//!
//! **Invariant:** this crate knows no file and no plant. It reads the model, and speaks only through signals.

mod action;
mod attitude;
mod brake;
pub mod estimators;
mod follow;
pub mod laws;
mod planner;
mod player;
mod thrusters;
mod tool_moves;

pub use action::{Action, Arm, Axes, Goal, Pace, Samples, ToolGoal};
pub use attitude::{AttitudeHold, HoldLaw, WheelDrive};
pub use brake::BrakeLogic;
pub use planner::{Jump, Plan, Planner, Segment};
pub use player::{CommandSignals, TaskPlayer};
pub use thrusters::ThrusterPort;
