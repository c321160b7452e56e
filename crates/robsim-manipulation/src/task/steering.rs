//! The task's side of teleoperation: the loops of steps that steer, and the orders that go to each arm's station.

use robsim_base::units::Kind;
use robsim_base::{Pose, Vec3};
use robsim_model::coordinate_starts;
use robsim_motion::{Situation, Target};
use robsim_sim::{Signal, Time};

use super::live::Live;
use super::progress::{Progress, Stage};
use super::{Action, Axes, Job, Steering};
use crate::laws::tool_space::{Six, halves, joined};
use crate::remote::{Guidance, Mode, Orders, RemoteArm};

/// The rate at which a loop makes up its error.
const GAIN: f64 = 2.5;
/// How long a goal must be held.
const DWELL: Time = Time(300_000_000);

/// What the task keeps of one arm that can be flown.
#[derive(Clone, Debug, Default)]
pub(super) struct Helm {
    orders: Orders,
    guidance: [f64; Guidance::WIDTH],
    /// The planned positions of its joints, in a tick in which the task has taken up their offsets.
    absorbed: Vec<f64>,
    /// Of the step that steers: in the frame of its `on`, or else in the base's or the world's.
    goal: Option<Target>,
    /// Whether its camera has yet to find the target, since the step began.
    is_blind: bool,
    within_since: Option<Time>,
    presses: f64,
    pub is_done: bool,
}

impl Helm {
    fn show(&mut self, place: usize, pose: &Pose) {
        pose.write_to(&mut self.guidance[place..]);
    }

    pub fn way_left(&self) -> Option<String> {
        if self.is_blind {
            return Some("its camera has not found its target".into());
        }
        let [shift, turn] = [0, 3].map(|own| Vec3::from_slice(&self.guidance[Guidance::ERROR + own..]).norm());
        let words = || format!("it is {} and {} from its goal", Kind::Length.show(shift), Kind::Angle.show(turn));
        (self.guidance[Guidance::MISS] > 1.0).then(words)
    }

    pub fn write(&self, arm: &RemoteArm, row: &mut [f64]) {
        self.orders.write(&mut row[arm.orders.range()]);
        arm.guidance[0].write(row, &self.guidance);
        let flown = arm.joints.iter().zip(&self.absorbed).zip(&arm.model.joints).filter(|own| own.1.is_driven);
        flown.for_each(|((joint, &position), _)| row[joint.planned.position.start] = position);
    }
}

/// The shift and the turn from `pose` to `target`, without what that leaves free.
fn error(pose: &Pose, Target { pose: goal, free }: &Target) -> Six<f64> {
    let (shift, whole) = pose.offset_to(goal);
    let turn = match (3..6).filter(|&own| free[own]).collect::<Vec<_>>()[..] {
        [] => whole,
        [axis] => {
            let [own, wanted] = [pose, goal].map(|own| own.rotation.column(axis - 3));
            own.cross(wanted).normalized().unwrap_or_default() * own.dot(wanted).clamp(-1.0, 1.0).acos()
        }
        _ => Vec3::zero(),
    };
    let held = (0..3).filter(|&own| !free[own]).map(|own| goal.rotation.column(own));
    joined(held.fold(Vec3::zero(), |sum, axis| axis.mul_add(axis.dot(shift), sum)), turn)
}

impl Live<'_> {
    pub fn helm_of(&self, robot: usize) -> Option<usize> {
        self.signals.remote.iter().position(|own| own.robot == robot)
    }

    /// Makes where the operator and the loops have put an arm the task's own idea of it.
    pub fn absorb(&mut self, robot: usize, situation: &mut Situation) {
        let Some(index) = self.helm_of(robot) else { return };
        let (arm, helm) = (&self.signals.remote[index], &mut self.memory.helms[index]);
        let offsets = &self.row[arm.offsets.range()];
        if !helm.orders.absorbs && offsets.iter().any(|&own| own != 0.0) {
            let starts = coordinate_starts(&self.task.cell.links);
            helm.orders.absorbs = true;
            helm.absorbed.extend(arm.model.joints.iter().zip(offsets).map(|(joint, offset)| {
                situation.q[starts[joint.link].0] += offset;
                situation.q[starts[joint.link].0]
            }));
        }
    }

    /// Comes before the task goes on.
    pub fn mind_helms(&mut self, progress: &mut Progress) {
        let signals = self.signals;
        for (index, arm) in signals.remote.iter().enumerate() {
            let (helm, presses) = (&mut self.memory.helms[index], self.row[arm.controls[1].proceed.start]);
            helm.is_done |=
                std::mem::replace(&mut helm.presses, presses) < presses && helm.orders.mode != Mode::Automatic;
            helm.orders.absorbs = false;
            helm.absorbed.clear();
            let moves = |own: &super::running::Running| {
                arm.model.joints.iter().any(|joint| own.played.motion.joints.contains(&joint.link))
            };
            if !progress.running.iter().any(moves) {
                self.absorb(arm.robot, &mut progress.situation);
            }
        }
        progress.pause(self.task, self.now, self.is_taken_over(), self);
    }

    fn is_taken_over(&self) -> bool {
        self.signals.remote.iter().any(|own| self.row[own.controls[1].takes_over.start] > 0.0)
    }

    /// The frame that a goal is kept in, and the velocity of that if it has one.
    fn anchor(&self, steering: &Steering, arm: &RemoteArm, situation: &Situation) -> (Pose, Option<Signal>) {
        match (steering.camera.and_then(|own| self.signals.sightings[own]), steering.goal.map(|own| own.axes)) {
            (Some((_, pose)), _) => (self.pose(pose), None),
            (_, Some(Axes::On(body))) => match body.checked_sub(1).and_then(|own| *self.signals.objects.get(own)?) {
                Some(pose) => (self.pose(pose), self.signals.object_velocities[body - 1]),
                None => {
                    let mut situation = situation.clone();
                    self.look(&mut situation);
                    (self.task.cell.pose_of(body, &situation), None)
                }
            },
            (_, Some(Axes::World)) => (Pose::identity(), None),
            _ => (arm.frames.base(self.row), Some(arm.frames.base_velocity)),
        }
    }

    /// A loose object that `robot` holds, and its pose.
    fn load(&self, robot: usize, jobs: impl Iterator<Item = Job>) -> Option<(usize, Pose)> {
        let mut held = jobs.filter_map(|own| {
            if let Job::Grip { robot: holder, body } = own { (holder == robot).then_some(body) } else { None }
        });
        held.find_map(|body| Some((body, self.pose((*self.signals.objects.get(body - 1)?)?))))
    }

    /// As a step begins.
    pub fn take_helm(&mut self, step: usize) {
        let step = &self.task.steps[step];
        if let Some(index) =
            step.action().and_then(Action::as_steering).and(step.robot).and_then(|own| self.helm_of(own))
        {
            let helm = &mut self.memory.helms[index];
            let looks = step.action().and_then(Action::as_steering).is_some_and(|own| own.camera.is_some());
            (helm.goal, helm.is_blind, helm.within_since, helm.is_done) = (None, looks, None, false);
            helm.orders.count += 1.0;
        }
    }

    /// Comes after the task has gone on. With no step of its own, an arm is its operator's, unless the task `goes_on`.
    pub fn give_orders(&mut self, progress: &Progress, goes_on: bool) {
        let (task, signals) = (self.task, self.signals);
        let jobs = || task.jobs.iter().zip(&progress.jobs).filter(|own| *own.1).map(|own| *own.0);
        for (index, arm) in signals.remote.iter().enumerate() {
            let steps = || progress.running.iter().map(|own| &task.steps[own.step]);
            let step = steps().find(|own| own.robot == Some(arm.robot)).or(steps().find(|own| own.robot.is_none()));
            let (steering, load) = (step.and_then(|own| own.action()?.as_steering()), self.load(arm.robot, jobs()));
            let shares_load =
                |robot: usize| load.is_some() && self.load(robot, jobs()).map(|own| own.0) == load.map(|own| own.0);
            // An arm with no step of its own is as free as the one that it shares a load with.
            let leading = step.or_else(|| steps().find(|own| own.robot.is_some_and(shares_load)));
            let mode = match self.is_taken_over() || !goes_on {
                true => Mode::Manual,
                false => leading.map_or(Mode::Automatic, |own| own.mode),
            };
            let holders = signals.remote.iter().filter(|other| shares_load(other.robot));
            let is_load_flown = holders.count() > 1 || steering.is_some_and(|own| own.is_of_load);
            let (held, subject) = (load.map_or(0, |own| own.0), load.map(|own| own.1).filter(|_| is_load_flown));
            let (tool, helm) = (self.pose(signals.tools[arm.robot]), &mut self.memory.helms[index]);
            helm.orders = Orders {
                mode,
                held,
                subject,
                absorbs: helm.orders.absorbs,
                count: helm.orders.count,
                ..Orders::default()
            };
            helm.guidance = [0.0; Guidance::WIDTH];
            helm.guidance[Guidance::MODE] = f64::from(mode as u8);
            helm.show(Guidance::SUBJECT, &subject.unwrap_or(tool));
            helm.show(Guidance::GOAL, &Pose::identity());
            if let Some((step, own)) = step.zip(steering) {
                helm.guidance[Guidance::AWAITS] =
                    f64::from(own.goal.is_none() && own.time.is_none() && step.until.is_none());
                let pose = load.filter(|_| own.is_of_load).map_or(tool, |own| own.1);
                self.steer(index, own, pose, (&progress.situation, step.until.is_none()));
            }
        }
    }

    /// `pose` is that of what is steered. With `may_end`, reaching the goal ends the step.
    fn steer(
        &mut self,
        index: usize,
        steering: &Steering,
        pose: Pose,
        (situation, may_end): (&Situation, bool),
    ) -> Option<()> {
        let (arm, row, is_paused) = (&self.signals.remote[index], self.row, self.is_taken_over());
        let ((anchor, velocity), base) = (self.anchor(steering, arm, situation), arm.frames.base(row));
        let (helm, push) = (&mut self.memory.helms[index], pose.rotation * steering.push);
        if let Some(viscosity) = steering.viscosity.filter(|_| !is_paused) {
            (helm.orders.viscosity, helm.orders.push) = (viscosity, push);
        }
        // A target that is lost from sight is taken to be where it was last seen.
        helm.is_blind &=
            steering.camera.and_then(|own| self.signals.sightings[own]).is_some_and(|own| row[own.0.start] == 0.0);
        let wanted = steering.goal.filter(|_| !helm.is_blind)?;
        let kept = *helm.goal.get_or_insert_with(|| {
            let axes = match wanted.axes {
                Axes::Tool => pose,
                _ => anchor,
            };
            Target {
                pose: anchor.inverse() * wanted.placed(&axes, &pose),
                free: wanted.freedoms(arm.steers_orientation),
            }
        });
        let goal = Target { pose: anchor * kept.pose, ..kept };
        let ([shift, turn], along) = (halves(error(&pose, &goal)), push.normalized().unwrap_or_default());
        // Along a push, force decides.
        let shift = shift - along * along.dot(shift);
        let miss = (shift.norm() / steering.within[0]).max(turn.norm() / steering.within[1]).max(1e-9);
        let shown = joined(base.rotation.transpose_mul(shift), base.rotation.transpose_mul(turn));
        helm.guidance[Guidance::ERROR..][..6].copy_from_slice(&shown);
        (helm.guidance[Guidance::MISS], helm.orders.task_axes) = (miss, goal.pose.quaternion());
        helm.show(Guidance::GOAL, &goal.pose);
        helm.within_since = (miss <= 1.0).then(|| helm.within_since.unwrap_or(self.now));
        helm.is_done |=
            may_end && steering.time.is_none() && helm.within_since.is_some_and(|own| self.now >= own + DWELL);
        if helm.orders.mode != Mode::Manual {
            let at = |signal: Option<Signal>, origin: Vec3| {
                let [linear, angular] =
                    signal.map_or([Vec3::zero(); 2], |own| halves(std::array::from_fn(|axis| row[own.start + axis])));
                [angular.cross_add(pose.position - origin, linear), angular]
            };
            let ([carried, spun], [drift, roll]) =
                (at(velocity, anchor.position), at(Some(arm.frames.base_velocity), base.position));
            let [most, fastest] = steering.speeds.unwrap_or(arm.speeds);
            let gain = GAIN.min(most / shift.norm()).min(fastest / turn.norm());
            // What a camera has seen moves with nothing that is known.
            let follows = f64::from(steering.camera.is_none());
            let twist = joined(shift * gain + (carried - drift) * follows, turn * gain + (spun - roll) * follows);
            let [linear, angular] = halves(twist);
            let lever = helm.orders.subject.map_or(Vec3::zero(), |own| own.position - pose.position);
            helm.orders.twist = joined(angular.cross_add(lever, linear), angular);
        }
        Some(())
    }
}
