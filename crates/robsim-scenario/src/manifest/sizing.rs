//! What a drive must meet, beyond its parts' own limits.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Sizing {
    /// In volts, for the drives whose amplifiers state no limit.
    pub supply: Option<f64>,
    /// The share of the supply that is kept in hand.
    pub voltage_reserve: f64,
    /// Of gears and bearings, in seconds of the task.
    pub life: f64,
    pub inertia_ratio: Option<f64>,
    /// The factor on a bearing's load, for its life.
    pub load_factor: f64,
    pub static_safety: f64,
    /// Whether the task is done again and again, with no pause.
    pub repeat: bool,
    /// The factors on variable, fixed and accelerating torque.
    pub nasa: Option<[f64; 3]>,
    pub ecss: Option<EcssFactors>,
}

impl Default for Sizing {
    fn default() -> Self {
        Self {
            supply: None,
            voltage_reserve: 0.1,
            life: 10_000.0 * 3600.0,
            inertia_ratio: Some(10.0),
            load_factor: 1.2,
            static_safety: 1.5,
            repeat: true,
            nasa: None,
            ecss: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct EcssFactors {
    /// On the sum of the next two.
    pub resistance: f64,
    pub load: f64,
    pub friction: f64,
    pub acceleration: f64,
}

impl Default for EcssFactors {
    fn default() -> Self {
        Self { resistance: 2.0, load: 1.1, friction: 3.0, acceleration: 1.25 }
    }
}
