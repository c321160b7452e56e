//! Conditions and effects, with each name checked against what is declared.

use std::sync::Arc;

use indexmap::IndexMap;
use robsim_base::display::names;
use robsim_base::{Diagnostic, Faults, limits, suggest};

use super::Read;
use super::names::{check_arity, check_cost, look_up, variables};
use super::tree::Node;
use crate::domain::{Cost, Declarations, Effect, TOTAL_COST};
use crate::{Atom, Condition, Signature, Typed};

/// The names that a formula may use.
pub struct Scope<'a> {
    domain: &'a Declarations,
    objects: &'a IndexMap<String, Typed>,
    faults: &'a Faults,
    /// Each as it is written and as it is kept, the innermost last.
    variables: Vec<(String, Typed)>,
}

/// An action's effects, with their nesting undone.
pub struct Changes {
    pub effects: Vec<Effect>,
    pub costs: Vec<Cost>,
}

impl<'a> Scope<'a> {
    pub fn new(domain: &'a Declarations, objects: &'a IndexMap<String, Typed>, faults: &'a Faults) -> Self {
        Self { domain, objects, faults, variables: Vec::new() }
    }

    /// Brings the variables of `list` into scope.
    pub fn declare(&mut self, list: &Node) -> Read<Vec<Typed>> {
        let outer = self.variables.len();
        for mut variable in variables(self.domain, list.list("a list of variables")?)? {
            let written = variable.name.clone();
            if self.variables[outer..].iter().any(|own| own.0 == written) {
                return Err(list.fault(format!("`{written}` is declared twice")).remedy("rename one"));
            }
            if self.variables.len() == limits::PDDL_NESTING {
                return Err(
                    list.fault(format!("there are more variables here than the limit of {}", limits::PDDL_NESTING))
                );
            }
            // With the nesting undone, a variable that hides another would capture the other's uses.
            while self.variables.iter().any(|own| own.1.name == variable.name) {
                variable.name.push('\'');
            }
            self.variables.push((written, variable));
        }
        Ok(self.variables[outer..].iter().map(|own| own.1.clone()).collect())
    }

    fn within<T>(&mut self, list: &Node, read: impl FnOnce(&mut Self, Vec<Typed>) -> Read<T>) -> Read<T> {
        let outer = self.variables.len();
        let result = self.declare(list).and_then(|variables| read(self, variables));
        self.variables.truncate(outer);
        result
    }

    fn term(&self, node: &Node) -> Read<&Typed> {
        if node.head().is_some_and(|head| self.domain.functions.contains_key(head) || head == TOTAL_COST) {
            return Err(node.unsupported("numeric fluents"));
        }
        let word = node.word("an object or a variable")?;
        if let Some((_, variable)) = self.variables.iter().rfind(|own| own.0 == word) {
            return Ok(variable);
        }
        let written = self.variables.iter().map(|own| own.0.as_str());
        if word.starts_with('?') {
            let remedy = match self.variables.is_empty() {
                true => "declare it in `:parameters`, `forall` or `exists`".into(),
                false => suggest(word, written),
            };
            return Err(node.fault(format!("the variable `{word}` is not declared")).remedy(remedy));
        }
        node.blame(look_up("object", word, self.objects)).map_err(|fault| {
            match written.clone().any(|own| &own[1..] == word) {
                true => fault.remedy(format!("did you mean `?{word}`?")),
                false => fault,
            }
        })
    }

    fn atom(&self, node: &Node, what: &str, known: &IndexMap<String, Signature>) -> Read<Atom> {
        let Some(first) = node.list(&format!("a {what} with its arguments"))?.first() else {
            return Err(node.fault(format!("expected a {what} in these brackets")));
        };
        let signature = first.blame(look_up(what, first.word(&format!("a {what}"))?, known))?;
        node.blame(check_arity(signature, node.rest().len()))?;
        let argument = |(node, parameter): (&Node, &Typed)| {
            let term = self.term(node)?;
            // A variable of a wider type may still stand for an object that fits.
            let may_fit = term.name.starts_with('?') && self.domain.admits(&term.kinds, parameter);
            if !may_fit && !self.domain.admits(&parameter.kinds, term) {
                let cause = format!("`{}` takes {} here, not `{term}`", signature.name, names(&parameter.kinds));
                self.faults
                    .push(Diagnostic::warning(cause).at(&node.location()).remedy("check the order of the arguments"));
            }
            Ok(term.name.clone())
        };
        let arguments = node.rest().iter().zip(&signature.parameters).map(argument).collect::<Read<_>>()?;
        Ok(Atom { name: signature.name.clone(), arguments })
    }

    pub fn fact(&self, node: &Node) -> Read<Atom> {
        match node.head().filter(|head| !self.domain.predicates.contains_key(*head)) {
            Some("<" | ">" | "<=" | ">=" | "increase" | "decrease" | "assign" | "scale-up" | "scale-down") => {
                Err(node.unsupported("numeric fluents"))
            }
            Some("preference") => Err(node.unsupported("preferences")),
            Some("always" | "sometime" | "within" | "at-most-once" | "sometime-after" | "sometime-before") => {
                Err(node.unsupported("constraints"))
            }
            Some("oneof" | "unknown" | "probabilistic") => Err(node.unsupported("uncertain facts and effects")),
            Some(head @ ("and" | "or" | "not" | "imply" | "forall" | "exists" | "when" | "=")) => {
                Err(node.fault(format!("`{head}` cannot be used here")).remedy("write a predicate with its arguments"))
            }
            _ => self.atom(node, "predicate", &self.domain.predicates),
        }
    }

    pub fn function(&self, node: &Node) -> Read<Atom> {
        match node.head() {
            Some("+" | "-" | "*" | "/" | TOTAL_COST) => Err(node.unsupported("numeric expressions")),
            _ => self.atom(node, "function", &self.domain.functions),
        }
    }

    pub fn condition(&mut self, node: &Node) -> Read<Condition> {
        if node.list("a condition")?.is_empty() {
            return Ok(Condition::ALWAYS);
        }
        let mut all = || node.rest().iter().map(|part| self.condition(part)).collect::<Read<_>>();
        Ok(match node.head() {
            Some("and") => Condition::And(all()?),
            Some("or") => Condition::Or(all()?),
            Some("not") => Condition::Not(self.condition(&node.parts::<1>("(not CONDITION)")?[0])?.into()),
            Some("imply") => {
                let [given, then] = node.parts("(imply CONDITION CONDITION)")?;
                Condition::Imply(self.condition(given)?.into(), self.condition(then)?.into())
            }
            Some(head @ ("forall" | "exists")) => {
                let [list, body] = node.parts(&format!("({head} (VARIABLES) CONDITION)"))?;
                let quantify = if head == "forall" { Condition::Forall } else { Condition::Exists };
                self.within(list, |scope, variables| Ok(quantify(variables, scope.condition(body)?.into())))?
            }
            Some("=") => {
                let [left, right] = node.parts("(= ?a ?b)")?;
                if left.as_word().and(right.as_word()).is_none() {
                    return Err(node.unsupported("numeric fluents"));
                }
                Condition::Equal(self.term(left)?.name.clone(), self.term(right)?.name.clone())
            }
            _ => Condition::Atom(self.fact(node)?),
        })
    }

    /// Adds what `node` says to the effect numbered `into`, or to new ones within that.
    pub fn effect(&mut self, node: &Node, into: usize, changes: &mut Changes) -> Read<()> {
        if node.list("an effect")?.is_empty() {
            return Ok(());
        }
        match node.head() {
            Some("and") => node.rest().iter().try_for_each(|part| self.effect(part, into, changes))?,
            Some("not") => changes.effects[into].deleted.push(self.fact(&node.parts::<1>("(not FACT)")?[0])?),
            Some("forall") => {
                let [list, body] = node.parts("(forall (VARIABLES) EFFECT)")?;
                self.within(list, |scope, variables| scope.effect(body, changes.nest(into, variables, None), changes))?;
            }
            Some("when") => {
                let [condition, body] = node.parts("(when CONDITION EFFECT)")?;
                let inner = changes.nest(into, Vec::new(), Some(self.condition(condition)?));
                self.effect(body, inner, changes)?;
            }
            Some("increase") if node.rest().first().and_then(Node::head) == Some(TOTAL_COST) => {
                let [_, amount] = node.parts("(increase (total-cost) AMOUNT)")?;
                if into != 0 {
                    return Err(node.unsupported("costs within `when` or `forall`"));
                }
                changes.costs.push(match amount.as_word() {
                    Some(_) => Cost::Number(cost(amount)?),
                    None => Cost::Function(self.function(amount)?),
                });
            }
            _ => changes.effects[into].added.push(self.fact(node)?),
        }
        Ok(())
    }
}

impl Changes {
    /// Starts an effect within the one numbered `outer`, and gives its number.
    fn nest(&mut self, outer: usize, variables: Vec<Typed>, condition: Option<Condition>) -> usize {
        let outer = &self.effects[outer];
        self.effects.push(Effect {
            variables: outer.variables.iter().cloned().chain(variables).collect(),
            conditions: outer.conditions.iter().cloned().chain(condition.map(Arc::new)).collect(),
            ..Effect::default()
        });
        self.effects.len() - 1
    }
}

pub fn cost(node: &Node) -> Read<f64> {
    let word = node.word("a number")?;
    let refuse = |_| node.fault(format!("expected a number, not `{word}`")).remedy("write it like `2` or `0.5`");
    node.blame(check_cost(word.parse().map_err(refuse)?))
}
