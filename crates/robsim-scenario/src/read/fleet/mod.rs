//! Vehicles and their world. `docs/vehicles.md` describes the keys, and `docs/autonomy.md` the commands.

mod arena;
mod chassis;
pub(super) mod devices;
pub(super) mod hosting;
pub(super) mod orders;
pub(super) mod roster;
mod team;
pub(super) mod vehicle;

use std::path::Path;
use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, Quat, Vec3, limits, position_of, suggest};
use robsim_collision::{Caster, Collider, Ruler};
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::hierarchy::CELL;
use robsim_mobility::score::Floor;
use robsim_mobility::{Grid, Physics, Spot, StartPose};
use robsim_model::{Bounds, coordinate_starts};
use robsim_motion::link_poses;

use super::robots::Crew;
use super::{Names, Usarsim, entry};
use crate::{Fleet, Hosting, World};
pub(super) use arena::Layout;
pub(super) use team::check_size;

fn share(field: &Field) -> Option<f64> {
    let fault = || Diagnostic::error(format!("`{}` is at most 1", field.key())).remedy("write it as in: \"5 %\"");
    field.take(Some(field.non_negative(Kind::Number)?).filter(|&own| own <= 1.0).ok_or_else(fault))
}

/// A text that goes into USARSim's lines, which can escape nothing.
fn word(field: &Field) -> Option<String> {
    let is_plain = |own: &&str| {
        (1..=64).contains(&own.len()) && own.chars().all(|own| own.is_ascii_graphic() && !"{}".contains(own))
    };
    let fault = || {
        Diagnostic::error(format!(
            "`{}` is up to 64 letters, digits and signs of ASCII, with no space and no brace",
            field.key()
        ))
    };
    field.take(Some(field.text()?).filter(is_plain).map(Into::into).ok_or_else(fault))
}

/// For each robot, whether it is a vehicle.
pub(super) fn kinds(top: &Table) -> Vec<bool> {
    let robots = top.get("robots").filter(Field::is_table).and_then(|own| own.entries()).unwrap_or_default();
    robots.iter().map(|own| entry(Some(own.0), "vehicle").is_some_and(|own| own.is_table())).collect()
}

/// Follows the colliders. It sets the vehicles down, in the crew's `q` too.
pub(super) fn read(
    top: &Table,
    (world, crew, names): (&mut World, &mut Crew, &mut Names),
    layout: Layout,
    (hosting, usarsim): (Option<Hosting>, Usarsim),
    folder: &Path,
) -> Option<()> {
    let count = world.vehicles().count();
    if usarsim == Usarsim::Client && count == 0 {
        return top.whole().refuse(Diagnostic::error("this scenario has no vehicle to drive on an outside server"));
    } else if count > limits::VEHICLES {
        return top
            .get("robots")?
            .refuse(Diagnostic::error(format!("a scenario is limited to {} vehicles", limits::VEHICLES)));
    } else if count == 0 && layout.table.is_none() && usarsim == Usarsim::None {
        return None;
    }
    let poses = world.body_poses(link_poses(&world.links, &crew.q).into_iter());
    let (still, moving): (Vec<&Collider>, Vec<_>) =
        world.touching.colliders.iter().partition(|own| world.is_anchored(own.body));
    let fixed = Arc::new(Caster::new(still.iter().map(|own| (own.solid.clone(), poses[own.body] * own.x_body_solid))));
    let is_of_vehicle = |body: usize| {
        world.link_of_body(body).is_some_and(|link| world.vehicles().any(|own| own.1.arm.links.contains(&link)))
    };
    let solids = moving.chunk_by(|a, b| a.body == b.body).filter(|own| !is_of_vehicle(own[0].body));
    let solids = solids
        .map(|own| (own[0].body, Arc::new(Caster::new(own.iter().map(|own| (own.solid.clone(), own.x_body_solid))))))
        .collect();
    set_down(top, (world, crew), &layout.starts, &fixed);
    let (hosting, mut starts) = (hosting.filter(|_| usarsim == Usarsim::Server), layout.starts.clone());
    for start in starts.iter_mut().filter(|own| own.above.z == arena::SKY) {
        start.above.z = ground_below(&fixed, start.above).unwrap_or(0.0) + arena::CLEAR;
    }
    let (prior, globe) = team::knowledge(layout.table.as_ref(), folder);
    let places = world.vehicles().map(|own| own.2.start.position).chain(starts.iter().map(|own| own.above));
    let known = places.chain(prior.iter().flat_map(|own| own.points()).map(|own| own.at_height(0.0)));
    let grid = grid(layout.area, fixed.bounds(), Bounds::of_points(known));
    let team = team::read(layout.table.as_ref(), world, grid, (prior, globe)).map(Arc::new);
    // The truth about a world on another server is not known here.
    let floor = ((layout.table.is_some() || team.is_some()) && usarsim != Usarsim::Client)
        .then(|| floor(world, hosting.as_ref(), (grid, &fixed), &starts))
        .flatten();
    let stems = [("score", floor.is_some()), ("section", team.is_some()), ("knowledge", team.is_some())];
    stems
        .into_iter()
        .filter(|own| own.1)
        .for_each(|own| names.reserve(own.0, &top.get("robots").unwrap_or(top.whole())));
    let (victims, tags, globe, is_outside) =
        (layout.victims, layout.tags, globe.unwrap_or_default(), usarsim == Usarsim::Client);
    world.fleet =
        Some(Arc::new(Fleet { fixed, solids, victims, tags, globe, starts, floor, team, hosting, is_outside }));
    Some(())
}

fn ground_below(fixed: &Caster, point: Vec3) -> Option<f64> {
    const DEEPEST: f64 = 2.0 * arena::SKY;
    Some(fixed.distance(point, -Vec3::unit(2), DEEPEST)).filter(|&own| own < DEEPEST).map(|own| point.z - own)
}

/// Over the area that is stated, or else over all that stands there, with room around the places that are `known`.
fn grid(stated: Option<[Spot; 2]>, standing: Option<Bounds>, known: Option<Bounds>) -> Grid {
    const MOST_CELLS: usize = 1 << 18;
    let grown = |[lower, upper]: [Spot; 2], room: f64| [lower - Spot::new(room, room), upper + Spot::new(room, room)];
    let is_enclosed = standing.zip(known).is_some_and(|(all, own)| {
        [own.lower, own.upper].iter().all(|own| all.distance_to(Vec3 { z: all.lower.z, ..*own }) == 0.0)
    });
    let whole = standing.into_iter().chain(known).reduce(Bounds::joined).unwrap_or_default();
    let usual = grown([whole.lower, whole.upper].map(Spot::below), if is_enclosed { 0.0 } else { 5.0 });
    Grid::over(grown(stated.unwrap_or(usual), CELL), CELL, MOST_CELLS)
}

/// For the narrowest of the vehicles.
fn floor(
    world: &World,
    hosting: Option<&Hosting>,
    (grid, fixed): (Grid, &Caster),
    starts: &[StartPose],
) -> Option<Arc<Floor>> {
    let own =
        world.vehicles().map(|own| &own.2.vehicle).min_by(|a, b| a.chassis.radius().total_cmp(&b.chassis.radius()));
    let vehicle = own.or(hosting.and_then(|own| own.vehicle(own.find("P2AT").unwrap_or(0))))?;
    let stated = starts
        .iter()
        .take(1)
        .map(|own| vehicle.set_down(fixed, own.above, own.heading).position - Vec3::unit(2) * vehicle.chassis.ride);
    let mut places: Vec<Vec3> =
        world.vehicles().map(|own| own.2.start * (Vec3::unit(2) * -own.2.vehicle.chassis.ride)).chain(stated).collect();
    places.extend(places.is_empty().then(Vec3::zero));
    Some(Arc::new(Floor::new(grid, fixed, &vehicle.chassis, &places)))
}

/// Those that say nothing take the arena's starts in turn or, with none, stand side by side.
fn set_down(top: &Table, (world, crew): (&mut World, &mut Crew), starts: &[StartPose], fixed: &Caster) {
    let (places, mut ruler, mut beside) = (coordinate_starts(&world.links), Ruler::default(), 0.0);
    let table_of = |name: &str| entry(top.get("robots"), name);
    let stated = |name: &str| entry(entry(table_of(name), "vehicle"), "start");
    let named: Vec<Field> = world.robots.iter().filter_map(|own| stated(&own.arm.name)).collect();
    let mut free = starts.iter().filter(|start| !named.iter().any(|own| own.is(&start.name)));
    for index in 0..world.robots.len() {
        let (member, q) = (&world.robots[index], places[world.robots[index].arm.links.start].0);
        let (Some(own), Some(table)) = (member.wheeled.clone(), table_of(&member.arm.name)) else { continue };
        let (name, width) = (&member.arm.name, 2.5 * own.vehicle.chassis.radius());
        let wish = match (stated(name), entry(Some(table), "base").filter(Field::is_table)) {
            (Some(field), Some(_)) => {
                field.refuse(Diagnostic::error("a vehicle has a `start` or a `base`, and not both"))
            }
            (None, Some(_)) => None,
            (Some(field), _) if field.is_text() => field.text().and_then(|text| {
                let (all, fault) = (
                    || starts.iter().map(|own| own.name.as_str()),
                    Diagnostic::error(format!("the arena has no start `{text}`")),
                );
                field.take(
                    position_of(text, all())
                        .map(|own| (starts[own].above, starts[own].heading))
                        .ok_or_else(|| fault.remedy(suggest(text, all()))),
                )
            }),
            (Some(field), _) => arena::stance(&field, arena::SKY),
            (None, None) if starts.is_empty() => {
                Some((Vec3::new(0.0, beside, arena::SKY), 0.0)).inspect(|_| beside += width)
            }
            (None, None) => free.next().map(|own| (own.above, own.heading)).or_else(|| {
                table.refuse(
                    Diagnostic::error(format!("the arena has no start left for `{name}`"))
                        .remedy("give it a `vehicle.start`, or make the arena larger"),
                )
            }),
        };
        let start = match wish {
            Some((above, heading)) => {
                let z = ground_below(fixed, above).unwrap_or(0.0) + own.vehicle.chassis.ride;
                let mut start = own.vehicle.set_down(fixed, Vec3 { z, ..above }, heading);
                let (is_level, ground) = (start.rotation.z.z > 1.0 - 1e-9, z - own.vehicle.chassis.ride);
                let is_hollow = || ground_below(fixed, Vec3 { z: ground - 0.3, ..above }).is_some();
                if above.z == arena::SKY && is_level && ground > 0.5 && is_hollow() {
                    let warning = Diagnostic::warning(format!("`{name}` starts on top of something, {ground:.2} m up"));
                    let remedy = "give it another `vehicle.start`, or one with a height: { position = [0, 0, 0.5] }";
                    stated(name).unwrap_or(table).note(warning.remedy(remedy));
                }
                // On uneven ground a wheel touches beside the point that it was set down by.
                start.position.z += if !is_level && own.vehicle.physics == Physics::Contact { 0.002 } else { 0.0 };
                start
            }
            None => Pose {
                position: Vec3::from_slice(&crew.q[q..]),
                rotation: Quat::from_slice(&crew.q[q + 3..]).to_matrix(),
            },
        };
        let is_walled_in = fixed.gap((&own.vehicle.hull.0, &(start * own.vehicle.hull.1)), 0.0, &mut ruler) < -1e-3;
        let is_near = |other: &(usize, _, &crate::fleet::Wheeled)| {
            other.0 < index && (other.2.start.position - start.position).norm() < own.vehicle.chassis.bounds.upper.y
        };
        let other = world
            .vehicles()
            .find(is_near)
            .map(|own| format!("`{}`", own.1.arm.name))
            .or(is_walled_in.then(|| "something fixed".into()));
        // With contact, overlaps are found along with all others.
        if let Some(other) = other.filter(|_| own.vehicle.physics == Physics::Kinematic && !table.faults().has_errors())
        {
            stated(name).unwrap_or(table).note(
                Diagnostic::warning(format!("`{name}` starts inside {other}"))
                    .remedy("give it another `vehicle.start`"),
            );
        }
        start.write_to(&mut crew.q[q..]);
        world.robots[index].wheeled.iter_mut().for_each(|own| own.start = start);
    }
}
