//! `<equality>` and `<contact>`.

use super::Model;
use super::actuator::Joints;
use super::defaults::{MAIN, Styled};
use crate::draft::{Draft, DraftMimic};

pub(super) fn apply(model: &Model, draft: &mut Draft) {
    let joints = Joints::new(draft);
    for element in model.outline.entries("equality") {
        let equality = model.classes.style(element, "equality", MAIN);
        if equality.flag("active") == Some(false) {
            continue;
        }
        if element.tag() != "joint" || couple(&equality, &joints, draft).is_none() {
            model.unused.add("equality constraints that do not make one joint a linear function of another", element);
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
