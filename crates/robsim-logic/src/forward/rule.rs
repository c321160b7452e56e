//! A forward rule, cut into the parts that are matched one after another, and where it stands among the others.

use std::sync::Arc;

use indexmap::IndexSet;
use petgraph::Graph;
use robsim_base::Diagnostic;
use rustc_hash::FxHashMap;

use crate::machine::is_built_in;
use crate::program::{Keeper, Program};
use crate::statement::{Call, Statement, calls};
use crate::{Key, Term};

/// One call of a stored predicate, or a run of other conditions.
#[derive(Clone)]
pub(super) struct Segment {
    pub goal: Term,
    /// By variable: whether anything after it needs the value. A reading that is only compared is forgotten at once, so
    /// that a change in it which decides nothing goes no further.
    pub is_needed: Vec<bool>,
}

#[derive(Clone)]
pub(super) struct Rule {
    pub statement: Arc<Statement>,
    pub name: Arc<str>,
    pub segments: Arc<[Segment]>,
    pub asserts: bool,
}

impl Rule {
    pub fn new(statement: Statement, program: &mut Program) -> Result<Self, Diagnostic> {
        let mut asserts = false;
        statement.actions.iter().for_each(|own| calls(own, &mut |_, call| asserts |= call == Call::Asserts));
        for key in statement.asked() {
            if program.get(key).is_none() && !is_built_in(key) {
                program.declare(key)?;
            }
        }
        let is_stored = |own: &Term| {
            own.key()
                .and_then(|own| program.get(own))
                .is_some_and(|own| !own.is_given && matches!(own.keeper, Keeper::Clauses))
        };
        let conditions = statement.body().conjuncts();
        let mut is_needed = vec![false; statement.clause.width as usize];
        let need =
            |term: &Term, all: &mut [bool]| term.variables().into_iter().for_each(|own| all[own as usize] = true);
        statement.heads.iter().chain(&statement.actions).for_each(|own| need(own, &mut is_needed));
        let runs = conditions.chunk_by(|first, second| !is_stored(first) && !is_stored(second));
        let mut segments = Vec::new();
        for goal in runs.rev().map(|own| Term::all_of(own.to_vec())) {
            segments.insert(0, Segment { goal, is_needed: is_needed.clone() });
            need(&segments[0].goal, &mut is_needed);
        }
        Ok(Self { name: statement.name().into(), statement: statement.into(), segments: segments.into(), asserts })
    }

    pub fn nothing_known(&self) -> Term {
        Key::new("values", self.statement.clause.width as usize).pattern()
    }
}

/// Each predicate's rank: it is above all that it depends on, and shared by those that depend on each other.
/// With whether it may depend on itself.
pub(super) struct Strata(FxHashMap<Key, (usize, bool)>);

impl Strata {
    pub fn new(program: &Program) -> Self {
        let (mut keys, mut edges) = (IndexSet::new(), Vec::new());
        for statement in program.statements() {
            let asked = statement.asked();
            for head in statement.heads.iter().filter_map(Term::key) {
                edges
                    .extend(asked.iter().map(|&own| (keys.insert_full(head).0 as u32, keys.insert_full(own).0 as u32)));
            }
        }
        let graph = Graph::<(), ()>::from_edges(edges);
        let mut all = FxHashMap::default();
        for (rank, circle) in petgraph::algo::kosaraju_scc(&graph).into_iter().enumerate() {
            let is_circular = circle.len() > 1 || graph.contains_edge(circle[0], circle[0]);
            all.extend(circle.iter().map(|own| (keys[own.index()], (rank, is_circular))));
        }
        Self(all)
    }

    fn of_key(&self, key: Key) -> Option<usize> {
        self.0.get(&key).map(|own| own.0)
    }

    fn of_heads(&self, rule: &Rule) -> impl Iterator<Item = usize> {
        rule.statement.heads.iter().filter_map(|own| self.of_key(own.key()?))
    }

    pub fn of_rule(&self, rule: &Rule) -> usize {
        self.of_heads(rule).min().unwrap_or(0)
    }

    /// Whether facts of `key` may follow from what `rule` concludes, and it from them.
    pub fn is_in_circle(&self, rule: &Rule, key: Key) -> bool {
        self.of_key(key).is_some_and(|rank| self.of_heads(rule).any(|own| own == rank))
    }

    /// Whether any of its conclusions may come to support itself.
    pub fn is_circular(&self, rule: &Rule) -> bool {
        rule.statement.heads.iter().filter_map(|own| self.0.get(&own.key()?)).any(|own| own.1)
    }
}
