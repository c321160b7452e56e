//! `[[faults]]`.

use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, position_of, suggest};
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::{SensorFault, Shape, Time};

use super::sensors::components;
use super::window;
use crate::World;
use crate::world::JointFault;

const TYPES: [(&str, &[&str]); 6] =
    [("frozen", &[]), ("limp", &[]), ("stuck", &["value"]), ("noisy", &["noise"]), ("disabled", &[]), ("silent", &[])];

/// Adds them to `world`. It gives each in words, with where it is written and when it starts.
pub(super) fn read<'a>(top: &Table<'a>, world: &mut World, step: Time) -> Vec<(String, Field<'a>, Time)> {
    top.items("faults").into_iter().filter_map(|field| fault(field, world, step)).collect()
}

enum Target {
    Joint(usize),
    /// Among the sensors, and then the objects' telemetry.
    Sensor(usize),
    /// A robot, or one of its sensors.
    Vehicle(usize, Option<usize>),
}

/// All that a fault of this kind can befall, each with its path.
fn targets(world: &World, kind: &str) -> Vec<(Target, String)> {
    let sensors = world.sensors.iter().map(|own| &own.path).chain(world.telemetry.iter().map(|own| &own.path));
    let sensors = sensors.enumerate().map(|(index, path)| (Target::Sensor(index), path.clone()));
    let devices = world.vehicles().flat_map(|(robot, member, own)| {
        let path = move |name: &str| format!("{}/sensors/{name}", member.arm.name);
        own.vehicle
            .devices
            .iter()
            .enumerate()
            .map(move |(index, own)| (Target::Vehicle(robot, Some(index)), path(&own.name)))
    });
    match kind {
        "frozen" | "limp" => (world.robots.iter().flat_map(|robot| world.joints(robot)))
            .filter(|(_, link)| link.joint.is_axis() && (link.joint.drive.actuated || kind == "frozen"))
            .map(|(link, _)| (Target::Joint(link), world.joint_path(link)))
            .collect(),
        "stuck" => sensors.chain(devices).collect(),
        "noisy" => sensors.collect(),
        _ => world.vehicles().map(|own| (Target::Vehicle(own.0, None), own.1.arm.name.clone())).collect(),
    }
}

fn fault<'a>(field: Field<'a>, world: &mut World, step: Time) -> Option<(String, Field<'a>, Time)> {
    let (kind, keys) = field.tagged("type", &TYPES)?;
    let table = field.table(&[&["type", "on", "from", "until"], keys].concat())?;
    let (what, example) = match kind {
        "frozen" | "limp" => ("joint", "\"arm/joints/elbow\""),
        "stuck" | "noisy" => ("sensor", "\"arm/sensors/encoder\""),
        _ => ("vehicle", "\"scout\""),
    };
    let (window, on, targets) = (window(&table), table.require("on", example)?, targets(world, kind));
    let (text, paths) = (on.text()?, || targets.iter().map(|(_, path)| path.as_str()));
    let Some((target, path)) = position_of(text, paths()).map(|index| &targets[index]) else {
        return on.refuse(
            Diagnostic::error(format!("`{text}` is no {what} that can be {kind}")).remedy(suggest(text, paths())),
        );
    };
    if window.until.is_some_and(|until| window.from.rounded_up_to(step) >= until) {
        field.note(Diagnostic::warning("this fault lies between two steps, so it never acts").remedy("shorten `step`"));
    }
    let mut remark = "";
    if let Target::Joint(target) = target {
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
    } else if let &Target::Vehicle(robot, device) = target {
        let own = Arc::make_mut(&mut world.robots[robot].wheeled.as_mut()?.vehicle);
        table
            .get("value")
            .iter()
            .for_each(|own| own.note(Diagnostic::error("a vehicle's sensor can only be stuck at its last reading")));
        match device {
            Some(index) => &mut own.devices[index].flaws.stuck,
            None if kind == "silent" => &mut own.blackouts,
            None => &mut own.outages,
        }
        .push(window);
    } else if let Target::Sensor(target) = target {
        let sensors = world.sensors.iter_mut().map(|own| (own.shape, &mut own.flaws));
        let (shape, flaws) = sensors
            .chain(world.telemetry.iter_mut().map(|own| (Shape::Scalar(own.kind), &mut own.flaws)))
            .nth(*target)?;
        let fault = match kind {
            "stuck" => SensorFault::Stuck(table.read("value", |field| components(field, shape, true))),
            _ => SensorFault::Noisy(components(&table.require("noise", "\"0.5 deg\"")?, shape, false)?),
        };
        flaws.faults.push((window, fault));
    }
    let until = window.until.map(|until| format!(" until {}", seconds(until.seconds()))).unwrap_or_default();
    Some((format!("`{path}` is {kind} from {}{until}.{remark}", seconds(window.from.seconds())), field, window.from))
}
