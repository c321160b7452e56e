//! `<joint>` and `<freejoint>`.

use robsim_base::{Pose, Vec3};
use robsim_model::{Friction, Joint, JointKind, PerDirection};

use super::defaults::Styled;
use super::{Model, actuator, orientation};

/// The joint, placed as if its parent were its own body at rest, where it starts.
pub(super) fn read(styled: &Styled, x_body_frame: Pose, model: &Model) -> Joint {
    let (element, compiler) = (styled.element(), &model.compiler);
    let kind = match styled.choice("type", &["hinge", "slide", "ball", "free"]) {
        _ if element.tag() == "freejoint" => JointKind::Free,
        Some("free") => JointKind::Free,
        Some("ball") => JointKind::Ball,
        Some("slide") => JointKind::Prismatic,
        _ => JointKind::Revolute,
    };
    let anchor = match kind {
        JointKind::Free => Vec3::zero(),
        _ => x_body_frame * styled.vector("pos").unwrap_or(Vec3::zero()),
    };
    let mut joint = Joint { x_joint_link: Pose::at(-anchor), ..Joint::new("", kind, Pose::at(anchor)) };
    if kind.has_one_axis() {
        let axis = styled.vector("axis").and_then(|axis| orientation::direction(styled, "axis", axis));
        joint.axis = x_body_frame.rotation * axis.unwrap_or(Vec3::unit(2));
        let unit = if kind == JointKind::Revolute { compiler.angle } else { 1.0 };
        joint.start = styled.number("ref").unwrap_or(0.0) * unit;
        let undone = match kind {
            JointKind::Revolute => Pose::turned(orientation::about(joint.axis, -joint.start)),
            _ => Pose::at(joint.axis * -joint.start),
        };
        joint.x_joint_link = undone * joint.x_joint_link;
        joint.limits.position =
            styled.range("range", "limited", compiler.autolimits).map(|range| range.map(|end| end * unit));
        joint.limits.effort = styled
            .range("actuatorfrcrange", "actuatorfrclimited", compiler.autolimits)
            .and_then(|range| actuator::both_ways(range, element, model));
    } else if kind == JointKind::Ball && styled.range("range", "limited", compiler.autolimits).is_some() {
        model.unused.add("ranges of ball joints", element);
    }
    joint.drive.motor.rotor_inertia = styled.size("armature").filter(|&size| size > 0.0);
    joint.drive.friction = Friction {
        viscous: PerDirection::both(damping(styled, model)),
        coulomb: PerDirection::both(styled.size("frictionloss").unwrap_or(0.0)),
    };
    if styled.is_nonzero("stiffness") || styled.is_nonzero("springdamper") {
        model.unused.add("joint springs", element);
    }
    joint
}

/// The linear term of `damping`, on a joint or an actuator.
pub(super) fn damping(styled: &Styled, model: &Model) -> f64 {
    let [linear, higher @ ..] = styled.leading("damping", [0.0; 3]);
    if higher != [0.0; 2] {
        model.unused.add("nonlinear terms of damping", styled.element());
    }
    styled.not_negative("damping", linear)
}
