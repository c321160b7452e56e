//! Declaring names and looking them up, for files and for problems that are built in code.

use indexmap::IndexMap;
use robsim_base::display::count;
use robsim_base::{Diagnostic, Faults, limits, nearest};

use super::tree::Node;
use super::{Read, each};
use crate::domain::{DEAREST, Declarations, OBJECT};
use crate::{Signature, Typed};

/// `what` is `type`, `predicate`, `function` or `object`.
pub fn look_up<'a, T>(what: &str, name: &str, known: &'a IndexMap<String, T>) -> Read<&'a T> {
    known.get(name).ok_or_else(|| {
        let remedy = match nearest(name, known.keys().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if what == "object" => "declare it under `:objects`, or under the domain's `:constants`".into(),
            None => format!("declare it under the domain's `:{what}s`"),
        };
        Diagnostic::error(format!("the {what} `{name}` is not declared")).remedy(remedy)
    })
}

pub fn check_arity(signature: &Signature, given: usize) -> Read<()> {
    let Signature { name, parameters, .. } = signature;
    if given == parameters.len() {
        return Ok(());
    }
    let declared: String = parameters.iter().map(|own| format!(" {own}")).collect();
    let fault = Diagnostic::error(format!("`{name}` takes {}, not {given}", count(parameters.len(), "argument")));
    Err(fault.remedy(format!("it is declared as `({name}{declared})`")))
}

pub fn check_cost(value: f64) -> Read<f64> {
    match (0.0..=DEAREST).contains(&value) {
        true => Ok(value),
        false => Err(Diagnostic::error(format!("a cost must be from 0 to {DEAREST:e}, not {value:?}"))),
    }
}

/// An object may be declared again with the same type, as many problems do with their domain's constants.
pub fn declare_object(domain: &Declarations, objects: &mut IndexMap<String, Typed>, object: Typed) -> Read<()> {
    if object.name.starts_with(['?', ':']) {
        let fault = Diagnostic::error(format!("`{}` cannot name an object", object.name));
        return Err(fault.remedy("start the name with a letter"));
    }
    object.kinds.iter().try_for_each(|kind| look_up("type", kind, &domain.types).map(drop))?;
    match objects.entry(object.name.clone()).or_insert_with(|| object.clone()) {
        first if *first == object => Ok(()),
        first => Err(Diagnostic::error(format!("`{object}` was declared before as `{first}`")).remedy("remove one")),
    }
}

pub(super) fn declare_objects(
    domain: &Declarations,
    objects: &mut IndexMap<String, Typed>,
    section: &Node,
    faults: &Faults,
) {
    let declared = faults.take(typed_list(section.rest())).unwrap_or_default();
    each(declared, faults, |(node, object)| node.blame(declare_object(domain, objects, object)));
}

/// Reads `a b - kind c - (either one other) d`.
pub(super) fn typed_list<'a>(items: &'a [Node<'a>]) -> Read<Vec<(&'a Node<'a>, Typed)>> {
    let mut all: Vec<(&Node, Typed)> = Vec::new();
    let (mut items, mut typed) = (items.iter(), 0);
    while let Some(item) = items.next() {
        let word = item.word("a name")?;
        let kinds = match word.strip_prefix('-') {
            None => {
                all.push((item, Typed::new(word, OBJECT)));
                continue;
            }
            Some("") => kinds(
                items.next().ok_or_else(|| item.fault("no type follows this `-`").remedy("write `NAME - TYPE`"))?,
            )?,
            Some(joined) => vec![joined.into()],
        };
        all[typed..].iter_mut().for_each(|(_, own)| own.kinds.clone_from(&kinds));
        typed = all.len();
    }
    Ok(all)
}

fn kinds(node: &Node) -> Read<Vec<String>> {
    let names = if node.head() == Some("either") { node.rest() } else { std::slice::from_ref(node) };
    if !(1..=limits::PDDL_NESTING).contains(&names.len()) {
        return Err(node.fault(format!("`either` takes from 1 to {} types", limits::PDDL_NESTING)));
    }
    names.iter().map(|name| name.word("a type").map(String::from)).collect()
}

pub(super) fn variables(domain: &Declarations, items: &[Node]) -> Read<Vec<Typed>> {
    let check = |(node, variable): (&Node, Typed)| {
        if !variable.name.starts_with('?') {
            let fault = node.fault(format!("expected a variable, not `{}`", variable.name));
            return Err(fault.remedy(format!("write `?{0}`, or for a type ` - {0}`", variable.name)));
        }
        variable.kinds.iter().try_for_each(|kind| node.blame(look_up("type", kind, &domain.types)).map(drop))?;
        Ok(variable)
    };
    typed_list(items)?.into_iter().map(check).collect()
}
