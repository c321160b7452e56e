//! `robsim.linearize`.

use std::path::PathBuf;

use pyo3::prelude::*;
use robsim::{LinearOptions, LoadOptions};

use crate::arrays::{Array, shaped};
use crate::block::Paths;
use crate::errors::raise;
use crate::scenario::{Blocks, Overrides, load};

/// A sampled state-space model for small motions about rest: `control.ss(m.A, m.B, m.C, m.D, m.dt)`.
#[pyclass(module = "robsim", frozen)]
pub struct LinearModel(robsim::LinearModel);

/// The exact linear model of a scenario's plant and blocks, in the pose of the task at `time`. Each of `inputs` is added
/// to its signal, and the signals in `cut` no longer follow what writes them. With `loop`, it is the gain around the loop
/// through that signal.
#[pyfunction]
#[pyo3(signature = (file, inputs=None, outputs=None, *, cut=None, r#loop=None, time=0.0, set=None, blocks=None))]
#[allow(clippy::too_many_arguments)]
pub fn linearize(
    py: Python<'_>,
    file: PathBuf,
    inputs: Option<Paths>,
    outputs: Option<Paths>,
    cut: Option<Paths>,
    r#loop: Option<String>,
    time: f64,
    set: Overrides,
    blocks: Blocks,
) -> PyResult<LinearModel> {
    let (scenario, catcher) = load(py, file, (set, blocks), LoadOptions::new())?;
    let options = LinearOptions::new().inputs(Paths::all(inputs)).outputs(Paths::all(outputs)).cut(Paths::all(cut));
    let model = py.detach(|| scenario.linearize(&r#loop.into_iter().fold(options.time(time), LinearOptions::loop_at)));
    catcher.raise().and(model.map(LinearModel).map_err(raise))
}

#[pymethods]
impl LinearModel {
    #[getter(A)]
    fn a<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        shaped(py, self.0.a(), None, &[self.0.states().len(); 2])
    }

    #[getter(B)]
    fn b<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        shaped(py, self.0.b(), None, &[self.0.states().len(), self.0.inputs().len()])
    }

    #[getter(C)]
    fn c<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        shaped(py, self.0.c(), None, &[self.0.outputs().len(), self.0.states().len()])
    }

    #[getter(D)]
    fn d<'py>(&self, py: Python<'py>) -> PyResult<Array<'py>> {
        shaped(py, self.0.d(), None, &[self.0.outputs().len(), self.0.inputs().len()])
    }

    /// The time of one step: that after which all blocks' rates repeat.
    #[getter]
    fn dt(&self) -> f64 {
        self.0.period()
    }

    #[getter]
    fn states(&self) -> Vec<String> {
        self.0.states().into()
    }

    #[getter]
    fn inputs(&self) -> Vec<String> {
        self.0.inputs().into()
    }

    #[getter]
    fn outputs(&self) -> Vec<String> {
        self.0.outputs().into()
    }

    /// What in the scenario is not linear.
    #[getter]
    fn left_out(&self) -> Vec<&str> {
        self.0.left_out().into()
    }

    fn __repr__(&self) -> String {
        let [states, inputs, outputs] = [self.0.states(), self.0.inputs(), self.0.outputs()].map(<[_]>::len);
        format!("<robsim.LinearModel: states={states}, inputs={inputs}, outputs={outputs}, dt={}>", self.dt())
    }
}
