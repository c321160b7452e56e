//! A scenario in motion.

use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, units};
use robsim_manipulation::{CommandSignals, TaskPlayer};
use robsim_model::coordinate_starts;
use robsim_physics::EffortLimits;
use robsim_sim::{Foreign, ForeignBlock, Scheduler, Signal, Stop, Time};

use crate::Scenario;
use crate::blocks::Assembly;
use crate::control::OwnBlock;
use crate::read::resolve_foreign;
use crate::tape::{Tape, TapePlayer};

#[derive(Clone)]
pub struct Simulation {
    scenario: Arc<Scenario>,
    scheduler: Scheduler,
    stop: Option<Stop>,
    /// The name of a block whose state is its own secret.
    hidden: Option<String>,
}

fn hidden_state(name: &str, what: &str) -> Diagnostic {
    Diagnostic::error(format!("the block `{name}` cannot be {what}, since it may keep a state of its own"))
        .remedy("give it its `state` as a list of numbers, which is empty if it has none")
}

impl Scenario {
    fn hidden_state(&self) -> Option<String> {
        self.blocks.iter().find_map(|block| match block {
            OwnBlock::Foreign(own, ..) if own.state.is_none() => Some(own.name.clone()),
            _ => None,
        })
    }

    /// The names of the blocks that a program has brought.
    pub fn foreign_blocks(&self) -> Vec<&str> {
        let blocks = self.blocks.iter();
        blocks
            .filter_map(|block| if let OwnBlock::Foreign(own, ..) = block { Some(&*own.name) } else { None })
            .collect()
    }

    /// `what` is to be done with the blocks.
    pub fn refuse_hidden_states(&self, what: &str) -> Result<(), Diagnostic> {
        self.hidden_state().map_or(Ok(()), |name| Err(hidden_state(&name, what)))
    }
}

impl Simulation {
    /// Time zero has been evaluated when this returns, and may have stopped the run already.
    pub fn new(scenario: &Arc<Scenario>, limits: EffortLimits) -> Result<Self, Diagnostic> {
        Self::playing(scenario, limits, &Arc::default())
    }

    /// With `tape` in the place of the task, for the joints and the signals that it has.
    pub fn playing(scenario: &Arc<Scenario>, limits: EffortLimits, tape: &Arc<Tape>) -> Result<Self, Diagnostic> {
        let (mut start, starts) = (scenario.beginning(), coordinate_starts(&scenario.world.links));
        tape.starts.iter().for_each(|&(link, [q, v])| (start.q[starts[link].0], start.v[starts[link].1]) = (q, v));
        let scheduler = Self::assembled(Assembly::new(scenario, limits, &start), scenario, tape)?;
        let mut simulation =
            Self { scenario: scenario.clone(), scheduler, stop: None, hidden: scenario.hidden_state() };
        _ = simulation.attempt(Scheduler::start);
        Ok(simulation)
    }

    /// No block has run yet.
    pub(crate) fn assembled(
        mut assembly: Assembly<f64>,
        scenario: &Scenario,
        tape: &Arc<Tape>,
    ) -> Result<Scheduler, Diagnostic> {
        let mut commands = assembly.task_signals();
        let played = tape.motions.iter().filter_map(|(link, _)| commands[*link].take()).collect();
        let is_taped = |own: &CommandSignals| tape.inputs.iter().any(|input| own.all().contains(&input.0));
        commands.iter_mut().for_each(|own| *own = own.filter(|own| !is_taped(own)));
        let holders = scenario.wiring.objects.iter().map(|&(_, holder)| holder).collect();
        assembly.blocks.push(Box::new(TaskPlayer::new(scenario.plan.clone(), commands, holders, scenario.step)));
        if !tape.motions.is_empty() || !tape.inputs.is_empty() {
            assembly.blocks.push(Box::new(TapePlayer { tape: tape.clone(), commands: played, step: scenario.step }));
        }
        assembly.finish()
    }

    /// What writes `signal`, if anything does.
    pub fn writer_of(&self, signal: Signal) -> Option<&str> {
        self.scheduler.writer_of(signal)
    }

    /// It runs from the next step on, among the signals that there are.
    pub fn add_block(&mut self, foreign: &Foreign) -> Result<(), Diagnostic> {
        let (signals, period) = resolve_foreign(foreign, self.scenario.signals(), self.scenario.step)?;
        self.scheduler.add(self.scenario.signals(), Box::new(ForeignBlock::new(foreign, signals, period)))?;
        self.hidden = self.hidden.take().or(foreign.state.is_none().then(|| foreign.name.clone()));
        Ok(())
    }

    /// A clone is a complete snapshot, unless a block keeps a state of its own.
    pub fn snapshot(&self) -> Result<Self, Diagnostic> {
        self.hidden.as_ref().map_or_else(|| Ok(self.clone()), |name| Err(hidden_state(name, "copied")))
    }

    pub fn scenario(&self) -> &Arc<Scenario> {
        &self.scenario
    }

    pub fn now(&self) -> Time {
        self.scheduler.now()
    }

    /// The values of all signals now. They mean nothing once the run has stopped.
    pub fn row(&self) -> &[f64] {
        &self.scheduler.row()[..self.scenario.signals().width()]
    }

    /// Why the run cannot go on, if it cannot.
    pub fn status(&self) -> Result<(), Stop> {
        self.stop.clone().map_or(Ok(()), Err)
    }

    pub fn tick(&mut self) -> Result<(), Stop> {
        self.attempt(Scheduler::tick)
    }

    /// Sets a signal that nothing else drives.
    pub fn write(&mut self, path: &str, values: &[f64]) -> Result<(), Diagnostic> {
        let signal = self.scenario.signals().find(path)?.signal();
        if let Some(writer) = self.scheduler.writer_of(signal) {
            return Err(Diagnostic::error(format!("`{path}` cannot be written, because {writer} sets it")).remedy(
                "what can be written is the command of a joint that the task leaves alone, an open loop's output, and a force with no times",
            ));
        }
        if values.len() != signal.width {
            let wanted = robsim_base::display::count(signal.width, "number");
            return Err(Diagnostic::error(format!("`{path}` takes {wanted}, but {} were given", values.len())));
        }
        values.iter().try_for_each(|&value| units::sound(value).map(drop))?;
        _ = self.attempt(|scheduler| scheduler.write(signal, values));
        Ok(())
    }

    /// A run that has stopped stays stopped.
    fn attempt(&mut self, work: impl FnOnce(&mut Scheduler) -> Result<(), Stop>) -> Result<(), Stop> {
        self.status()?;
        if let Err(stop) = work(&mut self.scheduler) {
            let dated = |cause| format!("at {}, {cause}", seconds(self.now().seconds()));
            self.stop = Some(match stop {
                Stop::TaskFailed(cause) => Stop::TaskFailed(dated(cause)),
                Stop::BrokeDown(cause) => Stop::BrokeDown(dated(cause)),
            });
        }
        self.status()
    }
}
