//! `[world]`, `[objects.NAME]` and `[forces.NAME]`: what is around the robots.

use robsim_base::units::{ABSOLUTE_ZERO, Kind};
use robsim_base::{Diagnostic, Pose, Vec3, position_of};
use robsim_dynamics::{Load, Twist, Wrench};
use robsim_formats::MeshCache;
use robsim_formats::robot_toml::{contact, link, parts};
use robsim_formats::toml_file::{Field, Table};
use robsim_model::{Geometry, MassProperties, Material, Motor, Shape};
use robsim_sim::Time;

use super::robots::Crew;
use super::{Names, window};
use crate::contact::Touching;
use crate::world::{Force, Object, World};

/// Gravity, the temperature, and the floor with what contacts are like.
pub(super) fn conditions(top: &Table, needs_ground: bool) -> (Vec3, f64, Touching) {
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
    let table = top.read("world", |field| field.table(&["gravity", "temperature", "floor", "contact"]));
    let gravity = table.as_ref().and_then(|table| table.read("gravity", read)).unwrap_or(downwards(PLACES[0].1));
    let material = |field: &Field| Some(contact::material(&field.table(&contact::MATERIAL_KEYS[..3])?));
    let floor = |field: &Field| if field.is_table() { material(field) } else { field.flag()?.then(Material::default) };
    let touching = Touching {
        floor: table
            .as_ref()
            .and_then(|table| table.get("floor"))
            .map_or(needs_ground.then(Material::default), |own| floor(&own)),
        usual: table.as_ref().and_then(|table| table.read("contact", material)).unwrap_or_default(),
        ..Touching::default()
    };
    (gravity, table.and_then(|table| table.read("temperature", temperature)).unwrap_or(Motor::COLD), touching)
}

/// A faulty object is kept as a stand-in, so that the steps and checks that name it raise no second fault.
pub(super) fn objects(top: &Table, names: &mut Names, meshes: &mut MeshCache) -> Vec<Object> {
    names.claim_all(top, "objects").iter().filter_map(|(field, _)| object(field, meshes)).collect()
}

/// Its mass, what is drawn, and what collides.
pub(super) fn body(table: &Table, meshes: &mut MeshCache) -> (MassProperties, Vec<Geometry>, Vec<Geometry>) {
    let (mut mass, mut visuals, mut collisions) = (MassProperties::default(), Vec::new(), Vec::new());
    if table.at_most_one(&["shape", "shapes"]).is_none_or(|own| own.0 == "shape") {
        let shape = table.require("shape", "{ box = [\"10 cm\", \"10 cm\", \"10 cm\"] }");
        let shape = shape.and_then(|field| parts::shape(&field.table(&parts::SHAPE_KEYS)?, meshes, true));
        visuals.push(Geometry::new(shape.unwrap_or(Shape::Sphere { radius: 1.0 }), Pose::identity(), None));
        collisions.clone_from(&visuals);
    }
    link::apply(table, link::Body { mass: &mut mass, visuals: &mut visuals, collisions: &mut collisions }, meshes);
    let color = table.read("color", parts::color);
    visuals.iter_mut().for_each(|own| own.color = own.color.or(color));
    (mass, visuals, collisions)
}

fn object(field: &Field, meshes: &mut MeshCache) -> Option<Object> {
    const KEYS: [&str; 14] = [
        "telemetry",
        "shape",
        "shapes",
        "mass",
        "density",
        "center",
        "inertia",
        "position",
        "rpy",
        "quaternion",
        "velocity",
        "angular_velocity",
        "color",
        "fixed",
    ];
    let table = field.table(&[&KEYS[..], &contact::MATERIAL_KEYS].concat())?;
    let (is_fixed, mut own) = (table.read("fixed", Field::flag).unwrap_or(false), Default::default());
    let is_sound = field.faults().unless_any(|| {
        own = body(&table, meshes);
        Some(())
    });
    let (mass, visuals, collisions) = own;
    let [least, _, most] = mass.principal_moments();
    if !is_fixed && is_sound.is_some() && !(mass.mass > 0.0 && least > 1e-12 * most) {
        let fault = Diagnostic::error(format!(
            "`{}` can move, so it needs a `mass`, and inertia about every axis",
            field.key()
        ));
        field.note(fault.remedy("add mass = \"1 kg\" or, for scenery, fixed = true"));
    }
    let [linear, angular] = [("velocity", Kind::Speed), ("angular_velocity", Kind::AngularSpeed)].map(|(key, kind)| {
        let fault = || Diagnostic::error(format!("a fixed object has no `{key}`"));
        table.read(key, |field| if is_fixed { field.refuse(fault()) } else { field.vector(kind) }).unwrap_or_default()
    });
    let (name, start) = (field.key().to_owned(), parts::pose(&table));
    Some(Object { name, visuals, collisions, mass, start, velocity: Twist { linear, angular }, is_fixed })
}

/// Those on links, and those on objects.
pub(super) fn forces(top: &Table, (crew, objects): (&Crew, &[Object]), names: &mut Names) -> [Vec<Force>; 2] {
    let robots = crew.members.iter().map(|member| member.arm.name.clone());
    let robots: Vec<String> = robots.chain(objects.iter().map(|own| own.name.clone())).collect();
    let read = |(field, _): (Field, _)| {
        let table = field.table(&["on", "force", "torque", "point", "axes", "from", "until"])?;
        let vector = |key, kind| table.read(key, |field| field.vector(kind)).unwrap_or_default();
        let on = table.require("on", "\"arm/flange\"")?;
        let object = position_of(on.text()?, objects.iter().map(|own| own.name.as_str()));
        if object.is_some_and(|own| objects[own].is_fixed) {
            on.note(Diagnostic::error("this object is fixed, so no force moves it"));
        }
        let load = Load {
            link: object
                .or_else(|| crew.find_link(&on, &robots, |arm| arm.tool, vector("point", Kind::Length)))
                .unwrap_or(0),
            point: vector("point", Kind::Length),
            wrench: Wrench { force: vector("force", Kind::Force), torque: vector("torque", Kind::Torque) },
            in_world_axes: table
                .read("axes", |field| field.choice(&[("world", true), ("link", false)]))
                .unwrap_or(true),
        };
        Some((object.is_some(), Force { name: field.key().to_owned(), load, window: window(&table) }))
    };
    let mut both = [Vec::new(), Vec::new()];
    names
        .claim_all(top, "forces")
        .into_iter()
        .filter_map(read)
        .for_each(|(is_push, own)| both[usize::from(is_push)].push(own));
    both
}

/// Forces that no step would see, and free bases that would simply fall.
pub(super) fn warn_of_surprises(top: &Table, world: &World, step: Time, duration: Time) {
    let fields = top.get("forces").filter(Field::is_table).and_then(|field| field.entries()).unwrap_or_default();
    for force in world.forces.iter().chain(&world.pushes).filter(|_| duration > Time::ZERO) {
        let Some((field, _)) = fields.iter().find(|own| own.0.key() == force.name) else { continue };
        if force.window.from > duration {
            field.note(Diagnostic::warning(format!("`{}` starts after the run has ended", force.name)));
        } else if force.window.until.is_some_and(|until| until - force.window.from < step) {
            let cause = format!("`{}` lasts less than one time step, so it is missed or stretched", force.name);
            field.note(Diagnostic::warning(cause).remedy("shorten `step`"));
        }
    }
    let is_ground =
        world.touching.floor.is_some() || world.objects.iter().any(|own| own.is_fixed) || !world.robots.is_empty();
    if !is_ground
        && !world.objects.is_empty()
        && world.touching.closures.is_empty()
        && top.get("world").is_none()
        && duration > Time::ZERO
    {
        let fault = Diagnostic::warning("there is nothing to stand on, so the objects fall for ever");
        top.whole().faults().push(fault.remedy("add world.floor = true, or state world.gravity"));
    }
    if let Some(robot) = world.robots.iter().find(|robot| {
        world.is_flyer(robot) && world.touching.floor.is_none() && top.get("world").is_none() && duration > Time::ZERO
    }) {
        let cause =
            format!("nothing holds the free base of `{}`, so it falls and its joints feel no weight", robot.arm.name);
        top.whole()
            .faults()
            .push(Diagnostic::warning(cause).remedy("say what is meant: world.gravity = \"zero\", or \"earth\""));
    }
}
