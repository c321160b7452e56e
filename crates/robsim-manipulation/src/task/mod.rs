//! A task: a tree of steps, each planned as it begins. Start reading at `Progress`.
//!
//! The same machine goes through it twice: in a [`Rehearsal`] with no physics when a scenario loads, which finds its
//! faults and its likely times, and in the run, which takes the rehearsed motions wherever they still fit.

mod action;
mod follow;
mod foresight;
mod letters;
mod live;
mod moves;
mod planner;
mod player;
mod progress;
mod rehearsal;
mod running;
mod shortfall;
mod steering;
mod tool_moves;

use std::sync::Arc;

use robsim_motion::Workcell;
use robsim_sim::Time;

use crate::remote::Mode;
pub use action::{
    Action, Arm, Axes, Destination, Goal, Inserting, Job, Move, Pace, Routing, Samples, Steering, ToolGoal, Way,
};
pub use letters::Letter;
pub use live::{Condition, Reading, TaskSignals};
pub use planner::Motion;
pub use player::{CommandSignals, SideOutcome, TaskPlayer};
pub use progress::{Ending, Record};
pub use rehearsal::{Jump, Rehearsal, Segment};
pub use running::Played;

#[derive(Clone, Debug)]
pub struct Task {
    pub cell: Arc<Workcell>,
    pub arms: Vec<Arm>,
    pub jobs: Vec<Job>,
    /// Each comes after those within it, so the last is the whole, or the last of several that run side by side.
    pub steps: Vec<Step>,
    /// Whether a job that fails is a step's failure, for the task to deal with. Else it ends the run at once.
    pub is_forgiving: bool,
    /// Whether an operator can take over.
    pub is_remote: bool,
    pub tick: Time,
    pub seed: u64,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub name: String,
    pub verb: &'static str,
    /// What a person is asked to do in it.
    pub prompt: Option<String>,
    pub robot: Option<usize>,
    pub kind: Kind,
    pub mode: Mode,
    pub until: Option<Until>,
    pub timeout: Option<Time>,
    pub recovery: Option<Recovery>,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Act(Box<Action>),
    Sequence(Vec<usize>),
    Parallel(Vec<usize>),
    Repeat { body: usize, times: usize },
}

#[derive(Clone, Copy, Debug)]
pub struct Until {
    /// Among [`TaskSignals::conditions`]: the first of those that must all hold, and how many they are.
    pub condition: usize,
    pub count: usize,
    /// Whether it comes true when something is touched.
    pub is_touch: bool,
}

/// After each failure come `steps`, and then another try if any is left.
#[derive(Clone, Copy, Debug)]
pub struct Recovery {
    pub steps: Option<usize>,
    pub retries: usize,
    /// Whether the task goes on when the last try has failed.
    pub goes_on: bool,
}

impl Step {
    pub fn group(kind: Kind) -> Self {
        Self {
            name: String::new(),
            verb: "",
            prompt: None,
            robot: None,
            kind,
            mode: Mode::Automatic,
            until: None,
            timeout: None,
            recovery: None,
        }
    }

    pub fn action(&self) -> Option<&Action> {
        if let Kind::Act(action) = &self.kind { Some(action) } else { None }
    }

    pub fn is_command(&self) -> bool {
        matches!(self.action(), Some(Action::Command(_)))
    }

    /// The steps right within it, with those of its recovery.
    pub fn parts(&self) -> impl Iterator<Item = usize> {
        let own = match &self.kind {
            Kind::Act(_) => &[],
            Kind::Sequence(all) | Kind::Parallel(all) => &all[..],
            Kind::Repeat { body, .. } => std::slice::from_ref(body),
        };
        own.iter().copied().chain(self.recovery.and_then(|own| own.steps))
    }
}

/// Those that a step of `steps` or any within it has to itself.
pub fn robots_of(steps: &[Step], step: usize) -> Vec<usize> {
    let step = &steps[step];
    let legs = step.action().and_then(Action::as_move).into_iter().flat_map(|own| &own.legs).map(|own| own.0);
    let mut all: Vec<usize> =
        step.robot.into_iter().chain(legs).chain(step.parts().flat_map(|own| robots_of(steps, own))).collect();
    all.sort_unstable();
    all.dedup();
    all
}

impl Task {
    /// This with the steps of `earlier` before its own. `conditions` and `letters` are how many that one has.
    pub fn after(&self, earlier: &Self, conditions: usize, letters: usize) -> Self {
        let (mut steps, first) = (self.steps.clone(), earlier.steps.len());
        for step in &mut steps {
            match &mut step.kind {
                Kind::Sequence(all) | Kind::Parallel(all) => all.iter_mut().for_each(|own| *own += first),
                Kind::Repeat { body, .. } => *body += first,
                Kind::Act(action) => {
                    if let Action::Command(entry) = &mut **action {
                        *entry += letters;
                    }
                }
            }
            step.until.iter_mut().for_each(|own| own.condition += conditions);
            step.recovery.iter_mut().flat_map(|own| &mut own.steps).for_each(|own| *own += first);
        }
        Self { steps: [&earlier.steps[..], &steps].concat(), ..self.clone() }
    }

    pub fn actions(&self) -> impl Iterator<Item = (&Step, &Action)> {
        self.steps.iter().filter_map(|step| Some((step, step.action()?)))
    }

    /// Gives a `timeout` to each step that steers with no sure end.
    pub fn limit_steering(&mut self, timeout: Time) {
        let is_endless =
            |own: &&mut Step| own.action().and_then(Action::as_steering).is_some_and(|own| own.time.is_none());
        self.steps.iter_mut().filter(is_endless).for_each(|own| _ = own.timeout.get_or_insert(timeout));
    }

    /// Whether anything can be elsewhere than the commands have put it.
    pub fn has_loose_parts(&self) -> bool {
        let is_passive = |link: &robsim_model::Link| link.joint.is_coordinate() && !link.joint.is_commanded();
        self.cell.masses.iter().any(|own| own.mass > 0.0) || self.cell.links.iter().any(is_passive)
    }

    /// Whether only a run can tell when `step` ends.
    pub fn is_open(&self, step: &Step) -> bool {
        let is_paced = |own: &Action| matches!(own, Action::Move(own) if own.pace.time().is_none());
        self.is_remote
            || step.until.is_some()
            || step.is_command()
            || step.recovery.is_some()
            || (step.action().is_some_and(is_paced) && self.has_loose_parts())
    }

    /// Every joint that a step may command, by its link.
    pub fn commanded(&self) -> Vec<usize> {
        let of_step = |(step, action): (&Step, &Action)| {
            let tool = |robot: usize| self.arms[robot].tool_joints(&self.cell.links).unwrap_or_default();
            match action {
                Action::Move(own) => own.joints(self).unwrap_or_default(),
                Action::JointRates { rates, .. } => rates.iter().map(|own| own.0).collect(),
                Action::ToolRates { .. } => step.robot.map(tool).unwrap_or_default(),
                Action::Follow { samples, .. } => samples.joints.clone(),
                Action::MoveJaws { joint, .. } => vec![*joint],
                Action::Steer(_)
                | Action::Command(_)
                | Action::Wait { .. }
                | Action::Switch { .. }
                | Action::Work { .. } => Vec::new(),
            }
        };
        let mut all: Vec<usize> = self.actions().flat_map(of_step).collect();
        all.sort_unstable();
        all.dedup();
        all
    }
}
