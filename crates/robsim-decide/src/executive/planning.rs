//! A plan that no longer works is repaired if some of its own steps will do. Else a new one is made.

use std::collections::BTreeSet;

use robsim_base::Diagnostic;
use robsim_base::display::{count, names};
use robsim_logic::Term;
use robsim_pddl::{Atom, Condition, Failure, Options};

use super::pursuit::{Outlook, Plan};
use super::{Body, Executive};
use crate::Kind;

/// In states: of the search for the cheapest plan, and then of that for any.
const BUDGETS: [usize; 2] = [20_000, 1_000_000];
/// For one set of goals, with the repairs.
const MOST_PLANS: usize = 50;
/// Of one search: the plans that are turned down for a step which the rules forbid.
const MOST_REFUSALS: usize = 200;

impl Executive {
    pub(super) fn replan(&mut self, outlook: &Outlook, body: &mut dyn Body) -> Result<(), Diagnostic> {
        let old = self.pursuit.plan.clone();
        self.drop_plan();
        self.pursuit.plans += 1;
        if self.pursuit.plans > MOST_PLANS {
            let why = format!("{MOST_PLANS} plans have not reached it");
            return self.pursuit.goals.clone().iter().try_for_each(|own| self.abandon(own, why.clone()));
        }
        if let Some((calls, old)) = old.and_then(|own| Some((self.repaired(&own, outlook)?, own))) {
            self.adopt("The plan is repaired", calls, old.is_approved, outlook);
            return Ok(());
        }
        let why = match self.search(outlook.problem.goal().clone(), outlook, body)? {
            Ok(calls) => {
                self.adopt(
                    if self.pursuit.plans > 1 { "A new plan" } else { "A plan" },
                    calls,
                    !self.charter.needs_approval,
                    outlook,
                );
                return Ok(());
            }
            // What is under way may yet clear the way.
            Err(_) if !self.actions.is_empty() => {
                self.pursuit.plans -= 1;
                self.pursuit.waits_for = Some(self.actions.len());
                return Ok(());
            }
            Err(why) => why,
        };
        // The first goal that cannot be had with those before it goes. The rest are planned for in the next round.
        let (goals, mut conditions) = (self.pursuit.goals.clone(), Vec::new());
        for (index, goal) in goals.iter().enumerate() {
            conditions.push(outlook.model.condition(goal, Some(&outlook.things))?);
            let found = if index + 1 == goals.len() {
                Err(why.clone())
            } else {
                self.search(Condition::And(conditions.clone()), outlook, body)?
            };
            if let Err(why) = found {
                let failure = self.pursuit.failures.values().last().map(|own| format!(", now that {}", own.why));
                let earlier = goals.iter().take(index).map(|own| format!("{own:#}"));
                let earlier = (index > 0).then(|| format!(" together with {}", names(earlier)));
                return self.abandon(goal, why + &earlier.unwrap_or_default() + &failure.unwrap_or_default());
            }
        }
        Ok(())
    }

    fn adopt(&mut self, title: &str, calls: Vec<Atom>, is_approved: bool, outlook: &Outlook) {
        let text = format!(
            "{title}, with {}{}",
            count(calls.len(), "step"),
            if is_approved { "" } else { ", waits for approval" }
        );
        let entry =
            self.log.add_steps(Kind::Plan, text, calls.iter().map(|own| format!("{:#}", outlook.things.term(own))));
        self.pursuit.plan =
            Some(Plan { entry, steps: calls.into_iter().map(|own| (own, true)).collect(), is_approved });
        self.pursuit.is_upset = false;
    }

    /// Some of the steps to come, or else of the shortest end of the whole plan that will do.
    fn repaired(&self, old: &Plan, outlook: &Outlook) -> Option<Vec<Atom>> {
        // Those of `steps` that can be done in turn, if they reach the goal.
        let workable = |steps: &mut dyn Iterator<Item = &Atom>| {
            let (mut state, mut kept) = (outlook.expected.clone(), Vec::new());
            for call in steps.filter(|own| !self.pursuit.failures.contains_key(*own)) {
                if outlook.problem.unmet(&state, call).is_none() {
                    outlook.apply(&mut state, call);
                    kept.push(call.clone());
                }
            }
            outlook.problem.holds(&state, outlook.problem.goal()).then_some(kept)
        };
        let ending = |first: usize| workable(&mut old.steps[first..].iter().map(|own| &own.0));
        let coming = workable(&mut old.steps.iter().filter(|own| own.1).map(|own| &own.0));
        let mut kept = coming.or_else(|| (0..old.steps.len()).rev().find_map(ending))?;
        for index in (0..kept.len()).rev() {
            let others = &mut kept.iter().enumerate().filter(|own| own.0 != index).map(|own| own.1);
            kept = workable(others).unwrap_or(kept);
        }
        Some(kept)
    }

    /// A call that has failed is left out, unless there is no plan without it and something has been done since.
    fn search(
        &mut self,
        goal: Condition,
        outlook: &Outlook,
        body: &mut dyn Body,
    ) -> Result<Result<Vec<Atom>, String>, Diagnostic> {
        let costs = outlook.model.costs(&outlook.things, &mut self.engine, body)?;
        let problem = outlook.model.problem(&outlook.things, outlook.expected.clone(), costs, goal)?;
        let failures = self.pursuit.failures.clone();
        let (mut forbidden, mut is_lenient) = (BTreeSet::new(), false);
        for _ in 0..MOST_REFUSALS {
            let failed = failures.iter().filter(|own| !(is_lenient && own.1.may_retry)).map(|own| own.0.clone());
            let options =
                Options { forbidden: forbidden.iter().cloned().chain(failed).collect(), ..Options::default() };
            let found = match problem.solve(&Options { is_optimal: true, budget: BUDGETS[0], ..options.clone() }) {
                Err(Failure::OutOfBudget(_)) => problem.solve(&Options { budget: BUDGETS[1], ..options }),
                found => found,
            };
            match found {
                Err(_) if !is_lenient && failures.values().any(|own| own.may_retry) => is_lenient = true,
                Err(failure) => return Ok(Err(failure.to_string())),
                Ok(plan) => {
                    let count = forbidden.len();
                    for call in &plan.calls {
                        let is_forbidden =
                            self.engine.holds(&Term::new("forbidden", [outlook.things.term(call)]), body)?;
                        forbidden.extend(is_forbidden.then(|| call.clone()));
                    }
                    if forbidden.len() == count {
                        return Ok(Ok(plan.calls));
                    }
                }
            }
        }
        Ok(Err(format!("the rules have forbidden a step in each of {MOST_REFUSALS} plans")))
    }
}
