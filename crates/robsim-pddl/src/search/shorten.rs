//! Drops the useless parts of a plan: an operator goes, with all that then cannot be applied, if the goal is still met.
//! This is Nakhost and Müller's action elimination.

use super::Search;
use crate::Failure;
use crate::task::Operator;

/// The work grows with the square of the plan's length, so it stops after this much.
const MOST_WORK: usize = 500_000_000;

impl Search<'_> {
    pub(super) fn shortened(&mut self, mut plan: Vec<Operator>) -> Result<Vec<Operator>, Failure> {
        let task = self.task;
        let mut before = task.first_state();
        let (mut next, mut place, mut work) = (before.clone(), 0, 0);
        while place < plan.len() && work < MOST_WORK {
            let (mut state, mut kept) = (before.clone(), Vec::new());
            for &operator in &plan[place + 1..] {
                if task.allows(&state, operator) {
                    task.apply(&state, operator, &mut next);
                    std::mem::swap(&mut state, &mut next);
                    kept.push(operator);
                }
            }
            let spent = (plan.len() - place) * self.work_of_applying;
            work += spent;
            self.meter.spend(spent)?;
            if task.is_goal(&state) {
                plan.splice(place.., kept);
            } else {
                task.apply(&before, plan[place], &mut next);
                std::mem::swap(&mut before, &mut next);
                place += 1;
            }
        }
        Ok(plan)
    }
}
