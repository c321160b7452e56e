//! The blocks that join a world to its signals.

mod arms;
mod attitude;
mod camera;
mod fleet;
mod force;
mod joints;
mod plant;
mod remote;
mod trainer;

use std::sync::Arc;

use robsim_base::{Diagnostic, Real, Rng};
use robsim_manipulation::CommandSignals;
use robsim_model::coordinate_starts;
use robsim_physics::EffortLimits;
use robsim_sim::{Block, Crowd, Flaws, ForeignBlock, LinearBlock, Schedule, Scheduler, Sensor, Signal, Time};

use crate::control::{ArmLaw, OwnBlock};
use crate::wiring::AxisSignals;
use crate::world::Measures;
use crate::{Scenario, Start};
pub(crate) use arms::sensed;
pub(crate) use fleet::blocks_of_vehicle;
use force::TimedForce;
pub(crate) use joints::feedback;
pub(crate) use plant::PlantBlock;

/// A simulation while it is put together. Signals that no block writes get their values in `row`.
///
/// Sizing asks what the task takes of a sound robot, so it has no controllers, noise or faults of joints, and no
/// laws but those that give way to force.
pub(crate) struct Assembly<'a, T> {
    scenario: &'a Arc<Scenario>,
    limits: EffortLimits,
    start: &'a Start,
    /// Where each link's coordinates start.
    places: Vec<(usize, usize)>,
    /// Each servo's first output, by link.
    holding: Vec<(usize, f64)>,
    pub row: Vec<T>,
    pub blocks: Vec<Box<dyn Block<T>>>,
}

impl<'a, T: Real> Assembly<'a, T> {
    pub fn new(scenario: &'a Arc<Scenario>, limits: EffortLimits, start: &'a Start) -> Self {
        let (places, row) = (coordinate_starts(&scenario.world.links), vec![T::zero(); scenario.wiring.width()]);
        Self { scenario, limits, start, places, holding: Vec::new(), row, blocks: Vec::new() }
    }

    /// By link: where the task's commands go.
    pub fn task_signals(&self) -> Vec<Option<CommandSignals>> {
        let mut all = vec![None; self.scenario.world.links.len()];
        for axis in &self.scenario.wiring.axes {
            all[axis.link] = axis
                .control
                .task
                .filter(|_| self.scenario.world.motion_law(axis.link).is_some_and(|law| self.runs(law)))
                .or(axis.command());
        }
        all
    }

    fn runs(&self, law: &ArmLaw) -> bool {
        self.is_controlled() || law.gives_way_to_force()
    }

    fn is_controlled(&self) -> bool {
        self.limits == EffortLimits::Apply
    }

    fn add(&mut self, block: impl Block<T> + 'static) {
        self.blocks.push(Box::new(block));
    }

    fn streams(&self, signal: Signal) -> Vec<Rng> {
        vec![Rng::new(self.scenario.seed, self.scenario.signals().path_at(signal.start)); T::LANES]
    }

    fn start_of(&self, axis: &AxisSignals) -> [f64; 2] {
        [self.start.q[self.places[axis.link].0], self.start.v[self.places[axis.link].1]]
    }

    /// Adds all but what gives the task's commands.
    pub fn finish(self) -> Result<Scheduler<T>, Diagnostic> {
        let scenario = self.scenario;
        self.complete().schedule(&scenario.wiring.table, scenario.step, None)
    }

    /// The plant comes last.
    pub fn complete(mut self) -> Crowd<T> {
        let (scenario, plant) = (self.scenario, PlantBlock::new(self.scenario, self.limits, self.start));
        let (world, wiring) = (&scenario.world, &scenario.wiring);
        self.holding = plant.1;
        for (force, &signals) in world.forces.iter().chain(&world.pushes).zip(&wiring.forces) {
            // With no block to drive it, a steady force is an input that a program can write.
            if self.start.is_trimmed || (force.window.from, force.window.until) == (Time::ZERO, None) {
                TimedForce::write(signals, force.wrench_at(self.start.time), &mut self.row);
            } else {
                self.add(TimedForce { force: force.clone(), signals });
            }
        }
        for (own, &signals) in world.sensors.iter().zip(&wiring.sensors) {
            let sensor = match self.start.is_trimmed {
                true => Sensor::delay(signals, [own.flaws.period, own.flaws.delay], scenario.step),
                // A law that gives way to force would turn noise into accelerations.
                false if !self.is_controlled() && own.measures == Measures::Wrench => Sensor::new(
                    signals,
                    Flaws { noise: vec![0.0; 6], ..own.flaws.clone() },
                    scenario.step,
                    self.streams(signals[1]),
                ),
                false => Sensor::new(signals, own.flaws.clone(), scenario.step, self.streams(signals[1])),
            };
            self.add(if matches!(own.measures, Measures::Position(_) | Measures::Speed(_)) {
                sensor
            } else {
                sensor.early()
            });
        }
        for (own, &signals) in world.telemetry.iter().zip(&wiring.telemetry) {
            signals.iter().for_each(|signal| self.row[signal.start] = T::of(own.value));
            if !self.start.is_trimmed {
                self.add(Sensor::new(signals, own.flaws.clone(), scenario.step, self.streams(signals[1])));
            }
        }
        wiring.axes.iter().for_each(|axis| self.add_joint(axis));
        scenario.flyers().for_each(|(robot, signals)| self.add_flyer(robot, signals));
        for (law, &finding) in world.laws.iter().zip(&wiring.findings) {
            _ = self.runs(law).then(|| self.add_law(law, finding));
        }
        if self.is_controlled() {
            world.estimators.iter().for_each(|estimator| _ = self.add_estimator(estimator));
            scenario.blocks.iter().for_each(|block| self.add_own(block));
        }
        self.add(plant.0);
        Crowd { row: self.row, blocks: self.blocks }
    }

    fn add_own(&mut self, block: &OwnBlock) {
        match block {
            OwnBlock::Linear(law, output, None) => self.add(LinearBlock::new(law.clone(), *output)),
            &OwnBlock::Linear(ref law, output, Some((delay, before))) => {
                self.add(LinearBlock::new(law.clone(), before));
                self.add(Sensor::delay([before, output], [law.period, delay], self.scenario.step).early());
            }
            // What happens once is no part of a linear model.
            OwnBlock::Foreign(.., Schedule::At(_)) if self.start.is_trimmed => {}
            OwnBlock::Foreign(foreign, signals, schedule) => {
                self.add(ForeignBlock::new(foreign, signals.clone(), *schedule))
            }
        }
    }
}
