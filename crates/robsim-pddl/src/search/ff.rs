//! The FF heuristic: the length of a plan for the relaxed task, made of each fact's cheapest step by additive cost.
//! After Hoffmann and Nebel, and Keyder and Geffner. Every operator counts as 1.

use super::relaxed::{NOBODY, Relaxed, Step};
use crate::task::{Fact, Operator, Task, facts_of};

const UNREACHED: u32 = u32::MAX;
/// Additive costs can double at each level. They stop here, so that a bucket for each will do as the queue.
const HIGHEST: u32 = 1 << 14;

#[derive(Clone, Copy)]
struct Progress {
    /// How many of the step's needs are not yet met.
    missing: u32,
    cost: u32,
}

pub struct Ff<'a> {
    task: &'a Task,
    relaxed: &'a Relaxed,
    fresh: Vec<Progress>,
    progress: Vec<Progress>,
    /// Of each fact.
    costs: Vec<u32>,
    supporters: Vec<Option<Step>>,
    buckets: Vec<Vec<Fact>>,
    waiting: Vec<Fact>,
    /// How many operators of the relaxed plan require each fact.
    demand: Vec<usize>,
    /// The relaxed plan's operators. Those that delete least of what the others require come first.
    pub plan: Vec<Operator>,
}

/// The place in the task's goal of a fact that cannot be reached even if nothing is ever deleted.
pub fn unreachable_goal(task: &Task, relaxed: &Relaxed) -> Option<usize> {
    let mut ff = Ff::new(task, relaxed);
    ff.explore(&task.first_state());
    task.goal.iter().position(|&fact| ff.costs[fact as usize] == UNREACHED)
}

impl<'a> Ff<'a> {
    pub fn new(task: &'a Task, relaxed: &'a Relaxed) -> Self {
        let steps = relaxed.needs.iter().zip(&relaxed.owners);
        let fresh: Vec<Progress> = steps
            .map(|(needs, &owner)| Progress { missing: needs.len() as u32, cost: u32::from(owner != NOBODY) })
            .collect();
        Self {
            task,
            relaxed,
            progress: fresh.clone(),
            fresh,
            costs: vec![UNREACHED; relaxed.fact_count()],
            supporters: vec![None; relaxed.fact_count()],
            buckets: vec![Vec::new()],
            waiting: Vec::new(),
            demand: vec![0; task.fact_count()],
            plan: Vec::new(),
        }
    }

    /// `None` if the goal cannot be reached from `state`.
    pub fn estimate(&mut self, state: &[u64]) -> Option<u32> {
        if !self.explore(state) {
            return None;
        }
        self.plan.clear();
        self.waiting.push(self.relaxed.goal);
        while let Some(fact) = self.waiting.pop() {
            if let Some(step) = self.supporters[fact as usize].take() {
                self.waiting.extend(&self.relaxed.needs[step]);
                self.plan.extend(Some(self.relaxed.owners[step as usize]).filter(|&owner| owner != NOBODY));
            }
        }
        self.plan.sort_unstable();
        self.plan.dedup();
        self.put_harmless_first();
        Some(self.plan.len() as u32)
    }

    /// So a truck is loaded before it drives off.
    fn put_harmless_first(&mut self) {
        let Self { task, plan, demand, .. } = self;
        demand.fill(0);
        plan.iter().flat_map(|&own| &task.preconditions[own]).for_each(|&fact| demand[fact as usize] += 1);
        plan.sort_by_cached_key(|&operator| {
            let deleted = task.changes[operator].iter().take_while(|change| !change.adds).map(|change| change.atom);
            let others_need =
                |atom| demand[atom as usize] - usize::from(task.preconditions[operator].binary_search(&atom).is_ok());
            deleted.map(others_need).sum::<usize>()
        });
    }

    /// Finds the facts' costs, cheapest first, and says whether it came to the goal.
    fn explore(&mut self, state: &[u64]) -> bool {
        let Self { relaxed, progress, costs, supporters, buckets, .. } = self;
        progress.copy_from_slice(&self.fresh);
        costs.fill(UNREACHED);
        buckets.iter_mut().for_each(Vec::clear);
        for fact in facts_of(state).chain([relaxed.always]) {
            (costs[fact as usize], supporters[fact as usize]) = (0, None);
            buckets[0].push(fact);
        }
        let mut level = 0;
        while let Some(bucket) = buckets.get_mut(level as usize) {
            let Some(fact) = bucket.pop() else {
                level += 1;
                continue;
            };
            if costs[fact as usize] < level {
                continue;
            }
            for &step in &relaxed.needed_by[fact] {
                let own = &mut progress[step as usize];
                *own = Progress { missing: own.missing - 1, cost: (own.cost + level).min(HIGHEST) };
                if own.missing > 0 {
                    continue;
                }
                for &given in &relaxed.gives[step] {
                    if own.cost < costs[given as usize] {
                        (costs[given as usize], supporters[given as usize]) = (own.cost, Some(step));
                        if given == relaxed.goal {
                            return true;
                        }
                        if buckets.len() <= own.cost as usize {
                            buckets.resize(own.cost as usize + 1, Vec::new());
                        }
                        buckets[own.cost as usize].push(given);
                    }
                }
            }
        }
        false
    }
}
