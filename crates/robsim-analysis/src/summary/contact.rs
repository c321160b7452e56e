//! What has touched, and what closures and bolts have borne.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Peak;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ContactSummary {
    /// Those that move and have touched anything.
    pub bodies: IndexMap<String, BodySummary>,
    pub pairs: IndexMap<String, PairSummary>,
    pub closures: IndexMap<String, ClosureSummary>,
    pub bolts: IndexMap<String, BoltSummary>,
    pub unsolved_steps: u64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BodySummary {
    pub first_time: f64,
    /// Each that has for a time pressed on it hardest, in order.
    pub touched: Vec<String>,
    /// Of all its contacts together, about its origin.
    pub force: Peak,
    pub torque: Peak,
    pub depth: Peak,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PairSummary {
    pub least_distance: f64,
    pub least_distance_time: f64,
    pub force: Peak,
    pub normal_force: Peak,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ClosureSummary {
    pub force: Peak,
    pub torque: Peak,
    pub gap: Peak,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct BoltSummary {
    pub torque: Peak,
    pub final_angle: f64,
    pub final_preload: f64,
}
