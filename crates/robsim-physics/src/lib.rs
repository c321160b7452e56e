//! The plant: everything that exchanges power, integrated together. Start reading at [`Plant`].
//!
//! **Invariant:** this crate knows no signal, task or file. The plant is written over the number type, and each lane
//! gives the bits that `f64` gives. A [`Scene`] is for one lane. Once warm, a step allocates nothing.

mod actuator;
mod drive;
mod efforts;
mod modes;
mod plant;
mod scene;
mod solver;
mod stiffness;

pub use actuator::Command;
pub use drive::{Chain, DriveInput, DriveState, Reading, Thermal, Train, Winding, steady_slope};
pub use modes::{Give, Structure};
pub use plant::{Axis, Coupling, EffortLimits, Mover, Plant, PlantState, PlantWorkspace, Settings, Variable};
pub use scene::{
    Body, BodyContact, Bolt, BoltState, Contact, Driver, Loose, Outcome, Scene, SceneState, SceneWorkspace, Seat, Tie,
    USUAL_FRICTION, USUAL_RELAXATION, USUAL_STIFFNESS,
};
