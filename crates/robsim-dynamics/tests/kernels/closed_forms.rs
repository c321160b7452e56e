use robsim_base::{Pose, Sym3, Vec3};
use robsim_dynamics::batch::{self, InverseDynamics, Rollout, RowKernel, Rows};
use robsim_dynamics::{Drives, Integrator, Tree, weightless_coordinate};
use robsim_model::{Friction, JointKind, Link, MassProperties, PerDirection};

use crate::random::assert_close;

const GRAVITY: Vec3 = Vec3::new(0.0, 0.0, -9.81);

/// 2 kg hanging 0.5 m below a hinge.
fn pendulum() -> Link {
    let mut link = Link::frame("bob", None, Pose::identity());
    (link.joint.kind, link.joint.axis) = (JointKind::Revolute, Vec3::unit(1));
    link.mass = MassProperties { mass: 2.0, center: Vec3::new(0.0, 0.0, -0.5), inertia: Sym3::default() };
    link
}

fn run(tree: &Tree, kernel: &impl RowKernel, inputs: [&[f64]; 3]) -> Vec<f64> {
    batch::run(tree, kernel, &inputs.map(|values| Rows { values, width: values.len() }), 1, 1).0
}

#[test]
fn a_geared_pendulum_takes_weight_inertia_rotor_and_friction() {
    let mut link = pendulum();
    let per_direction = |positive, negative| PerDirection { positive, negative };
    (link.joint.drive.gear.ratio, link.joint.drive.motor.rotor_inertia) = (Some(-10.0), Some(0.001));
    link.joint.drive.motor.friction = Friction { viscous: per_direction(0.01, 0.02), coulomb: per_direction(0.3, 0.5) };
    let tree = Tree::new(&[link], GRAVITY, Drives::Counted);
    let frictionless = 9.81 * 0.7f64.sin() + (0.5 + 0.1) * 3.0;
    for (speed, friction) in [(2.0, 2.0 + 3.0), (0.0, 0.0), (-2.0, -4.0 - 5.0)] {
        assert_close(&run(&tree, &InverseDynamics, [&[0.7], &[speed], &[3.0]]), &[frictionless + friction], 1e-14, 0);
    }
}

#[test]
fn a_pendulum_swings_with_its_elliptic_period_at_each_method_s_order() {
    // The complete elliptic integral for a swing from the horizontal: K(1/√2).
    let quarter = 1.854_074_677_301_372 * (0.5f64 / 9.81).sqrt();
    let tree = Tree::new(&[pendulum()], GRAVITY, Drives::Counted);
    for (integrator, order) in [(Integrator::Euler, 1.0), (Integrator::Rk4, 4.0)] {
        let [coarse, fine] = [100, 200].map(|steps| {
            let kernel = Rollout { integrator, step: quarter / steps as f64, steps };
            run(&tree, &kernel, [&[std::f64::consts::FRAC_PI_2], &[0.0], &[0.0]])[0]
        });
        assert!(((coarse / fine).log2() - order).abs() < 0.05, "{integrator:?}: {coarse} then {fine}");
    }
}

#[test]
fn a_symmetric_top_precesses_at_euler_s_rate() {
    let mut top = Link::frame("top", None, Pose::identity());
    top.joint.kind = JointKind::Free;
    top.mass = MassProperties { mass: 1.0, center: Vec3::zero(), inertia: Sym3::diagonal(Vec3::new(2.0, 2.0, 3.0)) };
    let tree = Tree::new(&[top], GRAVITY, Drives::Counted);
    let kernel = Rollout { integrator: Integrator::Rk4, step: 1e-3, steps: 1000 };
    let end = run(&tree, &kernel, [&tree.neutral(), &[1.0, 0.0, 0.0, 0.5, 0.0, 2.0], &[0.0; 6]]);
    assert_close(&end[..3], &[1.0, 0.0, -9.81 / 2.0], 1e-11, 0);
    assert_close(&end[10..], &[0.5 * 1f64.cos(), 0.5 * 1f64.sin(), 2.0], 1e-12, 0);
}

#[test]
fn a_point_mass_on_its_own_axis_is_weightless() {
    let mut spindle = pendulum();
    (spindle.parent, spindle.joint.axis) = (Some(0), Vec3::new(0.6, 0.0, 0.8));
    spindle.mass.center = spindle.joint.axis * 0.3;
    let tree = Tree::new(&[pendulum(), spindle], GRAVITY, Drives::Counted);
    assert_eq!(weightless_coordinate(&tree, &[false, false]), Some(1));
    assert_eq!(weightless_coordinate(&tree, &[false, true]), None);
}
