//! A* with the landmark-cut heuristic. That is not consistent, so a state is opened again when a cheaper way is found.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::Search;
use super::lm_cut::LmCut;
use super::states::StateId;
use crate::Failure;
use crate::task::Operator;

#[derive(Clone, Copy)]
struct Costs {
    so_far: u64,
    /// `None` at a dead end.
    to_go: Option<u64>,
}

/// Among equal totals, the state that seems nearest to the goal comes first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    total: u64,
    to_go: u64,
    id: StateId,
}

impl Costs {
    fn entry(self, id: StateId) -> Option<Reverse<Entry>> {
        self.to_go.map(|to_go| Reverse(Entry { total: self.so_far.saturating_add(to_go), to_go, id }))
    }
}

/// The costs as whole numbers, so that equal sums compare equal. They are exact to 12 digits of the largest.
fn whole(costs: &[f64]) -> Vec<u64> {
    const LARGEST: f64 = 1e12;
    let dearest = costs.iter().copied().fold(1e-100, f64::max);
    let scale = 10_f64.powi((LARGEST / dearest).log10().floor() as i32);
    costs.iter().map(|cost| (cost * scale).round() as u64).collect()
}

impl Search<'_> {
    pub fn optimal(&mut self) -> Result<Option<Vec<Operator>>, Failure> {
        let (task, prices) = (self.task, whole(&self.task.costs));
        let mut lm_cut = LmCut::new(self.relaxed, &prices);
        let mut state = task.first_state();
        let (mut next, mut allowed) = (state.clone(), Vec::new());
        let (first, _) = self.states.insert(&state, None);
        let mut known = vec![Costs { so_far: 0, to_go: lm_cut.estimate(&state, &mut self.meter)? }];
        let mut queue = BinaryHeap::from_iter(known[0].entry(first));
        while let Some(entry) = queue.pop() {
            let (id, here) = (entry.0.id, known[entry.0.id as usize]);
            if here.entry(id) != Some(entry) {
                continue;
            }
            self.states.load(task, id, &mut state);
            if task.is_goal(&state) {
                return Ok(Some(self.states.way_to(id)));
            }
            self.successors.list(task, &state, &mut allowed);
            for &operator in &allowed {
                self.meter.spend(self.work_of_applying)?;
                task.apply(&state, operator, &mut next);
                let so_far = here.so_far.saturating_add(prices[operator as usize]);
                let (child, is_new) = self.states.insert(&next, Some((id, operator)));
                if is_new {
                    self.check_budget(size_of_val(&known[..]) + size_of_val(queue.as_slice()))?;
                    known.push(Costs { so_far, to_go: lm_cut.estimate(&next, &mut self.meter)? });
                } else if so_far < known[child as usize].so_far {
                    known[child as usize].so_far = so_far;
                    self.states.arrivals[child as usize] = Some((id, operator));
                } else {
                    continue;
                }
                queue.extend(known[child as usize].entry(child));
            }
        }
        Ok(None)
    }
}
