//! Scenarios of one structure, stepped together with one on each SIMD lane. A lane has the bits of its scenario's own
//! run for as long as nothing touches, and strays before anything could.

mod clearance;
mod commands;

use std::sync::Arc;

use robsim_base::{Blend, Mask, Real};
use robsim_physics::EffortLimits;
use robsim_sim::{Crowd, Scheduler, Signal, Time};

use crate::blocks::{Assembly, PlantBlock};
use crate::{Scenario, Start};
use clearance::Clearance;
use commands::Commands;
pub use commands::Prelude;

impl Scenario {
    /// Whether its task is known beforehand, and it has nothing but arms and fixed objects.
    pub fn suits_lanes(&self) -> bool {
        let (world, wiring) = (&self.world, &self.wiring);
        let (touching, looks) = (&world.touching, self.task.actions().any(|own| own.1.looks()));
        let has_more = world.fleet.is_some()
            || world.teleoperation.is_some()
            || wiring.trainer.is_some()
            || self.executive.is_some();
        self.plan.open_from.is_none()
            && !(has_more || (looks && wiring.q.is_some()))
            && world.objects.iter().all(|own| own.is_fixed)
            && (touching.jobs.len() + touching.pairs.len() + touching.closures.len() + touching.bolts.len() == 0)
            && (wiring.cameras.len() + self.nodes.len() + self.foreign_blocks().len() == 0)
    }
}

/// One scenario on all lanes, before its first tick.
pub struct Entrant<T: Real> {
    scenario: Arc<Scenario>,
    crowd: Crowd<T>,
    clearance: Clearance<T>,
}

impl<T: Real> Entrant<T> {
    /// `None` if it must run alone. It follows `prelude` if that is its own task.
    pub fn new(scenario: &Arc<Scenario>, prelude: &Arc<Prelude>) -> Option<Self> {
        let clearance = scenario.suits_lanes().then(|| Clearance::new(scenario))??;
        let start = Start { is_watched: true, ..scenario.beginning() };
        let mut assembly = Assembly::new(scenario, EffortLimits::Apply, &start);
        scenario.wiring.contact.bodies.iter().for_each(|own| assembly.row[own.other.start] = -T::one());
        assembly.blocks.push(Box::new(Commands::new(scenario, prelude)));
        Some(Self { scenario: scenario.clone(), crowd: assembly.complete(), clearance })
    }

    /// Gives `lane` to `other`, if the two can share.
    pub fn admit(&mut self, other: &Self, lane: usize) -> bool {
        let Some(crowd) = self.crowd.joined(&other.crowd, lane) else { return false };
        let mut clearance = self.clearance.clone();
        let fits = clearance.blend(&other.clearance, lane);
        if fits {
            (self.crowd, self.clearance) = (crowd, clearance);
        }
        fits
    }

    /// Evaluates time zero. `read` is all that will be looked at, or `None` for everything.
    pub fn start(self, read: Option<&[Signal]>) -> Option<Lanes<T>> {
        let mut scheduler = self.crowd.schedule(self.scenario.signals(), self.scenario.step, read).ok()?;
        let is_sound = scheduler.start().is_ok();
        let plant = scheduler.blocks().position(|own| (own as &dyn std::any::Any).is::<PlantBlock<T>>())?;
        let has_stops = self.scenario.wiring.contact.unsolved.is_some();
        let mut lanes =
            Lanes { scheduler, plant, has_stops, clearance: self.clearance, astray: T::everywhere(!is_sound) };
        lanes.watch();
        Some(lanes)
    }
}

pub struct Lanes<T: Real> {
    scheduler: Scheduler<T>,
    /// Its place among the blocks.
    plant: usize,
    has_stops: bool,
    clearance: Clearance<T>,
    astray: T::Mask,
}

impl<T: Real> Lanes<T> {
    pub fn now(&self) -> Time {
        self.scheduler.now()
    }

    pub fn row(&self) -> &[T] {
        self.scheduler.row()
    }

    /// The lanes that mean nothing any more, a bit each. Their scenarios must run alone.
    pub fn astray(&self) -> u32 {
        T::accelerated(
            #[inline(always)]
            || match self.astray.any() {
                true => (0..T::LANES).map(|lane| u32::from((self.astray & T::only(lane)).any()) << lane).sum(),
                false => 0,
            },
        )
    }

    pub fn tick(&mut self) {
        if self.scheduler.tick().is_err() {
            self.astray = T::everywhere(true);
        }
        self.watch();
    }

    fn watch(&mut self) {
        /// Far above any speed of a sound run, and far below that at which a run is said to have broken down.
        const FASTEST: f64 = 1e5;
        let block = self.scheduler.blocks().nth(self.plant).and_then(|own| (own as &dyn std::any::Any).downcast_ref());
        let Some((plant, state)) = block.map(PlantBlock::<T>::motion) else { return };
        T::accelerated(
            #[inline(always)]
            || {
                for speed in &state.v {
                    self.astray = self.astray | !speed.abs().below(T::of(FASTEST));
                }
                if self.has_stops {
                    self.astray = self.astray | plant.may_meet_stop(state);
                }
                self.astray = self.astray | self.clearance.may_touch(&plant.tree, state, self.astray);
            },
        );
    }
}
