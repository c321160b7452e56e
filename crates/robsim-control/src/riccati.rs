//! Optimal gains, from the discrete Riccati equation by structured doubling (Chu, Fan, Lin and Wang, 2004).

use crate::Matrix;
use crate::spectrum::eigenvalues;

/// The X of X = Aᵀ X A − Aᵀ X B (R + Bᵀ X B)⁻¹ Bᵀ X A + Q.
fn riccati(a: &Matrix, b: &Matrix, q: &Matrix, r: &Matrix) -> Option<Matrix> {
    /// Each doubles the horizon.
    const MOST_ROUNDS: usize = 60;
    let (mut a, mut g, mut x) = (a.clone(), b * r.clone().try_inverse()? * b.transpose(), q.clone());
    for _ in 0..MOST_ROUNDS {
        let w = (Matrix::identity(a.nrows(), a.nrows()) + &g * &x).lu();
        let (w_a, w_g) = (w.solve(&a)?, w.solve(&g)?);
        let growth = a.transpose() * &x * &w_a;
        (g, a) = (&g + &a * w_g * a.transpose(), &a * w_a);
        x += (&growth + growth.transpose()) * 0.5;
        if (0..x.nrows()).all(|own| growth[(own, own)] <= 1e-16 * x[(own, own)]) {
            return x.iter().all(|entry| entry.is_finite()).then_some(x);
        }
    }
    None
}

/// The K of u = −K x that makes Σ xᵀ Q x + uᵀ R u least. `None` if it leaves a motion that grows.
pub fn lqr(a: &Matrix, b: &Matrix, q: &Matrix, r: &Matrix) -> Option<Matrix> {
    let x = riccati(a, b, q, r)?;
    let gain = (r + b.transpose() * &x * b).lu().solve(&(b.transpose() * x * a))?;
    eigenvalues(&(a - b * &gain))?.iter().all(|pole| pole.norm() < 1.0 + 1e-7).then_some(gain)
}

/// A Kalman filter that has settled.
#[derive(Clone, Debug)]
pub struct Kalman {
    /// From the innovation to the correction of the state.
    pub gain: Matrix,
    /// Of the error just after a correction, and of the innovation.
    pub covariance: Matrix,
    pub innovation: Matrix,
}

/// `q` and `r` are the covariances of what is added to the state in one step, and to each measurement.
pub fn kalman(a: &Matrix, c: &Matrix, q: &Matrix, r: &Matrix) -> Option<Kalman> {
    let before = riccati(&a.transpose(), &c.transpose(), q, r)?;
    let innovation = c * &before * c.transpose() + r;
    let gain = innovation.clone().lu().solve(&(c * &before))?.transpose();
    Some(Kalman { covariance: &before - &gain * c * &before, gain, innovation })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_random_walk_gets_the_golden_ratio() {
        let one = Matrix::identity(1, 1);
        let golden = (5f64.sqrt() - 1.0) / 2.0;
        assert!((lqr(&one, &one, &one, &one).unwrap()[0] - golden).abs() < 1e-15);
        assert!((kalman(&one, &one, &one, &one).unwrap().covariance[0] - golden).abs() < 1e-15);
    }

    #[test]
    fn what_grows_out_of_reach_has_no_gain() {
        let (a, b) = (Matrix::from_row_slice(2, 2, &[1.1, 0.0, 0.0, 1.0]), Matrix::from_row_slice(2, 1, &[0.0, 1.0]));
        assert!(lqr(&a, &b, &Matrix::identity(2, 2), &Matrix::identity(1, 1)).is_none());
    }
}
