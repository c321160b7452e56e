//! Judges a run as its rows go by.

mod arrivals;
mod audit;
mod breaches;
mod checks;
mod contact;
mod debrief;
mod drives;
mod fleet;
mod flyer;
mod loads;
mod remote;
mod robot;
mod task;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Real};
use robsim_decide::Decision;
use robsim_scenario::manifest::RobotInfo;
use robsim_scenario::{Manifest, Simulation};
use robsim_sim::{Channel, Signal, SignalTable, Stop, Time};

use crate::summary::{Analysis, ForceSummary, Outcome, Summary};
use arrivals::Arrival;
use audit::Auditor;
use breaches::Breaches;
use checks::Checker;
use contact::ContactWatch;
use debrief::DebriefWatch;
pub(crate) use drives::DemandSignals;
use fleet::FleetWatch;
pub(crate) use loads::bearing_loads;
use remote::RemoteWatch;
use robot::RobotWatch;
use task::TaskWatch;

pub struct Assessor<'a> {
    manifest: &'a Manifest,
    analysis: Analysis,
    robots: Vec<RobotWatch<'a>>,
    auditor: Option<Auditor>,
    contact: ContactWatch<'a>,
    /// The sizes of each outside force and torque, with their peaks.
    forces: Vec<[(Channel, f64); 2]>,
    breaches: Breaches<'a>,
    arrivals: Vec<Arrival>,
    /// The time from which any of them has something to do.
    arrivals_due: f64,
    checks: Vec<Checker<'a>>,
    task: TaskWatch,
    remote: RemoteWatch,
    fleet: Option<FleetWatch>,
    debrief: Option<DebriefWatch<'a>>,
    /// The executive's decisions, and what it has not achieved.
    decided: (Vec<Decision>, Vec<String>),
    last: Option<Time>,
}

impl<'a> Assessor<'a> {
    pub fn new(manifest: &'a Manifest, signals: &SignalTable, analysis: Analysis) -> Result<Self, Diagnostic> {
        let mut all = Self::watching(manifest, signals, analysis, |_| true)?;
        for name in &manifest.forces {
            let size = |part| signals.channel(&format!("{name}/{part}/norm")).map(|channel| (channel, 0.0));
            all.forces.push([size("force")?, size("torque")?]);
        }
        Ok(Self { auditor: Auditor::new(signals), ..all })
    }

    /// With only what the verdict on a run rests on.
    pub fn for_verdict(manifest: &'a Manifest, signals: &SignalTable) -> Result<Self, Diagnostic> {
        Self::watching(manifest, signals, Analysis::Run, RobotWatch::can_fail)
    }

    fn watching(
        manifest: &'a Manifest,
        signals: &SignalTable,
        analysis: Analysis,
        is_watched: fn(&RobotInfo) -> bool,
    ) -> Result<Self, Diagnostic> {
        let robots = manifest.loaded_robots().filter(|own| is_watched(own));
        let robots =
            robots.map(|robot| RobotWatch::new(manifest, robot, signals, analysis)).collect::<Result<_, _>>()?;
        let checks = manifest.checks.iter().map(|check| Checker::new(check, signals)).collect::<Result<_, _>>()?;
        Ok(Self {
            manifest,
            analysis,
            robots,
            auditor: None,
            contact: ContactWatch::new(&manifest.contact, signals)?,
            forces: Vec::new(),
            breaches: Breaches::new(manifest, signals, analysis)?,
            arrivals: Arrival::all(manifest, signals, analysis)?,
            arrivals_due: 0.0,
            checks,
            task: TaskWatch::new(manifest),
            remote: RemoteWatch::new(manifest, signals),
            fleet: FleetWatch::new(manifest, signals),
            debrief: DebriefWatch::new(manifest, signals),
            decided: Default::default(),
            last: None,
        })
    }

    /// All that [`Assessor::observe_lane`] reads, if that is enough for the verdict on a run in which nothing touches.
    pub(crate) fn reads(&self) -> Option<Vec<Signal>> {
        let channels = self.limits().map(|own| own.0).chain(self.arrivals.iter().flat_map(|own| &own.channels));
        let channels = channels.chain(self.checks.iter().map(|own| &own.channel));
        self.robots.is_empty().then(|| channels.map(Channel::numbers).collect())
    }

    /// The range that each joint's limits allow.
    pub(crate) fn limits(&self) -> impl Iterator<Item = (&Channel, [f64; 2])> {
        self.breaches.allowed()
    }

    /// Comes before each row of a live run, and after its last. Without it, the steps are taken to be as rehearsed.
    pub fn follow(&mut self, simulation: &Simulation) {
        self.task.follow(simulation);
    }

    /// Comes after the last row.
    pub fn take_decisions(&mut self, simulation: &Simulation) {
        if let Some(own) = simulation.executive() {
            self.decided = (own.decisions().0.iter().map(|own| Decision::clone(own)).collect(), own.shortfalls());
        }
    }

    pub fn observe(&mut self, now: Time, row: &[f64]) {
        let (time, elapsed) = (now.seconds(), self.last.map_or(0.0, |last| (now - last).seconds()));
        let is_handover = self.task.has_handover(time - elapsed, 0.5 * elapsed);
        self.robots.iter_mut().for_each(|robot| robot.observe(time, elapsed, is_handover, row));
        self.auditor.iter_mut().for_each(|auditor| auditor.observe(row));
        self.forces.iter_mut().flatten().for_each(|(channel, peak)| *peak = peak.max(channel.value(row)));
        self.contact.observe(time, row);
        self.remote.observe(time, elapsed, row);
        self.fleet.iter_mut().for_each(|own| own.observe(time, elapsed, row));
        self.debrief.iter_mut().for_each(|own| own.observe(time, row));
        self.observe_lane((now, time), |own| own.value(row), false);
    }

    /// Limits, arrivals and checks alone. A caller with many lanes can tell at once if all are within their limits.
    #[inline]
    pub(crate) fn observe_lane(
        &mut self,
        (now, time): (Time, f64),
        value_of: impl Fn(&Channel) -> f64 + Copy,
        is_within_limits: bool,
    ) {
        if !(is_within_limits && self.breaches.is_calm) {
            self.breaches.observe(time, value_of, &self.task.steps);
        }
        if time >= self.arrivals_due {
            self.arrivals.iter_mut().for_each(|arrival| arrival.observe(time, value_of));
            self.arrivals_due = self.arrivals.iter().map(Arrival::due).fold(f64::INFINITY, Real::smaller);
        }
        self.checks.iter_mut().for_each(|check| check.observe(time, value_of));
        self.last = Some(now);
    }

    /// `stop` is what ended the run early. With none, a run that is short of its duration is incomplete.
    pub fn finish(self, stop: Option<Stop>) -> Summary {
        let (manifest, reached) = (self.manifest, self.last.map(Time::seconds));
        let (outcome, cause) = match stop {
            Some(Stop::TaskFailed(cause)) => (Outcome::TaskFailed, Some(cause)),
            Some(Stop::BrokeDown(cause)) => (Outcome::BrokeDown, Some(cause)),
            None if self.task.is_over(reached) => (Outcome::Completed, None),
            None if manifest.ends_with_task => (
                Outcome::Incomplete,
                Some(format!("the run ends at {}, before its task", seconds(reached.unwrap_or(0.0)))),
            ),
            None => {
                let cause =
                    format!("the run ends at {} of {}", seconds(reached.unwrap_or(0.0)), seconds(manifest.duration));
                (Outcome::Incomplete, Some(cause))
            }
        };
        let is_complete = outcome == Outcome::Completed;
        let (breaches, breach_failures) = self.breaches.finish(|robot, time| self.contact.blow_before(robot, time));
        let checks: Vec<_> = self.checks.into_iter().map(|check| check.finish(reached, is_complete)).collect();
        let mut failures: Vec<String> = cause
            .into_iter()
            .chain(self.task.failure().filter(|_| is_complete))
            .chain(self.task.skips())
            .chain(self.decided.1.into_iter().filter(|_| is_complete))
            .chain(checks.iter().filter_map(|own| checks::failure(own, is_complete)))
            // A trainer judges the student, by its checks. That the arm gives way under a heavy load is no fault of theirs.
            .chain(breach_failures.into_iter().filter(|_| self.debrief.is_none()))
            .chain(self.arrivals.iter().filter_map(|own| own.failure(is_complete)))
            .chain(manifest.poses.iter().find(|pose| pose.buckles).map(|pose| {
                format!("the flexible links or gears buckle under their load in the pose at {}", seconds(pose.time))
            }))
            .collect();
        let contact = self.contact.finish(&mut failures);
        let robots = self.robots.into_iter().map(|robot| robot.finish(&mut failures)).collect();
        let mut assumptions = match self.analysis {
            Analysis::Run => manifest.faults.clone(),
            _ => left_out_of_sizing(manifest),
        };
        assumptions.extend_from_slice(&manifest.assumptions);
        let drawn: Vec<String> = manifest.random.iter().map(|(name, value)| format!("`{name}` is {value}")).collect();
        assumptions.extend((!drawn.is_empty()).then(|| format!("Drawn at random: {}.", drawn.join(", "))));
        let audit = self.auditor.map(|auditor| auditor.finish(&mut assumptions));
        let forces =
            self.forces.iter().map(|[force, torque]| ForceSummary { peak_force: force.1, peak_torque: torque.1 });
        let (has_ended, steps) = (self.task.has_ended && is_complete, self.task.finish(reached.unwrap_or(0.0)));
        let is_flown = steps.iter().any(|own| own.action == "steer")
            && manifest.teleoperation.as_ref().is_some_and(|own| own.is_modelled);
        assumptions.extend(is_flown.then(|| {
            "Where a step is left to the operator, that is a simple model, and no measurement of people.".into()
        }));
        let (vehicles, score) = self.fleet.map(FleetWatch::finish).unwrap_or_default();
        let mut summary = Summary {
            format: 1,
            passed: failures.is_empty(),
            title: manifest.title.clone(),
            analysis: self.analysis,
            outcome,
            failures,
            duration: Some(reached.unwrap_or(0.0)),
            reaction_axes: manifest.reaction_axes,
            checks,
            breaches,
            robots,
            forces: manifest.forces.iter().cloned().zip(forces).collect(),
            vehicles,
            score,
            contact,
            teleoperation: self.remote.finish(manifest, &steps, has_ended),
            debrief: self.debrief.map(DebriefWatch::finish),
            steps,
            decisions: self.decided.0,
            random: manifest.random.clone(),
            poses: manifest.poses.clone(),
            designs: manifest.designs.clone(),
            audit,
            selection: None,
            case: Default::default(),
            federation: None,
            assumptions,
            warnings: manifest.warnings.clone(),
        };
        crate::drives::conclude(&mut summary, manifest);
        summary
    }
}

fn left_out_of_sizing(manifest: &Manifest) -> Vec<String> {
    let joints = || manifest.robots.iter().flat_map(|robot| &robot.joints);
    let notes = [
        (
            joints().any(|joint| joint.is_servo()),
            "Joints follow their commands exactly, through rigid gears: `run` simulates their controllers.",
        ),
        (
            joints().any(|joint| joint.is_under_law),
            "The laws of whole arms are left out, so joints follow the task itself.",
        ),
        (joints().any(|joint| joint.has_fault), "The joints' faults are left out: `run` has them."),
    ];
    notes.into_iter().filter(|(applies, _)| *applies).map(|(_, note)| note.into()).collect()
}

/// How far past `bound` rounding alone can take a value that was meant to end on it.
pub(crate) fn rounding(bound: f64) -> f64 {
    1e-9 * bound.abs() + 1e-12
}
