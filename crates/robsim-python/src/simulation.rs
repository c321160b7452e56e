//! Stepping a simulation.

use std::path::PathBuf;

use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods, PyUntypedArrayMethods};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use robsim::LoadOptions;

use crate::arrays::{numbers, shaped};
use crate::block::{Block, Catcher, Paths};
use crate::contact::{Contact, RayHit};
use crate::errors::{self, InputError, raise, warn};
use crate::planner::{self, Planner};
use crate::scenario::{Blocks, Overrides, load, to_toml};

type Picture<'py> = (Bound<'py, PyArray3<u8>>, Bound<'py, PyArray2<f32>>);

/// Steps after which Ctrl-C gets its turn.
const BETWEEN_LOOKS: u64 = 10_000;

fn three(name: &str, value: &Bound<PyAny>) -> PyResult<[f64; 3]> {
    numbers(name, value)?.as_slice()?.try_into().map_err(|_| InputError::new_err(format!("`{name}` takes 3 numbers")))
}

/// A scenario under a program's control. `sim[path]` reads a signal, and writes one that nothing else drives.
#[pyclass(module = "robsim", mapping)]
pub struct Simulation(robsim::Simulation, Catcher);

/// All of a simulation at one moment.
#[pyclass(module = "robsim", frozen)]
pub struct Snapshot(robsim::Simulation, Catcher);

#[pymethods]
impl Simulation {
    /// A scenario or a robot, at time zero.
    #[staticmethod]
    #[pyo3(signature = (file, *, set=None, blocks=None))]
    fn load(py: Python<'_>, file: PathBuf, set: Overrides, blocks: Blocks) -> PyResult<Self> {
        let (scenario, catcher) = load(py, file, (set, blocks), LoadOptions::new())?;
        let simulation = py.detach(|| robsim::Simulation::new(&scenario));
        let mut simulation = catcher.raise().and(simulation.map_err(raise))?;
        simulation.continue_while(errors::is_not_interrupted());
        Ok(Self(simulation, catcher))
    }

    /// Leaves its federation and its bus in good order.
    fn leave(&mut self, py: Python<'_>) {
        py.detach(|| self.0.leave());
    }

    /// The block runs from the next step on.
    fn add_block(&mut self, block: &Block) -> PyResult<()> {
        self.0.add_block(&self.1.block(block)).map_err(raise)
    }

    /// The block takes the place of the one of its name.
    fn replace_block(&mut self, block: &Block) -> PyResult<()> {
        self.0.replace_block(&self.1.block(block)).map_err(raise)
    }

    /// Its outputs stay as they are.
    fn remove_block(&mut self, name: &str) -> PyResult<()> {
        self.0.remove_block(name).map_err(raise)
    }

    /// A signal of your own, of one number or several. `del sim[path]` removes it.
    fn add_signal(&mut self, path: &str, value: &Bound<PyAny>) -> PyResult<()> {
        self.0.add_signal(path, numbers(path, value)?.as_slice()?).map_err(raise)
    }

    fn __delitem__(&mut self, path: &str) -> PyResult<()> {
        self.0.remove_signal(path).map_err(raise)
    }

    /// What a camera sees now: its colours as height x width x 3 bytes, and its depths as height x width.
    fn picture<'py>(&self, py: Python<'py>, camera: &str) -> PyResult<Picture<'py>> {
        let own = py.detach(|| self.0.picture(camera)).map_err(raise)?;
        let colors = PyArray1::from_slice(py, own.colors().as_flattened()).reshape([own.height(), own.width(), 3])?;
        Ok((colors, PyArray1::from_slice(py, own.depths()).reshape([own.height(), own.width()])?))
    }

    /// Takes this many steps. Past the end of the task the joints hold still.
    #[pyo3(signature = (steps=1))]
    fn step(&mut self, py: Python<'_>, steps: i64) -> PyResult<()> {
        let mut left = errors::steps(steps)?;
        loop {
            let result = py.detach(|| self.0.step(left.min(BETWEEN_LOOKS)));
            self.1.raise().and(result.map_err(raise))?;
            py.check_signals()?;
            left = left.saturating_sub(BETWEEN_LOOKS);
            if left == 0 {
                return Ok(());
            }
        }
    }

    /// Carries out one step of a task, or a list of them, given as dicts. After a SimulationError for a step that has
    /// failed, the simulation can go on.
    #[pyo3(name = "do")]
    fn carry_out(&mut self, py: Python<'_>, steps: &Bound<PyAny>) -> PyResult<()> {
        let text = to_toml(steps)?;
        self.until(py, |own| own.end_task(BETWEEN_LOOKS))?;
        let warnings = py.detach(|| self.0.begin(&text));
        warn(py, &self.1.raise().and(warnings.map_err(raise))?)?;
        self.until(py, |own| own.pursue(BETWEEN_LOOKS))
    }

    /// A Planner among things as they are now.
    #[pyo3(signature = (*, robots=None, joints=None, clearance=0.0, singularity_margin=0.0))]
    fn planner(
        &self,
        robots: Option<Paths>,
        joints: Option<Paths>,
        clearance: f64,
        singularity_margin: f64,
    ) -> PyResult<Planner> {
        self.0.planner(&planner::options(robots, joints, clearance, singularity_margin)).map(Planner).map_err(raise)
    }

    #[getter]
    fn time(&self) -> f64 {
        self.0.time()
    }

    #[getter]
    fn time_step(&self) -> f64 {
        self.0.time_step()
    }

    /// The length of the scenario's own run.
    #[getter]
    fn duration(&self) -> f64 {
        self.0.duration()
    }

    /// The paths of all signals.
    #[getter]
    fn signals(&self) -> Vec<&str> {
        self.0.signals()
    }

    /// The points that bear a load now.
    fn contacts(&self) -> PyResult<Vec<Contact>> {
        Ok(self.0.contacts().map_err(raise)?.into_iter().map(Contact).collect())
    }

    /// Between the shapes of two objects, robots or `ROBOT/LINK`s, or the `floor`. It is negative where they overlap.
    fn distance(&self, first: &str, second: &str) -> PyResult<f64> {
        self.0.distance(first, second).map_err(raise)
    }

    /// What a ray first meets, if anything.
    fn ray(&self, origin: &Bound<PyAny>, direction: &Bound<PyAny>) -> PyResult<Option<RayHit>> {
        Ok(self.0.ray(three("origin", origin)?, three("direction", direction)?).map_err(raise)?.map(RayHit))
    }

    /// How far each ray from `origin` goes, up to `range`. `directions` has one in each row.
    #[pyo3(signature = (origin, directions, range=100.0))]
    fn rays<'py>(
        &self,
        py: Python<'py>,
        origin: &Bound<PyAny>,
        directions: &Bound<PyAny>,
        range: f64,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let (origin, all) = (three("origin", origin)?, numbers("directions", directions)?);
        if all.shape().last() != Some(&3) {
            return Err(InputError::new_err("`directions` takes 3 numbers in each row"));
        }
        let all = all.as_slice()?.as_chunks().0;
        Ok(PyArray1::from_vec(py, py.detach(|| self.0.rays(origin, all, range)).map_err(raise)?))
    }

    /// Gives the nodes that `node` names a command, whose keywords are the keys of a `command` step.
    #[pyo3(signature = (node, **keys))]
    fn command(&mut self, py: Python<'_>, node: &str, keys: Option<Bound<PyDict>>) -> PyResult<()> {
        self.0.command(node, &to_toml(&keys.unwrap_or(PyDict::new(py)).into_any())?).map_err(raise)
    }

    /// All that the vehicles' store holds, as GeoJSON in a dict.
    fn knowledge<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.0.knowledge().map_err(raise)?,))
    }

    /// Adds the features of GeoJSON, as a dict or as text, to that store.
    fn add_knowledge(&mut self, geojson: &Bound<PyAny>) -> PyResult<()> {
        let text = geojson
            .extract()
            .or_else(|_: PyErr| geojson.py().import("json")?.call_method1("dumps", (geojson,))?.extract::<String>())?;
        self.0.add_knowledge(&text).map_err(raise)
    }

    /// Says to the executive anything that its operator can, and returns the reply.
    fn say(&mut self, py: Python<'_>, sentence: &str) -> PyResult<String> {
        py.detach(|| self.0.say(sentence)).map_err(raise)
    }

    /// A dict for each solution of a goal, by the executive's rules as things are now.
    #[pyo3(signature = (goal, *, limit=None))]
    fn query<'py>(&self, py: Python<'py>, goal: &str, limit: Option<i64>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let most = crate::rules::most(limit)?;
        crate::rules::solutions(py, &py.detach(|| self.0.ask(goal, most)).map_err(raise)?)
    }

    fn snapshot(&self) -> PyResult<Snapshot> {
        Ok(Snapshot(self.0.snapshot().map_err(raise)?, self.1.clone()))
    }

    /// Goes back to a snapshot. From there the simulation repeats itself bit for bit.
    fn restore(&mut self, snapshot: &Snapshot) {
        *self = Self(snapshot.0.clone(), snapshot.1.clone());
    }

    fn __getitem__<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Bound<'py, PyAny>> {
        let values = self.0.get(path).map_err(raise)?;
        match values.len() {
            1 => values[0].into_bound_py_any(py),
            length => shaped(py, values, None, &[length]).map(Bound::into_any),
        }
    }

    fn __setitem__(&mut self, path: &str, value: &Bound<PyAny>) -> PyResult<()> {
        self.0.set(path, numbers(path, value)?.as_slice()?).map_err(raise)
    }

    fn __contains__(&self, path: &str) -> bool {
        self.0.get(path).is_ok()
    }

    fn __repr__(&self) -> String {
        format!("<robsim.Simulation at {} s>", self.0.time())
    }
}

impl Simulation {
    /// Lets Ctrl-C through between the calls of `is_done`.
    fn until(&mut self, py: Python<'_>, is_done: fn(&mut robsim::Simulation) -> robsim::Result<bool>) -> PyResult<()> {
        loop {
            let result = py.detach(|| is_done(&mut self.0));
            if self.1.raise().and(result.map_err(raise))? {
                return Ok(());
            }
            py.check_signals()?;
        }
    }
}
