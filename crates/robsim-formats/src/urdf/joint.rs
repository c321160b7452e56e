//! `<joint>`: kind, axis, limits, friction and mimicry.

use robsim_base::display::first_names;
use robsim_base::units::looks_like_degrees;
use robsim_base::{Diagnostic, Faults, Mat3, Pose, Vec3, limits, suggest};
use robsim_model::{Friction, Joint, JointKind, Limits, PerDirection};

use crate::draft::{Draft, DraftJoint, DraftLink, DraftMimic, Named};
use crate::element::Element;

const KINDS: [(&str, JointKind); 7] = [
    ("revolute", JointKind::Revolute),
    ("continuous", JointKind::Revolute),
    ("prismatic", JointKind::Prismatic),
    ("fixed", JointKind::Fixed),
    ("floating", JointKind::Free),
    ("planar", JointKind::Revolute),
    // Not in the specification, but Bullet and Drake read it.
    ("spherical", JointKind::Ball),
];

/// It also tells whether the joint is planar. Such a one comes as its turn about the plane's normal.
pub(super) fn read(element: Element) -> Option<(DraftJoint, bool)> {
    element.check_spelling(&["name", "type", "parent", "child", "origin", "axis", "limit", "dynamics", "mimic"]);
    let (name, kind) = (element.require("name"), element.require("type"));
    let [parent, child] = ["parent", "child"].map(|role| element.require_child(role)?.require("link"));
    let (name, Named { text: kind_name, location }) = (name?, kind?);
    let kind =
        KINDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(&kind_name)).map(|&(_, kind)| kind).or_else(|| {
            let fault =
                Diagnostic::error(format!("joint `{}` has the type `{kind_name}`, which is not read", name.text));
            element.context.faults.refuse(fault.at(&location).remedy(suggest(&kind_name, KINDS.map(|(name, _)| name))))
        });
    warn_of_degrees(element, &name.text, kind_name.eq_ignore_ascii_case("revolute"));
    let mut joint = Joint::new(name.text, kind.unwrap_or(JointKind::Fixed), element.origin());
    let (mut mimic, is_planar) = (None, kind_name.eq_ignore_ascii_case("planar"));
    if is_planar || !matches!(joint.kind, JointKind::Fixed | JointKind::Revolute | JointKind::Prismatic) {
        for unused in ["limit", "dynamics", "mimic"].into_iter().filter_map(|tag| element.child(tag)) {
            unused.note(Diagnostic::warning(format!(
                "joint `{}` has several axes, so its <{}> is not used",
                joint.name,
                unused.tag()
            )));
        }
    }
    if is_planar {
        joint.axis = axis(element, &joint.name);
    } else if joint.kind.has_one_axis() {
        joint.axis = axis(element, &joint.name);
        let has_ends = !kind_name.eq_ignore_ascii_case("continuous");
        if has_ends && element.child("limit").is_none() {
            let fault =
                Diagnostic::warning(format!("joint `{}` has no <limit>, so its travel has no ends", joint.name));
            element.note(fault.remedy("add one, or make a hinge `continuous`"));
        }
        joint.limits =
            element.child("limit").map(|limit| read_limits(limit, &joint.name, has_ends)).unwrap_or_default();
        joint.drive.friction =
            element.child("dynamics").map(|dynamics| friction(dynamics, &joint.name)).unwrap_or_default();
        mimic = element.child("mimic").and_then(|mimic| {
            mimic.check_spelling(&["joint", "multiplier", "offset"]);
            let (multiplier, offset) =
                (mimic.number("multiplier").unwrap_or(1.0), mimic.number("offset").unwrap_or(0.0));
            Some(DraftMimic { source: mimic.require("joint")?, multiplier, offset })
        });
    }
    Some((DraftJoint { joint, location: name.location, parent: parent?, child: child?, mimic }, is_planar))
}

/// Adds a planar joint as two slides and then its `turn`, with a bare frame after each slide.
pub(super) fn add_planar(draft: &mut Draft, mut turn: DraftJoint) {
    let (plane, name) = (Mat3::with_z_along(turn.joint.axis), turn.joint.name.clone());
    for (axis, letter) in ["x", "y"].into_iter().enumerate() {
        let frame = Named::new(format!("{name}_{letter}_frame"), &turn.location);
        let x_parent_joint = std::mem::replace(&mut turn.joint.x_parent_joint, Pose::identity());
        let joint = Joint {
            axis: plane.column(axis),
            ..Joint::new(format!("{name}_{letter}"), JointKind::Prismatic, x_parent_joint)
        };
        let parent = std::mem::replace(&mut turn.parent, frame.clone());
        draft.joints.push(DraftJoint {
            joint,
            location: turn.location.clone(),
            parent,
            child: frame.clone(),
            mimic: None,
        });
        draft.links.push(DraftLink::new(frame));
    }
    turn.joint.name = format!("{name}_angle");
    draft.joints.push(turn);
}

fn warn_of_degrees(joint: Element, name: &str, has_angle_limits: bool) {
    for (tag, key) in [("origin", "rpy"), ("limit", "upper"), ("limit", "lower")]
        .into_iter()
        .take(if has_angle_limits { 3 } else { 1 })
    {
        let Some(Named { text, location }) = joint.children(tag).next().and_then(|child| child.attribute(key)) else {
            continue;
        };
        if let Some(angle) =
            text.split_whitespace().filter_map(|word| word.parse().ok()).find(|&angle| looks_like_degrees(angle))
        {
            let fault = Diagnostic::warning(format!("joint `{name}` has an angle of {angle} radians")).at(&location);
            return joint.context.faults.push(fault.remedy("URDF has no degrees: if those are meant, convert them"));
        }
    }
}

fn axis(joint: Element, name: &str) -> Vec3 {
    let stated = joint.child("axis").and_then(|axis| {
        axis.check_spelling(&["xyz"]);
        let direction = Vec3::from(axis.numbers("xyz")?).normalized();
        if direction.is_none() {
            axis.note(
                Diagnostic::error(format!("the axis of joint `{name}` has no direction"))
                    .remedy("give one, such as xyz=\"0 0 1\""),
            );
        }
        direction
    });
    stated.unwrap_or(Vec3::unit(0))
}

fn read_limits(limit: Element, name: &str, has_ends: bool) -> Limits {
    limit.check_spelling(&["lower", "upper", "effort", "velocity", "acceleration"]);
    let [speed, acceleration, effort] =
        ["velocity", "acceleration", "effort"].map(|key| limit.number(key).filter(|size| *size < limits::MAGNITUDE));
    let ends = ["lower", "upper"].map(|key| limit.number(key));
    // An end that is left out is zero, says the specification.
    let [lower, upper] = ends.map(|end| end.unwrap_or(0.0).clamp(-limits::MAGNITUDE, limits::MAGNITUDE));
    let is_stated = has_ends && ends != [None, None] && upper - lower < 2.0 * limits::MAGNITUDE;
    let flaw = match is_stated {
        true if lower > upper => Some("has its lower limit above its upper limit"),
        true if lower == 0.0 && upper == 0.0 => Some("has both position limits at zero"),
        _ => None,
    };
    if let Some(flaw) = flaw {
        limit.note(
            Diagnostic::warning(format!("joint `{name}` {flaw}, so they are taken as not stated"))
                .remedy("give its real range"),
        );
    }
    Limits { position: (is_stated && flaw.is_none()).then_some([lower, upper]), speed, acceleration, effort }
}

fn friction(dynamics: Element, name: &str) -> Friction {
    dynamics.check_spelling(&["damping", "friction"]);
    let [viscous, coulomb] = ["damping", "friction"].map(|key| {
        let size = dynamics.number(key).unwrap_or(0.0);
        if size < 0.0 {
            dynamics.note(Diagnostic::warning(format!("joint `{name}` has negative {key}, which is not used")));
        }
        PerDirection::both(size.max(0.0))
    });
    Friction { viscous, coulomb }
}

/// Exporters write zero, and some -1, for a limit that nobody filled in. One warning covers the file.
pub(super) fn report_zero_limits(joints: &mut [DraftJoint], faults: &Faults) {
    let mut affected = Vec::new();
    for draft in joints {
        let Limits { speed, acceleration, effort, .. } = &mut draft.joint.limits;
        if [speed, acceleration, effort].map(|limit| limit.take_if(|size| *size <= 0.0)) != [None; 3] {
            affected.push(&*draft);
        }
    }
    let Some(first) = affected.first() else { return };
    let listed = first_names(affected.iter().map(|draft| &draft.joint.name), 12);
    let cause = format!("an effort or speed limit of zero or less is taken as not stated, on {listed}");
    faults.push(Diagnostic::warning(cause).at(&first.location).remedy("give the real limits to have them checked"));
}
