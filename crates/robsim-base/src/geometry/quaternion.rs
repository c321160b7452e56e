use std::ops::Mul;

use super::{Mat3, Vec3};
use crate::{Real, Turn};

/// A quaternion. In slices and files its order is x, y, z, w.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quat<T = f64> {
    pub vector: Vec3<T>,
    pub w: T,
}

impl<T: Real> Quat<T> {
    #[inline(always)]
    pub fn from_slice(values: &[T]) -> Self {
        Self { vector: Vec3::from_slice(values), w: values[3] }
    }

    #[inline(always)]
    pub fn to_array(self) -> [T; 4] {
        [self.vector.x, self.vector.y, self.vector.z, self.w]
    }

    /// Overwrites the first four of `values`.
    #[inline(always)]
    pub fn write_to(self, values: &mut [T]) {
        values[..4].copy_from_slice(&self.to_array());
    }

    /// The turn about `rotation` by its length.
    #[inline(always)]
    pub fn from_rotation_vector(rotation: Vec3<T>) -> Self {
        // The floor keeps 0 / 0 away; below it sin(x) / x is 1 to the last bit.
        let angle = rotation.dot(rotation).larger(T::of(1e-40)).sqrt();
        let half = Turn::of(angle * T::of(0.5));
        Self { vector: rotation * (half.sin / angle), w: half.cos }
    }

    #[inline(always)]
    pub fn norm_squared(self) -> T {
        self.vector.dot_add(self.vector, self.w * self.w)
    }

    #[inline(always)]
    pub fn scaled(self, factor: T) -> Self {
        Self { vector: self.vector * factor, w: self.w * factor }
    }

    #[inline(always)]
    pub fn normalized(self) -> Self {
        self.scaled(T::one() / self.norm_squared().sqrt())
    }

    /// The rotation that this quaternion stands for, whatever its length.
    #[inline(always)]
    pub fn to_matrix(self) -> Mat3<T> {
        let (Vec3 { x, y, z }, w, one) = (self.vector, self.w, T::one());
        let Vec3 { x: sx, y: sy, z: sz } = self.vector * (T::of(2.0) / self.norm_squared());
        Mat3::from_rows(
            Vec3::new(one - y.mul_add(sy, z * sz), x.mul_add(sy, -(w * sz)), x.mul_add(sz, w * sy)),
            Vec3::new(x.mul_add(sy, w * sz), one - x.mul_add(sx, z * sz), y.mul_add(sz, -(w * sx))),
            Vec3::new(x.mul_add(sz, -(w * sy)), y.mul_add(sz, w * sx), one - x.mul_add(sx, y * sy)),
        )
    }
}

impl<T: Real> Quat<T> {
    /// The quaternion of a rotation, with w ≥ 0. Shepperd's method: start from the largest component.
    #[inline(always)]
    pub fn from_matrix(rotation: &Mat3<T>) -> Self {
        let (Mat3 { x, y, z }, trace) = (*rotation, rotation.x.x + rotation.y.y + rotation.z.z);
        let own = |entry: T| T::one() + (entry + entry) - trace;
        let (mut largest, mut parts) = (trace, [z.y - y.z, x.z - z.x, y.x - x.y, T::one() + trace]);
        for (entry, others) in [
            (x.x, [own(x.x), x.y + y.x, x.z + z.x, z.y - y.z]),
            (y.y, [x.y + y.x, own(y.y), y.z + z.y, x.z - z.x]),
            (z.z, [x.z + z.x, y.z + z.y, own(z.z), y.x - x.y]),
        ] {
            for index in 0..4 {
                parts[index] = T::select(largest.below(entry), others[index], parts[index]);
            }
            largest = largest.larger(entry);
        }
        Self::from_slice(&parts).normalized().scaled(T::select(parts[3].below(T::zero()), -T::one(), T::one()))
    }
}

impl Quat {
    /// The axis times the angle of the shorter way round.
    pub fn to_rotation_vector(self) -> Vec3 {
        let sin = self.vector.norm();
        if sin == 0.0 {
            return Vec3::zero();
        }
        self.vector * (2.0 * sin.atan2(self.w.abs()) / sin.copysign(self.w))
    }
}

impl<T: Real> Mul for Quat<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self {
            vector: self.vector.cross_add(other.vector, other.vector.mul_add(self.w, self.vector * other.w)),
            w: (-self.vector).dot_add(other.vector, self.w * other.w),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rng;

    #[test]
    fn a_rotation_survives_the_round_trip_through_a_matrix() {
        let mut rng = Rng::new(0, "rotations");
        for _ in 0..2000 {
            let rotation = rng.vector(1.0).normalized().unwrap() * rng.between(0.0, 3.1);
            let back = Quat::from_matrix(&Quat::from_rotation_vector(rotation).to_matrix()).to_rotation_vector();
            assert!((back - rotation).norm() < 1e-14, "{rotation:?} came back as {back:?}");
        }
    }

    #[test]
    fn rpy_turns_about_fixed_axes_in_order() {
        let about = |axis, angle| Quat::from_rotation_vector(Vec3::unit(axis) * angle);
        let expected = (about(2, 0.3) * about(1, -1.1) * about(0, 0.7)).to_matrix();
        let error = Mat3::from_rpy(Vec3::new(0.7, -1.1, 0.3)) * expected.transpose();
        assert!(Quat::from_matrix(&error).to_rotation_vector().norm() < 1e-15);
    }
}
