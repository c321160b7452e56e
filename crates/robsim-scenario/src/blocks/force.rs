//! An outside force that is switched on and off.

use robsim_dynamics::Wrench;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use crate::Force;

#[derive(Clone)]
pub(crate) struct TimedForce {
    pub force: Force,
    pub signals: [Signal; 2],
}

impl TimedForce {
    pub fn write([force, torque]: [Signal; 2], wrench: Wrench, row: &mut [f64]) {
        force.write(row, &wrench.force.to_array());
        torque.write(row, &wrench.torque.to_array());
    }
}

impl Block for TimedForce {
    fn name(&self) -> &str {
        "the force's schedule"
    }

    fn ports(&self) -> Ports {
        Ports { outputs: self.signals.into(), ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let acts = self.force.window.contains(now);
        Self::write(self.signals, if acts { self.force.load.wrench } else { Wrench::zero() }, row);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
