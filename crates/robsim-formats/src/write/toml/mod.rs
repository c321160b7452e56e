//! Our own robot file, which has a place for everything.

mod drive;

use crate::robot_toml::figures::likely_unit;
use robsim_base::units::Kind;
use robsim_base::{Pose, Sym3, Vec3};
use robsim_model::{
    ClosureKind, Controller, Figures, Flexible, Geometry, Joint, JointKind, Law, Limits, Link, Material, MeshUse,
    Robot, Shape,
};

use super::{MeshFiles, cleaned, number, rpy};
use crate::toml_file::quoted;

/// Keys, each with its value as TOML.
type Keys = Vec<(&'static str, String)>;

pub(super) fn write(robot: &Robot, meshes: &mut MeshFiles) -> String {
    let name = |link: usize| quoted(&robot.links[link].name);
    let mut top = vec![("format", "1".into()), ("name", quoted(&robot.name))];
    top.extend(robot.tool.map(|tool| ("tool", name(tool))));
    let pairs = robot.exclusions.iter().map(|&[first, second]| format!("[{}, {}]", name(first), name(second)));
    top.extend(long_list("exclusions", pairs.collect()));
    let mut text = format!("# Bare numbers are in SI units, and angles in radians.\n{}", lines("", &top));
    text += &format!("\n[base]\n{}", lines("", &link(&robot.links[0], meshes)));
    for (index, own) in robot.links.iter().enumerate().skip(1) {
        let mut keys = vec![("name", quoted(&own.joint.name))];
        keys.extend(own.parent.filter(|&parent| parent + 1 != index).map(|parent| ("parent", name(parent))));
        keys.extend(joint(robot, &own.joint));
        text += &format!("\n[[joints]]\n{}{}", lines("", &keys), lines("link.", &link(own, meshes)));
    }
    for own in &robot.closures {
        let mut keys = vec![
            ("type", quoted(ClosureKind::NAMES[own.kind as usize].0)),
            ("between", format!("[{}]", own.links.map(name).join(", "))),
            ("position", list(own.x_first_joint.position.to_array())),
            ("axis", list(own.x_first_joint.rotation.column(2).to_array())),
        ];
        keys.extend(own.second_point.map(|point| ("other_position", list(point.to_array()))));
        text += &format!("\n[closures.{}]\n{}", key(&own.name), lines("", &keys));
    }
    text
}

/// As the value of a drive's key `controller`.
pub fn controller(own: Controller) -> String {
    // It may be laid over one that has a filter.
    let unfiltered = matches!(own.law, Law::Pid(pid) if pid.filter.is_none()).then(|| ("filter", quoted("none")));
    inline(&drive::controller(own).into_iter().chain(unfiltered).collect())
}

/// A name as one part of a dotted key.
pub fn key(name: &str) -> String {
    let is_plain =
        !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_plain { name.to_owned() } else { quoted(name) }
}

fn lines(prefix: &str, keys: &Keys) -> String {
    keys.iter().map(|(key, value)| format!("{prefix}{key} = {value}\n")).collect()
}

fn inline(keys: &Keys) -> String {
    format!("{{ {} }}", keys.iter().map(|(key, value)| format!("{key} = {value}")).collect::<Vec<_>>().join(", "))
}

fn table(key: &'static str, keys: Keys) -> Option<(&'static str, String)> {
    (!keys.is_empty()).then(|| (key, inline(&keys)))
}

fn long_list(key: &'static str, items: Vec<String>) -> Option<(&'static str, String)> {
    (!items.is_empty())
        .then(|| (key, format!("[\n{}]", items.iter().map(|item| format!("  {item},\n")).collect::<String>())))
}

fn list<const N: usize>(values: [f64; N]) -> String {
    format!("[{}]", cleaned(values, 0.0).map(number).join(", "))
}

fn figures(part: &impl Figures) -> Keys {
    // Readers warn of some bare numbers.
    let value = |kind: Kind, value| match likely_unit(kind, value) {
        Some(_) => format!("\"{} {}\"", number(value), kind.unit()),
        None => number(value),
    };
    part.stated().into_iter().map(|(figure, own)| (figure.key, value(figure.kinds[0], own))).collect()
}

fn flexible(own: &Flexible) -> Keys {
    let ends = [("from", own.from), ("to", own.to)].into_iter().filter_map(|(key, end)| Some((key, list(end?))));
    [("ei", list(own.bending))].into_iter().chain(figures(own)).chain(ends).collect()
}

fn pose(pose: &Pose) -> Keys {
    let parts = [("position", pose.position.to_array()), ("rpy", rpy(&pose.rotation))];
    parts.into_iter().filter(|(_, values)| *values != [0.0; 3]).map(|(key, values)| (key, list(values))).collect()
}

fn joint(robot: &Robot, joint: &Joint) -> Keys {
    let Limits { position, speed, acceleration, effort } = joint.limits;
    let mut keys = vec![("type", quoted(joint.type_name()))];
    keys.extend(pose(&joint.x_parent_joint));
    keys.extend(joint.kind.has_one_axis().then(|| ("axis", list(joint.axis.to_array()))));
    let sizes = [("speed", speed), ("acceleration", acceleration), ("effort", effort)]
        .map(|(key, size)| Some((key, number(size?))));
    let range = position.map(|ends| ("position", format!("[{}]", ends.map(number).join(", "))));
    keys.extend(
        table("limits", range.into_iter().chain(sizes.into_iter().flatten()).collect())
            .filter(|_| joint.kind.has_one_axis()),
    );
    keys.extend((joint.start != 0.0).then(|| ("start", number(joint.start))));
    keys.extend(table("drive", drive::keys(&joint.drive)).filter(|_| joint.kind != JointKind::Fixed));
    keys.extend(joint.mimic.map(|mimic| {
        let source = quoted(&robot.links[mimic.source].joint.name);
        (
            "mimic",
            inline(&vec![
                ("joint", source),
                ("multiplier", number(mimic.multiplier)),
                ("offset", number(mimic.offset)),
            ]),
        )
    }));
    keys
}

fn link(link: &Link, meshes: &mut MeshFiles) -> Keys {
    let mut keys = vec![("name", quoted(&link.name))];
    keys.extend(pose(&link.joint.x_joint_link));
    if link.mass.mass != 0.0 || link.mass.inertia != Sym3::default() {
        let Sym3 { xx, yy, zz, xy, xz, yz } = link.mass.inertia;
        let entries = cleaned([xx, yy, zz, xy, xz, yz], 0.0);
        let inertia = match entries {
            [xx, yy, zz, 0.0, 0.0, 0.0] => list([xx, yy, zz]),
            _ => inline(&["xx", "yy", "zz", "xy", "xz", "yz"].into_iter().zip(entries.map(number)).collect()),
        };
        keys.extend([
            ("mass", number(link.mass.mass)),
            ("center", list(link.mass.center.to_array())),
            ("inertia", inertia),
        ]);
    }
    keys.extend(link.flexible.as_ref().and_then(|own| table("flexible", flexible(own))));
    let is_in = |others: &[Geometry], own: &Geometry| {
        others.iter().any(|other| {
            other.x_link_shape == own.x_link_shape && other.shape == own.shape && other.material == own.material
        })
    };
    let drawn = link.visuals.iter().map(|own| (own, (!is_in(&link.collisions, own)).then_some("visual")));
    let hidden = link.collisions.iter().filter(|own| !is_in(&link.visuals, own)).map(|own| (own, Some("collision")));
    keys.extend(long_list(
        "shapes",
        drawn.chain(hidden).map(|(geometry, only)| shape(geometry, only, meshes)).collect(),
    ));
    keys
}

fn shape(geometry: &Geometry, only: Option<&str>, meshes: &mut MeshFiles) -> String {
    let round = |radius, length| inline(&vec![("radius", number(radius)), ("length", number(length))]);
    let mut keys = vec![match &geometry.shape {
        Shape::Box { size } => ("box", list(size.to_array())),
        Shape::Cylinder { radius, length } => ("cylinder", round(*radius, *length)),
        Shape::Capsule { radius, length } => ("capsule", round(*radius, *length)),
        Shape::Sphere { radius } => ("sphere", inline(&vec![("radius", number(*radius))])),
        Shape::Ellipsoid { radii } => ("ellipsoid", list(radii.to_array())),
        Shape::Hole(hole) => {
            let sizes = [("diameter", 2.0 * hole.radius), ("depth", hole.depth), ("chamfer", hole.chamfer)];
            let block = [("block", list(hole.size.to_array()))].into_iter();
            ("hole", inline(&block.chain(sizes.map(|(key, size)| (key, number(size)))).collect()))
        }
        Shape::Mesh { mesh, scale } => {
            match (quoted(&meshes.address(mesh, |_| true)), *scale == Vec3::new(1.0, 1.0, 1.0)) {
                (file, true) => ("mesh", file),
                (file, false) => ("mesh", inline(&vec![("file", file), ("scale", list(scale.to_array()))])),
            }
        }
    }];
    keys.extend(pose(&geometry.x_link_shape));
    let hex = |color: [f64; 4]| {
        color
            .iter()
            .take(if color[3] < 1.0 { 4 } else { 3 })
            .map(|part| format!("{:02x}", (part * 255.0).round() as u8))
            .collect::<String>()
    };
    keys.extend(geometry.color.map(|color| ("color", format!("\"#{}\"", hex(color)))));
    let Material { friction, stiffness, damping, mesh_use } = geometry.material;
    let figures = [("friction", friction), ("stiffness", stiffness), ("damping", damping)];
    keys.extend(figures.into_iter().filter_map(|(key, own)| Some((key, number(own?)))));
    keys.extend(mesh_use.map(|own| ("collides_as", quoted(MeshUse::NAMES[own as usize].0))));
    keys.extend(only.map(|only| ("only", quoted(only))));
    inline(&keys)
}
