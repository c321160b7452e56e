//! What can touch what, and what ties things together. Bodies are numbered: the floor, the objects, and then the links.

pub(crate) mod assembly;
pub(crate) mod holds;
pub(crate) mod queries;
mod scene;
pub(crate) mod workcell;

use std::ops::Range;

use robsim_base::{Diagnostic, Pose, position_of, suggest};
use robsim_collision::Collider;
use robsim_model::Material;
use robsim_physics::{Bolt, Tie};

use crate::World;
pub(crate) use robsim_manipulation::task::Job;
pub(crate) use scene::{colliders, scene};

pub(crate) const FLOOR: usize = 0;

#[derive(Clone, Debug, Default)]
pub(crate) struct Touching {
    pub floor: Option<Material>,
    /// For a contact whose sides state nothing.
    pub usual: Material,
    pub colliders: Vec<Collider>,
    pub materials: Vec<Material>,
    /// Bodies that never touch.
    pub exclusions: Vec<[usize; 2]>,
    /// Each with what its signals' paths start with.
    pub closures: Vec<(String, Tie)>,
    pub bolts: Vec<NamedBolt>,
    pub pairs: Vec<Pair>,
    /// What the task has grippers and wrenches do.
    pub jobs: Vec<Job>,
}

#[derive(Clone, Debug)]
pub(crate) struct NamedBolt {
    pub name: String,
    pub bolt: Bolt,
    /// The object that it clamps, and its head's pose in that.
    pub holds: Option<(usize, Pose)>,
}

/// Two sets of bodies whose distance and force are signals.
#[derive(Clone, Debug)]
pub(crate) struct Pair {
    pub name: String,
    pub sides: [Range<usize>; 2],
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Gripper {
    /// With no stiffness it is rigid.
    Latch { stiffness: Option<[f64; 2]>, reach: f64 },
    /// The link of the joint that closes them, and its positions when open and closed.
    Jaws { link: usize, ends: [f64; 2], slip: f64 },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Spanner {
    pub torque: f64,
    pub speed: f64,
}

impl World {
    pub(crate) fn body_count(&self) -> usize {
        self.body_of_link(self.links.len())
    }

    pub(crate) fn body_of_link(&self, link: usize) -> usize {
        1 + self.objects.len() + link
    }

    pub(crate) fn link_of_body(&self, body: usize) -> Option<usize> {
        body.checked_sub(self.body_of_link(0))
    }

    pub(crate) fn object_of_body(&self, body: usize) -> Option<usize> {
        body.checked_sub(1).filter(|&own| own < self.objects.len())
    }

    /// As a scenario names it.
    pub(crate) fn body_name(&self, body: usize) -> String {
        match (self.object_of_body(body), self.link_of_body(body)) {
            (Some(object), _) => self.objects[object].name.clone(),
            (_, Some(link)) => format!("{}/{}", self.owner(link), self.links[link].name),
            _ => "floor".into(),
        }
    }

    /// The bodies that `name` stands for: the floor or the world, an object, a robot, or `ROBOT/LINK`.
    pub(crate) fn find_bodies(&self, name: &str) -> Result<Range<usize>, Diagnostic> {
        let of_links = |links: &Range<usize>| self.body_of_link(links.start)..self.body_of_link(links.end);
        let robots = self.robots.iter().map(|own| (own.arm.name.clone(), of_links(&own.arm.links)));
        let pieces = |body: usize| {
            let beam = self.robots.iter().flat_map(|own| &own.beams).find(|own| self.body_of_link(own.link) == body);
            body..beam.and_then(|own| own.pieces.last()).map_or(body, |&last| self.body_of_link(last)) + 1
        };
        let single = (1..self.body_count()).map(|body| (self.body_name(body), pieces(body)));
        let all: Vec<_> = single.chain(robots).chain(["floor", "world"].map(|own| (own.into(), FLOOR..1))).collect();
        let names = || all.iter().map(|own| own.0.as_str());
        let fault =
            || Diagnostic::error(format!("there is no object, robot or link `{name}`")).remedy(suggest(name, names()));
        position_of(name, names()).map(|index| all[index].1.clone()).ok_or_else(fault)
    }

    /// Of each body, where the links have these and the objects are at their start.
    pub(crate) fn body_poses(&self, links: impl Iterator<Item = Pose>) -> Vec<Pose> {
        [Pose::identity()].into_iter().chain(self.objects.iter().map(|own| own.start)).chain(links).collect()
    }

    /// The first of its closed chains.
    pub fn closed_chain(&self) -> Option<&str> {
        let has_link = |tie: &Tie| tie.bodies.iter().any(|&own| self.link_of_body(own).is_some());
        self.touching.closures.iter().find(|own| has_link(&own.1)).map(|own| own.0.as_str())
    }
}
