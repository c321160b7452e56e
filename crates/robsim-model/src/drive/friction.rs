//! Viscous and Coulomb friction.

use serde::{Deserialize, Serialize};

/// A size for each direction of the joint's motion. Both are zero or more.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PerDirection {
    pub positive: f64,
    pub negative: f64,
}

impl PerDirection {
    pub fn both(size: f64) -> Self {
        Self { positive: size, negative: size }
    }

    fn plus(self, other: Self, factor: f64) -> Self {
        Self { positive: self.positive + other.positive * factor, negative: self.negative + other.negative * factor }
    }

    fn swapped(self) -> Self {
        Self { positive: self.negative, negative: self.positive }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Friction {
    pub viscous: PerDirection,
    pub coulomb: PerDirection,
}

impl Friction {
    pub fn coulomb(size: f64) -> Self {
        Self { coulomb: PerDirection::both(size), ..Self::default() }
    }

    /// This friction together with `other`, which acts on a shaft that turns `ratio` times as fast.
    pub fn with_geared(self, other: Self, ratio: f64) -> Self {
        Self {
            viscous: self.viscous.plus(other.viscous, ratio * ratio),
            coulomb: self.coulomb.plus(other.coulomb, ratio.abs()),
        }
    }

    /// As seen from a joint that counts the other way.
    pub fn reversed(self) -> Self {
        Self { viscous: self.viscous.swapped(), coulomb: self.coulomb.swapped() }
    }
}
