//! `robsim.study`, and the two ends of the way to an executor's workers.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict};
use robsim::internal::Workers;
use robsim::{CaseColumn, StudyOptions};

use crate::errors::{at_least, raise, warn};
use crate::scenario::{Overrides, Run, analyse, interruptibly, setting, with_changes};

/// A `robsim._workers.Pool`, with what it has raised.
struct Pool(Py<PyAny>, Mutex<Option<PyErr>>);

impl Pool {
    fn call<'py, R: FromPyObjectOwned<'py>>(
        &self,
        py: Python<'py>,
        name: &str,
        arguments: impl PyCallArgs<'py>,
    ) -> Result<R, String> {
        self.0.bind(py).call_method1(name, arguments).and_then(|own| own.extract().map_err(Into::into)).map_err(
            |error| {
                let cause = error.value(py).to_string();
                *self.1.lock().unwrap_or_else(PoisonError::into_inner) = Some(error);
                cause
            },
        )
    }
}

impl Workers for Pool {
    fn begin(&self, parcel: &[u8]) -> Result<(), String> {
        Python::attach(|py| self.call::<Py<PyAny>>(py, "begin", (PyBytes::new(py, parcel),)).map(drop))
    }

    fn width(&self) -> Result<usize, String> {
        Python::attach(|py| self.call(py, "width", ()))
    }

    fn submit(&self, job: &str) -> Result<(), String> {
        Python::attach(|py| self.call::<Py<PyAny>>(py, "submit", (job,)).map(drop))
    }

    fn collect(&self) -> Result<Vec<String>, String> {
        Python::attach(|py| self.call(py, "collect", ()))
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        _ = Python::attach(|py| self.0.call_method0(py, "close"));
    }
}

fn pool(py: Python<'_>, maker: &str, argument: &Bound<PyAny>) -> PyResult<Pool> {
    Ok(Pool(py.import("robsim._workers")?.call_method1(maker, (argument,))?.unbind(), Mutex::default()))
}

pub fn dask(address: &str) -> Result<Box<dyn Workers>, String> {
    Python::attach(|py| match pool(py, "connect", &pyo3::types::PyString::new(py, address)) {
        Ok(own) => Ok(Box::new(own) as Box<dyn Workers>),
        Err(error) => Err(error.value(py).to_string()),
    })
}

/// Runs many cases of a scenario. Each other keyword sets the key of [study] that has its name. With `out` it writes its
/// files there, and goes on from the cases that it finds. `executor` is any of `concurrent.futures`, or a Dask client.
#[pyfunction]
#[pyo3(signature = (file, *, out=None, set=None, threads=None, executor=None, shard=None, merge=None, restart=false, **terms))]
#[allow(clippy::too_many_arguments)]
pub fn study(
    py: Python<'_>,
    file: PathBuf,
    out: Option<PathBuf>,
    set: Overrides,
    threads: Option<i64>,
    executor: Option<&Bound<PyAny>>,
    shard: Option<(usize, NonZeroUsize)>,
    merge: Option<Vec<PathBuf>>,
    restart: bool,
    terms: Option<&Bound<PyDict>>,
) -> PyResult<Study> {
    let options = with_changes(setting("study", terms)?, (set, None))?.0;
    let inner = py.detach(|| robsim::Study::load(file, &options)).map_err(raise)?;
    warn(py, inner.warnings())?;
    let pool = executor.map(|own| pool(py, "pool", own)).transpose()?;
    let result = interruptibly(py, out, threads, |options| {
        let options =
            merge.into_iter().flatten().fold(StudyOptions::new(options).restart(restart), StudyOptions::merge);
        let options = shard.into_iter().fold(options, |options, (index, count)| options.shard(index, count));
        inner.run(pool.iter().fold(options, |options, own| options.workers(own)))
    })?;
    pool.and_then(|own| own.1.lock().ok()?.take()).map_or(Ok(()), Err)?;
    let result = result.map_err(raise)?;
    let summary =
        py.import("json")?.call_method1("loads", (result.summary().map_or("null".into(), |own| own.to_json()),))?;
    Ok(Study { inner, result, summary: summary.unbind() })
}

/// What a study has found.
#[pyclass(module = "robsim", frozen)]
pub struct Study {
    inner: robsim::Study,
    result: robsim::StudyResult,
    /// What summary.json holds. A shard has None.
    #[pyo3(get)]
    summary: Py<PyAny>,
}

#[pymethods]
impl Study {
    /// The table of cases.csv, as an array for each heading.
    #[getter]
    fn cases<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let (all, numpy) = (PyDict::new(py), py.import("numpy")?);
        for (name, column) in py.detach(|| self.result.cases()).map_err(raise)? {
            let array = match column {
                CaseColumn::Whole(own) => numpy.call_method1("array", (own, "int64")),
                CaseColumn::Number(own) => numpy.call_method1("array", (own, "float64")),
                CaseColumn::Flag(own) => numpy.call_method1("array", (own, "bool")),
                CaseColumn::Text(own) => numpy.call_method1("array", (own, "object")),
                _ => continue,
            };
            all.set_item(name, array?)?;
        }
        Ok(all)
    }

    /// Runs one case alone, as `robsim.run` would.
    #[pyo3(signature = (case, *, out=None))]
    fn run(&self, py: Python<'_>, case: i64, out: Option<PathBuf>) -> PyResult<Run> {
        let case = at_least(0, "case", case)?;
        let folder = Some(self.result.folder());
        analyse(py, (&self.inner, Default::default()), out, None, |study, options| {
            study.run_case(case, folder, options)
        })
    }

    fn __str__(&self) -> String {
        self.result.summary().map(ToString::to_string).unwrap_or_default()
    }
}

/// Internal: runs cases for a study that is led elsewhere.
#[pyclass(module = "robsim._native", name = "_Worker", frozen)]
pub struct Worker(robsim::internal::Worker);

#[pymethods]
impl Worker {
    #[new]
    fn new(py: Python<'_>, parcel: &[u8]) -> PyResult<Self> {
        py.detach(|| robsim::internal::Worker::new(parcel)).map(Self).map_err(raise)
    }

    fn run(&self, py: Python<'_>, job: &str) -> PyResult<String> {
        py.detach(|| self.0.run(job)).map_err(raise)
    }
}
