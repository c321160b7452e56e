//! The tasks of all lanes. Those that are the same are played once.

use std::any::Any;
use std::sync::Arc;

use robsim_base::Real;
use robsim_manipulation::CommandSignals;
use robsim_manipulation::task::TaskPlayer;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use crate::Scenario;

#[derive(Clone)]
pub(super) struct Commands<T: Real> {
    /// Each with its motions in words, and its lanes.
    players: Vec<(TaskPlayer, Arc<str>, T::Mask)>,
    places: Vec<usize>,
    /// What a player writes to. A task that is known beforehand reads nothing.
    row: Vec<f64>,
}

impl<T: Real> Commands<T> {
    pub fn new(scenario: &Scenario, commands: Vec<Option<CommandSignals>>) -> Self {
        let (plan, signals) = (&scenario.plan, Arc::new(scenario.wiring.of_task()));
        let player = TaskPlayer::new(scenario.task.clone(), plan.clone(), signals, commands);
        let motions: Vec<_> = plan.segments.iter().map(|own| &own.played).collect();
        Self {
            places: player.ports().outputs.into_iter().flat_map(Signal::range).collect(),
            players: vec![(player, format!("{motions:?}{:?}", plan.final_jump).into(), T::everywhere(true))],
            row: vec![0.0; scenario.wiring.width()],
        }
    }
}

impl<T: Real> Block<T> for Commands<T> {
    fn name(&self) -> &str {
        self.players[0].0.name()
    }

    fn ports(&self) -> Ports {
        self.players[0].0.ports()
    }

    fn schedule(&self) -> Schedule {
        self.players[0].0.schedule()
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        for (player, _, lanes) in &mut self.players {
            // What a player leaves alone must stay as the plant has it.
            self.places.iter().for_each(|&own| self.row[own] = f64::NAN);
            player.update(now, &mut self.row)?;
            T::accelerated(
                #[inline(always)]
                || {
                    for &place in &self.places {
                        if !self.row[place].is_nan() {
                            row[place] = T::select(*lanes, T::of(self.row[place]), row[place]);
                        }
                    }
                },
            );
        }
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        let Some((player, motions, _)) = (other as &dyn Any).downcast_ref::<Self>().map(|own| &own.players[0]) else {
            return false;
        };
        self.players.iter_mut().for_each(|own| own.2 = own.2 & !T::only(lane));
        match self.players.iter_mut().find(|own| own.1 == *motions) {
            Some(own) => own.2 = own.2 | T::only(lane),
            None => self.players.push((player.clone(), motions.clone(), T::only(lane))),
        }
        true
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
