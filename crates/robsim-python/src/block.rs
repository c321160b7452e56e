//! `robsim.Block`.

use std::sync::{Arc, Mutex, PoisonError};

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

use crate::arrays::numbers;
use crate::errors::InputError;

/// A function of your own among a simulation's blocks. `update(time, inputs)` returns the outputs. With a `state` that
/// is not empty it is `update(time, inputs, state)`, and changes that array in place.
#[pyclass(module = "robsim", frozen)]
pub struct Block {
    update: Arc<Py<PyAny>>,
    name: String,
    paths: [Vec<String>; 2],
    rate: Option<f64>,
    at: Option<f64>,
    state: Option<Vec<f64>>,
}

/// One path, or several.
#[derive(FromPyObject)]
pub enum Paths {
    One(String),
    Several(Vec<String>),
}

impl Paths {
    pub fn all(paths: Option<Self>) -> Vec<String> {
        match paths {
            Some(Self::One(path)) => vec![path],
            Some(Self::Several(paths)) => paths,
            None => Vec::new(),
        }
    }
}

#[pymethods]
impl Block {
    #[new]
    #[pyo3(signature = (update, inputs, outputs, *, name=None, rate=None, at=None, state=None))]
    fn new(
        update: Bound<PyAny>,
        inputs: Paths,
        outputs: Paths,
        name: Option<String>,
        rate: Option<f64>,
        at: Option<f64>,
        state: Option<&Bound<PyAny>>,
    ) -> PyResult<Self> {
        if !update.is_callable() {
            return Err(InputError::new_err("`update` must be a function"));
        }
        let own_name = update.getattr("__name__").or_else(|_| update.get_type().getattr("__name__"))?.to_string();
        Ok(Self {
            update: Arc::new(update.unbind()),
            name: name.unwrap_or(own_name.replace(['<', '>'], "")),
            paths: [inputs, outputs].map(|own| Paths::all(Some(own))),
            rate,
            at,
            state: state.map(|own| PyResult::Ok(numbers("state", own)?.as_slice()?.to_vec())).transpose()?,
        })
    }

    fn __repr__(&self) -> String {
        format!("<robsim.Block {:?}>", self.name)
    }
}

/// Holds the first exception that any of its blocks raises, until the call that ran them is back in Python.
#[derive(Clone, Default)]
pub struct Catcher(Arc<Mutex<Option<PyErr>>>);

impl Catcher {
    /// Does `work` in Python, from wherever a run is.
    pub fn attend<T>(&self, work: impl FnOnce(Python) -> PyResult<T>) -> Result<T, String> {
        Python::attach(work).map_err(|error| {
            let text = error.to_string();
            self.0.lock().unwrap_or_else(PoisonError::into_inner).get_or_insert(error);
            text
        })
    }

    pub fn block(&self, own: &Block) -> robsim::Block {
        let (update, caught) = (own.update.clone(), self.clone());
        let block = robsim::Block::new(&own.name, move |time, inputs, state, outputs| {
            caught.attend(|py| call(update.bind(py), time, inputs, state, outputs))
        });
        let block = own.rate.into_iter().fold(block.inputs(&own.paths[0]).outputs(&own.paths[1]), robsim::Block::rate);
        let block = own.at.into_iter().fold(block, robsim::Block::at);
        match own.state.clone() {
            Some(state) => block.state(state),
            None => block.keeps_its_own_state(),
        }
    }

    pub fn raise(&self) -> PyResult<()> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take().map_or(Ok(()), Err)
    }
}

fn call(update: &Bound<PyAny>, time: f64, inputs: &[f64], state: &mut [f64], outputs: &mut [f64]) -> PyResult<()> {
    let inputs = PyArray1::from_slice(update.py(), inputs);
    let result = if state.is_empty() {
        update.call1((time, inputs))?
    } else {
        let own = PyArray1::from_slice(update.py(), state);
        let result = update.call1((time, inputs, &own))?;
        state.iter_mut().zip(own.try_readonly()?.as_array()).for_each(|(own, new)| *own = *new);
        result
    };
    if outputs.is_empty() {
        return Ok(());
    }
    let values = numbers("what a block returns", &result)?;
    match values.as_slice()? {
        values if values.len() == outputs.len() => outputs.copy_from_slice(values),
        values => {
            let cause =
                format!("{} returned {} numbers, but its outputs take {}", update.repr()?, values.len(), outputs.len());
            return Err(InputError::new_err(cause));
        }
    }
    Ok(())
}
