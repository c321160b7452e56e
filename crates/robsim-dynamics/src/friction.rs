//! Viscous and Coulomb friction in a joint, each with its own size for each direction.

use robsim_base::Real;
use robsim_model::Friction;

use crate::Tree;

/// Sizes for positive motion, then for negative.
#[derive(Clone, Copy, Debug)]
pub struct JointFriction<T> {
    pub viscous: [T; 2],
    pub coulomb: [T; 2],
}

impl JointFriction<f64> {
    pub fn new(Friction { viscous, coulomb }: &Friction) -> Self {
        Self { viscous: [viscous.positive, viscous.negative], coulomb: [coulomb.positive, coulomb.negative] }
    }
}

impl<T: Real> JointFriction<T> {
    pub fn of(value: &JointFriction<f64>) -> Self {
        Self { viscous: value.viscous.map(T::of), coulomb: value.coulomb.map(T::of) }
    }

    #[inline(always)]
    pub(crate) fn none() -> Self {
        Self { viscous: [T::zero(); 2], coulomb: [T::zero(); 2] }
    }

    /// The effort that viscous friction takes at `speed`.
    #[inline(always)]
    pub fn viscous_effort(&self, speed: T) -> T {
        speed * T::select(speed.below(T::zero()), self.viscous[1], self.viscous[0])
    }

    /// The effort that Coulomb friction takes at `speed`. At rest it is counted as zero.
    #[inline(always)]
    pub fn coulomb_effort(&self, speed: T) -> T {
        let forward = T::select(T::zero().below(speed), self.coulomb[0], T::zero());
        T::select(speed.below(T::zero()), -self.coulomb[1], forward)
    }
}

/// Adds to `tau` the effort that friction takes at velocity `v`, times `sign`.
#[inline(always)]
pub fn add_friction<T: Real>(tree: &Tree<T>, v: &[T], sign: f64, tau: &mut [T]) {
    for (coordinate, friction) in tree.friction.iter().enumerate() {
        let effort = friction.viscous_effort(v[coordinate]) + friction.coulomb_effort(v[coordinate]);
        tau[coordinate] = effort.mul_add(T::of(sign), tau[coordinate]);
    }
}

robsim_base::blend!(JointFriction { viscous, coulomb });
