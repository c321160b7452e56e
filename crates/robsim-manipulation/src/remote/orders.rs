//! What the task tells an arm's station, and its operator, as the numbers of two signals.

use robsim_base::{Pose, Quat, Vec3};

use crate::laws::tool_space::Six;

/// Who moves the arm in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    #[default]
    Automatic,
    Shared,
    Manual,
}

/// Vectors are in the world's axes.
#[derive(Clone, Copy, Debug)]
pub struct Orders {
    pub mode: Mode,
    /// Whether the task has just made the arm's offsets part of its plan.
    pub absorbs: bool,
    /// How many steps with a loop have begun.
    pub count: f64,
    /// The body that it holds, or zero.
    pub held: usize,
    /// The frame that is flown: the tool's or its load's. `None` is the tool's.
    pub subject: Option<Pose>,
    /// The axes of the goal.
    pub task_axes: Quat,
    /// Of the subject, from the loops of position and vision.
    pub twist: Six<f64>,
    /// Linear and angular. With zeros it does not give way.
    pub viscosity: [f64; 2],
    pub push: Vec3,
}

impl Default for Orders {
    fn default() -> Self {
        let (task_axes, push) = (Pose::identity().quaternion(), Vec3::zero());
        Self {
            mode: Mode::Manual,
            absorbs: false,
            count: 0.0,
            held: 0,
            subject: None,
            task_axes,
            twist: [0.0; 6],
            viscosity: [0.0; 2],
            push,
        }
    }
}

impl Orders {
    pub const WIDTH: usize = 27;

    pub(crate) fn write(&self, all: &mut [f64]) {
        let flags =
            [self.mode as u8 as f64, self.absorbs.into(), self.count, self.held as f64, self.subject.is_some().into()];
        let subject = self.subject.unwrap_or(Pose::identity());
        let numbers = flags.into_iter().chain(subject.position.to_array()).chain(subject.quaternion().to_array());
        let numbers = numbers
            .chain(self.task_axes.to_array())
            .chain(self.twist)
            .chain(self.viscosity)
            .chain(self.push.to_array());
        all.iter_mut().zip(numbers).for_each(|(place, own)| *place = own);
    }

    pub(super) fn read(all: &[f64]) -> Self {
        Self {
            mode: [Mode::Automatic, Mode::Shared, Mode::Manual][(all[0] as usize).min(2)],
            absorbs: all[1] > 0.0,
            count: all[2],
            held: all[3] as usize,
            subject: (all[4] > 0.0).then(|| Pose::from_slice(&all[5..])),
            task_axes: Quat::from_slice(&all[12..]),
            twist: std::array::from_fn(|own| all[16 + own]),
            viscosity: [all[22], all[23]],
            push: Vec3::from_slice(&all[24..]),
        }
    }
}

/// The parts of the signal that tells the operator what is wanted, by their places in it.
pub struct Guidance;

impl Guidance {
    /// The shift and the turn to the goal, in the base's axes.
    pub const ERROR: usize = 0;
    /// The greater of the two over its tolerance, or zero with no goal.
    pub const MISS: usize = 6;
    /// As the number of a [`Mode`].
    pub const MODE: usize = 7;
    /// 1 while the step ends only when the operator says so.
    pub const AWAITS: usize = 8;
    /// In the world, each a position and a quaternion: what is flown, and its goal.
    pub const SUBJECT: usize = 9;
    pub const GOAL: usize = 16;
    pub const WIDTH: usize = 23;
}
