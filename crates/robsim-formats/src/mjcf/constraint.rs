//! `<equality>` and `<contact>`.

use robsim_base::Pose;
use robsim_model::{Closure, ClosureKind};

use super::Model;
use super::actuator::Joints;
use super::defaults::{MAIN, Styled};
use crate::draft::{Draft, DraftClosure, DraftMimic};

pub(super) fn apply(model: &Model, draft: &mut Draft) {
    let joints = Joints::new(draft);
    for element in model.outline.entries("equality") {
        let equality = model.classes.style(element, "equality", MAIN);
        if equality.flag("active") == Some(false) {
            continue;
        }
        let is_used = match element.tag() {
            "joint" => couple(&equality, &joints, draft),
            "connect" | "weld" => close(&equality, draft),
            _ => None,
        };
        if is_used.is_none() {
            model.unused.add("equality constraints on sites, tendons, stated poses or curves", element);
        }
    }
    for element in model.outline.entries("contact") {
        if element.tag() != "exclude" {
            model.unused.add("contact settings", element);
        } else if let [Some(first), Some(second)] = ["body1", "body2"].map(|name| element.require(name)) {
            draft.exclusions.push([first, second]);
        }
    }
}

/// Joins two bodies as they stand at the start.
fn close(equality: &Styled, draft: &mut Draft) -> Option<()> {
    let (element, number) = (equality.element(), draft.closures.len() + 1);
    let links =
        [element.attribute("body1")?, element.attribute("body2").unwrap_or_else(|| draft.links[0].name.clone())];
    let (kind, anchor) = match element.tag() {
        "connect" => (ClosureKind::Ball, equality.leading("anchor", [0.0; 3])),
        _ if equality.leading("relpose", [0.0; 7])[3..] == [0.0; 4] => (ClosureKind::Fixed, [0.0; 3]),
        _ => return None,
    };
    let name = element.attribute("name").map_or(format!("closure{number}"), |own| own.text);
    let closure = Closure { name, kind, links: [0; 2], x_first_joint: Pose::at(anchor.into()), second_point: None };
    draft.closures.push(DraftClosure { closure, links });
    Some(())
}

/// Makes `joint1` mimic `joint2`, if it can.
fn couple(equality: &Styled, joints: &Joints, draft: &mut Draft) -> Option<()> {
    let element = equality.element();
    let (follower_name, source) = (element.require("joint1")?, element.attribute("joint2")?);
    let [follower, leader] = [&follower_name, &source].map(|name| joints.find(name, draft, element));
    let (follower, leader) = (follower?, leader?);
    let [constant, multiplier, higher @ ..] = equality.leading("polycoef", [0.0, 1.0, 0.0, 0.0, 0.0]);
    let have_axes = [follower, leader].iter().all(|&index| draft.joints[index].joint.kind.has_one_axis());
    if higher != [0.0; 3] || !have_axes || draft.joints[follower].mimic.is_some() {
        return None;
    }
    // The polynomial relates the joints' distances from their `ref`s.
    let offset = draft.joints[follower].joint.start + constant - multiplier * draft.joints[leader].joint.start;
    draft.joints[follower].mimic = Some(DraftMimic { source, multiplier, offset });
    let is_driven = draft.joints[follower].joint.drive.actuated;
    draft.joints[leader].joint.drive.actuated |= is_driven;
    Some(())
}
