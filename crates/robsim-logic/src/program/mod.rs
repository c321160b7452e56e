//! All that is known: the predicates, and who keeps each. A forward rule is a fact of `forward_rule/5`.

mod consult;
mod store;

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use robsim_base::{Diagnostic, Faults, Location, Source, nearest};
use rustc_hash::FxBuildHasher;

use crate::machine::is_built_in;
use crate::statement::{Statement, calls};
use crate::{Key, Term};
pub(crate) use store::{Birth, Clause, Predicate, Probe};

/// Gives the instances of a goal that hold.
pub type Function = Arc<dyn Fn(&Term) -> Result<Vec<Term>, Diagnostic> + Send + Sync>;

/// Where a predicate's answers come from.
#[derive(Clone, Default)]
pub enum Keeper {
    #[default]
    Clauses,
    Function(Function),
    /// The [`World`](crate::World) that a query is asked in.
    World,
    /// It always holds, and is handed to the caller to do.
    Deed,
}

#[derive(Debug)]
pub(crate) struct Origin {
    pub location: Location,
    pub names: Vec<String>,
}

#[derive(Clone, Debug)]
pub(crate) struct Change {
    pub clause: Arc<Clause>,
    pub is_added: bool,
    pub version: u64,
}

#[derive(Clone, Default)]
pub struct Program {
    predicates: IndexMap<Key, Predicate, FxBuildHasher>,
    origins: Vec<Arc<Origin>>,
    /// It grows by one with each change.
    pub(crate) version: u64,
    /// Those that the forward rules have yet to hear of.
    pub(crate) changes: VecDeque<Change>,
    /// Each predicate whose last argument takes exactly one of some values, and where that is said.
    pub(crate) choices: IndexMap<Key, (Vec<Term>, Location)>,
    /// The rule sets that are off until a rule enables them.
    dormant: Vec<Term>,
}

pub(crate) static RULE: LazyLock<Key> = LazyLock::new(|| Key::new("forward_rule", 5));

static LIBRARY: LazyLock<Program> = LazyLock::new(|| {
    let mut program = Program::default();
    for own in crate::syntax::read_all(&Source::new("library", include_str!("library.pl")), &Faults::default()) {
        _ = program.add(&own.term, Birth::Library, true);
    }
    program.predicates.values_mut().for_each(|own| own.is_given = true);
    for key in [*RULE, Key::new("enabled", 1), Key::new("disabled", 1)] {
        program.predicates.entry(key).or_default();
    }
    Program { changes: VecDeque::new(), ..program }
});

impl Program {
    /// With only the library.
    pub fn new() -> Self {
        LIBRARY.clone()
    }

    /// Has `keeper` answer for a predicate, unless clauses are written for it later.
    pub fn provide(&mut self, key: Key, keeper: Keeper) -> Result<(), Diagnostic> {
        if self.own(key)?.clauses().next().is_some() {
            return Err(Diagnostic::error(format!("`{key}` has clauses already")));
        }
        let predicate = self.own(key)?;
        (predicate.keeper, predicate.is_given) = (keeper, true);
        self.note_renewal(key);
        Ok(())
    }

    /// Says that facts of it may come and go.
    pub fn declare(&mut self, key: Key) -> Result<(), Diagnostic> {
        self.own(key).map(|own| own.is_dynamic = true)
    }

    /// Whether rules or a keeper say when it holds, and not facts alone.
    pub fn is_derived(&self, key: Key) -> bool {
        let concludes = |own: Statement| own.is_forward() && own.heads.iter().any(|own| own.key() == Some(key));
        let is_own = |own: &Predicate| !own.is_given || !matches!(own.keeper, Keeper::Clauses);
        self.get(key).is_some_and(|own| is_own(own) && !own.is_plain()) || self.statements().any(concludes)
    }

    /// Those that are not the library's.
    pub fn keys(&self) -> impl Iterator<Item = Key> {
        let is_library = |own: &Predicate| own.is_given && matches!(own.keeper, Keeper::Clauses);
        self.predicates.iter().filter(move |own| !is_library(own.1)).map(|own| *own.0)
    }

    /// Whether `fact` is of a predicate of the user's own.
    pub fn stores(&self, fact: &Term) -> bool {
        fact.key().and_then(|own| self.get(own)).is_some_and(|own| !own.is_given)
    }

    /// Whether the world answers it or does it.
    pub fn is_outward(&self, key: Key) -> bool {
        self.get(key).is_some_and(|own| matches!(own.keeper, Keeper::World | Keeper::Deed))
    }

    pub fn defines(&self, key: Key) -> bool {
        self.keys().any(|own| own == key)
    }

    /// Each goal of the rules that the world answers, that is a deed, or that is `wanted`, with where it is written.
    pub fn outward_goals(&self, wanted: Key) -> Vec<(Term, Location)> {
        let is_outward = |key| key == wanted || self.is_outward(key);
        let mut all = Vec::new();
        for (origin, rule) in self.statements().filter_map(|own| Some((self.origin(own.clause.birth)?, own))) {
            for goal in rule.heads.iter().chain(&rule.conditions).chain(&rule.actions) {
                calls(goal, &mut |own, _| {
                    all.extend(own.key().is_some_and(is_outward).then(|| (own.clone(), origin.location.clone())))
                });
            }
        }
        all
    }

    pub(crate) fn get(&self, key: Key) -> Option<&Predicate> {
        self.predicates.get(&key)
    }

    pub(crate) fn get_mut(&mut self, key: Key) -> Option<&mut Predicate> {
        self.predicates.get_mut(&key)
    }

    /// Those that the user has written or asserted, and those that rules have concluded.
    pub(crate) fn clauses(&self) -> impl Iterator<Item = &Arc<Clause>> {
        self.predicates.values().filter(|own| !own.is_given).flat_map(Predicate::clauses)
    }

    /// Each forward rule, and each clause with a body.
    pub(crate) fn statements(&self) -> impl Iterator<Item = Statement> {
        let general = self.predicates.iter().filter(|own| !own.1.is_given && (!own.1.is_plain() || *own.0 == *RULE));
        general.flat_map(|own| own.1.clauses()).filter_map(|own| Statement::new(own, self))
    }

    pub(crate) fn origin(&self, birth: Birth) -> Option<&Arc<Origin>> {
        if let Birth::Written(index) = birth { self.origins.get(index as usize) } else { None }
    }

    pub(crate) fn is_dormant(&self, set: &Term) -> bool {
        self.dormant.contains(set)
    }

    /// The predicate as the user's own, which it becomes if it was not.
    pub(crate) fn own(&mut self, key: Key) -> Result<&mut Predicate, Diagnostic> {
        match self.get(key).map(|own| own.is_given) {
            None if is_built_in(key) => {
                return Err(Diagnostic::error(format!("`{key}` is built in, so it cannot be defined")).remedy(
                    if key.0 == "," { "each fact ends with a full stop, not a comma" } else { "choose another name" },
                ));
            }
            Some(true) => {
                self.predicates.insert(key, Predicate::default());
                self.note_renewal(key);
            }
            _ => {}
        }
        Ok(self.predicates.entry(key).or_default())
    }

    /// Any answer of the predicate may have changed.
    fn note_renewal(&mut self, key: Key) {
        let (head, body) = (key.pattern(), Some(Term::atom("true")));
        self.note(Arc::new(Clause { key, head, body, width: key.1 as u32, order: 0, birth: Birth::Library }), true);
    }

    fn note(&mut self, clause: Arc<Clause>, is_added: bool) {
        self.version += 1;
        self.changes.push_back(Change { clause, is_added, version: self.version });
    }

    /// A fact, a clause or a forward rule.
    pub(crate) fn add(&mut self, term: &Term, birth: Birth, is_last: bool) -> Result<Arc<Clause>, Diagnostic> {
        let (head, body) = match term.parts() {
            (":-", [head, body]) => (head.clone(), Some(body.clone()).filter(|own| own.as_atom() != Some("true"))),
            ("@" | "pragma" | "==>", [_, _]) => (consult::rule_as_fact(term, &Term::atom("main"))?, None),
            _ => (term.clone(), None),
        };
        let key =
            head.key().ok_or_else(|| Diagnostic::error(format!("`{head:#}` cannot be a fact, or a rule's head")))?;
        let order = (self.version as i64 + 1) * if is_last { 1 } else { -1 };
        let width = head.width().max(body.as_ref().map_or(0, Term::width));
        let clause = Arc::new(Clause { key, head, body, width, order, birth });
        if key == *RULE {
            let rule = Statement::new(&clause, self).ok_or_else(|| {
                Diagnostic::error("a `forward_rule` has a name, a set, a whole number, conditions and conclusions")
            })?;
            rule.heads.iter().filter_map(Term::key).try_for_each(|own| self.own(own).map(drop))?;
        }
        self.insert(&clause).map(|()| clause)
    }

    /// In its own place among the others.
    pub(crate) fn insert(&mut self, clause: &Arc<Clause>) -> Result<(), Diagnostic> {
        self.own(clause.key)?.insert(clause);
        self.note(clause.clone(), true);
        Ok(())
    }

    /// It says whether the clause was there.
    pub(crate) fn remove(&mut self, clause: &Arc<Clause>) -> bool {
        let was_there = self.get_mut(clause.key).is_some_and(|own| own.remove(clause));
        if was_there {
            self.note(clause.clone(), false);
        }
        was_there
    }

    /// The stored facts that equal `fact`.
    pub(crate) fn copies(&mut self, fact: &Term) -> Vec<Arc<Clause>> {
        let predicate = fact.key().and_then(|own| self.get_mut(own));
        let mut all = predicate.map(|own| own.candidates(Probe::of_call(fact.arguments().iter()))).unwrap_or_default();
        all.retain(|own| own.is_plain() && own.head == *fact);
        all
    }

    /// What to do about a predicate that nothing defines.
    pub(crate) fn remedy_for(&self, key: Key) -> String {
        let defined = || {
            self.predicates
                .keys()
                .copied()
                .chain(crate::machine::built_in_keys())
                .filter(|own| *own != key && !own.0.starts_with('$'))
        };
        let near = nearest(&key.0, defined().map(|own| own.0.as_str()));
        let same = defined().filter(|own| near == Some(own.0.as_str())).min_by_key(|own| own.1.abs_diff(key.1));
        let declare = format!("if its facts come later, write `:- dynamic {key}.`");
        same.map_or(declare.clone(), |own| format!("did you mean `{own}`? Or {declare}"))
    }
}
