//! Forward and hybrid dynamics with mimic joints, by factoring the mass matrix. O(n³).
//!
//! A mimic joint ties two places of the tree together, which the articulated-body algorithm cannot follow.

use robsim_base::Real;

use crate::forward::Axes;
use crate::{State, Tree, Workspace, inverse_dynamics, mass_matrix};

#[derive(Clone, Debug)]
pub(crate) struct Dense<T> {
    matrix: Vec<T>,
    vector: Vec<T>,
}

impl<T: Real> Dense<T> {
    pub fn new(size: usize) -> Self {
        Self { matrix: vec![T::zero(); size * size], vector: vec![T::zero(); size] }
    }
}

/// The counterpart of `forward::solve`: the same elimination from the last axis to the first, on the whole matrix.
pub(crate) fn solve<T: Real>(
    tree: &Tree<T>,
    ws: &mut Workspace<T>,
    state: State<T>,
    (prescribed, armature): Axes<T>,
    tau: &[T],
    a: &mut [T],
) {
    let mut dense = std::mem::replace(&mut ws.dense, Dense::new(0));
    let (Dense { matrix, vector }, nv) = (&mut dense, tree.nv());
    inverse_dynamics(tree, ws, state, a, vector);
    mass_matrix(tree, ws, state.q, matrix);
    T::accelerated(
        #[inline(always)]
        || {
            for coordinate in 0..nv {
                let added = armature[coordinate] - tree.armature[coordinate];
                matrix[coordinate * (nv + 1)] += added;
                vector[coordinate] += added * a[coordinate];
            }
            for pivot in (0..nv).rev() {
                let (above, row) = matrix.split_at_mut(pivot * nv);
                let mut mobility = T::one() / row[pivot];
                if let Some(prescribed) = prescribed {
                    mobility = T::select(prescribed[pivot], T::zero(), mobility);
                }
                let spare = tau[pivot] - vector[pivot];
                (ws.pivots[pivot].mobility, ws.pivots[pivot].spare) = (mobility, spare);
                for other in 0..pivot {
                    let yielding = row[other] * mobility;
                    vector[other] = yielding.mul_add(spare, vector[other]);
                    for (entry, &coupling) in above[other * nv..][..=other].iter_mut().zip(&*row) {
                        *entry = (-yielding).mul_add(coupling, *entry);
                    }
                }
            }
            for (index, pivot) in ws.pivots.iter_mut().enumerate() {
                for other in 0..index {
                    pivot.spare = (-matrix[index * nv + other]).mul_add(vector[other], pivot.spare);
                }
                vector[index] = pivot.spare * pivot.mobility;
                a[index] += vector[index];
            }
        },
    );
    ws.dense = dense;
}
