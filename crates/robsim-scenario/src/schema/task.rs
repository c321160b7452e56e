//! The keys of tasks, of poses and of `[reach]`.

use serde_json::{Value, json};

use super::words::{
    Key, choice, count, defined, either, list, named, one_or_several, quantity, several, table, texts, typed,
};
use super::{contact, pose};
use crate::read::VERBS;

fn free() -> Key {
    ("free", texts(), "Of the pose's own axes: x, y, z, rx, ry, rz, position or orientation.")
}

fn tool_pose() -> impl Iterator<Item = Key> {
    pose()
        .into_iter()
        .chain([("on", typed("string"), "An object, a link or another pose, in whose frame it is."), free()])
}

fn steps() -> Value {
    either(defined("step"), list(either(defined("step"), list(defined("step")))))
}

fn until() -> Value {
    let keys = [
        ("signal", typed("string"), "One number, such as \"arm/tool/position/z\"."),
        ("within", several(2), "The lower and the upper bound."),
        ("below", quantity(), "The upper bound."),
        ("above", quantity(), "The lower bound."),
        ("force", quantity(), "A change in what the force sensor reads."),
        ("torque", quantity(), "A change in what the force sensor reads."),
        ("sensor", typed("string"), "The force sensor, if there are several."),
    ];
    either(table(&[], keys), typed("string"))
}

pub(super) fn step() -> Value {
    let verbs = VERBS.map(|own| own.0);
    let goal = || json!({"anyOf": [table(&[], tool_pose()), named(quantity()), typed("string")]});
    let recovery = [
        ("steps", steps(), "What is done after each failure."),
        ("retries", count(), "How often it is tried again."),
        ("then", choice(&["stop", "continue"]), "When the last try has failed. The default is to stop."),
    ];
    let profiles = ["quintic", "trapezoid", "fastest", "least_energy", "least_disturbance", "step"];
    let keys = [
        ("do", choice(&verbs), "What the step does, or the name of a sub-task."),
        ("name", typed("string"), "Its name in the report."),
        ("robot", typed("string"), "Needed where several robots have joints."),
        ("timeout", quantity(), "After this long it fails."),
        ("on_failure", either(choice(&["stop", "continue"]), table(&[], recovery)), "The default is to stop."),
        ("until", one_or_several(until()), "What ends it. Those of a list must all hold."),
        ("text", typed("string"), "What a prompt asks of the person."),
        ("steps", steps(), "The branches, or what is repeated."),
        ("times", count(), "How many rounds there are at most."),
        ("to", goal(), "Where to end: joints' positions, the tool's pose, or a named pose."),
        ("by", goal(), "How far to go, in place of `to`."),
        (
            "path",
            choice(&["straight", "planned", "joints"]),
            "A planned path touches nothing. The default is straight.",
        ),
        ("clearance", quantity(), "That a planned path keeps."),
        ("singularity_margin", quantity(), "The least singular value that a planned path keeps."),
        ("budget", count(), "The most samples that the search for a path tries."),
        ("time", quantity(), "How long it takes. With none, a move is as fast as its limits allow."),
        ("profile", choice(&profiles), "The default is quintic, or with no time the fastest."),
        (
            "ramp",
            quantity(),
            "The time of a trapezoid's acceleration at each end, or the least in which the tool gets to its `speed`.",
        ),
        ("speed", either(quantity(), several(2)), "The most for the tool, or for a vehicle."),
        ("share", quantity(), "Of the joints' limits, such as \"80 %\"."),
        ("jerk", either(quantity(), named(quantity())), "The most for all joints, or by joint."),
        ("axes", choice(&["world", "base", "tool"]), "The frame of the tool's goal or rates."),
        ("orientation", choice(&["steered", "free"]), "By default an arm of six joints or more steers it."),
        (
            "rates",
            named(one_or_several(quantity())),
            "[c0, c1, c2] is c0 + c1 t + c2 t². By joint, or for the tool x, y, z, rx, ry, rz.",
        ),
        ("file", typed("string"), "A CSV file with a time column and one for each joint."),
        ("ends", choice(&["at_rest", "moving"]), "How the file's motion starts and ends."),
        ("object", typed("string"), "What is grasped or released."),
    ];
    let call =
        json!({"type": "object", "required": ["do"], "properties": {"do": {"type": "string", "not": choice(&verbs)}}});
    either(
        table(
            &["do"],
            keys.into_iter()
                .chain(contact::of_a_step())
                .chain(super::remote::of_a_step())
                .chain(super::fleet::of_a_step()),
        ),
        call,
    )
}

pub(super) fn of_a_scenario() -> [Key; 3] {
    let joints = ("joints", named(quantity()), "Their positions, in place of a tool's pose.");
    let subtask = [
        ("parameters", list(typed("string")), "That a call must give. In the steps, \"$name\" stands for one."),
        ("defaults", typed("object"), "Further parameters, each with its default."),
        // Any value may be a parameter, so these cannot be held to the keys of a step.
        ("steps", either(defined("step"), json!({"type": ["array", "object"]})), "One after another."),
    ];
    let base = ["x", "y", "z", "yaw"].map(|key| (key, several(2), "The range that it may have."));
    let reach = [
        ("robot", typed("string"), "Needed where several robots have joints."),
        ("joints", texts(), "Those that move. The default is all that move the tool."),
        (
            "orientation",
            table(&[], pose().into_iter().skip(1).chain([free()])),
            "That the tool must have. The default is any.",
        ),
        (
            "targets",
            either(typed("string"), list(either(typed("string"), table(&[], tool_pose())))),
            "The default is every named pose of a tool.",
        ),
        ("cells", count(), "Along the longest side of the envelope."),
        ("base", table(&[], base), "Where the base may be put."),
    ];
    [
        ("poses", named(table(&[], tool_pose().chain([joints]))), "Each by its name."),
        ("tasks", named(table(&["steps"], subtask)), "Sub-tasks, each by its name."),
        ("reach", table(&[], reach), "What `robsim reach` looks at."),
    ]
}
