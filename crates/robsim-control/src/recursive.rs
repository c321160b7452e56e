//! Recursive least squares with forgetting: equations 4-6 to 4-8 of the ROBSIM report.

use robsim_base::Real;

use crate::dense::{dot, multiply};

#[derive(Clone, Debug)]
pub struct RecursiveFit<T = f64> {
    pub parameters: Vec<T>,
    /// Over the variance of the equation's error.
    covariance: Vec<T>,
    /// What the covariance's trace starts at. With no news, forgetting would else let it grow without bound.
    most: T,
    forgetting: T,
    spread: Vec<T>,
    /// The variance of the equation's error.
    noise: T,
    /// About how many of the last errors were far beyond what it expected.
    surprises: T,
}

impl<T: Real> RecursiveFit<T> {
    /// Each of the first `parameters` may be off by one, and the equation by `noise`.
    pub fn new(parameters: Vec<T>, noise: f64, forgetting: f64) -> Self {
        let (n, doubt) = (parameters.len(), noise.powi(-2));
        let covariance = (0..n * n).map(|index| T::of(if index % (n + 1) == 0 { doubt } else { 0.0 })).collect();
        Self {
            covariance,
            most: T::of(doubt * n as f64),
            forgetting: T::of(forgetting),
            spread: parameters.clone(),
            noise: T::of(noise * noise),
            surprises: T::zero(),
            parameters,
        }
    }

    /// The last regressor is a constant, so its parameter is an offset. The first two errors that are far beyond what was
    /// expected are taken for a jump in that. Learnt as a change in the others, a jump would throw them far off.
    fn allow_for_jump(&mut self, regressors: &[T], error: T) {
        let (n, zero) = (regressors.len(), T::zero());
        multiply(&self.covariance, regressors, &mut self.spread);
        let (expected, seen) = (T::one() + dot(regressors, &self.spread), error * error / self.noise);
        let is_surprise = (T::of(9.0) * expected).below(seen);
        let jump = (seen - expected) / (regressors[n - 1] * regressors[n - 1]);
        self.covariance[n * n - 1] += T::select(is_surprise & self.surprises.below(T::of(2.0)), jump, zero);
        self.surprises =
            (self.surprises + T::select(is_surprise, T::one(), T::of(-0.1))).larger(zero).smaller(T::of(10.0));
    }

    /// Takes in that `regressors` times the parameters came out as `outcome`.
    pub fn learn(&mut self, regressors: &[T], outcome: T) {
        let (n, error) = (regressors.len(), outcome - dot(regressors, &self.parameters));
        self.allow_for_jump(regressors, error);
        multiply(&self.covariance, regressors, &mut self.spread);
        let trace = (0..n).fold(T::zero(), |sum, own| sum + self.covariance[own * (n + 1)]);
        let forgetting = self.forgetting.larger((trace / self.most).smaller(T::one()));
        let weight = T::one() / (forgetting + dot(regressors, &self.spread).larger(T::zero()));
        for row in 0..n {
            self.parameters[row] += self.spread[row] * error * weight;
            for column in 0..n {
                let entry = &mut self.covariance[row * n + column];
                *entry = (*entry - self.spread[row] * self.spread[column] * weight) / forgetting;
            }
        }
    }
}
