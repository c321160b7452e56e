//! A scenario in motion.

use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, units};
use robsim_manipulation::TaskPlayer;
use robsim_physics::EffortLimits;
use robsim_sim::{Block, Scheduler, Stop, Time};

use crate::Scenario;
use crate::blocks::{PlantBlock, TimedForce, control_blocks};
use crate::wiring::Input;

/// A clone is a complete snapshot.
#[derive(Clone)]
pub struct Simulation {
    scenario: Arc<Scenario>,
    scheduler: Scheduler,
    stop: Option<Stop>,
}

impl Simulation {
    /// Time zero has been evaluated when this returns, and may have stopped the run already.
    pub fn new(scenario: &Arc<Scenario>, limits: EffortLimits) -> Result<Self, Diagnostic> {
        let (world, wiring) = (&scenario.world, &scenario.wiring);
        let mut row = vec![0.0; wiring.width];
        let mut commands = vec![None; world.links.len()];
        for axis in &wiring.axes {
            if let Input::Motion(command) = axis.input {
                commands[axis.link] = Some(command);
            }
        }
        let holders = wiring.objects.iter().map(|&(_, holder)| holder).collect();
        let mut blocks: Vec<Box<dyn Block>> =
            vec![Box::new(TaskPlayer::new(scenario.plan.clone(), commands, holders, scenario.step))];
        for (force, &signals) in world.forces.iter().zip(&wiring.forces) {
            // With no block to drive it, a steady force is an input that a program can write.
            match (force.window.from, force.window.until) {
                (Time::ZERO, None) => TimedForce::write(signals, force.load.wrench, &mut row),
                _ => blocks.push(Box::new(TimedForce { force: force.clone(), signals })),
            }
        }
        let mut plant = PlantBlock::new(scenario, limits);
        blocks.extend(control_blocks(scenario, limits, &plant.settle_start(), &mut row));
        blocks.push(Box::new(plant));
        let scheduler = Scheduler::new(&wiring.table, row, blocks, scenario.step)?;
        let mut simulation = Self { scenario: scenario.clone(), scheduler, stop: None };
        _ = simulation.attempt(Scheduler::start);
        Ok(simulation)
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
