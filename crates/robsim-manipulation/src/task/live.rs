//! A run as the stage of a task: what the signals say of the world.

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_motion::Situation;
use robsim_sim::{Channel, Signal, Time, pose_in};

use super::letters::{Letter, Post};
use super::progress::Stage;
use super::running::{Played, Running};
use super::steering::Helm;
use super::{Action, Destination, Goal, Motion, Rehearsal, Task, ToolGoal, Until};
use crate::laws::Insertion;
use crate::remote::RemoteArm;

#[derive(Clone, Debug)]
pub enum Reading {
    Value(Channel),
    /// The size of the change, since the step began, of the three numbers from this place in the row.
    Change(usize, Kind),
}

#[derive(Clone, Debug)]
pub struct Condition {
    pub reading: Reading,
    /// It holds between these.
    pub bounds: [f64; 2],
    /// Before this, its signal has no value.
    pub ready: Time,
    /// As in "without ...".
    pub words: String,
}

#[derive(Clone, Debug, Default)]
pub struct TaskSignals {
    /// Each is 1 while its job is on.
    pub jobs: Vec<Signal>,
    /// By robot: what its law is told of insertions.
    pub insertions: Vec<Option<Signal>>,
    pub conditions: Vec<Condition>,
    /// Positions and quaternions: of each robot's tool, and of each object that can move.
    pub tools: Vec<[Signal; 2]>,
    pub objects: Vec<Option<[Signal; 2]>>,
    /// The true `q`, if any of it is not commanded.
    pub q: Option<Signal>,
    /// The velocity of each object that can move.
    pub object_velocities: Vec<Option<Signal>>,
    /// By camera: whether it has its target in sight, and where that is in the world.
    pub sightings: Vec<Option<(Signal, [Signal; 2])>>,
    pub remote: Arc<[RemoteArm]>,
    /// For each step that commands: what it posts, to one block or to several.
    pub letters: Vec<Vec<Letter>>,
    /// All that a step could post to.
    pub mailboxes: Vec<Signal>,
}

#[derive(Clone, Default)]
pub(super) struct Memory {
    /// The rehearsed segments of each step, and how many of them have been passed.
    pub rehearsed: Arc<[Vec<usize>]>,
    pub passed: Vec<usize>,
    /// By entry of `q`.
    pub is_commanded: Arc<[bool]>,
    /// What has yet to get its last command.
    pub ended: Vec<Played>,
    /// By robot.
    pub insertions: Vec<Insertion>,
    /// One for each arm that can be flown.
    pub helms: Vec<Helm>,
    pub post: Post,
}

pub(super) struct Live<'a> {
    pub task: &'a Task,
    pub rehearsal: Option<&'a Rehearsal>,
    pub signals: &'a TaskSignals,
    pub memory: &'a mut Memory,
    pub row: &'a [f64],
    pub now: Time,
}

impl Live<'_> {
    pub fn pose(&self, signals: [Signal; 2]) -> Pose {
        pose_in(self.row, signals)
    }

    fn unmet(&self, until: Until, tare: &mut Option<Vec3>) -> Option<&Condition> {
        let mut all = self.signals.conditions[until.condition..][..until.count].iter();
        all.find(|own| self.now < own.ready || !(own.bounds[0]..=own.bounds[1]).contains(&self.value(own, tare)))
    }

    fn value(&self, condition: &Condition, tare: &mut Option<Vec3>) -> f64 {
        match &condition.reading {
            Reading::Value(channel) => channel.value(self.row),
            Reading::Change(start, _) => {
                let now = Vec3::from_slice(&self.row[*start..]);
                (now - *tare.get_or_insert(now)).norm()
            }
        }
    }
}

impl Stage for Live<'_> {
    fn prepare(&mut self, step: usize, _: Time, situation: &mut Situation) -> Option<Arc<Motion>> {
        /// In metres and radians: how far things may be from where they were rehearsed.
        const NEAR: f64 = 1e-5;
        let (own, legs) = (
            &self.task.steps[step],
            self.task.steps[step].action().and_then(Action::as_move).map_or(&[][..], |own| &own.legs),
        );
        own.robot.into_iter().chain(legs.iter().map(|own| own.0)).for_each(|robot| self.absorb(robot, situation));
        let looks = self.task.steps[step].action().is_some_and(Action::looks);
        if looks {
            self.look(situation);
        }
        let (rehearsal, memory) = (self.rehearsal?, &mut *self.memory);
        let segment = &rehearsal.segments[*memory.rehearsed.get(step)?.get(memory.passed[step])?];
        memory.passed[step] += 1;
        let mut entries = situation.q.iter().zip(&segment.before.q).zip(&*memory.is_commanded);
        let is_still = |(now, then): (&robsim_motion::Place, &robsim_motion::Place)| {
            let (shift, turn) = now.pose.offset_to(&then.pose);
            now.holder == then.holder && shift.norm().max(turn.norm()) < NEAR
        };
        let fits = entries.all(
            |((now, then), &is_commanded)| if is_commanded { now == then } else { !looks || (now - then).abs() < NEAR },
        );
        (fits && (!looks || situation.places.iter().zip(&segment.before.places).all(is_still)))
            .then(|| segment.played.motion.clone())
    }

    fn look(&self, Situation { q, places }: &mut Situation) {
        let entries = q.iter_mut().zip(self.signals.q.iter().flat_map(|own| &self.row[own.range()]));
        entries.zip(&*self.memory.is_commanded).filter(|own| !own.1).for_each(|((own, truth), _)| *own = *truth);
        for (place, signals) in places.iter_mut().zip(&self.signals.objects) {
            let holder = self.task.arms.iter().position(|own| Some(own.tool) == place.holder);
            let x_holder_world = holder.map_or(Pose::identity(), |own| self.pose(self.signals.tools[own]).inverse());
            place.pose = signals.map_or(place.pose, |own| x_holder_world * self.pose(own));
        }
    }

    fn begun(&mut self, running: &mut Running, _: &Situation, _: Vec<Diagnostic>) {
        self.take_helm(running.step);
        if let Some(&Action::Command(entry)) = self.task.steps[running.step].action() {
            self.memory.post.send(entry);
        }
        let Some(wanted) = self.task.steps[running.step].action().and_then(Action::as_move) else { return };
        let Played { motion, start, .. } = &running.played;
        for (robot, destination) in &wanted.legs {
            let is_to_place = matches!(
                destination,
                Destination::Joints(Goal::To, _) | Destination::Tool(ToolGoal { goal: Goal::To, .. })
            );
            match wanted.inserting {
                Some(own) => self.memory.insertions[*robot].begin(&own, motion.center, *start + motion.length),
                None if is_to_place => self.memory.insertions[*robot].fade(*start, motion.length),
                None => {}
            }
        }
    }

    fn ended(&mut self, running: &Running, _: &Situation) {
        self.memory.ended.push(running.played.clone());
        if let Some(&Action::Command(entry)) = self.task.steps[running.step].action() {
            self.memory.post.close(entry, &self.signals.letters, self.row);
        }
        if let Some(robot) = running.entry.and(self.task.steps[running.step].robot) {
            self.memory.insertions[robot].end();
        }
    }

    fn holds(&self, until: Until, tare: &mut Option<Vec3>) -> bool {
        self.unmet(until, tare).is_none()
    }

    fn words(&self, until: Until, mut tare: Option<Vec3>) -> String {
        let condition = self.unmet(until, &mut tare).unwrap_or(&self.signals.conditions[until.condition]);
        let (Reading::Value(Channel { kind, .. }) | Reading::Change(_, kind)) = &condition.reading;
        format!("{} (it is {})", condition.words, kind.show(self.value(condition, &mut tare)))
    }

    fn part(&self, robot: usize, places: &[robsim_motion::Place]) -> Option<Pose> {
        let (tool, held) = (
            self.pose(self.signals.tools[robot]),
            places.iter().rposition(|own| own.holder == Some(self.task.arms[robot].tool)),
        );
        Some(
            held.and_then(|own| self.signals.objects[own])
                .map_or(tool, |own| Pose { position: self.pose(own).position, ..tool }),
        )
    }

    fn answer(&self, entry: usize) -> Option<Result<(), String>> {
        self.memory.post.answer(entry, &self.signals.letters, self.row)
    }

    fn has_steered(&self, robot: usize) -> bool {
        self.helm_of(robot).is_some_and(|own| self.memory.helms[own].is_done)
    }

    fn way_left(&self, robot: usize) -> Option<String> {
        self.memory.helms[self.helm_of(robot)?].way_left()
    }

    fn has_inertia(&self) -> bool {
        true
    }
}
