//! Checks of poses, and of the motions between them: at samples, or along their whole length.
//!
//! The proof is that of Schwarzer, Saha and Latombe, "Adaptive dynamic collision checking" (2005). A pose with a gap
//! clears the stretch in which nothing can move as far as that gap, and what is left is checked in turn.

use robsim_base::{LaneJob, Mask, Real, on_lanes};

use super::sweep::{Judge, Sweeper};
use super::{Block, Space};
use crate::Effector;

/// A path keeps this much more than it must, so that every sample of a proof clears something.
const SPARE: f64 = 1e-6;

/// q(t) = from + slope t + bend (t³ − t⁴/2), for t from 0 to 1. Its rate goes smoothly from `slope` to `slope + bend`.
pub struct Edge<'a> {
    pub(crate) from: &'a [f64],
    pub(crate) slope: &'a [f64],
    /// Empty for a line.
    pub(crate) bend: &'a [f64],
}

/// Two bodies that are nearer than the clearance at an end of a path. They regain it little by little.
#[derive(Clone, Debug)]
pub struct Taper {
    pub(crate) q: Vec<f64>,
    pub(crate) gap: f64,
    pub(crate) bodies: [usize; 2],
}

impl Taper {
    /// In lengths of the arm for each radian.
    const SLOPE: f64 = 0.03;
}

/// Scratch for checks in a space.
pub trait Probe {
    /// Of each two bodies that are less than `below` apart, the nearest first. That is at most `TOUCH` for those that
    /// are exempt from the clearance.
    fn gaps(&mut self, q: &[f64], below: f64) -> Vec<(f64, [usize; 2])>;
    /// The least gap and its bodies, if that is an overlap of more than `allowed`.
    fn overlap(&mut self, q: &[f64], allowed: f64) -> Option<(f64, [usize; 2])>;
    /// Whether all gaps are the clearance and `more` at least.
    fn is_clear(&mut self, q: &[f64], more: f64) -> bool;
    /// The least of the tools'.
    fn singularity_margin(&mut self, q: &[f64]) -> f64;
    fn taper(&mut self, end: Taper);
    /// At so many poses, evenly spaced, of which the last is `to`.
    fn sample(&mut self, from: &[f64], to: &[f64], count: usize) -> Result<(), Block>;
    fn prove(&mut self, edge: &Edge) -> Result<(), Block>;
}

impl Space {
    pub fn probe(&self) -> Box<dyn Probe + Send + '_> {
        struct Make<'a>(&'a Space);
        impl<'a> LaneJob for Make<'a> {
            type Output = Box<dyn Probe + Send + 'a>;
            fn run<T: Real>(self) -> Self::Output {
                let (sweeper, single, effectors) =
                    (Sweeper::<T>::new(self.0), Sweeper::new(self.0), self.0.effectors.clone());
                Box::new(Lanes {
                    sweeper,
                    single,
                    effectors,
                    tapers: Vec::new(),
                    allowed: Vec::new(),
                    speeds: Vec::new(),
                    open: Vec::new(),
                })
            }
        }
        on_lanes(Make(self))
    }
}

struct Lanes<'a, T> {
    sweeper: Sweeper<'a, T>,
    single: Sweeper<'a, f64>,
    effectors: Vec<Effector>,
    tapers: Vec<Taper>,
    /// For each of those: the gap that it allows on each lane.
    allowed: Vec<([usize; 2], T)>,
    /// Of each cluster and then each couple, over the whole of an edge.
    speeds: Vec<f64>,
    /// The stretches of an edge that are still to be cleared.
    open: Vec<[f64; 2]>,
}

/// Stops at the first gap that is too small. With `SPEEDS`, it also finds how far each lane's pose clears.
struct Guard<'a, T, const SPEEDS: bool> {
    /// Of those that keep the clearance, and of those that are exempt.
    required: [T; 2],
    allowed: &'a [([usize; 2], T)],
    speeds: &'a [f64],
    cleared: T,
    /// Of the two things that are being measured.
    least: T,
    speed: f64,
    culprits: [usize; 2],
}

impl<'a, T: Real, const SPEEDS: bool> Guard<'a, T, SPEEDS> {
    #[inline(always)]
    fn new((required, allowed): ([T; 2], &'a [([usize; 2], T)]), speeds: &'a [f64], wanted: T) -> Self {
        Self { required, allowed, speeds, cleared: wanted, least: required[0], speed: 0.0, culprits: [0; 2] }
    }
}

impl<T: Real, const SPEEDS: bool> Judge<T> for Guard<'_, T, SPEEDS> {
    #[inline(always)]
    fn begin(&mut self, motion: usize, is_exempt: bool, bodies: Option<[usize; 2]>) -> T {
        self.least = self.required[usize::from(is_exempt)];
        for (_, gap) in self.allowed.iter().filter(|own| Some(own.0) == bodies) {
            self.least = self.least.smaller(*gap);
        }
        if !SPEEDS {
            return self.least;
        }
        self.speed = self.speeds[motion];
        self.cleared.mul_add(T::of(self.speed), self.least)
    }

    #[inline(always)]
    fn least(&self) -> T {
        self.least
    }

    #[inline(always)]
    fn doubtful(&self) -> T {
        if SPEEDS { self.cleared.mul_add(T::of(0.3 * self.speed), self.least) } else { self.least }
    }

    #[inline(always)]
    fn hear(&mut self, gap: T, bodies: [usize; 2]) -> bool {
        if SPEEDS {
            self.cleared = self.cleared.smaller((gap - self.least + T::of(SPARE)) * T::of(self.speed.recip()));
        }
        self.culprits = bodies;
        !gap.below(self.least).any()
    }
}

/// Lists every gap below a bound.
struct Lister {
    below: f64,
    now: f64,
    found: Vec<(f64, [usize; 2])>,
}

impl Judge<f64> for Lister {
    fn begin(&mut self, _: usize, is_exempt: bool, _: Option<[usize; 2]>) -> f64 {
        self.now = if is_exempt { self.below.min(Space::TOUCH) } else { self.below };
        self.now
    }

    fn least(&self) -> f64 {
        f64::NEG_INFINITY
    }

    fn doubtful(&self) -> f64 {
        self.now
    }

    fn hear(&mut self, gap: f64, bodies: [usize; 2]) -> bool {
        self.found.extend((gap < self.now).then_some((gap, bodies)));
        true
    }
}

impl<T: Real> Lanes<'_, T> {
    /// For the poses that the sweeper has.
    #[inline(always)]
    fn required(&mut self) -> [T; 2] {
        let Space { keep, linkage, .. } = self.sweeper.space;
        self.allowed.clear();
        for Taper { q, gap, bodies } in &self.tapers {
            let mut squared = T::zero();
            for ((&own, &end), unit) in self.sweeper.q.iter().zip(q).zip(&linkage.units) {
                let way = (own - T::of(end)) * T::of(unit.recip());
                squared = way.mul_add(way, squared);
            }
            self.allowed
                .push((*bodies, squared.sqrt().mul_add(T::of(Taper::SLOPE * linkage.length), T::of(gap + SPARE))));
        }
        [keep.clearance + SPARE, SPARE].map(T::of)
    }

    /// What each lane's pose has beyond the least margin from a singularity.
    #[inline(never)]
    fn spare_margins(&mut self) -> Result<[f64; 16], Block> {
        let mut all = [0.0; 16];
        for (lane, spare) in all.iter_mut().enumerate().take(T::LANES) {
            let q: Vec<f64> = self.sweeper.q.iter().map(|own| own.lane(lane)).collect();
            *spare = self.singularity_margin(&q) - self.sweeper.space.keep.singularity_margin;
            if *spare < 0.0 {
                return Err(Block::Singularity);
            }
        }
        Ok(all)
    }

    /// Finds the speeds of all that moves. It gives the edge's length at most, and the speed of a singular value.
    fn measure(&mut self, Edge { slope, bend, .. }: &Edge) -> (f64, f64) {
        let Space { clusters, couples, linkage, .. } = self.sweeper.space;
        let rate = |joint: usize| slope[joint].abs().max(bend.get(joint).map_or(0.0, |own| (slope[joint] + own).abs()));
        let turns = || linkage.units.iter().enumerate().map(|(joint, unit)| rate(joint) / unit);
        let length = turns().map(|own| own * own).sum::<f64>().sqrt();
        let regained = if self.tapers.is_empty() { 1e-12 } else { Taper::SLOPE * linkage.length * length };
        let levers = clusters.iter().map(|own| &own.levers).chain(couples.iter().map(|own| &own.levers));
        self.speeds.clear();
        self.speeds
            .extend(levers.map(|own| (0..own.len()).fold(regained, |sum, joint| sum + own[joint] * rate(joint))));
        (length, turns().sum::<f64>() * (2.0 * slope.len() as f64).sqrt())
    }

    /// How far the poses at `middles` of an edge clear it, up to `halves`.
    #[inline(always)]
    fn clear(&mut self, edge: &Edge, [middles, halves]: [T; 2]) -> Result<T, Block> {
        let blend = middles * middles * middles * middles.mul_add(T::of(-0.5), T::one());
        for (joint, own) in self.sweeper.q.iter_mut().enumerate() {
            *own = middles.mul_add(T::of(edge.slope[joint]), T::of(edge.from[joint]));
        }
        for (own, &bend) in self.sweeper.q.iter_mut().zip(edge.bend) {
            *own = blend.mul_add(T::of(bend), *own);
        }
        let mut guard = Guard::<T, true>::new((self.required(), &self.allowed), &self.speeds, halves);
        if self.sweeper.sweep(&mut guard) { Ok(guard.cleared) } else { Err(Block::Bodies(guard.culprits)) }
    }
}

impl<T: Real> Probe for Lanes<'_, T> {
    fn gaps(&mut self, q: &[f64], below: f64) -> Vec<(f64, [usize; 2])> {
        let mut lister = Lister { below: below.max(0.0), now: 0.0, found: Vec::new() };
        self.single.q.copy_from_slice(q);
        f64::accelerated(
            #[inline(always)]
            || self.single.sweep(&mut lister),
        );
        let mut found = lister.found;
        found.sort_by(|a, b| a.1.cmp(&b.1).then(a.0.total_cmp(&b.0)));
        found.dedup_by_key(|own| own.1);
        found.retain(|own| own.0 < below);
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        found
    }

    fn overlap(&mut self, q: &[f64], allowed: f64) -> Option<(f64, [usize; 2])> {
        self.gaps(q, -allowed).first().copied()
    }

    fn is_clear(&mut self, q: &[f64], more: f64) -> bool {
        let mut guard = Guard::<f64, false>::new(([self.single.space.keep.clearance + more, more], &[]), &[], 0.0);
        self.single.q.copy_from_slice(q);
        f64::accelerated(
            #[inline(always)]
            || self.single.sweep(&mut guard),
        )
    }

    fn singularity_margin(&mut self, q: &[f64]) -> f64 {
        self.effectors.iter_mut().map(|own| own.dexterity(q).margin).fold(f64::INFINITY, f64::min)
    }

    fn taper(&mut self, end: Taper) {
        self.tapers.push(end);
    }

    fn sample(&mut self, from: &[f64], to: &[f64], count: usize) -> Result<(), Block> {
        T::accelerated(
            #[inline(always)]
            || {
                let count = count as f64;
                // The lanes are spread over the whole edge, so that a collision shows early.
                let rounds = (count / T::LANES as f64).ceil();
                let last = T::from_lanes(|lane| (lane + 1) as f64) * T::of(rounds);
                for round in 0..rounds as usize {
                    let shares = (last - T::of(round as f64)).smaller(T::of(count)) * T::of(count.recip());
                    for (own, (&from, &to)) in self.sweeper.q.iter_mut().zip(from.iter().zip(to)) {
                        *own = shares.mul_add(T::of(to - from), T::of(from));
                    }
                    let mut guard = Guard::<T, false>::new((self.required(), &self.allowed), &[], T::zero());
                    if !self.sweeper.sweep(&mut guard) {
                        return Err(Block::Bodies(guard.culprits));
                    }
                    if !self.effectors.is_empty() {
                        self.spare_margins()?;
                    }
                }
                Ok(())
            },
        )
    }

    fn prove(&mut self, edge: &Edge) -> Result<(), Block> {
        /// Stretches in each radian at first, and in an edge at most.
        const FIRST: f64 = 8.0;
        const MOST: usize = 100_000;
        let (length, dulling) = self.measure(edge);
        let (count, mut done) = ((length * FIRST / 8.0).ceil().max(1.0) as usize * 8, 0);
        self.open.clear();
        self.open.extend((0..count).map(|own| [own, own + 1].map(|end| end as f64 / count as f64)));
        while done < self.open.len() {
            let taken = T::LANES.min(self.open.len() - done);
            let mut stretches = [self.open[done]; 16];
            stretches[..taken].copy_from_slice(&self.open[done..][..taken]);
            let mut cleared = [0.0; 16];
            T::accelerated(
                #[inline(always)]
                || {
                    let (from, to) =
                        (T::from_lanes(|lane| stretches[lane][0]), T::from_lanes(|lane| stretches[lane][1]));
                    let own = self.clear(edge, [(from + to) * T::of(0.5), (to - from) * T::of(0.5)])?;
                    (0..T::LANES).for_each(|lane| cleared[lane] = own.lane(lane));
                    Ok(())
                },
            )?;
            let spare = if self.effectors.is_empty() { [f64::INFINITY; 16] } else { self.spare_margins()? };
            for (lane, &[from, to]) in stretches[..taken].iter().enumerate() {
                let (middle, cleared) = (0.5 * (from + to), cleared[lane].min((spare[lane] + SPARE) / dulling));
                if cleared < 0.5 * (to - from) {
                    self.open.extend([[from, middle - cleared], [middle + cleared, to]]);
                }
            }
            done += taken;
            if done > MOST {
                let q: Vec<f64> = self.sweeper.q.iter().map(|own| own.lane(0)).collect();
                let nearest = self.gaps(&q, self.sweeper.space.keep.clearance + 1e-2);
                return Err(nearest.first().map_or(Block::Singularity, |own| Block::Bodies(own.1)));
            }
        }
        Ok(())
    }
}
