//! A robot's `gripper` and `wrench`.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_formats::robot_toml::{contact, parts};
use robsim_formats::toml_file::{Field, Table};
use robsim_model::{Geometry, Joint, JointKind, Limits, Link, Mimic, Robot, Shape};

use crate::contact::{Gripper, Spanner};

const TYPES: [(&str, &[&str]); 2] = [
    ("latch", &["stiffness", "reach"]),
    (
        "jaws",
        &[
            "force",
            "joint",
            "open",
            "closed",
            "opening",
            "finger",
            "mass",
            "friction",
            "slip",
            "position",
            "rpy",
            "quaternion",
        ],
    ),
];
/// How far from an object a latch may be. It stands for the parts that the model does not have.
const REACH: f64 = 0.01;
/// How far a part may slide in jaws.
const SLIP: f64 = 0.005;

/// It may add links to `robot`. Those of the result are the robot's own.
pub(crate) fn read(robot_table: &Table, robot: &mut Robot) -> Gripper {
    let read = |field: &Field| {
        let is_typed = field.entries()?.iter().any(|own| own.0.key().eq_ignore_ascii_case("type"));
        let (kind, keys) = if is_typed { field.tagged("type", &TYPES)? } else { TYPES[0] };
        let table = field.table(&[&["type"], keys].concat())?;
        if kind == "jaws" {
            return jaws(&table, robot);
        }
        let stiffness = table.read("stiffness", |field| match &field.list()?[..] {
            [linear, angular] => Some([linear.positive(Kind::Stiffness)?, angular.positive(Kind::AngularStiffness)?]),
            _ => field.refuse(Diagnostic::error("a latch's `stiffness` needs two values, linear and angular")),
        });
        Some(Gripper::Latch {
            stiffness,
            reach: table.read("reach", |field| field.non_negative(Kind::Length)).unwrap_or(REACH),
        })
    };
    robot_table.read("gripper", read).unwrap_or(Gripper::Latch { stiffness: None, reach: REACH })
}

pub(crate) fn wrench(field: &Field) -> Option<Spanner> {
    let table = field.table(&["torque", "speed"])?;
    let speed = table.read("speed", |field| field.positive(Kind::ShaftSpeed)).unwrap_or(std::f64::consts::TAU);
    Some(Spanner { torque: table.require("torque", "\"30 N*m\"")?.positive(Kind::Torque)?, speed })
}

fn jaws(table: &Table, robot: &mut Robot) -> Option<Gripper> {
    for own in ["opening", "finger", "mass", "position", "rpy", "quaternion"] {
        table.at_most_one(&["joint", own]);
    }
    let link = match table.get("joint") {
        Some(field) => field.take(robot.find_axis(field.text()?))?,
        None => add_fingers(table, robot)?,
    };
    let fingers = || {
        robot
            .links
            .iter()
            .enumerate()
            .filter(|(own, other)| *own == link || other.joint.mimic.is_some_and(|own| own.source == link))
    };
    let leverage: f64 = fingers().map(|own| own.1.joint.mimic.map_or(1.0, |own| own.multiplier.abs())).sum();
    let (first, friction) = (fingers().next().map_or(link, |own| own.0), contact::material(table).friction);
    let mut is_finger = vec![false; robot.links.len()];
    fingers().for_each(|own| is_finger[own.0] = true);
    for index in first..robot.links.len() {
        is_finger[index] |= robot.links[index].parent.is_some_and(|parent| is_finger[parent]);
        let shapes = robot.links[index].collisions.iter_mut().filter(|_| is_finger[index]);
        shapes.for_each(|own| own.material.friction = friction.or(own.material.friction));
    }
    let joint = &mut robot.links[link].joint;
    let (units, [lower, upper]) = (joint.kind.units(), Limits::ends(joint.limits.position));
    let force = match (joint.kind, joint.limits.effort) {
        (JointKind::Prismatic, None) => table.require("force", "\"50 N\""),
        _ => table.get("force"),
    };
    if let Some(field) = force.filter(|_| joint.kind != JointKind::Prismatic) {
        return field.refuse(
            Diagnostic::error("the force of fingers that turn depends on their pose")
                .remedy("give their joint an effort limit"),
        );
    }
    joint.limits.effort = force.and_then(|own| Some(own.positive(Kind::Force)? * leverage)).or(joint.limits.effort);
    let end = |key, usual: Option<f64>| {
        usual.filter(|_| table.get(key).is_none()).or_else(|| table.require(key, "0")?.quantity(units.position))
    };
    let ends = [end("open", upper), end("closed", lower)];
    if (joint.limits.effort.is_none() && joint.kind != JointKind::Prismatic) || !joint.drive.actuated {
        return table.whole().refuse(Diagnostic::error(format!(
            "joint `{}` needs an actuator with an effort limit, to grip with",
            joint.name
        )));
    }
    (joint.grips, joint.start) = (true, ends[0]?);
    let slip = table.read("slip", |own| own.positive(Kind::Length)).unwrap_or(SLIP);
    Some(Gripper::Jaws { link, ends: [ends[0]?, ends[1]?], slip })
}

/// A palm on the tool, and two fingers along its z that close along its y. The tool moves to between their tips.
fn add_fingers(table: &Table, robot: &mut Robot) -> Option<usize> {
    let opening = table.require("opening", "\"8 cm\"")?.positive(Kind::Length)?;
    let finger = table.read("finger", |field| field.array(|own| own.positive(Kind::Length)));
    let finger = finger.map_or(Vec3::new(0.25, 0.125, 0.75) * opening, Vec3::from);
    let (palm, first) = (Vec3::new(1.5 * finger.x, opening + 2.0 * finger.y, 0.4 * finger.z), robot.links.len());
    let mass = table.read("mass", |field| field.positive(Kind::Mass)).unwrap_or(3000.0 * palm.x * palm.y * palm.z);
    let part = |name: &str, parent, (size, center): (Vec3, Vec3), mass| {
        let shape = Geometry::new(Shape::Box { size }, Pose::at(center), Some([0.29, 0.33, 0.37, 1.0]));
        let mass = shape.shape.solid(mass).placed(&shape.x_link_shape);
        Link {
            mass,
            visuals: vec![shape.clone()],
            collisions: vec![shape],
            ..Link::frame(name, Some(parent), Pose::identity())
        }
    };
    let mut links = vec![part("palm", robot.tool_or_guess(), (palm, Vec3::unit(2) * (0.5 * palm.z)), 0.8 * mass)];
    links[0].joint = Joint::new("palm_mount", JointKind::Fixed, parts::pose(table));
    for (name, joint, side) in [("left_finger", "jaw", 1.0), ("right_finger", "right_jaw", -1.0)] {
        let mut joint = Joint::new(joint, JointKind::Prismatic, Pose::at(Vec3::unit(2) * palm.z));
        (joint.axis, joint.limits.position) = (Vec3::unit(1) * side, Some([0.0, 0.5 * opening]));
        joint.mimic = (side < 0.0).then_some(Mimic { source: first + 1, multiplier: 1.0, offset: 0.0 });
        links.push(Link {
            joint,
            ..part(name, first, (finger, Vec3::new(0.0, 0.5 * side * finger.y, 0.5 * finger.z)), 0.1 * mass)
        });
    }
    let joint = Joint::new("grip_mount", JointKind::Fixed, Pose::at(Vec3::unit(2) * (palm.z + 0.75 * finger.z)));
    links.push(Link { joint, ..Link::frame("grip", Some(first), Pose::identity()) });
    if let Some(own) =
        links.iter().find(|own| robot.find_link(&own.name).is_ok() || robot.find_joint(&own.joint.name).is_some())
    {
        let fault =
            Diagnostic::error(format!("this robot has a link `{}` or a joint `{}` already", own.name, own.joint.name));
        return table.whole().refuse(fault.remedy("to grip with its own fingers, name their `joint`"));
    }
    robot.links.extend(links);
    robot.exclusions.push([first + 1, first + 2]);
    robot.tool = Some(first + 3);
    Some(first + 1)
}
