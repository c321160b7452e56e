//! Sensors, a free base's wheels and thrusters, and faults.

use robsim_model::Side;
use serde_json::Value;

use super::words::{Key, choice, defined, named, one_or_several, or_none, quantity, several, table, typed};
use crate::read::DEVICES;

fn components() -> Value {
    one_or_several(quantity())
}

/// An entry may only change one that the robot's file has, and so needs no type.
pub(super) fn sensors() -> Value {
    let types =
        [&["encoder", "tachometer", "current", "torque", "force", "imu"][..], &DEVICES.map(|own| own.0)].concat();
    let keys = [
        ("type", choice(&types), "What it measures."),
        ("joint", typed("string"), "Where it is, for the first four types."),
        ("link", typed("string"), "Where it is, for force, imu and a vehicle's sensors."),
        ("side", choice(&Side::NAMES.map(|(name, _)| name)), "Of the gear. The default is the link's."),
        ("counts", quantity(), "In one turn, in place of a resolution."),
        ("position", several(3), "In its link's frame."),
        ("noise", components(), "The standard deviation of a sample."),
        ("bias", components(), "What is added to every sample."),
        ("resolution", components(), "What a sample is rounded to."),
        ("rate", quantity(), "Samples a second. The default is one each step."),
        ("delay", quantity(), "From a sample until it is read."),
    ];
    named(or_none(table(&[], keys.into_iter().chain(super::fleet::of_a_sensor()))))
}

pub(super) fn of_a_robot() -> [Key; 4] {
    let wheel = [
        ("axis", several(3), "In the base's axes."),
        ("torque", quantity(), "The greatest."),
        ("momentum", quantity(), "The greatest."),
        ("speed", quantity(), "At its greatest momentum."),
        ("start", quantity(), "Its momentum at time zero."),
    ];
    let thruster = [
        ("position", several(3), "In the base's frame."),
        ("direction", several(3), "Of its force on the base."),
        ("force", quantity(), "While it fires."),
        ("specific_impulse", quantity(), "A time. It gives the propellant used."),
        ("min_pulse", quantity(), "The shortest time that it can fire."),
    ];
    let hold = [
        ("bandwidth", quantity(), "The natural frequency of the loop."),
        ("damping", quantity(), "Its damping ratio. The default is 0.9."),
        ("rate", quantity(), "Samples a second."),
        ("deadband", quantity(), "An angle within which no thruster fires. The default is 0.1 deg."),
        ("tolerance", quantity(), "How far the base may turn. The default is 1 deg beyond the deadband."),
    ];
    [
        ("sensors", defined("sensors"), "Each by its name."),
        ("wheels", named(table(&["axis"], wheel)), "A free base's reaction wheels, each by its name."),
        ("thrusters", named(table(&["position", "direction", "force"], thruster)), "Each by its name."),
        ("attitude_hold", or_none(table(&["bandwidth"], hold)), "Keeps the attitude that a free base starts with."),
    ]
}

pub(super) fn fault() -> [Key; 4] {
    [
        (
            "type",
            choice(&["frozen", "limp", "stuck", "noisy", "disabled", "silent"]),
            "Two each befall a joint, a sensor and a vehicle.",
        ),
        ("on", typed("string"), "\"ROBOT/joints/JOINT\", \"ROBOT/sensors/SENSOR\", or a vehicle."),
        ("value", components(), "What a stuck sensor reads. The default is its last reading."),
        ("noise", components(), "Of a noisy sensor, in place of its own."),
    ]
}
