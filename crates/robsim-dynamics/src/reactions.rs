//! The force and torque through every joint, fixed ones and the mounting included.
//!
//! This is the inward pass of inverse dynamics taken link by link, since merged bodies hide their fixed joints.

use robsim_base::{Real, Vec3};

use crate::inverse::propagate;
use crate::placement::placed;
use crate::spatial::Motion;
use crate::{State, Tree, Twist, Workspace, Wrench};

/// What an inertial sensor at `point` of `link` reads, in the link's axes: acceleration less gravity, and angular
/// velocity. Follows [`reactions`].
#[inline(always)]
pub fn inertial_reading<T: Real>(tree: &Tree<T>, ws: &Workspace<T>, link: usize, point: Vec3<T>) -> Twist<T> {
    let (x_body_link, Motion { omega, alpha, accel }) =
        (tree.links[link].x_body_link, ws.motions[tree.links[link].body]);
    let arm = x_body_link * point;
    let felt = omega.cross_add(omega.cross(arm), alpha.cross_add(arm, accel));
    Twist { linear: x_body_link.rotation.transpose_mul(felt), angular: x_body_link.rotation.transpose_mul(omega) }
}

/// The acceleration less gravity of the origin of `link`, and its angular acceleration and velocity, in its axes.
/// Follows [`inverse_dynamics`](crate::inverse_dynamics).
#[inline(always)]
pub fn link_motion<T: Real>(tree: &Tree<T>, ws: &Workspace<T>, link: usize) -> [Vec3<T>; 3] {
    let (Twist { linear, angular }, own) = (inertial_reading(tree, ws, link, Vec3::zero()), &tree.links[link]);
    [linear, own.x_body_link.rotation.transpose_mul(ws.motions[own.body].alpha), angular]
}

/// Writes for each link what its parent exerts on it at acceleration `a`, in the frame of its joint.
pub fn reactions<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, state: State<T>, a: &[T], wrenches: &mut [Wrench<T>]) {
    T::accelerated(
        #[inline(always)]
        || {
            propagate(tree, ws, state, a);
            for (wrench, link) in wrenches.iter_mut().zip(&tree.links) {
                *wrench = link.inertia.wrench_for(&ws.motions[link.body]);
            }
            for load in state.loads {
                wrenches[load.link] += -load.on_body(tree, ws);
            }
            for index in (0..tree.links.len()).rev() {
                let (link, wrench) = (&tree.links[index], wrenches[index]);
                if let Some(parent) = link.parent {
                    wrenches[parent] += match tree.links[parent].body == link.body {
                        true => wrench,
                        false => placed!(ws, link.body, tree.bodies[link.body], |x| wrench.carried_in(x)),
                    };
                }
                wrenches[index] = wrench.carried_out(&link.x_body_joint);
            }
        },
    );
}
