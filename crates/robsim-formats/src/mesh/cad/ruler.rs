//! Divides a parameter into cells, in each of which the shape bends equally little.

use robsim_base::Vec3;

/// The angle of one cell. A circle of 96 chords lacks 0.07% of its area.
const CELL_ANGLE: f64 = std::f64::consts::TAU / 96.0;
/// A turn of more than this at one point is a corner, which no division would smooth.
pub(super) const CORNER: f64 = 0.4;

pub(super) struct Ruler {
    steps: Vec<f64>,
    /// The place of each step, in cells.
    marks: Vec<f64>,
    pub cells: usize,
}

pub(super) fn angle(a: Vec3, b: Vec3) -> f64 {
    a.cross(b).norm().atan2(a.dot(b) + 0.0)
}

/// How far a line through `points` bends within each step. A long, gentle bend counts for more, as it sags more.
pub(super) fn bends(points: &[Vec3]) -> Vec<f64> {
    let chords: Vec<Vec3> = points.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let turns: Vec<f64> = chords.windows(2).map(|pair| angle(pair[0], pair[1]).min(CORNER)).collect();
    let turn = |at: usize| turns.get(at).or(turns.last()).copied().unwrap_or(0.0);
    let curvature = turns.iter().sum::<f64>() / chords.iter().map(|chord| chord.norm()).sum::<f64>();
    let bend = |(at, chord): (usize, &Vec3)| {
        let own = 0.5 * (turn(at.saturating_sub(1)) + turn(at));
        own.max((own * curvature * chord.norm()).sqrt())
    };
    chords.iter().enumerate().map(bend).collect()
}

impl Ruler {
    /// `bends` has an angle for each gap between `steps`.
    pub fn new(steps: &[f64], bends: &[f64], most: usize) -> Self {
        const STRAIGHT: f64 = 0.02;
        const FEWEST_IF_BENT: usize = 4;
        let total = bends.iter().sum::<f64>() / CELL_ANGLE;
        let cells = if total > STRAIGHT { (total.round() as usize).clamp(FEWEST_IF_BENT, most) } else { 1 };
        // A share by length keeps the marks rising along straight stretches.
        let even = (0.1 * total + 1.0) / (steps[steps.len() - 1] - steps[0]);
        let mut marks = vec![0.0];
        for (at, bend) in bends.iter().enumerate() {
            marks.push(marks[at] + bend / CELL_ANGLE + even * (steps[at + 1] - steps[at]));
        }
        let last = marks[bends.len()];
        marks.iter_mut().for_each(|mark| *mark = *mark / last * cells as f64);
        Self { steps: steps.to_vec(), marks, cells }
    }

    pub fn parameter(&self, cell: f64) -> f64 {
        interpolate(&self.marks, &self.steps, cell)
    }

    pub fn cell(&self, parameter: f64) -> f64 {
        interpolate(&self.steps, &self.marks, parameter)
    }
}

fn interpolate(from: &[f64], to: &[f64], value: f64) -> f64 {
    let at = from.partition_point(|&own| own <= value).clamp(1, from.len() - 1);
    to[at - 1] + (to[at] - to[at - 1]) * (value - from[at - 1]) / (from[at] - from[at - 1])
}

/// The ends of `count` equal parts of a range.
pub(super) fn spread([low, high]: [f64; 2], count: usize) -> impl Iterator<Item = f64> {
    (0..=count).map(move |at| if at == count { high } else { low + (high - low) * at as f64 / count as f64 })
}

/// The part of `steps` that covers a range, made finer if it is short.
pub(super) fn within(steps: impl IntoIterator<Item = f64>, [low, high]: [f64; 2]) -> Vec<f64> {
    const FEW: usize = 16;
    let margin = 1e-5 * (high - low);
    let inner = steps.into_iter().filter(|&step| step > low + margin && step < high - margin);
    let own: Vec<f64> = [low].into_iter().chain(inner).chain([high]).collect();
    let parts = FEW.div_ceil(own.len());
    [low].into_iter().chain(own.windows(2).flat_map(|pair| spread([pair[0], pair[1]], parts).skip(1))).collect()
}
