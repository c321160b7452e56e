//! From a file's name to its document, with what it extends, what the caller sets and what is drawn at random.

use std::path::Path;

use robsim_base::{Diagnostic, Faults, Severity, Source};
use robsim_formats::robot_toml::catalogue_files;
use robsim_formats::toml_file::{self, Field, Node};
use robsim_model::Robot;

use super::whole::read;
use super::{Adjustments, Audience, Usarsim, fleet, inheritance, is_valid_name, links, random, robots};
use crate::{Catalogue, RobotSettings, Scenario, files};

const KEYS: [&str; 41] = [
    "format",
    "title",
    "extends",
    "duration",
    "step",
    "integrator",
    "seed",
    "reaction_axes",
    "recording",
    "world",
    "robots",
    "objects",
    "exclusions",
    "closures",
    "bolts",
    "pairs",
    "forces",
    "cameras",
    "targets",
    "light",
    "teleoperation",
    "trainer",
    "arena",
    "usarsim",
    "poses",
    "tasks",
    "task",
    "executive",
    "random",
    "reach",
    "checks",
    "faults",
    "catalogs",
    "sizing",
    "blocks",
    "margins",
    "identify",
    "study",
    "federation",
    "federates",
    "zenoh",
];

impl Scenario {
    /// `name` is a scenario or robot file, or something bundled. With no error in `faults`, there is a result.
    pub fn load(name: &Path, adjustments: &Adjustments, faults: &Faults) -> Option<Self> {
        Self::load_for(Audience::Nobody, name, adjustments, faults)
    }

    /// For a person at the controls, in the place of the modelled operator. All that can be flown is made ready for it.
    pub fn load_live(name: &Path, adjustments: &Adjustments, faults: &Faults) -> Option<Self> {
        let first = Faults::default();
        if let Some(scenario) = Self::load_for(Audience::Operator, name, adjustments, &first) {
            first.list().into_iter().for_each(|own| faults.push(own));
            return Some(scenario);
        }
        let mut scenario = Self::load_for(Audience::Watcher, name, adjustments, faults)?;
        let cause = first.list().into_iter().find(|own| own.severity == Severity::Error)?.cause;
        let warning = Diagnostic::warning(format!("this scenario can be watched but not flown, since then {cause}"));
        scenario.manifest.warnings.push(warning.to_string());
        faults.push(warning);
        Some(scenario)
    }

    fn load_for(audience: Audience, name: &Path, adjustments: &Adjustments, faults: &Faults) -> Option<Self> {
        let (source, folder) = faults.take(files::open(Path::new(""), name))?;
        let ((document, bare_robot), mut text) =
            (document(&source, &folder, &adjustments.files, faults)?, source.text().to_owned());
        let mut document = inheritance::resolve(document, &adjustments.overrides, &folder, &mut text, faults)?;
        adjustments.overrides.iter().for_each(|assignment| document.set(assignment, faults));
        let (document, company) = links::federates::resolve(document, faults)?;
        let (document, drawn) = random::resolve(document, faults);
        let document = fleet::roster::complete(document, &folder, adjustments.usarsim == Usarsim::Server, faults);
        let top = document.root(faults).table(&KEYS)?;
        let is_bare = bare_robot.is_some();
        let (bare_robot, mut files) = (bare_robot.map(|robot| (robot, source.name())), adjustments.files.clone());
        files.lookup.catalogues = catalogue_files(&top, &folder, &files.lookup.catalogues);
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let scenario = read(
            &top,
            document.part(&["tasks", "poses"]),
            robots::Origin { folder: &folder, bare_robot, adjustments, files },
            (audience, &stem, &company.awaited),
        );
        let mut scenario = Scenario { companions: company.load(name, adjustments, faults), ..scenario? };
        let manifest = &mut scenario.manifest;
        manifest.name = stem.into_owned();
        manifest.title = top.read("title", Field::text).unwrap_or(&manifest.name).to_owned();
        text.extend(scenario.executive.iter().map(|own| &*own.texts));
        (manifest.source, manifest.random) = (if is_bare { String::new() } else { text }, drawn.into_iter().collect());
        manifest.overrides = adjustments.describe();
        manifest.warnings = faults.list().iter().map(ToString::to_string).collect();
        (!faults.has_errors()).then_some(scenario)
    }
}

/// The scenario that `source` holds or, if it holds a robot, one with just that robot.
fn document(
    source: &Source,
    folder: &Path,
    settings: &RobotSettings,
    faults: &Faults,
) -> Option<(Node, Option<Robot>)> {
    let refuse_parts = || {
        let fault =
            Diagnostic::error(format!("`{}` is a table of parts or of data, not a robot or a scenario", source.name()));
        faults.push(fault.remedy("give a catalogue with --catalog, or try it with `robsim check`"));
    };
    if Catalogue::is_table(source) {
        refuse_parts();
        return None;
    }
    let own = if robsim_formats::is_xml(source) { None } else { Some(toml_file::parse(source, faults)?) };
    if own.as_ref().is_some_and(Catalogue::has_parts) {
        refuse_parts();
        return None;
    }
    if own
        .as_ref()
        .is_some_and(|own| own.has("robots") || own.has("objects") || !(own.has("joints") || own.has("base")))
    {
        return Some((own?, None));
    }
    let robot = files::read_robot(source, folder, settings, faults)?;
    let name = if is_valid_name(&robot.name) { &robot.name } else { "robot" };
    let text = format!("format = 1\n[robots.{}]\n", toml_file::quoted(name));
    let mut document = toml_file::parse(&Source::new(source.name(), text), faults)?;
    // A sketch may carry a task of its own.
    own.iter()
        .for_each(|own| ["title", "catalogs", "sizing", "task"].into_iter().for_each(|key| document.adopt(own, key)));
    if let Some(equipment) = own.map(|own| own.part(&fleet::roster::EQUIPMENT)) {
        document.change_entries(&["robots"], &mut |name, own| vec![(name.into(), equipment.clone().overlaid(own))]);
    }
    Some((document, Some(robot)))
}
