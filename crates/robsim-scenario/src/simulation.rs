//! A scenario in motion.

use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Pose, Vec3, units};
use robsim_collision::Ruler;
use robsim_manipulation::laws::DepthCheck;
use robsim_manipulation::{CommandSignals, TaskPlayer};
use robsim_model::coordinate_starts;
use robsim_physics::EffortLimits;
use robsim_sim::{Foreign, ForeignBlock, Scheduler, Signal, Stop, Time};

use crate::Scenario;
use crate::blocks::{Assembly, PlantBlock};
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
        let (jobs, step) = (scenario.wiring.contact.jobs.clone(), scenario.step);
        assembly.blocks.push(Box::new(TaskPlayer::new(scenario.plan.clone(), commands, jobs, step)));
        for &(robot, during, travel) in &scenario.insertions {
            let (tool, robot) =
                (scenario.wiring.frames[2 * robot + 1].1, scenario.world.robots[robot].arm.name.clone());
            let (pose, start) = ([tool.position, tool.quaternion], [Vec3::zero(); 2]);
            assembly.blocks.push(Box::new(DepthCheck { robot, during, travel, pose, step, start }));
        }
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

    /// What only a reader of the row needs is worked out in the last alone.
    pub fn ticks(&mut self, count: u64) -> Result<(), Stop> {
        (1..count).try_for_each(|_| self.attempt(Scheduler::tick_unseen))?;
        if count > 0 { self.tick() } else { self.status() }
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

    fn body_poses(&self) -> Vec<Pose> {
        self.scheduler.block::<PlantBlock<f64>>().map(PlantBlock::body_poses).unwrap_or_default()
    }

    /// The points that bear a load in the coming step.
    pub fn contacts(&self) -> Vec<Touch> {
        let all = self.scheduler.block::<PlantBlock<f64>>().map(PlantBlock::contacts).unwrap_or_default().into_iter();
        let named = |robsim_physics::Contact { bodies, point, normal, force, depth }| Touch {
            bodies: bodies.map(|own| self.scenario.world.body_name(own)),
            point,
            normal,
            force,
            depth,
        };
        all.map(named).collect()
    }

    /// Each name is an object's, a robot's, `ROBOT/LINK` or `floor`.
    pub fn distance(&self, names: [&str; 2]) -> Result<f64, Diagnostic> {
        let (world, poses) = (&self.scenario.world, self.body_poses());
        Ok(world.distance(
            &[world.find_solids(names[0])?, world.find_solids(names[1])?],
            |body| poses[body],
            &mut Ruler::default(),
        ))
    }

    pub fn ray(&self, origin: Vec3, direction: Vec3) -> Result<Option<RayHit>, Diagnostic> {
        origin.to_array().into_iter().chain(direction.to_array()).try_for_each(|own| units::sound(own).map(drop))?;
        let direction = direction.normalized().ok_or_else(|| Diagnostic::error("the ray has no direction"))?;
        let (world, poses) = (&self.scenario.world, self.body_poses());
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
