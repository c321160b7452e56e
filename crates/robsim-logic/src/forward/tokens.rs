//! The partial matches. A token stands for values that meet a rule's first segments, and has a child for each way to meet
//! the next. Where that is a call of plain facts, a change makes or fells a child at once. Else the call is made again.

use std::sync::Arc;

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use rustc_hash::FxBuildHasher;

use super::rule::{Segment, Strata};
use super::{ActivationId, Network, RuleId, TokenId};
use crate::Term;
use crate::machine::{Context, Reading};
use crate::program::{Change, Probe, Program};

#[derive(Clone)]
pub(super) struct Token {
    rule: RuleId,
    /// How many segments are met.
    level: usize,
    /// One argument for each of the rule's variables, which is that variable if it has no value or is needed no more.
    values: Term,
    /// With its place among that one's children.
    parent: Option<(TokenId, usize)>,
    /// In how many ways its parent's segment gives these values.
    ways: usize,
    children: Vec<TokenId>,
    readings: Vec<Reading>,
    /// The version of the program that its children are true to.
    seen: u64,
    is_plain: bool,
    is_dirty: bool,
    /// Of one that meets them all.
    activation: Option<ActivationId>,
}

impl Segment {
    /// What a child keeps of `values`. `like` lends its name.
    fn keep(&self, like: &Term, values: &[Term]) -> Term {
        let kept = values.iter().zip(&self.is_needed).enumerate().map(|(index, (own, &is_needed))| {
            if is_needed && !own.is_variable() { own.clone() } else { Term::Variable(index as u32) }
        });
        like.key().map_or_else(|| like.clone(), |own| Term::with_name(own.0, kept))
    }

    /// A token cannot hold that two of its variables are one.
    fn unlinked(&self, values: &[Term]) -> Result<(), Diagnostic> {
        let open = || values.iter().zip(&self.is_needed).filter(|own| *own.1 && own.0.is_variable()).map(|own| own.0);
        if open().enumerate().all(|(index, own)| open().take(index).all(|other| other != own)) {
            return Ok(());
        }
        Err(Diagnostic::error("a condition of this rule makes two variables one, while neither has a value")
            .remedy("put the condition that gives one a value first"))
    }

    fn extended(&self, values: &Term, fact: &Term) -> Option<Term> {
        let mut all = values.arguments().to_vec();
        self.goal.matches(fact, &mut all).then(|| self.keep(values, &all))
    }
}

impl Network {
    pub(super) fn strata(&mut self, program: &Program) -> Arc<Strata> {
        self.strata.get_or_insert_with(|| Arc::new(Strata::new(program))).clone()
    }

    pub(super) fn sprout(&mut self, rule: RuleId, parent: Option<TokenId>, values: Term, program: &Program) -> TokenId {
        let level = parent.map_or(0, |own| self.tokens[own].level + 1);
        let activation = (level == self.rules[rule].segments.len()).then(|| self.activate(rule, &values, program));
        let id = self.tokens.insert(Token {
            rule,
            level,
            values: values.clone(),
            parent: parent.map(|own| (own, self.tokens[own].children.len())),
            ways: 1,
            children: Vec::new(),
            readings: Vec::new(),
            seen: 0,
            is_plain: false,
            is_dirty: activation.is_none(),
            activation,
        });
        self.dirty.extend(activation.is_none().then_some(id));
        if let Some(parent) = parent {
            self.tokens[parent].children.push(id);
            self.children.insert((parent, values), id);
        }
        id
    }

    /// Takes out a token with all below it.
    pub(super) fn fell(&mut self, id: TokenId, program: &Program) {
        if let Some((parent, place)) = self.tokens[id].parent {
            self.tokens[parent].children.swap_remove(place);
            if let Some(&moved) = self.tokens[parent].children.get(place) {
                self.tokens[moved].parent = Some((parent, place));
            }
        }
        let (is_circular, mut left) = (self.strata(program).is_circular(&self.rules[self.tokens[id].rule]), vec![id]);
        while let Some((id, token)) = left.pop().and_then(|own| Some((own, self.tokens.remove(own)?))) {
            token.readings.iter().for_each(|own| self.watchers.remove(id, own));
            token.activation.into_iter().for_each(|own| self.deactivate(own, is_circular));
            token.parent.map(|own| self.children.remove(&(own.0, token.values)));
            left.extend(token.children);
        }
    }

    /// What it has read may have changed. With `may_lose`, so may the grounds of the matches that it keeps.
    pub(super) fn spoil(&mut self, id: TokenId, may_lose: bool) {
        let Some(token) = self.tokens.get_mut(id) else { return };
        self.dirty.extend((!std::mem::replace(&mut token.is_dirty, true)).then_some(id));
        if may_lose {
            self.question(id);
        }
    }

    /// In a circle of rules, the grounds that are left may be the conclusions themselves. So those go, and come back if
    /// anything still upholds them then.
    fn question(&mut self, id: TokenId) {
        let rule = &self.rules[self.tokens[id].rule];
        let mut left = if self.strata.as_ref().is_none_or(|own| own.is_circular(rule)) { vec![id] } else { Vec::new() };
        while let Some(token) = left.pop().map(|own| &self.tokens[own]) {
            left.extend(&token.children);
            let facts = token.activation.iter().flat_map(|&own| &self.activations[own].facts);
            self.doubted.extend(facts.map(|own| (own.clone(), true)));
        }
    }

    pub(super) fn tell(&mut self, id: TokenId, Change { clause, is_added, version }: &Change, program: &Program) {
        let strata = self.strata(program);
        let Some(token) = self.tokens.get(id) else { return };
        let rule = &self.rules[token.rule];
        if !token.is_plain || !clause.is_plain() || token.is_dirty {
            return self.spoil(id, !(*is_added && clause.is_plain() && strata.is_in_circle(rule, clause.key)));
        }
        let values = rule.segments[token.level].extended(&token.values, &clause.head);
        let Some(key) = values.filter(|_| *version > token.seen).map(|own| (id, own)) else { return };
        match (self.children.get(&key).copied(), is_added) {
            (Some(child), true) => self.tokens[child].ways += 1,
            (None, true) => _ = self.sprout(token.rule, Some(id), key.1, program),
            (Some(child), false) if self.tokens[child].ways == 1 => self.fell(child, program),
            (Some(child), false) => {
                self.tokens[child].ways -= 1;
                self.question(child);
            }
            (None, false) => {}
        }
    }

    /// Works out a token's children anew.
    pub(super) fn expand(&mut self, id: TokenId, context: &mut Context) -> Result<(), Diagnostic> {
        let Some(token) = self.tokens.get_mut(id) else { return Ok(()) };
        let (rule, values) = (token.rule, token.values.clone());
        let (statement, segment) = (&self.rules[rule].statement, &self.rules[rule].segments[token.level]);
        let goal = segment.goal.filled(values.arguments());
        token.readings.drain(..).for_each(|own| self.watchers.remove(id, &own));
        (token.seen, token.is_dirty) = (context.program.version, false);
        let plain = goal.key().filter(|_| !segment.goal.is_variable());
        let plain = plain.and_then(|key| Some((key, context.program.get_mut(key).filter(|own| own.is_plain())?)));
        token.is_plain = plain.is_some();
        let found = if let Some((key, predicate)) = plain {
            let probe = Probe::of_call(goal.arguments().iter());
            let facts = predicate.candidates(probe);
            (token.readings, context.steps) = (vec![Reading::Stored(key, probe)], context.steps + facts.len() as u64);
            Ok(facts.iter().rev().filter_map(|own| segment.extended(&values, &own.head)).collect())
        } else {
            context.readings = Some(Default::default());
            let found = context.solutions(&segment.keep(&values, values.arguments()), &goal, usize::MAX);
            token.readings.extend(context.readings.take().into_iter().flatten());
            // A condition may look ahead or write, but only a rule that fires has effects.
            context.effects = Default::default();
            found.and_then(|all| {
                all.iter()
                    .map(|own| {
                        segment.unlinked(own.arguments()).and_then(|()| whole(segment.keep(own, own.arguments())))
                    })
                    .collect()
            })
        };
        token.readings.iter().for_each(|own| self.watchers.add(id, own));
        let found: Vec<Term> = found.map_err(|own| statement.place(own))?;
        let mut ways: IndexMap<Term, usize, FxBuildHasher> = IndexMap::default();
        found.into_iter().for_each(|own| *ways.entry(own).or_default() += 1);
        for child in token.children.clone() {
            match ways.get_mut(&self.tokens[child].values) {
                Some(own) => self.tokens[child].ways = std::mem::take(own),
                None => self.fell(child, context.program),
            }
        }
        for (values, ways) in ways.into_iter().filter(|own| own.1 > 0) {
            let child = self.sprout(rule, Some(id), values, context.program);
            self.tokens[child].ways = ways;
        }
        Ok(())
    }
}

fn whole(values: Term) -> Result<Term, Diagnostic> {
    match values.arguments().iter().find(|own| !own.is_ground() && !own.is_variable()) {
        Some(own) => {
            Err(Diagnostic::error(format!("a condition of this rule gives `{own:#}`, which has a variable in it")))
        }
        None => Ok(values),
    }
}
