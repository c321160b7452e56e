//! The volume of an envelope, from points that are drawn evenly in each cell.

use robsim_base::{Rng, Vec3};

use super::Effort;
use super::arm::{Reacher, Subject};
use super::envelope::Envelope;

/// In a cell that is like all around it, and in one on the boundary.
const POINTS: [usize; 2] = [2, 4];
const GUESSES: usize = 3;
/// Of the points that were not reached, so many get a far longer search.
const RETRIED: usize = 1000;
/// Standard deviations, for 99.9 %.
const CONFIDENCE: f64 = 3.3;

/// With a bound on its error.
pub(super) fn measure(subject: &Subject, envelope: &Envelope, effort: Effort) -> Option<(f64, f64)> {
    let Envelope { grid, found, seeds, .. } = envelope;
    let is_reached = |cell: usize| found.get(&cell).is_some_and(|own| own.pose().is_some());
    let known = found.keys().copied().filter(|&own| is_reached(own)).chain(seeds.keys().copied());
    let mut cells: Vec<usize> = known.flat_map(|own| grid.around(own, true).chain([own])).collect();
    cells.sort_unstable();
    cells.dedup();
    let reaches = |reacher: &mut Reacher, (cell, point): (usize, Vec3), effort: usize, rng: &mut Rng| {
        reacher
            .find(&subject.at(point), envelope.poses_near(cell).take(3 * effort), GUESSES * effort, rng)
            .pose()
            .is_some()
    };
    // For each cell: how many points it has, and those that were not reached.
    let tried = effort.map((subject, &cells, 0.4), |reacher, &cell| {
        let is_inner = is_reached(cell) && grid.around(cell, true).all(is_reached);
        let (count, mut rng) = (POINTS[usize::from(!is_inner)], Rng::new(cell as u64, "volume"));
        let mut points: Vec<Vec3> = (0..count).map(|_| grid.middle(cell) + rng.vector(0.5 * grid.side)).collect();
        points.retain(|&own| !reaches(reacher, (cell, own), 1, &mut rng));
        (count as f64, points)
    })?;
    let (mut filled, mut variance, mut missed) = (0.0, 0.0, Vec::new());
    for (&cell, (count, points)) in cells.iter().zip(&tried) {
        let share = 1.0 - points.len() as f64 / count;
        (filled, variance) = (filled + share, variance + share * (1.0 - share) / (count - 1.0));
        missed.extend(points.iter().map(|&own| (cell, own, count.recip())));
    }
    let mut rng = Rng::new(0, "retries");
    let chosen: Vec<_> =
        (0..RETRIED as u64).take(missed.len()).map(|own| (own, missed[rng.index(missed.len())])).collect();
    let retried = effort.map((subject, &chosen, 0.5), |reacher, &(number, (cell, point, share))| {
        if reaches(reacher, (cell, point), 12, &mut Rng::new(number, "retry")) { share } else { 0.0 }
    })?;
    // Each stands for this many. What the longer search has found may be there once more, for a longer one still.
    let weight = missed.len() as f64 / chosen.len().max(1) as f64;
    let (overlooked, least) = (weight * retried.iter().sum::<f64>(), weight / POINTS[1] as f64);
    variance += retried.iter().map(|own| (weight * own).powi(2)).sum::<f64>() + least * least + 1.0;
    let cube = grid.side.powi(3);
    Some((cube * (filled + overlooked), cube * (CONFIDENCE * variance.sqrt() + overlooked)))
}
