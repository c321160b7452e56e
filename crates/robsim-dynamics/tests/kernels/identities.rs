use robsim_base::{Pose, Quat, Vec3};
use robsim_dynamics::*;
use robsim_model::{JointKind, coordinate_starts};

use crate::random::{Case, assert_close, cases};

fn efforts(tree: &Tree, state: State, a: &[f64]) -> Vec<f64> {
    let mut tau = vec![0.0; tree.nv()];
    inverse_dynamics(tree, &mut Workspace::new(tree), state, a, &mut tau);
    tau
}

fn times(matrix: &[f64], vector: &[f64]) -> Vec<f64> {
    matrix.chunks(vector.len()).map(|row| row.iter().zip(vector).map(|(a, b)| a * b).sum()).collect()
}

/// The state after `h` seconds of constant acceleration.
fn later(case: &Case, h: f64) -> (Vec<f64>, Vec<f64>) {
    let (mut q, mut v) = (case.q.clone(), case.v.clone());
    let constant = |_, _: &[f64], _: &[f64], a: &mut [f64]| a.copy_from_slice(&case.a);
    step(&case.tree, &mut Stages::new(&case.tree), (Integrator::Rk4, h), (&mut q, &mut v), &case.a, constant);
    (q, v)
}

fn moving(tree: &Tree, q: &[f64], v: &[f64]) -> Workspace {
    let mut ws = Workspace::new(tree);
    update_poses(tree, &mut ws, q);
    update_velocities(tree, &mut ws, v);
    ws
}

#[test]
fn poses_are_the_plain_product_of_the_joints() {
    for Case { links, tree, q, v, seed, .. } in cases() {
        let (ws, starts) = (moving(&tree, &q, &v), coordinate_starts(&links));
        let mut poses: Vec<Pose> = Vec::new();
        for (index, link) in links.iter().enumerate() {
            let (joint, q) = (&link.joint, &q[starts[index].0..]);
            let along = || joint.axis * joint.mimic.map_or(q[0], |mimic| q[0] * mimic.multiplier + mimic.offset);
            let motion = match joint.kind {
                JointKind::Fixed => Pose::identity(),
                JointKind::Revolute => Pose::turned(Quat::from_rotation_vector(along()).to_matrix()),
                JointKind::Prismatic => Pose::at(along()),
                JointKind::Ball => Pose::turned(Quat::from_slice(q).to_matrix()),
                JointKind::Free => Pose::from_slice(q),
            };
            let parent = link.parent.map_or(Pose::identity(), |parent| poses[parent]);
            poses.push(parent * joint.x_parent_joint * motion * joint.x_joint_link);
            let (shift, turn) = poses[index].offset_to(&link_pose(&tree, &ws, index));
            assert_close(&[shift.norm(), turn.norm()], &[0.0; 2], 1e-13, seed);
        }
    }
}

#[test]
fn the_jacobian_gives_the_velocity_and_the_velocity_moves_the_pose() {
    for case in cases() {
        let (tree, link, h) = (&case.tree, case.links.len() - 1, 1e-5);
        let ws = moving(tree, &case.q, &case.v);
        let velocity = link_velocity(tree, &ws, link).to_array();
        let mut matrix = vec![0.0; 6 * tree.nv()];
        jacobian(tree, &ws, link, &mut matrix);
        assert_close(&times(&matrix, &case.v), &velocity, 1e-13, case.seed);
        let [before, after] =
            [-h, h].map(|h| later(&case, h)).map(|(q, v)| link_pose(tree, &moving(tree, &q, &v), link));
        let (shift, turn) = before.offset_to(&after);
        assert_close(
            &Twist { linear: shift * (0.5 / h), angular: turn * (0.5 / h) }.to_array(),
            &velocity,
            1e-7,
            case.seed,
        );
    }
}

#[test]
fn hybrid_dynamics_undoes_inverse_dynamics() {
    for Case { tree, q, v, a, mut rng, seed, .. } in cases() {
        let (state, mut ws) = (State::new(&q, &v), Workspace::new(&tree));
        let tau = efforts(&tree, state, &a);
        let mut a_back = vec![f64::NAN; tree.nv()];
        forward_dynamics(&tree, &mut ws, state, &tau, &mut a_back);
        assert_close(&a_back, &a, 1e-9, seed);

        let prescribed: Vec<bool> = a.iter().map(|_| rng.index(2) == 0).collect();
        let known = |values: &[f64], wanted| -> Vec<f64> {
            values.iter().zip(&prescribed).map(|(&value, &is)| if is == wanted { value } else { f64::NAN }).collect()
        };
        let (mut tau_back, mut a_back) = (known(&tau, false), known(&a, true));
        hybrid_dynamics(&tree, &mut ws, state, &prescribed, &mut tau_back, &mut a_back);
        assert_close(&a_back, &a, 1e-9, seed);
        assert_close(&tau_back, &tau, 1e-11, seed);
        assert_eq!(weightless_coordinate(&tree, &prescribed), None);
    }
}

#[test]
fn the_mass_matrix_gives_the_effort_of_acceleration_and_the_kinetic_energy() {
    for Case { tree, q, v, a, seed, .. } in cases() {
        let mut matrix = vec![0.0; tree.nv() * tree.nv()];
        mass_matrix(&tree, &mut Workspace::new(&tree), &q, &mut matrix);
        let bias = efforts(&tree, State::new(&q, &v), &vec![0.0; tree.nv()]);
        let tau: Vec<f64> = times(&matrix, &a).iter().zip(bias).map(|(inertial, bias)| inertial + bias).collect();
        assert_close(&tau, &efforts(&tree, State::new(&q, &v), &a), 1e-12, seed);
        let kinetic = totals(&tree, &moving(&tree, &q, &v), &v).kinetic_energy;
        assert_close(&times(&times(&matrix, &v), &v), &[2.0 * kinetic], 1e-12, seed);
    }
}

#[test]
fn the_short_ways_give_the_mass_matrix_diagonal_and_the_efforts_at_rest() {
    for Case { tree, q, seed, .. } in cases() {
        let (nv, mut ws) = (tree.nv(), Workspace::new(&tree));
        let (rest, mut inertias, mut held, mut matrix) =
            (vec![0.0; nv], vec![0.0; nv], vec![0.0; nv], vec![0.0; nv * nv]);
        joint_inertias(&tree, &mut ws, &q, &mut inertias);
        weight_efforts(&tree, &mut ws, &mut held);
        assert_close(&held, &efforts(&tree, State::new(&q, &rest), &rest), 1e-11, seed);
        mass_matrix(&tree, &mut ws, &q, &mut matrix);
        let diagonal: Vec<f64> = (0..nv).map(|own| matrix[own * (nv + 1)] - tree.armature()[own]).collect();
        assert_close(&inertias, &diagonal, 1e-11, seed);
    }
}

#[test]
fn the_joints_power_is_the_rate_of_the_energy() {
    for case in cases() {
        let (tree, h) = (&case.tree, 1e-5);
        let [before, after] = [-h, h].map(|h| later(&case, h)).map(|(q, v)| totals(tree, &moving(tree, &q, &v), &v));
        let change = after.kinetic_energy + after.potential_energy - before.kinetic_energy - before.potential_energy;
        let power = times(&efforts(tree, State::new(&case.q, &case.v), &case.a), &case.v);
        assert_close(&[change / (2.0 * h)], &power, 1e-5, case.seed);
    }
}

#[test]
fn the_mountings_bear_the_rate_of_momentum_less_the_outside_loads() {
    for mut case in cases() {
        case.tree = Tree::new(&case.links, Vec3::zero(), Drives::Ignored);
        let (link, point) = (case.rng.index(case.links.len()), case.rng.vector(0.3));
        let wrench = Wrench { force: case.rng.vector(20.0), torque: case.rng.vector(20.0) };
        let (tree, h, in_world_axes) = (&case.tree, 1e-5, case.seed % 2 == 0);
        let state = State { q: &case.q, v: &case.v, loads: &[Load { link, point, wrench, in_world_axes }] };
        let mut through = vec![Wrench::zero(); case.links.len()];
        reactions(tree, &mut Workspace::new(tree), state, &case.a, &mut through);

        let ws = moving(tree, &case.q, &case.v);
        let about_origin =
            |at: Vec3, wrench: Wrench| Wrench { torque: at.cross(wrench.force) + wrench.torque, ..wrench };
        let pushed = link_pose(tree, &ws, link);
        let mut sum =
            about_origin(pushed * point, if in_world_axes { wrench } else { wrench.rotated(&pushed.rotation) });
        for (root, link) in case.links.iter().enumerate().filter(|(_, link)| link.parent.is_none()) {
            let joint = link_pose(tree, &ws, root) * link.joint.x_joint_link.inverse();
            sum += about_origin(joint.position, through[root].rotated(&joint.rotation));
        }
        let [before, after] =
            [-h, h].map(|h| later(&case, h)).map(|(q, v)| totals(tree, &moving(tree, &q, &v), &v).momentum);
        let rate: Vec<f64> = after.to_array().iter().zip(before.to_array()).map(|(a, b)| (a - b) / (2.0 * h)).collect();
        assert_close(&sum.to_array(), &rate, 1e-6, case.seed);

        let (tau, starts) = (efforts(tree, state, &case.a), coordinate_starts(&case.links));
        if case.links.iter().all(|link| link.joint.mimic.is_none()) {
            for (index, link) in
                case.links.iter().enumerate().filter(|(_, link)| link.joint.kind == JointKind::Revolute)
            {
                assert_close(&[through[index].torque.dot(link.joint.axis)], &[tau[starts[index].1]], 1e-10, case.seed);
            }
        }
    }
}
