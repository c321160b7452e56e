//! Contact: `[closures]`, `[bolts]` and `[pairs]`, what may not touch, and what overlaps at the start.

mod bolts;
pub(super) mod gripper;

use robsim_base::display::{count, seconds};
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose};
use robsim_formats::robot_toml::contact::{closure, two_names};
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::task::Rehearsal;
use robsim_model::{Closure, Link, MeshUse, coordinate_starts};
use robsim_motion::link_poses;
use robsim_physics::{Tie, USUAL_STIFFNESS};
use robsim_sim::Time;

use super::Names;
use super::robots::Crew;
use crate::World;
use crate::contact::workcell::overlaps;
use crate::contact::{Pair, assembly, scene};

/// The one body that `field` names. A robot stands for its base.
pub(super) fn body(field: &Field, world: &World) -> Option<usize> {
    Some(field.take(world.find_bodies(field.text()?))?.start)
}

/// All that does not depend on the task.
pub(super) fn read(top: &Table, world: &mut World, crew: &Crew, names: &mut Names) {
    let poses = world.body_poses(link_poses(&world.links, &crew.q).into_iter());
    let drawn = world.body_poses(link_poses(&world.links, &drawn_pose(&world.links, &crew.q)).into_iter());
    for (member, model) in crew.members.iter().zip(&crew.models) {
        let first = world.body_of_link(member.arm.links.start);
        world.touching.exclusions.extend(model.exclusions.iter().map(|own| own.map(|link| first + link)));
        for own in &model.closures {
            let tie = tie(world, own, own.links.map(|link| first + link), &drawn);
            world.touching.closures.push((format!("{}/closures/{}", member.arm.name, own.name), tie));
        }
    }
    for (field, _) in names.claim_all(top, "closures") {
        let read = closure(&field)
            .and_then(|(own, [a, b])| Some(tie(world, &own, [body(&a, world)?, body(&b, world)?], &poses)));
        world.touching.closures.extend(read.map(|tie| (field.key().to_owned(), tie)));
    }
    for (field, _) in names.claim_all(top, "bolts") {
        let bolt = bolts::read(&field, world, &poses);
        world.touching.bolts.extend(bolt);
    }
    let sides = |field: &Field, world: &World| {
        let [a, b] = two_names(field)?.map(|own| own.take(world.find_solids(own.text()?)));
        Some([a?, b?])
    };
    for (field, _) in names.claim_all(top, "pairs") {
        let sides =
            field.table(&["between"]).and_then(|own| sides(&own.require("between", "[\"arm\", \"table\"]")?, world));
        world.touching.pairs.extend(sides.map(|sides| Pair { name: field.key().into(), sides }));
    }
    for [first, second] in top.items("exclusions").iter().filter_map(|field| sides(field, world)).collect::<Vec<_>>() {
        world.touching.exclusions.extend(first.flat_map(|a| second.clone().map(move |b| [a, b])));
    }
}

/// `q` with each joint where its robot's file starts it.
fn drawn_pose(links: &[Link], q: &[f64]) -> Vec<f64> {
    let mut q = q.to_vec();
    let axes = links.iter().zip(coordinate_starts(links)).filter(|own| own.0.joint.is_axis());
    axes.for_each(|(link, start)| q[start.0] = link.joint.start);
    q
}

fn tie(world: &World, closure: &Closure, bodies: [usize; 2], poses: &[Pose]) -> Tie {
    let mut second = poses[bodies[1]].inverse() * poses[bodies[0]] * closure.x_first_joint;
    second.position = closure.second_point.unwrap_or(second.position);
    let mass = |body: usize| match (world.object_of_body(body), world.link_of_body(body)) {
        (Some(object), _) => world.objects[object].mass.mass,
        (_, Some(link)) => world
            .robots
            .iter()
            .filter(|own| own.arm.links.contains(&link))
            .flat_map(|own| &world.links[own.arm.links.clone()])
            .map(|own| own.mass.mass)
            .sum(),
        _ => 0.0,
    };
    let stiffness =
        Tie::rigid(mass(bodies[0]).max(mass(bodies[1])).max(1e-3), closure.x_first_joint.position.norm().max(0.1));
    Tie { kind: closure.kind, bodies, frames: [closure.x_first_joint, second], stiffness, bolts: Vec::new() }
}

/// Closes the chains, and with `is_run` finds what would go wrong in the first step.
pub(super) fn settle_start(
    top: &Table,
    world: &mut World,
    (crew, plan): (&Crew, &mut Rehearsal),
    (step, is_run): (Time, bool),
) {
    let field = |key| top.get(key).or(top.get("robots")).unwrap_or(top.whole());
    if !world.touching.closures.is_empty() {
        let (drawn, start) = (drawn_pose(&world.links, &plan.start.q), (&mut plan.start.q[..], &mut plan.start_v[..]));
        if let Err((index, fault)) = assembly::assemble(world, (&crew.stated, &drawn), start) {
            field("closures").note(Diagnostic {
                cause: format!("`{}`: {}", world.touching.closures[index].0, fault.cause),
                ..fault
            });
        }
    }
    let (scene, touching) = (scene(world, &[]), &world.touching);
    let mut owned = touching.colliders.iter().zip(&touching.materials);
    if let Some((own, _)) = owned
        .clone()
        .find(|(own, material)| material.mesh_use == Some(MeshUse::Surface) && scene.bodies[own.body].moves)
    {
        let fault =
            Diagnostic::error(format!("`{}` moves, so it cannot collide as a `surface`", world.body_name(own.body)));
        field("objects").note(fault.remedy("use \"pieces\" or \"hull\""));
    }
    let longest_step =
        |own: &robsim_model::Material| Some(own.damping? / own.or(touching.usual).stiffness.unwrap_or(USUAL_STIFFNESS));
    if let Some(longest) =
        owned.find_map(|own| longest_step(&own.1.or(touching.usual)).filter(|&own| own < 0.99 * step.seconds()))
    {
        let cause = format!(
            "a contact's damping is at least its stiffness times the step of {}, which is more than is stated",
            seconds(step.seconds())
        );
        let remedy = if longest > 0.0 {
            format!("set `step` to {} or less", Kind::Time.show(longest))
        } else {
            "shorten `step`".into()
        };
        top.get("step").unwrap_or(field("objects")).note(Diagnostic::warning(cause).remedy(remedy));
    }
    let overlaps = if is_run {
        overlaps(&scene, world.body_poses(link_poses(&world.links, &plan.start.q).into_iter()), |a, b| {
            scene.may_touch(a, b)
        })
    } else {
        Vec::new()
    };
    let is_own = |own: &([usize; 2], f64)| own.0.map(|body| world.link_of_body(body).map(|link| world.owner(link)));
    let (own, others): (Vec<_>, Vec<_>) =
        overlaps.into_iter().partition(|own| matches!(is_own(own), [Some(a), Some(b)] if a == b));
    for (list, key, outcome, remedy) in [
        (&own, "robots", "so they never collide", "list them under `exclusions`"),
        (&others, "objects", "and are not pushed apart", "move them apart, or list them under `exclusions`"),
    ] {
        const NAMED: usize = 6;
        let show = |([a, b], depth): &([usize; 2], f64)| {
            format!("`{}` and `{}` by {}", world.body_name(*a), world.body_name(*b), Kind::Length.show(*depth))
        };
        let more = (list.len() > NAMED).then(|| count(list.len() - NAMED, "more pair"));
        let listed: Vec<String> = list.iter().take(NAMED).map(show).chain(more).collect();
        if !listed.is_empty() {
            field(key).note(
                Diagnostic::warning(format!("these overlap at the start, {outcome}: {}", listed.join("; ")))
                    .remedy(remedy),
            );
        }
    }
    world.touching.exclusions.extend(own.into_iter().map(|own| own.0));
}
