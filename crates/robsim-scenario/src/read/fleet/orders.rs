//! A command to nodes of the hierarchy, from a task's step or from outside.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Faults, Source, suggest};
use robsim_formats::toml_file::{self, Field, Table};
use robsim_mobility::hierarchy::{Aim, Command, Course, Leg, Level, Mission, Route, Sweep};
use robsim_mobility::{Spot, Stance};
use robsim_sim::matches;

use super::arena::{corners, point};
use crate::World;
use crate::fleet::{Address, Order};

/// The first seven say what is to be done.
pub(crate) const KEYS: [&str; 13] = [
    "arcs",
    "route",
    "go_to",
    "search",
    "stop",
    "resume",
    "sweep",
    "speed",
    "tolerance",
    "deadline",
    "caution",
    "node",
    "until",
];

/// `text` has the keys of a step, or is just `stop`, `resume` or `search`.
pub(crate) fn order_in(text: &str, node: &str, world: &World, faults: &Faults) -> Option<Order> {
    let text = text.trim();
    let whole = match text {
        _ if text.starts_with('{') => format!("command = {text}"),
        _ if text.contains('=') => format!("command = {{ {text} }}"),
        _ => format!("command = {{ {} = true }}", toml_file::quoted(text)),
    };
    let document = toml_file::parse(&Source::new("the command", whole), faults)?;
    faults.unless_any(|| {
        read(&document.root(faults).table(&["command"])?.get("command")?.table(&KEYS[..11])?, world, (Some(node), None))
    })
}

/// With no pattern for its `node`, it goes to the level that takes it, of `robot` or else of every vehicle.
pub(in crate::read) fn read(
    table: &Table,
    world: &World,
    (node, robot): (Option<&str>, Option<usize>),
) -> Option<Order> {
    let (what, field) = match table.get("sweep").filter(|_| KEYS[..6].iter().all(|own| table.get(own).is_none())) {
        Some(own) => ("route", own),
        None => table.exactly_one(&KEYS[..6])?,
    };
    let (levels, extras): (&[Level], &[&str]) = match what {
        "arcs" => (&[Level::Primitive], &["speed", "tolerance"]),
        "route" => (&[Level::Mobility], &["speed", "tolerance", "sweep"]),
        "go_to" => (&[Level::Vehicle], &["deadline", "caution"]),
        "search" => (&[Level::Section, Level::Vehicle], &["caution"]),
        _ => (&[Level::Section, Level::Vehicle, Level::Mobility, Level::Primitive], &[]),
    };
    for own in KEYS[6..11].iter().filter(|own| !extras.contains(own)).filter_map(|own| table.get(own)) {
        own.note(Diagnostic::error(format!("`{}` does not go with `{what}`", own.key())));
    }
    let place = table.get("node").unwrap_or(table.whole());
    let nodes = place.take(addressees(world, (node, robot), (what, levels)))?;
    let figure = |key, kind| table.read(key, |own| own.positive(kind));
    let (speed, tolerance) = (figure("speed", Kind::Speed).unwrap_or(0.0), figure("tolerance", Kind::Length));
    let command = match what {
        "arcs" => Command::Course(Course {
            speed,
            start: Stance::default(),
            legs: several(&field, Course::MOST_LEGS, |own| leg(own, tolerance))?,
        }),
        "route" => {
            let points = table.get("route").map_or(Some(Vec::new()), |own| {
                several(&own, Route::MOST_POINTS, |own| point(own, 0.0).map(Spot::below))
            })?;
            Command::Route(Route {
                speed,
                tolerance: tolerance.unwrap_or(0.1),
                sweep: table.read("sweep", sweep).unwrap_or_default(),
                points,
            })
        }
        "go_to" | "search" => Command::Mission(mission(table, (what, &field), world)?),
        _ if !field.flag()? => return field.refuse(Diagnostic::error(format!("`{what}` can only be true"))),
        "stop" => Command::Stop,
        _ => Command::Resume,
    };
    Some(Order { nodes, command })
}

fn addressees(
    world: &World,
    (node, robot): (Option<&str>, Option<usize>),
    (what, levels): (&str, &[Level]),
) -> Result<Vec<Address>, Diagnostic> {
    let all = world.nodes();
    let pattern = node.map(|own| own.trim().to_lowercase());
    let is_named = |own: &&Address| {
        let path = own.path.to_lowercase();
        let fits = |pattern: &String| {
            [pattern.clone(), format!("{pattern}/*"), format!("*/{pattern}")].iter().any(|own| matches(own, &path))
        };
        pattern.as_ref().is_none_or(fits) && robot.is_none_or(|robot| own.robot == Some(robot))
    };
    let named: Vec<&Address> = all.iter().filter(is_named).collect();
    if let Some(node) = node.filter(|_| named.is_empty() && !all.is_empty()) {
        return Err(Diagnostic::error(format!("there is no node `{node}`"))
            .remedy(suggest(node, all.iter().map(|own| own.path.as_str()))));
    }
    // Of those that are named, the highest that takes it.
    let mut fitting: Vec<Address> = named.into_iter().filter(|own| levels.contains(&own.level)).cloned().collect();
    fitting.dedup_by_key(|own| own.robot);
    fitting.truncate(if fitting.first().is_some_and(|own| own.robot.is_none()) { 1 } else { usize::MAX });
    let (level, whose) =
        (levels[levels.len() - 1].name(), node.map_or("no node here".into(), |own| format!("`{own}` is no node that")));
    let fault = || {
        Diagnostic::error(format!("{whose} takes `{what}`"))
            .remedy(format!("it goes to the {level} node of a vehicle that has autonomy = \"{level}\", or more"))
    };
    Some(fitting).filter(|own| !own.is_empty()).ok_or_else(fault)
}

fn several<T>(field: &Field, most: usize, read: impl Fn(&Field) -> Option<T>) -> Option<Vec<T>> {
    let all: Vec<T> = field.list()?.iter().map(read).collect::<Option<_>>()?;
    let fault = || {
        Diagnostic::error(format!("`{}` has from 1 to {most} entries", field.key()))
            .remedy("more go into a further step")
    };
    field.take(Some(all).filter(|own| (1..=most).contains(&own.len())).ok_or_else(fault))
}

fn leg(field: &Field, tolerance: Option<f64>) -> Option<Leg> {
    let table = field.table(&["length", "radius", "turn", "tolerance"])?;
    let turn = table.read("turn", |own| own.quantity(Kind::Angle)).unwrap_or(0.0);
    let length = match table.at_most_one(&["length", "radius"]) {
        Some(("radius", own)) => own.quantity(Kind::Length)? * turn.abs(),
        own => own.map_or(Some(0.0), |own| own.1.quantity(Kind::Length))?,
    };
    if (length == 0.0 && turn == 0.0) || length.abs() > 1e4 || turn.abs() > 100.0 {
        let fault = Diagnostic::error(
            "an arc needs a `length` of up to 10 km, or a `turn` of up to 100 rad with a `radius` or on the spot",
        );
        return field.refuse(fault);
    }
    Some(Leg {
        length,
        turn,
        tolerance: table.read("tolerance", |own| own.positive(Kind::Length)).or(tolerance).unwrap_or(0.2),
    })
}

fn sweep(field: &Field) -> Option<Sweep> {
    let table = field.table(&["from", "to", "period"])?;
    let [from, to] =
        ["from", "to"].map(|key| table.require(key, "\"45 deg\"").and_then(|own| own.quantity(Kind::Angle)));
    Some(Sweep { from: from?, to: to?, period: table.read("period", |own| own.positive(Kind::Time)).unwrap_or(4.0) })
}

fn mission(table: &Table, (what, field): (&str, &Field), world: &World) -> Option<Mission> {
    let grid = world.fleet.as_ref()?.team.as_ref()?.grid;
    let caution = table.read("caution", |own| own.non_negative(Kind::Number)).unwrap_or(1.0);
    let within = table.read("deadline", |own| own.positive(Kind::Time)).unwrap_or(0.0);
    let mut mission = Mission { aim: Aim::Search, caution, goal: Spot::default(), within, area: grid.corners() };
    match what {
        "go_to" => (mission.aim, mission.goal) = (Aim::GoTo, Spot::below(point(field, 0.0)?)),
        _ if field.is_list() => mission.area = corners(field)?,
        _ if !field.flag()? => return field.refuse(Diagnostic::error("`search` is true, or two corners of an area")),
        _ => {}
    }
    let ([lower, upper], center) =
        (grid.corners(), if what == "go_to" { mission.goal } else { (mission.area[0] + mission.area[1]) * 0.5 });
    let cause = format!(
        "this is off the chart, which goes from ({:.1}, {:.1}) to ({:.1}, {:.1})",
        lower.x, lower.y, upper.x, upper.y
    );
    field.take(
        grid.index(center)
            .map(|_| mission)
            .ok_or_else(|| Diagnostic::error(cause).remedy("state a larger `arena.area`")),
    )
}
