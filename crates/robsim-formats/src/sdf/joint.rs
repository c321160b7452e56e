//! `<joint>`: kind, axes, limits, friction and mimicry.

use robsim_base::{Diagnostic, Pose, Vec3, limits, suggest};
use robsim_model::{Friction, Joint, JointKind, Limits, PerDirection};

use super::frames::{Frames, MODEL};
use crate::draft::{DraftMimic, Named};
use crate::element::{Element, Unused};

/// Each type, with the joints that it becomes.
const KINDS: [(&str, &[JointKind]); 7] = [
    ("revolute", &[JointKind::Revolute]),
    ("continuous", &[JointKind::Revolute]),
    ("prismatic", &[JointKind::Prismatic]),
    ("fixed", &[JointKind::Fixed]),
    ("ball", &[JointKind::Ball]),
    ("universal", &[JointKind::Revolute; 2]),
    ("revolute2", &[JointKind::Revolute; 2]),
];

/// A joint of the file, between two links.
pub(super) struct Connection {
    pub name: Named,
    /// `None` is the world.
    pub parent: Option<String>,
    pub child: String,
    pub x_child_joint: Pose,
    /// One for each axis, not yet named or placed.
    pub stages: Vec<(Joint, Option<DraftMimic>)>,
}

impl Connection {
    pub fn put_under(&mut self, prefix: &str) {
        let sources = self.stages.iter_mut().filter_map(|(_, mimic)| Some(&mut mimic.as_mut()?.source.text));
        for name in [&mut self.name.text, &mut self.child].into_iter().chain(&mut self.parent).chain(sources) {
            name.insert_str(0, prefix);
        }
    }
}

pub(super) fn second_axis_name(joint: &str) -> String {
    format!("{joint}_axis2")
}

pub(super) fn read(element: Element, frames: &Frames, unused: &Unused) -> Option<Connection> {
    let faults = element.context.faults;
    element.check_spelling(&["name", "type", "parent", "child", "pose", "axis", "axis2"]);
    let (name, kind) = (element.attribute("name")?, element.require("type")?);
    if kind.text == "gearbox" {
        unused.add("gearbox joints", element);
        return None;
    }
    let Some((_, kinds)) = KINDS.iter().find(|(known, _)| *known == kind.text) else {
        let cause = format!("joint `{}` has the type `{}`, which is not supported", name.text, kind.text);
        let remedy = suggest(&kind.text, KINDS.map(|(known, _)| known));
        return faults.refuse(Diagnostic::error(cause).at(&kind.location).remedy(remedy));
    };
    let parent = element.require_child("parent")?.content();
    let parent = match frames.get(&parent.text) {
        None if parent.text == "world" => None,
        _ => frames.find(&parent, faults)?.link.clone(),
    };
    let child_frame = frames.get(&element.child("child")?.content().text)?;
    let Some(child) = child_frame.link.clone() else {
        let fault = Diagnostic::error(format!("the child of joint `{}` is attached to no link", name.text));
        return faults.refuse(fault.at(&name.location).remedy("name a link as its child"));
    };
    let x_model_joint = child_frame.pose * frames.local_pose(element, &child_frame.pose);
    let stage = |(&joint_kind, tag): (&JointKind, &'static str)| {
        let mut joint = Joint::new("", joint_kind, Pose::identity());
        let stated = element.child(tag);
        if joint_kind.has_one_axis() {
            joint.axis = direction(element, stated, frames, &x_model_joint);
        }
        let Some(axis) = stated.filter(|_| joint_kind != JointKind::Fixed) else { return (joint, None) };
        axis.check_spelling(&["xyz", "limit", "dynamics", "mimic", "use_parent_model_frame"]);
        if !axis.content().text.is_empty() {
            axis.note(Diagnostic::warning("the text in this axis is not used").remedy("put its direction in <xyz>"));
        }
        joint.start = axis.number_in("initial_position").filter(|_| joint_kind.has_one_axis()).unwrap_or(0.0);
        joint.drive.friction = axis.child("dynamics").map(|dynamics| friction(dynamics, unused)).unwrap_or_default();
        let stated = axis.child("limit").map(|limit| read_limits(limit, kind.text != "continuous", unused));
        match stated.unwrap_or_default() {
            stated if joint_kind.has_one_axis() => joint.limits = stated,
            stated if stated != Limits::default() => unused.add("limits of ball joints", axis),
            _ => {}
        }
        if let Some(ends) = joint.limits.position.filter(|_| joint_kind == JointKind::Revolute) {
            axis.check_radians(&ends);
        }
        (joint, axis.child("mimic").and_then(mimic))
    };
    let stages = kinds.iter().zip(["axis", "axis2"]).map(stage).collect();
    let x_child_joint = frames.get(&child)?.pose.inverse() * x_model_joint;
    Some(Connection { name, parent, child, x_child_joint, stages })
}

/// In the joint's frame.
fn direction(joint: Element, axis: Option<Element>, frames: &Frames, x_model_joint: &Pose) -> Vec3 {
    let stated = axis.and_then(|axis| axis.vector_in("xyz")).unwrap_or(Vec3::unit(2));
    let stated = stated.normalized().unwrap_or_else(|| {
        let fault = Diagnostic::error("this axis has no direction").remedy("give one, such as <xyz>0 0 1</xyz>");
        axis.unwrap_or(joint).note(fault);
        Vec3::unit(2)
    });
    let xyz = axis.and_then(|axis| axis.child("xyz")).inspect(|xyz| xyz.check_spelling(&["expressed_in"]));
    // Up to 1.4, every axis was in the model's frame.
    let is_old = joint.minor_version().is_some_and(|minor| minor <= 4);
    if let Some(flag) = axis.and_then(|axis| axis.child("use_parent_model_frame")) {
        flag.warn_if_since_1_7("<use_parent_model_frame>", "<xyz expressed_in=\"__model__\">");
    }
    let base = match xyz.and_then(|xyz| xyz.filled("expressed_in")) {
        Some(name) => frames.find(&name, joint.context.faults),
        None if axis.and_then(|axis| axis.flag_in("use_parent_model_frame")).unwrap_or(is_old) => frames.get(MODEL),
        None => None,
    };
    base.map_or(stated, |base| x_model_joint.rotation.transpose_mul(base.pose.rotation * stated))
}

fn read_limits(limit: Element, has_ends: bool, unused: &Unused) -> Limits {
    limit.check_spelling(&["lower", "upper", "effort", "velocity"]);
    // A negative size is how the format says "none".
    let [effort, speed] = ["effort", "velocity"].map(|tag| {
        let size = limit.limit_in(tag);
        if size == Some(0.0) {
            unused.add("effort and speed limits of zero", limit);
        }
        size.filter(|size| *size > 0.0)
    });
    let [lower, upper] = ["lower", "upper"].map(|tag| limit.limit_in(tag).filter(|_| has_ends));
    let mut position =
        lower.or(upper).map(|_| [lower.unwrap_or(-limits::MAGNITUDE), upper.unwrap_or(limits::MAGNITUDE)]);
    if position.take_if(|[lower, upper]| *lower > *upper || (*lower == 0.0 && *upper == 0.0)).is_some() {
        unused.add("position limits that are reversed or both zero", limit);
    }
    Limits { position, speed, acceleration: None, effort }
}

fn friction(dynamics: Element, unused: &Unused) -> Friction {
    dynamics.check_spelling(&["damping", "friction", "spring_stiffness"]);
    if dynamics.number_in("spring_stiffness").is_some_and(|stiffness| stiffness != 0.0) {
        unused.add("joint springs", dynamics);
    }
    let [viscous, coulomb] =
        ["damping", "friction"].map(|tag| PerDirection::both(dynamics.size_in(tag).unwrap_or(0.0)));
    Friction { viscous, coulomb }
}

fn mimic(element: Element) -> Option<DraftMimic> {
    element.check_spelling(&["joint", "axis", "multiplier", "offset", "reference"]);
    let mut source = element.require("joint")?;
    if element.node.attribute("axis") == Some("axis2") {
        source.text = second_axis_name(&source.text);
    }
    let multiplier = element.number_in("multiplier").unwrap_or(1.0);
    let [offset, reference] = ["offset", "reference"].map(|tag| element.number_in(tag).unwrap_or(0.0));
    Some(DraftMimic { source, multiplier, offset: offset - multiplier * reference })
}
