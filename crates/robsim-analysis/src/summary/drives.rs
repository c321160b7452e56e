//! What a summary says of drives.

use indexmap::IndexMap;
use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_model::Label;
use serde::{Deserialize, Serialize};

/// Figures of the motor are at its shaft.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct DriveSummary {
    pub motor: Option<Label>,
    pub gear: Option<Label>,
    pub bearing: Option<Label>,
    pub ratio: Option<f64>,
    pub mass: Option<f64>,
    /// Only its bearing is then judged.
    #[serde(rename = "passive")]
    pub is_passive: bool,
    pub peak_motor_speed: f64,
    pub peak_motor_torque: f64,
    pub rms_motor_torque: f64,
    /// Of the motor's torque at its peak, in that torque's direction.
    pub peak_shares: Shares,
    pub rms_shares: Shares,
    pub peak_current: Option<f64>,
    pub rms_current: Option<f64>,
    /// With the winding hot.
    pub peak_voltage: Option<f64>,
    /// The share of the supply that is left then.
    pub voltage_in_hand: Option<f64>,
    pub energy: Option<Energy>,
    /// Of a servo in a run.
    pub peak_error: Option<f64>,
    pub rms_error: Option<f64>,
    /// Of the position that an estimator gives.
    pub rms_estimate_error: Option<f64>,
    pub envelope: Envelope,
    pub checks: IndexMap<Criterion, Verdict>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Shares {
    /// Weight and outside forces.
    #[serde(rename = "static")]
    pub held: f64,
    /// The links' motion.
    pub inertial: f64,
    pub rotor: f64,
    pub friction: f64,
    pub gear_loss: f64,
}

impl From<[f64; 5]> for Shares {
    fn from([held, inertial, rotor, friction, gear_loss]: [f64; 5]) -> Self {
        Self { held, inertial, rotor, friction, gear_loss }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Energy {
    pub used: f64,
    pub regenerated: f64,
}

/// What the motor can give.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Envelope {
    /// The ends of the line that the supply allows, with the winding hot.
    pub stall_torque: Option<f64>,
    pub no_load_speed: Option<f64>,
    pub peak_torque: Option<f64>,
    pub continuous_torque: Option<f64>,
    pub max_speed: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Criterion {
    MotorSpeed,
    PeakCurrent,
    RmsCurrent,
    Voltage,
    WindingTemperature,
    InertiaRatio,
    Nasa,
    Ecss,
    Brake,
    GearPeak,
    GearMomentary,
    GearMean,
    GearSpeed,
    GearMeanSpeed,
    GearLife,
    BearingSafety,
    BearingMoment,
    BearingLife,
}

impl Criterion {
    pub fn words(self) -> &'static str {
        match self {
            Self::MotorSpeed => "motor speed",
            Self::PeakCurrent => "peak current",
            Self::RmsCurrent => "RMS current",
            Self::Voltage => "voltage",
            Self::WindingTemperature => "winding temperature",
            Self::InertiaRatio => "inertia ratio",
            Self::Nasa => "NASA torque margin",
            Self::Ecss => "ECSS torque margin",
            Self::Brake => "brake torque",
            Self::GearPeak => "gear peak torque",
            Self::GearMomentary => "gear momentary torque",
            Self::GearMean => "gear mean torque",
            Self::GearSpeed => "gear input speed",
            Self::GearMeanSpeed => "gear mean speed",
            Self::GearLife => "gear life",
            Self::BearingSafety => "bearing static safety",
            Self::BearingMoment => "bearing moment",
            Self::BearingLife => "bearing life",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    Passed,
    Failed,
    NotChecked,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Verdict {
    pub result: Finding,
    /// `None` if it cannot be found, or has no bound.
    pub value: Option<f64>,
    pub limit: Option<f64>,
    pub unit: String,
    /// By what share the load could grow before it meets the limit.
    pub margin: Option<f64>,
    /// Of the worst case. `None` for a figure of the whole task.
    pub time: Option<f64>,
    /// Why it is not checked, or has no value.
    pub note: Option<String>,
}

impl Verdict {
    pub fn kind(&self) -> Kind {
        match Kind::from_unit(&self.unit).unwrap_or(Kind::Number) {
            Kind::AngularSpeed => Kind::ShaftSpeed,
            Kind::Time => Kind::Life,
            kind => kind,
        }
    }

    /// As in "RMS current, 3.4 A against 3.17 A".
    pub fn words(&self, criterion: Criterion) -> String {
        let when = self.time.map(|time| format!(" at {}", seconds(time))).unwrap_or_default();
        let why = self.note.as_ref().filter(|_| criterion == Criterion::WindingTemperature);
        let when = why.map_or(when, |own| format!(", {own}"));
        match self.value.zip(self.limit).map(|(value, limit)| [value, limit].map(|own| self.kind().show(own))) {
            Some([value, limit]) => format!("{} ({value} against {limit}{when})", criterion.words()),
            None => format!("{} ({})", criterion.words(), self.note.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Selection {
    /// Of a motor and a gear, for each joint to choose from.
    pub pairs: usize,
    /// Through all joints, until no choice changed.
    pub rounds: usize,
    /// The choices, for the scenario.
    pub toml: String,
    #[serde(skip)]
    pub(crate) failures: Vec<String>,
    #[serde(skip)]
    pub(crate) assumptions: Vec<String>,
}

impl Selection {
    pub fn heading(&self) -> String {
        format!(
            "Selected from {} pairs of a motor and a gear. To keep these parts, put them in the scenario:",
            self.pairs
        )
    }
}
