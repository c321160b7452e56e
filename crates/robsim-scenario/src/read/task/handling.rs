//! The steps that handle things: `grasp`, `release`, `insert`, `unscrew` and `tighten`.

use std::f64::consts::TAU;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Vec3, find_named};
use robsim_formats::robot_toml::contact::direction;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::task::{Action, Axes, Destination, Goal, Inserting, Job, Move, Pace, ToolGoal, Way};
use robsim_motion::Profile;

use super::Reader;
use super::steps::length;
use crate::World;
use crate::contact::Gripper;
use crate::read::{time, two};

/// An `insert` step, which needs a law that gives way.
pub(crate) struct Insert<'a> {
    pub table: Table<'a>,
    pub robot: usize,
    pub terms: Inserting,
    pub time: f64,
}

impl Insert<'_> {
    /// For a step that comes when the laws are settled.
    pub(super) fn require_law(&self, world: &World) {
        if !world.laws.iter().any(|law| law.robot == self.robot && (law.yields() || law.sensor.is_some())) {
            let remedy = "give it one: control = { law = \"resolved_rate\", sensor = \"wrist\" }";
            self.table.whole().note(Diagnostic::error("this robot has no law that gives way to force").remedy(remedy));
        } else if world.insertion_law(self.robot).is_some() {
            self.table.require("force", "\"20 N\"");
        }
    }
}

impl<'a> Reader<'a, '_> {
    fn job(&mut self, job: Job) -> usize {
        let jobs = &mut self.found.jobs;
        jobs.iter().position(|own| *own == job).unwrap_or_else(|| {
            jobs.push(job);
            jobs.len() - 1
        })
    }

    pub(super) fn held(&self, robot: usize) -> Vec<usize> {
        self.gripping.iter().filter(|own| own.0 == robot).map(|own| own.1).collect()
    }

    /// A grasp or a release, and the name of what it is of.
    pub(super) fn handle(&mut self, table: &Table, robot: usize, grasps: bool) -> Option<(Action, String)> {
        let (world, held, member) = (self.world, self.held(robot), &self.world.robots[robot]);
        let (arm, has_jaws) = (&member.arm.name, matches!(member.gripper, Gripper::Jaws { .. }));
        let body = match (table.get("object"), grasps, &held[..]) {
            (None, false, []) if !self.is_unsure => {
                return table.whole().refuse(Diagnostic::error(format!("`{arm}` holds nothing to release")));
            }
            (None, false, [only]) => *only,
            _ => {
                let field = table.require("object", "\"part\"")?;
                let (body, name) = (crate::read::contact::body(&field, world)?, field.text()?);
                let is_own = world.link_of_body(body).is_some_and(|link| member.arm.links.contains(&link));
                field.take(match (grasps, held.contains(&body)) {
                    _ if is_own || body == crate::contact::FLOOR => {
                        Err(Diagnostic::error(format!("`{arm}` cannot grasp `{name}`")))
                    }
                    _ if self.is_unsure => Ok(body),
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
            Gripper::Jaws { link, ends, .. } => {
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
        let name = field.text()?;
        let bolt = field.take(find_named("bolt", name, bolts.iter().map(|own| own.name.as_str())))?;
        let lacking = || {
            Diagnostic::error(format!("`{}` has no wrench", member.arm.name))
                .remedy("give it one: wrench = { torque = \"30 N*m\" }")
        };
        let (wrench, own) = (table.whole().take(member.wrench.ok_or_else(lacking))?, &bolts[bolt].bolt);
        let field = if tightens { Some(table.require("torque", "\"20 N*m\"")?) } else { table.get("torque") };
        let torque = field.map_or(Some(wrench.torque), |own| own.positive(Kind::Torque))?;
        if torque > wrench.torque {
            return field?
                .refuse(Diagnostic::error(format!("the wrench gives at most {}", Kind::Torque.show(wrench.torque))));
        }
        let turns = if tightens {
            if torque <= own.running_torque {
                let running = Kind::Torque.show(own.running_torque);
                return field?.refuse(Diagnostic::error(format!(
                    "this bolt takes {running} just to turn, so it would get no preload"
                )));
            }
            torque / (own.torques(1.0)[0] - own.running_torque) / (own.stiffness * own.pitch)
        } else {
            own.engagement / own.pitch
        };
        let time =
            if table.get("time").is_some() { length(table)? } else { (turns + SPARE_TURNS) * TAU / wrench.speed };
        let job = self.job(Job::Turn {
            robot,
            bolt,
            rate: if tightens { -wrench.speed } else { wrench.speed },
            limit: torque,
        });
        Some((Action::Work { job, time: time.min(robsim_base::limits::DURATION) }, bolts[bolt].name.clone()))
    }

    /// A straight move in the first part of its time. The rest is for what the tool has held back.
    pub(super) fn insert(&mut self, table: &Table<'a>, robot: usize) -> Option<(Action, Option<String>)> {
        const MOVING: f64 = 0.75;
        let (time, depth) =
            (length(table), table.require("depth", "\"25 mm\"").and_then(|own: Field| own.positive(Kind::Length)));
        let (travel, time) = (table.read("direction", direction).unwrap_or(Vec3::unit(2)) * depth?, time?);
        let viscosity = table.read("viscosity", |own| two(own, [Kind::Damping, Kind::AngularDamping]));
        let stiffness = self.world.hold_stiffness(robot, travel.norm());
        let (center, force) = (
            table.read("center", |own| own.vector(Kind::Length)),
            table.read("force", |own| own.positive(Kind::Force)),
        );
        let terms = Inserting { travel, center, force: force.unwrap_or(0.0), viscosity, stiffness };
        self.found.insertions.push(Insert { table: table.clone(), robot, terms, time });
        let (axes, position, free) = (Axes::Tool, Some(travel), [false; 6]);
        let goal = ToolGoal { goal: Goal::By, axes, position, rotation: None, long_turn: None, free, steers: None };
        let pace = Pace::Timed {
            time: MOVING * time,
            profile: Profile::Trapezoid { ramp: 0.1 * time },
            rest: (1.0 - MOVING) * time,
        };
        let own = Move { legs: vec![(robot, Destination::Tool(goal))], way: Way::Line, pace, inserting: Some(terms) };
        Some((Action::Move(own), self.held(robot).last().map(|&body| self.world.body_name(body))))
    }
}
