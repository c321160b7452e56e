use robsim_base::{Pose, Rng, Vec3};
use robsim_dynamics::{Drives, Tree};
use robsim_model::{Friction, JointKind, Link, Mimic, PerDirection, Shape};

pub struct Case {
    pub links: Vec<Link>,
    pub tree: Tree,
    pub q: Vec<f64>,
    pub v: Vec<f64>,
    pub a: Vec<f64>,
    pub rng: Rng,
    pub seed: u64,
}

/// A few hundred by default; `ROBSIM_TEST_CASES` asks for more.
pub fn cases() -> impl Iterator<Item = Case> {
    (0..std::env::var("ROBSIM_TEST_CASES").map_or(500, |count| count.parse().unwrap())).map(case)
}

pub fn case(seed: u64) -> Case {
    let mut rng = Rng::new(seed, "tree");
    let mut links: Vec<Link> = Vec::new();
    for index in 0..2 + rng.index(11) {
        let parent = match rng.index(6) {
            0 => rng.index(index + 1).checked_sub(1),
            _ => index.checked_sub(1),
        };
        let mut link = Link::frame(format!("link{index}"), parent, pose(&mut rng));
        use JointKind::*;
        link.joint.kind = [Revolute, Revolute, Revolute, Prismatic, Ball, Free, Fixed, Fixed]
            [rng.index(if index == 0 { 6 } else { 8 })];
        link.joint.x_joint_link = pose(&mut rng);
        link.joint.axis =
            if rng.index(2) == 0 { Vec3::unit(rng.index(3)) } else { rng.vector(1.0).normalized().unwrap() };
        link.joint.drive.motor.rotor_inertia = Some(rng.between(0.0, 0.05));
        let mut size = || PerDirection { positive: rng.between(0.0, 1.0), negative: rng.between(0.0, 1.0) };
        link.joint.drive.friction = Friction { viscous: size(), coulomb: size() };
        let shape = Shape::Box { size: rng.vector(0.1) + Vec3::new(0.3, 0.3, 0.3) };
        link.mass = shape.solid(rng.between(0.5, 5.0)).placed(&pose(&mut rng));
        links.push(link);
    }
    let axes: Vec<usize> = (0..links.len()).filter(|&link| links[link].joint.is_axis()).collect();
    if seed.is_multiple_of(3) && axes.len() > 1 {
        let (follower, source) = (axes[rng.index(axes.len())], axes[rng.index(axes.len())]);
        let mimic = Mimic { source, multiplier: rng.between(-2.0, 2.0), offset: rng.between(-1.0, 1.0) };
        links[follower].joint.mimic = (follower != source).then_some(mimic);
    }
    let tree = Tree::new(&links, rng.vector(10.0), Drives::Counted);
    let (q, v, a) = (position(&mut rng, &tree), numbers(&mut rng, tree.nv()), numbers(&mut rng, tree.nv()));
    Case { links, tree, q, v, a, rng, seed }
}

/// Often square, as real joints are, and sometimes all but parallel.
fn pose(rng: &mut Rng) -> Pose {
    let square = Vec3::from([0; 3].map(|_| rng.index(4) as f64 * std::f64::consts::FRAC_PI_2));
    let rpy = square + rng.vector(1.0) * [0.0, 0.0, 1e-9, 1.0][rng.index(4)];
    Pose::from_rpy(rng.vector(0.3), rpy)
}

pub fn numbers(rng: &mut Rng, count: usize) -> Vec<f64> {
    (0..count).map(|_| rng.between(-2.0, 2.0)).collect()
}

pub fn position(rng: &mut Rng, tree: &Tree) -> Vec<f64> {
    let mut q = numbers(rng, tree.nq());
    for start in tree.quaternion_starts() {
        robsim_base::Quat::from_slice(&q[start..]).normalized().write_to(&mut q[start..]);
    }
    q
}

#[track_caller]
pub fn assert_close(found: &[f64], expected: &[f64], tolerance: f64, seed: u64) {
    assert_eq!(found.len(), expected.len());
    let scale = expected.iter().fold(1.0f64, |most, x| most.max(x.abs()));
    let is_close = found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance * scale);
    assert!(is_close, "seed {seed}: {found:?} is not {expected:?}");
}
