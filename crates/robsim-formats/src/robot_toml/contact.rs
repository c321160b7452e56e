//! What bears on contact, as robot files and scenarios both write it: materials, holes and closures.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Mat3, Pose, Vec3};
use robsim_model::{Closure, ClosureKind, Hole, Material, MeshUse, Shape};

use super::parts;
use crate::toml_file::{Field, Table};

pub const MATERIAL_KEYS: [&str; 4] = ["friction", "stiffness", "damping", "collides_as"];

pub fn material(table: &Table) -> Material {
    let friction = |field: &Field| match field.non_negative(Kind::Number)? {
        own if own <= 100.0 => Some(own),
        _ => field.refuse(Diagnostic::error("`friction` is a coefficient, and at most 100")),
    };
    let stiffness = |field: &Field| match field.positive(Kind::Stiffness)? {
        own if own <= 1e12 => Some(own),
        _ => field.refuse(Diagnostic::error("the `stiffness` of a contact is at most 1e12 N/m")),
    };
    Material {
        friction: table.read("friction", friction),
        stiffness: table.read("stiffness", stiffness),
        damping: table.read("damping", |field| field.non_negative(Kind::Damping)),
        mesh_use: table.read("collides_as", |field| field.choice(&MeshUse::NAMES)),
    }
}

pub(super) fn hole(field: &Field) -> Option<Shape> {
    let table = field.table(&["block", "diameter", "depth", "chamfer"])?;
    let block = table
        .require("block", "[\"6 cm\", \"6 cm\", \"4 cm\"]")
        .and_then(|own| own.array(|item| item.positive(Kind::Length)));
    let diameter = table.require("diameter", "\"20.1 mm\"").and_then(|own| own.positive(Kind::Length));
    let (size, radius) = (Vec3::from(block?), 0.5 * diameter?);
    let depth = table.read("depth", |field| field.positive(Kind::Length)).unwrap_or(size.z).min(size.z);
    let chamfer = table.read("chamfer", |field| field.non_negative(Kind::Length)).unwrap_or(0.0);
    if 2.0 * (radius + chamfer) >= size.x.min(size.y) || chamfer >= 0.99 * depth {
        return field.refuse(Diagnostic::error("this hole and its chamfer do not fit in the block"));
    }
    Some(Shape::Hole(Hole { size, radius, depth, chamfer }))
}

pub fn direction(field: &Field) -> Option<Vec3> {
    let fault = || Diagnostic::error(format!("`{}` has no direction", field.key()));
    field.vector(Kind::Number)?.normalized().or_else(|| field.refuse(fault()))
}

/// The two names in the list `field`.
pub fn two_names<'a>(field: &Field<'a>) -> Option<[Field<'a>; 2]> {
    match field.list()?[..] {
        [first, second] if first.text()? != second.text()? => Some([first, second]),
        _ => field.refuse(Diagnostic::error("this needs two different names")),
    }
}

/// With no links yet, and the fields that name them.
pub fn closure<'a>(field: &Field<'a>) -> Option<(Closure, [Field<'a>; 2])> {
    let table = field.table(&["type", "between", "position", "axis", "other_position"])?;
    let kind = table.read("type", |field| field.choice(&ClosureKind::NAMES)).unwrap_or(ClosureKind::Revolute);
    let rotation = Mat3::with_z_along(table.read("axis", direction).unwrap_or(Vec3::unit(2)));
    let closure = Closure {
        name: field.key().into(),
        kind,
        links: [0; 2],
        x_first_joint: Pose { rotation, position: parts::position(&table).unwrap_or_default() },
        second_point: table.read("other_position", |field| field.vector(Kind::Length)),
    };
    Some((closure, two_names(&table.require("between", "[\"coupler\", \"rocker\"]")?)?))
}
