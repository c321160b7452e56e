//! What only the Rust interface has its own code for.

use robsim::{ErrorKind, Scenario, Simulation};

#[test]
fn steps_are_carried_out_and_a_refused_one_changes_nothing() {
    let mut simulation = Simulation::new(&Scenario::load("puma560").unwrap()).unwrap();
    simulation.carry_out("{ do = 'move_joints', to.waist = 0.5, time = 2 }").unwrap();
    let state = |own: &Simulation| (own.time(), own.get("puma560/joints/waist/position").unwrap()[0]);
    let (time, waist) = state(&simulation);
    assert!((time - 2.0).abs() < 0.01 && (waist - 0.5).abs() < 1e-9, "{waist} at {time}");
    assert_eq!(simulation.carry_out("{ do = 'fly' }").unwrap_err().kind(), ErrorKind::Input);
    assert_eq!(state(&simulation), (time, waist));
}
