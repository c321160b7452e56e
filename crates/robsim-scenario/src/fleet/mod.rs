//! What vehicles have in common: their ground, their team, and the classes that USARSim's clients can ask for.

mod guests;

use std::sync::Arc;

use robsim_base::Pose;
use robsim_collision::Caster;
use robsim_mobility::arena::Victim;
use robsim_mobility::hierarchy::{Command, Level, Maker, Team};
use robsim_mobility::score::Floor;
use robsim_mobility::{Globe, StartPose, Tag, Vehicle};
use robsim_model::{JointKind, chain_to_root};

use crate::{Member, World};
pub use guests::Guest;

#[derive(Clone, Debug)]
pub struct Fleet {
    /// All that never moves.
    pub(crate) fixed: Arc<Caster>,
    /// Each other body with a shape, but for those of vehicles.
    pub(crate) solids: Vec<(usize, Arc<Caster>)>,
    pub(crate) victims: Vec<Victim>,
    pub tags: Vec<Tag>,
    pub(crate) globe: Globe,
    pub starts: Vec<StartPose>,
    /// What a search is scored on.
    pub(crate) floor: Option<Arc<Floor>>,
    pub team: Option<Arc<Team>>,
    pub hosting: Option<Hosting>,
    /// Whether the vehicles are on an outside server, which then gives all that their sensors read.
    pub is_outside: bool,
}

#[derive(Clone, Debug)]
pub struct Hosting {
    /// Each is a world with one vehicle.
    pub(crate) classes: Vec<World>,
    /// The numbers of the row that each guest has.
    pub(crate) berth: usize,
    /// USARSim's type of image: 0 for raw, or a JPEG from the best at 1 to the worst at 5.
    pub image_type: u8,
    pub sends_first_image: bool,
    /// How long others wait for a client in lock-step, in seconds.
    pub patience: f64,
}

/// A user's code for the nodes whose paths fit the pattern.
#[derive(Clone)]
pub struct OwnNode(pub String, pub Maker);

impl std::fmt::Debug for OwnNode {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_tuple("OwnNode").field(&self.0).finish()
    }
}

/// A node of the hierarchy. The section has no robot.
#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub path: String,
    pub robot: Option<usize>,
    pub level: Level,
}

#[derive(Clone, Debug)]
pub(crate) struct Order {
    pub nodes: Vec<Address>,
    pub command: Command,
}

/// What a robot that has a `vehicle` has for that.
#[derive(Clone, Debug)]
pub(crate) struct Wheeled {
    pub vehicle: Arc<Vehicle>,
    pub start: Pose,
}

impl World {
    pub(crate) fn vehicles(&self) -> impl Iterator<Item = (usize, &Member, &Wheeled)> + Clone {
        self.robots.iter().enumerate().filter_map(|(index, own)| Some((index, own, own.wheeled.as_ref()?)))
    }

    pub fn hosting(&self) -> Option<&Hosting> {
        self.fleet.as_ref()?.hosting.as_ref()
    }

    /// Whether it moves as it is told, whatever it meets.
    pub(crate) fn is_guided(&self, robot: &Member) -> bool {
        self.links[robot.arm.links.start].joint.is_guided
    }

    /// The link itself, and then each that carries it.
    pub(crate) fn carriers(&self, link: usize) -> impl Iterator<Item = usize> {
        chain_to_root(&self.links, link)
    }

    pub(crate) fn is_anchored(&self, body: usize) -> bool {
        match (self.object_of_body(body), self.link_of_body(body)) {
            (Some(object), _) => self.objects[object].is_fixed,
            (_, Some(link)) => self.carriers(link).all(|own| self.links[own].joint.kind == JointKind::Fixed),
            _ => true,
        }
    }

    /// From the top down.
    pub(crate) fn nodes(&self) -> Vec<Address> {
        let has_team = self.fleet.as_ref().is_some_and(|own| own.team.is_some());
        let mut all =
            Vec::from_iter(has_team.then(|| Address { path: "section".into(), robot: None, level: Level::Section }));
        for (robot, member, own) in self.vehicles() {
            let levels = Level::NAMES
                .into_iter()
                .rev()
                .filter(|level| own.vehicle.autonomy.as_ref().is_some_and(|own| level.1 <= own.level));
            all.extend(levels.map(|(name, level)| Address {
                path: format!("{}/{name}", member.arm.name),
                robot: Some(robot),
                level,
            }));
        }
        all
    }
}
