//! What a run's signals mean. A recording carries this, so that it can be judged and shown with no other file.

mod scene;
mod surface;

use robsim_base::units::Kind;
use robsim_model::{JointKind, Link, Units};
use serde::{Deserialize, Serialize};

pub(crate) use scene::scene;
pub use scene::{Drawn, Motion, Node, Solid};
pub use surface::Surface;

use crate::{Member, World};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub format: u32,
    /// The file's name without its ending.
    pub name: String,
    pub title: String,
    /// The scenario as it was written, and the keys that were set over it.
    pub source: String,
    pub overrides: Vec<String>,
    pub step: f64,
    pub duration: f64,
    pub integrator: String,
    pub gravity: [f64; 3],
    pub reaction_axes: ReactionAxes,
    pub robots: Vec<RobotInfo>,
    /// The names of the outside forces.
    pub forces: Vec<String>,
    pub steps: Vec<StepInfo>,
    pub checks: Vec<Check>,
    pub scene: Vec<Node>,
    pub warnings: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ReactionAxes {
    Link,
    World,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mounting {
    Fixed,
    Free,
    /// On another robot.
    Carried,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RobotInfo {
    pub name: String,
    pub model: String,
    pub mounting: Mounting,
    pub tool: String,
    /// Without the payload.
    pub mass: f64,
    pub payload: f64,
    /// Those with one axis.
    pub joints: Vec<JointInfo>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Travel {
    Revolute,
    Prismatic,
}

impl Travel {
    pub fn units(self) -> Units {
        if self == Self::Prismatic { JointKind::Prismatic } else { JointKind::Revolute }.units()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Actuated,
    Passive,
    /// It has no effort of its own: its source delivers it.
    Mimic,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct JointInfo {
    pub name: String,
    #[serde(rename = "type")]
    pub travel: Travel,
    pub role: Role,
    /// In the axes of its reaction.
    pub axis: [f64; 3],
    pub position_limits: Option<[f64; 2]>,
    pub speed_limit: Option<f64>,
    pub acceleration_limit: Option<f64>,
    pub effort_limit: Option<f64>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StepInfo {
    pub name: String,
    #[serde(rename = "do")]
    pub action: String,
    pub robot: Option<String>,
    pub start: f64,
    pub end: f64,
    /// Each `ROBOT/joints/JOINT` whose command jumps, so that its actuator is bound to reach its limit for a while.
    pub jumps: Vec<String>,
}

/// A number that must stay within bounds from one time to another.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Check {
    pub name: String,
    pub signal: String,
    pub kind: Kind,
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub from: f64,
    pub until: f64,
}

impl RobotInfo {
    pub(crate) fn new(world: &World, robot: &Member) -> Self {
        let (links, base) = (&world.links[robot.arm.links.clone()], &world.links[robot.arm.links.start]);
        Self {
            name: robot.arm.name.clone(),
            model: robot.model.clone(),
            mounting: match (base.joint.kind, base.parent) {
                (JointKind::Free, _) => Mounting::Free,
                (_, Some(_)) => Mounting::Carried,
                _ => Mounting::Fixed,
            },
            tool: world.links[robot.arm.tool].name.clone(),
            mass: links.iter().map(|link| link.mass.mass).sum::<f64>() - robot.payload,
            payload: robot.payload,
            joints: links.iter().filter(|link| link.joint.kind.has_one_axis()).map(JointInfo::new).collect(),
        }
    }

    /// The path of one of a joint's signals.
    pub fn signal(&self, joint: &JointInfo, name: &str) -> String {
        format!("{}/joints/{}/{name}", self.name, joint.name)
    }
}

impl JointInfo {
    fn new(Link { joint, .. }: &Link) -> Self {
        let role = match (joint.mimic, joint.drive.actuated) {
            (Some(_), _) => Role::Mimic,
            (None, true) => Role::Actuated,
            (None, false) => Role::Passive,
        };
        // Files give mimic joints their source's limits, or none that make sense, so only the source's count.
        let limits = if role == Role::Mimic { Default::default() } else { joint.limits };
        Self {
            name: joint.name.clone(),
            travel: if joint.kind == JointKind::Prismatic { Travel::Prismatic } else { Travel::Revolute },
            role,
            axis: joint.axis.to_array(),
            position_limits: limits.position,
            speed_limit: limits.speed,
            acceleration_limit: limits.acceleration,
            effort_limit: limits.effort.filter(|_| role == Role::Actuated),
        }
    }
}

impl ReactionAxes {
    /// The last part of the paths of the reactions in these axes.
    pub fn signal(self) -> &'static str {
        if self == Self::World { "world_reaction" } else { "reaction" }
    }
}
