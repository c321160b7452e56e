//! Joints that need not be on their commands all the time, but must get there.
//!
//! One whose command jumps is excused for being at its limits, but must have caught up by the end of that step. A servo,
//! or a joint with a fault, must be near its command at the end of the run.

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{Role, Travel};
use robsim_sim::{Channel, SignalTable};

use crate::summary::Analysis;

pub(super) struct Arrival {
    joint: String,
    /// What ends then, and when.
    occasion: (&'static str, f64),
    /// The last tick that surely belongs to it.
    deadline: f64,
    tolerance: f64,
    position: Channel,
    command: Channel,
    gap: Option<f64>,
}

impl Arrival {
    pub fn all(manifest: &Manifest, signals: &SignalTable, analysis: Analysis) -> Result<Vec<Self>, Diagnostic> {
        let new = |joint: &String, occasion: (&'static str, f64), tolerance| {
            let channel = |name| signals.channel(&format!("{joint}/{name}"));
            let (position, command, deadline) =
                (channel("position")?, channel("command/position")?, occasion.1 - 1.5 * manifest.step);
            Ok(Self { joint: joint.clone(), occasion, deadline, tolerance, position, command, gap: None })
        };
        let (mut all, mut loose) = (Vec::new(), Vec::new());
        for (robot, joint) in
            manifest.robots.iter().flat_map(|robot| robot.joints.iter().map(move |joint| (robot, joint)))
        {
            let pid = joint.drive.as_ref().and_then(|drive| drive.pid());
            let is_loose = pid.is_some() || (joint.has_fault && joint.role == Role::Actuated && !joint.is_servo());
            if is_loose && analysis == Analysis::Run {
                let usual = if joint.travel == Travel::Revolute { 5f64.to_radians() } else { 0.05 };
                loose.push(format!("{}/joints/{}", robot.name, joint.name));
                all.push(new(
                    &loose[loose.len() - 1],
                    ("run", manifest.duration),
                    pid.and_then(|pid| pid.tolerance).unwrap_or(usual),
                ));
            }
        }
        for step in &manifest.steps {
            all.extend(
                step.jumps
                    .iter()
                    .filter(|joint| !loose.contains(joint))
                    .map(|joint| new(joint, ("step", step.end), 1e-6)),
            );
        }
        all.into_iter().collect()
    }

    pub fn observe(&mut self, time: f64, row: &[f64]) {
        if self.gap.is_none() && time >= self.deadline {
            self.gap = Some((self.command.value(row) - self.position.value(row)).abs());
        }
    }

    pub fn failure(&self) -> Option<String> {
        let (gap, (what, end)) =
            (self.position.kind.show(self.gap.filter(|&gap| gap > self.tolerance)?), self.occasion);
        Some(format!("`{}` is still {gap} from its command when the {what} ends at {}", self.joint, seconds(end)))
    }
}
