//! `until`: what ends a guarded move, a wait or a repeat.

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, position_of, suggest};
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::task::{Condition, Reading, Until};
use robsim_sim::Time;

use super::Reader;
use crate::World;
use crate::read::checks::bounded_signal;
use crate::wiring::Wiring;
use crate::world::Measures;

/// A condition, before the signals are known.
pub(crate) enum Wanted<'a> {
    Bounded(Table<'a>),
    /// Of a force or a torque, with its sensor among the world's.
    Change(Table<'a>, usize),
    /// The path of a signal that is 1 while something is so.
    Flag(Field<'a>),
}

impl<'a> Reader<'a, '_> {
    /// A step with no `robot` can only watch a signal.
    pub(super) fn until(&mut self, field: &Field<'a>, robot: Option<usize>) -> Option<Until> {
        if !field.is_list() {
            return self.condition(field, robot);
        }
        let all: Vec<Option<Until>> = field.list()?.iter().map(|own| self.condition(own, None)).collect();
        let all: Vec<Until> = all.into_iter().collect::<Option<_>>()?;
        let first = field.take(all.first().ok_or_else(|| Diagnostic::error("`until` lists no condition")))?;
        Some(Until { count: all.len(), ..*first })
    }

    fn condition(&mut self, field: &Field<'a>, robot: Option<usize>) -> Option<Until> {
        if field.is_text() {
            return Some(self.wanted(Wanted::Flag(*field), false));
        }
        let table = field.table(&["signal", "within", "below", "above", "force", "torque", "sensor"])?;
        let (key, value) = table.exactly_one(&["signal", "force", "torque"])?;
        for other in if key == "signal" { &["sensor"][..] } else { &["within", "below", "above"] } {
            table.at_most_one(&[key, other]);
        }
        let sensor = match robot {
            _ if key == "signal" => None,
            Some(robot) => Some(force_sensor(&table, self.world, robot)?),
            None => {
                return value.refuse(
                    Diagnostic::error(format!("only a motion with one condition can end at a `{key}`"))
                        .remedy("name the sensor's `signal`"),
                );
            }
        };
        let is_touch =
            sensor.is_some() || value.text()?.split('/').any(|own| ["contact", "force", "normal_force"].contains(&own));
        Some(
            self.wanted(
                if let Some(own) = sensor { Wanted::Change(table, own) } else { Wanted::Bounded(table) },
                is_touch,
            ),
        )
    }

    fn wanted(&mut self, wanted: Wanted<'a>, is_touch: bool) -> Until {
        self.found.conditions.push(wanted);
        Until { condition: self.found.conditions.len() - 1, count: 1, is_touch }
    }
}

/// The one that `sensor` names, or the robot's only one.
pub(crate) fn force_sensor(table: &Table, world: &World, robot: usize) -> Option<usize> {
    let stem = format!("{}/sensors/", world.robots[robot].arm.name);
    let all = world.sensors.iter().enumerate().filter(|(_, own)| own.measures == Measures::Wrench);
    let all: Vec<(usize, &str)> = all.filter_map(|(index, own)| Some((index, own.path.strip_prefix(&stem)?))).collect();
    let field = match (table.get("sensor"), &all[..]) {
        (None, []) => {
            let remedy =
                "give the robot one: sensors.wrist = { type = \"force\", link = \"flange\", delay = \"1 ms\" }";
            return table.whole().refuse(Diagnostic::error("this needs a force sensor").remedy(remedy));
        }
        (None, [only]) => return Some(only.0),
        _ => table.require("sensor", "\"wrist\"")?,
    };
    let (text, names) = (field.text()?, || all.iter().map(|own| own.1));
    let fault = || Diagnostic::error(format!("this robot has no force sensor `{text}`")).remedy(suggest(text, names()));
    field.take(position_of(text, names()).map(|own| all[own].0).ok_or_else(fault))
}

impl Wanted<'_> {
    pub(crate) fn resolve(&self, world: &World, wiring: &Wiring, step: Time) -> Option<Condition> {
        let (channel, bounds) = match self {
            Self::Bounded(table) => bounded_signal(table, &wiring.table)?,
            Self::Flag(field) => (field.take(wiring.table.channel(field.text()?))?, [Some(0.5), None]),
            &Self::Change(ref table, sensor) => {
                let (key, field) = table.at_most_one(&["force", "torque"])?;
                let (kind, offset) = if key == "force" { (Kind::Force, 0) } else { (Kind::Torque, 3) };
                let (least, flaws) = (field.positive(kind)?, &world.sensors[sensor].flaws);
                return Some(Condition {
                    reading: Reading::Change(wiring.sensors[sensor][1].start + offset, kind),
                    bounds: [least, f64::INFINITY],
                    ready: flaws.delay + step,
                    words: format!("a {key} of {}", kind.show(least)),
                });
            }
        };
        let words = match bounds.map(|own| own.map(|own| channel.kind.show(own))) {
            [Some(lower), Some(upper)] => format!("from {lower} to {upper}"),
            [Some(lower), None] => format!("above {lower}"),
            [None, upper] => format!("below {}", upper?),
        };
        let (words, bounds) = (
            format!("`{}` being {words}", channel.path),
            [bounds[0].unwrap_or(f64::NEG_INFINITY), bounds[1].unwrap_or(f64::INFINITY)],
        );
        Some(Condition { reading: Reading::Value(channel), bounds, ready: step, words })
    }
}
