//! Poses, velocities and Jacobians of links.
//!
//! The two `update` functions fill the workspace, and the others read what they left. Any other kernel spoils it.

use robsim_base::{Pose, Real, Vec3};

use crate::placement::{Placement, place, placed};
use crate::{Tree, Twist, Workspace};

pub fn update_poses<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, q: &[T]) {
    T::accelerated(
        #[inline(always)]
        || {
            place(tree, ws, q);
            chain_poses(tree, ws);
        },
    );
}

#[inline(always)]
pub(crate) fn chain_poses<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>) {
    for index in 1..tree.bodies.len() {
        let body = &tree.bodies[index];
        ws.x_world_body[index] = placed!(ws, index, body, |x| x.after(&ws.x_world_body[body.parent]));
    }
}

/// Follows [`update_poses`].
pub fn update_velocities<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, v: &[T]) {
    T::accelerated(
        #[inline(always)]
        || {
            for index in 1..tree.bodies.len() {
                let body = &tree.bodies[index];
                let mut twist = placed!(ws, index, body, |x| ws.twists[body.parent].carried_out(x));
                for (offset, axis) in body.kind.axes().enumerate() {
                    twist.add_along(axis, v[body.v + offset] * body.multiplier);
                }
                ws.twists[index] = twist;
            }
        },
    );
}

/// The pose of `link` in the world. Follows [`update_poses`].
pub fn link_pose<T: Real>(tree: &Tree<T>, ws: &Workspace<T>, link: usize) -> Pose<T> {
    let link = &tree.links[link];
    T::accelerated(
        #[inline(always)]
        || ws.x_world_body[link.body] * link.x_body_link,
    )
}

/// The velocity of `link` at its origin, in world axes. Follows [`update_velocities`].
pub fn link_velocity<T: Real>(tree: &Tree<T>, ws: &Workspace<T>, link: usize) -> Twist<T> {
    let link = &tree.links[link];
    let (Twist { linear, angular }, to_world) = (ws.twists[link.body], ws.x_world_body[link.body].rotation);
    T::accelerated(
        #[inline(always)]
        || Twist {
            linear: to_world * angular.cross_add(link.x_body_link.position, linear),
            angular: to_world * angular,
        },
    )
}

/// Writes the 6 × nv matrix, row by row, that takes `v` to [`link_velocity`]. Follows [`update_poses`].
pub fn jacobian<T: Real>(tree: &Tree<T>, ws: &Workspace<T>, link: usize, matrix: &mut [T]) {
    T::accelerated(
        #[inline(always)]
        || {
            matrix.fill(T::zero());
            let origin = ws.x_world_body[tree.links[link].body] * tree.links[link].x_body_link.position;
            jacobian_columns(
                (tree, ws),
                link,
                origin,
                #[inline(always)]
                |coordinate, column| {
                    for (row, entry) in column.to_array().into_iter().enumerate() {
                        matrix[row * tree.nv() + coordinate] += entry;
                    }
                },
            );
        },
    );
}

/// Shows each entry of `v` that moves `link`, with the velocity at `origin` that a unit of it gives. A mimic joint's
/// source comes twice. Follows [`update_poses`].
#[inline(always)]
pub fn jacobian_columns<T: Real>(
    (tree, ws): (&Tree<T>, &Workspace<T>),
    link: usize,
    origin: Vec3<T>,
    mut show: impl FnMut(usize, Twist<T>),
) {
    let mut index = tree.links[link].body;
    while index != 0 {
        let (body, pose) = (&tree.bodies[index], &ws.x_world_body[index]);
        for (offset, axis) in body.kind.axes().enumerate() {
            let direction = if axis == 5 { pose.rotation.column(2) } else { pose.rotation.column(axis % 3) };
            let direction = direction * body.multiplier;
            let column = match axis < 3 {
                true => Twist { linear: direction, angular: Vec3::zero() },
                false => Twist { linear: direction.cross(origin - pose.position), angular: direction },
            };
            show(body.v + offset, column);
        }
        index = body.parent;
    }
}
