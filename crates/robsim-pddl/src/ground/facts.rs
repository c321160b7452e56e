//! A formula under a binding becomes a list of facts. What never changes is worked out on the way.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::budget::Budget;
use super::reach::Reached;
use super::rules::{Formula, Key, Pattern, Program, Rule};
use crate::Failure;
use crate::task::{Derived, Fact};

pub struct Facts<'a, 'b, 'c> {
    program: &'a Program<'a>,
    reached: &'a Reached,
    pub budget: &'a mut Budget<'b, 'c>,
    pub derived: IndexSet<Derived, FxBuildHasher>,
    pub binding: Vec<u32>,
    buffer: Key,
}

impl<'a, 'b, 'c> Facts<'a, 'b, 'c> {
    pub fn new(program: &'a Program, reached: &'a Reached, budget: &'a mut Budget<'b, 'c>) -> Self {
        let binding = vec![0; program.variable_count];
        Self { program, reached, budget, derived: IndexSet::default(), binding, buffer: Key::new() }
    }

    /// `None` if it never holds.
    pub fn atom(&mut self, pattern: &Pattern) -> Option<Fact> {
        self.reached.find(pattern, &self.binding, &mut self.buffer)
    }

    pub fn cost(&mut self, rule: &Rule) -> Option<f64> {
        self.program.cost(rule, &self.binding, &mut self.buffer)
    }

    /// One fact that holds when all of `facts` do. `None` if there are none.
    pub fn all_of(&mut self, facts: Vec<Fact>) -> Result<Option<Fact>, Failure> {
        self.joined(facts, Derived::All)
    }

    /// Adds to `facts` the conditions of `rule`, and says whether they can hold.
    pub fn require_of(&mut self, rule: &Rule, facts: &mut Vec<Fact>) -> Result<bool, Failure> {
        self.budget.spend(rule.body.len())?;
        // An effect's body starts with its action's call, which is no fact.
        for pattern in &rule.body[usize::from(!rule.is_action)..] {
            if self.program.is_fluent[pattern.predicate as usize] {
                facts.extend(self.atom(pattern));
            }
        }
        self.require(&rule.rest, facts)
    }

    /// Adds to `facts` what makes `formula` hold, and says whether anything can.
    pub fn require(&mut self, formula: &Formula, facts: &mut Vec<Fact>) -> Result<bool, Failure> {
        self.budget.spend(1)?;
        let (is_all, count) = match formula {
            Formula::Literal { pattern, is_true } => {
                let found = self.atom(pattern);
                let Some(atom) = found.filter(|_| self.program.is_fluent[pattern.predicate as usize]) else {
                    return Ok(found.is_some() == *is_true);
                };
                facts.push(if *is_true { atom } else { self.define(Derived::Not(atom))? });
                return Ok(true);
            }
            Formula::Equal { terms: [left, right], is_true } => {
                return Ok((left.value(&self.binding) == right.value(&self.binding)) == *is_true);
            }
            Formula::Junction { is_all, parts } => (*is_all, parts.len()),
            Formula::Quantified { is_all, range, .. } => (*is_all, range.objects.len()),
        };
        let mut choices = Vec::new();
        for index in 0..count {
            let (part, mut own) = (self.part(formula, index), Vec::new());
            match (is_all, self.require(part, if is_all { facts } else { &mut own })?) {
                (true, false) => return Ok(false),
                (false, true) if own.is_empty() => return Ok(true),
                (false, true) => choices.extend(self.all_of(own)?),
                _ => {}
            }
        }
        let choice = self.joined(choices, Derived::Any)?;
        facts.extend(choice);
        Ok(is_all || choice.is_some())
    }

    /// A part of a junction, or the body of a quantifier with its variable bound to one of its objects.
    fn part<'f>(&mut self, formula: &'f Formula, index: usize) -> &'f Formula {
        match formula {
            Formula::Junction { parts, .. } => &parts[index],
            Formula::Quantified { variable, range, body, .. } => {
                self.binding[*variable] = range.objects[index];
                body
            }
            Formula::Literal { .. } | Formula::Equal { .. } => formula,
        }
    }

    fn joined(&mut self, mut facts: Vec<Fact>, join: fn(Vec<Fact>) -> Derived) -> Result<Option<Fact>, Failure> {
        facts.sort_unstable();
        facts.dedup();
        if facts.len() > 1 { self.define(join(facts)).map(Some) } else { Ok(facts.pop()) }
    }

    fn define(&mut self, derived: Derived) -> Result<Fact, Failure> {
        let (index, _) = self.derived.insert_full(derived);
        self.budget.keep(self.derived.len(), "conditions")?;
        Ok((self.reached.atoms.len() + index) as Fact)
    }
}
