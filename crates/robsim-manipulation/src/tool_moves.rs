//! Steps that say what the tool does, and leave the joints to be worked out.

use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Mat3, Pose};
use robsim_dynamics::{Workspace, link_pose, update_poses};
use robsim_model::JointKind;
use robsim_motion::{Chain, RateProfile, Trajectory, straight_line, tool_rates};

use crate::{Arm, Axes, Goal, Pace, Planner, ToolGoal};

type Motion = (Vec<usize>, Trajectory);

impl Planner<'_> {
    pub(crate) fn move_tool(
        &self,
        arm: &Arm,
        wanted: &ToolGoal,
        axes: Axes,
        steer: Option<bool>,
        pace: Pace,
    ) -> Result<Motion, Diagnostic> {
        let joints = self.tool_joints(arm, axes)?;
        let (x_world_axes, tool) = (self.frame(arm, axes), self.frame(arm, Axes::Tool));
        let to_world = x_world_axes.rotation;
        let goal = match wanted.goal {
            Goal::To => Pose {
                position: wanted.position.map_or(tool.position, |position| x_world_axes * position),
                rotation: wanted.rotation.map_or(tool.rotation, |rotation| to_world * rotation),
            },
            Goal::By => Pose {
                position: tool.position + to_world * wanted.position.unwrap_or_default(),
                rotation: to_world * wanted.rotation.unwrap_or(Mat3::identity()) * to_world.transpose() * tool.rotation,
            },
        };
        let (shift, short_turn) = tool.offset_to(&goal);
        let turn = wanted.long_turn.map_or(short_turn, |turn| to_world * turn);
        let steers = steer.unwrap_or(wanted.rotation.is_some() || joints.len() >= 6);
        let path = straight_line(Chain::new(&self.tree, self.links, &self.q, &joints, arm.tool, steers), shift, turn).map_err(|short| {
            let angle = if short.angle > 1e-6 { format!(" and {}", Kind::Angle.show(short.angle)) } else { String::new() };
            let cause = format!(
                "`{}` cannot reach this pose in a straight line: its tool gets {:.0} % of the way, and stops {}{angle} short",
                arm.name,
                (100.0 * short.fraction).floor(),
                Kind::Length.show(short.distance),
            );
            Diagnostic::error(cause).remedy(match joints.len() {
                count @ ..6 if steers => format!("with only {count} joints, try leaving the orientation out, or free"),
                _ => "there the arm is at the edge of its reach, or singular; choose a nearer goal, or another pose to start from".into(),
            })
        })?;
        Ok((joints, Trajectory { path, profile: pace.profile, duration: pace.time }))
    }

    pub(crate) fn tool_rates(
        &mut self,
        arm: &Arm,
        rates: &[RateProfile; 6],
        axes: Axes,
        steer: Option<bool>,
        time: f64,
    ) -> Result<Motion, Diagnostic> {
        let joints = self.tool_joints(arm, axes)?;
        let steers = steer.unwrap_or(rates[3..] != [RateProfile::default(); 3] || joints.len() >= 6);
        let chain = Chain::new(&self.tree, self.links, &self.q, &joints, arm.tool, steers);
        let fixed_axes = (axes != Axes::Tool).then(|| self.frame(arm, axes).rotation);
        let when = |time: f64| seconds(((self.now().seconds() + time) * 1e3).round() / 1e3);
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

    /// The arm's own joints that move its tool, from the base outwards.
    fn tool_joints(&self, arm: &Arm, axes: Axes) -> Result<Vec<usize>, Diagnostic> {
        let mut joints = Vec::new();
        for link in std::iter::successors(Some(arm.tool), |&link| self.links[link].parent) {
            let source = self.links[link].joint.mimic.map_or(link, |mimic| mimic.source);
            let joint = &self.links[source].joint;
            let is_own = arm.links.start < link && link < arm.links.end;
            let is_commanded = joint.kind.has_one_axis() && joint.drive.actuated;
            if joint.kind == JointKind::Fixed
                || joint.internal.is_some()
                || (!is_own && (is_commanded || axes != Axes::World))
            {
                continue;
            } else if !is_own {
                let cause =
                    format!("the base of `{}` moves freely, so a motion in world axes cannot be planned", arm.name);
                return Err(
                    Diagnostic::error(cause).remedy("give it in the base's or the tool's axes: axes = \"base\"")
                );
            } else if !is_commanded {
                return Err(Diagnostic::error(format!(
                    "joint `{}` has no actuator, so the tool cannot be steered",
                    joint.name
                )));
            } else if !joints.contains(&source) {
                joints.push(source);
            }
        }
        if joints.is_empty() {
            let cause = format!("no joint of `{}` moves its tool `{}`", arm.name, self.links[arm.tool].name);
            return Err(Diagnostic::error(cause).remedy("name the link at the end of the arm as the robot's `tool`"));
        }
        joints.reverse();
        Ok(joints)
    }

    /// The pose of `axes` in the world, where the plan has got to.
    fn frame(&self, arm: &Arm, axes: Axes) -> Pose {
        let mut ws = Workspace::new(&self.tree);
        update_poses(&self.tree, &mut ws, &self.q);
        match axes {
            Axes::World => Pose::identity(),
            Axes::Base => link_pose(&self.tree, &ws, arm.links.start),
            Axes::Tool => link_pose(&self.tree, &ws, arm.tool),
        }
    }
}
