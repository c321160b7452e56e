//! An arm's task: its steps, their plan, and the block that plays it. Start reading at [`Planner`].
//!
//! **Invariant:** this crate knows no file and no plant. It reads the model, and speaks only through signals.

mod action;
mod follow;
mod planner;
mod player;
mod tool_moves;

pub use action::{Action, Arm, Axes, Goal, Pace, Samples, ToolGoal};
pub use planner::{Jump, Plan, Planner, Segment};
pub use player::{CommandSignals, TaskPlayer};
