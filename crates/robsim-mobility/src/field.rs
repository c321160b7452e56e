//! What is truly around the vehicles, for their sensors and their hulls.

use std::f64::consts::TAU;
use std::ops::Range;
use std::sync::Arc;

use robsim_base::{Pose, Real, Vec3};
use robsim_collision::{Caster, Ruler, Solid};
use robsim_sim::{Signal, pose_in};
use robsim_vision::Lighting;

use crate::arena::Victim;
use crate::{Globe, Spot};

#[derive(Clone, Debug)]
pub struct Field {
    pub fixed: Arc<Caster>,
    pub movers: Vec<Mover>,
    pub lighting: Lighting,
    pub victims: Vec<Victim>,
    pub tags: Vec<Tag>,
    pub globe: Globe,
}

#[derive(Clone, Debug)]
pub struct Tag {
    pub id: u64,
    pub position: Vec3,
    pub data: String,
}

/// A rigid body that can move.
#[derive(Clone, Debug)]
pub struct Mover {
    /// Position and quaternion.
    pub pose: [Signal; 2],
    shape: Arc<Caster>,
    /// What the hulls of vehicles meet of it. A loose thing has none, and is pushed.
    hull: Option<Arc<Caster>>,
    /// No point of either is further from its origin.
    reach: f64,
    /// The position of the vehicle that it rides on.
    pub carrier: Option<Signal>,
}

/// Rays from one point: rows of them, each from right to left.
#[derive(Clone, Debug)]
pub struct Fan {
    pub directions: Vec<Vec3>,
    pub columns: usize,
    /// The bearing of the first column and the angle between two, unless the rays are in no order.
    spacing: Option<[f64; 2]>,
}

impl Mover {
    pub fn new(pose: [Signal; 2], shape: Arc<Caster>, hull: Option<Arc<Caster>>) -> Self {
        let bounds = [Some(&shape), hull.as_ref()].into_iter().flatten().filter_map(|own| own.bounds());
        let reach = bounds.map(|own| own.upper.max(-own.lower).norm()).fold(0.0, f64::max);
        Self { pose, shape, hull, reach, carrier: None }
    }

    /// From `point` to its origin, unless all of it is further than `range`.
    #[inline(always)]
    fn near(&self, row: &[f64], point: Vec3, range: f64) -> Option<Vec3> {
        let way @ Vec3 { x, y, z } = Vec3::from_slice(&row[self.pose[0].range()]) - point;
        (x * x + y * y + z * z < (range + self.reach) * (range + self.reach)).then_some(way)
    }
}

impl Fan {
    /// Each is a count of rays and the angle from the first to the last: across, and upwards.
    pub fn new((columns, across): (usize, f64), (rows, upwards): (usize, f64)) -> Self {
        let angle = |index: usize, count: usize, whole: f64| {
            whole * (index as f64 - 0.5 * (count - 1) as f64) / (count - 1).max(1) as f64
        };
        let direction = |index: usize| {
            let (sin, cos) = angle(index / columns, rows, upwards).sin_cos();
            (Spot::towards(angle(index % columns, columns, across)) * cos).at_height(sin)
        };
        let spacing = (columns > 1).then(|| [-0.5 * across, across / (columns - 1) as f64]);
        Self { directions: (0..columns * rows).map(direction).collect(), columns, spacing }
    }

    pub fn loose(directions: Vec<Vec3>) -> Self {
        Self { columns: directions.len(), directions, spacing: None }
    }

    /// Shows `visit` stretches that hold all the rays which can meet this ball.
    #[inline(always)]
    fn near(&self, center: Vec3, radius: f64, mut visit: impl FnMut(Range<usize>)) {
        let squared = center.x * center.x + center.y * center.y - radius * radius;
        let Some([first, step]) = self.spacing.filter(|_| squared > radius * radius) else {
            return visit(0..self.directions.len());
        };
        let (bearing, half) = (Spot::below(center).bearing() - first, radius / squared.sqrt());
        for turn in [-TAU, 0.0, TAU] {
            let [from, to] = [bearing + turn - half, bearing + turn + half + step]
                .map(|own| ((own / step) as usize).min(self.columns));
            for row in (0..if from < to { self.directions.len() } else { 0 }).step_by(self.columns) {
                visit(row + from..row + to);
            }
        }
    }
}

impl Field {
    /// Shortens each of `distances` to what its ray meets first. The vehicle whose position is `own` is not met.
    pub(crate) fn cast(&self, (row, own): (&[f64], Signal), pose: &Pose, fan: &Fan, distances: &mut [f64]) {
        self.fixed.cast(pose, &fan.directions, distances);
        f64::accelerated(
            #[inline(always)]
            || {
                let furthest = distances.iter().fold(0.0, |most: f64, &own| most.larger(own));
                for mover in self.movers.iter().filter(|mover| mover.pose[0] != own) {
                    let Some(way) = mover.near(row, pose.position, furthest) else { continue };
                    let nearest = way.norm() - mover.reach;
                    fan.near(
                        pose.rotation.transpose_mul(way),
                        mover.reach,
                        #[inline(always)]
                        |rays| {
                            if distances[rays.clone()].iter().any(|&own| own > nearest) {
                                let from = pose_in(row, mover.pose).inverse() * *pose;
                                mover.shape.cast(&from, &fan.directions[rays.clone()], &mut distances[rays]);
                            }
                        },
                    );
                }
            },
        );
    }

    /// For one ray, in the world.
    pub(crate) fn distance(&self, (row, own): (&[f64], Signal), origin: Vec3, direction: Vec3, range: f64) -> f64 {
        let mut distance = self.fixed.distance(origin, direction, range);
        for mover in self.movers.iter().filter(|mover| mover.pose[0] != own) {
            if mover.near(row, origin, distance).is_some_and(|way| way.cross(direction).norm() < mover.reach) {
                let inverse = pose_in(row, mover.pose).inverse();
                distance = mover.shape.distance(inverse * origin, inverse.rotation * direction, distance);
            }
        }
        distance
    }

    /// What moves and does not give way within `range` of `at`, each with the world's pose in its frame.
    #[inline(always)]
    pub(crate) fn hulls_near(&self, (row, own): (&[f64], Signal), at: Vec3, range: f64, all: &mut Vec<(usize, Pose)>) {
        all.clear();
        for (index, mover) in self.movers.iter().enumerate() {
            if mover.near(row, at, range).is_some() && mover.pose[0] != own && mover.carrier != Some(own) {
                all.extend(mover.hull.is_some().then_some((index, pose_in(row, mover.pose).inverse())));
            }
        }
    }

    /// From `hull` to those that are `near`, or `below` if it is no less.
    #[inline(always)]
    pub(crate) fn gap_to(&self, near: &[(usize, Pose)], hull: (&Solid, &Pose), below: f64, ruler: &mut Ruler) -> f64 {
        let mut least = below;
        for (index, x_mover_world) in near {
            let Some(own) = &self.movers[*index].hull else { continue };
            least = own.gap((hull.0, &(*x_mover_world * *hull.1)), least, ruler);
        }
        least
    }
}
