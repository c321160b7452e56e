//! The keys of the Shuttle arm trainer, and `extends`, which its lessons rest on.

use super::pose;
use super::words::{Key, choice, list, named, or_none, several, table, typed};

pub(super) fn of_a_scenario() -> [Key; 2] {
    let berth = [
        ("on", typed("string"), "The link of the vehicle that has its guides."),
        ("trunnions", list(several(3)), "Their places, in the payload's frame."),
        ("guides", typed("boolean"), "Whether pins and guides are made for them."),
    ];
    let payload = [
        ("fixtures", list(table(&[], pose())), "Where the end effector is when it holds each."),
        ("resolution", table(&[], pose()), "Its point of resolution."),
        ("berth", table(&[], berth.into_iter().chain(pose())), "Where it is latched."),
        ("starts", choice(&["berthed", "held", "free"]), "By default it is free, where its object is."),
    ];
    let point = [
        ("position", several(3), "X, Y and Z, as the display has them."),
        ("attitude", several(3), "Pitch, yaw and roll."),
        ("pause", typed("boolean"), "Whether the arm waits there."),
    ];
    let trainer = [
        ("vehicle", typed("string"), "The robot that carries the arms."),
        ("arms", named(choice(&["srms", "ssrms"])), "Each arm's software."),
        ("payloads", named(or_none(table(&[], payload))), "Objects, in the order of their IDs."),
        ("sequences", named(list(table(&[], point))), "By their numbers, from 1 to 20."),
    ];
    [
        ("extends", typed("string"), "A scenario that this one is laid over: a bundled one, or one in its folder."),
        ("trainer", table(&[], trainer), "The Shuttle arm's panel and software."),
    ]
}
