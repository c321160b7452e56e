//! Forward rules. A [`Network`] keeps every partial match of every rule, so a change costs only what it touches. A rule
//! fires once for each set of values in its conclusions, and what it concludes goes when the last match does.

mod rule;
mod support;
mod tokens;
mod watchers;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_base::display::names;
use rustc_hash::FxHashMap;
use slotmap::{SlotMap, new_key_type};

use crate::explain::Explainer;
use crate::machine::Context;
use crate::program::{Change, RULE};
use crate::statement::Statement;
use crate::{Effects, Line, Proof, Term};
use rule::{Rule, Strata};
use support::{Activation, Turn};
use tokens::Token;
use watchers::Watchers;

new_key_type! {
    struct RuleId;
    struct TokenId;
    struct ActivationId;
}

#[derive(Clone, Debug)]
pub struct Firing {
    pub rule: Arc<str>,
    /// What it has concluded, and what it has done.
    pub conclusions: Vec<Term>,
    pub effects: Effects,
    /// Of its conditions, if that was asked for.
    pub proof: Option<Proof>,
}

#[derive(Clone, Debug)]
pub enum Event {
    Fired(Firing),
    /// A conclusion has lost its last support.
    Withdrawn(Term),
}

#[derive(Clone)]
pub(crate) enum Grounds {
    /// With what held as it fired.
    Rule(Arc<Statement>, Arc<[Line]>),
    Told(Arc<str>),
}

#[derive(Clone, Default)]
pub(crate) struct Network {
    rules: SlotMap<RuleId, Rule>,
    /// By the place of the rule's clause, with its first token.
    roots: FxHashMap<i64, (RuleId, TokenId)>,
    /// Rules that are gone, and whose conclusions are yet to follow.
    retired: Vec<RuleId>,
    /// `None` once the rules have changed.
    strata: Option<Arc<Strata>>,
    tokens: SlotMap<TokenId, Token>,
    children: FxHashMap<(TokenId, Term), TokenId>,
    watchers: Watchers,
    /// Tokens whose condition is to be worked out.
    dirty: VecDeque<TokenId>,
    activations: SlotMap<ActivationId, Activation>,
    instances: FxHashMap<(RuleId, Term), ActivationId>,
    agenda: BTreeMap<Turn, ActivationId>,
    turns: u64,
    supports: FxHashMap<Term, Vec<ActivationId>>,
    /// Activations that have lost their last match, though another may yet come.
    lapsed: Vec<ActivationId>,
    /// Conclusions that may have to go, each with whether it must, for now, and those that may have to come.
    doubted: Vec<(Term, bool)>,
    wanted: Vec<Term>,
    /// The last rules to have fired or to have had a conclusion put back.
    stirred: VecDeque<Arc<str>>,
    /// By the place of each asserted fact.
    pub grounds: FxHashMap<i64, Grounds>,
}

impl Network {
    /// With fewer firings than this, a budget has gone on one search and not on a loop.
    const STIRRED: usize = 50;

    fn stir(&mut self, rule: RuleId) {
        self.stirred.drain(..usize::from(self.stirred.len() == Self::STIRRED));
        self.stirred.push_back(self.rules[rule].name.clone());
    }

    /// Asks again what has been read from outside.
    pub fn look_outside(&mut self, context: &mut Context) -> Result<(), Diagnostic> {
        for token in self.watchers.of_changed_readings(context)? {
            self.spoil(token, true);
        }
        Ok(())
    }

    /// Fires rules until none is due.
    pub fn settle(&mut self, context: &mut Context, explains: bool, events: &mut Vec<Event>) -> Result<(), Diagnostic> {
        let first = events.len();
        self.stirred.clear();
        let result = self.run(context, explains, events);
        if result.is_ok() || !context.is_spent() || self.stirred.len() < Self::STIRRED {
            return result;
        }
        events.truncate(first + Self::STIRRED);
        let last: indexmap::IndexSet<&str> = self.stirred.iter().rev().map(|own| &**own).collect();
        let cause = format!(
            "the rules have not come to rest within their budget of {} steps; the last to fire: {}",
            context.budget(),
            names(last.iter().take(6))
        );
        Err(Diagnostic::error(cause).remedy("a rule may undo its own condition, or make ever more facts"))
    }

    fn run(&mut self, context: &mut Context, explains: bool, events: &mut Vec<Event>) -> Result<(), Diagnostic> {
        /// Of one call: beyond these, firings are too many to be read.
        const EXPLAINED: usize = 200;
        /// In lines. A fact that is made from the last would else carry the whole history.
        const GROUNDS: usize = 30;
        let first = events.len();
        loop {
            self.propagate(context, events)?;
            let Some((_, id)) = self.agenda.pop_first() else { return Ok(()) };
            self.activations[id].turn = None;
            let (rule, values) = (&self.rules[self.activations[id].rule], self.activations[id].values.arguments());
            let is_shown = explains && events.len() < first + EXPLAINED;
            let proof = (is_shown || rule.asserts)
                .then(|| Explainer::new(context, self).conditions(&rule.statement, values))
                .transpose()?;
            let statement = rule.statement.clone();
            self.stir(self.activations[id].rule);
            let firing = self.fire(id, context).map_err(|own| statement.place(own))?;
            let lines: Arc<[Line]> = proof.iter().flat_map(|own| &own.0).take(GROUNDS).cloned().collect();
            for change in context.program.changes.iter().filter(|own| own.is_added && proof.is_some()) {
                self.grounds.insert(change.clause.order, Grounds::Rule(statement.clone(), lines.clone()));
            }
            context.steps += lines.len() as u64;
            events.push(Event::Fired(Firing { proof: proof.filter(|_| is_shown), ..firing }));
        }
    }

    /// Brings the matches and the conclusions up to date. No rule fires meanwhile.
    fn propagate(&mut self, context: &mut Context, events: &mut Vec<Event>) -> Result<(), Diagnostic> {
        loop {
            context.spend()?;
            if let Some(change) = context.program.changes.pop_front() {
                self.hear(&change, context)?;
            } else if let Some(token) = self.dirty.pop_front() {
                self.expand(token, context)?;
            } else if let Some((fact, must_go)) = self.doubted.pop() {
                self.withdraw(fact, must_go, context.program);
            } else if self.wanted.is_empty() {
                self.reap(events);
                return Ok(());
            } else {
                std::mem::take(&mut self.wanted).iter().try_for_each(|own| self.establish(own, context.program))?;
            }
        }
    }

    fn hear(&mut self, change: &Change, context: &mut Context) -> Result<(), Diagnostic> {
        let clause = &change.clause;
        if clause.body.is_some() || clause.key == *RULE {
            self.strata = None;
        }
        if clause.key == *RULE && change.is_added {
            if let Some(statement) = Statement::new(clause, context.program) {
                let rule = self.rules.insert(Rule::new(statement, context.program)?);
                let root = self.sprout(rule, None, self.rules[rule].nothing_known(), context.program);
                self.roots.insert(clause.order, (rule, root));
            }
        } else if clause.key == *RULE
            && let Some((rule, root)) = self.roots.remove(&clause.order)
        {
            self.fell(root, context.program);
            self.retired.push(rule);
        }
        _ = (!change.is_added).then(|| self.grounds.remove(&clause.order));
        self.mind_copies(change, context.program);
        for token in self.watchers.of_change(clause) {
            context.spend()?;
            self.tell(token, change, context.program);
        }
        Ok(())
    }

    /// The rules that uphold `fact`, each with the values of its variables, the oldest first.
    pub fn upholders(&self, fact: &Term) -> impl Iterator<Item = (&Statement, &[Term])> {
        let all = self.supports.get(fact).into_iter().flatten().map(|&own| &self.activations[own]);
        all.filter(|own| own.matches > 0).map(|own| (&*self.rules[own.rule].statement, own.values.arguments()))
    }
}
