//! `[teleoperation]`.

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Rng, find_named, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::remote::OperatorTraits;
use robsim_sim::{Radio, Time};

use super::{Context, entry, model};
use crate::World;
use crate::control::{FlownArm, Teleoperation};
use crate::read::task::force_sensor;
use crate::read::{sampling, two};
use crate::world::Measures;

const KEYS: [&str; 9] =
    ["robots", "speed", "turn_rate", "delay", "jitter", "loss", "rate", "operator", "relieve_strain"];

/// `flown` are the robots that steps steer, each with where.
pub(super) fn read(
    top: &Table,
    world: &World,
    (flown, seed): (&[(usize, Field)], u64),
    context: &mut Context,
) -> Option<Teleoperation> {
    let table = match top.get("teleoperation") {
        Some(field) if field.is_table() => field.table(&KEYS)?,
        Some(field) if field.is("none") => {
            return flown.first()?.1.refuse(Diagnostic::error("this step needs teleoperation, which is \"none\""));
        }
        Some(field) => return field.refuse(Diagnostic::error("`teleoperation` is a table, or \"none\"")),
        None => KEYS.iter().fold(top.clone(), |own, key| own.without(key)),
    };
    let (mut arms, mut flyers, listed) = (Vec::new(), Vec::new(), table.get("robots"));
    for (field, _) in listed.and_then(|own| own.entries()).unwrap_or_default() {
        field.take(world.find_robot(field.key()));
    }
    let is_trained = |robot: usize| world.trainer.iter().flat_map(|own| &own.arms).any(|own| own.robot == robot);
    for (robot, member) in world.robots.iter().enumerate().filter(|own| !is_trained(own.0)) {
        let (own, step) = (entry(listed, &member.arm.name), flown.iter().find(|own| own.0 == robot).map(|own| own.1));
        let is_flyer = member.flyer.hold.is_some() || member.wheeled.is_some();
        flyers.extend((is_flyer && !own.is_some_and(|own| own.is("none"))).then_some(robot));
        match (hindrance(world, robot), own.filter(|own| !own.is("none") && !is_flyer).or(step)) {
            (Some(why), Some(field)) => field.note(why),
            (Some(_), None) => {}
            _ if own.is_some_and(|own| own.is("none")) => {
                let cause = || {
                    format!(
                        "this step needs `{}` to be flown, which is \"none\" in `teleoperation.robots`",
                        member.arm.name
                    )
                };
                step.iter().for_each(|own| own.note(Diagnostic::error(cause())));
            }
            _ => {
                let keys = ["model", "sensor", "camera"];
                let own = own
                    .filter(Field::is_table)
                    .and_then(|own| own.table(&keys))
                    .unwrap_or(keys.iter().fold(table.clone(), |own, key| own.without(key)));
                arms.extend(arm(&own, robot, world, context));
            }
        }
    }
    flyers.retain(|&robot| arms.iter().all(|own| own.robot != robot));
    let radios = radios(&table, seed, context.step);
    let usual = [0.1, 20f64.to_radians()];
    Some(Teleoperation {
        arms,
        flyers,
        speeds: table.read("speed", |own| two(own, [Kind::Speed, Kind::AngularSpeed])).unwrap_or(usual),
        turn_rate: table.read("turn_rate", |own| own.positive(Kind::AngularSpeed)).unwrap_or(1f64.to_radians()),
        operator: operator(&table, radios[0].delay + radios[1].delay),
        relieves: table.read("relieve_strain", Field::flag).unwrap_or(true),
        radios,
    })
}

/// Why the arm of `robot` cannot be flown.
pub(super) fn hindrance(world: &World, robot: usize) -> Option<Diagnostic> {
    let (member, joints) = (&world.robots[robot], || world.joints(&world.robots[robot]));
    let is_odd = |link: &robsim_model::Link| {
        !link.joint.kind.has_one_axis()
            || (link.joint.is_axis()
                && !(link.joint.is_commanded()
                    && (link.joint.drive.controller.is_none() || link.joint.drive.has_loop())))
    };
    let odd =
        joints().find(|own| is_odd(own.1)).map(|own| format!("{} follows no command", world.describe_joint(own.0)));
    let many =
        (joints().count() > limits::LAW_JOINTS).then(|| format!("it has more than {} joints", limits::LAW_JOINTS));
    let driven = member.wheeled.as_ref().map(|_| "it is a vehicle, which is driven".into());
    let why = driven.or(odd).or(many).or(member.arm.tool_joints(&world.links).err().map(|own| own.cause))?;
    Some(Diagnostic::error(format!("`{}` cannot be flown: {why}", member.arm.name)))
}

fn arm(table: &Table, robot: usize, world: &World, context: &mut Context) -> Option<FlownArm> {
    let (mut believed, links) = (model::read(table, robot, world, context)?, &world.robots[robot].arm.links);
    believed.model.joints.iter_mut().for_each(|own| own.is_driven = !world.links[own.link].joint.grips);
    // With no delay, its reading would depend on the command that is made of it.
    let is_usable = |own: &crate::world::Sensor| {
        own.measures == Measures::Wrench && links.contains(&own.link) && own.flaws.delay > Time::ZERO
    };
    let sensor = if table.get("sensor").is_some() {
        force_sensor(table, world, robot)
    } else {
        world.sensors.iter().position(is_usable)
    };
    if let Some(own) = sensor {
        let link = table.whole().take(believed.robot.find_link(&world.links[world.sensors[own].link].name))?;
        believed.model.sensor = Some((link, believed.robot.links[link].joint.x_joint_link.inverse()));
    }
    let cameras = &world.optics.cameras;
    let named = table.read("camera", |field| camera(field, world));
    let carried = cameras.iter().position(|own| world.link_of_body(own.body).is_some_and(|link| links.contains(&link)));
    let (camera, steers_orientation) =
        (named.or(carried).or((!cameras.is_empty()).then_some(0)), believed.steering_joints() >= 6);
    Some(FlownArm { robot, model: Arc::new(believed.model), steers_orientation, sensor, camera })
}

pub(crate) fn camera(field: &Field, world: &World) -> Option<usize> {
    field.take(find_named("camera", field.text()?, world.optics.cameras.iter().map(|own| own.name.as_str())))
}

fn radios(table: &Table, seed: u64, step: Time) -> [Radio; 2] {
    let time = |field: &Field| match field.non_negative(Kind::Time)? {
        own if own <= limits::LINK_DELAY => Some(Time::from_seconds(own).nearest_whole(step)),
        _ => field.refuse(Diagnostic::error(format!("`{}` is at most {} s", field.key(), limits::LINK_DELAY))),
    };
    let delays = table.read("delay", |field| {
        let ways = if field.is_table() { Some(field.table(&["up", "down"])?) } else { None };
        Some(
            ["up", "down"]
                .map(|key| ways.as_ref().map_or_else(|| time(field), |own| own.read(key, time)).unwrap_or_default()),
        )
    });
    let loss = table.read("loss", |field| match field.non_negative(Kind::Number)? {
        own @ ..=1.0 => Some(own),
        _ => field.refuse(Diagnostic::error("`loss` is at most 1").remedy("write it as in: \"5 %\"")),
    });
    let period = sampling(table, step).unwrap_or(Time::from_seconds(0.01).rounded_up_to(step));
    let (jitter, loss) = (table.read("jitter", time).unwrap_or_default(), loss.unwrap_or(0.0));
    [0, 1].map(|way| Radio {
        delay: delays.unwrap_or_default()[way],
        jitter,
        loss,
        period,
        stream: Rng::new(seed, ["uplink", "downlink"][way]),
    })
}

fn operator(table: &Table, round_trip: Time) -> Option<OperatorTraits> {
    /// Langley's subjects changed their way from this delay on.
    const WAITING: Time = Time(250_000_000);
    let own = match table.get("operator") {
        Some(field) if field.is("none") => return None,
        field => field.and_then(|own| own.table(&["reaction_time", "aiming_error", "strategy"])),
    };
    let figure = |key, kind, usual: f64, most: f64| {
        let read = |field: &Field| {
            Some(field.non_negative(kind)?)
                .filter(|&own| own <= most)
                .or_else(|| field.refuse(Diagnostic::error(format!("`{key}` is from 0 to {}", kind.show(most)))))
        };
        own.as_ref().and_then(|own| own.read(key, read)).unwrap_or(usual)
    };
    let strategy = own
        .as_ref()
        .and_then(|own| own.read("strategy", |own| own.choice(&[("continuous", false), ("move_and_wait", true)])));
    Some(OperatorTraits {
        reaction_time: Time::from_seconds(figure("reaction_time", Kind::Time, 0.3, 10.0)),
        aiming_error: figure("aiming_error", Kind::Number, 0.1, 1.0),
        moves_and_waits: strategy.unwrap_or(round_trip >= WAITING),
    })
}
