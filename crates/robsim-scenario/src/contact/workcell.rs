//! A world as planning sees it.

use std::sync::{Arc, OnceLock};

use robsim_base::{Pose, Rng, Vec3};
use robsim_collision::{Detector, Motion};
use robsim_model::{Bounds, Link, MassProperties};
use robsim_motion::{Linkage, Workcell, link_poses};
use robsim_physics::Scene;

use super::scene;
use crate::World;

/// Of the bodies that `may_touch`, those that overlap in these poses, and by how much.
pub(crate) fn overlaps(
    scene: &Scene,
    poses: Vec<Pose>,
    may_touch: impl Fn(usize, usize) -> bool,
) -> Vec<([usize; 2], f64)> {
    let (colliders, mut all) = (&scene.colliders, Vec::new());
    let motions: Vec<Motion> =
        poses.iter().map(|&pose| Motion { pose, shift: Vec3::zero(), turn: Vec3::zero(), reach: 0.0 }).collect();
    Detector::new(colliders).find((colliders, &motions), &may_touch, |pair, _, touches| {
        all.push((
            pair.map(|own| colliders[own].body),
            touches.iter().fold(0.0, |depth: f64, own| depth.max(-own.gap)),
        ));
    });
    // What is wholly within a surface does not touch it.
    for shell in colliders.iter().filter(|own| own.solid.is_surface()) {
        for other in colliders.iter().filter(|own| may_touch(shell.body, own.body)) {
            let [outer, inner] = [shell, other].map(|own| poses[own.body] * own.x_body_solid);
            let gap =
                || robsim_collision::Ruler::default().distance([(&shell.solid, &outer), (&other.solid, &inner)], 0.0);
            let is_within = shell.solid.encloses(outer.inverse() * (inner * other.solid.outline().center));
            all.extend(is_within.then(|| ([shell.body, other.body], -gap())));
        }
    }
    all.retain(|own| own.1 > robsim_motion::Space::TOUCH);
    all.iter_mut().for_each(|own| own.0.sort_unstable());
    all.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.total_cmp(&a.1)));
    all.dedup_by_key(|own| own.0);
    all
}

/// A robot's links that overlap from the outset, which is found out when it is first asked.
struct OwnOverlaps {
    scene: Scene,
    links: Vec<Link>,
    owners: Vec<usize>,
    q: Vec<f64>,
    /// A run excludes all of them. Else only those count that no pose parts, for the start may be a bad pose.
    is_run: bool,
    found: OnceLock<Vec<[usize; 2]>>,
}

impl OwnOverlaps {
    fn find(&self) -> Vec<[usize; 2]> {
        const POSES: usize = 12;
        let first = self.scene.bodies.len() - self.links.len();
        let at = |q: &[f64], wanted: &dyn Fn(usize, usize) -> bool| -> Vec<[usize; 2]> {
            let poses = [vec![Pose::identity(); first], link_poses(&self.links, q)].concat();
            overlaps(&self.scene, poses, wanted).into_iter().map(|own| own.0).collect()
        };
        let mut all = at(&self.q, &|a, b| {
            a.min(b) >= first && self.owners[a - first] == self.owners[b - first] && self.scene.may_touch(a, b)
        });
        let axes: Vec<usize> = (0..self.links.len())
            .filter(|&own| self.links[own].joint.is_axis() && self.links[own].joint.is_listed())
            .collect();
        let (linkage, mut rng, mut whole) =
            (Linkage::new(&self.links, &self.q, &axes), Rng::new(0, "overlaps"), self.q.clone());
        let (around, mut q) = (linkage.select(&self.links, &self.q), vec![0.0; axes.len()]);
        for _ in (0..POSES).filter(|_| !self.is_run) {
            linkage.scatter(&mut rng, &around, &mut q);
            linkage.spread(&self.links, &q, &mut whole);
            all = at(&whole, &|a, b| all.contains(&[a.min(b), a.max(b)]));
        }
        all
    }
}

impl World {
    pub(crate) fn workcell(&self, q: &[f64], is_run: bool) -> Workcell {
        let owners: Vec<usize> =
            self.robots.iter().enumerate().flat_map(|(index, own)| vec![index; own.arm.links.len()]).collect();
        let own = OwnOverlaps {
            scene: scene(self, &[]),
            links: self.links.clone(),
            owners: owners.clone(),
            q: q.to_vec(),
            is_run,
            found: OnceLock::new(),
        };
        Workcell {
            links: self.links.clone(),
            owners,
            masses: self
                .objects
                .iter()
                .map(|own| if own.is_fixed { MassProperties::default() } else { own.mass })
                .collect(),
            bounds: self
                .objects
                .iter()
                .map(|own| Bounds::around(own.collisions.get(..).filter(|_| !own.is_fixed)?))
                .collect(),
            colliders: self.touching.colliders.clone(),
            names: (0..self.body_count()).map(|body| self.body_name(body)).collect(),
            may_touch: Arc::new(move |a, b| {
                own.scene.may_touch(a, b) && !own.found.get_or_init(|| own.find()).contains(&[a.min(b), a.max(b)])
            }),
            gravity: self.gravity,
        }
    }
}
