//! `[federates.NAME]`: one file for several federates, each of which is the rest of the file with its table laid over it.

use std::path::Path;
use std::sync::Arc;

use robsim_base::{Diagnostic, Faults, Source, limits, position_of, suggest};
use robsim_formats::toml_file::{self, Field, Node, quoted};

use crate::read::entry;
use crate::{Adjustments, Scenario};

#[derive(Default)]
pub(in crate::read) struct Company {
    /// All that keep time.
    pub awaited: Vec<String>,
    /// Those that are to run beside this one.
    companions: Vec<String>,
}

/// The document of the federate that `federation.federate` names, or else of the first.
pub(in crate::read) fn resolve(mut document: Node, faults: &Faults) -> Option<(Node, Company)> {
    let Some(table) = document.get("federates").cloned() else { return Some((document, Company::default())) };
    let (whole, stated) = (table.named("federates", faults), document.part(&["federation"]));
    let entries: Vec<Field> = whole.entries()?.into_iter().map(|own| own.0).collect();
    if !(1..=limits::SCENARIO_FEDERATES).contains(&entries.len()) {
        return whole
            .refuse(Diagnostic::error(format!("a file has from 1 to {} federates", limits::SCENARIO_FEDERATES)));
    }
    faults.unless_any(|| {
        entries.iter().for_each(check);
        let is_set = |own: &&Field| own.location().file() == toml_file::OVERRIDES;
        let written = || entries.iter().filter(|own| !is_set(own)).map(Field::key);
        for own in entries.iter().filter(is_set).filter(|_| written().next().is_some()) {
            own.note(
                Diagnostic::error(format!("this file has no federate `{}`", own.key()))
                    .remedy(suggest(own.key(), written())),
            );
        }
        Some(())
    })?;
    let names = || entries.iter().map(Field::key);
    let chosen = match entry(entry(Some(stated.root(faults)), "federation"), "federate") {
        Some(field) => {
            let name = field.text()?;
            let fault =
                || Diagnostic::error(format!("this file has no federate `{name}`")).remedy(suggest(name, names()));
            Some(field.take(position_of(name, names()).ok_or_else(fault))?)
        }
        None => None,
    };
    let own = entries[chosen.unwrap_or(0)];
    let named = Source::new("the federate's name", format!("federation.federate = {}", quoted(own.key())));
    document.change_entries(&[], &mut |key, own| {
        Vec::from_iter((!key.eq_ignore_ascii_case("federates")).then(|| (key.into(), own)))
    });
    let keeps_time =
        |own: &&Field| entry(entry(Some(**own), "federation"), "observer").is_none_or(|own| own.flag() != Some(true));
    let company = Company {
        awaited: entries.iter().filter(keeps_time).map(|own| own.key().into()).collect(),
        companions: names().skip(1).filter(|_| chosen.is_none()).map(Into::into).collect(),
    };
    Some((document.overlaid(own.with_arguments(&[])).overlaid(toml_file::parse(&named, faults)?), company))
}

/// Its name is also that of a folder.
fn check(field: &Field) {
    let name = field.key();
    if name.is_empty()
        || name.starts_with('.')
        || !name.chars().all(|own| own.is_alphanumeric() || "-_. ".contains(own))
    {
        field.note(
            Diagnostic::error(format!("`{name}` cannot name a federate")).remedy("use letters, digits, `-` and `_`"),
        );
    }
    _ = field.entries();
    for own in ["federates", "extends", "format"].into_iter().filter_map(|key| entry(Some(*field), key)) {
        own.note(Diagnostic::error(format!("`{}` belongs at the top of the file", own.key())));
    }
}

impl Company {
    /// What a program or a flag adds to a scenario is for the first federate alone.
    pub fn load(&self, file: &Path, given: &Adjustments, faults: &Faults) -> Vec<Arc<Scenario>> {
        let load = |name: &String| {
            let overrides = given.overrides.iter().cloned().chain([format!("federation.federate={}", quoted(name))]);
            let adjustments =
                Adjustments { overrides: overrides.collect(), files: given.files.clone(), ..Adjustments::default() };
            let (own, known) = (Faults::default(), faults.list().iter().map(ToString::to_string).collect::<Vec<_>>());
            let scenario = Scenario::load(file, &adjustments, &own);
            scenario
                .iter()
                .flat_map(|own| own.unfed.iter().chain(&own.prompts))
                .for_each(|fault| own.push(fault.clone()));
            own.list().into_iter().filter(|own| !known.contains(&own.to_string())).for_each(|own| faults.push(own));
            scenario.map(Arc::new)
        };
        self.companions.iter().filter_map(load).collect()
    }
}
