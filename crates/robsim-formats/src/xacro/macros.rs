//! Macros: their parameters, and calls to them.

use std::rc::Rc;

use indexmap::IndexMap;
use robsim_base::display::names;

use super::fault::{Fault, Outcome, brief, fail};
use super::properties::{Binding, literal};
use super::python::Value;
use super::tree::{Element, PART_BYTES, Text};
use super::{Expander, budget, suggest};
use crate::quotes::unquoted;

pub(super) struct Macro {
    parameters: IndexMap<Rc<str>, Parameter>,
    body: Rc<Element>,
}

#[derive(Default)]
struct Parameter {
    /// `^`: the caller's property of the same name comes before the default.
    is_inherited: bool,
    default: Option<Text>,
}

/// Reads a list such as `name mass:=1 side:=^|left *origin`.
fn parameters(written: &Text) -> Outcome<IndexMap<Rc<str>, Parameter>> {
    let (mut all, mut rest) = (IndexMap::new(), written.text.trim_start());
    budget::allocate(written.text.len())?;
    while !rest.is_empty() {
        budget::allocate(PART_BYTES)?;
        budget::scan(rest.len())?;
        let end = rest.find(|letter: char| letter.is_whitespace() || letter == ':' || letter == '=');
        let (name, after) = rest.split_at(end.unwrap_or(rest.len()));
        let after = after.trim_start();
        let mut parameter = Parameter::default();
        rest = after;
        if name.is_empty() {
            let cause = format!("the parameters cannot be read at `{}`", brief(after));
            return Err(Fault::new(cause).at(&written.location).remedy("write `name` or `name:=default`"));
        }
        if let Some(after) = after.strip_prefix(":=").or_else(|| after.strip_prefix('=')).map(str::trim_start) {
            let inherited = after.strip_prefix("^|").or_else(|| after.strip_prefix('^'));
            let after = inherited.unwrap_or(after);
            let (default, after) = after.split_at(default_length(after));
            parameter.is_inherited = inherited.is_some();
            parameter.default = (!default.is_empty()).then(|| Text { text: default.into(), ..written.clone() });
            rest = after.trim_start();
        }
        all.insert(name.into(), parameter);
    }
    Ok(all)
}

/// A default ends at a space, but not at one within quotes or within an expression that it starts with.
fn default_length(text: &str) -> usize {
    let close = [("${", '}'), ("$(", ')')].into_iter().find(|(open, _)| text.starts_with(open));
    let is_end = |at: &usize| text[*at..].chars().next().is_none_or(char::is_whitespace);
    close
        .and_then(|(_, close)| text.match_indices(close).map(|(at, _)| at + 1).find(is_end))
        .or_else(|| unquoted(text, char::is_whitespace).next())
        .unwrap_or(text.len())
}

impl Expander<'_> {
    pub(super) fn define_macro(&mut self, element: &Rc<Element>, scope: usize) -> Outcome<()> {
        self.check_attributes(element, &["name", "params"])?;
        let name = &element.require("name")?.text;
        let name = name.strip_prefix("xacro:").unwrap_or(name);
        budget::allocate(2 * PART_BYTES + name.len())?;
        if name == "call" || name.contains('.') {
            return fail(format!("a macro cannot be named `{}`: xacro keeps `call` and dots for itself", brief(name)));
        }
        let parameters = element.attribute("params").map(parameters).transpose()?.unwrap_or_default();
        self.scopes[scope].macros.insert(name.into(), Rc::new(Macro { parameters, body: element.clone() }));
        Ok(())
    }

    /// The macro, and the scope that its body sees.
    fn find_macro(&mut self, path: &str, mut scope: usize) -> Outcome<(Rc<Macro>, usize)> {
        let unknown = || Fault::undefined(format!("there is no macro `{}`", brief(path)));
        let mut parts = path.split('.');
        let name = parts.next_back().unwrap_or(path);
        for part in parts {
            let Some(Value::Namespace(inner)) = self.property(scope, part)? else {
                return Err(unknown().remedy(format!("include its file with ns=\"{}\"", brief(part))));
            };
            scope = inner;
        }
        if let Some((_, found)) = self.nearest(scope, name, |own| own.macros.get(name).cloned())? {
            return Ok((found, scope));
        }
        let known = self.chain(scope).flat_map(|owner| self.scopes[owner].macros.keys().map(|name| &**name));
        let remedy = suggest(name, known)?;
        let is_near = remedy.starts_with("did you");
        Err(unknown().remedy(if is_near { &remedy } else { "define it above, or include the file that does" }))
    }

    pub(super) fn call_macro(&mut self, name: &str, call: &Element, scope: usize, out: &mut Element) -> Outcome<()> {
        let (called, outer) = self.find_macro(name, scope)?;
        let inner = self.open_scope(outer, false)?;
        if let Err(fault) = self.pass_parameters(name, &called, call, [scope, inner]) {
            self.go_on(Err(fault.at(&call.location)))?;
            budget::work(called.body.children.len())?;
            self.lacks_definitions |= called.body.elements().any(|child| child.attribute("scope").is_some());
            return Ok(());
        }
        self.contents(&called.body, inner, out)
    }

    fn pass_parameters(
        &mut self,
        name: &str,
        called: &Macro,
        call: &Element,
        [scope, inner]: [usize; 2],
    ) -> Outcome<()> {
        let is_parameter = |key: &str| key != "macro" || &*call.tag != "xacro:call";
        for given in call.attributes.iter().filter(|given| is_parameter(&given.name.text)) {
            let key = &given.name.text;
            if !called.parameters.contains_key(key) {
                return Err(Fault::new(format!("the macro `{}` has no parameter `{}`", brief(name), brief(key)))
                    .at(&given.name.location)
                    .remedy(suggest(key, called.parameters.keys().map(|key| &**key))?));
            }
            let value = literal(self.value(&given.value, scope)?)?;
            self.bind(inner, key.clone(), Binding::Value(value))?;
        }
        let mut given = call.emptied();
        self.contents(call, scope, &mut given)?;
        let (mut blocks, mut missing) = (given.elements(), Vec::new());
        for (key, parameter) in &called.parameters {
            budget::work(1 + key.len() / 32)?;
            if self.scopes[inner].bindings.contains_key(key) {
                continue;
            }
            let binding = match key.starts_with('*') {
                true => blocks.next().cloned().map(Binding::Block),
                false => self.default(key, parameter, scope)?.map(literal).transpose()?.map(Binding::Value),
            };
            match binding {
                Some(binding) => self.bind(inner, key.clone(), binding)?,
                None => missing.push(key),
            }
        }
        if !missing.is_empty() {
            return Err(Fault::new(format!("this call of `{}` lacks {}", brief(name), brief(&names(missing))))
                .remedy("give each parameter as an attribute, and an element inside the call for each with a `*`"));
        }
        if let Some(extra) = blocks.next() {
            return Err(Fault::new(format!("the macro `{}` has no block parameter for this element", brief(name)))
                .at(&extra.location)
                .remedy("remove it, or add a `*name` to the macro's `params`"));
        }
        Ok(())
    }

    fn default(&mut self, name: &str, parameter: &Parameter, scope: usize) -> Outcome<Option<Value>> {
        let inherited = if parameter.is_inherited { self.property(scope, name)? } else { None };
        match (inherited, &parameter.default) {
            (None, Some(default)) => self.value(default, scope).map(Some),
            (inherited, _) => Ok(inherited),
        }
    }
}
