//! Many rays from one point, among solids that stand still. Neighbours go through one tree together, on SIMD lanes.

mod boxes;
mod targets;
mod tree;
mod volley;

use robsim_base::{Pose, Real, Vec3, on_lanes};
use robsim_model::Bounds;

use crate::frame::{Frame, vec3};
use crate::{Ruler, Solid};
use targets::{Form, Target, reciprocals, through_box};
use tree::Node;
use volley::Volley;

#[derive(Clone, Debug, Default)]
pub struct Caster {
    nodes: Vec<Node>,
    targets: Vec<Target>,
    /// Whether all below z = 0 is solid.
    has_floor: bool,
    /// But for the floor, with a tree of their own.
    solids: Vec<(Solid, Pose)>,
    solid_nodes: Vec<Node>,
}

fn bounds(solid: &Solid, pose: &Pose, room: f64) -> Bounds {
    let frame = Frame::new(pose);
    let (center, half) = (frame.point(solid.center), frame.spread(solid.half) + room);
    Bounds { lower: vec3(center - half), upper: vec3(center + half) }
}

impl Caster {
    pub fn new(solids: impl IntoIterator<Item = (Solid, Pose)>) -> Self {
        /// Rounding must not take a shape out of its box.
        const ROOM: f64 = 1e-9;
        let (floors, solids): (Vec<_>, Vec<_>) = solids.into_iter().partition(|own| own.0.is_floor());
        let mut all = Vec::new();
        for (solid, pose) in &solids {
            if let Some(triangles) = solid.triangles() {
                for [a, b, c] in triangles.all().map(|own| own.map(|corner| *pose * vec3(corner))) {
                    let (lower, upper) = (a.min(b).min(c) - [ROOM; 3].into(), a.max(b).max(c) + [ROOM; 3].into());
                    all.push((Bounds { lower, upper }, Target::Triangle([a, b - a, c - a])));
                }
                continue;
            }
            let own = solid.outline();
            let form = match own {
                _ if !own.is_exact => Form::Other(solid.clone()),
                _ if own.is_round => Form::Cylinder { radius: own.core.x, half: own.core.z },
                _ if own.rounding > 0.0 => Form::Capsule { radius: own.rounding, half: own.core.z },
                _ => Form::Box(own.core),
            };
            let is_along_axes =
                (0..3).flat_map(|row| pose.rotation.row(row).to_array()).filter(|own| own.abs() > 1e-14).count() == 3;
            all.push(match form {
                Form::Box(_) if is_along_axes => (bounds(solid, pose, 0.0), Target::Aligned),
                form => (bounds(solid, pose, ROOM), Target::Placed(Box::new((pose.inverse(), form)))),
            });
        }
        Self {
            nodes: tree::build(all.iter().map(|own| own.0)),
            targets: all.into_iter().map(|own| own.1).collect(),
            has_floor: !floors.is_empty(),
            solid_nodes: tree::build(solids.iter().map(|(solid, pose)| bounds(solid, pose, 0.0))),
            solids,
        }
    }

    /// Around all but the floor.
    pub fn bounds(&self) -> Option<Bounds> {
        self.solid_nodes.first().map(|own| own.bounds)
    }

    /// Shortens each of `distances` to where its ray first meets anything. The rays start at the origin of `pose`, and
    /// `directions` are unit vectors in its axes. A ray that starts inside a convex shape hits at once.
    pub fn cast(&self, pose: &Pose, directions: &[Vec3], distances: &mut [f64]) {
        on_lanes(Volley { caster: self, pose, directions, distances });
    }

    /// For one ray.
    pub fn distance(&self, origin: Vec3, direction: Vec3, range: f64) -> f64 {
        f64::accelerated(
            #[inline(always)]
            || self.trace(origin, direction, range),
        )
    }

    /// Straight down from points that are near each other. It is endless where nothing is below.
    pub fn depths<const N: usize>(&self, points: [Vec3; N]) -> [f64; N] {
        const DEEPEST: f64 = 1e4;
        let (mut below, mut is_bare) = (Bounds::of_points(points).unwrap_or_default(), self.has_floor);
        below.lower.z = -DEEPEST;
        tree::meeting(&self.solid_nodes, &below, |_| is_bare = false);
        let depths =
            points.map(|own| if is_bare { own.z.max(0.0) } else { self.distance(own, -Vec3::unit(2), DEEPEST) });
        depths.map(|own| if own < DEEPEST { own } else { f64::INFINITY })
    }

    /// From `solid` to all but the floor, or `below` if it is no less than that. It is negative where they overlap.
    /// Between boxes whose corners face each other, it is somewhat less than their distance.
    pub fn gap(&self, (solid, pose): (&Solid, &Pose), below: f64, ruler: &mut Ruler) -> f64 {
        let (mut least, half) = (below, boxes::half_of(solid));
        tree::meeting(&self.solid_nodes, &bounds(solid, pose, below), |index| {
            let (other, its_pose) = &self.solids[index];
            least = match half.zip(boxes::half_of(other)) {
                Some((own, its)) => boxes::gap([its, own], &(its_pose.inverse() * *pose), least),
                None => ruler.distance([(other, its_pose), (solid, pose)], least),
            };
        });
        least
    }

    #[inline(always)]
    fn to_floor<T: Real>(&self, origin: Vec3, reciprocals: Vec3<T>, range: T) -> T {
        let (distance, zero) = (T::of(-origin.z) * reciprocals.z, T::zero());
        match self.has_floor {
            false => range,
            true if origin.z > 0.0 => T::select(zero.below(distance), range.smaller(distance), range),
            true => zero,
        }
    }

    #[inline(always)]
    fn trace(&self, origin: Vec3, direction: Vec3, mut nearest: f64) -> f64 {
        let reciprocals = reciprocals(direction);
        nearest = self.to_floor(origin, reciprocals, nearest);
        let is_falling = direction.to_array().map(|own| u32::from(own < 0.0));
        let (mut open, mut count, mut next) = ([0; tree::DEPTH], 0, 0);
        while let Some(Node { bounds, index, axis }) = self.nodes.get(next as usize) {
            let (entry, exit) = through_box(bounds, origin, reciprocals);
            if entry <= exit.smaller(nearest) {
                if let Some(axis) = *axis {
                    let side = is_falling[axis as usize % 3];
                    (open[count % tree::DEPTH], count, next) = (index + 1 - side, count + 1, index + side);
                    continue;
                }
                nearest = nearest.smaller(self.targets[*index as usize].distance(origin, direction, entry, nearest));
            }
            if count == 0 {
                break;
            }
            count -= 1;
            next = open[count % tree::DEPTH];
        }
        nearest
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use robsim_base::Rng;
    use robsim_model::{Mesh, MeshUse, Shape};

    use super::*;
    use crate::Solids;

    #[test]
    fn packets_give_the_bits_of_single_rays_and_the_distances_of_each_solid() {
        let (mut rng, mut solids) = (Rng::new(3, "rays"), Solids::new(None));
        let vertices = (0..30).map(|_| rng.vector(0.7)).collect();
        let mesh = Arc::new(Mesh {
            vertices,
            triangles: (0..10).map(|own| [3 * own, 3 * own + 1, 3 * own + 2]).collect(),
            ..Mesh::default()
        });
        let shapes = [
            Shape::Box { size: Vec3::new(0.3, 0.9, 0.5) },
            Shape::Cylinder { radius: 0.3, length: 0.8 },
            Shape::Capsule { radius: 0.2, length: 0.7 },
            Shape::Sphere { radius: 0.4 },
            Shape::Ellipsoid { radii: Vec3::new(0.2, 0.3, 0.4) },
            Shape::Mesh { mesh, scale: [1.0; 3].into() },
        ];
        let mut all = vec![(Solid::floor(), Pose::identity())];
        for index in 0..120 {
            let turn = if index % 12 == 0 { Vec3::zero() } else { rng.vector(3.0) };
            let pose = Pose::from_rpy(rng.vector(4.0) + Vec3::unit(2) * 3.0, turn);
            all.push((solids.of(&shapes[index % 6], MeshUse::Surface).unwrap(), pose));
        }
        let caster = Caster::new(all.clone());
        let mut directions: Vec<Vec3> = (0..200).filter_map(|_| rng.vector(1.0).normalized()).collect();
        directions.extend((0..3).map(Vec3::unit));
        for _ in 0..30 {
            let (origin, mut distances) = (rng.vector(3.0) + Vec3::unit(2) * 3.1, vec![9.0; directions.len()]);
            caster.cast(&Pose::at(origin), &directions, &mut distances);
            for (&direction, distance) in directions.iter().zip(distances) {
                let each = all.iter().filter_map(|(solid, pose)| solid.ray(pose, origin, direction, 9.0));
                let expected = each.map(|own| own.distance).fold(9.0, f64::min);
                assert!((distance - expected).abs() < 1e-6, "{distance} against {expected}");
                assert_eq!(distance, caster.distance(origin, direction, 9.0));
            }
        }
    }
}
