//! The files that a xacro file includes or loads.

use std::path::{Path, PathBuf};
use std::rc::Rc;

use robsim_base::{Source, limits};

use super::fault::{Fault, Outcome, brief};
use super::properties::Binding;
use super::python::Value;
use super::tree::{self, Element};
use super::{Expander, budget, yaml};
use crate::xml;

/// What it costs to ask the disk about a file.
const DISK_STEPS: usize = 100;

impl Expander<'_> {
    /// Where relative names start. A macro's own file does not count, but that of its call.
    pub(super) fn folder(&self) -> &Path {
        self.folders.last().unwrap_or(&self.lookup.folder)
    }

    pub(super) fn include(&mut self, element: &Element, scope: usize, out: &mut Element) -> Outcome<()> {
        self.check_attributes(element, &["filename", "ns", "optional"])?;
        let mut inner = scope;
        if let Some(namespace) = element.attribute("ns").filter(|namespace| !namespace.text.is_empty()) {
            let name = self.substituted(namespace, scope)?.text;
            inner = self.open_scope(scope, true)?;
            self.bind(scope, name, Binding::Value(Value::Namespace(inner)))?;
        }
        if let Some(child) = element.elements().next() {
            self.warn(&child.location, "elements inside <xacro:include> are not used")?;
        }
        let is_optional = element.attribute("optional").map_or(Ok(false), |text| self.condition(text, scope))?;
        let name = self.substituted(element.require("filename")?, scope)?;
        let paths = if name.text.contains(['*', '?', '[']) && !self.folder().join(&*name.text).is_file() {
            matching_files(self.folder(), &name.text)?
        } else {
            match self.find_file(&name.text) {
                Err(_) if is_optional => return Ok(()),
                found => vec![found.map_err(|fault| fault.at(&name.location))?],
            }
        };
        if paths.is_empty() && !is_optional {
            self.warn(&name.location, format!("no file matches `{}`", brief(&name.text)))?;
        }
        paths.iter().try_for_each(|path| self.include_file(path, inner, out))
    }

    fn include_file(&mut self, path: &Path, scope: usize, out: &mut Element) -> Outcome<()> {
        // A file may include itself under a condition, so only the depth shows a cycle.
        if self.folders.len() > limits::XACRO_INCLUDES {
            let cause = format!("includes nest deeper here than the limit of {}", limits::XACRO_INCLUDES);
            let name = path.file_name().unwrap_or_default().display();
            return Err(Fault::limit(cause).remedy(format!("break the cycle in which `{name}` includes itself")));
        }
        if !self.documents.contains_key(path) {
            let document = tree::read(&xml::resolve_entities(&read(path)?)?)?;
            self.documents.insert(path.to_owned(), Rc::new(document));
        }
        let document = self.documents[path].clone();
        self.folders.push(path.parent().unwrap_or(path).to_owned());
        let outcome = self.contents(&document, scope, out);
        self.folders.pop();
        outcome
    }

    pub(super) fn load_yaml(&mut self, name: &str) -> Outcome<Value> {
        let path = self.find_file(name)?;
        if !self.yaml_files.contains_key(&path) {
            let data = yaml::read(&read(&path)?, self)?;
            self.yaml_files.insert(path.clone(), data);
        }
        self.yaml_files[&path].as_yaml()
    }

    fn find_file(&mut self, name: &str) -> Outcome<PathBuf> {
        const LONGEST_NAME: usize = 4096;
        budget::work(DISK_STEPS + name.len() / 16)?;
        if name.len() > LONGEST_NAME {
            return Err(Fault::new(format!("`{}` is too long to name a file", brief(name))));
        }
        let plain = self.folder().join(name);
        if plain.is_file() {
            return Ok(plain);
        }
        budget::work(200 * DISK_STEPS)?;
        let found = self.lookup.file(self.folder(), name).map_err(|fault| {
            let is_in_name = |value: &str| name.split(['/', '.']).any(|part| !part.is_empty() && part == value);
            let defaults = || self.defaults.iter().take(1000);
            let named = defaults().find(|(_, value)| is_in_name(value));
            let named = named.map(|(key, value)| format!("`{value}` is only a default: choose with --arg {key}=VALUE"));
            let empty = defaults().filter(|(_, value)| value.is_empty()).take(10);
            let empty: Vec<String> = empty.map(|(key, _)| format!("`{key}`")).collect();
            let empty = (!empty.is_empty()).then(|| format!("with no --arg, these are empty: {}", empty.join(", ")));
            match named.into_iter().chain(empty).reduce(|first, second| format!("{first}; {second}")) {
                Some(remedy) => fault.remedy(remedy),
                None => fault,
            }
        })?;
        if let Some(warning) = found.warning {
            self.note(robsim_base::Diagnostic { location: self.here.clone(), ..warning })?;
        }
        Ok(found.path)
    }
}

fn read(path: &Path) -> Outcome<Source> {
    budget::allocate(std::fs::metadata(path).map_or(0, |about| about.len().min(limits::FILE_BYTES) as usize))?;
    let source = Source::read(path)?;
    budget::scan(source.text().len())?;
    Ok(source)
}

/// The files that a pattern of the shell names, in order.
fn matching_files(folder: &Path, pattern: &str) -> Outcome<Vec<PathBuf>> {
    let mut paths = vec![folder.to_owned()];
    for part in Path::new(pattern).components() {
        let wanted: Vec<char> = part.as_os_str().to_string_lossy().chars().take(1024).collect();
        budget::work(DISK_STEPS * (1 + paths.len()))?;
        if !wanted.iter().any(|letter| "*?[".contains(*letter)) {
            paths.iter_mut().for_each(|path| path.push(part));
            continue;
        }
        for folder in std::mem::take(&mut paths) {
            for entry in std::fs::read_dir(folder.join(".")).into_iter().flatten().flatten() {
                let name: Vec<char> = entry.file_name().to_string_lossy().chars().collect();
                budget::work(DISK_STEPS + name.len() * wanted.len() / 4)?;
                if (name[0] != '.' || wanted[0] == '.') && fits(&wanted, &name) {
                    paths.push(folder.join(entry.file_name()));
                }
            }
        }
    }
    paths.retain(|path| path.is_file());
    paths.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    Ok(paths)
}

fn fits(mut pattern: &[char], name: &[char]) -> bool {
    // Which beginnings of the name the pattern so far can match.
    let mut reached: Vec<bool> = (0..=name.len()).map(|length| length == 0).collect();
    while let Some(&first) = pattern.first() {
        let close = pattern.iter().skip(2).position(|letter| *letter == ']').filter(|_| first == '[');
        let (own, rest) = pattern.split_at(close.map_or(1, |close| close + 3));
        let takes = |letter: char| match own {
            ['[', '!', set @ .., ']'] => !is_in_set(set, letter),
            ['[', set @ .., ']'] => is_in_set(set, letter),
            _ => first == '?' || first == letter,
        };
        if first == '*' {
            (0..name.len()).for_each(|at| reached[at + 1] |= reached[at]);
        } else {
            (0..name.len()).rev().for_each(|at| reached[at + 1] = reached[at] && takes(name[at]));
            reached[0] = false;
        }
        pattern = rest;
    }
    reached[name.len()]
}

fn is_in_set(set: &[char], letter: char) -> bool {
    match set {
        [low, '-', high, rest @ ..] => (*low..=*high).contains(&letter) || is_in_set(rest, letter),
        [one, rest @ ..] => *one == letter || is_in_set(rest, letter),
        [] => false,
    }
}
