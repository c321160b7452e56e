//! A scenario in motion.

mod deciding;
mod errands;
mod fleet;
mod guests;
mod placement;
mod rewiring;
mod senses;

use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Pose, Rng, Vec3, find_named, units};
use robsim_collision::Ruler;
use robsim_manipulation::CommandSignals;
use robsim_manipulation::task::TaskPlayer;
use robsim_model::coordinate_starts;
use robsim_motion::Situation;
use robsim_physics::EffortLimits;
use robsim_sim::{Block, Scheduler, Signal, Stop, Time};

use crate::blocks::{Assembly, PlantBlock};
use crate::control::OwnBlock;
use crate::manifest::StepInfo;
use crate::tape::{Tape, TapePlayer};
use crate::{Guest, Picture, Scenario};
use deciding::Deliberation;
pub use deciding::ExecutiveTerms;
pub(crate) use deciding::steps_of;
pub use fleet::NodeStatus;
pub use senses::blank_program;
pub(crate) use senses::{body_of, channels_at, path_text};

#[derive(Clone)]
pub struct Simulation {
    scenario: Arc<Scenario>,
    scheduler: Scheduler,
    stop: Option<Stop>,
    /// The names of the blocks whose states are their own secret.
    hidden: Vec<String>,
    /// The steps of the task and of errands that are over.
    earlier: Arc<Vec<StepInfo>>,
    is_on_errand: bool,
    /// The scenario as it is with no guests, and those by name.
    host: Arc<Scenario>,
    guests: Vec<Guest>,
    deliberation: Option<Box<Deliberation>>,
}

/// A point of contact, in the world. The normal goes from the first body to the second, on which the force acts.
#[derive(Clone, Debug)]
pub struct Touch {
    pub bodies: [String; 2],
    pub point: Vec3,
    pub normal: Vec3,
    pub force: Vec3,
    pub depth: f64,
}

#[derive(Clone, Debug)]
pub struct RayHit {
    pub body: String,
    pub distance: f64,
    pub point: Vec3,
    pub normal: Vec3,
}

fn hidden_state(name: &str, what: &str) -> Diagnostic {
    Diagnostic::error(format!("the block `{name}` cannot be {what}, since it may keep a state of its own"))
        .remedy("give it its `state` as a list of numbers, which is empty if it has none")
}

impl Scenario {
    fn hidden_states(&self) -> Vec<String> {
        let hidden = self.blocks.iter().filter_map(|block| match block {
            OwnBlock::Foreign(own, ..) if own.state.is_none() => Some(own.name.clone()),
            _ => None,
        });
        hidden.chain(self.nodes.iter().map(|own| own.0.clone())).collect()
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
        self.hidden_states().first().map_or(Ok(()), |name| Err(hidden_state(name, what)))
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
        let mut simulation = Self {
            scenario: scenario.clone(),
            scheduler,
            stop: None,
            hidden: scenario.hidden_states(),
            earlier: Arc::default(),
            is_on_errand: false,
            host: scenario.clone(),
            guests: Vec::new(),
            deliberation: scenario
                .executive
                .as_ref()
                .filter(|_| tape.is_empty())
                .map(|own| Box::new(Deliberation::new(own))),
        };
        _ = simulation.attempt(Scheduler::start).and_then(|()| simulation.deliberate());
        // Only now, so that their outputs have first values.
        scenario.dismiss_replaced(&mut simulation.scheduler);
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
        let mut signals = scenario.wiring.of_task();
        assembly.add_cameras();
        assembly.add_trainer();
        assembly.add_fleet()?;
        assembly.add_links();
        match tape.is_empty() {
            true => _ = assembly.add_teleoperation(&mut commands),
            false => signals.remote = Arc::default(),
        }
        let signals = Arc::new(signals);
        assembly.blocks.push(Box::new(TaskPlayer::new(
            scenario.task.clone(),
            scenario.plan.clone(),
            signals,
            commands,
        )));
        if !tape.is_empty() {
            assembly.blocks.push(Box::new(TapePlayer { tape: tape.clone(), commands: played, step: scenario.step }));
        }
        assembly.finish()
    }

    /// What writes `signal`, if anything does.
    pub fn writer_of(&self, signal: Signal) -> Option<&str> {
        self.scheduler.writer_of(signal)
    }

    /// A clone is a complete snapshot, unless a block keeps a state of its own.
    pub fn snapshot(&self) -> Result<Self, Diagnostic> {
        self.hidden.first().map_or_else(|| Ok(self.clone()), |name| Err(hidden_state(name, "copied")))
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
        self.attempt(Scheduler::tick).and_then(|()| self.deliberate())
    }

    /// Takes a step, unless the scenario's own run is over or has stopped. It says whether it has taken one.
    pub fn go_on(&mut self) -> bool {
        let is_due = self.stop.is_none() && !self.is_over();
        _ = is_due.then(|| self.tick());
        is_due
    }

    /// `after` is told the number of each block that has just done some of its work.
    pub fn tick_with(&mut self, after: impl FnMut(usize)) -> Result<(), Stop> {
        self.attempt(|own| own.tick_with(after)).and_then(|()| self.deliberate())
    }

    /// In the order in which they run.
    pub fn blocks(&self) -> impl Iterator<Item = &dyn Block> {
        self.scheduler.blocks()
    }

    /// What only a reader of the row needs is worked out in the last alone.
    pub fn ticks(&mut self, count: u64) -> Result<(), Stop> {
        for _ in 1..count {
            if self.thinks_at(self.now() + self.scenario.step) {
                self.tick()
            } else {
                self.attempt(Scheduler::tick_unseen)
            }?;
        }
        if count > 0 { self.tick() } else { self.status() }
    }

    /// Sets a signal that nothing else drives, or one of its numbers.
    pub fn write(&mut self, path: &str, values: &[f64]) -> Result<(), Diagnostic> {
        let signal = crate::read::signal(path, self.scenario.signals())?;
        if let Some(writer) = self.scheduler.writer_of(signal) {
            let remedy = match path.contains("/controls/") {
                true => "set `teleoperation.operator` to \"none\"",
                false => {
                    "what can be written is the command of a joint that the task leaves alone, an open loop's output, and a force with no times"
                }
            };
            return Err(
                Diagnostic::error(format!("`{path}` cannot be written, because {writer} sets it")).remedy(remedy)
            );
        }
        if values.len() != signal.width {
            let wanted = robsim_base::display::count(signal.width, "number");
            return Err(Diagnostic::error(format!("`{path}` takes {wanted}, but {} were given", values.len())));
        }
        values.iter().try_for_each(|&value| units::sound(value).map(drop))?;
        self.feed(signal, values);
        Ok(())
    }

    fn player(&self) -> Option<&TaskPlayer> {
        self.scheduler.block()
    }

    pub fn has_ended_task(&self) -> bool {
        self.player().is_some_and(|own| own.outcome().is_some() && own.is_idle())
    }

    /// Whether the scenario's own run is at its end.
    pub fn is_over(&self) -> bool {
        match self.scenario.manifest.ends_with_task {
            true => {
                self.deliberation.as_ref().map_or_else(|| self.is_on_errand || self.has_ended_task(), |own| own.is_over)
            }
            false => self.now() >= self.scenario.duration,
        }
    }

    /// About how much of that run is done. How long an operator takes is not known beforehand, so steps are counted.
    pub fn progress(&self) -> f64 {
        let manifest = &self.scenario.manifest;
        match manifest.ends_with_task && manifest.teleoperation.is_some() {
            // Nobody knows what an executive will find to do.
            _ if manifest.ends_with_task && self.deliberation.is_some() => {
                self.now().seconds() / (self.now().seconds() + 30.0)
            }
            true => self.step_count().saturating_sub(1) as f64 / self.scenario.task.actions().count().max(1) as f64,
            false => self.now().seconds() / manifest.duration,
        }
        .min(1.0)
    }

    /// It differs whenever [`Simulation::steps`] does.
    pub fn step_changes(&self) -> usize {
        3 * self.earlier.len() + self.player().map_or(0, |own| own.log().1)
    }

    pub fn step_count(&self) -> usize {
        self.earlier.len() + self.player().map_or(0, |own| own.log().0.len())
    }

    /// The task's steps so far, without the first `skipped`.
    pub fn steps(&self, skipped: usize) -> Vec<StepInfo> {
        let log =
            self.player().map_or(&[][..], |own| own.log().0).iter().skip(skipped.saturating_sub(self.earlier.len()));
        self.earlier.iter().skip(skipped).cloned().chain(log.map(|own| self.scenario.timeline.describe(own))).collect()
    }

    /// With the joints as they are commanded.
    pub fn situation(&self) -> Situation {
        self.player().map(|own| own.situation(self.scheduler.row())).unwrap_or_default()
    }

    fn body_poses(&self) -> Result<Vec<Pose>, Diagnostic> {
        self.plant().map(PlantBlock::body_poses)
    }

    /// The points that bear a load in the coming step.
    pub fn contacts(&self) -> Result<Vec<Touch>, Diagnostic> {
        let all = self.plant()?.contacts().into_iter();
        let named = |robsim_physics::Contact { bodies, point, normal, force, depth }| Touch {
            bodies: bodies.map(|own| self.scenario.world.body_name(own)),
            point,
            normal,
            force,
            depth,
        };
        Ok(all.map(named).collect())
    }

    /// Each name is an object's, a robot's, `ROBOT/LINK` or `floor`.
    pub fn distance(&self, names: [&str; 2]) -> Result<f64, Diagnostic> {
        let (world, poses) = (&self.scenario.world, self.body_poses()?);
        Ok(world.distance(
            &[world.find_solids(names[0])?, world.find_solids(names[1])?],
            |body| poses[body],
            &mut Ruler::default(),
        ))
    }

    /// With its width and height. `CAMERA/left` and `CAMERA/right` are the eyes of a stereo camera.
    pub fn picture(&self, name: &str) -> Result<([usize; 2], Picture), Diagnostic> {
        let (optics, eyes) = (&self.scenario.world.optics, [("", 0.0), ("/left", -1.0), ("/right", 1.0)]);
        let all = optics.cameras.iter().flat_map(|own| {
            eyes.iter()
                .take(if own.stereo.is_some() { 3 } else { 1 })
                .map(move |eye| (own.name.clone() + eye.0, own, eye.1))
        });
        let (all, carried): (Vec<_>, Vec<_>) = (all.collect(), self.scenario.carried_cameras().collect());
        let names = all.iter().map(|own| own.0.as_str()).chain(carried.iter().map(|own| own.0.as_str()));
        let index = find_named("camera", name, names)?;
        let mut exposure = match all.get(index) {
            Some((name, camera, eye)) => {
                let noise = Rng::new(self.scenario.seed, name).branch(self.now().0);
                camera.expose(&optics.scenery, &self.body_poses()?, *eye, noise)
            }
            None => {
                let (_, unit, device, lens) = carried[index - all.len()];
                self.exposure(unit, device, lens)?
            }
        };
        exposure.develop(usize::MAX);
        Ok((exposure.size(), exposure.picture))
    }

    pub fn ray(&self, origin: Vec3, direction: Vec3) -> Result<Option<RayHit>, Diagnostic> {
        origin.to_array().into_iter().chain(direction.to_array()).try_for_each(|own| units::sound(own).map(drop))?;
        let direction = direction.normalized().ok_or_else(|| Diagnostic::error("the ray has no direction"))?;
        let (world, poses) = (&self.scenario.world, self.body_poses()?);
        Ok(world.ray(origin, direction, |body| poses[body]).map(|(body, hit)| RayHit {
            body: world.body_name(body),
            distance: hit.distance,
            point: direction.mul_add(hit.distance, origin),
            normal: hit.normal,
        }))
    }

    /// A run that has stopped stays stopped.
    fn attempt(&mut self, work: impl FnOnce(&mut Scheduler) -> Result<(), Stop>) -> Result<(), Stop> {
        self.status()?;
        let (result, now) = (work(&mut self.scheduler), self.now());
        if self.is_on_errand && self.has_ended_task() {
            // Its joints are free for the program again. Fewer wires cannot be refused.
            (self.is_on_errand, _) = (false, self.scheduler.rewire(self.scenario.signals(), &[]));
        }
        // Why a job has failed is a text, which no signal can carry.
        if result.is_err() || self.scenario.task.is_forgiving {
            let mishap = self.scheduler.block_mut::<PlantBlock<f64>>().and_then(|(own, _)| own.mishap.take());
            mishap
                .zip(self.scheduler.block_mut::<TaskPlayer>())
                .into_iter()
                .for_each(|((job, cause), (own, _))| own.hear(job, cause, now));
        }
        self.note_stop(result)
    }

    fn note_stop(&mut self, result: Result<(), Stop>) -> Result<(), Stop> {
        if let Err(stop) = result {
            let dated = |cause| format!("at {}, {cause}", seconds(self.now().seconds()));
            self.stop = Some(match stop {
                Stop::TaskFailed(cause) => Stop::TaskFailed(dated(cause)),
                Stop::BrokeDown(cause) => Stop::BrokeDown(dated(cause)),
            });
        }
        self.status()
    }
}
