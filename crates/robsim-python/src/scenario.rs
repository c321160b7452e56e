//! `robsim.run`, `robsim.size`, and stepping a simulation.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use robsim::{LoadOptions, RunOptions, Scenario};

use crate::arrays::{Array, numbers, shaped};
use crate::errors::{self, SimulationError, raise, warn};

type Overrides<'a, 'py> = Option<&'a Bound<'py, PyDict>>;

fn load(py: Python<'_>, file: PathBuf, set: Overrides, mut options: LoadOptions) -> PyResult<Scenario> {
    for (key, value) in set.into_iter().flatten() {
        let value = py.import("robsim._toml")?.call_method1("to_toml", (value,))?;
        options = options.set(format!("{key}={value}"));
    }
    let scenario = py.detach(|| Scenario::load_with(file, &options)).map_err(raise)?;
    warn(py, scenario.warnings()).map(|()| scenario)
}

/// Does `work` without the GIL, but takes it now and then to let Ctrl-C through.
fn analyse(
    py: Python<'_>,
    out: Option<PathBuf>,
    threads: Option<i64>,
    work: impl FnOnce(RunOptions) -> robsim::Result<robsim::Run> + Send,
) -> PyResult<Run> {
    const BETWEEN_LOOKS: Duration = Duration::from_millis(100);
    let (threads, caller) = (errors::threads(threads)?, std::thread::current().id());
    let watch = Mutex::new((Instant::now(), Ok(())));
    let goes_on = |_| match watch.try_lock() {
        Ok(mut watch) if std::thread::current().id() == caller && watch.0.elapsed() > BETWEEN_LOOKS => {
            *watch = (Instant::now(), Python::attach(|py| py.check_signals()));
            watch.1.is_ok()
        }
        _ => true,
    };
    let options = out.into_iter().fold(RunOptions::new().keep_signals(true).progress(&goes_on), RunOptions::out);
    let result = py.detach(|| work(threads.into_iter().fold(options, RunOptions::threads)));
    watch.into_inner().map_or(Ok(()), |(_, interruption)| interruption)?;
    let run = result.map_err(raise)?;
    if !run.summary().broke_down() {
        return Run::new(py, run);
    }
    let error = SimulationError::new_err(run.summary().failures().first().cloned());
    error.value(py).setattr("run", Run::new(py, run)?)?;
    Err(error)
}

/// Simulates a scenario. It writes nothing unless `out` names a folder. `set` overrides keys: {"task.0.time": "3 s"}.
#[pyfunction]
#[pyo3(signature = (file, *, out=None, set=None, threads=None))]
pub fn run(py: Python<'_>, file: PathBuf, out: Option<PathBuf>, set: Overrides, threads: Option<i64>) -> PyResult<Run> {
    let scenario = load(py, file, set, LoadOptions::new())?;
    analyse(py, out, threads, |options| scenario.run(options))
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
    let scenario = load(py, file, set, tool.into_iter().fold(options, LoadOptions::tool))?;
    analyse(py, out, threads, |options| scenario.size(options))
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

/// A scenario under a program's control. `sim[path]` reads a signal, and writes one that nothing else drives.
#[pyclass(module = "robsim", mapping)]
pub struct Simulation(robsim::Simulation);

/// All of a simulation at one moment.
#[pyclass(module = "robsim", frozen)]
pub struct Snapshot(robsim::Simulation);

#[pymethods]
impl Simulation {
    /// A scenario or a robot, at time zero.
    #[staticmethod]
    #[pyo3(signature = (file, *, set=None))]
    fn load(py: Python<'_>, file: PathBuf, set: Overrides) -> PyResult<Self> {
        let scenario = load(py, file, set, LoadOptions::new())?;
        py.detach(|| robsim::Simulation::new(&scenario)).map(Self).map_err(raise)
    }

    /// Takes this many steps. Past the end of the task the joints hold still.
    #[pyo3(signature = (steps=1))]
    fn step(&mut self, py: Python<'_>, steps: i64) -> PyResult<()> {
        const BETWEEN_LOOKS: u64 = 10_000;
        let mut left = errors::steps(steps)?;
        while left > 0 {
            py.detach(|| self.0.step(left.min(BETWEEN_LOOKS))).map_err(raise)?;
            py.check_signals()?;
            left = left.saturating_sub(BETWEEN_LOOKS);
        }
        Ok(())
    }

    #[getter]
    fn time(&self) -> f64 {
        self.0.time()
    }

    /// The length of the scenario's own run.
    #[getter]
    fn duration(&self) -> f64 {
        self.0.duration()
    }

    /// The paths of all signals.
    #[getter]
    fn signals(&self) -> Vec<&str> {
        self.0.paths()
    }

    fn snapshot(&self) -> Snapshot {
        Snapshot(self.0.clone())
    }

    /// Goes back to a snapshot. From there the simulation repeats itself bit for bit.
    fn restore(&mut self, snapshot: &Snapshot) {
        self.0 = snapshot.0.clone();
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
