//! The clock, the signals, the blocks that meet at them, and recordings. Start reading at [`Block`].
//!
//! **Invariant:** this crate knows no robot. It never reads the wall clock, and the order in which blocks run follows
//! from their wiring and their order of adding alone.

mod block;
mod clock;
mod excerpt;
mod foreign;
mod lanes;
mod linear;
mod linearize;
mod noise;
mod order;
mod radio;
pub mod recording;
mod scheduler;
mod sensor;
mod signals;
mod window;

pub use block::{Block, Ports, Schedule, StateName, Stop, Visit};
pub use clock::Time;
pub use excerpt::Excerpt;
pub use foreign::{Foreign, ForeignBlock, Update, name_in, title};
pub use lanes::{Crowd, take_lane};
pub use linear::{LinearBlock, LinearLaw};
pub use linearize::{LinearModel, Probing, Read, Tap};
pub use noise::WhiteNoise;
pub use radio::{Carrier, Radio};
pub use scheduler::Scheduler;
pub use sensor::{Flaws, Sensor, SensorFault};
pub use signals::{Channel, Component, Missing, Shape, Signal, SignalInfo, SignalTable, matches, pose_in};
pub use window::{Switch, Window};
