//! `steer`, and the `mode` of a step.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Vec3};
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::remote::Mode;
use robsim_manipulation::task::{self, Action, Axes, Destination, Goal, Steering, Step, ToolGoal};
use robsim_sim::Time;

use super::poses::tool_pose;
use super::steps::{axes, length};
use super::{Reader, force_sensor};
use crate::read::control::camera;
use crate::read::two;

pub(super) const MODES: [(&str, Mode); 3] =
    [("automatic", Mode::Automatic), ("shared", Mode::Shared), ("manual", Mode::Manual)];

fn towards(goal: Option<ToolGoal>) -> Steering {
    let within = [2e-3, 1f64.to_radians()];
    Steering {
        goal,
        camera: None,
        is_of_load: false,
        within,
        speeds: None,
        viscosity: None,
        push: Vec3::zero(),
        time: None,
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn steer(&mut self, table: &Table<'a>, robot: usize) -> Option<Action> {
        let (world, camera) = (self.world, table.read("camera", |own| camera(own, self.world)));
        let goal = match table.at_most_one(&["to", "by"]) {
            Some((key, field)) => {
                let own = tool_pose(&field, if key == "to" { Goal::To } else { Goal::By }, (world, &self.poses))?;
                if camera.is_some() && own.axes != Axes::World {
                    field.note(Diagnostic::error(
                        "with a `camera`, the goal is in the frame of its target, and on nothing else",
                    ));
                }
                Some(ToolGoal { axes: if own.axes == Axes::World { axes(table) } else { own.axes }, ..own })
            }
            None => None,
        };
        if camera.is_some_and(|own| world.optics.cameras[own].finds.is_none() || goal.is_none()) {
            table
                .get("camera")?
                .note(Diagnostic::error("to steer by a camera takes a `to`, and a camera that `finds` a target"));
        }
        let is_of_load = table.read("object", |field| {
            let body = crate::read::contact::body(field, world)?;
            let fault = || Diagnostic::error(format!("`{}` does not hold this object", world.robots[robot].arm.name));
            field.take((self.is_unsure || self.held(robot).contains(&body)).then_some(()).ok_or_else(fault))
        });
        let push = table.read("push", |own| own.vector(Kind::Force));
        let stated = table.read("viscosity", |own| two(own, [Kind::Damping, Kind::AngularDamping]));
        let viscosity = if push.is_some() || stated.is_some() {
            let sensor = force_sensor(table, world, robot)?;
            if world.sensors[sensor].flaws.delay == Time::ZERO {
                table
                    .whole()
                    .note(Diagnostic::error("a loop on force needs a sensor with a `delay` of one step at least"));
            }
            table.require("viscosity", "[\"700 N*s/m\", \"200 N*m*s/rad\"]").and(stated)
        } else {
            None
        };
        if self.mode == Mode::Automatic && goal.is_none() && table.get("time").or(table.get("until")).is_none() {
            table.whole().note(
                Diagnostic::error("nothing would end this step")
                    .remedy("give it a `to`, a `time` or an `until`, or leave it to the operator with a `mode`"),
            );
        }
        self.found.flown.push((robot, table.whole()));
        let usual = towards(goal);
        Some(Action::Steer(Steering {
            camera,
            is_of_load: is_of_load.is_some(),
            within: table.read("within", |own| two(own, [Kind::Length, Kind::Angle])).unwrap_or(usual.within),
            speeds: table.read("speed", |own| {
                if own.is_list() {
                    two(own, [Kind::Speed, Kind::AngularSpeed])
                } else {
                    own.positive(Kind::Speed).map(|own| [own, 4.0 * own])
                }
            }),
            viscosity,
            push: push.unwrap_or_default(),
            time: table.get("time").and_then(|_| length(table)),
            ..usual
        }))
    }

    /// A manual move of the tool is flown to its goal. Any other manual step waits for the operator's word.
    pub(super) fn in_mode(&mut self, step: Step, subject: Field<'a>) -> Option<Step> {
        let (mode, robot) = (self.mode, step.robot);
        let Some(robot) = robot.filter(|_| mode != Mode::Automatic) else { return Some(Step { mode, ..step }) };
        self.found.flown.push((robot, subject));
        self.found.manual.extend(
            (mode == Mode::Manual || step.action()?.as_steering().is_some_and(|own| own.goal.is_none()))
                .then_some(subject),
        );
        let steering = |goal| task::Kind::Act(Box::new(Action::Steer(towards(goal))));
        match step.action()?.as_move().map(|own| (&own.legs[0].1, own.inserting)) {
            _ if mode == Mode::Shared || step.action()?.as_steering().is_some() => Some(Step { mode, ..step }),
            Some((&Destination::Tool(goal), None)) => Some(Step { mode, kind: steering(Some(goal)), ..step }),
            _ => {
                let (name, robot) = (format!("{}: ready?", step.name), Some(robot));
                let ready =
                    self.add(Step { name, verb: "steer", robot, mode, ..Step::group(steering(None)) }, subject)?;
                let name = step.name.clone();
                Some(Step { name, ..Step::group(task::Kind::Sequence(vec![ready, self.add(step, subject)?])) })
            }
        }
    }
}
