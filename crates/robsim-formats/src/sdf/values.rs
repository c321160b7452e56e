//! Values as SDFormat writes them: as the text of child elements.

use robsim_base::{Diagnostic, Mat3, Pose, Quat, Vec3, limits};

use crate::draft::Named;
use crate::element::Element;

/// A pose, and the frame that it is given in if that is not the usual one.
pub(super) struct StatedPose {
    pub pose: Pose,
    pub relative_to: Option<Named>,
}

impl Element<'_> {
    /// The 7 of version 1.7, for the file that holds this element.
    pub(super) fn minor_version(&self) -> Option<u32> {
        self.node.document().root_element().attribute("version")?.trim().strip_prefix("1.")?.parse().ok()
    }

    /// For what version 1.7 replaced. It is read as its author meant it, which Gazebo does not do.
    pub(super) fn warn_if_since_1_7(&self, old: &str, new: &str) {
        if self.minor_version() >= Some(7) {
            let fault = Diagnostic::warning(format!("{old} is used here, but Gazebo ignores it since SDFormat 1.7"));
            self.note(fault.remedy(format!("write {new}")));
        }
    }

    /// An empty attribute is as good as none.
    pub(super) fn filled(&self, name: &str) -> Option<Named> {
        self.attribute(name).filter(|value| !value.text.is_empty())
    }

    /// An empty child leaves its default.
    pub(super) fn text_in(&self, tag: &'static str) -> Option<Named> {
        Some(self.child(tag)?.content()).filter(|value| !value.text.is_empty())
    }

    pub(super) fn number_in(&self, tag: &'static str) -> Option<f64> {
        Some(self.list(&self.text_in(tag)?, 1..=1)?[0])
    }

    pub(super) fn vector_in(&self, tag: &'static str) -> Option<Vec3> {
        Some(Vec3::from_slice(&self.list(&self.text_in(tag)?, 3..=3)?))
    }

    pub(super) fn size_in(&self, tag: &'static str) -> Option<f64> {
        let size = self.number_in(tag)?;
        if size < 0.0 {
            self.child(tag)?.note(Diagnostic::error(format!("<{tag}> is negative")).remedy("give zero or more"));
        }
        Some(size.max(0.0))
    }

    /// Files write `inf`, or 1e16 and more, for no limit.
    pub(super) fn limit_in(&self, tag: &'static str) -> Option<f64> {
        let is_endless = self.text_in(tag)?.text.parse().is_ok_and(|limit: f64| limit.abs() >= 1e16);
        if is_endless { None } else { self.number_in(tag) }
    }

    pub(super) fn flag_in(&self, tag: &'static str) -> Option<bool> {
        self.truth(self.text_in(tag)?)
    }

    pub(super) fn is_set(&self, attribute: &str) -> bool {
        self.filled(attribute).and_then(|value| self.truth(value)).unwrap_or(false)
    }

    fn truth(&self, value: Named) -> Option<bool> {
        match value.text.trim().to_ascii_lowercase().as_str() {
            "true" | "1" => Some(true),
            "false" | "0" => Some(false),
            other => {
                let fault = Diagnostic::error(format!("`{other}` is neither true nor false")).at(&value.location);
                self.context.faults.refuse(fault.remedy("write `true` or `false`"))
            }
        }
    }

    pub(super) fn stated_pose(&self) -> StatedPose {
        let Some(element) = self.child("pose") else { return StatedPose { pose: Pose::identity(), relative_to: None } };
        element.check_spelling(&["relative_to", "frame", "degrees", "rotation_format"]);
        // Before 1.7 the attribute was `frame`.
        element.filled("frame").inspect(|_| element.warn_if_since_1_7("`frame`", "`relative_to`"));
        let relative_to = element.filled("relative_to").or_else(|| element.filled("frame"));
        StatedPose { pose: pose(element).unwrap_or(Pose::identity()), relative_to }
    }
}

fn pose(element: Element) -> Option<Pose> {
    let content = Some(element.content()).filter(|content| !content.text.is_empty())?;
    let refuse = |cause: &str, remedy: &str| {
        element.note(Diagnostic::error(cause).remedy(remedy));
        None
    };
    match element.node.attribute("rotation_format").unwrap_or("euler_rpy") {
        "euler_rpy" => {
            let unit = if element.is_set("degrees") { 1f64.to_radians() } else { 1.0 };
            let numbers = element.list(&content, 6..=6)?;
            element.check_radians(if unit == 1.0 { &numbers[3..] } else { &[] });
            Some(Pose::from_rpy(Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..]) * unit))
        }
        "quat_xyzw" => {
            let numbers = element.list(&content, 7..=7)?;
            let quaternion = Quat::from_slice(&numbers[3..]);
            // A quaternion of zeros is no turn at all, as in Gazebo.
            let rotation = if quaternion.norm_squared() > 1e-30 { quaternion.to_matrix() } else { Mat3::identity() };
            Some(Pose { rotation, position: Vec3::from_slice(&numbers) })
        }
        other => refuse(&format!("`rotation_format` cannot be `{other}`"), "choose `euler_rpy` or `quat_xyzw`"),
    }
}

/// `name`, unless it is too long to be copied into the name of everything below it.
pub(super) fn short(name: Named, element: Element) -> Option<Named> {
    if name.text.len() <= limits::MODEL_VALUE_BYTES {
        return Some(name);
    }
    let cause = format!("a name here is longer than the limit of {} bytes", limits::MODEL_VALUE_BYTES);
    element.context.faults.refuse(Diagnostic::error(cause).at(&name.location))
}
