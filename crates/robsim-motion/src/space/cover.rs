//! Cheap stand-ins for shapes: beads that cover what moves, and closed forms around what stands still.

use robsim_base::{Pose, Real, Vec3};
use robsim_collision::{Outline, Solid};

#[derive(Clone, Copy, Debug)]
pub(super) struct Bead {
    pub center: Vec3,
    pub radius: f64,
    /// Of a ball there that is sure to be within the shape. Far below zero if there is none.
    pub inner: f64,
}

impl Bead {
    /// A ball around `beads`, which is near the smallest.
    pub fn around(beads: &[Self]) -> Self {
        let reach = |center: Vec3, own: &Self| (own.center - center).norm() + own.radius;
        let farthest =
            |center| beads.iter().map(|own| (reach(center, own), own.center)).max_by(|a, b| a.0.total_cmp(&b.0));
        let mut center = beads.first().map_or(Vec3::zero(), |own| own.center);
        for round in (2..40).take_while(|_| beads.len() > 1) {
            center = farthest(center).map_or(center, |own| center + (own.1 - center) * f64::from(round).recip());
        }
        Self { center, radius: farthest(center).map_or(0.0, |own| own.0), inner: f64::NEG_INFINITY }
    }
}

/// In the frame in which `solid` has `pose`, and whether they are the very shape.
pub(super) fn beads(solid: &Solid, pose: &Pose) -> (Vec<Bead>, bool) {
    /// Along the longest side.
    const MOST: f64 = 8.0;
    let outline @ Outline { center, core, rounding, is_exact, .. } = solid.outline();
    if is_exact && core == Vec3::zero() {
        return (vec![Bead { center: *pose * center, radius: rounding, inner: rounding }], true);
    }
    let half = core.to_array().map(|own| own + rounding);
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| half[b].total_cmp(&half[a]));
    let is_rod = half[axes[1]] < 2.0 * half[axes[2]];
    let pitch = half[axes[if is_rod { 1 } else { 2 }]].max(half[axes[0]] / if is_rod { MOST } else { 0.5 * MOST });
    let counts = half.map(|own| (own / pitch).round().max(1.0));
    let mut counts = if is_rod { [1.0; 3] } else { counts };
    counts[axes[0]] = (half[axes[0]] / pitch * if is_rod { 1.5 } else { 1.0 }).round().max(1.0);
    let cell = [0, 1, 2].map(|axis| half[axis] / counts[axis]);
    let radius = if is_rod { solid.girth(axes[0]).hypot(cell[axes[0]]) } else { Vec3::from(cell).norm() };
    let along = |axis: usize| (0..counts[axis] as usize).map(move |own| (2 * own + 1) as f64 * cell[axis] - half[axis]);
    let spots = along(0).flat_map(|x| along(1).flat_map(move |y| along(2).map(move |z| Vec3::new(x, y, z))));
    let bead = |spot: Vec3| {
        let inner = Some(depth(&outline, spot)).filter(|&own| is_exact && own >= 0.0);
        Bead { center: *pose * (center + spot), radius, inner: inner.unwrap_or(f64::NEG_INFINITY) }
    };
    (spots.map(bead).collect(), false)
}

/// How far `spot` is within an outline.
fn depth(&Outline { core, rounding, is_round, .. }: &Outline, Vec3 { x, y, z }: Vec3) -> f64 {
    let aside = if is_round { [x.hypot(y) - core.x; 2] } else { [x.abs() - core.x, y.abs() - core.y] };
    let beyond = Vec3::new(aside[0], aside[1], z.abs() - core.z);
    rounding - beyond.max(Vec3::zero()).norm() - beyond.x.max(beyond.y).max(beyond.z).min(0.0)
}

/// A solid that stands still.
#[derive(Clone, Debug)]
pub(super) struct Obstacle {
    x_outline_world: Pose,
    core: Vec3,
    is_round: bool,
    /// With the padding.
    pub rounding: f64,
    pub is_exact: bool,
    /// By how much it is swollen.
    pub padding: f64,
    pub solid: Solid,
    pub pose: Pose,
    pub body: usize,
}

impl Obstacle {
    pub fn new(solid: &Solid, pose: Pose, body: usize, padding: f64) -> Self {
        let Outline { center, core, rounding, is_round, is_exact } = solid.outline();
        let (x_outline_world, rounding) = ((pose * Pose::at(center)).inverse(), rounding + padding);
        Self { x_outline_world, core, is_round, rounding, is_exact, padding, solid: solid.clone(), pose, body }
    }

    /// The square of the distance from `point` to the core of its outline.
    #[inline(always)]
    pub fn squared_distance<T: Real>(&self, point: Vec3<T>) -> T {
        let (Pose { rotation, position }, zero) = (&self.x_outline_world, T::zero());
        let x = Vec3::of(rotation.x).dot_add(point, T::of(position.x));
        let y = Vec3::of(rotation.y).dot_add(point, T::of(position.y));
        let z = (Vec3::of(rotation.z).dot_add(point, T::of(position.z)).abs() - T::of(self.core.z)).larger(zero);
        if self.is_round {
            let out = (x.mul_add(x, y * y).sqrt() - T::of(self.core.x)).larger(zero);
            return out.mul_add(out, z * z);
        }
        let (x, y) = ((x.abs() - T::of(self.core.x)).larger(zero), (y.abs() - T::of(self.core.y)).larger(zero));
        x.mul_add(x, y.mul_add(y, z * z))
    }
}
