//! The very surface of a mesh or a terrain, which has no inside and may be touched from either side.

use parry3d_f64::bounding_volume::Aabb;
use parry3d_f64::math::Vector;
use parry3d_f64::partitioning::{Bvh, BvhBuildStrategy};
use parry3d_f64::query::{PointQuery, Ray, RayCast};
use parry3d_f64::shape::Triangle;

use crate::convex::{Convex, Core, Placed};
use crate::frame::Frame;
use crate::manifold::{Clipper, fineness};
use crate::patch::{Point, thin};
use crate::separation::Separation;

pub(crate) struct Triangles {
    vertices: Vec<Vector>,
    triangles: Vec<[u32; 3]>,
    /// Each edge, both ways, in order.
    edges: Vec<[u32; 2]>,
    tree: Bvh,
}

/// Scratch.
#[derive(Clone, Default)]
pub(crate) struct Gatherer {
    all: Vec<Point>,
    patch: Vec<Point>,
    corners: Vec<Point>,
}

impl Triangles {
    /// Equal vertices are one.
    pub fn new(vertices: Vec<Vector>, mut triangles: Vec<[u32; 3]>) -> Self {
        let whole = |own: &[u32; 3]| Triangle::from(own.map(|index| vertices[index as usize]));
        triangles.retain(|own| whole(own).normal().is_some());
        let both_ways = |&[a, b, c]: &[u32; 3]| [[a, b], [b, a], [b, c], [c, b], [c, a], [a, c]];
        let mut edges: Vec<[u32; 2]> = triangles.iter().flat_map(both_ways).collect();
        edges.sort_unstable();
        edges.dedup();
        let tree =
            Bvh::from_iter(BvhBuildStrategy::Binned, triangles.iter().map(|own| whole(own).local_aabb()).enumerate());
        Self { vertices, triangles, edges, tree }
    }

    fn corners(&self, triangle: u32) -> [Vector; 3] {
        self.triangles[triangle as usize].map(|index| self.vertices[index as usize])
    }

    pub fn all(&self) -> impl Iterator<Item = [Vector; 3]> {
        (0..self.triangles.len() as u32).map(|own| self.corners(own))
    }

    fn around(b: &Placed, margin: f64) -> Aabb {
        Aabb::from_half_extents(b.center(), b.frame.spread(b.shape.half) + margin)
    }

    /// Whether the surface falls away all round the edge or corner of `triangle` that is furthest along `normal`.
    fn is_ridge(&self, triangle: u32, normal: Vector) -> bool {
        /// The slope that the error in a normal can feign.
        const LEVEL: f64 = 1e-3;
        let height = |index: u32| self.vertices[index as usize].dot(normal);
        let rises = |from: u32, to: u32| {
            height(to) - height(from) > LEVEL * self.vertices[to as usize].distance(self.vertices[from as usize])
        };
        let next_to = |from: u32| {
            let first = self.edges.partition_point(|edge| edge[0] < from);
            self.edges[first..].iter().take_while(move |edge| edge[0] == from).map(|edge| edge[1])
        };
        let mut own = self.triangles[triangle as usize];
        own.sort_unstable_by(|&a, &b| height(b).total_cmp(&height(a)));
        let is_corner = rises(own[1], own[0]);
        !next_to(own[0]).any(|other| rises(own[0], other) && (is_corner || next_to(own[1]).any(|next| next == other)))
    }

    pub fn touch(
        &self,
        b: &Placed,
        margin: f64,
        (clipper, scratch): (&mut Clipper, &mut Gatherer),
        found: &mut Vec<Point>,
    ) {
        /// The cosine within which points share a patch.
        const ALIKE: f64 = 1.0 - 1e-4;
        let (Gatherer { all, patch, corners: spare }, fine) = (scratch, fineness(b, b));
        all.clear();
        for triangle in self.tree.intersect_aabb(&Self::around(b, margin)) {
            let [first, second, third] = self.corners(triangle);
            let normal = (second - first).cross(third - first).normalize();
            let (normal, corners) = match normal.dot(b.center() - first) < 0.0 {
                true => (-normal, [first, third, second]),
                false => (normal, [first, second, third]),
            };
            let lowest = normal.dot(b.support(-normal) - first) - b.shape.radius;
            if lowest > margin {
                continue;
            }
            let before = all.len();
            clipper.touch_plane((first, normal), &corners, b, all);
            let least = all[before..].iter().map(|own| own.gap).fold(f64::INFINITY, f64::min);
            if least < lowest + 0.05 * fine && least > -10.0 * fine {
                continue;
            }
            // Its lowest point is beside this triangle, so an edge or a corner is nearest.
            let shape = Convex::new(Core::Triangle(corners), 0.0);
            let a = Placed { shape: &shape, frame: Frame::IDENTITY };
            let apart @ Separation { normal: towards, gap, witness } = clipper.separator.between(&a, b, Vector::ZERO);
            let gap = gap - b.shape.radius;
            if least < gap - fine {
                all.truncate(before);
            }
            if gap <= margin && towards.dot(normal) < ALIKE && self.is_ridge(triangle, towards) {
                let before = all.len();
                clipper.touch_along(&a, b, apart, margin, all);
                all.extend((all.len() == before).then(|| Point::new(witness - towards * b.shape.radius, towards, gap)));
            }
        }
        all.retain(|own| own.gap <= margin);
        while let Some(&Point { normal, .. }) = all.iter().min_by(|a, b| a.gap.total_cmp(&b.gap)) {
            patch.clear();
            patch.extend(all.extract_if(.., |own| !(own.normal.dot(normal) < ALIKE)));
            thin(patch, fine, spare, found);
        }
    }

    /// Or `below`, if it is no less than that.
    pub fn distance(&self, b: &Placed, below: f64, clipper: &mut Clipper) -> f64 {
        let mut gap = |triangle: u32| {
            let shape = Convex::new(Core::Triangle(self.corners(triangle)), 0.0);
            clipper.separator.between(&Placed { shape: &shape, frame: Frame::IDENTITY }, b, Vector::ZERO).gap
                - b.shape.radius
        };
        let projected =
            |triangle, _| Some(Triangle::from(self.corners(triangle)).project_local_point(b.center(), true));
        let Some((nearest, _)) = self.tree.project_point(b.center(), f64::MAX, projected) else { return below };
        let bound = gap(nearest).min(below);
        self.tree.intersect_aabb(&Self::around(b, bound.max(0.0))).map(gap).fold(bound, f64::min)
    }

    pub fn volume(&self) -> f64 {
        self.all().map(|[a, b, c]| (a - self.vertices[0]).dot((b - a).cross(c - a)) / 6.0).sum()
    }

    /// Whether a ray from `point` first meets the back of a face.
    pub fn is_behind(&self, point: Vector) -> bool {
        // It is askew, so as to miss the edges of what is drawn on a grid.
        let direction = Vector::new(0.3413, 0.5297, 0.7765);
        self.first_hit(point, direction, f64::MAX).is_some_and(|own| own.1.dot(direction) > 0.0)
    }

    pub fn ray(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, Vector)> {
        self.first_hit(origin, direction, range)
            .map(|(distance, normal)| (distance, normal * -normal.dot(direction).signum()))
    }

    fn first_hit(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, Vector)> {
        let (ray, whole) = (Ray::new(origin, direction), |triangle| Triangle::from(self.corners(triangle)));
        let (triangle, distance) =
            self.tree.cast_ray(&ray, range, |own, range| whole(own).cast_local_ray(&ray, range, true))?;
        Some((distance, whole(triangle).normal()?))
    }
}
