//! From a problem to a plan, or to why there is none.

use std::collections::BTreeSet;
use std::fmt;

use robsim_base::{Diagnostic, limits};

use crate::ground::ground;
use crate::meter::Meter;
use crate::search::{Relaxed, Search, unreachable_goal};
use crate::{Atom, Condition, Problem};

#[derive(Clone)]
pub struct Options<'a> {
    /// Find a plan of least cost, rather than any plan quickly.
    pub is_optimal: bool,
    /// The most states to look at.
    pub budget: usize,
    /// Calls that the plan must not make.
    pub forbidden: BTreeSet<Atom>,
    /// Asked often. Once it says no, the work is cancelled.
    pub goes_on: Option<&'a (dyn Fn() -> bool + Sync)>,
}

impl Default for Options<'_> {
    fn default() -> Self {
        Self { is_optimal: false, budget: limits::PLAN_STATES, forbidden: BTreeSet::new(), goes_on: None }
    }
}

impl fmt::Debug for Options<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = out.debug_struct("Options");
        fields.field("is_optimal", &self.is_optimal).field("budget", &self.budget).field("forbidden", &self.forbidden);
        fields.finish_non_exhaustive()
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub calls: Vec<Atom>,
    /// The number of calls, if the problem has no costs.
    pub cost: f64,
    /// How many the search looked at.
    pub states: usize,
}

/// Each shows as a whole message.
#[derive(Clone, Debug)]
pub enum Failure {
    /// It is proved that there is none, for this reason.
    NoPlan(String),
    /// The search stopped at its budget of states or of memory. There may be a plan.
    OutOfBudget(String),
    /// Grounding stopped at one of its budgets.
    TooLarge(Diagnostic),
    Cancelled,
}

impl Failure {
    pub(crate) fn unreachable(goal: &Condition) -> Self {
        Self::NoPlan(format!("no actions lead to the goal `{goal}`"))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoPlan(why) => write!(out, "there is no plan: {why}"),
            Self::OutOfBudget(cause) => out.write_str(cause),
            Self::TooLarge(fault) => out.write_str(&fault.cause),
            Self::Cancelled => out.write_str("planning was cancelled"),
        }
    }
}

impl Problem {
    pub fn solve(&self, options: &Options) -> Result<Plan, Failure> {
        let mut meter = Meter::new(options.goes_on);
        let grounded = ground(self, &options.forbidden, &mut meter)?;
        let (task, relaxed) = (&grounded.task, Relaxed::of(&grounded.task));
        if let Some(index) = unreachable_goal(task, &relaxed) {
            return Err(grounded.explain(Failure::unreachable(grounded.goals[index])));
        }
        let mut search = Search::new(task, &relaxed, options.budget, meter);
        let Some(operators) = (if options.is_optimal { search.optimal() } else { search.greedy() })? else {
            let why = "no state that can be reached meets the whole goal";
            return Err(grounded.explain(Failure::NoPlan(why.into())));
        };
        let cost = operators.iter().fold(0.0, |sum, &own| sum + task.costs[own as usize]);
        Ok(Plan {
            calls: operators.iter().map(|&own| self.call(&task.calls[own])).collect(),
            // So that 0.1 and 0.2 make 0.3.
            cost: format!("{cost:.13e}").parse().unwrap_or(cost),
            states: search.states_seen(),
        })
    }

    fn call(&self, numbers: &[u32]) -> Atom {
        let arguments = numbers[1..].iter().map(|&object| self.objects[object as usize].name.clone()).collect();
        Atom { name: self.domain.0.actions[numbers[0] as usize].name.clone(), arguments }
    }
}
