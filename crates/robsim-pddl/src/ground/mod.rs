//! A problem becomes a task, with only the operators that may be reached and that bear on the goal.

mod budget;
mod facts;
mod operators;
mod reach;
mod relevance;
mod rules;

use std::collections::BTreeSet;

use crate::meter::Meter;
use crate::task::Task;
use crate::{Atom, Condition, Failure, Problem};

pub struct Grounded<'a> {
    pub task: Task,
    /// For each fact of the task's goal, the part of the problem's goal that it stands for.
    pub goals: Vec<&'a Condition>,
    /// A cost function that some call needed, and that has no value.
    unvalued: Option<Atom>,
}

impl Grounded<'_> {
    /// Adds a likely cause to the finding that there is no plan.
    pub fn explain(&self, failure: Failure) -> Failure {
        with_unvalued(failure, self.unvalued.as_ref())
    }
}

fn with_unvalued(failure: Failure, unvalued: Option<&Atom>) -> Failure {
    match (failure, unvalued) {
        (Failure::NoPlan(why), Some(cost)) => {
            Failure::NoPlan(format!("{why}; actions whose cost has no value, such as `{cost}`, cannot be used"))
        }
        (failure, _) => failure,
    }
}

pub fn ground<'a>(
    problem: &'a Problem,
    forbidden: &BTreeSet<Atom>,
    meter: &mut Meter,
) -> Result<Grounded<'a>, Failure> {
    let mut budget = budget::Budget::new(problem, meter);
    let program = rules::Program::of(problem, forbidden, &mut budget)?;
    let reached = reach::explore(&program, &mut budget)?;
    let unvalued = reached.unvalued.as_ref().map(|key| Atom {
        name: problem.domain.0.functions[key[0] as usize].name.clone(),
        arguments: key[1..].iter().map(|&object| problem.objects[object as usize].name.clone()).collect(),
    });
    let (task, goals) = operators::task(&program, &reached, &mut budget)
        .map_err(|failure| with_unvalued(failure, unvalued.as_ref()))?;
    Ok(Grounded { task: relevance::pruned(&task), goals, unvalued })
}
