//! What people look at: the self-contained [`report`] with its 3D replay, [`plot`] images, and the [`cockpit`].
//!
//! **Invariant:** this crate judges nothing and knows no physics: it shows what an analysis, a manifest and recorded
//! signals say. It writes no file, a report asks the network for nothing, and names from users' files stay text.

mod chart;
mod pages;
mod plot;
mod report;
mod sampling;
#[cfg(test)]
mod test_runs;

pub use pages::cockpit;
pub use plot::{ImageFormat, PlotRequest, plot};
pub use report::{Evidence, report};
