//! Proves that no two bodies come near enough for the contact solver to heed them. A gap is measured, and not again
//! until the joints between the two have travelled far enough to close it.

use std::sync::Arc;

use robsim_base::{Blend, Mask, Real, blend};
use robsim_collision::Ruler;
use robsim_dynamics::{Tree, Workspace, link_pose, update_poses};
use robsim_model::{JointKind, Limits, coordinate_starts};
use robsim_physics::{PlantState, Seat};

use crate::contact::scene;
use crate::{Scenario, World};

/// An entry of `q` and of `v`, with how far a unit of it can move any point of a body.
#[derive(Clone)]
struct Lever<T> {
    coordinate: (usize, usize),
    length: T,
}

#[derive(Clone)]
struct Pair<T> {
    bodies: [usize; 2],
    /// Of the joints that move one and not the other, and of all that move either.
    between: Vec<Lever<T>>,
    below: Vec<Lever<T>>,
    /// The last gap, and the travel up to then.
    allowance: T,
}

blend!(Lever { length } equal { coordinate });
blend!(Pair { between, below } equal { bodies } but { allowance });

#[derive(Clone)]
pub(super) struct Clearance<T: Real> {
    /// By lane, with the seats of its bodies.
    worlds: Vec<(Arc<World>, Arc<[Seat]>)>,
    pairs: Vec<Pair<T>>,
    /// For each entry of `q`: where it was, and how far it has gone in all.
    odometers: Vec<[T; 2]>,
    step: f64,
    /// What the solver heeds even at rest.
    margin: f64,
    ws: Option<Workspace<T>>,
    ruler: Ruler,
}

impl<T: Real> Blend<T> for Clearance<T> {
    fn blend(&mut self, other: &Self, lane: usize) -> bool {
        self.worlds[lane] = other.worlds[lane].clone();
        self.pairs.blend(&other.pairs, lane) && self.odometers.blend(&other.odometers, lane)
    }
}

/// `None` where a joint's share in the motion has no simple bound.
fn levers<T: Real>(world: &World, body: usize) -> Option<Vec<Lever<T>>> {
    let (starts, mut next, mut all) = (coordinate_starts(&world.links), world.link_of_body(body), Vec::new());
    let mut reach = world.colliders_of(&(body..body + 1)).iter().map(|own| own.reach()).fold(0.0, f64::max);
    while let Some(link) = next {
        let joint = Some(&world.links[link].joint).filter(|own| own.mimic.is_none())?;
        reach += joint.x_joint_link.position.norm();
        let (length, stroke) = match (joint.kind, Limits::ends(joint.limits.position)) {
            (JointKind::Fixed, _) => (None, 0.0),
            (JointKind::Revolute, _) => (Some(reach), 0.0),
            // An ideal actuator may pass its limits.
            (JointKind::Prismatic, [Some(lower), Some(upper)]) => (Some(1.0), 2.0 * lower.abs().max(upper.abs())),
            _ => return None,
        };
        all.extend(length.map(|own| Lever { coordinate: starts[link], length: T::of(own) }));
        (reach, next) = (reach + stroke + joint.x_parent_joint.position.norm(), world.links[link].parent);
    }
    Some(all)
}

impl<T: Real> Clearance<T> {
    pub fn new(scenario: &Scenario) -> Option<Self> {
        let (world, step) = (&scenario.world, scenario.step.seconds());
        let (scene, mut pairs) = (scene(world, &[]), Vec::new());
        scene.ties.is_empty().then_some(())?;
        let mut solid: Vec<usize> = scene.colliders.iter().map(|own| own.body).collect();
        solid.dedup();
        for (index, &first) in solid.iter().enumerate() {
            for &second in solid[..index].iter().filter(|&&own| scene.may_touch(first, own)) {
                let below = [levers::<T>(world, first)?, levers(world, second)?].concat();
                let is_own =
                    |lever: &&Lever<T>| below.iter().filter(|own| own.coordinate == lever.coordinate).count() == 1;
                let between = below.iter().filter(is_own).cloned().collect();
                pairs.push(Pair { bodies: [first, second], between, below, allowance: T::zero() });
            }
        }
        Some(Self {
            worlds: vec![(world.clone(), scene.bodies.iter().map(|own| own.seat).collect()); T::LANES],
            odometers: scenario.start().iter().map(|&own| [T::of(own), T::zero()]).collect(),
            margin: 2.0 * robsim_collision::MARGIN + 4.0 * world.gravity.norm() * step * step,
            ws: None,
            ruler: Ruler::default(),
            pairs,
            step,
        })
    }

    /// Comes after each step. Lanes that are `astray` are not measured.
    #[inline(always)]
    pub fn may_touch(&mut self, tree: &Tree<T>, state: &PlantState<T>, astray: T::Mask) -> T::Mask {
        let (mut found, mut is_posed) = (astray, false);
        for ([last, travel], &now) in self.odometers.iter_mut().zip(&state.q) {
            (*travel, *last) = (*travel + (now - *last).abs(), now);
        }
        for index in 0..self.pairs.len() {
            let (pair, mut travel, mut speed) = (&self.pairs[index], T::zero(), T::zero());
            for own in &pair.between {
                travel = own.length.mul_add(self.odometers[own.coordinate.0][1], travel);
            }
            for own in &pair.below {
                speed = own.length.mul_add(state.v[own.coordinate.1].abs(), speed);
            }
            // The solver looks from the middle of a step, and a step and a half ahead.
            let heeded = speed.mul_add(T::of(2.0 * self.step), T::of(self.margin));
            if (!(travel + heeded).below(pair.allowance) & !found).any() {
                let q = (!std::mem::replace(&mut is_posed, true)).then_some(&state.q);
                // A rough gap will do, if it lasts for some steps.
                let gap = self.measure(index, tree, q, heeded * T::of(3.0), found);
                self.pairs[index].allowance = gap + travel;
                found = found | !heeded.below(gap);
            }
        }
        found
    }

    /// With no `q`, the poses are those of the last time.
    #[inline(never)]
    fn measure(&mut self, pair: usize, tree: &Tree<T>, q: Option<&Vec<T>>, enough: T, astray: T::Mask) -> T {
        let (ws, bodies) = (self.ws.get_or_insert_with(|| Workspace::new(tree)), self.pairs[pair].bodies);
        q.into_iter().for_each(|own| update_poses(tree, ws, own));
        let moving = bodies.map(|body| match self.worlds[0].1[body] {
            Seat::Link(link) => Some(link_pose(tree, ws, link)),
            _ => None,
        });
        let is_astray = T::select(astray, T::one(), T::zero());
        T::from_lanes(|lane| {
            let (world, seats) = &self.worlds[lane];
            let pose = |body: usize| match seats[body] {
                Seat::Fixed(pose) => pose,
                _ => moving[usize::from(body == bodies[1])].map_or(robsim_base::Pose::identity(), |own| own.lane(lane)),
            };
            if is_astray.lane(lane) > 0.0 {
                0.0
            } else {
                world.sure_gap(&bodies.map(|own| own..own + 1), pose, enough.lane(lane), &mut self.ruler)
            }
        })
    }
}
