//! Turns links that each have a pose of their own into a tree, in which each hangs on its joint.

use std::collections::{HashMap, HashSet};

use robsim_base::{Diagnostic, Pose};
use robsim_model::{Joint, JointKind};

use super::frames::Frames;
use super::joint::{Connection, second_axis_name};
use super::model::{Contents, Scope, placement};
use crate::draft::{Draft, DraftJoint, DraftLink, Named};
use crate::element::Element;

const WORLD: &str = "world";

pub(super) fn draft(top: Element, Scope { frames, contents }: Scope) -> Option<Draft> {
    let Contents { links, joints, markers } = contents;
    let carried = top.context.faults.unless_any(|| Some(carried_links(top, &joints)))?;
    let x_world_model = placement(top, top.filled("placement_frame"), &frames).pose;
    let x_world_link = |link: &str| frames.get(link).map_or(Pose::identity(), |frame| x_world_model * frame.pose);
    let roots: Vec<_> = links.iter().filter(|(link, _)| !carried.contains(&link.name.text)).collect();
    // A lone model that names no world is mounted as a URDF robot is: fixed, unless its user frees the base.
    let is_lone = top.tag() == "model" && roots.len() == 1 && joints.iter().all(|joint| joint.parent.is_some());
    let needs_world = !is_lone
        || x_world_link(&roots[0].0.name.text) != Pose::identity()
        || markers.iter().any(|name| frames.get(name).is_some_and(|frame| frame.link.is_none()));

    let mut draft = Draft::new(top.node.attribute("name").unwrap_or("robot"), &top.location());
    if needs_world {
        draft.links.push(DraftLink::new(Named::new(WORLD, &top.location())));
        for (DraftLink { name, .. }, is_static) in roots {
            let (kind, ending) =
                if *is_static || is_lone { (JointKind::Fixed, "fixed") } else { (JointKind::Free, "free") };
            let joint = Joint::new(format!("{}::{ending}", name.text), kind, x_world_link(&name.text));
            draft.joints.push(between(WORLD, joint, name));
        }
    }
    draft.links.extend(links.into_iter().map(|(link, _)| link));
    for connection in joints {
        let x_world_parent = connection.parent.as_deref().map_or(Pose::identity(), x_world_link);
        let x_parent_child = x_world_parent.inverse() * x_world_link(&connection.child);
        add_joint(connection, x_parent_child, &mut draft);
    }
    markers.iter().for_each(|name| _ = add_marker(name, &frames, &mut draft));
    Some(draft)
}

/// The links that are a joint's child. One that is the child of two joints closes a chain.
fn carried_links(top: Element, joints: &[Connection]) -> HashSet<String> {
    let mut carriers = HashMap::new();
    for Connection { name, child, .. } in joints {
        if let Some(other) = carriers.insert(child, &name.text) {
            let cause = format!(
                "link `{child}` is the child of both `{other}` and `{}`, as in a closed chain, which is not supported",
                name.text
            );
            let remedy = "if there is no loop, swap the parent and child of the joint that points to the base; if there is, remove one joint, and use <mimic> if the rest move in proportion";
            top.context.faults.push(Diagnostic::error(cause).at(&name.location).remedy(remedy));
        }
    }
    carriers.into_keys().cloned().collect()
}

fn between(parent: &str, joint: Joint, child: &Named) -> DraftJoint {
    let location = child.location.clone();
    DraftJoint { joint, parent: Named::new(parent, &location), child: child.clone(), location, mimic: None }
}

/// A joint with two axes becomes two joints, with a massless link between them.
fn add_joint(connection: Connection, x_parent_child: Pose, draft: &mut Draft) {
    let Connection { name: Named { text: mut name, location }, parent, child, x_child_joint, stages } = connection;
    let (mut parent, mut x_parent_joint) = (parent.unwrap_or(WORLD.into()), x_parent_child * x_child_joint);
    let last = stages.len() - 1;
    for (index, (joint, mimic)) in stages.into_iter().enumerate() {
        let (link, x_joint_link) = match index == last {
            true => (Named::new(&child, &location), x_child_joint.inverse()),
            false => (Named::new(format!("{name}::cross"), &location), Pose::identity()),
        };
        let joint = Joint { name: name.clone(), x_parent_joint, x_joint_link, ..joint };
        draft.joints.push(DraftJoint { mimic, ..between(&parent, joint, &link) });
        draft.links.extend((index != last).then(|| DraftLink::new(link.clone())));
        (name, parent, x_parent_joint) = (second_axis_name(&name), link.text, Pose::identity());
    }
}

/// A `<frame>` becomes a massless link, so that it can be a tool.
fn add_marker(name: &str, frames: &Frames, draft: &mut Draft) -> Option<()> {
    // Before 1.7 a frame could have a link's name, which then means the link.
    let frame = frames.get(name).filter(|frame| frame.link.as_deref() != Some(name))?;
    let (parent, x_model_parent) = match &frame.link {
        Some(link) => (link.as_str(), frames.get(link)?.pose),
        None => (WORLD, Pose::identity()),
    };
    let joint = Joint::new(format!("{name}::fixed"), JointKind::Fixed, x_model_parent.inverse() * frame.pose);
    draft.joints.push(between(parent, joint, &frame.name));
    draft.links.push(DraftLink::new(frame.name.clone()));
    Some(())
}
