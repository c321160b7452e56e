//! What a step of a task can ask for. A joint is named by the link that it carries.

use std::ops::Range;

use robsim_base::{Mat3, Vec3};
use robsim_motion::{Ends, Profile, RateProfile};

/// One robot among the links of a world.
#[derive(Clone, Debug)]
pub struct Arm {
    pub name: String,
    /// The first is its base.
    pub links: Range<usize>,
    pub tool: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Pace {
    pub time: f64,
    pub profile: Profile,
    /// How long the step goes on after the motion.
    pub rest: f64,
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
}

#[derive(Clone, Copy, Debug)]
pub struct ToolGoal {
    pub goal: Goal,
    /// What is left out stays as it is.
    pub position: Option<Vec3>,
    pub rotation: Option<Mat3>,
    /// The way to `rotation` as a rotation vector, where that is not the shortest.
    pub long_turn: Option<Vec3>,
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
    MoveJoints {
        goal: Goal,
        values: Vec<(usize, f64)>,
        pace: Pace,
    },
    /// With `steer_orientation` not stated, an arm of six joints or more steers it, and so does any that is given one.
    MoveTool {
        goal: ToolGoal,
        axes: Axes,
        steer_orientation: Option<bool>,
        pace: Pace,
    },
    JointRates {
        rates: Vec<(usize, RateProfile)>,
        time: f64,
    },
    ToolRates {
        rates: [RateProfile; 6],
        axes: Axes,
        steer_orientation: Option<bool>,
        time: f64,
    },
    Follow {
        samples: Samples,
        ends: Ends,
    },
    Wait {
        time: f64,
    },
    /// Switches a job of the arm's gripper on or off, and then waits. Jobs are numbered by whoever does them.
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
