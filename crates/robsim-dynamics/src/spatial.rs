//! Six-vectors and the inertias between them. Axes 0 to 2 are linear, and 3 to 5 angular.

use std::ops::{Add, AddAssign, Neg};

use robsim_base::{Mat3, Real, Sym3, Vec3};
use robsim_model::MassProperties;

use crate::placement::Placement;

/// The velocity of a frame's origin and its angular velocity, or a change in their rates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Twist<T = f64> {
    pub linear: Vec3<T>,
    pub angular: Vec3<T>,
}

impl<T: Real> Twist<T> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { linear: Vec3::zero(), angular: Vec3::zero() }
    }

    #[inline(always)]
    pub fn to_array(self) -> [T; 6] {
        six(self.linear, self.angular)
    }

    /// A branch keeps it in registers, where an index would have the processor wait for its own stores.
    #[inline(always)]
    pub(crate) fn add_along(&mut self, axis: usize, amount: T) {
        if axis == 5 {
            self.angular.z += amount;
        } else {
            let mut parts = self.to_array();
            parts[axis] += amount;
            *self = Self { linear: Vec3::from_slice(&parts), angular: Vec3::from_slice(&parts[3..]) };
        }
    }

    /// The same rigid motion, seen from the frame that `x` places in this one.
    #[inline(always)]
    pub(crate) fn carried_out(self, x: &impl Placement<T>) -> Self {
        Self { linear: x.to_child(x.swing_add(self.angular, self.linear)), angular: x.to_child(self.angular) }
    }
}

/// A force, and a torque about the origin of the frame that both are expressed in. Momentum has the same form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wrench<T = f64> {
    pub force: Vec3<T>,
    pub torque: Vec3<T>,
}

impl<T: Real> Wrench<T> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self { force: Vec3::zero(), torque: Vec3::zero() }
    }

    #[inline(always)]
    pub fn to_array(self) -> [T; 6] {
        six(self.force, self.torque)
    }

    #[inline(always)]
    pub fn rotated(self, rotation: &Mat3<T>) -> Self {
        Self { force: *rotation * self.force, torque: *rotation * self.torque }
    }

    /// The same load, seen from the frame in which `x` places this one.
    #[inline(always)]
    pub(crate) fn carried_in(self, x: &impl Placement<T>) -> Self {
        let force = x.to_parent(self.force);
        Self { force, torque: x.lever_add(force, x.to_parent(self.torque)) }
    }

    /// The same load, seen from the frame that `x` places in this one.
    #[inline(always)]
    pub(crate) fn carried_out(self, x: &impl Placement<T>) -> Self {
        Self { force: x.to_child(self.force), torque: x.to_child(x.swing_add(self.force, self.torque)) }
    }

    #[inline(always)]
    pub(crate) fn scaled(self, factor: T) -> Self {
        Self { force: self.force * factor, torque: self.torque * factor }
    }

    #[inline(always)]
    pub(crate) fn mul_add(self, factor: T, term: Self) -> Self {
        Self { force: self.force.mul_add(factor, term.force), torque: self.torque.mul_add(factor, term.torque) }
    }

    #[inline(always)]
    pub(crate) fn dot(self, twist: Twist<T>) -> T {
        self.force.dot(twist.linear) + self.torque.dot(twist.angular)
    }
}

impl<T: Real> AddAssign for Wrench<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.force += other.force;
        self.torque += other.torque;
    }
}

impl<T: Real> Neg for Wrench<T> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self { force: -self.force, torque: -self.torque }
    }
}

#[inline(always)]
fn six<T: Copy>(linear: Vec3<T>, angular: Vec3<T>) -> [T; 6] {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

/// What decides a body's load, in its own axes. Its linear velocity is not needed, which saves work and keeps a fast
/// vehicle from costing digits.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion<T> {
    pub omega: Vec3<T>,
    pub alpha: Vec3<T>,
    /// The ordinary acceleration of the origin, less gravity.
    pub accel: Vec3<T>,
}

/// A rigid body's inertia about the origin of a frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Inertia<T> {
    pub mass: T,
    /// Mass times the centre of mass.
    pub moment: Vec3<T>,
    pub angular: Sym3<T>,
}

impl Inertia<f64> {
    pub fn new(body: &MassProperties) -> Self {
        let centered = Self { mass: body.mass, moment: Vec3::zero(), angular: body.inertia };
        centered.carried_in(&robsim_base::Pose::at(body.center))
    }

    /// Gives up a part that is round about z and takes no torque there: its mass, `moment.z` and `angular.yy`.
    pub fn shed_round_part(&mut self) -> Self {
        let [mass, height, across] = [&mut self.mass, &mut self.moment.z, &mut self.angular.yy].map(std::mem::take);
        self.angular.xx -= across;
        Self { mass, moment: Vec3::new(0.0, 0.0, height), angular: Sym3::diagonal(Vec3::new(across, across, 0.0)) }
    }
}

impl<T: Real> Inertia<T> {
    #[inline(always)]
    pub fn of(value: &Inertia<f64>) -> Self {
        Self { mass: T::of(value.mass), moment: Vec3::of(value.moment), angular: Sym3::of(&value.angular) }
    }

    /// Newton's and Euler's equations about the origin: F = m a + α × h + ω × (ω × h), N = I α + ω × I ω + h × a.
    #[inline(always)]
    pub fn wrench_for(&self, motion: &Motion<T>) -> Wrench<T> {
        let (Motion { omega, alpha, accel }, h) = (*motion, self.moment);
        Wrench {
            force: omega.cross_add(omega.cross(h), alpha.cross_add(h, accel * self.mass)),
            torque: omega.cross_add(self.angular * omega, self.angular.mul_add(alpha, h.cross(accel))),
        }
    }

    /// [`Inertia::wrench_for`], for one that has shed its round part.
    #[inline(always)]
    pub fn lean_wrench_for(&self, motion: &Motion<T>) -> Wrench<T> {
        let (Motion { omega, alpha, accel }, Vec3 { x, y, .. }, own) = (*motion, self.moment, &self.angular);
        let [a, w] = [alpha, omega];
        let swung = Vec3::new(-(w.z * y), w.z * x, w.x.mul_add(y, -(w.y * x)));
        let force = Vec3::new(-(a.z * y), a.z * x, a.x.mul_add(y, -(a.y * x)));
        let torque = Vec3::new(y * accel.z, -(x * accel.z), x.mul_add(accel.y, -(y * accel.x)));
        let spin = Vec3::new(
            own.xx.mul_add(w.x, own.xy.mul_add(w.y, own.xz * w.z)),
            own.xy.mul_add(w.x, own.yz * w.z),
            own.xz.mul_add(w.x, own.yz.mul_add(w.y, own.zz * w.z)),
        );
        let torque = Vec3::new(
            own.xx.mul_add(a.x, own.xy.mul_add(a.y, own.xz.mul_add(a.z, torque.x))),
            own.xy.mul_add(a.x, own.yz.mul_add(a.z, torque.y)),
            own.xz.mul_add(a.x, own.yz.mul_add(a.y, own.zz.mul_add(a.z, torque.z))),
        );
        Wrench { force: omega.cross_add(swung, force), torque: omega.cross_add(spin, torque) }
    }

    /// The torque about z of [`Inertia::wrench_for`], for a body that turns about that alone.
    #[inline(always)]
    pub fn torque_on_axis(&self, motion: &Motion<T>) -> T {
        self.angular.zz.mul_add(motion.alpha.z, self.moment.cross(motion.accel).z)
    }

    #[inline(always)]
    pub fn momentum(&self, twist: Twist<T>) -> Wrench<T> {
        Wrench {
            force: twist.angular.cross_add(self.moment, twist.linear * self.mass),
            torque: self.moment.cross_add(twist.linear, self.angular * twist.angular),
        }
    }

    #[inline(always)]
    pub fn carried_in(&self, x: &impl Placement<T>) -> Self {
        let turned = x.to_parent(self.moment);
        let moment = x.offset().mul_add(self.mass, turned);
        let angular = shifted(&x.symmetric_to_parent(&self.angular), x, &Mat3::skew(turned), &Mat3::skew(moment));
        Self { mass: self.mass, moment, angular }
    }
}

impl<T: Real> Add for Inertia<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { mass: self.mass + other.mass, moment: self.moment + other.moment, angular: self.angular + other.angular }
    }
}

/// The inertia of a body with others hanging on it: force = M a + Hᵀ α, torque = H a + J α.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Articulated<T> {
    pub linear: Sym3<T>,
    pub coupling: Mat3<T>,
    pub angular: Sym3<T>,
}

impl<T: Real> Articulated<T> {
    #[inline(always)]
    pub fn zero() -> Self {
        let zero = Sym3::diagonal(Vec3::zero());
        Self { linear: zero, coupling: zero.to_matrix(), angular: zero }
    }

    #[inline(always)]
    pub fn with_rigid(mut self, body: &Inertia<T>) -> Self {
        let (Self { linear, coupling: Mat3 { x, y, z }, .. }, h) = (&mut self, body.moment);
        (linear.xx, linear.yy, linear.zz) = (linear.xx + body.mass, linear.yy + body.mass, linear.zz + body.mass);
        (x.y, x.z, y.x, y.z, z.x, z.y) = (x.y - h.z, x.z + h.y, y.x + h.z, y.z - h.x, z.x - h.y, z.y + h.x);
        Self { angular: self.angular + body.angular, ..self }
    }

    /// The wrench that a unit acceleration along `axis` takes.
    #[inline(always)]
    pub fn column(&self, axis: usize) -> Wrench<T> {
        if axis < 3 {
            Wrench { force: self.linear.to_matrix().row(axis), torque: self.coupling.column(axis) }
        } else {
            Wrench { force: self.coupling.row(axis - 3), torque: self.angular.to_matrix().row(axis - 3) }
        }
    }

    /// Subtracts `left rightᵀ`, which must be symmetric.
    #[inline(always)]
    pub fn subtract_outer(&mut self, left: Wrench<T>, right: Wrench<T>) {
        self.linear = Sym3::upper(&less_outer(&self.linear.to_matrix(), left.force, right.force));
        self.coupling = less_outer(&self.coupling, left.torque, right.force);
        self.angular = Sym3::upper(&less_outer(&self.angular.to_matrix(), left.torque, right.torque));
    }

    /// The same inertia, seen from the frame in which `x` places this one.
    #[inline(always)]
    pub fn carried_in(&self, x: &impl Placement<T>) -> Self {
        let linear = x.symmetric_to_parent(&self.linear);
        let turned = x.matrix_to_parent(&self.coupling);
        let coupling = cross_rows(x, &linear.to_matrix(), &turned.transpose()).transpose();
        Self { linear, coupling, angular: shifted(&x.symmetric_to_parent(&self.angular), x, &turned, &coupling) }
    }
}

impl<T: Real> Add for Articulated<T> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        let angular = self.angular + other.angular;
        Self { linear: self.linear + other.linear, coupling: self.coupling + other.coupling, angular }
    }
}

#[inline(always)]
fn less_outer<T: Real>(matrix: &Mat3<T>, left: Vec3<T>, right: Vec3<T>) -> Mat3<T> {
    Mat3::from_rows(
        right.mul_add(-left.x, matrix.x),
        right.mul_add(-left.y, matrix.y),
        right.mul_add(-left.z, matrix.z),
    )
}

/// `term`, with the offset of `x` crossed into each row of `rows` added to it.
#[inline(always)]
fn cross_rows<T: Real>(x: &impl Placement<T>, rows: &Mat3<T>, term: &Mat3<T>) -> Mat3<T> {
    Mat3::from_rows(x.lever_add(rows.x, term.x), x.lever_add(rows.y, term.y), x.lever_add(rows.z, term.z))
}

/// J + p× Hᵀ − H′ p×: the angular block about an origin from which the old one lies at p, the offset of `x`.
#[inline(always)]
fn shifted<T: Real>(
    angular: &Sym3<T>,
    x: &impl Placement<T>,
    old_coupling: &Mat3<T>,
    new_coupling: &Mat3<T>,
) -> Sym3<T> {
    let half_way = cross_rows(x, old_coupling, &angular.to_matrix()).transpose();
    Sym3::upper(&cross_rows(x, new_coupling, &half_way))
}

robsim_base::blend!(Wrench { force, torque });
robsim_base::blend!(Inertia { mass, moment, angular });
