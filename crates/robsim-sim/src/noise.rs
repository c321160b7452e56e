//! Process noise.

use std::any::Any;

use robsim_base::{Real, Rng};

use crate::{Block, Ports, Schedule, Signal, Stop, Time};

/// Normal values that each hold for a millisecond, or for a step if that is longer. Their density is the same either way.
#[derive(Clone)]
pub struct WhiteNoise {
    output: Signal,
    period: Time,
    /// One for each lane, with its deviation.
    streams: Vec<(Rng, f64)>,
}

impl WhiteNoise {
    /// `deviation` is that of the mean over a millisecond.
    pub fn new(output: Signal, deviation: f64, step: Time, streams: Vec<Rng>) -> Self {
        const HOLD: Time = Time(1_000_000);
        let period = HOLD.rounded_up_to(step);
        let deviation = deviation * (HOLD.seconds() / period.seconds()).sqrt();
        Self { output, period, streams: streams.into_iter().map(|own| (own, deviation)).collect() }
    }
}

impl<T: Real> Block<T> for WhiteNoise {
    fn name(&self) -> &str {
        "the noise"
    }

    fn ports(&self) -> Ports {
        Ports { outputs: vec![self.output], ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.period)
    }

    fn update(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        row[self.output.start] = T::from_lanes(|lane| self.streams[lane].1 * self.streams[lane].0.normal());
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        (other as &dyn Any).downcast_ref::<Self>().map(|own| self.streams[lane] = own.streams[lane].clone()).is_some()
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
