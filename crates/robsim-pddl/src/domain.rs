//! What can be said and done: types, constants, predicates, cost functions and actions.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use robsim_base::Location;

use crate::{Atom, Condition, Typed};

/// The type that every object has.
pub(crate) const OBJECT: &str = "object";
pub(crate) const TOTAL_COST: &str = "total-cost";
/// The most that one term of an action's cost may be, so that sums stay exact as whole numbers.
pub(crate) const DEAREST: f64 = 1e9;

/// Cheap to clone.
#[derive(Clone, Debug)]
pub struct Domain(pub(crate) Arc<Declarations>);

#[derive(Debug, Default)]
pub(crate) struct Declarations {
    pub name: String,
    /// Each type with all that it is: itself, and those above it.
    pub types: IndexMap<String, BTreeSet<String>>,
    pub constants: IndexMap<String, Typed>,
    pub predicates: IndexMap<String, Signature>,
    /// Without `total-cost`.
    pub functions: IndexMap<String, Signature>,
    pub actions: IndexMap<String, Action>,
    /// The predicates that some effect names.
    pub changed: BTreeSet<String>,
}

/// Of a predicate or a cost function.
#[derive(Clone, Debug)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Typed>,
    pub location: Location,
}

#[derive(Clone, Debug)]
pub struct Action {
    pub name: String,
    pub parameters: Vec<Typed>,
    pub location: Location,
    pub precondition: Condition,
    /// The first has no variables and no conditions.
    pub(crate) effects: Vec<Effect>,
    /// Their sum is what it adds to `total-cost`.
    pub(crate) costs: Vec<Cost>,
}

/// What changes for each binding of `variables` under which all `conditions` hold.
#[derive(Clone, Debug, Default)]
pub(crate) struct Effect {
    pub variables: Vec<Typed>,
    /// Shared with the effects that were written inside this one.
    pub conditions: Vec<Arc<Condition>>,
    pub added: Vec<Atom>,
    pub deleted: Vec<Atom>,
}

#[derive(Clone, Debug)]
pub(crate) enum Cost {
    Number(f64),
    Function(Atom),
}

impl Declarations {
    pub fn is_a(&self, kind: &str, other: &str) -> bool {
        self.types.get(kind).is_some_and(|all| all.contains(other))
    }

    pub fn admits(&self, kinds: &[String], object: &Typed) -> bool {
        object.kinds.iter().any(|own| kinds.iter().any(|wanted| self.is_a(own, wanted)))
    }
}

impl Domain {
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// With `object`.
    pub fn types(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.types.keys().map(String::as_str)
    }

    /// Whether `kind` is `other`, or lies below it.
    pub fn is_a(&self, kind: &str, other: &str) -> bool {
        self.0.is_a(kind, other)
    }

    /// Whether `object` may stand for `parameter`.
    pub fn admits(&self, parameter: &Typed, object: &Typed) -> bool {
        self.0.admits(&parameter.kinds, object)
    }

    pub fn constants(&self) -> impl Iterator<Item = &Typed> + Clone {
        self.0.constants.values()
    }

    pub fn predicates(&self) -> impl Iterator<Item = &Signature> + Clone {
        self.0.predicates.values()
    }

    pub fn predicate(&self, name: &str) -> Option<&Signature> {
        self.0.predicates.get(name)
    }

    /// The cost functions, without `total-cost`.
    pub fn functions(&self) -> impl Iterator<Item = &Signature> + Clone {
        self.0.functions.values()
    }

    pub fn actions(&self) -> impl Iterator<Item = &Action> + Clone {
        self.0.actions.values()
    }

    pub fn action(&self, name: &str) -> Option<&Action> {
        self.0.actions.get(name)
    }

    /// Whether any action adds or deletes a fact of `predicate`.
    pub fn changes(&self, predicate: &str) -> bool {
        self.0.changed.contains(predicate)
    }

    /// Whether any action adds to `total-cost`.
    pub fn has_costs(&self) -> bool {
        self.actions().any(|action| !action.costs.is_empty())
    }
}
