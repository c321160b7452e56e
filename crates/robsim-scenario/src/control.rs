//! What a scenario says of control beyond the joints' own controllers: laws of whole arms, estimators, and the user's
//! own blocks.

use std::sync::Arc;

use robsim_manipulation::estimators::JointDesign;
use robsim_manipulation::laws::{ArmModel, EffortLaw, MotionLaw, Yielding};
use robsim_manipulation::remote::OperatorTraits;
use robsim_sim::{Foreign, LinearLaw, Radio, Schedule, Signal, Time};

use crate::World;
use crate::contact::Gripper;

#[derive(Clone, Debug)]
pub(crate) struct ArmLaw {
    pub robot: usize,
    pub kind: LawKind,
    pub model: Arc<ArmModel>,
    pub period: Time,
    /// Its force sensor, among the world's.
    pub sensor: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum LawKind {
    Effort(Arc<EffortLaw>),
    /// A block of the user's own gives the efforts.
    External,
    Motion(Arc<MotionLaw>),
}

#[derive(Clone, Debug)]
pub(crate) struct Estimator {
    pub robot: usize,
    /// Of the joints that it estimates: the link, and the variances of its effort and of its load's change in a step.
    pub joints: Vec<(usize, [f64; 2])>,
    /// Among the world's.
    pub sensors: Vec<usize>,
    /// Whether the laws take their feedback from it.
    pub is_in_loop: bool,
    pub kind: EstimatorKind,
}

#[derive(Clone, Debug)]
pub(crate) enum EstimatorKind {
    /// It is designed once the scenario can be linearised.
    Joint(Option<Arc<JointDesign>>),
    Arm(Arc<ArmModel>),
}

#[derive(Clone, Debug)]
pub(crate) struct Teleoperation {
    pub arms: Vec<FlownArm>,
    /// The robots that are flown on their thrusters, or driven.
    pub flyers: Vec<usize>,
    pub speeds: [f64; 2],
    /// The rate of turn of a free flyer.
    pub turn_rate: f64,
    /// Up and down.
    pub radios: [Radio; 2],
    pub operator: Option<OperatorTraits>,
    pub relieves: bool,
}

impl Teleoperation {
    /// How long a step may steer with nobody there to give up.
    pub fn patience(&self) -> Time {
        Time::from_seconds(120.0 + 30.0 * (self.radios[0].delay + self.radios[1].delay).seconds())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FlownArm {
    pub robot: usize,
    pub model: Arc<ArmModel>,
    pub steers_orientation: bool,
    /// Among the world's.
    pub sensor: Option<usize>,
    pub camera: Option<usize>,
}

#[derive(Clone, Debug)]
pub(crate) enum OwnBlock {
    /// With its output, and if that is delayed, the delay and the signal before it.
    Linear(LinearLaw, Signal, Option<(Time, Signal)>),
    /// With its inputs, its outputs and its schedule.
    Foreign(Foreign, [Vec<Signal>; 2], Schedule),
}

impl OwnBlock {
    pub fn inputs(&self) -> Vec<Signal> {
        match self {
            Self::Linear(law, ..) => law.inputs.iter().map(|own| own.0).collect(),
            Self::Foreign(_, [inputs, _], _) => inputs.clone(),
        }
    }

    pub fn outputs(&self) -> &[Signal] {
        match self {
            Self::Linear(_, output, _) => std::slice::from_ref(output),
            Self::Foreign(_, [_, outputs], _) => outputs,
        }
    }
}

impl ArmLaw {
    pub fn drives(&self, link: usize) -> bool {
        self.model.joints.iter().any(|joint| joint.link == link && joint.is_driven)
    }

    /// Whether sizing has it too: without it, the tool would be driven into what it touches.
    pub fn gives_way_to_force(&self) -> bool {
        self.sensor.is_some() && matches!(self.kind, LawKind::Motion(_))
    }

    /// Whether it lets the joints be pushed from their commands.
    pub fn yields(&self) -> bool {
        match &self.kind {
            LawKind::Effort(law) => {
                matches!(**law, EffortLaw::Gravity)
                    || matches!(**law, EffortLaw::Tool(own) if !matches!(own.yielding, Yielding::No))
            }
            _ => false,
        }
    }
}

impl World {
    /// The time in which a loop on `sensor` lets a force off, where it samples each `period`.
    pub(crate) fn calm(&self, sensor: usize, period: Time) -> f64 {
        /// Over the loop's delay. Below 2/π the loop is unstable.
        const CALM: f64 = 3.0;
        let flaws = &self.sensors[sensor].flaws;
        CALM * (flaws.delay.seconds() + 0.5 * flaws.period.seconds() + period.seconds())
    }

    /// Of what the tool of `robot` holds or touches, linear and angular, for a part that is so long.
    pub(crate) fn hold_stiffness(&self, robot: usize, length: f64) -> [f64; 2] {
        match self.robots[robot].gripper {
            Gripper::Latch { stiffness: Some(own), .. } => own,
            _ => [2.0, 2.0 * length * length]
                .map(|own| own * self.touching.usual.stiffness.unwrap_or(robsim_physics::USUAL_STIFFNESS)),
        }
    }

    pub(crate) fn effort_law(&self, link: usize) -> Option<&ArmLaw> {
        self.laws.iter().find(|law| !matches!(law.kind, LawKind::Motion(_)) && law.drives(link))
    }

    pub(crate) fn motion_law(&self, link: usize) -> Option<&ArmLaw> {
        self.laws.iter().find(|law| matches!(law.kind, LawKind::Motion(_)) && law.drives(link))
    }

    /// The law that gives way in the `insert` steps of `robot`, with the time in which it lets a force off.
    pub(crate) fn insertion_law(&self, robot: usize) -> Option<(&ArmLaw, f64)> {
        let calm = |law: &ArmLaw| if let LawKind::Motion(own) = &law.kind { own.calm } else { None };
        self.laws.iter().filter(|law| law.robot == robot).find_map(|law| Some((law, calm(law)?)))
    }

    pub(crate) fn estimator(&self, link: usize) -> Option<&Estimator> {
        self.estimators.iter().find(|own| own.joints.iter().any(|joint| joint.0 == link))
    }
}
