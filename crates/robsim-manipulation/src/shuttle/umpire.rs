//! Watches how near the arms and their loads come to other things, and counts what they hit.

use std::sync::Arc;

use robsim_motion::{Keep, Linkage, Space};
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use super::figures::READY_TO_LATCH;
use super::{Trainer, TrainerSignals};
use crate::Sight;

/// A link of an arm or a payload, and the signals of what it presses on hardest and how deep.
#[derive(Clone, Copy)]
pub struct Touch {
    pub body: usize,
    pub other: Signal,
    pub depth: Signal,
}

#[derive(Clone)]
pub struct Umpire {
    trainer: Arc<Trainer>,
    signals: Arc<TrainerSignals>,
    sight: Sight,
    touches: Vec<Touch>,
    step: Time,
    last_touch: Option<Time>,
}

impl Umpire {
    /// The clearance is no greater than this.
    const FAR: f64 = 3.0;
    const PERIOD: Time = Time(200_000_000);
    /// A touch that ends for less than this goes on.
    const BOUNCE: Time = Time(1_000_000_000);

    pub fn new(
        trainer: &Arc<Trainer>,
        signals: &TrainerSignals,
        (sight, touches): (Sight, Vec<Touch>),
        step: Time,
    ) -> Self {
        Self { trainer: trainer.clone(), signals: Arc::new(signals.clone()), sight, touches, step, last_touch: None }
    }

    fn is_guide(&self, body: usize) -> bool {
        self.trainer.payloads.iter().any(|own| own.berth.as_ref().is_some_and(|own| own.body == body))
    }

    /// The two bodies, unless it is a payload that slides along its guides.
    fn hit(&self, touch: &Touch, row: &[f64]) -> Option<[usize; 2]> {
        let other = (row[touch.other.start] >= 0.0).then(|| row[touch.other.start] as usize)?;
        let is_payload = self.trainer.payloads.iter().any(|own| own.body == touch.body);
        let is_guided = is_payload && self.is_guide(other) && row[touch.depth.start] < READY_TO_LATCH[0];
        (!is_guided).then_some([touch.body, other])
    }

    /// With the two bodies. What is meant to be near is left out: the shoulder, the hand at a payload, and the guides.
    fn clearance(&self, index: usize, row: &[f64]) -> Option<(f64, [usize; 2])> {
        let (cell, arm, payloads) = (&self.sight.cell, &self.trainer.arms[index], &self.trainer.payloads);
        let is_held = |own: &usize| row[self.signals.payloads[*own].held.start] == index as f64 + 1.0;
        let situation =
            self.sight.situation(row, (0..payloads.len()).find(is_held).map(|own| (payloads[own].body, arm.tool)));
        let joints = arm.model.joint_links();
        let q = Linkage::new(&cell.links, &situation.q, &joints).select(&cell.links, &situation.q);
        let [first, boom, hand, last] =
            [joints[0], joints[joints.len() - 5], joints[joints.len() - 3], arm.tool].map(|own| cell.body_of_link(own));
        let is_meant = |[own, other]: [usize; 2]| {
            let is_at_payload = (hand..=last).contains(&own) && payloads.iter().any(|own| own.body == other);
            self.is_guide(own)
                || (first..boom).contains(&own)
                || is_at_payload
                || [own, other].iter().all(|own| (first..=last).contains(own))
        };
        let gaps = Space::new(cell, &situation, &joints, Keep::default(), &[]).probe().gaps(&q, Self::FAR);
        gaps.into_iter()
            .filter(|&(_, [a, b])| !is_meant([a, b]) && !is_meant([b, a]))
            .min_by(|a, b| a.0.total_cmp(&b.0))
    }
}

impl Block for Umpire {
    fn name(&self) -> &str {
        "the trainer's umpire"
    }

    fn ports(&self) -> Ports {
        let held = self.signals.payloads.iter().map(|own| own.held);
        Ports {
            inputs: self.sight.signals().into_iter().chain(held).collect(),
            glances: self.touches.iter().flat_map(|own| [own.other, own.depth]).collect(),
            outputs: self.signals.clearance.into_iter().chain([self.signals.contacts]).collect(),
            ..Ports::default()
        }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let hit = self.touches.iter().find_map(|own| self.hit(own, row)).filter(|_| now > Time::ZERO);
        if hit.is_some() {
            row[self.signals.contacts.start] +=
                f64::from(self.last_touch.replace(now).is_none_or(|own| now > own + Self::BOUNCE));
        }
        if hit.is_some() || now.0.is_multiple_of(Self::PERIOD.rounded_up_to(self.step).0) {
            let gaps = (0..self.trainer.arms.len()).filter_map(|own| self.clearance(own, row));
            let least = hit.map(|own| (0.0, own)).or_else(|| gaps.min_by(|a, b| a.0.total_cmp(&b.0)));
            row[self.signals.clearance[0].start] = least.map_or(Self::FAR, |own| own.0.max(0.0));
            self.signals.clearance[1].write(row, &least.map_or([-1.0; 2], |own| own.1.map(|own| own as f64)));
        }
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
