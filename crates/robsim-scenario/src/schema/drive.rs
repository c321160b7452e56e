//! Drives, catalogues of their parts, and what they are judged by.

use robsim_model::{Amplifier, Applied, Bearing, Brake, Gear, Motor, ProcessNoise, Side};
use serde_json::{Value, json};

use super::words::{Key, choice, either, figures, list, or_none, quantity, table, typed};

fn friction() -> Value {
    let ways = ["positive", "negative"];
    let directions = table(&ways, ways.map(|key| (key, quantity(), "While the joint moves this way.")));
    let sizes = either(quantity(), directions);
    table(&[], ["viscous", "coulomb"].map(|key| (key, sizes.clone(), "One size, or one for each direction.")))
}

/// The keys of a motor, a gear and a bearing.
fn parts() -> [Vec<Key>; 3] {
    let label = [("name", typed("string"), "Its name."), ("source", typed("string"), "Where its figures come from.")];
    let own: [Vec<Key>; 3] = [
        figures::<Motor>().chain([("friction", friction(), "At the motor's shaft.")]).collect(),
        figures::<Gear>().chain([("lead", quantity(), "A slide's travel in one turn, in place of a ratio.")]).collect(),
        figures::<Bearing>().collect(),
    ];
    own.map(|keys| label.iter().cloned().chain(keys).collect())
}

pub(super) fn catalogue() -> Value {
    let [motors, gears, bearings] = parts().map(|keys| list(table(&["name"], keys)));
    let shelves = [("motors", motors), ("gears", gears), ("bearings", bearings)];
    let head = [("format", json!({"const": 1}), "Always 1."), ("title", typed("string"), "What this is.")];
    table(&["format"], head.into_iter().chain(shelves.map(|(key, list)| (key, list, "Each with its figures."))))
}

fn controller() -> Value {
    let ahead = ["velocity", "acceleration"].map(|key| (key, quantity(), "Output for a unit of the commanded one."));
    let speed = [
        ("kp", quantity(), "Output for a unit of the speed's error."),
        ("ki", quantity(), "Output for that error's integral."),
        ("limit", quantity(), "The greatest speed that it is asked for."),
        ("rate", quantity(), "Samples a second. The default is the controller's."),
    ];
    let reference = [("bandwidth", quantity(), "Its natural frequency."), ("damping", quantity(), "The default is 1.")];
    let keys = [
        ("law", choice(&["pid", "self_tuning", "open_loop", "external"]), "The default is pid."),
        ("rate", quantity(), "Samples a second. The default is one each step."),
        ("delay", quantity(), "From its output to the drive."),
        ("kp", quantity(), "Output for each radian or metre of error."),
        ("ki", quantity(), "Output for the error's integral."),
        ("kd", quantity(), "Output for the error's rate."),
        ("filter", quantity(), "The bandwidth of the derivative's filter."),
        ("feedforward", table(&[], ahead), "What is added to the output from the command alone."),
        ("speed", or_none(table(&[], speed)), "The inner loop of a cascade."),
        ("order", typed("integer"), "Of a self-tuning controller's model, from 2 to 6."),
        ("forgetting", quantity(), "0.99 remembers 100 samples. The default is 0.995."),
        ("weight", quantity(), "The cost of a change in the output. The default is 0.3."),
        ("reference", or_none(table(&["bandwidth"], reference)), "The response that it is to give."),
        ("limit", quantity(), "The greatest output."),
        ("feedback", choice(&Side::NAMES.map(|(name, _)| name)), "The side of the gear that it watches."),
        ("tolerance", quantity(), "How far from its command the joint may end."),
        ("output", quantity(), "Of an open loop."),
    ];
    table(&[], keys)
}

/// The keys of a linear system.
pub(super) fn stage() -> impl Iterator<Item = Key> {
    let numbers = || json!({"type": ["number", "array"]});
    let fraction = ["numerator", "denominator"].map(|key| (key, numbers(), "The highest power of s comes first."));
    fraction.into_iter().chain(["a", "b", "c", "d"].map(|key| (key, numbers(), "Of a state-space model.")))
}

pub(super) fn drive() -> Value {
    let base = ("part", typed("string"), "A part of a catalogue, whose figures these change.");
    let [motor, gear, bearing] =
        parts().map(|keys| either(typed("string"), table(&[], keys.into_iter().chain([base.clone()]))));
    let amplifier = [
        ("mode", choice(&["voltage", "current"]), "What it sets. The default is the voltage."),
        ("bandwidth", quantity(), "Such as \"2 kHz\"."),
    ];
    let applied = ("applied", choice(&Applied::NAMES.map(|(name, _)| name)), "When. The default is unpowered.");
    let noise = ProcessNoise::PLACES.map(|key| (key, quantity(), "The standard deviation over a millisecond."));
    let keys = [
        ("actuator", choice(&["ideal", "none"]), "\"none\" makes the joint passive."),
        ("controller", or_none(controller()), "With one, a run simulates the whole chain."),
        ("stage", or_none(table(&[], stage())), "A linear stage between the controller and the amplifier."),
        ("amplifier", or_none(table(&[], amplifier.into_iter().chain(figures::<Amplifier>()))), "The amplifier."),
        ("motor", motor, "Its name in a catalogue, or its figures."),
        ("brake", or_none(table(&[], figures::<Brake>().chain([applied]))), "On the motor's shaft."),
        ("gear", gear, "Its name in a catalogue, or its figures."),
        ("bearing", bearing, "Its name in a catalogue, or its figures."),
        ("friction", friction(), "At the joint."),
        ("noise", table(&[], noise), "What is added to each stage's output."),
        ("mass_included", typed("boolean"), "True if the links' masses hold those of the parts."),
    ];
    either(choice(&["ideal", "none"]), table(&[], keys))
}

pub(super) fn sizing() -> Value {
    let factors = |keys: &[&'static str]| table(&[], keys.iter().map(|&key| (key, quantity(), "A factor of safety.")));
    let stages = either(typed("boolean"), choice(&["analysis", "qualification", "acceptance"]));
    let keys = [
        ("select", typed("boolean"), "True has `robsim size` choose the parts."),
        ("keep", list(typed("string")), "Joints whose parts are not chosen anew."),
        ("supply", quantity(), "The voltage, where an amplifier states no limit."),
        ("voltage_reserve", quantity(), "The share of it that is kept in hand. The default is 10 %."),
        ("life", quantity(), "What gears and bearings must last. The default is 10000 h."),
        ("inertia_ratio", quantity(), "The greatest, or \"none\". The default is 10."),
        ("load_factor", quantity(), "For a bearing's life. The default is 1.2."),
        ("static_safety", quantity(), "The least, for a bearing. The default is 1.5."),
        ("repeat", typed("boolean"), "False if the task is done once, from cold."),
        ("nasa", either(stages, factors(&["variable", "fixed", "acceleration"])), "Adds NASA-STD-5017's margin."),
        (
            "ecss",
            either(typed("boolean"), factors(&["resistance", "load", "friction", "acceleration"])),
            "Adds ECSS-E-ST-33-01's margin.",
        ),
    ];
    table(&[], keys)
}
