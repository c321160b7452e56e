//! The cubic spline through sampled positions.

use crate::{Path, Setpoint};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ends {
    AtRest,
    /// Each end keeps the velocity that the samples next to it show.
    Moving,
}

/// `times` rises from 0, with at least two entries, and each column has one position for each.
pub fn cubic_spline(times: &[f64], columns: &[Vec<f64>], ends: Ends) -> Path {
    let slopes: Vec<Vec<f64>> = columns.iter().map(|column| slopes(times, column, ends)).collect();
    let mut path = Path::default();
    for (knot, &time) in times.iter().enumerate() {
        let other = if knot + 1 < times.len() { knot + 1 } else { knot - 1 };
        let h = times[other] - time;
        path.push(
            time,
            columns.iter().zip(&slopes).map(|(y, m)| Setpoint {
                position: y[knot],
                velocity: m[knot],
                acceleration: (6.0 * (y[other] - y[knot]) / h - 4.0 * m[knot] - 2.0 * m[other]) / h,
            }),
        );
    }
    path
}

/// The slopes that make acceleration continuous: a tridiagonal system, solved by Thomas's algorithm.
fn slopes(t: &[f64], y: &[f64], ends: Ends) -> Vec<f64> {
    let last = t.len() - 1;
    let (mut m, mut upper) = (vec![0.0; t.len()], vec![0.0; t.len()]);
    if ends == Ends::Moving {
        m[0] = end_slope(t.iter().zip(y));
        m[last] = end_slope(t.iter().zip(y).rev());
    }
    for i in 1..last {
        let (before, after) = (t[i] - t[i - 1], t[i + 1] - t[i]);
        let right = 3.0 * (after * (y[i] - y[i - 1]) / before + before * (y[i + 1] - y[i]) / after);
        let diagonal = 2.0 * (before + after) - after * upper[i - 1];
        (upper[i], m[i]) = (before / diagonal, (right - after * m[i - 1]) / diagonal);
    }
    for i in (1..last).rev() {
        m[i] -= upper[i] * m[i + 1];
    }
    m
}

/// The slope at the first point of the polynomial through the first five, by divided differences.
fn end_slope<'a>(points: impl Iterator<Item = (&'a f64, &'a f64)>) -> f64 {
    let (t, mut y): (Vec<f64>, Vec<f64>) = points.take(5).unzip();
    let (mut slope, mut weight) = (0.0, 1.0);
    for order in 1..t.len() {
        for i in (order..t.len()).rev() {
            y[i] = (y[i] - y[i - 1]) / (t[i] - t[i - order]);
        }
        slope += y[order] * weight;
        weight *= t[0] - t[order];
    }
    slope
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn uneven_samples_of_a_sine_give_its_derivatives() {
        let times: Vec<f64> = (0..200).map(|i| 0.01 * f64::from(i) + 0.003 * f64::from(i % 3)).collect();
        let path = cubic_spline(&times, &[times.iter().map(|t| t.sin()).collect()], Ends::Moving);
        for t in [0.0, 0.004, 0.777, path.end()] {
            let point = path.sample(t).next().unwrap();
            assert!(
                (point.velocity - t.cos()).abs() < 1e-7 && (point.acceleration + t.sin()).abs() < 1e-4,
                "{t}: {point:?}"
            );
        }
    }

    #[test]
    fn two_points_at_rest_give_the_cubic() {
        let path = cubic_spline(&[0.0, 2.0], &[vec![0.0, 1.0]], Ends::AtRest);
        assert_eq!(path.sample(1.0).next(), Some(Setpoint { position: 0.5, velocity: 0.75, acceleration: 0.0 }));
    }
}
