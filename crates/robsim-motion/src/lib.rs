//! Motions of joints: the poses that reach a goal, paths that touch nothing, and their timing.
//!
//! **Invariant:** this crate knows no signal, task or file. Every motion is a [`Trajectory`], with positions,
//! velocities and accelerations that are consistent with each other. Budgets are counts, so no result depends on a clock.

mod effector;
mod flow;
mod inverse;
mod linkage;
mod pacing;
mod path;
mod resolved_rate;
mod search;
mod space;
mod spline;
mod timing;
mod tool;
mod workcell;

pub use effector::{Dexterity, Effector};
pub use inverse::{Inverse, Target};
pub use linkage::{Linkage, link_poses, link_poses_into};
pub use pacing::{Aim, Pacing, Rig, TimeLaw};
pub use path::{Path, Setpoint};
pub use resolved_rate::Chain;
pub use search::{Route, Search};
pub use space::{Block, Keep, Probe, Space, Sweep};
pub use spline::{Ends, cubic_spline};
pub use timing::{Profile, Trajectory};
pub use tool::{RateProfile, Shortfall, straight_line, tool_rates};
pub use workcell::{Place, Situation, Workcell, links_with_objects};
