//! Turns a task's steps into motions, each starting where the last one ended.

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Vec3};
use robsim_dynamics::{Drives, Tree};
use robsim_model::{Link, coordinate_starts};
use robsim_motion::{Path, Profile, Trajectory};
use robsim_sim::Time;

use crate::{Action, Arm, Goal};

/// A command that no finite effort can follow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Jump {
    Position,
    Rate { from: f64, to: f64 },
}

/// One step, planned. It starts and ends on a tick.
#[derive(Clone, Debug)]
pub struct Segment {
    pub start: Time,
    pub end: Time,
    /// The joints that move, and how. All others hold still.
    pub motion: Option<(Vec<usize>, Trajectory)>,
    /// A job that is switched on or off at the start, and one at the end.
    pub switches: [Option<(usize, bool)>; 2],
    /// Each joint whose command jumps at the start.
    pub jumps: Vec<(usize, Jump)>,
    /// As commanded.
    pub end_q: Vec<f64>,
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub segments: Vec<Segment>,
    /// The state at time zero. A first step that starts in motion has set it.
    pub start_q: Vec<f64>,
    pub start_v: Vec<f64>,
    /// What stopping at the end takes, if the last step leaves a joint moving.
    pub final_jump: Option<(usize, Jump)>,
}

impl Plan {
    pub fn is_cycle(&self) -> bool {
        let is_near = |(end, start): (&f64, &f64)| (end - start).abs() < 0.01;
        self.segments.last().is_none_or(|last| last.end_q.iter().zip(&self.start_q).all(is_near))
    }

    pub fn end(&self) -> Time {
        self.segments.last().map_or(Time::ZERO, |segment| segment.end)
    }
}

pub struct Planner<'a> {
    pub(crate) links: &'a [Link],
    pub(crate) tree: Tree,
    starts: Vec<(usize, usize)>,
    step: Time,
    /// As commanded at the end of the plan so far.
    pub(crate) q: Vec<f64>,
    v: Vec<f64>,
    /// For each link, whether the scenario gave its joint's first position and velocity.
    stated: &'a [(bool, bool)],
    plan: Plan,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl<'a> Planner<'a> {
    pub fn new(links: &'a [Link], (q, v): (Vec<f64>, Vec<f64>), stated: &'a [(bool, bool)], step: Time) -> Self {
        let plan = Plan { segments: Vec::new(), start_q: q.clone(), start_v: v.clone(), final_jump: None };
        let (tree, starts) = (Tree::new(links, Vec3::zero(), Drives::Ignored), coordinate_starts(links));
        Self { links, tree, starts, step, q, v, stated, plan, warnings: Vec::new() }
    }

    /// Plans `action` for `arm`, and returns what the user should be warned of.
    pub fn push(&mut self, arm: &Arm, action: &Action) -> Result<Vec<Diagnostic>, Diagnostic> {
        let (mut switches, mut pause) = ([None; 2], 0.0);
        let motion = match action {
            Action::MoveJoints { goal, values, pace } => {
                let from: Vec<f64> = values.iter().map(|&(joint, _)| self.position(joint)).collect();
                let to = values
                    .iter()
                    .zip(&from)
                    .map(|(&(_, value), from)| if *goal == Goal::By { from + value } else { value });
                let path = Path::line(&from, &to.collect::<Vec<_>>());
                Some((
                    values.iter().map(|&(joint, _)| joint).collect(),
                    Trajectory { path, profile: pace.profile, duration: pace.time },
                ))
            }
            Action::JointRates { rates, time } => {
                let mut path = Path::default();
                for knot in [0.0, *time] {
                    path.push(knot, rates.iter().map(|&(joint, rate)| rate.from_start(self.position(joint), knot)));
                }
                Some((rates.iter().map(|&(joint, _)| joint).collect(), Trajectory::timed(path)))
            }
            Action::MoveTool { goal, axes, steer_orientation, pace } => {
                pause = pace.rest;
                Some(self.move_tool(arm, goal, *axes, *steer_orientation, *pace)?)
            }
            Action::ToolRates { rates, axes, steer_orientation, time } => {
                Some(self.tool_rates(arm, rates, *axes, *steer_orientation, *time)?)
            }
            Action::Follow { samples, ends } => Some((samples.joints.clone(), self.follow(samples, *ends)?)),
            &Action::MoveJaws { job, closes, joint, position, time } => {
                switches[usize::from(closes)] = Some((job, closes));
                let path = Path::line(&[self.position(joint)], &[position]);
                Some((vec![joint], Trajectory { path, profile: Profile::Quintic, duration: time }))
            }
            &Action::Wait { time } | &Action::Switch { time, .. } | &Action::Work { time, .. } => {
                pause = time;
                switches = match *action {
                    Action::Switch { job, is_on, .. } => [Some((job, is_on)), None],
                    Action::Work { job, .. } => [Some((job, true)), Some((job, false))],
                    _ => switches,
                };
                None
            }
        };
        motion.iter().for_each(|(_, trajectory)| self.warn_if_too_brief(trajectory));
        self.append(motion, switches, pause);
        Ok(std::mem::take(&mut self.warnings))
    }

    fn warn_if_too_brief(&mut self, trajectory: &Trajectory) {
        // With twenty samples, a quintic's peak acceleration is missed by at most 3 %. A ramp needs just one.
        let longest_step = match trajectory.profile {
            Profile::Step => return,
            Profile::Trapezoid { ramp } => ramp.min(trajectory.duration / 20.0),
            _ => trajectory.duration / 20.0,
        };
        if self.step.seconds() > longest_step {
            let cause = format!(
                "this motion is too brief for a time step of {}, so its peak loads may be missed",
                seconds(self.step.seconds())
            );
            self.warnings
                .push(Diagnostic::warning(cause).remedy(format!("set `step` to {} or less", seconds(longest_step))));
        }
    }

    fn append(&mut self, motion: Option<(Vec<usize>, Trajectory)>, switches: [Option<(usize, bool)>; 2], pause: f64) {
        let start = self.now();
        let seconds = pause + motion.as_ref().map_or(0.0, |(_, trajectory)| trajectory.duration);
        let length = Time::from_seconds(seconds).max(Time(u64::from(motion.is_some()))).rounded_up_to(self.step);
        let (mut first_v, mut last_v) = (vec![0.0; self.v.len()], vec![0.0; self.v.len()]);
        let mut jumps = Vec::new();
        if let Some((joints, trajectory)) = &motion {
            let end = length.seconds().max(trajectory.duration);
            for ((&joint, first), last) in joints.iter().zip(trajectory.sample(0.0)).zip(trajectory.sample(end)) {
                let (q, v) = self.starts[joint];
                if start == Time::ZERO && !self.stated[joint].1 {
                    (self.plan.start_v[v], self.v[v]) = (first.velocity, first.velocity);
                }
                if trajectory.profile == Profile::Step && last.position != self.q[q] {
                    jumps.push((joint, Jump::Position));
                }
                (first_v[v], last_v[v], self.q[q]) = (first.velocity, last.velocity, last.position);
            }
        }
        if length > Time::ZERO {
            jumps.extend(self.rate_jumps(&first_v));
            self.v = last_v;
        }
        self.plan.segments.push(Segment { start, end: start + length, motion, switches, jumps, end_q: self.q.clone() });
    }

    /// The actuated joints whose rates would jump on the way to `next`.
    fn rate_jumps(&self, next: &[f64]) -> Vec<(usize, Jump)> {
        /// An actuator makes up so small a difference with an acceleration of about 0.001 rad/s².
        const NEGLIGIBLE: f64 = 1e-6;
        let actuated =
            self.links.iter().enumerate().filter(|(_, link)| link.joint.is_axis() && link.joint.drive.actuated);
        actuated
            .map(|(joint, _)| (joint, self.starts[joint].1))
            .filter_map(|(joint, v)| {
                ((next[v] - self.v[v]).abs() > NEGLIGIBLE)
                    .then_some((joint, Jump::Rate { from: self.v[v], to: next[v] }))
            })
            .collect()
    }

    pub fn finish(mut self) -> Plan {
        self.plan.final_jump = self.rate_jumps(&vec![0.0; self.v.len()]).first().copied();
        self.plan
    }

    pub fn now(&self) -> Time {
        self.plan.end()
    }

    pub(crate) fn position(&self, joint: usize) -> f64 {
        self.q[self.starts[joint].0]
    }

    /// Starts `joint` at `position`, if the task has not begun and the scenario does not say where it starts.
    pub(crate) fn start_at(&mut self, joint: usize, position: f64) {
        if self.now() == Time::ZERO && !self.stated[joint].0 {
            (self.q[self.starts[joint].0], self.plan.start_q[self.starts[joint].0]) = (position, position);
        }
    }
}
