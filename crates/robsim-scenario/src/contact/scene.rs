//! The scene that a world makes, with what its grippers hold.

use std::path::PathBuf;

use robsim_base::Pose;
use robsim_collision::{Collider, Solid, Solids};
use robsim_model::{ClosureKind, Geometry, JointKind, Material, MeshUse};
use robsim_physics::{Body, Scene, Seat, Tie};

use super::holds::Hold;
use super::{FLOOR, Job};
use crate::World;

/// Of a latch that states none, while it is not part of its tool.
const LATCH_STIFFNESS: [f64; 2] = [1e7, 1e5];

fn cache_folder() -> Option<PathBuf> {
    let named = |name| std::env::var_os(name).filter(|own| !own.is_empty()).map(PathBuf::from);
    let shared = || named("XDG_CACHE_HOME").or(named("LOCALAPPDATA")).or(named("HOME").map(|own| own.join(".cache")));
    named("ROBSIM_CACHE").or_else(|| Some(shared()?.join("robsim")))
}

/// Whether each link can be moved by what it touches, or against it.
fn moving_links(world: &World) -> Vec<bool> {
    let mut moves: Vec<bool> = Vec::new();
    for robot in &world.robots {
        for link in &world.links[robot.arm.links.clone()] {
            let is_loose = link.joint.kind != JointKind::Fixed || link.parent.is_some_and(|parent| moves[parent]);
            moves.push(is_loose && !world.is_guided(robot));
        }
    }
    moves.resize(world.links.len(), true);
    moves
}

pub(crate) fn colliders(world: &World) -> (Vec<Collider>, Vec<Material>) {
    let mut solids = Solids::new(cache_folder());
    let floor = world
        .touching
        .floor
        .map(|own| (Collider { body: FLOOR, x_body_solid: Pose::identity(), solid: Solid::floor() }, own));
    let objects = world
        .objects
        .iter()
        .map(|own| (&own.collisions[..], if own.is_fixed { MeshUse::Surface } else { MeshUse::Pieces }));
    let links = world.robots.iter().flat_map(|robot| {
        let is_scenery = robot.arm.links.clone().all(|own| world.is_anchored(world.body_of_link(own)));
        // Wheels that nothing can slow would fling whatever they touch.
        let wheels =
            robot.wheeled.iter().filter(|_| world.is_guided(robot)).flat_map(|own| &own.vehicle.chassis.wheels);
        world.links[robot.arm.links.clone()].iter().enumerate().map(move |(index, own)| {
            let shapes = if wheels.clone().any(|own| own.link == index) { &[][..] } else { &own.collisions };
            (shapes, if is_scenery { MeshUse::Surface } else { MeshUse::Pieces })
        })
    });
    let mut all = Vec::from_iter(floor);
    for (body, (geometries, usual)) in (1..).zip(objects.chain(links)) {
        for Geometry { shape, x_link_shape, material, .. } in geometries {
            let own = solids.of(shape, material.mesh_use.unwrap_or(usual));
            all.extend(own.map(|solid| (Collider { body, x_body_solid: *x_link_shape, solid }, *material)));
        }
    }
    all.into_iter().unzip()
}

/// `holds` has an entry for each job, or none at all.
pub(crate) fn scene(world: &World, holds: &[Option<Hold>]) -> Scene {
    let touching = &world.touching;
    let (mut bodies, mut apart_groups) = bodies(world);
    let mut ties: Vec<Tie> = touching.closures.iter().map(|own| own.1.clone()).chain(clamps(world)).collect();
    let mut carried = world.links.len()..;
    let mut grips: Vec<_> = touching.jobs.iter().zip(holds).collect();
    grips.sort_by_key(|own| if let Job::Grip { body, .. } = own.0 { *body } else { 0 });
    for (job, hold) in grips {
        let (&Job::Grip { robot, body }, Some(hold)) = (job, hold) else { continue };
        let tool = world.body_of_link(world.robots[robot].arm.tool);
        match *hold {
            Hold::Carried(_) => {
                bodies[body] = Body { seat: Seat::Link(carried.next().unwrap_or(0)), ..bodies[tool].clone() }
            }
            Hold::Latched { x_body_tool, stiffness } => {
                let (frames, stiffness) = ([Pose::identity(), x_body_tool], stiffness.unwrap_or(LATCH_STIFFNESS));
                ties.push(Tie { kind: ClosureKind::Fixed, bodies: [tool, body], frames, stiffness, bolts: Vec::new() });
            }
            Hold::Squeezed { .. } | Hold::Turning => {}
        }
    }
    let joined = ties.iter().filter(|own| own.bolts.is_empty() && !own.bodies.contains(&FLOOR));
    apart_groups.extend(joined.map(|own| own.bodies.map(|body| bodies[body].group)));

    // A link that nothing can act on need not be followed.
    let mut is_involved = vec![false; bodies.len()];
    let tools =
        touching.jobs.iter().map(|(Job::Grip { robot, .. } | Job::Turn { robot, .. })| world.robots[*robot].arm.tool);
    let solid = touching.colliders.iter().map(|own| own.body).chain(touching.bolts.iter().map(|own| own.bolt.body));
    let all = solid.chain(ties.iter().flat_map(|own| own.bodies)).chain(tools.map(|own| world.body_of_link(own)));
    all.for_each(|body| is_involved[body] = true);
    let idle = bodies.iter_mut().zip(is_involved).skip(world.body_of_link(0)).filter(|own| !own.1);
    idle.for_each(|(own, _)| own.seat = Seat::Fixed(Pose::identity()));
    Scene {
        bodies,
        colliders: touching.colliders.clone(),
        materials: touching.materials.clone(),
        usual: touching.usual,
        apart_groups: in_order(apart_groups),
        apart_bodies: in_order(touching.exclusions.clone()),
        masses: world.objects.iter().map(|own| own.mass).collect(),
        ties,
        bolts: touching.bolts.iter().map(|own| own.bolt.clone()).collect(),
        gravity: world.gravity,
    }
}

fn in_order(mut pairs: Vec<[usize; 2]>) -> Vec<[usize; 2]> {
    pairs.iter_mut().for_each(|own| own.sort_unstable());
    pairs.sort_unstable();
    pairs
}

/// A group is what no joint parts. It also gives the groups that are next to each other, but for any with no shape.
fn bodies(world: &World) -> (Vec<Body>, Vec<[usize; 2]>) {
    let still = |group, pose| Body { seat: Seat::Fixed(pose), moves: false, group, family: None };
    let object = |(index, own): (usize, &crate::world::Object)| match own.is_fixed {
        true => still(index + 1, own.start),
        false => Body { seat: Seat::Loose(index), moves: true, group: index + 1, family: None },
    };
    let mut all: Vec<Body> =
        [still(FLOOR, Pose::identity())].into_iter().chain(world.objects.iter().enumerate().map(object)).collect();
    let mut above = vec![None; world.body_count()];
    for ((index, link), moves) in world.links.iter().enumerate().zip(moving_links(world)) {
        let carrier = link.parent.map(|parent| all[world.body_of_link(parent)].group);
        let group = carrier.filter(|_| link.joint.kind == JointKind::Fixed || link.joint.internal.is_some());
        above[all.len()] = carrier.filter(|_| link.joint.kind != JointKind::Free);
        let owner = world.robots.partition_point(|own| own.arm.links.end <= index);
        let family = world.robots.get(owner).filter(|own| !own.touches_itself).map(|_| owner);
        all.push(Body { seat: Seat::Link(index), moves, group: group.unwrap_or(all.len()), family });
    }
    let mut has_shape = vec![false; all.len()];
    world.touching.colliders.iter().for_each(|own| has_shape[all[own.body].group] = true);
    let neighbour = |group: usize| {
        Some([group, std::iter::successors(above[group], |&own| above[own]).find(|&own| has_shape[own])?])
    };
    (all, (0..has_shape.len()).filter(|&group| has_shape[group]).filter_map(neighbour).collect())
}

/// A tie for each object that bolts hold to one thing, at the first of them.
fn clamps(world: &World) -> Vec<Tie> {
    let mut ties: Vec<Tie> = Vec::new();
    for (index, own) in world.touching.bolts.iter().enumerate() {
        let Some((object, x_object_head)) = own.holds else { continue };
        let (bodies, frames) = ([own.bolt.body, object + 1], [own.bolt.x_body_head, x_object_head]);
        match ties.iter_mut().find(|tie| tie.bodies == bodies) {
            Some(tie) => tie.bolts.push(index),
            None => {
                let stiffness = [own.bolt.stiffness, own.bolt.stiffness * (5.0 * own.bolt.diameter).powi(2)];
                ties.push(Tie { kind: ClosureKind::Fixed, bodies, frames, stiffness, bolts: vec![index] });
            }
        }
    }
    ties
}
