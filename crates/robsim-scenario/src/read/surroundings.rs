//! `[world]`, `[objects.NAME]` and `[forces.NAME]`: what is around the robots.

use robsim_base::units::{ABSOLUTE_ZERO, Kind};
use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_dynamics::{Load, Wrench};
use robsim_formats::MeshCache;
use robsim_formats::robot_toml::{link, parts};
use robsim_formats::toml_file::{Field, Table};
use robsim_model::{Geometry, JointKind, MassProperties, Motor, Shape};
use robsim_sim::Time;

use super::robots::Crew;
use super::{Names, window};
use crate::world::{Force, Object, World};

/// Gravity, and the temperature.
pub(super) fn conditions(top: &Table) -> (Vec3, f64) {
    const PLACES: [(&str, f64); 4] = [("earth", 9.81), ("moon", 1.62), ("mars", 3.71), ("zero", 0.0)];
    let downwards = |size: f64| Vec3::new(0.0, 0.0, 0.0 - size);
    let read = |field: &Field| match field.is_list() {
        true => field.vector(Kind::Acceleration),
        false if field.is_text() && field.text()?.starts_with(char::is_alphabetic) => {
            field.choice(&PLACES).map(downwards)
        }
        false => field.non_negative(Kind::Acceleration).map(downwards),
    };
    let temperature = |field: &Field| match field.quantity(Kind::Temperature)? {
        value if (ABSOLUTE_ZERO..1000.0).contains(&value) => Some(value),
        _ => field.refuse(Diagnostic::error("`temperature` must be from absolute zero to 1000 °C")),
    };
    let table = top.read("world", |field| field.table(&["gravity", "temperature"]));
    let gravity = table.as_ref().and_then(|table| table.read("gravity", read)).unwrap_or(downwards(PLACES[0].1));
    (gravity, table.and_then(|table| table.read("temperature", temperature)).unwrap_or(Motor::COLD))
}

/// A faulty object is kept as a stand-in, so that the steps and checks that name it raise no second fault.
pub(super) fn objects(top: &Table, names: &mut Names, meshes: &mut MeshCache) -> Vec<Object> {
    let read = |(field, _): (Field, _)| {
        let table = field.table(&[
            "shape",
            "mass",
            "density",
            "center",
            "inertia",
            "position",
            "rpy",
            "quaternion",
            "color",
            "fixed",
        ])?;
        let shape = table.require("shape", "{ box = [\"10 cm\", \"10 cm\", \"10 cm\"] }");
        let shape = shape
            .and_then(|field| parts::shape(&field.table(&parts::SHAPE_KEYS)?, meshes, true))
            .unwrap_or(Shape::Sphere { radius: 1.0 });
        let is_fixed = table.read("fixed", Field::flag).unwrap_or(false);
        if !is_fixed && table.get("density").is_none() {
            table.require("mass", "\"1 kg\"");
        }
        let geometry = Geometry { shape, x_link_shape: Pose::identity(), color: table.read("color", parts::color) };
        let mut mass = MassProperties::default();
        link::apply(
            &table,
            link::Body { mass: &mut mass, visuals: &mut Vec::new(), collisions: &mut vec![geometry.clone()] },
            meshes,
        );
        Some(Object { name: field.key().to_owned(), geometry, mass, start: parts::pose(&table), is_fixed })
    };
    names.claim_all(top, "objects").into_iter().filter_map(read).collect()
}

pub(super) fn forces(top: &Table, crew: &Crew, names: &mut Names) -> Vec<Force> {
    let robots: Vec<String> = crew.members.iter().map(|member| member.arm.name.clone()).collect();
    let read = |(field, _): (Field, _)| {
        let table = field.table(&["on", "force", "torque", "point", "axes", "from", "until"])?;
        let vector = |key, kind| table.read(key, |field| field.vector(kind)).unwrap_or_default();
        let load = Load {
            link: table
                .require("on", "\"arm/flange\"")
                .and_then(|on| crew.find_link(&on, &robots, |arm| arm.tool, vector("point", Kind::Length)))
                .unwrap_or(0),
            point: vector("point", Kind::Length),
            wrench: Wrench { force: vector("force", Kind::Force), torque: vector("torque", Kind::Torque) },
            in_world_axes: table
                .read("axes", |field| field.choice(&[("world", true), ("link", false)]))
                .unwrap_or(true),
        };
        Some(Force { name: field.key().to_owned(), load, window: window(&table) })
    };
    names.claim_all(top, "forces").into_iter().filter_map(read).collect()
}

/// Forces that no step would see, and free bases that would simply fall.
pub(super) fn warn_of_surprises(top: &Table, world: &World, step: Time, duration: Time) {
    let fields = top.get("forces").filter(Field::is_table).and_then(|field| field.entries()).unwrap_or_default();
    for (force, (field, _)) in world.forces.iter().zip(fields).filter(|_| duration > Time::ZERO) {
        if force.window.from > duration {
            field.note(Diagnostic::warning(format!("`{}` starts after the run has ended", force.name)));
        } else if force.window.until.is_some_and(|until| until - force.window.from < step) {
            let cause = format!("`{}` lasts less than one time step, so it is missed or stretched", force.name);
            field.note(Diagnostic::warning(cause).remedy("shorten `step`"));
        }
    }
    let is_free = |link: usize| world.links[link].joint.kind == JointKind::Free;
    if let Some(robot) = world
        .robots
        .iter()
        .find(|robot| is_free(robot.arm.links.start) && top.get("world").is_none() && duration > Time::ZERO)
    {
        let cause =
            format!("nothing holds the free base of `{}`, so it falls and its joints feel no weight", robot.arm.name);
        top.whole()
            .faults()
            .push(Diagnostic::warning(cause).remedy("say what is meant: world.gravity = \"zero\", or \"earth\""));
    }
}
