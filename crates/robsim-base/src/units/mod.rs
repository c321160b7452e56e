//! Quantities with units, such as `"30 deg"` and `"9.6 N*m*s/rad"`.

mod parse;
mod table;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, limits};
pub use parse::number_and_unit;
use table::Dimension;
pub use table::STANDARD_GRAVITY;

macro_rules! kinds {
    ($($(#[$note:meta])* $kind:ident: $noun:literal, $typed:literal, $printed:literal;)*) => {
        /// What a number measures, and so which units it may be written in.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum Kind {
            $($(#[$note])* $kind,)*
        }

        impl Kind {
            const ALL: &[Self] = &[$(Self::$kind),*];

            /// The noun, the SI unit as typed, and the SI unit as printed.
            fn words(self) -> (&'static str, &'static str, &'static str) {
                match self {
                    $(Self::$kind => ($noun, $typed, $printed),)*
                }
            }
        }
    };
}

kinds! {
    Number: "a plain number", "", "";
    Time: "a time", "s", "s";
    Length: "a length", "m", "m";
    Speed: "a speed", "m/s", "m/s";
    Acceleration: "an acceleration", "m/s^2", "m/s²";
    Jerk: "a jerk", "m/s^3", "m/s³";
    Angle: "an angle", "rad", "rad";
    AngularSpeed: "an angular speed", "rad/s", "rad/s";
    AngularAcceleration: "an angular acceleration", "rad/s^2", "rad/s²";
    AngularJerk: "an angular jerk", "rad/s^3", "rad/s³";
    Mass: "a mass", "kg", "kg";
    Density: "a density", "kg/m^3", "kg/m³";
    Inertia: "a moment of inertia", "kg*m^2", "kg·m²";
    Force: "a force", "N", "N";
    Torque: "a torque", "N*m", "N·m";
    Energy: "an energy", "J", "J";
    Power: "a power", "W", "W";
    Momentum: "a momentum", "N*s", "N·s";
    AngularMomentum: "an angular momentum", "N*m*s", "N·m·s";
    Damping: "a force per speed", "N*s/m", "N·s/m";
    AngularDamping: "a torque per angular speed", "N*m*s/rad", "N·m·s/rad";
    Stiffness: "a force per length", "N/m", "N/m";
    AngularStiffness: "a torque per angle", "N*m/rad", "N·m/rad";
    Rigidity: "a beam's rigidity", "N*m^2", "N·m²";
    Frequency: "a frequency", "Hz", "Hz";
    Voltage: "a voltage", "V", "V";
    Current: "a current", "A", "A";
    Resistance: "a resistance", "ohm", "Ω";
    Inductance: "an inductance", "H", "H";
    TorqueConstant: "a torque per current", "N*m/A", "N·m/A";
    BackEmf: "a voltage per angular speed", "V*s/rad", "V·s/rad";
    SpeedConstant: "an angular speed per voltage", "rad/s/V", "rad/s/V";
    /// In degrees Celsius, as catalogues have it.
    Temperature: "a temperature", "degC", "°C";
    ThermalResistance: "a thermal resistance", "K/W", "K/W";
    PerTemperature: "a change per kelvin", "1/K", "1/K";
    /// An angular speed that people read in rpm.
    ShaftSpeed: "an angular speed", "rad/s", "rad/s";
    /// A time that people read in hours.
    Life: "a time", "s", "s";
}

impl Kind {
    /// The SI unit as it is typed: `N*m`.
    pub fn unit(self) -> &'static str {
        self.words().1
    }

    /// The SI unit as it is printed: `N·m`.
    pub fn symbol(self) -> &'static str {
        self.words().2
    }

    /// The kind that [`Kind::unit`] names.
    pub fn from_unit(unit: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|kind| kind.unit() == unit)
    }

    /// The unit that people read this kind in, and how many of it make the SI unit. Angles are shown in degrees.
    pub fn customary(self) -> (&'static str, f64) {
        let degrees = 1f64.to_degrees();
        match self {
            Self::Angle => ("deg", degrees),
            Self::AngularSpeed => ("deg/s", degrees),
            Self::AngularAcceleration => ("deg/s²", degrees),
            Self::AngularJerk => ("deg/s³", degrees),
            Self::ShaftSpeed => ("rpm", 60.0 / std::f64::consts::TAU),
            Self::Life => ("h", 1.0 / 3600.0),
            _ => (self.symbol(), 1.0),
        }
    }

    /// An SI `value` in the customary unit, for running text: `90 deg`.
    pub fn show(self, value: f64) -> String {
        // Anything smaller is the rounding of a zero.
        let ((unit, scale), value) = (self.customary(), if value.abs() < 1e-13 { 0.0 } else { value });
        format!("{} {unit}", crate::display::brief(value * scale)).trim_end().into()
    }

    fn dimension(self) -> Dimension {
        parse::unit(self.unit()).map_or(Dimension::NONE, |unit| unit.dimension)
    }

    /// What turns a number in `unit` into SI.
    pub fn scale_of(self, unit: &str) -> Result<f64, Diagnostic> {
        let given = parse::unit(unit)?;
        if let Some(scale) = scale_for(unit, self.dimension()) {
            return Ok(scale);
        }
        // As data sheets have them: the ounce and the pound as forces.
        let spelt_out = unit.replace("oz", "ozf").replace("lbs", "lb").replace("lb", "lbf");
        if let Some(scale) = scale_for(&spelt_out, self.dimension()) {
            return Ok(scale);
        }
        let found = Self::ALL.iter().copied().find(|kind| kind.dimension() == given.dimension);
        let (wanted, si, _) = self.words();
        let cause = match found {
            Some(found) => format!("`{unit}` measures {}, but {wanted} is needed here", found.words().0),
            None => format!("`{unit}` does not measure {wanted}"),
        };
        Err(Diagnostic::error(cause).remedy(match self {
            Self::Number => "leave the unit out".into(),
            Self::Angle => "use `deg` or `rad`".into(),
            Self::AngularSpeed | Self::ShaftSpeed => "use `deg/s`, `rad/s` or `rpm`".into(),
            _ => format!("use a unit such as `{si}`"),
        }))
    }

    /// The SI value of text such as `"3 kg"`. A bare number is SI already.
    pub fn parse(self, text: &str) -> Result<f64, Diagnostic> {
        let (number, unit) = parse::number_and_unit(text)?;
        sound(self.reader(&unit)?(number))
    }

    /// What takes a number in `unit` to SI.
    pub fn reader(self, unit: &str) -> Result<impl Fn(f64) -> f64 + use<>, Diagnostic> {
        let [zero, scale, steps] = match thermometer(unit).filter(|_| self == Self::Temperature) {
            Some([zero, steps]) => [zero, 1.0, steps],
            None => [0.0, if unit.is_empty() { 1.0 } else { self.scale_of(unit)? }, 1.0],
        };
        Ok(move |number: f64| (number - zero) * scale / steps)
    }
}

/// Of a scale of temperature: what it reads at 0 °C, and its steps to a kelvin.
fn thermometer(unit: &str) -> Option<[f64; 2]> {
    match unit {
        "°C" | "degC" | "C" => Some([0.0, 1.0]),
        "K" => Some([-ABSOLUTE_ZERO, 1.0]),
        "°F" | "degF" | "F" => Some([32.0, 1.8]),
        _ => None,
    }
}

/// Data sheets write turns a minute with no turn. That must come first, since a radian may be left out too.
fn scale_for(unit: &str, wanted: Dimension) -> Option<f64> {
    let turning =
        ["1/min", "min^-1", "min-1", "min⁻¹"].iter().fold(unit.to_owned(), |all, own| all.replace(own, "rpm"));
    let turning = parse::unit(&turning).ok().filter(|own| own.dimension == wanted);
    turning.or_else(|| parse::unit(unit).ok().filter(|own| own.dimension.serves_for(wanted))).map(|own| own.scale)
}

/// In degrees Celsius.
pub const ABSOLUTE_ZERO: f64 = -273.15;

/// The SI value of `text`, for a quantity that has no [`Kind`] and whose SI unit is `wanted`, such as `V*s/rad`.
pub fn parse_in(text: &str, wanted: &str) -> Result<f64, Diagnostic> {
    let (number, unit) = parse::number_and_unit(text)?;
    parse::unit(&unit)?;
    if let Some(scale) = if unit.is_empty() { Some(1.0) } else { scale_for(&unit, parse::unit(wanted)?.dimension) } {
        return sound(number * scale);
    }
    Err(Diagnostic::error(format!("`{unit}` is not the unit that is needed here"))
        .remedy(format!("use one such as `{wanted}`")))
}

/// How many of `unit` the quantity is.
pub fn number_in(text: &str, unit: &str) -> Result<f64, Diagnostic> {
    match (number_and_unit(text)?, thermometer(unit)) {
        ((number, own), _) if own == unit => Ok(number),
        (_, Some([zero, steps])) => Ok(Kind::Temperature.parse(text)? * steps + zero),
        ((0.0, _), _) => Ok(0.0),
        _ => Ok(parse_in(text, unit)? / parse_in(&format!("1 {unit}"), unit)?),
    }
}

/// Whether an angle that is taken for radians was more likely meant as degrees.
pub fn looks_like_degrees(angle: f64) -> bool {
    (15.0..=360.0).contains(&angle.abs()) && angle.fract() == 0.0
}

/// Refuses NaN, infinity and numbers too large to calculate with.
pub fn sound(value: f64) -> Result<f64, Diagnostic> {
    if value.abs() <= limits::MAGNITUDE {
        Ok(value)
    } else if value.is_finite() {
        Err(Diagnostic::error(format!("{value:e} is beyond the limit of {:e} on any number", limits::MAGNITUDE)))
    } else {
        Err(Diagnostic::error(format!("{value} is not a finite number")).remedy("give an ordinary number"))
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::PI;

    use super::*;

    #[test]
    fn quantities_come_out_in_si() {
        for (kind, text, expected) in [
            (Kind::Angle, "90 deg", PI / 2.0),
            (Kind::Angle, "−45°", -PI / 4.0),
            (Kind::Angle, "90 Degrees", PI / 2.0),
            (Kind::Length, "4in", 0.1016),
            (Kind::Length, "1e3 mm", 1.0),
            (Kind::Length, "2.5", 2.5),
            (Kind::Mass, "3,5 KG", 3.5),
            (Kind::Mass, "65000 lb", 29_483.504_05),
            (Kind::Time, "2 min", 120.0),
            (Kind::Torque, "1 lb-in", 0.112_984_829_027_616_7),
            (Kind::ShaftSpeed, "60 1/min", 2.0 * PI),
            (Kind::Inertia, "0.33 1e-4 kg*m^2", 3.3e-5),
            (Kind::Inertia, "0.33 ×10^-4 kgm²", 3.3e-5),
            (Kind::Time, "5 µs", 5e-6),
            (Kind::AngularSpeed, "60 rpm", 2.0 * PI),
            (Kind::Acceleration, "9.81 m/s²", 9.81),
            (Kind::Acceleration, "2 m/s/s", 2.0),
            (Kind::Acceleration, "2 m s^-2", 2.0),
            (Kind::Torque, "187 mNm", 0.187),
            (Kind::Torque, "60 N·m", 60.0),
            (Kind::Torque, "60 N-m", 60.0),
            (Kind::Torque, "1 lbf*ft", 1.355_817_948_331_400_4),
            (Kind::Inertia, "137 g*cm^2", 1.37e-5),
            (Kind::Inertia, "1 kg m2", 1.0),
            (Kind::AngularDamping, "9.6 N*m*s/rad", 9.6),
            (Kind::AngularDamping, "9.6 N*m*s", 9.6),
            (Kind::AngularDamping, "9.6 N*m/(rad/s)", 9.6),
            (Kind::Number, "25 %", 0.25),
            (Kind::Inertia, "137 gcm²", 1.37e-5),
            (Kind::Rigidity, "2 kNm^2", 2000.0),
            (Kind::Resistance, "464 mΩ", 0.464),
            (Kind::Inductance, "0.33 mH", 3.3e-4),
            (Kind::TorqueConstant, "60.3 mNm/A", 0.0603),
            (Kind::BackEmf, "2 V/krpm", 0.06 / PI),
            (Kind::SpeedConstant, "30 rpm/V", PI),
            (Kind::SpeedConstant, "30 min-1/V", PI),
            (Kind::BackEmf, "2 mV/min⁻¹", 0.06 / PI),
            (Kind::AngularDamping, "1 mNm/(1/min)", 0.03 / PI),
            (Kind::ThermalResistance, "1.9 °C/W", 1.9),
            (Kind::Temperature, "155 °C", 155.0),
            (Kind::Temperature, "373.15 K", 100.0),
            (Kind::Temperature, "212 °F", 100.0),
        ] {
            let value = kind.parse(text).unwrap_or_else(|error| panic!("{text}: {error}"));
            assert!((value / expected - 1.0).abs() < 1e-14, "{text} gave {value}");
        }
    }

    #[test]
    fn faults_are_named() {
        for (kind, text, words) in [
            (Kind::Angle, "3 kg", "`kg` measures a mass, but an angle is needed"),
            (Kind::AngularSpeed, "3 Hz", "`deg/s`, `rad/s` or `rpm`"),
            (Kind::SpeedConstant, "3 Hz/V", "does not measure"),
            (Kind::Angle, "3 dgree", "did you mean `degree`?"),
            (Kind::Torque, "3 nm", "measures a length"),
            (Kind::Length, "3 MM", "unknown unit `MM`"),
            (Kind::Mass, "1,500 kg", "could be"),
            (Kind::Mass, "nan kg", "does not start with a number"),
            (Kind::Mass, "1e999", "not a finite number"),
            (Kind::Length, "3 m/", "incomplete"),
            (Kind::Length, "3 m^99", "power"),
        ] {
            let message = kind.parse(text).unwrap_err().to_string();
            assert!(message.contains(words), "{text}: {message}");
        }
    }

    #[test]
    fn temperatures_change_their_zero_with_their_unit() {
        for (text, unit, wanted) in [("313.15 K", "°C", 40.0), ("40 °C", "°F", 104.0), ("0 degC", "K", 273.15)] {
            assert!((number_in(text, unit).unwrap() - wanted).abs() < 1e-12, "{text}");
        }
    }

    #[test]
    fn printed_units_can_be_typed() {
        for &kind in Kind::ALL {
            let (unit, scale) = kind.customary();
            assert!((kind.scale_of(unit).unwrap() * scale - 1.0).abs() < 1e-15, "{unit}");
            assert_eq!(kind.scale_of(kind.unit()).unwrap(), 1.0);
            assert_eq!(Kind::from_unit(kind.unit()).map(Kind::dimension), Some(kind.dimension()));
        }
    }
}
