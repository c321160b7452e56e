//! The steps of a task, as a run takes them.

use robsim_base::display::seconds;
use robsim_scenario::manifest::{StepInfo, StepOutcome};
use robsim_scenario::{Manifest, Simulation};

pub(super) struct TaskWatch {
    pub steps: Vec<StepInfo>,
    /// Of a live run: how often its steps had changed, and how many of them will not change again.
    seen: Option<(usize, usize)>,
    /// When objects change hands. A momentum then jumps, with no torque behind it.
    handovers: Vec<f64>,
    pub has_ended: bool,
    /// The run's end, unless it ends with its task.
    duration: Option<f64>,
    open_from: Option<f64>,
}

fn handovers(steps: &[StepInfo]) -> impl Iterator<Item = f64> {
    steps.iter().filter(|step| ["grasp", "release"].contains(&&step.action[..])).map(|step| step.start)
}

impl TaskWatch {
    pub fn new(manifest: &Manifest) -> Self {
        let (steps, open_from) = (manifest.certain_steps().to_vec(), manifest.open_from);
        let duration = (!manifest.ends_with_task).then_some(manifest.duration);
        Self { handovers: handovers(&steps).collect(), steps, seen: None, has_ended: false, duration, open_from }
    }

    pub fn follow(&mut self, simulation: &Simulation) {
        let (changes, settled) = (simulation.step_changes(), self.seen.map_or(0, |own| own.1));
        self.has_ended = self.has_ended || simulation.has_ended_task();
        if self.seen.is_some_and(|own| own.0 == changes) {
            return;
        }
        // A job is heard to have failed only after its step, so what has just ended may still change.
        let (fresh, now) = (simulation.steps(settled), simulation.now().seconds());
        let more = fresh.iter().take_while(|own| own.outcome != StepOutcome::Unfinished && own.end < now).count();
        self.handovers
            .retain(|&own| fresh.first().is_some_and(|first| own < first.start) || settled > 0 && fresh.is_empty());
        self.handovers.extend(handovers(&fresh));
        self.steps.splice(settled.., fresh);
        self.seen = Some((changes, settled + more));
    }

    pub fn has_handover(&self, time: f64, within: f64) -> bool {
        self.handovers
            .get(self.handovers.partition_point(|&own| own <= time - within))
            .is_some_and(|&own| own < time + within)
    }

    pub fn is_over(&self, reached: Option<f64>) -> bool {
        self.duration.map_or(self.has_ended, |own| reached >= Some(own))
    }

    /// Of a run that has come to its end. That a `duration` cuts a task of known length is told when the file loads.
    pub fn failure(&self) -> Option<String> {
        let end = self.duration.filter(|&own| self.open_from.is_some_and(|from| from <= own) && !self.has_ended)?;
        let step =
            self.steps.iter().find(|own| own.outcome == StepOutcome::Unfinished).filter(|_| self.seen.is_some())?;
        Some(format!("step `{}` is still going on when the run ends at {}", step.name, seconds(end)))
    }

    pub fn skips(&self) -> impl Iterator<Item = String> {
        let skipped = self.steps.iter().filter(|own| own.outcome == StepOutcome::Skipped);
        skipped.filter_map(|own| {
            Some(format!(
                "the operator ends step `{}` at {}, though {}",
                own.name,
                seconds(own.end),
                own.cause.as_ref()?
            ))
        })
    }

    pub fn finish(mut self, reached: f64) -> Vec<StepInfo> {
        self.steps.retain(|own| self.seen.is_some() || own.start <= reached);
        let is_open =
            |own: &&mut StepInfo| own.outcome == StepOutcome::Unfinished || (self.seen.is_none() && own.end > reached);
        for step in self.steps.iter_mut().filter(is_open) {
            (step.end, step.outcome) = (reached.max(step.start), StepOutcome::Unfinished);
        }
        self.steps
    }
}
