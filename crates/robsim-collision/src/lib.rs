//! Where shapes touch, how far apart they are, and what rays hit. Start reading at [`Detector`].
//!
//! parry finds hulls, convex pieces and most normals, and keeps the trees of triangles. The points of contact are clipped
//! here, since each one is a spring and their number has to be steady.
//!
//! **Invariant:** this crate knows no mass, force or joint, and no type of parry's leaves it.

mod convex;
mod detector;
mod frame;
mod hole;
mod manifold;
mod meshed;
mod patch;
mod pieces;
mod polytope;
mod rays;
mod separation;
mod solid;
mod triangles;
mod two_boxes;

pub use detector::{Collider, Detector, MARGIN, Motion, Touch};
pub use rays::Caster;
pub use solid::{Hit, Outline, Ruler, Solid, Solids};
