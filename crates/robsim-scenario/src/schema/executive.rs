//! `[executive]`, `[random]`, and an object's telemetry.

use serde_json::{Value, json};

use super::words::{Key, count, either, list, named, or_none, quantity, several, table, texts, typed};

fn random() -> Value {
    let keys = [
        ("one_of", list(json!({})), "Each is as likely. Of a table that is drawn, each key is a name too."),
        ("between", several(2), "Any value between these is as likely."),
    ];
    named(either(table(&[], keys), json!({})))
}

pub(super) fn of_a_scenario() -> [Key; 2] {
    let keys = [
        ("rules", texts(), "Facts and rules in Prolog's syntax, or the files that hold them."),
        (
            "domain",
            typed("string"),
            "A PDDL domain, or the file that holds it. Each action is the sub-task of its name.",
        ),
        ("goal", texts(), "What is wanted from the start, as in \"in(spare, bay2)\"."),
        ("approval", typed("boolean"), "Whether each new plan waits for the operator."),
        ("signals", named(typed("string")), "Each is a query, and reads out as executive/NAME."),
        ("rate", quantity(), "How often it thinks. The default is \"20 Hz\"."),
        ("idle", quantity(), "With no `duration`, the run ends once it has had nothing to do for so long."),
        ("timeout", quantity(), "With no `duration`, the run fails if it is not over by then. The default is \"1 h\"."),
        ("budget", count(), "The steps that one query, or the rules after one change, may take."),
    ];
    [
        ("executive", or_none(table(&[], keys)), "Rules, goals and plans."),
        ("random", random(), "Values that the seed draws. Each stands as \"$name\" in the rest of the file."),
    ]
}

pub(super) fn telemetry() -> Key {
    let keys = [
        ("value", quantity(), "Such as \"28 V\"."),
        ("noise", quantity(), "The standard deviation of a sample."),
        ("rate", quantity(), "Of its samples."),
    ];
    ("telemetry", named(either(quantity(), table(&["value"], keys))), "What it reports, each as OBJECT/telemetry/NAME.")
}

/// With `[random]`, a `"$name"` may stand for any value.
pub(super) fn drawn() -> Value {
    json!({"type": "object", "required": ["format", "random"], "properties": {"random": random()}})
}
