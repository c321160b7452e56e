//! Each time that it thinks, the executive hears how its actions have ended, lets the rules run, does what they ask, and
//! then sees to its goals.

mod actions;
mod dialogue;
mod planning;
mod pursuit;

use std::sync::Arc;

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use robsim_logic::{Effects, Engine, Event, Firing, Keeper, Key, Program, Term, World};

use crate::log::Log;
use crate::{Decision, Errand, Kind, Model, Tasks};
use actions::Action;
pub use dialogue::{Heard, Order};
use pursuit::Pursuit;

/// The number of something that a body is doing.
pub type Ticket = u64;

#[derive(Clone, Debug)]
pub struct Mishap {
    /// The verb of the step that has failed.
    pub verb: String,
    pub cause: String,
}

/// What an executive acts through.
pub trait Body: World {
    /// `None` while something else has a robot that it needs.
    fn begin(&mut self, errand: &Errand) -> Result<Option<Ticket>, Diagnostic>;
    /// It comes to rest and then ends. With no ticket, that is the body's own task.
    fn call_off(&mut self, ticket: Option<Ticket>);
    /// What has ended since this was last asked.
    fn ended(&mut self) -> Vec<(Ticket, Result<(), Mishap>)>;
    fn set(&mut self, path: &Term, values: &[f64]) -> Result<(), Diagnostic>;
}

/// What an executive is given.
#[derive(Clone, Debug)]
pub struct Charter {
    pub model: Option<Model>,
    pub tasks: Tasks,
    /// Whether each new plan waits for the operator.
    pub needs_approval: bool,
}

/// A clone is a complete snapshot.
#[derive(Clone)]
pub struct Executive {
    pub engine: Engine,
    charter: Arc<Charter>,
    log: Log,
    /// Those that have not yet ended. What rules and the operator ask for goes before any plan's.
    actions: Vec<Action>,
    pursuit: Pursuit,
    /// The goals that have been given up, and not reached since, with why.
    abandoned: IndexMap<Term, String>,
}

impl std::fmt::Debug for Executive {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_struct("Executive").field("charter", &self.charter).finish_non_exhaustive()
    }
}

impl Executive {
    const DEEDS: [(&str, usize); 4] = [("do", 1), ("stop", 0), ("set", 2), ("explain", 1)];
    const FACTS: [(&str, usize); 7] =
        [("goal", 1), ("doing", 1), ("done", 1), ("failed", 3), ("abandoned", 1), ("forbidden", 1), ("paused", 0)];

    /// With the predicates by which rules and an executive speak to each other, and `senses`, which a body answers.
    pub fn blank_program(senses: &[(&str, usize)]) -> Program {
        let mut program = Program::new();
        // None of them is built in, or has clauses yet.
        for (all, keeper) in [(senses, Keeper::World), (&Self::DEEDS, Keeper::Deed)] {
            all.iter().for_each(|&(name, arity)| _ = program.provide(Key::new(name, arity), keeper.clone()));
        }
        Self::FACTS.iter().for_each(|&(name, arity)| _ = program.declare(Key::new(name, arity)));
        program
    }

    /// What a rule may give for the executive's sake, though no other rule asks for it.
    pub fn heeded() -> impl Iterator<Item = Key> {
        Self::DEEDS.into_iter().chain(Self::FACTS).map(|(name, arity)| Key::new(name, arity))
    }

    pub fn new(engine: Engine, charter: Charter) -> Self {
        let (log, actions, pursuit, abandoned) = Default::default();
        Self { engine, charter: Arc::new(charter), log, actions, pursuit, abandoned }
    }

    pub fn charter(&self) -> &Charter {
        &self.charter
    }

    /// With how often they have changed.
    pub fn decisions(&self) -> (&[Arc<Decision>], usize) {
        (&self.log.entries, self.log.changes)
    }

    pub fn is_idle(&self) -> bool {
        self.actions.is_empty() && self.pursuit.goals.is_empty()
    }

    pub fn awaits_approval(&self) -> bool {
        self.pursuit.plan.as_ref().is_some_and(|own| !own.is_approved)
    }

    /// What has not been achieved, a sentence each.
    pub fn shortfalls(&self) -> Vec<String> {
        let abandoned = self.abandoned.iter().map(|(goal, why)| format!("the goal `{goal:#}` was given up: {why}"));
        abandoned
            .chain(self.pursuit.goals.iter().map(|own| format!("the goal `{own:#}` is not reached when the run ends")))
            .collect()
    }

    /// An error is a fault of the rules, after which it cannot go on.
    pub fn think(&mut self, now: f64, body: &mut dyn Body) -> Result<(), Diagnostic> {
        self.log.now = now;
        self.engine.look(body)?;
        for (ticket, result) in body.ended() {
            self.conclude(ticket, result, body)?;
        }
        self.run_rules(body)?;
        self.begin_requests(body)?;
        self.pursue(body)?;
        self.run_rules(body)
    }

    fn note(&mut self, fact: &Term, why: &str) -> Result<(), Diagnostic> {
        self.engine.tell(fact, Some(&format!("noted at {}: {why}", robsim_base::display::seconds(self.log.now))))
    }

    fn run_rules(&mut self, body: &mut dyn Body) -> Result<(), Diagnostic> {
        let mut events = Vec::new();
        let result = self.engine.settle(body, self.log.keeps_firings(), &mut events);
        for event in events {
            match event {
                Event::Withdrawn(fact) => {
                    _ = self.log.add_firing(Kind::Withdrawal, format!("`{fact:#}` no longer holds"))
                }
                Event::Fired(firing) => self.heed(firing, body)?,
            }
        }
        result
    }

    fn heed(
        &mut self,
        Firing { rule, conclusions, effects, proof }: Firing,
        body: &mut dyn Body,
    ) -> Result<(), Diagnostic> {
        let Effects { output, deeds, outlooks } = effects;
        let is_told = |own: &&Term| {
            own.parts().0.starts_with("retract")
                || own.parts().0.starts_with("assert")
                || self.engine.program.stores(own)
        };
        let told = conclusions.iter().filter(is_told).chain(deeds.iter().filter(|own| own.parts().0 != "explain"));
        let told = Term::all_of(told.cloned().collect::<Vec<_>>());
        let name = if rule.starts_with("==>") { "A rule".into() } else { format!("The rule `{rule}`") };
        let text =
            if told.as_atom() == Some("true") { format!("{name} fires") } else { format!("{name} gives `{told:#}`") };
        if let Some(entry) = self.log.add_firing(Kind::Rule, text) {
            (entry.proof, entry.trees) = (proof, outlooks);
        }
        for line in output.lines().filter(|own| !own.trim().is_empty()) {
            self.log.add_firing(Kind::Remark, line.into());
        }
        let about = |fault: Diagnostic| Diagnostic { cause: format!("in the rule `{rule}`, {}", fault.cause), ..fault };
        deeds.iter().try_for_each(|own| self.carry_out(own, &name.to_lowercase(), body)).map_err(about)
    }

    fn carry_out(&mut self, deed: &Term, rule: &str, body: &mut dyn Body) -> Result<(), Diagnostic> {
        match deed.parts() {
            ("do", [action]) => return self.request(action, rule),
            ("set", [path, value]) => {
                let values = value.as_list().unwrap_or_else(|| vec![value.clone()]);
                let number = |own: &Term| robsim_logic::evaluate(own).map(|own| own.as_number().unwrap_or_default());
                return body.set(path, &values.iter().map(number).collect::<Result<Vec<f64>, _>>()?);
            }
            ("explain", [goal]) => {
                let proof = self.engine.explain(goal, body)?;
                self.log
                    .add_firing(Kind::Remark, format!("Why `{goal:#}`:"))
                    .into_iter()
                    .for_each(|own| own.proof = Some(proof.clone()));
            }
            _ => self.stop(body),
        }
        Ok(())
    }

    /// All comes to rest. Goals stay, and are planned for anew.
    fn stop(&mut self, body: &mut dyn Body) {
        body.call_off(None);
        self.drop_plan();
        (0..self.actions.len()).rev().for_each(|own| self.call_off(own, body));
    }
}
