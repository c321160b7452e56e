//! The keys of vehicles, of their sensors and commands, of arenas, and of USARSim's server.

use serde_json::{Value, json};

use super::words::{Key, choice, count, defined, either, list, named, or_none, quantity, several, table, typed};
use super::{color, contact, pose, shape};

fn point() -> Value {
    either(several(2), several(3))
}

fn stance() -> Value {
    let keys = [
        ("position", point(), "x and y, and z if it is not the ground's."),
        ("heading", quantity(), "Anticlockwise from x."),
    ];
    either(several(3), table(&["position"], keys))
}

fn area() -> Value {
    json!({"type": "array", "items": point(), "minItems": 2, "maxItems": 2})
}

fn physics() -> Value {
    choice(&["contact", "kinematic"])
}

pub(super) fn vehicle() -> Key {
    let battery = [
        ("capacity", quantity(), "An energy, such as \"250 Wh\"."),
        ("idle", quantity(), "The power that it takes standing still."),
        ("efficiency", quantity(), "From the battery to the ground."),
        ("rolling_resistance", quantity(), "As a share of the weight."),
    ];
    let usarsim = [
        ("class", typed("string"), "Its class on an outside server."),
        ("head", typed("string"), "The name of its mission package."),
        ("dimensions", several(3), "That clients are told, if not those of its shapes."),
    ];
    let keys = [
        ("steering", choice(&["skid", "differential", "ackermann", "omni"]), "How its wheels turn it."),
        ("physics", physics(), "The default is contact."),
        ("wheels", list(typed("string")), "Their joints. The default is all continuous ones about y."),
        ("head", list(typed("string")), "Its joints. The default is all others that have an actuator."),
        ("wheel_radius", quantity(), "If not that of their shapes."),
        ("speed", quantity(), "Its greatest, if its wheels' limits allow more."),
        ("acceleration", quantity(), "Of its wheels' rims."),
        ("climbs", quantity(), "The highest step that it takes."),
        ("slope", quantity(), "The steepest that it takes."),
        ("battery", either(quantity(), table(&[], battery)), "Its capacity, or a table."),
        ("headlight", typed("boolean"), "Whether it is on at first."),
        ("start", either(typed("string"), stance()), "[x, y, heading], or one of the arena's starts."),
        ("usarsim", table(&[], usarsim), "How USARSim knows it."),
    ];
    ("vehicle", or_none(table(&[], keys)), "Makes it drive on its wheels.")
}

pub(super) fn of_a_robot() -> [Key; 3] {
    let level = || choice(&["primitive", "mobility", "vehicle"]);
    let autonomy = [
        ("level", level(), "The highest that it has. The default is vehicle."),
        ("pose", typed("string"), "The sensor that tells where it is."),
        ("scanner", typed("string"), "The sensor that it maps with."),
        ("eye", typed("string"), "The sensor that it searches with."),
        ("speed", quantity(), "Its usual one."),
        ("turn_rate", quantity(), "Its greatest."),
        ("cutoff", quantity(), "The heading error at which it stands and turns."),
        ("margin", quantity(), "That it keeps around itself."),
        ("map_size", quantity(), "The side of its scrolling map."),
        ("search_range", quantity(), "How far away floor counts as searched."),
    ];
    [
        vehicle(),
        ("autonomy", or_none(either(level(), table(&[], autonomy))), "The nodes that drive it."),
        ("count", json!({"type": "integer", "minimum": 1}), "So many of it, with numbers after the name."),
    ]
}

pub(super) fn of_a_sensor() -> impl Iterator<Item = Key> {
    let element = table(&["name"], pose().into_iter().chain([("name", typed("string"), "As USARSim knows it.")]));
    let one_or_two = || either(quantity(), several(2));
    let keys = [
        ("drift", one_or_two(), "The deviation of a wandering error after a second or, for odometry, a metre."),
        ("dropouts", quantity(), "The share of the readings that is lost."),
        ("false_detections", quantity(), "The share that shows what is not there."),
        ("record", typed("boolean"), "Whether its lists go into the recording."),
        ("usarsim", typed("string"), "Its name for USARSim."),
        ("beams", one_or_two(), "Of a scanner: across, and upwards."),
        ("field_of_view", one_or_two(), "Across, and upwards."),
        ("range", one_or_two(), "The greatest, or the least and the greatest."),
        ("cone", quantity(), "The whole angle of a sonar's beam."),
        ("diameter", quantity(), "Of a touch sensor's pad."),
        ("elements", list(element), "The transducers or pads."),
        ("size", several(2), "A camera's pixels, across and down."),
    ];
    keys.into_iter().chain(pose().into_iter().skip(1))
}

pub(super) fn of_a_step() -> [Key; 11] {
    let arc = [
        ("length", quantity(), "A negative one goes backwards."),
        ("radius", quantity(), "In place of a length."),
        ("turn", quantity(), "To the left. With no length or radius, on the spot."),
        ("tolerance", quantity(), "How far it may be from this arc."),
    ];
    let sweep = [
        ("from", quantity(), "A bearing in the world."),
        ("to", quantity(), "Anticlockwise from that."),
        ("period", quantity(), "There and back."),
    ];
    [
        ("node", typed("string"), "\"ROBOT/LEVEL\" or \"section\", with * for any text."),
        ("arcs", list(table(&[], arc)), "For the primitive level."),
        ("route", list(point()), "For the mobility level."),
        ("sweep", table(&["from", "to"], sweep), "Of the head, for the mobility level."),
        ("go_to", point(), "For the vehicle level."),
        ("search", either(typed("boolean"), area()), "All of the arena, or the area between two corners."),
        ("stop", typed("boolean"), "The node stands until its next command."),
        ("resume", typed("boolean"), "The node obeys its superior again."),
        ("tolerance", quantity(), "Of arcs, or of a route's end."),
        ("deadline", quantity(), "It takes more risk to be there within this time."),
        ("caution", quantity(), "The seconds that it gives to be spared one at a risk of 1."),
    ]
}

pub(super) fn of_a_scenario() -> [Key; 2] {
    let tag = [
        ("id", count(), "Its number."),
        ("position", point(), "In the world."),
        ("data", typed("string"), "What it holds at first."),
    ];
    let obstacle = [
        ("shape", table(&[], shape()), "One shape."),
        ("shapes", defined("shapes"), "Several, in place of one."),
        color(),
        ("path", list(point()), "It goes from each point to the next, and from the last to the first."),
        ("speed", quantity(), "The default is 0.5 m/s."),
    ];
    let radio = [
        ("station", point(), "The default is where the first vehicle starts."),
        ("range", quantity(), "In the open."),
        ("wall", quantity(), "What each wall takes off the range."),
        ("loss", quantity(), "The share of the packets that is lost."),
    ];
    let origin = ["latitude", "longitude"].map(|key| (key, quantity(), "An angle."));
    let arena = [
        ("level", choice(&["yellow", "orange", "red"]), "Generates a maze."),
        ("size", several(2), "Its cells along x and y."),
        ("corridor", quantity(), "The side of a cell."),
        ("seed", count(), "Of the maze, if not the scenario's."),
        ("victims", either(count(), list(stance())), "How many there are, or where."),
        ("tags", either(count(), list(table(&["id", "position"], tag))), "How many there are, or where."),
        ("starts", named(stance()), "Each by its name."),
        (
            "obstacles",
            named(table(&["path"], obstacle.into_iter().chain(contact::material()))),
            "Those that move, each by its name.",
        ),
        ("radio", table(&[], radio), "Between the vehicles and their section."),
        ("knowledge", typed("string"), "A GeoJSON file with what is known beforehand."),
        ("area", area(), "Two corners of what is charted and scored."),
        ("origin", table(&["latitude", "longitude"], origin), "Where the world's origin is on the Earth."),
    ];
    let usarsim = [
        ("classes", named(or_none(defined("member"))), "The robots that clients can ask for."),
        ("physics", physics(), "Of those. The default is kinematic."),
        ("images", choice(&["raw", "best", "good", "fair", "poor", "worst"]), "Raw, or the quality of a JPEG."),
        ("first_image", typed("boolean"), "Whether one is sent unasked on connection."),
        ("patience", quantity(), "How long others wait for a client in lock-step."),
    ];
    [
        ("arena", or_none(table(&[], arena)), "The world of vehicles."),
        ("usarsim", table(&[], usarsim), "What `robsim live --usarsim` serves."),
    ]
}
