//! Plans for problems in PDDL.

use std::fmt;
use std::path::Path;

use robsim_base::{Diagnostic, Source, limits};
use robsim_pddl::{Domain, Failure, Options, Problem};

use crate::error::read;
use crate::{Error, ErrorKind, Message, Result};

/// A PDDL problem with its domain.
#[derive(Clone, Debug)]
pub struct TaskProblem {
    inner: Problem,
    warnings: Vec<Message>,
}

#[derive(Clone, Debug, Default)]
pub struct TaskPlanOptions<'a>(Options<'a>);

/// It shows in the format of the planning competitions: one action a line, then its cost as a comment.
#[derive(Clone, Debug)]
pub struct TaskPlan {
    actions: Vec<String>,
    cost: f64,
    has_costs: bool,
    states: usize,
}

impl<'a> TaskPlanOptions<'a> {
    pub const USUAL_BUDGET: usize = limits::PLAN_STATES;

    pub fn new() -> Self {
        Self::default()
    }

    /// Find a plan of least cost, rather than any plan quickly.
    pub fn optimal(self, is_optimal: bool) -> Self {
        Self(Options { is_optimal, ..self.0 })
    }

    /// The most states to look at.
    pub fn budget(self, budget: usize) -> Self {
        Self(Options { budget, ..self.0 })
    }

    /// `goes_on` is asked often. Once it returns false, planning ends with [`ErrorKind::Cancelled`].
    pub fn continue_while(self, goes_on: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self(Options { goes_on: Some(goes_on), ..self.0 })
    }
}

impl TaskProblem {
    pub fn load(domain: impl AsRef<Path>, problem: impl AsRef<Path>) -> Result<Self> {
        let (inner, warnings) = read(|faults| {
            let [domain, problem] = [domain.as_ref(), problem.as_ref()].map(|path| faults.take(Source::read(path)));
            Problem::read(&Domain::read(&domain?, faults)?, &problem?, faults)
        })?;
        Ok(Self { inner, warnings })
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// Fails with [`ErrorKind::NoSolution`] if there is no plan, and with [`ErrorKind::OutOfBudget`] if there may be.
    pub fn plan(&self, options: &TaskPlanOptions) -> Result<TaskPlan> {
        let plan = self.inner.solve(&options.0).map_err(|failure| match failure {
            Failure::NoPlan(_) => Error::new(ErrorKind::NoSolution, failure.to_string()),
            Failure::OutOfBudget(cause) => {
                let remedy = match options.0.is_optimal {
                    true => "ask for any plan rather than an optimal one, or give a larger budget",
                    false => "give a larger budget, or ask for fewer goals at a time",
                };
                Error::of_kind(ErrorKind::OutOfBudget, Diagnostic::error(cause).remedy(remedy))
            }
            Failure::TooLarge(fault) => Error::of_kind(ErrorKind::OutOfBudget, fault),
            Failure::Cancelled => Error::new(ErrorKind::Cancelled, failure.to_string()),
        })?;
        let actions = plan.calls.iter().map(ToString::to_string).collect();
        Ok(TaskPlan { actions, cost: plan.cost, has_costs: self.inner.has_costs(), states: plan.states })
    }
}

impl TaskPlan {
    /// Each as `(name argument ...)`, in lower case.
    pub fn actions(&self) -> &[String] {
        &self.actions
    }

    /// The number of actions, if the problem has no metric.
    pub fn cost(&self) -> f64 {
        self.cost
    }

    /// How many the search looked at.
    pub fn states(&self) -> usize {
        self.states
    }
}

impl fmt::Display for TaskPlan {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.actions.iter().try_for_each(|action| writeln!(out, "{action}"))?;
        write!(out, "; cost = {} ({} cost)", self.cost, if self.has_costs { "general" } else { "unit" })
    }
}
