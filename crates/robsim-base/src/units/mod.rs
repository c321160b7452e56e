//! Quantities with units, such as `"30 deg"` and `"9.6 N*m*s/rad"`.

mod parse;
mod table;

use serde::{Deserialize, Serialize};

use crate::{Diagnostic, limits};
use table::Dimension;

/// What a number measures, and so which units it may be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Number,
    Time,
    Length,
    Speed,
    Acceleration,
    Jerk,
    Angle,
    AngularSpeed,
    AngularAcceleration,
    AngularJerk,
    Mass,
    Density,
    Inertia,
    Force,
    Torque,
    Energy,
    Power,
    Momentum,
    AngularMomentum,
    Damping,
    AngularDamping,
}

impl Kind {
    const ALL: [Self; 21] = {
        use Kind::*;
        [
            Number,
            Time,
            Length,
            Speed,
            Acceleration,
            Jerk,
            Angle,
            AngularSpeed,
            AngularAcceleration,
            AngularJerk,
            Mass,
            Density,
            Inertia,
            Force,
            Torque,
            Energy,
            Power,
            Momentum,
            AngularMomentum,
            Damping,
            AngularDamping,
        ]
    };

    /// The noun, the SI unit as typed, and the SI unit as printed.
    fn words(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Number => ("a plain number", "", ""),
            Self::Time => ("a time", "s", "s"),
            Self::Length => ("a length", "m", "m"),
            Self::Speed => ("a speed", "m/s", "m/s"),
            Self::Acceleration => ("an acceleration", "m/s^2", "m/s²"),
            Self::Jerk => ("a jerk", "m/s^3", "m/s³"),
            Self::Angle => ("an angle", "rad", "rad"),
            Self::AngularSpeed => ("an angular speed", "rad/s", "rad/s"),
            Self::AngularAcceleration => ("an angular acceleration", "rad/s^2", "rad/s²"),
            Self::AngularJerk => ("an angular jerk", "rad/s^3", "rad/s³"),
            Self::Mass => ("a mass", "kg", "kg"),
            Self::Density => ("a density", "kg/m^3", "kg/m³"),
            Self::Inertia => ("a moment of inertia", "kg*m^2", "kg·m²"),
            Self::Force => ("a force", "N", "N"),
            Self::Torque => ("a torque", "N*m", "N·m"),
            Self::Energy => ("an energy", "J", "J"),
            Self::Power => ("a power", "W", "W"),
            Self::Momentum => ("a momentum", "N*s", "N·s"),
            Self::AngularMomentum => ("an angular momentum", "N*m*s", "N·m·s"),
            Self::Damping => ("a force per speed", "N*s/m", "N·s/m"),
            Self::AngularDamping => ("a torque per angular speed", "N*m*s/rad", "N·m·s/rad"),
        }
    }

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
        Self::ALL.into_iter().find(|kind| kind.unit() == unit)
    }

    /// The unit that people read this kind in, and how many of it make the SI unit. Angles are shown in degrees.
    pub fn customary(self) -> (&'static str, f64) {
        let degrees = 1f64.to_degrees();
        match self {
            Self::Angle => ("deg", degrees),
            Self::AngularSpeed => ("deg/s", degrees),
            Self::AngularAcceleration => ("deg/s²", degrees),
            Self::AngularJerk => ("deg/s³", degrees),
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
        if given.dimension.serves_for(self.dimension()) {
            return Ok(given.scale);
        }
        let found = Self::ALL.into_iter().find(|kind| kind.dimension() == given.dimension);
        let (wanted, si, _) = self.words();
        let cause = match found {
            Some(found) => format!("`{unit}` measures {}, but {wanted} is needed here", found.words().0),
            None => format!("`{unit}` does not measure {wanted}"),
        };
        Err(Diagnostic::error(cause).remedy(match self {
            Self::Number => "leave the unit out".into(),
            Self::Angle => "use `deg` or `rad`".into(),
            Self::AngularSpeed => "use `deg/s`, `rad/s` or `rpm`".into(),
            _ => format!("use a unit such as `{si}`"),
        }))
    }

    /// The SI value of text such as `"3 kg"`. A bare number is SI already.
    pub fn parse(self, text: &str) -> Result<f64, Diagnostic> {
        let (number, unit) = parse::number_and_unit(text)?;
        sound(if unit.is_empty() { number } else { number * self.scale_of(&unit)? })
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
    fn printed_units_can_be_typed() {
        for kind in Kind::ALL {
            let (unit, scale) = kind.customary();
            assert!((kind.scale_of(unit).unwrap() * scale - 1.0).abs() < 1e-15, "{unit}");
            assert_eq!(kind.scale_of(kind.unit()).unwrap(), 1.0);
            assert_eq!(Kind::from_unit(kind.unit()), Some(kind));
        }
    }
}
