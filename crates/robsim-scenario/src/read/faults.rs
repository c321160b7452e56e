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
pub(super) fn read<'a>(top: &Table<'a>, world: &mut World, step: Time) -> Vec<(String, Field<'a>, Time)> {
    top.items("faults").into_iter().filter_map(|field| fault(field, world, step)).collect()
}

fn fault<'a>(field: Field<'a>, world: &mut World, step: Time) -> Option<(String, Field<'a>, Time)> {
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
    if window.until.is_some_and(|until| window.from.rounded_up_to(step) >= until) {
        field.note(Diagnostic::warning("this fault lies between two steps, so it never acts").remedy("shorten `step`"));
    }
    let mut remark = "";
    if is_of_joint {
        let joint = &world.links[*target].joint;
        let is_unbounded =
            joint.drive.controller.is_none() && joint.limits.effort.or(joint.limits.acceleration).is_none();
        if is_unbounded && joint.drive.actuated && window.until.is_some() {
            let fault = Diagnostic::warning(
                "after this fault the joint leaps back to its command, with loads that mean nothing",
            );
            field.note(fault.remedy("give it a controller, or a limit of effort or of acceleration"));
        }
        if kind == "frozen" && window.from > Time::ZERO {
            remark = " If it is moving then, it stops within one step: the loads of that blow grow as `step` shrinks.";
        }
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
    Some((format!("`{path}` is {kind} from {}{until}.{remark}", seconds(window.from.seconds())), field, window.from))
}
