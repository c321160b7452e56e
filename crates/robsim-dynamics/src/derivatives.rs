//! Exact derivatives of the dynamics, from the kernels themselves on dual numbers.

use robsim_base::{Dual, Real};

use crate::{State, Tree, Workspace, add_friction, follow, hybrid_dynamics};

#[derive(Clone)]
pub struct Derivatives {
    tree: Tree<Dual>,
    ws: Workspace<Dual>,
    /// `q`, and four as long as `v`.
    q: Vec<Dual>,
    vectors: [Vec<Dual>; 4],
}

impl Derivatives {
    pub fn new(tree: &Tree) -> Self {
        let tree = Tree::of(tree);
        Self {
            ws: Workspace::new(&tree),
            q: tree.neutral(),
            vectors: [(); 4].map(|()| vec![Dual::zero(); tree.nv()]),
            tree,
        }
    }

    /// Where `prescribed`, `given` is an acceleration and the result an effort. Elsewhere it is the other way round.
    ///
    /// It writes three nv × nv matrices, row by row: the result's derivatives by `q`, by `v` and by `given`. A step in
    /// `q` is one along `v`, as in Pinocchio.
    pub fn find(&mut self, [q, v, given]: [&[f64]; 3], prescribed: &[bool], matrices: &mut [f64]) {
        let (nv, [shift, speeds, tau, a]) = (self.tree.nv(), &mut self.vectors);
        for first in (0..3 * nv).step_by(Dual::WAYS) {
            let variable = |value: f64, index: usize| Dual::variable(value, index.checked_sub(first));
            self.q.iter_mut().zip(q).for_each(|(own, &value)| *own = Dual::of(value));
            for index in 0..nv {
                (shift[index], speeds[index]) = (variable(0.0, index), variable(v[index], nv + index));
                tau[index] = variable(given[index], 2 * nv + index);
            }
            a.copy_from_slice(tau);
            Dual::accelerated(
                #[inline(always)]
                || {
                    follow(&self.tree, &mut self.q, shift, Dual::one());
                    add_friction(&self.tree, speeds, -1.0, tau);
                    hybrid_dynamics(&self.tree, &mut self.ws, State::new(&self.q, speeds), prescribed, tau, a);
                    add_friction(&self.tree, speeds, 1.0, tau);
                },
            );
            for (way, index) in (first..3 * nv).enumerate().take(Dual::WAYS) {
                for row in 0..nv {
                    let result = if prescribed[row] { tau[row] } else { a[row] };
                    matrices[(index / nv * nv + row) * nv + index % nv] = result.slopes[way];
                }
            }
        }
    }
}
