//! A federation object model: its classes and their attributes, from modules in the standard's XML.

mod encoding;

use std::collections::BTreeMap;

use robsim_base::{Diagnostic, Source, limits, suggest};
use robsim_formats::xml;
use roxmltree::Node;

use encoding::DataType;
pub use encoding::{Content, Encoding};

use crate::protocol::resign;

/// The module that every federate of robsim's brings: vehicles, obstacles and models.
pub const MODULE: (&str, &str) = ("robsim-ugv", include_str!("robsim-ugv.xml"));
const ROOT: &str = "HLAobjectRoot";
/// The attribute that every object has, and whose owner may delete it.
pub const PRIVILEGE: usize = 0;

#[derive(Clone, Debug)]
pub struct Class {
    /// With those of the classes above it but for the root, between dots.
    pub name: String,
    parent: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: String,
    class: usize,
    data_type: String,
    /// Whether its updates are delivered in the order of their time stamps.
    pub is_timed: bool,
}

#[derive(Clone, Debug)]
pub struct Fom {
    pub classes: Vec<Class>,
    pub attributes: Vec<Attribute>,
    types: BTreeMap<String, DataType>,
    /// What an RTI does for a federate that it has lost.
    pub automatic_resign: u64,
}

fn children<'a, 'i>(node: Node<'a, 'i>, name: &'static str) -> impl Iterator<Item = Node<'a, 'i>> {
    node.children().filter(move |own| own.tag_name().name() == name)
}

fn text_of<'a>(node: Node<'a, '_>, name: &'static str) -> &'a str {
    children(node, name).next().and_then(|own| own.text()).unwrap_or_default().trim()
}

impl Default for Fom {
    fn default() -> Self {
        let name = "HLAprivilegeToDeleteObject".into();
        Self {
            classes: vec![Class { name: ROOT.into(), parent: None }],
            attributes: vec![Attribute { name, class: 0, data_type: "HLAtoken".into(), is_timed: true }],
            types: BTreeMap::new(),
            automatic_resign: resign::CANCEL_DELETE_DIVEST,
        }
    }
}

impl Fom {
    /// With [`MODULE`] alone.
    pub fn usual() -> Self {
        Self::default().with(&Source::new(MODULE.0, MODULE.1)).unwrap_or_default()
    }

    /// With another module. What it has had keeps its numbers.
    pub fn with(mut self, module: &Source) -> Result<Self, Diagnostic> {
        let tidied = xml::tidy(module)?;
        let document = xml::parse(module, &tidied)?;
        let (root, is_first) = (document.root_element(), self.classes.len() == 1);
        let fault = |cause: String| Diagnostic::error(format!("the FOM module `{}` {cause}", module.name()));
        if root.tag_name().name() != "objectModel" {
            return Err(fault("is no <objectModel>".into()));
        }
        for class in children(root, "objects").flat_map(|own| children(own, "objectClass")) {
            self.add_class(class, 0).map_err(fault)?;
        }
        for own in children(root, "dataTypes").flat_map(|own| own.children()).flat_map(|own| own.children()) {
            let (name, Some(kind)) = (text_of(own, "name"), DataType::read(own)) else { continue };
            if *self.types.entry(name.into()).or_insert_with(|| kind.clone()) != kind {
                return Err(fault(format!("has another data type `{name}` than the federation has")));
            }
        }
        let action = children(root, "switches").flat_map(|own| children(own, "automaticResignAction")).next();
        const ACTIONS: [&str; 6] = [
            "UnconditionallyDivestAttributes",
            "DeleteObjects",
            "CancelPendingOwnershipAcquisitions",
            "DeleteObjectsThenDivest",
            "CancelThenDeleteThenDivest",
            "NoAction",
        ];
        let named = action.and_then(|own| ACTIONS.iter().position(|&name| own.attribute("resignAction") == Some(name)));
        self.automatic_resign = named.filter(|_| is_first).map_or(self.automatic_resign, |own| own as u64);
        Ok(self)
    }

    fn add_class(&mut self, node: Node, class: usize) -> Result<(), String> {
        for own in children(node, "attribute") {
            let (name, data_type) = (text_of(own, "name"), text_of(own, "dataType"));
            match self.attribute(class, name).map(|own| &self.attributes[own]) {
                Some(known) if known.data_type == data_type || class == 0 => {}
                Some(known) => {
                    return Err(format!("makes `{name}` a `{data_type}`, and another a `{}`", known.data_type));
                }
                None => {
                    let is_timed = text_of(own, "order") == "TimeStamp";
                    self.attributes.push(Attribute { name: name.into(), class, data_type: data_type.into(), is_timed });
                }
            }
            self.check_size()?;
        }
        for own in children(node, "objectClass") {
            let name = text_of(own, "name");
            let name = if class == 0 { name.into() } else { format!("{}.{name}", self.classes[class].name) };
            let index = self.class(&name).unwrap_or(self.classes.len());
            self.classes.extend((index == self.classes.len()).then_some(Class { name, parent: Some(class) }));
            self.check_size().and_then(|()| self.add_class(own, index))?;
        }
        Ok(())
    }

    fn check_size(&self) -> Result<(), String> {
        let is_within = self.classes.len() + self.attributes.len() <= limits::FOM_ENTRIES;
        is_within.then_some(()).ok_or_else(|| format!("makes more than {} classes and attributes", limits::FOM_ENTRIES))
    }

    /// With the root's name before it or without.
    pub fn class(&self, name: &str) -> Option<usize> {
        let name = name.strip_prefix(ROOT).and_then(|own| own.strip_prefix('.')).unwrap_or(name);
        self.classes.iter().position(|own| own.name == name)
    }

    /// `class`, and then those above it.
    pub fn lineage(&self, class: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(class), |&own| self.classes[own].parent)
    }

    pub fn has(&self, class: usize, attribute: usize) -> bool {
        self.attributes.get(attribute).is_some_and(|own| self.lineage(class).any(|above| above == own.class))
    }

    /// Its own, and those that it inherits.
    pub fn attributes_of(&self, class: usize) -> impl Iterator<Item = usize> {
        (0..self.attributes.len()).filter(move |&own| self.has(class, own))
    }

    pub fn attribute(&self, class: usize, name: &str) -> Option<usize> {
        (0..self.attributes.len()).find(|&own| self.attributes[own].name == name && self.has(class, own))
    }

    pub fn find_class(&self, name: &str) -> Result<usize, Diagnostic> {
        let known = self.classes[1..].iter().map(|own| &*own.name);
        let fault = || Diagnostic::error(format!("the FOM has no class `{name}`")).remedy(suggest(name, known));
        self.class(name).ok_or_else(fault)
    }

    pub fn find_attribute(&self, class: usize, name: &str) -> Result<usize, Diagnostic> {
        self.attribute(class, name).ok_or_else(|| {
            let known = self.attributes_of(class).skip(1).map(|own| &*self.attributes[own].name);
            let cause = format!("the class `{}` has no attribute `{name}`", self.classes[class].name);
            Diagnostic::error(cause).remedy(suggest(name, known))
        })
    }

    pub fn encoding(&self, attribute: usize) -> Encoding {
        Encoding::of(&self.attributes[attribute].data_type, &self.types)
    }
}
