//! The vehicle level's sensing of victims. Parts that are seen together, or again, make one. Looks that find nothing undo that.

use robsim_base::{Pose, Vec3};

use crate::Spot;
use crate::sensors::finds;

#[derive(Clone)]
struct Lead {
    /// The mean of so many parts.
    at: Vec3,
    parts: f64,
    /// The logarithm of the odds that it is real.
    evidence: f64,
}

#[derive(Clone, Default)]
pub(super) struct Leads(Vec<Lead>);

impl Leads {
    /// From this evidence on it is a victim for good.
    const SURE: f64 = 4.0;

    /// `values` are those of a victim sensor at `pose`.
    pub fn weigh(&mut self, values: &[f64], pose: &Pose, is_in_view: impl Fn(Spot) -> bool) {
        /// Parts of one body are no further apart.
        const BODY: f64 = 0.55;
        let mut seen = vec![0.0; self.0.len()];
        for at in finds(values).map(|own| *pose * own.1) {
            let away = |own: &Lead| Spot::below(own.at).distance(Spot::below(at));
            let nearest = (0..self.0.len())
                .filter(|&own| away(&self.0[own]) < BODY)
                .min_by(|&a, &b| away(&self.0[a]).total_cmp(&away(&self.0[b])));
            let index = nearest.unwrap_or(self.0.len());
            self.0.extend(nearest.is_none().then_some(Lead { at, parts: 0.0, evidence: 0.0 }));
            seen.resize(self.0.len(), 0.0);
            let lead = &mut self.0[index];
            (lead.at, lead.parts, seen[index]) =
                (lead.at + (at - lead.at) * (lead.parts + 1.0).recip(), lead.parts + 1.0, seen[index] + 1.0);
        }
        for (lead, parts) in self.0.iter_mut().zip(seen).filter(|own| own.0.evidence < Self::SURE) {
            // A false detection is one part, and seldom has company.
            lead.evidence += if parts > 0.0 {
                0.7 + 1.6 * (parts - 1.0)
            } else if is_in_view(Spot::below(lead.at)) {
                -0.7
            } else {
                -0.02
            };
        }
        self.0.retain(|own| own.evidence > -0.5);
    }

    /// Where it should look again.
    pub fn doubts(&self) -> impl Iterator<Item = Spot> {
        self.0.iter().filter(|own| (1.0..Self::SURE).contains(&own.evidence)).map(|own| Spot::below(own.at))
    }

    /// It gives how many victims there are.
    pub fn publish(&self, numbers: &mut [f64]) -> usize {
        let sure = self.0.iter().filter(|own| own.evidence >= Self::SURE);
        numbers.chunks_exact_mut(3).zip(sure).map(|(numbers, own)| own.at.write_to(numbers)).count()
    }
}
