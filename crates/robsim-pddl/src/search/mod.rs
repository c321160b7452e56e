//! Searches forward through a task's states.

mod agenda;
mod ff;
mod greedy;
mod lm_cut;
mod novelty;
mod optimal;
mod relaxed;
mod shorten;
mod states;
mod successors;

use robsim_base::display::count;
use robsim_base::limits;

pub use ff::unreachable_goal;
pub use relaxed::Relaxed;

use crate::Failure;
use crate::meter::Meter;
use crate::task::Task;
use states::States;
use successors::Successors;

/// What both searches stand on. Each gives a plan's operators, or `None` once it has shown that there is none.
pub struct Search<'a> {
    task: &'a Task,
    relaxed: &'a Relaxed,
    successors: Successors,
    states: States,
    budget: usize,
    meter: Meter<'a>,
    /// Of one operator, for the meter.
    work_of_applying: usize,
}

impl<'a> Search<'a> {
    pub fn new(task: &'a Task, relaxed: &'a Relaxed, budget: usize, meter: Meter<'a>) -> Self {
        let work_of_applying =
            1 + task.atom_count / 64 + task.derived.iter().map(|own| own.parts().len()).sum::<usize>();
        Self {
            task,
            relaxed,
            successors: Successors::of(task),
            states: States::new(task),
            budget,
            meter,
            work_of_applying,
        }
    }

    pub fn states_seen(&self) -> usize {
        self.states.len()
    }

    /// For each new state. `bytes` are what the search keeps besides the states.
    fn check_budget(&mut self, bytes: usize) -> Result<(), Failure> {
        let budget = if self.states.len() > self.budget {
            count(self.budget, "state")
        } else if self.states.bytes() + bytes > limits::PLAN_BYTES {
            format!("{} GiB of memory", limits::PLAN_BYTES >> 30)
        } else {
            return self.meter.spend(self.relaxed.size());
        };
        Err(Failure::OutOfBudget(format!("the search stopped at its budget of {budget}; there may still be a plan")))
    }
}
