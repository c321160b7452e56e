//! Simulated time.

use std::ops::{Add, Sub};

/// Whole nanoseconds since the start, so that steps add up with no rounding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Time(pub u64);

impl Time {
    pub const ZERO: Self = Self(0);

    /// The nearest time. What is negative becomes zero.
    pub fn from_seconds(seconds: f64) -> Self {
        Self((seconds * 1e9).round() as u64)
    }

    #[inline]
    pub fn seconds(self) -> f64 {
        self.0 as f64 / 1e9
    }

    /// The nearest multiple of `step`.
    pub fn nearest_whole(self, step: Self) -> Self {
        Self(self.0.saturating_add(step.0 / 2) / step.0 * step.0)
    }

    /// As a period: the nearest whole number of steps, and one at least.
    pub fn in_steps(self, step: Self) -> Self {
        self.nearest_whole(step).max(step)
    }

    /// The first multiple of `step` that is not before this time.
    #[inline]
    pub fn rounded_up_to(self, step: Self) -> Self {
        Self(self.0.div_ceil(step.0).saturating_mul(step.0))
    }
}

impl Add for Time {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Time {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
