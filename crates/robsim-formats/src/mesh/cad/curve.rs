//! Curves of any kind, and the points that stand for them.

use std::f64::consts::TAU;
use std::rc::Rc;

use robsim_base::Vec3;

use super::diagonal;
use super::ruler::{CORNER, Ruler, angle, bends, spread, within};

#[derive(Clone)]
pub(super) struct Curve {
    point: Rc<dyn Fn(f64) -> Vec3>,
    /// Parameters from its start to its end, between which it is nearly straight. There are at least two.
    pub steps: Rc<[f64]>,
}

/// Steps for a range of angles of at most one turn.
pub(super) fn angles([low, high]: [f64; 2]) -> Vec<f64> {
    spread([low, high], (((high - low) / TAU * 192.0) as usize).clamp(8, 192)).collect()
}

impl Curve {
    pub fn new(steps: Vec<f64>, point: impl Fn(f64) -> Vec3 + 'static) -> Self {
        Self { point: Rc::new(point), steps: steps.into() }
    }

    pub fn line(start: Vec3, end: Vec3) -> Self {
        Self::new(vec![0.0, 1.0], move |t| start + (end - start) * t)
    }

    /// Of the ellipse with the half-axes `x` and `y`.
    pub fn arc(center: Vec3, x: Vec3, y: Vec3, range: [f64; 2]) -> Self {
        Self::new(angles(range), move |t| center + x * t.cos() + y * t.sin())
    }

    pub fn at(&self, t: f64) -> Vec3 {
        (self.point)(t)
    }

    pub fn range(&self) -> [f64; 2] {
        [self.steps[0], self.steps[self.steps.len() - 1]]
    }

    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        self.steps.iter().map(|&t| self.at(t))
    }

    pub fn mapped(self, map: impl Fn(Vec3) -> Vec3 + 'static) -> Self {
        Self { steps: self.steps.clone(), point: Rc::new(move |t| map(self.at(t))) }
    }

    pub fn trimmed(self, range: [f64; 2]) -> Self {
        Self { steps: within(self.steps.iter().copied(), range).into(), ..self }
    }

    /// The parameter within a short range that comes nearest to `point`, and how near.
    pub fn nearest_within(&self, point: Vec3, [mut low, mut high]: [f64; 2]) -> (f64, f64) {
        let distance = |t| (self.at(t) - point).norm();
        for _ in 0..32 {
            let (middle, nudge) = (0.5 * (low + high), 0.01 * (high - low));
            if distance(middle - nudge) < distance(middle + nudge) {
                high = middle + nudge;
            } else {
                low = middle - nudge;
            }
        }
        (0.5 * (low + high), distance(0.5 * (low + high)))
    }

    fn nearest(&self, point: Vec3) -> f64 {
        let points: Vec<Vec3> = self.points().collect();
        let gap = |at: usize| {
            let (chord, offset) = (points[at + 1] - points[at], point - points[at]);
            (offset - chord * (offset.dot(chord) / chord.dot(chord).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)).norm()
        };
        let at = (0..points.len() - 1).min_by(|&a, &b| gap(a).total_cmp(&gap(b))).unwrap_or(0);
        self.nearest_within(point, [self.steps[at], self.steps[at + 1]]).0
    }

    /// The parameters of the points that stand for the whole curve.
    pub fn divide(&self) -> Vec<f64> {
        const MOST_CELLS: usize = 20_000;
        let points: Vec<Vec3> = self.points().collect();
        let ruler = Ruler::new(&self.steps, &bends(&points), MOST_CELLS);
        let is_corner = |&at: &usize| angle(points[at] - points[at - 1], points[at + 1] - points[at]) > CORNER;
        let corners = (1..points.len() - 1).filter(is_corner).map(|at| self.steps[at]);
        let mut all: Vec<f64> = (0..=ruler.cells).map(|cell| ruler.parameter(cell as f64)).chain(corners).collect();
        all.sort_by(f64::total_cmp);
        let [low, high] = self.range();
        all.dedup_by(|a, b| *a - *b < 1e-9 * (high - low));
        all
    }

    /// Points from `start` to `end`, forwards. A closed curve is followed across its own start.
    pub fn between(&self, start: Vec3, end: Vec3) -> Vec<Vec3> {
        let ([low, high], size) = (self.range(), diagonal(self.points()));
        let is_closed = (self.at(low) - self.at(high)).norm() < 1e-5 * size;
        let (from, to, period) = (self.nearest(start), self.nearest(end), high - low);
        let range = match ((start - end).norm() < 1e-9 * size, is_closed) {
            (true, true) => [from, from + period],
            (true, false) => [low, high],
            (false, true) if to < from => [from, to + period],
            (false, _) => [from.min(to), from.max(to)],
        };
        let twice = self.steps.iter().copied().chain(self.steps[1..].iter().map(|step| step + period));
        let whole = self.clone();
        let part = Self::new(within(twice, range), move |t| whole.at(if t > high { t - period } else { t }));
        let mut inner: Vec<Vec3> = part.divide().into_iter().skip(1).map(|t| part.at(t)).collect();
        // Fitted curves wiggle at a scale below their own accuracy, most of all at their ends.
        let least = 1e-3 * diagonal(part.points());
        inner.pop();
        inner.retain(|&point| (point - start).norm().min((point - end).norm()) > least);
        inner.dedup_by(|a, b| (*a - *b).norm() < least);
        if !is_closed && to < from {
            inner.reverse();
        }
        [start].into_iter().chain(inner).chain([end]).collect()
    }
}
