//! Robots as plain data: links, joints, shapes and drives, in SI units.
//!
//! **Invariant:** nothing here knows a file format or an algorithm. Links are listed parents first.

mod drive;
mod joint;
mod mass;
mod mesh;
mod robot;
mod shape;

pub use drive::{Drive, Friction, PerDirection};
pub use joint::{Joint, JointKind, Limits, Mimic, Units};
pub use mass::MassProperties;
pub use mesh::Mesh;
pub use robot::{Link, Robot, coordinate_starts, link_of_coordinate};
pub use shape::{Bounds, Geometry, Shape};
