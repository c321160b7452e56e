//! A block whose code is the user's own, in plain numbers.

use std::fmt;
use std::sync::Arc;

use robsim_base::{Real, limits};

use crate::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

/// Takes the time, the inputs, the state and the outputs. An error ends the run.
pub type Update = dyn Fn(f64, &[f64], &mut [f64], &mut [f64]) -> Result<(), String> + Send + Sync;

#[derive(Clone)]
pub struct Foreign {
    pub name: String,
    /// The paths of signals.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// Samples a second. `None` is every step.
    pub rate: Option<f64>,
    /// In place of a rate: the time of its only sample.
    pub at: Option<f64>,
    /// Its first value. `None` for code that keeps a state of its own, which cannot be copied or differenced.
    pub state: Option<Vec<f64>>,
    pub update: Arc<Update>,
}

impl fmt::Debug for Foreign {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Foreign").field("name", &self.name).finish_non_exhaustive()
    }
}

#[derive(Clone)]
pub struct ForeignBlock<T = f64> {
    name: String,
    update: Arc<Update>,
    ports: Ports,
    schedule: Schedule,
    /// The state and then the inputs, and the state and then the outputs.
    before: Vec<T>,
    after: Vec<T>,
    order: usize,
}

impl<T: Real> ForeignBlock<T> {
    pub fn new(foreign: &Foreign, [inputs, outputs]: [Vec<Signal>; 2], schedule: Schedule) -> Self {
        let state = foreign.state.iter().flatten().copied().map(T::of);
        let [before, after] = [&inputs, &outputs]
            .map(|all| state.clone().chain(all.iter().flat_map(|own| own.range()).map(|_| T::zero())).collect());
        let (name, ports) = (title(&foreign.name), Ports { inputs, outputs, ..Ports::default() });
        Self { name, update: foreign.update.clone(), ports, schedule, before, after, order: state.count() }
    }
}

impl<T: Real> Block<T> for ForeignBlock<T> {
    fn name(&self) -> &str {
        &self.name
    }

    fn ports(&self) -> Ports {
        self.ports.clone()
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        let near = self.ports.outputs.first().map_or(0, |own| own.start);
        self.before[..self.order]
            .iter_mut()
            .enumerate()
            .for_each(|(index, own)| visit(StateName(near, "state", Some(index)), own));
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        let (order, name) = (self.order, &self.name);
        let inputs = self.ports.inputs.iter().flat_map(|own| own.range());
        self.before[order..].iter_mut().zip(inputs).for_each(|(own, place)| *own = row[place]);
        T::through(&self.before, &mut self.after, |before, after| {
            let (state, outputs) = after.split_at_mut(order);
            state.copy_from_slice(&before[..order]);
            (self.update)(now.seconds(), &before[order..], state, outputs)
                .map_err(|why| Stop::BrokeDown(format!("{name} failed: {why}")))?;
            let unsound = after.iter().find(|own| !(own.abs() <= limits::MAGNITUDE));
            unsound.map_or(Ok(()), |own| Err(Stop::BrokeDown(format!("{name} gave {own:e}"))))
        })?;
        self.before[..order].copy_from_slice(&self.after[..order]);
        let outputs = self.ports.outputs.iter().flat_map(|own| own.range());
        self.after[order..].iter().zip(outputs).for_each(|(&own, place)| row[place] = own);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}

/// The [`Block::name`] of a block that its user has given `name`.
pub fn title(name: &str) -> String {
    format!("the block `{name}`")
}

/// The way back.
pub fn name_in(title: &str) -> Option<&str> {
    title.strip_prefix("the block `")?.strip_suffix('`')
}
