//! Control laws, each a block. `docs/control.md` gives their equations.
//!
//! A joint's own law drives its amplifier. An [`EffortLaw`] of the whole arm hands each of those an effort to add, and a
//! [`MotionLaw`] changes the commands that all of them follow.

mod arm;
mod design;
mod effort;
mod feedback;
mod follower;
mod insertion;
mod payload;
mod pid;
mod self_tuning;
pub(crate) mod tool_space;

pub use arm::{ArmModel, ModelJoint};
pub use design::{Regulator, adaptation_rates, critical_viscosity, regulator};
pub use effort::{EffortBlock, EffortLaw, EffortPorts, JointPorts, ToolLaw, Yielding};
pub use feedback::{Feedback, Measured};
pub use follower::{Admittance, Follower, MotionLaw, NullSpace};
pub use insertion::Insertion;
pub use pid::{Goal, PidLoop, PidSignals};
pub use self_tuning::{SelfTuner, SelfTunerSignals};
