//! The placements in mesh files, which may stretch and mirror.

use std::ops::Mul;

use robsim_base::{Mat3, Vec3};

#[derive(Clone, Copy)]
pub(super) struct Affine {
    pub linear: Mat3,
    pub shift: Vec3,
}

impl Affine {
    pub fn identity() -> Self {
        Self::linear(Mat3::identity())
    }

    pub fn linear(linear: Mat3) -> Self {
        Self { linear, shift: Vec3::zero() }
    }

    pub fn shift(shift: Vec3) -> Self {
        Self { shift, ..Self::identity() }
    }

    pub fn stretch(scale: Vec3) -> Self {
        Self::linear(Mat3::from_rows(Vec3::unit(0) * scale.x, Vec3::unit(1) * scale.y, Vec3::unit(2) * scale.z))
    }

    /// From the top three rows of a 4 × 4 matrix, given by row and column.
    pub fn from_entries(entry: impl Fn(usize, usize) -> f64) -> Self {
        let [x, y, z, shift] = [0, 1, 2, 3].map(|column| Vec3::from([0, 1, 2].map(|row| entry(row, column))));
        Self { linear: Mat3::from_columns(x, y, z), shift }
    }

    pub fn mirrors(&self) -> bool {
        self.linear.x.dot(self.linear.y.cross(self.linear.z)) < 0.0
    }

    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.linear * point + self.shift
    }
}

impl Mul for Affine {
    type Output = Self;

    fn mul(self, inner: Self) -> Self {
        Self { linear: self.linear * inner.linear, shift: self.apply(inner.shift) }
    }
}
