//! The axes of the displays and of the hand controllers.

use std::f64::consts::TAU;

use robsim_base::{Mat3, Pose, Vec3};

/// Half a turn about x. It takes the structural axes to the rotation axes (aft, port, down), and a hand controller's
/// forward, left and up to forward, right and down.
pub(super) fn upside_down() -> Mat3 {
    Mat3::from_columns(Vec3::unit(0), -Vec3::unit(1), -Vec3::unit(2))
}

/// Between the structural axes and the body axes (forward, starboard, down), either way.
pub(super) fn body_axes(own: Vec3) -> Vec3 {
    Vec3::new(-own.x, own.y, -own.z)
}

/// Pitch, yaw and roll, about the moving y, z and x in that order. Each is within half a turn of zero.
pub(super) fn angles(rotation: &Mat3) -> Vec3 {
    let [x, y, z] = [0, 1, 2].map(|own| rotation.column(own));
    let level = x.x.hypot(x.z);
    match level > 1e-9 {
        true => Vec3::new((-x.z).atan2(x.x), x.y.atan2(level), (-z.y).atan2(y.y)),
        false => Vec3::new(z.x.atan2(z.z), x.y.atan2(level), 0.0),
    }
}

/// The position in body axes, and the angles from 0 up to a whole turn.
pub(super) fn display_of_pose(pose: &Pose) -> [Vec3; 2] {
    // What would round to 360.00 shows as zero.
    let wrapped = |own: f64| if own > -8e-5 { own.max(0.0) } else { own + TAU };
    [body_axes(pose.position), angles(&(upside_down() * pose.rotation)).to_array().map(wrapped).into()]
}

pub fn pose_of_display(position: Vec3, angles: Vec3) -> Pose {
    let rotation = upside_down() * Mat3::about_y(angles.x) * Mat3::about_z(angles.y) * Mat3::about_x(angles.z);
    Pose { rotation, position: body_axes(position) }
}

#[cfg(test)]
mod tests {
    use robsim_base::Rng;

    use super::*;

    #[test]
    fn what_is_displayed_can_be_typed_back() {
        let mut rng = Rng::new(9, "display");
        for case in 0..200 {
            let yaw = if case < 8 { 0.25 * TAU * f64::from(case) } else { rng.between(0.0, TAU) };
            let pose = pose_of_display(rng.vector(9.0), Vec3::new(rng.between(0.0, TAU), yaw, rng.between(0.0, TAU)));
            let [position, angles] = display_of_pose(&pose);
            let (shift, turn) = pose.offset_to(&pose_of_display(position, angles));
            assert!(shift.norm() < 1e-12 && turn.norm() < 2e-4, "case {case}");
        }
    }
}
