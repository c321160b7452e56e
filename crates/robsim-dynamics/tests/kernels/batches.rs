use robsim_dynamics::batch::{self, *};
use robsim_dynamics::{Integrator, Tree};

use crate::random::{case, cases, numbers, position};

fn run(tree: &Tree, kernel: &impl RowKernel, inputs: &[Rows], rows: usize, threads: usize) -> Vec<u64> {
    let (output, is_finite) = batch::run(tree, kernel, inputs, rows, threads);
    assert!(is_finite);
    output.into_iter().map(f64::to_bits).collect()
}

/// One row runs on `f64`, and several on lanes.
fn assert_same_bits(tree: &Tree, kernel: &impl RowKernel, inputs: &[Rows], rows: usize) {
    let singly = (0..rows).flat_map(|row| {
        let own =
            inputs.iter().map(|input| Rows { values: &input.values[row * input.width..][..input.width], ..*input });
        run(tree, kernel, &own.collect::<Vec<_>>(), 1, 1)
    });
    let singly: Vec<u64> = singly.collect();
    assert!(run(tree, kernel, inputs, rows, 1) == singly && run(tree, kernel, inputs, rows, 2) == singly);
}

#[test]
fn lanes_and_threads_give_the_bits_of_f64() {
    for mut case in cases().take(100) {
        let (tree, last) = (&case.tree, case.links.len() - 1);
        let rows = if case.seed % 20 == 0 { 2501 } else { 2 + case.rng.index(20) };
        let q: Vec<f64> = (0..rows).flat_map(|_| position(&mut case.rng, tree)).collect();
        let [v, a] = [0; 2].map(|_| numbers(&mut case.rng, rows * tree.nv()));
        let inputs = [(&q, tree.nq()), (&v, tree.nv()), (&a, tree.nv())].map(|(values, width)| Rows { values, width });
        assert_same_bits(tree, &InverseDynamics, &inputs, rows);
        assert_same_bits(tree, &ForwardDynamics, &inputs, rows);
        assert_same_bits(tree, &Reactions(&[0, last]), &inputs, rows);
        assert_same_bits(tree, &Momentum, &inputs[..2], rows);
        assert_same_bits(tree, &Energy, &inputs[..2], rows);
        assert_same_bits(tree, &MassMatrix, &inputs[..1], rows);
        assert_same_bits(tree, &LinkPose(last), &inputs[..1], rows);
        assert_same_bits(tree, &Jacobian(last), &inputs[..1], rows);
        for (_, integrator) in Integrator::NAMES {
            assert_same_bits(tree, &Rollout { integrator, step: 1e-3, steps: 3 }, &inputs, rows);
        }
    }
}

#[test]
fn a_number_that_is_not_finite_is_noticed_in_any_row() {
    let case = case(1);
    let (tree, rows) = (&case.tree, 11);
    for row in 0..rows {
        let mut a = case.a.repeat(rows);
        a[row * tree.nv()] = f64::INFINITY;
        let inputs =
            [(&case.q, tree.nq()), (&case.v, tree.nv()), (&a, tree.nv())].map(|(values, width)| Rows { values, width });
        assert!(!batch::run(tree, &InverseDynamics, &inputs, rows, 1).1);
    }
}
