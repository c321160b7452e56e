//! Motions of joints: paths, their timing, and the joint paths that move a tool.
//!
//! **Invariant:** this crate knows no signal, task or file. Every motion is a [`Trajectory`], with positions,
//! velocities and accelerations that are consistent with each other.

mod flow;
mod path;
mod resolved_rate;
mod spline;
mod timing;
mod tool;

pub use path::{Path, Setpoint};
pub use resolved_rate::Chain;
pub use spline::{Ends, cubic_spline};
pub use timing::{Profile, Trajectory};
pub use tool::{RateProfile, Shortfall, straight_line, tool_rates};
