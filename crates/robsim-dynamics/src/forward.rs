//! Forward and hybrid dynamics by the articulated-body algorithm. Featherstone, *Rigid Body Dynamics Algorithms*
//! (2008), chapters 7 and 9. O(n).
//!
//! The outward pass of inverse dynamics takes care of velocities, gravity and prescribed accelerations. What remains
//! is linear: the extra acceleration of a mechanism at rest. So a joint with several axes is just several axes in a
//! row, and a prescribed axis is one with no mobility.

use robsim_base::{Real, Rng};

use crate::inverse::propagate;
use crate::placement::placed;
use crate::tree::Kind;
use crate::{State, Tree, Twist, Workspace, Wrench, coupled};

/// What the inward pass leaves of one axis for the outward pass.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pivot<T> {
    /// The wrench that a unit acceleration of the axis takes.
    pub column: Wrench<T>,
    /// The inverse of the inertia that the axis feels, or zero if it is prescribed.
    pub mobility: T,
    /// The effort left over to accelerate the axis.
    pub spare: T,
}

/// For each entry of `v`: whether it is prescribed, if any is, and the inertia that it has to itself.
pub(crate) type Axes<'a, T> = (Option<&'a [<T as Real>::Mask]>, &'a [T]);

/// Writes to `a` the acceleration that the efforts `tau` give. Friction is left to the caller.
#[inline(always)]
pub fn forward_dynamics<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, state: State<T>, tau: &[T], a: &mut [T]) {
    forward_dynamics_with(tree, ws, state, &tree.armature, tau, a);
}

/// [`forward_dynamics`] with `armature` in place of the tree's own.
#[inline(always)]
pub fn forward_dynamics_with<T: Real>(
    tree: &Tree<T>,
    ws: &mut Workspace<T>,
    state: State<T>,
    armature: &[T],
    tau: &[T],
    a: &mut [T],
) {
    a.fill(T::zero());
    solve(tree, ws, state, (None, armature), tau, a);
}

/// Where `prescribed`, reads `a` and writes `tau`. Elsewhere, reads `tau` and writes `a`.
#[inline(always)]
pub fn hybrid_dynamics<T: Real>(
    tree: &Tree<T>,
    ws: &mut Workspace<T>,
    state: State<T>,
    prescribed: &[T::Mask],
    tau: &mut [T],
    a: &mut [T],
) {
    hybrid_dynamics_with(tree, ws, state, (prescribed, &tree.armature), tau, a);
}

/// [`hybrid_dynamics`] with `armature` in place of the tree's own. An implicit step adds its springs and dampers there.
#[inline(always)]
pub fn hybrid_dynamics_with<T: Real>(
    tree: &Tree<T>,
    ws: &mut Workspace<T>,
    state: State<T>,
    (prescribed, armature): (&[T::Mask], &[T]),
    tau: &mut [T],
    a: &mut [T],
) {
    // Adding zero keeps the compiler from using masked stores, which AMD's processors are slow at.
    let (zero, count) = (T::zero(), tree.nv());
    for coordinate in 0..count {
        a[coordinate] = T::select(prescribed[coordinate], a[coordinate] + zero, zero);
        tau[coordinate] = T::select(prescribed[coordinate], zero, tau[coordinate] + zero);
    }
    solve(tree, ws, state, (Some(prescribed), armature), tau, a);
    for coordinate in 0..count {
        tau[coordinate] = T::select(prescribed[coordinate], zero - ws.pivots[coordinate].spare, tau[coordinate] + zero);
    }
}

/// Adds to `a` what `tau` does beyond it, and leaves in each prescribed pivot the effort that is to spare.
fn solve<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, state: State<T>, axes: Axes<T>, tau: &[T], a: &mut [T]) {
    if tree.has_mimics {
        return coupled::solve(tree, ws, state, axes, tau, a);
    }
    T::accelerated(
        #[inline(always)]
        || {
            propagate(tree, ws, state, a);
            inward(tree, ws, axes, tau, a);
            outward(tree, ws, a);
        },
    );
}

#[inline(always)]
fn inward<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, (prescribed, armature): Axes<T>, tau: &[T], a: &[T]) {
    for index in (1..tree.bodies.len()).rev() {
        let body = &tree.bodies[index];
        // Frees one axis: what the parent feels of this body is then less by what the axis gives way to.
        macro_rules! pivot {
            ($column:expr, $load:expr, $axis:expr, $coordinate:expr) => {{
                let (column, armature): (Wrench<T>, _) = ($column, armature[$coordinate]);
                let mut mobility = T::one() / (column.to_array()[$axis] + armature);
                if let Some(prescribed) = prescribed {
                    mobility = T::select(prescribed[$coordinate], T::zero(), mobility);
                }
                let spare = (-armature).mul_add(a[$coordinate], tau[$coordinate]) - $load;
                ws.pivots[$coordinate] = Pivot { column, mobility, spare };
                (column, mobility, spare)
            }};
        }
        macro_rules! release {
            ($inertia:expr, $bias:expr, $axis:expr, $coordinate:expr) => {{
                let (column, mobility, spare) =
                    pivot!($inertia.column($axis), $bias.to_array()[$axis], $axis, $coordinate);
                let yielding = column.scaled(mobility);
                $inertia.subtract_outer(yielding, column);
                $bias = yielding.mul_add(spare, $bias);
            }};
        }
        macro_rules! hand_to_parent {
            ($inertia:expr, $bias:expr, $x:expr) => {{
                let (wrench, parent) = (&mut ws.wrenches[body.parent], &mut ws.articulated[body.parent]);
                if body.is_second {
                    let before = if body.is_last_child { T::zero() } else { parent.angular.zz };
                    wrench.torque.z += $bias.carried_in($x).torque.z;
                    parent.angular.zz = before + $inertia.carried_in($x).angular.zz;
                } else {
                    *wrench += $bias.carried_in($x);
                    let carried = $inertia.carried_in($x);
                    *parent = if body.is_last_child { carried } else { carried + *parent };
                }
            }};
        }
        if body.parent == 0 && body.kind == Kind::Chained {
            let mut column = Wrench::zero();
            column.torque.z = ws.articulated[index].angular.zz + body.inertia.angular.zz;
            pivot!(column, body.inertia.torque_on_axis(&ws.motions[index]) + ws.wrenches[index].torque.z, 5, body.v);
            continue;
        }
        let mut bias = body.inertia.wrench_for(&ws.motions[index]);
        bias += ws.wrenches[index];
        // With its axis known, the usual joint keeps its inertia in registers.
        if body.kind == Kind::Chained {
            placed!(turns by lean, ws, index, body, |x| {
                let (mut inertia, mut bias) = (ws.articulated[index].with_rigid(&body.inertia), bias);
                release!(inertia, bias, 5, body.v);
                hand_to_parent!(inertia, bias, x);
            });
        } else {
            let (axes, mut inertia) = (body.kind.axes(), ws.articulated[index].with_rigid(&body.inertia));
            for axis in axes.clone().rev() {
                release!(inertia, bias, axis, body.v + axis - axes.start);
            }
            if body.parent != 0 {
                hand_to_parent!(inertia, bias, &ws.x_parent_body[index]);
            }
        }
    }
}

#[inline(always)]
fn outward<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, a: &mut [T]) {
    for index in 1..tree.bodies.len() {
        let body = &tree.bodies[index];
        let mut extra = match body.parent {
            0 => Twist::zero(),
            parent => placed!(by lean, ws, index, body, |x| ws.twists[parent].carried_out(x)),
        };
        if body.kind == Kind::Chained {
            extra.angular.z += accelerate(&mut ws.pivots[body.v], extra, &mut a[body.v]);
        } else {
            for (offset, axis) in body.kind.axes().enumerate() {
                extra.add_along(axis, accelerate(&mut ws.pivots[body.v + offset], extra, &mut a[body.v + offset]));
            }
        }
        ws.twists[index] = extra;
    }
}

/// The extra acceleration of an axis whose carrier has `extra`.
#[inline(always)]
fn accelerate<T: Real>(pivot: &mut Pivot<T>, extra: Twist<T>, a: &mut T) -> T {
    pivot.spare -= pivot.column.dot(extra);
    let change = pivot.spare * pivot.mobility;
    *a += change;
    change
}

/// An entry of `v` that is not `prescribed` and moves no inertia, which leaves forward dynamics undefined.
///
/// It is looked for in one arbitrary pose, where only a flaw in the model makes the mass matrix singular.
pub fn weightless_coordinate(tree: &Tree, prescribed: &[bool]) -> Option<usize> {
    /// Rounding leaves about 1e-16 of the largest inertia in a zero. A finger on a space station is well above this.
    const NEGLIGIBLE: f64 = 1e-15;
    if prescribed.iter().all(|&is| is) {
        return None;
    }
    let mut rng = Rng::new(0, "arbitrary pose");
    let q: Vec<f64> = (0..tree.nq()).map(|_| rng.between(0.3, 1.0)).collect();
    let (rest, mut ws) = (vec![0.0; tree.nv()], Workspace::new(tree));
    hybrid_dynamics(tree, &mut ws, State::new(&q, &rest), prescribed, &mut rest.clone(), &mut rest.clone());
    let own_scale = |body: &crate::tree::Body<f64>| body.inertia.angular.trace().abs().max(body.inertia.mass);
    // Both solvers go from the last coordinate to the first, so the last one that fails is the cause.
    tree.bodies[1..].iter().rev().filter(|body| !body.mimics).find_map(|body| {
        let is_weightless = |&coordinate: &usize| {
            !prescribed[coordinate] && !(1.0 / ws.pivots[coordinate].mobility > NEGLIGIBLE * own_scale(body))
        };
        (body.v..body.v + body.kind.axes().len()).rev().find(is_weightless)
    })
}
