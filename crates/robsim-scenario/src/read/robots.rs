//! `[robots.NAME]`: loads each robot, mounts it, and joins all into one list of links.

use std::path::Path;
use std::sync::Arc;

use robsim_base::display::names;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Faults, Location, Pose, Vec3, position_of, suggest};
use robsim_dynamics::{Drives, Integrator, Tree};
use robsim_formats::robot_toml::parts;
use robsim_formats::toml_file::{self, Field, Table};
use robsim_formats::{MeshCache, lacking_mass};
use robsim_manipulation::Arm;
use robsim_mobility::{Patrol, Physics, Vehicle};
use robsim_model::{Joint, JointKind, Link, MassProperties, Robot, coordinate_starts, link_of_coordinate};
use robsim_physics::{EffortLimits, Plant, Settings};
use robsim_sim::Time;

use super::contact::gripper;
use super::model::{self, per_joint};
use super::{Adjustments, Names, Usarsim, fleet, flyer, sensors};
use crate::contact::Gripper;
use crate::fleet::Wheeled;
use crate::world::Sensor;
use crate::{Catalogue, Member, RobotSettings, World};

/// Where robots come from.
pub(super) struct Origin<'a> {
    pub folder: &'a Path,
    /// The robot, and its file's name, if a robot file stands in for the scenario.
    pub bare_robot: Option<(Robot, &'a str)>,
    pub adjustments: &'a Adjustments,
    /// The caller's settings for robot files, with the scenario's catalogues.
    pub files: RobotSettings,
}

/// All robots together.
#[derive(Debug, Default)]
pub(super) struct Crew {
    pub links: Vec<Link>,
    pub members: Vec<Member>,
    /// Each member's own model, in which names are looked up.
    pub models: Vec<Robot>,
    /// The same with rigid links, and its payload.
    pub rigid: Vec<(Robot, MassProperties)>,
    pub q: Vec<f64>,
    pub v: Vec<f64>,
    /// For each link, whether the scenario gives its joint's first position and velocity.
    pub stated: Vec<(bool, bool)>,
    pub sensors: Vec<Sensor>,
    /// Whether its vehicles only stand in for those on an outside server.
    is_outside: bool,
}

impl Crew {
    /// Where zero is no pose of a robot, its joints start in the middles of their ranges, unless the scenario says where.
    pub fn start_within_limits(&mut self) {
        let starts = robsim_model::coordinate_starts(&self.links);
        for member in &self.members {
            let open = member.arm.links.clone().filter(|&own| self.links[own].joint.is_axis() && !self.stated[own].0);
            let ranges = open.filter_map(|own| Some((starts[own].0, self.links[own].joint.limits.position?)));
            if ranges.clone().any(|(place, [lower, upper])| !(lower..=upper).contains(&self.q[place])) {
                ranges.for_each(|(place, [lower, upper])| self.q[place] = 0.5 * (lower + upper));
            }
        }
    }
}

struct Entry<'a> {
    table: Table<'a>,
    robot: Robot,
    model: String,
    payload: MassProperties,
    base: Option<Table<'a>>,
    gripper: Gripper,
}

pub(super) const KEYS: [&str; 24] = [
    "model",
    "args",
    "packages",
    "srdf",
    "links",
    "base",
    "tool",
    "start",
    "start_velocity",
    "payload",
    "joints",
    "drives",
    "sensors",
    "control",
    "estimator",
    "wheels",
    "thrusters",
    "attitude_hold",
    "gripper",
    "wrench",
    "self_collision",
    "vehicle",
    "autonomy",
    "count",
];

pub(super) fn read(
    top: &Table,
    origin: &mut Origin,
    names: &mut Names,
    (meshes, catalogue): (&mut MeshCache, &Catalogue),
    step: Time,
) -> Option<Crew> {
    let fields = names.claim_all(top, "robots");
    if fields.is_empty()
        && ["objects", "arena", "usarsim", "federation", "zenoh"].iter().all(|key| top.get(key).is_none())
    {
        let fault = Diagnostic::error("this scenario has no robot and no object")
            .remedy("add one: [robots.arm] with model = \"puma560\"");
        return top.whole().refuse(fault);
    }
    let is_typo = |(field, location): &&(Field, &Location)| {
        location.file() == toml_file::OVERRIDES
            && field.entries().is_some_and(|keys| keys.iter().all(|(key, _)| key.key() != "model"))
    };
    if let Some((field, location)) = fields.iter().find(is_typo) {
        let others = fields.iter().map(|(other, _)| other.key()).filter(|other| *other != field.key());
        return field.faults().refuse(
            Diagnostic::error(format!("there is no robot `{}`", field.key()))
                .at(location)
                .remedy(suggest(field.key(), others)),
        );
    }
    let entries: Vec<Option<Entry>> = fields.iter().map(|(field, _)| entry(field, origin, meshes, catalogue)).collect();
    let mut entries: Vec<Entry> = entries.into_iter().collect::<Option<_>>()?;
    top.whole().faults().take(adjust(&mut entries, origin.adjustments));

    let (mut crew, physics) =
        (Crew { is_outside: origin.adjustments.usarsim == Usarsim::Client, ..Crew::default() }, Physics::Contact);
    let all_names: Vec<String> = entries.iter().map(|entry| entry.robot.name.clone()).collect();
    while !entries.is_empty() {
        let waits = |entry: &Entry| {
            entry.carrier().is_some_and(|name| entries.iter().any(|other| other.robot.name.eq_ignore_ascii_case(name)))
        };
        let Some(next) = entries.iter().position(|entry| !waits(entry)) else {
            let fault = Diagnostic::error("these robots are mounted on each other in a circle");
            return entries[0]
                .base
                .as_ref()?
                .get("on")?
                .refuse(fault.remedy("one of them needs a fixed or a free base"));
        };
        crew.enlist(entries.remove(next), &all_names, (physics, step));
    }
    Some(crew)
}

/// The robot that `field` describes, with no other. `physics` is that of a vehicle which states none.
pub(super) fn alone(
    field: &Field,
    origin: &mut Origin,
    (meshes, catalogue): (&mut MeshCache, &Catalogue),
    physics: Physics,
    step: Time,
) -> Option<Crew> {
    let mut crew = Crew::default();
    field
        .faults()
        .unless_any(|| entry(field, origin, meshes, catalogue).map(|own| crew.enlist(own, &[], (physics, step))))?;
    Some(crew)
}

fn entry<'a>(
    field: &Field<'a>,
    origin: &mut Origin,
    meshes: &mut MeshCache,
    catalogue: &Catalogue,
) -> Option<Entry<'a>> {
    let table = field.table(&KEYS)?;
    let payload = table.read("payload", payload).unwrap_or_default();
    let base_keys = ["on", "free", "position", "rpy", "quaternion", "velocity", "angular_velocity"];
    let base = table.get("base").filter(Field::is_table).and_then(|field| field.table(&base_keys));
    let is_free = match &base {
        Some(base) => base.read("free", Field::flag),
        None => table.read("base", |field| field.choice(&[("fixed", false), ("free", true)])),
    };
    let (mut robot, model) = match origin.bare_robot.take_if(|_| table.get("model").is_none()) {
        Some((robot, file)) => (robot, file.to_owned()),
        None => model::load(&table, "model", origin.folder, &origin.files)?,
    };
    let lacked = lacking_mass(&robot);
    robot.name = field.key().to_owned();
    let is_vehicle = table.get("vehicle").is_some_and(|own| !own.is("none"));
    if let Some(field) = table
        .get("base")
        .filter(|_| is_vehicle && (is_free == Some(false) || base.iter().any(|own| own.get("on").is_some())))
    {
        field.note(Diagnostic::error("a vehicle's base is free").remedy("to hold it still, set vehicle = \"none\""));
    }
    robot.links[0].joint.kind = if is_free == Some(true) || is_vehicle { JointKind::Free } else { JointKind::Fixed };
    robot.tool = table.read("tool", |field| field.take(robot.find_link(field.text()?))).or(robot.tool);
    // The scenario's changes reach the fingers that are added here, too.
    let gripper = gripper::read(&table, &mut robot);
    model::change(&table, &mut robot, (meshes, catalogue), table.get("control").is_some());
    if let Some(field) = table.get("links").filter(|_| !lacked.is_empty()) {
        lacked.iter().for_each(|own| field.faults().withdraw(&own.1));
        lacking_mass(&robot).into_iter().for_each(|own| field.note(own.1));
    }
    model::check_beams(&table, &robot)?;
    Some(Entry { table, robot, model, payload, base, gripper })
}

pub(super) fn payload(field: &Field) -> Option<MassProperties> {
    if !field.is_table() {
        return Some(MassProperties { mass: field.non_negative(Kind::Mass)?, ..MassProperties::default() });
    }
    let table = field.table(&["mass", "center", "inertia"])?;
    table.require("mass", "\"3 kg\"");
    Some(parts::mass_properties(&table))
}

fn adjust(entries: &mut [Entry], adjustments: &Adjustments) -> Result<(), Diagnostic> {
    let Adjustments { payload, tool, accelerations, .. } = adjustments;
    if payload.is_none() && tool.is_none() && accelerations.is_empty() {
        return Ok(());
    }
    let mut arms = entries.iter_mut().filter(|entry| entry.robot.joints().any(|(_, joint)| joint.is_axis()));
    let (Some(entry), None) = (arms.next(), arms.next()) else {
        return Err(Diagnostic::error(
            "a payload, tool or acceleration given this way needs exactly one robot with joints",
        )
        .remedy("name the robot, as in: --set 'robots.arm.payload.mass=3 kg'"));
    };
    let about = |what: &str, fault: Diagnostic| Diagnostic { cause: format!("the {what}: {}", fault.cause), ..fault };
    if let Some(text) = payload {
        entry.payload.mass = Kind::Mass.parse(text).map_err(|fault| about("payload", fault))?;
        if entry.payload.mass < 0.0 {
            return Err(Diagnostic::error("the payload cannot be negative"));
        }
    }
    entry.robot.tool = tool.as_ref().map(|name| entry.robot.find_link(name)).transpose()?.or(entry.robot.tool);
    for text in accelerations {
        let [angular, linear] = [Kind::AngularAcceleration, Kind::Acceleration].map(|kind| kind.parse(text));
        if !(linear.clone().or(angular.clone()).map_err(|fault| about("acceleration", fault))? > 0.0) {
            return Err(Diagnostic::error("the acceleration must be above zero"));
        }
        let mut fits_any = false;
        for Link { joint, .. } in entry.robot.links.iter_mut().filter(|link| link.joint.kind.has_one_axis()) {
            let fitting = if joint.kind == JointKind::Prismatic { &linear } else { &angular };
            fits_any |= fitting.is_ok();
            joint.limits.acceleration = fitting.as_ref().ok().copied().or(joint.limits.acceleration);
        }
        if !fits_any {
            return Err(Diagnostic::error(format!("the acceleration `{text}` fits no joint"))
                .remedy("hinges take deg/s^2 or rad/s^2, and slides m/s^2"));
        }
    }
    Ok(())
}

impl Entry<'_> {
    /// The name of the robot that this one stands on.
    fn carrier(&self) -> Option<&str> {
        let on = self.base.as_ref()?.get("on").filter(Field::is_text)?.text()?;
        Some(on.split_once('/').map_or(on, |(robot, _)| robot))
    }
}

impl Crew {
    /// The link that `ROBOT/LINK` names. A robot's name alone stands for the link that `default` picks. Of a
    /// flexible link, it gives the piece that holds `point`.
    pub fn find_link(
        &self,
        field: &Field,
        all_names: &[String],
        default: fn(&Arm) -> usize,
        point: Vec3,
    ) -> Option<usize> {
        let text = field.text()?;
        let (name, link) = text.split_once('/').map_or((text, None), |(name, link)| (name, Some(link)));
        let Some(member) = position_of(name, self.members.iter().map(|member| member.arm.name.as_str())) else {
            let fault = Diagnostic::error(format!("there is no robot `{name}`"));
            return field.refuse(
                fault.remedy(format!("write ROBOT/LINK; {}", suggest(name, all_names.iter().map(String::as_str)))),
            );
        };
        let arm = &self.members[member].arm;
        let link = link.map_or(Some(default(arm)), |link| {
            Some(arm.links.start + field.take(self.models[member].find_link(link))?)
        })?;
        let whole =
            self.members[member].beams.iter().find(|beam| beam.pieces.contains(&link)).map_or(link, |beam| beam.link);
        Some(self.members[member].piece_at(whole, point))
    }

    fn enlist(
        &mut self,
        Entry { table, robot, model, payload, base, gripper }: Entry,
        all_names: &[String],
        (physics, step): (Physics, Time),
    ) {
        let ((pieces, mut beams), first) = (robot.in_pieces(), self.links.len());
        let gripper = match gripper {
            Gripper::Jaws { link, ends, slip } => {
                let link = first + pieces.find_joint(&robot.links[link].joint.name).unwrap_or(link);
                Gripper::Jaws { link, ends, slip }
            }
            latch => latch,
        };
        self.rigid.push((robot, payload));
        let mut robot = pieces;
        for beam in &mut beams {
            beam.pieces.iter_mut().chain([&mut beam.link]).for_each(|link| *link += first);
        }
        let (tool, flyer) = (robot.tool_or_guess(), flyer::read(&table, &mut robot, first, step));
        let mut vehicle = table
            .get("vehicle")
            .filter(|own| !own.is("none"))
            .and_then(|_| fleet::vehicle::read(&table, &robot, physics, step));
        vehicle.iter_mut().filter(|_| self.is_outside).for_each(|own| own.physics = Physics::Kinematic);
        robot.links[0].joint.is_guided = vehicle.as_ref().is_some_and(|own| own.physics == Physics::Kinematic);
        for field in table
            .get("autonomy")
            .filter(|own| !own.is("none") && table.get("vehicle").is_none_or(|own| own.is("none")))
            .iter()
        {
            field.note(Diagnostic::error("only a `vehicle` has `autonomy`"));
        }
        let arm = Arm { name: robot.name.clone(), links: first..first, tool: first + tool };
        let mut member = Member {
            arm,
            model,
            payload: payload.mass,
            payload_link: None,
            tool_name: robot.links[tool].name.clone(),
            beams,
            flyer,
            gripper,
            wrench: table.read("wrench", gripper::wrench),
            touches_itself: table.read("self_collision", Field::flag).unwrap_or(vehicle.is_none()),
            wheeled: vehicle.map(|own| Wheeled {
                vehicle: Arc::new(Vehicle { mass: own.mass + payload.mass, ..own }),
                start: Pose::identity(),
            }),
            patrol: None,
        };
        let is_free = robot.links[0].joint.kind == JointKind::Free;
        let x_parent_base = base.as_ref().map_or(Pose::identity(), parts::pose);
        let carrier = base.as_ref().and_then(|base| {
            let on = base.get("on")?;
            if is_free {
                return on.refuse(Diagnostic::error("a base is either free or on another robot"));
            }
            self.find_link(&on, all_names, |arm| arm.links.start, x_parent_base.position)
        });
        for link in &robot.links {
            let mut link = Link { parent: link.parent.map(|parent| first + parent).or(carrier), ..link.clone() };
            link.joint.mimic.iter_mut().for_each(|mimic| mimic.source += first);
            self.links.push(link);
        }
        if !is_free {
            self.links[first].joint.x_parent_joint = x_parent_base;
        }
        if payload != MassProperties::default() {
            warn_of_guessed_tool(&robot, table.whole().faults());
            member.payload_link = Some(self.links.len());
            self.links.push(Link {
                mass: payload,
                ..Link::frame("payload", Some(member.piece_at(first + tool, payload.center)), Pose::identity())
            });
        }
        self.stated.resize(self.links.len(), (false, false));
        self.start(&table, &robot, first);
        self.start_base(base.as_ref(), first, is_free.then_some(x_parent_base));
        for (wheel, link) in &member.flyer.wheels {
            self.v[coordinate_starts(&self.links)[*link].1] = wheel.start / wheel.inertia;
        }
        (member.arm.links.end, member.arm.tool) = (self.links.len(), member.piece_at(first + tool, Vec3::zero()));
        self.members.push(member);
        self.models.push(robot);
        let sensors = sensors::read(&table, self, step);
        self.sensors.extend(sensors);
    }

    pub fn enlist_obstacle(&mut self, name: &str, mut link: Link, patrol: Patrol) {
        (link.joint.kind, link.joint.is_guided) = (JointKind::Free, true);
        let (first, start) = (self.links.len(), patrol.points[0]);
        self.members.push(Member {
            arm: Arm { name: name.into(), links: first..first + 1, tool: first },
            model: "an obstacle".into(),
            payload: 0.0,
            payload_link: None,
            tool_name: link.name.clone(),
            beams: Vec::new(),
            flyer: Default::default(),
            gripper: Gripper::Latch { stiffness: None, reach: 0.0 },
            wrench: None,
            touches_itself: false,
            wheeled: None,
            patrol: Some(patrol),
        });
        let robot = Robot {
            name: name.into(),
            links: vec![link.clone()],
            tool: None,
            exclusions: Vec::new(),
            closures: Vec::new(),
        };
        self.rigid.push((robot.clone(), MassProperties::default()));
        self.models.push(robot);
        self.links.push(link);
        self.stated.push((false, false));
        self.q.extend([start.x, start.y, start.z, 0.0, 0.0, 0.0, 1.0]);
        self.v.extend([0.0; 6]);
    }

    fn start(&mut self, table: &Table, robot: &Robot, first: usize) {
        let own = Tree::new(&robot.links, Vec3::zero(), Drives::Ignored);
        let (mut q, mut v, starts) = (own.neutral(), vec![0.0; own.nv()], coordinate_starts(&robot.links));
        robot.joints().filter(|(_, joint)| joint.is_axis()).for_each(|(link, joint)| q[starts[link].0] = joint.start);
        for (link, field) in per_joint(table.get("start"), robot) {
            q[starts[link].0] = field.quantity(robot.links[link].joint.kind.units().position).unwrap_or(0.0);
            warn_beyond_limits(&field, &robot.links[link], q[starts[link].0]);
            self.stated[first + link].0 = true;
        }
        for (link, field) in per_joint(table.get("start_velocity"), robot) {
            v[starts[link].1] = field.quantity(robot.links[link].joint.kind.units().speed).unwrap_or(0.0);
            self.stated[first + link].1 = true;
        }
        self.q.extend(q);
        self.v.extend(v);
    }

    /// `free_pose` is where the base starts, if it is free.
    fn start_base(&mut self, base: Option<&Table>, link: usize, free_pose: Option<Pose>) {
        let (q, v) = coordinate_starts(&self.links)[link];
        for (key, kind, offset) in [("velocity", Kind::Speed, 0), ("angular_velocity", Kind::AngularSpeed, 3)] {
            let Some(field) = base.and_then(|base| base.get(key)) else { continue };
            match free_pose {
                Some(pose) => pose
                    .rotation
                    .transpose_mul(field.vector(kind).unwrap_or_default())
                    .write_to(&mut self.v[v + offset..]),
                None => {
                    field.note(Diagnostic::error(format!("only a free base has a `{key}`")).remedy("add: free = true"))
                }
            }
        }
        if let Some(pose) = free_pose {
            pose.write_to(&mut self.q[q..]);
        }
    }
}

pub(super) fn warn_of_guessed_tool(robot: &Robot, faults: &Faults) {
    let is_end = |&link: &usize| robot.links.get(link + 1).is_none_or(|next| next.parent != Some(link));
    let ends = (0..robot.links.len()).filter(is_end).filter(|&link| robot.links[link].joint.internal.is_none());
    if robot.known_tool().is_none() && ends.count() > 1 {
        let cause =
            format!("`{}` names no tool, so `{}` is taken for it", robot.name, robot.links[robot.tool_or_guess()].name);
        faults.push(Diagnostic::warning(cause).remedy("name the link with the robot's `tool` key, or with --tool"));
    }
}

fn exceeded_range(joint: &Joint, position: f64) -> Option<[f64; 2]> {
    const ROUNDING: f64 = 1e-9;
    joint.limits.position.filter(|&[lower, upper]| !(lower - ROUNDING..=upper + ROUNDING).contains(&position))
}

/// Of the joints that the scenario gives no `start`.
pub(super) fn warn_of_starts_beyond_limits(top: &Table, crew: &Crew, q: &[f64]) {
    let starts = coordinate_starts(&crew.links);
    for Arm { name, links, .. } in crew.members.iter().map(|own| &own.arm) {
        let is_beyond = |&link: &usize| {
            let joint = &crew.links[link].joint;
            joint.is_axis() && !crew.stated[link].0 && exceeded_range(joint, q[starts[link].0]).is_some()
        };
        let beyond = names(links.clone().filter(is_beyond).map(|link| &crew.links[link].joint.name));
        if !beyond.is_empty() {
            let cause = format!("these joints of `{name}` start outside their ranges: {beyond}");
            top.get("robots").unwrap_or(top.whole()).note(Diagnostic::warning(cause).remedy("give them a `start`"));
        }
    }
}

pub(super) fn warn_beyond_limits(field: &Field, Link { joint, .. }: &Link, position: f64) {
    let Some([lower, upper]) = exceeded_range(joint, position) else { return };
    let in_degrees = format!("a bare number is in radians; for degrees write \"{position} deg\"");
    let [position, lower, upper] = [position, lower, upper].map(|value| joint.kind.units().position.show(value));
    let fault = Diagnostic::warning(format!(
        "{position} is outside the range of `{}`, which is {lower} to {upper}",
        joint.name
    ));
    let is_bare_angle = !field.is_text() && joint.kind == JointKind::Revolute;
    field.note(if is_bare_angle { fault.remedy(in_degrees) } else { fault });
}

/// What no ideal actuator holds needs inertia, or its acceleration is undefined.
pub(super) fn check_passive_joints(world: &World, top: &Table, step: Time) {
    let (gravity, ambient, integrator) = (world.gravity, world.ambient, Integrator::Rk4);
    let settings = Settings { gravity, ambient, integrator, step: step.seconds(), limits: EffortLimits::Apply };
    if let Some(coordinate) = Plant::new(&world.links, settings).weightless_coordinate() {
        let cause = format!(
            "{} has no ideal actuator and moves no mass or inertia",
            world.describe_joint(link_of_coordinate(&world.links, coordinate))
        );
        let fault = Diagnostic::error(cause).remedy("give the links that it carries their mass and inertia");
        top.get("robots").unwrap_or(top.whole()).note(fault);
    }
}

pub(super) fn named(field: &Field, world: &World) -> Option<usize> {
    field.take(world.find_robot(field.text()?))
}
