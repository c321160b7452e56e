//! What `robsim reach` finds. `docs/reach.md` describes the summary for users.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use robsim_base::units::Kind;
use serde::Serialize;

/// Each with its key, its title and its kind.
pub const MEASURES: [(&str, &str, Kind); 3] = [
    ("dexterity", "Dexterity", Kind::Number),
    ("singularity_margin", "Margin from singularity", Kind::Number),
    ("payload", "Payload", Kind::Mass),
];

#[derive(Clone, Debug, Serialize)]
pub struct Reach {
    pub format: u32,
    pub passed: bool,
    pub title: String,
    pub analysis: &'static str,
    pub failures: Vec<String>,
    pub robot: String,
    pub tool: String,
    pub joints: Vec<String>,
    pub volume: f64,
    pub volume_error: f64,
    pub extent: Option<[[f64; 3]; 2]>,
    pub cell: f64,
    pub dexterity: Option<Spread>,
    pub singularity_margin: Option<Spread>,
    pub payload: Option<Spread>,
    pub targets: IndexMap<String, TargetSummary>,
    pub base: Option<BasePlace>,
    pub assumptions: Vec<String>,
    pub warnings: Vec<String>,
}

/// Over the cells.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    pub least: f64,
    pub median: f64,
    /// An endless one is `null`.
    pub greatest: f64,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct TargetSummary {
    pub reachable: bool,
    pub position: [f64; 3],
    pub cause: Option<String>,
    pub joints: IndexMap<String, f64>,
    pub dexterity: Option<f64>,
    pub singularity_margin: Option<f64>,
    pub payload: Option<f64>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct BasePlace {
    pub position: [f64; 3],
    pub quaternion: [f64; 4],
    pub yaw: f64,
    /// How many are reached, and the least of their dexterities.
    pub targets: usize,
    pub dexterity: f64,
    pub present_targets: usize,
    pub present_dexterity: Option<f64>,
}

/// What is drawn.
#[derive(Clone, Debug)]
pub struct Map {
    pub cell: f64,
    pub has_volume: bool,
    /// Where the base is, and the middle of a cell.
    pub center: [f64; 3],
    pub points: Vec<[f64; 3]>,
    /// For each point, the best of each of [`MEASURES`].
    pub values: Vec<[f64; 3]>,
    pub has_payload: bool,
    /// Points that only poses which collide get to.
    pub blocked: Vec<[f64; 3]>,
    /// Each with whether it is reached.
    pub targets: Vec<([f64; 3], bool)>,
    /// Those that place the scene, at the start.
    pub signals: BTreeMap<String, Vec<f64>>,
}

impl Spread {
    pub(super) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<f64> = values.collect();
        values.sort_by(f64::total_cmp);
        Some(Self { least: *values.first()?, median: values[values.len() / 2], greatest: *values.last()? })
    }
}

impl Reach {
    pub(super) fn conclude(&mut self) {
        let missed = self
            .targets
            .iter()
            .filter_map(|(name, own)| Some(format!("`{name}` is not reached: {}", own.cause.as_ref()?)));
        let nowhere = self
            .extent
            .is_none()
            .then(|| format!("`{}` has no pose that is free and has the orientation that is asked for", self.robot));
        self.failures = nowhere.into_iter().chain(missed).collect();
        self.passed = self.failures.is_empty();
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}

impl Map {
    pub fn measures(&self) -> &'static [(&'static str, &'static str, Kind)] {
        &MEASURES[..2 + usize::from(self.has_payload)]
    }

    pub fn to_csv(&self) -> String {
        let heads = self.measures().iter().map(|&(key, _, kind)| {
            if kind == Kind::Number { format!(",{key}") } else { format!(",{key} [{}]", kind.unit()) }
        });
        let line = |(point, values): (&[f64; 3], &[f64; 3])| {
            let cells: Vec<String> =
                point.iter().chain(&values[..self.measures().len()]).map(|own| format!("{own:.6}")).collect();
            cells.join(",") + "\n"
        };
        format!(
            "x [m],y [m],z [m]{}\n{}",
            heads.collect::<String>(),
            self.points.iter().zip(&self.values).map(line).collect::<String>()
        )
    }
}
