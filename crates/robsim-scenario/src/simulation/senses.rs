//! What rules can ask of a simulation: signals, geometry, and the vehicles' store.

use std::collections::HashMap;
use std::sync::Arc;

use robsim_base::{Diagnostic, Pose};
use robsim_collision::Ruler;
use robsim_decide::Executive;
use robsim_logic::{Program, Term};
use robsim_manipulation::task::Job;
use robsim_mobility::hierarchy::Store;
use robsim_sim::{Channel, SignalTable};
use serde_json::Value;

use super::Simulation;
use crate::World;

const SENSES: [(&str, usize); 12] = [
    ("signal", 2),
    ("rate", 2),
    ("now", 1),
    ("robot", 1),
    ("object", 1),
    ("position", 4),
    ("separation", 3),
    ("distance", 3),
    ("holding", 2),
    ("busy", 1),
    ("feature", 4),
    ("property", 3),
];

/// With all that a scenario's rules may use.
pub fn blank_program() -> Program {
    Executive::blank_program(&SENSES)
}

/// `a/b/c`, with `*` for each variable.
pub(crate) fn path_text(path: &Term) -> String {
    match path.parts() {
        ("/", [first, last]) => format!("{}/{}", path_text(first), path_text(last)),
        _ if path.is_variable() => "*".into(),
        _ => path.text(),
    }
}

fn path_term(text: &str) -> Term {
    let part = |own: &str| {
        own.parse().ok().filter(|number: &i64| number.to_string() == own).map_or_else(|| Term::atom(own), Term::Int)
    };
    text.split('/').map(part).reduce(|all, own| Term::new("/", [all, own])).unwrap_or_else(|| Term::atom(""))
}

/// Each number whose path fits, with that path. There is one at least.
pub(crate) fn channels_at(path: &Term, signals: &SignalTable) -> Result<Vec<(Term, Channel)>, Diagnostic> {
    let text = path_text(path);
    if path.is_ground() {
        return Ok(vec![(path.clone(), signals.channel(&text)?)]);
    }
    let all =
        signals.iter().flat_map(|own| own.channels_and_sizes()).filter(|own| robsim_sim::matches(&text, &own.path));
    let all: Vec<_> = all.map(|own| (path_term(&own.path), own)).filter(|own| path.covers(&own.0)).collect();
    if all.is_empty() { Err(Diagnostic::error(format!("no signal's path is like `{text}`"))) } else { Ok(all) }
}

/// Of an object, a robot's base, `ROBOT/tool` or `ROBOT/LINK`.
pub(crate) fn body_of(world: &World, name: &str) -> Result<usize, Diagnostic> {
    match name.strip_suffix("/tool").and_then(|own| world.find_robot(own).ok()) {
        Some(robot) => Ok(world.body_of_link(world.robots[robot].arm.tool)),
        None => world.find_bodies(name).map(|own| own.start),
    }
}

/// What lasts from one round of thinking to the next.
#[derive(Clone, Default)]
pub(super) struct Recollection {
    pub channels: HashMap<Term, Arc<[(Term, Channel)]>>,
    /// The row of the last round, and how many seconds ago that was.
    pub earlier: Option<(Vec<f64>, f64)>,
}

impl Simulation {
    /// `poses` gives those of the bodies.
    pub(super) fn sense<'a>(
        &self,
        goal: &Term,
        memory: &mut Recollection,
        poses: impl Fn() -> &'a [Pose],
    ) -> Result<Vec<Term>, Diagnostic> {
        let (world, (name, arguments)) = (&self.scenario.world, goal.parts());
        let fact = |values: &[&Term]| Term::new(name, values.iter().map(|&own| own.clone()));
        let robots = || world.robots.iter().map(|own| Term::atom(&own.arm.name));
        let objects = || world.objects.iter().map(|own| Term::atom(&own.name));
        // A variable stands for each object and each robot.
        let things = |own: &Term| if own.is_ground() { vec![own.clone()] } else { objects().chain(robots()).collect() };
        let pairs = |first, second| {
            things(first)
                .into_iter()
                .flat_map(move |first| things(second).into_iter().map(move |own| [first.clone(), own]))
        };
        let origin = |own: &Term| body_of(world, &path_text(own)).map(|own| poses()[own].position);
        match (name, arguments) {
            ("signal" | "rate", [path, _]) => {
                let found = || channels_at(path, self.scenario.signals()).unwrap_or_default().into();
                let (channels, row) = (memory.channels.entry(path.clone()).or_insert_with(found), self.scheduler.row());
                let value = |own: &Channel| match (name, &memory.earlier) {
                    ("signal", _) => own.value(row),
                    (_, Some((earlier, time))) if own.numbers().range().end <= earlier.len() => {
                        (own.value(row) - own.value(earlier)) / time
                    }
                    _ => 0.0,
                };
                Ok(channels.iter().map(|(path, own)| fact(&[path, &Term::Float(value(own))])).collect())
            }
            ("now", _) => Ok(vec![fact(&[&Term::Float(self.now().seconds())])]),
            ("robot", _) => Ok(robots().map(|own| fact(&[&own])).collect()),
            ("object", _) => Ok(objects().map(|own| fact(&[&own])).collect()),
            ("busy", _) => Ok(self.busy().iter().map(|own| fact(&[&Term::atom(own)])).collect()),
            ("holding", _) => {
                let grips = self.player().into_iter().flat_map(|own| own.jobs()).filter_map(|own| match own {
                    Job::Grip { robot, body } => {
                        Some(fact(&[&Term::atom(&world.robots[robot].arm.name), &path_term(&world.body_name(body))]))
                    }
                    Job::Turn { .. } => None,
                });
                Ok(grips.collect())
            }
            ("position", [thing, ..]) => {
                let placed = |own: Term| {
                    origin(&own).map(|at| Term::new(name, [own].into_iter().chain(at.to_array().map(Term::Float))))
                };
                things(thing).into_iter().map(placed).collect()
            }
            ("separation" | "distance", [first, second, _]) => {
                let is_asked = |own: &Term, asked: &Term| {
                    name == "separation" || asked.is_ground() || world.find_solids(&path_text(own)).is_ok()
                };
                let measured = |[a, b]: [Term; 2]| {
                    let length = match name {
                        "separation" => (origin(&a)? - origin(&b)?).norm(),
                        _ => {
                            let both = [world.find_solids(&path_text(&a))?, world.find_solids(&path_text(&b))?];
                            world.distance(&both, |own| poses()[own], &mut Ruler::default())
                        }
                    };
                    Ok(fact(&[&a, &b, &Term::Float(length)]))
                };
                let is_named = first.is_ground() && second.is_ground();
                pairs(first, second)
                    .filter(|[a, b]| (a != b || is_named) && is_asked(a, first) && is_asked(b, second))
                    .map(measured)
                    .collect()
            }
            _ => Ok(self.stored(name)),
        }
    }

    /// `feature(Number, Kind, X, Y)`, at the middle of each, or else `property(Number, Key, Value)`.
    fn stored(&self, name: &str) -> Vec<Term> {
        let features = self.scheduler.block::<Store>().map(|own| own.everything(self.row())).unwrap_or_default();
        let value = |own: &Value| match (own.as_i64(), own.as_f64()) {
            (Some(whole), _) => Term::Int(whole),
            (_, Some(number)) => Term::Float(number),
            _ => Term::atom(&own.as_str().map_or_else(|| own.to_string(), Into::into)),
        };
        let facts = (1..).zip(&features).flat_map(|(number, own)| {
            let ([lower, upper], kind) = (own.bounds(), Term::atom(own.text("kind").unwrap_or("none")));
            let [x, y] = ((lower + upper) * 0.5).to_array().map(Term::Float);
            match name {
                "feature" => vec![Term::new(name, [Term::Int(number), kind, x, y])],
                _ => own
                    .properties
                    .iter()
                    .map(|(key, own)| Term::new(name, [Term::Int(number), Term::atom(key), value(own)]))
                    .collect(),
            }
        });
        facts.collect()
    }
}
