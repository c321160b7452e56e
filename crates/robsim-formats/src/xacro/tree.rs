//! XML as a tree whose every part knows where it was written. Comments and blank text are left out.

use std::rc::Rc;

use robsim_base::{Location, Source, SourceBuilder, limits};

use super::budget;
use super::fault::{Fault, Outcome};
use crate::xml;

#[derive(Clone)]
pub(super) struct Text {
    pub text: Rc<str>,
    pub location: Location,
}

#[derive(Clone)]
pub(super) struct Attribute {
    pub name: Text,
    pub value: Text,
}

pub(super) enum Node {
    Element(Rc<Element>),
    Text(Text),
    /// CDATA, in which nothing is expanded.
    Verbatim(Text),
}

pub(super) struct Element {
    pub tag: Rc<str>,
    pub location: Location,
    pub attributes: Vec<Attribute>,
    pub children: Vec<Node>,
}

/// What an element, an attribute or a text takes in memory.
pub(super) const PART_BYTES: usize = 200;

impl Element {
    pub fn emptied(&self) -> Self {
        Self { tag: self.tag.clone(), location: self.location.clone(), attributes: Vec::new(), children: Vec::new() }
    }

    pub fn elements(&self) -> impl Iterator<Item = &Rc<Self>> {
        self.children.iter().filter_map(|child| if let Node::Element(element) = child { Some(element) } else { None })
    }

    pub fn attribute(&self, name: &str) -> Option<&Text> {
        self.attributes.iter().find(|attribute| *attribute.name.text == *name).map(|attribute| &attribute.value)
    }

    pub fn require(&self, name: &str) -> Outcome<&Text> {
        self.attribute(name).ok_or_else(|| Fault::new(format!("<{}> has no `{name}`", self.tag)))
    }

    pub fn set(&mut self, attribute: Attribute) -> Outcome<()> {
        budget::allocate(PART_BYTES)?;
        budget::scan(self.attributes.len() * attribute.name.text.len().div_ceil(8))?;
        match self.attributes.iter_mut().find(|own| own.name.text == attribute.name.text) {
            Some(own) => *own = attribute,
            None => self.attributes.push(attribute),
        }
        Ok(())
    }
}

pub(super) fn read(source: &Source) -> Outcome<Element> {
    let parts = source.text().bytes().filter(|byte| matches!(byte, b'<' | b'=')).count();
    budget::allocate(2 * PART_BYTES * parts + 3 * source.text().len())?;
    let tidied = xml::tidy(source)?;
    Ok(convert(xml::parse(source, &tidied)?.root_element(), source))
}

/// Names come from the source, since the parser drops prefixes.
fn convert(node: roxmltree::Node, source: &Source) -> Element {
    let text = |text: &str, range| Text { text: text.into(), location: source.locate(range) };
    let start = node.range().start;
    let tag = source.text()[start + 1..].split([' ', '\n', '\t', '\r', '/', '>']).next().unwrap_or_default();
    let attributes = node.attributes().map(|attribute| {
        let rest = &source.text()[attribute.range().start..];
        let name = rest.split('=').next().unwrap_or_default().trim_end();
        Attribute { name: text(name, attribute.range_qname()), value: text(attribute.value(), attribute.range_value()) }
    });
    let children = node.children().filter_map(|child| {
        if child.is_element() {
            return Some(Node::Element(Rc::new(convert(child, source))));
        }
        let content = child.text().filter(|content| !content.trim().is_empty())?;
        let blank = content.len() - content.trim_start().len();
        let (start, end) =
            (child.range().start, child.next_sibling().map_or(node.range().end, |next| next.range().start));
        let kind = if source.text()[start..end].contains("<![CDATA[") { Node::Verbatim } else { Node::Text };
        Some(kind(text(content, start + blank..child.range().end)))
    });
    Element {
        tag: tag.into(),
        location: source.locate(start..start + 1 + tag.len()),
        attributes: attributes.collect(),
        children: children.collect(),
    }
}

pub(super) fn write(name: &str, root: &Element) -> Outcome<Source> {
    let mut out = SourceBuilder::default();
    write_element(root, &mut out)?;
    Ok(out.finish(name))
}

fn write_element(element: &Element, out: &mut SourceBuilder) -> Outcome<()> {
    out.stand_for(&element.location);
    put(out, &["<", &element.tag]).map_err(|fault| fault.at(&element.location))?;
    for Attribute { name, value } in &element.attributes {
        out.push(" ");
        out.stand_for(&name.location);
        put(out, &[&name.text, "=\""])?;
        write_text(value, out)?;
        out.push("\"");
    }
    if element.children.is_empty() {
        return put(out, &["/>"]);
    }
    out.push(">");
    for child in &element.children {
        if element.children.len() > 1 {
            out.push("\n");
        }
        match child {
            Node::Element(child) => write_element(child, out)?,
            Node::Text(text) | Node::Verbatim(text) => write_text(text, out)?,
        }
    }
    put(out, &["</", &element.tag, ">"])
}

fn write_text(text: &Text, out: &mut SourceBuilder) -> Outcome<()> {
    out.stand_for(&text.location);
    let written = text.text.split_inclusive(['&', '<', '>', '"']).try_for_each(|run| {
        let escape = match run.as_bytes().last() {
            Some(b'&') => "&amp;",
            Some(b'<') => "&lt;",
            Some(b'>') => "&gt;",
            Some(b'"') => "&quot;",
            _ => return put(out, &[run]),
        };
        put(out, &[&run[..run.len() - 1], escape])
    });
    written.map_err(|fault| fault.at(&text.location))
}

fn put(out: &mut SourceBuilder, parts: &[&str]) -> Outcome<()> {
    for part in parts {
        if (out.bytes() + part.len()) as u64 > limits::FILE_BYTES {
            return Err(Fault::limit(format!(
                "this expands to more than the limit of {} MiB",
                limits::FILE_BYTES >> 20
            )));
        }
        out.push(part);
    }
    Ok(())
}
