//! The blocks that join a world to its signals.

mod force;
mod holding;
mod plant;

pub(crate) use force::TimedForce;
pub(crate) use plant::PlantBlock;
