//! A goal as the rules spell it becomes a condition for the planner. A variable in it stands for anything that will do.

use indexmap::IndexMap;
use robsim_base::{Diagnostic, suggest};
use robsim_logic::Term;
use robsim_pddl::{Atom, Condition, Typed};

use crate::model::{Model, Things};

type Variables = IndexMap<u32, Typed>;

impl Model {
    /// With no `things`, any name will do.
    pub fn condition(&self, goal: &Term, things: Option<&Things>) -> Result<Condition, Diagnostic> {
        self.scoped(goal, things, &Variables::new())
    }

    /// The variables that first come within `goal` are its own.
    fn scoped(&self, goal: &Term, things: Option<&Things>, outer: &Variables) -> Result<Condition, Diagnostic> {
        let mut all = outer.clone();
        let inner = self.part(goal, things, &mut all)?;
        let own: Vec<Typed> = all.into_values().skip(outer.len()).collect();
        Ok(if own.is_empty() { inner } else { Condition::Exists(own, inner.into()) })
    }

    fn part(&self, goal: &Term, things: Option<&Things>, variables: &mut Variables) -> Result<Condition, Diagnostic> {
        let kind = self.domain.types().find(|own| goal.parts().0 == crate::model::as_predicate(own));
        match (goal.parts(), self.predicate(goal)) {
            ((name @ ("," | ";"), [first, second]), _) => {
                let both = vec![self.part(first, things, variables)?, self.part(second, things, variables)?];
                Ok(if name == "," { Condition::And(both) } else { Condition::Or(both) })
            }
            (("\\+" | "not", [inner]), _) => Ok(Condition::Not(self.scoped(inner, things, variables)?.into())),
            ((_, arguments), Some(predicate)) => {
                let names = arguments.iter().zip(&predicate.parameters).map(|(own, parameter)| match (own, things) {
                    (&Term::Variable(index), _) => Ok(variable(index, &parameter.kinds, variables)),
                    (_, None) => Ok(own.text()),
                    (_, Some(things)) => things.name_of(own).map(Into::into).ok_or_else(|| {
                        let known: Vec<String> = things.terms().map(Term::text).collect();
                        Diagnostic::error(format!("`{own:#}` is of no type that the domain has"))
                            .remedy(suggest(&own.text(), known.iter().map(|own| &**own)))
                    }),
                });
                Ok(Condition::Atom(Atom::new(&predicate.name, names.collect::<Result<Vec<String>, _>>()?)))
            }
            ((_, &[Term::Variable(index)]), None) if kind.is_some() => {
                let kinds: Vec<String> = kind.into_iter().map(Into::into).collect();
                variable(index, &kinds, variables);
                variables[&index].kinds = kinds;
                Ok(Condition::ALWAYS)
            }
            ((name, _), None) => {
                let fault = Diagnostic::error(format!("`{goal:#}` is nothing that the domain can speak of"));
                let known: Vec<String> = self.predicates().map(|own| own.0.to_string()).collect();
                Err(fault.remedy(suggest(name, known.iter().map(|own| &**own))))
            }
        }
    }
}

fn variable(index: u32, kinds: &[String], variables: &mut Variables) -> String {
    variables.entry(index).or_insert_with(|| Typed { name: format!("?v{index}"), kinds: kinds.into() }).name.clone()
}
