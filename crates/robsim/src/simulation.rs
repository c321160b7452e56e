//! A scenario under a program's control.

use robsim_scenario::EffortLimits;

use crate::error::bad;
use crate::{Error, Result, Scenario, signals};

/// A clone is a complete snapshot: it goes on exactly as the original would.
#[derive(Clone)]
pub struct Simulation(robsim_scenario::Simulation);

impl Simulation {
    /// At time zero.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        let inner = robsim_scenario::Simulation::new(&scenario.inner, EffortLimits::Apply).map_err(bad)?;
        inner.status().map_err(Error::stopped)?;
        Ok(Self(inner))
    }

    /// Takes `steps` steps. Past the end of the task the joints hold still. After an error it stays stopped.
    pub fn step(&mut self, steps: u64) -> Result<()> {
        (0..steps).try_for_each(|_| self.0.tick()).map_err(Error::stopped)
    }

    pub fn time(&self) -> f64 {
        self.0.now().seconds()
    }

    /// The length of the scenario's own run.
    pub fn duration(&self) -> f64 {
        self.0.scenario().duration.seconds()
    }

    pub fn paths(&self) -> Vec<&str> {
        signals::paths(self.0.scenario().signals())
    }

    /// The present value of a signal, or of one part of it.
    pub fn get(&self, path: &str) -> Result<Vec<f64>> {
        self.0.status().map_err(Error::stopped)?;
        signals::read(self.0.scenario().signals(), path, self.0.row())
    }

    /// Sets a signal that nothing else drives: a command of a joint that the task leaves alone, or an outside force
    /// with no times. The value holds until it is set again, but a commanded position and velocity move on at the
    /// commanded rates.
    pub fn set(&mut self, path: &str, values: &[f64]) -> Result<()> {
        self.0.write(path, values).map_err(bad)?;
        self.0.status().map_err(Error::stopped)
    }
}
