//! A program with its forward rules at work.

use robsim_base::{Diagnostic, limits};

use crate::explain::Explainer;
use crate::forward::{Grounds, Network};
use crate::machine::Context;
use crate::program::Birth;
use crate::{Effects, Event, Program, Proof, Term, World};

/// A clone is a complete snapshot. Changes take effect on the forward rules in [`Engine::settle`].
#[derive(Clone)]
pub struct Engine {
    pub program: Program,
    network: Network,
    /// Of each call, in steps.
    pub budget: u64,
}

#[derive(Clone, Debug)]
pub struct Answers {
    /// For each solution, the values of the goal's variables by their numbers.
    pub values: Vec<Vec<Term>>,
    pub effects: Effects,
}

impl Engine {
    pub fn new(program: Program) -> Self {
        Self { program, network: Network::default(), budget: limits::LOGIC_STEPS }
    }

    /// A fact, a clause or a forward rule. A fact that is stored already stays as it is. Proofs give `reason` for it.
    pub fn tell(&mut self, term: &Term, reason: Option<&str>) -> Result<(), Diagnostic> {
        if self.program.copies(term).iter().all(|own| own.birth == Birth::Concluded) {
            let order = self.program.add(&term.canonical(), Birth::Asserted, true)?.order;
            self.network.grounds.extend(reason.map(|own| (order, Grounds::Told(own.into()))));
        }
        Ok(())
    }

    /// Takes out each fact, clause or forward rule that fits, and says how many there were.
    pub fn forget(&mut self, term: &Term) -> Result<usize, Diagnostic> {
        let goal = Term::new("retract", [term.clone()]);
        let mut context = Context::new(&mut self.program, &crate::Nowhere, self.budget);
        context.solutions(&Term::Int(0), &goal, usize::MAX).map(|own| own.len())
    }

    /// Reads the world again, for the rules that depend on it.
    pub fn look(&mut self, world: &dyn World) -> Result<(), Diagnostic> {
        self.network.look_outside(&mut Context::new(&mut self.program, world, self.budget))
    }

    /// Fires rules until none is due, and adds what happens to `events`. With `explains`, firings have their proofs.
    pub fn settle(&mut self, world: &dyn World, explains: bool, events: &mut Vec<Event>) -> Result<(), Diagnostic> {
        self.network.settle(&mut Context::new(&mut self.program, world, self.budget), explains, events)
    }

    /// The first `most`.
    pub fn answers(&mut self, goal: &Term, most: usize, world: &dyn World) -> Result<Answers, Diagnostic> {
        let mut context = Context::new(&mut self.program, world, self.budget);
        let found = context.solutions(&crate::Key::new("values", goal.width() as usize).pattern(), goal, most)?;
        let values = found.iter().map(|own| own.canonical().arguments().to_vec()).collect();
        Ok(Answers { values, effects: context.effects })
    }

    /// `goal` as each of its solutions leaves it.
    pub fn instances(&mut self, goal: &Term, world: &dyn World) -> Result<Vec<Term>, Diagnostic> {
        Context::new(&mut self.program, world, self.budget).solutions(goal, goal, usize::MAX)
    }

    pub fn holds(&mut self, goal: &Term, world: &dyn World) -> Result<bool, Diagnostic> {
        Context::new(&mut self.program, world, self.budget).holds(goal)
    }

    /// Why `goal` holds, or else why it does not. It changes nothing.
    pub fn explain(&self, goal: &Term, world: &dyn World) -> Result<Proof, Diagnostic> {
        let mut program = self.program.clone();
        Explainer::new(&mut Context::new(&mut program, world, self.budget), &self.network).goal(goal)
    }
}
