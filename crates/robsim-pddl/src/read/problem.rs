//! A problem's sections, in whatever order they are written.

use std::collections::BTreeMap;

use robsim_base::{Diagnostic, Faults, Source};

use super::formulas::{Scope, cost};
use super::names::declare_objects;
use super::tree::{Node, parse};
use super::{Definition, Read, each};
use crate::domain::TOTAL_COST;
use crate::{Atom, Condition, Domain, Problem, State};

const SECTIONS: [&str; 6] = [":domain", ":requirements", ":objects", ":init", ":goal", ":metric"];

impl Problem {
    pub fn read(domain: &Domain, source: &Source, faults: &Faults) -> Option<Self> {
        let forms = faults.take(parse(source))?;
        let definition = faults.take(Definition::of("problem", source, &forms))?;
        faults.unless_any(|| {
            definition.check_sections(&SECTIONS, faults);
            for name in definition.items(":domain").filter(|name| name.as_word() != Some(domain.name())) {
                let cause = format!("this problem is for another domain than `{}`", domain.name());
                faults.push(
                    Diagnostic::warning(cause).at(&name.location()).remedy("check that the files belong together"),
                );
            }
            let mut objects = domain.0.constants.clone();
            faults.unless_any(|| {
                definition.sections(":objects").for_each(|own| declare_objects(&domain.0, &mut objects, own, faults));
                Some(())
            })?;
            let mut scope = Scope::new(&domain.0, &objects, faults);
            let (state, values) = start(&definition, &scope, faults);
            let has_costs = has_metric(&definition, domain, faults);
            let goal = faults.take(goal(&definition, &mut scope))?;
            Some(Self { domain: domain.clone(), objects, state, values, goal, has_costs })
        })
    }
}

fn start(definition: &Definition, scope: &Scope, faults: &Faults) -> (State, BTreeMap<Atom, f64>) {
    let (mut state, mut values, mut denied) = (State::new(), BTreeMap::new(), Vec::new());
    each(definition.items(":init"), faults, |node| {
        match (node.head(), node.rest()) {
            (Some("at"), [_, fact]) if fact.as_word().is_none() => {
                return Err(node.unsupported("timed initial literals"));
            }
            (Some("not"), [fact]) => denied.push((node, scope.fact(fact)?)),
            (Some("="), [function, value]) if function.head() == Some(TOTAL_COST) => {
                if cost(value)? != 0.0 {
                    return Err(value.fault("`total-cost` must start at 0"));
                }
            }
            (Some("="), _) => {
                let [function, value] = node.parts("(= (FUNCTION ARGUMENTS) NUMBER)")?;
                let (function, value) = (scope.function(function)?, cost(value)?);
                if values.insert(function.clone(), value).is_some_and(|before| before != value) {
                    return Err(node.fault(format!("`{function}` has two values")).remedy("remove one"));
                }
            }
            _ => _ = state.insert(scope.fact(node)?),
        }
        Ok(())
    });
    each(denied, faults, |(node, fact)| match state.contains(&fact) {
        true => Err(node.fault(format!("`{fact}` is said both to hold and not to")).remedy("remove one")),
        false => Ok(()),
    });
    (state, values)
}

fn has_metric(definition: &Definition, domain: &Domain, faults: &Faults) -> bool {
    each(definition.sections(":metric"), faults, |node| match node.rest() {
        [way, what] if way.as_word() == Some("minimize") && what.head().or(what.as_word()) == Some(TOTAL_COST) => {
            Ok(())
        }
        _ => Err(node
            .unsupported("other metrics than the least total cost")
            .remedy("write `(:metric minimize (total-cost))`")),
    });
    let has_metric = definition.sections(":metric").next().is_some();
    if domain.has_costs() && !has_metric {
        let doubt = Diagnostic::warning("the actions' costs are not used, as the problem has no metric");
        faults.push(doubt.at(&definition.header.location()).remedy("add `(:metric minimize (total-cost))`"));
    }
    has_metric
}

fn goal(definition: &Definition, scope: &mut Scope) -> Read<Condition> {
    match definition.sections(":goal").collect::<Vec<&Node>>()[..] {
        [] => Err(definition.header.fault("this problem has no goal").remedy("add `(:goal CONDITION)`")),
        [only] => scope.condition(&only.parts::<1>("(:goal (and CONDITION ...))")?[0]),
        [_, second, ..] => Err(second.fault("this is a second goal").remedy("join them with `(and ...)`")),
    }
}
