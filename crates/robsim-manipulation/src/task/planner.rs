//! Turns one action into a motion, from where things are.

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Vec3};
use robsim_model::{Link, coordinate_starts};
use robsim_motion::{Path, Profile, Situation, Sweep, Trajectory};
use robsim_sim::Time;

use super::{Action, Pace, Step, Task};

#[derive(Clone, Debug)]
pub struct Motion {
    /// The joints that move, and how. All others hold still.
    pub joints: Vec<usize>,
    pub trajectory: Option<Trajectory>,
    /// Of the step, in whole ticks.
    pub length: Time,
    /// Of an insertion's compliance, in the tool's frame.
    pub center: Vec3,
}

pub(super) struct Planner<'a> {
    pub task: &'a Task,
    pub links: &'a [Link],
    pub situation: &'a Situation,
    /// What other steps are doing.
    pub sweeps: Vec<Sweep>,
    pub now: Time,
    pub warnings: Vec<Diagnostic>,
}

impl Planner<'_> {
    pub fn plan(&mut self, step: &Step, action: &Action) -> Result<Motion, Diagnostic> {
        let (mut pause, mut center, robot) = (0.0, Vec3::zero(), step.robot.unwrap_or(0));
        let motion = match action {
            Action::Move(own) => {
                pause = if let Pace::Timed { rest, .. } = own.pace { rest } else { 0.0 };
                center = own.inserting.map_or(center, |own| own.center.unwrap_or_else(|| self.tip(robot, own.travel)));
                Some(self.travel(own)?)
            }
            Action::JointRates { rates, time } => {
                let mut path = Path::default();
                for knot in [0.0, *time] {
                    path.push(knot, rates.iter().map(|&(joint, rate)| rate.from_start(self.position(joint), knot)));
                }
                Some((rates.iter().map(|&(joint, _)| joint).collect(), Trajectory::timed(path)))
            }
            Action::ToolRates { rates, axes, steers, time } => {
                Some(self.tool_rates(robot, rates, *axes, *steers, *time)?)
            }
            Action::Follow { samples, ends } => Some((samples.joints.clone(), self.follow(samples, *ends)?)),
            &Action::MoveJaws { joint, position, time, .. } => {
                let path = Path::line(&[self.position(joint)], &[position]);
                Some((vec![joint], Trajectory { path, profile: Profile::Quintic, duration: time }))
            }
            Action::Command(_) => {
                pause = robsim_base::limits::DURATION;
                None
            }
            Action::Steer(own) => {
                pause = own.time.unwrap_or(robsim_base::limits::DURATION);
                None
            }
            &Action::Wait { time } | &Action::Switch { time, .. } | &Action::Work { time, .. } => {
                pause = time;
                None
            }
        };
        let (joints, trajectory) = motion.unzip();
        trajectory.iter().for_each(|own| self.warn_if_too_brief(own));
        let seconds = pause + trajectory.as_ref().map_or(0.0, |own| own.duration);
        let length =
            Time::from_seconds(seconds).max(Time(u64::from(trajectory.is_some()))).rounded_up_to(self.task.tick);
        Ok(Motion { joints: joints.unwrap_or_default(), trajectory, length, center })
    }

    fn warn_if_too_brief(&mut self, trajectory: &Trajectory) {
        // With twenty samples, a quintic's peak acceleration is missed by at most 3 %. A ramp needs just one.
        let longest_step = match trajectory.profile {
            Profile::Step => return,
            _ if trajectory.duration == 0.0 => return,
            Profile::Trapezoid { ramp } => ramp.min(trajectory.duration / 20.0),
            _ => trajectory.duration / 20.0,
        };
        if self.task.tick.seconds() > longest_step {
            let cause = format!(
                "this motion is too brief for a time step of {}, so its peak loads may be missed",
                seconds(self.task.tick.seconds())
            );
            self.warnings
                .push(Diagnostic::warning(cause).remedy(format!("set `step` to {} or less", seconds(longest_step))));
        }
    }

    /// The middle of the face with which what the tool holds leads, in the tool's frame.
    fn tip(&self, robot: usize, travel: Vec3) -> Vec3 {
        let (tool, along) = (self.task.arms[robot].tool, travel.normalized().unwrap_or_default());
        let Some(object) = self.situation.places.iter().rposition(|own| own.holder == Some(tool)) else {
            return Vec3::zero();
        };
        let pose = self.situation.places[object].pose;
        self.task.cell.bounds[object].map_or(Vec3::zero(), |bounds| {
            let half = robsim_model::Shape::Box { size: bounds.upper - bounds.lower }
                .extent(pose.rotation.transpose_mul(along));
            along.mul_add(half, pose * ((bounds.lower + bounds.upper) * 0.5))
        })
    }

    pub fn position(&self, joint: usize) -> f64 {
        self.situation.q[coordinate_starts(self.links)[joint].0]
    }
}
