//! What there is, how things stand, and what is wanted.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use robsim_base::Diagnostic;

use crate::read::names::{check_arity, check_cost, declare_object, look_up};
use crate::{Atom, Condition, Domain, Signature, State, Typed};

/// It holds its domain, and every name in it is declared.
#[derive(Clone, Debug)]
pub struct Problem {
    pub(crate) domain: Domain,
    /// The domain's constants come first.
    pub(crate) objects: IndexMap<String, Typed>,
    pub(crate) state: State,
    pub(crate) values: BTreeMap<Atom, f64>,
    pub(crate) goal: Condition,
    /// If not, each action costs 1.
    pub(crate) has_costs: bool,
}

impl Problem {
    /// `values` are those of the cost functions. Costs count if the domain has any.
    pub fn new(
        domain: &Domain,
        objects: impl IntoIterator<Item = Typed>,
        state: State,
        values: BTreeMap<Atom, f64>,
        goal: Condition,
    ) -> Result<Self, Diagnostic> {
        let mut all = domain.0.constants.clone();
        objects.into_iter().try_for_each(|object| declare_object(&domain.0, &mut all, object))?;
        let problem = Self { domain: domain.clone(), objects: all, state, values, goal, has_costs: domain.has_costs() };
        for fact in &problem.state {
            problem.check_atom(fact, look_up("predicate", &fact.name, &domain.0.predicates)?, &[])?;
        }
        for (call, &value) in &problem.values {
            problem.check_atom(call, look_up("function", &call.name, &domain.0.functions)?, &[])?;
            check_cost(value)?;
        }
        problem.check_condition(&problem.goal, &[])?;
        Ok(problem)
    }

    pub fn domain(&self) -> &Domain {
        &self.domain
    }

    /// With the domain's constants.
    pub fn objects(&self) -> impl Iterator<Item = &Typed> + Clone {
        self.objects.values()
    }

    /// At the start.
    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn goal(&self) -> &Condition {
        &self.goal
    }

    /// If not, each action costs 1.
    pub fn has_costs(&self) -> bool {
        self.has_costs
    }

    fn check_term(&self, term: &str, variables: &[Typed]) -> Result<(), Diagnostic> {
        if variables.iter().any(|own| own.name == term) {
            Ok(())
        } else {
            look_up("object", term, &self.objects).map(drop)
        }
    }

    fn check_atom(&self, atom: &Atom, signature: &Signature, variables: &[Typed]) -> Result<(), Diagnostic> {
        check_arity(signature, atom.arguments.len())?;
        atom.arguments.iter().try_for_each(|term| self.check_term(term, variables))
    }

    fn check_condition(&self, condition: &Condition, variables: &[Typed]) -> Result<(), Diagnostic> {
        let check = |part| self.check_condition(part, variables);
        match condition {
            Condition::Atom(atom) => {
                self.check_atom(atom, look_up("predicate", &atom.name, &self.domain.0.predicates)?, variables)
            }
            Condition::Equal(left, right) => self.check_term(left, variables).and(self.check_term(right, variables)),
            Condition::Not(inner) => check(inner),
            Condition::And(parts) | Condition::Or(parts) => parts.iter().try_for_each(check),
            Condition::Imply(given, then) => check(given).and(check(then)),
            Condition::Forall(more, body) | Condition::Exists(more, body) => {
                for kind in more.iter().flat_map(|own| &own.kinds) {
                    look_up("type", kind, &self.domain.0.types)?;
                }
                self.check_condition(body, &[variables, more].concat())
            }
        }
    }
}
