//! The keys that bear on contact.

use serde_json::{Value, json};

use super::pose;
use super::words::{Key, choice, either, list, named, quantity, several, table, typed};

pub(super) fn material() -> [Key; 4] {
    [
        ("friction", quantity(), "The coefficient. A contact takes the lower of those that its sides state."),
        ("stiffness", quantity(), "Of each point of contact."),
        ("damping", quantity(), "Of each point of contact."),
        ("collides_as", choice(&["hull", "pieces", "surface"]), "What of a mesh collides."),
    ]
}

pub(super) fn shapes() -> [Key; 3] {
    let hole = [
        ("block", several(3), "Whole edge lengths."),
        ("diameter", quantity(), "A length."),
        ("depth", quantity(), "From the top. By default it goes through."),
        ("chamfer", quantity(), "Its width, at 45°."),
    ];
    let terrain = [
        (
            "heights",
            either(typed("string"), list(list(quantity()))),
            "Rows from north to south, or a CSV, PNG or PGM file of them.",
        ),
        ("size", several(2), "Along x and y."),
        ("unit", typed("string"), "Of the heights, such as \"cm\"."),
        ("white", quantity(), "The height that a picture's white stands for."),
    ];
    let map = [
        ("file", typed("string"), "The map's YAML file."),
        ("height", quantity(), "Of its walls. The default is 1 m."),
        ("unknown", choice(&["free", "wall"]), "What cells that were never seen count as."),
    ];
    [
        ("hole", table(&["block", "diameter"], hole), "A block with a round hole in its top."),
        ("terrain", table(&["heights", "size"], terrain), "A field of heights."),
        ("occupancy_map", either(typed("string"), table(&["file"], map)), "The walls of a ROS map."),
    ]
}

fn two_names() -> Value {
    json!({"type": "array", "items": typed("string"), "minItems": 2, "maxItems": 2})
}

/// Of a robot file and of a scenario alike.
pub(super) fn joinings() -> [Key; 2] {
    let closure = [
        ("type", choice(&["revolute", "ball", "fixed"]), "The default is revolute."),
        ("between", two_names(), "What it joins."),
        ("position", several(3), "In the first."),
        ("axis", several(3), "In the first. The default is z."),
        ("other_position", several(3), "In the second. By default it is where the first has it at the start."),
    ];
    [
        ("closures", named(table(&["between"], closure)), "Joints that close chains, each by its name."),
        ("exclusions", list(two_names()), "Pairs that never collide."),
    ]
}

pub(super) fn of_a_world() -> [Key; 2] {
    let figures = || table(&[], material().into_iter().take(3));
    [
        ("floor", either(typed("boolean"), figures()), "The plane z = 0."),
        ("contact", figures(), "For contacts whose sides state nothing."),
    ]
}

pub(super) fn of_a_robot() -> [Key; 3] {
    let gripper = [
        ("type", choice(&["latch", "jaws"]), "A latch holds rigidly, and jaws by friction."),
        ("stiffness", several(2), "Of a latch that gives: linear and angular."),
        ("reach", quantity(), "How far a latch may be from what it grasps."),
        ("force", quantity(), "Of each finger."),
        ("slip", quantity(), "How far a part may slide between jaws before the grip is lost."),
        ("joint", typed("string"), "That closes the robot's own fingers."),
        ("open", quantity(), "That joint's position. The default is its upper end."),
        ("closed", quantity(), "That joint's position. The default is its lower end."),
        ("opening", quantity(), "Between fingers that are added to the tool."),
        ("finger", several(3), "The width, thickness and length of each."),
        ("mass", quantity(), "Of the palm and the fingers."),
        ("friction", quantity(), "Of the fingers."),
    ];
    let wrench = [("torque", quantity(), "At which it stalls."), ("speed", quantity(), "The default is 60 rpm.")];
    [
        ("gripper", table(&[], gripper.into_iter().chain(pose())), "What grasps. The default is a rigid latch."),
        ("wrench", table(&["torque"], wrench), "A powered socket at the tool."),
        ("self_collision", typed("boolean"), "False keeps its links from touching each other."),
    ]
}

pub(super) fn of_a_step() -> [Key; 8] {
    [
        ("depth", quantity(), "How far an insertion goes."),
        ("direction", several(3), "Of an insertion, in the tool's axes. The default is z."),
        ("force", quantity(), "The most that an insertion pushes."),
        ("center", several(3), "What an insertion turns about. The default is the part's tip."),
        ("viscosity", several(2), "With which an insertion gives way: linear and angular."),
        ("sensor", typed("string"), "The force sensor, if there are several."),
        ("bolt", typed("string"), "What the wrench turns."),
        ("torque", quantity(), "To which a bolt is tightened."),
    ]
}

pub(super) fn of_a_scenario() -> [Key; 2] {
    let bolt = [
        ("in", typed("string"), "What its thread is in. The default is the world."),
        ("holds", typed("string"), "The object that it clamps."),
        ("position", several(3), "Of its head at the start."),
        ("axis", several(3), "Out of its head. The default is z."),
        ("diameter", quantity(), "A length."),
        ("pitch", quantity(), "The advance in one turn."),
        ("preload", quantity(), "Its tension at the start."),
        ("breakaway", quantity(), "The torque that first frees it."),
        ("running_torque", quantity(), "What it takes with no tension."),
        ("friction", quantity(), "In the thread and under the head. The default is 0.14."),
        ("stiffness", quantity(), "Of the bolt and what it clamps."),
        ("engagement", quantity(), "How far it backs out. The default is its diameter."),
    ];
    [
        ("bolts", named(table(&["position", "diameter", "pitch", "preload"], bolt)), "Each by its name."),
        (
            "pairs",
            named(table(&["between"], [("between", two_names(), "Objects, robots or links.")])),
            "Whose distance and force are signals.",
        ),
    ]
}
