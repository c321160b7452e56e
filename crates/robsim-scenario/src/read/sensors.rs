//! `[robots.NAME.sensors]`.

use std::f64::consts::TAU;

use crate::read::sampling;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_model::{JointKind, Link, Side};
use robsim_sim::{Flaws, Shape, Time};

use super::fleet::devices::is_device;
use super::robots::Crew;
use super::{DEVICES, check_name, whole_steps};
use crate::world::{Measures, Sensor};

const FLAWS: [&str; 6] = ["type", "noise", "bias", "resolution", "rate", "delay"];
const TYPES: [(&str, &[&str]); 6] = [
    ("encoder", &["joint", "side", "counts"]),
    ("tachometer", &["joint", "side"]),
    ("current", &["joint"]),
    ("torque", &["joint"]),
    ("force", &["link"]),
    ("imu", &["link", "position"]),
];

/// Those of the member that was enlisted last.
pub(super) fn read(robot: &Table, crew: &Crew, step: Time) -> Vec<Sensor> {
    let entries = robot.read("sensors", Field::entries).unwrap_or_default();
    let is_vehicle = robot.get("vehicle").is_some_and(|own| !own.is("none"));
    for (field, _) in entries.iter().filter(|own| !is_vehicle && is_device(&own.0)) {
        field.note(Diagnostic::warning("only a `vehicle` has this kind of sensor, so it is left out"));
    }
    entries
        .iter()
        .filter(|own| !own.0.is("none") && !is_device(&own.0))
        .filter_map(|(field, location)| check_name(field, location).and_then(|()| sensor(field, crew, step)))
        .collect()
}

fn sensor(field: &Field, crew: &Crew, step: Time) -> Option<Sensor> {
    let (member, model) = crew.members.last().zip(crew.models.last())?;
    let (kind, keys) = field.tagged("type", &[&TYPES[..], &DEVICES].concat())?;
    let (table, first) = (field.table(&[&FLAWS[..], keys].concat())?, member.arm.links.start);
    let place = table.require(keys[0], "\"wrist\"")?;
    let link = first
        + place.take(if keys[0] == "link" {
            model.find_link(place.text()?)
        } else {
            model.find_axis(place.text()?)
        })?;
    let Link { joint, .. } = &crew.links[link];
    let side = table.read("side", |field| field.choice(&Side::NAMES)).unwrap_or(Side::Link);
    let units = if side == Side::Motor { joint.drive.motor_kind(joint.kind) } else { joint.kind }.units();
    if (side == Side::Motor && !joint.drive.has_motor_side())
        || (kind == "current" && joint.drive.motor.constant().is_none())
    {
        let fault = Diagnostic::error(format!("joint `{}` has no motor for this sensor to read", joint.name));
        return place.refuse(fault.remedy("describe it in the joint's drive, with its `torque_constant`"));
    }
    let point = table.read("position", |field| field.vector(Kind::Length)).unwrap_or_default();
    let (link, measures, shape) = match kind {
        "encoder" => (link, Measures::Position(side), Shape::Scalar(units.position)),
        "tachometer" => (link, Measures::Speed(side), Shape::Scalar(units.speed)),
        "current" => (link, Measures::Current, Shape::Scalar(Kind::Current)),
        "torque" => (link, Measures::Torque, Shape::Scalar(units.effort)),
        "force" if joint.kind == JointKind::Free => {
            place.refuse(Diagnostic::error("nothing holds a free link, so no force passes there"))?
        }
        "force" => (link, Measures::Wrench, Shape::WRENCH),
        _ => (member.piece_at(link, point), Measures::Inertial(point), Shape::INERTIAL),
    };
    let sizes = |key, is_signed| {
        table.read(key, |field| components(field, shape, is_signed)).unwrap_or(vec![0.0; shape.kinds().len()])
    };
    let resolution = match table.at_most_one(&["resolution", "counts"]) {
        Some(("counts", field)) if units.position == Kind::Angle => vec![TAU / field.positive(Kind::Number)?],
        Some(("counts", field)) => {
            field.refuse(Diagnostic::error("`counts` are those of one turn").remedy("give a slide's `resolution`"))?
        }
        _ => sizes("resolution", false),
    };
    let delay = table.read("delay", |field| delay(field, step));
    let period = sampling(&table, step).unwrap_or(step);
    let (noise, bias, delay) = (sizes("noise", false), sizes("bias", true), delay.unwrap_or_default());
    let flaws = Flaws { noise, bias, resolution, period, delay, faults: Vec::new() };
    Some(Sensor { path: format!("{}/sensors/{}", member.arm.name, field.key()), link, measures, shape, flaws })
}

pub(super) fn delay(field: &Field, step: Time) -> Option<Time> {
    whole_delay(field, field.non_negative(Kind::Time)?, step)
}

pub(super) fn whole_delay(field: &Field, length: f64, step: Time) -> Option<Time> {
    match whole_steps(field, length, step) {
        delay if delay.0 / step.0 <= limits::DELAY_STEPS => Some(delay),
        _ => field.refuse(Diagnostic::error(format!("a delay is limited to {} steps", limits::DELAY_STEPS))),
    }
}

/// A number for each component. Of six, two serve for the linear and the angular three.
pub(super) fn components(field: &Field, shape: Shape, is_signed: bool) -> Option<Vec<f64>> {
    let (kinds, items) = (shape.kinds(), if field.is_list() { field.list()? } else { vec![*field] });
    if items.len() != kinds.len() && (items.len(), kinds.len()) != (2, 6) {
        let wanted = if kinds.len() == 1 { "one value" } else { "two values, linear and angular, or all six" };
        return field.refuse(Diagnostic::error(format!("this sensor's `{}` needs {wanted}", field.key())));
    }
    let read = |(index, &kind): (usize, &Kind)| {
        let item = &items[index * items.len() / kinds.len()];
        if is_signed { item.quantity(kind) } else { size(item, kind) }
    };
    kinds.iter().enumerate().map(read).collect()
}

/// Of an error. A difference of temperatures is not counted from any zero.
pub(super) fn size(field: &Field, kind: Kind) -> Option<f64> {
    if kind == Kind::Temperature { field.quantity_in("K").map(f64::abs) } else { field.non_negative(kind) }
}
