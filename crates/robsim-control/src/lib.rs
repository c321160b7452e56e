//! Sampled linear systems: their design, their frequency response and their margins. And least squares.
//!
//! **Invariant:** this crate knows no robot, signal or file.

pub mod dense;
mod fit;
mod margins;
mod periodic;
mod recursive;
mod response;
mod riccati;
mod spectrum;
mod spline;
mod system;

pub use fit::{Estimate, Fit, Problem, fit};
pub use margins::{Crossover, Margins, Point, Response, sweep};
pub use periodic::{Periodic, Sampling};
pub use recursive::RecursiveFit;
pub use response::Lifted;
pub use riccati::{Kalman, kalman, lqr};
pub use spline::Spline;
pub use system::{System, rows};

pub type Matrix = nalgebra::DMatrix<f64>;
pub type Complex = nalgebra::Complex<f64>;
