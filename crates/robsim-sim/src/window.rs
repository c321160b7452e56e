//! Stretches of time, and a signal that tells when they are.

use robsim_base::Real;

use crate::{Block, Ports, Schedule, Signal, Stop, Time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub from: Time,
    pub until: Option<Time>,
}

impl Window {
    pub fn contains(&self, time: Time) -> bool {
        self.from <= time && self.until.is_none_or(|until| time < until)
    }
}

/// Writes 1 within any of its windows, and else 0.
#[derive(Clone)]
pub struct Switch {
    pub windows: Vec<Window>,
    pub output: Signal,
}

impl<T: Real> Block<T> for Switch {
    fn name(&self) -> &str {
        "a fault's schedule"
    }

    fn ports(&self) -> Ports {
        Ports { outputs: vec![self.output], ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        row[self.output.start] = T::of(self.windows.iter().any(|window| window.contains(now)).into());
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
