//! The path that a field of joint rates traces out.

use crate::{Path, Setpoint};

/// Follows dq/ds = `rate(s, q)` from `start` at 0 to `end`, with knots as close as the curve needs.
///
/// `accept(s, q)` sees each knot, and ends the path by returning false. So does a curve too sharp to follow: the
/// path's own end then tells how far it came.
pub(crate) fn trace(
    start: &[f64],
    end: f64,
    mut rate: impl FnMut(f64, &[f64]) -> Vec<f64>,
    mut accept: impl FnMut(f64, &[f64]) -> bool,
) -> Path {
    const TOLERANCE: f64 = 1e-11;
    const MOST_TRIALS: usize = 200_000;
    let (longest, mut path) = (end / 50.0, Path::default());
    let (mut s, mut q, mut h) = (0.0, start.to_vec(), longest);
    path.push(s, knot(&mut rate, s, &q, end));
    for _ in 0..MOST_TRIALS {
        // Stretching the last step a little keeps a sliver from being left.
        let next = if s + 1.1 * h >= end { end } else { s + h };
        h = next - s;
        let whole = runge_kutta(&mut rate, s, &q, h);
        let half = runge_kutta(&mut rate, s, &q, 0.5 * h);
        let halves = runge_kutta(&mut rate, s + 0.5 * h, &half, 0.5 * h);
        let error = whole.iter().zip(&halves).map(|(a, b)| (a - b).abs()).sum::<f64>() / 15.0;
        if error <= TOLERANCE {
            if !accept(next, &halves) {
                break;
            }
            (s, q) = (next, halves);
            path.push(s, knot(&mut rate, s, &q, end));
        }
        h = longest.min(h * (0.8 * (TOLERANCE / error).powf(0.2)).clamp(0.2, 3.0));
        if s == end || !(error.is_finite() && h > 1e-12 * end) {
            break;
        }
    }
    // Coulomb friction would count a joint's rounding as motion, and at its full size.
    path.still_the_idle(1e3 * TOLERANCE);
    path
}

fn shifted(q: &[f64], direction: &[f64], distance: f64) -> Vec<f64> {
    q.iter().zip(direction).map(|(q, direction)| q + direction * distance).collect()
}

fn runge_kutta(rate: &mut impl FnMut(f64, &[f64]) -> Vec<f64>, s: f64, q: &[f64], h: f64) -> Vec<f64> {
    let mut slope = rate(s, q);
    let mut end = shifted(q, &slope, h / 6.0);
    for (fraction, weight) in [(0.5, 3.0), (0.5, 3.0), (1.0, 6.0)] {
        slope = rate(s + fraction * h, &shifted(q, &slope, fraction * h));
        end = shifted(&end, &slope, h / weight);
    }
    end
}

/// The second derivative is the change of the rate along the curve, by a central difference.
fn knot(rate: &mut impl FnMut(f64, &[f64]) -> Vec<f64>, s: f64, q: &[f64], span: f64) -> Vec<Setpoint> {
    let slope = rate(s, q);
    let delta = 1e-5 / slope.iter().fold(1.0 / span, |most, rate| most.max(rate.abs()));
    let [before, after] = [-delta, delta].map(|delta| rate(s + delta, &shifted(q, &slope, delta)));
    let point = |joint: usize| Setpoint {
        position: q[joint],
        velocity: slope[joint],
        acceleration: (after[joint] - before[joint]) / (2.0 * delta),
    };
    (0..q.len()).map(point).collect()
}
