//! Judges a run as its rows go by.

mod arrivals;
mod breaches;
mod checks;
mod loads;

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_scenario::Manifest;
use robsim_sim::{Channel, SignalTable, Stop, Time};

use crate::summary::{Analysis, ForceSummary, Outcome, RobotSummary, Summary};
use arrivals::Arrival;
use breaches::Breaches;
use checks::Checker;
pub(crate) use loads::bearing_loads;
use loads::{BaseLoads, JointLoads};

pub struct Assessor<'a> {
    manifest: &'a Manifest,
    analysis: Analysis,
    robots: Vec<(Vec<JointLoads>, BaseLoads)>,
    /// The sizes of each outside force and torque, with their peaks.
    forces: Vec<[(Channel, f64); 2]>,
    breaches: Breaches<'a>,
    arrivals: Vec<Arrival>,
    checks: Vec<Checker<'a>>,
    last: Option<Time>,
}

impl<'a> Assessor<'a> {
    pub fn new(manifest: &'a Manifest, signals: &SignalTable, analysis: Analysis) -> Result<Self, Diagnostic> {
        let (axes, mut robots, mut forces) = (manifest.reaction_axes, Vec::new(), Vec::new());
        for robot in &manifest.robots {
            let joints = robot.joints.iter().map(|joint| JointLoads::new(robot, joint, signals, axes));
            robots.push((joints.collect::<Result<_, _>>()?, BaseLoads::new(robot, signals, axes)?));
        }
        for name in &manifest.forces {
            let size = |part| signals.channel(&format!("{name}/{part}/norm")).map(|channel| (channel, 0.0));
            forces.push([size("force")?, size("torque")?]);
        }
        let checks = manifest.checks.iter().map(|check| Checker::new(check, signals)).collect::<Result<_, _>>()?;
        Ok(Self {
            manifest,
            analysis,
            robots,
            forces,
            breaches: Breaches::new(manifest, signals, analysis)?,
            arrivals: Arrival::all(manifest, signals)?,
            checks,
            last: None,
        })
    }

    pub fn observe(&mut self, now: Time, row: &[f64]) {
        let (time, elapsed) = (now.seconds(), self.last.map_or(0.0, |last| (now - last).seconds()));
        for (joints, base) in &mut self.robots {
            joints.iter_mut().for_each(|joint| joint.observe(time, elapsed, row));
            base.observe(row);
        }
        self.forces.iter_mut().flatten().for_each(|(channel, peak)| *peak = peak.max(channel.value(row)));
        self.breaches.observe(time, row);
        self.arrivals.iter_mut().for_each(|arrival| arrival.observe(time, row));
        self.checks.iter_mut().for_each(|check| check.observe(time, row));
        self.last = Some(now);
    }

    /// `stop` is what ended the run early. With none, a run that is short of its duration is incomplete.
    pub fn finish(self, stop: Option<Stop>) -> Summary {
        let (manifest, reached) = (self.manifest, self.last.map(Time::seconds));
        let (outcome, cause) = match stop {
            Some(Stop::TaskFailed(cause)) => (Outcome::TaskFailed, Some(cause)),
            Some(Stop::BrokeDown(cause)) => (Outcome::BrokeDown, Some(cause)),
            None if reached >= Some(manifest.duration) => (Outcome::Completed, None),
            None => {
                let cause =
                    format!("the run ends at {} of {}", seconds(reached.unwrap_or(0.0)), seconds(manifest.duration));
                (Outcome::Incomplete, Some(cause))
            }
        };
        let (breaches, breach_failures) = self.breaches.finish();
        let checks: Vec<_> = self.checks.into_iter().map(|check| check.finish(reached)).collect();
        let failures: Vec<String> = cause
            .into_iter()
            .chain(checks.iter().filter_map(checks::failure))
            .chain(breach_failures)
            .chain(self.arrivals.iter().filter_map(|arrival| arrival.failure(manifest.step)))
            .collect();
        let robots = manifest.robots.iter().zip(self.robots).map(|(robot, (joints, base))| {
            let joints = joints.into_iter().zip(&robot.joints).map(|(loads, joint)| loads.finish(joint));
            (robot.name.clone(), RobotSummary::new(robot, joints, base.finish(robot)))
        });
        let forces =
            self.forces.iter().map(|[force, torque]| ForceSummary { peak_force: force.1, peak_torque: torque.1 });
        Summary {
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
            robots: robots.collect(),
            forces: manifest.forces.iter().cloned().zip(forces).collect(),
            steps: manifest.steps.clone(),
            assumptions: Vec::new(),
            warnings: manifest.warnings.clone(),
        }
    }
}

/// How far past `bound` rounding alone can take a value that was meant to end on it.
fn rounding(bound: f64) -> f64 {
    1e-9 * bound.abs() + 1e-12
}
