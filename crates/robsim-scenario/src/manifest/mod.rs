//! What a run's signals mean. A recording carries this, so that it can be judged and shown with no other file.

mod contact;
mod designs;
mod fleet;
mod flyer;
mod outfit;
mod remote;
mod scene;
mod sizing;
mod steps;
mod surface;

use robsim_base::units::Kind;
use robsim_model::{Drive, JointKind, Link, Units};
use serde::{Deserialize, Serialize};

pub use contact::ContactInfo;
pub use designs::Design;
pub(crate) use designs::designs;
pub use fleet::{Findings, FleetInfo, Ground, VehicleInfo};
pub use flyer::{ThrusterInfo, WheelInfo};
pub use outfit::Outfit;
pub use remote::{FlownInfo, RemoteInfo};
pub use robsim_manipulation::shuttle::INCH;
pub use robsim_model::Limits;
pub use scene::{Drawn, Motion, Node, Solid};
pub(crate) use scene::{others, scene};
pub use sizing::{EcssFactors, Sizing};
pub(crate) use steps::Timeline;
pub use steps::{StepInfo, StepOutcome};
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
    /// What `[random]` has drawn.
    #[serde(default)]
    pub random: std::collections::BTreeMap<String, String>,
    pub step: f64,
    pub duration: f64,
    /// From this time on, the steps are only as they were rehearsed, and a run may go another way.
    pub open_from: Option<f64>,
    /// Then `duration` is only as rehearsed too, and a check that goes to the end has the longest time there is.
    pub ends_with_task: bool,
    pub integrator: String,
    pub gravity: [f64; 3],
    /// The temperature around the motors.
    pub ambient: f64,
    pub sizing: Sizing,
    /// A sentence each.
    pub faults: Vec<String>,
    #[serde(default)]
    pub assumptions: Vec<String>,
    pub poses: Vec<PoseInfo>,
    pub designs: Vec<Design>,
    /// Whether the task ends where it starts.
    pub is_cycle: bool,
    pub reaction_axes: ReactionAxes,
    pub robots: Vec<RobotInfo>,
    pub contact: ContactInfo,
    pub teleoperation: Option<RemoteInfo>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub fleet: Option<FleetInfo>,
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
    /// On wheels that push it.
    Wheels,
    /// A kinematic vehicle, or a moving obstacle. No force on it means anything.
    Guided,
}

impl Mounting {
    /// Whether a mounting bears its base.
    pub fn is_held(self) -> bool {
        matches!(self, Self::Fixed | Self::Carried)
    }

    /// As in "a robot with …".
    pub fn words(self) -> &'static str {
        ["a fixed base", "a free base", "its base on another robot", "wheel contact", "kinematic motion"][self as usize]
    }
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
    pub flexible_links: Vec<String>,
    pub wheels: Vec<WheelInfo>,
    pub thrusters: Vec<ThrusterInfo>,
    /// How far an attitude hold may let the base turn.
    pub turn_tolerance: Option<f64>,
}

/// How the flexible links and gears behave in one pose, with every motor held.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PoseInfo {
    /// The step that ends in it. `None` is the start.
    pub after: Option<String>,
    pub time: f64,
    /// The lowest, in hertz.
    pub frequencies: Vec<f64>,
    pub tools: Vec<ToolGive>,
    /// Whether weight overcomes the stiffness.
    pub buckles: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ToolGive {
    pub robot: String,
    /// Under gravity.
    pub sag: f64,
    /// In its softest direction.
    pub stiffness: f64,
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
    /// Where it has signals of its motor, or is passive and has a bearing.
    pub drive: Option<Drive>,
    pub has_fault: bool,
    /// How near it must come to a command that rests, if it need not be on it all the time.
    pub tolerance: Option<f64>,
    /// Whether it closes a gripper, and so is meant to stall.
    pub grips: bool,
    /// Of its whole arm, and one that sizing leaves out.
    pub is_under_law: bool,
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

impl Manifest {
    /// Those whose loads mean something.
    pub fn loaded_robots(&self) -> impl Iterator<Item = &RobotInfo> {
        self.robots.iter().filter(|own| own.mounting != Mounting::Guided)
    }

    /// Those that a run takes at the times at which they were rehearsed.
    pub fn certain_steps(&self) -> &[StepInfo] {
        &self.steps[..self.steps.iter().take_while(|own| self.open_from.is_none_or(|from| own.end <= from)).count()]
    }
}

impl RobotInfo {
    pub(crate) fn new(world: &World, robot: &Member) -> Self {
        let (links, base) = (&world.links[robot.arm.links.clone()], &world.links[robot.arm.links.start]);
        let is_piloted = world.teleoperation.as_ref().is_some_and(|own| own.operator.is_none());
        Self {
            name: robot.arm.name.clone(),
            model: robot.model.clone(),
            mounting: match (base.joint.kind, base.parent) {
                _ if base.joint.is_guided => Mounting::Guided,
                _ if robot.wheeled.is_some() => Mounting::Wheels,
                (JointKind::Free, _) => Mounting::Free,
                (_, Some(_)) => Mounting::Carried,
                _ => Mounting::Fixed,
            },
            tool: robot.tool_name.clone(),
            mass: links.iter().map(Link::mass_with_drive).sum::<f64>() - robot.payload,
            payload: robot.payload,
            joints: world
                .joints(robot)
                .filter(|(_, link)| link.joint.is_listed())
                .map(|(link, _)| JointInfo::new(world, link))
                .collect(),
            flexible_links: robot.beams.iter().map(|beam| world.links[beam.link].name.clone()).collect(),
            wheels: robot.flyer.wheels.iter().map(|(wheel, _)| wheel.clone()).collect(),
            thrusters: robot.flyer.thrusters.clone(),
            turn_tolerance: robot.flyer.hold.map(|hold| hold.tolerance).filter(|_| !is_piloted),
        }
    }

    /// The path of one of a joint's signals.
    pub fn signal(&self, joint: &JointInfo, name: &str) -> String {
        format!("{}/joints/{}/{name}", self.name, joint.name)
    }
}

impl JointInfo {
    /// Whether a run simulates its drive under a controller.
    pub fn is_servo(&self) -> bool {
        self.drive.as_ref().is_some_and(|drive| drive.controller.is_some())
    }

    fn new(world: &World, link: usize) -> Self {
        let joint = &world.links[link].joint;
        let role = match (joint.mimic, joint.drive.actuated) {
            (Some(_), _) => Role::Mimic,
            (None, true) => Role::Actuated,
            (None, false) => Role::Passive,
        };
        // Files give mimic joints their source's limits, or none that make sense, so only the source's count.
        let limits = if role == Role::Mimic { Default::default() } else { joint.limits };
        let has_bearing = role == Role::Passive && joint.drive.bearing != Default::default();
        let has_fault = world.faults.iter().any(|fault| fault.link == link);
        let yields = world.effort_law(link).is_some_and(|law| law.yields())
            && joint.drive.pid().is_some_and(|pid| pid.kp == 0.0);
        let usual = if joint.kind == JointKind::Prismatic { 0.05 } else { 5f64.to_radians() };
        Self {
            name: joint.name.clone(),
            travel: if joint.kind == JointKind::Prismatic { Travel::Prismatic } else { Travel::Revolute },
            role,
            axis: joint.axis.to_array(),
            position_limits: limits.position,
            speed_limit: limits.speed,
            acceleration_limit: limits.acceleration,
            effort_limit: limits.effort.filter(|_| role == Role::Actuated),
            drive: (world.has_motor_side(link) || has_bearing).then(|| joint.drive.clone()),
            has_fault,
            grips: joint.grips,
            tolerance: match joint.drive.controller {
                _ if joint.grips => None,
                Some(own) => own.tolerance.or((joint.drive.has_loop() && !yields).then_some(usual)),
                None => (has_fault && role == Role::Actuated).then_some(usual),
            },
            is_under_law: world
                .motion_law(link)
                .filter(|law| !law.gives_way_to_force())
                .or(world.effort_law(link))
                .is_some(),
        }
    }
}

impl ReactionAxes {
    /// The last part of the paths of the reactions in these axes.
    pub fn signal(self) -> &'static str {
        if self == Self::World { "world_reaction" } else { "reaction" }
    }
}
