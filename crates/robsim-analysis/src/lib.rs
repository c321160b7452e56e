//! Answers from a scenario: what each joint must deliver and bear, which limits it breaks, which checks hold, which
//! parts would serve, how stable its loops are, which figures fit a measurement, where its tool can go, and what
//! comes of many runs.
//!
//! **Invariant:** a run is judged from its manifest and its signals alone, row by row, so a recording gives the same
//! verdict as the run that made it, and memory does not grow with its length. This crate writes no file.

mod assess;
mod comparison;
mod drives;
pub mod identify;
pub mod margins;
pub mod reach;
mod selection;
pub mod study;
pub mod summary;
pub mod tables;
mod worst_case;

pub use assess::Assessor;
pub use comparison::compare;
pub use selection::select;
pub use summary::Summary;
pub use tables::Digest;
pub use worst_case::worst_case;

/// It hears the fraction done, from any thread, and cancels the work by returning false.
pub type Progress<'a> = &'a (dyn Fn(f64) -> bool + Sync);
