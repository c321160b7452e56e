//! Teleoperation. `docs/teleoperation.md` describes it.
//!
//! ```text
//! operator → controls → uplink → received → station ← orders ← task
//!     ↑                                         ↓                ↓
//!     └──── downlink ←──────────────── commands, guidance ←──────┘
//! ```
//!
//! The [`Station`] sits between the task and the joints, and adds the operator's rates and those of the loops.

mod controls;
mod lookout;
mod operator;
mod orders;
mod predictor;
pub(crate) mod singularity;
mod station;

use std::sync::Arc;

use robsim_sim::Signal;

use crate::CommandSignals;
use crate::laws::ArmModel;
pub use controls::{ControlSignals, Frames, RATES};
pub use lookout::{Lookout, WarningSignals};
pub use operator::{ModelledOperator, OperatorTraits};
pub use orders::{Guidance, Mode, Orders};
pub use predictor::Predictor;
pub use station::Station;

/// The seconds in which a tool takes up a new rate.
const LAG: f64 = 0.08;

/// One arm that an operator can fly.
#[derive(Clone, Debug)]
pub struct RemoteArm {
    pub name: String,
    pub robot: usize,
    pub model: Arc<ArmModel>,
    pub steers_orientation: bool,
    /// Of the tool, for a control at its stop: linear and angular.
    pub speeds: [f64; 2],
    /// One for each of the model's.
    pub joints: Vec<RemoteJoint>,
    /// As the operator sets them, and as they arrive.
    pub controls: [ControlSignals; 2],
    pub frames: Frames,
    /// The reading of its force sensor, the outside force that is made of it, and the strain.
    pub force: Option<[Signal; 3]>,
    /// The time in which a force is let off, and the stiffness of its hold, linear and angular.
    pub calm: f64,
    pub stiffness: [f64; 2],
    pub orders: Signal,
    /// As the task gives it, and as it has arrived.
    pub guidance: [Signal; 2],
    /// How far each joint is from the task's plan.
    pub offsets: Signal,
}

#[derive(Clone, Copy, Debug)]
pub struct RemoteJoint {
    /// What the task says, and what is made of it. For a joint that is not flown they are the same.
    pub planned: CommandSignals,
    pub command: CommandSignals,
    pub speed: f64,
    pub acceleration: f64,
}
