//! `[objects.NAME.telemetry]`: what an object says of itself.

use crate::read::sampling;
use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::{Flaws, Time};

use super::{check_name, entry};
use crate::world::Telemetry;

/// A value is of the first that its unit fits.
const KINDS: [Kind; 15] = [
    Kind::Number,
    Kind::Voltage,
    Kind::Current,
    Kind::Temperature,
    Kind::Power,
    Kind::Resistance,
    Kind::Torque,
    Kind::Force,
    Kind::Length,
    Kind::Speed,
    Kind::Angle,
    Kind::Frequency,
    Kind::AngularSpeed,
    Kind::Mass,
    Kind::Time,
];

pub(super) fn read(top: &Table, step: Time) -> Vec<Telemetry> {
    let objects = top.get("objects").filter(Field::is_table).and_then(|own| own.entries()).unwrap_or_default();
    let of_object = |(object, _): (Field, _)| {
        let entries = entry(Some(object), "telemetry").and_then(|own| own.entries()).unwrap_or_default();
        let read = |(field, location): &(Field, &robsim_base::Location)| {
            check_name(field, location).and_then(|()| reading(object.key(), field, step))
        };
        entries.iter().filter_map(read).collect::<Vec<_>>()
    };
    objects.into_iter().flat_map(of_object).collect()
}

fn reading(object: &str, field: &Field, step: Time) -> Option<Telemetry> {
    let table = if field.is_table() { Some(field.table(&["value", "noise", "rate"])?) } else { None };
    let value = table.as_ref().map_or(Some(*field), |own| own.require("value", "\"28 V\""))?;
    let text = value.as_word()?;
    let fault =
        || Diagnostic::error(format!("`{text}` has no unit that telemetry can have")).remedy("give a bare number");
    let kind = value.take(KINDS.into_iter().find(|own| own.parse(&text).is_ok()).ok_or_else(fault))?;
    let noise = table.as_ref().and_then(|own| own.read("noise", |own| super::sensors::size(own, kind))).unwrap_or(0.0);
    let period = table.and_then(|own| sampling(&own, step)).unwrap_or(step);
    let flaws = Flaws {
        noise: vec![noise],
        bias: vec![0.0],
        resolution: vec![0.0],
        period,
        delay: Time::ZERO,
        faults: Vec::new(),
    };
    Some(Telemetry { path: format!("{object}/telemetry/{}", field.key()), kind, value: value.quantity(kind)?, flaws })
}
