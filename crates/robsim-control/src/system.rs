//! x⁺ = A x + B u, and y = C x + D u.

use crate::Matrix;

#[derive(Clone, Debug)]
pub struct System {
    pub a: Matrix,
    pub b: Matrix,
    pub c: Matrix,
    pub d: Matrix,
}

/// A matrix as files have it.
pub fn rows(matrix: &Matrix) -> Vec<Vec<f64>> {
    matrix.row_iter().map(|row| row.iter().copied().collect()).collect()
}

impl System {
    /// Takes this for a continuous system, and samples it under an input that holds for `period`.
    pub fn sampled(&self, period: f64) -> Self {
        let (n, m) = self.b.shape();
        let mut rates = Matrix::zeros(n + m, n + m);
        rates.view_mut((0, 0), (n, n)).copy_from(&(&self.a * period));
        rates.view_mut((0, n), (n, m)).copy_from(&(&self.b * period));
        let map = rates.exp();
        Self { a: map.view((0, 0), (n, n)).into(), b: map.view((0, n), (n, m)).into(), ..self.clone() }
    }

    /// Takes this for a continuous system, and gives its likeness by Tustin's rule. `None` for a pole at 2/`period`.
    pub fn bilinear(&self, period: f64) -> Option<Self> {
        let (identity, half) = (Matrix::identity(self.a.nrows(), self.a.nrows()), &self.a * (0.5 * period));
        let inverse = (&identity - &half).try_inverse()?;
        let b = &inverse * &self.b * period;
        Some(Self { a: &inverse * (identity + half), d: &self.d + &self.c * &b * 0.5, c: &self.c * inverse, b })
    }

    pub fn is_finite(&self) -> bool {
        [&self.a, &self.b, &self.c, &self.d].iter().all(|matrix| matrix.iter().all(|entry| entry.is_finite()))
    }

    /// Without the states that nothing moves or that move nothing, unless they have a life of their own. It also gives
    /// the numbers of those that stay.
    pub fn pruned(&self) -> (Self, Vec<usize>) {
        let (mut kept, mut before): (Vec<usize>, _) = ((0..self.a.nrows()).collect(), usize::MAX);
        while std::mem::replace(&mut before, kept.len()) != kept.len() {
            let all = kept.clone();
            kept.retain(|&own| {
                let others = || all.iter().filter(|&&other| other != own);
                let is_moved =
                    self.b.row(own).iter().chain(others().map(|&other| &self.a[(own, other)])).any(|&x| x != 0.0);
                let moves =
                    self.c.column(own).iter().chain(others().map(|&other| &self.a[(other, own)])).any(|&x| x != 0.0);
                (is_moved && moves) || ![0.0, 1.0].contains(&self.a[(own, own)])
            });
        }
        let a = self.a.select_rows(&kept).select_columns(&kept);
        (Self { a, b: self.b.select_rows(&kept), c: self.c.select_columns(&kept), d: self.d.clone() }, kept)
    }

    /// The same system in states whose rows and columns are of one size. Powers of two cost no digits.
    pub(crate) fn balanced(mut self) -> Self {
        const MOST_SWEEPS: usize = 30;
        for _ in 0..MOST_SWEEPS {
            let mut is_even = true;
            for own in 0..self.a.nrows() {
                let diagonal = self.a[(own, own)].abs();
                let (column, row) = (self.a.column(own).lp_norm(1) - diagonal, self.a.row(own).lp_norm(1) - diagonal);
                let factor = (0.5 * (row / column).log2()).round().clamp(-20.0, 20.0).exp2();
                if column > 0.0 && row > 0.0 && column * factor + row / factor < 0.9 * (column + row) {
                    is_even = false;
                    self.a.column_mut(own).scale_mut(factor);
                    self.c.column_mut(own).scale_mut(factor);
                    self.a.row_mut(own).unscale_mut(factor);
                    self.b.row_mut(own).unscale_mut(factor);
                }
            }
            if is_even {
                break;
            }
        }
        self
    }
}
