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
    /// Of the output.
    pub limit: Option<f64>,
    pub feedback: Option<Side>,
    /// How far from its command the joint may end.
    pub tolerance: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "law", rename_all = "snake_case")]
pub enum Law {
    Pid(Pid),
    /// This output holds until a program writes another.
    OpenLoop {
        output: f64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Controller {
    #[serde(flatten)]
    pub law: Law,
    /// Samples a second. `None` is every step.
    pub rate: Option<f64>,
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
