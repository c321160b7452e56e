//! `move_joints` and `move_tool`: the goal, the path and the pace.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits};
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::task::{Axes, Destination, Goal, Move, Pace, Routing, ToolGoal, Way};
use robsim_model::Link;
use robsim_motion::{Aim, Pacing, Profile, Search};

use super::Reader;
use super::poses::{Named, tool_pose};
use super::steps::{axes, length, steers_orientation};
use crate::read::robots::{warn_beyond_limits, warn_of_guessed_tool};

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    Quintic,
    Trapezoid,
    Step,
    Fastest,
    LeastEnergy,
    LeastDisturbance,
}

const PROFILES: [(&str, Shape); 6] = [
    ("quintic", Shape::Quintic),
    ("trapezoid", Shape::Trapezoid),
    ("fastest", Shape::Fastest),
    ("least_energy", Shape::LeastEnergy),
    ("least_disturbance", Shape::LeastDisturbance),
    ("step", Shape::Step),
];

/// Refuses each of `keys` that is given.
fn unused(table: &Table, keys: &[&str], owner: &str, remedy: &str) {
    for (key, field) in keys.iter().filter_map(|&key| Some((key, table.get(key)?))) {
        field.note(Diagnostic::error(format!("only {owner} has a `{key}`")).remedy(remedy));
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn travel(&self, table: &Table<'a>, robot: usize, is_of_tool: bool) -> Option<Move> {
        let straight = if is_of_tool { Way::Line } else { Way::Joints };
        let routing = Routing { clearance: 0.0, singularity_margin: 0.0, budget: Search::default().budget };
        let ways = [("straight", straight), ("planned", Way::Planned(routing)), ("joints", Way::Joints)];
        let mut way =
            table.get("path").map_or(Some(straight), |own| own.choice(&ways[..2 + usize::from(is_of_tool)]))?;
        if let Way::Planned(own) = &mut way {
            own.clearance = table.read("clearance", |own| own.non_negative(Kind::Length)).unwrap_or(0.0);
            own.singularity_margin =
                table.read("singularity_margin", |own| own.non_negative(Kind::Number)).unwrap_or(0.0);
            own.budget =
                table.read("budget", |own| crate::read::count(own, [1, limits::PATH_BUDGET])).unwrap_or(own.budget);
        } else {
            unused(table, &["clearance", "singularity_margin", "budget"], "a planned move", "add: path = \"planned\"");
        }
        let (pace, destination) =
            (self.pace(table, robot, way, is_of_tool), self.destination(table, robot, is_of_tool)?);
        if let Destination::Tool(goal) = &destination {
            warn_of_guessed_tool(&self.crew.models[robot], table.whole().faults());
            if goal.long_turn.is_some() && !matches!(way, Way::Line) {
                table.whole().note(Diagnostic::error("only a straight path can turn the tool by 180 deg or more"));
            }
        }
        Some(Move { legs: vec![(robot, destination)], way, pace: pace?, inserting: None })
    }

    fn destination(&self, table: &Table<'a>, robot: usize, is_of_tool: bool) -> Option<Destination> {
        let (key, field) = table.exactly_one(&["to", "by"])?;
        let goal = if key == "to" { Goal::To } else { Goal::By };
        let named = match is_of_tool {
            _ if field.is_text() && goal == Goal::To => self.poses.find(&field)?,
            true => Named::Tool(tool_pose(&field, goal, (self.world, &self.poses))?),
            false => Named::Joints(field),
        };
        let value = |(index, link, field): (usize, &Link, Field)| {
            let value = field.quantity(link.joint.kind.units().position)?;
            if goal == Goal::To {
                warn_beyond_limits(&field, link, value);
            }
            Some((index, value))
        };
        Some(match named {
            Named::Joints(joints) => {
                Destination::Joints(goal, self.commanded(joints, robot).into_iter().filter_map(value).collect())
            }
            Named::Tool(own) => {
                if let (Axes::On(_), Some(field)) = (own.axes, table.get("axes")) {
                    field.note(Diagnostic::error("this pose is `on` something, whose axes it has"));
                }
                let axes = if own.axes == Axes::World { axes(table) } else { own.axes };
                Destination::Tool(ToolGoal { axes, steers: steers_orientation(table, own.rotation.is_some()), ..own })
            }
        })
    }

    fn pace(&self, table: &Table, robot: usize, way: Way, is_of_tool: bool) -> Option<Pace> {
        let (is_planned, has_time) = (matches!(way, Way::Planned(_)), table.get("time").is_some());
        let choices = &PROFILES[..PROFILES.len() - usize::from(is_of_tool || is_planned)];
        let stated = table.get("profile").map_or(Some(None), |own| own.choice(choices).map(Some))?;
        let shape = stated.unwrap_or(if has_time { Shape::Quintic } else { Shape::Fastest });
        if shape != Shape::Trapezoid && table.get("speed").is_none() {
            unused(table, &["ramp"], "a trapezoid or a move with a `speed`", "add: profile = \"trapezoid\"");
        }
        if shape != Shape::Fastest {
            unused(table, &["jerk"], "the fastest motion", "leave `time` and `profile` out");
        }
        let aim = match shape {
            Shape::Fastest if has_time => {
                return table.get("time")?.refuse(Diagnostic::error("the fastest motion finds its own `time`"));
            }
            Shape::Fastest if table.get("speed").is_none() && table.get("until").is_some_and(feels) => {
                let fault = Diagnostic::error("at its fastest, a move feels its own inertia and hits hard");
                return table.get("until")?.refuse(fault.remedy("give it a `speed`, such as \"1 cm/s\", or a `time`"));
            }
            Shape::Fastest => Aim::Fastest,
            Shape::LeastEnergy => Aim::LeastEnergy(length(table)?),
            Shape::LeastDisturbance => Aim::LeastDisturbance(length(table)?),
            _ => {
                unused(
                    table,
                    &["speed", "share"],
                    "a motion that is fitted to the limits",
                    "leave `time` and `profile` out",
                );
                match (stated, is_planned) {
                    (None, true) => Aim::Gentlest(length(table)?),
                    _ => return timed(table, shape),
                }
            }
        };
        let share = table.read("share", |field| match field.positive(Kind::Number)? {
            own @ ..=1.0 => Some(own),
            _ => field.refuse(Diagnostic::error("`share` is at most 1").remedy("write it as in: \"80 %\"")),
        });
        // Its own load's inertia must not pass for a touch.
        let ramp = table.read("ramp", |own| own.positive(Kind::Time)).unwrap_or(if table.get("until").is_some() {
            0.2
        } else {
            0.0
        });
        let pacing = Pacing {
            ramp,
            aim,
            share: share.unwrap_or(1.0),
            speed: table.read("speed", |own| own.positive(Kind::Speed)),
            jerks: Vec::new(),
        };
        Some(Pace::Best(pacing, table.read("jerk", |own| self.jerks(own, robot)).unwrap_or_default()))
    }

    /// By joint, or one for every joint that its unit fits.
    fn jerks(&self, field: &Field, robot: usize) -> Option<Vec<(usize, f64)>> {
        let read = |link: &Link, field: &Field| field.positive(link.joint.kind.units().jerk);
        if field.is_table() {
            return self
                .commanded(*field, robot)
                .into_iter()
                .map(|(index, link, own)| Some((index, read(link, &own)?)))
                .collect();
        }
        let axes: Vec<_> = self
            .world
            .joints(&self.world.robots[robot])
            .filter(|own| own.1.joint.is_axis() && !own.1.joint.grips)
            .collect();
        let fits = |own: &&(usize, &Link)| {
            field.is_bare() || field.text().is_some_and(|text| own.1.joint.kind.units().jerk.parse(text).is_ok())
        };
        let first = axes.iter().find(fits).or(axes.first())?;
        let value = read(first.1, field)?;
        Some(axes.iter().filter(fits).map(|own| (own.0, value)).collect())
    }
}

/// Whether an `until` is a force or a torque.
fn feels(until: Field) -> bool {
    until.is_table() && until.entries().into_iter().flatten().all(|own| !own.0.key().eq_ignore_ascii_case("signal"))
}

fn timed(table: &Table, shape: Shape) -> Option<Pace> {
    let time = length(table)?;
    let profile = match (shape, table.get("ramp")) {
        (Shape::Trapezoid, None) => Profile::Trapezoid { ramp: time / 3.0 },
        (Shape::Trapezoid, Some(field)) => match field.positive(Kind::Time)? {
            ramp if ramp <= time / 2.0 => Profile::Trapezoid { ramp },
            _ => field.refuse(Diagnostic::error("`ramp` is spent at each end, so it can be at most half of `time`"))?,
        },
        (Shape::Step, _) => Profile::Step,
        _ => Profile::Quintic,
    };
    Some(Pace::Timed { time, profile, rest: 0.0 })
}
