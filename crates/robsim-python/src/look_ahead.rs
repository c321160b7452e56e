//! `robsim.look_ahead` and `robsim.Outlook`.

use pyo3::prelude::*;
use robsim::{Branches, LookAhead};

use crate::errors::{InputError, at_least, raise};

#[pyclass(module = "robsim", frozen)]
pub struct Outlook(robsim::Outlook<Py<PyAny>>);

struct Game<'py> {
    branches: Bound<'py, PyAny>,
    value: Bound<'py, PyAny>,
}

struct Failure(PyErr);

impl From<robsim::Error> for Failure {
    fn from(error: robsim::Error) -> Self {
        Self(raise(error))
    }
}

impl Game<'_> {
    fn read(&self, state: &Py<PyAny>) -> PyResult<Branches<Py<PyAny>, Py<PyAny>>> {
        let given = self.branches.call1((state,))?;
        if !given.is_truthy()? {
            return Ok(Branches::Max(Vec::new()));
        }
        let fault = || {
            InputError::new_err(
                "`branches` must return None, (\"max\" or \"min\", [(move, state), ...]), or (\"chance\", [(move, probability, state), ...])",
            )
        };
        let (turn, all): (String, Bound<PyAny>) = given.extract().map_err(|_| fault())?;
        let all = all.try_iter().map_err(|_| fault())?.collect::<PyResult<Vec<_>>>()?;
        let sure = || all.iter().map(|own| own.extract().map_err(|_| fault())).collect::<PyResult<_>>();
        match &*turn {
            "max" => sure().map(Branches::Max),
            "min" => sure().map(Branches::Min),
            "chance" => {
                all.iter().map(|own| own.extract().map_err(|_| fault())).collect::<PyResult<_>>().map(Branches::Chance)
            }
            _ => Err(fault()),
        }
    }
}

impl robsim::Game for Game<'_> {
    type State = Py<PyAny>;
    type Move = Py<PyAny>;
    type Error = Failure;

    fn branches(&mut self, state: &Py<PyAny>) -> Result<Branches<Py<PyAny>, Py<PyAny>>, Failure> {
        self.read(state).map_err(Failure)
    }

    fn value(&mut self, state: &Py<PyAny>) -> Result<f64, Failure> {
        self.value.call1((state,)).and_then(|own| own.extract()).map_err(Failure)
    }

    fn name(&self, of: &Py<PyAny>) -> String {
        of.bind(self.value.py()).to_string()
    }
}

/// The best move from `state`. `branches(state)` says who decides there and what can follow, and `value(state)` what an
/// end, or a state at the greatest `depth`, is worth. `budget` is the most nodes to visit.
#[pyfunction]
#[pyo3(signature = (state, branches, value, *, depth=None, prune=true, budget=None))]
pub fn look_ahead<'py>(
    state: Py<PyAny>,
    branches: Bound<'py, PyAny>,
    value: Bound<'py, PyAny>,
    depth: Option<i64>,
    prune: bool,
    budget: Option<i64>,
) -> PyResult<Outlook> {
    let terms = depth
        .map(|own| at_least(1, "depth", own))
        .transpose()?
        .into_iter()
        .fold(LookAhead::new().prune(prune), LookAhead::depth);
    let terms = budget.map(|own| at_least(1, "budget", own)).transpose()?.map_or(terms, |own| terms.budget(own as u64));
    terms.search(&mut Game { branches, value }, &state).map(Outlook).map_err(|own| own.0)
}

#[pymethods]
impl Outlook {
    /// The first of the best moves. It is None at an end, and where chance decides.
    #[getter]
    fn choice(&self) -> Option<&Py<PyAny>> {
        self.0.choice()
    }

    #[getter]
    fn value(&self) -> f64 {
        self.0.value()
    }

    /// How many were visited.
    #[getter]
    fn nodes(&self) -> u64 {
        self.0.nodes()
    }

    /// How many of those were evaluated.
    #[getter]
    fn leaves(&self) -> u64 {
        self.0.leaves()
    }

    /// The top of the tree, as nested dicts.
    #[getter]
    fn tree<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        py.import("json")?.call_method1("loads", (self.0.tree_json(),))
    }

    fn __repr__(&self) -> String {
        format!("<robsim.Outlook of value {} through {} nodes>", self.0.value(), self.0.nodes())
    }
}
