//! Convex shapes: a core, swollen by a radius.

use std::f64::consts::{FRAC_1_SQRT_2, PI, TAU};
use std::sync::{Arc, LazyLock};

use parry3d_f64::math::{Pose, Vector};
use parry3d_f64::query::Ray;
use parry3d_f64::query::gjk::{self, VoronoiSimplex};
use parry3d_f64::shape::SupportMap;

use crate::frame::{Frame, outwards};
use crate::polytope::Polytope;

/// Directions about z, anticlockwise from x.
pub(crate) static COMPASS: LazyLock<[Vector; 16]> = LazyLock::new(|| {
    std::array::from_fn(|index| Vector::new((TAU * index as f64 / 16.0).cos(), (TAU * index as f64 / 16.0).sin(), 0.0))
});

/// Sizes are halves, and round things lie along z.
#[derive(Clone, Debug)]
pub(crate) enum Core {
    Point,
    Segment(f64),
    Box(Vector),
    Cylinder { radius: f64, half: f64 },
    Ellipsoid(Vector),
    Hull(Arc<Polytope>),
    Triangle([Vector; 3]),
}

#[derive(Clone, Debug)]
pub(crate) struct Convex {
    pub core: Core,
    pub radius: f64,
    /// Of the box around it.
    pub center: Vector,
    pub half: Vector,
}

/// The part of a core's surface that looks some way: a point, a line or a polygon.
#[derive(Clone, Debug, Default)]
pub(crate) struct Feature {
    /// Anticlockwise about the normal.
    pub corners: Vec<Vector>,
    /// Zero unless it is a polygon.
    pub normal: Vector,
}

impl Core {
    pub fn support(&self, direction: Vector) -> Vector {
        match self {
            Self::Point => Vector::ZERO,
            Self::Segment(half) => Vector::Z * half.copysign(direction.z),
            Self::Box(half) => half.copysign(direction),
            Self::Cylinder { radius, half } => (outwards(direction) * *radius).with_z(half.copysign(direction.z)),
            Self::Ellipsoid(radii) => *radii * (*radii * direction).normalize_or_zero(),
            Self::Hull(hull) => hull.vertices[hull.top(direction)],
            Self::Triangle(corners) => {
                corners.iter().fold(corners[0], |best, &own| if (own - best).dot(direction) > 0.0 { own } else { best })
            }
        }
    }

    /// A cap has every `stride`th point of the compass, and the furthest point of its rim in the place of the nearest.
    fn feature(&self, direction: Vector, stride: usize, Feature { corners, normal }: &mut Feature) {
        corners.clear();
        *normal = Vector::ZERO;
        match *self {
            Self::Point | Self::Ellipsoid(_) => corners.push(self.support(direction)),
            Self::Segment(half) => corners.extend([Vector::Z * half, Vector::Z * -half]),
            Self::Box(half) => {
                let axis = direction.abs().max_position();
                *normal = Vector::AXES[axis] * direction[axis].signum();
                let along = Vector::AXES[(axis + 1) % 3];
                let [middle, along, across] = [*normal * half, along * half, normal.cross(along) * half];
                let (near, far) = (middle + across, middle - across);
                corners.extend_from_slice(&[near + along, near - along, far - along, far + along]);
            }
            Self::Cylinder { half, .. } if direction.z.abs() < FRAC_1_SQRT_2 => {
                corners.extend([half, -half].map(|z| self.support(direction).with_z(z)));
            }
            Self::Cylinder { radius, half } => {
                /// A cap that is more level than this keeps its points, which rounding would else send round the rim.
                const LEVEL: f64 = 1e-8;
                *normal = Vector::Z * direction.z.signum();
                let on_rim = |own: &Vector| Vector::new(own.x * radius, own.y * radius * normal.z, half * normal.z);
                corners.extend(COMPASS.iter().step_by(stride).map(on_rim));
                let nearest = corners.iter_mut().max_by(|a, b| a.dot(direction).total_cmp(&b.dot(direction)));
                if let Some(own) = nearest.filter(|own| (self.support(direction) - **own).dot(direction) > LEVEL) {
                    *own = self.support(direction);
                }
            }
            Self::Hull(ref hull) => {
                let face = hull.facing(direction);
                corners.extend(&face.corners);
                *normal = face.normal;
            }
            Self::Triangle([a, b, c]) => {
                let area = (b - a).cross(c - a);
                corners.extend(if area.dot(direction) < 0.0 { [a, c, b] } else { [a, b, c] });
                *normal = area.normalize_or_zero() * area.dot(direction).signum();
            }
        }
    }

    /// The same shape in flat faces, for a box or an ellipsoid.
    pub fn faceted(&self) -> Option<Arc<Polytope>> {
        const POINTS: usize = 400;
        let spiral = |index: usize| {
            let (z, angle) = (1.0 - (2 * index + 1) as f64 / POINTS as f64, index as f64 * PI * (3.0 - 5f64.sqrt()));
            (Vector::new(angle.cos(), angle.sin(), 0.0) * (1.0 - z * z).sqrt()).with_z(z)
        };
        match self {
            Self::Hull(hull) => Some(hull.clone()),
            Self::Box(_) | Self::Ellipsoid(_) => {
                let mut points: Vec<Vector> = (0..POINTS).map(|index| self.support(spiral(index))).collect();
                points.sort_by(|a, b| a.to_array().partial_cmp(&b.to_array()).unwrap_or(std::cmp::Ordering::Equal));
                points.dedup();
                Polytope::around(&points).map(Arc::new)
            }
            _ => None,
        }
    }
}

impl Convex {
    pub fn new(core: Core, radius: f64) -> Self {
        let ends = |sign: f64| Vector::from([0, 1, 2].map(|axis| core.support(Vector::AXES[axis] * sign)[axis]));
        let (lower, upper) = (ends(-1.0), ends(1.0));
        Self { core, radius, center: (lower + upper) * 0.5, half: (upper - lower) * 0.5 + radius }
    }

    /// The distance along a ray to where it enters, and the normal there. From inside, that is at once.
    pub fn ray(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, Vector)> {
        match &self.core {
            Core::Box(half) => {
                let sides = Vector::AXES.into_iter().flat_map(|axis| [(axis, *half), (-axis, -*half)]);
                through_planes(sides, origin, direction, range)
            }
            Core::Hull(hull) if hull.faces.len() > 2 => {
                through_planes(hull.faces.iter().map(|face| (face.normal, face.corners[0])), origin, direction, range)
            }
            Core::Point => through_round(origin, direction, self.radius).and_then(|own| entered(own, direction, range)),
            &Core::Cylinder { radius, half } => {
                let flat = |own: Vector| own.with_z(0.0);
                let (side, leaves) = through_round(flat(origin), flat(direction), radius)?;
                let [low, high] = [-half, half].map(|own| (own - origin.z) / direction.z);
                let cap = (low.min(high), Vector::Z * -direction.z.signum());
                entered((if cap.0 > side.0 { cap } else { side }, leaves.min(low.max(high))), direction, range)
            }
            _ => gjk::cast_local_ray(self, &mut VoronoiSimplex::new(), &Ray::new(origin, direction), range)
                .map(|(distance, normal)| (distance, normal.try_normalize().unwrap_or(-direction))),
        }
    }
}

/// Where a line enters a shape, with the normal there, and where it leaves.
type Passage = ((f64, Vector), f64);

/// Of all that is within `radius` of the origin. `direction` may have any length.
fn through_round(origin: Vector, direction: Vector, radius: f64) -> Option<Passage> {
    let square = direction.length_squared();
    if square < 1e-24 {
        return (origin.length() <= radius).then_some(((f64::NEG_INFINITY, Vector::ZERO), f64::INFINITY));
    }
    let nearest = -origin.dot(direction) / square;
    let half = ((radius * radius - (origin + direction * nearest).length_squared()) / square).sqrt();
    (half >= 0.0).then(|| ((nearest - half, (origin + direction * (nearest - half)) / radius), nearest + half))
}

fn entered((entry, exit): Passage, direction: Vector, range: f64) -> Option<(f64, Vector)> {
    Some(if entry.0 > 0.0 { entry } else { (0.0, -direction) }).filter(|own| own.0 <= exit.min(range))
}

/// Each plane is a normal and a point.
fn through_planes(
    planes: impl Iterator<Item = (Vector, Vector)>,
    origin: Vector,
    direction: Vector,
    range: f64,
) -> Option<(f64, Vector)> {
    let (mut entry, mut exit) = ((0.0, -direction), range);
    for (normal, point) in planes {
        let (height, rate) = (normal.dot(origin - point), normal.dot(direction));
        if rate > 0.0 {
            exit = exit.min(-height / rate);
        } else if height + entry.0 * rate > 0.0 {
            entry = (height / rate.abs(), normal);
        }
    }
    (entry.0 <= exit && entry.0.is_finite()).then_some(entry)
}

impl SupportMap for Convex {
    fn local_support_point(&self, direction: Vector) -> Vector {
        self.core.support(direction) + direction.normalize_or_zero() * self.radius
    }
}

/// A convex shape in the frame in which a pair is worked out.
#[derive(Clone, Copy)]
pub(crate) struct Placed<'a> {
    pub shape: &'a Convex,
    pub frame: Frame,
}

impl Placed<'_> {
    /// Of its core.
    pub fn support(&self, direction: Vector) -> Vector {
        self.frame.point(self.shape.core.support(self.frame.local_direction(direction)))
    }

    pub fn center(&self) -> Vector {
        self.frame.point(self.shape.center)
    }

    pub fn shifted(&self, shift: Vector) -> Self {
        Self { frame: self.frame.shifted(shift), ..*self }
    }

    pub fn feature(&self, direction: Vector, stride: usize, feature: &mut Feature) {
        self.shape.core.feature(self.frame.local_direction(direction), stride, feature);
        feature.corners.iter_mut().for_each(|corner| *corner = self.frame.point(*corner));
        feature.normal = self.frame.axes * feature.normal;
    }
}

/// Of the core, and in its place already.
impl SupportMap for Placed<'_> {
    fn local_support_point(&self, direction: Vector) -> Vector {
        self.support(direction)
    }

    fn support_point(&self, _: &Pose, direction: Vector) -> Vector {
        self.support(direction)
    }
}
