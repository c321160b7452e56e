//! The plant: everything that exchanges power, integrated together. Start reading at [`Plant`].
//!
//! **Invariant:** this crate knows no signal, task or file. It is written over the number type, each lane gives the
//! bits that `f64` gives, and a step allocates nothing.

mod actuator;
mod efforts;
mod plant;
mod stiffness;

pub use actuator::Command;
pub use plant::{Axis, EffortLimits, Plant, PlantState, PlantWorkspace};
