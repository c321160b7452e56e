use std::ops::Mul;

use super::{Mat3, Quat, Vec3};
use crate::Real;

/// Where a frame stands in another, and how it is turned.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose<T = f64> {
    pub rotation: Mat3<T>,
    pub position: Vec3<T>,
}

impl<T: Real> Pose<T> {
    #[inline(always)]
    pub fn identity() -> Self {
        Self::at(Vec3::zero())
    }

    #[inline(always)]
    pub fn at(position: Vec3<T>) -> Self {
        Self { rotation: Mat3::identity(), position }
    }

    #[inline(always)]
    pub fn turned(rotation: Mat3<T>) -> Self {
        Self { rotation, position: Vec3::zero() }
    }

    #[inline(always)]
    pub fn of(value: &Pose) -> Self {
        Self { rotation: Mat3::of(&value.rotation), position: Vec3::of(value.position) }
    }

    /// From a position followed by a quaternion.
    #[inline(always)]
    pub fn from_slice(values: &[T]) -> Self {
        Self { rotation: Quat::from_slice(&values[3..]).to_matrix(), position: Vec3::from_slice(values) }
    }

    #[inline(always)]
    pub fn inverse(&self) -> Self {
        Self { rotation: self.rotation.transpose(), position: -self.rotation.transpose_mul(self.position) }
    }
}

impl<T: Real> Pose<T> {
    /// Its value on one lane.
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Pose {
        let Mat3 { x, y, z } = self.rotation;
        Pose { rotation: Mat3::from_rows(x.lane(lane), y.lane(lane), z.lane(lane)), position: self.position.lane(lane) }
    }
}

impl Pose {
    pub fn from_rpy(position: Vec3, rpy: Vec3) -> Self {
        Self { rotation: Mat3::from_rpy(rpy), position }
    }

    pub fn quaternion(&self) -> Quat {
        Quat::from_matrix(&self.rotation)
    }

    /// As [`Pose::from_slice`] reads it.
    pub fn write_to(&self, values: &mut [f64]) {
        self.position.write_to(values);
        self.quaternion().write_to(&mut values[3..]);
    }

    /// The shift and the rotation vector, in the outer frame's axes, that take this pose to `goal`.
    pub fn offset_to(&self, goal: &Pose) -> (Vec3, Vec3) {
        let turn = Quat::from_matrix(&(goal.rotation * self.rotation.transpose()));
        (goal.position - self.position, turn.to_rotation_vector())
    }

    /// This pose shifted, and turned about its own origin, both in the outer frame's axes.
    pub fn offset_by(&self, shift: Vec3, turn: Vec3) -> Self {
        Self { rotation: Quat::from_rotation_vector(turn).to_matrix() * self.rotation, position: self.position + shift }
    }
}

impl<T: Real> Mul for Pose<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self { rotation: self.rotation * other.rotation, position: self * other.position }
    }
}

impl<T: Real> Mul<Vec3<T>> for Pose<T> {
    type Output = Vec3<T>;
    #[inline(always)]
    fn mul(self, point: Vec3<T>) -> Vec3<T> {
        self.rotation * point + self.position
    }
}
