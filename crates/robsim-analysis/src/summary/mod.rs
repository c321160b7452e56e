//! `summary.json`. `docs/results.md` describes it for users. All numbers are SI, and peaks are sizes without sign.

mod contact;
mod drives;
mod fleet;
mod remote;

use indexmap::IndexMap;
use robsim_base::units::Kind;
use robsim_scenario::links::FederationRecord;
use robsim_scenario::manifest::{
    Design, JointInfo, Mounting, PoseInfo, ReactionAxes, RobotInfo, Role, StepInfo, StepOutcome, Travel,
};
use serde::{Deserialize, Serialize};

pub use contact::{BodySummary, BoltSummary, ClosureSummary, ContactSummary, PairSummary};
pub use drives::{Criterion, DriveSummary, Energy, Envelope, Finding, Selection, Shares, Verdict};
pub use fleet::{ArcsSummary, Score, VehicleSummary};
pub use remote::{Approach, Debrief, FlightSummary, Incident, RemoteSummary};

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
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub vehicles: IndexMap<String, VehicleSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<Score>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contact: Option<ContactSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub teleoperation: Option<RemoteSummary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub debrief: Option<Debrief>,
    pub steps: Vec<StepInfo>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub decisions: Vec<robsim_decide::Decision>,
    #[serde(default, skip_serializing_if = "std::collections::BTreeMap::is_empty")]
    pub random: std::collections::BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub poses: Vec<PoseInfo>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub designs: Vec<Design>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub audit: Option<Audit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<Selection>,
    /// Of a study's case: its row of the study's table.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub case: IndexMap<String, serde_json::Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub federation: Option<FederationRecord>,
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

    /// The name of the joint's signal that it bounds, and the range that it allows.
    pub fn of(self, joint: &JointInfo) -> (&'static str, Option<[f64; 2]>) {
        let either_way = |size: Option<f64>| size.map(|size| [-size, size]);
        match self {
            Self::Position => ("position", joint.position_limits),
            Self::Speed => ("velocity", either_way(joint.speed_limit)),
            Self::Acceleration => ("acceleration", either_way(joint.acceleration_limit)),
            Self::Effort => ("effort", either_way(joint.effort_limit)),
        }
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
    /// Of all its motors on one supply.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub energy: Option<Energy>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tool_deflection: Option<Peak>,
    /// Of the end of each flexible link.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub link_deflections: IndexMap<String, Peak>,
}

impl RobotSummary {
    pub(crate) fn new(robot: &RobotInfo, joints: impl Iterator<Item = JointSummary>, base: BaseSummary) -> Self {
        let joints = robot.joints.iter().map(|joint| joint.name.clone()).zip(joints).collect();
        Self {
            mass: robot.mass,
            payload: robot.payload,
            tool: robot.tool.clone(),
            joints,
            base,
            energy: None,
            tool_deflection: None,
            link_deflections: IndexMap::new(),
        }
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub drive: Option<DriveSummary>,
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
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub attitude: Option<Attitude>,
}

/// The greatest size of something, and when it occurs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Peak {
    pub peak: f64,
    pub time: f64,
}

impl Peak {
    /// Whether `value` is a new peak.
    #[inline(always)]
    pub(crate) fn observe(&mut self, time: f64, value: f64) -> bool {
        // Rounding does not move the time of a peak that is flat.
        let is_new = value.abs() > self.peak * (1.0 + 1e-12);
        *self = Self {
            peak: robsim_base::Real::larger(self.peak, value.abs()),
            time: if is_new { time } else { self.time },
        };
        is_new
    }
}

/// What it takes to keep a free base from turning, and what its own means have done.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Attitude {
    pub momentum_to_store: Peak,
    /// Along each of the base's axes.
    pub momentum_by_axis: [f64; 3],
    pub torque_to_hold: Peak,
    pub wheels: IndexMap<String, WheelSummary>,
    pub thrusters: IndexMap<String, ThrusterSummary>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct WheelSummary {
    pub torque: Peak,
    pub momentum: Peak,
    pub torque_limit: Option<f64>,
    pub momentum_limit: Option<f64>,
    pub final_momentum: f64,
    pub saturates: bool,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct ThrusterSummary {
    pub impulse: f64,
    pub pulses: usize,
    pub propellant: Option<f64>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Audit {
    /// Over the whole run.
    pub supplied_energy: f64,
    pub outside_work: f64,
    pub lost_energy: f64,
    pub energy: Balance,
    pub linear_momentum: Option<Balance>,
    pub angular_momentum: Option<Balance>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Balance {
    /// From the start to the end.
    pub change: f64,
    /// The most that was unaccounted for at any time, and the most that was in play.
    pub error: f64,
    pub scale: f64,
}

impl Balance {
    /// `None` where nothing was in play.
    pub fn relative_error(&self) -> Option<f64> {
        (self.scale > 1e-9).then(|| self.error / self.scale)
    }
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

    /// Whether a pass comes with something to doubt.
    pub fn has_reservations(&self) -> bool {
        self.worst_motions_exceed()
            || self.drive_checks(Finding::NotChecked) > 0
            || self.failed_steps() > 0
            || self.is_cut_short()
            || self.federation.iter().flat_map(|own| own.federates.values()).any(|own| !own.was_valid)
    }

    fn is_cut_short(&self) -> bool {
        self.steps.iter().any(|own| own.outcome == StepOutcome::Unfinished)
    }

    fn failed_steps(&self) -> usize {
        self.steps.iter().filter(|own| own.cause.is_some()).count()
    }

    fn worst_motions_exceed(&self) -> bool {
        let exceeds = |joint: &JointSummary| joint.effort_limit.is_some() && joint.peak_effort > joint.effort_limit;
        self.analysis == Analysis::WorstCase
            && self.robots.values().flat_map(|robot| robot.joints.values()).any(exceeds)
    }

    fn drive_checks(&self, result: Finding) -> usize {
        self.drives().flat_map(|(.., drive)| drive.checks.values()).filter(|own| own.result == result).count()
    }

    /// Of a robot, or of `ROBOT/LINK`. In a run a vehicle's would bury its score, so people get them from sizing.
    pub fn shows_loads_of(&self, name: &str) -> bool {
        self.analysis != Analysis::Run || !self.vehicles.contains_key(name.split('/').next().unwrap_or(name))
    }

    /// Each drive, with the names of its robot and its joint.
    pub fn drives(&self) -> impl Iterator<Item = (&String, &String, &DriveSummary)> {
        let robots = self.robots.iter();
        robots.flat_map(|(robot, own)| {
            own.joints.iter().filter_map(move |(name, joint)| Some((robot, name, joint.drive.as_ref()?)))
        })
    }

    /// Adds what was chosen before the run that this sums up.
    pub fn add_selection(&mut self, mut selection: Selection) {
        self.failures.splice(0..0, selection.failures.drain(..));
        self.assumptions.splice(0..0, selection.assumptions.drain(..));
        (self.passed, self.selection) = (self.failures.is_empty(), Some(selection));
    }

    pub fn add_federation(&mut self, mut record: FederationRecord) {
        self.failures.append(&mut record.failures);
        self.assumptions.append(&mut record.doubts);
        (self.passed, self.federation) = (self.failures.is_empty(), Some(record));
    }

    fn of_drives(&self) -> String {
        match (self.drive_checks(Finding::Passed), self.drive_checks(Finding::NotChecked)) {
            (0, 0) => String::new(),
            (passed, 0) => format!(" Of the checks of drives, all {passed} passed."),
            (passed, open) => format!(" Of the checks of drives, {passed} passed and {open} could not be made."),
        }
    }

    pub(crate) fn has_effort_limits(&self) -> bool {
        self.robots.values().flat_map(|robot| robot.joints.values()).any(|joint| joint.effort_limit.is_some())
    }

    /// The verdict in a sentence or two.
    pub fn verdict(&self) -> String {
        let limits = match (self.analysis, self.has_effort_limits()) {
            (Analysis::WorstCase, _) if self.worst_motions_exceed() => {
                "every joint can hold still in every pose, but the worst motions exceed an effort limit"
            }
            (Analysis::WorstCase, true) => "every joint has the effort for every motion within the limits",
            (Analysis::WorstCase, false) => "no effort limit is stated, so none was checked",
            _ if self.robots.is_empty() || self.debrief.is_some() => "the run is complete",
            (_, true) => "no joint exceeds a limit",
            (_, false) if self.drive_checks(Finding::Passed) > 0 => "no stated limit is exceeded",
            (_, false) => "no stated limit is exceeded, though no joint has an effort limit",
        };
        let more = match self.failed_steps() {
            0 if self.is_cut_short() => format!("{} The run ends before its task does.", self.of_drives()),
            0 => self.of_drives(),
            failed => format!(
                "{} The task went on after {}.",
                self.of_drives(),
                robsim_base::display::count(failed, "failed step")
            ),
        };
        match (self.outcome, self.checks.len()) {
            (Outcome::Incomplete, _) => "Incomplete: the run was stopped before its end.".into(),
            (Outcome::BrokeDown, _) => "Broke down: the run could not go on.".into(),
            (Outcome::TaskFailed, _) => "Failed: the task could not be finished.".into(),
            _ if !self.passed => format!("Failed: {}.", robsim_base::display::count(self.failures.len(), "finding")),
            (_, 0) => format!("Passed: {limits}.{more}"),
            (_, 1) => format!("Passed: the check holds, and {limits}.{more}"),
            (_, count) => format!("Passed: all {count} checks hold, and {limits}.{more}"),
        }
    }
}
