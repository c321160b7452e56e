//! A number that carries its derivatives, so that any code over [`Real`] differentiates itself.

use std::array::from_fn;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::{Real, lanes};

/// The value has the bits that `f64` gives, and alone decides every comparison.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Dual {
    pub value: f64,
    pub slopes: [f64; Self::WAYS],
}

impl Dual {
    /// How many derivatives one pass finds.
    pub const WAYS: usize = 4;

    /// `value`, as the variable of derivative `way` if there is one.
    pub fn variable(value: f64, way: Option<usize>) -> Self {
        Self { value, slopes: from_fn(|own| f64::from(Some(own) == way)) }
    }

    #[inline(always)]
    fn with(value: f64, slope: impl Fn(usize) -> f64) -> Self {
        Self { value, slopes: [slope(0), slope(1), slope(2), slope(3)] }
    }
}

impl Add for Dual {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::with(self.value + other.value, |way| self.slopes[way] + other.slopes[way])
    }
}

impl Sub for Dual {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::with(self.value - other.value, |way| self.slopes[way] - other.slopes[way])
    }
}

#[allow(clippy::suspicious_arithmetic_impl)]
impl Mul for Dual {
    type Output = Self;
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        Self::with(self.value * other.value, |way| self.slopes[way] * other.value + self.value * other.slopes[way])
    }
}

#[allow(clippy::suspicious_arithmetic_impl)]
impl Div for Dual {
    type Output = Self;
    #[inline(always)]
    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        Self::with(value, |way| (self.slopes[way] - value * other.slopes[way]) / other.value)
    }
}

impl Neg for Dual {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::with(-self.value, |way| -self.slopes[way])
    }
}

impl AddAssign for Dual {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Dual {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Real for Dual {
    type Mask = bool;
    const LANES: usize = 1;

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self { value, slopes: [0.0; Self::WAYS] }
    }

    #[inline(always)]
    fn from_lanes(mut value_of: impl FnMut(usize) -> f64) -> Self {
        Self::of(value_of(0))
    }

    #[inline(always)]
    fn lane(self, _: usize) -> f64 {
        self.value
    }

    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        Self { value: self.value.mul_add(factor.value, term.value), slopes: (self * factor + term).slopes }
    }

    /// At zero it has no derivative, and is given none.
    #[inline(always)]
    fn sqrt(self) -> Self {
        let value = self.value.sqrt();
        let factor = if value > 0.0 { 0.5 / value } else { 0.0 };
        Self::with(value, |way| self.slopes[way] * factor)
    }

    #[inline(always)]
    fn abs(self) -> Self {
        Self { value: self.value.abs(), slopes: if self.value < 0.0 { -self } else { self }.slopes }
    }

    #[inline(always)]
    fn round_ties_even(self) -> Self {
        Self::of(self.value.round_ties_even())
    }

    #[inline(always)]
    fn below(self, other: Self) -> bool {
        self.value < other.value
    }

    #[inline(always)]
    fn at_most(self, other: Self) -> bool {
        self.value <= other.value
    }

    #[inline(always)]
    fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
        if mask { if_true } else { if_false }
    }

    #[inline(always)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        lanes::with_fused_multiply_add(work)
    }

    /// By central differences.
    fn through<E>(
        inputs: &[Self],
        outputs: &mut [Self],
        mut function: impl FnMut(&[f64], &mut [f64]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut at = |way: usize, step: f64| {
            let moved: Vec<f64> = inputs.iter().map(|own| own.value + step * own.slopes[way]).collect();
            let mut results = vec![0.0; outputs.len()];
            function(&moved, &mut results).map(|()| results)
        };
        let mut results: Vec<Self> = at(0, 0.0)?.into_iter().map(Self::of).collect();
        for way in 0..Self::WAYS {
            let speed = inputs.iter().map(|own| own.slopes[way].abs() / (1.0 + own.value.abs())).fold(0.0, f64::max);
            if speed > 0.0 {
                let step = 1e-6 / speed;
                for ((result, ahead), behind) in results.iter_mut().zip(at(way, step)?).zip(at(way, -step)?) {
                    result.slopes[way] = (ahead - behind) / (2.0 * step);
                }
            }
        }
        outputs.copy_from_slice(&results);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Turn;

    fn formula<T: Real>(x: T, y: T) -> T {
        (Turn::of(x * y).sin.mul_add(x, -y) / (x * x + y.abs()).sqrt()).within(T::of(9.0))
    }

    #[test]
    fn derivatives_are_those_of_differences_and_values_those_of_f64() {
        for (x, y) in [(0.3, -2.0), (-4.0, 1.5), (7.0, 0.1)] {
            let inputs = [Dual::variable(x, Some(0)), Dual::variable(y, Some(3))];
            let (exact, mut differenced) = (formula(inputs[0], inputs[1]), [Dual::zero()]);
            let function = |inputs: &[f64], outputs: &mut [f64]| {
                outputs[0] = formula(inputs[0], inputs[1]);
                Ok::<_, ()>(())
            };
            Dual::through(&inputs, &mut differenced, function).unwrap();
            assert_eq!(exact.value, formula(x, y));
            assert!(exact.slopes.iter().zip(differenced[0].slopes).all(|(own, other)| (own - other).abs() < 1e-8));
        }
    }
}
