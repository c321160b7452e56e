//! `[federation.queries.NAME]`, and `[federation.pilots.VEHICLE]`, which steer by one.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_hla::Node;
use robsim_mobility::{Destination, Piloting, Sightings, Spot};
use robsim_sim::{Shape, Signal};

use super::attributes::Objects;
use super::count;
use super::sharing::commands;
use crate::links::{Feed, Query, Sent};
use crate::read::check_name;

const USUAL_COUNT: usize = 10;
const USUAL_RANGE: f64 = 100.0;

/// It gives all queries, with those of the pilots.
pub(super) fn read(table: &Table, objects: &mut Objects) -> Vec<Query> {
    let entries =
        |key| table.read(key, Field::entries).into_iter().flatten().filter(|own| check_name(&own.0, own.1).is_some());
    let mut all: Vec<Query> = entries("queries").filter_map(|own| query(&own.0, objects)).collect();
    all.extend(entries("pilots").filter_map(|own| pilot(&own.0, objects)));
    all
}

/// Queries and pilots know only what the federation has.
fn vehicle_named(field: &Field, name: &str, objects: &mut Objects) -> Option<usize> {
    let (object, units) = (objects.named(field, name, "UGV")?, &objects.context.wiring.fleet.units);
    let is_hidden = !objects.all[object].is_drawn && units.iter().any(|own| *own.name == *name);
    field.take(
        (!is_hidden)
            .then_some(object)
            .ok_or_else(|| Diagnostic::error(format!("for this, `{name}` must be in `federation.share`"))),
    )
}

fn bearings(field: &Field) -> Option<[f64; 2]> {
    let [from, to] = field.array(|own| own.quantity(Kind::Angle))?;
    let fault = || {
        Diagnostic::error("these bearings are more than a full turn apart")
            .remedy("a bare number is in radians: write \"30 deg\"")
    };
    field.take(
        ((to - from).abs() <= TAU + 1e-9).then_some([from, if to < from { to + TAU } else { to }]).ok_or_else(fault),
    )
}

fn sightings(field: &Field, objects: &mut Objects, stem: &str, (count, within): (usize, f64)) -> Sightings {
    let mut add = |part: &str, shape| objects.declare(field, &format!("{stem}/{part}"), shape);
    let own = Sightings {
        count: add("count", Shape::Scalar(Kind::Number)),
        distances: add("distances", Shape::List(Kind::Length, count)),
        bearings: add("bearings", Shape::List(Kind::Angle, count)),
        radii: add("radii", Shape::List(Kind::Length, count)),
        gap: add("gap", Shape::Scalar(Kind::Length)),
    };
    objects.links.first_values.extend([(own.distances, within), (own.gap, within)]);
    objects.links.fed.extend(
        [own.count, own.distances, own.bearings, own.radii, own.gap].map(|own| (own, field.location().clone())),
    );
    own
}

fn query(field: &Field, objects: &mut Objects) -> Option<Query> {
    let table = field.table(&["from", "nearest", "bearing", "within"])?;
    let from = table.require("from", "\"T1\"")?;
    vehicle_named(&from, from.text()?, objects)?;
    let nearest = table.read("nearest", |own| count(own, [1, limits::SIGHTINGS])).unwrap_or(USUAL_COUNT);
    let within = table.read("within", |own| own.positive(Kind::Length)).unwrap_or(USUAL_RANGE);
    let bearings = table.read("bearing", bearings).unwrap_or([-PI, PI]);
    Some(Query {
        from: from.text()?.into(),
        bearings,
        within,
        signals: sightings(field, objects, field.key(), (nearest, within)),
    })
}

fn destination(table: &Table, objects: &mut Objects) -> Option<Destination> {
    let length = |key, usual| table.read(key, |own| own.positive(Kind::Length)).unwrap_or(usual);
    let (kind, field) = table.exactly_one(&["goals", "follow"])?;
    if let Some(other) = table.get(if kind == "goals" { "distance" } else { "tolerance" }) {
        return other.refuse(Diagnostic::error(format!("`{}` does not go with `{kind}`", other.key())));
    } else if kind == "goals" {
        let goal = |own: &Field| own.array::<2>(|own| own.quantity(Kind::Length)).map(|own| Spot::from_slice(&own));
        return Some(Destination::Goals(
            field.list()?.iter().map(goal).collect::<Option<_>>()?,
            length("tolerance", 0.3),
        ));
    } else if field.is(table.whole().key()) {
        return field.refuse(Diagnostic::error("a vehicle cannot follow itself"));
    }
    let leader = vehicle_named(&field, field.text()?, objects)?;
    let (position, is_there) = (objects.input(&field, leader, "Position")?, objects.all[leader].is_there);
    Some(Destination::Leader { position, is_there, distance: length("distance", 2.0) })
}

/// A vehicle of the scenario's own gets its commands at once, and any other through the federation.
fn outputs(field: &Field, objects: &mut Objects, object: usize) -> Option<[Signal; 2]> {
    if let Some(unit) = objects.context.wiring.fleet.units.iter().find(|own| *own.name == *field.key()) {
        return Some(commands(unit.signals.drive));
    }
    objects.all[object].is_own.get_or_insert(false);
    let [speed, steering] = ["Speed", "Steering"].map(|name| {
        let attribute = objects.attribute(field, object, name)?;
        let signal = objects.own_signal(field, object, attribute)?;
        objects.send(field, object, Sent { attribute, node: Node::Output, feed: Feed::Signals(vec![signal]) });
        Some(signal)
    });
    Some([speed?, steering?])
}

fn pilot(field: &Field, objects: &mut Objects) -> Option<Query> {
    let table = field.table(&["goals", "tolerance", "follow", "distance", "speed", "turn_rate", "margin"])?;
    let (vehicle, figure) =
        (field.key(), |key, kind, usual| table.read(key, |own| own.positive(kind)).unwrap_or(usual));
    let object = vehicle_named(field, vehicle, objects)?;
    let around = sightings(field, objects, &format!("{vehicle}/around"), (USUAL_COUNT, USUAL_RANGE));
    let pilot = Piloting {
        vehicle: vehicle.into(),
        destination: destination(&table, objects)?,
        speed: figure("speed", Kind::Speed, 1.0),
        turn_rate: figure("turn_rate", Kind::AngularSpeed, 1.0),
        margin: figure("margin", Kind::Length, 0.4),
        is_there: objects.all[object].is_there,
        position: objects.input(field, object, "Position")?,
        orientation: objects.input(field, object, "Orientation")?,
        radius: objects.input(field, object, "BoundingRadius")?,
        commands: outputs(field, objects, object)?,
        progress: [("goals_reached", Kind::Number), ("to_go", Kind::Length)]
            .map(|(part, kind)| objects.declare(field, &format!("{vehicle}/{part}"), Shape::Scalar(kind))),
        around,
    };
    objects.links.pilots.push(Arc::new(pilot));
    Some(Query { from: vehicle.into(), bearings: [-PI, PI], within: USUAL_RANGE, signals: around })
}
