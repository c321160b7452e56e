//! The steps that handle things: `grasp`, `release`, `insert`, `unscrew` and `tighten`.

use std::f64::consts::TAU;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Vec3, position_of, suggest};
use robsim_formats::robot_toml::contact::direction;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::{Action, Axes, Goal, Pace, ToolGoal};
use robsim_motion::Profile;
use robsim_sim::Time;

use super::steps::{StepReader, length};
use super::time;
use crate::contact::{Gripper, Job};

/// An `insert` step, which the robot's law is to be told of.
#[derive(Clone)]
pub(super) struct Insert<'a> {
    pub table: Table<'a>,
    pub robot: usize,
    /// In the tool's frame.
    pub travel: Vec3,
    /// What the robot grips then.
    pub body: Option<usize>,
    /// These are known once the task is planned.
    pub during: [Time; 2],
    pub fading: Option<[Time; 2]>,
    pub tip: Vec3,
}

impl StepReader<'_> {
    fn job(&mut self, job: Job) -> usize {
        self.jobs.iter().position(|own| *own == job).unwrap_or_else(|| {
            self.jobs.push(job);
            self.jobs.len() - 1
        })
    }

    fn held(&self, robot: usize) -> Vec<usize> {
        self.gripping.iter().filter(|own| own.0 == robot).map(|own| own.1).collect()
    }

    /// A grasp or a release, and the name of what it is of.
    pub(super) fn handle(&mut self, table: &Table, robot: usize, grasps: bool) -> Option<(Action, String)> {
        let (world, held, member) = (self.world, self.held(robot), &self.world.robots[robot]);
        let (arm, has_jaws) = (&member.arm.name, matches!(member.gripper, Gripper::Jaws { .. }));
        let body = match (table.get("object"), grasps, &held[..]) {
            (None, false, []) => {
                return table.whole().refuse(Diagnostic::error(format!("`{arm}` holds nothing to release")));
            }
            (None, false, [only]) => *only,
            _ => {
                let field = table.require("object", "\"part\"")?;
                let (body, name) = (super::contact::body(&field, world)?, field.text()?);
                let is_own = world.link_of_body(body).is_some_and(|link| member.arm.links.contains(&link));
                field.take(match (grasps, held.contains(&body)) {
                    _ if is_own || body == crate::contact::FLOOR => {
                        Err(Diagnostic::error(format!("`{arm}` cannot grasp `{name}`")))
                    }
                    (true, true) => {
                        Err(Diagnostic::error(format!("`{name}` is held already")).remedy("release it first"))
                    }
                    (true, _) if has_jaws && !held.is_empty() => {
                        Err(Diagnostic::error(format!("the jaws of `{arm}` are closed already")))
                    }
                    (false, false) => Err(Diagnostic::error(format!("`{arm}` does not hold `{name}`"))),
                    _ => Ok(body),
                })?
            }
        };
        self.gripping.retain(|&own| own != (robot, body));
        self.gripping.extend(grasps.then_some((robot, body)));
        let job = self.job(Job::Grip { robot, body });
        let action = match member.gripper {
            Gripper::Jaws { link, ends } => {
                let time = if table.get("time").is_some() { length(table)? } else { 1.0 };
                Action::MoveJaws { job, closes: grasps, joint: link, position: ends[usize::from(grasps)], time }
            }
            Gripper::Latch { .. } => {
                Action::Switch { job, is_on: grasps, time: table.read("time", time).unwrap_or_default().seconds() }
            }
        };
        Some((action, world.body_name(body)))
    }

    /// The action, and the bolt's name.
    pub(super) fn turn(&mut self, table: &Table, robot: usize, tightens: bool) -> Option<(Action, String)> {
        /// For the wrench to wind up and the bolt to come to its torque.
        const SPARE_TURNS: f64 = 0.25;
        let (field, member, bolts) =
            (table.require("bolt", "\"b1\"")?, &self.world.robots[robot], &self.world.touching.bolts);
        let (name, all) = (field.text()?, || bolts.iter().map(|own| own.name.as_str()));
        let unknown = || Diagnostic::error(format!("there is no bolt `{name}`")).remedy(suggest(name, all()));
        let bolt = field.take(position_of(name, all()).ok_or_else(unknown))?;
        let lacking = || {
            Diagnostic::error(format!("`{}` has no wrench", member.arm.name))
                .remedy("give it one: wrench = { torque = \"30 N*m\" }")
        };
        let (wrench, own) = (table.whole().take(member.wrench.ok_or_else(lacking))?, &bolts[bolt].bolt);
        let (limit, turns) = if tightens {
            let field = table.require("torque", "\"20 N*m\"")?;
            let torque = field.positive(Kind::Torque)?;
            if torque > wrench.torque {
                return field.refuse(Diagnostic::error(format!(
                    "the wrench gives at most {}",
                    Kind::Torque.show(wrench.torque)
                )));
            }
            (torque, torque / (own.torques(1.0)[0] - own.running_torque) / (own.stiffness * own.pitch))
        } else {
            (wrench.torque, own.engagement / own.pitch)
        };
        let time =
            if table.get("time").is_some() { length(table)? } else { (turns + SPARE_TURNS) * TAU / wrench.speed };
        let job = self.job(Job::Turn { robot, bolt, rate: if tightens { -wrench.speed } else { wrench.speed }, limit });
        Some((Action::Work { job, time: time.min(robsim_base::limits::DURATION) }, bolts[bolt].name.clone()))
    }

    /// A straight move in the first part of its time. The rest is for what the tool has held back.
    pub(super) fn insert<'a>(&self, table: &Table<'a>, robot: usize) -> Option<(Action, Insert<'a>)> {
        const MOVING: f64 = 0.75;
        let (time, depth) =
            (length(table), table.require("depth", "\"25 mm\"").and_then(|own: Field| own.positive(Kind::Length)));
        let (travel, time) = (table.read("direction", direction).unwrap_or(Vec3::unit(2)) * depth?, time?);
        let goal = ToolGoal { goal: Goal::By, position: Some(travel), rotation: None, long_turn: None };
        let pace =
            Pace { time: MOVING * time, profile: Profile::Trapezoid { ramp: 0.1 * time }, rest: (1.0 - MOVING) * time };
        let (body, during) = (self.held(robot).last().copied(), [Time::ZERO; 2]);
        let insert = Insert { table: table.clone(), robot, travel, body, during, fading: None, tip: Vec3::zero() };
        Some((Action::MoveTool { goal, axes: Axes::Tool, steer_orientation: None, pace }, insert))
    }
}
