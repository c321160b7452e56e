//! Each kernel as a calculation on rows. The comment on each gives its inputs and its output.

use robsim_base::Real;

use super::RowKernel;
use crate::{FreeFlyers, Integrator, Stages, State, Tree, Workspace, Wrench};

/// Splits a row into `q`, `v` and the rest.
#[inline(always)]
fn split<'a, T: Real>(tree: &Tree<T>, input: &'a mut [T]) -> (&'a mut [T], &'a mut [T], &'a mut [T]) {
    let (q, rest) = input.split_at_mut(tree.nq());
    let (v, rest) = rest.split_at_mut(tree.nv());
    (q, v, rest)
}

/// Implements [`RowKernel`] for a kernel that needs no scratch of its own.
macro_rules! plain_kernel {
    ($name:ident, |$own:ident, $tree:ident| $width:expr, |$ws:ident, $input:ident, $output:ident| $run:block) => {
        impl RowKernel for $name {
            type Scratch<T: Real> = ();

            fn scratch<T: Real>(&self, _: &Tree<T>) {}

            #[allow(unused_variables)]
            fn output_width(&self, $tree: &Tree) -> usize {
                $width
            }

            #[inline(always)]
            fn run<T: Real>(
                &self,
                $tree: &Tree<T>,
                $ws: &mut Workspace<T>,
                _: &mut (),
                $input: &mut [T],
                $output: &mut [T],
            ) {
                let $own = self;
                $run
            }
        }
    };
}

/// `q`, `v`, `a` → efforts, with friction.
pub struct InverseDynamics;

impl RowKernel for InverseDynamics {
    /// For the second of two states.
    type Scratch<T: Real> = Workspace<T>;

    fn scratch<T: Real>(&self, tree: &Tree<T>) -> Workspace<T> {
        Workspace::new(tree)
    }

    fn output_width(&self, tree: &Tree) -> usize {
        tree.nv()
    }

    #[inline(always)]
    fn run<T: Real>(
        &self,
        tree: &Tree<T>,
        ws: &mut Workspace<T>,
        _: &mut Workspace<T>,
        input: &mut [T],
        tau: &mut [T],
    ) {
        let (q, v, a) = split(tree, input);
        crate::inverse_dynamics(tree, ws, State::new(q, v), a, tau);
        crate::add_friction(tree, v, 1.0, tau);
    }

    #[inline(always)]
    fn run_two<T: Real>(
        &self,
        tree: &Tree<T>,
        ws: &mut Workspace<T>,
        other: &mut Workspace<T>,
        [first, second]: [&mut [T]; 2],
        [tau0, tau1]: [&mut [T]; 2],
    ) -> bool {
        let ((q0, v0, a0), (q1, v1, a1)) = (split(tree, first), split(tree, second));
        crate::inverse::inverse_dynamics_of_two(tree, [ws, other], [([q0, v0, a0], tau0), ([q1, v1, a1], tau1)]);
        crate::add_friction(tree, v0, 1.0, tau0);
        crate::add_friction(tree, v1, 1.0, tau1);
        true
    }
}

/// `q`, `v`, efforts → `a`, with friction.
pub struct ForwardDynamics;
plain_kernel!(ForwardDynamics, |_own, tree| tree.nv(), |ws, input, a| {
    let (q, v, tau) = split(tree, input);
    crate::add_friction(tree, v, -1.0, tau);
    crate::forward_dynamics(tree, ws, State::new(q, v), tau, a);
});

/// `q` → the nv × nv mass matrix.
pub struct MassMatrix;
plain_kernel!(MassMatrix, |_own, tree| tree.nv() * tree.nv(), |ws, q, matrix| {
    crate::mass_matrix(tree, ws, q, matrix);
});

/// `q` → the 4 × 4 pose of this link.
pub struct LinkPose(pub usize);
plain_kernel!(LinkPose, |own, tree| 16, |ws, q, matrix| {
    crate::update_poses(tree, ws, q);
    let pose = crate::link_pose(tree, ws, own.0);
    for row in 0..3 {
        pose.rotation.row(row).write_to(&mut matrix[4 * row..]);
        matrix[4 * row + 3] = pose.position.to_array()[row];
    }
    matrix[12..].copy_from_slice(&[T::zero(), T::zero(), T::zero(), T::one()]);
});

/// `q` → the 6 × nv Jacobian of this link.
pub struct Jacobian(pub usize);
plain_kernel!(Jacobian, |own, tree| 6 * tree.nv(), |ws, q, matrix| {
    crate::update_poses(tree, ws, q);
    crate::jacobian(tree, ws, own.0, matrix);
});

#[inline(always)]
fn totals<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, input: &mut [T]) -> crate::Totals<T> {
    let (q, v, _) = split(tree, input);
    crate::update_poses(tree, ws, q);
    crate::update_velocities(tree, ws, v);
    crate::totals(tree, ws, v)
}

/// `q`, `v` → linear momentum, and angular momentum about the world's origin.
pub struct Momentum;
plain_kernel!(Momentum, |_own, tree| 6, |ws, input, output| {
    output.copy_from_slice(&totals(tree, ws, input).momentum.to_array());
});

/// `q`, `v` → kinetic and potential energy.
pub struct Energy;
plain_kernel!(Energy, |_own, tree| 2, |ws, input, output| {
    let totals = totals(tree, ws, input);
    output.copy_from_slice(&[totals.kinetic_energy, totals.potential_energy]);
});

/// `q`, `v`, `a` → the reaction on each of these links, six numbers each.
pub struct Reactions<'a>(pub &'a [usize]);

impl RowKernel for Reactions<'_> {
    type Scratch<T: Real> = Vec<Wrench<T>>;

    fn scratch<T: Real>(&self, tree: &Tree<T>) -> Vec<Wrench<T>> {
        vec![Wrench::zero(); tree.link_count()]
    }

    fn output_width(&self, _: &Tree) -> usize {
        6 * self.0.len()
    }

    #[inline(always)]
    fn run<T: Real>(
        &self,
        tree: &Tree<T>,
        ws: &mut Workspace<T>,
        all: &mut Vec<Wrench<T>>,
        input: &mut [T],
        output: &mut [T],
    ) {
        let (q, v, a) = split(tree, input);
        crate::reactions(tree, ws, State::new(q, v), a, all);
        for (output, &link) in output.chunks_exact_mut(6).zip(self.0) {
            output.copy_from_slice(&all[link].to_array());
        }
    }
}

/// `q`, `v`, constant efforts → `q` and `v` after `steps` steps of `step` seconds, with friction.
pub struct Rollout {
    pub integrator: Integrator,
    pub step: f64,
    pub steps: usize,
}

impl RowKernel for Rollout {
    /// The vectors are the acceleration, and the efforts less friction.
    type Scratch<T: Real> = (Stages<T>, FreeFlyers<T>, Vec<T>, Vec<T>);

    fn scratch<T: Real>(&self, tree: &Tree<T>) -> Self::Scratch<T> {
        (Stages::new(tree), FreeFlyers::new(tree), vec![T::zero(); tree.nv()], vec![T::zero(); tree.nv()])
    }

    fn output_width(&self, tree: &Tree) -> usize {
        tree.nq() + tree.nv()
    }

    fn cost(&self) -> usize {
        self.steps.saturating_mul(2)
    }

    #[inline(always)]
    fn run<T: Real>(
        &self,
        tree: &Tree<T>,
        ws: &mut Workspace<T>,
        scratch: &mut Self::Scratch<T>,
        input: &mut [T],
        output: &mut [T],
    ) {
        let ((stages, flyers, a, net), (q, v, tau)) = (scratch, split(tree, input));
        let conserves = self.integrator == Integrator::Rk4;
        flyers.launch(tree, ws, q, v);
        for _ in 0..self.steps {
            accelerate(tree, ws, State::new(q, v), tau, net, a);
            crate::step(
                tree,
                stages,
                (self.integrator, self.step),
                (q, v),
                a,
                #[inline(always)]
                |_, q, v, a| accelerate(tree, ws, State::new(q, v), tau, net, a),
            );
            if conserves {
                flyers.restore(tree, ws, self.step, (q, v), (&[], tau));
            }
        }
        output.copy_from_slice(&input[..output.len()]);
    }
}

#[inline(always)]
fn accelerate<T: Real>(tree: &Tree<T>, ws: &mut Workspace<T>, state: State<T>, tau: &[T], net: &mut [T], a: &mut [T]) {
    if tree.friction.is_empty() {
        return crate::forward_dynamics(tree, ws, state, tau, a);
    }
    net.copy_from_slice(tau);
    crate::add_friction(tree, state.v, -1.0, net);
    crate::forward_dynamics(tree, ws, state, net, a);
}
