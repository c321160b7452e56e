//! Catalogues of motors, gears and bearings: the bundled one, and users' own in TOML or CSV.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::OnceLock;

use robsim_base::display::names;
use robsim_base::{Diagnostic, Faults, Location, Source, limits, nearest};
use robsim_model::{Bearing, Gear, JointKind, Motor};

pub use crate::robot_toml::drive::parts::Described;
use crate::table::records::{self, Records};
use crate::toml_file::{self, Field, Node};

/// Each kind's table, as `robsim list` prints it.
pub const BUNDLED: [(&str, &str); 3] = [
    ("motors", include_str!("../parts/motors.csv")),
    ("gears", include_str!("../parts/gears.csv")),
    ("bearings", include_str!("../parts/bearings.csv")),
];

/// Headings as data sheets have them.
const ALIASES: [(&str, &str); 10] = [
    ("weight", "mass"),
    ("terminal_resistance", "resistance"),
    ("terminal_inductance", "inductance"),
    ("nominal_voltage", "voltage"),
    ("nominal_torque", "continuous_torque"),
    ("nominal_current", "continuous_current"),
    ("max_winding_temperature", "max_temperature"),
    ("maximum_speed", "max_speed"),
    ("reduction", "ratio"),
    ("gear_ratio", "ratio"),
];

/// Among a list of catalogues, this stands for the bundled one.
const BUNDLED_NAME: &str = "bundled";

/// The user's own parts. The bundled ones can be found through it too.
#[derive(Clone, Debug, Default)]
pub struct Catalogue {
    pub(crate) motors: Vec<Motor>,
    pub(crate) gears: Vec<Gear>,
    pub(crate) bearings: Vec<Bearing>,
    offers_bundled: bool,
    /// The kind and the simplified name of each part.
    taken: HashSet<(&'static str, String)>,
}

/// Without letter case, spaces and hyphens, in which people differ.
fn simplified(name: &str) -> String {
    name.to_lowercase().replace([' ', '-', '_'], "")
}

impl Catalogue {
    /// Each file comes with where it is named, if that is in a file.
    pub fn load(files: &[(PathBuf, Option<Location>)], faults: &Faults) -> Self {
        let (mut catalogue, mut seen) = (Self::default(), HashSet::new());
        for (file, location) in
            files.iter().filter(|(file, _)| seen.insert(file.canonicalize().unwrap_or(file.clone())))
        {
            match Source::read(file) {
                Ok(source) => catalogue.add(&source, faults),
                Err(_) if file.ends_with(BUNDLED_NAME) => catalogue.offers_bundled = true,
                Err(fault) => faults.push(Diagnostic { location: location.clone(), ..fault }),
            }
        }
        catalogue
    }

    /// Whether `source` is meant for one, and not for a robot or a scenario.
    pub fn recognises(source: &Source) -> bool {
        let document = || toml_file::parse(source, &Faults::default());
        Self::is_table(source) || (!crate::is_xml(source) && document().as_ref().is_some_and(Self::has_parts))
    }

    pub fn is_table(source: &Source) -> bool {
        [".csv", ".tsv"].iter().any(|ending| source.name().to_lowercase().ends_with(ending))
    }

    pub fn has_parts(document: &Node) -> bool {
        BUNDLED.iter().any(|(key, _)| document.has(key)) && !["robots", "joints"].iter().any(|key| document.has(key))
    }

    /// The user's own parts of a kind.
    pub fn own<P: Described>(&self) -> &[P] {
        P::shelf(self)
    }

    fn bundled() -> &'static Self {
        static PARTS: OnceLock<Catalogue> = OnceLock::new();
        PARTS.get_or_init(|| {
            let mut all = Self::default();
            BUNDLED.iter().for_each(|(name, text)| all.add(&Source::new(*name, *text), &Faults::default()));
            all
        })
    }

    /// What may be selected: the user's parts of a kind or, with none, the bundled ones.
    pub fn offered<P: Described>(&self) -> impl Iterator<Item = &P> {
        let own = P::shelf(self);
        own.iter().chain(P::shelf(Self::bundled()).iter().filter(|_| own.is_empty() || self.offers_bundled))
    }

    /// The maker's name in front may be left out.
    pub fn find<P: Described>(&self, name: &str) -> Result<&P, Diagnostic> {
        let (all, wanted) = (|| P::shelf(self).iter().chain(P::shelf(Self::bundled())), simplified(name));
        let ends_so = |part: &&P| {
            let own = &part.label().name;
            own.match_indices(' ').any(|(at, _)| simplified(&own[at..]) == wanted)
        };
        let is_only = |first: &&P| {
            all().filter(ends_so).all(|own| simplified(&own.label().name) == simplified(&first.label().name))
        };
        let only = || all().find(ends_so).filter(is_only);
        all().find(|part| simplified(&part.label().name) == wanted).or_else(only).ok_or_else(|| {
            let fault = Diagnostic::error(format!("no catalogue has the {} `{name}`", P::NOUN));
            let whole = || all().map(|part| part.label().name.as_str());
            let short = nearest(name, whole().filter_map(|own| Some(own.split_once(' ')?.1)));
            let meant =
                nearest(name, whole()).or_else(|| whole().find(|own| short.is_some_and(|end| own.ends_with(end))));
            let hint = meant.map(|own| format!("did you mean `{own}`? "));
            fault.remedy(format!("{}`robsim list {}s` shows the bundled ones", hint.unwrap_or_default(), P::NOUN))
        })
    }

    fn add(&mut self, source: &Source, faults: &Faults) {
        let is_toml = source
            .text()
            .lines()
            .any(|line| line.trim_start().starts_with("[[") || line.replace(' ', "").starts_with("format="));
        if is_toml {
            self.add_toml(source, faults)
        } else {
            self.add_csv(source, faults)
        };
    }

    fn add_toml(&mut self, source: &Source, faults: &Faults) -> Option<()> {
        let document = toml_file::parse(source, faults)?;
        let top = document.root(faults).table(&["format", "title", "motors", "gears", "bearings"])?;
        top.check_format();
        top.items("motors").iter().for_each(|field| _ = self.add_part::<Motor>(field));
        top.items("gears").iter().for_each(|field| _ = self.add_part::<Gear>(field));
        top.items("bearings").iter().for_each(|field| _ = self.add_part::<Bearing>(field));
        Some(())
    }

    /// A row's kind is in its column `kind`, or else it is the kind that has the most of the row's figures.
    fn add_csv(&mut self, source: &Source, faults: &Faults) -> Option<()> {
        let Records { header, keys, rows } = faults.take(records::read(source, &ALIASES))?;
        let kinds = [("motor", Motor::keys()), ("gear", Gear::keys()), ("bearing", Bearing::keys())];
        let known = || kinds.iter().flat_map(|(_, keys)| keys).copied().chain(["kind"]);
        let is_known = |key: &str| known().any(|own| own == key);
        let unknown: Vec<&String> = keys.iter().filter(|key| !is_known(key)).collect();
        if !unknown.is_empty() {
            let meant =
                unknown.iter().find_map(|key| Some(format!("is `{key}` meant for `{}`?", nearest(key, known())?)));
            let fault = Diagnostic::warning(format!("these columns are not used: {}", names(unknown.iter().take(12))));
            faults.push(Diagnostic { remedy: meant, ..fault.at(&header) });
        }
        for (location, cells) in rows.into_iter().take_while(|_| !faults.is_full()) {
            let has = |own: &[&str]| cells.iter().filter(|(key, _)| own.contains(&key.as_str())).count();
            let fitting = || (0..kinds.len()).rev().max_by_key(|&kind| has(&kinds[kind].1));
            let kind = cells.iter().find(|(key, _)| key == "kind").map_or_else(fitting, |(_, word)| {
                kinds.iter().position(|(noun, _)| word.to_lowercase().starts_with(noun))
            });
            let is_both = has(&["ratio"]) > 0 && has(&["torque_constant", "resistance"]) > 0;
            let row = Node::of_texts(cells.into_iter().filter(|(key, _)| key != "kind" && is_known(key)), &location);
            let field = row.root(faults);
            match kind {
                _ if is_both => field.refuse(
                    Diagnostic::error("this row has the figures of a motor and of a gear")
                        .remedy("give a gearmotor as two rows"),
                ),
                Some(0) => self.add_part::<Motor>(&field),
                Some(1) => self.add_part::<Gear>(&field),
                Some(_) => self.add_part::<Bearing>(&field),
                None => field.refuse(Diagnostic::error("a part's `kind` is motor, gear or bearing")),
            };
        }
        Some(())
    }

    fn add_part<P: Described>(&mut self, field: &Field) -> Option<()> {
        let (table, mut part) = (field.table(&P::keys())?, P::default());
        let name = table.require("name", "\"My part\"")?;
        part.change(&table, JointKind::Revolute);
        if part.label().source.is_empty() {
            part.label_mut().source = format!("{}, line {}", field.location().file(), field.location().line());
        }
        if !self.taken.insert((P::NOUN, simplified(&part.label().name))) {
            return name.refuse(Diagnostic::error(format!("two {}s are named `{}`", P::NOUN, part.label().name)));
        }
        if self.taken.len() > limits::PARTS {
            return name.refuse(Diagnostic::error(format!(
                "the catalogues have more than the limit of {} parts",
                limits::PARTS
            )));
        }
        P::shelf_mut(self).push(part);
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_parts_are_sound_and_say_where_they_come_from() {
        let (faults, mut all) = (Faults::default(), Catalogue::default());
        BUNDLED.iter().for_each(|(name, text)| all.add(&Source::new(*name, *text), &faults));
        assert!(faults.list().is_empty(), "{:?}", faults.list());
        let labels = all.motors.iter().map(|part| &part.label).chain(all.gears.iter().map(|part| &part.label));
        for label in labels.chain(all.bearings.iter().map(|part| &part.label)) {
            assert_eq!(label.name.starts_with("generic "), label.source.starts_with("No source"), "{label:?}");
            assert!(!label.source.contains(", line "), "{label:?}");
        }
        assert_eq!(Catalogue::default().find::<Motor>("re40").unwrap().resistance, Some(1.13));
    }
}
