//! `robsim.plan` and `robsim.TaskPlan`.

use std::path::PathBuf;

use pyo3::prelude::*;
use robsim::{ErrorKind, TaskPlanOptions, TaskProblem};

use crate::errors::{at_least, raise, warn};

/// A plan for a PDDL problem. As text it is in the format of the planning competitions.
#[pyclass(module = "robsim", frozen)]
pub struct TaskPlan(robsim::TaskPlan);

/// A plan for the PDDL files `domain` and `problem`, or None if there is none. With `optimal` it has the least cost.
/// Raises PlanningError if the search would look at more than `budget` states, or grounding is over its budget.
#[pyfunction]
#[pyo3(signature = (domain, problem, *, optimal=false, budget=None))]
pub fn plan(
    py: Python<'_>,
    domain: PathBuf,
    problem: PathBuf,
    optimal: bool,
    budget: Option<i64>,
) -> PyResult<Option<TaskPlan>> {
    let budget = budget.map_or(Ok(TaskPlanOptions::USUAL_BUDGET), |own| at_least(1, "budget", own))?;
    let problem = py.detach(|| TaskProblem::load(domain, problem)).map_err(raise)?;
    warn(py, problem.warnings())?;
    let watch = crate::errors::Watch::new();
    let goes_on = || watch.goes_on();
    let result =
        py.detach(|| problem.plan(&TaskPlanOptions::new().optimal(optimal).budget(budget).continue_while(&goes_on)));
    watch.finish()?;
    match result {
        Err(error) if error.kind() == ErrorKind::NoSolution => Ok(None),
        _ => result.map(|own| Some(TaskPlan(own))).map_err(raise),
    }
}

#[pymethods]
impl TaskPlan {
    /// Each as "(name argument ...)", in lower case.
    #[getter]
    fn actions(&self) -> &[String] {
        self.0.actions()
    }

    /// The number of actions, if the problem has no metric.
    #[getter]
    fn cost(&self) -> f64 {
        self.0.cost()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<robsim.TaskPlan of length {} and cost {}>", self.0.actions().len(), self.0.cost())
    }
}
