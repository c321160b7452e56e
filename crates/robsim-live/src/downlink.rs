//! What the people see: the signals as they have come down the scenario's link.

use std::collections::VecDeque;

use robsim_scenario::{Scenario, Simulation};
use robsim_sim::{Excerpt, Radio, Signal, Time};

pub struct Downlink {
    /// `None` if it is too good to be noticed.
    radio: Option<Radio>,
    period: Time,
    /// The oldest is the one that is shown.
    rows: VecDeque<(Time, Vec<f32>)>,
    /// What never leaves the operator's side.
    local: Vec<Signal>,
    pub excerpt: Excerpt,
    /// The shortest time between frames.
    pub frame_period: Time,
}

impl Downlink {
    pub fn new(scenario: &Scenario) -> Self {
        let excerpt = Excerpt::new(scenario.signals());
        let shortest = Time(10_000_000).max(Time(2500 * excerpt.table().width() as u64));
        let is_flawed = |own: &&Radio| own.delay + own.jitter > Time::ZERO || own.loss > 0.0 || own.period > shortest;
        let radio = scenario.downlink().filter(is_flawed).cloned();
        let robots = scenario.manifest.teleoperation.iter().flat_map(|own| own.robots());
        let stems: Vec<String> =
            robots.flat_map(|own| [format!("{own}/controls/"), format!("{own}/predicted")]).collect();
        let local = excerpt.table().iter().filter(|info| stems.iter().any(|own| info.path.starts_with(own)));
        Self {
            period: radio.as_ref().map_or(shortest, |own| shortest.rounded_up_to(own.period)),
            radio,
            rows: VecDeque::new(),
            local: local.map(|own| own.signal()).collect(),
            frame_period: shortest,
            excerpt,
        }
    }

    /// How old what is shown can be, while the link is up.
    pub fn depth(&self) -> Time {
        self.radio.as_ref().map_or(Time::ZERO, |own| own.delay + own.jitter + self.period)
    }

    /// Follows each step.
    pub fn observe(&mut self, simulation: &Simulation) {
        let (now, is_first) = (simulation.now(), self.rows.is_empty());
        if simulation.status().is_err() && !is_first {
            return;
        }
        if self.radio.is_none() {
            self.rows.clear();
        }
        if self.radio.is_none() || is_first || now.0.is_multiple_of(self.period.0) {
            self.rows.push_back((now, self.excerpt.take(simulation.row()).iter().map(|&own| own as f32).collect()));
        }
        let Some(radio) = &self.radio else { return };
        let arrived = radio.newest(now).unwrap_or(Time::ZERO);
        while self.rows.get(1).is_some_and(|own| own.0 <= arrived) {
            self.rows.pop_front();
        }
        // These will never come.
        while self.rows.get(1).is_some_and(|own| own.0 + Time(radio.period.0 * radio.backlog() as u64) < now) {
            self.rows.remove(1);
        }
    }

    /// A run that is over has nothing to hide.
    pub fn frame(&mut self, simulation: &Simulation, is_over: bool) -> Option<Vec<u8>> {
        let (now, is_sound) = (simulation.now(), simulation.status().is_ok());
        let (time, row) = if is_over { self.rows.back() } else { self.rows.front() }?;
        let is_present = is_sound && (is_over || self.radio.is_none());
        let times = [now, if is_present { now } else { *time }].map(|own| own.seconds().to_le_bytes());
        let mut bytes = Vec::with_capacity(16 + 4 * row.len());
        bytes.extend(times.as_flattened());
        row.iter().for_each(|own| bytes.extend(own.to_le_bytes()));
        let (whole, present) = ([Signal { start: 0, width: row.len() }], self.excerpt.take(simulation.row()));
        for place in if is_present { &whole } else { &self.local[..] }.iter().flat_map(|own| own.range()) {
            bytes[16 + 4 * place..][..4].copy_from_slice(&(present[place] as f32).to_le_bytes());
        }
        Some(bytes)
    }
}
