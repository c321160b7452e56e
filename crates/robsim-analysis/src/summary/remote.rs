//! Of teleoperation.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Peak;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RemoteSummary {
    pub modeled_operator: bool,
    pub delay_up: f64,
    pub delay_down: f64,
    /// `None` if the task was not finished.
    pub task_time: Option<f64>,
    pub robots: IndexMap<String, FlightSummary>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct FlightSummary {
    /// In which its hand controllers were off centre.
    pub control_time: f64,
    /// How often its links began to touch something, and how hard.
    pub collisions: usize,
    pub collision_force: Peak,
    /// On its tool, where it has a sensor.
    pub force: Option<Peak>,
    pub torque: Option<Peak>,
    pub strain: Option<Peak>,
}

/// Of a run of the trainer.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Debrief {
    pub time: f64,
    pub closest_approach: Option<Approach>,
    pub contacts: usize,
    pub alarms: usize,
    pub incidents: Vec<Incident>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approach {
    pub distance: f64,
    pub time: f64,
    pub between: [String; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Incident {
    pub time: f64,
    /// The name of an alarm, `contact`, `haste` or `speeding`.
    pub what: String,
}
