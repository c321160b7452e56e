//! Reads a scenario file. `docs/scenarios.md` describes it.

mod blocks;
mod cameras;
mod checks;
mod contact;
mod control;
mod executive;
mod faults;
mod fleet;
mod flyer;
mod inheritance;
mod links;
mod loading;
mod model;
mod names;
mod random;
mod reach;
mod robots;
mod sensors;
mod sizing;
mod study;
mod surroundings;
mod task;
mod telemetry;
mod terms;
mod times;
mod trainer;
mod whole;

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_formats::toml_file::Field;
use robsim_sim::Foreign;

use crate::{OwnNode, RobotSettings};
pub(crate) use blocks::{output_path, resolve_foreign, signal};
pub(crate) use fleet::devices::TYPES as DEVICES;
pub(crate) use fleet::orders::order_in;
pub(crate) use names::is_valid_name;
use names::{Names, check_name};
pub(crate) use task::{Script, VERBS};
use times::{period, sampling, time, whole_steps, window};

/// Changes that the caller lays over the file.
#[derive(Clone, Debug, Default)]
pub struct Adjustments {
    /// Each `key=value`.
    pub overrides: Vec<String>,
    /// These three apply to the only robot that has joints, whatever its name.
    pub payload: Option<String>,
    pub tool: Option<String>,
    /// A limit for all joints whose kind its unit fits.
    pub accelerations: Vec<String>,
    /// For every robot file.
    pub files: RobotSettings,
    pub blocks: Vec<Foreign>,
    pub nodes: Vec<OwnNode>,
    pub usarsim: Usarsim,
}

/// The part that a run has in USARSim's protocol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usarsim {
    #[default]
    None,
    /// Clients bring robots of their own.
    Server,
    /// Its vehicles are on an outside server.
    Client,
}

/// Who is there while a scenario runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Nobody,
    /// Who flies only what the file says can be flown.
    Watcher,
    Operator,
}

impl Adjustments {
    fn describe(&self) -> Vec<String> {
        let named = [
            ("payload", self.payload.as_slice()),
            ("tool", self.tool.as_slice()),
            ("acceleration", &self.accelerations),
        ];
        let named =
            named.into_iter().flat_map(|(name, values)| values.iter().map(move |value| format!("{name} {value}")));
        self.overrides.iter().cloned().chain(named).collect()
    }
}

/// The entry `key` of a table, whose faults have been noted already.
fn entry<'a>(table: Option<Field<'a>>, key: &str) -> Option<Field<'a>> {
    let entries = table.filter(Field::is_table)?.entries()?.into_iter().map(|own| own.0);
    entries
        .clone()
        .find(|own| own.key() == key)
        .or_else(|| entries.into_iter().find(|own| own.key().eq_ignore_ascii_case(key)))
}

/// A linear and an angular figure, both above zero.
fn two(field: &Field, kinds: [Kind; 2]) -> Option<[f64; 2]> {
    match &field.list()?[..] {
        [linear, angular] => Some([linear.positive(kinds[0])?, angular.positive(kinds[1])?]),
        _ => field.refuse(Diagnostic::error(format!("`{}` needs two values, linear and angular", field.key()))),
    }
}

fn one_or_several<'a>(field: Option<Field<'a>>) -> Vec<Field<'a>> {
    field.map(|field| if field.is_list() { field.list().unwrap_or_default() } else { vec![field] }).unwrap_or_default()
}

fn count(field: &Field, [least, most]: [usize; 2]) -> Option<usize> {
    let fault = || Diagnostic::error(format!("`{}` is from {least} to {most}", field.key()));
    field.take(usize::try_from(field.whole_number()?).ok().filter(|own| (least..=most).contains(own)).ok_or_else(fault))
}
