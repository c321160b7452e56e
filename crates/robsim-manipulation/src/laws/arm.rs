//! The rigid arm that a law or an estimator believes in. It need not be the one that is simulated.

use robsim_base::{Pose, Vec3};
use robsim_dynamics::Tree;

#[derive(Clone, Debug)]
pub struct ArmModel {
    /// With its base fixed where it starts, so its poses are the world's.
    pub tree: Tree,
    pub gravity: Vec3,
    pub tool: usize,
    pub payload: f64,
    /// One for each coordinate of the tree.
    pub joints: Vec<ModelJoint>,
    /// The length that counts as much as a radian.
    pub length: f64,
    /// The link of a force sensor, and the pose of its joint in it.
    pub sensor: Option<(usize, Pose)>,
}

#[derive(Clone, Copy, Debug)]
pub struct ModelJoint {
    /// In the world.
    pub link: usize,
    /// By this law. Any other joint is passive, or is taken to follow its command.
    pub is_driven: bool,
    pub is_passive: bool,
    /// The motion that counts as much as a radian.
    pub unit: f64,
    pub limits: Option<[f64; 2]>,
    pub start: f64,
}

impl ArmModel {
    /// The world's link of each joint.
    pub fn joint_links(&self) -> Vec<usize> {
        self.joints.iter().map(|own| own.link).collect()
    }

    pub fn start(&self) -> Vec<f64> {
        self.joints.iter().map(|joint| joint.start).collect()
    }

    /// The coordinates that do not simply follow their commands.
    pub fn moving(&self) -> Vec<usize> {
        (0..self.joints.len()).filter(|&own| self.joints[own].is_driven || self.joints[own].is_passive).collect()
    }
}
