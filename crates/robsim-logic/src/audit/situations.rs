//! Goes through the situations that a question can meet. An input is decided only when the question first asks for it,
//! and a number only as far as it is compared, so each situation stands for all that differ in nothing else.

use std::cell::RefCell;

use indexmap::{IndexMap, IndexSet};
use robsim_base::Diagnostic;

use crate::machine::UNKNOWN;
use crate::sorts::{STAND_INS, Sorts};
use crate::syntax::Named;
use crate::{Key, Term, World};

/// Where an unknown number stands in the fact that gives it.
const HOLE: &str = "$hole";

/// A place among the numbers: just before this one, or just after.
type Cut = (f64, bool);

#[derive(Clone, Debug, Default)]
pub struct Situation {
    facts: IndexMap<Term, bool>,
    /// By expression: the cuts that it is above and below.
    ranges: IndexMap<Term, [Option<Cut>; 2]>,
}

#[derive(Default)]
struct Path {
    situation: Situation,
    /// The decisions of the last time through, each with how many ways there are.
    script: Vec<[usize; 2]>,
    cursor: usize,
    /// Whether an input had more instances than were tried.
    is_partial: bool,
}

pub(super) struct Oracle<'a> {
    sorts: &'a Sorts,
    choices: &'a IndexMap<Key, Vec<Term>>,
    /// Whether a fact with a number in it may be missing altogether.
    may_lack: bool,
    path: RefCell<Path>,
}

impl Path {
    fn choose(&mut self, ways: usize) -> usize {
        self.script.extend((self.cursor == self.script.len()).then_some([0, ways]));
        self.cursor += 1;
        self.script[self.cursor - 1][0]
    }

    fn is_fact(&mut self, fact: &Term) -> bool {
        let holds = self.situation.facts.get(fact).copied().unwrap_or_else(|| self.choose(2) == 0);
        self.situation.facts.insert(fact.clone(), holds);
        holds
    }

    /// Sizes, and sums and products with a constant, are undone first, so that all that is said of a number bears on it.
    fn is_above(&mut self, expression: &Term, cut @ (value, is_after): Cut) -> bool {
        let (name, arguments) = expression.parts();
        let (inner, offset, gain) =
            match (name, arguments, [0, 1].map(|own| arguments.get(own).and_then(Term::as_number))) {
                ("abs", [inner], _) => {
                    return cut <= (0.0, false)
                        || self.is_above(inner, cut)
                        || !self.is_above(inner, (-value + 0.0, !is_after));
                }
                ("-", [inner], _) => (inner, 0.0, -1.0),
                ("+", [inner, _], [_, Some(own)]) | ("+", [_, inner], [Some(own), _]) => (inner, own, 1.0),
                ("-", [inner, _], [_, Some(own)]) => (inner, -own, 1.0),
                ("-", [_, inner], [Some(own), _]) => (inner, own, -1.0),
                ("*", [inner, _], [_, Some(own)]) | ("*", [_, inner], [Some(own), _]) if own != 0.0 => {
                    (inner, 0.0, own)
                }
                ("/", [inner, _], [_, Some(own)]) if own != 0.0 => (inner, 0.0, 1.0 / own),
                _ => return self.decide(expression, cut),
            };
        self.is_above(inner, ((value - offset) / gain, is_after != (gain < 0.0))) != (gain < 0.0)
    }

    fn decide(&mut self, expression: &Term, (value, is_after): Cut) -> bool {
        // Rounding must not open a gap between two thresholds that are the same in other units.
        let cut = (format!("{value:.12e}").parse().unwrap_or(value) + 0.0, is_after);
        let is_above = match self.situation.ranges.get(expression).copied().unwrap_or_default() {
            [Some(lower), _] if cut <= lower => return true,
            [_, Some(upper)] if cut >= upper => return false,
            _ => self.choose(2) == 0,
        };
        self.situation.ranges.entry(expression.clone()).or_default()[usize::from(!is_above)] = Some(cut);
        is_above
    }
}

impl<'a> Oracle<'a> {
    pub fn new(sorts: &'a Sorts, choices: &'a IndexMap<Key, Vec<Term>>, may_lack: bool) -> Self {
        Self { sorts, choices, may_lack, path: RefCell::default() }
    }

    pub fn situation(&self) -> Situation {
        self.path.borrow().situation.clone()
    }

    pub fn is_partial(&self) -> bool {
        self.path.borrow().is_partial
    }

    /// Goes on to the next situation, if there is one.
    pub fn advance(&self) -> bool {
        let mut path = self.path.borrow_mut();
        while path.script.pop_if(|own| own[0] + 1 == own[1]).is_some() {}
        (path.situation, path.cursor) = (Situation::default(), 0);
        path.script.last_mut().map(|own| own[0] += 1).is_some()
    }

    /// A goal that asks for one value of a numeric input, with a variable in its place, and that value.
    fn widened<'t>(&self, goal: &'t Term) -> Option<(Term, &'t Term)> {
        let (value, others) = goal.arguments().split_last().filter(|own| own.0.as_number().is_some())?;
        let wider = Term::new(goal.parts().0, [others, &[Term::Variable(goal.width())]].concat());
        self.sorts.of_variables(&wider).pop()?.is_some_and(|own| own.is_numeric).then_some((wider, value))
    }

    /// With each variable filled in every way, and a hole for each number.
    fn instances(&self, goal: &Term) -> Vec<Term> {
        const MOST: usize = 64;
        let mut all = vec![Vec::new()];
        for (index, sort) in self.sorts.of_variables(goal).into_iter().enumerate() {
            let known = sort.iter().flat_map(|own| &own.values).cloned();
            let lacking = STAND_INS.iter().skip(sort.map_or(0, |own| own.values.len())).map(|own| Term::atom(own));
            let values: Vec<Term> = match sort.is_some_and(|own| own.is_numeric) {
                true => vec![Term::new(HOLE, [Term::Int(index as i64)])],
                false => known
                    .chain(lacking.take(if self.may_lack {
                        2
                    } else {
                        usize::from(sort.is_none_or(|own| own.values.is_empty()))
                    }))
                    .collect(),
            };
            let longer = all.iter().flat_map(|own: &Vec<Term>| {
                values.iter().map(|value| [&own[..], std::slice::from_ref(value)].concat())
            });
            all = longer.take(MOST + 1).collect();
        }
        self.path.borrow_mut().is_partial |= all.len() > MOST;
        all.iter().take(MOST).map(|own| goal.filled(own)).collect()
    }
}

/// With `change` made to each hole, unknown number or atom.
fn rewritten(term: &Term, change: &mut dyn FnMut(&Term) -> Term) -> Term {
    match term.key() {
        Some(key) if key.1 == 0 || key.0 == HOLE || key.0 == UNKNOWN => change(term),
        Some(key) if term.as_cell().is_none() => {
            Term::with_name(key.0, term.arguments().iter().map(|own| rewritten(own, change)).collect::<Vec<_>>())
        }
        _ => term.clone(),
    }
}

/// Each hole becomes the unknown number of this very fact. Holes are counted from the left, whichever call found it.
fn with_unknowns(fact: &Term) -> (Term, Term) {
    let mut count = -1;
    let fact = rewritten(fact, &mut |own| {
        count += i64::from(own.parts().0 == HOLE);
        if own.parts().0 == HOLE { Term::new(HOLE, [Term::Int(count)]) } else { own.clone() }
    });
    let unknown = |own: &Term| Term::new(UNKNOWN, [fact.clone(), own.clone()]);
    (rewritten(&fact, &mut |own| if own.parts().0 == HOLE { unknown(own) } else { own.clone() }), fact.clone())
}

impl World for Oracle<'_> {
    /// Of `'$input'(Goal)`.
    fn answers(&self, asked: &Term) -> Result<Vec<Term>, Diagnostic> {
        let (goal, mut found) = (&asked.arguments()[0], Vec::new());
        if let Some((key, values)) = goal.key().and_then(|own| self.choices.get_key_value(&own)) {
            let with = |own: &Term, last: &Term| {
                Term::with_name(key.0, [&own.arguments()[..key.1 - 1], std::slice::from_ref(last)].concat())
            };
            for subject in self.instances(&with(goal, &values[0]).canonical()) {
                let (mut path, all) =
                    (self.path.borrow_mut(), values.iter().map(|own| with(&subject, own)).collect::<Vec<_>>());
                let known = all.iter().position(|own| path.situation.facts.contains_key(own));
                let fact = &all[known.unwrap_or_else(|| path.choose(all.len()))];
                path.situation.facts.insert(fact.clone(), true);
                found.push(with_unknowns(fact).0);
            }
        } else if let Some((wider, value)) = self.widened(goal) {
            for answer in self.answers(&Term::new(super::INPUT, [wider]))?.iter().map(|own| &own.arguments()[0]) {
                let Some((unknown, others)) = answer.arguments().split_last() else { continue };
                let is_it = self.compare(&Term::new("=:=", [unknown.clone(), value.clone()]));
                found.extend(is_it.then(|| Term::new(goal.parts().0, [others, std::slice::from_ref(value)].concat())));
            }
        } else {
            for (answer, fact) in self.instances(goal).iter().map(with_unknowns) {
                let mut path = self.path.borrow_mut();
                if answer != fact && !self.may_lack {
                    path.situation.facts.insert(fact.clone(), true);
                }
                found.extend(path.is_fact(&fact).then_some(answer));
            }
        }
        Ok(found.into_iter().map(|own| Term::new(super::INPUT, [own])).collect())
    }

    fn compare(&self, comparison: &Term) -> bool {
        let (name, [left, right]) = comparison.parts() else { return false };
        let (expression, value, is_turned) = match (left.as_number(), right.as_number()) {
            (_, Some(value)) => (left.clone(), value, false),
            (Some(value), _) => (right.clone(), value, true),
            _ if left == right => return ["=:=", "=<", ">="].contains(&name),
            _ => (Term::new("-", [left.min(right).clone(), left.max(right).clone()]), 0.0, left > right),
        };
        let mut path = self.path.borrow_mut();
        match (name, is_turned) {
            (">", false) | ("<", true) => path.is_above(&expression, (value, true)),
            (">=", false) | ("=<", true) => path.is_above(&expression, (value, false)),
            ("<", _) | (">", _) => !path.is_above(&expression, (value, false)),
            ("=<", _) | (">=", _) => !path.is_above(&expression, (value, true)),
            _ => {
                (path.is_above(&expression, (value, false)) && !path.is_above(&expression, (value, true)))
                    == (name == "=:=")
            }
        }
    }
}

impl Situation {
    /// `subject`, and the conditions that say this situation, as text with names for what is unknown.
    pub(super) fn describe(&self, subject: &Term) -> (String, Vec<String>) {
        let (holding, lacking): (Vec<_>, Vec<_>) = self.facts.iter().partition(|own| *own.1);
        let mut all: Vec<Term> = vec![subject.clone()];
        all.extend(holding.iter().map(|own| with_unknowns(own.0).0));
        for (expression, range) in &self.ranges {
            let bound = |name, value: f64| {
                let is_whole = value.fract() == 0.0 && value.abs() < 1e15;
                Term::new(
                    name,
                    [expression.clone(), if is_whole { Term::Int(value as i64) } else { Term::Float(value) }],
                )
            };
            match *range {
                [Some(lower), Some(upper)] if lower.0 == upper.0 => all.push(bound("=:=", lower.0)),
                [lower, upper] => {
                    all.extend(lower.map(|(value, is_after)| bound(if is_after { ">" } else { ">=" }, value)));
                    all.extend(upper.map(|(value, is_after)| bound(if is_after { "=<" } else { "<" }, value)));
                }
            }
        }
        all.extend(lacking.iter().map(|own| with_unknowns(own.0).0.negated()));
        let (mut unknowns, mut uses) = (IndexSet::new(), Vec::new());
        let mut name = |own: &Term| {
            if own.parts().0 != UNKNOWN && !STAND_INS.contains(&own.parts().0) {
                return own.clone();
            }
            uses.push(unknowns.insert_full(own.clone()).0);
            Term::Variable(uses[uses.len() - 1] as u32)
        };
        let all: Vec<Term> = all.iter().map(|own| rewritten(own, &mut name)).collect();
        let name = |index: usize| match (uses.iter().filter(|&&own| own == index).count(), ["X", "Y", "Z"].get(index)) {
            (1, _) => "_".into(),
            (_, Some(own)) => (*own).into(),
            _ => format!("X{index}"),
        };
        let names: Vec<String> = (0..unknowns.len()).map(name).collect();
        let mut texts = all.iter().map(|own| Named(own, &names).to_string());
        (texts.next().unwrap_or_default(), texts.collect())
    }
}
