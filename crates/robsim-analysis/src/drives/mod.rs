//! Whether a drive is big enough for its duty. `docs/sizing.md` gives the formulas.
//!
//! Each part takes in the duty sample by sample, and keeps only what its verdicts need.

mod bearing;
mod gear;
mod implied;
mod motor;
mod standards;
mod temperature;
mod verdict;

use indexmap::IndexMap;
use robsim_base::units::Kind;
use robsim_dynamics::Wrench;
use robsim_model::{Drive, Label};
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{JointInfo, Sizing, Travel};

use crate::summary::{Analysis, Criterion, DriveSummary, Finding, Summary, Verdict};
pub(crate) use bearing::BearingDuty;
pub(crate) use gear::GearDuty;
pub(crate) use implied::Implied;
pub(crate) use motor::MotorDuty;

pub(crate) type Verdicts = Vec<(Criterion, Verdict)>;

/// One moment of a joint's duty, whatever its parts.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Demand {
    pub time: f64,
    /// How long it stands for.
    pub weight: f64,
    /// The rotor's, as the joint feels it.
    pub speed: f64,
    pub acceleration: f64,
    pub gear_torque: f64,
    /// The static and the inertial part of what the links take.
    pub links: [f64; 2],
    pub inertia: f64,
    pub brake: f64,
    pub reaction: Wrench,
}

/// What a motor does at that moment.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    pub torque: f64,
    /// The voltage but for the resistance's part.
    pub back_voltage: f64,
    /// Rotor, friction and gear loss, as the joint feels them.
    pub losses: [f64; 3],
}

/// What a drive is judged under.
#[derive(Clone, Copy)]
pub(crate) struct Terms<'a> {
    pub sizing: &'a Sizing,
    pub ambient: f64,
    /// `None` if it is known only at the end.
    pub duration: Option<f64>,
    pub travel: Travel,
}

impl<'a> Terms<'a> {
    pub fn new(manifest: &'a Manifest, joint: &JointInfo) -> Self {
        let duration = (!manifest.ends_with_task).then_some(manifest.duration);
        Self { sizing: &manifest.sizing, ambient: manifest.ambient, duration, travel: joint.travel }
    }
}

/// What the speed and the effort of a joint's motor measure.
pub(crate) fn shaft(travel: Travel, ratio: Option<f64>) -> [Kind; 2] {
    let is_linear = travel == Travel::Prismatic && ratio.is_none();
    if is_linear { [Kind::Speed, Kind::Force] } else { [Kind::ShaftSpeed, Kind::Torque] }
}

pub(crate) struct Duty<'a> {
    drive: &'a Drive,
    motor: MotorDuty<'a>,
    gear: GearDuty,
    bearing: BearingDuty<'a>,
    terms: Terms<'a>,
}

impl<'a> Duty<'a> {
    pub fn new(drive: &'a Drive, terms: Terms<'a>, axis: [f64; 3]) -> Self {
        let (motor, bearing) = (MotorDuty::new(drive, terms), BearingDuty::new(&drive.bearing, axis));
        Self { drive, motor, gear: GearDuty::default(), bearing, terms }
    }

    #[inline(always)]
    pub fn observe(&mut self, demand: &Demand, effort: &Effort) {
        self.motor.observe(demand, effort);
        self.gear.observe(demand);
        self.bearing.observe(demand);
    }

    pub fn finish(self) -> DriveSummary {
        let (drive, (summary, mut checks)) = (self.drive, self.motor.finish());
        checks.retain(|_| drive.actuated);
        if drive.gear.ratio.is_some() && drive.actuated {
            checks.extend(self.gear.verdicts(&drive.gear, self.terms));
        }
        if self.terms.travel == Travel::Revolute {
            checks.extend(self.bearing.verdicts(self.terms.sizing));
        }
        let named = |label: &Label| (!label.name.is_empty()).then(|| label.clone());
        DriveSummary {
            motor: named(&drive.motor.label),
            gear: named(&drive.gear.label),
            bearing: named(&drive.bearing.label),
            ratio: drive.gear.ratio,
            is_passive: !drive.actuated,
            mass: drive.mass(),
            checks: checks.into_iter().filter(|_| drive.is_rated()).collect(),
            ..summary
        }
    }
}

/// The checks that failed, in words.
pub(crate) fn obstacles<'a>(checks: impl Iterator<Item = (&'a Criterion, &'a Verdict)>) -> Option<String> {
    let failed: Vec<String> =
        checks.filter(|(_, own)| own.result == Finding::Failed).map(|(&what, own)| own.words(what)).collect();
    (!failed.is_empty()).then(|| failed.join(", "))
}

/// Adds the failures of a summary's drives to it, and what their verdicts rest on.
pub(crate) fn conclude(summary: &mut Summary, manifest: &Manifest) {
    let failure = |(robot, joint, drive): (&String, &String, &DriveSummary)| {
        Some(format!("the drive of joint `{joint}` of `{robot}` fails on {}", obstacles(drive.checks.iter())?))
    };
    let failures: Vec<String> = summary.drives().filter_map(failure).collect();
    let was_made = |criteria: &[Criterion]| {
        let checks = || summary.drives().flat_map(|(.., drive)| &drive.checks);
        checks().any(|(what, own)| criteria.contains(what) && own.result != Finding::NotChecked)
    };
    let (sizing, mut notes) = (&manifest.sizing, Vec::new());
    if was_made(&[Criterion::WindingTemperature]) {
        let how = if sizing.repeat { "repeats with no pause" } else { "is done once, from cold" };
        let how = if manifest.duration > 0.0 { format!("the task {how}") } else { "the pose is held for good".into() };
        notes.push(format!(
            "For the motors' heat, {how}, in surroundings at {}.",
            Kind::Temperature.show(manifest.ambient)
        ));
    }
    if was_made(&[Criterion::Voltage]) {
        let reserve = Kind::Number.show(100.0 * sizing.voltage_reserve);
        let hot = Kind::Temperature.show(motor::USUAL_HOTTEST);
        notes.push(format!("{reserve} % of each supply is kept in hand. The winding is then at its hottest: as found, or else at its limit or at {hot}."));
    }
    if was_made(&[Criterion::GearLife, Criterion::BearingLife]) {
        notes.push(format!(
            "Gears and bearings must last {} of this task. `sizing.life` changes that.",
            Kind::Life.show(sizing.life)
        ));
    }
    if sizing.repeat && !manifest.is_cycle && was_made(&[Criterion::RmsCurrent, Criterion::GearMean]) {
        notes.push("The task does not end where it starts, yet it is taken for the whole cycle. If there is a way back, add it: it may be the harder half.".into());
    }
    let drives = manifest.robots.iter().flat_map(|robot| &robot.joints).filter_map(|joint| joint.drive.as_ref());
    if summary.analysis == Analysis::Run
        && drives.into_iter().any(|own| own.controller.is_none() && own.gear.stiffness.is_some())
    {
        notes.push("The gear of a joint with no controller is rigid in this run. Its stiffness counts only in the natural frequencies and the sag.".into());
    }
    let labels = summary.drives().flat_map(|(.., drive)| [&drive.motor, &drive.gear, &drive.bearing]).flatten();
    let (generic, sourced): (Vec<&Label>, Vec<&Label>) = labels.partition(|label| label.name.starts_with("generic "));
    let sources: IndexMap<&str, &str> = sourced.into_iter().map(|own| (&own.name[..], &own.source[..])).collect();
    let sources = sources.into_iter().filter(|(_, source)| !source.is_empty());
    notes.extend(sources.map(|(name, source)| format!("The figures of `{name}`: {source}.")));
    if !generic.is_empty() {
        notes.push(
            "Generic parts have typical figures, and cannot be bought: check a real part of that size in their place."
                .into(),
        );
    }
    summary.assumptions.extend(notes);
    summary.failures.extend(failures);
    summary.passed = summary.failures.is_empty();
}
