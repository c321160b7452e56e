//! Reduces a stream of rows of any length to a bounded size: [`Trace`] and [`Locus`] for drawing, and [`Frames`] for replaying.

mod frames;
mod locus;
mod probe;
mod trace;

pub use frames::Frames;
pub use locus::Locus;
pub use probe::{Probe, Probes};
pub use trace::{Point, Trace};

/// In SI units, a change smaller than this is the rounding of no change at all.
pub const NOISE: f64 = 1e-9;
