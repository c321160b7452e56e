//! A block with a round hole, exact at any clearance.
//!
//! What surrounds the hole is a convex profile turned about z, so the distance to it is found in a plane. A shape
//! touches it with its own edges and corners, or with its faces on the circles that the profile's corners make.

mod profile;
mod ray;
mod search;

use parry3d_f64::math::Vector;
use robsim_model::Hole;

use crate::convex::{Convex, Core, Placed};
use crate::frame::{Frame, outwards, vector};
use crate::manifold::{Clipper, Hint, Query};
use crate::patch::Point;
use crate::polytope::Polytope;
use profile::Profile;
use search::{along_line, around_circle};

#[derive(Clone, Debug)]
pub(crate) struct Bore {
    pub block: Convex,
    radius: f64,
    chamfer: f64,
    /// The height of the bottom, unless the hole goes through.
    bottom: Option<f64>,
    profile: Profile,
}

impl Bore {
    pub fn new(&Hole { size, radius, depth, chamfer }: &Hole) -> Self {
        let (block, top) = (Convex::new(Core::Box(vector(size) * 0.5), 0.0), size.z * 0.5);
        let bottom = (depth < size.z).then_some(top - depth);
        Self { block, radius, chamfer, bottom, profile: Profile::new(radius, chamfer, top) }
    }

    /// Whether `point` is over an opening, on the side of the block that it is nearer to.
    fn is_open_at(&self, point: Vector) -> bool {
        let opening = if point.z > 0.0 { self.radius + self.chamfer } else { self.bottom.map_or(self.radius, |_| 0.0) };
        point.truncate().length() < opening
    }

    /// `facets` are those of `b`, unless it is round about its axis.
    pub fn touch(
        &self,
        (b, facets): (&Placed, Option<&Polytope>),
        query: Query,
        (clipper, hint): (&mut Clipper, &mut Hint),
        found: &mut Vec<Point>,
    ) {
        let (block, first, top) =
            (Placed { shape: &self.block, frame: Frame::IDENTITY }, found.len(), self.block.half.z);
        let (center, reach) = (b.center(), b.frame.spread(b.shape.half) + query.margin);
        let aside = (center.abs() - reach).max(Vector::ZERO);
        if aside.truncate().length() > self.radius + self.chamfer || aside.z > top {
            clipper.touch(&block, b, query, hint, found);
            return;
        }
        // The plain block serves for its outside, until something is so far into the hole that the block misleads.
        let (shallow, lowest) = (0.1 * self.radius, b.support(-Vector::Z) - Vector::Z * b.shape.radius);
        let is_in = (lowest.z.abs() < top - shallow && lowest.truncate().length() < self.radius + self.chamfer)
            || clipper.touch(&block, b, query, hint, found) < -shallow;
        let is_void = |own: &mut Point| is_in || (own.normal.z.abs() > 0.5 && self.is_open_at(own.at));
        found.extract_if(first.., is_void).for_each(drop);

        let edges = found.len();
        self.touch_with_edges(b, facets, query.margin, found);
        let is_over_block = |own: &Point| own.at.truncate().abs().cmple(self.block.half.truncate()).all();
        let is_elsewhere = |own: &mut Point| !is_over_block(own) || (!is_in && own.normal.z.abs() > 1.0 - 1e-12);
        found.extract_if(edges.., is_elsewhere).for_each(drop);
        self.touch_with_faces(b, facets, query.margin, found);
        if let Some(bottom) = self.bottom.filter(|&bottom| is_in || lowest.z > bottom - shallow) {
            let before = found.len();
            clipper.touch_plane((Vector::Z * bottom, Vector::Z), &[], b, found);
            found.extract_if(before.., |own| own.at.truncate().length() > 1.01 * self.radius).for_each(drop);
        }
        found.extract_if(first.., |own| own.gap > query.margin).for_each(drop);
    }

    /// The rims, edges, corners and balls of `b` against the profile.
    fn touch_with_edges(&self, b: &Placed, facets: Option<&Polytope>, margin: f64, found: &mut Vec<Point>) {
        let probe = |at: Vector| self.profile.probe(at, outwards(at), 0.0);
        let mut ball = |center: Vector| {
            let against = |out: Vector| self.profile.probe(center, out, b.shape.radius);
            search::with_guards(outwards(center), against, center, found);
        };
        match (&b.shape.core, facets) {
            (_, Some(facets)) => {
                let corners = facets.vertices.iter().map(|&own| probe(b.frame.point(own)));
                found.extend(corners.filter(|own| own.gap <= margin));
                let rings =
                    facets.faces.iter().map(|face| face.corners.iter().zip(face.corners.iter().cycle().skip(1)));
                for (&from, &to) in rings.flatten().filter(|(from, to)| from.to_array() < to.to_array()) {
                    let ends = [from, to].map(|own| b.frame.point(own));
                    along_line(ends, 2.0 * (self.radius + self.chamfer), margin, probe, found);
                }
            }
            (&Core::Cylinder { radius, half }, _) => {
                for center in [half, -half].map(|z| b.frame.point(Vector::Z * z)) {
                    if probe(center).gap <= radius + margin {
                        let on_rim = |out: Vector| center + b.frame.axes * out * radius;
                        around_circle(|out| probe(on_rim(out)), |_| center, margin, found);
                    }
                }
            }
            (&Core::Segment(half), _) => [half, -half].into_iter().for_each(|z| ball(b.frame.point(Vector::Z * z))),
            _ => ball(b.center()),
        }
    }

    /// The faces of `b` against the profile's corners.
    fn touch_with_faces(&self, b: &Placed, facets: Option<&Polytope>, margin: f64, found: &mut Vec<Point>) {
        if matches!(b.shape.core, Core::Point) {
            return;
        }
        let rounding = self.profile.rounding;
        for corner in self.profile.corners() {
            let against = |out: Vector| {
                let at = (out * corner.x).with_z(corner.y);
                let (distance, outward) = distance_to_face(b.shape, facets, b.frame.local_point(at));
                let normal = -(b.frame.axes * outward);
                Point::new(at + normal * distance, normal, distance - rounding)
            };
            let (first, middle) = (found.len(), b.frame.local_point(Vector::Z * corner.y));
            let on_axis = |own: &Point| if facets.is_some() { own.at } else { b.frame.point(Vector::Z * middle.z) };
            around_circle(against, on_axis, margin, found);
            found.extract_if(first.., |own| own.normal == Vector::ZERO).for_each(drop);
        }
    }
}

/// From `point` to `shape`, with the outward normal of the nearest face. That is zero if an edge or a ball is nearer.
fn distance_to_face(shape: &Convex, facets: Option<&Polytope>, point: Vector) -> (f64, Vector) {
    if let Some(facets) = facets {
        let heights = facets.faces.iter().map(|face| (face.normal.dot(point - face.corners[0]), face));
        let Some((height, face)) = heights.max_by(|a, b| a.0.total_cmp(&b.0)) else { return (f64::MAX, Vector::ZERO) };
        let mut sides = face.corners.iter().zip(face.corners.iter().cycle().skip(1));
        let is_over = sides.all(|(&from, &to)| (to - from).cross(point - from).dot(face.normal) >= 0.0);
        return (height, if is_over { face.normal } else { Vector::ZERO });
    }
    let (radius, half, has_caps) = match shape.core {
        Core::Cylinder { radius, half } => (radius, half, true),
        _ => (0.0, shape.half.z - shape.radius, false),
    };
    let (beside, beyond) = (point.truncate().length() - radius, point.z.abs() - half);
    match (beside > 0.0, beyond > 0.0) {
        (true, true) => (beside.hypot(beyond) - shape.radius, Vector::ZERO),
        _ if has_caps && beyond > beside => (beyond, Vector::Z * point.z.signum()),
        _ => (beside - shape.radius, outwards(point)),
    }
}
