//! A joint whose command jumps is excused for being at its limits, but must have caught up by the end of the step.

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_scenario::Manifest;
use robsim_sim::{Channel, SignalTable};

pub(super) struct Arrival {
    joint: String,
    /// The last tick that surely belongs to the step.
    deadline: f64,
    position: Channel,
    command: Channel,
    gap: Option<f64>,
}

impl Arrival {
    pub fn all(manifest: &Manifest, signals: &SignalTable) -> Result<Vec<Self>, Diagnostic> {
        let jumps = manifest.steps.iter().flat_map(|step| step.jumps.iter().map(move |joint| (joint, step.end)));
        let new = |(joint, end): (&String, f64)| {
            let channel = |name| signals.channel(&format!("{joint}/{name}"));
            let deadline = end - 1.5 * manifest.step;
            Ok(Self {
                joint: joint.clone(),
                deadline,
                position: channel("position")?,
                command: channel("command/position")?,
                gap: None,
            })
        };
        jumps.map(new).collect()
    }

    pub fn observe(&mut self, time: f64, row: &[f64]) {
        if self.gap.is_none() && time >= self.deadline {
            self.gap = Some((self.command.value(row) - self.position.value(row)).abs());
        }
    }

    pub fn failure(&self, step: f64) -> Option<String> {
        const THERE: f64 = 1e-6;
        let gap = self.position.kind.show(self.gap.filter(|&gap| gap > THERE)?);
        Some(format!(
            "`{}` is still {gap} from its command when the step ends at {}",
            self.joint,
            seconds(self.deadline + 1.5 * step)
        ))
    }
}
