//! What catalogues sell: motors, gears and bearings.

use serde::{Deserialize, Serialize};

use super::figures::figures;
use crate::{Figures, Friction};

/// Both are empty for a part that is described in place.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Label {
    pub name: String,
    /// Where its figures come from.
    pub source: String,
}

pub trait Part: Figures {
    /// Its key in a drive.
    const NOUN: &str;

    fn label(&self) -> &Label;
    fn label_mut(&mut self) -> &mut Label;
}

macro_rules! part {
    ($($name:ident $noun:literal),*) => {$(
        impl Part for $name {
            const NOUN: &str = $noun;

            fn label(&self) -> &Label {
                &self.label
            }

            fn label_mut(&mut self) -> &mut Label {
                &mut self.label
            }
        }
    )*};
}
part!(Motor "motor", Gear "gear", Bearing "bearing");

figures! {
    /// A DC motor, or a brushless one with its figures from phase to phase.
    Motor {
        label: Label,
        /// At its shaft, with the directions those of the joint.
        friction: Friction,
    }
    torque_constant: TorqueConstant, Positive, "Torque for each ampere. In SI units it is the back-EMF constant too.";
    back_emf: BackEmf, Positive, "In place of the torque constant.";
    speed_constant: SpeedConstant, Positive, "In place of the torque constant.";
    resistance: Resistance, Positive, "Between the terminals, at 25 °C.";
    inductance: Inductance, NonNegative, "Between the terminals.";
    rotor_inertia: Inertia, NonNegative, "At the motor's shaft.";
    no_load_current: Current, NonNegative, "Stands for Coulomb friction, if none is given.";
    voltage: Voltage, Positive, "Nominal. It is the supply, if nothing else says what that is.";
    max_speed: ShaftSpeed, Positive, "The greatest that it may turn at.";
    continuous_current: Current, Positive, "The greatest RMS current.";
    continuous_torque: Torque, Positive, "Of it and the continuous current, the lesser counts.";
    peak_current: Current, Positive, "The greatest current at any moment.";
    peak_torque: Torque, Positive, "Of it and the peak current, the lesser counts.";
    winding_thermal_resistance: ThermalResistance, Positive, "From the winding to the housing.";
    housing_thermal_resistance: ThermalResistance, NonNegative, "From the housing to the surroundings.";
    winding_time_constant: Time, Positive, "Thermal.";
    housing_time_constant: Time, Positive, "Thermal. Catalogues call it the motor's.";
    max_temperature: Temperature, Positive, "Of the winding.";
    temperature_coefficient: PerTemperature, NonNegative, "Of the resistance. The default is copper's, 0.0039/K.";
    mass: Mass, NonNegative, "It is added to the arm.";
}

impl Motor {
    /// The temperature at which catalogues state a resistance.
    pub const COLD: f64 = 25.0;

    /// Torque for each ampere, and volts for each rad/s.
    pub fn constant(&self) -> Option<f64> {
        self.torque_constant.or(self.back_emf).or(self.speed_constant.map(f64::recip))
    }

    /// The current that gives `torque` at the shaft.
    fn current_for(&self, torque: Option<f64>) -> Option<f64> {
        Some(torque? / self.constant()? + self.no_load_current.unwrap_or(0.0))
    }

    pub fn greatest_rms_current(&self) -> Option<f64> {
        self.continuous_current.into_iter().chain(self.current_for(self.continuous_torque)).reduce(f64::min)
    }

    pub fn greatest_current(&self) -> Option<f64> {
        self.peak_current.into_iter().chain(self.current_for(self.peak_torque)).reduce(f64::min)
    }

    /// By how much of its cold value the resistance rises with each kelvin.
    pub fn resistance_slope(&self) -> f64 {
        self.temperature_coefficient.unwrap_or(0.0039)
    }

    pub fn resistance_at(&self, temperature: f64) -> Option<f64> {
        Some(self.resistance? * (1.0 + self.resistance_slope() * (temperature - Self::COLD)))
    }

    pub(super) fn shaft_friction(&self) -> Friction {
        let from_current = self.no_load_current.zip(self.constant()).map(|(current, constant)| current * constant);
        let implied = from_current.filter(|_| self.friction.coulomb == Default::default());
        self.friction.with_geared(Friction::coulomb(implied.unwrap_or(0.0)), 1.0)
    }
}

figures! {
    /// Torques are at its output, and speeds at its input. On a slide it is a screw or a belt, and torques are forces.
    Gear { label: Label, }
    ratio: Number, NonZero, "Radians of the motor for each radian or metre of the joint.";
    efficiency: Number, Efficiency, "While the motor drives the load.";
    reverse_efficiency: Number, Fraction, "While the load drives the motor. The default is `efficiency`, and 0 locks.";
    no_load_torque: Torque, NonNegative, "Coulomb friction at its input.";
    inertia: Inertia, NonNegative, "At its input.";
    stiffness: AngularStiffness | Stiffness, Positive, "At its output. With none it is rigid.";
    damping: AngularDamping | Damping, NonNegative, "Beside its stiffness.";
    backlash: Angle | Length, NonNegative, "The whole play at its output.";
    peak_torque: Torque | Force, Positive, "The limit for repeated peaks.";
    momentary_torque: Torque | Force, Positive, "The limit for a rare blow.";
    mean_torque: Torque | Force, Positive, "The limit for the cubic mean.";
    max_speed: ShaftSpeed, Positive, "The limit at its input.";
    mean_speed: ShaftSpeed, Positive, "The limit for the mean at its input.";
    rated_torque: Torque | Force, Positive, "The torque of its rated life.";
    rated_speed: ShaftSpeed, Positive, "The input speed of its rated life.";
    rated_life: Life, Positive, "L10, at the rated torque and speed.";
    life_exponent: Number, Positive, "The default is 3.";
    mass: Mass, NonNegative, "It is added to the arm.";
}

impl Gear {
    /// Driving, and driven. With none stated there is no loss.
    pub fn efficiencies(&self) -> [f64; 2] {
        let forward = self.efficiency.unwrap_or(1.0);
        [forward, self.reverse_efficiency.unwrap_or(forward)]
    }
}

figures! {
    /// One cross-roller bearing, which takes the radial force, the axial force and the moment of a hinge.
    Bearing { label: Label, }
    dynamic_rating: Force, Positive, "C.";
    static_rating: Force, Positive, "C0.";
    pitch_diameter: Length, Positive, "Of the circle of its rollers.";
    max_moment: Torque, Positive, "The greatest moment that may tilt it.";
    offset: Length, Any, "From the joint's origin to its rollers, along the joint's axis.";
    mass: Mass, NonNegative, "It is added to the arm.";
}
