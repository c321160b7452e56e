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
}

impl<T: Real> RecursiveFit<T> {
    /// `doubt` is the variance of each of the first `parameters`, over that of the equation's error.
    pub fn new(parameters: Vec<T>, doubt: f64, forgetting: f64) -> Self {
        let n = parameters.len();
        let covariance = (0..n * n).map(|index| T::of(if index % (n + 1) == 0 { doubt } else { 0.0 })).collect();
        Self {
            covariance,
            most: T::of(doubt * n as f64),
            forgetting: T::of(forgetting),
            spread: parameters.clone(),
            parameters,
        }
    }

    /// Takes in that `regressors` times the parameters came out as `outcome`.
    pub fn learn(&mut self, regressors: &[T], outcome: T) {
        let n = regressors.len();
        multiply(&self.covariance, regressors, &mut self.spread);
        let trace = (0..n).fold(T::zero(), |sum, own| sum + self.covariance[own * (n + 1)]);
        let forgetting = self.forgetting.larger((trace / self.most).smaller(T::one()));
        let weight = T::one() / (forgetting + dot(regressors, &self.spread).larger(T::zero()));
        let error = (outcome - dot(regressors, &self.parameters)) * weight;
        for row in 0..n {
            self.parameters[row] += self.spread[row] * error;
            for column in 0..n {
                let entry = &mut self.covariance[row * n + column];
                *entry = (*entry - self.spread[row] * self.spread[column] * weight) / forgetting;
            }
        }
    }
}
