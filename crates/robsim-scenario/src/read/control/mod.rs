//! A robot's `control` and `estimator`, and what its joints' controllers take from the scenario.

mod estimators;
mod insertions;
mod laws;
mod model;
mod remote;
mod trainer;

use std::path::Path;

use crate::read::one_or_several;
use robsim_base::Diagnostic;
use robsim_formats::MeshCache;
use robsim_formats::toml_file::{Field, Table};
use robsim_model::{Law, Side};
use robsim_sim::Time;

use super::robots::Crew;
use super::sensors::whole_delay;
use super::task::Steps;
use super::trainer::Training;
use super::{entry, period};
use crate::world::Measures;
use crate::{Catalogue, RobotSettings, World};

pub(super) use remote::camera;

pub(super) struct Context<'a, 'm> {
    pub crew: &'a Crew,
    /// The world's `q` at time zero.
    pub start: &'a [f64],
    pub step: Time,
    pub folder: &'a Path,
    pub settings: &'a RobotSettings,
    pub meshes: &'a mut MeshCache<'m>,
    pub catalogue: &'a Catalogue,
}

/// With a `seed`, there is teleoperation.
pub(super) fn read(
    top: &Table,
    world: &mut World,
    (steps, seed, training): (&Steps, Option<u64>, Option<Training>),
    mut context: Context,
) {
    for robot in 0..world.robots.len() {
        let Some(table) = entry(top.get("robots"), &world.robots[robot].arm.name) else { continue };
        let items = |key| one_or_several(entry(Some(table), key).filter(|own| !own.is("none")));
        items("control").iter().for_each(|field| _ = laws::read(field, robot, world, &mut context));
        steps
            .insertions
            .iter()
            .filter(|own| own.robot == robot)
            .for_each(|own| _ = insertions::add(own, world, &mut context));
        fit_controllers(table, robot, world, context.step);
        items("estimator").iter().for_each(|field| _ = estimators::read(field, robot, world, &mut context));
    }
    world.trainer = training.and_then(|own| trainer::read(own, world, steps, &mut context)).map(Into::into);
    world.teleoperation = seed.and_then(|seed| remote::read(top, world, (&steps.flown, seed), &mut context));
}

/// A controller that does not say which side of its gear it watches takes that of its joint's first encoder.
fn fit_controllers(table: Field, robot: usize, world: &mut World, step: Time) {
    for link in world.robots[robot].arm.links.clone() {
        let joint = &mut world.links[link].joint;
        let (has_loop, Some(controller)) = (joint.drive.has_loop(), &mut joint.drive.controller) else { continue };
        let field = entry(entry(Some(table), "drives"), &joint.name).unwrap_or(table);
        let inner = if let Law::Pid(pid) = controller.law { pid.speed.and_then(|own| own.rate) } else { None };
        controller.rate.into_iter().chain(inner).for_each(|rate| _ = period(&field, rate, step));
        controller.delay = controller
            .delay
            .and_then(|delay| whole_delay(&field, delay, step))
            .map(Time::seconds)
            .filter(|&own| own > 0.0);
        let sensed = world.sensors.iter().filter(|sensor| sensor.link == link);
        let sides: Vec<Side> = sensed
            .filter_map(|own| if let Measures::Position(side) = own.measures { Some(side) } else { None })
            .collect();
        controller.feedback = controller.feedback.or(sides.first().copied().filter(|_| has_loop));
        if controller.feedback.is_some_and(|side| !sides.is_empty() && !sides.contains(&side)) {
            let cause = format!("the encoder of `{}` is not on the side that its controller watches", joint.name);
            field.note(
                Diagnostic::warning(cause).remedy(
                    "without a filter, the true position is fed back; change `feedback` or the encoder's `side`",
                ),
            );
        }
    }
}
