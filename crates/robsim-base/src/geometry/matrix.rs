use std::ops::{Add, Mul};

use super::Vec3;
use crate::{Real, Turn};

/// A 3 × 3 matrix, by rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mat3<T = f64> {
    pub x: Vec3<T>,
    pub y: Vec3<T>,
    pub z: Vec3<T>,
}

impl<T: Real> Mat3<T> {
    #[inline(always)]
    pub fn from_rows(x: Vec3<T>, y: Vec3<T>, z: Vec3<T>) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn from_columns(x: Vec3<T>, y: Vec3<T>, z: Vec3<T>) -> Self {
        Self { x, y, z }.transpose()
    }

    #[inline(always)]
    pub fn identity() -> Self {
        Self::from_rows(Vec3::unit(0), Vec3::unit(1), Vec3::unit(2))
    }

    #[inline(always)]
    pub fn of(value: &Mat3) -> Self {
        Self::from_rows(Vec3::of(value.x), Vec3::of(value.y), Vec3::of(value.z))
    }

    /// The matrix that takes `other` to `vector × other`.
    #[inline(always)]
    pub fn skew(vector: Vec3<T>) -> Self {
        let (Vec3 { x, y, z }, zero) = (vector, T::zero());
        Self::from_rows(Vec3::new(zero, -z, y), Vec3::new(z, zero, -x), Vec3::new(-y, x, zero))
    }

    #[inline(always)]
    pub fn transpose(&self) -> Self {
        let Self { x, y, z } = self;
        Self::from_rows(Vec3::new(x.x, y.x, z.x), Vec3::new(x.y, y.y, z.y), Vec3::new(x.z, y.z, z.z))
    }

    #[inline(always)]
    pub fn row(&self, index: usize) -> Vec3<T> {
        [self.x, self.y, self.z][index]
    }

    #[inline(always)]
    pub fn column(&self, index: usize) -> Vec3<T> {
        self.transpose().row(index)
    }

    /// `selfᵀ * vector`: for a rotation, the way back.
    #[inline(always)]
    pub fn transpose_mul(&self, vector: Vec3<T>) -> Vec3<T> {
        self.z.mul_add(vector.z, self.y.mul_add(vector.y, self.x * vector.x))
    }

    /// This rotation, followed by a turn about its own x axis.
    #[inline(always)]
    pub fn turned_about_x(&self, turn: Turn<T>) -> Self {
        let (x, y, z) =
            (turn.backward(self.x.y, self.x.z), turn.backward(self.y.y, self.y.z), turn.backward(self.z.y, self.z.z));
        Self::from_rows(Vec3::new(self.x.x, x.0, x.1), Vec3::new(self.y.x, y.0, y.1), Vec3::new(self.z.x, z.0, z.1))
    }

    /// This rotation, followed by a turn about its own z axis.
    #[inline(always)]
    pub fn turned_about_z(&self, turn: Turn<T>) -> Self {
        let (x, y, z) =
            (turn.backward(self.x.x, self.x.y), turn.backward(self.y.x, self.y.y), turn.backward(self.z.x, self.z.y));
        Self::from_rows(Vec3::new(x.0, x.1, self.x.z), Vec3::new(y.0, y.1, self.y.z), Vec3::new(z.0, z.1, self.z.z))
    }
}

impl Mat3 {
    /// Roll about x, then pitch about y, then yaw about z, all fixed axes: URDF's `rpy`.
    pub fn from_rpy(rpy: Vec3) -> Self {
        Self::about_z(rpy.z) * Self::about_y(rpy.y) * Self::about_x(rpy.x)
    }

    /// Each angle is taken from what the one before leaves, so the three hold together even at a pitch of 90 deg.
    pub fn rpy(&self) -> Vec3 {
        let yaw = if self.x.x.hypot(self.y.x) < 1e-15 { 0.0 } else { self.y.x.atan2(self.x.x) };
        let rest = Self::about_z(-yaw) * *self;
        Vec3::new((-rest.y.z).atan2(rest.y.y), (-rest.z.x).atan2(rest.x.x), yaw)
    }

    pub fn about_x(angle: f64) -> Self {
        Self::identity().turned_about_x(Turn { sin: angle.sin(), cos: angle.cos() })
    }

    pub fn about_y(angle: f64) -> Self {
        let (sin, cos) = angle.sin_cos();
        Self::from_columns(Vec3::new(cos, 0.0, -sin), Vec3::unit(1), Vec3::new(sin, 0.0, cos))
    }

    pub fn about_z(angle: f64) -> Self {
        Self::identity().turned_about_z(Turn { sin: angle.sin(), cos: angle.cos() })
    }

    /// A rotation whose z axis is the unit vector `axis`. It is exact for the six coordinate directions.
    pub fn with_z_along(axis: Vec3) -> Self {
        let helper = Vec3::unit(usize::from(axis.x.abs() > 0.7));
        let y = axis.cross(helper).normalized().unwrap_or(Vec3::unit(1));
        Self::from_columns(y.cross(axis), y, axis)
    }
}

impl<T: Real> Mul<Vec3<T>> for Mat3<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, vector: Vec3<T>) -> Vec3<T> {
        Vec3::new(self.x.dot(vector), self.y.dot(vector), self.z.dot(vector))
    }
}

impl<T: Real> Mul for Mat3<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::from_rows(other.transpose_mul(self.x), other.transpose_mul(self.y), other.transpose_mul(self.z))
    }
}

impl<T: Real> Add for Mat3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::from_rows(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

/// A symmetric 3 × 3 matrix.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sym3<T = f64> {
    pub xx: T,
    pub yy: T,
    pub zz: T,
    pub xy: T,
    pub xz: T,
    pub yz: T,
}

impl<T: Real> Sym3<T> {
    #[inline(always)]
    pub fn diagonal(diagonal: Vec3<T>) -> Self {
        Self { xx: diagonal.x, yy: diagonal.y, zz: diagonal.z, xy: T::zero(), xz: T::zero(), yz: T::zero() }
    }

    #[inline(always)]
    pub fn of(value: &Sym3) -> Self {
        let Sym3 { xx, yy, zz, xy, xz, yz } = *value;
        Self { xx: T::of(xx), yy: T::of(yy), zz: T::of(zz), xy: T::of(xy), xz: T::of(xz), yz: T::of(yz) }
    }

    #[inline(always)]
    pub fn to_matrix(&self) -> Mat3<T> {
        let Self { xx, yy, zz, xy, xz, yz } = *self;
        Mat3::from_rows(Vec3::new(xx, xy, xz), Vec3::new(xy, yy, yz), Vec3::new(xz, yz, zz))
    }

    /// The upper triangle of a matrix that is known to be symmetric. The compiler drops the work for the rest.
    #[inline(always)]
    pub fn upper(matrix: &Mat3<T>) -> Self {
        let Mat3 { x, y, z } = matrix;
        Self { xx: x.x, yy: y.y, zz: z.z, xy: x.y, xz: x.z, yz: y.z }
    }

    #[inline(always)]
    pub fn trace(&self) -> T {
        self.xx + self.yy + self.zz
    }

    #[inline(always)]
    pub fn scaled(&self, factor: T) -> Self {
        let Mat3 { x, y, z } = self.to_matrix();
        Self::upper(&Mat3::from_rows(x * factor, y * factor, z * factor))
    }

    /// `vector * vectorᵀ`.
    #[inline(always)]
    pub fn outer(Vec3 { x, y, z }: Vec3<T>) -> Self {
        Self { xx: x * x, yy: y * y, zz: z * z, xy: x * y, xz: x * z, yz: y * z }
    }

    /// Of a body with these second moments of mass.
    #[inline(always)]
    pub fn to_inertia(&self) -> Self {
        Self::diagonal(Vec3::new(self.trace(), self.trace(), self.trace())) + self.scaled(-T::one())
    }

    /// `rotation * self * rotationᵀ`.
    #[inline(always)]
    pub fn rotated(&self, rotation: &Mat3<T>) -> Self {
        Self::upper(&(*rotation * self.to_matrix() * rotation.transpose()))
    }

    /// `self * vector + term`, fused.
    #[inline(always)]
    pub fn mul_add(&self, vector: Vec3<T>, term: Vec3<T>) -> Vec3<T> {
        let Mat3 { x, y, z } = self.to_matrix();
        Vec3::new(x.dot_add(vector, term.x), y.dot_add(vector, term.y), z.dot_add(vector, term.z))
    }
}

impl<T: Real> Mul<Vec3<T>> for Sym3<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, vector: Vec3<T>) -> Vec3<T> {
        self.to_matrix() * vector
    }
}

impl<T: Real> Add for Sym3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::upper(&(self.to_matrix() + other.to_matrix()))
    }
}
