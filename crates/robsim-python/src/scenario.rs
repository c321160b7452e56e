//! `robsim.run`, `size`, `margins`, `reach` and `identify`.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use robsim::{LoadOptions, RunOptions, Scenario};

use crate::arrays::{Array, shaped};
use crate::block::{Block, Catcher, Paths};
use crate::errors::{self, SimulationError, raise, warn};
use crate::node::Node;

pub type Overrides<'a, 'py> = Option<&'a Bound<'py, PyDict>>;
pub type Blocks<'py> = Option<Vec<OwnCode<'py>>>;

#[derive(FromPyObject)]
pub enum OwnCode<'py> {
    Block(PyRef<'py, Block>),
    Node(PyRef<'py, Node>),
}

pub fn to_toml(value: &Bound<PyAny>) -> PyResult<String> {
    value.py().import("robsim._toml")?.call_method1("to_toml", (value,))?.extract()
}

fn assignment(key: &str, value: &Bound<PyAny>) -> PyResult<String> {
    Ok(format!("{key}={}", to_toml(value)?))
}

/// Each of `terms` sets the key of `table` that has its name.
pub fn setting(table: &str, terms: Option<&Bound<PyDict>>) -> PyResult<LoadOptions> {
    let mut keys = terms.into_iter().flatten().map(|(key, value)| assignment(&format!("{table}.{key}"), &value));
    keys.try_fold(LoadOptions::new(), |options, key| Ok(options.set(key?)))
}

pub fn load(
    py: Python<'_>,
    file: PathBuf,
    changes: (Overrides, Blocks),
    options: LoadOptions,
) -> PyResult<(Scenario, Catcher)> {
    let (options, catcher) = with_changes(options, changes)?;
    let scenario = py.detach(|| Scenario::load_with(file, &options)).map_err(raise)?;
    warn(py, scenario.warnings()).map(|()| (scenario, catcher))
}

pub fn with_changes(mut options: LoadOptions, (set, blocks): (Overrides, Blocks)) -> PyResult<(LoadOptions, Catcher)> {
    for (key, value) in set.into_iter().flatten() {
        options = options.set(assignment(&key.to_string(), &value)?);
    }
    let catcher = Catcher::default();
    let add = |options: LoadOptions, own: &OwnCode| match own {
        OwnCode::Block(own) => options.block(catcher.block(own)),
        OwnCode::Node(own) => options.node(catcher.node(own)),
    };
    Ok((blocks.iter().flatten().fold(options, add), catcher))
}

/// Does `work` without the GIL, but takes it now and then to let Ctrl-C through.
pub fn interruptibly<R: Send>(
    py: Python<'_>,
    out: Option<PathBuf>,
    threads: Option<i64>,
    work: impl FnOnce(RunOptions) -> R + Send,
) -> PyResult<R> {
    let (threads, caller, watch) = (errors::threads(threads)?, std::thread::current().id(), errors::Watch::new());
    let goes_on = |_| std::thread::current().id() != caller || watch.goes_on();
    let options = out.into_iter().fold(RunOptions::new().keep_signals(true).progress(&goes_on), RunOptions::out);
    let result = py.detach(|| work(threads.into_iter().fold(options, RunOptions::threads)));
    watch.finish().map(|()| result)
}

pub fn analyse<S: Sync>(
    py: Python<'_>,
    (scenario, catcher): (S, Catcher),
    out: Option<PathBuf>,
    threads: Option<i64>,
    work: impl FnOnce(&S, RunOptions) -> robsim::Result<robsim::Run> + Send,
) -> PyResult<Run> {
    let result = interruptibly(py, out, threads, |options| work(&scenario, options))?;
    let run = catcher.raise().and(result.map_err(raise))?;
    warn(py, run.warnings())?;
    if !run.summary().broke_down() {
        return Run::new(py, run);
    }
    let error = SimulationError::new_err(run.summary().failures().first().cloned());
    error.value(py).setattr("run", Run::new(py, run)?)?;
    Err(error)
}

/// Simulates a scenario. It writes nothing unless `out` names a folder. `set` overrides keys: {"task.0.time": "3 s"}.
/// `replay` is the folder of a live run, whose inputs are given again.
#[pyfunction]
#[pyo3(signature = (file, *, out=None, set=None, blocks=None, threads=None, replay=None))]
pub fn run(
    py: Python<'_>,
    file: PathBuf,
    out: Option<PathBuf>,
    set: Overrides,
    blocks: Blocks,
    threads: Option<i64>,
    replay: Option<PathBuf>,
) -> PyResult<Run> {
    match replay {
        None => analyse(py, load(py, file, (set, blocks), LoadOptions::new())?, out, threads, Scenario::run),
        Some(inputs) => analyse(py, with_changes(LoadOptions::new(), (set, blocks))?, out, threads, |load, options| {
            robsim::replay(file, load, inputs, options)
        }),
    }
}

/// Finds how stable each loop is in every pose. Each other keyword sets the key of [margins] that has its name.
#[pyfunction]
#[pyo3(signature = (file, *, out=None, set=None, blocks=None, threads=None, **terms))]
pub fn margins(
    py: Python<'_>,
    file: PathBuf,
    out: Option<PathBuf>,
    set: Overrides,
    blocks: Blocks,
    threads: Option<i64>,
    terms: Option<&Bound<PyDict>>,
) -> PyResult<Run> {
    analyse(py, load(py, file, (set, blocks), setting("margins", terms)?)?, out, threads, Scenario::margins)
}

/// Finds where the tool can go. Each other keyword sets the key of [reach] that has its name.
#[pyfunction]
#[pyo3(signature = (file, *, out=None, set=None, threads=None, **terms))]
pub fn reach(
    py: Python<'_>,
    file: PathBuf,
    out: Option<PathBuf>,
    set: Overrides,
    threads: Option<i64>,
    terms: Option<&Bound<PyDict>>,
) -> PyResult<Run> {
    analyse(py, load(py, file, (set, None), setting("reach", terms)?)?, out, threads, Scenario::reach)
}

/// Fits figures of a scenario to the CSV file `data`: those that `fit` names, or else those of [identify].
#[pyfunction]
#[pyo3(signature = (file, data, *, fit=None, out=None, set=None, blocks=None, threads=None))]
#[allow(clippy::too_many_arguments)]
pub fn identify(
    py: Python<'_>,
    file: PathBuf,
    data: PathBuf,
    fit: Option<Paths>,
    out: Option<PathBuf>,
    set: Overrides,
    blocks: Blocks,
    threads: Option<i64>,
) -> PyResult<Run> {
    let keys = fit.map(|own| assignment("identify.fit", &Paths::all(Some(own)).into_pyobject(py)?)).transpose()?;
    let scenario = load(py, file, (set, blocks), keys.into_iter().fold(LoadOptions::new(), LoadOptions::set))?;
    analyse(py, scenario, out, threads, |scenario, options| scenario.identify(data, options))
}

/// Finds what each joint and base must deliver and bear: over the task, or for a robot alone at its worst.
#[pyfunction]
#[pyo3(signature = (file, *, payload=None, tool=None, acceleration=None, select=false, out=None, set=None, threads=None))]
#[allow(clippy::too_many_arguments)]
pub fn size(
    py: Python<'_>,
    file: PathBuf,
    payload: Option<&Bound<PyAny>>,
    tool: Option<String>,
    acceleration: Option<&Bound<PyAny>>,
    select: bool,
    out: Option<PathBuf>,
    set: Overrides,
    threads: Option<i64>,
) -> PyResult<Run> {
    let options = payload.iter().map(ToString::to_string).fold(LoadOptions::new(), LoadOptions::payload);
    let several = acceleration.and_then(|limits| limits.extract::<Vec<Bound<PyAny>>>().ok());
    let options = several
        .unwrap_or_else(|| acceleration.cloned().into_iter().collect())
        .iter()
        .map(ToString::to_string)
        .fold(options, LoadOptions::acceleration);
    let options = if select { options.select() } else { options };
    let scenario = load(py, file, (set, None), tool.into_iter().fold(options, LoadOptions::tool))?;
    analyse(py, scenario, out, threads, Scenario::size)
}

/// A run's summary and signals. `run[path]` gives a signal with one row for each entry of `run.time`.
#[pyclass(module = "robsim", frozen, mapping)]
pub struct Run {
    inner: robsim::Run,
    /// What summary.json holds.
    #[pyo3(get)]
    summary: Py<PyAny>,
}

impl Run {
    fn new(py: Python<'_>, inner: robsim::Run) -> PyResult<Self> {
        Ok(Self { summary: py.import("json")?.call_method1("loads", (inner.summary().to_json(),))?.unbind(), inner })
    }
}

#[pymethods]
impl Run {
    /// Reads a recording, or the folder of a run.
    #[staticmethod]
    fn load(py: Python<'_>, recording: PathBuf) -> PyResult<Self> {
        let recording = py.detach(|| robsim::Recording::open(recording)).map_err(raise)?;
        warn(py, recording.warnings())?;
        Self::new(py, py.detach(|| recording.load()).map_err(raise)?)
    }

    #[getter]
    fn time<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        let time = self.inner.signals().time();
        shaped(py, time.to_vec(), None, &[time.len()])
    }

    /// The paths of all signals.
    #[getter]
    fn signals(&self) -> Vec<&str> {
        self.inner.signals().paths()
    }

    fn __getitem__<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Array<'py>> {
        let signals = self.inner.signals();
        let (values, width) = (py.detach(|| signals.get(path)).map_err(raise)?, signals.width(path).map_err(raise)?);
        shaped(py, values, Some(signals.time().len()), &[width][..usize::from(width > 1)])
    }

    fn __contains__(&self, path: &str) -> bool {
        self.inner.signals().width(path).is_ok()
    }

    fn __str__(&self) -> String {
        self.inner.summary().to_string()
    }

    fn __repr__(&self) -> String {
        let verdict = if self.inner.summary().passed() { "passed" } else { "failed" };
        format!("<robsim.Run: {verdict}, {} signals, {} rows>", self.signals().len(), self.inner.signals().time().len())
    }
}
