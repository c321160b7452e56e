//! What the greedy search tries next. Four queues take turns, so that no one measure can hold it on a plateau.
//!
//! Two go by the heuristic, and two put novel states first. One of each pair tries only the preferred operators: those
//! of the relaxed plan that the state allows. A queue holds a state once, with how many of its operators it has tried.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::states::StateId;
use crate::rows::Rows;
use crate::task::Operator;

/// The turns that the preferred operators gain when the heuristic reaches a new low.
const REWARD: i64 = 1000;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Entry {
    is_put_off: bool,
    estimate: u32,
    /// Its place among the states that were added.
    place: u32,
    tried: u32,
}

struct Queue {
    is_preferred: bool,
    is_by_novelty: bool,
    turns: i64,
    entries: BinaryHeap<Reverse<Entry>>,
    /// The place of the state that it last worked on, and the operators that it tries there.
    listed: Option<u32>,
    operators: Vec<Operator>,
}

pub struct Agenda {
    queues: [Queue; 4],
    /// By the number of a state.
    is_admitted: Vec<bool>,
    /// By place.
    states: Vec<StateId>,
    preferred: Rows<Operator>,
}

impl Default for Agenda {
    fn default() -> Self {
        let queues =
            [(true, false), (true, true), (false, false), (false, true)].map(|(is_preferred, is_by_novelty)| Queue {
                is_preferred,
                is_by_novelty,
                turns: 0,
                entries: BinaryHeap::new(),
                listed: None,
                operators: Vec::new(),
            });
        Self { queues, is_admitted: Vec::new(), states: Vec::new(), preferred: Rows::default() }
    }
}

impl Agenda {
    /// True the first time that it is asked of a state.
    pub fn admit(&mut self, id: StateId) -> bool {
        self.is_admitted.resize(self.is_admitted.len().max(id as usize + 1), false);
        !std::mem::replace(&mut self.is_admitted[id as usize], true)
    }

    pub fn add(&mut self, id: StateId, estimate: u32, is_novel: bool, preferred: impl Iterator<Item = Operator>) {
        let place = self.states.len() as u32;
        self.states.push(id);
        self.preferred.push(preferred);
        for queue in &mut self.queues {
            let is_put_off = queue.is_by_novelty && !is_novel;
            queue.entries.push(Reverse(Entry { is_put_off, estimate, place, tried: 0 }));
        }
    }

    pub fn reward_preferred(&mut self) {
        self.queues.iter_mut().filter(|queue| queue.is_preferred).for_each(|queue| queue.turns -= REWARD);
    }

    /// A state, and an operator to apply there. `list` gives all operators that a state allows.
    pub fn next(&mut self, mut list: impl FnMut(StateId, &mut Vec<Operator>)) -> Option<(StateId, Operator)> {
        loop {
            let queue = self.queues.iter_mut().filter(|own| !own.entries.is_empty()).min_by_key(|own| own.turns)?;
            let Reverse(entry) = queue.entries.pop()?;
            let id = self.states[entry.place as usize];
            if queue.listed.replace(entry.place) != Some(entry.place) {
                match queue.is_preferred {
                    true => self.preferred[entry.place].clone_into(&mut queue.operators),
                    false => list(id, &mut queue.operators),
                }
            }
            if let Some(&operator) = queue.operators.get(entry.tried as usize) {
                queue.turns += 1;
                queue.entries.push(Reverse(Entry { tried: entry.tried + 1, ..entry }));
                return Some((id, operator));
            }
        }
    }

    pub fn bytes(&self) -> usize {
        let entries: usize = self.queues.iter().map(|queue| size_of_val(queue.entries.as_slice())).sum();
        entries + size_of::<u32>() * (2 * self.states.len() + self.preferred.item_count())
    }
}
