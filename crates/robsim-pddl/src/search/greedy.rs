//! Greedy best-first search with the FF heuristic. A state is made and judged only when its turn comes.

use super::Search;
use super::agenda::Agenda;
use super::ff::Ff;
use super::novelty::Novelty;
use super::states::{Arrival, StateId};
use crate::Failure;
use crate::task::{Operator, holds};

/// Leaps make plans longer, so they begin only after so much work on the heuristic: about a tenth of a second.
const WORK_BEFORE_LEAPS: usize = 60_000_000;

impl Search<'_> {
    pub fn greedy(&mut self) -> Result<Option<Vec<Operator>>, Failure> {
        let task = self.task;
        let (mut ff, mut novelty, mut agenda) = (Ff::new(task, self.relaxed), Novelty::default(), Agenda::default());
        let (mut state, mut arrival, mut lowest) = (task.first_state(), None, u32::MAX);
        let mut before = state.clone();
        loop {
            let (id, _) = self.states.insert(&state, arrival);
            if agenda.admit(id) {
                self.check_budget(agenda.bytes() + novelty.bytes())?;
                if task.is_goal(&state) {
                    return self.shortened(self.states.way_to(id)).map(Some);
                }
                if let Some(estimate) = ff.estimate(&state) {
                    let unmet = task.goal.iter().filter(|&&fact| !holds(&state, fact)).count() as u32;
                    let is_novel = novelty.record(&state, (unmet, estimate));
                    agenda.add(id, estimate, is_novel, ff.plan.iter().copied().filter(|&own| task.allows(&state, own)));
                    if estimate < lowest {
                        lowest = estimate;
                        agenda.reward_preferred();
                        if self.states.len() * self.relaxed.size() > WORK_BEFORE_LEAPS {
                            arrival = self.leap(id, &mut state, &mut ff.plan)?;
                            continue;
                        }
                    }
                }
            }
            let Some((id, operator)) = agenda.next(|id, allowed| {
                self.states.load(task, id, &mut before);
                self.successors.list(task, &before, allowed);
            }) else {
                return Ok(None);
            };
            self.meter.spend(self.work_of_applying)?;
            self.states.load(task, id, &mut before);
            task.apply(&before, operator, &mut state);
            arrival = Some((id, operator));
        }
    }

    /// Carries out as much of the relaxed `plan` as `state` allows, and judges none of the states on the way.
    fn leap(&mut self, mut id: StateId, state: &mut [u64], plan: &mut Vec<Operator>) -> Result<Arrival, Failure> {
        let (mut next, mut arrival) = (state.to_vec(), None);
        while let Some(place) = plan.iter().position(|&operator| self.task.allows(state, operator)) {
            self.meter.spend(plan.len() + self.work_of_applying)?;
            let operator = plan.remove(place);
            self.task.apply(state, operator, &mut next);
            state.copy_from_slice(&next);
            arrival = Some((id, operator));
            id = self.states.insert(state, arrival).0;
        }
        Ok(arrival)
    }
}
