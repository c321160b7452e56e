//! Makes a way shorter, proves it, and rounds its corners.

use super::Searcher;
use super::connect::blend;
use crate::space::Edge;
use crate::{Path, Setpoint};

/// A corner of a way, and whether the edge that leads to it has been proved.
pub(super) type Stop = (Vec<f64>, bool);

impl Searcher<'_> {
    /// Leaves out each corner that can be passed by.
    pub(super) fn skip_corners(&mut self, stops: &mut Vec<Stop>) {
        let mut from = 0;
        while from + 2 < stops.len() {
            // The whole way was tried at the outset.
            let last = stops.len() - usize::from(from == 0);
            if let Some(to) = (from + 2..last).rfind(|&to| self.check(&stops[from].0, &stops[to].0, true).is_ok()) {
                stops[to].1 = true;
                stops.drain(from + 1..to);
            }
            from += 1;
        }
    }

    /// Joins points on two edges, where that is shorter.
    pub(super) fn cut_corners(&mut self, stops: &mut Vec<Stop>, tries: usize) {
        /// Of the way's length. A cut that gains less is not worth its corner.
        const GAIN: f64 = 0.01;
        let (linkage, mut ends) = (&self.space.linkage, [stops[0].0.clone(), stops[0].0.clone()]);
        let mut marks = Vec::new();
        for _ in 0..if stops.len() > 2 { tries } else { 0 } {
            marks.clear();
            marks.push(0.0);
            stops.array_windows().for_each(|[a, b]| marks.push(marks[marks.len() - 1] + linkage.distance(&a.0, &b.0)));
            let (corner, whole) = (1 + self.rng.index(stops.len() - 2), marks[marks.len() - 1]);
            let along = [self.rng.between(0.0, marks[corner]), self.rng.between(marks[corner], whole)];
            let edges = along.map(|own| marks.partition_point(|&mark| mark <= own).clamp(1, stops.len() - 1));
            for ((end, edge), along) in ends.iter_mut().zip(edges).zip(along) {
                blend(
                    &stops[edge - 1].0,
                    &stops[edge].0,
                    (along - marks[edge - 1]) / (marks[edge] - marks[edge - 1]),
                    end,
                );
            }
            let gain = along[1] - along[0] - linkage.distance(&ends[0], &ends[1]);
            if gain > GAIN * whole && self.check(&ends[0], &ends[1], true).is_ok() {
                let cut = [(ends[0].clone(), stops[edges[0]].1), (ends[1].clone(), true)];
                stops.splice(edges[0]..edges[1], cut);
            }
        }
    }

    /// Proves the edges that were only sampled. One that grazes something between its samples is bent away.
    pub(super) fn prove_all(&mut self, stops: &mut Vec<Stop>) -> Option<()> {
        const TRIES: usize = 60;
        let (mut at, units) = (1, &self.space.linkage.units);
        while at < stops.len() {
            let [from, to] = [&stops[at - 1].0, &stops[at].0];
            if !stops[at].1 && self.prove(from, to).is_err() {
                let mut aside = from.clone();
                (0..TRIES).find(|&own| {
                    blend(from, to, self.rng.between(0.1, 0.9), &mut aside);
                    for ((position, unit), [lower, upper]) in
                        aside.iter_mut().zip(units).zip(&self.space.linkage.ranges)
                    {
                        let shift = self.rng.between(-1.0, 1.0) * unit * 0.01 * (2 + own % 8) as f64;
                        *position = (*position + shift).max(*lower).min(*upper);
                    }
                    self.check(from, &aside, true).and_then(|()| self.check(&aside, to, true)).is_ok()
                })?;
                stops.insert(at, (aside, true));
                at += 1;
            }
            at += 1;
        }
        Some(())
    }

    /// A path from 0 to 1 whose corners are as round as is proved safe. Its acceleration has no jump.
    pub(super) fn round_corners(&mut self, way: &[Vec<f64>]) -> Path {
        let lengths: Vec<f64> = way.array_windows().map(|[a, b]| self.space.linkage.distance(a, b)).collect();
        let whole: f64 = lengths.iter().sum();
        if way.len() == 2 {
            return Path::line(&way[0], &way[1]);
        }
        let heading =
            |edge: usize| way[edge].iter().zip(&way[edge + 1]).map(|(a, b)| (b - a) / lengths[edge]).collect();
        let headings: Vec<Vec<f64>> = (0..lengths.len()).map(heading).collect();
        let (mut path, mut mark) = (Path::default(), 0.0);
        let mut push = |along: f64, corner: &[f64], heading: &[f64], beyond: f64| {
            let point = |(own, way): (&f64, &f64)| Setpoint {
                position: own + beyond * way,
                velocity: way * whole,
                acceleration: 0.0,
            };
            if path.knot_count() == 0 || along / whole > path.end() + 1e-12 {
                path.push(along / whole, corner.iter().zip(heading).map(point));
            }
        };
        push(0.0, &way[0], &headings[0], 0.0);
        for corner in 1..lengths.len() {
            let (before, after) = (&headings[corner - 1], &headings[corner]);
            let room = |edge: usize| lengths[edge] * if edge == 0 || edge + 1 == lengths.len() { 0.9 } else { 0.5 };
            let mut cut = room(corner - 1).min(room(corner));
            // A cut this small stays within what every proof keeps to spare.
            while cut > 1e-7 {
                let from: Vec<f64> = way[corner].iter().zip(before).map(|(own, way)| own - cut * way).collect();
                let slope: Vec<f64> = before.iter().map(|own| 2.0 * cut * own).collect();
                let bend: Vec<f64> = before.iter().zip(after).map(|(a, b)| 2.0 * cut * (b - a)).collect();
                if self.probe.prove(&Edge { from: &from, slope: &slope, bend: &bend }).is_ok() {
                    break;
                }
                cut *= 0.7;
            }
            mark += lengths[corner - 1];
            push(mark - cut, &way[corner], before, -cut);
            push(mark + cut, &way[corner], after, cut);
        }
        push(whole, &way[lengths.len()], &headings[lengths.len() - 1], 0.0);
        path
    }
}
