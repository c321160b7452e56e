//! The loop that takes a run to its end, and what can lead it or go along with it.

use std::borrow::Borrow;
use std::sync::Arc;

use robsim_analysis::study::Judge;
use robsim_analysis::summary::{Analysis, Selection};
use robsim_live::journal::Replay;
use robsim_scenario::{EffortLimits, Scenario, Simulation};

use crate::error::bad;
use crate::files::Folder;
use crate::ledger::Ledger;
use crate::run::cancelled;
use crate::{Result, Run, RunOptions, Signals};

/// Where it has nothing to say, a run is the scenario's own.
pub(crate) trait Course {
    /// The scenario whose signals are recorded.
    fn recorded(&self, scenario: &Arc<Scenario>) -> Arc<Scenario> {
        scenario.clone()
    }

    /// Comes at time zero and after each step, before the row is recorded.
    fn attend(&mut self, _simulation: &mut Simulation) -> Result<()> {
        Ok(())
    }

    /// Takes a step, or says that the run is over.
    fn advance(&mut self, simulation: &mut Simulation) -> Result<bool> {
        Ok(simulation.go_on())
    }

    fn progress(&self, simulation: &Simulation) -> f64 {
        simulation.progress()
    }

    /// Comes once, before the results are written.
    fn amend(&mut self, _simulation: &Simulation, _summary: &mut robsim_analysis::Summary) {}
}

impl Course for Replay {
    fn recorded(&self, scenario: &Arc<Scenario>) -> Arc<Scenario> {
        let guests = self.guests();
        if guests.is_empty() { scenario.clone() } else { Arc::new(scenario.with_room_for(guests.into_iter())) }
    }

    fn advance(&mut self, simulation: &mut Simulation) -> Result<bool> {
        Replay::advance(self, simulation).map_err(bad)
    }

    fn progress(&self, simulation: &Simulation) -> f64 {
        simulation.now().seconds() / self.end().seconds()
    }
}

/// A case of a study.
impl Course for Option<Judge<'_>> {
    fn attend(&mut self, simulation: &mut Simulation) -> Result<()> {
        self.iter_mut().for_each(|own| own.watch(simulation));
        Ok(())
    }

    fn amend(&mut self, simulation: &Simulation, summary: &mut robsim_analysis::Summary) {
        self.take().into_iter().for_each(|own| own.amend(simulation, summary));
    }
}

pub(crate) fn limits_of(analysis: Analysis) -> EffortLimits {
    if analysis == Analysis::Run { EffortLimits::Apply } else { EffortLimits::Ignore }
}

/// The folder is asked for only once all else is sound.
pub(crate) fn simulate<F: Borrow<Folder>>(
    (scenario, selection): (&Arc<Scenario>, Option<Selection>),
    (analysis, course): (Analysis, &mut impl Course),
    options: &RunOptions,
    folder: impl FnOnce() -> Result<Option<F>>,
) -> Result<Run> {
    const TICKS_PER_REPORT: u64 = 256;
    let (rows, recorded) =
        ((scenario.duration.0 / scenario.recording_period.0) as usize + 2, course.recorded(scenario));
    let signals = options.keep_signals.then(|| Signals::new(&recorded.signals().packed(), rows)).transpose()?;
    let mut simulation = Simulation::new(scenario, limits_of(analysis)).map_err(bad)?;
    course.attend(&mut simulation)?;
    let folder = folder()?;
    let drawn = folder.is_some().then(|| recorded.manifest_with_scene());
    let manifest = drawn.as_ref().unwrap_or(&recorded.manifest);
    let mut ledger = Ledger::new((&recorded, manifest), analysis, folder.as_ref().map(F::borrow), signals)?;
    for tick in 0.. {
        ledger.observe(&simulation)?;
        if tick % TICKS_PER_REPORT == 0 && !options.goes_on(course.progress(&simulation).min(1.0)) {
            return Err(cancelled());
        } else if !course.advance(&mut simulation)? {
            break;
        }
        course.attend(&mut simulation)?;
    }
    ledger.finish(&simulation, |summary| {
        selection.into_iter().for_each(|own| summary.add_selection(own));
        course.amend(&simulation, summary);
    })
}
