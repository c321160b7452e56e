//! The values of a query's variables, and unification.

use robsim_base::{Diagnostic, limits};

use crate::Term;
use crate::term::too_large;

#[derive(Default)]
pub(crate) struct Bindings {
    values: Vec<Option<Term>>,
    trail: Vec<u32>,
    pairs: Vec<(Term, Term)>,
}

/// A state that bindings can go back to.
#[derive(Clone, Copy)]
pub(crate) struct Mark(usize, usize);

impl Bindings {
    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Makes so many variables, and gives the number of the first.
    pub fn extend(&mut self, count: u32) -> u32 {
        let first = self.values.len();
        self.values.resize(first + count as usize, None);
        first as u32
    }

    /// A term from outside, with variables of its own.
    pub fn fresh(&mut self, term: &Term) -> Term {
        term.shifted(self.extend(term.width()))
    }

    pub fn mark(&self) -> Mark {
        Mark(self.values.len(), self.trail.len())
    }

    pub fn undo(&mut self, Mark(values, trail): Mark) {
        self.trail.drain(trail..).for_each(|own| self.values[own as usize] = None);
        self.values.truncate(values);
    }

    /// A variable's value, if it has one.
    pub fn get<'a>(&'a self, mut term: &'a Term) -> &'a Term {
        while let Term::Variable(index) = term
            && let Some(value) = &self.values[*index as usize]
        {
            term = value;
        }
        term
    }

    /// It may leave bindings behind when it fails. As in other Prologs, a variable may be bound to a term that holds it.
    pub fn unify(&mut self, first: &Term, second: &Term, steps: &mut u64) -> Result<bool, Diagnostic> {
        self.pairs.clear();
        self.pairs.push((first.clone(), second.clone()));
        for count in 0..limits::TERM_SIZE {
            let Some((first, second)) = self.pairs.pop() else {
                *steps += count as u64 / 16;
                return Ok(true);
            };
            match (self.get(&first).clone(), self.get(&second).clone()) {
                (Term::Variable(a), Term::Variable(b)) if a == b => {}
                (Term::Variable(a), Term::Variable(b)) => self.bind(a.max(b), Term::Variable(a.min(b))),
                (Term::Variable(index), value) | (value, Term::Variable(index)) => self.bind(index, value),
                (first, second) if first.key() != second.key() => return Ok(false),
                (first, second) if first.is_ground() && second.is_ground() => {
                    if first != second {
                        return Ok(false);
                    }
                }
                (first, second) => {
                    self.pairs.extend(first.arguments().iter().cloned().zip(second.arguments().iter().cloned()).rev());
                }
            }
        }
        Err(too_large())
    }

    fn bind(&mut self, index: u32, value: Term) {
        self.values[index as usize] = Some(value);
        self.trail.push(index);
    }

    /// With every value put in.
    pub fn resolve(&self, term: &Term, steps: &mut u64) -> Result<Term, Diagnostic> {
        let mut count = 0;
        let whole = self.rebuild(term, 0, &mut count).ok_or_else(too_large)?;
        *steps += count as u64 / 4;
        whole.within_limits()
    }

    fn rebuild(&self, term: &Term, depth: usize, count: &mut usize) -> Option<Term> {
        let (mut items, mut rest) = (Vec::new(), self.get(term));
        loop {
            *count += 1;
            if depth > limits::TERM_DEPTH || *count > limits::TERM_SIZE {
                return None;
            }
            let Some((head, tail)) = rest.as_cell().filter(|_| !rest.is_ground()) else { break };
            items.push(self.rebuild(head, depth + 1, count)?);
            rest = self.get(tail);
        }
        let end = match rest {
            Term::Compound(own) if !rest.is_ground() => {
                let arguments = own.arguments.iter().map(|own| self.rebuild(own, depth + 1, count));
                Term::with_name(own.name, arguments.collect::<Option<Vec<Term>>>()?)
            }
            _ => rest.clone(),
        };
        Some(Term::list_before(items, end))
    }
}
