//! Mass, centre of mass and inertia.

use nalgebra::Matrix3;
use robsim_base::{Mat3, Pose, Sym3, Vec3};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MassProperties {
    pub mass: f64,
    pub center: Vec3,
    /// About the centre of mass. Entries off the diagonal are the tensor's own, as in URDF: xy is −∫ x y dm.
    pub inertia: Sym3,
}

impl MassProperties {
    /// The same body, described in frame a rather than its own.
    pub fn placed(&self, x_a_own: &Pose) -> Self {
        Self { mass: self.mass, center: *x_a_own * self.center, inertia: self.inertia.rotated(&x_a_own.rotation) }
    }

    /// Spread in the same way.
    pub fn with_mass(&self, mass: f64) -> Self {
        Self { mass, inertia: self.inertia.scaled(if self.mass > 0.0 { mass / self.mass } else { 1.0 }), ..*self }
    }

    /// The nearest in inertia that a real body has: its second moments of mass are none of them negative.
    pub fn made_possible(&self) -> Self {
        let Sym3 { xx, yy, zz, xy, xz, yz } = self.inertia;
        let moments = Matrix3::identity() * (0.5 * (xx + yy + zz)) - Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz);
        let Some(mut eigen) = moments.try_symmetric_eigen(f64::EPSILON, 500).filter(|own| own.eigenvalues.min() < 0.0)
        else {
            return *self;
        };
        eigen.eigenvalues.apply(|own| *own = own.max(0.0));
        let own = Matrix3::identity() * eigen.eigenvalues.sum() - eigen.recompose();
        Self { inertia: Sym3 { xx: own.m11, yy: own.m22, zz: own.m33, xy: own.m12, xz: own.m13, yz: own.m23 }, ..*self }
    }

    /// The two as one rigid body.
    pub fn joined(&self, other: &Self) -> Self {
        let mass = self.mass + other.mass;
        let share = if mass == 0.0 { 0.0 } else { other.mass / mass };
        let Vec3 { x, y, z } = other.center - self.center;
        let apart =
            Sym3 { xx: y * y + z * z, yy: x * x + z * z, zz: x * x + y * y, xy: -x * y, xz: -x * z, yz: -y * z };
        let inertia = self.inertia + other.inertia + apart.scaled(self.mass * share);
        Self { mass, center: self.center + Vec3::new(x, y, z) * share, inertia }
    }

    /// The principal moments, largest first, and a rotation with their axes as its columns.
    pub fn principal(&self) -> ([f64; 3], Mat3) {
        let Sym3 { xx, yy, zz, xy, xz, yz } = self.inertia;
        let Some(eigen) = Matrix3::new(xx, xy, xz, xy, yy, yz, xz, yz, zz).try_symmetric_eigen(f64::EPSILON, 500)
        else {
            return ([xx, yy, zz], Mat3::identity());
        };
        let mut order = [0, 1, 2];
        order.sort_by(|&a, &b| eigen.eigenvalues[b].total_cmp(&eigen.eigenvalues[a]));
        let [x, y, _] = order.map(|column| Vec3::from([0, 1, 2].map(|row| eigen.eigenvectors[(row, column)])));
        (order.map(|index| eigen.eigenvalues[index]), Mat3::from_columns(x, y, x.cross(y)))
    }

    /// Smallest first.
    pub fn principal_moments(&self) -> [f64; 3] {
        let mut moments = self.principal().0;
        moments.sort_by(f64::total_cmp);
        moments
    }

    /// Why no real body has these figures, if none has. Files round their numbers, hence the slack.
    pub fn impossibility(&self) -> Option<&'static str> {
        let [least, middle, most] = self.principal_moments();
        let slack = 1e-3 * most.abs() + 1e-12;
        if least < -slack {
            Some("one of its principal moments of inertia is negative")
        } else if least + middle < most - slack {
            Some("one of its principal moments of inertia exceeds the sum of the other two")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Shape;

    #[test]
    fn two_halves_make_the_whole_box() {
        let half = Shape::Box { size: Vec3::new(0.5, 0.2, 0.3) }.solid(2.0);
        let at = |x| half.placed(&Pose::at(Vec3::new(x, 0.0, 0.0)));
        let (joined, whole) = (at(-0.25).joined(&at(0.25)), Shape::Box { size: Vec3::new(1.0, 0.2, 0.3) }.solid(4.0));
        assert_eq!((joined.mass, joined.center), (whole.mass, whole.center));
        assert!((joined.inertia.zz - whole.inertia.zz).abs() < 1e-15);
    }

    #[test]
    fn a_turned_disc_keeps_its_moments_and_is_possible() {
        let disc = Shape::Cylinder { radius: 0.01, length: 0.0 }.solid(0.4);
        let turned = disc.placed(&Pose::from_rpy(Vec3::zero(), Vec3::new(0.3, 1.0, -2.0)));
        let moments = turned.principal_moments();
        assert!((moments[0] - 1e-5).abs() < 1e-18 && (moments[2] - 2e-5).abs() < 1e-18);
        assert_eq!(turned.impossibility(), None);
        let needle = MassProperties { inertia: Sym3::diagonal(Vec3::new(0.1, 0.1, 0.3)), ..disc };
        assert!(needle.impossibility().is_some() && needle.made_possible().impossibility().is_none());
    }
}
