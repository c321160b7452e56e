//! Wheeled vehicles, their sensors and arenas, and four levels of autonomy after NIST's MOAST. Start reading at [`Vehicle`].
//!
//! ```text
//! section ⇄ radio ⇄ vehicle ⇄ mobility ⇄ primitive → servo → plant → sensors → primitive
//! ```
//!
//! **Invariant:** this crate knows no file and no plant: its blocks meet those at signals. Only the vehicle's own
//! mechanics, its sensors, the radio, the scores and the judge of a command see the [`Field`] or a true pose. No node
//! does.

pub mod arena;
mod field;
mod globe;
pub mod hierarchy;
pub mod knowledge;
mod patrol;
mod pilot;
mod plane;
pub mod score;
pub mod sensors;
mod vehicle;

use std::any::Any;
use std::sync::Arc;

pub use field::{Fan, Field, Mover, Tag};
pub use globe::Globe;
pub use patrol::{Patrol, Patroller};
pub use pilot::{Destination, Pilot, Piloting, Sightings};
pub use plane::{Grid, Spot, Stance, wrapped};
pub use vehicle::{
    Battery, Chassis, Glide, Head, HeadJoint, JointPorts, Mount, Physics, Servo, Shadow, StartPose, Steer, Steering,
    Vehicle, VehicleSignals, Wheel,
};

/// A vehicle in a simulation. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Unit {
    pub name: Arc<str>,
    pub vehicle: Arc<Vehicle>,
    pub signals: Arc<VehicleSignals>,
    /// Where it is at first, which it knows.
    pub start: robsim_base::Pose,
}

/// Tells `block`, if it is one that looks around, that vehicles have come or gone.
pub fn adopt(block: &mut dyn Any, field: &Arc<Field>, units: &[Unit]) {
    if let Some(own) = block.downcast_mut::<sensors::Sensor>() {
        own.field = field.clone();
    } else if let Some(own) = block.downcast_mut::<Glide>() {
        own.field = field.clone();
    } else if let Some(own) = block.downcast_mut::<score::Umpire>() {
        own.watch(units);
    }
}

/// The parts of a block that all here have alike. It needs the fields `name` and `period`.
macro_rules! periodic {
    () => {
        fn name(&self) -> &str {
            &self.name
        }

        fn schedule(&self) -> robsim_sim::Schedule {
            robsim_sim::Schedule::Periodic(self.period)
        }

        fn duplicate(&self) -> Box<dyn robsim_sim::Block> {
            Box::new(self.clone())
        }
    };
}
pub(crate) use periodic;

/// The whole steps that come nearest to so many seconds, and one at least.
pub fn every(seconds: f64, step: robsim_sim::Time) -> robsim_sim::Time {
    robsim_sim::Time::from_seconds(seconds).in_steps(step)
}
