//! Between our axes and those of SAE J670. The change is its own inverse.

use robsim_base::{Mat3, Pose, Vec3};

/// Of a position, or of roll, pitch and yaw.
pub fn flipped(own: Vec3) -> Vec3 {
    Vec3::new(own.x, -own.y, -own.z)
}

pub fn flipped_pose(pose: &Pose) -> Pose {
    let [x, y, z] = [0, 1, 2].map(|own| flipped(pose.rotation.column(own)));
    Pose { position: flipped(pose.position), rotation: Mat3::from_columns(x, -y, -z) }
}
