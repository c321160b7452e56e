//! Firing, and the upkeep of what has been concluded.

use robsim_base::Diagnostic;

use super::{ActivationId, Event, Firing, Network, RuleId};
use crate::Term;
use crate::machine::Context;
use crate::program::{Birth, Change, Program};

/// A place in the queue. Within a priority, rules that only conclude come before those that act, and after the rules
/// that they depend on. So no rule acts on the want of a conclusion that was about to be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Turn {
    priority: std::cmp::Reverse<i64>,
    acts: bool,
    stratum: usize,
    rule: i64,
    count: u64,
}

/// A rule with values for the variables of its conclusions.
#[derive(Clone)]
pub(super) struct Activation {
    pub rule: RuleId,
    pub values: Term,
    pub matches: usize,
    /// Until it has fired.
    pub turn: Option<Turn>,
    pub facts: Vec<Term>,
}

impl Network {
    pub(super) fn activate(&mut self, rule: RuleId, values: &Term, program: &Program) -> ActivationId {
        let key = (rule, values.clone());
        if let Some(&id) = self.instances.get(&key) {
            let own = &mut self.activations[id];
            own.matches += 1;
            self.wanted.extend(own.facts.iter().filter(|_| own.matches == 1).cloned());
            return id;
        }
        let (strata, own) = (self.strata(program), &self.rules[rule]);
        let (priority, acts) = (std::cmp::Reverse(own.statement.priority), !own.statement.actions.is_empty());
        let stratum = if acts { 0 } else { strata.of_rule(own) };
        self.turns += 1;
        let turn = Turn { priority, acts, stratum, rule: own.statement.clause.order, count: self.turns };
        let id = self.activations.insert(Activation {
            rule,
            values: values.clone(),
            matches: 1,
            turn: Some(turn),
            facts: Vec::new(),
        });
        self.instances.insert(key, id);
        self.agenda.insert(turn, id);
        id
    }

    pub(super) fn deactivate(&mut self, id: ActivationId, is_circular: bool) {
        let own = &mut self.activations[id];
        own.matches -= 1;
        self.lapsed.extend((own.matches == 0).then_some(id));
        self.doubted
            .extend(own.facts.iter().filter(|_| is_circular || own.matches == 0).map(|own| (own.clone(), is_circular)));
    }

    pub(super) fn fire(&mut self, id: ActivationId, context: &mut Context) -> Result<Firing, Diagnostic> {
        /// It keeps a loop of rules from taking much longer than a query that runs as far.
        const STEPS: u64 = 20;
        let (rule, values) = (&self.rules[self.activations[id].rule], self.activations[id].values.arguments());
        let (heads, actions) = (&rule.statement.heads, &rule.statement.actions);
        let mut conclusions: Vec<Term> = heads.iter().chain(actions).map(|own| own.filled(values)).collect();
        (context.steps, context.effects) = (context.steps + STEPS, Default::default());
        if !actions.is_empty() {
            let (all, goal) =
                (Term::new("all", conclusions.clone()), Term::all_of(conclusions[heads.len()..].to_vec()));
            let fault =
                || Diagnostic::error(format!("{} has fired, but `{goal:#}` does not hold", rule.statement.title()));
            conclusions = context.first(&all, &goal)?.ok_or_else(fault)?.arguments().to_vec();
        }
        for fact in &conclusions[..heads.len()] {
            if !fact.clone().within_limits()?.is_ground() {
                let fault = Diagnostic::error(format!(
                    "{} concludes `{fact:#}`, with a variable in it",
                    rule.statement.title()
                ));
                return Err(fault.remedy("give each variable its value in a condition that is not under `\\+`"));
            }
            self.supports.entry(fact.clone()).or_default().push(id);
            self.wanted.push(fact.clone());
            self.activations[id].facts.push(fact.clone());
        }
        Ok(Firing { rule: rule.name.clone(), conclusions, effects: std::mem::take(&mut context.effects), proof: None })
    }

    pub(super) fn withdraw(&mut self, fact: Term, must_go: bool, program: &mut Program) {
        if must_go || self.upholders(&fact).next().is_none() {
            program
                .copies(&fact)
                .iter()
                .filter(|own| own.birth == Birth::Concluded)
                .for_each(|own| _ = program.remove(own));
            self.wanted.push(fact);
        }
    }

    pub(super) fn establish(&mut self, fact: &Term, program: &mut Program) -> Result<(), Diagnostic> {
        let mut all = self.supports.get(fact).into_iter().flatten().map(|&own| &self.activations[own]);
        let Some(rule) =
            all.find(|own| own.matches > 0).map(|own| own.rule).filter(|_| program.copies(fact).is_empty())
        else {
            return Ok(());
        };
        self.stir(rule);
        program.add(fact, Birth::Concluded, true).map(drop)
    }

    /// A fact that is both stored and concluded stands once.
    pub(super) fn mind_copies(&mut self, Change { clause, .. }: &Change, program: &mut Program) {
        if clause.birth != Birth::Concluded && clause.is_plain() && self.supports.contains_key(&clause.head) {
            self.withdraw(clause.head.clone(), true, program);
        }
    }

    /// Comes when all is at rest. A rule whose matches have gone for good may fire again.
    pub(super) fn reap(&mut self, events: &mut Vec<Event>) {
        for id in std::mem::take(&mut self.lapsed) {
            let is_lapsed = self.activations.get(id).is_some_and(|own| own.matches == 0);
            let Some(own) = is_lapsed.then(|| self.activations.remove(id)).flatten() else { continue };
            own.turn.map(|own| self.agenda.remove(&own));
            self.instances.remove(&(own.rule, own.values));
            for fact in own.facts {
                let Some(others) = self.supports.get_mut(&fact) else { continue };
                others.retain(|&own| own != id);
                if others.is_empty() {
                    self.supports.remove(&fact);
                    events.push(Event::Withdrawn(fact));
                }
            }
        }
        self.retired.drain(..).for_each(|own| _ = self.rules.remove(own));
    }
}
