//! The mass matrix by the composite-rigid-body algorithm. Featherstone (2008), section 6.2. O(n d) for depth d.

use robsim_base::Real;

use crate::inverse::add_efforts;
use crate::placement::{Placement, place, placed};
use crate::tree::Kind;
use crate::{Tree, Twist, Workspace, Wrench};

/// Writes the whole nv × nv matrix to `matrix`, row by row.
pub fn mass_matrix<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, q: &[T], matrix: &mut [T]) {
    mass_entries(tree, ws, q, (matrix, |row, column| row * tree.nv() + column));
}

/// Writes the entries that need not be zero to where `at` puts each row and column.
pub fn mass_entries<T: Real>(
    tree: &Tree<T>,
    ws: &mut Workspace<T>,
    q: &[T],
    (matrix, at): (&mut [T], impl Fn(usize, usize) -> usize + Copy),
) {
    T::accelerated(
        #[inline(always)]
        || {
            place(tree, ws, q);
            matrix.fill(T::zero());
            for coordinate in 0..tree.nv() {
                matrix[at(coordinate, coordinate)] = tree.armature[coordinate];
            }
            for (composite, body) in ws.composite.iter_mut().zip(&tree.bodies) {
                *composite = body.inertia;
            }
            for index in (1..tree.bodies.len()).rev() {
                let (body, composite) = (&tree.bodies[index], ws.composite[index]);
                for (offset, axis) in body.kind.axes().enumerate() {
                    let mut unit = Twist::zero();
                    unit.add_along(axis, body.multiplier);
                    add_row(tree, ws, (index, offset), composite.momentum(unit), (matrix, at));
                }
                ws.composite[body.parent] =
                    ws.composite[body.parent] + placed!(ws, index, body, |x| composite.carried_in(x));
            }
        },
    );
}

/// Writes for each entry of `v` the inertia of the links that it moves, with all other joints held. O(n).
pub fn joint_inertias<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, q: &[T], inertias: &mut [T]) {
    T::accelerated(
        #[inline(always)]
        || {
            place(tree, ws, q);
            inertias.fill(T::zero());
            ws.composite.iter_mut().zip(&tree.bodies).for_each(|(composite, body)| *composite = body.inertia);
            for index in (1..tree.bodies.len()).rev() {
                let (body, composite) = (&tree.bodies[index], ws.composite[index]);
                if body.kind == Kind::Chained && !tree.has_mimics {
                    inertias[body.v] = composite.angular.zz * body.multiplier * body.multiplier;
                } else {
                    for (offset, axis) in body.kind.axes().enumerate() {
                        let mut unit = Twist::zero();
                        unit.add_along(axis, body.multiplier);
                        inertias[body.v + offset] += composite.momentum(unit).dot(unit);
                        if tree.has_mimics && body.kind.axes().len() == 1 {
                            inertias[body.v] += coupling(tree, ws, index, composite.momentum(unit));
                        }
                    }
                }
                ws.composite[body.parent] =
                    ws.composite[body.parent] + placed!(by lean, ws, index, body, |x| composite.carried_in(x));
            }
        },
    );
}

/// Writes the efforts that hold the links' weight. Follows
/// [`joint_inertias`].
pub fn weight_efforts<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, efforts: &mut [T]) {
    T::accelerated(
        #[inline(always)]
        || {
            efforts.fill(T::zero());
            ws.motions[0].accel = -tree.gravity;
            for (index, body) in tree.bodies.iter().enumerate().skip(1) {
                let up = placed!(ws, index, body, |x| x.to_child(ws.motions[body.parent].accel));
                let wrench =
                    Wrench { force: up * ws.composite[index].mass, torque: ws.composite[index].moment.cross(up) };
                ws.motions[index].accel = up;
                add_efforts(body, wrench, &mut efforts[body.v..]);
            }
        },
    );
}

/// What the joints that carry body `moved` and share its coordinate add to that coordinate's inertia.
#[inline(always)]
fn coupling<T: Real>(tree: &Tree<T>, ws: &Workspace<T>, moved: usize, mut wrench: Wrench<T>) -> T {
    let (mut index, mut sum) = (moved, T::zero());
    while index != 0 {
        let body = &tree.bodies[index];
        if index != moved && body.v == tree.bodies[moved].v {
            sum += wrench.to_array()[body.kind.axes().start] * body.multiplier;
        }
        wrench = placed!(ws, index, body, |x| wrench.carried_in(x));
        index = body.parent;
    }
    sum + sum
}

/// Adds what every axis from `moved` (a body and one of its axes) to the root feels of `wrench`, on both sides of the
/// diagonal. Entries add up because a mimic joint shares them with its source.
#[inline(always)]
fn add_row<T: Real>(
    tree: &Tree<T>,
    ws: &Workspace<T>,
    moved: (usize, usize),
    mut wrench: Wrench<T>,
    (matrix, at): (&mut [T], impl Fn(usize, usize) -> usize),
) {
    let row = tree.bodies[moved.0].v + moved.1;
    let mut index = moved.0;
    while index != 0 {
        let body = &tree.bodies[index];
        for (offset, axis) in body.kind.axes().enumerate() {
            let along = if axis == 5 { wrench.torque.z } else { wrench.to_array()[axis] };
            let (column, entry) = (body.v + offset, along * body.multiplier);
            if (index, offset) <= moved {
                matrix[at(row, column)] += entry;
            }
            if (index, offset) < moved {
                matrix[at(column, row)] += entry;
            }
        }
        if body.parent != 0 {
            wrench = placed!(ws, index, body, |x| wrench.carried_in(x));
        }
        index = body.parent;
    }
}
