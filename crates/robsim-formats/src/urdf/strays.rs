//! Physics written where URDF has no place for it: in SDFormat's manner, or in the wrong element.

use robsim_base::Diagnostic;

use crate::element::Element;

pub(super) fn warn(robot: Element) {
    /// These describe other programs, and may well hold joints and links of their own.
    const FOREIGN: [&str; 4] = ["gazebo", "transmission", "ros2_control", "mujoco"];
    for element in robot.elements().filter(|element| !FOREIGN.contains(&element.tag())) {
        if element.tag() == "include" {
            element.note(
                Diagnostic::warning("URDF has no <include>, so this is not used").remedy("write <xacro:include>"),
            );
        }
        let is_part = |inner: &Element| {
            (inner.tag() == "link" && inner.node.has_attribute("name") && inner.elements().next().is_some())
                || (inner.tag() == "joint" && inner.node.has_attribute("type"))
        };
        if let Some(inner) = element.elements().find(is_part) {
            let fault =
                Diagnostic::warning(format!("a <{}> inside <{}> is no part of the robot", inner.tag(), element.tag()));
            inner.note(fault.remedy("move it directly under <robot>"));
        }
        match element.tag() {
            "joint" => warn_of_contents(element),
            "link" => element
                .elements()
                .filter(|part| ["inertial", "collision", "visual"].contains(&part.tag()))
                .for_each(warn_of_contents),
            _ => {}
        }
    }
}

fn warn_of_contents(holder: Element) {
    for element in holder.elements() {
        let has_contents =
            element.elements().next().is_some() || element.node.text().is_some_and(|text| !text.trim().is_empty());
        let tag = element.tag();
        if has_contents && ["origin", "axis", "limit", "dynamics", "mimic"].contains(&tag) {
            let fault = Diagnostic::warning(format!("what stands inside <{tag}> is not used"));
            element.note(fault.remedy("URDF gives these values as attributes"));
        }
    }
}
