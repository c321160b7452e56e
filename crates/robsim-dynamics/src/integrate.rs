//! One step in time, by the semi-implicit Euler method or the classical Runge-Kutta method.

use robsim_base::{Quat, Real, Turn, Vec3};

use crate::Tree;
use crate::tree::Kind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integrator {
    /// First order: the velocity changes first, and the position follows the new velocity.
    Euler,
    /// Fourth order.
    Rk4,
}

impl Integrator {
    pub const NAMES: [(&str, Self); 2] = [("rk4", Self::Rk4), ("euler", Self::Euler)];
}

/// Scratch for [`step`].
#[derive(Clone, Debug)]
pub struct Stages<T = f64> {
    q: Vec<T>,
    v: Vec<T>,
    a: Vec<T>,
    q_rate: Vec<T>,
    q_sum: Vec<T>,
    v_sum: Vec<T>,
}

impl<T: Real> Stages<T> {
    pub fn new(tree: &Tree<T>) -> Self {
        let (q, v) = (vec![T::zero(); tree.nq()], vec![T::zero(); tree.nv()]);
        Self { q_rate: q.clone(), q_sum: q.clone(), q, a: v.clone(), v_sum: v.clone(), v }
    }
}

/// Advances `q` and `v` by `h` seconds, given their acceleration `a` now.
///
/// `accelerate(elapsed, q, v, a)` gives the acceleration later in the step.
#[inline(always)]
pub fn step<T: Real>(
    tree: &Tree<T>,
    stages: &mut Stages<T>,
    (integrator, h): (Integrator, f64),
    (q, v): (&mut [T], &mut [T]),
    a: &[T],
    mut accelerate: impl FnMut(f64, &[T], &[T], &mut [T]),
) {
    if integrator == Integrator::Euler {
        add_scaled(v, a, h);
        return follow(tree, q, v, T::of(h));
    }
    position_rate(tree, q, v, &mut stages.q_rate);
    stages.a.copy_from_slice(a);
    stages.q_sum.copy_from_slice(&stages.q_rate);
    stages.v_sum.copy_from_slice(a);
    for (elapsed, weight) in [(0.5 * h, 2.0), (0.5 * h, 2.0), (h, 1.0)] {
        stages.q.copy_from_slice(q);
        stages.v.copy_from_slice(v);
        add_scaled(&mut stages.q, &stages.q_rate, elapsed);
        add_scaled(&mut stages.v, &stages.a, elapsed);
        position_rate(tree, &stages.q, &stages.v, &mut stages.q_rate);
        accelerate(elapsed, &stages.q, &stages.v, &mut stages.a);
        add_scaled(&mut stages.q_sum, &stages.q_rate, weight);
        add_scaled(&mut stages.v_sum, &stages.a, weight);
    }
    add_scaled(q, &stages.q_sum, h / 6.0);
    add_scaled(v, &stages.v_sum, h / 6.0);
    for body in &tree.bodies[1..] {
        let quaternion = match body.kind {
            Kind::Ball => &mut q[body.q..],
            Kind::Free => &mut q[body.q + 3..],
            _ => continue,
        };
        Quat::from_slice(quaternion).normalized().write_to(quaternion);
    }
}

#[inline(always)]
fn add_scaled<T: Real>(sum: &mut [T], term: &[T], factor: f64) {
    for (sum, &term) in sum.iter_mut().zip(term) {
        *sum = term.mul_add(T::of(factor), *sum);
    }
}

/// The derivative of `q`. A quaternion is treated as four numbers, which keeps the method's order.
#[inline(always)]
fn position_rate<T: Real>(tree: &Tree<T>, q: &[T], v: &[T], rate: &mut [T]) {
    for body in &tree.bodies[1..] {
        let (mut q, mut v, mut rate) = (&q[body.q..], &v[body.v..], &mut rate[body.q..]);
        if body.kind == Kind::Free {
            (Quat::from_slice(&q[3..]).to_matrix() * Vec3::from_slice(v)).write_to(rate);
            (q, v, rate) = (&q[3..], &v[3..], &mut rate[3..]);
        }
        match body.kind {
            Kind::Ball | Kind::Free => {
                (Quat::from_slice(q) * Quat { vector: Vec3::from_slice(v) * T::of(0.5), w: T::zero() }).write_to(rate);
            }
            _ => rate[0] = v[0],
        }
    }
}

/// Moves `q` for `h` seconds at the constant velocity `v`. A free body follows a screw.
#[inline(always)]
pub fn follow<T: Real>(tree: &Tree<T>, q: &mut [T], v: &[T], h: T) {
    for body in &tree.bodies[1..] {
        let (mut q, mut v) = (&mut q[body.q..], &v[body.v..]);
        if body.kind == Kind::Free {
            let shift = screw_shift(Vec3::from_slice(v) * h, Vec3::from_slice(&v[3..]) * h);
            (Vec3::from_slice(q) + Quat::from_slice(&q[3..]).to_matrix() * shift).write_to(q);
            (q, v) = (&mut q[3..], &v[3..]);
        }
        match body.kind {
            Kind::Ball | Kind::Free => {
                (Quat::from_slice(q) * Quat::from_rotation_vector(Vec3::from_slice(v) * h)).normalized().write_to(q);
            }
            _ if body.mimics => {}
            _ => q[0] = v[0].mul_add(h, q[0]),
        }
    }
}

/// Where the origin ends, in its starting axes, when it covers `path` while its axes go through `turn`.
#[inline(always)]
fn screw_shift<T: Real>(path: Vec3<T>, turn: Vec3<T>) -> Vec3<T> {
    let squared = turn.dot(turn).larger(T::of(1e-40));
    let half_angle = squared.sqrt() * T::of(0.5);
    let half = Turn::of(half_angle);
    let sinc = half.sin / half_angle;
    let across = turn.cross(path);
    let bent = across.mul_add(sinc * sinc * T::of(0.5), path);
    turn.cross(across).mul_add((-sinc).mul_add(half.cos, T::one()) / squared, bent)
}
