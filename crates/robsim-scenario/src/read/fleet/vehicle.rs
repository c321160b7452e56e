//! A robot's `vehicle` and its `autonomy`.

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, limits, position_of, suggest};
use robsim_collision::{Caster, Solids};
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::hierarchy::{Autonomy, CELL, Level};
use robsim_mobility::sensors::Sense;
use robsim_mobility::{Battery, Physics, Vehicle};
use robsim_model::{Bounds, MeshUse, Robot, Shape};
use robsim_sim::Time;

use super::chassis::Frames;
use super::{devices, share, word};

pub(super) const PHYSICS: [(&str, Physics); 2] = [("contact", Physics::Contact), ("kinematic", Physics::Kinematic)];

const KEYS: [&str; 13] = [
    "steering",
    "physics",
    "wheels",
    "head",
    "wheel_radius",
    "speed",
    "acceleration",
    "climbs",
    "slope",
    "battery",
    "headlight",
    "start",
    "usarsim",
];

/// `own` is the robot's table, and `usual` the physics of a vehicle that states none.
pub(in crate::read) fn read(own: &Table, robot: &Robot, usual: Physics, step: Time) -> Option<Vehicle> {
    let (table, frames) = (own.get("vehicle")?.table(&KEYS)?, Frames::new(robot));
    let names = table.read("usarsim", |own| own.table(&["class", "head", "dimensions"]));
    let alias = |key, usual: &str| names.as_ref().and_then(|own| own.read(key, word)).unwrap_or(usual.into());
    let chassis = frames.chassis(&table)?;
    let head = frames.head(&table, &chassis, alias("head", "Head"))?;
    let devices = devices::read(own, &frames, &head, step);
    let (mut solids, Bounds { mut lower, upper }) = (Solids::new(None), chassis.bounds);
    let shape = Caster::new(
        frames
            .shapes(|_| true)
            .iter()
            .filter_map(|own| Some((solids.of(&own.shape, MeshUse::Surface)?, own.x_link_shape))),
    );
    let dimensions =
        names.as_ref().and_then(|own| own.read("dimensions", |own| own.vector(Kind::Length))).unwrap_or(upper - lower);
    lower.z = (chassis.climbs - chassis.ride).min(upper.z - 0.01);
    let mut vehicle = Vehicle {
        class: alias("class", "Robot"),
        physics: table.read("physics", |own| own.choice(&PHYSICS)).unwrap_or(usual),
        hull: (solids.of(&Shape::Box { size: upper - lower }, MeshUse::Hull)?, Pose::at((upper + lower) * 0.5)),
        reach: upper.max(-lower).norm(),
        chassis,
        head,
        mass: robot.mass(),
        center: frames.center_of_mass(),
        dimensions,
        battery: table.get("battery").filter(|own| !own.is("none")).and_then(|own| battery(&own)),
        devices,
        autonomy: None,
        has_light_on: table.read("headlight", Field::flag).unwrap_or(false),
        shape: Arc::new(shape),
        outages: Vec::new(),
        blackouts: Vec::new(),
    };
    vehicle.autonomy = own.get("autonomy").filter(|own| !own.is("none")).and_then(|own| autonomy(&own, &vehicle));
    Some(vehicle)
}

fn battery(field: &Field) -> Option<Battery> {
    let table = if field.is_table() {
        Some(field.table(&["capacity", "idle", "efficiency", "rolling_resistance"])?)
    } else {
        None
    };
    let capacity =
        table.as_ref().map_or(Some(*field), |own| own.require("capacity", "\"250 Wh\""))?.positive(Kind::Energy)?;
    let key = |key| table.as_ref().and_then(|own| own.get(key));
    Some(Battery {
        capacity,
        idle: key("idle").and_then(|own| own.non_negative(Kind::Power)).unwrap_or(20.0),
        efficiency: key("efficiency").and_then(|own| own.positive(Kind::Number).and(share(&own))).unwrap_or(0.6),
        rolling: key("rolling_resistance").and_then(|own| share(&own)).unwrap_or(0.03),
    })
}

fn autonomy(field: &Field, Vehicle { chassis, devices, .. }: &Vehicle) -> Option<Autonomy> {
    let keys =
        ["level", "pose", "scanner", "eye", "speed", "turn_rate", "cutoff", "margin", "map_size", "search_range"];
    let table = if field.is_table() { Some(field.table(&keys)?) } else { None };
    let key = |key| table.as_ref().and_then(|own| own.get(key));
    let level = if field.is_table() { key("level") } else { Some(*field) };
    let level = level.map_or(Some(Level::Vehicle), |own| own.choice(&Level::NAMES[..3]))?;
    let first = |is: fn(&Sense) -> bool| devices.iter().position(|own| is(&own.sense));
    let named = |name: &'static str, fits: fn(&Sense) -> bool| {
        let (own, all) = (key(name)?, || devices.iter().map(|own| own.name.as_str()));
        let (text, fitting) = (own.text()?, devices.iter().filter(|own| fits(&own.sense)).map(|own| own.name.as_str()));
        let fault = || {
            Diagnostic::error(format!("`{text}` is no sensor that can be its `{name}`")).remedy(suggest(text, fitting))
        };
        own.take(position_of(text, all()).filter(|&own| fits(&devices[own].sense)).ok_or_else(fault))
    };
    let pose = named("pose", |own| matches!(own, Sense::Odometry | Sense::Ins | Sense::Truth))
        .or(first(|own| matches!(own, Sense::Odometry)))
        .or(first(|own| matches!(own, Sense::Ins)))
        .or(first(|own| matches!(own, Sense::Truth)))
        .or_else(|| {
            field.refuse(Diagnostic::error("autonomy needs a sensor of the type `odometry`, `ins` or `ground_truth`"))
        })?;
    let is_scanner: fn(&Sense) -> bool = |own| matches!(own, Sense::Scanner { .. });
    let (scanner, eye) = (
        named("scanner", is_scanner).or(first(is_scanner)),
        named("eye", |own| own.view().is_some()).or(Vehicle::eye(devices)),
    );
    if level == Level::Vehicle && scanner.is_none() && !field.faults().has_errors() {
        field.note(Diagnostic::error("the vehicle level needs a sensor of the type `scanner` to map with"));
    }
    let figure = |name, kind| key(name).and_then(|own| own.positive(kind));
    let sight = eye.and_then(|own| devices[own].sense.view()).map_or(0.0, |own| own.1);
    let map_cells = (figure("map_size", Kind::Length).unwrap_or(10.0) / CELL).round();
    if !(20.0..=limits::MAP_CELLS.isqrt() as f64).contains(&map_cells) {
        return key("map_size")?
            .refuse(Diagnostic::error(format!("`map_size` is from 2 to {} m", limits::MAP_CELLS.isqrt() / 10)));
    }
    Some(Autonomy {
        level,
        pose,
        scanner,
        eye,
        speed: figure("speed", Kind::Speed).unwrap_or(0.8 * chassis.top_speed().min(1.5)).min(chassis.top_speed()),
        turn_rate: figure("turn_rate", Kind::AngularSpeed).unwrap_or(1.2),
        cutoff: figure("cutoff", Kind::Angle).unwrap_or(45f64.to_radians()),
        margin: key("margin").and_then(|own| own.non_negative(Kind::Length)).unwrap_or(0.04),
        map_cells: map_cells as usize,
        search_range: figure("search_range", Kind::Length).unwrap_or(3f64.min(0.6 * sight)).min(sight),
    })
}
