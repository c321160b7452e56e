use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use crate::Real;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Vec3<T = f64> {
    pub x: T,
    pub y: T,
    pub z: T,
}

impl<T: Real> Vec3<T> {
    #[inline(always)]
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub fn zero() -> Self {
        Self::new(T::zero(), T::zero(), T::zero())
    }

    #[inline(always)]
    pub fn of(value: Vec3) -> Self {
        Self::new(T::of(value.x), T::of(value.y), T::of(value.z))
    }

    /// The unit vector along x (0), y (1) or z (2).
    #[inline(always)]
    pub fn unit(axis: usize) -> Self {
        Self::of(Vec3::new(f64::from(axis == 0), f64::from(axis == 1), f64::from(axis == 2)))
    }

    /// The first three of `values`.
    #[inline(always)]
    pub fn from_slice(values: &[T]) -> Self {
        Self::new(values[0], values[1], values[2])
    }

    #[inline(always)]
    pub fn to_array(self) -> [T; 3] {
        [self.x, self.y, self.z]
    }

    /// Overwrites the first three of `values`.
    #[inline(always)]
    pub fn write_to(self, values: &mut [T]) {
        values[..3].copy_from_slice(&self.to_array());
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x * other.x))
    }

    /// `self · other + term`, fused.
    #[inline(always)]
    pub fn dot_add(self, other: Self, term: T) -> T {
        self.z.mul_add(other.z, self.y.mul_add(other.y, self.x.mul_add(other.x, term)))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            (-self.z).mul_add(other.y, self.y * other.z),
            (-self.x).mul_add(other.z, self.z * other.x),
            (-self.y).mul_add(other.x, self.x * other.y),
        )
    }

    /// `self × other + term`, fused.
    #[inline(always)]
    pub fn cross_add(self, other: Self, term: Self) -> Self {
        Self::new(
            (-self.z).mul_add(other.y, self.y.mul_add(other.z, term.x)),
            (-self.x).mul_add(other.z, self.z.mul_add(other.x, term.y)),
            (-self.y).mul_add(other.x, self.x.mul_add(other.y, term.z)),
        )
    }

    /// `self * factor + term`, fused.
    #[inline(always)]
    pub fn mul_add(self, factor: T, term: Self) -> Self {
        Self::new(self.x.mul_add(factor, term.x), self.y.mul_add(factor, term.y), self.z.mul_add(factor, term.z))
    }

    #[inline(always)]
    pub fn select(mask: T::Mask, if_true: Self, if_false: Self) -> Self {
        Self::new(
            T::select(mask, if_true.x, if_false.x),
            T::select(mask, if_true.y, if_false.y),
            T::select(mask, if_true.z, if_false.z),
        )
    }

    #[inline(always)]
    pub fn norm(self) -> T {
        self.dot(self).sqrt()
    }
}

impl<T: Real> Vec3<T> {
    /// Its value on one lane.
    #[inline(always)]
    pub fn lane(self, lane: usize) -> Vec3 {
        Vec3::new(self.x.lane(lane), self.y.lane(lane), self.z.lane(lane))
    }
}

impl Vec3 {
    /// Equal for equal points, so that a map can be keyed by them.
    #[inline]
    pub fn key(self) -> [u64; 3] {
        // Adding zero makes −0 equal to 0.
        self.to_array().map(|number| (number + 0.0).to_bits())
    }

    /// The direction of this vector, unless it has none.
    pub fn normalized(self) -> Option<Self> {
        let norm = self.norm();
        (norm > 0.0 && norm.is_finite()).then(|| Self::new(self.x / norm, self.y / norm, self.z / norm))
    }

    /// Component by component.
    pub fn times(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self::new(self.x.min(other.x), self.y.min(other.y), self.z.min(other.z))
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self::new(self.x.max(other.x), self.y.max(other.y), self.z.max(other.z))
    }
}

impl From<[f64; 3]> for Vec3 {
    fn from([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }
}

impl<T: Real> Add for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<T: Real> Sub for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<T: Real> Neg for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<T: Real> Mul<T> for Vec3<T> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<T: Real> AddAssign for Vec3<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Real> SubAssign for Vec3<T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}
