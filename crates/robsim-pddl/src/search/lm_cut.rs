//! Helmert and Domshlak's landmark-cut heuristic, which never overestimates.
//!
//! Each round finds a set of steps of which every relaxed plan has one, counts their least cost, and takes it off them.
//! The steps of one operator share one cost, so that conditional effects that happen together are paid for once.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::relaxed::{NOBODY, Relaxed, Step};
use crate::Failure;
use crate::meter::Meter;
use crate::rows::Rows;
use crate::task::{Fact, Operator, facts_of};

const UNREACHED: u64 = u64::MAX;
const NO_FACT: Fact = Fact::MAX;

#[derive(Clone, Copy)]
struct Progress {
    /// What is left of its cost.
    cost: u64,
    /// How many of its needs are not yet met.
    missing: u32,
    /// The dearest of them, once all are.
    supporter: Fact,
}

#[derive(Clone, Copy, PartialEq)]
enum Zone {
    Unseen,
    /// Reached from the state without passing the goal's zone.
    Start,
    /// The goal follows from it at no cost.
    Goal,
}

pub struct LmCut<'a> {
    relaxed: &'a Relaxed,
    given_by: Rows<Step>,
    /// Of each operator.
    steps: Rows<Step>,
    fresh: Vec<Progress>,
    progress: Vec<Progress>,
    /// Of each fact: the cost of the dearest chain of steps that it needs, h^max.
    heights: Vec<u64>,
    zones: Vec<Zone>,
    queue: BinaryHeap<Reverse<(u64, Fact)>>,
    waiting: Vec<Fact>,
    cut: Vec<Operator>,
}

impl<'a> LmCut<'a> {
    /// `costs` are the operators'.
    pub fn new(relaxed: &'a Relaxed, costs: &[u64]) -> Self {
        let fresh = relaxed.needs.iter().zip(&relaxed.owners).map(|(needs, &owner)| Progress {
            cost: if owner == NOBODY { 0 } else { costs[owner as usize] },
            missing: needs.len() as u32,
            supporter: NO_FACT,
        });
        let owned = relaxed.owners.iter().copied().zip(0..).filter(|(owner, _)| *owner != NOBODY);
        Self {
            relaxed,
            given_by: relaxed.gives.inverted(relaxed.fact_count()),
            steps: Rows::grouped(costs.len(), owned),
            fresh: fresh.collect(),
            progress: Vec::new(),
            heights: vec![UNREACHED; relaxed.fact_count()],
            zones: vec![Zone::Unseen; relaxed.fact_count()],
            queue: BinaryHeap::new(),
            waiting: Vec::new(),
            cut: Vec::new(),
        }
    }

    /// `None` if the goal cannot be reached from `state`.
    pub fn estimate(&mut self, state: &[u64], meter: &mut Meter) -> Result<Option<u64>, Failure> {
        self.find_heights(state);
        let (goal, mut total) = (self.relaxed.goal as usize, 0_u64);
        if self.heights[goal] == UNREACHED {
            return Ok(None);
        }
        while self.heights[goal] > 0 {
            meter.spend(self.relaxed.size())?;
            self.mark_goal_zone();
            let least = self.find_cut(state);
            total = total.saturating_add(least);
            self.cheapen_cut(least);
        }
        Ok(Some(total))
    }

    /// Lowers the heights of what `step` gives, if it now gives them for less.
    fn offer(&mut self, step: Step) {
        let Progress { cost, supporter, .. } = self.progress[step as usize];
        let height = self.heights[supporter as usize] + cost;
        for &fact in &self.relaxed.gives[step] {
            if height < self.heights[fact as usize] {
                self.heights[fact as usize] = height;
                self.queue.push(Reverse((height, fact)));
            }
        }
    }

    fn lowest(&mut self) -> Option<Fact> {
        let mut entries = std::iter::from_fn(|| self.queue.pop());
        entries.find(|Reverse((height, fact))| *height == self.heights[*fact as usize]).map(|Reverse((_, fact))| fact)
    }

    fn find_heights(&mut self, state: &[u64]) {
        self.progress.clone_from(&self.fresh);
        self.heights.fill(UNREACHED);
        for fact in facts_of(state).chain([self.relaxed.always]) {
            self.heights[fact as usize] = 0;
            self.queue.push(Reverse((0, fact)));
        }
        while let Some(fact) = self.lowest() {
            for &step in &self.relaxed.needed_by[fact] {
                let own = &mut self.progress[step as usize];
                own.missing -= 1;
                if own.missing == 0 {
                    own.supporter = fact;
                    self.offer(step);
                }
            }
        }
    }

    fn mark_goal_zone(&mut self) {
        self.zones.fill(Zone::Unseen);
        self.waiting.push(self.relaxed.goal);
        while let Some(fact) = self.waiting.pop() {
            if std::mem::replace(&mut self.zones[fact as usize], Zone::Goal) != Zone::Goal {
                let steps = self.given_by[fact].iter().map(|&step| self.progress[step as usize]);
                self.waiting.extend(steps.filter(|own| own.cost == 0 && own.missing == 0).map(|own| own.supporter));
            }
        }
    }

    /// Lists the operators whose steps lead from the start's zone into the goal's, and gives their least cost.
    fn find_cut(&mut self, state: &[u64]) -> u64 {
        let Self { relaxed, progress, zones, waiting, cut, .. } = self;
        let mut least = u64::MAX;
        waiting.extend(facts_of(state).chain([relaxed.always]));
        waiting.iter().for_each(|&fact| zones[fact as usize] = Zone::Start);
        while let Some(fact) = waiting.pop() {
            for &step in relaxed.needed_by[fact].iter().filter(|&&own| progress[own as usize].supporter == fact) {
                let gives = &relaxed.gives[step];
                if gives.iter().any(|&given| zones[given as usize] == Zone::Goal) {
                    cut.push(relaxed.owners[step as usize]);
                    least = least.min(progress[step as usize].cost);
                    continue;
                }
                for &given in gives {
                    if std::mem::replace(&mut zones[given as usize], Zone::Start) == Zone::Unseen {
                        waiting.push(given);
                    }
                }
            }
        }
        cut.sort_unstable();
        cut.dedup();
        least
    }

    /// Takes `amount` off the cut's operators, and mends the heights from there on.
    fn cheapen_cut(&mut self, amount: u64) {
        while let Some(operator) = self.cut.pop() {
            for index in 0..self.steps[operator].len() {
                let step = self.steps[operator][index];
                self.progress[step as usize].cost -= amount;
                if self.progress[step as usize].missing == 0 {
                    self.reconsider(step);
                }
            }
        }
        while let Some(fact) = self.lowest() {
            for &step in &self.relaxed.needed_by[fact] {
                if self.progress[step as usize].supporter == fact {
                    self.reconsider(step);
                }
            }
        }
    }

    /// Finds the dearest need of `step` anew, and offers what it gives.
    fn reconsider(&mut self, step: Step) {
        let supporter = &mut self.progress[step as usize].supporter;
        for &need in &self.relaxed.needs[step] {
            if self.heights[need as usize] > self.heights[*supporter as usize] {
                *supporter = need;
            }
        }
        self.offer(step);
    }
}
