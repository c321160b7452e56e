//! Errors and warnings, as Python's.

use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError, PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use robsim::{ErrorKind, Message};

pyo3::create_exception!(robsim, InputError, PyValueError, "A file or an argument is at fault.");
pyo3::create_exception!(robsim, InputWarning, PyUserWarning, "Something in a file is doubtful, or was not used.");
pyo3::create_exception!(robsim, SimulationError, PyRuntimeError, "A simulation cannot go on.");

pub fn raise(error: robsim::Error) -> PyErr {
    let text = error.to_string();
    match error.kind() {
        ErrorKind::Output => PyOSError::new_err(text),
        ErrorKind::TaskFailed | ErrorKind::BrokeDown => SimulationError::new_err(text),
        ErrorKind::Cancelled => PyKeyboardInterrupt::new_err(text),
        _ => InputError::new_err(text),
    }
}

pub fn warn(py: Python<'_>, messages: &[Message]) -> PyResult<()> {
    let warn = py.import("warnings")?.getattr("warn")?;
    messages.iter().try_for_each(|message| warn.call1((message.to_string(), py.get_type::<InputWarning>())).map(drop))
}

pub fn threads(threads: Option<i64>) -> PyResult<Option<usize>> {
    let checked = |count: i64| usize::try_from(count).ok().filter(|&count| count > 0);
    threads
        .map(|count| {
            checked(count).ok_or_else(|| InputError::new_err(format!("`threads` must be 1 or more, not {count}")))
        })
        .transpose()
}

pub fn steps(steps: i64) -> PyResult<u64> {
    u64::try_from(steps).map_err(|_| InputError::new_err(format!("`steps` must be 0 or more, not {steps}")))
}
