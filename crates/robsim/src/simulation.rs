//! A scenario under a program's control.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_decide::Heard;
use robsim_federation::{Links, Role};
use robsim_scenario::EffortLimits;
use robsim_sim::Time;

use crate::error::{self, bad};
use crate::rules::no_question;
use crate::{
    Answer, Block, Contact, Error, ErrorKind, Message, Picture, Planner, PlannerOptions, RayHit, Result, Scenario,
    signals,
};

/// A clone goes on exactly as the original would, unless a block keeps its own state or it is joined to other programs.
#[derive(Clone)]
pub struct Simulation(pub(crate) robsim_scenario::Simulation, Option<Outside>);

#[derive(Clone)]
struct Outside {
    links: Arc<Mutex<Links>>,
    goes_on: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Outside {
    fn lock(&self) -> MutexGuard<'_, Links> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Simulation {
    /// At time zero.
    pub fn new(scenario: &Scenario) -> Result<Self> {
        Self::as_it_is(&scenario.with_parts(&crate::RunOptions::new())?.0)
    }

    /// With no selection of parts.
    pub(crate) fn as_it_is(scenario: &Arc<robsim_scenario::Scenario>) -> Result<Self> {
        let mut inner = robsim_scenario::Simulation::new(scenario, EffortLimits::Apply).map_err(bad)?;
        inner.status().map_err(Error::stopped)?;
        let links = Links::open(&mut inner, Role::Leading(EffortLimits::Apply, None)).map_err(bad)?;
        Ok(Self(inner, links.map(|own| Outside { links: Arc::new(own.into()), goes_on: Arc::new(|| true) })))
    }

    /// `goes_on` is asked often while it waits for other programs, and cancels the wait by returning false.
    pub fn continue_while(&mut self, goes_on: impl Fn() -> bool + Send + Sync + 'static) {
        if let Some(own) = &mut self.1 {
            own.goes_on = Arc::new(goes_on);
        }
    }

    fn attend(&mut self) -> Result<()> {
        if let Some(own) = &self.1 {
            own.lock().attend(&mut self.0, &|_| (own.goes_on)()).map_err(|own| Error::halted(ErrorKind::Input, own))?;
        }
        self.0.status().map_err(Error::stopped)
    }

    /// Leaves its federation and its bus in good order. An RTI that it has started serves until the others are done.
    pub fn leave(&mut self) {
        if let Some(own) = &self.1 {
            own.lock().finish(&|_| (own.goes_on)());
            own.lock().linger(&|_| (own.goes_on)());
        }
    }

    /// Takes `steps` steps. Past the end of the task the joints hold still. After an error it stays stopped.
    ///
    /// The first call joins a federation, even with no steps.
    pub fn step(&mut self, steps: u64) -> Result<()> {
        if self.1.is_none() {
            return self.0.ticks(steps).map_err(Error::stopped);
        }
        self.attend()?;
        (0..steps).try_for_each(|_| self.0.tick().map_err(Error::stopped).and_then(|()| self.attend()))
    }

    /// Lets the scenario's task end, and then carries out `steps`: one step of a task, or a list of them, as a TOML
    /// value. It gives the warnings. After a step that has failed, the simulation can go on.
    pub fn carry_out(&mut self, steps: &str) -> Result<Vec<Message>> {
        while !self.end_task(u64::MAX)? {}
        let warnings = self.begin(steps)?;
        while !self.pursue(u64::MAX)? {}
        Ok(warnings)
    }

    /// This and the next two are [`Simulation::carry_out`], for a caller that must not be held up. It takes up to
    /// `steps` steps, and says whether the scenario's task has ended.
    #[doc(hidden)]
    pub fn end_task(&mut self, steps: u64) -> Result<bool> {
        if let Some(fault) = self.0.scenario().prompts.first().filter(|_| !self.0.has_ended_task()) {
            return Err(bad(fault.clone()));
        }
        for _ in 0..steps {
            if self.0.has_ended_task() {
                return Ok(true);
            }
            self.step(1)?;
        }
        Ok(self.0.has_ended_task())
    }

    #[doc(hidden)]
    pub fn begin(&mut self, steps: &str) -> Result<Vec<Message>> {
        error::read(|faults| self.0.begin_errand(&format!("task = {steps}"), faults)).map(|own| own.1)
    }

    /// Takes up to `steps` steps, and says whether what was begun is done.
    #[doc(hidden)]
    pub fn pursue(&mut self, steps: u64) -> Result<bool> {
        self.attend()?;
        let outcome =
            self.0.pursue_errand(if self.1.is_some() { steps.min(1) } else { steps }).map_err(Error::stopped)?;
        self.attend()?;
        outcome.transpose().map(|own| own.is_some()).map_err(|cause| Error::new(ErrorKind::TaskFailed, cause))
    }

    /// Takes steps until `time`, such as `3 s`, or with none until the scenario's own run is over.
    #[doc(hidden)]
    pub fn run_to(&mut self, time: Option<&str>) -> Result<()> {
        let end = time
            .map(|own| Kind::Time.parse(own).map(|own| Time::from_seconds(own.clamp(0.0, limits::DURATION))))
            .transpose()
            .map_err(bad)?;
        if let Some(fault) = self.0.scenario().prompts.first().filter(|_| end.is_none()) {
            return Err(bad(fault.clone()));
        }
        while end.map_or(!self.0.is_over(), |own| self.0.now() < own) {
            self.step(1)?;
        }
        Ok(())
    }

    /// Puts a question to the executive's rules, in plain words or in Prolog's syntax. It changes nothing.
    pub fn ask(&self, question: &str, most: usize) -> Result<Answer> {
        match self.0.hear(question, most).map_err(bad)? {
            Heard::Question(answer) => Ok(Answer(answer)),
            _ => Err(no_question(question)),
        }
    }

    /// Says anything to the executive that its operator can, and gives the reply.
    pub fn say(&mut self, sentence: &str) -> Result<String> {
        self.0.say(sentence).map_err(bad)
    }

    /// Among things as they are now, with the joints as they are commanded.
    pub fn planner(&self, options: &PlannerOptions) -> Result<Planner> {
        self.0.status().map_err(Error::stopped)?;
        Planner::at(self.0.scenario(), self.0.situation(), options).map_err(bad)
    }

    /// It runs from the next step on.
    pub fn add_block(&mut self, block: &Block) -> Result<()> {
        self.0.add_block(&block.0, false).map_err(bad)
    }

    /// It takes the place of the block of its name. If it is refused, that one stays.
    pub fn replace_block(&mut self, block: &Block) -> Result<()> {
        self.0.add_block(&block.0, true).map_err(bad)
    }

    /// One of your own, or of the file's `[blocks]`. Its outputs stay as they are.
    pub fn remove_block(&mut self, name: &str) -> Result<()> {
        self.0.remove_block(name).map_err(bad)
    }

    /// A signal of your own, with its first values.
    pub fn add_signal(&mut self, path: &str, values: &[f64]) -> Result<()> {
        self.0.add_signal(path, values).map_err(bad)
    }

    /// One that was added, and that no block has.
    pub fn remove_signal(&mut self, path: &str) -> Result<()> {
        self.0.remove_signal(path).map_err(bad)
    }

    /// What a camera sees now.
    pub fn picture(&self, camera: &str) -> Result<Picture> {
        self.0.status().map_err(Error::stopped)?;
        self.0.picture(camera).map(|(size, own)| Picture(size, own)).map_err(bad)
    }

    /// Gives the nodes that `node` names a command: the keys of a `command` step, as in `go_to = [3, 4]`. They take
    /// it up in the next step.
    pub fn command(&mut self, node: &str, keys: &str) -> Result<()> {
        self.0.status().map_err(Error::stopped)?;
        error::read(|faults| self.0.command(node, keys, faults)).map(drop)
    }

    /// All that the vehicles' store holds, as GeoJSON.
    pub fn knowledge(&self) -> Result<String> {
        self.0.knowledge().map(|own| own.to_string()).map_err(bad)
    }

    /// Adds the features of a GeoJSON document to that store.
    pub fn add_knowledge(&mut self, geojson: &str) -> Result<()> {
        let document = serde_json::from_str(geojson)
            .map_err(|why| bad(Diagnostic::error(format!("this is not valid JSON: {why}"))))?;
        self.0.tell(&document).map_err(bad)
    }

    /// How far each ray from `origin` goes, up to `range`. They are cast together, and fastest if neighbours point alike.
    pub fn rays(&self, origin: [f64; 3], directions: &[[f64; 3]], range: f64) -> Result<Vec<f64>> {
        self.0.status().map_err(Error::stopped)?;
        self.0.rays(origin.into(), directions.as_flattened(), range).map_err(bad)
    }

    /// A clone, or an error that names a block whose state a clone would lack.
    pub fn snapshot(&self) -> Result<Self> {
        if self.1.is_some() {
            return Err(bad(Diagnostic::error("a simulation that is joined to other programs cannot be copied")));
        }
        self.0.snapshot().map(|own| Self(own, None)).map_err(bad)
    }

    pub fn time(&self) -> f64 {
        self.0.now().seconds()
    }

    pub fn time_step(&self) -> f64 {
        self.0.scenario().step.seconds()
    }

    /// The length of the scenario's own run.
    pub fn duration(&self) -> f64 {
        self.0.scenario().duration.seconds()
    }

    /// Their paths.
    pub fn signals(&self) -> Vec<&str> {
        signals::paths(self.0.scenario().signals())
    }

    /// The present value of a signal, or of one part of it.
    pub fn get(&self, path: &str) -> Result<Vec<f64>> {
        self.0.status().map_err(Error::stopped)?;
        signals::read(self.0.scenario().signals(), path, self.0.row())
    }

    /// The points that bear a load now.
    pub fn contacts(&self) -> Result<Vec<Contact>> {
        self.0.status().map_err(Error::stopped)?;
        Ok(self.0.contacts().map_err(bad)?.into_iter().map(Contact).collect())
    }

    /// Between the shapes of two objects, robots or `ROBOT/LINK`s, or the `floor`. It is negative where they overlap.
    pub fn distance(&self, first: &str, second: &str) -> Result<f64> {
        self.0.status().map_err(Error::stopped)?;
        self.0.distance([first, second]).map_err(bad)
    }

    /// A ray that starts inside a shape hits it at once.
    pub fn ray(&self, origin: [f64; 3], direction: [f64; 3]) -> Result<Option<RayHit>> {
        self.0.status().map_err(Error::stopped)?;
        Ok(self.0.ray(origin.into(), direction.into()).map_err(bad)?.map(RayHit))
    }

    /// Sets a signal that nothing else drives: a command of a joint that the task leaves alone, or an outside force
    /// with no times. The value holds until it is set again, but a commanded position and velocity move on at the
    /// commanded rates.
    pub fn set(&mut self, path: &str, values: &[f64]) -> Result<()> {
        self.0.write(path, values).map_err(bad)?;
        self.0.status().map_err(Error::stopped)
    }
}
