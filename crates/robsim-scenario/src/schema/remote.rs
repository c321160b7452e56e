//! The keys of cameras and of teleoperation.

use super::words::{Key, choice, defined, either, list, named, or_none, quantity, several, table, typed};
use super::{color, pose};

pub(super) fn of_a_step() -> [Key; 4] {
    [
        ("mode", choice(&["automatic", "shared", "manual"]), "Who moves the arm. The default is automatic."),
        ("camera", typed("string"), "The camera whose target the goal is on."),
        ("within", several(2), "How near the goal must be: linear and angular."),
        ("push", several(3), "The force to push with, in the axes of what is steered."),
    ]
}

pub(super) fn of_a_scenario() -> [Key; 4] {
    let on = || ("on", typed("string"), "An object or a link. The default is the world.");
    let camera = [
        on(),
        ("look_at", either(typed("string"), several(3)), "A body or a point that it keeps pointing at."),
        ("size", several(2), "Pixels across and down."),
        ("field_of_view", quantity(), "From side to side."),
        ("stereo", quantity(), "The distance between two eyes."),
        ("rate", quantity(), "Pictures a second."),
        ("noise", quantity(), "Of each colour, as a part of white."),
        ("finds", typed("string"), "The target whose pose it works out."),
        ("pixel_signals", typed("boolean"), "Whether its pixels are signals."),
    ];
    let target = [
        on(),
        ("lights", list(several(3)), "Four places, seen from +z."),
        ("radius", quantity(), "Of each light."),
        color(),
    ];
    let light = [
        ("towards", several(3), "The way to the light."),
        ("intensity", quantity(), "Of the light that has a direction."),
        ("ambient", quantity(), "Of the light from all around."),
        ("visibility", quantity(), "How far one sees in fog."),
    ];
    let arm = [
        ("model", defined("believed"), "What its controller takes the arm to be."),
        ("sensor", typed("string"), "Its force sensor."),
        ("camera", typed("string"), "The camera whose axes it can be flown in."),
    ];
    let operator = [
        ("reaction_time", quantity(), "From seeing to moving."),
        ("aiming_error", quantity(), "As a part of each move."),
        ("strategy", choice(&["continuous", "move_and_wait"]), "By default it waits from a round trip of 0.25 s on."),
    ];
    let ways = ["up", "down"].map(|key| (key, quantity(), "From 0 to 10 s."));
    let teleoperation = [
        ("robots", named(or_none(table(&[], arm))), "More about some of the robots."),
        ("speed", several(2), "Of a tool, for a control at its stop: linear and angular."),
        ("turn_rate", quantity(), "Of a free flyer, likewise."),
        ("delay", either(quantity(), table(&[], ways)), "Each way."),
        ("jitter", quantity(), "Each packet takes up to this much longer."),
        ("loss", quantity(), "The part of the packets that is lost."),
        ("rate", quantity(), "Packets a second."),
        ("operator", or_none(table(&[], operator)), "The model that flies a run with nobody at the controls."),
        ("relieve_strain", typed("boolean"), "Whether arms that hold one load give way to each other."),
    ];
    [
        ("cameras", named(table(&[], camera.into_iter().chain(pose()))), "Each by its name."),
        ("targets", named(table(&[], target.into_iter().chain(pose()))), "Four lights that a camera can find."),
        ("light", table(&[], light), "What cameras see by."),
        ("teleoperation", or_none(table(&[], teleoperation)), "The controls, the link and the operator."),
    ]
}
