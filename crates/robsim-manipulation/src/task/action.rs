//! What a step of a task can ask for. A joint is named by the link that it carries.

use std::ops::Range;

use robsim_base::{Diagnostic, Mat3, Vec3};
use robsim_model::{JointKind, Link, chain_to_root};
use robsim_motion::{Aim, Ends, Pacing, Profile, RateProfile};

/// One robot among the links of a world.
#[derive(Clone, Debug)]
pub struct Arm {
    pub name: String,
    /// The first is its base.
    pub links: Range<usize>,
    pub tool: usize,
}

impl Arm {
    /// Its own joints that move its tool, from the base outwards.
    pub fn tool_joints(&self, links: &[Link]) -> Result<Vec<usize>, Diagnostic> {
        let mut joints = Vec::new();
        for link in chain_to_root(links, self.tool).take_while(|&own| own > self.links.start) {
            let source = links[link].joint.mimic.map_or(link, |mimic| mimic.source);
            let joint = &links[source].joint;
            if joint.kind == JointKind::Fixed || joint.internal.is_some() || joints.contains(&source) {
                continue;
            } else if !(joint.kind.has_one_axis() && joint.drive.actuated) {
                let cause = format!("joint `{}` has no actuator, so the tool cannot be steered", joint.name);
                return Err(Diagnostic::error(cause));
            }
            joints.insert(0, source);
        }
        if joints.is_empty() {
            let cause = format!("no joint of `{}` moves its tool `{}`", self.name, links[self.tool].name);
            return Err(Diagnostic::error(cause).remedy("name the link at the end of the arm as the robot's `tool`"));
        }
        Ok(joints)
    }

    /// Whether its base goes where no command says.
    pub(super) fn is_adrift(&self, links: &[Link]) -> bool {
        let mut carriers = chain_to_root(links, self.links.start).map(|own| &links[own].joint);
        carriers.any(|own| own.is_coordinate() && own.internal.is_none() && !own.is_commanded())
    }
}

/// What a gripper or a wrench does while it is on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Job {
    Grip {
        robot: usize,
        body: usize,
    },
    /// A negative rate tightens, up to the torque `limit`.
    Turn {
        robot: usize,
        bolt: usize,
        rate: f64,
        limit: f64,
    },
}

#[derive(Clone, Debug)]
pub enum Pace {
    /// The step goes on for `rest` after the motion.
    Timed { time: f64, profile: Profile, rest: f64 },
    /// With the limit of jerk of each joint that has one.
    Best(Pacing, Vec<(usize, f64)>),
}

impl Pace {
    /// For two moves as one, if they aim at the same.
    pub fn joined(&self, other: &Self) -> Option<Self> {
        let (Self::Best(own, jerks), Self::Best(theirs, more)) = (self, other) else { return None };
        (own == theirs).then(|| Self::Best(own.clone(), [&jerks[..], more].concat()))
    }

    /// Unless that is what the limits allow.
    pub fn time(&self) -> Option<f64> {
        match self {
            Self::Timed { time, rest, .. } => Some(time + rest),
            Self::Best(Pacing { aim: Aim::Fastest, .. }, _) => None,
            Self::Best(
                Pacing { aim: Aim::LeastEnergy(own) | Aim::LeastDisturbance(own) | Aim::Gentlest(own), .. },
                _,
            ) => Some(*own),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Goal {
    /// Values say where to end.
    To,
    /// Values say how far to go.
    By,
}

/// The frame that a tool's goal or rates are given in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axes {
    World,
    Base,
    Tool,
    /// That of this body, where it is when the step begins.
    On(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct ToolGoal {
    pub goal: Goal,
    pub axes: Axes,
    /// What is left out stays as it is.
    pub position: Option<Vec3>,
    pub rotation: Option<Mat3>,
    /// The way to `rotation` as a rotation vector, where that is not the shortest.
    pub long_turn: Option<Vec3>,
    pub free: [bool; 6],
    /// With this not stated, an arm of six joints or more steers its orientation, and so does any that is given one.
    pub steers: Option<bool>,
}

#[derive(Clone, Debug)]
pub enum Destination {
    Joints(Goal, Vec<(usize, f64)>),
    Tool(ToolGoal),
}

#[derive(Clone, Copy, Debug)]
pub struct Routing {
    pub clearance: f64,
    pub singularity_margin: f64,
    pub budget: usize,
}

#[derive(Clone, Copy, Debug)]
pub enum Way {
    /// Straight for the joints.
    Joints,
    /// Straight for the tool.
    Line,
    Planned(Routing),
}

/// How a move gives way, to put a part into a hole. All is in the tool's frame.
#[derive(Clone, Copy, Debug)]
pub struct Inserting {
    pub travel: Vec3,
    /// Of compliance. With none, it is the tip of what is held.
    pub center: Option<Vec3>,
    pub force: f64,
    /// Each linear and angular. With no viscosity, the stiffness of the hold gives one.
    pub viscosity: Option<[f64; 2]>,
    pub stiffness: [f64; 2],
}

#[derive(Clone, Debug)]
pub struct Move {
    /// Each with its robot. Only a planned move has several.
    pub legs: Vec<(usize, Destination)>,
    pub way: Way,
    pub pace: Pace,
    pub inserting: Option<Inserting>,
}

/// A step in which loops or the operator give the tool its rates.
#[derive(Clone, Debug)]
pub struct Steering {
    pub goal: Option<ToolGoal>,
    /// The camera whose target the goal is on.
    pub camera: Option<usize>,
    /// Whether the goal is for what the tool holds.
    pub is_of_load: bool,
    /// Each linear and angular: how near it must come, and how fast it may go.
    pub within: [f64; 2],
    pub speeds: Option<[f64; 2]>,
    /// With one, it gives way to force, and pushes with `push` in the axes of what is steered.
    pub viscosity: Option<[f64; 2]>,
    pub push: Vec3,
    pub time: Option<f64>,
}

/// Positions of some joints at some times.
#[derive(Clone, Debug)]
pub struct Samples {
    pub times: Vec<f64>,
    pub joints: Vec<usize>,
    pub columns: Vec<Vec<f64>>,
}

#[derive(Clone, Debug)]
pub enum Action {
    Move(Move),
    Steer(Steering),
    JointRates {
        rates: Vec<(usize, RateProfile)>,
        time: f64,
    },
    ToolRates {
        rates: [RateProfile; 6],
        axes: Axes,
        steers: Option<bool>,
        time: f64,
    },
    Follow {
        samples: Samples,
        ends: Ends,
    },
    Wait {
        time: f64,
    },
    /// Posts this entry of [`TaskSignals::letters`](super::TaskSignals), and waits for all its answers.
    Command(usize),
    /// Switches a job on or off, and then waits.
    Switch {
        job: usize,
        is_on: bool,
        time: f64,
    },
    /// Moves a gripper's joint. Its job is on from the end of a closing to the start of an opening.
    MoveJaws {
        job: usize,
        closes: bool,
        joint: usize,
        position: f64,
        time: f64,
    },
    /// Has a job on for a time.
    Work {
        job: usize,
        time: f64,
    },
}

impl Action {
    /// A job that is switched on or off at its start, and one at its end.
    pub fn switches(&self) -> [Option<(usize, bool)>; 2] {
        match *self {
            Self::Switch { job, is_on, .. } => [Some((job, is_on)), None],
            Self::Work { job, .. } => [Some((job, true)), Some((job, false))],
            Self::MoveJaws { job, closes: true, .. } => [None, Some((job, true))],
            Self::MoveJaws { job, .. } => [Some((job, false)), None],
            _ => [None; 2],
        }
    }

    pub fn as_move(&self) -> Option<&Move> {
        if let Self::Move(own) = self { Some(own) } else { None }
    }

    pub fn as_steering(&self) -> Option<&Steering> {
        if let Self::Steer(own) = self { Some(own) } else { None }
    }

    pub fn is_planned(&self) -> bool {
        self.as_move().is_some_and(|own| matches!(own.way, Way::Planned(_)))
    }

    /// Whether its motion depends on more than the commands: on where things truly are.
    pub fn looks(&self) -> bool {
        let is_on_body =
            |leg: &(usize, Destination)| matches!(leg.1, Destination::Tool(ToolGoal { axes: Axes::On(_), .. }));
        let looks = |own: &Move| {
            own.legs.iter().any(is_on_body) || own.inserting.is_some() || matches!(own.pace, Pace::Best(..))
        };
        self.is_planned() || self.as_move().is_some_and(looks)
    }
}
