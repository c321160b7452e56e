//! How many triangles a part will give, judged from a sample of its edges and faces. Cutting them all only to find
//! that they are too many would take a minute.

use robsim_base::{Diagnostic, Rng, limits};

/// The sum over `items` of their `size` times their number of copies.
pub(super) fn total<T>(items: &[(T, usize)], mut size: impl FnMut(&T) -> usize) -> f64 {
    const SAMPLES: [usize; 2] = [8, 500];
    /// Triangles in the sample, which bounds its cost.
    const ENOUGH: usize = 250_000;
    let (mut rng, count) = (Rng::new(0, "forecast"), (items.len() / 10).clamp(SAMPLES[0], SAMPLES[1]).min(items.len()));
    let (mut order, mut work, mut sum, mut taken) = ((0..items.len()).collect::<Vec<_>>(), 0, 0.0, 0);
    while taken < count && work < ENOUGH {
        order.swap(taken, taken + rng.index(items.len() - taken));
        let (item, copies) = &items[order[taken]];
        let own = size(item);
        (work, sum, taken) = (work + own, sum + own as f64 * *copies as f64, taken + 1);
    }
    sum * items.len() as f64 / taken.max(1) as f64
}

/// A face has one triangle for each chord of its edges, and two for each point within.
pub(super) fn check(chords: f64, inner_points: f64) -> Result<(), Diagnostic> {
    let triangles = chords + 2.0 * inner_points;
    if triangles <= limits::CAD_TRIANGLES as f64 {
        return Ok(());
    }
    let (millions, limit) = (triangles / 1e6, limits::CAD_TRIANGLES);
    Err(Diagnostic::error(format!("it would give about {millions:.1} million triangles, beyond the limit of {limit}"))
        .remedy("leave out small parts such as screws and balls, or export it as a coarser STL"))
}
