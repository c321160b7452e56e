//! A task played with no physics: joints are where they are told to be, and objects stay where they are left.
//!
//! A guarded move is taken to end where it first touches, and any other condition to hold as soon as it may.
//! Where a step that steers will end is anyone's guess, so a rehearsal ends as the first begins.

use std::collections::BTreeMap;
use std::sync::Arc;

use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_model::coordinate_starts;
use robsim_motion::{Keep, Profile, Situation, Space};
use robsim_sim::Time;

use super::progress::{Failure, Progress, Stage, TIMEOUT};
use super::running::{Played, Running};
use super::{Action, Motion, Record, Task, Until};

/// A command that no finite effort can follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    Position,
    Rate { from: f64, to: f64 },
}

/// One step, as it was rehearsed.
#[derive(Clone, Debug)]
pub struct Segment {
    pub step: usize,
    pub played: Played,
    /// Each joint whose command jumps at the start.
    pub jumps: Vec<(usize, Jump)>,
    pub before: Situation,
    pub after: Situation,
}

#[derive(Clone, Debug)]
pub struct Rehearsal {
    /// In the order of their starts.
    pub segments: Vec<Segment>,
    pub log: Vec<Record>,
    /// The state at time zero. A first step that starts in motion has set it.
    pub start: Situation,
    pub start_v: Vec<f64>,
    pub end: Time,
    /// What stopping at the end takes, if the last step leaves a joint moving.
    pub final_jump: Option<(usize, Jump)>,
    /// From this time on, a run may go another way.
    pub open_from: Option<Time>,
    /// Each with its step.
    pub faults: Vec<(usize, Diagnostic)>,
}

struct Rehearser<'a> {
    task: &'a Task,
    stated: &'a [(bool, bool)],
    found: Rehearsal,
    /// The entry of the log that each segment is of.
    records: Vec<usize>,
}

impl Stage for Rehearser<'_> {
    fn prepare(&mut self, step: usize, now: Time, situation: &mut Situation) -> Option<Arc<Motion>> {
        if let Some(Action::Follow { samples, .. }) = self.task.steps[step].action().filter(|_| now == Time::ZERO) {
            let starts = coordinate_starts(&self.task.cell.links);
            for (&joint, column) in samples.joints.iter().zip(&samples.columns).filter(|own| !self.stated[*own.0].0) {
                (situation.q[starts[joint].0], self.found.start.q[starts[joint].0]) = (column[0], column[0]);
            }
        }
        None
    }

    fn begun(&mut self, running: &mut Running, situation: &Situation, warnings: Vec<Diagnostic>) {
        let (step, played) = (running.step, running.played.clone());
        running.expected = self.task.steps[step].until.map(|until| match played.motion.trajectory {
            None => played.start,
            Some(_) => until.is_touch.then(|| self.first_touch(&played, situation)).flatten().unwrap_or(played.end),
        });
        self.found.faults.extend(warnings.into_iter().map(|own| (step, own)));
        self.records.push(running.record);
        self.found.segments.push(Segment {
            step,
            played,
            jumps: Vec::new(),
            before: situation.clone(),
            after: situation.clone(),
        });
    }

    fn ended(&mut self, running: &Running, situation: &Situation) {
        let segment = &mut self.found.segments[self.records.partition_point(|&own| own < running.record)];
        (segment.played, segment.after) = (running.played.clone(), situation.clone());
    }

    fn holds(&self, _: Until, _: &mut Option<Vec3>) -> bool {
        true
    }

    fn words(&self, until: Until, _: Option<Vec3>) -> String {
        if until.is_touch { "touching anything" } else { "its condition being known to hold" }.into()
    }

    fn part(&self, _: usize, _: &[robsim_motion::Place]) -> Option<Pose> {
        None
    }

    fn has_inertia(&self) -> bool {
        false
    }
}

impl Rehearser<'_> {
    /// The last tick before anything is pressed further in than it is at the start.
    fn first_touch(&self, played: &Played, situation: &Situation) -> Option<Time> {
        const LOOKS: u64 = 400;
        let (tick, space) =
            (self.task.tick.0, Space::new(&self.task.cell, situation, &played.motion.joints, Keep::default(), &[]));
        let (mut probe, ticks) = (space.probe(), played.motion.length.0 / tick);
        let mut depth = |count: u64| {
            let q: Vec<f64> = played.sample(played.start + Time(count * tick)).map(|own| own.position).collect();
            probe.overlap(&q, 0.0).map_or(0.0, |own| -own.0)
        };
        let (allowed, stride) = (depth(0) + 0.5 * Space::TOUCH, ticks.div_ceil(LOOKS).max(1));
        let mut late = (1..=ticks.div_ceil(stride)).map(|own| own * stride).find(|&own| depth(own) > allowed)?;
        let mut early = late - stride;
        while late - early > 1 {
            let middle = early.midpoint(late);
            *(if depth(middle) > allowed { &mut late } else { &mut early }) = middle;
        }
        Some(played.start + Time(tick * early))
    }
}

impl Rehearsal {
    /// `stated` says by link whether the scenario gives its joint's first position and velocity. With `is_adrift`,
    /// objects are on their way from the outset, so that a failure is not certain.
    pub fn new(task: &Task, (start, start_v): (Situation, Vec<f64>), stated: &[(bool, bool)], is_adrift: bool) -> Self {
        let mut progress = Progress::new(task, start.clone(), vec![false; task.jobs.len()], 0);
        let (segments, log, faults, end) = (Vec::new(), Vec::new(), Vec::new(), Time::ZERO);
        let found = Self { segments, log, start, start_v, end, final_jump: None, open_from: None, faults };
        let (mut stage, mut now) = (Rehearser { task, stated, found, records: Vec::new() }, Time::ZERO);
        let failure = loop {
            progress.advance(task, now, &mut stage);
            let steers = |own: &Running| task.steps[own.step].action().and_then(Action::as_steering).is_some();
            match progress.ended.pop() {
                Some((_, failure)) => break failure,
                None if progress.running.iter().any(steers) => break None,
                None => now = progress.wake.rounded_up_to(task.tick),
            }
        };
        let mut is_open = vec![false; task.steps.len()];
        for (index, step) in task.steps.iter().enumerate().rev() {
            is_open[index] |= task.is_open(step);
            step.parts().for_each(|own| is_open[own] |= is_open[index]);
        }
        // A lost grip can cut any step short.
        let open_from =
            progress.log.iter().find(|own| is_open[own.step]).map(|own| own.start).or(task.is_forgiving.then_some(now));
        let is_guessed = |own: &Segment| {
            task.steps[own.step].until.is_some()
                || task.steps[own.step].is_command()
                || task.steps.iter().any(|own| own.until.is_some() && own.action().is_none())
        };
        progress.log.iter_mut().filter(|own| own.ending.is_none()).for_each(|own| own.end = now);
        stage.found.segments.retain(|own| own.played.end <= now);
        let mut found = Self { log: progress.log, end: now, open_from, ..stage.found };
        if let Some(Failure { step, fault }) = failure {
            let looks = task.steps[step].action().is_some_and(Action::looks);
            let doubt = Diagnostic::warning(format!(
                "this step may fail, as it does when rehearsed with no physics: {}",
                fault.cause
            ));
            let is_certain = !(found.segments.iter().any(is_guessed) || (is_adrift && looks));
            let fault = match fault.cause.starts_with(TIMEOUT) {
                true => Diagnostic {
                    cause: format!("this cannot be done in time: {} when it is rehearsed", fault.cause),
                    ..fault
                },
                false => fault,
            };
            found.faults.push((step, if is_certain { fault } else { Diagnostic { remedy: fault.remedy, ..doubt } }));
            found.open_from = found.open_from.or(Some(now));
        }
        found.find_jumps(task, stated);
        found
    }

    fn find_jumps(&mut self, task: &Task, stated: &[(bool, bool)]) {
        /// An actuator makes up so small a difference with an acceleration of about 0.001 rad/s².
        const NEGLIGIBLE: f64 = 1e-6;
        let (links, starts) = (&task.cell.links, coordinate_starts(&task.cell.links));
        // By time and joint: the rate before, and after.
        let mut rates: BTreeMap<(Time, usize), [f64; 2]> = BTreeMap::new();
        for Segment { played, jumps, before, .. } in &mut self.segments {
            let is_step = played.motion.trajectory.as_ref().is_some_and(|own| own.profile == Profile::Step);
            for ((&joint, first), last) in
                played.motion.joints.iter().zip(played.sample(played.start)).zip(played.sample(played.end))
            {
                if played.start == Time::ZERO && !stated[joint].1 {
                    self.start_v[starts[joint].1] = first.velocity;
                }
                jumps
                    .extend((is_step && last.position != before.q[starts[joint].0]).then_some((joint, Jump::Position)));
                rates.entry((played.start, joint)).or_default()[1] = first.velocity;
                rates.entry((played.end, joint)).or_default()[0] = last.velocity;
            }
        }
        for joint in (0..links.len()).filter(|&own| links[own].joint.is_axis() && links[own].joint.drive.actuated) {
            rates.entry((Time::ZERO, joint)).or_default()[0] = self.start_v[starts[joint].1];
        }
        for ((time, joint), [from, to]) in rates.into_iter().filter(|(_, [from, to])| (to - from).abs() > NEGLIGIBLE) {
            let (jump, begun) =
                ((joint, Jump::Rate { from, to }), self.segments.partition_point(|own| own.played.start <= time));
            match self.segments[..begun].iter_mut().rfind(|own| own.played.end > time) {
                Some(segment) => segment.jumps.push(jump),
                None => self.final_jump = self.final_jump.or(Some(jump)),
            }
        }
    }

    /// No task, from another start.
    pub fn idle(&self, q: Vec<f64>, start_v: Vec<f64>) -> Self {
        let (start, (segments, log, faults)) = (Situation { q, places: self.start.places.clone() }, Default::default());
        Self { segments, log, start, start_v, end: Time::ZERO, final_jump: None, open_from: None, faults }
    }

    pub fn is_cycle(&self) -> bool {
        let is_near = |(end, start): (&f64, &f64)| (end - start).abs() < 0.01;
        self.segments
            .iter()
            .max_by_key(|own| own.played.end)
            .is_none_or(|last| last.after.q.iter().zip(&self.start.q).all(is_near))
    }

    /// As commanded at `time`, with what the tools hold by the end of the last step that has begun.
    pub fn situation_at(&self, task: &Task, time: Time) -> Situation {
        let begun = &self.segments[..self.segments.partition_point(|own| own.played.start < time)];
        let Some(last) = begun.last() else { return self.start.clone() };
        let (mut situation, starts) = (last.after.clone(), coordinate_starts(&task.cell.links));
        for Segment { played, .. } in begun.iter().filter(|own| own.played.end > last.played.start) {
            let points = played.motion.joints.iter().zip(played.sample(time.min(played.end)));
            points.for_each(|(&joint, own)| situation.q[starts[joint].0] = own.position);
        }
        situation
    }
}
