//! What closes the loop around a motor: the controller, a stage of the user's own, the amplifier and the brake.

use serde::{Deserialize, Serialize};

use super::figures::figures;

/// Which end of the gear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Motor,
    Link,
}

impl Side {
    pub const NAMES: [(&str, Self); 2] = [("motor", Self::Motor), ("link", Self::Link)];
}

/// Its error is the joint's, in radians or metres.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pid {
    pub kp: f64,
    pub ki: f64,
    pub kd: f64,
    /// The bandwidth of the derivative's filter, in rad/s.
    pub filter: Option<f64>,
    /// The output for a unit of commanded velocity, and of commanded acceleration.
    pub feedforward: [f64; 2],
    /// With one, the gains above give it a speed to keep, on top of the commanded one.
    pub speed: Option<SpeedLoop>,
}

/// The inner loop of a cascade.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SpeedLoop {
    pub kp: f64,
    pub ki: f64,
    /// Of the speed that it is asked for.
    pub limit: Option<f64>,
    pub rate: Option<f64>,
}

/// The ROBSIM report's adaptive controller.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SelfTuning {
    /// How many past positions and outputs its model has.
    pub order: usize,
    pub forgetting: f64,
    /// The cost of a change in the output, beside that of missing the goal.
    pub weight: f64,
    /// The natural frequency and the damping of the response that it gives. With none, it arrives in one sample.
    pub reference: Option<[f64; 2]>,
}

impl Default for SelfTuning {
    fn default() -> Self {
        Self { order: 2, forgetting: 0.995, weight: 0.3, reference: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "law", rename_all = "snake_case")]
pub enum Law {
    Pid(Pid),
    SelfTuning(SelfTuning),
    /// This output holds until a program writes another.
    OpenLoop {
        output: f64,
    },
    /// A block of the user's own writes the output.
    External,
}

impl Law {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Pid(_) => "pid",
            Self::SelfTuning(_) => "self_tuning",
            Self::OpenLoop { .. } => "open_loop",
            Self::External => "external",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controller {
    #[serde(flatten)]
    pub law: Law,
    /// Samples a second. `None` is every step.
    pub rate: Option<f64>,
    /// From its output to the drive.
    pub delay: Option<f64>,
    /// Of the output.
    pub limit: Option<f64>,
    pub feedback: Option<Side>,
    /// How far from its command the joint may end.
    pub tolerance: Option<f64>,
}

impl Controller {
    pub fn new(law: Law) -> Self {
        Self { law, rate: None, delay: None, limit: None, feedback: None, tolerance: None }
    }
}

/// dx/dt = a x + b u, and y = c x + d u.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stage {
    /// Row by row.
    pub a: Vec<Vec<f64>>,
    pub b: Vec<f64>,
    pub c: Vec<f64>,
    pub d: f64,
}

impl Stage {
    /// d − c a⁻¹ b. `None` if that is zero or has no bound.
    pub fn steady_gain(&self) -> Option<f64> {
        let n = self.b.len();
        let a = nalgebra::DMatrix::from_fn(n, n, |row, column| self.a[row][column]);
        let state =
            if n == 0 { self.b.clone().into() } else { a.lu().solve(&nalgebra::DVector::from(self.b.clone()))? };
        Some(self.d - state.iter().zip(&self.c).map(|(x, c)| x * c).sum::<f64>())
            .filter(|gain| (1e-9..1e9).contains(&gain.abs()))
    }

    /// From coefficients with the highest power of s first. The denominator's first is not zero, and it has at least
    /// as many as the numerator.
    pub fn of_fraction(numerator: &[f64], denominator: &[f64]) -> Self {
        let (order, lead) = (denominator.len() - 1, denominator[0]);
        let rising = |all: &[f64], power: usize| all.iter().rev().nth(power).map_or(0.0, |own| own / lead);
        // With time in the poles' own unit, the entries stay of one size however fast the stage is.
        let speeds = (0..order).map(|power| rising(denominator, power).abs().powf(1.0 / (order - power) as f64));
        let unit = Some(speeds.fold(0.0, f64::max)).filter(|&speed| speed > 0.0).unwrap_or(1.0);
        let scaled = |all: &[f64], power: usize| rising(all, power) / unit.powi((order - power) as i32);
        let (d, is_last) = (rising(numerator, order), |row: usize| row + 1 == order);
        let entry = |row: usize, column: usize| match is_last(row) {
            true => -unit * scaled(denominator, column),
            false => unit * f64::from(column == row + 1),
        };
        Self {
            a: (0..order).map(|row| (0..order).map(|column| entry(row, column)).collect()).collect(),
            b: (0..order).map(|row| unit * f64::from(is_last(row))).collect(),
            c: (0..order).map(|power| scaled(numerator, power) - d * scaled(denominator, power)).collect(),
            d,
        }
    }
}

figures! {
    Amplifier {
        /// Whether it sets the current, and not the voltage.
        sets_current: bool,
        /// In rad/s.
        bandwidth: Option<f64>,
    }
    gain: Number, Positive, "Volts, or in current mode amperes, for each volt. The default is 1.";
    voltage_limit: Voltage, Positive, "The most that it can put across the motor.";
    current_limit: Current, Positive, "The most that it lets through.";
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Applied {
    /// While a fault leaves the joint limp.
    #[default]
    Unpowered,
    /// Then too, and while the joint is commanded to hold still.
    AtRest,
    Always,
    /// While a program says so.
    Commanded,
}

impl Applied {
    pub const NAMES: [(&str, Self); 4] = [
        ("unpowered", Self::Unpowered),
        ("at_rest", Self::AtRest),
        ("always", Self::Always),
        ("commanded", Self::Commanded),
    ];
}

figures! {
    Brake { applied: Applied, }
    torque: Torque, Positive, "What it holds, at the motor's shaft.";
    delay: Time, NonNegative, "From when it is called for until it grips.";
}

/// The standard deviation of what is added at each stage, averaged over a millisecond.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ProcessNoise(pub [f64; 5]);

impl ProcessNoise {
    /// To the outputs of the first four, and to the effort on the joint.
    pub const PLACES: [&str; 5] = ["controller", "stage", "amplifier", "motor", "joint"];
}
