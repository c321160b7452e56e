//! One step that acts.

use std::path::Path;

use robsim_base::display::{count, names};
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, limits, position_of, suggest};
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::remote::Mode;
use robsim_manipulation::task::{self, Action, Axes, Samples, Step};
use robsim_model::Link;
use robsim_motion::{Ends, RateProfile};
use robsim_sim::Time;

use super::Reader;
use crate::files;
use crate::read::fleet::orders;
use crate::read::model::per_joint;
use crate::read::robots::warn_of_guessed_tool;
use crate::read::time;

const MOVE: [&str; 15] = [
    "to",
    "by",
    "path",
    "time",
    "profile",
    "ramp",
    "speed",
    "share",
    "jerk",
    "until",
    "clearance",
    "singularity_margin",
    "budget",
    "axes",
    "orientation",
];

/// Each verb, with the keys that it takes beside those of every step.
pub(crate) const VERBS: [(&str, &[&str]); 16] = [
    ("move_joints", MOVE.split_at(13).0),
    ("move_tool", &MOVE),
    ("joint_rates", &["rates", "time", "until"]),
    ("tool_rates", &["rates", "axes", "orientation", "time", "until"]),
    ("follow", &["file", "ends", "until"]),
    ("grasp", &["object", "time"]),
    ("release", &["object", "time"]),
    ("insert", &["depth", "direction", "time", "force", "center", "viscosity", "sensor"]),
    ("unscrew", &["bolt", "torque", "time"]),
    ("tighten", &["bolt", "torque", "time"]),
    (
        "steer",
        &["to", "by", "axes", "camera", "object", "within", "speed", "push", "viscosity", "sensor", "time", "until"],
    ),
    ("command", &orders::KEYS),
    ("wait", &["time", "until"]),
    ("prompt", &["text", "until"]),
    ("parallel", &["steps"]),
    ("repeat", &["steps", "times", "until"]),
];

/// The name of a step that has none.
pub(super) fn phrase(verb: &str, about: &str) -> String {
    let mut letters = verb.chars().map(|own| if own == '_' { ' ' } else { own });
    let first = letters.next().into_iter().flat_map(char::to_uppercase);
    format!("{} {about}", first.chain(letters).collect::<String>()).trim_end().to_owned()
}

impl<'a> Reader<'a, '_> {
    /// With the value that a fault in planning is shown at.
    pub(super) fn act(&mut self, verb: &'static str, table: &Table<'a>) -> Option<(Step, Field<'a>)> {
        /// Of a wait for a condition, and of a loop.
        const USUAL_TIMEOUT: f64 = 60.0;
        let field = table.whole();
        let robot = if ["wait", "prompt", "command"].contains(&verb) {
            None
        } else {
            Some(self.robot.or_else(|| field.take(self.world.only_robot()))?)
        };
        if let ("tool_rates" | "grasp" | "insert", Some(robot)) = (verb, robot) {
            warn_of_guessed_tool(&self.crew.models[robot], field.faults());
        }
        let text = |key| table.get(key).filter(Field::is_text).and_then(|own| own.text());
        let (until, mut timeout) = (table.read("until", |own| self.until(own, robot)), None);
        let (action, about) = match (verb, robot) {
            ("move_joints" | "move_tool", Some(robot)) => (
                Action::Move(self.travel(table, robot, verb == "move_tool")?),
                text("to").map(|own| format!("to {own}")),
            ),
            ("steer", Some(robot)) => {
                // Nobody would come to end a loop that cannot get there.
                timeout = (self.mode == Mode::Automatic && table.get("time").is_none())
                    .then_some(Time::from_seconds(USUAL_TIMEOUT));
                (self.steer(table, robot)?, text("to").map(|own| format!("to {own}")))
            }
            ("command", _) => {
                timeout = Some(Time::from_seconds(60.0 * USUAL_TIMEOUT));
                let order = orders::read(table, self.world, (table.read("node", Field::text), self.robot))?;
                let whom =
                    if let [only] = &order.nodes[..] { only.path.clone() } else { count(order.nodes.len(), "node") };
                let about = format!("{whom} to {}", order.command);
                self.found.orders.push(order);
                (Action::Command(self.found.orders.len() - 1), Some(about))
            }
            ("joint_rates", Some(robot)) => (self.joint_rates(table, robot)?, None),
            ("tool_rates", _) => (tool_rates(table)?, None),
            ("follow", Some(robot)) => (self.follow(table, robot)?, text("file").map(Into::into)),
            ("insert", Some(robot)) => self.insert(table, robot)?,
            ("unscrew" | "tighten", Some(robot)) => {
                self.turn(table, robot, verb == "tighten").map(|own| (own.0, Some(own.1)))?
            }
            (_, Some(robot)) => self.handle(table, robot, verb == "grasp").map(|own| (own.0, Some(own.1)))?,
            ("prompt", _) => {
                table.require("until", "{ signal = \"arm/tool/position/z\", above = \"1 m\" }")?;
                table.require("text", "\"Raise the tool.\"")?.text()?;
                (Action::Wait { time: limits::DURATION }, None)
            }
            (_, None) if table.get("until").is_some() => {
                table.get("time").iter().for_each(|own| {
                    own.note(
                        Diagnostic::error("a wait has a `time` or an `until`")
                            .remedy("the longest wait is its `timeout`"),
                    )
                });
                timeout = Some(Time::from_seconds(USUAL_TIMEOUT));
                (Action::Wait { time: limits::DURATION }, None)
            }
            (_, None) => (Action::Wait { time: time(&table.require("time", "\"1 s\"")?)?.seconds() }, None),
        };
        let subject = ["profile", "to", "by", "rates", "file"].iter().filter_map(|key| table.get(key));
        let subject = subject.into_iter().find(|field| field.key() != "profile" || field.is("step")).unwrap_or(field);
        let (name, kind) = (phrase(verb, &about.unwrap_or_default()), task::Kind::Act(Box::new(action)));
        let prompt = text("text").map(|own| own.split_whitespace().collect::<Vec<_>>().join(" "));
        Some((Step { name, verb, prompt, robot, kind, mode: Mode::Automatic, until, timeout, recovery: None }, subject))
    }

    /// The entries of a table of joints to be commanded, each with the world's link that the joint carries.
    pub(super) fn commanded<'f>(&self, field: Field<'f>, robot: usize) -> Vec<(usize, &Link, Field<'f>)> {
        if field.is_table() && field.entries().is_some_and(|entries| entries.is_empty()) {
            field.note(Diagnostic::error(format!("`{}` names no joint", field.key())));
        }
        let first = self.world.robots[robot].arm.links.start;
        let entries = per_joint(Some(field), &self.crew.models[robot]).into_iter();
        entries
            .filter_map(|(link, field)| field.take(self.actuated(first + link)).map(|own| (first + link, own, field)))
            .collect()
    }

    fn actuated(&self, link: usize) -> Result<&Link, Diagnostic> {
        let own = &self.world.links[link];
        let fault =
            || Diagnostic::error(format!("joint `{}` has no actuator, so it cannot be commanded", own.joint.name));
        if self
            .world
            .vehicles()
            .any(|(_, robot, own)| link.checked_sub(robot.arm.links.start).is_some_and(|link| own.vehicle.moves(link)))
        {
            let fault = Diagnostic::error(format!("joint `{}` is moved by its vehicle", own.joint.name));
            return Err(fault.remedy("use a `command` step, or leave the joint out of the vehicle's `head`"));
        }
        if own.joint.drive.controller.is_some() && !own.joint.drive.has_loop() {
            let fault = Diagnostic::error(format!(
                "joint `{}` runs in an open loop, so it cannot be commanded",
                own.joint.name
            ));
            return Err(fault.remedy("give it the law `pid`"));
        }
        own.joint.drive.actuated.then_some(own).ok_or_else(fault)
    }

    fn joint_rates(&self, table: &Table, robot: usize) -> Option<Action> {
        let time = length(table);
        let rate = |(index, link, field): (usize, &Link, Field)| {
            let units = link.joint.kind.units();
            Some((index, rate_profile(&field, [units.speed, units.acceleration, units.jerk])?))
        };
        let rates = self.commanded(table.require("rates", "{ waist = [0, \"20 deg/s^2\"] }")?, robot);
        Some(Action::JointRates { rates: rates.into_iter().filter_map(rate).collect(), time: time? })
    }

    fn follow(&self, table: &Table, robot: usize) -> Option<Action> {
        let ends = table.read("ends", |field| field.choice(&[("at_rest", Ends::AtRest), ("moving", Ends::Moving)]));
        let file = table.require("file", "\"motion.csv\"")?;
        let (source, _) = file.take(files::open(self.folder, Path::new(file.text()?)))?;
        let (data, faults) = (file.faults().take(robsim_formats::table::read(&source))?, file.faults());
        let member = &self.world.robots[robot];
        let axes: Vec<(usize, &str)> = self
            .world
            .joints(member)
            .filter(|(_, link)| link.joint.is_axis())
            .map(|(index, link)| (index, link.joint.name.as_str()))
            .collect();
        let mut samples = Samples { times: data.times, joints: Vec::new(), columns: Vec::new() };
        let mut unused = Vec::new();
        for column in &data.columns {
            // `robsim export` heads its columns with whole signal paths.
            let exported = column
                .name
                .strip_suffix("/position")
                .and_then(|path| path.strip_prefix(&format!("{}/joints/", member.arm.name)));
            let name = exported.unwrap_or(&column.name);
            let Some((link, _)) = position_of(name, axes.iter().map(|(_, known)| *known)).map(|index| axes[index])
            else {
                // The other signals of an exported run are no slip.
                unused.extend((!column.name.contains('/')).then_some(column));
                continue;
            };
            if samples.joints.contains(&link) {
                return faults
                    .refuse(Diagnostic::error(format!("two columns are for joint `{name}`")).at(&column.location));
            }
            let kind = faults
                .take(self.actuated(link).map_err(|fault| fault.at(&column.location)))?
                .joint
                .kind
                .units()
                .position;
            samples.joints.push(link);
            samples.columns.push(faults.take(column.quantities(kind))?);
        }
        let remedy =
            |name| format!("a column is named for its joint; {}", suggest(name, axes.iter().map(|(_, known)| *known)));
        match unused.first() {
            _ if samples.joints.is_empty() => file.refuse(
                Diagnostic::error(format!("no column of this file names a joint of `{}`", member.arm.name))
                    .remedy(remedy(unused.first().map_or("", |column| &column.name))),
            )?,
            Some(first) => faults.push(
                Diagnostic::warning(format!(
                    "columns that name no joint are not used: {}",
                    names(unused.iter().take(6).map(|column| &column.name))
                ))
                .at(&first.location)
                .remedy(remedy(&first.name)),
            ),
            None => {}
        }
        Some(Action::Follow { samples, ends: ends.unwrap_or(Ends::AtRest) })
    }
}

/// How long a motion takes.
pub(super) fn length(table: &Table) -> Option<f64> {
    let field = table.require("time", "\"2 s\"")?;
    match time(&field)?.seconds() {
        0.0 => field.refuse(Diagnostic::error("a motion's `time` must be above zero")),
        seconds => Some(seconds),
    }
}

pub(super) fn axes(table: &Table) -> Axes {
    table
        .read("axes", |field| field.choice(&[("world", Axes::World), ("base", Axes::Base), ("tool", Axes::Tool)]))
        .unwrap_or(Axes::World)
}

/// `is_given` says whether the step asks for any orientation or turning.
pub(super) fn steers_orientation(table: &Table, is_given: bool) -> Option<bool> {
    let field = table.get("orientation")?;
    match field.choice(&[("steered", true), ("free", false)])? {
        false if is_given => {
            field.refuse(Diagnostic::error("the orientation is free, but this step also says how to turn"))
        }
        steers => Some(steers),
    }
}

fn tool_rates(table: &Table) -> Option<Action> {
    const KEYS: [&str; 6] = ["x", "y", "z", "rx", "ry", "rz"];
    let kinds = [
        [Kind::Speed, Kind::Acceleration, Kind::Jerk],
        [Kind::AngularSpeed, Kind::AngularAcceleration, Kind::AngularJerk],
    ];
    let (time, axes) = (length(table), axes(table));
    let given = table.require("rates", "{ z = [0, \"0.2 m/s^2\"] }")?.table(&KEYS)?;
    let rates: [RateProfile; 6] = std::array::from_fn(|axis| {
        given.read(KEYS[axis], |field| rate_profile(field, kinds[axis / 3])).unwrap_or_default()
    });
    let steers = steers_orientation(table, rates[3..] != [RateProfile::default(); 3]);
    Some(Action::ToolRates { rates, axes, steers, time: time? })
}

/// A constant rate, or the coefficients of 1, t and t².
fn rate_profile(field: &Field, kinds: [Kind; 3]) -> Option<RateProfile> {
    let items = if field.is_list() { field.list()? } else { vec![*field] };
    if items.is_empty() || items.len() > 3 {
        return field.refuse(Diagnostic::error("a rate profile has one to three coefficients: of 1, t and t²"));
    }
    Some(RateProfile(std::array::from_fn(|power| {
        items.get(power).and_then(|item| item.quantity(kinds[power])).unwrap_or(0.0)
    })))
}
