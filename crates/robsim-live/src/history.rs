//! Snapshots to rewind from. Their number is fixed, so they lie ever further apart the older they are.

use robsim_base::Diagnostic;
use robsim_scenario::Simulation;
use robsim_sim::Time;

/// Each with the journal's length then.
#[derive(Default)]
pub struct History(Vec<(Simulation, u64)>);

impl History {
    const MOST: usize = 48;

    pub fn keep(&mut self, simulation: &Simulation, journal_length: u64) {
        if self.0.len() == Self::MOST {
            let (now, time) = (simulation.now(), |index: usize| self.0[index].0.now());
            let gap = |index: usize| (time(index + 1) - time(index - 1)).seconds() / (now - time(index - 1)).seconds();
            let least_missed = (1..Self::MOST - 1).min_by(|&a, &b| gap(a).total_cmp(&gap(b)));
            self.0.remove(least_missed.unwrap_or(1));
        }
        self.0.extend(simulation.snapshot().ok().map(|own| (own, journal_length)));
    }

    /// The last that is not after `time`. Those after it are dropped.
    pub fn back_to(&mut self, time: Time) -> Result<(Simulation, u64), Diagnostic> {
        self.0.truncate(self.0.partition_point(|own| own.0.now() <= time));
        let fault =
            || Diagnostic::error("this run cannot be rewound, since one of its blocks keeps a state of its own");
        self.0.last().cloned().ok_or_else(fault)
    }
}
