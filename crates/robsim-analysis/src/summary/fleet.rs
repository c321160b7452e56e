//! How vehicles have done, and their search.

use serde::{Deserialize, Serialize};

use super::Peak;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct VehicleSummary {
    pub distance: f64,
    pub collisions: u64,
    /// x, y and heading.
    pub final_pose: [f64; 3],
    /// With a battery.
    pub energy_used: Option<f64>,
    pub final_charge: Option<f64>,
    /// When it first had no power.
    pub off_from: Option<f64>,
    /// With autonomy: how far it was from where it took itself to be, and how long it had work and got nowhere.
    pub position_error: Option<Peak>,
    pub stuck: Option<Peak>,
    pub arcs: Option<ArcsSummary>,
}

/// Of the arcs that its primitive level was given from outside.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ArcsSummary {
    pub time: f64,
    pub deviation: Peak,
    pub rms_deviation: f64,
    /// The greatest deviation, as a share of its tolerance.
    pub tolerance_used: f64,
    pub time_outside: f64,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Score {
    /// The share of the floor that can be reached, and that area.
    pub covered: f64,
    pub covered_area: f64,
    /// When 95 % was covered.
    pub time_to_cover: Option<f64>,
    pub victims: usize,
    /// With a team.
    pub victims_found: Option<usize>,
    pub false_alarms: Option<usize>,
    pub map_accuracy: Option<f64>,
    pub collisions: u64,
}
