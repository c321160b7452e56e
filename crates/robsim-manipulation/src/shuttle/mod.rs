//! The Shuttle arm's control system, as its operator meets it. `docs/trainer.md` describes it, and names what is unconfirmed.
//!
//! ```text
//! switches, items → computer → servo → joint commands
//!                      ↕
//!        end effector, latches → grips
//! ```
//!
//! Poses are in the vehicle's structural frame: x aft, y to starboard, z up. Only `frames` knows those of the displays.

mod alarms;
mod autopilot;
mod computer;
mod effector;
mod figures;
mod frames;
mod items;
mod latches;
mod servo;
mod signals;
mod umpire;

use std::sync::Arc;

use robsim_base::Pose;
use robsim_model::Link;

use crate::laws::ArmModel;
pub use computer::Computer;
pub use figures::{Figures, INCH, SRMS, SSRMS};
pub use frames::pose_of_display;
pub use signals::{ArmPorts, PayloadPorts, TrainerPorts, TrainerSignals};
pub use umpire::{Touch, Umpire};

#[derive(Clone, Debug)]
pub struct Trainer {
    /// The robot that carries the arms, and its pose in their models.
    pub vehicle: usize,
    pub x_model_vehicle: Pose,
    pub arms: Vec<TrainedArm>,
    /// The first has the ID 1.
    pub payloads: Vec<Payload>,
    /// Each with its number.
    pub sequences: Vec<(usize, Vec<Point>)>,
    /// The world at time zero, with the soft stops for limits.
    pub links: Arc<[Link]>,
    pub start: Arc<[f64]>,
}

#[derive(Clone, Debug)]
pub struct TrainedArm {
    pub name: String,
    pub robot: usize,
    /// Among the world's links.
    pub tool: usize,
    pub model: Arc<ArmModel>,
    pub figures: &'static Figures,
}

#[derive(Clone, Debug)]
pub struct Payload {
    pub name: String,
    pub body: usize,
    /// In its own frame: where the end effector is when it holds each fixture, and its point of resolution.
    pub fixtures: Vec<Pose>,
    pub resolution: Pose,
    pub berth: Option<Berth>,
}

#[derive(Clone, Debug)]
pub struct Berth {
    /// Of the payload when it is in place.
    pub pose: Pose,
    /// The body that has its guides.
    pub body: usize,
    /// In the payload's frame.
    pub trunnions: Vec<robsim_base::Vec3>,
    pub starts_latched: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Point {
    pub pose: Pose,
    /// Else it flies by.
    pub pauses: bool,
}

impl Trainer {
    /// Each a payload and one of its fixtures. Signals count them from 1.
    fn fixtures(&self) -> impl Iterator<Item = (usize, &Pose)> {
        self.payloads.iter().enumerate().flat_map(|(index, own)| own.fixtures.iter().map(move |each| (index, each)))
    }
}
