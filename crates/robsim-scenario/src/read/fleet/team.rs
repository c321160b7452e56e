//! What the vehicles of a team have from the outset: the arena's `knowledge`, its `origin` and its `radio`.

use std::path::Path;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Vec3, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_mobility::hierarchy::{Level, Reception, Team};
use robsim_mobility::knowledge::{self, Feature};
use robsim_mobility::{Globe, Grid, Spot};

use super::arena::point;
use super::share;
use crate::{World, files};

fn origin(field: &Field) -> Option<Globe> {
    let table = field.table(&["latitude", "longitude"])?;
    let [latitude, longitude] = ["latitude", "longitude"]
        .map(|key| table.require(key, "\"39.14 deg\"").and_then(|own| own.quantity(Kind::Angle)));
    let (latitude, longitude) = latitude.zip(longitude)?;
    let fault = || {
        Diagnostic::error("a latitude is within 89 deg either way, and a longitude within 180 deg")
            .remedy("a bare number is in radians")
    };
    field.take(
        (latitude.abs() <= 89f64.to_radians() && longitude.abs() <= std::f64::consts::PI)
            .then_some(Globe { latitude, longitude })
            .ok_or_else(fault),
    )
}

pub(super) fn knowledge(arena: Option<&Table>, folder: &Path) -> (Vec<Feature>, Option<Globe>) {
    let globe = arena.and_then(|own| own.read("origin", origin));
    let features = |field: &Field| {
        let source = field.take(files::open(folder, Path::new(field.text()?)))?.0;
        let document = serde_json::from_str(source.text())
            .map_err(|why| Diagnostic::error(format!("this is not valid JSON: {why}")));
        let about = |fault: Diagnostic| Diagnostic { cause: format!("`{}`: {}", source.name(), fault.cause), ..fault };
        field.take(document.and_then(|own| knowledge::read(&own, globe)).map_err(about))
    };
    (arena.and_then(|own| own.read("knowledge", features)).unwrap_or_default(), globe)
}

/// `None` if no vehicle has a vehicle level.
pub(super) fn read(
    arena: Option<&Table>,
    world: &World,
    grid: Grid,
    (prior, globe): (Vec<Feature>, Option<Globe>),
) -> Option<Team> {
    let radio = arena.and_then(|own| own.read("radio", |own| own.table(&["station", "range", "wall", "loss"])));
    let key = |key| radio.as_ref().and_then(|own| own.get(key));
    let (station, range) =
        (key("station").and_then(|own| point(&own, 0.5)), key("range").and_then(|own| own.positive(Kind::Length)));
    let (wall, loss) =
        (key("wall").and_then(|own| own.non_negative(Kind::Length)), key("loss").and_then(|own| share(&own)));
    let [lower, upper] = grid.corners();
    let is_off = |[from, to]: [Spot; 2]| to.x < lower.x || to.y < lower.y || from.x > upper.x || from.y > upper.y;
    let off = prior.iter().position(|own| !own.figures.is_empty() && is_off(own.bounds()));
    if let Some((index, field)) = off.zip(arena.and_then(|own| own.get("knowledge"))) {
        let remedy = "positions are in metres or, with an `arena.origin`, longitude and latitude";
        field.note(Diagnostic::warning(format!("feature {} is off the chart", index + 1)).remedy(remedy));
    }
    let members =
        world.vehicles().filter(|own| own.2.vehicle.autonomy.as_ref().is_some_and(|own| own.level == Level::Vehicle));
    let first = members.clone().next()?.2.start.position;
    let reception = Reception {
        station: station.unwrap_or(first + Vec3::unit(2) * 0.4),
        range: range.unwrap_or(f64::INFINITY),
        wall: wall.unwrap_or(0.0),
        loss: loss.unwrap_or(0.0),
    };
    Some(Team { grid, names: members.map(|own| own.1.arm.name.clone()).collect(), prior, globe, reception })
}

/// Maps and charts are signals, and so all must fit in the row.
pub(in crate::read) fn check_size(top: &Table, width: usize) -> Option<()> {
    let (most, remedy) = (
        limits::NUMBERS_IN_MEMORY / 8,
        "use fewer vehicles, beams or levels of autonomy, or a smaller `map_size` or `arena.area`",
    );
    let fault = || {
        Diagnostic::error(format!("the signals of this scenario are {width} numbers, and the limit is {most}"))
            .remedy(remedy)
    };
    top.get("robots").unwrap_or(top.whole()).take((width <= most).then_some(()).ok_or_else(fault))
}
