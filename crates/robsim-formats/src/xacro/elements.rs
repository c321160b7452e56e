//! Walks the tree, and does what each xacro element says.

use std::rc::Rc;

use robsim_base::Diagnostic;

use super::fault::{Fault, Outcome, brief};
use super::properties::Binding;
use super::python::Value;
use super::tree::{Attribute, Element, Node, PART_BYTES, Text};
use super::{Expander, FOREIGN_BLOCKS, budget, suggest};

/// Whether names may be missing if `element` is passed over.
fn may_define(element: &Element) -> Outcome<bool> {
    budget::work(1 + element.children.len())?;
    match &*element.tag {
        "xacro:include" | "xacro:macro" | "xacro:arg" | "xacro:property" => Ok(true),
        _ => element.elements().try_fold(false, |found, child| Ok(found || may_define(child)?)),
    }
}

impl Expander<'_> {
    pub(super) fn attributes(&mut self, element: &Element, scope: usize, out: &mut Element) -> Outcome<()> {
        element.attributes.iter().try_for_each(|attribute| self.attribute(attribute, scope, out))
    }

    fn attribute(&mut self, Attribute { name, value }: &Attribute, scope: usize, out: &mut Element) -> Outcome<()> {
        if name.text.starts_with("xacro:") {
            return budget::work(1);
        }
        out.set(Attribute { name: name.clone(), value: self.substituted(value, scope)? })
    }

    /// Appends what the children of `element` expand to.
    pub(super) fn children(&mut self, element: &Element, scope: usize, out: &mut Element) -> Outcome<()> {
        for child in &element.children {
            let outcome = match child {
                Node::Element(child) => self.element(child, scope, out).map_err(|fault| fault.at(&child.location)),
                Node::Verbatim(text) => {
                    budget::allocate(PART_BYTES).map(|()| out.children.push(Node::Verbatim(text.clone())))
                }
                Node::Text(text) => budget::allocate(PART_BYTES)
                    .and_then(|()| self.substituted(text, scope))
                    .map(|text| out.children.push(Node::Text(text))),
            };
            let has_failed = outcome.is_err();
            self.go_on(outcome)?;
            if let (true, Node::Element(child)) = (has_failed, child) {
                self.lacks_definitions |= &*child.tag != "xacro:property" && may_define(child)?;
            }
        }
        Ok(())
    }

    /// The same, for an element that leaves only its contents.
    pub(super) fn contents(&mut self, element: &Element, scope: usize, out: &mut Element) -> Outcome<()> {
        let mut wrapper = element.emptied();
        wrapper.children = std::mem::take(&mut out.children);
        let outcome = self.children(element, scope, &mut wrapper);
        out.children = wrapper.children;
        outcome?;
        wrapper.attributes.iter().try_for_each(|lost| {
            let cause = format!("this attribute is not used, since it goes to the <{}> around it", element.tag);
            self.note(Diagnostic::warning(cause).at(&lost.name.location).remedy("put it directly in its element"))
        })
    }

    fn element(&mut self, element: &Rc<Element>, scope: usize, out: &mut Element) -> Outcome<()> {
        let _level = budget::descend()?;
        budget::scan(element.tag.len())?;
        match element.tag.strip_prefix("xacro:") {
            None => self.plain(element.tag.clone(), element, scope, out),
            Some("property") => self.define_property(element, scope),
            Some("macro") => self.define_macro(element, scope),
            Some("include") => self.include(element, scope, out),
            Some("arg") => self.declare_argument(element, scope),
            Some("insert_block") => self.insert_block(element, scope, out),
            Some(kind @ ("if" | "unless")) => {
                self.check_attributes(element, &["value"])?;
                if self.condition(element.require("value")?, scope)? != (kind == "if") {
                    return Ok(());
                }
                // xacro evaluates a condition that holds once more, which shows if it pops from a list.
                self.value(element.require("value")?, scope)?;
                self.contents(element, scope, out)
            }
            Some("element") => {
                let tag = self.xml_name(element.require("xacro:name")?, scope)?;
                self.plain(tag.text, element, scope, out)
            }
            Some("attribute") => {
                let name = self.xml_name(element.require("name")?, scope)?;
                out.set(Attribute { name, value: self.substituted(element.require("value")?, scope)? })
            }
            Some("call") => {
                let name = self.substituted(element.require("macro")?, scope)?;
                self.call_macro(&name.text, element, scope, out)
            }
            Some(name) => self.call_macro(name, element, scope, out),
        }
    }

    fn plain(&mut self, tag: Rc<str>, element: &Element, scope: usize, out: &mut Element) -> Outcome<()> {
        budget::allocate(PART_BYTES)?;
        let was_foreign = self.is_in_foreign_block;
        self.is_in_foreign_block |= FOREIGN_BLOCKS.contains(&&*tag);
        let mut expanded =
            Element { tag, attributes: Vec::with_capacity(element.attributes.len()), ..element.emptied() };
        for attribute in &element.attributes {
            let outcome = self.attribute(attribute, scope, &mut expanded);
            self.go_on(outcome)?;
        }
        self.children(element, scope, &mut expanded)?;
        self.is_in_foreign_block = was_foreign;
        out.children.push(Node::Element(Rc::new(expanded)));
        Ok(())
    }

    fn insert_block(&mut self, element: &Element, scope: usize, out: &mut Element) -> Outcome<()> {
        self.check_attributes(element, &["name"])?;
        let name = &element.require("name")?.text;
        let find = |stars: &str| self.binding(scope, &format!("{stars}{name}"));
        match (find("**")?, find("*")?) {
            (Some((_, Binding::Block(block))), _) => self.contents(&block, scope, out),
            (_, Some((_, Binding::Block(block)))) => self.plain(block.tag.clone(), &block, scope, out),
            _ => Err(Fault::undefined(format!("there is no block `{}`", brief(name)))
                .remedy(format!("list `*{}` among the macro's `params`", brief(name)))),
        }
    }

    fn declare_argument(&mut self, element: &Element, scope: usize) -> Outcome<()> {
        self.check_attributes(element, &["name", "default"])?;
        let name = self.substituted(element.require("name")?, scope)?.text;
        budget::allocate(PART_BYTES + 2 * name.len())?;
        self.known_arguments.insert(name.to_string());
        if let Some(default) = element.attribute("default").filter(|_| !self.arguments.contains_key(&*name)) {
            let value = self.substituted(default, scope)?.text;
            self.arguments.insert(name.to_string(), value.clone());
            self.defaults.push((name, value));
        }
        Ok(())
    }

    fn xml_name(&mut self, written: &Text, scope: usize) -> Outcome<Text> {
        let name = self.substituted(written, scope)?;
        budget::scan(name.text.len())?;
        let is_sound = name.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && name.text.chars().all(|letter| letter.is_alphanumeric() || "_.:-".contains(letter));
        if !is_sound {
            return Err(Fault::new(format!("`{}` cannot be a name in XML", brief(&name.text))).at(&name.location));
        }
        Ok(name)
    }

    pub(super) fn condition(&mut self, written: &Text, scope: usize) -> Outcome<bool> {
        let value = self.value(written, scope)?;
        let Value::Text(text) = &value else { return Ok(value.is_true()) };
        match (&**text, Value::number(value.str()?)) {
            ("true" | "True", _) => Ok(true),
            ("false" | "False", _) => Ok(false),
            (_, Some(number)) => Ok(number.is_true()),
            _ => Err(Fault::new(format!("`{}` is neither true nor false", brief(text)))
                .at(&written.location)
                .remedy("write `true`, `false`, a number, or a comparison within `${}`")),
        }
    }

    pub(super) fn check_attributes(&mut self, element: &Element, known: &[&str]) -> Outcome<()> {
        for Attribute { name, .. } in element.attributes.iter().filter(|own| !known.contains(&&*own.name.text)) {
            let cause = format!("`{}` means nothing in <{}>, and is not used", brief(&name.text), element.tag);
            let remedy = suggest(&name.text, known.iter().copied())?;
            self.note(Diagnostic::warning(cause).at(&name.location).remedy(remedy))?;
        }
        Ok(())
    }
}
