//! A drive's own linear stage, its amplifier, its brake and its noise.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_model::{Amplifier, Applied, Brake, Drive, JointKind, ProcessNoise, Stage};

use crate::robot_toml::figures;
use crate::toml_file::{Field, Table};

pub const STAGE_KEYS: [&str; 6] = ["numerator", "denominator", "a", "b", "c", "d"];

pub fn stage(table: &Table) -> Option<Stage> {
    let is_fraction = table.get("numerator").or(table.get("denominator")).is_some();
    let stage = if is_fraction { fraction(table) } else { state_space(table) }?;
    let entries = stage.a.iter().chain([&stage.b, &stage.c]).flatten().chain([&stage.d]);
    if !entries.into_iter().all(|entry| entry.abs() <= limits::STAGE_ENTRY) {
        let cause = format!("a pole or a gain of this stage is beyond the limit of {:e}", limits::STAGE_ENTRY);
        return table.whole().refuse(Diagnostic::error(cause));
    }
    Some(stage)
}

/// A list of numbers. As python-control prints them, a column has brackets around each entry, and a row two around all.
fn numbers(field: &Field) -> Option<Vec<f64>> {
    let items = if field.is_list() { field.list()? } else { return Some(vec![field.quantity(Kind::Number)?]) };
    let all = items.iter().map(numbers).collect::<Option<Vec<_>>>()?.concat();
    if all.len() > limits::STAGE_ORDER + 1 {
        return field.refuse(Diagnostic::error(format!("a stage's order is limited to {}", limits::STAGE_ORDER)));
    }
    Some(all)
}

fn fraction(table: &Table) -> Option<Stage> {
    ["a", "b", "c", "d"].iter().for_each(|key| _ = table.at_most_one(&["numerator", key]));
    let [numerator, denominator] = ["numerator", "denominator"].map(|key| {
        let all = numbers(&table.require(key, "[1, 50]")?)?;
        Some(all.into_iter().skip_while(|&coefficient| coefficient == 0.0).collect::<Vec<f64>>())
    });
    let (numerator, denominator) = (numerator?, denominator?);
    if denominator.is_empty() || numerator.len() > denominator.len() {
        let fault = Diagnostic::error("no real stage has more zeros than poles, or a denominator of zero");
        return table.whole().refuse(fault.remedy("give the highest power of s first; add a fast pole to a pure lead"));
    }
    Some(Stage::of_fraction(&numerator, &denominator))
}

fn state_space(table: &Table) -> Option<Stage> {
    let rows = table.require("a", "[[0, 1], [-100, -14]]").and_then(|rows| rows.list());
    let a = rows.and_then(|rows| rows.iter().map(numbers).collect::<Option<Vec<_>>>());
    let [b, c] = ["b", "c"].map(|key| numbers(&table.require(key, "[0, 1]")?));
    let (a, b, c, d) = (a?, b?, c?, table.get("d").map_or(Some(vec![0.0]), |field| numbers(&field))?);
    if d.len() != 1 || a.iter().chain([&b, &c]).any(|row| row.len() != a.len()) {
        let cause =
            format!("with {} rows in `a`, each of them, `b` and `c` need as many numbers, and `d` one", a.len());
        return table.whole().refuse(Diagnostic::error(cause).remedy("a stage has one input and one output"));
    }
    Some(Stage { a, b, c, d: d[0] })
}

pub(super) fn amplifier(field: &Field, amplifier: &mut Amplifier) -> Option<()> {
    let table = field.table(&figures::keys::<Amplifier>(&["mode", "bandwidth"]))?;
    let mode = table.read("mode", |field| field.choice(&[("voltage", false), ("current", true)]));
    amplifier.sets_current = mode.unwrap_or(amplifier.sets_current);
    if let Some(field) = table.get("bandwidth") {
        amplifier.bandwidth = if field.is("none") { None } else { field.bandwidth() };
    }
    // A current amplifier's gain may carry its unit, which a plain number may not.
    let per_volt = table.get("gain").filter(|gain| amplifier.sets_current && !gain.is_bare() && !gain.is("none"));
    figures::read(&table.without(per_volt.map_or("", |_| "gain")), JointKind::Revolute, amplifier);
    if let Some(field) = per_volt {
        let gain = field.quantity_in("A/V")?;
        amplifier.gain =
            if gain > 0.0 { Some(gain) } else { field.refuse(Diagnostic::error("`gain` must be above zero")) };
    }
    Some(())
}

pub(super) fn brake(field: &Field, brake: &mut Brake) -> Option<()> {
    let table = field.table(&figures::keys::<Brake>(&["applied"]))?;
    if brake.torque.is_none() {
        table.require("torque", "\"0.4 N*m\"");
    }
    brake.applied = table.read("applied", |field| field.choice(&Applied::NAMES)).unwrap_or(brake.applied);
    figures::read(&table, JointKind::Revolute, brake);
    Some(())
}

pub(super) fn noise(field: &Field, joint: JointKind, drive: &mut Drive) -> Option<()> {
    let (table, kinds) = (field.table(&ProcessNoise::PLACES)?, drive.noise_kinds(joint));
    for ((key, kind), size) in ProcessNoise::PLACES.into_iter().zip(kinds).zip(&mut drive.noise.0) {
        *size = table.read(key, |field| field.non_negative(kind)).unwrap_or(*size);
    }
    Some(())
}
