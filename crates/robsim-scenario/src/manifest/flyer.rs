//! The wheels and thrusters of a free base. Directions and places are in the base link's frame.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WheelInfo {
    pub name: String,
    pub axis: [f64; 3],
    pub inertia: f64,
    /// The limits.
    pub torque: Option<f64>,
    pub momentum: Option<f64>,
    /// Its momentum at time zero.
    pub start: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ThrusterInfo {
    pub name: String,
    pub position: [f64; 3],
    /// Of its force on the vehicle.
    pub direction: [f64; 3],
    pub force: f64,
    pub specific_impulse: Option<f64>,
    pub min_pulse: f64,
}
