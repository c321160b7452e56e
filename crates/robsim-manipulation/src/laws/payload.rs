//! Slotine and Li's adaptive law (1987), for the ten inertial parameters of an unknown load on the tool.
//!
//! With s = v − v_r, the law makes ½ sᵀ M s + ½ π̃ᵀ Γ⁻¹ π̃ fall, so the error vanishes whether or not π is found.

use robsim_base::{Real, Sym3, Vec3};
use robsim_sim::{StateName, Visit};

/// About the tool's origin, in its axes.
#[derive(Clone, Copy)]
pub(super) struct Load<T> {
    pub mass: T,
    moment: Vec3<T>,
    inertia: Sym3<T>,
}

/// The tool's motion as the law wants it. The terms in velocity are the difference of two squares, which is the
/// product of the true and the wanted velocity in the form that keeps Ṁ − 2C skew.
#[derive(Clone, Copy)]
pub(super) struct Wanted<T> {
    pub linear: Vec3<T>,
    pub angular: Vec3<T>,
    pub spins: [Vec3<T>; 2],
}

impl<T: Real> Wanted<T> {
    fn squares(&self, term: impl Fn(Vec3<T>) -> Vec3<T>) -> Vec3<T> {
        term(self.spins[0]) - term(self.spins[1])
    }

    fn whirled(&self, vector: Vec3<T>) -> Vec3<T> {
        self.squares(|spin| spin.cross(spin.cross(vector)))
    }
}

impl<T: Real> Load<T> {
    pub fn none() -> Self {
        Self { mass: T::zero(), moment: Vec3::zero(), inertia: Sym3::diagonal(Vec3::zero()) }
    }

    /// The force and the torque that it takes.
    pub fn wrench(&self, wanted: &Wanted<T>) -> [Vec3<T>; 2] {
        let gyroscopic = wanted.squares(|spin| spin.cross(self.inertia * spin));
        [
            wanted.linear * self.mass + wanted.angular.cross(self.moment) + wanted.whirled(self.moment),
            self.moment.cross(wanted.linear) + self.inertia * wanted.angular + gyroscopic,
        ]
    }

    /// Goes down the slope of the work that [`Load::wrench`] does on the tool's `slip`, by `steps` for each kind.
    pub fn learn(&mut self, wanted: &Wanted<T>, [linear, angular]: [Vec3<T>; 2], steps: [T; 3]) {
        let outer = |a: Vec3<T>, b: Vec3<T>| {
            let mixed = |one: T, other: T| (one + other) * T::of(0.5);
            let (xy, xz, yz) = (mixed(a.x * b.y, a.y * b.x), mixed(a.x * b.z, a.z * b.x), mixed(a.y * b.z, a.z * b.y));
            Sym3 { xx: a.x * b.x, yy: a.y * b.y, zz: a.z * b.z, xy, xz, yz }
        };
        let [first, second] = wanted.spins.map(|spin| outer(angular.cross(spin), spin));
        self.mass -= steps[0] * wanted.linear.dot(linear);
        self.moment -=
            (linear.cross(wanted.angular) + wanted.whirled(linear) + wanted.linear.cross(angular)) * steps[1];
        self.inertia =
            self.inertia + (outer(angular, wanted.angular) + first + second.scaled(-T::one())).scaled(-steps[2]);
    }

    /// At rest the inertia learns nothing, and so is no state.
    pub fn visit(&mut self, near: usize, visit: Visit<T>) {
        visit(StateName(near, "", None), &mut self.mass);
        for (axis, own) in [&mut self.moment.x, &mut self.moment.y, &mut self.moment.z].into_iter().enumerate() {
            visit(StateName(near, "moment", Some(axis)), own);
        }
    }
}
