//! How fast viscous friction brings each joint to rest, which decides how finely a step must be divided.

use robsim_base::Rng;
use robsim_dynamics::{State, Tree, Workspace, forward_dynamics};

/// For each entry of `v`, its damping over the least inertia that it feels, in 1/s.
///
/// Their sum over the joints that slip bounds the fastest mode. Inertia depends on the pose, so a few are tried.
pub(crate) fn damping_rates(tree: &Tree) -> Vec<f64> {
    const POSES: usize = 4;
    let nv = tree.nv();
    let (mut ws, mut rng) = (Workspace::new(tree), Rng::new(0, "damping rates"));
    let (rest, mut rates) = (vec![0.0; nv], vec![0.0f64; nv]);
    let (mut push, mut coasting, mut pushed) = (rest.clone(), rest.clone(), rest.clone());
    let damping = |coordinate| tree.friction(coordinate).viscous.into_iter().fold(0.0, f64::max);
    for pose in 0..POSES {
        let q: Vec<f64> =
            if pose == 0 { tree.neutral() } else { (0..tree.nq()).map(|_| rng.between(-2.0, 2.0)).collect() };
        forward_dynamics(tree, &mut ws, State::new(&q, &rest), &rest, &mut coasting);
        for coordinate in (0..nv).filter(|&coordinate| damping(coordinate) > 0.0) {
            push[coordinate] = damping(coordinate);
            forward_dynamics(tree, &mut ws, State::new(&q, &rest), &push, &mut pushed);
            push[coordinate] = 0.0;
            // Gimbal lock makes one pose singular, and `max` passes over the NaN.
            let rate = pushed[coordinate] - coasting[coordinate];
            rates[coordinate] = rates[coordinate].max(if rate.is_finite() { rate } else { f64::NAN });
        }
    }
    rates
}
