//! A step of the plant allocates nothing, and gives on each lane the bits that `f64` gives.

use robsim_base::{LaneJob, Pose, Real, Rng, Vec3, on_lanes};
use robsim_dynamics::{Integrator, Load, Wrench};
use robsim_model::{Controller, Drive, Friction, Internal, JointKind, Law, Link, Mimic, PerDirection, Shape, Stage};
use robsim_physics::{EffortLimits, Plant, PlantState, PlantWorkspace, Settings};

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
    let mut links: Vec<Link> = (0..6).map(link).collect();
    if seed >= 12 {
        links[1].joint.drive = servo(seed);
        links[2].joint.internal = Some(Internal::Spring { stiffness: 5000.0, damping: 1.0 });
    }
    let gravity = Vec3::new(0.0, 0.0, -9.81);
    Plant::new(&links, Settings { gravity, ambient: 25.0, integrator, step: 1e-3, limits: EffortLimits::Apply })
}

/// With every element that a drive can have.
fn servo(seed: u64) -> Drive {
    let controller = Some(Controller::new(Law::OpenLoop { output: 0.0 }));
    let mut drive =
        Drive { controller, stage: Some(Stage::of_fraction(&[1.0, 40.0], &[1.0, 100.0])), ..Drive::default() };
    let Drive { amplifier, motor, gear, brake, .. } = &mut drive;
    (amplifier.sets_current, amplifier.bandwidth) = (seed % 5 < 2, Some(3000.0));
    (amplifier.voltage_limit, amplifier.current_limit) = (Some(24.0), Some(5.0));
    (motor.torque_constant, motor.resistance, motor.inductance) = (Some(0.06), Some(1.1), Some(3e-4));
    (motor.rotor_inertia, motor.no_load_current, motor.winding_time_constant) = (Some(1e-5), Some(0.07), Some(40.0));
    (motor.winding_thermal_resistance, motor.housing_thermal_resistance) = (Some(2.0), Some(5.0));
    (gear.ratio, gear.efficiency, gear.backlash, brake.torque) = (Some(-100.0), Some(0.7), Some(1e-3), Some(0.3));
    gear.stiffness = (seed % 7 < 4).then_some(2e4);
    drive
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
    for (index, command) in state.commands.iter_mut().enumerate() {
        command.position += random(0.02);
        command.drive.command = random(40.0);
        let switch = |every: usize| T::from_lanes(|lane| f64::from((first + lane + index) % every == 4));
        (command.drive.brake, command.drive.limp, command.drive.frozen) = (switch(5), switch(6), switch(7));
    }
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
            for seed in 0..36 {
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
