//! Those of a robot's `sensors` that only a vehicle has.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, limits};
use robsim_formats::robot_toml::parts;
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::sensors::{Device, Element, Flaws, Sense};
use robsim_mobility::{Fan, Head, every};
use robsim_sim::Time;

use super::chassis::Frames;
use super::{share, word};
use crate::read::cameras::{field_of_view, picture_size};
use crate::read::{check_name, entry, one_or_several, sampling};

const RANGING: [&str; 6] = ["elements", "range", "noise", "drift", "dropouts", "false_detections"];
const RECKONING: [&str; 3] = ["noise", "drift", "dropouts"];

/// Each with the keys that it takes beside those of all.
pub(crate) const TYPES: [(&str, &[&str]); 12] = [
    ("scanner", &["beams", "field_of_view", "range", "noise", "drift", "dropouts", "false_detections"]),
    ("sonar", &["cone", "elements", "range", "noise", "drift", "dropouts", "false_detections"]),
    ("infrared", &RANGING),
    ("touch", &["elements", "diameter", "dropouts", "false_detections"]),
    ("odometry", &RECKONING),
    ("wheel_encoders", &["resolution", "noise", "drift", "dropouts"]),
    ("ins", &RECKONING),
    ("gps", RANGING.split_at(2).1),
    ("ground_truth", &[]),
    ("rfid", RANGING.split_at(1).1),
    ("victim", &["field_of_view", "range", "noise", "drift", "dropouts", "false_detections"]),
    ("camera", &["size", "field_of_view", "noise"]),
];

pub(in crate::read) fn is_device(field: &Field) -> bool {
    entry(Some(*field), "type").is_some_and(|own| TYPES.iter().any(|kind| own.is(kind.0)))
}

pub(super) fn read(robot: &Table, frames: &Frames, head: &Head, step: Time) -> Vec<Device> {
    let entries = robot.get("sensors").filter(Field::is_table).and_then(|own| own.entries()).unwrap_or_default();
    let own = entries.iter().filter(|own| is_device(&own.0));
    own.filter_map(|(field, at)| check_name(field, at).and_then(|()| device(field, frames, head, step))).collect()
}

fn device(field: &Field, frames: &Frames, head: &Head, step: Time) -> Option<Device> {
    let (kind, keys) = field.tagged("type", &TYPES)?;
    let is_placed = !["odometry", "wheel_encoders", "ins", "ground_truth"].contains(&kind);
    let placing: &[&str] = if is_placed { &["link", "position", "rpy", "quaternion"] } else { &[] };
    let table = field.table(&[&["type", "rate", "record", "usarsim"], placing, keys].concat())?;
    let link = table.get("link").map_or(Some(0), |own| own.take(frames.robot.find_link(own.text()?)))?;
    let Some(mount) = frames.mount(&head.joints, link, parts::pose(&table)) else {
        return table
            .get("link")?
            .refuse(Diagnostic::error("this sensor must ride on the chassis, or on the vehicle's `head`"));
    };
    let alias = table
        .read("usarsim", word)
        .unwrap_or_else(|| field.key().replace(|own: char| !own.is_ascii_graphic() || "{}".contains(own), "_"));
    let sense = sense(kind, &table, &alias)?;
    let kinds = match kind {
        "camera" => [Kind::Number; 2],
        "wheel_encoders" => [Kind::Angle; 2],
        _ => [Kind::Length, Kind::Angle],
    };
    let sizes = |key| match (&one_or_several(table.get(key))[..], kind) {
        ([], _) => Some([0.0; 2]),
        ([linear, angular], "odometry" | "ins") => {
            Some([linear.non_negative(kinds[0])?, angular.non_negative(kinds[1])?])
        }
        ([own, ..], "odometry" | "ins") => {
            own.refuse(Diagnostic::error(format!("this sensor's `{key}` needs two values, linear and angular")))
        }
        ([own], _) => {
            own.non_negative(kinds[0]).map(|own| if kind == "wheel_encoders" { [0.0, own] } else { [own, 0.0] })
        }
        ([own, ..], _) => own.refuse(Diagnostic::error(format!("this sensor's `{key}` needs one value"))),
    };
    let [dropouts, false_detections] =
        ["dropouts", "false_detections"].map(|key| table.read(key, share).unwrap_or(0.0));
    Some(Device {
        name: field.key().into(),
        alias,
        mount,
        period: sampling(&table, step).unwrap_or(every(0.1, step)),
        flaws: Flaws { noise: sizes("noise")?, drift: sizes("drift")?, dropouts, false_detections, stuck: Vec::new() },
        is_recorded: table
            .read("record", Field::flag)
            .unwrap_or(!matches!(sense, Sense::Scanner { .. } | Sense::Rfid { .. } | Sense::Victims { .. })),
        sense,
    })
}

fn sense(kind: &str, table: &Table, alias: &str) -> Option<Sense> {
    let figure = |key, kind, usual: f64| table.read(key, |own| own.positive(kind)).unwrap_or(usual);
    let range = |usual: [f64; 2]| table.read("range", |own| range(own, usual[0])).unwrap_or(usual);
    let elements = || table.read("elements", elements).unwrap_or(vec![(alias.into(), Pose::identity())]);
    Some(match kind {
        "scanner" => {
            let beams = across_and_up(table, "beams", [181.0, 1.0], |own| own.whole_number().map(|own| own as f64))?;
            if !(1.0..=limits::BEAMS as f64).contains(&(beams[0] * beams[1])) {
                return table
                    .get("beams")?
                    .refuse(Diagnostic::error(format!("a scanner has from 1 to {} beams", limits::BEAMS)));
            }
            let angles = angles(table, [180.0, if beams[1] > 1.0 { 30.0 } else { 0.0 }])?;
            Sense::Scanner {
                fan: Fan::new((beams[0] as usize, angles[0]), (beams[1] as usize, angles[1])),
                angles,
                range: range([0.1, 20.0]),
            }
        }
        "sonar" => Sense::Sonar {
            elements: elements(),
            cone: Sense::cone(figure("cone", Kind::Angle, 20f64.to_radians()).min(3.0)),
            range: range([0.1, 5.0]),
        },
        "infrared" => Sense::Infrared { elements: elements(), range: range([0.04, 0.8]) },
        "touch" => Sense::Touch { elements: elements(), diameter: figure("diameter", Kind::Length, 0.05) },
        "odometry" => Sense::Odometry,
        "wheel_encoders" => Sense::Encoders(figure("resolution", Kind::Angle, 1f64.to_radians())),
        "ins" => Sense::Ins,
        "gps" => Sense::Gps,
        "ground_truth" => Sense::Truth,
        "rfid" => Sense::Rfid { range: figure("range", Kind::Length, 1.0) },
        "victim" => Sense::Victims { range: figure("range", Kind::Length, 6.0), angles: angles(table, [40.0; 2])? },
        _ => Sense::Camera { size: picture_size(table, false)?, angle: field_of_view(table) },
    })
}

/// One value is that across.
fn across_and_up(table: &Table, key: &str, usual: [f64; 2], read: impl Fn(&Field) -> Option<f64>) -> Option<[f64; 2]> {
    match table.get(key) {
        None => Some(usual),
        Some(own) if own.is_list() => own.array(read),
        Some(own) => Some([read(&own)?, usual[1]]),
    }
}

/// `usual` is in degrees.
fn angles(table: &Table, usual: [f64; 2]) -> Option<[f64; 2]> {
    let angle = |own: &Field| match own.positive(Kind::Angle)? {
        angle if (1e-4..=std::f64::consts::TAU + 1e-9).contains(&angle) => Some(angle),
        _ => own
            .refuse(Diagnostic::error("`field_of_view` is from 0.01 to 360 deg").remedy("write it as in: \"180 deg\"")),
    };
    across_and_up(table, "field_of_view", usual.map(f64::to_radians), angle)
}

/// The greatest, or the least and the greatest.
fn range(field: &Field, least: f64) -> Option<[f64; 2]> {
    let both = if field.is_list() {
        field.range(Kind::Length)?
    } else {
        field.positive(Kind::Length).map(|own| [least.min(0.1 * own), own])?
    };
    let fault = || Diagnostic::error("a `range` goes from zero or more to something greater, and to 100 km at most");
    field.take((both[0] >= 0.0 && both[1] > both[0] && both[1] <= 1e5).then_some(both).ok_or_else(fault))
}

fn elements(field: &Field) -> Option<Vec<Element>> {
    let element = |own: &Field| {
        let table = own.table(&["name", "position", "rpy", "quaternion"])?;
        Some((word(&table.require("name", "\"F1\"")?)?, parts::pose(&table)))
    };
    let all: Vec<Element> = field.list()?.iter().map(element).collect::<Option<_>>()?;
    field
        .take(Some(all).filter(|own| !own.is_empty()).ok_or_else(|| Diagnostic::error("`elements` needs one at least")))
}
