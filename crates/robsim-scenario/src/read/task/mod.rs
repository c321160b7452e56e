//! `[[task]]`, `[tasks]` and `[poses]`: reads the steps, and rehearses them. `docs/tasks.md` describes them.

mod conditions;
mod groups;
mod handling;
mod moves;
mod poses;
mod steering;
mod steps;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Faults, Location, Source};
use robsim_decide::Tasks;
use robsim_formats::toml_file::{self, Field, Node, Table};
use robsim_manipulation::laws::EffortLaw;
use robsim_manipulation::remote::Mode;
use robsim_manipulation::task::{Action, Move, Pace};
use robsim_manipulation::task::{Job, Jump, Kind, Rehearsal, Segment, Step, Task};
use robsim_model::Pid;
use robsim_motion::Aim;
use robsim_motion::{Situation, Workcell};
use robsim_sim::Time;
use typed_arena::Arena;

use super::robots::Crew;
use crate::contact::holds::first_places;
use crate::control::{ArmLaw, LawKind};
use crate::fleet::Order;
use crate::{Scenario, World};
use conditions::Wanted;
pub(super) use conditions::force_sensor;
pub(super) use handling::Insert;
pub(super) use poses::{Poses, tool_pose};
pub(crate) use steps::VERBS;

/// What steps refer to. A scenario keeps it, for the steps that a program gives later.
#[derive(Debug)]
pub(crate) struct Script {
    pub(super) crew: Crew,
    pub(super) folder: PathBuf,
    /// A table with the file's `tasks` and `poses`.
    pub(super) definitions: Node,
}

struct Reader<'a, 'w> {
    world: &'w World,
    crew: &'w Crew,
    folder: &'w Path,
    /// Holds the steps of sub-tasks, with their arguments put in.
    expansions: &'a Arena<Node>,
    expanded: usize,
    poses: Poses<'a>,
    subtasks: Vec<groups::Subtask<'a>>,
    /// The sub-tasks that are being read, and how deep the steps are.
    calls: Vec<&'a str>,
    depth: usize,
    /// What the steps around this one say: the start of its name, and its robot.
    prefix: String,
    robot: Option<usize>,
    mode: Mode,
    /// Each robot and body that it has, after the steps so far. After a failure may have come, that is not sure.
    gripping: Vec<(usize, usize)>,
    is_unsure: bool,
    found: Steps<'a>,
}

/// A task that has been read.
#[derive(Default)]
pub(super) struct Steps<'a> {
    steps: Vec<Step>,
    /// For each step: the value that a fault in planning is shown at, and how many steps it may come to.
    subjects: Vec<(Field<'a>, usize)>,
    pub jobs: Vec<Job>,
    pub subtasks: Tasks,
    pub orders: Vec<Order>,
    pub conditions: Vec<Wanted<'a>>,
    pub insertions: Vec<Insert<'a>>,
    /// Each robot that a step needs teleoperation for, and the steps that need an operator.
    pub flown: Vec<(usize, Field<'a>)>,
    manual: Vec<Field<'a>>,
}

impl<'a, 'w> Reader<'a, 'w> {
    fn new(
        definitions: &Table<'a>,
        (world, crew, folder): (&'w World, &'w Crew, &'w Path),
        expansions: &'a Arena<Node>,
    ) -> Self {
        Self {
            world,
            crew,
            folder,
            expansions,
            expanded: 0,
            poses: Poses::read(definitions, world),
            subtasks: groups::subtasks(definitions),
            calls: Vec::new(),
            depth: 0,
            prefix: String::new(),
            robot: None,
            mode: Mode::Automatic,
            gripping: Vec::new(),
            is_unsure: false,
            found: Steps { jobs: world.touching.jobs.clone(), ..Steps::default() },
        }
    }
}

/// Of a file. The steps before a faulty one are kept, so that they are still rehearsed.
pub(super) fn read<'a>(
    top: &Table<'a>,
    around: (&World, &Crew, &Path),
    expansions: &'a Arena<Node>,
) -> (Steps<'a>, Poses<'a>, bool) {
    let mut reader = Reader::new(top, around, expansions);
    let all: Vec<Option<usize>> =
        top.items("task").iter().map(|field| field.faults().unless_any(|| reader.step(field))).collect();
    let whole = Step::group(Kind::Sequence(all.iter().map_while(|own| *own).collect()));
    let is_whole = reader.add(whole, top.get("task").unwrap_or(top.whole())).is_some();
    if !is_whole {
        reader.add(Step::group(Kind::Sequence(Vec::new())), top.whole());
    }
    reader.found.subtasks = Tasks(reader.subtasks.iter().map(groups::Subtask::outline).collect());
    (reader.found, reader.poses, is_whole && !all.contains(&None))
}

impl Steps<'_> {
    pub fn task(&self, world: &World, cell: Arc<Workcell>, tick: Time, seed: u64) -> Task {
        let (arms, is_forgiving) = (
            world.robots.iter().map(|own| own.arm.clone()).collect(),
            self.steps.iter().any(|own| own.recovery.is_some()),
        );
        Task {
            cell,
            arms,
            jobs: self.jobs.clone(),
            steps: self.steps.clone(),
            is_forgiving,
            is_remote: false,
            tick,
            seed,
        }
    }

    /// `None` if the task is sure to fail.
    pub fn rehearse(&self, task: &Task, world: &World, crew: &Crew) -> Option<Rehearsal> {
        let start = Situation { q: crew.q.clone(), places: first_places(world) };
        let is_adrift =
            world.objects.iter().any(|own| own.velocity.to_array() != [0.0; 6]) || crew.v.iter().any(|&own| own != 0.0);
        let mut rehearsal = Rehearsal::new(task, (start, crew.v.clone()), &crew.stated, is_adrift);
        let faults = std::mem::take(&mut rehearsal.faults);
        self.subjects.last()?.0.faults().unless_any(|| {
            faults.into_iter().for_each(|(step, fault)| self.subjects[step].0.note(fault));
            Some(rehearsal)
        })
    }

    /// The first step that would wait for ever with nobody at the controls.
    pub fn unattended(&self, world: &World) -> Vec<Diagnostic> {
        let first =
            self.manual.first().filter(|_| world.teleoperation.as_ref().is_some_and(|own| own.operator.is_none()));
        let fault = |own: &Field| {
            Diagnostic::error("this step needs an operator")
                .at(own.location())
                .remedy("fly it with `robsim live`, or let `teleoperation.operator` be the model")
        };
        first.map(fault).into_iter().collect()
    }

    /// Of the first step that asks something of a person.
    pub fn prompts(&self) -> Vec<Diagnostic> {
        let first = self.steps.iter().zip(&self.subjects).find(|own| own.0.prompt.is_some());
        let fault =
            Diagnostic::error("this step waits for a person").remedy("use `robsim live`, or `robsim run --replay`");
        first.map(|own| fault.at(own.1.0.location())).into_iter().collect()
    }

    /// Where the first step of `robot` stands.
    pub fn first_of(&self, robot: usize) -> Option<Field<'_>> {
        self.steps.iter().zip(&self.subjects).find(|own| own.0.robot == Some(robot)).map(|own| own.1.0)
    }

    fn location(&self, segment: &Segment) -> &Location {
        self.subjects[segment.step].0.location()
    }

    /// Of each step in which the command of an ideal joint with no limit jumps.
    pub fn warnings(&self, world: &World, plan: &Rehearsal) -> Vec<Diagnostic> {
        let warning = |segment: &Segment| {
            let mut joints = segment.jumps.iter().map(|&(link, _)| &world.links[link].joint);
            let joint = joints.find(|own| {
                own.drive.controller.is_none() && own.limits.effort.or(own.limits.acceleration).is_none()
            })?;
            let cause = format!(
                "the command of `{}` jumps and no effort limit holds it back, so its loads only reflect the time step",
                joint.name
            );
            Some(
                Diagnostic::warning(cause)
                    .at(self.location(segment))
                    .remedy("give it an effort limit, or a smooth motion"),
            )
        };
        let is_adrift = |&link: &usize| {
            let is_weightless =
                |law: &ArmLaw| matches!(&law.kind, LawKind::Effort(own) if matches!(**own, EffortLaw::Gravity));
            world.effort_law(link).is_some_and(is_weightless)
                && world.links[link].joint.drive.pid().is_some_and(|pid| *pid == Pid::default())
        };
        let adrift = plan.segments.iter().find_map(|segment| {
            let link = segment.played.motion.joints.iter().copied().find(is_adrift)?;
            let cause = format!(
                "the law `gravity` only bears the weight, so {} will not follow this step",
                world.describe_joint(link)
            );
            Some(Diagnostic::warning(cause).at(self.location(segment)).remedy("give its drive a `controller` too"))
        });
        plan.segments.iter().filter_map(warning).chain(adrift).collect()
    }

    /// What a reader of the loads must know, if nothing but their efforts holds some joints back in a move.
    pub fn at_full_effort(&self, world: &World, plan: &Rehearsal) -> Option<String> {
        plan.segments.iter().find_map(|segment| {
            let Kind::Act(action) = &self.steps[segment.step].kind else { return None };
            let Action::Move(Move { pace: Pace::Best(pacing, _), .. }) = &**action else { return None };
            let mut joints = segment.played.motion.joints.iter().map(|&link| &world.links[link].joint);
            let joint = joints.find(|own| own.limits.acceleration.is_none())?;
            (pacing.aim == Aim::Fastest && pacing.speed.is_none()).then(|| {
                format!(
                    "A move with no `time` is as fast as the efforts allow, since `{}` has no limit of acceleration. \
                     A real controller has one, and --acceleration gives it.",
                    joint.name
                )
            })
        })
    }

    /// Why the task cannot be sized, if it cannot. A run that outlasts a task which ends in motion has one more jump.
    pub fn jumps(&self, world: &World, plan: &Rehearsal, duration: Time) -> Vec<Diagnostic> {
        let within = plan.segments.iter().filter_map(|own| Some((own, *own.jumps.first()?, own.played.start)));
        let last = plan
            .segments
            .last()
            .zip(plan.final_jump)
            .filter(|_| duration > plan.end)
            .map(|(own, jump)| (own, jump, plan.end));
        within.chain(last).map(|(segment, jump, time)| refusal(world, jump, time).at(self.location(segment))).collect()
    }
}

impl Scenario {
    /// This, which is `earlier` with an errand, with the steps of that before its own.
    pub(crate) fn after(self, earlier: &Self) -> Self {
        let (mut wiring, before) = (crate::wiring::Wiring::clone(&self.wiring), &earlier.wiring);
        let task = self.task.after(&earlier.task, before.conditions.len(), before.fleet.letters.len());
        wiring.conditions.splice(..0, before.conditions.iter().cloned());
        wiring.fleet.letters.splice(..0, before.fleet.letters.iter().cloned());
        let timeline = Arc::new(self.timeline.after(&earlier.timeline));
        Self { wiring: Arc::new(wiring), task: Arc::new(task), timeline, ..self }
    }

    /// The same scenario with other steps to do, which begin where the last have ended. `text` sets `task`.
    pub(crate) fn with_errand(&self, text: &str, gripping: Vec<(usize, usize)>, faults: &Faults) -> Option<Self> {
        let (document, expansions) = (toml_file::parse(&Source::new("the step", text), faults)?, Arena::new());
        let (Script { crew, folder, definitions }, earlier) = (&*self.script, Faults::default());
        let definitions = definitions.root(&earlier).table(&["tasks", "poses"])?;
        let mut reader =
            Reader { is_unsure: true, gripping, ..Reader::new(&definitions, (&self.world, crew, folder), &expansions) };
        let field = document.root(faults).table(&["task"])?.require("task", "{ do = \"wait\", time = 1 }")?;
        reader.steps(&field);
        // The definitions' own warnings were given when the file was loaded.
        earlier
            .list()
            .into_iter()
            .filter(|own| own.severity == robsim_base::Severity::Error)
            .for_each(|own| faults.push(own));
        let (steps, mut world, mut wiring) =
            (reader.found, World::clone(&self.world), crate::wiring::Wiring::clone(&self.wiring));
        steps.insertions.iter().for_each(|own| own.require_law(&world));
        for (_, field) in steps
            .flown
            .iter()
            .filter(|own| !world.teleoperation.iter().flat_map(|all| &all.arms).any(|arm| arm.robot == own.0))
        {
            field.note(
                Diagnostic::error("this robot is not teleoperated").remedy("load the scenario with a [teleoperation]"),
            );
        }
        if wiring.contact.unsolved.is_none() && !steps.jobs.is_empty() {
            field.note(Diagnostic::error("nothing in this scenario has a shape to take hold of"));
        }
        wiring.conditions = steps.conditions.iter().filter_map(|own| own.resolve(&world, &wiring, self.step)).collect();
        world.touching.jobs.clone_from(&steps.jobs);
        wiring.add_jobs(&world);
        wiring.fleet.address(&steps.orders);
        let task = Task {
            is_forgiving: true,
            is_remote: self.task.is_remote,
            ..steps.task(&world, self.task.cell.clone(), self.step, self.seed)
        };
        (!faults.has_errors()).then(|| Self {
            timeline: Arc::new(crate::manifest::Timeline::new(&world, &task, None)),
            world: Arc::new(world),
            wiring: Arc::new(wiring),
            task: Arc::new(task),
            ..self.clone()
        })
    }
}

fn refusal(world: &World, (joint, jump): (usize, Jump), time: Time) -> Diagnostic {
    match jump {
        Jump::Position => {
            Diagnostic::error("a step in position takes unbounded effort, so it can be run but not sized")
                .remedy("use `robsim run`, or the profile `quintic` or `trapezoid`")
        }
        Jump::Rate { from, to } => {
            let (unit, scale) = world.links[joint].joint.kind.units().speed.customary();
            let [from, to] = [from, to].map(|rate| (rate * scale * 1e7).round() / 1e7 + 0.0);
            let (joint, time) = (world.describe_joint(joint), seconds(time.seconds()));
            Diagnostic::error(format!(
                "at {time} the rate of {joint} jumps from {from} to {to} {unit}, which takes unbounded effort"
            ))
            .remedy("start each step at the rate with which the last one ended, or use `robsim run`")
        }
    }
}
