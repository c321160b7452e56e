//! A face's edges, drawn on its chart.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Vec3};
use spade::{HasPosition, Point2};

use crate::mesh::cad::chart::{Chart, Place, oriented, rounded};
use crate::mesh::cad::uncut;

#[derive(Clone, Copy)]
pub(super) struct Mark {
    pub place: Place,
    /// `None` lies beyond the surface.
    pub point: Option<Vec3>,
}

impl HasPosition for Mark {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        self.place.into()
    }
}

/// The segments that bound the face, and the middles of those that are run twice: seams, which lie within it.
pub(super) fn without_seams(segments: &[[Vec3; 2]]) -> (Vec<[Vec3; 2]>, Vec<Vec3>) {
    let name = |&[a, b]: &[Vec3; 2]| (a.key().min(b.key()), a.key().max(b.key()));
    let mut uses: HashMap<_, usize> = HashMap::new();
    segments.iter().for_each(|segment| *uses.entry(name(segment)).or_default() += 1);
    let (mut rim, mut seams) = (Vec::new(), Vec::new());
    for segment @ &[a, b] in segments.iter().filter(|[a, b]| a != b) {
        match uses.remove(&name(segment)) {
            Some(count) if count % 2 == 1 => rim.push([a, b]),
            Some(_) => seams.push((a + b) * 0.5),
            None => {}
        }
    }
    (rim, seams)
}

pub(super) fn draw(chart: &Chart, rim: &[[Vec3; 2]]) -> Result<Vec<[Mark; 2]>, Diagnostic> {
    /// In tolerances: 2% of the face's size.
    const FARTHEST: f64 = 2000.0;
    let (mut places, mut last, mut lines) = (HashMap::new(), None, Vec::new());
    for &ends in rim {
        let found = ends.map(|end| *places.entry(end.key()).or_insert_with(|| chart.locate(end, &mut last)));
        if !found.iter().all(|(_, distance)| *distance < FARTHEST * chart.tolerance) {
            return Err(uncut("its edges do not lie on its surface"));
        }
        let mut line = [0, 1].map(|end| Mark { place: found[end].0, point: Some(ends[end]) });
        for end in 0..2 {
            // A pole is a whole side of the chart, which an edge meets head on.
            if let Some((axis, cell)) = chart.pole_at(ends[end]) {
                line[end].place = line[1 - end].place;
                line[end].place[axis] = cell;
            }
        }
        lines.push(line);
    }
    for axis in (0..2).filter(|&axis| chart.wraps[axis]) {
        let period = chart.cells(axis) as f64;
        for [a, b] in &mut lines {
            b.place[axis] -= period * ((b.place[axis] - a.place[axis]) / period).round();
        }
    }
    for axis in (0..2).filter(|&axis| chart.wraps[axis]) {
        lines = lines.into_iter().flat_map(|line| fold(line, axis, chart.cells(axis) as f64)).collect();
    }
    Ok(lines)
}

/// Brings a line within the chart, in two pieces if it crosses the cut.
fn fold([a, b]: [Mark; 2], axis: usize, period: f64) -> Vec<[Mark; 2]> {
    let [from, to] = [a, b].map(|end| (end.place[axis] / period).floor() * period);
    let shifted = |mut mark: Mark, by: f64| {
        mark.place[axis] -= by;
        mark
    };
    if from == to {
        return vec![[shifted(a, from), shifted(b, to)]];
    }
    let share = (from.max(to) - a.place[axis]) / (b.place[axis] - a.place[axis]);
    let place = [0, 1].map(|axis| rounded(a.place[axis] + share * (b.place[axis] - a.place[axis])));
    // In space the crossing is one of the ends, since the neighbouring face has no point between them.
    let crossing = Mark { place, point: if share < 0.5 { a.point } else { b.point } };
    vec![[shifted(a, from), shifted(crossing, from)], [shifted(crossing, to), shifted(b, to)]]
}

/// Marks around the chart: along its cuts and poles, and beyond each of its open sides.
pub(super) fn frame(chart: &Chart, lines: &[[Mark; 2]]) -> Vec<Mark> {
    const CLEARANCE: f64 = 0.3;
    let is_open = |axis: usize, end: usize| !chart.wraps[axis] && chart.poles[axis][end].is_none();
    let side = |axis: usize, end: usize| {
        (end * chart.cells(axis)) as f64 + if is_open(axis, end) { [-1.0, 1.0][end] } else { 0.0 }
    };
    let mut marks = Vec::new();
    for (u, v) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let place = [side(0, u), side(1, v)];
        marks.push(Mark { place, point: (!is_open(0, u) && !is_open(1, v)).then(|| chart.point(place)) });
    }
    for (axis, end) in [(0, 0), (0, 1), (1, 0), (1, 1)].into_iter().filter(|&(axis, end)| !is_open(axis, end)) {
        let on_side = lines.iter().flatten().filter(|mark| mark.place[axis] == side(axis, end));
        let taken: Vec<f64> = on_side.map(|mark| mark.place[1 - axis]).collect();
        for cell in (1..chart.cells(1 - axis)).map(|cell| cell as f64) {
            if taken.iter().all(|other| (other - cell).abs() > CLEARANCE) {
                let place = oriented(axis, side(axis, end), cell);
                marks.push(Mark { place, point: Some(chart.point(place)) });
            }
        }
    }
    marks
}

/// The ends of two lines.
pub(super) type Crossing = [[Place; 2]; 2];

/// Undoes each slight crossing, by moving the end that pokes through the least back across the other line.
pub(super) fn part(chart: &Chart, lines: &mut [[Mark; 2]], crossings: &[Crossing]) {
    /// As a share of the crossed line's length.
    const DEEPEST: f64 = 0.25;
    let is_on_side =
        |place: Place| (0..2).any(|axis| chart.wraps[axis] && place[axis] % chart.cells(axis) as f64 == 0.0);
    let mut moves = HashMap::new();
    for &[first, second] in crossings {
        let ends = [(first[0], second), (first[1], second), (second[0], first), (second[1], first)];
        let options = ends.into_iter().filter(|(end, _)| !is_on_side(*end)).filter_map(|(end, [a, b])| {
            let [end_at, a, b] = [end, a, b].map(|[u, v]| Vec3::new(u, v, 0.0));
            let across = (b - a).cross(Vec3::unit(2)).normalized()?;
            let depth = (end_at - a).dot(across);
            let moved = end_at - across * (1.2 * depth + 1e-9f64.copysign(depth));
            (depth.abs() < DEEPEST * (b - a).norm()).then(|| (depth.abs(), end, [moved.x, moved.y].map(rounded)))
        });
        moves.extend(options.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, from, to)| (from.map(f64::to_bits), to)));
    }
    for mark in lines.as_flattened_mut() {
        mark.place = moves.get(&mark.place.map(f64::to_bits)).copied().unwrap_or(mark.place);
    }
}
