//! Errors and warnings, as Python's.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use robsim::{ErrorKind, Message};

pyo3::create_exception!(robsim, InputError, PyValueError, "A file or an argument is at fault.");
pyo3::create_exception!(robsim, InputWarning, PyUserWarning, "Something in a file is doubtful, or was not used.");
pyo3::create_exception!(robsim, SimulationError, PyRuntimeError, "A simulation cannot go on.");
pyo3::create_exception!(robsim, PlanningError, PyRuntimeError, "No pose, path, timing or plan was found.");

pub fn raise(error: robsim::Error) -> PyErr {
    let text = error.to_string();
    match error.kind() {
        ErrorKind::Output => PyOSError::new_err(text),
        ErrorKind::TaskFailed | ErrorKind::BrokeDown => SimulationError::new_err(text),
        ErrorKind::NoSolution | ErrorKind::OutOfBudget => PlanningError::new_err(text),
        ErrorKind::Cancelled => PyKeyboardInterrupt::new_err(text),
        _ => InputError::new_err(text),
    }
}

pub fn warn(py: Python<'_>, messages: &[Message]) -> PyResult<()> {
    let warn = py.import("warnings")?.getattr("warn")?;
    messages.iter().try_for_each(|message| warn.call1((message.to_string(), py.get_type::<InputWarning>())).map(drop))
}

pub fn threads(threads: Option<i64>) -> PyResult<Option<usize>> {
    threads.map(|own| at_least(1, "threads", own)).transpose()
}

pub fn steps(steps: i64) -> PyResult<u64> {
    at_least(0, "steps", steps).map(|own| own as u64)
}

pub fn at_least(least: i64, name: &str, value: i64) -> PyResult<usize> {
    let fault = || InputError::new_err(format!("`{name}` must be {least} or more, not {value}"));
    usize::try_from(value).ok().filter(|_| value >= least).ok_or_else(fault)
}

/// For work without the GIL: it takes that now and then, to let Ctrl-C through.
pub struct Watch(Mutex<(Instant, PyResult<()>)>);

impl Watch {
    pub fn new() -> Self {
        Self(Mutex::new((Instant::now(), Ok(()))))
    }

    pub fn goes_on(&self) -> bool {
        match self.0.try_lock() {
            Ok(mut own) if own.0.elapsed() > Duration::from_millis(100) => {
                *own = (Instant::now(), Python::attach(|py| py.check_signals()));
                own.1.is_ok()
            }
            _ => true,
        }
    }

    /// What a signal's handler has raised, if any has.
    pub fn finish(self) -> PyResult<()> {
        self.0.into_inner().map_or(Ok(()), |own| own.1)
    }
}

pub fn is_not_interrupted() -> impl Fn() -> bool + Send + Sync {
    let watch = Watch::new();
    move || watch.goes_on()
}
