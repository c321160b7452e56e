//! Robots as plain data: links, joints, shapes and drives, in SI units.
//!
//! **Invariant:** nothing here knows a file format or an algorithm. Links are listed parents first.

mod contact;
mod drive;
mod flexible;
mod hole;
mod joint;
mod mass;
mod mesh;
mod robot;
mod shape;

pub use contact::{Closure, ClosureKind, Material, MeshUse};
pub use drive::{
    Allowed, Amplifier, Applied, Bearing, Brake, Controller, Drive, Figure, Figures, Friction, Gear, Label, Law, Motor,
    Part, PerDirection, Pid, ProcessNoise, SelfTuning, Side, SpeedLoop, Stage,
};
pub use flexible::{Beam, Flexible};
pub use hole::Hole;
pub use joint::{Internal, Joint, JointKind, Limits, Mimic, Units};
pub use mass::MassProperties;
pub use mesh::{Mesh, separate_bodies};
pub use robot::{Link, Robot, chain_to_root, coordinate_starts, link_of_coordinate, masses_with_drives};
pub use shape::{Bounds, Geometry, Shape};
