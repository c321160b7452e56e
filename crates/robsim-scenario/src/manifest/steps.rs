//! A task's timeline.

use robsim_manipulation::task::{Action, Ending, Jump, Kind, Record, Rehearsal, Task};
use serde::{Deserialize, Serialize};

use crate::World;

/// One try at a step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepInfo {
    pub name: String,
    #[serde(rename = "do")]
    pub action: String,
    pub robot: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub prompt: Option<String>,
    pub start: f64,
    pub end: f64,
    pub outcome: StepOutcome,
    /// Of a failure, or how a step stood that was skipped.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
    /// Each `ROBOT/joints/JOINT` whose command jumps, so that its actuator is bound to reach its limit for a while.
    pub jumps: Vec<String>,
    /// Whether every command holds still through it.
    pub rests: bool,
    /// Whether it was asked for after the scenario's own task.
    #[serde(default, rename = "errand", skip_serializing_if = "std::ops::Not::not")]
    pub is_errand: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepOutcome {
    Done,
    Failed,
    /// Because another step failed, or the operator took over.
    Stopped,
    /// By the operator, short of its goal.
    Skipped,
    Unfinished,
}

/// What is known of each step of a task before it is tried.
#[derive(Clone, Debug)]
pub(crate) struct Timeline(Vec<StepInfo>);

impl Timeline {
    pub fn new(world: &World, task: &Task, plan: Option<&Rehearsal>) -> Self {
        let (mut is_beside, mut jumps) = (vec![false; task.steps.len()], vec![&[][..]; task.steps.len()]);
        for (index, step) in task.steps.iter().enumerate().rev() {
            step.parts().for_each(|own| is_beside[own] = is_beside[index] || matches!(step.kind, Kind::Parallel(_)));
        }
        plan.iter()
            .flat_map(|own| &own.segments)
            .filter(|own| !own.jumps.is_empty())
            .for_each(|own| jumps[own.step] = &own.jumps[..]);
        let all = task.steps.iter().zip(is_beside).zip(jumps).map(|((step, is_beside), jumps)| {
            let is_still =
                matches!(step.action(), Some(Action::Wait { .. } | Action::Switch { .. } | Action::Work { .. }));
            StepInfo {
                name: step.name.clone(),
                action: step.verb.into(),
                robot: step.robot.map(|own| task.arms[own].name.clone()),
                prompt: step.prompt.clone(),
                start: 0.0,
                end: 0.0,
                outcome: StepOutcome::Unfinished,
                cause: None,
                is_errand: plan.is_none(),
                jumps: jumps.iter().map(|&(link, _)| world.joint_path(link)).collect(),
                rests: !is_beside && (is_still || jumps.iter().any(|own| own.1 == Jump::Position)),
            }
        });
        Self(all.collect())
    }

    pub fn after(&self, earlier: &Self) -> Self {
        Self([&earlier.0[..], &self.0].concat())
    }

    pub fn describe(&self, Record { step, start, end, ending }: &Record) -> StepInfo {
        let (outcome, cause) = match ending {
            None => (StepOutcome::Unfinished, None),
            Some(Ending::Done) => (StepOutcome::Done, None),
            Some(Ending::Stopped) => (StepOutcome::Stopped, None),
            Some(Ending::Skipped(cause)) => (StepOutcome::Skipped, Some(cause.clone())),
            Some(Ending::Failed(cause)) => (StepOutcome::Failed, Some(cause.clone())),
        };
        StepInfo { start: start.seconds(), end: end.seconds(), outcome, cause, ..self.0[*step].clone() }
    }
}
