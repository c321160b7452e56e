//! Laws of whole arms, estimators, the user's blocks, and what `robsim margins` and `robsim identify` are asked.

use serde_json::Value;

use super::drive::stage;
use super::words::{
    Key, choice, defined, either, list, named, one_or_several, or_none, quantity, several, table, texts, typed,
};

fn by_joint() -> Value {
    either(quantity(), named(quantity()))
}

fn six() -> Value {
    either(several(2), several(6))
}

fn model() -> Key {
    ("model", defined("believed"), "How the robot that it believes in differs from the true one.")
}

pub(super) fn law() -> Value {
    let laws = [
        "gravity",
        "computed_torque",
        "lqr",
        "operational_space",
        "impedance",
        "hybrid",
        "adaptive",
        "external",
        "resolved_rate",
        "admittance",
    ];
    let weights = ["position", "velocity", "effort"].map(|key| (key, by_joint(), "The cost of its square."));
    let force = ["x", "y", "z", "rx", "ry", "rz"].map(|key| (key, quantity(), "What the tool exerts along this axis."));
    let goals = [
        ("posture", named(quantity()), "Joints' positions to stay near."),
        ("avoid_limits", typed("boolean"), "Keeps joints from the ends of their ranges."),
        ("avoid_singularities", typed("boolean"), "Seeks the greatest manipulability."),
        ("rate", quantity(), "How fast the goals are sought. The default is 2 rad/s."),
    ];
    let keys = [
        ("law", choice(&laws), "What it does."),
        ("rate", quantity(), "Samples a second. The default is one each step."),
        ("joints", list(typed("string")), "Those that it drives. The default is all with an actuator."),
        model(),
        ("bandwidth", by_joint(), "The natural frequency at which an error dies."),
        ("damping", by_joint(), "Its damping ratio. The default is 1."),
        ("integral", by_joint(), "The corner frequency of integral action."),
        ("weights", table(&["position"], weights), "Of an LQR."),
        ("orientation", choice(&["steered", "free"]), "By default an arm of six joints or more steers it."),
        ("axes", choice(&["world", "tool"]), "Those of the stiffness, the mass and the force."),
        ("stiffness", six(), "Linear and angular, or all six."),
        ("viscosity", six(), "The default is critical damping."),
        ("mass", six(), "What the tool seems to have. \"none\" keeps it from giving way."),
        ("force", table(&[], force), "The axes that are under force control."),
        ("force_bandwidth", quantity(), "The default is 0.5 Hz."),
        ("sensor", typed("string"), "The name of a force sensor."),
        ("adaptation", quantity(), "How fast it learns. The default is 1, and 0 learns nothing."),
        ("null_space", table(&[], goals), "What spare joints are used for."),
    ];
    table(&["law"], keys)
}

fn estimator() -> Value {
    let keys = [
        ("type", choice(&["kalman", "extended"]), "Of one joint's drive, or of the whole arm."),
        ("joint", typed("string"), "That of a Kalman filter."),
        model(),
        ("feedback", choice(&["filtered", "raw"]), "What the laws read. The default is filtered."),
        ("sensors", list(typed("string")), "The default is the joints' encoders and tachometers."),
        ("effort_noise", by_joint(), "Beyond the drive's own noise: the standard deviation over a millisecond."),
        ("load_drift", by_joint(), "How far an unknown load wanders in a second."),
    ];
    table(&["type"], keys)
}

pub(super) fn of_a_robot() -> [Key; 2] {
    [
        ("control", or_none(one_or_several(defined("law"))), "Laws of the whole arm."),
        ("estimator", or_none(one_or_several(estimator())), "Filters of its sensors."),
    ]
}

pub(super) fn of_a_scenario() -> [Key; 3] {
    let block = [
        ("input", either(typed("string"), named(quantity())), "A signal, or several with their weights."),
        ("offset", quantity(), "What is added to their sum."),
        ("limits", several(2), "Of the output. Either may be \"none\"."),
        ("rate", quantity(), "Samples a second. The default is one each step."),
        ("delay", quantity(), "Of the output."),
        ("output", typed("string"), "A signal that nothing else writes. The default is a new one, blocks/NAME."),
    ];
    let margins = [
        ("loops", texts(), "The signals at which loops are broken."),
        ("workspace", typed("integer"), "How many poses to add from the joints' ranges."),
        ("payloads", one_or_several(quantity()), "Masses to try in each pose."),
        ("gain_margin_db", quantity(), "The least that passes."),
        ("phase_margin", quantity(), "The least that passes."),
        ("delay_margin", quantity(), "The least that passes."),
        ("bandwidth", quantity(), "The least that passes."),
        ("tune", typed("boolean"), "True proposes PID gains that meet these."),
    ];
    let identify = [
        ("fit", texts(), "The keys of the figures to fit, with * for any text."),
        ("bandwidth", quantity(), "Measured motion that is faster is taken for noise."),
    ];
    [
        ("blocks", named(table(&["input"], block.into_iter().chain(stage()))), "Linear blocks, each by its name."),
        ("margins", table(&[], margins), "What `robsim margins` is asked."),
        ("identify", table(&[], identify), "What `robsim identify` is asked."),
    ]
}
