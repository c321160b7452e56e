//! A linear stage of the user's own, advanced exactly under an input that holds.

use nalgebra::DMatrix;
use robsim_base::Real;
use robsim_model::Stage;

/// Each row takes the state and then the input.
#[derive(Clone, Debug)]
pub(super) struct LinearStage<T> {
    next: Vec<Vec<T>>,
    output: Vec<T>,
    mean_output: Vec<T>,
}

robsim_base::blend!(LinearStage { next, output, mean_output });

impl<T: Real> LinearStage<T> {
    pub fn new(Stage { a, b, c, d }: &Stage, h: f64) -> Self {
        // After the state come the input, which holds, and the mean of the output so far.
        let n = b.len();
        let output: Vec<f64> = c.iter().copied().chain([*d]).collect();
        let rates = DMatrix::from_fn(n + 2, n + 2, |row, column| match (row, column) {
            _ if row == n || column > n => 0.0,
            _ if row > n => output[column],
            _ if column == n => b[row] * h,
            _ => a[row][column] * h,
        });
        let map = rates.exp();
        let row = |row: usize| (0..=n).map(|column| T::of(map[(row, column)])).collect();
        Self {
            next: (0..n).map(row).collect(),
            mean_output: row(n + 1),
            output: output.into_iter().map(T::of).collect(),
        }
    }

    /// With room after it for the next state.
    pub fn state(&self) -> Vec<T> {
        vec![T::zero(); 2 * self.next.len()]
    }

    #[inline(always)]
    pub fn output(&self, state: &[T], input: T) -> T {
        apply(&self.output, state, input)
    }

    /// Gives the mean of the output on the way.
    #[inline(always)]
    pub fn advance(&self, state: &mut [T], input: T) -> T {
        let (now, next) = state.split_at_mut(self.next.len());
        let mean = apply(&self.mean_output, now, input);
        for (entry, row) in next.iter_mut().zip(&self.next) {
            *entry = apply(row, now, input);
        }
        now.copy_from_slice(next);
        mean
    }
}

#[inline(always)]
fn apply<T: Real>(row: &[T], state: &[T], input: T) -> T {
    let mut sum = row[row.len() - 1] * input;
    for index in 0..row.len() - 1 {
        sum += row[index] * state[index];
    }
    sum
}

impl LinearStage<f64> {
    /// Sets the state in which the stage keeps giving `output`, and gives the input that this takes.
    pub fn hold(&self, state: &mut [f64], output: f64) -> f64 {
        let n = self.next.len();
        let rest = |row: usize, column: usize| {
            self.next.get(row).map_or(self.output[column], |own| own[column] - f64::from(row == column))
        };
        let wanted = DMatrix::from_fn(n + 1, 1, |row, _| if row == n { output } else { 0.0 });
        // A stage that passes nothing steady cannot hold a load.
        let found =
            DMatrix::from_fn(n + 1, n + 1, rest).lu().solve(&wanted).filter(|own| own.amax() <= 1e9 * output.abs());
        found.map_or(0.0, |found| {
            state[..n].copy_from_slice(&found.as_slice()[..n]);
            found[n]
        })
    }
}
