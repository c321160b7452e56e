//! The instances that were reached become the operators of a task.

use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::facts::Facts;
use super::reach::Reached;
use super::rules::{Program, Rule};
use crate::task::{Change, Fact, Task};
use crate::{Condition, Failure};

/// With the part of the problem's goal that each fact of its goal stands for.
pub fn task<'a>(
    program: &Program<'a>,
    reached: &Reached,
    budget: &mut Budget,
) -> Result<(Task, Vec<&'a Condition>), Failure> {
    let mut facts = Facts::new(program, reached, budget);
    let start = (0..program.start.len() as Fact).collect();
    let (mut task, mut goals) = (Task { atom_count: reached.atoms.len(), start, ..Task::default() }, Vec::new());
    facts.budget.action = None;
    for (goal, formula) in &program.goals {
        if !facts.require(formula, &mut task.goal)? {
            return Err(Failure::unreachable(goal));
        }
        goals.resize(task.goal.len(), *goal);
    }
    let instances = reached.instances.iter().map(|row| (&program.rules[row[0] as usize], &row[1..]));
    // By the atom of their action's call.
    let mut conditional: FxHashMap<Option<Fact>, Vec<Change>> = FxHashMap::default();
    for (rule, binding) in instances.clone().filter(|(rule, _)| !rule.is_action) {
        let mut required = Vec::new();
        if begin(&mut facts, rule, binding, &mut required)? {
            let (call, condition) = (facts.atom(&rule.body[0]), facts.all_of(required)?);
            add_changes(&mut facts, rule, condition, conditional.entry(call).or_default())?;
        }
    }
    let (mut required, mut changes) = (Vec::new(), Vec::new());
    for (rule, binding) in instances.filter(|(rule, _)| rule.is_action) {
        if !begin(&mut facts, rule, binding, &mut required)? {
            continue;
        }
        changes.clear();
        add_changes(&mut facts, rule, None, &mut changes)?;
        changes.extend(rule.call.as_ref().and_then(|call| conditional.remove(&facts.atom(call))).into_iter().flatten());
        changes.sort_unstable();
        changes.dedup();
        required.sort_unstable();
        required.dedup();
        task.preconditions.push(required.iter().copied());
        task.changes.push(changes.iter().copied().filter(|change| !is_idle(change, &changes, &required)));
        task.costs.extend(facts.cost(rule));
        task.calls.push([rule.action as u32].iter().chain(binding).copied());
    }
    task.derived = facts.derived.into_iter().collect();
    Ok((task, goals))
}

/// Turns to an instance, and says whether its conditions can hold. They are left in `required`.
fn begin(facts: &mut Facts, rule: &Rule, binding: &[u32], required: &mut Vec<Fact>) -> Result<bool, Failure> {
    facts.budget.action = Some(rule.action);
    facts.binding[..binding.len()].copy_from_slice(binding);
    required.clear();
    facts.require_of(rule, required)
}

fn add_changes(
    facts: &mut Facts,
    rule: &Rule,
    condition: Option<Fact>,
    changes: &mut Vec<Change>,
) -> Result<(), Failure> {
    for (adds, patterns) in [(false, &rule.deleted), (true, &rule.added)] {
        changes.extend(patterns.iter().filter_map(|own| Some(Change { adds, condition, atom: facts.atom(own)? })));
    }
    facts.budget.spend(rule.deleted.len() + rule.added.len())
}

/// An atom that is always added is never deleted, and if it is required too it does not change at all.
fn is_idle(change: &Change, all: &[Change], required: &[Fact]) -> bool {
    let addition = Change { adds: true, condition: None, atom: change.atom };
    all.binary_search(&addition).is_ok() && (*change != addition || required.binary_search(&change.atom).is_ok())
}
