//! How late the steps begin, and what each block costs.

use std::time::{Duration, Instant};

use robsim_scenario::Simulation;
use serde_json::{Value, json};

#[derive(Clone, Copy, Default)]
struct Cost {
    this_step: Duration,
    total: Duration,
    longest: Duration,
    overruns: u64,
}

pub struct Timing {
    /// How many steps were late by how many [`Timing::BIN`]s.
    lateness: Vec<u64>,
    latest: Duration,
    /// Steps that began when the next was due already.
    overruns: u64,
    ticks: u64,
    /// In the order in which the blocks run, and of so many steps.
    blocks: Vec<Cost>,
    costed: u32,
}

impl Timing {
    const BIN: Duration = Duration::from_micros(5);
    const BINS: usize = 4000;

    pub fn new() -> Self {
        let lateness = vec![0; Self::BINS];
        Self { lateness, latest: Duration::ZERO, overruns: 0, ticks: 0, blocks: Vec::new(), costed: 0 }
    }

    pub fn forget_blocks(&mut self, count: usize) {
        (self.blocks, self.costed) = (vec![Cost::default(); count], 0);
    }

    /// Takes a step that began at `start`, and for which there is `allowed`.
    pub fn tick(&mut self, simulation: &mut Simulation, mut start: Instant, [lateness, allowed]: [Duration; 2]) {
        self.lateness[((lateness.as_nanos() / Self::BIN.as_nanos()) as usize).min(Self::BINS - 1)] += 1;
        (self.latest, self.ticks, self.costed) = (self.latest.max(lateness), self.ticks + 1, self.costed + 1);
        self.overruns += u64::from(lateness > allowed);
        _ = simulation.tick_with(|block| {
            let before = std::mem::replace(&mut start, Instant::now());
            self.blocks.get_mut(block).into_iter().for_each(|own| own.this_step += start - before);
        });
        for own in &mut self.blocks {
            let time = std::mem::take(&mut own.this_step);
            (own.total, own.longest) = (own.total + time, own.longest.max(time));
            own.overruns += u64::from(time > allowed);
        }
    }

    /// No more than `1 - share` of the steps were later.
    fn percentile(&self, share: f64) -> Duration {
        let mut sum = 0;
        let reaches = |own: &u64| {
            sum += own;
            sum as f64 >= share * self.ticks as f64
        };
        let bin = self.lateness[..Self::BINS - 1].iter().position(reaches);
        bin.map_or(self.latest, |own| (Self::BIN * (own as u32 + 1)).min(self.latest))
    }

    pub fn describe(&self) -> Value {
        let lateness = [self.percentile(0.5), self.percentile(0.99), self.latest].map(|own| own.as_secs_f64());
        let cost =
            |own: &Cost| ((own.total / self.costed.max(1)).as_secs_f32(), own.longest.as_secs_f32(), own.overruns);
        let blocks: Vec<_> = self.blocks.iter().map(cost).collect();
        json!({"lateness": lateness, "overruns": self.overruns, "ticks": self.ticks, "blocks": blocks})
    }
}
