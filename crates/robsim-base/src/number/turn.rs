//! Sine and cosine, the same on every number type.

use std::f64::consts::{FRAC_1_PI, PI};

use super::Real;

/// An angle, as its sine and cosine.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Turn<T = f64> {
    pub sin: T,
    pub cos: T,
}

/// π − `PI`.
const PI_TAIL: f64 = 1.224_646_799_147_353_2e-16;

/// Chebyshev fits in z = r², highest power first, on |r| ≤ π/2: (sin r / r − 1) / z and (cos r − 1) / z.
const SIN: [f64; 8] = [
    2.731_428_986_122_616e-15,
    -7.643_969_031_052_769e-13,
    1.605_897_727_281_550_6e-10,
    -2.505_210_761_638_459_5e-8,
    2.755_731_921_915_843e-6,
    -1.984_126_984_125_495_5e-4,
    8.333_333_333_333_316e-3,
    -0.166_666_666_666_666_66,
];
const COS: [f64; 8] = [
    4.627_646_089_543_635e-14,
    -1.146_468_748_784_590_9e-11,
    2.087_663_079_231_025_5e-9,
    -2.755_731_776_616_188e-7,
    2.480_158_729_243_711_3e-5,
    -1.388_888_888_886_067_6e-3,
    4.166_666_666_666_634e-2,
    -0.5,
];

/// Terms are summed in pairs, so that the processor does not wait for each product in turn.
#[inline(always)]
fn polynomial<T: Real>([c7, c6, c5, c4, c3, c2, c1, c0]: &[f64; 8], z: T) -> T {
    let squared = z * z;
    let high = T::of(*c7).mul_add(z, T::of(*c6)).mul_add(squared, T::of(*c5).mul_add(z, T::of(*c4)));
    high.mul_add(squared, T::of(*c3).mul_add(z, T::of(*c2))).mul_add(z, T::of(*c1)).mul_add(z, T::of(*c0))
}

impl<T: Real> Turn<T> {
    /// Within 4e-16 of the true values for angles up to 1e12 rad. No branch, so lanes cost what one number does.
    #[inline(always)]
    pub fn of(angle: T) -> Self {
        let half_turns = (angle * T::of(FRAC_1_PI)).round_ties_even();
        let r = half_turns.mul_add(T::of(-PI_TAIL), half_turns.mul_add(T::of(-PI), angle));
        let parity = (half_turns * T::of(0.5)).round_ties_even().mul_add(T::of(-2.0), half_turns);
        let sign = (parity * parity).mul_add(T::of(-2.0), T::one());
        let z = r * r;
        let (sin, cos) = (polynomial(&SIN, z), polynomial(&COS, z));
        let signed = r * sign;
        Self { sin: sin.mul_add(z * signed, signed), cos: cos.mul_add(z * sign, sign) }
    }

    #[inline(always)]
    pub fn reversed(self) -> Self {
        Self { sin: -self.sin, cos: self.cos }
    }

    /// Turns the plane vector (a, b) by this angle.
    #[inline(always)]
    pub fn forward(self, a: T, b: T) -> (T, T) {
        ((-self.sin).mul_add(b, self.cos * a), self.sin.mul_add(a, self.cos * b))
    }

    /// Turns the plane vector (a, b) back by this angle.
    #[inline(always)]
    pub fn backward(self, a: T, b: T) -> (T, T) {
        (self.sin.mul_add(b, self.cos * a), (-self.sin).mul_add(a, self.cos * b))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{LaneJob, Rng, on_lanes};

    fn angles() -> Vec<f64> {
        let mut rng = Rng::new(0, "angles");
        let mut angles: Vec<f64> = (-8..8).map(|k| f64::from(k) * PI / 2.0).collect();
        angles.extend((0..200_000).map(|i| rng.between(-1.0, 1.0) * 10f64.powi(i % 16 - 3)));
        angles
    }

    #[test]
    fn agrees_with_the_system_library() {
        for angle in angles() {
            let turn = Turn::of(angle);
            assert!((turn.sin - angle.sin()).abs() < 4e-16 && (turn.cos - angle.cos()).abs() < 4e-16, "{angle}");
        }
        assert_eq!(Turn::of(0.0), Turn { sin: 0.0, cos: 1.0 });
    }

    #[test]
    fn lanes_give_the_bits_of_f64() {
        struct Compare;
        impl LaneJob for Compare {
            type Output = ();
            fn run<T: Real>(self) {
                for angles in angles().chunks_exact(T::LANES) {
                    let turn = Turn::of(T::from_lanes(|lane| angles[lane]));
                    for (lane, &angle) in angles.iter().enumerate() {
                        assert_eq!(Turn { sin: turn.sin.lane(lane), cos: turn.cos.lane(lane) }, Turn::of(angle));
                    }
                }
            }
        }
        on_lanes(Compare);
    }
}
