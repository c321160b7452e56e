//! An XML file together with those that it includes, under one budget.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use robsim_base::{Diagnostic, Faults, Location, Source, limits};
use typed_arena::Arena;

use super::{Context, Element};
use crate::xml;

pub(crate) struct Files<'a> {
    parse: &'a dyn Fn(Source) -> Option<Element<'a>>,
    faults: &'a Faults,
    opened: HashMap<PathBuf, Option<Element<'a>>>,
    /// These count a file each time that it is included.
    bytes: u64,
    elements: usize,
    inclusions: usize,
}

/// Calls `read` with the root element of `source`, and gives its result unless there was an error.
pub(crate) fn with_files<T>(
    source: &Source,
    faults: &Faults,
    read: impl for<'a> FnOnce(Element<'a>, Files<'a>) -> Option<T>,
) -> Option<T> {
    let texts = Arena::new();
    let documents = Arena::new();
    let parse = |source: Source| {
        let source = faults.take(xml::resolve_entities(&source))?;
        let tidied = faults.take(xml::tidy(&source))?;
        let (source, tidied) = &*texts.alloc((source, tidied));
        let document = faults.take(xml::parse(source, tidied))?;
        let context = Context { source, faults, decimal_comma: None.into() };
        let (document, context) = &*documents.alloc((document, context));
        Some(Element { node: document.root_element(), context })
    };
    faults.unless_any(|| {
        let mut files = Files { parse: &parse, faults, opened: HashMap::new(), bytes: 0, elements: 0, inclusions: 0 };
        let root = parse(source.clone())?;
        files.charge(root, &root.location())?;
        if let Ok(path) = Path::new(source.name()).canonicalize() {
            files.opened.insert(path, Some(root));
        }
        read(root, files)
    })
}

impl<'a> Files<'a> {
    /// The root element of the file that is named at `location`. One file always gives the same element.
    pub fn open(&mut self, path: &Path, location: &Location) -> Option<Element<'a>> {
        if self.is_spent() {
            return None;
        }
        self.inclusions += 1;
        let key = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let read = || (self.parse)(self.faults.take(Source::read(path).map_err(|fault| fault.at(location)))?);
        let root = (*self.opened.entry(key).or_insert_with(read))?;
        self.charge(root, location).map(|()| root)
    }

    /// True once a limit was passed or no more faults would be shown, so that a reader may stop.
    pub fn is_spent(&self) -> bool {
        self.excess().is_some() || self.faults.is_full()
    }

    fn charge(&mut self, root: Element, location: &Location) -> Option<()> {
        self.bytes += root.context.source.text().len() as u64;
        self.elements += root.node.descendants().filter(|node| node.is_element()).count();
        let Some(limit) = self.excess() else { return Some(()) };
        let fault = Diagnostic::error(format!("this model, with all that it includes, exceeds the limit of {limit}"));
        self.faults.refuse(fault.at(location).remedy("leave out the parts that are not needed"))
    }

    fn excess(&self) -> Option<String> {
        if self.bytes > limits::FILE_BYTES {
            Some(format!("{} MiB", limits::FILE_BYTES >> 20))
        } else if self.elements > limits::MODEL_ELEMENTS {
            Some(format!("{} elements", limits::MODEL_ELEMENTS))
        } else {
            (self.inclusions > limits::MODEL_INCLUSIONS).then(|| format!("{} inclusions", limits::MODEL_INCLUSIONS))
        }
    }
}

impl Element<'_> {
    /// The folder of the file that holds this element.
    pub fn folder(&self) -> PathBuf {
        Path::new(self.context.source.name()).parent().map(Path::to_owned).unwrap_or_default()
    }

    /// Whether something `depth` levels down may be read. If not, that is a fault.
    pub fn may_nest(&self, depth: usize) -> bool {
        if depth > limits::MODEL_NESTING {
            let cause = format!("this <{}> nests deeper than the limit of {}", self.tag(), limits::MODEL_NESTING);
            self.note(Diagnostic::error(cause));
        }
        depth <= limits::MODEL_NESTING
    }
}
