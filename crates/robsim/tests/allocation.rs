//! Once warm, a simulation's step allocates nothing: task, scheduler, plant and signals together.

use robsim::{LoadOptions, Scenario, Simulation};

fn allocations(options: &LoadOptions, warm_up: u64, steps: u64) -> u64 {
    let mut simulation = Simulation::new(&Scenario::load_with("pick-and-place", options).unwrap()).unwrap();
    simulation.step(warm_up).unwrap();
    allocation_counter::measure(|| simulation.step(steps).unwrap()).count_total
}

#[test]
fn only_a_change_of_structure_allocates() {
    let options = LoadOptions::new().set("forces.wind={ on = 'arm', force = [1, 2, 3], from = 3, until = 4 }");
    assert_eq!(allocations(&options, 1, 1700), 0, "up to the grasp");
    assert!(allocations(&options, 1700, 200) > 0, "the grasp builds a new model");
    assert_eq!(allocations(&options, 1900, 4000), 0, "while the load is carried");
}

#[test]
fn servos_sensors_flexible_links_and_an_attitude_hold_allocate_nothing() {
    let options = [
        "drives.elbow={ controller = { kp = 900, kd = 20 }, motor = 'RE 40', gear = 'CSG-17-100', noise.motor = 1e-3 }",
        "drives.elbow.stage={ numerator = 500, denominator = [1, 500] }",
        "sensors.angle={ type = 'encoder', joint = 'elbow', side = 'motor', noise = 1e-4, delay = '2 ms' }",
        "links.upper_arm.flexible={ ei = 2e4, gj = 1e4 }",
    ];
    let options = options.iter().fold(LoadOptions::new(), |all, own| all.set(format!("robots.arm.{own}")));
    let mut simulation = Simulation::new(&Scenario::load_with("free-flyer", &options).unwrap()).unwrap();
    simulation.step(1).unwrap();
    assert_eq!(allocation_counter::measure(|| simulation.step(500).unwrap()).count_total, 0);
}

#[test]
fn laws_and_filters_allocate_nothing() {
    let sensors = ["waist", "shoulder", "elbow", "wrist_roll", "wrist_bend", "flange_roll"]
        .map(|joint| format!("robots.arm.sensors.{joint} = {{ type = 'encoder', joint = '{joint}', noise = 1e-5 }}"));
    let filtered = sensors.into_iter().fold(LoadOptions::new(), LoadOptions::set);
    let filtered = filtered.set("robots.arm.estimator = { type = 'extended', effort_noise = 1 }");
    let tuned = "robots.rotor.drives.shaft.controller = { law = 'self_tuning', rate = 20 }";
    for (name, options) in
        [("unknown-payload", filtered), ("noisy-sensor", LoadOptions::new()), ("rotor", LoadOptions::new().set(tuned))]
    {
        let mut simulation = Simulation::new(&Scenario::load_with(name, &options).unwrap()).unwrap();
        simulation.step(10).unwrap();
        assert_eq!(allocation_counter::measure(|| simulation.step(400).unwrap()).count_total, 0, "{name}");
    }
}
