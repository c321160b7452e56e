//! One step of a task.

use std::path::Path;

use robsim_base::display::names;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Vec3, position_of, suggest};
use robsim_formats::robot_toml::parts;
use robsim_formats::toml_file::{Field, Table};
use robsim_manipulation::{Action, Axes, Goal, Pace, Samples, ToolGoal};
use robsim_model::Link;
use robsim_motion::{Ends, Profile, RateProfile};

use super::handling::Insert;
use super::model::per_joint;
use super::robots::{Crew, warn_beyond_limits, warn_of_guessed_tool};
use super::time;
use crate::contact::Job;
use crate::{World, files};

/// Each verb, with the keys that it takes beside `do` and `name`.
const VERBS: [(&str, &[&str]); 11] = [
    ("move_joints", &["robot", "to", "by", "time", "profile", "ramp"]),
    ("move_tool", &["robot", "to", "by", "axes", "orientation", "time", "profile", "ramp"]),
    ("joint_rates", &["robot", "rates", "time"]),
    ("tool_rates", &["robot", "rates", "axes", "orientation", "time"]),
    ("follow", &["robot", "file", "ends"]),
    ("grasp", &["robot", "object", "time"]),
    ("release", &["robot", "object", "time"]),
    ("insert", &["robot", "depth", "direction", "time", "force", "center", "viscosity", "sensor"]),
    ("unscrew", &["robot", "bolt", "time"]),
    ("tighten", &["robot", "bolt", "torque", "time"]),
    ("wait", &["time"]),
];

pub(super) struct Step<'a> {
    pub name: String,
    pub verb: &'static str,
    pub robot: Option<usize>,
    pub action: Action,
    /// The value that a fault in planning is shown at.
    pub subject: Field<'a>,
    pub insert: Option<Insert<'a>>,
}

pub(super) struct StepReader<'a> {
    pub world: &'a World,
    pub crew: &'a Crew,
    pub folder: &'a Path,
    pub jobs: Vec<Job>,
    /// Each robot and body that it has, after the steps so far.
    pub gripping: Vec<(usize, usize)>,
}

impl StepReader<'_> {
    pub fn read<'a>(&mut self, field: &Field<'a>) -> Option<Step<'a>> {
        let (verb, keys) = field.tagged("do", &VERBS)?;
        let table = field.table(&[&["do", "name"], keys].concat())?;
        let robot = if verb == "wait" { None } else { Some(self.robot(&table)?) };
        if let ("move_tool" | "tool_rates" | "grasp" | "insert", Some(robot)) = (verb, robot) {
            warn_of_guessed_tool(&self.crew.models[robot], field.faults());
        }
        let mut insert = None;
        let (action, about) = match (verb, robot) {
            ("move_joints", Some(robot)) => (self.move_joints(&table, robot)?, None),
            ("move_tool", _) => (move_tool(&table)?, None),
            ("joint_rates", Some(robot)) => (self.joint_rates(&table, robot)?, None),
            ("tool_rates", _) => (tool_rates(&table)?, None),
            ("follow", Some(robot)) => (self.follow(&table, robot)?, table.read("file", Field::text).map(Into::into)),
            ("insert", Some(robot)) => {
                let (action, own) = self.insert(&table, robot)?;
                (action, insert.insert(own).body.map(|body| self.world.body_name(body)))
            }
            ("unscrew" | "tighten", Some(robot)) => {
                self.turn(&table, robot, verb == "tighten").map(|own| (own.0, Some(own.1)))?
            }
            (_, Some(robot)) => self.handle(&table, robot, verb == "grasp").map(|own| (own.0, Some(own.1)))?,
            (_, None) => (Action::Wait { time: time(&table.require("time", "\"1 s\"")?)?.seconds() }, None),
        };
        let phrase =
            format!("{}{} {}", verb[..1].to_uppercase(), verb[1..].replace('_', " "), about.unwrap_or_default());
        let name = table.read("name", Field::text).unwrap_or(phrase.trim_end()).to_owned();
        let subject = ["profile", "to", "by", "rates", "file"].iter().filter_map(|key| table.get(key));
        let subject = subject.into_iter().find(|field| field.key() != "profile" || field.is("step")).unwrap_or(*field);
        Some(Step { name, verb, robot, action, subject, insert })
    }

    fn robot(&self, table: &Table) -> Option<usize> {
        let all = || self.world.robots.iter().map(|robot| robot.arm.name.as_str());
        if let Some(field) = table.get("robot") {
            let name = field.text()?;
            let fault = || Diagnostic::error(format!("there is no robot `{name}`")).remedy(suggest(name, all()));
            return field.take(position_of(name, all()).ok_or_else(fault));
        }
        let mut jointed =
            (0..self.world.robots.len()).filter(|&robot| self.world.joints(&self.world.robots[robot]).next().is_some());
        match (jointed.next(), jointed.next()) {
            _ if self.world.robots.is_empty() => table.whole().refuse(Diagnostic::error("this step needs a robot")),
            (only, None) => Some(only.unwrap_or(0)),
            _ => table.whole().refuse(
                Diagnostic::error("several robots have joints, so this step must name one")
                    .remedy(format!("add robot = one of {}", names(all()))),
            ),
        }
    }

    /// The entries of a table of joints to be commanded, each with the world's link that the joint carries.
    fn commanded<'a>(&self, field: Field<'a>, robot: usize) -> Vec<(usize, &Link, Field<'a>)> {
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
        if own.joint.drive.controller.is_some() && !own.joint.drive.has_loop() {
            let fault = Diagnostic::error(format!(
                "joint `{}` runs in an open loop, so it cannot be commanded",
                own.joint.name
            ));
            return Err(fault.remedy("give it the law `pid`"));
        }
        own.joint.drive.actuated.then_some(own).ok_or_else(fault)
    }

    fn move_joints(&self, table: &Table, robot: usize) -> Option<Action> {
        let pace = pace(table, true);
        let (goal, field) = goal(table)?;
        let value = |(index, link, field): (usize, &Link, Field)| {
            let value = field.quantity(link.joint.kind.units().position)?;
            if goal == Goal::To {
                warn_beyond_limits(&field, link, value);
            }
            Some((index, value))
        };
        Some(Action::MoveJoints {
            goal,
            values: self.commanded(field, robot).into_iter().filter_map(value).collect(),
            pace: pace?,
        })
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

fn goal<'a>(table: &Table<'a>) -> Option<(Goal, Field<'a>)> {
    table.exactly_one(&["to", "by"]).map(|(key, field)| (if key == "to" { Goal::To } else { Goal::By }, field))
}

/// How long a motion takes.
pub(super) fn length(table: &Table) -> Option<f64> {
    let field = table.require("time", "\"2 s\"")?;
    match time(&field)?.seconds() {
        0.0 => field.refuse(Diagnostic::error("a motion's `time` must be above zero")),
        seconds => Some(seconds),
    }
}

fn pace(table: &Table, may_step: bool) -> Option<Pace> {
    let profiles =
        [("quintic", Profile::Quintic), ("trapezoid", Profile::Trapezoid { ramp: 0.0 }), ("step", Profile::Step)];
    let profile = table
        .get("profile")
        .map_or(Some(Profile::Quintic), |field| field.choice(&profiles[..2 + usize::from(may_step)]));
    let time = length(table)?;
    let profile = match (profile?, table.get("ramp")) {
        (Profile::Trapezoid { .. }, None) => Profile::Trapezoid { ramp: time / 3.0 },
        (Profile::Trapezoid { .. }, Some(field)) => match field.positive(Kind::Time)? {
            ramp if ramp <= time / 2.0 => Profile::Trapezoid { ramp },
            _ => field.refuse(Diagnostic::error("`ramp` is spent at each end, so it can be at most half of `time`"))?,
        },
        (_, Some(field)) => {
            field.refuse(Diagnostic::error("only a trapezoid has a `ramp`").remedy("add: profile = \"trapezoid\""))?
        }
        (profile, None) => profile,
    };
    Some(Pace { time, profile, rest: 0.0 })
}

fn axes(table: &Table) -> Axes {
    table
        .read("axes", |field| field.choice(&[("world", Axes::World), ("base", Axes::Base), ("tool", Axes::Tool)]))
        .unwrap_or(Axes::World)
}

/// `is_given` says whether the step asks for any orientation or turning.
fn steers_orientation(table: &Table, is_given: bool) -> Option<bool> {
    let field = table.get("orientation")?;
    match field.choice(&[("steered", true), ("free", false)])? {
        false if is_given => {
            field.refuse(Diagnostic::error("the orientation is free, but this step also says how to turn"))
        }
        steers => Some(steers),
    }
}

fn move_tool(table: &Table) -> Option<Action> {
    let (pace, axes) = (pace(table, false), axes(table));
    let (goal, field) = goal(table)?;
    let pose = field.table(&["position", "rpy", "quaternion"])?;
    if field.entries()?.is_empty() {
        field.note(Diagnostic::error(format!("`{}` needs a `position`, an `rpy` or a `quaternion`", field.key())));
    }
    let long_turn = pose.get("rpy").filter(|_| goal == Goal::By).and_then(|field| long_turn(&field));
    let goal = ToolGoal { goal, position: parts::position(&pose), rotation: parts::rotation(&pose), long_turn };
    Some(Action::MoveTool {
        goal,
        axes,
        steer_orientation: steers_orientation(table, goal.rotation.is_some()),
        pace: pace?,
    })
}

/// Half a turn or more, as written. A rotation alone would forget which way it goes, and how often.
fn long_turn(field: &Field) -> Option<Vec3> {
    let rpy = field.vector(Kind::Angle)?;
    let angles = rpy.to_array().map(f64::abs);
    match (
        angles.iter().any(|&angle| angle > 179.9f64.to_radians()),
        angles.iter().filter(|&&angle| angle > 0.0).count(),
    ) {
        (false, _) => None,
        (true, 1) => Some(rpy),
        _ => field.refuse(
            Diagnostic::error("a turn of 180 deg or more must be about x, y or z alone")
                .remedy("split it into several steps"),
        ),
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
    let steer_orientation = steers_orientation(table, rates[3..] != [RateProfile::default(); 3]);
    Some(Action::ToolRates { rates, axes, steer_orientation, time: time? })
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
