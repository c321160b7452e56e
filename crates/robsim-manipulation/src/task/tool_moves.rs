//! Steps that say what the tool does, and leave the joints to be worked out.

use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Mat3, Pose, Vec3};
use robsim_dynamics::{Drives, Tree};
use robsim_model::coordinate_starts;
use robsim_motion::{
    Chain, Inverse, Path, RateProfile, Situation, Target, Trajectory, Workcell, link_poses, straight_line, tool_rates,
};

use super::planner::Planner;
use super::{Arm, Axes, Destination, Goal, ToolGoal};

impl Axes {
    /// Their pose in the world.
    pub fn pose(self, cell: &Workcell, situation: &Situation, arm: &Arm) -> Pose {
        let body = match self {
            Self::World => return Pose::identity(),
            Self::Base => cell.body_of_link(arm.links.start),
            Self::Tool => cell.body_of_link(arm.tool),
            Self::On(body) => body,
        };
        cell.pose_of(body, situation)
    }

    pub(super) fn check(self, cell: &Workcell, arm: &Arm) -> Result<(), Diagnostic> {
        if self == Self::World && arm.is_adrift(&cell.links) {
            let cause = format!("the base of `{}` moves freely, so a motion in world axes cannot be planned", arm.name);
            return Err(Diagnostic::error(cause).remedy("give it in the base's or the tool's axes: axes = \"base\""));
        }
        Ok(())
    }
}

impl ToolGoal {
    /// In the world, from where things are.
    pub fn pose(&self, cell: &Workcell, situation: &Situation, arm: &Arm) -> Pose {
        let [x_world_axes, tool] = [self.axes, Axes::Tool].map(|own| own.pose(cell, situation, arm));
        self.placed(&x_world_axes, &tool)
    }

    /// In the world, for a tool that is at `tool`.
    pub(super) fn placed(&self, &x_world_axes: &Pose, tool: &Pose) -> Pose {
        let to_world = x_world_axes.rotation;
        match self.goal {
            Goal::To => Pose {
                position: self.position.map_or(tool.position, |position| x_world_axes * position),
                rotation: self.rotation.map_or(tool.rotation, |rotation| to_world * rotation),
            },
            Goal::By => Pose {
                position: tool.position + to_world * self.position.unwrap_or_default(),
                rotation: to_world * self.rotation.unwrap_or(Mat3::identity()) * to_world.transpose() * tool.rotation,
            },
        }
    }

    /// For an arm of so many `joints`.
    pub fn target(&self, cell: &Workcell, situation: &Situation, arm: &Arm, joints: usize) -> Target {
        Target { pose: self.pose(cell, situation, arm), free: self.freedoms(joints >= 6) }
    }

    pub(super) fn freedoms(&self, can_steer: bool) -> [bool; 6] {
        let steers = self.steers.unwrap_or(self.rotation.is_some() || can_steer);
        std::array::from_fn(|axis| self.free[axis] || (axis >= 3 && !steers))
    }
}

impl Planner<'_> {
    pub(super) fn line(&self, robot: usize, joints: &[usize], destination: &Destination) -> Result<Path, Diagnostic> {
        let (cell, arm) = (&self.task.cell, &self.task.arms[robot]);
        let (goal, steers, long_turn) = match destination {
            Destination::Tool(goal) => {
                goal.axes.check(cell, arm)?;
                let (target, axes) =
                    (goal.target(cell, self.situation, arm, joints.len()), goal.axes.pose(cell, self.situation, arm));
                let long_turn = goal.long_turn.map(|own| axes.rotation * own);
                match target.free {
                    Target::ANY_ORIENTATION => (target.pose, false, None),
                    free if !free.contains(&true) => (target.pose, true, long_turn),
                    _ => {
                        let nearest = self.solve(robot, joints, &target, (1, None))?;
                        (
                            Inverse::new(self.links, &self.situation.q, joints, arm.tool).effector.pose(&nearest[0]),
                            joints.len() >= 6,
                            None,
                        )
                    }
                }
            }
            Destination::Joints(_, values) => {
                let (mut q, starts) = (self.situation.q.clone(), coordinate_starts(self.links));
                values.iter().for_each(|&(joint, value)| q[starts[joint].0] = value);
                (link_poses(self.links, &q)[arm.tool], joints.len() >= 6, None)
            }
        };
        let ((shift, turn), tree) = (Axes::Tool.pose(cell, self.situation, arm).offset_to(&goal), self.tree());
        let chain = Chain::new(&tree, self.links, &self.situation.q, joints, arm.tool, steers);
        straight_line(chain, shift, long_turn.unwrap_or(turn)).map_err(|short| {
            let angle = if short.angle > 1e-6 { format!(" and {}", Kind::Angle.show(short.angle)) } else { String::new() };
            let cause = format!(
                "`{}` cannot reach this pose in a straight line: its tool gets {:.0} % of the way, and stops {}{angle} short",
                arm.name,
                (100.0 * short.fraction).floor(),
                Kind::Length.show(short.distance),
            );
            let target = Target { pose: goal, free: if steers { [false; 6] } else { Target::ANY_ORIENTATION } };
            Diagnostic::error(cause).remedy(match joints.len() {
                _ if self.solve(robot, joints, &target, (1, None)).is_ok() => {
                    "the arm is singular on the way, but it can get there by another: path = \"planned\"".into()
                }
                count @ ..6 if steers => format!("with only {count} joints, try leaving the orientation out, or free"),
                _ => "there the arm is at the edge of its reach, or singular; choose a nearer goal, or another pose to start from".into(),
            })
        })
    }

    fn tree(&self) -> Tree {
        Tree::new(self.links, Vec3::zero(), Drives::Ignored)
    }

    pub(super) fn tool_rates(
        &mut self,
        robot: usize,
        rates: &[RateProfile; 6],
        axes: Axes,
        steers: Option<bool>,
        time: f64,
    ) -> Result<(Vec<usize>, Trajectory), Diagnostic> {
        let (cell, arm, tree) = (&self.task.cell, &self.task.arms[robot], self.tree());
        let joints = axes.check(cell, arm).and_then(|()| arm.tool_joints(self.links))?;
        let steers = steers.unwrap_or(rates[3..] != [RateProfile::default(); 3] || joints.len() >= 6);
        let chain = Chain::new(&tree, self.links, &self.situation.q, &joints, arm.tool, steers);
        let fixed_axes = (axes != Axes::Tool).then(|| axes.pose(cell, self.situation, arm).rotation);
        let when = |time: f64| seconds(((self.now.seconds() + time) * 1e3).round() / 1e3);
        let (path, gave_way) = tool_rates(chain, rates, fixed_axes, time).map_err(|time| {
            Diagnostic::error(format!("the joints of `{}` cannot follow these rates beyond {}", arm.name, when(time)))
                .remedy("lower the rates, or split the step")
        })?;
        if let Some(time) = gave_way {
            let cause =
                format!("from {} the tool of `{}` does not get the whole rate that is asked", when(time), arm.name);
            let remedy = "the arm is near a singularity there, or has no joint for that direction";
            self.warnings.push(Diagnostic::warning(cause).remedy(remedy));
        }
        Ok((joints, Trajectory::timed(path)))
    }
}
