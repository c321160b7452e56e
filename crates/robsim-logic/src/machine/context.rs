//! What queries share: the program, the world, a budget, and all that they leave behind.

use indexmap::IndexSet;
use robsim_base::Diagnostic;
use rustc_hash::FxBuildHasher;

use super::Machine;
use crate::look_ahead::Outlook;
use crate::program::{Keeper, Probe, Program};
use crate::{Key, Term};

/// All that is outside the program.
pub trait World {
    /// The instances of `goal` that hold. It may give others too.
    fn answers(&self, goal: &Term) -> Result<Vec<Term>, Diagnostic>;

    /// Whether a comparison holds that has an `'$unknown'(_)` in it. Only a world that makes those is asked.
    fn compare(&self, _comparison: &Term) -> bool {
        false
    }

    /// It is asked now and then, and may call the work off.
    fn goes_on(&self) -> bool {
        true
    }
}

/// For a program that has no world, and so reads nothing.
pub struct Nowhere;

impl World for Nowhere {
    fn answers(&self, _: &Term) -> Result<Vec<Term>, Diagnostic> {
        Ok(Vec::new())
    }
}

/// What goals have done, beside changing the program.
#[derive(Clone, Debug, Default)]
pub struct Effects {
    pub output: String,
    pub deeds: Vec<Term>,
    pub outlooks: Vec<Outlook>,
}

/// Something that an answer depends on.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    Stored(Key, Probe),
    /// With its answers.
    Outside(Term, Vec<Term>),
}

pub(crate) struct Context<'a> {
    pub program: &'a mut Program,
    pub world: &'a dyn World,
    pub steps: u64,
    budget: u64,
    /// When the budget and the world are next looked at.
    checkpoint: u64,
    /// `Some` while they are noted.
    pub readings: Option<IndexSet<Reading, FxBuildHasher>>,
    pub effects: Effects,
    /// Of look-aheads within each other.
    pub nesting: usize,
}

impl<'a> Context<'a> {
    pub fn new(program: &'a mut Program, world: &'a dyn World, budget: u64) -> Self {
        Self {
            program,
            world,
            steps: 0,
            budget,
            checkpoint: 0,
            readings: None,
            effects: Effects::default(),
            nesting: 0,
        }
    }

    pub fn spend(&mut self) -> Result<(), Diagnostic> {
        self.steps += 1;
        if self.steps < self.checkpoint {
            return Ok(());
        }
        if self.is_spent() {
            return Err(Diagnostic::error(format!("the search has used up its budget of {} steps", self.budget))
                .remedy("a predicate that calls itself in a circle needs `:- table`. Or raise the budget"));
        }
        let is_first = std::mem::replace(&mut self.checkpoint, (self.steps + (1 << 16)).min(self.budget + 1)) == 0;
        if is_first || self.world.goes_on() { Ok(()) } else { Err(Diagnostic::error("the work was cancelled")) }
    }

    pub fn is_spent(&self) -> bool {
        self.steps > self.budget
    }

    pub fn budget(&self) -> u64 {
        self.budget
    }

    /// Of a predicate that a function or the world keeps.
    pub fn ask_outside(&mut self, goal: &Term) -> Result<Vec<Term>, Diagnostic> {
        match goal.key().and_then(|own| self.program.get(own)).map(|own| &own.keeper) {
            Some(Keeper::Function(own)) => own(goal),
            Some(Keeper::World) => self.world.answers(goal),
            _ => Ok(Vec::new()),
        }
    }

    /// `template` as each of the first `most` solutions of `goal` leaves it.
    pub fn solutions(&mut self, template: &Term, goal: &Term, most: usize) -> Result<Vec<Term>, Diagnostic> {
        let (mut machine, mut all) = (Machine::new(self, goal, template.width(), false), Vec::new());
        while all.len() < most && machine.next()? {
            all.push(machine.value(template)?);
        }
        Ok(all)
    }

    pub fn first(&mut self, template: &Term, goal: &Term) -> Result<Option<Term>, Diagnostic> {
        self.solutions(template, goal, 1).map(|mut own| own.pop())
    }

    pub fn holds(&mut self, goal: &Term) -> Result<bool, Diagnostic> {
        Machine::new(self, goal, 0, false).next()
    }
}
