//! The signals of contacts, closures, bolts and pairs.

use robsim_base::units::Kind;
use robsim_sim::{Shape, Signal, SignalTable};

use crate::contact::scene;
use crate::{Hosting, World};

#[derive(Clone, Debug)]
pub(crate) struct TouchSignals {
    pub body: usize,
    /// What their paths start with.
    pub stem: String,
    pub wrench: Signal,
    pub point: Signal,
    pub depth: Signal,
    pub other: Signal,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct ContactSignals {
    /// Of each body that moves and can touch another.
    pub bodies: Vec<TouchSignals>,
    /// Force and gap.
    pub closures: Vec<[Signal; 2]>,
    /// Angle, travel and preload, and then torque.
    pub bolts: Vec<[Signal; 4]>,
    /// Distance, force and normal force.
    pub pairs: Vec<[Signal; 3]>,
    pub unsolved: Option<Signal>,
    /// Private, one for each job.
    pub jobs: Vec<Signal>,
}

impl ContactSignals {
    pub fn new(table: &mut SignalTable, world: &World) -> Self {
        let (scene, touching) = (scene(world, &[]), &world.touching);
        let mut solid: Vec<usize> = touching.colliders.iter().map(|own| own.body).collect();
        solid.dedup();
        let touchable = solid
            .iter()
            .filter(|&&own| scene.bodies[own].moves && solid.iter().any(|&other| scene.may_touch(own, other)));
        let mut add = |stem: &str, part: &str, shape| table.add(format!("{stem}/{part}"), shape);
        let (length, mut signals) = (Shape::Scalar(Kind::Length), Self::default());
        for &body in touchable {
            let of_link = |link: usize| format!("{}/links/{}", world.owner(link), world.links[link].name);
            let stem = world.link_of_body(body).map_or_else(|| world.body_name(body), of_link);
            let (wrench, point) =
                (add(&stem, "contact", Shape::WRENCH), add(&stem, "contact_point", Shape::Vector(Kind::Length)));
            let (depth, other) =
                (add(&stem, "contact_depth", length), add(&stem, "contact_with", Shape::Scalar(Kind::Number)));
            signals.bodies.push(TouchSignals { body, stem, wrench, point, depth, other });
        }
        for (name, _) in &touching.closures {
            signals.closures.push([add(name, "reaction", Shape::WRENCH), add(name, "gap", length)]);
        }
        for own in &touching.bolts {
            let parts =
                [("angle", Kind::Angle), ("travel", Kind::Length), ("preload", Kind::Force), ("torque", Kind::Torque)];
            signals.bolts.push(parts.map(|(part, kind)| add(&own.name, part, Shape::Scalar(kind))));
        }
        for own in &touching.pairs {
            let parts = [
                ("distance", length),
                ("force", Shape::Vector(Kind::Force)),
                ("normal_force", Shape::Scalar(Kind::Force)),
            ];
            signals.pairs.push(parts.map(|(part, shape)| add(&own.name, part, shape)));
        }
        let has_any = !signals.bodies.is_empty()
            || !scene.ties.is_empty()
            || !touching.jobs.is_empty()
            || !world.objects.is_empty();
        let has_stops = world.links.iter().any(|own| own.joint.is_axis() && own.joint.limits.position.is_some());
        let is_all_guided = world.fleet.is_some() && !scene.bodies.iter().any(|own| own.moves);
        let is_awaited = world.hosting().is_some_and(Hosting::has_contact);
        let is_needed = ((has_any || has_stops) && !is_all_guided) || is_awaited || !touching.pairs.is_empty();
        Self { unsolved: is_needed.then(|| add("world", "unsolved_steps", Shape::Scalar(Kind::Number))), ..signals }
    }

    pub fn outputs(&self) -> impl Iterator<Item = Signal> {
        let bodies = self.bodies.iter().flat_map(|own| [own.wrench, own.point, own.depth, own.other]);
        let pairs = self.pairs.iter().flat_map(|own| [own[1], own[2]]);
        bodies.chain(self.closures.iter().map(|own| own[0])).chain(pairs).chain(self.unsolved)
    }

    pub fn state_outputs(&self) -> impl Iterator<Item = Signal> {
        let gaps = self.closures.iter().map(|own| own[1]).chain(self.pairs.iter().map(|own| own[0]));
        gaps.chain(self.bolts.iter().flatten().copied())
    }
}
