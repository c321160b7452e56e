//! Vectors, matrices, rotations and poses in three dimensions, over any [`Real`](crate::Real).
//!
//! Frames live in names: `x_a_b` is the pose of frame b in frame a, so the inner names of a correct product match.

mod matrix;
mod pose;
mod quaternion;
mod vector;

pub use matrix::{Mat3, Sym3};
pub use pose::Pose;
pub use quaternion::Quat;
pub use vector::Vec3;
