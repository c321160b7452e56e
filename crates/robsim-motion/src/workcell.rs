//! Mechanisms, and all that stands around them. Bodies are numbered: the floor, the objects, and then the links.

use std::ops::Range;
use std::sync::Arc;

use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_collision::{Collider, Ruler};
use robsim_model::{Bounds, Link, MassProperties};

use crate::{Inverse, Space, Target, link_poses};

/// Where an object is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Place {
    /// The link that carries it.
    pub holder: Option<usize>,
    /// In that link's frame, or else in the world.
    pub pose: Pose,
}

#[derive(Clone, Debug, Default)]
pub struct Situation {
    pub q: Vec<f64>,
    /// One for each object.
    pub places: Vec<Place>,
}

#[derive(Clone)]
pub struct Workcell {
    pub links: Vec<Link>,
    /// By link: the number of its robot.
    pub owners: Vec<usize>,
    /// Of the objects. One that is fixed has no mass.
    pub masses: Vec<MassProperties>,
    pub bounds: Vec<Option<Bounds>>,
    /// In the order of their bodies.
    pub colliders: Vec<Collider>,
    pub names: Vec<String>,
    pub may_touch: Arc<dyn Fn(usize, usize) -> bool + Send + Sync>,
    pub gravity: Vec3,
}

/// `links`, and after them one for each object that is carried.
pub fn links_with_objects(links: &[Link], objects: impl Iterator<Item = (MassProperties, Place)>) -> Vec<Link> {
    let held = objects.filter(|own| own.1.holder.is_some());
    links
        .iter()
        .cloned()
        .chain(held.map(|(mass, own)| Link { mass, ..Link::frame("", own.holder, own.pose) }))
        .collect()
}

impl Workcell {
    pub fn body_of_link(&self, link: usize) -> usize {
        1 + self.masses.len() + link
    }

    /// The link that `body` is or that carries it, and its pose in that or else in the world.
    pub fn seat(&self, body: usize, places: &[Place]) -> Place {
        match body.checked_sub(1).and_then(|own| places.get(own)) {
            Some(place) => *place,
            None => Place { holder: body.checked_sub(self.body_of_link(0)), pose: Pose::identity() },
        }
    }

    pub fn pose_of(&self, body: usize, Situation { q, places }: &Situation) -> Pose {
        let Place { holder, pose } = self.seat(body, places);
        holder.map_or(pose, |link| link_poses(&self.links, q)[link] * pose)
    }

    /// Up to `count` solutions, the nearest to `near` first. With a `space` of the same joints, they touch nothing.
    pub fn solve(
        &self,
        inverse: &mut Inverse,
        target: &Target,
        (near, count): (&[f64], usize),
        space: Option<&Space>,
    ) -> Result<Vec<Vec<f64>>, String> {
        let (mut probe, mut least) = (space.map(Space::probe), None);
        let mut is_allowed = |q: &[f64]| match probe.as_mut().and_then(|own| own.overlap(q, Space::TOUCH)) {
            Some((gap, bodies)) => {
                least = least.filter(|own: &(f64, [usize; 2])| own.0 > gap).or(Some((gap, bodies)));
                false
            }
            None => true,
        };
        match (inverse.several(target, (near, count), &mut is_allowed), least) {
            (found, _) if !found.is_empty() => Ok(found),
            (_, Some(least)) => {
                Err(format!("it collides in every pose that gets there, and at best {}", self.overlap(least)))
            }
            _ => Err(inverse.explain(&self.links, target, near)),
        }
    }

    /// The bodies that overlap any of `links`, and are none of `own`, of which those are a part.
    pub fn in_the_way_of(&self, links: &[usize], own: &Range<usize>, situation: &Situation) -> Vec<usize> {
        let (poses, mut ruler) = (link_poses(&self.links, &situation.q), Ruler::default());
        let placed = self.colliders.iter().map(|collider| {
            let Place { holder, pose } = self.seat(collider.body, &situation.places);
            (holder, collider, holder.map_or(pose, |link| poses[link] * pose) * collider.x_body_solid)
        });
        let (ours, others): (Vec<_>, Vec<_>) = placed.partition(|one| one.0.is_some_and(|link| own.contains(&link)));
        let overlaps = |(_, other, at): &&(_, &Collider, Pose)| {
            let mut ours = ours.iter().filter(|one| one.0.is_some_and(|link| links.contains(&link)));
            ours.any(|(_, one, pose)| ruler.distance([(&one.solid, pose), (&other.solid, at)], 1e-9) < -Space::TOUCH)
        };
        others.iter().filter(overlaps).map(|one| one.1.body).collect()
    }

    pub(crate) fn overlap(&self, (gap, [first, second]): (f64, [usize; 2])) -> String {
        let depth = robsim_base::units::Kind::Length.show(-gap);
        format!("`{}` is {depth} into `{}`", self.names[first], self.names[second])
    }

    pub(crate) fn joint_fault(&self, link: usize, what: &str) -> Diagnostic {
        Diagnostic::error(format!("joint `{}` {what}", self.links[link].joint.name))
    }
}

impl std::fmt::Debug for Workcell {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "a workcell of {} bodies", self.names.len())
    }
}
