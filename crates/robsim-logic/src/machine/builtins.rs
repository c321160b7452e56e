//! The predicates that the engine itself answers: which they are, and those that test, compare and take terms apart.

use std::cmp::Ordering;
use std::sync::LazyLock;

use indexmap::IndexSet;
use robsim_base::{Diagnostic, limits};
use rustc_hash::FxBuildHasher;

use super::arithmetic::{compare, evaluate};
use super::{Machine, Outcome, Scope};
use crate::{Key, Term};

/// By their numbers of arguments.
const NAMES: [&str; 8] = [
    "true fail false ! nl",
    "\\+ not tnot once ignore call var nonvar atom number integer float atomic compound callable is_list ground \
     assertz asserta retract retractall write writeln print format",
    ", ; -> ^ forall call = \\= == \\== @< @> @=< @>= is =:= =\\= < > =< >= =.. copy_term term_variables sort msort \
     $whole keysort clause atom_length atomic_list_concat format",
    "findall call between compare functor arg atomic_list_concat",
    "call look_ahead",
    "call",
    "call",
    "call",
];

static KEYS: LazyLock<IndexSet<Key, FxBuildHasher>> = LazyLock::new(|| {
    let of_arity = |(arity, names): (usize, &'static str)| names.split(' ').map(move |own| Key::new(own, arity));
    NAMES.into_iter().enumerate().flat_map(of_arity).collect()
});

pub(crate) fn is_built_in(key: Key) -> bool {
    KEYS.contains(&key)
}

pub(crate) fn built_in_keys() -> impl Iterator<Item = Key> {
    KEYS.iter().copied()
}

/// Whether two things in this order pass a comparison, of numbers or of terms.
fn passes(comparison: &str, order: Ordering) -> bool {
    match comparison.trim_start_matches('@') {
        "=:=" | "==" => order.is_eq(),
        "=\\=" | "\\==" => order.is_ne(),
        "<" => order.is_lt(),
        ">" => order.is_gt(),
        "=<" => order.is_le(),
        _ => order.is_ge(),
    }
}

pub(super) fn needs(goal: &Term, what: &str) -> Diagnostic {
    Diagnostic::error(format!("`{goal:#}` needs {what}"))
}

impl Machine<'_, '_> {
    pub(super) fn built_in(&mut self, goal: &Term, scope: Scope) -> Outcome {
        match goal.parts() {
            ("=", [first, second]) => self.unify(first, second),
            ("\\=", [first, second]) => {
                let (mark, fits) = (self.bindings.mark(), self.unify(first, second)?);
                self.bindings.undo(mark);
                Ok(!fits)
            }
            ("is", [result, expression]) => {
                let value = evaluate(&self.value(expression)?)?;
                match self.bindings.get(result).as_number().is_some() && value.as_number().is_none() {
                    true => self.built_in(&Term::new("=:=", [result.clone(), value]), scope),
                    false => self.unify(result, &value),
                }
            }
            (name @ ("=:=" | "=\\=" | "<" | ">" | "=<" | ">="), [first, second]) => {
                let both = [evaluate(&self.value(first)?)?, evaluate(&self.value(second)?)?];
                Ok(match both.iter().all(|own| own.as_number().is_some()) {
                    true => passes(name, compare(&both[0], &both[1])),
                    false => self.context.world.compare(&Term::new(name, both)),
                })
            }
            (name @ ("==" | "\\==" | "@<" | "@>" | "@=<" | "@>="), [first, second]) => {
                Ok(passes(name, self.value(first)?.cmp(&self.value(second)?)))
            }
            ("var", [own]) => Ok(self.bindings.get(own).is_variable()),
            ("nonvar", [own]) => Ok(!self.bindings.get(own).is_variable()),
            ("atom", [own]) => Ok(self.bindings.get(own).as_atom().is_some_and(|own| own != "[]")),
            ("number", [own]) => Ok(self.bindings.get(own).as_number().is_some()),
            ("integer", [own]) => Ok(matches!(self.bindings.get(own), Term::Int(_))),
            ("float", [own]) => Ok(matches!(self.bindings.get(own), Term::Float(_))),
            ("atomic", [own]) => Ok(!matches!(self.bindings.get(own), Term::Variable(_) | Term::Compound(_))),
            ("compound", [own]) => Ok(matches!(self.bindings.get(own), Term::Compound(_))),
            ("callable", [own]) => Ok(self.bindings.get(own).key().is_some()),
            _ => {
                let goal = self.value(goal)?;
                self.on_values(&goal, scope)
            }
        }
    }

    /// `goal` has all its values put in.
    fn on_values(&mut self, goal: &Term, scope: Scope) -> Outcome {
        let list = |own: &Term| own.as_list().ok_or_else(|| needs(goal, "a list"));
        match goal.parts() {
            ("is_list", [own]) => Ok(own.as_list().is_some()),
            ("$whole", [_, Term::Int(_)]) => Ok(true),
            ("$whole", [call, _]) => Err(needs(call, "a whole number")),
            ("ground", [own]) => Ok(own.is_ground()),
            ("compare", [order, first, second]) => {
                self.unify(order, &Term::atom(["<", "=", ">"][(first.cmp(second) as i8 + 1) as usize]))
            }
            ("between", &[Term::Int(from), ref to, ref value]) => match (to, value) {
                (&Term::Int(to), &Term::Int(value)) => Ok((from..=to).contains(&value)),
                (_, &Term::Int(value)) if to.as_atom() == Some("inf") => Ok(from <= value),
                (_, Term::Float(_) | Term::Atom(_) | Term::Compound(_)) => Err(needs(goal, "whole numbers")),
                (&Term::Int(to), _) => self.try_between(value.clone(), from, to),
                _ if to.as_atom() == Some("inf") => self.try_between(value.clone(), from, i64::MAX),
                _ => Err(needs(goal, "two whole numbers")),
            },
            ("between", _) => Err(needs(goal, "two whole numbers")),
            ("copy_term", [own, copy]) => self.try_terms(copy.clone(), vec![own.canonical()]),
            ("term_variables", [own, all]) => {
                self.unify(all, &Term::list(own.variables().into_iter().map(Term::Variable).collect()))
            }
            (name @ ("sort" | "msort" | "keysort"), [items, sorted]) => {
                let mut items = list(items)?;
                self.context.steps += items.len() as u64;
                match name {
                    "keysort" if items.iter().any(|own| !matches!(own.parts(), ("-", [_, _]))) => {
                        return Err(needs(goal, "a list of pairs `Key-Value`"));
                    }
                    "keysort" => items.sort_by(|a, b| a.arguments()[0].cmp(&b.arguments()[0])),
                    _ => items.sort(),
                }
                items.dedup_by(|a, b| name == "sort" && a == b);
                self.unify(sorted, &Term::list(items))
            }
            ("=..", [whole @ Term::Variable(_), parts]) => match &list(parts)?[..] {
                [Term::Atom(name), arguments @ ..] => self.unify(whole, &Term::with_name(*name, arguments.to_vec())),
                [number] => self.unify(whole, number),
                _ => Err(needs(goal, "a name first")),
            },
            ("=..", [whole, parts]) => {
                let name = whole.key().map_or(whole.clone(), |own| Term::Atom(own.0));
                self.unify(parts, &Term::list([&[name], whole.arguments()].concat()))
            }
            ("functor", [whole @ Term::Variable(_), name, arity]) => match (name, arity) {
                (_, Term::Int(0)) => self.unify(whole, name),
                (&Term::Atom(name), &Term::Int(arity)) if (0..limits::TERM_SIZE as i64).contains(&arity) => {
                    self.try_terms(whole.clone(), vec![Key(name, arity as usize).pattern()])
                }
                _ => Err(needs(goal, "a term, or a name and a number")),
            },
            ("functor", [whole, name, arity]) => {
                let own = whole.key().map_or(whole.clone(), |own| Term::Atom(own.0));
                Ok(self.unify(name, &own)? && self.unify(arity, &Term::Int(whole.arguments().len() as i64))?)
            }
            ("arg", [Term::Int(index), whole, own]) => {
                let found = usize::try_from(index.saturating_sub(1)).ok().and_then(|own| whole.arguments().get(own));
                found.map_or(Ok(false), |found| self.unify(own, found))
            }
            ("arg", [index @ Term::Variable(_), whole, _]) => {
                self.push(super::Work::Call(goal.clone(), Scope { depth: None, ..scope }));
                self.try_between(index.clone(), 1, whole.arguments().len() as i64)
            }
            ("arg", _) => Err(needs(goal, "a whole number")),
            ("assertz" | "asserta" | "retract" | "retractall" | "clause", _) => self.database(goal, scope),
            ("look_ahead", _) => self.look_ahead(goal),
            _ => self.text(goal),
        }
    }
}
