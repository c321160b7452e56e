//! What `[study]` asks for. `docs/studies.md` describes it.

use robsim_base::Location;
use robsim_base::units::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Grid,
    Random,
    Latin,
    Sobol,
    Threshold,
    Optimize,
}

impl Method {
    pub const NAMES: [(&str, Self); 6] = [
        ("grid", Self::Grid),
        ("random", Self::Random),
        ("latin", Self::Latin),
        ("sobol", Self::Sobol),
        ("threshold", Self::Threshold),
        ("optimize", Self::Optimize),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|own| own.1 == self).map_or("", |own| own.0)
    }
}

#[derive(Clone, Debug)]
pub struct StudyTerms {
    pub method: Method,
    /// Of a sample or a grid, those that are independent. Of an optimisation, the most.
    pub cases: usize,
    /// Whether each case is run again with each factor alone drawn anew.
    pub has_totals: bool,
    pub factors: Vec<Factor>,
    pub measures: Vec<Measure>,
    /// The least chance of passing that will do.
    pub chance: Option<f64>,
    /// The name of the check whose threshold is sought, unless it is that of the whole verdict.
    pub check: Option<String>,
    /// As a share of a factor's range.
    pub tolerance: f64,
    /// The name of a measure, or `duration`, with 1 to minimise it and −1 to maximise it.
    pub objective: Option<(String, f64)>,
}

/// What is varied. Its numbers are in its own `unit`.
#[derive(Clone, Debug)]
pub struct Factor {
    pub name: String,
    /// Each gets the same value.
    pub keys: Vec<String>,
    pub unit: String,
    pub spread: Spread,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub enum Spread {
    /// Each as TOML, and as a number if all are numbers.
    Listed(Vec<(String, Option<f64>)>),
    Even {
        ends: [f64; 2],
        count: Option<usize>,
        is_logarithmic: bool,
    },
    Normal {
        mean: f64,
        deviation: f64,
    },
}

impl Spread {
    /// How many values it has, unless it has any number.
    pub fn count(&self) -> Option<usize> {
        match self {
            Self::Listed(all) => Some(all.len()),
            Self::Even { count, .. } => *count,
            Self::Normal { .. } => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Take {
    Peak,
    Highest,
    Lowest,
    Mean,
    Rms,
    End,
}

impl Take {
    pub const NAMES: [(&str, Self); 6] = [
        ("peak", Self::Peak),
        ("highest", Self::Highest),
        ("lowest", Self::Lowest),
        ("mean", Self::Mean),
        ("rms", Self::Rms),
        ("end", Self::End),
    ];
}

/// One number of a run.
#[derive(Clone, Debug)]
pub struct Measure {
    pub name: String,
    /// The path of a channel. Of the size of three numbers, `against` comes off the three.
    pub signal: String,
    pub kind: Kind,
    pub take: Take,
    pub against: Against,
    pub during: [f64; 2],
    /// With either, it is a check too.
    pub bounds: [Option<f64>; 2],
}

#[derive(Clone, Debug, PartialEq)]
pub enum Against {
    Value([f64; 3]),
    /// The same signal at the same time, with nothing varied and no noise.
    Nominal,
}
