//! Counts what grounding tries and keeps, and stops it at the limits.

use robsim_base::{Diagnostic, limits};

use crate::meter::Meter;
use crate::{Failure, Problem};

pub struct Budget<'a, 'b> {
    problem: &'a Problem,
    meter: &'a mut Meter<'b>,
    steps: usize,
    /// The number of the action that is being worked on. `None` is the goal.
    pub action: Option<usize>,
}

impl<'a, 'b> Budget<'a, 'b> {
    pub fn new(problem: &'a Problem, meter: &'a mut Meter<'b>) -> Self {
        Self { problem, meter, steps: 0, action: None }
    }

    #[inline]
    pub fn spend(&mut self, steps: usize) -> Result<(), Failure> {
        self.steps += steps;
        if self.steps > limits::GROUNDING_STEPS {
            return Err(self.exceeded(limits::GROUNDING_STEPS, "steps"));
        }
        self.meter.spend(steps)
    }

    /// Refuses more than the limit of `what`.
    #[inline]
    pub fn keep(&self, count: usize, what: &str) -> Result<(), Failure> {
        if count > limits::GROUND_ACTIONS { Err(self.exceeded(limits::GROUND_ACTIONS, what)) } else { Ok(()) }
    }

    #[cold]
    fn exceeded(&self, limit: usize, what: &str) -> Failure {
        let action = self.action.map(|number| &self.problem.domain.0.actions[number]);
        let part = action.map_or("the goal".into(), |own| format!("the action `{}`", own.name));
        let fault = Diagnostic::error(format!("grounding stopped at its budget of {limit} {what}, in {part}"))
            .remedy("use fewer variables or objects, narrower types, or conditions that tie the variables together");
        Failure::TooLarge(Diagnostic { location: action.map(|own| own.location.clone()), ..fault })
    }
}
