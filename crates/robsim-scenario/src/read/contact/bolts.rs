//! `[bolts.NAME]`.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Mat3, Pose, Vec3};
use robsim_formats::robot_toml::{contact, parts};
use robsim_formats::toml_file::Field;
use robsim_physics::Bolt;

use super::body;
use crate::World;
use crate::contact::{FLOOR, NamedBolt};

const KEYS: [&str; 12] = [
    "in",
    "holds",
    "position",
    "axis",
    "diameter",
    "pitch",
    "preload",
    "breakaway",
    "running_torque",
    "friction",
    "stiffness",
    "engagement",
];

/// `poses` are those of the bodies at the start.
pub(super) fn read(field: &Field, world: &World, poses: &[Pose]) -> Option<NamedBolt> {
    /// Of a steel bolt three diameters long, in series with what it clamps, over its diameter.
    const STIFFNESS: f64 = 4e10;
    let table = field.table(&KEYS)?;
    let needed = |key, example, kind| table.require(key, example).and_then(|own| own.positive(kind));
    let (diameter, pitch) =
        (needed("diameter", "\"8 mm\"", Kind::Length), needed("pitch", "\"1.25 mm\"", Kind::Length));
    let preload = table.require("preload", "\"10 kN\"").and_then(|own| own.non_negative(Kind::Force));
    let carrier = table.get("in").map_or(Some(FLOOR), |own| body(&own, world));
    let rotation = Mat3::with_z_along(table.read("axis", contact::direction).unwrap_or(Vec3::unit(2)));
    let head = Pose { rotation, position: table.require("position", "[0.5, 0, 0.2]").and(parts::position(&table))? };
    let holds = table.read("holds", |field| match world.object_of_body(body(field, world)?) {
        Some(own) if !world.objects[own].is_fixed && Some(own + 1) != carrier => {
            Some((own, poses[own + 1].inverse() * head))
        }
        _ => field.refuse(Diagnostic::error("a bolt holds an object that is not fixed, and that it is not `in`")),
    });
    let (diameter, pitch, carrier) = (diameter?, pitch?, carrier?);
    if pitch >= diameter {
        return table
            .get("pitch")?
            .refuse(Diagnostic::error("the `pitch` is the advance in one turn, and less than the diameter"));
    }
    let size = |key, kind| table.read(key, |field| field.non_negative(kind));
    let mut bolt = Bolt {
        body: carrier,
        x_body_head: poses[carrier].inverse() * head,
        diameter,
        pitch,
        preload: preload?,
        breakaway: 0.0,
        running_torque: size("running_torque", Kind::Torque).unwrap_or(0.0),
        friction: size("friction", Kind::Number).unwrap_or(0.14),
        stiffness: table.read("stiffness", |field| field.positive(Kind::Stiffness)).unwrap_or(STIFFNESS * diameter),
        engagement: table.read("engagement", |field| field.positive(Kind::Length)).unwrap_or(diameter),
    };
    bolt.breakaway = size("breakaway", Kind::Torque).unwrap_or(bolt.torques(bolt.preload)[1]);
    Some(NamedBolt { name: field.key().into(), bolt, holds })
}
