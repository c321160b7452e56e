//! `[reach]`.

use crate::read::one_or_several;
use robsim_base::limits;
use robsim_base::units::Kind;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::task::Goal;

use super::robots::{self, Crew};
use super::task::{Poses, tool_pose};
use crate::{ReachTerms, World};

pub(super) fn read(top: &Table, (world, crew, poses): (&World, &Crew, &Poses)) -> ReachTerms {
    let usual = ReachTerms { targets: poses.of_tools(), ..ReachTerms::default() };
    let keys = ["robot", "joints", "orientation", "targets", "cells", "base"];
    let Some(table) = top.read("reach", |field| field.table(&keys)) else { return usual };
    let (robot, is_needed) = (table.read("robot", |field| robots::named(field, world)), table.get("joints").is_some());
    let robot = robot.or_else(|| is_needed.then(|| table.whole().take(world.only_robot()))?);
    let joint = |field: &Field| {
        Some(world.robots[robot?].arm.links.start + field.take(crew.models[robot?].find_axis(field.text()?))?)
    };
    let target = |(index, field): (usize, &Field)| {
        let name = if field.is_text() { field.text()?.to_owned() } else { format!("target {}", index + 1) };
        let own = tool_pose(field, Goal::To, (world, poses))?;
        Some((name, own))
    };
    let cells = table.read("cells", |field| super::count(field, [8, limits::REACH_CELLS]));
    let base = table.read("base", |field| field.table(&["x", "y", "z", "yaw"]));
    let range = |(key, kind)| base.as_ref()?.read(key, |field| field.range(kind));
    let orientation = table.read("orientation", |field| {
        field.table(&["rpy", "quaternion", "free"])?;
        tool_pose(field, Goal::To, (world, poses))
    });
    ReachTerms {
        robot,
        joints: one_or_several(table.get("joints")).iter().filter_map(joint).collect(),
        orientation,
        targets: table
            .get("targets")
            .map_or(usual.targets, |own| one_or_several(Some(own)).iter().enumerate().filter_map(target).collect()),
        cells,
        base: [("x", Kind::Length), ("y", Kind::Length), ("z", Kind::Length), ("yaw", Kind::Angle)].map(range),
    }
}
