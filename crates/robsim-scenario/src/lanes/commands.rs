//! The tasks of all lanes. Those that are the same are played once.

use std::any::Any;
use std::sync::Arc;

use robsim_base::Real;
use robsim_manipulation::task::TaskPlayer;
use robsim_physics::EffortLimits;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};

use crate::Scenario;
use crate::blocks::Assembly;

/// A task that is known beforehand, and so reads nothing.
#[derive(Clone)]
struct Player {
    task: TaskPlayer,
    /// All that its commands depend on, in words.
    identity: Arc<str>,
    /// Those that it writes.
    places: Vec<usize>,
    row: Vec<f64>,
}

impl Player {
    fn new(scenario: &Arc<Scenario>) -> Self {
        let (plan, start) = (&scenario.plan, scenario.beginning());
        let commands = Assembly::<f64>::new(scenario, EffortLimits::Apply, &start).task_signals();
        let task =
            TaskPlayer::new(scenario.task.clone(), plan.clone(), Arc::new(scenario.wiring.of_task()), commands.clone());
        let places: Vec<usize> = task.ports().outputs.into_iter().flat_map(Signal::range).collect();
        let motions: Vec<_> = plan.segments.iter().map(|own| &own.played).collect();
        let identity =
            format!("{:?}", (motions, &plan.final_jump, scenario.step, scenario.task.tick, commands, &places));
        Self { task, identity: identity.into(), places, row: vec![0.0; scenario.wiring.width()] }
    }

    /// Adds a number to `frames` for each place. That is NaN where the plant is to keep its own.
    fn play(&mut self, now: Time, frames: &mut Vec<f64>) -> Result<(), Stop> {
        self.places.iter().for_each(|&own| self.row[own] = f64::NAN);
        self.task.update(now, &mut self.row)?;
        frames.extend(self.places.iter().map(|&own| self.row[own]));
        Ok(())
    }
}

/// The start of one scenario's task, played once for all others that have the same.
pub struct Prelude {
    /// One for each tick.
    frames: Vec<f64>,
    /// As it is after them.
    player: Option<Player>,
}

impl Prelude {
    pub fn new(scenario: &Arc<Scenario>) -> Self {
        const MOST_NUMBERS: usize = 1 << 21;
        let mut frames = Vec::new();
        let is_every_tick = scenario.suits_lanes() && scenario.task.tick == scenario.step;
        let player = is_every_tick.then(|| Player::new(scenario)).and_then(|mut own| {
            let ticks = (0..=scenario.duration.0 / scenario.step.0).take(MOST_NUMBERS.checked_div(own.places.len())?);
            ticks.into_iter().try_for_each(|tick| own.play(Time(tick * scenario.step.0), &mut frames)).ok()?;
            Some(own)
        });
        Self { frames, player }
    }
}

#[derive(Clone)]
struct Part<T: Real> {
    player: Player,
    /// With how much of it has been read. The player takes over at its end.
    prelude: Option<(Arc<Prelude>, usize)>,
    lanes: T::Mask,
}

#[derive(Clone)]
pub(super) struct Commands<T: Real> {
    parts: Vec<Part<T>>,
    frame: Vec<f64>,
}

impl<T: Real> Commands<T> {
    pub fn new(scenario: &Arc<Scenario>, prelude: &Arc<Prelude>) -> Self {
        let player = Player::new(scenario);
        let prelude =
            prelude.player.as_ref().filter(|own| own.identity == player.identity).map(|_| (prelude.clone(), 0));
        Self { parts: vec![Part { player, prelude, lanes: T::everywhere(true) }], frame: Vec::new() }
    }
}

impl<T: Real> Block<T> for Commands<T> {
    fn name(&self) -> &str {
        self.parts[0].player.task.name()
    }

    fn ports(&self) -> Ports {
        self.parts[0].player.task.ports()
    }

    fn schedule(&self) -> Schedule {
        self.parts[0].player.task.schedule()
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        let is_shared = self.parts.len() == 1;
        for Part { player, prelude, lanes } in &mut self.parts {
            if let Some((ended, _)) = prelude.take_if(|(own, read)| *read == own.frames.len()) {
                ended.player.iter().for_each(|own| player.clone_from(own));
            }
            let frame = match prelude {
                Some((own, read)) => &own.frames[std::mem::replace(read, *read + player.places.len())..],
                None => {
                    self.frame.clear();
                    player.play(now, &mut self.frame)?;
                    &self.frame
                }
            };
            let (places, lanes) = (&player.places[..], *lanes);
            T::accelerated(
                #[inline(always)]
                || {
                    for (&place, &value) in places.iter().zip(frame).filter(|own| !own.1.is_nan()) {
                        row[place] = if is_shared { T::of(value) } else { T::select(lanes, T::of(value), row[place]) };
                    }
                },
            );
        }
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        let Some(theirs) = (other as &dyn Any).downcast_ref::<Self>().map(|own| &own.parts[0]) else { return false };
        self.parts.iter_mut().for_each(|own| own.lanes = own.lanes & !T::only(lane));
        match self.parts.iter_mut().find(|own| own.player.identity == theirs.player.identity) {
            Some(own) => own.lanes = own.lanes | T::only(lane),
            None => self.parts.push(Part { lanes: T::only(lane), ..theirs.clone() }),
        }
        true
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
