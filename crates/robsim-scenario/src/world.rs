//! Everything physical in a scenario.

use robsim_base::display::names;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, Vec3, find_named};
use robsim_dynamics::{Load, Twist, Wrench};
use robsim_manipulation::{Arm, HoldLaw};
use robsim_mobility::Patrol;
use robsim_model::{Beam, Geometry, JointKind, Link, MassProperties, Side};
use robsim_sim::{Flaws, Shape, Time, Window};

use crate::cameras::Optics;
use crate::contact::{Gripper, Spanner, Touching};
use crate::control::{ArmLaw, Estimator, Teleoperation};
use crate::fleet::{Fleet, Wheeled};
use crate::manifest::{ThrusterInfo, WheelInfo};

#[derive(Clone, Debug, Default)]
pub struct World {
    /// The links of all robots, robot by robot, with a carrier before what it carries.
    pub links: Vec<Link>,
    pub robots: Vec<Member>,
    pub(crate) objects: Vec<Object>,
    pub(crate) touching: Touching,
    pub forces: Vec<Force>,
    /// Those on objects, which their loads have in the place of links.
    pub(crate) pushes: Vec<Force>,
    pub gravity: Vec3,
    /// The temperature around the motors.
    pub ambient: f64,
    pub(crate) sensors: Vec<Sensor>,
    pub(crate) telemetry: Vec<Telemetry>,
    pub(crate) faults: Vec<JointFault>,
    /// The links whose joints' parts are to be selected.
    pub to_select: Vec<usize>,
    pub(crate) laws: Vec<ArmLaw>,
    pub(crate) estimators: Vec<Estimator>,
    pub(crate) optics: Optics,
    pub(crate) teleoperation: Option<Teleoperation>,
    pub(crate) trainer: Option<std::sync::Arc<robsim_manipulation::shuttle::Trainer>>,
    /// With any vehicle, an arena, or USARSim's server.
    pub fleet: Option<std::sync::Arc<Fleet>>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Measures {
    Position(Side),
    Speed(Side),
    Current,
    Torque,
    /// What the link and all that it carries exert on its parent.
    Wrench,
    /// At this point of the link.
    Inertial(Vec3),
}

#[derive(Clone, Debug)]
pub(crate) struct Sensor {
    pub path: String,
    /// The link that it is on, or that its joint carries.
    pub link: usize,
    pub measures: Measures,
    pub shape: Shape,
    pub flaws: Flaws,
}

/// A steady value that an object reports.
#[derive(Clone, Debug)]
pub(crate) struct Telemetry {
    pub path: String,
    pub kind: Kind,
    pub value: f64,
    pub flaws: Flaws,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct JointFault {
    pub link: usize,
    /// Else it is frozen.
    pub is_limp: bool,
    pub window: Window,
}

/// What turns a free base.
#[derive(Clone, Debug, Default)]
pub(crate) struct Flyer {
    /// Each with its link.
    pub wheels: Vec<(WheelInfo, usize)>,
    pub thrusters: Vec<ThrusterInfo>,
    pub hold: Option<HoldLaw>,
}

/// One robot of a world.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its links include its payload's.
    pub arm: Arm,
    /// The file that it came from.
    pub model: String,
    pub payload: f64,
    pub(crate) payload_link: Option<usize>,
    /// The name of the tool, whose link may be a piece of a flexible one.
    pub tool_name: String,
    pub beams: Vec<Beam>,
    pub(crate) flyer: Flyer,
    pub(crate) wheeled: Option<Wheeled>,
    /// Of a moving obstacle.
    pub(crate) patrol: Option<Patrol>,
    pub(crate) gripper: Gripper,
    pub(crate) wrench: Option<Spanner>,
    pub(crate) touches_itself: bool,
}

/// A rigid body.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub name: String,
    pub visuals: Vec<Geometry>,
    pub collisions: Vec<Geometry>,
    pub mass: MassProperties,
    pub start: Pose,
    pub velocity: Twist,
    pub is_fixed: bool,
}

/// An outside load that acts from one time up to another.
#[derive(Clone, Debug)]
pub struct Force {
    pub name: String,
    pub load: Load,
    pub window: Window,
}

impl Force {
    pub(crate) fn wrench_at(&self, time: Time) -> Wrench {
        if self.window.contains(time) { self.load.wrench } else { Wrench::zero() }
    }
}

impl Member {
    /// The link of its payload among the world's `links`, to which one is added if it has none.
    pub fn payload_in(&self, links: &mut Vec<Link>) -> usize {
        self.payload_link.unwrap_or_else(|| {
            links.push(Link::frame("payload", Some(self.arm.tool), Pose::identity()));
            links.len() - 1
        })
    }

    /// `link` itself or, if it is flexible, the piece of it that holds `point`.
    pub(crate) fn piece_at(&self, link: usize, point: Vec3) -> usize {
        self.beams.iter().find(|beam| beam.link == link).map_or(link, |beam| beam.piece_at(point))
    }
}

impl World {
    /// The links of `robot` that a moving joint carries.
    pub fn joints(&self, robot: &Member) -> impl Iterator<Item = (usize, &Link)> {
        let links = robot.arm.links.clone().skip(1).map(|link| (link, &self.links[link]));
        links.filter(|(_, link)| link.joint.kind != JointKind::Fixed && link.joint.internal.is_none())
    }

    pub fn find_robot(&self, name: &str) -> Result<usize, Diagnostic> {
        find_named("robot", name, self.robots.iter().map(|robot| robot.arm.name.as_str()))
    }

    /// The one that is meant where none is named.
    pub fn only_robot(&self) -> Result<usize, Diagnostic> {
        let jointed = (0..self.robots.len()).filter(|&robot| self.joints(&self.robots[robot]).next().is_some());
        let (vehicles, arms): (Vec<_>, Vec<_>) = jointed.partition(|&own| self.robots[own].wheeled.is_some());
        let mut jointed = if arms.is_empty() { vehicles } else { arms }.into_iter();
        match (jointed.next(), jointed.next()) {
            _ if self.robots.is_empty() => Err(Diagnostic::error("this needs a robot")),
            (only, None) => Ok(only.unwrap_or(0)),
            _ => Err(Diagnostic::error("several robots have joints, so this must name one")
                .remedy(format!("add robot = one of {}", names(self.robots.iter().map(|own| &own.arm.name))))),
        }
    }

    /// Whether the joint of `link` has signals of its motor.
    pub(crate) fn has_motor_side(&self, link: usize) -> bool {
        let joint = &self.links[link].joint;
        let is_sensed = |sensor: &Sensor| sensor.link == link && sensor.measures == Measures::Torque;
        joint.is_axis()
            && joint.drive.actuated
            && (joint.drive.has_motor_side() || self.to_select.contains(&link) || self.sensors.iter().any(is_sensed))
    }

    pub(crate) fn is_flyer(&self, robot: &Member) -> bool {
        self.links[robot.arm.links.start].joint.kind == JointKind::Free
            && robot.wheeled.is_none()
            && robot.patrol.is_none()
    }

    /// Whether a servo or a spring stands between any joint's command and its tool.
    pub(crate) fn is_compliant(&self) -> bool {
        self.links.iter().any(|link| link.joint.drive.controller.is_some())
            || self.robots.iter().any(|robot| !robot.beams.is_empty())
    }

    pub fn owner(&self, link: usize) -> &str {
        self.robots.iter().find(|robot| robot.arm.links.contains(&link)).map_or("", |robot| &robot.arm.name)
    }

    /// What the paths of the signals of the joint of `link` start with.
    pub fn joint_path(&self, link: usize) -> String {
        format!("{}/joints/{}", self.owner(link), self.links[link].joint.name)
    }

    /// How messages name the joint of `link`.
    pub(crate) fn describe_joint(&self, link: usize) -> String {
        let robot = self.owner(link);
        match self.links[link].joint.name.as_str() {
            "" => format!("the base of `{robot}`"),
            joint => format!("joint `{joint}` of `{robot}`"),
        }
    }
}
