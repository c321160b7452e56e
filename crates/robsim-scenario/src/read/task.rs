//! `[[task]]`: reads the steps in turn, and plans each from where the last one ended.

use std::path::Path;

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Location};
use robsim_formats::toml_file::Table;
use robsim_manipulation::laws::EffortLaw;
use robsim_manipulation::{Action, Arm, Goal, Jump, Plan, Planner, Segment};
use robsim_model::{Bounds, Pid, Shape};
use robsim_sim::Time;

use super::handling::Insert;
use super::robots::Crew;
use super::steps::{Step, StepReader};
use crate::World;
use crate::contact::holds::places_by_step;
use crate::control::{ArmLaw, LawKind};
use crate::manifest::StepInfo;

pub(super) struct Task<'a> {
    pub plan: Plan,
    pub steps: Vec<StepInfo>,
    /// Why the task cannot be sized, if it cannot.
    pub jumps: Vec<Diagnostic>,
    pub insertions: Vec<Insert<'a>>,
    last_step: Option<Location>,
    /// Of what each step says.
    subjects: Vec<Location>,
}

pub(super) fn read<'a>(top: &Table<'a>, world: &mut World, crew: &Crew, folder: &Path, step: Time) -> Option<Task<'a>> {
    let fields = top.items("task");
    let mut reader = StepReader { world, crew, folder, jobs: Vec::new(), gripping: Vec::new() };
    let nobody = Arm { name: String::new(), links: 0..0, tool: 0 };
    let mut planner = Some(Planner::new(&world.links, (crew.q.clone(), crew.v.clone()), &crew.stated, step));
    let mut steps = Vec::new();
    for field in &fields {
        // After a fault nobody knows where the arm is, so later steps are still read but no longer planned.
        let step = field.faults().unless_any(|| reader.read(field));
        let planned = step.zip(planner.as_mut()).and_then(|(step, planner)| {
            let arm = step.robot.map_or(&nobody, |robot| &world.robots[robot].arm);
            let warnings = step.subject.take(planner.push(arm, &step.action))?;
            warnings.into_iter().for_each(|warning| step.subject.note(warning));
            Some(step)
        });
        planner = planner.filter(|_| planned.is_some());
        steps.extend(planned);
    }
    let (plan, jobs) = (planner.map(Planner::finish), reader.jobs);
    world.touching.jobs = jobs;
    let plan = plan?;
    let mut task = Task {
        steps: Vec::new(),
        jumps: Vec::new(),
        insertions: insertions(world, &steps, &plan),
        last_step: fields.last().map(|field| field.location().clone()),
        subjects: steps.iter().map(|step| step.subject.location().clone()).collect(),
        plan,
    };
    for (step, segment) in steps.into_iter().zip(&task.plan.segments) {
        task.jumps
            .extend(segment.jumps.first().map(|&jump| refusal(world, jump, segment.start).at(step.subject.location())));
        task.steps.push(StepInfo {
            rests: segment.motion.is_none() || segment.jumps.iter().any(|(_, jump)| *jump == Jump::Position),
            name: step.name,
            action: step.verb.into(),
            robot: step.robot.map(|robot| world.robots[robot].arm.name.clone()),
            start: segment.start.seconds(),
            end: segment.end.seconds(),
            jumps: segment.jumps.iter().map(|&(link, _)| world.joint_path(link)).collect(),
        });
    }
    Some(task)
}

impl Task<'_> {
    /// Of each step in which the command of an ideal joint with no limit jumps.
    pub fn warnings(&self, world: &World) -> Vec<Diagnostic> {
        let warning = |(segment, location): (&Segment, &Location)| {
            let mut joints = segment.jumps.iter().map(|&(link, _)| &world.links[link].joint);
            let joint = joints.find(|own| {
                own.drive.controller.is_none() && own.limits.effort.or(own.limits.acceleration).is_none()
            })?;
            let cause = format!(
                "the command of `{}` jumps and no effort limit holds it back, so its loads only reflect the time step",
                joint.name
            );
            Some(Diagnostic::warning(cause).at(location).remedy("give it an effort limit, or a smooth motion"))
        };
        let is_adrift = |&link: &usize| {
            let is_weightless =
                |law: &ArmLaw| matches!(&law.kind, LawKind::Effort(own) if matches!(**own, EffortLaw::Gravity));
            world.effort_law(link).is_some_and(is_weightless)
                && world.links[link].joint.drive.pid().is_some_and(|pid| *pid == Pid::default())
        };
        let adrift = self.plan.segments.iter().zip(&self.subjects).find_map(|(segment, location)| {
            let link = segment.motion.as_ref()?.0.iter().copied().find(is_adrift)?;
            let cause = format!(
                "the law `gravity` only bears the weight, so {} will not follow this step",
                world.describe_joint(link)
            );
            Some(Diagnostic::warning(cause).at(location).remedy("give its drive a `controller` too"))
        });
        self.plan.segments.iter().zip(&self.subjects).filter_map(warning).chain(adrift).collect()
    }

    /// A run that outlasts a task which ends in motion has one more jump.
    pub fn settle_end(&mut self, world: &World, duration: Time) {
        if let Some(jump) = self.plan.final_jump.filter(|_| duration > self.plan.end()) {
            self.jumps.push(Diagnostic { location: self.last_step.clone(), ..refusal(world, jump, self.plan.end()) });
        }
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

fn insertions<'a>(world: &World, steps: &[Step<'a>], plan: &Plan) -> Vec<Insert<'a>> {
    let places = if steps.iter().any(|own| own.insert.is_some()) { places_by_step(world, plan) } else { Vec::new() };
    let complete = |(index, own): (usize, &Insert<'a>)| {
        let is_to_place = |step: &Step| match step.action {
            Action::MoveTool { goal, .. } => goal.goal == Goal::To,
            Action::MoveJoints { goal, .. } => goal == Goal::To,
            _ => false,
        };
        let span = |index: usize| [plan.segments[index].start, plan.segments[index].end];
        let fading =
            (index..steps.len()).find(|&later| steps[later].robot == Some(own.robot) && is_to_place(&steps[later]));
        let along = own.travel.normalized().unwrap_or_default();
        let tip = own.body.and_then(|body| world.object_of_body(body)).and_then(|object| {
            let (pose, bounds) = (places[index][object].pose, Bounds::around(&world.objects[object].collisions)?);
            let half = Shape::Box { size: bounds.upper - bounds.lower }.extent(pose.rotation.transpose_mul(along));
            Some(along.mul_add(half, pose * ((bounds.lower + bounds.upper) * 0.5)))
        });
        Insert { during: span(index), fading: fading.map(span), tip: tip.unwrap_or_default(), ..own.clone() }
    };
    steps.iter().enumerate().filter_map(|(index, step)| Some(complete((index, step.insert.as_ref()?)))).collect()
}
