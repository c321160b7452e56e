//! Rigid bodies that no joint holds, in world axes about their centres. So their momentum is their state.

use robsim_base::{Mat3, Pose, Quat, Sym3, Vec3};
use robsim_dynamics::{Totals, Twist, Wrench};
use robsim_model::MassProperties;

#[derive(Clone, Copy, Debug)]
pub struct Loose {
    pub(super) center: Vec3,
    pub(super) attitude: Quat,
    pub(super) velocity: Vec3,
    /// Angular momentum about its centre.
    pub(super) spin: Vec3,
    /// Linear and angular, in the last step, and whether that is a good first guess at the next. A blow's is not.
    pub(super) acceleration: [Vec3; 2],
    pub(super) is_steady: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Rigid {
    pub mass: MassProperties,
    pub per_inertia: Sym3,
}

#[inline(always)]
fn inverse(inertia: &Sym3) -> Sym3 {
    let Mat3 { x, y, z } = inertia.to_matrix();
    Sym3::upper(&Mat3::from_rows(y.cross(z), z.cross(x), x.cross(y))).scaled(x.dot(y.cross(z)).recip())
}

impl Rigid {
    #[inline(always)]
    pub fn new(mass: &MassProperties) -> Self {
        Self { mass: *mass, per_inertia: inverse(&mass.inertia) }
    }

    /// The angular velocity that goes with `spin`, both in world axes.
    #[inline(always)]
    pub fn rate(&self, rotation: &Mat3, spin: Vec3) -> Vec3 {
        *rotation * (self.per_inertia * rotation.transpose_mul(spin))
    }
}

impl Loose {
    /// `twist` is that of its origin, in world axes.
    pub fn new(mass: &MassProperties, pose: &Pose, Twist { linear, angular }: Twist) -> Self {
        Self {
            center: *pose * mass.center,
            attitude: pose.quaternion(),
            velocity: angular.cross_add(pose.rotation * mass.center, linear),
            spin: mass.inertia.rotated(&pose.rotation) * angular,
            acceleration: [Vec3::zero(); 2],
            is_steady: true,
        }
    }

    /// Its pose, and the velocity of its origin.
    #[inline(always)]
    pub fn motion(&self, mass: &MassProperties) -> (Pose, Twist) {
        let rotation = self.attitude.to_matrix();
        let (arm, angular) = (rotation * mass.center, Rigid::new(mass).rate(&rotation, self.spin));
        (
            Pose { rotation, position: self.center - arm },
            Twist { linear: arm.cross_add(angular, self.velocity), angular },
        )
    }

    /// `angular` is its angular velocity.
    #[inline(always)]
    pub fn add_to(&self, (mass, angular): (f64, Vec3), gravity: Vec3, totals: &mut Totals) {
        let force = self.velocity * mass;
        totals.mass += mass;
        totals.mass_moment += self.center * mass;
        totals.momentum += Wrench { force, torque: self.center.cross_add(force, self.spin) };
        totals.kinetic_energy += 0.5 * (force.dot(self.velocity) + self.spin.dot(angular));
        totals.potential_energy -= mass * gravity.dot(self.center);
    }

    /// Moves on for `time` with no force. It tumbles by the classical Runge-Kutta method.
    #[inline(always)]
    pub(super) fn drift(&mut self, rigid: &Rigid, time: f64) {
        /// In radians: a turn for which Euler's method is as good, and the most in one part.
        const SLIGHT: f64 = 1e-7;
        const MOST: f64 = 0.05;
        self.center = self.velocity.mul_add(time, self.center);
        if self.spin == Vec3::zero() {
            return;
        }
        let mut spin = self.attitude.to_matrix().transpose_mul(self.spin);
        let rate = rigid.per_inertia * spin;
        let squared = time * time * rate.dot(rate);
        if squared < SLIGHT * SLIGHT {
            self.attitude = along(self.attitude, slopes(rigid, self.attitude, spin).0, time).normalized();
            return;
        }
        let parts = if squared <= MOST * MOST { 1 } else { (squared.sqrt() / MOST).ceil().min(200.0) as usize };
        let h = time / parts as f64;
        for part in 0..parts {
            let from = self.attitude;
            spin = if part > 0 { from.to_matrix().transpose_mul(self.spin) } else { spin };
            let mut last = slopes(rigid, from, spin);
            let mut sum = along(from, last.0, h / 6.0);
            for (elapsed, weight) in [(0.5, 2.0), (0.5, 2.0), (1.0, 1.0)] {
                last = slopes(rigid, along(from, last.0, elapsed * h), last.1.mul_add(elapsed * h, spin));
                sum = along(sum, last.0, weight * h / 6.0);
            }
            self.attitude = sum.normalized();
        }
    }
}

/// Of the attitude, and of the angular momentum in the body's own axes, which is `spin`.
#[inline(always)]
fn slopes(rigid: &Rigid, attitude: Quat, spin: Vec3) -> (Quat, Vec3) {
    let rate = rigid.per_inertia * spin;
    (attitude * Quat { vector: rate * 0.5, w: 0.0 }, spin.cross(rate))
}

#[inline(always)]
fn along(from: Quat, slope: Quat, time: f64) -> Quat {
    Quat { vector: slope.vector.mul_add(time, from.vector), w: slope.w.mul_add(time, from.w) }
}
