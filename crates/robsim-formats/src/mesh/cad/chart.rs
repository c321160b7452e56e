//! A flat map of a surface, measured in cells, in which triangles of good shape follow the surface closely.

use robsim_base::Vec3;

use super::diagonal;
use super::ruler::{Ruler, angle, bends, spread};
use super::surface::Surface;

pub(super) type Place = [f64; 2];

pub(super) struct Chart<'a> {
    surface: &'a Surface,
    rulers: [Ruler; 2],
    /// Whether the surface closes on itself along each axis.
    pub wraps: [bool; 2],
    /// By axis and end: the one point to which that side shrinks, if it does.
    pub poles: [[Option<Vec3>; 2]; 2],
    /// Where searches start: parameters, and the point there.
    seeds: Vec<([f64; 2], Vec3)>,
    /// Points closer than this are one.
    pub tolerance: f64,
}

/// A closed surface is cut open this many cells from its own seam, along which edges tend to run.
const CUT: f64 = 0.013;

/// With `along` on `axis`.
pub(super) fn oriented(axis: usize, along: f64, across: f64) -> Place {
    if axis == 0 { [along, across] } else { [across, along] }
}

/// On a lattice so coarse that adding a whole number of cells is exact.
pub(super) fn rounded(cell: f64) -> f64 {
    const FINENESS: f64 = (1u64 << 36) as f64;
    (cell * FINENESS).round() / FINENESS + 0.0
}

fn ruler(surface: &Surface, axis: usize) -> Ruler {
    const MOST_CELLS: usize = 600;
    let (steps, [low, high]) = (&surface.steps[axis], surface.range(1 - axis));
    let line = |share: f64| -> Vec<Vec3> {
        steps.iter().map(|&step| surface.at(oriented(axis, step, low + share * (high - low)))).collect()
    };
    let mut most = vec![0.0f64; steps.len() - 1];
    for share in [0.02, 0.27, 0.52, 0.77, 0.98] {
        let (own, next) = (line(share), line(share + 1e-3));
        for (at, bend) in bends(&own).into_iter().enumerate() {
            let [a, b] = [at, at + 1].map(|at| next[at] - own[at]);
            let is_at_pole = a.norm().min(b.norm()) <= 1e-3 * a.norm().max(b.norm());
            most[at] = most[at].max(bend).max(if is_at_pole { 0.0 } else { angle(a, b) });
        }
    }
    Ruler::new(steps, &most, MOST_CELLS)
}

impl<'a> Chart<'a> {
    /// `rim` holds the points of the face's edges.
    pub fn new(surface: &'a Surface, rim: &[Vec3]) -> Self {
        let rulers = [0, 1].map(|axis| ruler(surface, axis));
        let [us, vs] = rulers.each_ref().map(|ruler| {
            let count = (ruler.cells / 3).clamp(3, 64);
            let middle = |at| ruler.parameter((at as f64 + 0.5) * ruler.cells as f64 / count as f64);
            (0..count).map(middle).collect::<Vec<_>>()
        });
        let seeds: Vec<_> = us.iter().flat_map(|&u| vs.iter().map(move |&v| ([u, v], surface.at([u, v])))).collect();
        let size = diagonal(rim.iter().copied());
        let tolerance = 1e-5 * if size > 0.0 { size } else { diagonal(seeds.iter().map(|seed| seed.1)) };
        let side = |axis: usize, end: usize| {
            spread(surface.range(1 - axis), 5).map(move |at| surface.at(oriented(axis, surface.range(axis)[end], at)))
        };
        let pole = |axis, end| {
            let own = side(axis, end).next().filter(|_| diagonal(side(axis, end)) < tolerance)?;
            Some(rim.iter().copied().find(|&point| (point - own).norm() < tolerance).unwrap_or(own))
        };
        let poles = [0, 1].map(|axis| [0, 1].map(|end| pole(axis, end)));
        let meets = |axis| side(axis, 0).zip(side(axis, 1)).all(|(a, b)| (a - b).norm() < tolerance);
        let wraps = [0, 1].map(|axis| poles[axis][0].is_none() && meets(axis));
        Self { surface, rulers, wraps, poles, seeds, tolerance }
    }

    pub fn cells(&self, axis: usize) -> usize {
        self.rulers[axis].cells
    }

    /// Where the surface's own seam lies on an axis that wraps.
    pub fn seam(&self, axis: usize) -> f64 {
        self.cells(axis) as f64 - CUT
    }

    /// Equal to the last bit on both sides of a cut, and all along a pole.
    pub fn point(&self, place: Place) -> Vec3 {
        let pole = |axis: usize| {
            let end = [0.0, self.cells(axis) as f64].iter().position(|&end| end == place[axis])?;
            self.poles[axis][end]
        };
        let parameter = |axis: usize| {
            let cells = self.cells(axis) as f64;
            self.rulers[axis].parameter(if self.wraps[axis] {
                (place[axis] % cells + CUT) % cells
            } else {
                place[axis]
            })
        };
        pole(0).or(pole(1)).unwrap_or_else(|| self.surface.at([0, 1].map(parameter)))
    }

    /// The axis and the cell of the pole at `point`, if there is one.
    pub fn pole_at(&self, point: Vec3) -> Option<(usize, f64)> {
        let is_there = |&(axis, end): &(usize, usize)| self.poles[axis][end] == Some(point);
        let (axis, end) = [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().find(is_there)?;
        Some((axis, (end * self.cells(axis)) as f64))
    }

    /// The place nearest to `point`, and how near. `last` keeps the parameters, from which the next search starts.
    pub fn locate(&self, point: Vec3, last: &mut Option<[f64; 2]>) -> (Place, f64) {
        const TRIES: usize = 6;
        let mut best = last.map_or(([0.0; 2], f64::INFINITY), |start| self.descend(point, start));
        if !(best.1 < self.tolerance) {
            let mut seeds: Vec<_> = self.seeds.iter().map(|&(start, own)| ((own - point).norm(), start)).collect();
            seeds.select_nth_unstable_by(TRIES, |a, b| a.0.total_cmp(&b.0));
            for &(_, start) in &seeds[..TRIES] {
                let found = self.descend(point, start);
                best = if found.1 < best.1 { found } else { best };
            }
        }
        *last = Some(best.0);
        let cell = |axis: usize| {
            let (cell, cells) = (self.rulers[axis].cell(best.0[axis]), self.cells(axis) as f64);
            if self.wraps[axis] { rounded(cell - CUT).rem_euclid(cells) } else { rounded(cell) }
        };
        ([0, 1].map(cell), best.1)
    }

    /// Gauss and Newton's method, with steps halved until they help.
    fn descend(&self, point: Vec3, mut at: [f64; 2]) -> ([f64; 2], f64) {
        let ranges = [0, 1].map(|axis| self.surface.range(axis));
        let mut miss = point - self.surface.at(at);
        for _ in 0..40 {
            let [u, v] = [0, 1].map(|axis| {
                let ([low, high], mut nudged) = (ranges[axis], at);
                let share = 1e-7f64.copysign(0.5 * (low + high) - at[axis]);
                nudged[axis] += share * (high - low);
                (self.surface.at(nudged) - point + miss) * (1.0 / share)
            });
            let damping = 1e-14 * (u.dot(u) + v.dot(v));
            let (uu, uv, vv) = (u.dot(u) + damping, u.dot(v), v.dot(v) + damping);
            let step = [vv * u.dot(miss) - uv * v.dot(miss), uu * v.dot(miss) - uv * u.dot(miss)]
                .map(|part| part / (uu * vv - uv * uv));
            let tries = (0..8).map(|halvings| {
                let next = [0, 1].map(|axis| {
                    let [low, high] = ranges[axis];
                    let moved = at[axis] + step[axis] * (high - low) * 0.5f64.powi(halvings);
                    if self.wraps[axis] { low + (moved - low).rem_euclid(high - low) } else { moved.max(low).min(high) }
                });
                (next, point - self.surface.at(next))
            });
            let Some(better) = tries.into_iter().find(|(_, own)| own.norm() < 0.999 * miss.norm()) else { break };
            (at, miss) = better;
            if miss.norm() < 1e-6 * self.tolerance {
                break;
            }
        }
        (at, miss.norm())
    }
}
