//! A step of the plant allocates nothing, and gives on each lane the bits that `f64` gives.

use robsim_base::{LaneJob, Pose, Real, Rng, Vec3, on_lanes};
use robsim_dynamics::{Integrator, Load, Wrench};
use robsim_model::{Friction, JointKind, Link, Mimic, PerDirection, Shape};
use robsim_physics::{EffortLimits, Plant, PlantState, PlantWorkspace};

/// A free base with an arm: weak actuators that saturate, passive joints that stick and slip, and one stiff damper.
fn plant(seed: u64) -> Plant {
    let mut rng = Rng::new(seed, "plant");
    let link = |index: usize| {
        let mut link = Link::frame("link", index.checked_sub(1), Pose::from_rpy(rng.vector(0.3), rng.vector(3.0)));
        link.joint.kind = if index == 0 && seed.is_multiple_of(2) { JointKind::Free } else { JointKind::Revolute };
        link.mass = Shape::Sphere { radius: 0.2 }.solid(2.0).placed(&Pose::at(rng.vector(0.2)));
        link.joint.limits.effort = Some(rng.between(5.0, 40.0));
        link.joint.drive.actuated = index % 2 == 1;
        let viscous = PerDirection::both(if index == 4 { 200.0 } else { 0.1 });
        link.joint.drive.friction =
            if index > 0 { Friction { viscous, coulomb: PerDirection::both(2.0) } } else { Friction::default() };
        link.joint.mimic =
            (index == 5 && seed.is_multiple_of(3)).then_some(Mimic { source: 3, multiplier: -0.5, offset: 0.1 });
        link
    };
    let integrator = if seed % 4 < 2 { Integrator::Rk4 } else { Integrator::Euler };
    Plant::new(&(0..6).map(link).collect::<Vec<_>>(), Vec3::new(0.0, 0.0, -9.81), integrator, 1e-3, EffortLimits::Apply)
}

/// Lane `lane` has case `first + lane`.
fn start<T: Real>(plant: &Plant<T>, first: usize) -> PlantState<T> {
    let mut draws = 0;
    let mut random = |size: f64| {
        draws += 1;
        // Every third case is at rest and left alone.
        let size = |case: usize| if case.is_multiple_of(3) { 0.0 } else { size };
        T::from_lanes(|lane| {
            size(first + lane) * Rng::new((first + lane) as u64, "case").branch(draws).between(-1.0, 1.0)
        })
    };
    let q = plant.tree.neutral().into_iter().map(|q| q + random(0.5)).collect();
    let v = (0..plant.tree.nv()).map(|_| random(0.2)).collect();
    let wrench = Wrench { force: Vec3::new(random(30.0), random(30.0), random(30.0)), torque: Vec3::zero() };
    let mut state = plant.state(q, v, vec![Load { link: 5, point: Vec3::zero(), wrench, in_world_axes: true }]);
    state.commands.iter_mut().for_each(|command| command.position += random(0.02));
    state
}

fn simulate<T: Real>(plant: &Plant<T>, first: usize) -> Vec<T> {
    let (mut state, mut ws) = (start(plant, first), PlantWorkspace::new(plant));
    let allocations = allocation_counter::measure(|| {
        for _ in 0..200 {
            plant.respond(&state, &mut ws);
            plant.advance(&mut state, &mut ws);
        }
    });
    assert_eq!(allocations.count_total, 0);
    [state.q, state.v, ws.efforts].concat()
}

#[test]
fn lanes_give_the_bits_of_f64_and_no_step_allocates() {
    struct Compare;
    impl LaneJob for Compare {
        type Output = ();
        fn run<T: Real>(self) {
            for seed in 0..12 {
                let plant = plant(seed);
                let together = simulate(&Plant::<T>::of(&plant), 0);
                for lane in 0..T::LANES {
                    let (alone, own) = (simulate(&plant, lane), together.iter().map(|value| value.lane(lane)));
                    assert!(alone.iter().all(|value| value.is_finite()));
                    assert!(own.zip(&alone).all(|(a, b)| a.to_bits() == b.to_bits()), "seed {seed}, lane {lane}");
                }
            }
        }
    }
    on_lanes(Compare);
}
