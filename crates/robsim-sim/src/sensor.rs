//! A sensor: a true signal, sampled, with bias and noise added, rounded, and delayed.

use robsim_base::{Real, Rng};

use crate::{Block, Ports, Schedule, Signal, Stop, Time, Window};

/// Each list has a number for each component.
#[derive(Clone, Debug)]
pub struct Flaws {
    /// The standard deviation of a sample.
    pub noise: Vec<f64>,
    pub bias: Vec<f64>,
    /// Zero for none.
    pub resolution: Vec<f64>,
    /// Both are whole steps.
    pub period: Time,
    pub delay: Time,
    pub faults: Vec<(Window, SensorFault)>,
}

#[derive(Clone, Debug)]
pub enum SensorFault {
    /// At these values, or at what it last read.
    Stuck(Option<Vec<f64>>),
    /// With this noise in place of its own.
    Noisy(Vec<f64>),
}

#[derive(Clone)]
pub struct Sensor<T = f64> {
    input: Signal,
    output: Signal,
    flaws: Flaws,
    step: Time,
    /// One for each lane.
    streams: Vec<Rng>,
    /// The samples that are on their way, in a ring.
    line: Vec<T>,
}

impl<T: Real> Sensor<T> {
    pub fn new([input, output]: [Signal; 2], flaws: Flaws, step: Time, streams: Vec<Rng>) -> Self {
        let line = vec![T::zero(); (flaws.delay.0 / flaws.period.0 + 2) as usize * input.width];
        Self { input, output, flaws, step, streams, line }
    }

    /// Where the last sample at or before `time` starts in the line.
    fn place(&self, time: Time) -> usize {
        (time.0 / self.flaws.period.0) as usize * self.input.width % self.line.len()
    }

    fn sample(&mut self, now: Time, row: &[T]) {
        let (place, Flaws { noise, bias, resolution, faults, .. }) = (self.place(now), &self.flaws);
        let noisy = faults.iter().find_map(|(window, fault)| match fault {
            SensorFault::Noisy(noise) if window.contains(now) => Some(noise),
            _ => None,
        });
        for (index, &truth) in row[self.input.range()].iter().enumerate() {
            let error = T::from_lanes(|lane| bias[index] + noisy.unwrap_or(noise)[index] * self.streams[lane].normal());
            let grain = T::of(resolution[index]);
            self.line[place + index] = if resolution[index] > 0.0 {
                ((truth + error) / grain).round_ties_even() * grain
            } else {
                truth + error
            };
        }
    }
}

impl<T: Real> Block<T> for Sensor<T> {
    fn name(&self) -> &str {
        "the sensor"
    }

    fn ports(&self) -> Ports {
        Ports { inputs: vec![self.input], outputs: vec![self.output], ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        if now.0.is_multiple_of(self.flaws.period.0) {
            self.sample(now, row);
        }
        let stuck = self.flaws.faults.iter().find_map(|(window, fault)| match fault {
            SensorFault::Stuck(values) if window.contains(now) => Some(values),
            _ => None,
        });
        match stuck {
            Some(Some(values)) => {
                row[self.output.range()].iter_mut().zip(values).for_each(|(own, &value)| *own = T::of(value))
            }
            Some(None) if now > Time::ZERO => {}
            // Until the first sample is due, the sensor reads as if things had always been so.
            _ => self.output.write(row, &self.line[self.place(now - self.flaws.delay)..][..self.input.width]),
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
