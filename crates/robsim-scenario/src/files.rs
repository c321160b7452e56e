//! Finds what a name stands for: a file, or else something bundled.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use robsim_base::{Diagnostic, Faults, Source, nearest};
use robsim_formats::{Lookup, Settings, in_any_case, toml_file};
use robsim_model::Robot;

use crate::bundled;

/// The text that `name` stands for, and the folder to which paths within it are relative.
pub(crate) fn open(folder: &Path, name: &Path) -> Result<(Source, PathBuf), Diagnostic> {
    let text = name.to_string_lossy();
    let mut path = folder.join(name);
    if !path.exists() {
        // A scenario saved on Windows, where letter case and the lean of a slash do not matter.
        let portable = text.replace('\\', "/");
        path = in_any_case(folder, Path::new(&portable)).unwrap_or_else(|| folder.join(portable));
    }
    if let Some(bundled) = bundled::find(&text).filter(|_| !path.is_file()) {
        return Ok((Source::new(bundled.name, bundled.text), PathBuf::new()));
    }
    let parent = path.parent().unwrap_or(Path::new("")).to_owned();
    let source = Source::read(&path).map_err(|fault| {
        let listing = std::fs::read_dir(parent.join(".")).into_iter().flatten().flatten().take(10_000);
        let siblings: Vec<String> = listing.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
        let known = siblings.iter().map(String::as_str).chain(bundled::all().map(|bundled| bundled.name));
        match nearest(&path.file_name().unwrap_or_default().to_string_lossy(), known) {
            _ if path.exists() => fault,
            Some(meant) => fault.remedy(format!("did you mean `{meant}`?")),
            None => fault.remedy("check the path; `robsim list` shows what is bundled"),
        }
    })?;
    Ok((source, parent))
}

/// What the caller says about a robot file beyond its name.
#[derive(Clone, Debug, Default)]
pub struct RobotSettings {
    pub lookup: Settings,
    pub srdf: Option<PathBuf>,
    /// The robots that have been read, for a caller that loads a scenario again and again. It hears no warning twice.
    pub memory: Option<Arc<Mutex<HashMap<String, Robot>>>>,
}

/// Reads a robot file, or a bundled robot.
pub fn load_robot(name: &Path, settings: &RobotSettings, faults: &Faults) -> Option<Robot> {
    let (source, folder) = faults.take(open(Path::new(""), name))?;
    read_robot(&source, &folder, settings, faults)
}

/// The tables of a robot file that are no part of its mechanism.
pub fn tables_beside_robot(name: &Path) -> Vec<&'static str> {
    let source = open(Path::new(""), name).ok().map(|(source, _)| source).filter(|own| !robsim_formats::is_xml(own));
    let document = source.and_then(|source| toml_file::parse(&source, &Faults::default()));
    let is_there = |table: &&str| document.as_ref().is_some_and(|own| own.has(table.trim_matches(['[', ']'])));
    ["[[task]]", "[sizing]", "[vehicle]", "[sensors]"].into_iter().filter(is_there).collect()
}

pub(crate) fn read_robot(source: &Source, folder: &Path, settings: &RobotSettings, faults: &Faults) -> Option<Robot> {
    /// A study that varies a file's arguments makes a new robot for each case.
    const REMEMBERED: usize = 64;
    let Some(memory) = &settings.memory else { return read_anew(source, folder, settings, faults) };
    let (Settings { packages, arguments, catalogues }, lock) =
        (&settings.lookup, || memory.lock().unwrap_or_else(PoisonError::into_inner));
    let catalogues: Vec<_> = catalogues.iter().map(|own| &own.0).collect();
    let key = format!("{:?}", (source.name(), folder, packages, arguments, catalogues, &settings.srdf));
    let known = lock().get(&key).cloned();
    known.or_else(|| {
        let robot = faults.unless_any(|| read_anew(source, folder, settings, faults))?;
        let mut all = lock();
        _ = (all.len() < REMEMBERED).then(|| all.insert(key, robot.clone()));
        Some(robot)
    })
}

fn read_anew(source: &Source, folder: &Path, settings: &RobotSettings, faults: &Faults) -> Option<Robot> {
    for entry in &settings.lookup.packages {
        if !Path::new(entry).is_dir() && !entry.split_once('=').is_some_and(|(_, folder)| Path::new(folder).is_dir()) {
            faults.push(
                Diagnostic::error(format!("the package folder `{entry}` does not exist"))
                    .remedy("give NAME=FOLDER, or a folder that holds packages"),
            );
        }
    }
    let mut robot = robsim_formats::read_robot(source, &Lookup::new(folder, &settings.lookup), faults)?;
    if let Some(srdf) = &settings.srdf {
        let lookup = Lookup::new(srdf.parent().unwrap_or(folder), &settings.lookup);
        robsim_formats::srdf::read(&faults.take(Source::read(srdf))?, &lookup, &mut robot, faults)?;
    }
    Some(robot)
}
