//! Points of contact as springs, and what they carry from one step to the next.

use std::ops::Range;

use robsim_base::Vec3;
use robsim_collision::Touch;

use super::stepping::{Cause, Columns, Pairing, six};
use super::{Scene, SceneWorkspace, USUAL_FRICTION, USUAL_RELAXATION, USUAL_STIFFNESS};
use crate::solver::{Point, Row};

/// Of a point that bore a load, in the frame of its first body.
#[derive(Clone, Copy, Debug)]
struct Kept {
    at: Vec3,
    pressure: f64,
    shear: Vec3,
    /// From the middle of the smaller solid, in world axes.
    arm: Vec3,
}

/// Of two colliders.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    colliders: [usize; 2],
    kept: Range<usize>,
    /// An overlap that no force has made, and that so makes none: for good, and for a while.
    excused: [f64; 2],
    /// How deep the solver has pressed them.
    pressed: f64,
    pub stiffness: f64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    /// In order.
    patches: Vec<Patch>,
    kept: Vec<Kept>,
    has_begun: bool,
}

/// What the detector has found, and the memory that is being made of it.
#[derive(Clone, Debug, Default)]
pub(super) struct Found {
    pairs: Vec<([usize; 2], Vec3, Range<usize>)>,
    touches: Vec<Touch>,
    pub patches: Vec<Patch>,
    /// For each point of the problem: how deep it is in the middle of the step.
    pub depths: Vec<f64>,
}

impl Memory {
    /// `new` gives what each collider has become, if anything.
    pub fn renumber(&mut self, new: impl Fn(usize) -> Option<usize>) {
        self.patches.retain_mut(|own| {
            let [a, b] = own.colliders.map(&new);
            a.zip(b).map(|both| own.colliders = both.into()).is_some()
        });
        self.patches.sort_by_key(|own| own.colliders);
    }

    pub fn copy_from(&mut self, other: &Self) {
        self.patches.clone_from(&other.patches);
        self.kept.clone_from(&other.kept);
        self.has_begun = other.has_begun;
    }
}

impl Found {
    pub fn clear(&mut self) {
        self.pairs.clear();
        self.touches.clear();
    }

    pub fn add(&mut self, colliders: [usize; 2], middle: Vec3, touches: &[Touch]) {
        self.pairs.push((colliders, middle, self.touches.len()..self.touches.len() + touches.len()));
        self.touches.extend_from_slice(touches);
    }

    pub fn pairs(&self) -> impl Iterator<Item = [usize; 2]> {
        self.pairs.iter().map(|own| own.0)
    }
}

/// An overlap that the start has, or that appears from nowhere, would throw its bodies apart with energy of its own.
#[inline(always)]
fn excuse(last: Option<&Patch>, deepest: f64, has_begun: bool, h: f64) -> [f64; 2] {
    /// What curved paths can add in a step, and what is no mere slip of the search for contacts.
    const SLIGHT: f64 = 1e-5;
    const GROSS: f64 = 1e-3;
    const FADING_TIME: f64 = 0.01;
    let ([lasting, fading], pressed) = last.map_or(([0.0; 2], 0.0), |own| (own.excused, own.pressed));
    let lasting = lasting.min(deepest).max(0.0);
    let fading = fading.min(deepest - lasting).max(0.0);
    let [lasting, fading] = match deepest - lasting - fading - pressed {
        more if more > GROSS || (more > 0.0 && !has_begun) => [lasting + more, fading],
        more if more > SLIGHT + 0.1 * pressed => [lasting, fading + more],
        _ => [lasting, fading],
    };
    [lasting, fading / (1.0 + h / FADING_TIME)]
}

/// What the velocity at a point of contact gains by the end of the step, as the point goes on moving about the middle of
/// its solid. Without it, friction does work on a body that is not round as it rolls.
#[inline(always)]
fn wandering(turning: Vec3, [before, now]: [Vec3; 2], h: f64) -> Vec3 {
    /// Times the turn of its solid. A point that has gone further is another one.
    const FURTHEST: f64 = 12.0;
    let (moved, most) = (now - before, (FURTHEST * h).powi(2) * turning.dot(turning) * now.dot(now));
    if moved.dot(moved) <= most { turning.cross(moved) * 0.5 } else { Vec3::zero() }
}

impl SceneWorkspace {
    #[inline(always)]
    pub(super) fn add_contacts(&mut self, scene: &Scene, h: f64, links: Columns) {
        self.found.patches.clear();
        self.found.depths.clear();
        let mut older = 0;
        for index in 0..self.found.pairs.len() {
            let ((colliders, origin, touches), memory) = (self.found.pairs[index].clone(), &self.next.memory);
            older += memory.patches[older..].iter().take_while(|own| own.colliders < colliders).count();
            let (last, touches) =
                (memory.patches.get(older).filter(|own| own.colliders == colliders), &self.found.touches[touches]);
            let [a, b] = [&scene.colliders[colliders[0]], &scene.colliders[colliders[1]]];
            let (bodies, smaller) = ([a.body, b.body], if b.size() <= a.size() { b.body } else { a.body });
            let bias = self.bias(bodies, (origin, self.kinematics[smaller].velocity_at(origin)), h);

            let material = scene.materials[colliders[0]].against(scene.materials[colliders[1]]).or(scene.usual);
            let (stiffness, friction) =
                (material.stiffness.unwrap_or(USUAL_STIFFNESS), material.friction.unwrap_or(USUAL_FRICTION));
            // A spring that is taken a step ahead is a damper too, so only the rest is added.
            let slope = material.damping.unwrap_or(stiffness * USUAL_RELAXATION).max(stiffness * h);
            let deepest = touches.iter().fold(f64::NEG_INFINITY, |deepest, own| deepest.max(-own.gap));
            let (excused, first) = (excuse(last, deepest, memory.has_begun, h), self.problem.points.len());
            for touch in touches {
                let (arm, normal) = (touch.point - origin, touch.normal);
                let depth =
                    0.25 * h * normal.dot(bias[1].cross_add(arm, bias[0])) - touch.gap - excused[0] - excused[1];
                let push = if depth > 0.0 { stiffness * depth } else { slope * depth / h };
                self.problem.points.push(Point { arm, normal, push, slope, friction, ..Point::default() });
                self.found.depths.push(depth);
            }

            let (pose, points) = (&self.kinematics[a.body].pose, &mut self.problem.points[first..]);
            let turning = self.kinematics[b.body].velocity.angular - self.kinematics[a.body].velocity.angular;
            for kept in last.map_or(&[][..], |own| &memory.kept[own.kept.clone()]) {
                let (arm, mut nearest) = (*pose * kept.at - origin, (f64::INFINITY, 0));
                for (index, own) in points.iter().enumerate().filter(|(_, own)| own.outcome.pressure == 0.0) {
                    let squared = (own.arm - arm).dot(own.arm - arm);
                    nearest = if squared < nearest.0 { (squared, index) } else { nearest };
                }
                let (own, shear) = (&mut points[nearest.1], pose.rotation * kept.shear);
                if nearest.0.is_finite() {
                    own.shear = own.normal.mul_add(-shear.dot(own.normal), shear);
                    (own.bound, own.outcome.pressure) = (friction * kept.pressure, kept.pressure);
                    let missed = wandering(turning, [kept.arm, own.arm], h);
                    let parting = missed.dot(own.normal);
                    own.shear = own.normal.mul_add(-parting, missed).mul_add(-stiffness * h, own.shear);
                    // Three quarters would be exact, but this is known a step late, and would then add energy.
                    let lift = 0.5 * parting;
                    own.push -= slope * lift;
                    self.found.depths[first + nearest.1] -= h * lift;
                }
            }
            for (touch, point) in touches.iter().zip(&*points).filter(|(_, point)| point.outcome.pressure > 0.0) {
                if let Some([at, across]) = touch.bend {
                    self.problem.rows.push(Row::spring(
                        six(across, (at - origin).cross(across)),
                        0.0,
                        point.outcome.pressure * h,
                    ));
                }
            }
            self.found.patches.push(Patch { colliders, kept: 0..0, excused, pressed: 0.0, stiffness });
            self.close_couple(scene, Pairing { bodies, origin, cause: Cause::Contact }, bias, links);
        }
    }

    /// The contacts are the problem's first couples.
    #[inline(always)]
    pub(super) fn remember_contacts(&mut self, h: f64) {
        let memory = &mut self.next.memory;
        memory.kept.clear();
        for ((patch, couple), pairing) in self.found.patches.iter_mut().zip(&self.problem.couples).zip(&self.pairings) {
            let (pose, first) = (&self.kinematics[pairing.bodies[0]].pose, memory.kept.len());
            for (point, depth) in
                self.problem.points[couple.points.clone()].iter().zip(&self.found.depths[couple.points.clone()])
            {
                let (velocity, pressure) = (point.velocity(&couple.velocity), point.outcome.pressure);
                let parting = velocity.dot(point.normal);
                patch.pressed = patch.pressed.max(depth - h * parting);
                if pressure > 0.0 {
                    let shear = point.normal.mul_add(-parting, velocity).mul_add(-patch.stiffness * h, point.shear);
                    let (size, bound) = (shear.norm(), point.outcome.traction.norm().max(point.friction * pressure));
                    let depth = (depth - h * parting).max(0.0);
                    self.outcome.stored +=
                        0.5 * (patch.stiffness * depth * depth + size.min(bound).powi(2) / patch.stiffness);
                    memory.kept.push(Kept {
                        at: pose.rotation.transpose_mul(pairing.origin + point.arm - pose.position),
                        shear: pose.rotation.transpose_mul(if size > bound { shear * (bound / size) } else { shear }),
                        pressure,
                        arm: point.arm,
                    });
                }
            }
            patch.kept = first..memory.kept.len();
        }
        std::mem::swap(&mut memory.patches, &mut self.found.patches);
        memory.has_begun = true;
    }
}
