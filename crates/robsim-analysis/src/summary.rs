//! `summary.json`. `docs/results.md` describes it for users. All numbers are SI, and peaks are sizes without sign.

use indexmap::IndexMap;
use robsim_base::units::Kind;
use robsim_scenario::manifest::{Mounting, ReactionAxes, RobotInfo, Role, StepInfo, Travel};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub format: u32,
    pub passed: bool,
    pub title: String,
    pub analysis: Analysis,
    pub outcome: Outcome,
    /// Why it did not pass, a sentence each.
    pub failures: Vec<String>,
    /// The time that the run reached.
    pub duration: Option<f64>,
    pub reaction_axes: ReactionAxes,
    pub checks: Vec<CheckResult>,
    pub breaches: Vec<Breach>,
    pub robots: IndexMap<String, RobotSummary>,
    pub forces: IndexMap<String, ForceSummary>,
    pub steps: Vec<StepInfo>,
    /// What the figures rest on that the files did not state.
    pub assumptions: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Analysis {
    /// The task as the actuators manage it.
    Run,
    /// The task as commanded, whatever it takes.
    Size,
    /// All states within the limits.
    WorstCase,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Completed,
    TaskFailed,
    BrokeDown,
    /// The run was stopped from outside.
    Incomplete,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckResult {
    pub name: String,
    pub signal: String,
    pub passed: bool,
    pub unit: String,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub from: f64,
    pub until: f64,
    /// The value nearest to a bound or furthest beyond one, its time, and its distance inside the bound.
    pub worst: Option<f64>,
    pub worst_time: Option<f64>,
    pub margin: Option<f64>,
    pub first_failure_time: Option<f64>,
}

impl CheckResult {
    pub fn kind(&self) -> Kind {
        Kind::from_unit(&self.unit).unwrap_or(Kind::Number)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Limit {
    Position,
    Speed,
    Acceleration,
    Effort,
}

impl Limit {
    pub fn name(self) -> &'static str {
        ["position", "speed", "acceleration", "effort"][self as usize]
    }

    pub fn kind(self, travel: Travel) -> Kind {
        let units = travel.units();
        [units.position, units.speed, units.acceleration, units.effort][self as usize]
    }
}

/// One stretch of time in which a joint is beyond a limit or, in a run, held back by its effort limit.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Breach {
    pub robot: String,
    pub joint: String,
    pub limit: Limit,
    pub unit: String,
    /// The end of the range that was passed.
    pub bound: f64,
    pub start: f64,
    pub end: f64,
    pub worst: f64,
    pub worst_time: f64,
}

impl Breach {
    pub fn kind(&self) -> Kind {
        Kind::from_unit(&self.unit).unwrap_or(Kind::Number)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RobotSummary {
    pub mass: f64,
    pub payload: f64,
    pub tool: String,
    pub joints: IndexMap<String, JointSummary>,
    pub base: BaseSummary,
}

impl RobotSummary {
    pub(crate) fn new(robot: &RobotInfo, joints: impl Iterator<Item = JointSummary>, base: BaseSummary) -> Self {
        let joints = robot.joints.iter().map(|joint| joint.name.clone()).zip(joints).collect();
        Self { mass: robot.mass, payload: robot.payload, tool: robot.tool.clone(), joints, base }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointSummary {
    #[serde(rename = "type")]
    pub travel: Travel,
    pub role: Role,
    /// What the actuator delivers at the joint, for links, rotor and friction together.
    pub peak_effort: Option<f64>,
    pub rms_effort: Option<f64>,
    pub effort_limit: Option<f64>,
    pub peak_speed: f64,
    pub rms_speed: Option<f64>,
    pub speed_limit: Option<f64>,
    pub peak_acceleration: f64,
    pub peak_power: Option<f64>,
    pub rms_power: Option<f64>,
    pub position_range: [f64; 2],
    /// What reaches the links: the reaction along the joint's axis.
    pub peak_link_effort: f64,
    /// The reaction across the axis, and for a hinge along it, that the bearing takes.
    pub peak_radial_force: f64,
    pub peak_axial_force: Option<f64>,
    /// For a hinge the moment across its axis. For a slide, the whole moment.
    pub peak_moment: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_effort_time: Option<f64>,
    /// Each component's own peak, in the summary's `reaction_axes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_reaction: Option<[f64; 6]>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worst_case: Option<WorstCase>,
}

/// Where a joint's greatest efforts occur. Each map gives the robot's joints by name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct WorstCase {
    pub position: IndexMap<String, f64>,
    pub velocity: IndexMap<String, f64>,
    pub acceleration: IndexMap<String, f64>,
    /// The greatest effort at rest.
    pub holding_effort: f64,
    pub holding_position: IndexMap<String, f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BaseSummary {
    pub mounting: Mounting,
    pub peak_force: f64,
    pub peak_torque: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub peak_reaction: Option<[f64; 6]>,
    /// For a free base.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motion: Option<BaseMotion>,
}

/// Shifts and turns are measured from the start.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct BaseMotion {
    pub final_position: [f64; 3],
    pub final_quaternion: [f64; 4],
    pub final_shift: f64,
    pub final_turn: f64,
    pub peak_shift: f64,
    pub peak_turn: f64,
    pub peak_angular_speed: f64,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ForceSummary {
    pub peak_force: f64,
    pub peak_torque: f64,
}

impl Summary {
    pub fn to_json(&self) -> String {
        // Only a map with keys that are not text could fail, and there is none.
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    /// Whether a peak effort is above its limit, which in a worst case is no failure.
    pub fn has_reservations(&self) -> bool {
        let exceeds = |joint: &JointSummary| joint.effort_limit.is_some() && joint.peak_effort > joint.effort_limit;
        self.analysis == Analysis::WorstCase
            && self.robots.values().flat_map(|robot| robot.joints.values()).any(exceeds)
    }

    /// The verdict in one sentence.
    pub fn verdict(&self) -> String {
        let stated = |joint: &JointSummary| joint.effort_limit.is_some();
        let has_limits = self.robots.values().flat_map(|robot| robot.joints.values()).any(stated);
        let limits = match (self.analysis, has_limits) {
            (Analysis::WorstCase, _) if self.has_reservations() => {
                "every joint can hold still in every pose, but the worst motions exceed an effort limit"
            }
            (Analysis::WorstCase, true) => "every joint has the effort for every motion within the limits",
            (Analysis::WorstCase, false) => "no effort limit is stated, so none was checked",
            (_, true) => "no joint exceeds a limit",
            (_, false) => "no stated limit is exceeded, though no joint has an effort limit",
        };
        match (self.outcome, self.checks.len()) {
            (Outcome::Incomplete, _) => "Incomplete: the run was stopped before its end.".into(),
            (Outcome::BrokeDown, _) => "Broke down: the run could not go on.".into(),
            (Outcome::TaskFailed, _) => "Failed: the task could not be finished.".into(),
            _ if !self.passed => format!("Failed: {}.", robsim_base::display::count(self.failures.len(), "finding")),
            (_, 0) => format!("Passed: {limits}."),
            (_, 1) => format!("Passed: the check holds, and {limits}."),
            (_, count) => format!("Passed: all {count} checks hold, and {limits}."),
        }
    }
}
