//! Blocks that run in another process, or that an outside program stands in for.

use std::any::Any;
use std::collections::BTreeSet;

use robsim_base::display::names;
use robsim_base::{Diagnostic, Faults};
use robsim_manipulation::task::TaskPlayer;
use robsim_mobility::hierarchy::Store;
use robsim_mobility::score::Umpire;
use robsim_sim::{Block, Scheduler, Signal, matches};

use super::Simulation;
use crate::Scenario;
use crate::blocks::PlantBlock;
use crate::links::Pattern;

impl Scenario {
    fn is_named(&self, block: &dyn Block, Pattern(pattern, _): &Pattern) -> bool {
        let (any, pattern) = (block as &dyn Any, pattern.trim_end_matches('/'));
        // A run's results are asked of the last three themselves, and not read from signals.
        if any.is::<PlantBlock<f64>>() || any.is::<TaskPlayer>() || any.is::<Store>() || any.is::<Umpire>() {
            return pattern == "plant" && any.is::<PlantBlock<f64>>();
        }
        let own = robsim_sim::name_in(block.name()).map(|own| format!("blocks/{own}"));
        let (ports, below) = (block.ports(), format!("{pattern}/*"));
        let written =
            ports.outputs.iter().chain(&ports.state_outputs).filter_map(|own| self.signals().info_at(own.start));
        written.map(|own| &*own.path).chain(own.as_deref()).any(|own| matches(pattern, own) || matches(&below, own))
    }

    fn blocks_named(&self, scheduler: &Scheduler, patterns: &[Pattern]) -> Vec<usize> {
        let all = scheduler.blocks().enumerate();
        all.filter(|own| patterns.iter().any(|pattern| self.is_named(own.1, pattern))).map(|own| own.0).collect()
    }

    pub(super) fn dismiss_replaced(&self, scheduler: &mut Scheduler) {
        if let Some(own) = self.links.bus.as_ref().filter(|own| !own.replaced.is_empty()) {
            scheduler.dismiss(self.signals(), &self.blocks_named(scheduler, &own.replaced));
        }
    }

    /// The task is left out, since it reads much that only some of its steps need.
    fn warn_of_open_loops(&self, scheduler: &Scheduler, faults: &Faults) {
        let Some(replaced) = self.links.bus.as_ref().map(|own| &own.replaced).filter(|own| !own.is_empty()) else {
            return;
        };
        let numbers = self.blocks_named(scheduler, replaced);
        let (gone, left): (Vec<_>, Vec<_>) = scheduler.blocks().enumerate().partition(|own| numbers.contains(&own.0));
        let written: Vec<Signal> =
            gone.iter().map(|own| own.1.ports()).flat_map(|own| [own.outputs, own.state_outputs].concat()).collect();
        let readers = left.iter().filter(|own| !(own.1 as &dyn Any).is::<TaskPlayer>()).map(|own| own.1.ports());
        let is_open = |place: &usize| {
            written.iter().any(|own| own.range().contains(place))
                && !self.links.fed.iter().any(|own| own.0.range().contains(place))
        };
        let places = readers.flat_map(|own| [own.inputs, own.glances].concat()).flat_map(Signal::range).filter(is_open);
        let paths: BTreeSet<&str> = places.filter_map(|own| Some(&*self.signals().info_at(own)?.path)).collect();
        if !paths.is_empty() {
            let doubt = Diagnostic::warning(format!("other blocks read {}, which nothing writes now", names(paths)));
            faults.push(doubt.at(&replaced[0].1).remedy("add these to `subscribe`, and have your program write them"));
        }
    }

    /// It takes out the blocks that are replaced.
    pub(crate) fn check_links(&self, scheduler: &mut Scheduler, faults: &Faults) {
        let mut taken: Vec<usize> = Vec::new();
        let groups =
            self.links.bus.iter().flat_map(|own| own.processes.iter().map(|own| &own.blocks).chain([&own.replaced]));
        for group in groups {
            for pattern in group {
                let named = self.blocks_named(scheduler, std::slice::from_ref(pattern));
                let fault =
                    match named.iter().find(|own| taken.contains(own)).and_then(|&own| scheduler.blocks().nth(own)) {
                        Some(own) => Diagnostic::error(format!("{} is given two places", own.name())),
                        None if named.is_empty() => {
                            Diagnostic::error(format!("no block that can move writes `{}`", pattern.0))
                                .remedy("name a signal of the block, such as \"rover/primitive/status\", or \"plant\"")
                        }
                        None if pattern.0 == "plant" && self.executive.is_some() => {
                            Diagnostic::error("an executive looks into the plant, so that must stay in its process")
                        }
                        None => continue,
                    };
                faults.push(fault.at(&pattern.1));
            }
            taken.extend(self.blocks_named(scheduler, group));
        }
        self.warn_of_open_loops(scheduler, faults);
        self.dismiss_replaced(scheduler);
        for (signal, place) in &self.links.fed {
            if let Some(writer) = scheduler.writer_of(*signal) {
                let cause =
                    format!("`{}` cannot be an input, because {writer} sets it", self.signals().path_of(*signal));
                faults.push(Diagnostic::error(cause).at(place).remedy("with [zenoh], `replace` takes a block out"));
            }
        }
    }
}

impl Simulation {
    /// With the private signals.
    pub fn whole_row(&self) -> &[f64] {
        self.scheduler.row()
    }

    /// Puts in the place of each block of `[zenoh.processes]` what `make` gives for the numbers of its process and its own.
    pub fn hand_over(&mut self, mut make: impl FnMut(usize, usize, &dyn Block) -> Box<dyn Block>) {
        let scenario = self.scenario.clone();
        let processes = scenario.links.bus.iter().flat_map(|own| &own.processes);
        let all: Vec<Vec<usize>> = processes.map(|own| scenario.blocks_named(&self.scheduler, &own.blocks)).collect();
        for (process, numbers) in all.into_iter().enumerate() {
            numbers.into_iter().for_each(|own| self.scheduler.substitute(own, |block| make(process, own, block)));
        }
    }

    /// For the process that those blocks run in.
    pub fn into_parts(self) -> (Vec<Box<dyn Block>>, Vec<f64>) {
        self.scheduler.into_parts()
    }

    pub(super) fn plant(&self) -> Result<&PlantBlock<f64>, Diagnostic> {
        self.scheduler.block().ok_or_else(|| Diagnostic::error("this needs the plant, which is in another process"))
    }

    /// For what has come from outside, and has been checked.
    pub fn feed(&mut self, signal: Signal, values: &[f64]) {
        _ = self.attempt(|scheduler| scheduler.write(signal, values));
    }

    /// Something outside has failed.
    pub fn break_down(&mut self, cause: String) {
        _ = self.attempt(|_| Err(robsim_sim::Stop::BrokeDown(cause)));
    }
}
