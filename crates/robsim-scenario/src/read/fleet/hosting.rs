//! `[usarsim]`: the robots that clients can ask for, and how pictures go to them.

use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_formats::MeshCache;
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::Physics;
use robsim_model::JointKind;
use robsim_sim::Time;

use super::vehicle::PHYSICS;
use crate::cameras::scenery;
use crate::contact::colliders;
use crate::read::robots::{self, Origin};
use crate::wiring::Wiring;
use crate::{Catalogue, Hosting, World};

const IMAGES: [(&str, u8); 6] = [("raw", 0), ("best", 1), ("good", 2), ("fair", 3), ("poor", 4), ("worst", 5)];

pub(in crate::read) fn read(
    top: &Table,
    origin: &mut Origin,
    (meshes, catalogue): (&mut MeshCache, &Catalogue),
    step: Time,
) -> Option<Hosting> {
    let table = top.get("usarsim")?.table(&["classes", "physics", "images", "first_image", "patience"])?;
    let physics = table.read("physics", |own| own.choice(&PHYSICS)).unwrap_or(Physics::Kinematic);
    let class = |(field, _): &(Field, _)| {
        let crew = robots::alone(field, origin, (&mut *meshes, catalogue), physics, step)?;
        let mut world = World { links: crew.links, robots: crew.members, ..World::default() };
        let is_plain = |own: &robsim_model::Link| {
            !own.joint.drive.has_motor_side() && own.joint.drive.controller.is_none() && own.joint.internal.is_none()
        };
        let is_one_body = world.links[1..].iter().all(|own| own.joint.kind != JointKind::Free);
        let is_simple = world.links.iter().all(is_plain)
            && is_one_body
            && crew.sensors.is_empty()
            && crew.models[0].closures.is_empty();
        let Some(own) = world.robots[0].wheeled.as_mut().filter(|own| is_simple && own.vehicle.autonomy.is_none())
        else {
            let cause = "a class is a `vehicle` with rigid links, ideal actuators, a vehicle's kinds of sensors, and no `autonomy`";
            return field.refuse(Diagnostic::error(cause));
        };
        Arc::make_mut(&mut own.vehicle).class = field.key().into();
        (world.touching.colliders, world.touching.materials) = colliders(&world);
        world.optics.scenery = Arc::new(scenery(&world));
        Some(world)
    };
    let classes: Vec<World> = table
        .read("classes", Field::entries)
        .unwrap_or_default()
        .iter()
        .filter(|own| !own.0.is("none"))
        .filter_map(class)
        .collect();
    Some(Hosting {
        berth: classes.iter().map(Wiring::berth_for).max().unwrap_or(0),
        classes,
        image_type: table.read("images", |own| own.choice(&IMAGES)).unwrap_or(2),
        sends_first_image: table.read("first_image", Field::flag).unwrap_or(false),
        patience: table.read("patience", crate::read::time).map_or(10.0, Time::seconds),
    })
}
