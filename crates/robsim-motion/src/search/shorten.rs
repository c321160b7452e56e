//! Makes a way shorter, and rounds its corners.

use super::Searcher;
use super::connect::blend;
use crate::space::Edge;
use crate::{Path, Setpoint};

impl Searcher<'_> {
    pub(super) fn shorten(&mut self, way: &mut Vec<Vec<f64>>, tries: usize) {
        for round in 0..tries {
            if round % 16 == 0 {
                self.skip_corners(way);
            }
            if way.len() > 2 {
                self.cut_corners(way, round % 2 == 1);
            }
        }
        if tries > 0 {
            self.skip_corners(way);
        }
    }

    pub(super) fn length(&self, way: &[Vec<f64>]) -> f64 {
        way.array_windows().map(|[a, b]| self.space.linkage.distance(a, b)).sum()
    }

    /// Leaves out each corner that can be passed by.
    fn skip_corners(&mut self, way: &mut Vec<Vec<f64>>) {
        let mut from = 0;
        while from + 2 < way.len() {
            if let Some(to) = (from + 2..way.len()).rfind(|&to| self.is_free(&way[from], &way[to])) {
                way.drain(from + 1..to);
            }
            from += 1;
        }
    }

    /// Joins points on two edges, where that is shorter: with all joints, or with one, for which the others keep their
    /// way. Geraerts and Overmars, "Creating high-quality paths for motion planning" (2007).
    fn cut_corners(&mut self, way: &mut Vec<Vec<f64>>, with_one_joint: bool) {
        /// Of the way's length. A cut that gains less is not worth its corner.
        const GAIN: f64 = 0.005;
        let marks: Vec<f64> = (1..=way.len()).map(|own| self.length(&way[..own])).collect();
        let (corner, whole) = (1 + self.rng.index(way.len() - 2), marks[marks.len() - 1]);
        let mut along = [self.rng.between(0.0, marks[corner]), self.rng.between(marks[corner], whole)];
        if with_one_joint {
            // From corner to corner, so that it adds none.
            along = [marks[self.rng.index(corner)], marks[corner + 1 + self.rng.index(way.len() - corner - 1)]];
        }
        let edges = [marks.partition_point(|&own| own <= along[0]), marks.partition_point(|&own| own < along[1])];
        let edges = edges.map(|own| own.clamp(1, way.len() - 1));
        let [first, last] = [0, 1].map(|end| {
            let (edge, mut own) = (edges[end], way[0].clone());
            blend(
                &way[edge - 1],
                &way[edge],
                (along[end] - marks[edge - 1]) / (marks[edge] - marks[edge - 1]),
                &mut own,
            );
            own
        });
        let joint = self.rng.index(first.len());
        let straightened = (edges[0]..edges[1]).filter(|_| with_one_joint).map(|index| {
            let (mut own, share) = (way[index].clone(), (marks[index] - along[0]) / (along[1] - along[0]));
            own[joint] = first[joint] + share * (last[joint] - first[joint]);
            own
        });
        let cut: Vec<Vec<f64>> = [first.clone()].into_iter().chain(straightened).chain([last.clone()]).collect();
        if along[1] - along[0] - self.length(&cut) > GAIN * whole
            && cut.array_windows().all(|[a, b]| self.is_free(a, b))
        {
            way.splice(edges[0]..edges[1], cut);
            way.dedup();
        }
    }

    /// A path from 0 to 1 whose corners are as round as is proved safe. Its acceleration has no jump.
    pub(super) fn round_corners(&mut self, way: &[Vec<f64>], blend: f64) -> Path {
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
            let mut cut = room(corner - 1).min(room(corner)).min(blend.max(1e-4));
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
