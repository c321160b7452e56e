//! The block that plays a task into the joints' commands.

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_motion::{Setpoint, Situation};
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use super::live::{Live, Memory, Reading, TaskSignals};
use super::progress::{Failure, Progress, Stage};
use super::running::{Played, Running};
use super::{Ending, Job, Record, Rehearsal, Task};
use crate::laws::Insertion;

/// The inputs of one joint's actuator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CommandSignals {
    pub position: Signal,
    pub velocity: Signal,
    pub acceleration: Signal,
    /// Two numbers: what position and velocity will be one step on, beyond what constant acceleration gives.
    pub ahead: Signal,
}

impl CommandSignals {
    pub fn all(&self) -> [Signal; 4] {
        [self.position, self.velocity, self.acceleration, self.ahead]
    }

    /// Position, velocity and acceleration.
    #[inline(always)]
    pub fn read<T: Copy>(&self, row: &[T]) -> [T; 3] {
        [row[self.position.start], row[self.velocity.start], row[self.acceleration.start]]
    }
}

/// How steps that ran beside the task have ended: with the verb of the one that has failed, and why.
pub type SideOutcome = Result<(), (&'static str, String)>;

#[derive(Clone)]
pub struct TaskPlayer {
    task: Arc<Task>,
    rehearsal: Option<Arc<Rehearsal>>,
    signals: Arc<TaskSignals>,
    /// By link.
    commands: Vec<Option<CommandSignals>>,
    progress: Progress,
    memory: Memory,
    /// How the task has ended, once it has.
    outcome: Option<Result<(), String>>,
    /// A job that has failed, and why.
    mishap: Option<(usize, String)>,
    /// Whether it works for a program, to which a failure is no more than an answer.
    is_on_errand: bool,
    /// The last step of each side task that is at work, with its number. And those that have ended, and how.
    sides: Vec<(usize, u64)>,
    side_outcomes: Vec<(u64, SideOutcome)>,
    /// What is to be called off in the next tick: side tasks by their numbers, and the task itself.
    called_off: Vec<Option<u64>>,
}

impl TaskPlayer {
    pub fn new(
        task: Arc<Task>,
        rehearsal: Arc<Rehearsal>,
        signals: Arc<TaskSignals>,
        commands: Vec<Option<CommandSignals>>,
    ) -> Self {
        let mut rehearsed = vec![Vec::new(); task.steps.len()];
        rehearsal.segments.iter().enumerate().for_each(|(index, own)| rehearsed[own.step].push(index));
        let coordinates = task.cell.links.iter().map(|own| &own.joint).filter(|own| own.is_coordinate());
        let is_commanded = coordinates.flat_map(|own| vec![own.is_commanded(); own.kind.sizes().0]);
        let memory = Memory {
            rehearsed: rehearsed.into(),
            passed: vec![0; task.steps.len()],
            is_commanded: is_commanded.collect(),
            ended: Vec::with_capacity(16),
            insertions: vec![Insertion::default(); task.arms.len()],
            helms: vec![Default::default(); signals.remote.len()],
            post: Default::default(),
        };
        let progress = Progress::new(&task, rehearsal.start.clone(), vec![false; task.jobs.len()], rehearsal.log.len());
        Self {
            task,
            rehearsal: Some(rehearsal),
            signals,
            commands,
            progress,
            memory,
            outcome: None,
            mishap: None,
            is_on_errand: false,
            sides: Vec::new(),
            side_outcomes: Vec::new(),
            called_off: Vec::new(),
        }
    }

    /// Takes up another task from the next tick on. Its jobs begin with those of the last.
    pub fn run_errand(&mut self, task: Arc<Task>, signals: Arc<TaskSignals>, row: &[f64]) {
        let (situation, mut jobs) = (self.situation(row), self.progress.jobs.clone());
        jobs.resize(task.jobs.len(), false);
        self.progress = Progress::new(&task, situation, jobs, 0);
        (self.task, self.signals, self.rehearsal, self.outcome, self.is_on_errand) = (task, signals, None, None, true);
    }

    /// Begins the last step of `task` beside all else, under `number`. Unless nothing is at work, `task` is the last one
    /// with more steps.
    pub fn run_side_task(&mut self, number: u64, task: Arc<Task>, signals: Arc<TaskSignals>, row: &[f64]) {
        self.sides.push((task.steps.len() - 1, number));
        if self.is_idle() {
            let outcome = self.outcome.take();
            self.run_errand(task, signals, row);
            self.outcome = outcome;
        } else {
            self.progress.extend(&task);
            (self.task, self.signals) = (task, signals);
        }
    }

    /// A side task by its number, or else the task itself, comes to rest from the next tick on. That is no failure.
    pub fn call_off(&mut self, side: Option<u64>) {
        self.called_off.push(side);
    }

    pub fn take_side_outcomes(&mut self) -> Vec<(u64, SideOutcome)> {
        std::mem::take(&mut self.side_outcomes)
    }

    /// The last step of each task that is at work.
    pub fn roots(&self) -> &[usize] {
        &self.progress.roots
    }

    pub fn is_idle(&self) -> bool {
        self.progress.roots.is_empty()
    }

    /// With the joints as they are commanded, and all else as it truly is.
    pub fn situation(&self, row: &[f64]) -> Situation {
        let (mut situation, starts) =
            (self.progress.situation.clone(), robsim_model::coordinate_starts(&self.task.cell.links));
        for (signals, start) in self.commands.iter().zip(starts) {
            signals.iter().for_each(|own| situation.q[start.0] = row[own.position.start]);
        }
        let (task, signals, memory) = (&*self.task, &*self.signals, &mut self.memory.clone());
        Live { task, rehearsal: None, signals, memory, row, now: Time::ZERO }.look(&mut situation);
        situation
    }

    /// Those that are on.
    pub fn jobs(&self) -> impl Iterator<Item = Job> {
        self.task.jobs.iter().zip(&self.progress.jobs).filter(|own| *own.1).map(|own| *own.0)
    }

    pub fn outcome(&self) -> Option<&Result<(), String>> {
        self.outcome.as_ref()
    }

    /// With how often it has changed.
    pub fn log(&self) -> (&[Record], usize) {
        (&self.progress.log, self.progress.changes)
    }

    /// A job has failed at `now`. A forgiving task deals with that in the next tick, and any other is over.
    pub fn hear(&mut self, job: usize, cause: String, now: Time) {
        if self.task.is_forgiving {
            self.mishap = Some((job, cause));
            return;
        }
        let (Job::Grip { robot, .. } | Job::Turn { robot, .. }) = self.task.jobs[job];
        let (steps, log) = (&self.task.steps, &mut self.progress.log);
        let switches = |own: &Record| {
            steps[own.step].action().is_some_and(|own| own.switches().into_iter().flatten().any(|own| own.0 == job))
        };
        let index = log.iter().rposition(|own| own.end >= now && switches(own));
        if let Some(index) = index.or_else(|| {
            log.iter().rposition(|own| own.ending.is_none() && steps[own.step].robot.is_none_or(|own| own == robot))
        }) {
            (log[index].end, log[index].ending) = (now, Some(Ending::Failed(cause)));
            log.truncate(log.partition_point(|own| own.start < now).max(index + 1));
            self.progress.changes += 1;
        }
    }

    /// Commands the joints as `played` has them at `time`, or with `stop` holds them there.
    fn command(&self, played: &Played, time: Time, stop: bool, row: &mut [f64]) {
        let (h, samples) = (self.task.tick.seconds(), played.sample(time).zip(played.sample(time + self.task.tick)));
        for (&joint, (now, next)) in played.motion.joints.iter().zip(samples) {
            let Some(signals) = &self.commands[joint] else { continue };
            let (now, next) =
                if stop { (Setpoint::at_rest(now.position), Setpoint::at_rest(now.position)) } else { (now, next) };
            row[signals.position.start] = now.position;
            row[signals.velocity.start] = now.velocity;
            row[signals.acceleration.start] = now.acceleration;
            let coasting =
                (now.position + h * (now.velocity + h * now.acceleration * 0.5), now.velocity + h * now.acceleration);
            signals.ahead.write(row, &[next.position - coasting.0, next.velocity - coasting.1]);
        }
    }

    /// It gives why the task has failed, if it just has.
    fn decide(&mut self, now: Time, row: &[f64]) -> Option<String> {
        let (task, progress) = (&*self.task, &mut self.progress);
        let mut stage = Live {
            task,
            rehearsal: self.rehearsal.as_deref(),
            signals: &self.signals,
            memory: &mut self.memory,
            row,
            now,
        };
        if let Some((job, cause)) = self.mishap.take() {
            progress.switch(task, (job, false));
            let (Job::Grip { robot, .. } | Job::Turn { robot, .. }) = task.jobs[job];
            let steps = || progress.running.iter().map(|own| own.step);
            let Some(step) = steps().find(|&own| task.steps[own].robot == Some(robot)).or(steps().next()) else {
                return Some(cause);
            };
            progress.fail(task, now, Failure { step, fault: Diagnostic::error(cause) }, &stage);
        }
        let side_of = |sides: &[(usize, u64)], root: usize| sides.iter().find(|own| own.0 == root).map(|own| own.1);
        for side in self.called_off.drain(..) {
            let root = progress.roots.iter().copied().find(|&own| side_of(&self.sides, own) == side);
            root.into_iter().for_each(|own| progress.call_off(task, now, own, &stage));
        }
        stage.mind_helms(progress);
        progress.advance(task, now, &mut stage);
        stage.give_orders(progress, !progress.roots.is_empty());
        let mut cause = None;
        for (root, failure) in progress.ended.drain(..) {
            let words = |own: &Failure| format!("step `{}` has failed: {}", task.steps[own.step].name, own.fault.cause);
            match (side_of(&self.sides, root), failure) {
                (Some(number), failure) => {
                    self.sides.retain(|own| own.0 != root);
                    let outcome = failure.map_or(Ok(()), |own| Err((task.steps[own.step].verb, own.fault.cause)));
                    self.side_outcomes.push((number, outcome));
                }
                (None, Some(failure)) if !failure.is_called_off() => cause = Some(words(&failure)),
                (None, _) => self.outcome = Some(Ok(())),
            }
        }
        cause
    }
}

impl Block for TaskPlayer {
    fn name(&self) -> &str {
        "the task"
    }

    fn ports(&self) -> Ports {
        let is_idle = self.is_on_errand && self.is_idle();
        let remote = || self.signals.remote.iter();
        let flown = remote().flat_map(|own| &own.model.joints).filter(|own| own.is_driven).map(|own| own.link);
        let mut joints: Vec<usize> = self.task.commanded().into_iter().filter(|_| !is_idle).chain(flown).collect();
        joints.sort_unstable();
        joints.dedup();
        let commands = joints.into_iter().filter_map(|joint| self.commands[joint]).flat_map(|own| own.all());
        let own = self.signals.jobs.iter().chain(self.signals.insertions.iter().flatten()).copied();
        let own = own
            .chain(remote().flat_map(|own| [own.orders, own.guidance[0]]))
            .chain(self.signals.mailboxes.iter().copied());
        let sightings = self.signals.sightings.iter().flatten().flat_map(|own| [own.0, own.1[0], own.1[1]]);
        let inputs = remote()
            .flat_map(|own| [own.controls[1].takes_over, own.controls[1].proceed, own.offsets])
            .chain(sightings)
            .collect();
        let glances = self.signals.conditions.iter().map(|own| match &own.reading {
            Reading::Value(channel) => channel.numbers(),
            Reading::Change(start, _) => Signal { start: *start, width: 3 },
        });
        let glances = glances.chain(self.signals.letters.iter().flatten().map(|own| own.answer));
        Ports { inputs, outputs: commands.chain(own).collect(), glances: glances.collect(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.task.tick)
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let failure = self.decide(now, row);
        // A task that ends in motion keeps its last instant, so that a run which ends with it shows no jolt.
        let lingers = self.rehearsal.as_ref().is_some_and(|own| own.final_jump.is_some()) && self.outcome.is_some();
        self.memory.ended.iter().for_each(|own| self.command(own, own.end, !(lingers && own.end == now), row));
        self.memory.ended.retain(|own| lingers && own.end == now);
        self.memory.post.deliver(&self.signals.letters, row);
        for (helm, arm) in self.memory.helms.iter().zip(&*self.signals.remote) {
            helm.write(arm, row);
        }
        for Running { played, .. } in &self.progress.running {
            self.command(played, now.min(played.end), now >= played.end, row);
        }
        self.signals.jobs.iter().zip(&self.progress.jobs).for_each(|(signal, &is_on)| row[signal.start] = is_on.into());
        for (signal, own) in self.signals.insertions.iter().zip(&self.memory.insertions) {
            signal.iter().for_each(|signal| signal.write(row, &own.to_array()));
        }
        let Some(cause) = failure else { return Ok(()) };
        self.progress.roots.retain(|root| self.sides.iter().any(|own| own.0 == *root));
        self.outcome = Some(Err(cause.clone()));
        if self.is_on_errand { Ok(()) } else { Err(Stop::TaskFailed(cause)) }
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
