//! Inverse kinematics for any chain: descents from many guesses, within the joints' limits.

mod descent;

use robsim_base::display::names;
use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Pose, Rng, Vec3, suggest};
use robsim_model::Link;

use crate::{Effector, Linkage};
use descent::Miss;

/// Before a pose is taken to be out of reach.
const MOST_GUESSES: usize = 500;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Target {
    pub pose: Pose,
    /// Along and then about each of the pose's own axes.
    pub free: [bool; 6],
}

impl Target {
    pub const AXES: [&str; 6] = ["x", "y", "z", "rx", "ry", "rz"];
    pub const ANY_ORIENTATION: [bool; 6] = [false, false, false, true, true, true];

    pub fn point(position: Vec3) -> Self {
        Self { pose: Pose::at(position), free: Self::ANY_ORIENTATION }
    }

    /// Frees what `word` names: one of [`Target::AXES`], `position` or `orientation`.
    pub fn loosen(free: &mut [bool; 6], word: &str) -> Result<(), Diagnostic> {
        let all = || Self::AXES.into_iter().chain(["position", "orientation"]);
        let fault = || Diagnostic::error(format!("`{word}` cannot be left free")).remedy(suggest(word, all()));
        let index = all().position(|own| own.eq_ignore_ascii_case(word.trim())).ok_or_else(fault)?;
        free[if index < 6 { index..index + 1 } else { 3 * (index - 6)..3 * (index - 5) }].fill(true);
        Ok(())
    }
}

#[derive(Clone, Debug)]
pub struct Inverse {
    pub effector: Effector,
    /// Above 1, descents are slower and go on for longer.
    patience: usize,
}

impl Inverse {
    /// `joints` move `tool`, and `q` is the whole mechanism's.
    pub fn new(links: &[Link], q: &[f64], joints: &[usize], tool: usize) -> Self {
        Self { effector: Effector::new(Linkage::new(links, q, joints), tool), patience: 1 }
    }

    /// One descent from `q`.
    pub fn settle(&mut self, target: &Target, q: &mut [f64]) -> bool {
        self.attempt(target, q).is_none()
    }

    fn attempt(&mut self, target: &Target, q: &mut [f64]) -> Miss {
        let ranges = q.iter_mut().zip(&self.effector.linkage.ranges);
        ranges.for_each(|(own, [lower, upper])| *own = own.max(*lower).min(*upper));
        self.descend(target, q)
    }

    /// The first guess is `near`, and the others are the same in every call.
    fn guess(&self, number: usize, near: &[f64], q: &mut [f64]) {
        match number {
            0 => q.copy_from_slice(near),
            _ => self.effector.linkage.scatter(&mut Rng::new(number as u64, ""), near, q),
        }
    }

    fn unwind(&self, q: &mut [f64], near: &[f64]) {
        for (joint, own) in q.iter_mut().enumerate() {
            *own = self.effector.linkage.wrapped(joint, *own, near[joint]).unwrap_or(*own);
        }
    }

    /// The first solution that is found, from `near` on.
    pub fn any(&mut self, target: &Target, near: &[f64]) -> Option<Vec<f64>> {
        let mut q = near.to_vec();
        (0..MOST_GUESSES).find(|&number| {
            self.guess(number, near, &mut q);
            self.settle(target, &mut q)
        })?;
        self.unwind(&mut q, near);
        Some(q)
    }

    /// Up to `count` distinct solutions that `is_allowed` takes, the nearest to `near` first.
    pub fn several(
        &mut self,
        target: &Target,
        (near, count): (&[f64], usize),
        is_allowed: &mut dyn FnMut(&[f64]) -> bool,
    ) -> Vec<Vec<f64>> {
        /// In radians. No other solution is nearer than one within the first, and a redundant arm's differ by the second.
        const CLOSE: f64 = 0.1;
        const SPREAD: f64 = 0.5;
        let is_redundant = self.effector.moving > target.free.iter().filter(|&&own| !own).count();
        let (apart, enough) = (if is_redundant { SPREAD } else { 1e-3 }, 48 + 24 * count.min(1000));
        let (mut found, mut q) = (Vec::<(f64, Vec<f64>)>::new(), near.to_vec());
        for number in 0..MOST_GUESSES.max(enough) {
            if found.first().is_some_and(|first| number >= enough || (count == 1 && first.0 < CLOSE)) {
                break;
            }
            self.guess(number, near, &mut q);
            if self.settle(target, &mut q) {
                self.unwind(&mut q, near);
                let linkage = &self.effector.linkage;
                if found.iter().all(|own| linkage.distance(&own.1, &q) > 1e-3) && is_allowed(&q) {
                    found.push((linkage.distance(&q, near), q.clone()));
                }
            }
        }
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        // The nearest few are drawn nearer still, and the best of that joins them.
        let drawn = found.iter().take(4).map(|own| self.draw_near(target, own.clone(), near, is_allowed));
        let best = drawn.min_by(|a, b| a.0.total_cmp(&b.0));
        let mut kept: Vec<Vec<f64>> = Vec::new();
        for (_, q) in best.into_iter().chain(found) {
            if kept.len() < count && kept.iter().all(|own| self.effector.linkage.distance(own, &q) > apart) {
                kept.push(q);
            }
        }
        kept
    }

    /// Slides a solution, which comes with its distance, along the motions that leave the tool still.
    fn draw_near(
        &mut self,
        target: &Target,
        (mut distance, mut q): (f64, Vec<f64>),
        near: &[f64],
        is_allowed: &mut dyn FnMut(&[f64]) -> bool,
    ) -> (f64, Vec<f64>) {
        let mut share = 1.0;
        for _ in 0..100 {
            let mut trial: Vec<f64> =
                self.idle_way(target, &q, near).iter().zip(&q).map(|(way, q)| q + share * way).collect();
            if self.effector.linkage.distance(&trial, &q) < 1e-6 {
                break;
            }
            let is_solved = self.settle(target, &mut trial);
            match self.effector.linkage.distance(&trial, near) {
                own if is_solved && own < distance && is_allowed(&trial) => {
                    (distance, q, share) = (own, trial, 1.3 * share)
                }
                _ => share *= 0.4,
            }
        }
        (distance, q)
    }

    fn closest(&mut self, target: &Target, near: &[f64]) -> (Miss, Vec<f64>) {
        let mut attempt = |number| {
            let mut q = near.to_vec();
            self.guess(number, near, &mut q);
            (self.attempt(target, &mut q), q)
        };
        let first = attempt(0);
        (1..40).map(attempt).fold(first, |best, own| if own.0.cost < best.0.cost { own } else { best })
    }

    /// How near the tool comes to a target that has no solution, and what stops it.
    pub fn explain(&self, links: &[Link], target: &Target, near: &[f64]) -> String {
        let mut patient = Self { patience: 10, ..self.clone() };
        let (mut miss, q) = patient.closest(target, near);
        let (linkage, mut unbounded) = (&self.effector.linkage, self.clone());
        let at_limit = |own: &usize| linkage.ranges[*own].contains(&q[*own]);
        let stopped: Vec<&str> =
            (0..q.len()).filter(at_limit).map(|own| &*links[linkage.joints[own]].joint.name).collect();
        unbounded.effector.linkage.ranges.fill([f64::NEG_INFINITY, f64::INFINITY]);
        let mut position_alone = *target;
        position_alone.free[3..].fill(true);
        let why = if !stopped.is_empty() && unbounded.any(target, near).is_some() {
            match stopped.len() {
                1 => format!("the limit of {} stops it", names(stopped)),
                _ => format!("the limits of {} stop it", names(stopped)),
            }
        } else {
            match patient.closest(&position_alone, near).0 {
                own if own.is_none() => {
                    "it can reach the position, but not with that orientation: trying for both".into()
                }
                own => {
                    miss = own;
                    "the position is out of its reach".into()
                }
            }
        };
        let left = [(miss.distance, Kind::Length), (miss.angle, Kind::Angle)].into_iter().filter(|own| own.0 > 1e-7);
        let and = if why.ends_with("both") { "" } else { " and" };
        format!(
            "{why},{and} it comes within {}",
            left.map(|(own, kind)| kind.show(own)).collect::<Vec<_>>().join(" and ")
        )
    }
}
