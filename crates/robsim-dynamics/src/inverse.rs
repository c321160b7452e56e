//! Inverse dynamics by the recursive Newton-Euler algorithm: τ = M(q) a + c(q, v) + g(q) − Jᵀ f.
//! Luh, Walker and Paul (1980), in each body's own axes. O(n).

use robsim_base::{Real, Vec3};

use crate::kinematics::chain_poses;
use crate::placement::{Placement, place, placed};
use crate::spatial::Motion;
use crate::tree::{Body, Kind};
use crate::workspace::PerBody;
use crate::{Tree, Workspace, Wrench};

/// A force and torque that act on a link from outside.
#[derive(Clone, Copy, Debug)]
pub struct Load<T = f64> {
    pub link: usize,
    /// Where the force acts, in the link's frame.
    pub point: Vec3<T>,
    pub wrench: Wrench<T>,
    /// Otherwise `wrench` is in the link's axes.
    pub in_world_axes: bool,
}

impl<T: Real> Load<T> {
    /// The same load on every lane.
    pub fn of(&Load { link, point, wrench, in_world_axes }: &Load) -> Self {
        let wrench = Wrench { force: Vec3::of(wrench.force), torque: Vec3::of(wrench.torque) };
        Self { link, point: Vec3::of(point), wrench, in_world_axes }
    }

    /// In the frame of the body that it acts on. [`propagate`] must have run.
    #[inline(always)]
    pub(crate) fn on_body(&self, tree: &Tree<T>, ws: &Workspace<T>) -> Wrench<T> {
        let link = &tree.links[self.link];
        let to_body = if self.in_world_axes {
            ws.x_world_body[link.body].rotation.transpose()
        } else {
            link.x_body_link.rotation
        };
        let Wrench { force, torque } = self.wrench.rotated(&to_body);
        Wrench { force, torque: (link.x_body_link * self.point).cross_add(force, torque) }
    }
}

/// Where a mechanism is, how it moves, and what pushes on it.
#[derive(Clone, Copy, Debug)]
pub struct State<'a, T = f64> {
    pub q: &'a [T],
    pub v: &'a [T],
    pub loads: &'a [Load<T>],
}

impl<'a, T> State<'a, T> {
    #[inline(always)]
    pub fn new(q: &'a [T], v: &'a [T]) -> Self {
        Self { q, v, loads: &[] }
    }
}

/// Writes to `tau` the efforts that give acceleration `a`. Friction is left to [`add_friction`](crate::add_friction).
pub fn inverse_dynamics<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, state: State<T>, a: &[T], tau: &mut [T]) {
    T::accelerated(
        #[inline(always)]
        || {
            propagate(tree, ws, state, a);
            start_efforts(tree, a, tau);
            let (bodies, mut own) = (&tree.bodies[..], ws.per_body(tree.bodies.len()));
            for index in (1..bodies.len()).rev() {
                pass_in(&bodies[index], index, &mut own, tau, bodies[index].is_last_child && state.loads.is_empty());
            }
        },
    );
}

/// One of the states that [`inverse_dynamics_of_two`] takes: `q`, `v` and `a`, and the place for the efforts.
pub(crate) type Problem<'a, T> = ([&'a [T]; 3], &'a mut [T]);

/// With no loads, in workspaces that have never had any: so no wrench needs clearing.
///
/// Each body waits for its neighbour's result, so the processor is given another state's meanwhile.
#[inline(always)]
pub(crate) fn inverse_dynamics_of_two<T: Real>(
    tree: &Tree<T>,
    [first, second]: [&mut Workspace<T>; 2],
    problems: [Problem<T>; 2],
) {
    let (bodies, [([q0, v0, a0], tau0), ([q1, v1, a1], tau1)]) = (&tree.bodies[..], problems);
    place(tree, first, q0);
    place(tree, second, q1);
    start_efforts(tree, a0, tau0);
    start_efforts(tree, a1, tau1);
    let (mut first, mut second) = (first.per_body(bodies.len()), second.per_body(bodies.len()));
    (first.motions[0].accel, second.motions[0].accel) = (-tree.gravity, -tree.gravity);
    for index in 1..bodies.len() {
        pass_out(&bodies[index], index, &mut first, [v0, a0]);
        pass_out(&bodies[index], index, &mut second, [v1, a1]);
    }
    for index in (1..bodies.len()).rev() {
        pass_in(&bodies[index], index, &mut first, tau0, bodies[index].is_last_child);
        pass_in(&bodies[index], index, &mut second, tau1, bodies[index].is_last_child);
    }
}

#[inline(always)]
fn start_efforts<T: Real>(tree: &Tree<T>, a: &[T], tau: &mut [T]) {
    for ((tau, armature), a) in tau.iter_mut().zip(&tree.armature).zip(a) {
        *tau = *armature * *a;
    }
}

/// If it `starts` its parent's sum, what stood there does not count.
#[inline(always)]
fn pass_in<T: Real>(body: &Body<T>, index: usize, ws: &mut PerBody<T>, tau: &mut [T], starts: bool) {
    if body.parent == 0 && body.kind == Kind::Chained {
        let torque = body.regrouped.torque_on_axis(&ws.motions[index]) + ws.wrenches[index].torque.z;
        tau[body.v] = torque.mul_add(body.multiplier, tau[body.v]);
        return;
    }
    let mut wrench = match body.kind {
        Kind::Chained => body.regrouped.lean_wrench_for(&ws.motions[index]),
        _ => body.regrouped.wrench_for(&ws.motions[index]),
    };
    wrench += ws.wrenches[index];
    add_efforts(body, wrench, &mut tau[body.v..]);
    if body.is_second {
        let own = placed!(by lean, ws, index, body, |x| wrench.carried_in(x).torque.z);
        let sum = &mut ws.wrenches[body.parent].torque.z;
        if starts { *sum = own } else { *sum += own }
    } else if body.parent != 0 {
        let (own, sum) = (placed!(by lean, ws, index, body, |x| wrench.carried_in(x)), &mut ws.wrenches[body.parent]);
        if starts { *sum = own } else { *sum += own }
    }
}

/// Adds Sᵀ `wrench` to the joint's entries, with which `efforts` starts.
#[inline(always)]
pub(crate) fn add_efforts<T: Real>(body: &Body<T>, wrench: Wrench<T>, efforts: &mut [T]) {
    match body.kind {
        Kind::Chained | Kind::Hinge => efforts[0] = wrench.torque.z.mul_add(body.multiplier, efforts[0]),
        Kind::Slide => efforts[0] = wrench.force.z.mul_add(body.multiplier, efforts[0]),
        Kind::Ball => (wrench.torque + Vec3::from_slice(efforts)).write_to(efforts),
        Kind::Free => {
            (wrench.force + Vec3::from_slice(efforts)).write_to(efforts);
            (wrench.torque + Vec3::from_slice(&efforts[3..])).write_to(&mut efforts[3..]);
        }
    }
}

/// The outward pass: each body's motion, and the wrench that holds its outside loads.
///
/// Inertial loads are left to the inward pass, where they fill the time that a body waits for its children.
#[inline(always)]
pub(crate) fn propagate<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, state: State<T>, a: &[T]) {
    place(tree, ws, state.q);
    // Accelerating the world upwards stands in for the weight of every body.
    ws.motions[0].accel = -tree.gravity;
    let (bodies, mut own) = (&tree.bodies[..], ws.per_body(tree.bodies.len()));
    for index in 1..bodies.len() {
        pass_out(&bodies[index], index, &mut own, [state.v, a]);
        own.wrenches[index] = Wrench::zero();
    }
    if !state.loads.is_empty() {
        chain_poses(tree, ws);
        for load in state.loads {
            let wrench = load.on_body(tree, ws);
            ws.wrenches[tree.links[load.link].body] += -wrench;
        }
    }
}

#[inline(always)]
fn pass_out<T: Real>(body: &Body<T>, index: usize, ws: &mut PerBody<T>, [v, a]: [&[T]; 2]) {
    let carried = if body.parent == 0 {
        let accel = placed!(ws, index, body, |x| x.to_child(ws.motions[0].accel));
        Motion { omega: Vec3::zero(), alpha: Vec3::zero(), accel }
    } else {
        placed!(by lean, ws, index, body, |x| carried_out(&ws.motions[body.parent], x))
    };
    ws.motions[index] = with_joint(body, carried, &v[body.v..], &a[body.v..]);
}

/// The motion that a child would have with its joint locked.
#[inline(always)]
fn carried_out<T: Real>(parent: &Motion<T>, x: &impl Placement<T>) -> Motion<T> {
    let Motion { omega, alpha, accel } = *parent;
    let accel = omega.cross_add(x.swing(omega), x.swing_add(alpha, accel));
    Motion { omega: x.to_child(omega), alpha: x.to_child(alpha), accel: x.to_child(accel) }
}

#[inline(always)]
fn with_joint<T: Real>(body: &Body<T>, carried: Motion<T>, v: &[T], a: &[T]) -> Motion<T> {
    let Motion { mut omega, mut alpha, mut accel } = carried;
    match body.kind {
        Kind::Chained | Kind::Hinge => {
            let rate = v[0] * body.multiplier;
            alpha = with_axis_motion(alpha, omega, rate, a[0].mul_add(body.multiplier, alpha.z));
            omega.z += rate;
        }
        Kind::Slide => {
            let rate = v[0] * body.multiplier;
            accel = with_axis_motion(accel, omega, rate + rate, a[0].mul_add(body.multiplier, accel.z));
        }
        Kind::Ball | Kind::Free => {
            let start = if body.kind == Kind::Free { 3 } else { 0 };
            let spin = Vec3::from_slice(&v[start..]);
            if body.kind == Kind::Free {
                accel = (omega + omega + spin).cross_add(Vec3::from_slice(v), accel + Vec3::from_slice(a));
            }
            alpha = omega.cross_add(spin, alpha + Vec3::from_slice(&a[start..]));
            omega += spin;
        }
    }
    Motion { omega, alpha, accel }
}

/// `vector + omega × (0, 0, rate)`, with `z` as its last component.
#[inline(always)]
fn with_axis_motion<T: Real>(vector: Vec3<T>, omega: Vec3<T>, rate: T, z: T) -> Vec3<T> {
    Vec3::new(omega.y.mul_add(rate, vector.x), (-omega.x).mul_add(rate, vector.y), z)
}

robsim_base::blend!(Load { point, wrench } equal { link, in_world_axes });
