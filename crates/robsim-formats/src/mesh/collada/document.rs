//! References and lists of numbers in a COLLADA file.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Location, Source};
use roxmltree::Node;

use crate::mesh::{damaged, number};

pub(super) struct File<'a> {
    source: &'a Source,
    /// By tag as well, since exporters give a node and its geometry the same id.
    by_id: HashMap<(&'a str, &'a str), Node<'a, 'a>>,
}

pub(super) fn children<'a>(node: Node<'a, 'a>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'a>> {
    node.children().filter(move |child| child.has_tag_name(tag))
}

pub(super) fn child<'a>(node: Node<'a, 'a>, tag: &'static str) -> Option<Node<'a, 'a>> {
    children(node, tag).next()
}

pub(super) fn words<'a>(node: Node<'a, 'a>) -> impl Iterator<Item = &'a str> {
    node.text().unwrap_or("").split_ascii_whitespace()
}

impl<'a> File<'a> {
    pub fn new(source: &'a Source, root: Node<'a, 'a>) -> Self {
        let named = root.descendants().filter_map(|node| Some(((node.tag_name().name(), node.attribute("id")?), node)));
        Self { source, by_id: named.rev().collect() }
    }

    pub fn locate(&self, node: Node) -> Location {
        self.source.locate(node.range().start..node.range().start + 1 + node.tag_name().name().len())
    }

    pub fn fault(&self, node: Node, cause: impl Into<String>) -> Diagnostic {
        damaged(cause).at(&self.locate(node))
    }

    /// The `<tag>` to which an attribute of `node` refers.
    pub fn target(&self, node: Node<'a, 'a>, attribute: &str, tag: &'a str) -> Result<Node<'a, 'a>, Diagnostic> {
        let address = node.attribute(attribute).unwrap_or("");
        (self.by_id.get(&(tag, address.trim_start_matches('#'))).copied())
            .ok_or_else(|| self.fault(node, format!("`{address:.80}` is no <{tag}> of this file")))
    }

    pub fn numbers(&self, node: Node) -> Result<Vec<f64>, Diagnostic> {
        words(node).map(number).collect::<Result<_, _>>().map_err(|fault| fault.at(&self.locate(node)))
    }

    pub fn index(&self, node: Node, word: &str) -> Result<usize, Diagnostic> {
        let parsed = word.trim().parse::<u32>();
        parsed.map(|index| index as usize).map_err(|_| self.fault(node, format!("`{word:.40}` is not a whole number")))
    }

    pub fn count(&self, node: Node, attribute: &str, default: usize) -> Result<usize, Diagnostic> {
        node.attribute(attribute).map_or(Ok(default), |word| self.index(node, word))
    }
}
