//! What every other crate stands on: number types, small geometry, quantities with units, diagnostics, random streams
//! and threads.
//!
//! **Invariant:** this crate knows no robot. Arithmetic written over [`Real`] gives the same bits on every lane of
//! every number type, so it uses only operations that IEEE 754 rounds exactly.

mod cells;
mod diagnostic;
pub mod display;
mod geometry;
pub mod limits;
pub mod listening;
mod number;
pub mod parallel;
mod random;
mod sets;
mod source;
mod suggest;
pub mod units;

pub use cells::rectangles;
pub use diagnostic::{Diagnostic, Faults, Severity};
pub use geometry::{Mat3, Pose, Quat, Sym3, Vec3};
pub use number::{Blend, Dual, LaneJob, Mask, Real, Turn, instruction_set, on_lanes, reads_alike};
pub use random::Rng;
pub use sets::Sets;
pub use source::{Archive, Location, Source, SourceBuilder};
pub use suggest::{find_named, nearest, position_of, slip_for, suggest};
