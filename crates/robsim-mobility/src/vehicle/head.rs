//! The joints of a vehicle that are not its wheels', such as a pan-tilt head. USARSim calls them a mission package.

use robsim_base::{Pose, Quat, Vec3};

/// A place on a vehicle.
#[derive(Clone, Copy, Debug)]
pub struct Mount {
    /// Among the head's. With none, it is on the chassis.
    pub joint: Option<usize>,
    /// In the frame that moves with that.
    pub pose: Pose,
}

#[derive(Clone, Debug)]
pub struct HeadJoint {
    pub name: String,
    /// Among the robot's links.
    pub link: usize,
    pub mount: Mount,
    pub axis: Vec3,
    pub is_slide: bool,
    pub range: [f64; 2],
    pub speed: f64,
    pub acceleration: f64,
    pub effort: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct Head {
    /// As USARSim knows it.
    pub name: String,
    pub joints: Vec<HeadJoint>,
}

impl Head {
    /// In the base's frame, where `position` gives that of each joint.
    pub fn pose(&self, mount: &Mount, position: &impl Fn(usize) -> f64) -> Pose {
        let Some(index) = mount.joint else { return mount.pose };
        let (joint, way) = (&self.joints[index], self.joints[index].axis * position(index));
        let moved =
            if joint.is_slide { Pose::at(way) } else { Pose::turned(Quat::from_rotation_vector(way).to_matrix()) };
        self.pose(&joint.mount, position) * moved * mount.pose
    }

    /// The joint nearest the chassis that carries `mount` and turns about this axis of the base, with its sense.
    pub fn turning(&self, mount: &Mount, axis: usize) -> Option<(usize, f64)> {
        let carriers = std::iter::successors(mount.joint, |&own| self.joints[own].mount.joint);
        let along = |own: usize| {
            (own, (self.pose(&self.joints[own].mount, &|_| 0.0).rotation * self.joints[own].axis).to_array()[axis])
        };
        carriers
            .filter(|&own| !self.joints[own].is_slide)
            .map(along)
            .filter(|own| own.1.abs() > 0.99)
            .last()
            .map(|own| (own.0, own.1.signum()))
    }

    /// The joint that pans its last link, and the one that tilts that down.
    pub(crate) fn pan_and_tilt(&self) -> [Option<(usize, f64)>; 2] {
        [2, 1]
            .map(|axis| self.turning(&Mount { joint: self.joints.len().checked_sub(1), pose: Pose::identity() }, axis))
    }
}
