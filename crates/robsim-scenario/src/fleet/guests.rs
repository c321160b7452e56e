//! The robots of USARSim's clients. They come after a scenario's own, so nothing of those is renumbered.

use std::sync::Arc;

use robsim_base::{Diagnostic, Pose, find_named};
use robsim_collision::Collider;
use robsim_mobility::sensors::Sense;
use robsim_mobility::{Physics, Vehicle};
use robsim_model::Link;
use robsim_sim::Time;
use robsim_vision::{Part, Scenery};

use super::{Hosting, Wheeled};
use crate::manifest::{FleetInfo, Manifest, ReactionAxes, RobotInfo};
use crate::wiring::Wiring;
use crate::{Scenario, World};

#[derive(Clone, Debug)]
pub struct Guest {
    pub name: String,
    pub(crate) class: usize,
    pub(crate) start: Pose,
    /// Its signals stay there while others come and go.
    pub berth: usize,
}

impl Hosting {
    pub(crate) fn vehicle(&self, class: usize) -> Option<&Arc<Vehicle>> {
        Some(&self.classes[class].robots[0].wheeled.as_ref()?.vehicle)
    }

    pub(crate) fn find(&self, class: &str) -> Result<usize, Diagnostic> {
        find_named("class", class, self.classes.iter().map(|own| own.robots[0].arm.name.as_str()))
    }

    /// That any camera of a class takes, across and down.
    pub fn largest_picture(&self) -> [usize; 2] {
        let devices = (0..self.classes.len()).filter_map(|own| self.vehicle(own)).flat_map(|own| &own.devices);
        let sizes =
            devices.filter_map(|own| if let Sense::Camera { size, .. } = own.sense { Some(size) } else { None });
        sizes.reduce(|a, b| [a[0].max(b[0]), a[1].max(b[1])]).unwrap_or([320, 240])
    }

    pub(crate) fn has_contact(&self) -> bool {
        (0..self.classes.len()).filter_map(|own| self.vehicle(own)).any(|own| own.physics == Physics::Contact)
    }
}

impl World {
    fn take_in(&mut self, class: &World, Guest { name, start, .. }: &Guest) {
        let (first, mut member) = (self.links.len(), class.robots[0].clone());
        for own in &class.links {
            let mut link = Link { parent: own.parent.map(|parent| first + parent), ..own.clone() };
            link.joint.mimic.iter_mut().for_each(|mimic| mimic.source += first);
            self.links.push(link);
        }
        (member.arm.name, member.arm.links, member.arm.tool) =
            (name.clone(), first..self.links.len(), first + member.arm.tool);
        member.payload_link = member.payload_link.map(|own| first + own);
        member.wheeled = member.wheeled.map(|own| Wheeled { start: *start, ..own });
        self.robots.push(member);
        let shift = self.body_of_link(first) - class.body_of_link(0);
        self.touching
            .colliders
            .extend(class.touching.colliders.iter().map(|own| Collider { body: own.body + shift, ..own.clone() }));
        self.touching.materials.extend(&class.touching.materials);
        let scenery: &mut Scenery = Arc::make_mut(&mut self.optics.scenery);
        scenery
            .parts
            .extend(class.optics.scenery.parts.iter().map(|own| Part { body: own.body + shift, ..own.clone() }));
    }
}

impl Scenario {
    /// Of a scenario that has none yet. It describes a simulation that they have joined, and cannot start one.
    pub(crate) fn with_guests(&self, guests: &[Guest]) -> Self {
        let Some(hosting) = self.world.hosting() else { return self.clone() };
        let (mut world, mut wiring) = (World::clone(&self.world), Wiring::clone(&self.wiring));
        guests.iter().for_each(|own| world.take_in(&hosting.classes[own.class], own));
        let places = guests.iter().map(|own| self.wiring.width() + own.berth * hosting.berth);
        wiring.add_guests(&world, self.world.robots.len(), places, self.manifest.reaction_axes == ReactionAxes::World);
        let robots = world.robots.iter().map(|own| RobotInfo::new(&world, own)).collect();
        let manifest = Manifest { robots, fleet: FleetInfo::new(&world), ..self.manifest.clone() };
        Self { world: Arc::new(world), wiring: Arc::new(wiring), manifest, ..self.clone() }
    }

    /// Of a run that serves clients, or zero. The end of a task is none for them.
    pub fn time_limit(&self) -> Time {
        if self.task.actions().next().is_some() { Time::ZERO } else { self.duration }
    }

    /// With a guest of each name and class, for a recording that is to have them all.
    pub fn with_room_for<'a>(&self, guests: impl Iterator<Item = [&'a str; 2]>) -> Self {
        let guest = |(berth, [name, class]): (usize, [&str; 2])| {
            Some(Guest {
                name: name.into(),
                class: self.world.hosting()?.find(class).ok()?,
                start: Pose::identity(),
                berth,
            })
        };
        self.with_guests(&guests.enumerate().filter_map(guest).collect::<Vec<_>>())
    }
}
