//! What each argument of each predicate may be, as far as the program shows it. Places that share a variable anywhere
//! are of one sort.

use std::hash::{BuildHasher, Hash};

use indexmap::IndexSet;
use robsim_base::Sets;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::program::{Keeper, Program, RULE};
use crate::statement::{Statement, calls};
use crate::{Key, Term};

/// It stands for anything that the program does not name.
pub(crate) const STAND_INS: [&str; 2] = ["something", "something_else"];

#[derive(Clone, Debug, Default)]
pub(crate) struct Sort {
    /// Whether arithmetic is done with it.
    pub is_numeric: bool,
    pub values: IndexSet<Term>,
}

#[derive(Default)]
pub(crate) struct Sorts {
    /// By a digest of the way to a place, or of a clause's variable: the number of its sort.
    places: FxHashMap<u64, usize>,
    sorts: Vec<Sort>,
    links: Vec<[usize; 2]>,
}

fn digest(what: impl Hash) -> u64 {
    FxBuildHasher.hash_one(what)
}

/// Shows each argument of `term`, and each of theirs, with its place.
fn places(term: &Term, place: u64, visit: &mut dyn FnMut(&Term, u64)) {
    let (items, _) = term.spine();
    let parts = if items.is_empty() { term.arguments().iter().collect() } else { items.clone() };
    for (index, own) in parts.into_iter().enumerate() {
        let inner = digest((place, term.key(), if items.is_empty() { index } else { 0 }));
        visit(own, inner);
        places(own, inner, visit);
    }
}

impl Sorts {
    pub fn new(program: &Program) -> Self {
        let mut all = Self::default();
        for clause in program.clauses() {
            let Some(rule) = Statement::new(clause, program) else {
                all.learn(&clause.head, clause.order, clause.key != *RULE);
                continue;
            };
            for goal in rule.heads.iter().chain(&rule.conditions).chain(&rule.actions) {
                calls(goal, &mut |own, _| {
                    let predicate = own.key().and_then(|own| program.get(own));
                    all.learn(
                        own,
                        clause.order,
                        predicate.is_some_and(|own| !own.is_given || !matches!(own.keeper, Keeper::Clauses)),
                    );
                });
            }
        }
        for (key, (values, _)) in &program.choices {
            let last = key.pattern().arguments()[..key.1 - 1].to_vec();
            values.iter().for_each(|own| {
                all.learn(
                    &Term::with_name(key.0, [&last[..], std::slice::from_ref(own)].concat()),
                    digest(key) as i64,
                    true,
                )
            });
        }
        all.merge();
        all
    }

    fn sort_at(&mut self, place: u64) -> usize {
        *self.places.entry(place).or_insert_with(|| {
            self.sorts.push(Sort::default());
            self.sorts.len() - 1
        })
    }

    /// In a goal that is not a predicate's own, anything may come to stand for anything else.
    fn learn(&mut self, goal: &Term, clause: i64, is_own: bool) {
        let is_sum = ["is", "<", ">", "=<", ">=", "=:=", "=\\="].contains(&goal.parts().0);
        places(goal, 0, &mut |term, place| {
            let sort = self.sort_at(if is_own { place } else { digest((clause, goal)) });
            match term {
                Term::Variable(index) => {
                    let variable = self.sort_at(digest((clause, index)));
                    self.sorts[variable].is_numeric |= is_sum;
                    self.links.extend((!is_sum).then_some([sort, variable]));
                }
                _ if term.as_cell().is_some() || term.as_atom() == Some("[]") => {}
                _ => _ = self.sorts[sort].values.insert(term.map_variables(&mut |_| Term::atom(STAND_INS[0]))),
            }
        });
    }

    fn merge(&mut self) {
        let mut sets = Sets::new(self.sorts.len());
        self.links.drain(..).for_each(|[first, second]| sets.join(first, second));
        for index in 0..self.sorts.len() {
            let (own, root) = (std::mem::take(&mut self.sorts[index]), sets.leader(index));
            self.sorts[root].is_numeric |= own.is_numeric;
            self.sorts[root].values.extend(own.values);
        }
        self.places.values_mut().for_each(|own| *own = sets.leader(*own));
    }

    /// By variable of `goal`, which is canonical.
    pub fn of_variables(&self, goal: &Term) -> Vec<Option<&Sort>> {
        let mut all = vec![None; goal.width() as usize];
        places(goal, 0, &mut |term, place| {
            if let Term::Variable(index) = term {
                all[*index as usize] = all[*index as usize].or(self.places.get(&place).map(|&own| &self.sorts[own]));
            }
        });
        all
    }

    pub fn fits(&self, key: Key, argument: usize, value: &Term) -> bool {
        let sort = self.of_variables(&key.pattern())[argument];
        sort.is_some_and(|own| own.values.contains(value) || (own.is_numeric && value.as_number().is_some()))
    }
}
