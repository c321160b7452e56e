//! `[trainer]`. `docs/trainer.md` describes it.

mod fittings;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Mat3, Pose};
use robsim_formats::robot_toml::parts;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::shuttle::{Berth, Figures, Payload, Point, SRMS, SSRMS, pose_of_display};
use robsim_manipulation::task::Job;
use robsim_model::chain_to_root;
use robsim_motion::link_poses;

use super::Names;
use super::contact::body;
use crate::World;

/// A robot, its software, and where it is named.
pub(super) type ArmEntry<'a> = (usize, &'static Figures, Field<'a>);

pub(super) struct Training<'a> {
    pub table: Table<'a>,
    pub vehicle: usize,
    pub arms: Vec<ArmEntry<'a>>,
    pub payloads: Vec<Payload>,
    pub sequences: Vec<(usize, Vec<Point>)>,
}

const POSE: [&str; 3] = ["position", "rpy", "quaternion"];
/// That the real software has room for.
const PAYLOADS: usize = 5;
const SEQUENCES: usize = 20;
const POINTS: usize = 200;

/// Gives the payloads their fixtures and their places, and the vehicle its guides. The world's first jobs are then
/// the trainer's: the vehicle's hold on each payload, and each arm's.
pub(super) fn furnish<'a>(field: &Field<'a>, world: &mut World, q: &[f64], names: &mut Names) -> Option<Training<'a>> {
    let table = field.table(&["vehicle", "arms", "payloads", "sequences"])?;
    names.reserve_for_table("trainer", field)?;
    let named = table.require("vehicle", "\"orbiter\"")?;
    let (vehicle, listed) =
        (named.take(world.find_robot(named.text()?))?, table.require("arms", "{ port = \"srms\" }")?);
    let arm = |(own, _): (Field<'a>, _)| {
        Some((own.take(world.find_robot(own.key()))?, own.choice(&[("srms", &SRMS), ("ssrms", &SSRMS)])?, own))
    };
    let arms: Vec<ArmEntry> = listed.entries()?.into_iter().map(arm).collect::<Option<_>>()?;
    let is_carried = |robot: usize| {
        let mut carriers = chain_to_root(&world.links, world.robots[robot].arm.links.start);
        robot != vehicle && carriers.any(|own| world.robots[vehicle].arm.links.contains(&own))
    };
    if arms.is_empty() || !arms.iter().all(|own| is_carried(own.0)) {
        return listed
            .refuse(Diagnostic::error("a trainer needs an arm, and each arm's `base` must be `on` its vehicle"));
    }
    let (poses, entries) = (link_poses(&world.links, q), table.read("payloads", Field::entries).unwrap_or_default());
    if let Some((own, _)) = entries.get(PAYLOADS) {
        return own.refuse(Diagnostic::error(format!("the software has room for {PAYLOADS} payloads")));
    }
    let frames = [world.robots[vehicle].arm.links.start, world.robots[arms[0].0].arm.tool].map(|own| poses[own]);
    let payloads: Vec<Option<Payload>> =
        entries.iter().map(|own| payload(&own.0, world, (vehicle, &poses), frames)).collect();
    let payloads: Vec<Payload> = payloads.into_iter().collect::<Option<_>>()?;
    let holders = std::iter::once(vehicle).chain(arms.iter().map(|own| own.0));
    world.touching.jobs =
        holders.flat_map(|robot| payloads.iter().map(move |own| Job::Grip { robot, body: own.body })).collect();
    let sequences =
        table.read("sequences", Field::entries).unwrap_or_default().iter().filter_map(|own| sequence(&own.0)).collect();
    Some(Training { table, vehicle, arms, payloads, sequences })
}

fn pose(field: &Field) -> Option<Pose> {
    field.table(&POSE).map(|own| parts::pose(&own))
}

fn payload(
    field: &Field,
    world: &mut World,
    carrier: (usize, &[Pose]),
    [x_world_vehicle, tip]: [Pose; 2],
) -> Option<Payload> {
    let table = field.table(&["fixtures", "resolution", "berth", "starts"])?;
    let fault = || Diagnostic::error(format!("`{}` must be an object that can move", field.key()));
    let index =
        field.take(world.objects.iter().position(|own| own.name == field.key() && !own.is_fixed).ok_or_else(fault))?;
    let listed = table.require("fixtures", "[{ position = [0, 0, \"60 in\"], rpy = [\"180 deg\", \"90 deg\", 0] }]")?;
    let fixtures: Vec<Pose> = listed.list()?.iter().map(pose).collect::<Option<_>>()?;
    let first = *listed.take(fixtures.first().ok_or_else(|| Diagnostic::error("a payload needs a fixture")))?;
    world.objects[index].visuals.extend(fixtures.iter().flat_map(fittings::fixture));
    let mut berth = table.read("berth", |own| berth(own, world, index, carrier));
    let starts = table
        .read("starts", |own| own.choice(&[("berthed", Some(true)), ("held", Some(false)), ("free", None)]))
        .flatten();
    world.objects[index].start = match (starts, &mut berth) {
        (None, _) => world.objects[index].start,
        (Some(false), _) => tip * first.inverse(),
        (Some(true), None) => return table.get("starts")?.refuse(Diagnostic::error("this payload has no `berth`")),
        (Some(true), Some(own)) => {
            own.starts_latched = true;
            x_world_vehicle * own.pose
        }
    };
    // So that a payload which lies square in the bay has no pitch, yaw or roll.
    let upright = Pose::turned(Mat3::about_x(std::f64::consts::PI));
    Some(Payload {
        name: field.key().into(),
        body: index + 1,
        fixtures,
        resolution: table.read("resolution", pose).unwrap_or(upright),
        berth,
    })
}

fn berth(field: &Field, world: &mut World, object: usize, (vehicle, poses): (usize, &[Pose])) -> Option<Berth> {
    let table = field.table(&["on", "position", "rpy", "quaternion", "trunnions", "guides"])?;
    let (on, links) = (table.require("on", "\"orbiter/latches\"")?, world.robots[vehicle].arm.links.clone());
    let (body, x_link_payload) = (body(&on, world)?, parts::pose(&table));
    let fault = || Diagnostic::error("a berth is on a link of the vehicle");
    let link = on.take(world.link_of_body(body).filter(|own| links.contains(own)).ok_or_else(fault))?;
    let listed =
        table.require("trunnions", "[[0, \"94 in\", \"14 in\"], [0, \"-94 in\", \"14 in\"], [0, 0, \"-95 in\"]]")?;
    let trunnions: Vec<_> = listed.list()?.iter().map(|own| own.vector(Kind::Length)).collect::<Option<_>>()?;
    if !(3..=6).contains(&trunnions.len()) {
        return listed.refuse(Diagnostic::error("a payload has from 3 to 6 trunnions"));
    }
    for &place in trunnions.iter().filter(|_| table.read("guides", Field::flag).unwrap_or(true)) {
        let (pin, (solid, stripes)) = (fittings::trunnion(place), fittings::guide(place, &x_link_payload));
        world.objects[object].visuals.push(pin.clone());
        world.objects[object].collisions.push(pin);
        world.links[link].visuals.extend(solid.iter().cloned().chain(stripes));
        world.links[link].collisions.extend(solid);
    }
    Some(Berth {
        pose: poses[links.start].inverse() * poses[link] * x_link_payload,
        body,
        trunnions,
        starts_latched: false,
    })
}

fn sequence(field: &Field) -> Option<(usize, Vec<Point>)> {
    let fault = || {
        Diagnostic::error(format!("sequences are numbered from 1 to {SEQUENCES}, and have from 2 to {POINTS} points"))
    };
    let point = |own: &Field| {
        let table = own.table(&["position", "attitude", "pause"])?;
        let position = table.require("position", "[\"-900 in\", 0, \"-700 in\"]")?.vector(Kind::Length)?;
        let attitude = table.require("attitude", "[\"270 deg\", 0, 0]")?.vector(Kind::Angle)?;
        Some(Point {
            pose: pose_of_display(position, attitude),
            pauses: table.read("pause", Field::flag).unwrap_or(false),
        })
    };
    let points: Vec<Point> = field.list()?.iter().map(point).collect::<Option<_>>()?;
    let number =
        field.key().parse().ok().filter(|own| (1..=SEQUENCES).contains(own) && (2..=POINTS).contains(&points.len()));
    Some((field.take(number.ok_or_else(fault))?, points))
}
