//! How a link hangs on its parent.

use robsim_base::units::Kind;
use robsim_base::{Pose, Vec3};

use crate::Drive;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JointKind {
    Fixed,
    /// Turns about its axis: a hinge or a swivel, with or without ends.
    Revolute,
    /// Slides along its axis.
    Prismatic,
    /// Turns freely. Its position is a quaternion, and its velocity is in the child's axes.
    Ball,
    /// Moves freely. Its position is a point and a quaternion, and its velocity is in the child's axes.
    Free,
}

/// What a joint's position, speed, acceleration and effort measure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Units {
    pub position: Kind,
    pub speed: Kind,
    pub acceleration: Kind,
    pub jerk: Kind,
    pub effort: Kind,
    pub damping: Kind,
}

impl JointKind {
    /// How many numbers its position and its velocity take.
    pub fn sizes(self) -> (usize, usize) {
        match self {
            Self::Fixed => (0, 0),
            Self::Revolute | Self::Prismatic => (1, 1),
            Self::Ball => (4, 3),
            Self::Free => (7, 6),
        }
    }

    pub fn has_one_axis(self) -> bool {
        matches!(self, Self::Revolute | Self::Prismatic)
    }

    pub fn units(self) -> Units {
        use Kind::*;
        let [position, speed, acceleration, jerk, effort, damping] = match self {
            Self::Prismatic => [Length, Speed, Acceleration, Jerk, Force, Damping],
            _ => [Angle, AngularSpeed, AngularAcceleration, AngularJerk, Torque, AngularDamping],
        };
        Units { position, speed, acceleration, jerk, effort, damping }
    }
}

/// `None` means "not stated".
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    pub position: Option<[f64; 2]>,
    pub speed: Option<f64>,
    pub acceleration: Option<f64>,
    pub effort: Option<f64>,
}

impl Limits {
    /// The lower and the upper end, where each is stated. A file may state one alone.
    pub fn ends(position: Option<[f64; 2]>) -> [Option<f64>; 2] {
        [0, 1].map(|end| Some(position?[end]).filter(|end| end.abs() < robsim_base::limits::MAGNITUDE))
    }
}

/// The position of a mimic joint is `multiplier` times its source's, plus `offset`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Mimic {
    /// The link whose joint is followed. That joint has one axis and mimics no other.
    pub source: usize,
    pub multiplier: f64,
    pub offset: f64,
}

/// A hinge that is no joint of the robot to its user.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Internal {
    /// Between two pieces of a flexible link.
    Spring { stiffness: f64, damping: f64 },
    /// The axle of a reaction wheel.
    Wheel,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Joint {
    pub name: String,
    pub kind: JointKind,
    /// The joint's frame at position zero, in the parent link's frame or, for a root, in the world.
    pub x_parent_joint: Pose,
    /// The link's frame in the joint's, which moves with it. In URDF the two are the same.
    pub x_joint_link: Pose,
    /// A unit vector in the joint's frame.
    pub axis: Vec3,
    pub limits: Limits,
    /// Where a joint with one axis starts a run, unless the scenario says.
    pub start: f64,
    pub drive: Drive,
    pub mimic: Option<Mimic>,
    pub internal: Option<Internal>,
    /// Whether it closes a gripper, which presses with its effort limit.
    pub grips: bool,
    /// Whether it is a free joint that moves as it is told, whatever force that takes.
    pub is_guided: bool,
}

impl Joint {
    pub fn new(name: impl Into<String>, kind: JointKind, x_parent_joint: Pose) -> Self {
        Self {
            name: name.into(),
            kind,
            x_parent_joint,
            x_joint_link: Pose::identity(),
            axis: Vec3::unit(2),
            limits: Limits::default(),
            start: 0.0,
            drive: Drive::default(),
            mimic: None,
            internal: None,
            grips: false,
            is_guided: false,
        }
    }

    /// As robot files write it.
    pub fn type_name(&self) -> &'static str {
        match self.kind {
            JointKind::Fixed => "fixed",
            JointKind::Revolute if self.limits.position.is_none() => "continuous",
            JointKind::Revolute => "revolute",
            JointKind::Prismatic => "prismatic",
            JointKind::Ball => "ball",
            JointKind::Free => "floating",
        }
    }

    /// Whether it has entries of its own in `q` and `v`.
    pub fn is_coordinate(&self) -> bool {
        self.kind != JointKind::Fixed && self.mimic.is_none()
    }

    /// Whether it is a hinge or a slide that its user knows of.
    pub fn is_listed(&self) -> bool {
        self.kind.has_one_axis() && self.internal.is_none()
    }

    /// Whether a task can tell it where to go.
    pub fn is_commanded(&self) -> bool {
        self.is_axis() && self.internal.is_none() && self.drive.actuated
    }

    /// Whether it is one number in `q`.
    pub fn is_axis(&self) -> bool {
        self.kind.has_one_axis() && self.mimic.is_none()
    }
}
