//! How readily each joint gives way, which decides how finely a step must be divided.

use robsim_base::Rng;
use robsim_dynamics::{State, Tree, Workspace, forward_dynamics};

/// For each entry of `v` that is `wanted`, one over the least inertia that it feels with all other joints free.
///
/// Inertia depends on the pose, so a few are tried.
pub(crate) fn mobilities(tree: &Tree, wanted: impl Fn(usize) -> bool) -> Vec<f64> {
    const POSES: usize = 4;
    let nv = tree.nv();
    if !(0..nv).any(&wanted) {
        return vec![0.0; nv];
    }
    let (mut ws, mut rng) = (Workspace::new(tree), Rng::new(0, "damping rates"));
    let (rest, mut greatest) = (vec![0.0; nv], vec![0.0f64; nv]);
    let (mut push, mut coasting, mut pushed) = (rest.clone(), rest.clone(), rest.clone());
    for pose in 0..POSES {
        let q: Vec<f64> =
            if pose == 0 { tree.neutral() } else { (0..tree.nq()).map(|_| rng.between(-2.0, 2.0)).collect() };
        forward_dynamics(tree, &mut ws, State::new(&q, &rest), &rest, &mut coasting);
        for coordinate in (0..nv).filter(|&coordinate| wanted(coordinate)) {
            push[coordinate] = 1.0;
            forward_dynamics(tree, &mut ws, State::new(&q, &rest), &push, &mut pushed);
            push[coordinate] = 0.0;
            // Gimbal lock makes one pose singular, and `max` passes over the NaN.
            let own = pushed[coordinate] - coasting[coordinate];
            greatest[coordinate] = greatest[coordinate].max(if own.is_finite() { own } else { f64::NAN });
        }
    }
    greatest
}
