//! Expands xacro into plain XML, which remembers where each part of it was written.

mod budget;
mod elements;
mod fault;
mod files;
mod macros;
mod properties;
mod python;
mod substitution;
#[cfg(test)]
mod tests;
mod tree;
mod yaml;

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::rc::Rc;

use robsim_base::{Diagnostic, Faults, Location, Source};

use self::fault::{Fault, Kind, Outcome};
use self::properties::{Scope, TOP};
use self::python::{Expression, Value};
use self::tree::Element;
use crate::{Lookup, Settings, xml};

/// Elements that are there for other programs.
const FOREIGN_BLOCKS: [&str; 3] = ["gazebo", "ros2_control", "plugin"];

/// Whether an XML file holds anything for xacro to do. The namespace alone does not count: expanded files keep it.
pub fn is_used(source: &Source) -> bool {
    let has_dollar = |text: &str| text.contains("${") || text.contains("$(");
    // A plain file may have leftovers in the blocks that robsim does not read.
    let mut is_in_foreign_block = false;
    let is_xacro = |tag: &str| {
        let name = tag.trim_start_matches(['<', '/']).split([' ', '\n', '\t', '/', '>']).next().unwrap_or_default();
        if FOREIGN_BLOCKS.contains(&name) {
            is_in_foreign_block = !tag.starts_with("</") && !tag.ends_with("/>");
            return false;
        }
        name.starts_with("xacro:") || (!is_in_foreign_block && has_dollar(tag))
    };
    (source.name().ends_with(".xacro") && has_dollar(source.text())) || xml::tags(source.text()).any(is_xacro)
}

/// Plain XML, with entities and any xacro expanded. Places in it lead to the files that the user wrote.
pub fn expand(source: &Source, lookup: &Lookup, faults: &Faults) -> Option<Source> {
    /// Holds `limits::XACRO_DEPTH` levels many times over, whatever stack the caller has.
    const STACK_BYTES: usize = 64 << 20;
    let source = faults.take(xml::resolve_entities(source))?;
    if !is_used(&source) {
        return Some(source);
    }
    let (folder, settings) = (&lookup.folder, lookup.settings);
    let finished = Source::with_stack(STACK_BYTES, || Expander::new(folder.clone(), settings).run(&source));
    let (expanded, found) =
        faults.take(finished.map_err(|error| Diagnostic::error(format!("xacro cannot be expanded: {error}"))))?;
    faults.unless_any(|| {
        found.into_iter().for_each(|fault| faults.push(fault));
        expanded
    })
}

struct Expander<'a> {
    lookup: Lookup<'a>,
    arguments: HashMap<String, Rc<str>>,
    /// The arguments that the user did not give, with their defaults.
    defaults: Vec<(Rc<str>, Rc<str>)>,
    /// The arguments that a file declares or asks for.
    known_arguments: HashSet<String>,
    scopes: Vec<Scope>,
    /// The folder of each file that is being read, the innermost last.
    folders: Vec<PathBuf>,
    documents: HashMap<PathBuf, Rc<Element>>,
    yaml_files: HashMap<PathBuf, Value>,
    packages: HashSet<String>,
    expressions: HashMap<Rc<str>, Rc<Expression>>,
    /// The text that is being evaluated.
    here: Option<Location>,
    /// Within one of the [`FOREIGN_BLOCKS`].
    is_in_foreign_block: bool,
    /// Something that may have defined names has failed.
    lacks_definitions: bool,
    found: Vec<Diagnostic>,
    reported: HashSet<(Option<(String, usize)>, String)>,
}

impl<'a> Expander<'a> {
    fn new(folder: PathBuf, settings: &'a Settings) -> Self {
        Self {
            lookup: Lookup::new(&folder, settings),
            arguments: settings.arguments.iter().map(|(name, value)| (name.clone(), value.as_str().into())).collect(),
            defaults: Vec::new(),
            known_arguments: HashSet::new(),
            scopes: Scope::outermost(),
            folders: vec![folder],
            documents: HashMap::new(),
            yaml_files: HashMap::new(),
            packages: HashSet::new(),
            expressions: HashMap::new(),
            here: None,
            is_in_foreign_block: false,
            lacks_definitions: false,
            found: Vec::new(),
            reported: HashSet::new(),
        }
    }

    fn run(mut self, source: &Source) -> (Option<Source>, Vec<Diagnostic>) {
        let expanded =
            self.document(source).map_err(|fault| self.found.push(*fault.at(&source.locate(0..0)).diagnostic));
        python::release_containers();
        (expanded.ok(), self.found)
    }

    fn document(&mut self, source: &Source) -> Outcome<Source> {
        let written = tree::read(source)?;
        let mut root = written.emptied();
        // A robot is often named by an argument whose default comes below.
        let is_early = self.attributes(&written, TOP, &mut root).is_ok();
        self.children(&written, TOP, &mut root)?;
        if !is_early {
            let outcome = self.attributes(&written, TOP, &mut root);
            self.go_on(outcome)?;
        }
        let is_sound = self.found.iter().all(|fault| fault.severity == robsim_base::Severity::Warning);
        if is_sound && root.elements().all(|child| matches!(&*child.tag, "material" | "gazebo" | "transmission")) {
            return Err(self.no_robot().at(&root.location));
        }
        for (name, _) in &self.lookup.settings.arguments {
            if is_sound && !self.known_arguments.contains(name) {
                let mut known: Vec<&str> = self.known_arguments.iter().map(String::as_str).collect();
                known.sort_unstable();
                let fault =
                    Diagnostic::warning(format!("the argument `{name}` is given, but the file does not use it"));
                self.found.push(fault.at(&root.location).remedy(robsim_base::suggest(name, known)));
            }
        }
        tree::write(source.name(), &root)
    }

    fn no_robot(&self) -> Fault {
        let mut macros: Vec<&str> = self.scopes[TOP].macros.keys().map(|name| &**name).collect();
        macros.sort_unstable();
        macros.truncate(8);
        if macros.is_empty() {
            return Fault::new("this file expands to no robot").remedy("load the file that includes it");
        }
        Fault::new(format!(
            "this file only defines macros ({}), and makes no robot",
            robsim_base::display::names(macros)
        ))
        .remedy("load the file that includes it and calls them, whose name often ends in `.urdf.xacro`")
    }

    /// Notes a fault once, however often its macro is called.
    fn note(&mut self, fault: Diagnostic) -> Outcome<()> {
        budget::work(100)?;
        let place = fault.location.as_ref().map(|at| (at.file().to_owned(), at.line()));
        if self.reported.insert((place, fault.cause.clone())) {
            budget::work(4000)?;
            self.found.push(fault);
        }
        Ok(())
    }

    fn warn(&mut self, location: &Location, cause: impl Into<String>) -> Outcome<()> {
        self.note(Diagnostic::warning(cause).at(location))
    }

    /// Notes the fault, if any, so that the others can be found too. Only a limit ends the search.
    fn go_on(&mut self, outcome: Outcome<()>) -> Outcome<()> {
        match outcome {
            Err(fault) if fault.kind == Kind::Echo || (fault.kind == Kind::Undefined && self.lacks_definitions) => {
                budget::work(100)
            }
            Err(fault) if fault.kind != Kind::Limit => self.note(*fault.diagnostic),
            other => other,
        }
    }
}

/// A remedy for an unknown name, paid for because there may be very many names.
fn suggest<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> Outcome<String> {
    let mut known: Vec<&str> = known.collect();
    budget::work(known.iter().map(|name| 8 + name.len().min(200) * given.len().min(200) / 8).sum())?;
    known.sort_unstable();
    known.dedup();
    Ok(robsim_base::suggest(given, known))
}
