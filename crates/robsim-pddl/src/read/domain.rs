//! A domain's sections, in whatever order they are written.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use robsim_base::{Faults, Source, limits, suggest};

use super::formulas::{Changes, Scope};
use super::names::{declare_objects, typed_list, variables};
use super::tree::{Node, parse};
use super::{Definition, Read, each};
use crate::domain::{Declarations, Effect, OBJECT, TOTAL_COST};
use crate::{Action, Condition, Domain, Signature};

const SECTIONS: [&str; 6] = [":requirements", ":types", ":constants", ":predicates", ":functions", ":action"];
const ACTION_PARTS: [&str; 3] = [":parameters", ":precondition", ":effect"];

impl Domain {
    pub fn read(source: &Source, faults: &Faults) -> Option<Self> {
        let forms = faults.take(parse(source))?;
        let definition = faults.take(Definition::of("domain", source, &forms))?;
        faults.unless_any(|| {
            definition.check_sections(&SECTIONS, faults);
            // A fault in a declaration would be reported again at each use.
            let mut domain = faults.unless_any(|| declarations(&definition, faults))?;
            each(definition.sections(":action"), faults, |node| {
                let action = action(&domain, node, faults)?;
                let atoms = action.effects.iter().flat_map(|effect| effect.added.iter().chain(&effect.deleted));
                domain.changed.extend(atoms.map(|atom| atom.name.clone()));
                declare(&mut domain.actions, action.name.clone(), action, node)
            });
            Some(Self(Arc::new(domain)))
        })
    }
}

fn declarations(definition: &Definition, faults: &Faults) -> Option<Declarations> {
    let types = faults.take(types(definition))?;
    let mut domain = Declarations { name: definition.name.into(), types, ..Declarations::default() };
    let mut constants = IndexMap::new();
    definition.sections(":constants").for_each(|section| declare_objects(&domain, &mut constants, section, faults));
    domain.constants = constants;
    each(definition.items(":predicates"), faults, |node| {
        let predicate = signature(&domain, node)?;
        declare(&mut domain.predicates, predicate.name.clone(), predicate, node)
    });
    each(definition.items(":functions"), faults, |node| match node.as_word() {
        Some("-" | "number" | "-number") => Ok(()),
        Some(_) => Err(node.unsupported("functions whose values are objects")),
        None if node.head() == Some(TOTAL_COST) => Ok(()),
        None => {
            let function = signature(&domain, node)?;
            declare(&mut domain.functions, function.name.clone(), function, node)
        }
    });
    Some(domain)
}

fn declare<T>(known: &mut IndexMap<String, T>, name: String, value: T, node: &Node) -> Read<()> {
    match known.insert(name.clone(), value) {
        None => Ok(()),
        Some(_) => Err(node.fault(format!("`{name}` is declared twice")).remedy("rename or remove one")),
    }
}

/// Each type with all that it is. To be named as a parent is declaration enough.
fn types(definition: &Definition) -> Read<IndexMap<String, BTreeSet<String>>> {
    let mut parents = IndexMap::from([(OBJECT.to_string(), (definition.header, BTreeSet::new()))]);
    for section in definition.sections(":types") {
        for (node, declared) in typed_list(section.rest())? {
            for name in [&declared.name].into_iter().chain(&declared.kinds) {
                parents.entry(name.clone()).or_insert((node, BTreeSet::new()));
            }
            parents[&declared.name].1.extend(declared.kinds.into_iter().filter(|kind| kind != OBJECT));
        }
    }
    let with_ancestors = |(name, (node, own)): (&String, &(&Node, BTreeSet<String>))| {
        let mut all = BTreeSet::from([name.clone(), OBJECT.into()]);
        let mut waiting: Vec<&String> = own.iter().collect();
        while let Some(next) = waiting.pop() {
            if next == name || name == OBJECT {
                return Err(node
                    .fault(format!("the type `{name}` lies below itself"))
                    .remedy("give it another parent"));
            }
            if all.len() > limits::PDDL_NESTING {
                return Err(
                    node.fault(format!("more types lie above `{name}` than the limit of {}", limits::PDDL_NESTING))
                );
            }
            if all.insert(next.clone()) {
                waiting.extend(&parents[next].1);
            }
        }
        Ok((name.clone(), all))
    };
    parents.iter().map(with_ancestors).collect()
}

fn signature(domain: &Declarations, node: &Node) -> Read<Signature> {
    node.list("a name with its parameters")?;
    let Some(name) = node.head().filter(|name| !name.starts_with(['?', ':'])) else {
        return Err(node.fault("expected a name with its parameters").remedy("write it like `(on ?a ?b - block)`"));
    };
    Ok(Signature { name: name.into(), parameters: variables(domain, node.rest())?, location: node.location() })
}

fn action(domain: &Declarations, node: &Node, faults: &Faults) -> Read<Action> {
    let Some(name) = node.rest().first().and_then(Node::as_word).filter(|name| !name.starts_with(':')) else {
        return Err(node.fault("this action has no name").remedy("write `(:action NAME :parameters ...)`"));
    };
    let mut parts = [None; ACTION_PARTS.len()];
    for pair in node.rest()[1..].chunks(2) {
        let Some(key) = pair[0].as_word() else {
            let fault = pair[0].fault("expected `:parameters`, `:precondition` or `:effect`");
            return Err(fault.remedy("join several conditions or effects with `(and ...)`, and check the brackets"));
        };
        let Some(index) = ACTION_PARTS.iter().position(|own| *own == key) else {
            return Err(pair[0].fault(format!("an action has no `{key}`")).remedy(suggest(key, ACTION_PARTS)));
        };
        let value = pair.get(1).ok_or_else(|| pair[0].fault(format!("nothing follows `{key}`")))?;
        if parts[index].replace(value).is_some() {
            return Err(pair[0].fault(format!("`{key}` is given twice")).remedy("remove one"));
        }
    }
    let [parameters, precondition, effect] = parts;
    let mut scope = Scope::new(domain, &domain.constants, faults);
    let parameters = parameters.map(|list| scope.declare(list)).transpose()?.unwrap_or_default();
    let precondition = precondition.and_then(|own| faults.take(scope.condition(own))).unwrap_or(Condition::ALWAYS);
    let mut changes = Changes { effects: vec![Effect::default()], costs: Vec::new() };
    effect.map_or(Ok(()), |own| scope.effect(own, 0, &mut changes))?;
    let Changes { effects, costs } = changes;
    Ok(Action { name: name.into(), parameters, location: node.rest()[0].location(), precondition, effects, costs })
}
