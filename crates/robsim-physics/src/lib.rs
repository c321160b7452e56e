//! The plant: everything that exchanges power, integrated together. Start reading at [`Plant`].
//!
//! **Invariant:** this crate knows no signal, task or file. It is written over the number type, each lane gives the
//! bits that `f64` gives, and a step allocates nothing.

mod actuator;
mod drive;
mod efforts;
mod modes;
mod plant;
mod stiffness;

pub use actuator::Command;
pub use drive::{Chain, DriveInput, DriveState, Reading, Thermal, Train, Winding, steady_slope};
pub use modes::{Give, Structure};
pub use plant::{Axis, EffortLimits, Mover, Plant, PlantState, PlantWorkspace, Settings, Variable};
