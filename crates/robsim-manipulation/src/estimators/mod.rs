//! Kalman filters: a linear one for a joint and its drive, and an extended one for a whole arm.

mod extended;
mod joint;

use robsim_sim::{Signal, Time};

pub use extended::{ArmFilter, FilteredJoint};
pub use joint::{JointDesign, JointFilter};

/// What a filter says of one joint.
#[derive(Clone, Copy, Debug)]
pub struct EstimateSignals {
    pub position: Signal,
    pub velocity: Signal,
    /// The standard deviations of their errors.
    pub deviations: [Signal; 2],
    /// The steady effort on the joint that the model does not explain.
    pub load: Signal,
    /// The square of the last innovation over its variance, for each sensor. A sound filter's averages 1.
    pub surprise: Signal,
}

impl EstimateSignals {
    fn all(&self) -> [Signal; 6] {
        [self.position, self.velocity, self.deviations[0], self.deviations[1], self.load, self.surprise]
    }
}

/// A sensor as a filter knows it.
#[derive(Clone, Copy, Debug)]
pub struct Sensed {
    pub reading: Signal,
    pub variance: f64,
    pub period: Time,
    pub delay: Time,
}

impl Sensed {
    fn has_news(&self, now: Time) -> bool {
        now >= self.delay && (now - self.delay).0.is_multiple_of(self.period.0)
    }
}
