//! Reads a scenario file. `docs/scenarios.md` describes it.

mod blocks;
mod cameras;
mod checks;
mod contact;
mod control;
mod executive;
mod faults;
mod fleet;
mod flyer;
mod inheritance;
mod links;
mod model;
mod names;
mod random;
mod reach;
mod robots;
mod sensors;
mod sizing;
mod study;
mod surroundings;
mod task;
mod telemetry;
mod terms;
mod times;
mod trainer;

use std::path::Path;
use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Faults, Severity, Source, limits, suggest};
use robsim_dynamics::Integrator;
use robsim_formats::robot_toml::catalogue_files;
use robsim_formats::toml_file::{self, Field, Node, Table};
use robsim_formats::{Lookup, MeshCache};
use robsim_manipulation::task::Task;
use robsim_model::Robot;
use robsim_sim::{Foreign, Time, matches};

use crate::manifest::{ContactInfo, FleetInfo, Manifest, ReactionAxes, RemoteInfo, RobotInfo, Timeline};
use crate::wiring::Wiring;
use crate::{Catalogue, OwnNode, RobotSettings, Scenario, World, files, structure};
pub(crate) use blocks::{output_path, resolve_foreign, signal};
pub(crate) use fleet::devices::TYPES as DEVICES;
pub(crate) use fleet::orders::order_in;
pub(crate) use names::is_valid_name;
use names::{Names, check_name};
pub(crate) use task::{Script, VERBS};
use times::{check_duration, period, time, time_step, whole_steps, window};

/// Changes that the caller lays over the file.
#[derive(Clone, Debug, Default)]
pub struct Adjustments {
    /// Each `key=value`.
    pub overrides: Vec<String>,
    /// These three apply to the only robot that has joints, whatever its name.
    pub payload: Option<String>,
    pub tool: Option<String>,
    /// A limit for all joints whose kind its unit fits.
    pub accelerations: Vec<String>,
    /// For every robot file.
    pub files: RobotSettings,
    pub blocks: Vec<Foreign>,
    pub nodes: Vec<OwnNode>,
    pub usarsim: Usarsim,
}

/// The part that a run has in USARSim's protocol.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Usarsim {
    #[default]
    None,
    /// Clients bring robots of their own.
    Server,
    /// Its vehicles are on an outside server.
    Client,
}

/// Who is there while a scenario runs.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Audience {
    Nobody,
    /// Who flies only what the file says can be flown.
    Watcher,
    Operator,
}

impl Adjustments {
    fn describe(&self) -> Vec<String> {
        let named = [
            ("payload", self.payload.as_slice()),
            ("tool", self.tool.as_slice()),
            ("acceleration", &self.accelerations),
        ];
        let named =
            named.into_iter().flat_map(|(name, values)| values.iter().map(move |value| format!("{name} {value}")));
        self.overrides.iter().cloned().chain(named).collect()
    }
}

const KEYS: [&str; 41] = [
    "format",
    "title",
    "extends",
    "duration",
    "step",
    "integrator",
    "seed",
    "reaction_axes",
    "recording",
    "world",
    "robots",
    "objects",
    "exclusions",
    "closures",
    "bolts",
    "pairs",
    "forces",
    "cameras",
    "targets",
    "light",
    "teleoperation",
    "trainer",
    "arena",
    "usarsim",
    "poses",
    "tasks",
    "task",
    "executive",
    "random",
    "reach",
    "checks",
    "faults",
    "catalogues",
    "sizing",
    "blocks",
    "margins",
    "identify",
    "study",
    "federation",
    "federates",
    "zenoh",
];

impl Scenario {
    /// `name` is a scenario or robot file, or something bundled. With no error in `faults`, there is a result.
    pub fn load(name: &Path, adjustments: &Adjustments, faults: &Faults) -> Option<Self> {
        Self::load_for(Audience::Nobody, name, adjustments, faults)
    }

    /// For a person at the controls, in the place of the modelled operator. All that can be flown is made ready for it.
    pub fn load_live(name: &Path, adjustments: &Adjustments, faults: &Faults) -> Option<Self> {
        let first = Faults::default();
        if let Some(scenario) = Self::load_for(Audience::Operator, name, adjustments, &first) {
            first.list().into_iter().for_each(|own| faults.push(own));
            return Some(scenario);
        }
        let mut scenario = Self::load_for(Audience::Watcher, name, adjustments, faults)?;
        let cause = first.list().into_iter().find(|own| own.severity == Severity::Error)?.cause;
        let warning = Diagnostic::warning(format!("this scenario can be watched but not flown, since then {cause}"));
        scenario.manifest.warnings.push(warning.to_string());
        faults.push(warning);
        Some(scenario)
    }

    fn load_for(audience: Audience, name: &Path, adjustments: &Adjustments, faults: &Faults) -> Option<Self> {
        let (source, folder) = faults.take(files::open(Path::new(""), name))?;
        let ((document, bare_robot), mut text) =
            (document(&source, &folder, &adjustments.files, faults)?, source.text().to_owned());
        let mut document = inheritance::resolve(document, &adjustments.overrides, &folder, &mut text, faults)?;
        adjustments.overrides.iter().for_each(|assignment| document.set(assignment, faults));
        let (document, company) = links::federates::resolve(document, faults)?;
        let (document, drawn) = random::resolve(document, faults);
        let document = fleet::roster::complete(document, &folder, adjustments.usarsim == Usarsim::Server, faults);
        let top = document.root(faults).table(&KEYS)?;
        let is_bare = bare_robot.is_some();
        let (bare_robot, mut files) = (bare_robot.map(|robot| (robot, source.name())), adjustments.files.clone());
        files.lookup.catalogues = catalogue_files(&top, &folder, &files.lookup.catalogues);
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let scenario = read(
            &top,
            document.part(&["tasks", "poses"]),
            robots::Origin { folder: &folder, bare_robot, adjustments, files },
            (audience, &stem, &company.awaited),
        );
        let mut scenario = Scenario { companions: company.load(name, adjustments, faults), ..scenario? };
        let manifest = &mut scenario.manifest;
        manifest.name = stem.into_owned();
        manifest.title = top.read("title", Field::text).unwrap_or(&manifest.name).to_owned();
        text.extend(scenario.executive.iter().map(|own| &*own.texts));
        (manifest.source, manifest.random) = (if is_bare { String::new() } else { text }, drawn.into_iter().collect());
        manifest.overrides = adjustments.describe();
        manifest.warnings = faults.list().iter().map(ToString::to_string).collect();
        (!faults.has_errors()).then_some(scenario)
    }
}

/// The scenario that `source` holds or, if it holds a robot, one with just that robot.
fn document(
    source: &Source,
    folder: &Path,
    settings: &RobotSettings,
    faults: &Faults,
) -> Option<(Node, Option<Robot>)> {
    let refuse_parts = || {
        let fault =
            Diagnostic::error(format!("`{}` is a table of parts or of data, not a robot or a scenario", source.name()));
        faults.push(fault.remedy("give a catalogue with --catalogue, or try it with `robsim check`"));
    };
    if Catalogue::is_table(source) {
        refuse_parts();
        return None;
    }
    let own = if robsim_formats::is_xml(source) { None } else { Some(toml_file::parse(source, faults)?) };
    if own.as_ref().is_some_and(Catalogue::has_parts) {
        refuse_parts();
        return None;
    }
    if own
        .as_ref()
        .is_some_and(|own| own.has("robots") || own.has("objects") || !(own.has("joints") || own.has("base")))
    {
        return Some((own?, None));
    }
    let robot = files::read_robot(source, folder, settings, faults)?;
    let name = if is_valid_name(&robot.name) { &robot.name } else { "robot" };
    let text = format!("format = 1\n[robots.{}]\n", toml_file::quoted(name));
    let mut document = toml_file::parse(&Source::new(source.name(), text), faults)?;
    // A sketch may carry a task of its own.
    own.iter()
        .for_each(|own| ["title", "catalogues", "sizing", "task"].into_iter().for_each(|key| document.adopt(own, key)));
    if let Some(equipment) = own.map(|own| own.part(&fleet::roster::EQUIPMENT)) {
        document.change_entries(&["robots"], &mut |name, own| vec![(name.into(), equipment.clone().overlaid(own))]);
    }
    Some((document, Some(robot)))
}

/// `name` is the file's, and `awaited` are its federates.
fn read(
    top: &Table,
    definitions: Node,
    mut origin: robots::Origin,
    (audience, name, awaited): (Audience, &str, &[String]),
) -> Option<Scenario> {
    /// Between the rows of a live run, which may be long.
    const LIVE_RECORDING: Time = Time(10_000_000);
    /// The step and the time between rows, where there are vehicles and no other robots.
    const DRIVING: [Time; 2] = [Time(10_000_000), Time(100_000_000)];
    let expansions = typed_arena::Arena::new();
    let (faults, folder) = (top.whole().faults(), origin.folder);
    top.check_format();
    let (kinds, adjustments) = (fleet::kinds(top), origin.adjustments);
    let has_ground = kinds.contains(&true)
        || top.get("arena").is_some()
        || (adjustments.usarsim == Usarsim::Server && kinds.is_empty());
    let is_driving = has_ground && !kinds.contains(&false);
    let step = top.read("step", time_step).unwrap_or(if is_driving { DRIVING[0] } else { Time(1_000_000) });
    let integrator = top.read("integrator", |field| field.choice(&Integrator::NAMES)).unwrap_or(Integrator::Rk4);
    let axes = [("link", ReactionAxes::Link), ("world", ReactionAxes::World)];
    let reaction_axes = top.read("reaction_axes", |field| field.choice(&axes)).unwrap_or(ReactionAxes::Link);
    let recording = top.read("recording", |field| field.table(&["period"]));
    let is_live = audience != Audience::Nobody;
    let recording_period = recording
        .and_then(|table| table.read("period", time))
        .unwrap_or(if is_driving {
            DRIVING[1]
        } else if is_live {
            LIVE_RECORDING
        } else {
            step
        })
        .max(step)
        .rounded_up_to(step);
    let seed = top.read("seed", Field::whole_number).unwrap_or(0);
    let stated_duration = top.read("duration", time).map(|duration| duration.rounded_up_to(step));

    let mut names = Names::default();
    let (gravity, ambient, touching) = surroundings::conditions(top, has_ground);
    let catalogue = Catalogue::load(&origin.files.lookup.catalogues, faults);
    let lookup = Lookup::new(folder, &origin.adjustments.files.lookup);
    let mut meshes = MeshCache::new(&lookup, faults);
    let (settings, foreign) = (origin.files.clone(), &origin.adjustments.blocks);
    let crew = robots::read(top, &mut origin, &mut names, (&mut meshes, &catalogue), step);
    let hosting = fleet::hosting::read(top, &mut origin, (&mut meshes, &catalogue), step);
    let mut objects = surroundings::objects(top, &mut names, &mut meshes);
    let layout = fleet::Layout::read(top, seed, &mut names, &mut objects);
    let Some(mut crew) = crew else {
        meshes.finish();
        return None;
    };
    layout.add_obstacles(&mut crew, &mut names, &mut meshes);
    if is_live && top.get("task").or(top.get("trainer")).is_none() {
        crew.start_within_limits();
    }
    let [forces, pushes] = surroundings::forces(top, (&crew, &objects), &mut names);
    let (sizing, to_select) = sizing::read(top, &crew);
    let (links, robots, sensors) = (crew.links.clone(), crew.members.clone(), crew.sensors.clone());
    let mut world = World {
        links,
        robots,
        objects,
        touching,
        forces,
        pushes,
        gravity,
        ambient,
        sensors,
        telemetry: telemetry::read(top, step),
        to_select,
        ..World::default()
    };
    structure::damp_beams(&mut world, &crew.q);
    let training = top.read("trainer", |field| trainer::furnish(field, &mut world, &crew.q, &mut names));
    (world.touching.colliders, world.touching.materials) = crate::contact::colliders(&world);
    fleet::read(top, (&mut world, &mut crew, &mut names), layout, (hosting, adjustments.usarsim), folder);
    contact::read(top, &mut world, &crew, &mut names);
    cameras::read(top, &mut world, &mut names, step);
    let (steps, poses, is_whole) = task::read(top, (&world, &crew, folder), &expansions);
    world.touching.jobs.clone_from(&steps.jobs);
    let decides = top.get("executive").filter(|own| !own.is("none"));
    let cell =
        world.workcell(&crew.q, is_live || decides.is_some() || top.get("task").or(top.get("duration")).is_some());
    let is_remote = top.get("teleoperation").map_or(audience == Audience::Operator, |own| !own.is("none"))
        || !steps.flown.is_empty()
        || training.is_some();
    let mut task = Task { is_remote, ..steps.task(&world, Arc::new(cell), step, seed) };
    task.is_forgiving |= decides.is_some();
    let mut plan = steps.rehearse(&task, &world, &crew).filter(|_| is_whole);
    plan.iter_mut().filter(|_| decides.is_some()).for_each(|own| own.open_from = Some(Time::ZERO));
    // A run of a task that waits for something lasts as long as that takes.
    let length = plan.as_ref().map(|own| if own.open_from.is_some() { own.end.max(step) } else { own.end });
    let ends_with_task = stated_duration.is_none() && plan.as_ref().is_some_and(|own| own.open_from.is_some());
    if let Some(plan) = plan.as_mut().filter(|_| !faults.has_errors()) {
        contact::settle_start(top, &mut world, (&crew, plan), (step, stated_duration.or(length) > Some(Time::ZERO)));
    }
    let start = plan.as_ref().map_or(&crew.q, |plan| &plan.start.q);
    control::read(
        top,
        &mut world,
        (&steps, is_remote.then_some(seed), training),
        control::Context {
            crew: &crew,
            start,
            step,
            folder,
            settings: &settings,
            meshes: &mut meshes,
            catalogue: &catalogue,
        },
    );
    meshes.finish();
    if let Some(own) = &mut world.teleoperation {
        own.operator = own.operator.filter(|_| !is_live);
        own.operator.iter().for_each(|_| task.limit_steering(own.patience()));
    }
    // These depend on which joints the laws have given a controller.
    let scheduled = faults::read(top, &mut world, step);
    plan.iter().flat_map(|plan| steps.warnings(&world, plan)).for_each(|warning| faults.push(warning));
    robots::check_passive_joints(&world, top, step);
    let own_signals = [blocks::own_signals(top, foreign), executive::own_signals(top)].concat();
    let mut wiring = Wiring::new(&world, reaction_axes == ReactionAxes::World, &own_signals);
    fleet::check_size(top, wiring.width())?;
    wiring.connect_remote(&world, start, step);
    wiring.fleet.address(&steps.orders);
    let context = links::Context { world: &world, wiring: &mut wiring, step, folder, name, awaited };
    let links = Arc::new(links::read(top, context, &mut names));
    let blocks = Arc::new(blocks::read(top, foreign, &mut wiring, step));
    let (margins, fit) = (terms::margins(top, &wiring.table), terms::fit(top));

    let reach = reach::read(top, (&world, &crew, &poses));
    wiring.conditions = steps.conditions.iter().filter_map(|own| own.resolve(&world, &wiring, step)).collect();

    let executive =
        decides.and_then(|own| executive::read(&own, (&steps.subtasks, &wiring.table), (folder, step, is_live)));

    let duration = stated_duration.or(length);
    let latest = if ends_with_task { Some(Time::from_seconds(limits::DURATION)) } else { duration };
    let checks: Vec<_> =
        top.items("checks").iter().filter_map(|field| checks::read(field, &wiring.table, latest, step)).collect();
    let study =
        top.get("study").filter(|own| !own.is("none")).and_then(|own| study::read(&own, &wiring.table, &checks));
    let (plan, duration) = (plan?, duration?);
    check_duration(top, duration, plan.open_from.unwrap_or(plan.end), step);
    surroundings::warn_of_surprises(top, &world, step, duration);
    for (_, field, _) in
        scheduled.iter().filter(|(.., from)| *from > duration && duration > Time::ZERO && !ends_with_task)
    {
        field.note(Diagnostic::warning("this fault starts after the run has ended"));
    }
    let (timeline, jumps) = (Timeline::new(&world, &task, Some(&plan)), steps.jumps(&world, &plan, duration));
    let (unfed, mut prompts) = (steps.unattended(&world), steps.prompts());
    prompts.extend(executive.iter().filter_map(|own| own.approval.clone()));
    let manifest = Manifest {
        format: 1,
        name: String::new(),
        title: String::new(),
        source: String::new(),
        overrides: Vec::new(),
        random: Default::default(),
        step: step.seconds(),
        duration: duration.seconds(),
        open_from: plan.open_from.map(Time::seconds),
        ends_with_task,
        integrator: Integrator::NAMES.iter().find(|named| named.1 == integrator).map_or("", |named| named.0).into(),
        gravity: gravity.to_array(),
        ambient,
        sizing,
        faults: scheduled.into_iter().map(|(words, ..)| words).collect(),
        poses: structure::poses(&world, &task, &plan),
        designs: Vec::new(),
        is_cycle: plan.is_cycle(),
        reaction_axes,
        robots: world.robots.iter().map(|robot| RobotInfo::new(&world, robot)).collect(),
        teleoperation: RemoteInfo::new(&world),
        fleet: FleetInfo::new(&world),
        contact: ContactInfo::new(&world, &wiring),
        forces: world.forces.iter().chain(&world.pushes).map(|force| force.name.clone()).collect(),
        steps: plan.log.iter().map(|own| timeline.describe(own)).collect(),
        checks,
        scene: Vec::new(),
        warnings: Vec::new(),
    };
    let (world, plan, wiring) = (Arc::new(world), Arc::new(plan), Arc::new(wiring));
    let scenario = Scenario {
        world,
        manifest,
        seed,
        step,
        duration,
        recording_period,
        jumps,
        task: Arc::new(task),
        timeline: Arc::new(timeline),
        script: Arc::new(Script { crew, folder: folder.into(), definitions }),
        reach,
        study: study.map(Arc::new),
        executive: executive.map(Arc::new),
        links,
        companions: Vec::new(),
        unfed,
        prompts,
        catalogue: Arc::new(catalogue),
        margins,
        fit,
        blocks,
        nodes: Vec::new(),
        integrator,
        plan,
        wiring,
    };
    let paths: Vec<String> = scenario.world.nodes().into_iter().map(|own| own.path).collect();
    for OwnNode(pattern, _) in adjustments.nodes.iter().filter(|own| !paths.iter().any(|path| matches(&own.0, path))) {
        faults.push(
            Diagnostic::error(format!("there is no node `{pattern}`"))
                .remedy(suggest(pattern, paths.iter().map(String::as_str))),
        );
    }
    if !faults.has_errors() {
        executive::find_things(&scenario, faults);
        executive::try_actions(&scenario, faults);
    }
    // The user's nodes are made only for a run.
    Some(Scenario {
        nodes: adjustments.nodes.clone(),
        ..(!faults.has_errors()).then(|| blocks::connect(top, scenario))??
    })
}

/// The entry `key` of a table, whose faults have been noted already.
fn entry<'a>(table: Option<Field<'a>>, key: &str) -> Option<Field<'a>> {
    let entries = table.filter(Field::is_table)?.entries()?.into_iter().map(|own| own.0);
    entries
        .clone()
        .find(|own| own.key() == key)
        .or_else(|| entries.into_iter().find(|own| own.key().eq_ignore_ascii_case(key)))
}

/// A linear and an angular figure, both above zero.
fn two(field: &Field, kinds: [Kind; 2]) -> Option<[f64; 2]> {
    match &field.list()?[..] {
        [linear, angular] => Some([linear.positive(kinds[0])?, angular.positive(kinds[1])?]),
        _ => field.refuse(Diagnostic::error(format!("`{}` needs two values, linear and angular", field.key()))),
    }
}
