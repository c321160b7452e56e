//! The poses and payloads in which loops are judged.

use robsim_base::display::seconds;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Rng, Vec3, limits};
use robsim_dynamics::{Drives, Tree, Workspace, joint_inertias};
use robsim_model::coordinate_starts;
use robsim_scenario::manifest::{JointInfo, Role};
use robsim_scenario::{Scenario, Start};
use robsim_sim::Time;

use crate::worst_case::range;

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub name: String,
    pub start: Start,
    /// Its number among those that the scenario lists.
    pub payload: usize,
    pub is_of_task: bool,
}

/// A joint that has an actuator.
#[derive(Clone, Copy)]
pub(super) struct Axis<'a> {
    pub link: usize,
    pub info: &'a JointInfo,
    pub q: usize,
    pub v: usize,
    pub range: [f64; 2],
}

pub(super) fn axes(scenario: &Scenario) -> Vec<Axis<'_>> {
    let starts = coordinate_starts(&scenario.world.links);
    let axis = |(link, info)| Axis { link, info, q: starts[link].0, v: starts[link].1, range: range(info) };
    scenario.listed_joints().filter(|(_, info)| info.role == Role::Actuated).map(axis).collect()
}

/// The first is the starting pose.
pub(super) fn all(scenario: &Scenario) -> Result<Vec<Case>, Diagnostic> {
    /// For a robot with no task.
    const USUAL_WORKSPACE: usize = 100;
    let mut poses = of_task(scenario);
    let count = scenario.margins.workspace.unwrap_or(if scenario.duration == Time::ZERO { USUAL_WORKSPACE } else { 0 });
    poses.extend(of_workspace(scenario, &poses[0].start, count));
    let payloads = &scenario.margins.payloads;
    if payloads.is_empty() {
        return Ok(poses);
    }
    if poses.len().saturating_mul(payloads.len()) > 2 * limits::SWEEP_CASES {
        return Err(Diagnostic::error(format!("a sweep is limited to {} poses and payloads", limits::SWEEP_CASES)));
    }
    let loaded = payloads.iter().enumerate().flat_map(|(payload, &mass)| {
        poses.iter().map(move |own| Case {
            name: format!("{}, with {}", own.name, Kind::Mass.show(mass)),
            payload,
            ..own.clone()
        })
    });
    Ok(loaded.collect())
}

/// At the start, through each step and at its end, and where an outside force starts or ends.
fn of_task(scenario: &Scenario) -> Vec<Case> {
    const PER_STEP: usize = 8;
    const ALONG: usize = 200;
    let steps = &scenario.manifest.steps;
    let parts = (ALONG / steps.len().max(1)).clamp(1, PER_STEP);
    let along = steps.iter().step_by(steps.len().div_ceil(5 * ALONG).max(1)).flat_map(|step| {
        (1..=parts).map(|part| Time::from_seconds(step.start + (step.end - step.start) * part as f64 / parts as f64))
    });
    let changes =
        scenario.world.forces.iter().flat_map(|force| [Some(force.window.from), force.window.until]).flatten();
    let mut times: Vec<Time> =
        along.chain(changes).chain([Time::ZERO]).map(|own| own.nearest_whole(scenario.step)).collect();
    times.retain(|&own| own <= scenario.duration);
    times.sort();
    let mut cases: Vec<Case> = Vec::new();
    for start in scenario.at_rest(&times) {
        if !cases.iter().any(|own| own.start.is_like(&start, &scenario.world)) {
            let name = match start.time {
                Time::ZERO => "the starting pose".into(),
                time => format!("the pose at {}", seconds(time.seconds())),
            };
            cases.push(Case { name, start, payload: 0, is_of_task: true });
        }
    }
    cases
}

/// Those in which each servo has the most and the least inertia to move, and then some at random.
fn of_workspace(scenario: &Scenario, rest: &Start, count: usize) -> Vec<Case> {
    let (axes, mut rng) = (axes(scenario), Rng::new(scenario.seed, "workspace"));
    let ends = axes.iter().filter(|axis| axis.info.is_servo()).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]);
    let mut poses: Vec<Vec<f64>> = Vec::new();
    for q in ends.take(count / 2).map(|(axis, sign)| extreme(scenario, &axes, &rest.q, axis.v, sign)) {
        poses.extend((q != rest.q && !poses.contains(&q)).then_some(q));
    }
    while poses.len() < count {
        let mut q = rest.q.clone();
        axes.iter().for_each(|axis| q[axis.q] = rng.between(axis.range[0], axis.range[1]));
        poses.push(q);
    }
    let case = |(q, number): (Vec<f64>, usize)| {
        let mut start = rest.clone();
        start.q = q;
        Case { name: format!("workspace pose {number}"), start, payload: 0, is_of_task: false }
    };
    poses.into_iter().zip(1..).map(case).collect()
}

/// The pose in which `sign` times the inertia about coordinate `v` is greatest, found joint by joint.
fn extreme(scenario: &Scenario, axes: &[Axis], from: &[f64], v: usize, sign: f64) -> Vec<f64> {
    const POSITIONS: usize = 24;
    let tree = Tree::new(&scenario.world.links, Vec3::zero(), Drives::Ignored);
    let (mut ws, mut inertias, mut q) = (Workspace::new(&tree), vec![0.0; tree.nv()], from.to_vec());
    let mut measure = |q: &[f64]| {
        joint_inertias(&tree, &mut ws, q, &mut inertias);
        sign * inertias[v]
    };
    let mut best = measure(&q);
    for axis in axes.iter().filter(|axis| axis.v > v).cycle().take(3 * axes.len().min(limits::LAW_JOINTS)) {
        for index in 0..=POSITIONS {
            let trial = axis.range[0] + (axis.range[1] - axis.range[0]) * index as f64 / POSITIONS as f64;
            let before = std::mem::replace(&mut q[axis.q], trial);
            match measure(&q) {
                own if own > best + 1e-6 * best.abs() => best = own,
                _ => q[axis.q] = before,
            }
        }
    }
    q
}
