//! The blocks that join a world to its signals.

mod control;
mod force;
pub(crate) mod holding;
mod plant;

pub(crate) use control::control_blocks;
pub(crate) use force::TimedForce;
pub(crate) use plant::PlantBlock;
