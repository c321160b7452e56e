//! What people look at: the self-contained [`report`] with its 3D replay, and [`plot`] images of recordings.
//!
//! **Invariant:** this crate judges nothing and knows no physics: it shows what an analysis, a manifest and recorded
//! signals say. It writes no file, a page asks the network for nothing, and names from users' files stay text.

mod chart;
mod plot;
mod report;
mod sampling;
#[cfg(test)]
mod test_runs;

pub use plot::{ImageFormat, PlotRequest, plot};
pub use report::{Evidence, report};
