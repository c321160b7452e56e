//! Shapes, for drawing and for collision.

use std::f64::consts::PI;
use std::sync::Arc;

use robsim_base::{Pose, Sym3, Vec3};

use crate::{Hole, MassProperties, Material, Mesh};

/// All but a mesh are centred on the origin of their frame. Round shapes lie along z.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    /// Whole edge lengths.
    Box {
        size: Vec3,
    },
    Cylinder {
        radius: f64,
        length: f64,
    },
    /// `length` is that of the straight part.
    Capsule {
        radius: f64,
        length: f64,
    },
    Sphere {
        radius: f64,
    },
    /// By its three half-axes.
    Ellipsoid {
        radii: Vec3,
    },
    Hole(Hole),
    /// Stretched along each axis by `scale`.
    Mesh {
        mesh: Arc<Mesh>,
        scale: Vec3,
    },
}

impl Shape {
    pub fn volume(&self) -> f64 {
        match *self {
            Self::Box { size } => size.x * size.y * size.z,
            Self::Cylinder { radius, length } => PI * radius * radius * length,
            Self::Capsule { radius, length } => PI * radius * radius * (length + 4.0 / 3.0 * radius),
            Self::Sphere { radius } => 4.0 / 3.0 * PI * radius.powi(3),
            Self::Ellipsoid { radii } => 4.0 / 3.0 * PI * radii.x * radii.y * radii.z,
            Self::Hole(hole) => hole.unit_solid().mass,
            Self::Mesh { ref mesh, scale } => mesh.unit_solid(scale).mass,
        }
    }

    /// This shape filled evenly with `mass`.
    pub fn solid(&self, mass: f64) -> MassProperties {
        let round = |across: f64, along: f64| Vec3::new(across, across, along);
        let per_mass = match *self {
            Self::Box { size: Vec3 { x, y, z } } => {
                Vec3::new(y * y + z * z, x * x + z * z, x * x + y * y) * (1.0 / 12.0)
            }
            Self::Cylinder { radius: r, length: l } => round(r * r / 4.0 + l * l / 12.0, r * r / 2.0),
            Self::Capsule { radius: r, length: l } => {
                let straight = if l > 0.0 { l / (l + 4.0 / 3.0 * r) } else { 0.0 };
                let ends = round(0.4 * r * r + l * l / 4.0 + 3.0 * l * r / 8.0, 0.4 * r * r);
                round(r * r / 4.0 + l * l / 12.0, r * r / 2.0) * straight + ends * (1.0 - straight)
            }
            Self::Sphere { radius: r } => round(0.4 * r * r, 0.4 * r * r),
            Self::Ellipsoid { radii: Vec3 { x, y, z } } => Vec3::new(y * y + z * z, x * x + z * z, x * x + y * y) * 0.2,
            Self::Hole(hole) => return hole.unit_solid().with_mass(mass),
            Self::Mesh { ref mesh, scale } => return mesh.unit_solid(scale).with_mass(mass),
        };
        MassProperties { mass, center: Vec3::zero(), inertia: Sym3::diagonal(per_mass * mass) }
    }

    /// How far the shape extends along the unit vector `direction`.
    pub fn extent(&self, direction: Vec3) -> f64 {
        let Vec3 { x, y, z } = direction;
        match *self {
            Self::Box { size } | Self::Hole(Hole { size, .. }) => 0.5 * size.dot(Vec3::new(x.abs(), y.abs(), z.abs())),
            Self::Cylinder { radius, length } => radius * x.hypot(y) + 0.5 * length * z.abs(),
            Self::Capsule { radius, length } => radius + 0.5 * length * z.abs(),
            Self::Sphere { radius } => radius,
            Self::Ellipsoid { radii } => radii.times(direction).norm(),
            Self::Mesh { ref mesh, scale } => {
                mesh.vertices.iter().map(|vertex| vertex.dot(direction.times(scale))).fold(f64::NEG_INFINITY, f64::max)
            }
        }
    }
}

/// A shape in its place on a link.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    pub shape: Shape,
    pub x_link_shape: Pose,
    /// Red, green, blue and opacity, from 0 to 1.
    pub color: Option<[f64; 4]>,
    pub material: Material,
}

impl Geometry {
    pub fn new(shape: Shape, x_link_shape: Pose, color: Option<[f64; 4]>) -> Self {
        Self { shape, x_link_shape, color, material: Material::default() }
    }
}

/// A box along the axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Bounds {
    pub lower: Vec3,
    pub upper: Vec3,
}

impl Bounds {
    /// The tightest box around `geometries`, in their link's frame.
    pub fn around(geometries: &[Geometry]) -> Option<Self> {
        let each = geometries.iter().map(|Geometry { shape, x_link_shape: pose, .. }| {
            let extents = |sign| Vec3::from([0, 1, 2].map(|axis| shape.extent(pose.rotation.row(axis) * sign)));
            Self { lower: pose.position - extents(-1.0), upper: pose.position + extents(1.0) }
        });
        each.reduce(Self::joined)
    }

    pub fn of_points(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { lower: point, upper: point }).reduce(Self::joined)
    }

    #[inline]
    pub fn joined(self, other: Self) -> Self {
        Self { lower: self.lower.min(other.lower), upper: self.upper.max(other.upper) }
    }

    /// Zero for a point inside.
    pub fn distance_to(&self, point: Vec3) -> f64 {
        (point - point.max(self.lower).min(self.upper)).norm()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_capsule_has_the_inertia_of_its_slices() {
        let (radius, length, slices) = (0.1, 0.3, 20_000);
        let capsule = Shape::Capsule { radius, length };
        let thickness = (length + 2.0 * radius) / f64::from(slices);
        let sliced = (0..slices).fold(MassProperties::default(), |sum, slice| {
            let z = (f64::from(slice) + 0.5) * thickness - length / 2.0 - radius;
            let beyond = (z.abs() - length / 2.0).max(0.0);
            let disc = Shape::Cylinder { radius: (radius * radius - beyond * beyond).sqrt(), length: thickness };
            sum.joined(&disc.solid(disc.volume()).placed(&Pose::at(Vec3::new(0.0, 0.0, z))))
        });
        let exact = capsule.solid(capsule.volume());
        for (a, b) in
            [(sliced.mass, exact.mass), (sliced.inertia.xx, exact.inertia.xx), (sliced.inertia.zz, exact.inertia.zz)]
        {
            assert!((a / b - 1.0).abs() < 1e-7, "{a} against {b}");
        }
    }
}
