//! Random streams that depend on a seed and a name alone.
//!
//! SplitMix64 (Steele, Lea and Flood, 2014) is written out here because a stored seed must give the same numbers in
//! every later version, which no generator crate promises.

use crate::{Turn, Vec3};

#[derive(Clone, Debug, PartialEq)]
pub struct Rng(u64);

impl Rng {
    /// The stream of `owner` under `seed`. Streams of different owners are independent.
    pub fn new(seed: u64, owner: &str) -> Self {
        owner.bytes().fold(Self(seed).branch(0), |stream, byte| stream.branch(u64::from(byte)))
    }

    /// A stream of its own for each `index`, so that work can be split without changing its numbers.
    pub fn branch(&self, index: u64) -> Self {
        Self(Self(self.0 ^ Self(index).bits()).bits())
    }

    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    /// Uniform from `low` up to `high`.
    #[inline]
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * ((self.bits() >> 11) as f64 / (1u64 << 53) as f64)
    }

    /// Normal, with no mean and a deviation of one, by the method of Box and Muller.
    pub fn normal(&mut self) -> f64 {
        let radius = (-2.0 * libm::log(1.0 - self.between(0.0, 1.0))).sqrt();
        radius * Turn::of(self.between(0.0, std::f64::consts::TAU)).cos
    }

    /// The sum of four dice: no mean, a deviation of one and nearly normal, but never beyond 3.47. It is ten times as quick.
    #[inline]
    pub fn nearly_normal(&mut self) -> f64 {
        let bits = self.bits();
        let sum: u64 = (0..4).map(|die| (bits >> (16 * die)) & 0xffff).sum();
        (sum as f64 - 131_070.0) * (3f64.sqrt() / 65_536.0)
    }

    /// True with this probability. It draws nothing for a zero.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        probability > 0.0 && self.between(0.0, 1.0) < probability
    }

    /// Uniform in `0..count`.
    pub fn index(&mut self, count: usize) -> usize {
        ((u128::from(self.bits()) * count as u128) >> 64) as usize
    }

    /// Uniform in the cube of half-edge `bound`.
    pub fn vector(&mut self, bound: f64) -> Vec3 {
        Vec3::new(self.between(-bound, bound), self.between(-bound, bound), self.between(-bound, bound))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn gives_the_published_sequence() {
        let mut rng = Rng(1_234_567);
        assert_eq!([rng.bits(), rng.bits()], [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]);
    }

    #[test]
    fn seed_and_owner_both_matter() {
        let first = |seed, owner| Rng::new(seed, owner).bits();
        assert_eq!(first(1, "ab"), first(1, "ab"));
        assert!(first(1, "ab") != first(2, "ab") && first(1, "ab") != first(1, "ba"));
    }
}
