//! Everything physical in a scenario.

use robsim_base::{Pose, Vec3};
use robsim_dynamics::Load;
use robsim_manipulation::Arm;
use robsim_model::{Geometry, JointKind, Link, MassProperties};
use robsim_sim::Time;

#[derive(Clone, Debug)]
pub struct World {
    /// The links of all robots, robot by robot, with a carrier before what it carries.
    pub links: Vec<Link>,
    pub robots: Vec<Member>,
    pub(crate) objects: Vec<Object>,
    pub forces: Vec<Force>,
    pub gravity: Vec3,
}

/// One robot of a world.
#[derive(Clone, Debug)]
pub struct Member {
    /// Its links include its payload's.
    pub arm: Arm,
    /// The file that it came from.
    pub model: String,
    pub payload: f64,
}

/// A rigid body that stays where it is put, unless a tool holds it.
#[derive(Clone, Debug)]
pub(crate) struct Object {
    pub name: String,
    pub geometry: Geometry,
    pub mass: MassProperties,
    pub start: Pose,
    pub is_fixed: bool,
}

/// An outside load that acts from one time up to another.
#[derive(Clone, Debug)]
pub struct Force {
    pub name: String,
    pub load: Load,
    pub from: Time,
    pub until: Option<Time>,
}

impl World {
    /// The links of `robot` that a moving joint carries.
    pub fn joints(&self, robot: &Member) -> impl Iterator<Item = (usize, &Link)> {
        let links = robot.arm.links.clone().skip(1).map(|link| (link, &self.links[link]));
        links.filter(|(_, link)| link.joint.kind != JointKind::Fixed)
    }

    fn owner(&self, link: usize) -> &str {
        self.robots.iter().find(|robot| robot.arm.links.contains(&link)).map_or("", |robot| &robot.arm.name)
    }

    /// What the paths of the signals of the joint of `link` start with.
    pub(crate) fn joint_path(&self, link: usize) -> String {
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
