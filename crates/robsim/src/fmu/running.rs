//! What the library inside an FMU calls.

use std::path::Path;
use std::sync::Arc;

use robsim_base::{Diagnostic, units};
use robsim_sim::{Channel, Time};

use super::{PARCEL, VARIABLES, Variables};
use crate::error::bad;
use crate::parcel::{Parcel, Unpacked};
use crate::{Result, Scenario, Simulation};

/// Internal, for the crate `robsim-fmu`.
#[derive(Clone)]
pub struct Cosimulation {
    scenario: Scenario,
    /// `None` from its end until it is reset.
    simulation: Option<Simulation>,
    /// The inputs, and then the outputs.
    channels: Arc<[Channel]>,
    input_count: usize,
    /// By value reference.
    values: Vec<f64>,
    /// The importer's time at the scenario's time zero.
    start: f64,
    is_initialising: bool,
    _files: Arc<Unpacked>,
}

fn refuse<T>(cause: impl Into<String>) -> Result<T> {
    Err(bad(Diagnostic::error(cause)))
}

impl Cosimulation {
    pub fn open(resources: &Path, token: &str) -> Result<Self> {
        let read = |name| {
            std::fs::read(resources.join(name)).or_else(|why| refuse(format!("cannot read the FMU's `{name}`: {why}")))
        };
        let variables = serde_json::from_slice::<Variables>(&read(VARIABLES)?).ok().filter(|own| own.token == token);
        let Some(variables) = variables else { return refuse("the FMU's resources are not those of its description") };
        let files = Parcel::unpack(&read(PARCEL)?)?;
        let loaded = Scenario::load_with(&files.file, &files.options)?;
        let scenario = Scenario::of(loaded.with_parts(&crate::RunOptions::new())?.0);
        let channels = variables
            .inputs
            .iter()
            .chain(&variables.outputs)
            .map(|own| scenario.inner.signals().channel(own).map_err(|own| bad(own.into())));
        let (channels, input_count) = (channels.collect::<Result<_>>()?, variables.inputs.len());
        let mut own = Self {
            scenario,
            simulation: None,
            channels,
            input_count,
            values: Vec::new(),
            start: 0.0,
            is_initialising: true,
            _files: files.into(),
        };
        own.reset().map(|()| own)
    }

    pub fn reset(&mut self) -> Result<()> {
        self.terminate();
        (self.simulation, self.start, self.is_initialising) =
            (Some(Simulation::as_it_is(&self.scenario.inner)?), 0.0, true);
        self.sample()
    }

    fn simulation(&mut self) -> Result<&mut Simulation> {
        self.simulation.as_mut().map_or_else(|| refuse("the FMU has been terminated"), Ok)
    }

    fn sample(&mut self) -> Result<()> {
        let (channels, start, simulation) = (self.channels.clone(), self.start, self.simulation()?);
        self.values = [start + simulation.time()]
            .into_iter()
            .chain(channels.iter().map(|own| own.value(simulation.0.row())))
            .collect();
        Ok(())
    }

    pub fn begin_at(&mut self, time: f64) -> Result<()> {
        self.start = time;
        self.sample()
    }

    /// It joins its federation now, if it has one.
    pub fn end_initialisation(&mut self) -> Result<()> {
        self.is_initialising = false;
        self.simulation()?.step(0).and_then(|()| self.sample())
    }

    pub fn get(&self, reference: usize) -> Result<f64> {
        self.values.get(reference).copied().map_or_else(|| refuse(format!("there is no variable {reference}")), Ok)
    }

    pub fn set(&mut self, reference: usize, value: f64) -> Result<()> {
        let input = reference.checked_sub(1).and_then(|own| self.channels[..self.input_count].get(own));
        let Some(signal) = input.map(Channel::numbers) else {
            return refuse(format!("variable {reference} is no input"));
        };
        self.values[reference] = units::sound(value).map_err(bad)?;
        self.simulation()?.0.feed(signal, &[value]);
        if self.is_initialising { self.sample() } else { Ok(()) }
    }

    /// To the last of its own steps that is not after `time`, but for rounding.
    pub fn advance(&mut self, time: f64) -> Result<()> {
        let (step, end) = (self.scenario.inner.step, Time::from_seconds(time - self.start));
        let simulation = self.simulation()?;
        simulation.step((end + Time(step.0 / 1000) - simulation.0.now()).0 / step.0)?;
        self.sample()
    }

    pub fn snapshot(&self) -> Result<Self> {
        self.simulation.iter().try_for_each(|own| own.snapshot().map(drop)).map(|()| self.clone())
    }

    pub fn terminate(&mut self) {
        self.simulation.take().iter_mut().for_each(Simulation::leave);
    }
}
