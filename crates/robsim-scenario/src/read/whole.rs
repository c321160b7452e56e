//! Reads a document's tables in the order in which they depend on each other.

use std::sync::Arc;

use robsim_base::{Diagnostic, Faults, limits, suggest};
use robsim_dynamics::Integrator;
use robsim_formats::toml_file::{Field, Node, Table};
use robsim_formats::{Lookup, MeshCache};
use robsim_manipulation::task::Task;
use robsim_sim::{Time, matches};

use super::times::{Clock, check_duration};
use super::{
    Audience, Names, Script, Usarsim, blocks, cameras, checks, contact, control, executive, faults, fleet, links,
    reach, robots, sizing, study, surroundings, task, telemetry, terms, trainer,
};
use crate::manifest::{ContactInfo, FleetInfo, Manifest, ReactionAxes, RemoteInfo, RobotInfo, Timeline};
use crate::wiring::Wiring;
use crate::{Catalogue, OwnNode, Scenario, World, structure};

/// `name` is the file's, and `awaited` are its federates.
pub(super) fn read(
    top: &Table,
    definitions: Node,
    mut origin: robots::Origin,
    (audience, name, awaited): (Audience, &str, &[String]),
) -> Option<Scenario> {
    let expansions = typed_arena::Arena::new();
    let (faults, folder) = (top.whole().faults(), origin.folder);
    top.check_format();
    let (kinds, adjustments) = (fleet::kinds(top), origin.adjustments);
    let has_ground = kinds.contains(&true)
        || top.get("arena").is_some_and(|own| !own.is("none"))
        || (adjustments.usarsim == Usarsim::Server && kinds.is_empty());
    let is_driving = has_ground && !kinds.contains(&false);
    let is_live = audience != Audience::Nobody;
    let Clock { step, recording_period, stated_duration } = Clock::read(top, is_driving, is_live);
    let integrator = top.read("integrator", |field| field.choice(&Integrator::NAMES)).unwrap_or(Integrator::Rk4);
    let axes = [("link", ReactionAxes::Link), ("world", ReactionAxes::World)];
    let reaction_axes = top.read("reaction_axes", |field| field.choice(&axes)).unwrap_or(ReactionAxes::Link);
    let seed = top.read("seed", Field::whole_number).unwrap_or(0);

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
        let is_run = stated_duration.or(length) > Some(Time::ZERO);
        contact::settle_start(top, &mut world, (&crew, plan), (step, is_run));
        if is_run {
            robots::warn_of_starts_beyond_limits(top, &crew, &plan.start.q);
        }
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
        assumptions: steps.at_full_effort(&world, &plan).into_iter().collect(),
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
    check_nodes(&scenario, &adjustments.nodes, faults);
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

fn check_nodes(scenario: &Scenario, nodes: &[OwnNode], faults: &Faults) {
    let paths: Vec<String> = scenario.world.nodes().into_iter().map(|own| own.path).collect();
    for OwnNode(pattern, _) in nodes.iter().filter(|own| !paths.iter().any(|path| matches(&own.0, path))) {
        faults.push(
            Diagnostic::error(format!("there is no node `{pattern}`"))
                .remedy(suggest(pattern, paths.iter().map(String::as_str))),
        );
    }
}
