//! The cells that a tool can reach, and the best that it can do in each.

use std::collections::BTreeMap;

use robsim_base::{Rng, Vec3};

use super::arm::{Found, Reacher, Subject};
use super::grid::Grid;
use super::{Effort, base_position};

/// The best value of one measure so far, and its pose.
type Best = (f64, Vec<f64>);

pub(super) struct Envelope {
    pub grid: Grid,
    /// Else it is a surface or a curve, and its cells are those that it passes through.
    pub has_volume: bool,
    /// The least and the greatest of each coordinate that was reached.
    pub extent: Option<[Vec3; 2]>,
    /// By cell: at its middle.
    pub found: BTreeMap<usize, Found>,
    /// By cell: a point in it, and a pose that gets there and touches nothing.
    pub seeds: BTreeMap<usize, (Vec3, Vec<f64>)>,
    best: BTreeMap<usize, (Vec3, [Best; 3])>,
}

fn bounds(points: impl Iterator<Item = Vec3>) -> Option<[Vec3; 2]> {
    points.map(|own| [own; 2]).reduce(|[lower, upper], [own, _]| [lower.min(own), upper.max(own)])
}

/// A pose from the joints' ranges, in which some are at their limits, with where its tool is and whether it is free.
fn sample(reacher: &mut Reacher, number: u64) -> Option<(Vec3, Vec<f64>, bool)> {
    let (mut rng, linkage) = (Rng::new(number, "envelope"), &reacher.subject.space.linkage);
    let mut q = reacher.scatter(&mut rng);
    for (own, ends) in q.iter_mut().zip(&linkage.ranges) {
        *own = ends.get(rng.index(24)).copied().filter(|own| own.is_finite()).unwrap_or(*own);
    }
    reacher.subject.orientation.is_none_or(|own| reacher.inverse.settle(&own, &mut q)).then_some(())?;
    Some((reacher.inverse.effector.pose(&q).position, q.clone(), reacher.is_clear(&q)))
}

impl Envelope {
    pub fn explore(subject: &Subject, cells: usize, effort: Effort) -> Option<Self> {
        let numbers: Vec<u64> = (0..60 * (cells * cells) as u64).collect();
        let samples: Vec<_> =
            effort.map((subject, &numbers, 0.02), |own, &number| sample(own, number))?.into_iter().flatten().collect();
        let (anchor, free) = (base_position(subject), || samples.iter().filter(|own| own.2));
        let with_cells = |cells| {
            let grid = Grid::new(bounds(samples.iter().map(|own| own.0)).unwrap_or([anchor; 2]), anchor, cells);
            let seeds = free().filter_map(|own| Some((grid.cell_at(own.0)?, (own.0, own.1.clone())))).collect();
            let (found, best) = Default::default();
            Self { grid, has_volume: false, extent: bounds(free().map(|own| own.0)), found, seeds, best }
        };
        let mut envelope = with_cells(cells);
        if subject.reacher().inverse.effector.dimension() == 3 {
            envelope.flood(subject, effort)?;
        }
        let posed = envelope
            .found
            .iter()
            .filter_map(|(&cell, own)| Some((cell, (envelope.grid.middle(cell), own.pose()?.clone()))));
        let mut posed: Vec<_> = posed.collect();
        // Middles of cells can lie on a flat envelope too.
        envelope.has_volume = posed.iter().any(|own| subject.has_room_at(own.1.0, &own.1.1, envelope.grid.side));
        if !envelope.has_volume {
            envelope = with_cells(2 * cells);
            posed = envelope.seeds.clone().into_iter().collect();
        }
        envelope.extent = bounds(envelope.extent.into_iter().flatten().chain(posed.iter().map(|own| own.1.0)));
        let values = effort.map((subject, &posed, 0.3), |own, (_, (_, q))| own.measure(q))?;
        let best = posed
            .into_iter()
            .zip(values)
            .map(|((cell, (point, q)), values)| (cell, (point, values.map(|own| (own, q.clone())))));
        envelope.best = best.collect();
        Some(envelope)
    }

    /// The poses that are known in `cell` and around it, the nearest first.
    pub fn poses_near(&self, cell: usize) -> impl Iterator<Item = &Vec<f64>> {
        let known = |own: usize| self.found.get(&own).and_then(Found::pose).or(self.seeds.get(&own).map(|own| &own.1));
        std::iter::once(cell).chain(self.grid.around(cell, true)).filter_map(known)
    }

    /// From the samples outwards, in waves.
    fn flood(&mut self, subject: &Subject, effort: Effort) -> Option<()> {
        let mut wave: Vec<usize> = self.seeds.keys().copied().collect();
        while !wave.is_empty() {
            let found = effort.map((subject, &wave, 0.15), |own, &cell| {
                own.find(
                    &subject.at(self.grid.middle(cell)),
                    self.poses_near(cell).take(3),
                    4,
                    &mut Rng::new(cell as u64, "middle"),
                )
            })?;
            self.found.extend(wave.iter().copied().zip(found));
            let grown = wave
                .iter()
                .filter(|own| self.found[own] != Found::Nothing)
                .flat_map(|&own| self.grid.around(own, false));
            wave = grown.filter(|own| !self.found.contains_key(own)).collect();
            wave.sort_unstable();
            wave.dedup();
        }
        Some(())
    }

    /// Each cell tries the poses of its neighbours that do better, and else its own with a nudge.
    pub fn improve(&mut self, subject: &Subject, effort: Effort) -> Option<()> {
        const ROUNDS: u64 = 12;
        let (cells, units): (Vec<usize>, _) = (self.best.keys().copied().collect(), &subject.space.linkage.units);
        for round in 0..ROUNDS {
            let done = 0.55 + 0.35 * round as f64 / ROUNDS as f64;
            let better = effort.map((subject, &cells, done), |reacher, &cell| {
                let ((point, own), mut rng) = (&self.best[&cell], Rng::new(cell as u64 * ROUNDS + round, "best"));
                let mut best = own.clone();
                for measure in [round as usize % 2, 2].into_iter().take(1 + usize::from(subject.payload.is_some())) {
                    let others = self.grid.around(cell, false).filter_map(|own| Some(&self.best.get(&own)?.1[measure]));
                    let rival = others.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|own| own.0 > best[measure].0);
                    let nudged = best[measure]
                        .1
                        .iter()
                        .zip(units)
                        .map(|(own, unit)| own + unit * rng.normal() * 0.6 / (1.0 + 0.3 * round as f64));
                    let nudged = nudged.collect();
                    for mut q in [rival.map_or_else(|| reacher.scatter(&mut rng), |own| own.1.clone()), nudged] {
                        let is_there = reacher.inverse.settle(&subject.at(*point), &mut q);
                        let values = if is_there { reacher.measure(&q) } else { [0.0; 3] };
                        if values.iter().zip(&best).any(|(new, old)| *new > old.0) && reacher.is_clear(&q) {
                            values
                                .iter()
                                .zip(&mut best)
                                .filter(|(new, old)| **new > old.0)
                                .for_each(|(new, old)| *old = (*new, q.clone()));
                        }
                    }
                }
                best
            })?;
            self.best.values_mut().zip(better).for_each(|(own, better)| own.1 = better);
        }
        Some(())
    }

    pub fn reached(&self) -> impl Iterator<Item = (Vec3, [f64; 3])> {
        self.best.values().map(|(point, best)| (*point, best.each_ref().map(|own| own.0)))
    }

    pub fn blocked(&self) -> impl Iterator<Item = Vec3> {
        self.found.iter().filter(|own| *own.1 == Found::Blocked).map(|own| self.grid.middle(*own.0))
    }
}

impl Subject<'_> {
    /// Whether the tool can go a little way from `point`, in a direction that is in no way special.
    fn has_room_at(&self, point: Vec3, q: &[f64], side: f64) -> bool {
        self.reacher().inverse.settle(&self.at(point + Vec3::new(0.031, 0.047, 0.059) * side), &mut q.to_vec())
    }
}
