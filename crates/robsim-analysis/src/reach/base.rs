//! The place for a base from which the most targets are reached, and the worst of them most freely.

use std::f64::consts::TAU;

use robsim_base::{Mat3, Pose, Rng, Vec3};
use robsim_model::{JointKind, chain_to_root};
use robsim_scenario::Scenario;

use super::Effort;
use super::arm::Subject;
use super::summary::BasePlace;

/// Places in each round. Each round looks closer around the best so far.
const PLACES: usize = 200;
const ROUNDS: i32 = 4;
/// A place must be this much better than the present one to be worth a move.
const GAIN: f64 = 1.2;

/// The targets that are reached, and the least of their dexterities.
type Score = (usize, f64);

struct Site<'a> {
    scenario: &'a Scenario,
    subject: &'a Subject<'a>,
    present: Pose,
    /// The links that no joint of the arm moves.
    standing: Vec<usize>,
    /// What those overlap where the base is, such as its table.
    beneath: Vec<usize>,
}

impl Site<'_> {
    fn pose(&self, [x, y, z, yaw]: [f64; 4]) -> Pose {
        Pose { position: Vec3::new(x, y, z), rotation: Mat3::about_z(yaw - self.yaw()) * self.present.rotation }
    }

    fn yaw(&self) -> f64 {
        self.present.rotation.y.x.atan2(self.present.rotation.x.x)
    }

    fn score(&self, place: [f64; 4]) -> Option<Score> {
        const SOLUTIONS: usize = 6;
        let (arm, mut cell) = (&self.subject.member.arm, self.subject.cell.clone());
        cell.links[arm.links.start].joint.x_parent_joint = self.pose(place);
        let in_the_way = cell.in_the_way_of(&self.standing, &arm.links, self.subject.situation);
        in_the_way.iter().all(|own| self.beneath.contains(own)).then_some(())?;
        let subject = Subject::new(self.scenario, self.subject.robot, cell).ok()?;
        let (mut reacher, mut rng) = (subject.reacher(), Rng::new(0, "base"));
        let best = self.scenario.reach.targets.iter().filter_map(|(_, goal)| {
            let target = subject.target(goal);
            let mut dexterity =
                |guesses| reacher.find(&target, [], guesses, &mut rng).pose().map(|q| reacher.measure(q)[0]);
            let first = dexterity(30)?;
            Some((1..SOLUTIONS).filter_map(|_| dexterity(4)).fold(first, f64::max))
        });
        Some(best.fold((0, 1.0), |(count, least), own| (count + 1, own.min(least))))
    }
}

/// The outer `None` is for a search that was cancelled.
pub(super) fn suggest(scenario: &Scenario, subject: &Subject, effort: Effort) -> Option<Option<BasePlace>> {
    let (links, arm, terms) = (&subject.cell.links, &subject.member.arm, &scenario.reach);
    let base = &links[arm.links.start];
    if terms.targets.is_empty() || base.parent.is_some() || base.joint.kind != JointKind::Fixed {
        return Some(None);
    }
    let stands = |link: &usize| chain_to_root(links, *link).all(|own| links[own].joint.kind == JointKind::Fixed);
    let standing: Vec<usize> = arm.links.clone().filter(stands).collect();
    let beneath = subject.cell.in_the_way_of(&standing, &arm.links, subject.situation);
    let site = Site { scenario, subject, present: base.joint.x_parent_joint, standing, beneath };
    let Vec3 { x, y, z } = site.present.position;
    let (present, length) = ([x, y, z, site.yaw()], subject.space.linkage.length);
    let middle = terms.targets.iter().fold(Vec3::zero(), |sum, own| {
        sum + subject.target(&own.1).pose.position * (terms.targets.len() as f64).recip()
    });
    let usual = [
        [middle.x - length, middle.x + length],
        [middle.y - length, middle.y + length],
        [z; 2],
        [present[3] - 0.5 * TAU, present[3] + 0.5 * TAU],
    ];
    let is_stated = terms.base != [None; 4];
    let ranges: [[f64; 2]; 4] =
        std::array::from_fn(|own| terms.base[own].unwrap_or(if is_stated { [present[own]; 2] } else { usual[own] }));
    let is_allowed =
        !is_stated || present.iter().zip(&ranges).all(|(own, [lower, upper])| (lower..=upper).contains(&own));
    let now = site.score(present).unwrap_or_default();
    let (mut best, mut rng): (Option<(Score, [f64; 4])>, _) = (None, Rng::new(0, "places"));
    for round in 0..ROUNDS {
        let mut draw = |axis: usize| {
            let ([lower, upper], grain) = (ranges[axis], if axis == 3 { 1f64.to_radians() } else { 1e-3 });
            let around = best.map_or([lower, upper], |own| {
                [-1.0, 1.0].map(|way| own.1[axis] + way * (upper - lower) * 0.4f64.powi(round + 1))
            });
            ((rng.between(around[0], around[1]) / grain).round() * grain).max(lower).min(upper)
        };
        let mut places: Vec<[f64; 4]> = (0..PLACES).map(|_| std::array::from_fn(&mut draw)).collect();
        // The base is not turned for nothing.
        places.iter_mut().step_by(2).filter(|_| terms.base[3].is_none()).for_each(|own| own[3] = present[3]);
        let scores = effort.map((subject, &places, 0.95), |_, &own| site.score(own))?;
        let worth = |((count, least), place): &(Score, [f64; 4])| {
            (*count, if place[3] == present[3] { least * GAIN } else { *least })
        };
        let all =
            best.into_iter().chain(scores.into_iter().zip(places).filter_map(|(score, place)| Some((score?, place))));
        best = all.reduce(|best, own| if worth(&own) > worth(&best) { own } else { best });
    }
    let is_better =
        |((count, least), _): &(Score, _)| *count > 0 && (!is_allowed || (*count, *least) > (now.0, GAIN * now.1));
    Some(best.filter(is_better).map(|((targets, dexterity), place)| BasePlace {
        position: site.pose(place).position.to_array(),
        quaternion: site.pose(place).quaternion().to_array(),
        yaw: place[3],
        targets,
        dexterity,
        present_targets: now.0,
        present_dexterity: (now.0 > 0).then_some(now.1),
    }))
}
