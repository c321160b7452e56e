//! Poses in parry's vectors, which need no fused multiply-add to be fast.

use parry3d_f64::math::{Matrix, Vector};
use robsim_base::{Mat3, Pose, Vec3};

pub(crate) fn vector(Vec3 { x, y, z }: Vec3) -> Vector {
    Vector::new(x, y, z)
}

pub(crate) fn vec3(vector: Vector) -> Vec3 {
    vector.to_array().into()
}

/// The direction of `vector` about z.
pub(crate) fn outwards(vector: Vector) -> Vector {
    vector.with_z(0.0).try_normalize().unwrap_or(Vector::X)
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub axes: Matrix,
    pub origin: Vector,
}

impl Frame {
    pub const IDENTITY: Self = Self { axes: Matrix::IDENTITY, origin: Vector::ZERO };

    #[inline(always)]
    pub fn new(pose: &Pose) -> Self {
        let Mat3 { x, y, z } = pose.rotation;
        Self { axes: Matrix::from_cols(vector(x), vector(y), vector(z)).transpose(), origin: vector(pose.position) }
    }

    #[inline(always)]
    pub fn point(&self, local: Vector) -> Vector {
        self.axes * local + self.origin
    }

    #[inline(always)]
    pub fn local_direction(&self, direction: Vector) -> Vector {
        Vector::new(self.axes.x_axis.dot(direction), self.axes.y_axis.dot(direction), self.axes.z_axis.dot(direction))
    }

    #[inline(always)]
    pub fn local_point(&self, point: Vector) -> Vector {
        self.local_direction(point - self.origin)
    }

    #[inline(always)]
    pub fn then(&self, inner: &Self) -> Self {
        Self { axes: self.axes * inner.axes, origin: self.point(inner.origin) }
    }

    /// `other`, in this frame.
    #[inline(always)]
    pub fn local(&self, other: &Self) -> Self {
        Self { axes: self.axes.transpose() * other.axes, origin: self.local_point(other.origin) }
    }

    #[inline(always)]
    pub fn shifted(&self, shift: Vector) -> Self {
        Self { origin: self.origin + shift, ..*self }
    }

    /// Half the sizes of the box along the outer axes that holds a box of half-sizes `half` along these.
    #[inline(always)]
    pub fn spread(&self, half: Vector) -> Vector {
        self.axes.x_axis.abs() * half.x + self.axes.y_axis.abs() * half.y + self.axes.z_axis.abs() * half.z
    }
}
