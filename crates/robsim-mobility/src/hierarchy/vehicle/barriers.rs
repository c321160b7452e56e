//! Where a vehicle has not got through. It keeps away for a while, as what held it up may move, and after three tries for good.

use robsim_sim::Time;

use crate::Spot;

/// Each with the time at which it may be tried again.
#[derive(Clone, Default)]
pub(super) struct Barriers(Vec<(Spot, Option<Time>)>);

impl Barriers {
    pub fn add(&mut self, at: Spot, now: Time) {
        const WHILE: Time = Time(15_000_000_000);
        let tries = self.0.iter().filter(|own| own.0.distance(at) < 0.5).count() + 1;
        self.0.push((at, (tries < 3).then(|| now + WHILE)));
    }

    pub fn in_force(&self, now: Time) -> impl Iterator<Item = Spot> {
        self.0.iter().filter(move |own| own.1.is_none_or(|own| now < own)).map(|own| own.0)
    }

    pub fn will_try_again(&self, now: Time) -> bool {
        self.0.iter().any(|own| own.1.is_some_and(|own| now < own))
    }
}
