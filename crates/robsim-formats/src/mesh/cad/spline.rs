//! Rational B-splines.

use robsim_base::{Diagnostic, Vec3, limits};

use super::curve::Curve;
use super::ruler::spread;
use super::surface::Surface;
use crate::mesh::damaged;

pub(super) struct Basis {
    degree: usize,
    knots: Vec<f64>,
}

impl Basis {
    pub fn new(degree: usize, knots: Vec<f64>) -> Result<Self, Diagnostic> {
        if !(1..=limits::SPLINE_DEGREE).contains(&degree) {
            return Err(damaged(format!("a spline's degree must be from 1 to {}", limits::SPLINE_DEGREE)));
        }
        if knots.len() < 2 * degree + 2 || !knots.is_sorted() || !(knots[degree] < knots[knots.len() - degree - 1]) {
            return Err(damaged("a spline's knots are too few, or do not rise"));
        }
        Ok(Self { degree, knots })
    }

    /// Of control points.
    fn count(&self) -> usize {
        self.knots.len() - self.degree - 1
    }

    fn steps(&self) -> Vec<f64> {
        let mut ends = self.knots[self.degree..=self.count()].to_vec();
        ends.dedup();
        let parts = if self.degree == 1 { 1 } else { (256 / ends.len()).max(4) };
        let inner = ends.windows(2).flat_map(|pair| spread([pair[0], pair[1]], parts).skip(1));
        [ends[0]].into_iter().chain(inner).collect()
    }

    /// The control points that bear on parameter `t`, each with its share, by the recurrence of Cox and de Boor.
    fn shares(&self, t: f64) -> impl Iterator<Item = (usize, f64)> + Clone + use<> {
        let (degree, knots, end) = (self.degree, &self.knots, self.knots[self.count()]);
        let span = knots.partition_point(|&knot| knot <= t && knot < end).clamp(degree + 1, self.count()) - 1;
        let mut shares = [0.0; limits::SPLINE_DEGREE + 1];
        shares[0] = 1.0;
        for order in 1..=degree {
            let mut carried = 0.0;
            for at in 0..order {
                let (low, high) = (knots[span + at + 1 - order], knots[span + at + 1]);
                let part = if high > low { shares[at] / (high - low) } else { 0.0 };
                (shares[at], carried) = (carried + (high - t) * part, (t - low) * part);
            }
            shares[order] = carried;
        }
        (span - degree..=span).zip(shares)
    }
}

fn check(count: usize, points: &[Vec3], weights: &[f64]) -> Result<(), Diagnostic> {
    if points.len() == count && weights.len() == count && weights.iter().all(|&weight| weight > 0.0) {
        return Ok(());
    }
    Err(damaged("a spline's points, weights and knots do not agree"))
}

fn blend(points: &[Vec3], weights: &[f64], shares: impl Iterator<Item = (usize, f64)>) -> Vec3 {
    let (sum, total) = shares.fold((Vec3::zero(), 0.0), |(sum, total), (at, share)| {
        (sum + points[at] * (share * weights[at]), total + share * weights[at])
    });
    sum * (1.0 / total)
}

pub(super) fn curve(basis: Basis, points: Vec<Vec3>, weights: Vec<f64>) -> Result<Curve, Diagnostic> {
    check(basis.count(), &points, &weights)?;
    Ok(Curve::new(basis.steps(), move |t| blend(&points, &weights, basis.shares(t))))
}

/// `points` and `weights` run along `v` first.
pub(super) fn surface([u, v]: [Basis; 2], points: Vec<Vec3>, weights: Vec<f64>) -> Result<Surface, Diagnostic> {
    check(u.count() * v.count(), &points, &weights)?;
    Ok(Surface::new([u.steps(), v.steps()], move |[s, t]| {
        let (along, width) = (v.shares(t), v.count());
        let row = |(row, outer): (usize, f64)| along.clone().map(move |(at, inner)| (row * width + at, outer * inner));
        blend(&points, &weights, u.shares(s).flat_map(row))
    }))
}
