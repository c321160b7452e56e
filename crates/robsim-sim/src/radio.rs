//! A link that carries samples late, unevenly, and not always.

use robsim_base::Rng;

use crate::{Block, Ports, Schedule, Signal, Stop, Time};

/// One way of it. What becomes of each packet follows from its number alone.
#[derive(Clone, Debug)]
pub struct Radio {
    pub delay: Time,
    /// Each packet takes up to this much longer.
    pub jitter: Time,
    pub loss: f64,
    /// Between packets.
    pub period: Time,
    pub stream: Rng,
}

impl Radio {
    /// How long a packet stays good after it was due, or three periods if that is more.
    const PATIENCE: Time = Time(300_000_000);

    fn patience(&self) -> u64 {
        (self.jitter + Self::PATIENCE.max(Time(3 * self.period.0))).0 / self.period.0
    }

    /// When the newest packet that has arrived was sent, unless the link has been silent for too long.
    pub fn newest(&self, now: Time) -> Option<Time> {
        let due = now.0.checked_sub(self.delay.0)? / self.period.0;
        let has_arrived = |&packet: &u64| {
            let mut rng = self.stream.branch(packet);
            let late = (rng.between(0.0, 1.0) * self.jitter.0 as f64) as u64;
            rng.between(0.0, 1.0) >= self.loss && packet * self.period.0 + self.delay.0 + late <= now.0
        };
        (due.saturating_sub(self.patience())..=due).rev().find(has_arrived).map(|own| Time(own * self.period.0))
    }

    /// How many packets can be of use at one time.
    pub fn backlog(&self) -> usize {
        (self.delay.0 / self.period.0 + self.patience()) as usize + 3
    }
}

#[derive(Clone)]
pub struct Carrier {
    name: String,
    radio: Radio,
    step: Time,
    /// Each input with its output.
    signals: Vec<[Signal; 2]>,
    /// Those of the outputs that fall to zero when the link is silent. The others hold.
    perishable: Vec<Signal>,
    ring: Vec<f64>,
}

impl Carrier {
    pub fn new(name: String, (radio, step): (Radio, Time), signals: Vec<[Signal; 2]>, perishable: Vec<Signal>) -> Self {
        let ring = vec![0.0; radio.backlog() * signals.iter().map(|own| own[0].width).sum::<usize>()];
        Self { name, radio, step, signals, perishable, ring }
    }

    fn packet(&mut self, sent: Time) -> &mut [f64] {
        let (count, number) = (self.radio.backlog(), (sent.0 / self.radio.period.0) as usize);
        let width = self.ring.len() / count;
        &mut self.ring[number % count * width..][..width]
    }
}

impl Block for Carrier {
    fn name(&self) -> &str {
        &self.name
    }

    /// It takes what it sends as that stands, so a loop through a link with no delay is no algebraic loop.
    fn ports(&self) -> Ports {
        let (glances, outputs) = self.signals.iter().map(|&own| <(Signal, Signal)>::from(own)).unzip();
        Ports { glances, outputs, ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn sampling(&self) -> Option<[Time; 2]> {
        Some([self.radio.period, self.radio.delay])
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let signals = std::mem::take(&mut self.signals);
        let places = |side: usize| signals.iter().flat_map(move |own| own[side].range());
        if now.0.is_multiple_of(self.radio.period.0) {
            self.packet(now).iter_mut().zip(places(0)).for_each(|(own, place)| *own = row[place]);
        }
        match self.radio.newest(now) {
            Some(sent) => self.packet(sent).iter().zip(places(1)).for_each(|(own, place)| row[place] = *own),
            None => self.perishable.iter().for_each(|own| row[own.range()].fill(0.0)),
        }
        self.signals = signals;
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
