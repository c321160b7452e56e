//! A sensor: a true signal, sampled, with bias and noise added, rounded, and delayed.

use std::any::Any;

use robsim_base::{Real, Rng};

use crate::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit, Window};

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

#[derive(Clone, Debug, PartialEq)]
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
    /// One for each lane, whose noise and bias are its own.
    sources: Vec<(Rng, Flaws)>,
    /// The samples that are on their way, in a ring.
    line: Vec<T>,
    /// Whether it gives out its delayed reading before the other blocks run, which breaks an algebraic loop.
    is_early: bool,
    now: Time,
}

impl<T: Real> Sensor<T> {
    pub fn new([input, output]: [Signal; 2], flaws: Flaws, step: Time, streams: Vec<Rng>) -> Self {
        let line = vec![T::zero(); (flaws.delay.0 / flaws.period.0 + 2) as usize * input.width];
        let sources = streams.into_iter().map(|own| (own, flaws.clone())).collect();
        Self { input, output, flaws, step, sources, line, is_early: false, now: Time::ZERO }
    }

    /// Nothing but a delay, of a signal that changes each `period`.
    pub fn delay(signals: [Signal; 2], [period, delay]: [Time; 2], step: Time) -> Self {
        let [noise, bias, resolution] = [(); 3].map(|()| vec![0.0; signals[0].width]);
        Self::new(
            signals,
            Flaws { noise, bias, resolution, period, delay, faults: Vec::new() },
            step,
            vec![Rng::new(0, ""); T::LANES],
        )
    }

    /// With a delay, those who read it at time zero then get nothing yet.
    pub fn early(self) -> Self {
        Self { is_early: self.flaws.delay > Time::ZERO, ..self }
    }

    fn give_out(&self, now: Time, row: &mut [T]) {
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
    }

    /// Where the last sample at or before `time` starts in the line.
    fn place(&self, time: Time) -> usize {
        (time.0 / self.flaws.period.0) as usize * self.input.width % self.line.len()
    }

    fn sample(&mut self, now: Time, row: &[T]) {
        let (place, Flaws { resolution, faults, .. }) = (self.place(now), &self.flaws);
        let noisy = faults.iter().find_map(|(window, fault)| match fault {
            SensorFault::Noisy(noise) if window.contains(now) => Some(noise),
            _ => None,
        });
        for (index, &truth) in row[self.input.range()].iter().enumerate() {
            let error = T::from_lanes(|lane| {
                let (stream, Flaws { noise, bias, .. }) = &mut self.sources[lane];
                bias[index] + noisy.unwrap_or(noise)[index] * stream.normal()
            });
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
        let [outputs, state_outputs] =
            [!self.is_early, self.is_early].map(|has| has.then_some(self.output).into_iter().collect());
        Ports { inputs: vec![self.input], outputs, state_outputs, ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn sampling(&self) -> Option<[Time; 2]> {
        Some([self.flaws.period, self.flaws.delay])
    }

    fn advance(&mut self, now: Time, _: &[T]) -> Result<(), Stop> {
        self.now = now;
        Ok(())
    }

    fn visit(&mut self, now: Time, visit: Visit<T>) {
        let Flaws { period, delay, .. } = self.flaws;
        for age in 0..delay.0.div_ceil(period.0) + u64::from(period > self.step) {
            let first = self.place(now - self.step - Time(age * period.0));
            for (own, place) in self.line[first..].iter_mut().zip(self.output.range()) {
                visit(StateName(place, "sample", Some(age as usize)), own);
            }
        }
    }

    fn publish(&mut self, row: &mut [T]) {
        if self.is_early {
            self.give_out(self.now, row);
        }
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        if now.0.is_multiple_of(self.flaws.period.0) {
            self.sample(now, row);
        }
        if !self.is_early || now == Time::ZERO {
            self.give_out(now, row);
        }
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        let Some(other) = (other as &dyn Any).downcast_ref::<Self>() else { return false };
        self.sources[lane] = other.sources[lane].clone();
        let [ours, theirs] =
            [&self.flaws, &other.flaws].map(|own| (&own.resolution, own.period, own.delay, &own.faults));
        ours == theirs
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
