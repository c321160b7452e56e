//! A task in which facts only ever come to hold. The heuristics measure this one.

use crate::rows::Rows;
use crate::task::{Derived, Fact, Operator, Task};

/// The part of an operator that has one condition, or the definition of a derived fact.
pub type Step = u32;

/// The owner of the steps that belong to no operator, and cost nothing.
pub const NOBODY: Operator = Operator::MAX;

/// Of a precondition that is repeated in each of its operator's steps.
const LONGEST_COPIED: usize = 4;

#[derive(Default)]
pub struct Relaxed {
    /// Two facts after the task's own. One holds in every state, so that every step needs something.
    pub always: Fact,
    pub goal: Fact,
    /// Facts after those. Each stands for a long precondition that several steps share.
    shared_count: u32,
    /// Of each step.
    pub needs: Rows<Fact>,
    pub gives: Rows<Fact>,
    pub owners: Vec<Operator>,
    /// Of each fact.
    pub needed_by: Rows<Step>,
}

impl Relaxed {
    pub fn of(task: &Task) -> Self {
        let always = task.fact_count() as Fact;
        let mut relaxed = Self { always, goal: always + 1, ..Self::default() };
        let mut negations = vec![None; task.atom_count];
        for (fact, derived) in task.derived_facts() {
            match derived {
                Derived::Not(atom) => negations[*atom as usize] = Some(fact),
                Derived::All(parts) => relaxed.push(NOBODY, parts, [fact]),
                Derived::Any(parts) => parts.iter().for_each(|&part| relaxed.push(NOBODY, &[part], [fact])),
            }
        }
        let mut gains = Vec::new();
        for operator in task.operators() {
            gains.clear();
            gains.extend(task.changes[operator].iter().filter_map(|change| {
                Some((change.condition, if change.adds { change.atom } else { negations[change.atom as usize]? }))
            }));
            gains.sort_unstable();
            let (mut required, shared) = (&task.preconditions[operator], [relaxed.fact_count() as Fact]);
            if required.len() > LONGEST_COPIED && gains.last().is_some_and(|(condition, _)| condition.is_some()) {
                relaxed.push(NOBODY, required, shared);
                relaxed.shared_count += 1;
                required = &shared;
            }
            for group in gains.chunk_by(|first, second| first.0 == second.0) {
                let given = group.iter().map(|own| own.1);
                match group[0].0.filter(|condition| required.binary_search(condition).is_err()) {
                    Some(condition) => relaxed.push(operator, &[required, &[condition]].concat(), given),
                    None => relaxed.push(operator, required, given),
                }
            }
        }
        relaxed.push(NOBODY, &task.goal, [always + 1]);
        relaxed.needed_by = relaxed.needs.inverted(relaxed.fact_count());
        relaxed
    }

    fn push(&mut self, owner: Operator, needs: &[Fact], gives: impl IntoIterator<Item = Fact>) {
        self.needs.push(needs.iter().copied().chain(needs.is_empty().then_some(self.always)));
        self.gives.push(gives);
        self.owners.push(owner);
    }

    pub fn fact_count(&self) -> usize {
        (self.goal + self.shared_count) as usize + 1
    }

    /// About the work of one pass over it.
    pub fn size(&self) -> usize {
        self.needs.item_count() + self.gives.item_count() + self.fact_count()
    }
}
