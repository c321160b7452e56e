//! The atoms and the rules' instances that can be reached if nothing is ever deleted.
//!
//! Each new atom is joined with those before it, so each instance is found once. A join goes on with whichever of its
//! patterns has the fewest candidates under the binding so far.

use indexmap::IndexSet;
use robsim_base::limits;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::budget::Budget;
use super::rules::{Formula, Key, Pattern, Program, Rule, Term};
use crate::Failure;
use crate::rows::Rows;

const UNBOUND: u32 = u32::MAX;
const _: () = assert!(limits::PDDL_NESTING < u128::BITS as usize, "each pattern of a body has a bit");

#[derive(Default)]
pub struct Reached {
    /// The atoms of the start come first.
    pub atoms: IndexSet<Key, FxBuildHasher>,
    /// Of each instance: the number of its rule, then its binding.
    pub instances: Rows<u32>,
    /// The first cost function that was needed and has no value.
    pub unvalued: Option<Key>,
}

impl Reached {
    #[inline]
    pub fn find(&self, pattern: &Pattern, binding: &[u32], buffer: &mut Key) -> Option<u32> {
        self.atoms.get_index_of(pattern.key(binding, buffer)).map(|number| number as u32)
    }
}

/// The atoms that have had their turn.
struct Index {
    by_predicate: Vec<Vec<u32>>,
    /// By predicate, position and object.
    by_argument: FxHashMap<[u32; 3], Vec<u32>>,
}

impl Index {
    fn insert(&mut self, atom: u32, key: &[u32]) {
        self.by_predicate[key[0] as usize].push(atom);
        for (position, &object) in (0..).zip(&key[1..]) {
            self.by_argument.entry([key[0], position, object]).or_default().push(atom);
        }
    }

    /// Atoms among which are all that match.
    fn candidates(&self, pattern: &Pattern, binding: &[u32]) -> &[u32] {
        let bound =
            (0..).zip(&pattern.terms).map(|(at, term)| (at, term.value(binding))).filter(|own| own.1 != UNBOUND);
        let lists =
            bound.map(|(at, object)| self.by_argument.get(&[pattern.predicate, at, object]).map_or(&[][..], |own| own));
        lists.min_by_key(|list| list.len()).unwrap_or(&self.by_predicate[pattern.predicate as usize])
    }
}

pub fn explore(program: &Program, budget: &mut Budget) -> Result<Reached, Failure> {
    let is_fluent = |predicate: u32| program.is_fluent[predicate as usize];
    let mut index =
        Index { by_predicate: vec![Vec::new(); program.is_fluent.len()], by_argument: FxHashMap::default() };
    let reached = Reached { atoms: program.start.iter().cloned().collect(), ..Reached::default() };
    (0..).zip(&reached.atoms).filter(|(_, key)| !is_fluent(key[0])).for_each(|(atom, key)| index.insert(atom, key));
    let binding = vec![UNBOUND; program.variable_count];
    let mut join =
        Join { program, budget, reached, binding, trail: Vec::new(), buffer: Key::new(), number: 0, trigger: (0, 0) };
    let mut triggered = vec![Vec::new(); program.is_fluent.len()];
    for (number, rule) in program.rules.iter().enumerate() {
        let fluents = rule.body.iter().enumerate().filter(|(_, pattern)| is_fluent(pattern.predicate));
        fluents.clone().for_each(|(place, pattern)| triggered[pattern.predicate as usize].push((number, place)));
        if fluents.count() == 0 {
            join.run(&index, number, None)?;
        }
    }
    let mut atom = 0;
    while let Some(key) = join.reached.atoms.get_index(atom as usize) {
        let predicate = key[0];
        if is_fluent(predicate) {
            index.insert(atom, key);
            for &(number, place) in &triggered[predicate as usize] {
                join.run(&index, number, Some((place, atom)))?;
            }
        }
        atom += 1;
    }
    Ok(join.reached)
}

struct Join<'a, 'b, 'c> {
    program: &'a Program<'a>,
    budget: &'a mut Budget<'b, 'c>,
    reached: Reached,
    binding: Vec<u32>,
    /// The variables that matching has bound, in order.
    trail: Vec<usize>,
    buffer: Key,
    /// Of the rule.
    number: usize,
    /// The place in its body of the newest atom, and that atom.
    trigger: (usize, u32),
}

impl Join<'_, '_, '_> {
    fn run(&mut self, index: &Index, number: usize, trigger: Option<(usize, u32)>) -> Result<(), Failure> {
        let rule = &self.program.rules[number];
        (self.number, self.trigger, self.budget.action) = (number, trigger.unwrap_or_default(), Some(rule.action));
        self.binding[..rule.ranges.len()].fill(UNBOUND);
        let whole = (1 << rule.body.len()) - 1;
        match trigger {
            Some((place, atom)) => self.try_atom(index, rule, whole, place, atom),
            None => self.extend(index, rule, whole),
        }
    }

    /// An atom that matches several patterns would else give the same instance for each.
    fn is_in_turn(&self, rule: &Rule, place: usize, atom: u32) -> bool {
        let (first_place, newest) = self.trigger;
        atom < newest
            || (atom == newest && place >= first_place)
            || !self.program.is_fluent[rule.body[place].predicate as usize]
    }

    fn try_atom(&mut self, index: &Index, rule: &Rule, left: u128, place: usize, atom: u32) -> Result<(), Failure> {
        self.budget.spend(1)?;
        let before = self.trail.len();
        let mut pairs = rule.body[place].terms.iter().zip(&self.reached.atoms[atom as usize][1..]);
        let matches = pairs.all(|(&term, &object)| match term {
            Term::Variable(variable) if self.binding[variable] == UNBOUND => {
                self.binding[variable] = object;
                self.trail.push(variable);
                rule.ranges[variable].has[object as usize]
            }
            _ => term.value(&self.binding) == object,
        });
        if matches && self.is_in_turn(rule, place, atom) {
            self.extend(index, rule, left & !(1 << place))?;
        }
        self.trail.drain(before..).for_each(|variable| self.binding[variable] = UNBOUND);
        Ok(())
    }

    /// `left` has a bit for each pattern of the body that is still to be matched.
    fn extend(&mut self, index: &Index, rule: &Rule, mut left: u128) -> Result<(), Failure> {
        self.budget.spend(left.count_ones() as usize)?;
        let mut fewest: Option<(usize, &[u32])> = None;
        for (place, pattern) in rule.body.iter().enumerate() {
            if left >> place & 1 == 0 {
                continue;
            }
            if pattern.terms.iter().all(|term| term.value(&self.binding) != UNBOUND) {
                let found = self.reached.find(pattern, &self.binding, &mut self.buffer);
                if !found.is_some_and(|atom| self.is_in_turn(rule, place, atom)) {
                    return Ok(());
                }
                left &= !(1 << place);
            } else {
                let candidates = index.candidates(pattern, &self.binding);
                fewest = fewest.filter(|own| own.1.len() <= candidates.len()).or(Some((place, candidates)));
            }
        }
        match fewest {
            Some((place, atoms)) => atoms.iter().try_for_each(|&atom| self.try_atom(index, rule, left, place, atom)),
            None => self.bind_others(rule),
        }
    }

    /// Tries every object for the variables that no atom of the body names.
    fn bind_others(&mut self, rule: &Rule) -> Result<(), Failure> {
        let Some(variable) = self.binding[..rule.ranges.len()].iter().position(|&own| own == UNBOUND) else {
            return self.conclude(rule);
        };
        for &object in &rule.ranges[variable].objects {
            self.budget.spend(1)?;
            self.binding[variable] = object;
            self.bind_others(rule)?;
        }
        self.binding[variable] = UNBOUND;
        Ok(())
    }

    fn conclude(&mut self, rule: &Rule) -> Result<(), Failure> {
        if !self.may_hold(&rule.rest)? || (rule.is_action && !self.may_call(rule)) {
            return Ok(());
        }
        self.reached.instances.push([self.number as u32].iter().chain(&self.binding[..rule.ranges.len()]).copied());
        for pattern in rule.added.iter().chain(&rule.call) {
            self.budget.spend(1 + pattern.terms.len())?;
            if self.reached.find(pattern, &self.binding, &mut self.buffer).is_none() {
                self.reached.atoms.insert(self.buffer.clone());
            }
        }
        self.budget.keep(self.reached.instances.len(), "actions and conditional effects")?;
        self.budget.keep(self.reached.atoms.len() - self.program.start.len(), "facts")
    }

    fn may_call(&mut self, rule: &Rule) -> bool {
        if !self.program.forbidden.is_empty() {
            let call = [&[rule.action as u32], &self.binding[..rule.ranges.len()]].concat();
            if self.program.forbidden.contains(&call) {
                return false;
            }
        }
        let has_cost = self.program.cost(rule, &self.binding, &mut self.buffer).is_some();
        if !has_cost {
            self.reached.unvalued.get_or_insert_with(|| self.buffer.clone());
        }
        has_cost
    }

    /// Judges by the atoms that never change, and takes the others to be as it needs them.
    fn may_hold(&mut self, formula: &Formula) -> Result<bool, Failure> {
        self.budget.spend(1)?;
        match formula {
            Formula::Literal { pattern, is_true } => Ok(self.program.is_fluent[pattern.predicate as usize]
                || self.reached.find(pattern, &self.binding, &mut self.buffer).is_some() == *is_true),
            Formula::Equal { terms: [left, right], is_true } => {
                Ok((left.value(&self.binding) == right.value(&self.binding)) == *is_true)
            }
            Formula::Junction { is_all, parts } => {
                for part in parts {
                    if self.may_hold(part)? != *is_all {
                        return Ok(!is_all);
                    }
                }
                Ok(*is_all)
            }
            Formula::Quantified { is_all, variable, range, body } => {
                for &object in &range.objects {
                    self.binding[*variable] = object;
                    if self.may_hold(body)? != *is_all {
                        return Ok(!is_all);
                    }
                }
                Ok(*is_all)
            }
        }
    }
}
