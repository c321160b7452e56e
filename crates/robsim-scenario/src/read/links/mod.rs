//! What joins a scenario to other programs. `docs/federation.md` describes the keys.

mod attributes;
mod bus;
pub(super) mod federates;
mod federation;
mod sharing;
mod steering;

use std::path::Path;
use std::time::Duration;

use crate::read::one_or_several;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::{Shape, Signal, SignalTable, Time};

use super::{Names, count};
use crate::World;
use crate::links::LinkTerms;
use crate::wiring::Wiring;

pub(super) struct Context<'a> {
    pub world: &'a World,
    pub wiring: &'a mut Wiring,
    pub step: Time,
    pub folder: &'a Path,
    /// The file's name without its ending.
    pub name: &'a str,
    pub awaited: &'a [String],
}

/// It adds their signals.
pub(super) fn read(top: &Table, mut context: Context, names: &mut Names) -> LinkTerms {
    let mut links = LinkTerms::default();
    let mut stated =
        |key| top.get(key).filter(|own| !own.is("none")).inspect(|own| _ = names.reserve_for_table(key, own));
    if let Some(field) = stated("federation") {
        links.federation = federation::read(&field, &mut context, &mut links);
    }
    if let Some(field) = stated("zenoh") {
        links.bus = bus::read(&field, (&mut context.wiring.table, context.step), &mut links);
    }
    let fed = &links.fed;
    let overlaps = |a: Signal, b: Signal| a.start < b.range().end && b.start < a.range().end;
    for (index, (signal, place)) in fed.iter().enumerate() {
        if fed[..index].iter().any(|own| overlaps(own.0, *signal)) {
            let cause = format!("two inputs write `{}`", context.wiring.table.path_of(*signal));
            top.whole().faults().push(Diagnostic::error(cause).at(place));
        }
    }
    links
}

/// A new signal, which `field` asks for.
fn declare(field: &Field, table: &mut SignalTable, path: String, shape: Shape) -> Signal {
    if table.find(&path).is_ok() {
        field.note(Diagnostic::error(format!("two signals would be named `{path}`")));
    }
    table.add(path, shape)
}

fn texts(table: &Table, key: &str) -> Vec<String> {
    one_or_several(table.get(key)).iter().filter_map(Field::text).map(Into::into).collect()
}

fn patience(table: &Table) -> Duration {
    let stated = table.read("patience", |own| own.positive(Kind::Time));
    Duration::from_secs_f64(stated.unwrap_or(60.0).min(limits::DURATION))
}
