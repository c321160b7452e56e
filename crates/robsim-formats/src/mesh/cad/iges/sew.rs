//! Gives edges that coincide the same points. In IGES each face has its own copy of an edge, often split otherwise.

use robsim_base::{Diagnostic, Vec3};

use crate::mesh::builder::check_triangles;
use crate::mesh::cad::curve::Curve;

/// Points in a k-d tree, each with its rank: the middle of every slice divides the rest.
struct Tree(Vec<(Vec3, usize)>);

impl Tree {
    fn new(points: impl Iterator<Item = Vec3>) -> Self {
        fn arrange(points: &mut [(Vec3, usize)], axis: usize) {
            if points.len() > 1 {
                let along = |own: &(Vec3, usize)| own.0.to_array()[axis];
                let (low, _, high) =
                    points.select_nth_unstable_by(points.len() / 2, |a, b| along(a).total_cmp(&along(b)));
                arrange(low, (axis + 1) % 3);
                arrange(high, (axis + 1) % 3);
            }
        }
        let mut points: Vec<_> = points.zip(0..).collect();
        arrange(&mut points, 0);
        Self(points)
    }

    /// Those within `margin` of the box around two points.
    fn near(&self, [a, b]: [Vec3; 2], margin: f64) -> Vec<(Vec3, usize)> {
        let margin = Vec3::from([margin; 3]);
        let (lower, upper) = ((a.min(b) - margin).to_array(), (a.max(b) + margin).to_array());
        let (mut waiting, mut found) = (vec![(&self.0[..], 0)], Vec::new());
        while let Some((points, axis)) = waiting.pop() {
            let (low, [middle, high @ ..]) = points.split_at(points.len() / 2) else { continue };
            let own = middle.0.to_array();
            found.extend((0..3).all(|axis| (lower[axis]..=upper[axis]).contains(&own[axis])).then_some(*middle));
            waiting.extend((lower[axis] <= own[axis]).then_some((low, (axis + 1) % 3)));
            waiting.extend((upper[axis] >= own[axis]).then_some((high, (axis + 1) % 3)));
        }
        found
    }
}

/// For each curve, the points of all curves that lie on it, in order. Those within `tolerance` become one.
pub(super) fn sew(curves: &[&Curve], tolerance: f64) -> Result<Vec<Vec<Vec3>>, Diagnostic> {
    let (mut samples, mut count) = (Vec::new(), 0);
    for curve in curves {
        let own: Vec<(f64, Vec3)> = curve.divide().into_iter().map(|t| (t, curve.at(t))).collect();
        count += own.len();
        check_triangles(count)?;
        samples.push(own);
    }
    let points: Vec<Vec3> = samples.iter().flatten().map(|sample| sample.1).collect();
    let (all, mut welded) = (Tree::new(points.iter().copied()), vec![None; points.len()]);
    let mut kept = Vec::new();
    for (rank, &point) in points.iter().enumerate() {
        if welded[rank].is_none() {
            kept.push(point);
            for (_, other) in all.near([point; 2], tolerance) {
                welded[other].get_or_insert(point);
            }
        }
    }
    let (kept, mut welded) = (Tree::new(kept.into_iter()), welded.into_iter());
    let sewn = curves.iter().zip(&samples).map(|(curve, samples)| {
        let own: Vec<(f64, Vec3)> =
            samples.iter().map(|&(t, point)| (t, welded.next().flatten().unwrap_or(point))).collect();
        let mut line: Vec<Vec3> = own.iter().take(1).map(|first| first.1).collect();
        for pair in own.windows(2) {
            let [(from, a), (to, b)] = [pair[0], pair[1]];
            let Some(along) = (b - a).normalized() else { continue };
            let margin = 2.0 * (curve.at(0.5 * (from + to)) - a).cross(along).norm() + 2.0 * tolerance;
            let lies_on = |&point: &Vec3| {
                let is_between = (point - a).dot(along) > 0.0 && (point - b).dot(along) < 0.0;
                is_between
                    && (point - a).cross(along).norm() < margin
                    && curve.nearest_within(point, [from, to]).1 < tolerance
            };
            let mut between: Vec<Vec3> =
                kept.near([a, b], margin).into_iter().map(|own| own.0).filter(lies_on).collect();
            between.sort_by(|p, q| p.dot(along).total_cmp(&q.dot(along)));
            line.extend(between.into_iter().chain([b]));
        }
        line
    });
    Ok(sewn.collect())
}
