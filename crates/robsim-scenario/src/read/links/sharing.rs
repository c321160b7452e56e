//! `federation.share`: the scenario's vehicles as the FOM's `UGV`, and its objects as `Obstacle`.

use robsim_base::{Diagnostic, Vec3, suggest};
use robsim_formats::toml_file::Field;
use robsim_hla::Node;
use robsim_hla::fom::Content;
use robsim_model::{Bounds, Geometry};
use robsim_sim::{Signal, matches};

use super::attributes::Objects;
use crate::links::{Feed, Sent, Taken};

pub(super) fn share(field: &Field, objects: &mut Objects) -> Option<()> {
    let (pattern, world) = (field.text()?, objects.context.world);
    let vehicles: Vec<&str> = world.vehicles().map(|own| &*own.1.arm.name).collect();
    let names = || vehicles.iter().copied().chain(world.objects.iter().map(|own| &*own.name));
    if !names().any(|own| matches(pattern, own)) {
        return field.refuse(
            Diagnostic::error(format!("there is no vehicle or object `{pattern}`")).remedy(suggest(pattern, names())),
        );
    }
    for (index, name) in names().enumerate().filter(|own| matches(pattern, own.1)) {
        let object = objects.named(field, name, if index < vehicles.len() { "UGV" } else { "Obstacle" })?;
        objects.all[object].is_own = Some(true);
        if !std::mem::replace(&mut objects.all[object].is_drawn, true) {
            match index.checked_sub(vehicles.len()) {
                Some(index) => obstacle(field, objects, object, index),
                None => vehicle(field, objects, object, index),
            }?;
        }
    }
    Some(())
}

/// The forward speed and the rate of turning, among a vehicle's commands.
pub(super) fn commands(drive: Signal) -> [Signal; 2] {
    [0, 2].map(|own| Signal { start: drive.start + own, width: 1 })
}

fn vehicle(field: &Field, objects: &mut Objects, object: usize, unit: usize) -> Option<()> {
    for name in ["Position", "Orientation", "Articulation", "BoundingRadius", "Mass", "Readiness"] {
        let attribute = objects.attribute(field, object, name)?;
        objects.send(field, object, Sent { attribute, node: Node::Output, feed: Feed::Vehicle(unit) });
    }
    for (name, signal) in
        ["Speed", "Steering"].into_iter().zip(commands(objects.context.wiring.fleet.units[unit].signals.drive))
    {
        let attribute = objects.attribute(field, object, name)?;
        objects.send(field, object, Sent { attribute, node: Node::Through, feed: Feed::Vehicle(unit) });
        // It is not among those that are fed, since a block of the scenario's may have it. It is then an output.
        let is_owned = objects.ownership(field, object, attribute);
        objects.all[object].taken.push(Taken { attribute, signals: vec![signal], is_owned });
    }
    Some(())
}

fn obstacle(field: &Field, objects: &mut Objects, object: usize, index: usize) -> Option<()> {
    let (own, constant) =
        (&objects.context.world.objects[index], |own: Vec3| Feed::Constant(Content::Numbers(own.to_array().into())));
    let placed = |shape: &Geometry| Geometry { x_link_shape: own.start * shape.x_link_shape, ..shape.clone() };
    let Bounds { lower, upper } =
        Bounds::around(&own.visuals.iter().map(placed).collect::<Vec<_>>()).unwrap_or_default();
    let feeds = match objects.context.wiring.objects[index] {
        Some(signals) => {
            // It may turn any way about its origin.
            let reach = (upper - own.start.position).max(own.start.position - lower).norm();
            [Feed::Signals(vec![signals.position]), constant([reach; 3].into())]
        }
        None => [constant((lower + upper) * 0.5), constant((upper - lower) * 0.5)],
    };
    for (name, feed) in ["Location", "BoundingRadius"].into_iter().zip(feeds) {
        let attribute = objects.attribute(field, object, name)?;
        objects.send(field, object, Sent { attribute, node: Node::Output, feed });
    }
    Some(())
}
