//! The operators that a state allows, without trying them all.

use crate::rows::Rows;
use crate::task::{Operator, Task, facts_of};

/// For each fact, the operators that are tried only while it holds. The last row has those that require nothing.
pub struct Successors(Rows<Operator>);

impl Successors {
    pub fn of(task: &Task) -> Self {
        let mut uses = vec![0_u32; task.fact_count()];
        task.preconditions.numbered().for_each(|(_, &fact)| uses[fact as usize] += 1);
        // A fact that few operators require tends to hold seldom.
        let watched = |operator: Operator| {
            let rarest = task.preconditions[operator].iter().min_by_key(|&&fact| uses[fact as usize]);
            (rarest.map_or(uses.len() as u32, |&fact| fact), operator)
        };
        Self(Rows::grouped(uses.len() + 1, task.operators().map(watched)))
    }

    pub fn list(&self, task: &Task, state: &[u64], allowed: &mut Vec<Operator>) {
        allowed.clear();
        for row in facts_of(state).chain([task.fact_count() as u32]) {
            allowed.extend(self.0[row].iter().filter(|&&operator| task.allows(state, operator)));
        }
    }
}
