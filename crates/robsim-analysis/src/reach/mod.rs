//! Where a tool can go: its envelope, its targets, and a better place for its base. `docs/reach.md` gives the method.

mod arm;
mod base;
mod digest;
mod envelope;
mod grid;
mod payload;
mod summary;
mod volume;

use std::sync::Arc;

use robsim_base::{Diagnostic, Vec3, parallel};
use robsim_motion::{Search, link_poses};
use robsim_scenario::{EffortLimits, Scenario, Simulation};

use crate::Progress;
use arm::{Reacher, Subject};
use envelope::Envelope;
pub use summary::{MEASURES, Map, Reach};
use summary::{Spread, TargetSummary};

/// Along the longest side of the envelope.
const USUAL_CELLS: usize = 36;

/// What a search shares among threads.
#[derive(Clone, Copy)]
struct Effort<'a> {
    threads: usize,
    progress: Progress<'a>,
}

impl Effort<'_> {
    /// `work` on each of `items`, with `done` as the fraction that is reported. `None` if it was cancelled.
    fn map<I: Sync, O: Default + Send>(
        &self,
        (subject, items, done): (&Subject, &[I], f64),
        work: impl Fn(&mut Reacher, &I) -> O + Sync,
    ) -> Option<Vec<O>> {
        let mut results: Vec<O> = items.iter().map(|_| O::default()).collect();
        for (results, items) in results.chunks_mut(8192).zip(items.chunks(8192)) {
            let pairs = results.iter_mut().zip(items);
            parallel::for_each(
                self.threads,
                pairs,
                || subject.reacher(),
                |own, (result, item)| *result = work(own, item),
            );
            (self.progress)(done).then_some(())?;
        }
        Some(results)
    }
}

/// `None` if `progress` has cancelled it.
pub fn reach(scenario: &Arc<Scenario>, threads: usize, progress: Progress) -> Result<Option<(Reach, Map)>, Diagnostic> {
    let (terms, effort) = (&scenario.reach, Effort { threads, progress });
    let robot = terms
        .robot
        .map_or_else(|| scenario.world.only_robot(), Ok)
        .map_err(|own| own.remedy("name it with --robot"))?;
    let subject = Subject::new(scenario, robot, (*scenario.task.cell).clone())?;
    Ok(survey(scenario, &subject, effort))
}

fn survey(scenario: &Arc<Scenario>, subject: &Subject, effort: Effort) -> Option<(Reach, Map)> {
    let (terms, member) = (&scenario.reach, subject.member);
    let mut envelope = Envelope::explore(subject, terms.cells.unwrap_or(USUAL_CELLS), effort)?;
    let volume = if envelope.has_volume { Some(volume::measure(subject, &envelope, effort)?) } else { None };
    envelope.improve(subject, effort)?;
    let targets = effort.map((subject, &terms.targets, 0.9), |own, target| judge(own, &subject.target(&target.1)))?;
    let base = base::suggest(scenario, subject, effort)?;
    let (points, values): (Vec<Vec3>, Vec<[f64; 3]>) = envelope.reached().unzip();
    let spread = |measure: usize| {
        Spread::of(values.iter().map(|own| own[measure])).filter(|_| measure < 2 || subject.payload.is_some())
    };
    let mut summary = Reach {
        format: 1,
        passed: true,
        title: scenario.manifest.title.clone(),
        analysis: "reach",
        failures: Vec::new(),
        robot: member.arm.name.clone(),
        tool: member.tool_name.clone(),
        joints: subject.joints.iter().map(|&own| subject.cell.links[own].joint.name.clone()).collect(),
        volume: volume.map_or(0.0, |own| own.0),
        volume_error: volume.map_or(0.0, |own| own.1),
        extent: envelope.extent.map(|own| own.map(Vec3::to_array)),
        cell: envelope.grid.side,
        dexterity: spread(0),
        singularity_margin: spread(1),
        payload: spread(2),
        targets: terms.targets.iter().map(|own| own.0.clone()).zip(targets).collect(),
        base,
        assumptions: subject.assumptions(),
        warnings: scenario.manifest.warnings.clone(),
    };
    summary.conclude();
    let start = Simulation::new(scenario, EffortLimits::Ignore).ok().filter(|own| own.status().is_ok());
    let signals = start.iter().flat_map(|own| {
        scenario.signals().iter().map(|info| (info.path.clone(), own.row()[info.signal().range()].to_vec()))
    });
    let map = Map {
        cell: envelope.grid.side,
        has_volume: envelope.has_volume,
        center: envelope.grid.anchor.to_array(),
        points: points.into_iter().map(Vec3::to_array).collect(),
        values,
        has_payload: summary.payload.is_some(),
        blocked: envelope.blocked().map(Vec3::to_array).collect(),
        targets: summary.targets.values().map(|own| (own.position, own.reachable)).collect(),
        signals: signals
            .filter(|own| ["position", "quaternion", "angle", "travel"].iter().any(|end| own.0.ends_with(end)))
            .collect(),
    };
    Some((summary, map))
}

/// Whether the tool can be there, and get there from its start.
fn judge(reacher: &mut Reacher, target: &robsim_motion::Target) -> TargetSummary {
    let (Subject { cell, start, space, joints, .. }, position) = (reacher.subject, target.pose.position.to_array());
    let mut solutions = match cell.solve(&mut reacher.inverse, target, (start, 16), Some(space)) {
        Ok(solutions) => solutions,
        Err(why) => return TargetSummary { position, cause: Some(why), ..TargetSummary::default() },
    };
    solutions.sort_by(|a, b| reacher.measure(b)[0].total_cmp(&reacher.measure(a)[0]));
    let route = space.plan(cell, start, &solutions, Search { shortcuts: 0, ..Search::default() });
    let is_stuck = reacher.subject.starts_in_collision();
    let q = route.as_ref().ok().and_then(|own| own.waypoints.last()).unwrap_or(&solutions[0]);
    let ([dexterity, margin, payload], cause) = (reacher.measure(q), route.as_ref().err().filter(|_| !is_stuck));
    TargetSummary {
        reachable: cause.is_none(),
        position,
        cause: cause.map(|own| format!("it can be there, but {}", own.cause)),
        joints: joints.iter().map(|&own| cell.links[own].joint.name.clone()).zip(q.iter().copied()).collect(),
        dexterity: Some(dexterity),
        singularity_margin: Some(margin),
        payload: Some(payload).filter(|own| own.is_finite() && reacher.subject.payload.is_some()),
    }
}

fn base_position(subject: &Subject) -> Vec3 {
    link_poses(&subject.cell.links, &subject.situation.q)[subject.member.arm.links.start].position
}
