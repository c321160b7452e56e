//! `[[faults]]`.

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, position_of, suggest};
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::{SensorFault, Time};

use super::sensors::components;
use super::window;
use crate::World;
use crate::world::JointFault;

const TYPES: [(&str, &[&str]); 4] = [("frozen", &[]), ("limp", &[]), ("stuck", &["value"]), ("noisy", &["noise"])];

/// Adds them to `world`. It gives each in words, with where it is written and when it starts.
pub(super) fn read<'a>(top: &Table<'a>, world: &mut World) -> Vec<(String, Field<'a>, Time)> {
    top.items("faults").into_iter().filter_map(|field| fault(field, world)).collect()
}

fn fault<'a>(field: Field<'a>, world: &mut World) -> Option<(String, Field<'a>, Time)> {
    let (kind, keys) = field.tagged("type", &TYPES)?;
    let table = field.table(&[&["type", "on", "from", "until"], keys].concat())?;
    let (window, is_of_joint) = (window(&table), keys.is_empty());
    let on = table.require("on", if is_of_joint { "\"arm/joints/elbow\"" } else { "\"arm/sensors/encoder\"" })?;
    let targets: Vec<(usize, String)> = match is_of_joint {
        true => (world.robots.iter().flat_map(|robot| world.joints(robot)))
            .filter(|(_, link)| link.joint.is_axis() && (link.joint.drive.actuated || kind == "frozen"))
            .map(|(link, _)| (link, world.joint_path(link)))
            .collect(),
        false => world.sensors.iter().map(|sensor| sensor.path.clone()).enumerate().collect(),
    };
    let (text, paths) = (on.text()?, || targets.iter().map(|(_, path)| path.as_str()));
    let Some((target, path)) = position_of(text, paths()).map(|index| &targets[index]) else {
        let what = if is_of_joint { "joint" } else { "sensor" };
        return on.refuse(
            Diagnostic::error(format!("`{text}` is no {what} that can be {kind}")).remedy(suggest(text, paths())),
        );
    };
    if is_of_joint {
        world.faults.push(JointFault { link: *target, is_limp: kind == "limp", window });
    } else {
        let sensor = &mut world.sensors[*target];
        let fault = match kind {
            "stuck" => SensorFault::Stuck(table.read("value", |field| components(field, sensor.shape, true))),
            _ => SensorFault::Noisy(components(&table.require("noise", "\"0.5 deg\"")?, sensor.shape, false)?),
        };
        sensor.flaws.faults.push((window, fault));
    }
    let until = window.until.map(|until| format!(" until {}", seconds(until.seconds()))).unwrap_or_default();
    Some((format!("`{path}` is {kind} from {}{until}.", seconds(window.from.seconds())), field, window.from))
}
