//! The units that have names. Inch, pound and standard gravity are exact by definition.

use std::f64::consts::{PI, TAU};

/// Powers of length, mass, time, angle, current and temperature.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Dimension([i32; 6]);

impl Dimension {
    pub const NONE: Self = Self([0; 6]);

    /// Catalogues write N·m·s for N·m·s/rad, so the radian may be left out beside a mass. Elsewhere it may not: a
    /// speed in Hz could mean turns or radians.
    pub fn serves_for(self, wanted: Self) -> bool {
        let [length, mass, time, _, current, temperature] = wanted.0;
        self == wanted || (mass > 0 && self.0 == [length, mass, time, 0, current, temperature])
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    pub scale: f64,
    pub dimension: Dimension,
}

impl Unit {
    pub const ONE: Self = Self { scale: 1.0, dimension: Dimension::NONE };

    /// `self` times `other` to the `power`.
    pub fn times(self, other: Self, power: i32) -> Self {
        let powers =
            std::array::from_fn(|i| self.dimension.0[i].saturating_add(other.dimension.0[i].saturating_mul(power)));
        Self { scale: self.scale * other.scale.powi(power), dimension: Dimension(powers) }
    }
}

const LENGTH: [i32; 6] = [1, 0, 0, 0, 0, 0];
const MASS: [i32; 6] = [0, 1, 0, 0, 0, 0];
const TIME: [i32; 6] = [0, 0, 1, 0, 0, 0];
const ANGLE: [i32; 6] = [0, 0, 0, 1, 0, 0];
const FORCE: [i32; 6] = [1, 1, -2, 0, 0, 0];
const ENERGY: [i32; 6] = [2, 1, -2, 0, 0, 0];
const TEMPERATURE: [i32; 6] = [0, 0, 0, 0, 0, 1];
const RESISTANCE: [i32; 6] = [2, 1, -3, 0, -2, 0];
const POUND: f64 = 0.453_592_37;
pub const STANDARD_GRAVITY: f64 = 9.806_65;

/// Symbols that take a prefix.
const METRIC: &[(&str, f64, [i32; 6])] = &[
    ("m", 1.0, LENGTH),
    ("g", 1e-3, MASS),
    ("s", 1.0, TIME),
    ("rad", 1.0, ANGLE),
    ("Hz", 1.0, [0, 0, -1, 0, 0, 0]),
    ("N", 1.0, FORCE),
    ("Nm", 1.0, ENERGY),
    ("Ns", 1.0, [1, 1, -1, 0, 0, 0]),
    ("Nms", 1.0, [2, 1, -1, 0, 0, 0]),
    ("J", 1.0, ENERGY),
    ("Wh", 3600.0, ENERGY),
    ("W", 1.0, [2, 1, -3, 0, 0, 0]),
    ("A", 1.0, [0, 0, 0, 0, 1, 0]),
    ("V", 1.0, [2, 1, -3, 0, -1, 0]),
    ("H", 1.0, [2, 1, -2, 0, -2, 0]),
    ("ohm", 1.0, RESISTANCE),
    ("Ohm", 1.0, RESISTANCE),
    // The Greek letter, and the sign that looks like it.
    ("\u{3a9}", 1.0, RESISTANCE),
    ("\u{2126}", 1.0, RESISTANCE),
    ("K", 1.0, TEMPERATURE),
    ("rpm", TAU / 60.0, [0, 0, -1, 1, 0, 0]),
];

const PREFIXES: &[(&str, f64)] =
    &[("", 1.0), ("k", 1e3), ("c", 1e-2), ("m", 1e-3), ("u", 1e-6), ("µ", 1e-6), ("μ", 1e-6), ("n", 1e-9)];

/// Names that mean the same in any letter case. Those of two letters or more also take a plural s.
const NAMED: &[(&[&str], f64, [i32; 6])] = &[
    (&["%"], 0.01, [0; 6]),
    (&["meter", "metre"], 1.0, LENGTH),
    (&["cm", "centimeter", "centimetre"], 1e-2, LENGTH),
    (&["millimeter", "millimetre"], 1e-3, LENGTH),
    (&["in", "inch", "inches"], 0.0254, LENGTH),
    (&["ft", "foot", "feet"], 0.3048, LENGTH),
    (&["kg", "kilogram"], 1.0, MASS),
    (&["gram"], 1e-3, MASS),
    (&["t", "tonne"], 1e3, MASS),
    (&["lb", "lbm"], POUND, MASS),
    (&["oz"], POUND / 16.0, MASS),
    (&["slug"], POUND * STANDARD_GRAVITY / 0.3048, MASS),
    (&["s", "sec", "second"], 1.0, TIME),
    (&["min", "minute"], 60.0, TIME),
    (&["h", "hr", "hour"], 3600.0, TIME),
    (&["rad", "radian"], 1.0, ANGLE),
    (&["deg", "degree", "°", "º"], PI / 180.0, ANGLE),
    (&["arcmin"], PI / 10_800.0, ANGLE),
    (&["arcsec"], PI / 648_000.0, ANGLE),
    (&["rev", "turn"], TAU, ANGLE),
    (&["rpm"], TAU / 60.0, [0, 0, -1, 1, 0, 0]),
    (&["newton"], 1.0, FORCE),
    (&["lbf"], POUND * STANDARD_GRAVITY, FORCE),
    (&["ozf"], POUND * STANDARD_GRAVITY / 16.0, FORCE),
    (&["kgf"], STANDARD_GRAVITY, FORCE),
    (&["ncm"], 1e-2, ENERGY),
    (&["ohm"], 1.0, RESISTANCE),
    (&["degc", "°c", "ºc"], 1.0, TEMPERATURE),
    (&["day"], 86_400.0, TIME),
    (&["year"], 365.25 * 86_400.0, TIME),
];

pub(super) fn lookup(name: &str) -> Option<Unit> {
    let unit = |scale, powers| Unit { scale, dimension: Dimension(powers) };
    let metric = PREFIXES.iter().find_map(|&(prefix, factor)| {
        let symbol = name.strip_prefix(prefix)?;
        METRIC.iter().find(|entry| entry.0 == symbol).map(|&(_, scale, powers)| unit(factor * scale, powers))
    });
    metric.or_else(|| {
        let name = name.to_lowercase();
        let singular = name.strip_suffix('s').filter(|singular| singular.len() >= 2).unwrap_or(&name);
        let entry = NAMED.iter().find(|entry| entry.0.contains(&name.as_str()) || entry.0.contains(&singular))?;
        Some(unit(entry.1, entry.2))
    })
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    let usual = ["mm", "ms", "kN", "mNm"];
    METRIC.iter().map(|entry| entry.0).chain(usual).chain(NAMED.iter().flat_map(|entry| entry.0.iter().copied()))
}
