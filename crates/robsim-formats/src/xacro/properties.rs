//! Properties and their scopes. A macro sees the names of its caller.

use std::collections::HashMap;
use std::rc::Rc;

use super::fault::{Fault, Kind, Outcome, brief, fail};
use super::macros::Macro;
use super::python::{self, Value};
use super::tree::{Element, PART_BYTES, Text};
use super::{Expander, budget};

/// A scope that stays empty, for expressions that may use only the built-in names.
pub(super) const BARE: usize = 0;
/// The scope of the robot file.
pub(super) const TOP: usize = 1;

#[derive(Clone)]
pub(super) enum Binding {
    Value(Value),
    /// Evaluated when it is first used.
    Lazy(Text),
    /// Being evaluated now.
    Busy,
    /// Its fault has been noted.
    Failed,
    /// Its name starts with `*`, or with `**` if only its contents are inserted.
    Block(Rc<Element>),
}

#[derive(Default)]
pub(super) struct Scope {
    pub parent: Option<usize>,
    pub is_namespace: bool,
    pub bindings: HashMap<Rc<str>, Binding>,
    pub macros: HashMap<Rc<str>, Rc<Macro>>,
}

impl Scope {
    pub fn outermost() -> Vec<Self> {
        vec![Self::default(), Self::default()]
    }
}

/// Text that spells a number or a truth value becomes one, and single quotes prevent that.
pub(super) fn literal(value: Value) -> Outcome<Value> {
    let Value::Text(_) = &value else { return Ok(value) };
    let text = value.str()?;
    if let Some(quoted) = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        return Value::text(quoted);
    }
    Ok(match text {
        "true" | "True" => Value::Bool(true),
        "false" | "False" => Value::Bool(false),
        _ => Value::number(text).unwrap_or_else(|| value.clone()),
    })
}

impl Expander<'_> {
    pub(super) fn open_scope(&mut self, parent: usize, is_namespace: bool) -> Outcome<usize> {
        budget::allocate(2 * PART_BYTES)?;
        self.scopes.push(Scope { parent: Some(parent), is_namespace, ..Scope::default() });
        Ok(self.scopes.len() - 1)
    }

    /// `scope` and those around it.
    pub(super) fn chain(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |inner| self.scopes[*inner].parent)
    }

    /// What `find` gives in the nearest scope where it gives anything, and that scope.
    pub(super) fn nearest<T>(
        &self,
        scope: usize,
        name: &str,
        find: impl Fn(&Scope) -> Option<T>,
    ) -> Outcome<Option<(usize, T)>> {
        for (distance, owner) in self.chain(scope).enumerate() {
            budget::work(distance % 2 + name.len() / 32)?;
            if let Some(found) = find(&self.scopes[owner]) {
                return Ok(Some((owner, found)));
            }
        }
        Ok(None)
    }

    pub(super) fn binding(&self, scope: usize, name: &str) -> Outcome<Option<(usize, Binding)>> {
        self.nearest(scope, name, |own| own.bindings.get(name).cloned())
    }

    pub(super) fn bind(&mut self, scope: usize, name: Rc<str>, binding: Binding) -> Outcome<()> {
        budget::allocate(PART_BYTES + name.len())?;
        self.scopes[scope].bindings.insert(name, binding);
        Ok(())
    }

    pub(super) fn property(&mut self, scope: usize, name: &str) -> Outcome<Option<Value>> {
        match self.binding(scope, name)? {
            None | Some((_, Binding::Block(_))) => Ok(python::global(name)),
            Some((_, Binding::Value(value))) => Ok(Some(value)),
            Some((_, Binding::Failed)) => Err(Fault { kind: Kind::Echo, ..Fault::new("") }),
            Some((_, Binding::Busy)) => Err(Fault::new(format!("`{}` is defined in terms of itself", brief(name)))
                .remedy("to build on its earlier value, add `lazy_eval=\"false\"`")),
            Some((owner, Binding::Lazy(text))) => {
                self.scopes[owner].bindings.insert(name.into(), Binding::Busy);
                let value = self.value(&text, owner).and_then(literal);
                let binding = value.as_ref().map_or(Binding::Lazy(text), |value| Binding::Value(value.clone()));
                self.scopes[owner].bindings.insert(name.into(), binding);
                value.map(Some)
            }
        }
    }

    pub(super) fn define_property(&mut self, element: &Rc<Element>, scope: usize) -> Outcome<()> {
        self.check_attributes(element, &["name", "value", "default", "remove", "scope", "lazy_eval"])?;
        let name = self.substituted(element.require("name")?, scope)?.text;
        budget::scan(name.len())?;
        if !python::is_identifier(&name) || name.starts_with("__") {
            return Err(Fault::new(format!("`{}` cannot be the name of a property", brief(&name)))
                .remedy("use letters, digits and `_`, start with a letter, and avoid Python's keywords"));
        }
        let mut flag = |key, usual| element.attribute(key).map_or(Ok(usual), |text| self.condition(text, scope));
        let (removes, is_lazy) = (flag("remove", false)?, flag("lazy_eval", true)?);
        let written = match (element.attribute("value"), element.attribute("default"), removes) {
            (None, None, true) => {
                let owners: Vec<usize> = self.chain(scope).collect();
                owners.iter().for_each(|owner| drop(self.scopes[*owner].bindings.remove(&name)));
                return budget::work(owners.len() * (1 + name.len() / 32));
            }
            (None, Some(_), false) if python::is_reserved(&name) || self.binding(scope, &name)?.is_some() => {
                return Ok(());
            }
            (written, None, false) | (None, written, false) => written,
            _ => return fail("a property takes only one of `value`, `default` and `remove`"),
        };
        let reach = element.attribute("scope").map(|reach| &*reach.text);
        let target = match reach {
            Some("global") => Some(TOP),
            Some("parent") if self.scopes[scope].is_namespace => self.scopes[scope].parent,
            Some("parent") => self.chain(scope).skip(1).find(|outer| !self.scopes[*outer].is_namespace),
            _ => Some(scope),
        };
        let Some(target) = target else {
            return self.warn(
                &element.location,
                format!("`{}` is not set, since no scope lies around this one", brief(&name)),
            );
        };
        let Some(written) = written else {
            return self.bind(target, format!("**{name}").into(), Binding::Block(element.clone()));
        };
        let binding = if is_lazy && !matches!(reach, Some("global" | "parent")) {
            match literal(Value::Text(written.text.clone()))? {
                Value::Text(text) => Binding::Lazy(Text { text, location: written.location.clone() }),
                value => Binding::Value(value),
            }
        } else {
            match self.value(written, scope).and_then(literal) {
                Ok(value) => Binding::Value(value),
                Err(fault) => self.go_on(Err(fault)).map(|()| Binding::Failed)?,
            }
        };
        self.bind(target, name, binding)
    }
}
