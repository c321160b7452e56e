//! The states that a search has seen, each once, with the way that led to it.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::task::{Operator, Task};

pub type StateId = u32;

/// The state before, and the operator that was applied there. The first state has none.
pub type Arrival = Option<(StateId, Operator)>;

const FREE: StateId = StateId::MAX;

pub struct States {
    /// The words of a state that hold atoms. The others can be derived, and are not kept.
    width: usize,
    words: Vec<u64>,
    pub arrivals: Vec<Arrival>,
    /// A hash table with open addressing, at most half full.
    slots: Vec<StateId>,
}

impl States {
    pub fn new(task: &Task) -> Self {
        Self { width: task.atom_count.div_ceil(64), words: Vec::new(), arrivals: Vec::new(), slots: vec![FREE; 64] }
    }

    pub fn len(&self) -> usize {
        self.arrivals.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.words[..]) + size_of_val(&self.arrivals[..]) + size_of_val(&self.slots[..])
    }

    /// The state's number, and whether it is new.
    pub fn insert(&mut self, state: &[u64], arrival: Arrival) -> (StateId, bool) {
        let slot = self.slot_for(&state[..self.width]);
        if self.slots[slot] != FREE {
            return (self.slots[slot], false);
        }
        let id = self.len() as StateId;
        self.slots[slot] = id;
        self.words.extend(&state[..self.width]);
        self.arrivals.push(arrival);
        if 2 * self.len() > self.slots.len() {
            self.slots = vec![FREE; 2 * self.slots.len()];
            for own in 0..=id {
                let slot = self.slot_for(self.kept(own));
                self.slots[slot] = own;
            }
        }
        (id, true)
    }

    pub fn load(&self, task: &Task, id: StateId, state: &mut [u64]) {
        state[..self.width].copy_from_slice(self.kept(id));
        task.derive(state);
    }

    pub fn way_to(&self, id: StateId) -> Vec<Operator> {
        let back = std::iter::successors(self.arrivals[id as usize], |(before, _)| self.arrivals[*before as usize]);
        let mut way: Vec<Operator> = back.map(|(_, operator)| operator).collect();
        way.reverse();
        way
    }

    fn kept(&self, id: StateId) -> &[u64] {
        &self.words[id as usize * self.width..][..self.width]
    }

    fn slot_for(&self, words: &[u64]) -> usize {
        let mask = self.slots.len() - 1;
        let mut slot = FxBuildHasher.hash_one(words) as usize & mask;
        while self.slots[slot] != FREE && self.kept(self.slots[slot]) != words {
            slot = (slot + 1) & mask;
        }
        slot
    }
}
