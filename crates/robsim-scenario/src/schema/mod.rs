//! The JSON Schema of scenario, robot and catalogue files, for editors. `tests/test_schema.py` holds it to the readers.

mod contact;
mod control;
mod drive;
mod equipment;
mod executive;
mod fleet;
mod links;
mod remote;
mod study;
mod task;
mod trainer;
mod words;

use robsim_model::Flexible;
use serde_json::{Value, json};

use words::{Key, choice, defined, either, figures, list, named, or_none, quantity, several, table, texts, typed};

pub fn json_schema() -> String {
    let schema = json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "A robsim scenario, robot or catalogue file",
        "anyOf": [defined("scenario"), defined("extension"), defined("drawn"), defined("robot"), defined("catalogue")],
        "definitions": {
            "scenario": scenario(), "robot": robot(), "catalogue": drive::catalogue(), "step": task::step(),
            "extension": extension(), "drawn": executive::drawn(), "drive": drive::drive(), "shapes": shapes(), "sizing": drive::sizing(), "law": control::law(),
            "member": member(), "sensors": equipment::sensors(),
            "believed": table(&[], [("file", typed("string"), "Another robot file.")].into_iter().chain(changes())),
        },
    });
    format!("{schema:#}\n")
}

fn pose() -> [Key; 3] {
    [
        ("position", several(3), "x, y and z."),
        ("rpy", several(3), "Roll, pitch and yaw about fixed x, y and z."),
        ("quaternion", several(4), "x, y, z and w, in place of rpy."),
    ]
}

fn mass() -> [Key; 3] {
    let entries = ["xx", "yy", "zz", "xy", "xz", "yz"].map(|key| (key, quantity(), "Signed as in URDF."));
    [
        ("mass", quantity(), "A mass, such as \"3 kg\"."),
        ("center", several(3), "The centre of mass."),
        (
            "inertia",
            either(several(3), table(&["xx", "yy", "zz"], entries)),
            "About the centre of mass: [xx, yy, zz], or a table.",
        ),
    ]
}

fn density() -> Key {
    ("density", quantity(), "In place of a mass: fills the shape, as \"2700 kg/m^3\" does.")
}

fn color() -> Key {
    ("color", json!({"type": "string", "pattern": "^#([0-9a-fA-F]{2}){3,4}$"}), "\"#rrggbb\", or \"#rrggbbaa\".")
}

fn shape() -> impl Iterator<Item = Key> {
    let (radius, length) =
        (("radius", quantity(), "A length."), ("length", quantity(), "Of the straight part, along z."));
    let round = table(&["radius", "length"], [radius.clone(), length]);
    let file = [
        ("file", typed("string"), "STL, OBJ, COLLADA, glTF, STEP or IGES."),
        ("scale", either(quantity(), several(3)), "One factor, or one for each axis."),
        ("unit", typed("string"), "The unit of a file that states none, such as \"mm\"."),
    ];
    [
        ("box", several(3), "Whole edge lengths."),
        ("cylinder", round.clone(), "Along z."),
        ("capsule", round, "Along z."),
        ("sphere", table(&["radius"], [radius]), "A ball."),
        ("ellipsoid", several(3), "Its three half-axes."),
        ("mesh", either(typed("string"), table(&["file"], file)), "A mesh or CAD file."),
    ]
    .into_iter()
    .chain(contact::shapes())
}

fn shapes() -> Value {
    let own = [
        color(),
        ("only", choice(&["visual", "collision"]), "By default a shape is both."),
        ("mass", quantity(), "This shape's own, added to the link's."),
        density(),
    ];
    list(table(&[], shape().chain(pose()).chain(own).chain(contact::material())))
}

fn link() -> impl Iterator<Item = Key> {
    let check = ("check_inertia", typed("boolean"), "False silences the warning about an impossible inertia.");
    let beam = [
        ("ei", either(quantity(), several(2)), "Against bending: one, or one about each cross axis."),
        ("from", several(3), "Where the beam starts, if not at its joint."),
        ("to", several(3), "Where it ends, if not at the next joint."),
    ];
    let flexible = or_none(table(&[], beam.into_iter().chain(figures::<Flexible>())));
    let shapes = ("shapes", defined("shapes"), "What is drawn, and what collides.");
    mass()
        .into_iter()
        .chain([density(), check, shapes, ("flexible", flexible, "Makes it bend and twist.")])
        .chain(contact::material())
}

fn limits() -> Key {
    let sizes = ["speed", "acceleration", "effort"].map(|key| (key, quantity(), "The greatest size, or \"none\"."));
    let range = ("position", either(several(2), choice(&["none"])), "The lower and the upper end.");
    (
        "limits",
        either(choice(&["none"]), table(&[], [range].into_iter().chain(sizes))),
        "Each that is stated is checked in every run.",
    )
}

fn joint_mass() -> Key {
    let side = ("on", choice(&["child", "parent"]), "The link that carries it. The default is the child.");
    (
        "mass",
        either(quantity(), table(&["mass"], mass().into_iter().chain([side]))),
        "The joint's own mass, in its frame.",
    )
}

fn common() -> [Key; 5] {
    [
        ("sizing", defined("sizing"), "What drives are judged by."),
        ("catalogs", texts(), "Files of motors, gears and bearings."),
        ("format", json!({"const": 1}), "Always 1."),
        ("title", typed("string"), "A line that says what this is."),
        ("task", list(defined("step")), "Steps, one after another."),
    ]
}

fn robot() -> Value {
    let name = ("name", typed("string"), "Its name in signals and messages.");
    let row = ["theta", "d", "a", "alpha"].map(|key| (key, quantity(), "Zero if left out."));
    let mimic = [
        ("joint", typed("string"), "The joint that it follows."),
        ("multiplier", quantity(), "1 if left out."),
        ("offset", quantity(), "0 if left out."),
    ];
    let joint = [
        name.clone(),
        (
            "type",
            choice(&["revolute", "continuous", "prismatic", "fixed", "ball", "floating"]),
            "The default is revolute.",
        ),
        ("parent", typed("string"), "The default is the link before."),
        ("dh", table(&[], row), "A row of a DH table, in place of a pose and an axis."),
        ("axis", several(3), "In the joint's frame. The default is z."),
        limits(),
        joint_mass(),
        ("start", quantity(), "Where it starts a run, unless the scenario says."),
        ("drive", defined("drive"), "What turns it."),
        ("mimic", table(&["joint"], mimic), "Makes it follow another joint."),
        ("link", table(&[], link().chain([name.clone()]).chain(pose())), "The link that it carries."),
    ];
    let own = [
        name.clone(),
        ("dh", choice(&["standard", "modified"]), "The convention of the joints' dh rows."),
        ("tool", typed("string"), "The link that does the work."),
        ("base", table(&[], link().chain([name])), "The root link."),
        ("joints", list(table(&[], joint.into_iter().chain(pose()))), "Each with the link that it carries."),
        ("sensors", defined("sensors"), "Each by its name."),
        fleet::vehicle(),
    ];
    table(&["format"], common().into_iter().chain(own).chain(contact::joinings()))
}

/// What is laid over a robot file.
fn changes() -> [Key; 6] {
    [
        ("args", named(json!({"type": ["string", "number", "boolean"]})), "Values of xacro's arguments."),
        ("packages", named(typed("string")), "The folders of ROS packages."),
        ("payload", either(quantity(), table(&["mass"], mass())), "A load on the tool, in its frame."),
        ("links", named(table(&[], link())), "Changes to the model's links."),
        (
            "joints",
            named(table(&[], [limits(), joint_mass()].into_iter().chain(pose()))),
            "Changes to the model's joints.",
        ),
        (
            "drives",
            named(defined("drive")),
            "Changes to the joints' drives. \"none\" leaves one passive, and the key \"*\" is for all.",
        ),
    ]
}

fn member() -> Value {
    let base = [
        ("on", typed("string"), "\"ROBOT/LINK\", on which it stands."),
        ("free", typed("boolean"), "Whether it flies freely."),
        ("velocity", several(3), "Of a free base, in world axes."),
        ("angular_velocity", several(3), "Of a free base, in world axes."),
    ];
    let keys = [
        ("model", typed("string"), "A robot file, or a bundled robot."),
        ("srdf", typed("string"), "A file with the pairs of links that may touch."),
        ("base", either(choice(&["fixed", "free"]), table(&[], base.into_iter().chain(pose()))), "How it is mounted."),
        ("tool", typed("string"), "The link that carries the payload, and that tool moves steer."),
        ("start", named(quantity()), "Joints' positions at time zero."),
        ("start_velocity", named(quantity()), "Joints' velocities at time zero."),
    ];
    // One of several robots needs no model of its own.
    table(
        &[],
        keys.into_iter()
            .chain(changes())
            .chain(fleet::of_a_robot())
            .chain(equipment::of_a_robot())
            .chain(control::of_a_robot())
            .chain(contact::of_a_robot()),
    )
}

fn scenario() -> Value {
    let times = || [("from", quantity(), "When it starts."), ("until", quantity(), "When it ends.")];
    let object = [
        ("shape", table(&[], shape()), "One shape."),
        ("shapes", defined("shapes"), "Several, in place of one."),
        ("velocity", several(3), "At the start, in world axes."),
        ("angular_velocity", several(3), "At the start, in world axes."),
        density(),
        color(),
        ("fixed", typed("boolean"), "True for scenery."),
    ];
    let force = [
        ("on", typed("string"), "\"ROBOT/LINK\", an object, or a robot's name for its tool."),
        ("force", several(3), "What acts on the link."),
        ("torque", several(3), "What acts on the link."),
        ("point", several(3), "Where the force acts, in the link's frame."),
        ("axes", choice(&["world", "link"]), "The default is the world's."),
    ];
    let check = [
        ("name", typed("string"), "Its name in the report."),
        ("signal", typed("string"), "One number, such as \"arm/tool/position/z\"."),
        ("within", several(2), "The lower and the upper bound."),
        ("below", quantity(), "The upper bound."),
        ("above", quantity(), "The lower bound."),
        ("at", quantity(), "One time, or \"end\"."),
    ];
    let gravity = json!({"anyOf": [choice(&["earth", "moon", "mars", "zero"]), quantity(), several(3)]});
    let own = [
        ("duration", quantity(), "The length of the run. The default is the task's."),
        ("step", quantity(), "The time step. The default is \"1 ms\"."),
        ("integrator", choice(&["rk4", "euler"]), "Euler trades accuracy for speed."),
        ("seed", json!({"type": "integer", "minimum": 0}), "For noise, and for the worst-case search."),
        ("reaction_axes", choice(&["link", "world"]), "The axes of the reactions that are reported."),
        ("recording", table(&[], [("period", quantity(), "The time between recorded rows.")]), "What is recorded."),
        (
            "world",
            table(
                &[],
                [
                    ("gravity", gravity, "A place, a size along -z, or a vector."),
                    ("temperature", quantity(), "Around the motors. The default is 25 °C."),
                ]
                .into_iter()
                .chain(contact::of_a_world()),
            ),
            "What is around the robots.",
        ),
        ("robots", named(member()), "Each by its name."),
        (
            "objects",
            named(table(
                &[],
                object
                    .into_iter()
                    .chain([executive::telemetry()])
                    .chain(mass())
                    .chain(pose())
                    .chain(contact::material()),
            )),
            "Loads and scenery, each by its name.",
        ),
        ("forces", named(table(&["on"], force.into_iter().chain(times()))), "Outside forces, each by its name."),
        ("checks", list(table(&["signal"], check.into_iter().chain(times()))), "Bounds that signals must keep."),
        (
            "faults",
            list(table(&["type", "on"], equipment::fault().into_iter().chain(times()))),
            "What goes wrong, and when.",
        ),
    ];
    let more = control::of_a_scenario()
        .into_iter()
        .chain(links::of_a_scenario())
        .chain(contact::joinings())
        .chain(contact::of_a_scenario())
        .chain(task::of_a_scenario())
        .chain(remote::of_a_scenario())
        .chain(trainer::of_a_scenario())
        .chain(executive::of_a_scenario())
        .chain([study::study()])
        .chain(fleet::of_a_scenario());
    let mut whole = table(&["format"], common().into_iter().chain(own).chain(more));
    whole["anyOf"] = ["robots", "objects", "arena", "usarsim", "federation", "federates", "zenoh"]
        .map(|own| json!({"required": [own]}))
        .into();
    whole
}

/// What a scenario needs may stand in the one that it extends, and it may take a table of that away.
fn extension() -> Value {
    fn loosen(node: &mut Value) {
        match node {
            Value::Array(items) => items.iter_mut().for_each(loosen),
            Value::Object(entries) => {
                entries.remove("required");
                entries.iter_mut().filter(|own| own.0 != "items").for_each(|own| loosen(own.1));
                if entries.get("type") == Some(&json!("object")) {
                    entries.extend([("type".into(), json!(["object", "string"])), ("pattern".into(), json!("^none$"))]);
                }
            }
            _ => {}
        }
    }
    let mut whole = scenario();
    loosen(&mut whole);
    whole["required"] = json!(["format", "extends"]);
    whole
}
