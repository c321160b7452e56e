//! `[federation]`, `[federates]` and `[zenoh]`.

use serde_json::{Value, json};

use super::words::{
    Key, choice, count, either, list, named, one_or_several, or_none, quantity, several, table, texts, typed,
};

fn federation() -> Value {
    let attributes = || either(texts(), named(one_or_several(quantity())));
    let object = [
        ("class", typed("string"), "Its class in the FOM."),
        ("own", typed("boolean"), "Whether it is this federate's own. By default it is registered if nobody has."),
        ("input", attributes(), "Attributes that are read."),
        ("output", attributes(), "Attributes that this federate takes, keeps and sends."),
        ("through", attributes(), "Attributes that it sends while nobody else wants them, and else reads."),
    ];
    let query = [
        ("from", typed("string"), "The vehicle that looks around."),
        ("nearest", count(), "How many things it gives. The default is 10."),
        ("bearing", several(2), "Only those from one bearing anticlockwise to another."),
        ("within", quantity(), "Only those that reach this near. The default is 100 m."),
    ];
    let pilot = [
        ("goals", list(several(2)), "Places to drive to in turn."),
        ("tolerance", quantity(), "How near it must come to each. The default is 30 cm."),
        ("follow", typed("string"), "A vehicle to follow."),
        ("distance", quantity(), "From that, between centres. The default is 2 m."),
        ("speed", quantity(), "The default is 1 m/s."),
        ("turn_rate", quantity(), "The default is 1 rad/s."),
        ("margin", quantity(), "That it keeps from others. The default is 40 cm."),
    ];
    let shown = ["vehicles", "obstacles"].map(|key| (key, count(), "The most that are drawn."));
    table(
        &[],
        [
            ("name", typed("string"), "Of the federation. The default is \"robsim\"."),
            ("federate", typed("string"), "This federate's name. The default is the file's."),
            ("rti", json!({"type": ["string", "integer"]}), "HOST:PORT. The default is 127.0.0.1:15164."),
            ("period", quantity(), "Between exchanges. The default is 50 ms."),
            ("lookahead", quantity(), "The default is 0.4 of the period."),
            ("wait_for", texts(), "The federates without which it does not start."),
            ("synchronize", texts(), "The synchronisation points at the start."),
            ("patience", quantity(), "How long it waits at the start. The default is 60 s."),
            ("fom", texts(), "More FOM modules."),
            ("real_time", typed("boolean"), "Whether it keeps in step with the wall."),
            ("observer", typed("boolean"), "Whether it only looks on."),
            ("fidelity", typed("string"), "What its model stands for."),
            ("validity", either(typed("string"), named(several(2))), "A text, or the ranges of signals."),
            ("share", texts(), "Its vehicles and objects that the others are to have."),
            ("objects", named(table(&["class"], object)), "Attributes as signals, by the object's name."),
            ("queries", named(table(&["from"], query)), "What is around a vehicle."),
            ("pilots", named(table(&[], pilot)), "Each steers the vehicle of its name."),
            ("shown", table(&[], shown), "Of the other federates' things."),
        ],
    )
}

fn zenoh() -> Value {
    let input = [
        ("keep", choice(&["latest", "queue"]), "The default is the latest value alone."),
        ("read", choice(&["poll", "wait"]), "Whether each sample waits for a value."),
        ("width", count(), "Of a new signal."),
    ];
    table(
        &[],
        [
            ("listen", texts(), "Endpoints. The default is \"tcp/127.0.0.1:7447\"."),
            ("connect", texts(), "The endpoints of routers or peers."),
            ("multicast", typed("boolean"), "Whether it looks for others on the network."),
            ("prefix", typed("string"), "Of all keys. The default is \"robsim\"."),
            ("rate", quantity(), "Of samples. The default is each step."),
            ("real_time", typed("boolean"), "The default is true, unless something is waited for."),
            ("patience", quantity(), "How long it waits for a value or a process. The default is 60 s."),
            ("publish", texts(), "Signals, or their beginnings, with * for any text."),
            ("subscribe", either(texts(), named(table(&[], input))), "Signals that other programs write."),
            ("replace", texts(), "Blocks that another program stands in for, by a signal of each, or \"plant\"."),
            ("processes", named(texts()), "For each other process: its blocks, likewise."),
        ],
    )
}

pub(super) fn of_a_scenario() -> [Key; 3] {
    [
        ("federation", or_none(federation()), "Joins an HLA federation."),
        ("federates", named(typed("object")), "Each is the rest of the file, with these keys laid over it."),
        ("zenoh", or_none(zenoh()), "Signals and blocks in other processes."),
    ]
}
