//! How far a task has got, and what comes next. Each step of the tree is at work once at most, so it has one state.

use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Pose, Severity, Vec3};
use robsim_model::coordinate_starts;
use robsim_motion::{Place, Rig, Situation, Sweep, link_poses};
use robsim_sim::Time;

use super::planner::Planner;
use super::running::{Played, Running};
use super::shortfall::shortfall;
use super::{Action, Job, Kind, Motion, Task, Until};

/// How the cause starts, where a step has run out of time.
pub(super) const TIMEOUT: &str = "its `timeout`";

/// What a task is played on: a simulation, or a rehearsal.
pub(super) trait Stage {
    /// Comes before a step is planned, and brings `situation` up to date. It gives a motion that is known to fit.
    fn prepare(&mut self, step: usize, now: Time, situation: &mut Situation) -> Option<Arc<Motion>>;
    /// Brings what is not commanded up to date.
    fn look(&self, _: &mut Situation) {}
    fn begun(&mut self, running: &mut Running, situation: &Situation, warnings: Vec<Diagnostic>);
    fn ended(&mut self, running: &Running, situation: &Situation);
    fn holds(&self, until: Until, tare: &mut Option<Vec3>) -> bool;
    /// What a condition says, and how far it is from that.
    fn words(&self, until: Until, tare: Option<Vec3>) -> String;
    /// Where a robot's tool or what it holds truly is, with the tool's axes, if that is known.
    fn part(&self, robot: usize, places: &[Place]) -> Option<Pose>;
    /// How a command has ended, if it has.
    fn answer(&self, _entry: usize) -> Option<Result<(), String>> {
        Some(Ok(()))
    }

    /// Whether a step that steers has done its work.
    fn has_steered(&self, _robot: usize) -> bool {
        false
    }
    /// How such a step stands, unless it is at its goal or has none.
    fn way_left(&self, _robot: usize) -> Option<String> {
        None
    }
    /// Whether a motion that is cut short needs time to stop.
    fn has_inertia(&self) -> bool;
}

#[derive(Clone, Debug)]
pub(super) struct Failure {
    pub step: usize,
    pub fault: Diagnostic,
}

impl Failure {
    /// For a step that is stopped from outside, with nothing wrong.
    pub fn called_off(step: usize) -> Self {
        Self { step, fault: Diagnostic::warning("it was called off") }
    }

    pub fn is_called_off(&self) -> bool {
        self.fault.severity == Severity::Warning
    }
}

enum Status {
    Going,
    Done,
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Ending {
    Done,
    Failed(String),
    /// Because another step failed, or the operator took over.
    Stopped,
    /// By the operator, short of its goal.
    Skipped(String),
}

/// One try at a step that acts.
#[derive(Clone, Debug)]
pub struct Record {
    pub step: usize,
    pub start: Time,
    /// As far as is known.
    pub end: Time,
    pub ending: Option<Ending>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Idle,
    Working,
    Recovering,
}

#[derive(Clone, Debug, Default)]
struct State {
    phase: Phase,
    start: Time,
    tries: usize,
    /// The part or the round that is at work. For an act that waits for others, one more than had ended by then.
    cursor: usize,
    /// Of a branch of parallel steps.
    is_over: bool,
    /// What it is coming to rest for, or recovering from.
    failure: Option<Failure>,
    /// Whether a step around it has failed.
    is_abandoned: bool,
    /// What is left to do of a move that was interrupted.
    rest: Option<Arc<Action>>,
    /// Where an insertion first began, and the way in.
    entry: Option<[Vec3; 2]>,
}

#[derive(Clone, Debug)]
pub(super) struct Progress {
    states: Vec<State>,
    /// The steps that stand on their own and are at work: the whole task, and any that have been begun beside it.
    pub roots: Vec<usize>,
    /// Those of them that have ended, each with its failure.
    pub ended: Vec<(usize, Option<Failure>)>,
    /// With the joints as they are commanded.
    pub situation: Situation,
    pub jobs: Vec<bool>,
    pub running: Vec<Running>,
    pub log: Vec<Record>,
    /// How often the log has changed.
    pub changes: usize,
    /// The next time at which anything is due.
    pub wake: Time,
    now: Time,
    ends: usize,
    /// A planned move lets the others of its tick begin first, so that it can keep out of their way.
    is_first_pass: bool,
    has_deferred: bool,
    /// Since when the operator has taken over.
    paused: Option<Time>,
    starts: Vec<(usize, usize)>,
}

impl Progress {
    pub fn new(task: &Task, situation: Situation, jobs: Vec<bool>, records: usize) -> Self {
        Self {
            states: vec![State::default(); task.steps.len()],
            roots: vec![task.steps.len() - 1],
            ended: Vec::with_capacity(1),
            situation,
            jobs,
            running: Vec::with_capacity(task.arms.len() + 1),
            log: Vec::with_capacity(records),
            changes: 0,
            wake: Time::ZERO,
            now: Time::ZERO,
            ends: 0,
            is_first_pass: true,
            has_deferred: false,
            paused: None,
            starts: coordinate_starts(&task.cell.links),
        }
    }

    /// `task` has all the steps that it had, and more, of which the last now begins.
    pub fn extend(&mut self, task: &Task) {
        self.states.resize(task.steps.len(), State::default());
        self.jobs.resize(task.jobs.len(), false);
        self.roots.push(task.steps.len() - 1);
    }

    pub fn advance(&mut self, task: &Task, now: Time, stage: &mut dyn Stage) {
        (self.now, self.wake, self.is_first_pass, self.has_deferred) = (now, Time(u64::MAX), true, false);
        loop {
            let (ends, mut roots) = (self.ends, std::mem::take(&mut self.roots));
            roots.retain(|&root| {
                let failure = match self.poll(task, root, stage) {
                    Status::Going => return true,
                    Status::Done => None,
                    Status::Failed(failure) => Some(failure),
                };
                self.ended.push((root, failure));
                false
            });
            self.roots = roots;
            let is_waiting = std::mem::take(&mut self.has_deferred) && (self.is_first_pass || self.ends != ends);
            if self.roots.is_empty() || !is_waiting {
                return;
            }
            self.is_first_pass = false;
        }
    }

    /// Has one of the roots come to rest and end.
    pub fn call_off(&mut self, task: &Task, now: Time, root: usize, stage: &dyn Stage) {
        if self.states[root].phase != Phase::Idle {
            self.fail(task, now, Failure::called_off(root), stage);
        } else if let Some(index) = self.roots.iter().position(|&own| own == root) {
            self.ended.push((self.roots.remove(index), Some(Failure::called_off(root))));
        }
    }

    fn poll(&mut self, task: &Task, id: usize, stage: &mut dyn Stage) -> Status {
        let step = &task.steps[id];
        loop {
            let status = match self.states[id].phase {
                Phase::Idle => {
                    self.restart(task, id, 0);
                    continue;
                }
                Phase::Working => self.work_in_time(task, id, stage),
                Phase::Recovering => {
                    step.recovery.and_then(|own| own.steps).map_or(Status::Done, |own| self.poll(task, own, stage))
                }
            };
            let state = &mut self.states[id];
            let status = match (status, state.phase, step.recovery.filter(|_| !state.is_abandoned)) {
                (Status::Going, ..) => return Status::Going,
                (Status::Failed(failure), Phase::Working, Some(_)) => {
                    (state.phase, state.failure) = (Phase::Recovering, Some(failure));
                    continue;
                }
                (Status::Done, Phase::Recovering, Some(recovery)) if state.tries < recovery.retries => {
                    let tries = state.tries + 1;
                    self.restart(task, id, tries);
                    continue;
                }
                (Status::Done, Phase::Recovering, recovery) => {
                    let failure = state.failure.take().filter(|_| !recovery.is_some_and(|own| own.goes_on));
                    failure.map_or(Status::Done, Status::Failed)
                }
                (status, ..) => status,
            };
            state.phase = Phase::Idle;
            return status;
        }
    }

    fn restart(&mut self, task: &Task, id: usize, tries: usize) {
        self.states[id] = State { phase: Phase::Working, start: self.now, tries, ..State::default() };
        task.steps[id].parts().for_each(|own| self.states[own].is_over = false);
    }

    fn work_in_time(&mut self, task: &Task, id: usize, stage: &mut dyn Stage) -> Status {
        let (step, status) = (&task.steps[id], self.work(task, id, stage));
        let is_timed = matches!(status, Status::Going) && self.states[id].failure.is_none() && self.paused.is_none();
        let Some(timeout) = step.timeout.filter(|_| is_timed) else { return status };
        if self.now < self.states[id].start + timeout {
            self.wake = self.wake.min(self.states[id].start + timeout);
            return status;
        }
        let tare = self.running.iter().find(|own| own.step == id).and_then(|own| own.tare);
        let waiting = step.until.map(|own| format!(" without {}", stage.words(own, tare))).unwrap_or_default();
        let way = step.action().and_then(Action::as_steering).and(step.robot).and_then(|own| stage.way_left(own));
        let waiting = waiting + &way.map(|own| format!(", and {own}")).unwrap_or_default();
        let fault = Diagnostic::error(format!("{TIMEOUT} of {} has passed{waiting}", seconds(timeout.seconds())));
        self.halt(task, id, &Failure { step: id, fault }, stage);
        self.work(task, id, stage)
    }

    fn work(&mut self, task: &Task, id: usize, stage: &mut dyn Stage) -> Status {
        let (step, mut is_going) = (&task.steps[id], false);
        match &step.kind {
            Kind::Act(action) => return self.act(task, id, action, stage),
            Kind::Sequence(parts) => {
                while let Some(&part) = parts.get(self.states[id].cursor) {
                    match self.poll(task, part, stage) {
                        Status::Done if self.states[id].failure.is_none() => self.states[id].cursor += 1,
                        Status::Done => break,
                        other => return other,
                    }
                }
            }
            &Kind::Repeat { body, times } => {
                while self.states[id].cursor < times {
                    match self.poll(task, body, stage) {
                        Status::Done if self.states[id].failure.is_some() => break,
                        Status::Done if step.until.is_some_and(|own| stage.holds(own, &mut None)) => {
                            return Status::Done;
                        }
                        Status::Done => self.states[id].cursor += 1,
                        other => return other,
                    }
                }
                if let Some(until) = step.until.filter(|_| self.states[id].failure.is_none()) {
                    let fault = Diagnostic::error(format!(
                        "all its {times} rounds are done without {}",
                        stage.words(until, None)
                    ));
                    self.states[id].failure = Some(self.note_failure(Failure { step: id, fault }));
                }
            }
            Kind::Parallel(parts) => {
                for &part in parts {
                    // A branch that has not begun when another fails never does.
                    if self.states[part].is_over
                        || (self.states[id].failure.is_some() && self.states[part].phase == Phase::Idle)
                    {
                        continue;
                    }
                    let status = self.poll(task, part, stage);
                    self.states[part].is_over = !matches!(status, Status::Going);
                    is_going |= !self.states[part].is_over;
                    if let (Status::Failed(failure), None) = (status, &self.states[id].failure) {
                        self.halt(task, id, &failure, stage);
                        return self.work(task, id, stage);
                    }
                }
            }
        }
        if is_going { Status::Going } else { self.states[id].failure.take().map_or(Status::Done, Status::Failed) }
    }

    /// While the operator has taken over, motions come to rest, no step begins, and none runs out of time.
    pub fn pause(&mut self, task: &Task, now: Time, is_paused: bool, stage: &dyn Stage) {
        self.now = now;
        match (self.paused, is_paused) {
            (None, true) => {
                for index in 0..self.running.len() {
                    let Running { step, played, .. } = &self.running[index];
                    let is_jaws = matches!(task.steps[*step].action(), Some(Action::MoveJaws { .. }));
                    if played.motion.trajectory.is_some() && played.braking.is_none() && !is_jaws && now < played.end {
                        self.brake(task, index, stage);
                        let running = &mut self.running[index];
                        running.is_interrupted = running.played.ease_braking(task);
                    }
                }
            }
            (Some(since), false) => self.states.iter_mut().for_each(|own| own.start = own.start + (now - since)),
            _ => return,
        }
        self.paused = is_paused.then_some(now);
    }

    /// Fails a step that is under way, from outside.
    pub fn fail(&mut self, task: &Task, now: Time, failure: Failure, stage: &dyn Stage) {
        self.now = now;
        self.halt(task, failure.step, &failure, stage);
    }

    /// Has a step come to rest and then fail, and with it all that is at work within it.
    fn halt(&mut self, task: &Task, id: usize, failure: &Failure, stage: &dyn Stage) {
        self.states[id].failure.get_or_insert_with(|| failure.clone());
        if let Some(index) = self.running.iter().position(|own| own.step == id) {
            self.brake(task, index, stage);
        }
        for part in task.steps[id].parts() {
            if self.states[part].phase != Phase::Idle {
                self.states[part].is_abandoned = true;
                self.halt(task, part, failure, stage);
            }
        }
    }

    fn brake(&mut self, task: &Task, index: usize, stage: &dyn Stage) {
        self.catch_up();
        let (now, played) = (self.now, &mut self.running[index].played);
        if played.braking.is_some() || now >= played.end {
            return;
        }
        let rates: Vec<f64> = played.sample(now).map(|own| own.velocity).collect();
        let moves = stage.has_inertia() && rates.iter().any(|&own| own != 0.0);
        let time = if moves {
            Rig::new(&task.cell, &self.situation, &played.motion.joints, &[]).stopping_time(&rates)
        } else {
            0.0
        };
        let time = Time::from_seconds(time).rounded_up_to(task.tick);
        (played.braking, played.end) = (Some((now, time.seconds())), now + time);
    }

    /// Brings the commanded positions of all that moves up to now.
    fn catch_up(&mut self) {
        for Running { played, .. } in &self.running {
            for (&joint, own) in played.motion.joints.iter().zip(played.sample(self.now.min(played.end))) {
                self.situation.q[self.starts[joint].0] = own.position;
            }
        }
    }

    /// For a failure that has no record yet.
    fn note_failure(&mut self, failure: Failure) -> Failure {
        let ending = Some(Ending::Failed(failure.fault.cause.clone()));
        self.log.push(Record { step: failure.step, start: self.now, end: self.now, ending });
        self.changes += 1;
        failure
    }

    fn act(&mut self, task: &Task, id: usize, action: &Action, stage: &mut dyn Stage) -> Status {
        let index = match self.running.iter().position(|own| own.step == id) {
            Some(index) => index,
            None => match self.begin(task, id, action, stage) {
                Status::Done => self.running.len() - 1,
                other => return other,
            },
        };
        let (now, step, running) = (self.now, &task.steps[id], &mut self.running[index]);
        if let Some(until) = step.until.filter(|_| running.played.braking.is_none() && !running.is_met) {
            running.is_met = running.expected.map_or_else(|| stage.holds(until, &mut running.tare), |own| own <= now);
            self.wake = self.wake.min(running.expected.filter(|&own| own > now).unwrap_or(self.wake));
            if running.is_met {
                self.brake(task, index, stage);
            }
        }
        if let &Action::Command(entry) = action
            && let Some(answer) = stage.answer(entry)
        {
            let failure = answer.err().map(|cause| Failure { step: id, fault: Diagnostic::error(cause) });
            self.states[id].failure = self.states[id].failure.take().or(failure);
            self.running[index].is_met = true;
            self.brake(task, index, stage);
        }
        if action.as_steering().zip(step.robot).is_some_and(|own| stage.has_steered(own.1)) {
            (self.running[index].is_met, self.running[index].skipped) =
                (true, step.robot.and_then(|own| stage.way_left(own)));
            self.brake(task, index, stage);
        }
        let (end, [_, last_switch]) = (self.running[index].played.end, action.switches());
        if now >= end && !std::mem::replace(&mut self.running[index].has_switched, true) {
            self.catch_up();
            let is_wanted = |own: &(usize, bool)| !own.1 || self.states[id].failure.is_none();
            last_switch.filter(is_wanted).into_iter().for_each(|own| self.switch(task, own));
        }
        // Whether a job has worked is heard a tick later.
        let last = if task.is_forgiving && action.switches() != [None; 2] { end + task.tick } else { end };
        if now < last {
            self.wake = self.wake.min(if now < end { end } else { last });
            return Status::Going;
        }
        let running = self.running.remove(index);
        let failure = self.states[id].failure.take().or_else(|| {
            let fault = Diagnostic::error(
                shortfall(task, &running, &self.situation, stage).filter(|_| !running.is_interrupted)?,
            );
            Some(Failure { step: id, fault })
        });
        let ending = match &failure {
            None if running.is_interrupted => Ending::Stopped,
            None => running.skipped.clone().map_or(Ending::Done, Ending::Skipped),
            Some(own) if own.is_called_off() => Ending::Stopped,
            Some(own) if own.step == id => Ending::Failed(own.fault.cause.clone()),
            Some(own) if task.steps[own.step].action().is_none() => {
                Ending::Failed(format!("`{}`: {}", task.steps[own.step].name, own.fault.cause))
            }
            Some(_) => Ending::Stopped,
        };
        (self.log[running.record].end, self.log[running.record].ending) = (now, Some(ending));
        (self.ends, self.changes) = (self.ends + 1, self.changes + 1);
        stage.ended(&running, &self.situation);
        if let Some(own) = action.as_move().filter(|_| running.is_interrupted && failure.is_none()) {
            self.states[id].rest.get_or_insert_with(|| Arc::new(Action::Move(own.resumed(&running.played))));
            return Status::Going;
        }
        failure.map_or(Status::Done, Status::Failed)
    }

    /// `Done` means that it is under way, and `Going` that it waits.
    fn begin(&mut self, task: &Task, id: usize, action: &Action, stage: &mut dyn Stage) -> Status {
        if let Some(failure) = self.states[id].failure.take() {
            return Status::Failed(if failure.step == id { self.note_failure(failure) } else { failure });
        }
        if self.paused.is_some() {
            return Status::Going;
        }
        let rest = self.states[id].rest.clone();
        let action = rest.as_deref().unwrap_or(action);
        if action.is_planned() && ((self.is_first_pass && task.arms.len() > 1) || self.states[id].cursor > self.ends) {
            self.has_deferred = true;
            return Status::Going;
        }
        self.catch_up();
        let (now, known) = (self.now, stage.prepare(id, self.now, &mut self.situation));
        let sweeps = if action.is_planned() { self.sweeps() } else { Vec::new() };
        let is_alone = sweeps.is_empty();
        let mut planner =
            Planner { task, links: &task.cell.links, situation: &self.situation, sweeps, now, warnings: Vec::new() };
        let motion = match known
            .filter(|_| is_alone && rest.is_none())
            .map_or_else(|| planner.plan(&task.steps[id], action).map(Arc::new), Ok)
        {
            Ok(motion) => motion,
            Err(fault) if is_alone => return Status::Failed(self.note_failure(Failure { step: id, fault })),
            Err(_) => {
                (self.states[id].cursor, self.has_deferred) = (self.ends + 1, true);
                return Status::Going;
            }
        };
        let inserting = action.as_move().and_then(|own| own.inserting).zip(task.steps[id].robot);
        let entry = inserting.and_then(|(own, robot)| {
            stage.part(robot, &self.situation.places).map(|tool| [tool.position, tool.rotation * own.travel])
        });
        let entry = entry.map(|own| *self.states[id].entry.get_or_insert(own));
        let (played, record) = (Played { start: now, end: now + motion.length, motion, braking: None }, self.log.len());
        self.log.push(Record { step: id, start: now, end: played.end, ending: None });
        self.changes += 1;
        let mut running = Running {
            step: id,
            played,
            record,
            expected: None,
            tare: None,
            entry,
            has_switched: false,
            is_met: false,
            is_interrupted: false,
            skipped: None,
        };
        stage.begun(&mut running, &self.situation, planner.warnings);
        self.running.push(running);
        action.switches()[0].into_iter().for_each(|own| self.switch(task, own));
        Status::Done
    }

    /// What is left of each motion that is under way.
    fn sweeps(&self) -> Vec<Sweep> {
        /// Of all joints together between two moments, in radians or metres.
        const STRIDE: f64 = 0.04;
        const LOOKS: u64 = 2000;
        let sweep = |Running { played, .. }: &Running| {
            let (mut moments, mut q) = (vec![self.situation.q.clone()], self.situation.q.clone());
            for look in 1..=LOOKS {
                let time = self.now + Time((played.end - self.now).0 / LOOKS * look);
                played
                    .motion
                    .joints
                    .iter()
                    .zip(played.sample(time))
                    .for_each(|(&joint, own)| q[self.starts[joint].0] = own.position);
                if look == LOOKS
                    || q.iter().zip(&moments[moments.len() - 1]).map(|(a, b)| (a - b).abs()).sum::<f64>() > STRIDE
                {
                    moments.push(q.clone());
                }
            }
            Sweep(moments)
        };
        self.running
            .iter()
            .filter(|own| !own.played.motion.joints.is_empty() && own.played.end > self.now)
            .map(sweep)
            .collect()
    }

    /// Of those that grip an object, the first is taken to move it.
    pub fn switch(&mut self, task: &Task, (job, is_on): (usize, bool)) {
        self.jobs[job] = is_on;
        let Job::Grip { body, .. } = task.jobs[job] else { return };
        let Some(&Place { holder: old, pose }) = self.situation.places.get(body - 1) else { return };
        let mut holders = task.jobs.iter().zip(&self.jobs).filter_map(|own| match own {
            (&Job::Grip { robot, body: theirs }, true) if theirs == body => Some(task.arms[robot].tool),
            _ => None,
        });
        let holder = old.filter(|&old| holders.clone().any(|own| own == old)).or(holders.next());
        let poses = link_poses(&task.cell.links, &self.situation.q);
        let [from, to] = [old, holder].map(|own| own.map_or(Pose::identity(), |link| poses[link]));
        self.situation.places[body - 1] = Place { holder, pose: to.inverse() * from * pose };
    }
}
