//! `robsim.Node`.

use std::ops::Range;
use std::sync::Arc;

use numpy::PyArray1;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::arrays::numbers;
use crate::block::Catcher;
use crate::errors::InputError;

/// Your own code in the place of the nodes that `path` names. `make(figures)` gives a function of the time, the inputs
/// and the outputs, which are dicts of arrays. It changes the outputs in place. With `keep_baseline`, the bundled node has
/// filled them first.
#[pyclass(module = "robsim", frozen)]
pub struct Node {
    path: String,
    make: Arc<Py<PyAny>>,
    keep_baseline: bool,
}

#[pymethods]
impl Node {
    #[new]
    #[pyo3(signature = (path, make, *, keep_baseline=false))]
    fn new(path: String, make: Bound<PyAny>, keep_baseline: bool) -> PyResult<Self> {
        let fault = || InputError::new_err("`make` must be a class or a function");
        make.is_callable()
            .then(|| Self { path, make: Arc::new(make.clone().unbind()), keep_baseline })
            .ok_or_else(fault)
    }

    fn __repr__(&self) -> String {
        format!("<robsim.Node {:?}>", self.path)
    }
}

type Places = Vec<(String, Range<usize>)>;

fn arrays<'py>(py: Python<'py>, places: &Places, values: &[f64]) -> PyResult<Bound<'py, PyDict>> {
    let all = PyDict::new(py);
    places
        .iter()
        .try_for_each(|(name, place)| all.set_item(name, PyArray1::from_slice(py, &values[place.clone()])))
        .map(|()| all)
}

fn call(
    update: &Bound<PyAny>,
    time: f64,
    [taken, given]: &[Places; 2],
    inputs: &[f64],
    outputs: &mut [f64],
) -> PyResult<()> {
    let written = arrays(update.py(), given, outputs)?;
    update.call1((time, arrays(update.py(), taken, inputs)?, &written))?;
    let names = || given.iter().map(|own| format!("`{}`", own.0)).collect::<Vec<_>>().join(", ");
    for (name, place) in given {
        let value = written.get_item(name)?.filter(|_| written.len() == given.len());
        let value = value
            .ok_or_else(|| InputError::new_err(format!("the outputs of this node are {}, and no others", names())))?;
        match numbers(name, &value)?.as_slice()? {
            own if own.len() == place.len() => outputs[place.clone()].copy_from_slice(own),
            own => {
                return Err(InputError::new_err(format!(
                    "the output `{name}` takes {} numbers, but was given {}",
                    place.len(),
                    own.len()
                )));
            }
        }
    }
    Ok(())
}

impl Catcher {
    pub fn node(&self, own: &Node) -> robsim::Node {
        let (make, caught) = (own.make.clone(), self.clone());
        let node = robsim::Node::new(&own.path, move |ports| {
            let places =
                [ports.inputs(), ports.outputs()].map(|all| all.into_iter().map(|own| (own.0.into(), own.1)).collect());
            let update =
                caught.attend(|py| make.call1(py, (py.import("json")?.call_method1("loads", (ports.figures(),))?,)))?;
            let caught = caught.clone();
            Ok(move |time: f64, inputs: &[f64], outputs: &mut [f64]| {
                caught.attend(|py| call(update.bind(py), time, &places, inputs, outputs))
            })
        });
        if own.keep_baseline { node.keep_baseline() } else { node }
    }
}
