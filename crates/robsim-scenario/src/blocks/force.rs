//! An outside force that is switched on and off.

use robsim_base::Real;
use robsim_dynamics::Wrench;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use crate::Force;

#[derive(Clone)]
pub(crate) struct TimedForce {
    pub force: Force,
    pub signals: [Signal; 2],
}

impl TimedForce {
    pub fn write<T: Real>([force, torque]: [Signal; 2], wrench: Wrench, row: &mut [T]) {
        force.write(row, &wrench.force.to_array().map(T::of));
        torque.write(row, &wrench.torque.to_array().map(T::of));
    }
}

impl<T: Real> Block<T> for TimedForce {
    fn name(&self) -> &str {
        "the force's schedule"
    }

    fn ports(&self) -> Ports {
        Ports { outputs: self.signals.into(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        Self::write(self.signals, self.force.wrench_at(now), row);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
