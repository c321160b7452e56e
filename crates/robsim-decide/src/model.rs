//! A PDDL domain, tied to the rules. Each of its types, predicates and cost functions is the predicate of that name. One
//! that rules or the world decide is sensed. One that is only facts is believed, and changed by each action that is done.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use robsim_logic::{Engine, Key, Program, Term, World};
use robsim_pddl::{Atom, Condition, Domain, Problem, Signature, State, Typed};

/// Of the facts of one predicate that are asked about, one by one.
const MOST_INSTANCES: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Model {
    pub domain: Domain,
    sensed: BTreeSet<String>,
}

/// What there is, by its name in PDDL, with how the rules spell it.
#[derive(Clone, Debug, Default)]
pub struct Things(IndexMap<String, (Typed, Term)>);

/// PDDL's names have hyphens where Prolog's have underscores.
pub fn as_predicate(name: &str) -> String {
    name.to_lowercase().replace('-', "_")
}

fn key_of(signature: &Signature) -> Key {
    Key::new(&as_predicate(&signature.name), signature.parameters.len())
}

impl Things {
    pub(crate) fn name_of(&self, term: &Term) -> Option<&str> {
        self.0.get_key_value(&term.text().to_lowercase()).map(|own| &**own.0)
    }

    pub(crate) fn terms(&self) -> impl Iterator<Item = &Term> {
        self.0.values().map(|own| &own.1)
    }

    pub(crate) fn term(&self, atom: &Atom) -> Term {
        let argument = |name: &String| self.0.get(name).map_or_else(|| Term::atom(name), |own| own.1.clone());
        Term::new(&as_predicate(&atom.name), atom.arguments.iter().map(argument))
    }

    fn atom(&self, name: &str, arguments: &[Term]) -> Option<Atom> {
        Some(Atom::new(name, arguments.iter().map(|own| self.name_of(own)).collect::<Option<Vec<_>>>()?))
    }
}

impl Model {
    /// Comes when the rules are read, and before they are linked.
    pub fn new(domain: Domain, program: &mut Program) -> Result<Self, Diagnostic> {
        let mut sensed = BTreeSet::new();
        for own in domain.predicates() {
            if program.is_derived(key_of(own)) {
                sensed.insert(own.name.clone());
            } else {
                program.declare(key_of(own)).map_err(|fault| fault.at(&own.location))?;
            }
        }
        if let Some(own) = domain.functions().find(|own| !program.defines(Self::cost_key(own))) {
            let fault = Diagnostic::error(format!("the rules do not define `{}`, for this cost", Self::cost_key(own)));
            return Err(fault.at(&own.location).remedy("its last argument is the value"));
        }
        Ok(Self { domain, sensed })
    }

    fn cost_key(function: &Signature) -> Key {
        Key(key_of(function).0, function.parameters.len() + 1)
    }

    pub(crate) fn is_sensed(&self, atom: &Atom) -> bool {
        self.sensed.contains(&atom.name)
    }

    pub fn things(&self, engine: &mut Engine, world: &dyn World) -> Result<Things, Diagnostic> {
        let mut all = Things(
            self.domain.constants().map(|own| (own.name.clone(), (own.clone(), Term::atom(&own.name)))).collect(),
        );
        let is_untyped = self.domain.actions().flat_map(|own| &own.parameters).any(|own| own.kinds == ["object"]);
        for kind in self.domain.types().filter(|&own| own != "object" || is_untyped) {
            let key = Key::new(&as_predicate(kind), 1);
            let found = if engine.program.defines(key) { engine.instances(&key.pattern(), world)? } else { Vec::new() };
            for term in found.iter().map(|own| &own.arguments()[0]).filter(|own| own.is_ground()) {
                let name = term.text().to_lowercase();
                let kinds =
                    &mut all.0.entry(name.clone()).or_insert((Typed { name, kinds: Vec::new() }, term.clone())).0.kinds;
                kinds.extend((!kinds.iter().any(|own| own == kind)).then(|| kind.into()));
            }
        }
        Ok(all)
    }

    /// Each way to give `parameters` things of their types.
    pub(crate) fn tuples(&self, parameters: &[Typed], things: &Things, most: usize) -> Vec<Vec<Term>> {
        parameters.iter().fold(vec![Vec::new()], |all, parameter| {
            let fitting = || things.0.values().filter(|own| self.domain.admits(parameter, &own.0));
            let longer = all
                .iter()
                .flat_map(|own| fitting().map(move |thing| [&own[..], std::slice::from_ref(&thing.1)].concat()));
            longer.take(most).collect()
        })
    }

    /// The first few calls of each action, to try its steps with.
    pub fn samples(&self, things: &Things) -> Vec<(&robsim_pddl::Action, Vec<Term>)> {
        const MOST: usize = 200;
        let calls = |own: &robsim_pddl::Action| {
            self.tuples(&own.parameters, things, MOST)
                .into_iter()
                .map(|all| Term::new(&as_predicate(&own.name), all))
                .collect()
        };
        self.domain.actions().map(|own| (own, calls(own))).collect()
    }

    fn instances(&self, signature: &Signature, things: &Things) -> Result<Vec<Vec<Term>>, Diagnostic> {
        let all = self.tuples(&signature.parameters, things, MOST_INSTANCES + 1);
        let fault = || {
            Diagnostic::error(format!(
                "`{}` has more than {MOST_INSTANCES} instances to ask the rules about",
                signature.name
            ))
        };
        if all.len() > MOST_INSTANCES { Err(fault().at(&signature.location)) } else { Ok(all) }
    }

    /// A sensed predicate is asked with all its arguments given, so that its rules need find none.
    pub(crate) fn state(&self, things: &Things, engine: &mut Engine, world: &dyn World) -> Result<State, Diagnostic> {
        let mut state = State::new();
        for predicate in self.domain.predicates() {
            let (key, mut facts) = (key_of(predicate), Vec::new());
            if self.sensed.contains(&predicate.name) {
                for fact in self.instances(predicate, things)?.into_iter().map(|own| Term::with_name(key.0, own)) {
                    facts.extend(engine.holds(&fact, world)?.then_some(fact));
                }
            } else {
                facts = engine.instances(&key.pattern(), world)?;
            }
            state.extend(facts.iter().filter_map(|own| things.atom(&predicate.name, own.arguments())));
        }
        Ok(state)
    }

    pub(crate) fn costs(
        &self,
        things: &Things,
        engine: &mut Engine,
        world: &dyn World,
    ) -> Result<BTreeMap<Atom, f64>, Diagnostic> {
        let mut all = BTreeMap::new();
        for function in self.domain.functions() {
            for arguments in self.instances(function, things)? {
                let goal = Term::with_name(key_of(function).0, arguments.iter().cloned().chain([Term::Variable(0)]));
                let value = engine.answers(&goal, 1, world)?.values.pop().and_then(|own| own[0].as_number());
                all.extend(things.atom(&function.name, &arguments).zip(value));
            }
        }
        Ok(all)
    }

    pub(crate) fn problem(
        &self,
        things: &Things,
        state: State,
        costs: BTreeMap<Atom, f64>,
        goal: Condition,
    ) -> Result<Problem, Diagnostic> {
        let objects = things
            .0
            .values()
            .map(|own| own.0.clone())
            .filter(|own| self.domain.constants().all(|known| known.name != own.name));
        Problem::new(&self.domain, objects, state, costs, goal)
    }

    /// `term` as the call of an action, if it is one.
    pub(crate) fn call(&self, term: &Term, things: &Things) -> Option<Atom> {
        let is_it =
            |own: &&robsim_pddl::Action| Some(Key::new(&as_predicate(&own.name), own.parameters.len())) == term.key();
        things.atom(&self.domain.actions().find(is_it)?.name, term.arguments())
    }

    pub(crate) fn predicate(&self, term: &Term) -> Option<&Signature> {
        self.domain.predicates().find(|own| Some(key_of(own)) == term.key())
    }

    /// Each with whether it is sensed.
    pub fn predicates(&self) -> impl Iterator<Item = (Key, bool)> {
        self.domain.predicates().map(|own| (key_of(own), self.sensed.contains(&own.name)))
    }
}
