//! Non-linear least squares by Levenberg and Marquardt's method, with intervals that allow for correlated residuals.

use nalgebra::DVector;
use robsim_base::parallel;

use crate::Matrix;
use crate::spectrum::singular_squares;

pub trait Problem: Sync {
    type Error: Send;

    /// For each series: one residual at each time, with zero where it does not count. `None` if the model fails there.
    fn residuals(&self, parameters: &[f64]) -> Result<Option<Vec<Vec<f64>>>, Self::Error>;

    /// Moves `parameters` to the nearest that are possible.
    fn confine(&self, parameters: &mut [f64]);
}

#[derive(Clone, Debug)]
pub struct Estimate {
    pub value: f64,
    /// Half the 95 % interval. `None` if the data do not determine it.
    pub within: Option<f64>,
    /// The others that could make up for a change in it.
    pub confused_with: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct Fit {
    pub estimates: Vec<Estimate>,
    pub has_settled: bool,
}

/// A combination of parameters is not fitted unless the data pin it to this share of their scales.
const LOOSEST: f64 = 0.5;

/// The residuals and their derivatives by each scaled parameter, with each series over its own spread.
struct Slopes {
    weights: Vec<f64>,
    residuals: DVector<f64>,
    jacobian: Matrix,
    /// Of Jᵀ J.
    values: DVector<f64>,
    vectors: Matrix,
}

fn weighted(series: &[Vec<f64>], weights: &[f64]) -> DVector<f64> {
    let all = series.iter().zip(weights).flat_map(|(own, weight)| own.iter().map(move |value| value * weight));
    DVector::from_vec(all.collect())
}

impl Slopes {
    /// `floors` are the least spreads, which keep data with no noise from being trusted beyond their rounding.
    fn new<P: Problem>(problem: &P, at: &[f64], series: &[Vec<f64>], terms: &Terms) -> Result<Self, P::Error> {
        const STEP: f64 = 1e-5;
        let spread = |(own, floor): (&Vec<f64>, &f64)| {
            let count = own.iter().filter(|&&value| value != 0.0).count().max(1);
            1.0 / (own.iter().map(|value| value * value).sum::<f64>() / count as f64).sqrt().max(*floor)
        };
        let weights: Vec<f64> = series.iter().zip(terms.floors).map(spread).collect();
        let residuals = weighted(series, &weights);
        let mut columns: Vec<_> = at.iter().map(|_| Ok(None)).collect();
        parallel::for_each(
            terms.threads,
            columns.iter_mut().enumerate(),
            || (),
            |(), (index, column)| {
                let mut moved = at.to_vec();
                moved[index] += STEP * terms.scales[index];
                *column = problem.residuals(&moved);
            },
        );
        let mut jacobian = Matrix::zeros(residuals.len(), at.len());
        for (index, column) in columns.into_iter().enumerate() {
            column?
                .into_iter()
                .for_each(|own| jacobian.set_column(index, &((weighted(&own, &weights) - &residuals) / STEP)));
        }
        // Not from Jᵀ J, whose rounding would hide the combinations that have no effect.
        let triangle = jacobian.clone().resize_vertically(residuals.len().max(at.len()), 0.0).qr().r();
        let (values, vectors) = singular_squares(triangle);
        Ok(Self { weights, residuals, jacobian, values, vectors })
    }

    fn least_pinned(&self) -> f64 {
        // Differences are only so exact.
        (LOOSEST * LOOSEST).recip().max(1e-10 * self.values.max())
    }

    fn is_pinned(&self, way: usize) -> bool {
        self.values[way] > self.least_pinned()
    }

    /// (Jᵀ J + damping)⁻¹, within the combinations that are pinned.
    fn inverse(&self, damping: f64) -> Matrix {
        self.with_gains(|way| if self.is_pinned(way) { 1.0 / (self.values[way] + damping) } else { 0.0 })
    }

    /// The same with the loose ones too, as if they were only just pinned.
    fn whole_inverse(&self, damping: f64) -> Matrix {
        self.with_gains(|way| 1.0 / (self.values[way].max(self.least_pinned()) + damping))
    }

    fn with_gains(&self, gain: impl Fn(usize) -> f64) -> Matrix {
        let gains = DVector::from_fn(self.values.len(), |way, _| gain(way));
        &self.vectors * Matrix::from_diagonal(&gains) * self.vectors.transpose()
    }

    /// Of each scaled parameter. Stretches of time are left out in turn, and the scatter of the results is the measure.
    /// It is never taken to be less than for residuals that are independent.
    fn variances(&self, times: usize) -> Vec<f64> {
        let (inverse, count) = (self.inverse(0.0), self.values.len());
        let mut variances = vec![0.0; count];
        for stretch in 0..STRETCHES {
            let rows: Vec<usize> =
                (0..self.residuals.len()).filter(|row| row % times * STRETCHES / times == stretch).collect();
            let own = self.jacobian.select_rows(&rows);
            let shift = &inverse * own.tr_mul(&self.residuals.select_rows(&rows));
            // What one stretch alone determines would else have no bound.
            let rest = Matrix::identity(count, count) - &inverse * own.tr_mul(&own) * 0.8;
            let shift = rest.lu().solve(&shift).unwrap_or(shift);
            variances.iter_mut().zip(shift.iter()).for_each(|(sum, own)| *sum += own * own);
        }
        (0..count).map(|own| variances[own].max(inverse[(own, own)])).collect()
    }
}

const STRETCHES: usize = 20;
/// Student's t for 95 %, with one degree of freedom fewer.
const COVERAGE: f64 = 2.093;

struct Terms<'a> {
    scales: &'a [f64],
    floors: &'a [f64],
    threads: usize,
}

/// `scales` are the sizes that the parameters might have. `None` if the model fails at `start`.
pub fn fit<P: Problem>(
    problem: &P,
    start: &[f64],
    scales: &[f64],
    floors: &[f64],
    threads: usize,
) -> Result<Option<Fit>, P::Error> {
    const MOST_ROUNDS: usize = 60;
    let Some(mut series) = problem.residuals(start)? else { return Ok(None) };
    let (terms, mut values, mut has_settled) = (Terms { scales, floors, threads }, start.to_vec(), false);
    let mut slopes = Slopes::new(problem, &values, &series, &terms)?;
    for _ in 0..MOST_ROUNDS {
        let Some((better, own, gain)) = descend(problem, &values, &slopes, scales)? else {
            has_settled = true;
            break;
        };
        (values, series) = (better, own);
        slopes = Slopes::new(problem, &values, &series, &terms)?;
        // A step of one standard error gains about 1.
        has_settled = gain < 1e-3;
        if has_settled {
            break;
        }
    }
    let variances = slopes.variances(series.first().map_or(1, |own| own.len().max(1)));
    let loose: Vec<usize> = (0..values.len()).filter(|&way| !slopes.is_pinned(way)).collect();
    let loose = slopes.vectors.select_columns(&loose);
    let freedom = &loose * loose.transpose();
    let estimate = |own: usize| {
        let within = COVERAGE * variances[own].sqrt();
        // The share of it that lies in loose combinations may be off by twice its scale.
        let unseen = freedom[(own, own)].sqrt();
        let is_determined = unseen < 0.1 && within < 2.0 * LOOSEST;
        let is_tied = |&other: &usize| other != own && !is_determined && freedom[(own, other)].abs() > 0.02 * unseen;
        Estimate {
            value: values[own],
            within: is_determined.then_some(within.hypot(2.0 * unseen) * scales[own]),
            confused_with: (0..values.len()).filter(is_tied).collect(),
        }
    };
    Ok(Some(Fit { estimates: (0..values.len()).map(estimate).collect(), has_settled }))
}

type Descent = (Vec<f64>, Vec<Vec<f64>>, f64);

/// Better parameters, their residuals, and by how much the sum of squares has fallen.
fn descend<P: Problem>(
    problem: &P,
    values: &[f64],
    slopes: &Slopes,
    scales: &[f64],
) -> Result<Option<Descent>, P::Error> {
    let gradient = slopes.jacobian.tr_mul(&slopes.residuals);
    for damping in [0.0, 1e-8, 1e-6, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0, 100.0] {
        let damping = damping * slopes.values.max();
        let (mut step, mut trial) = (-(slopes.inverse(damping) * &gradient), values.to_vec());
        // One that meets its bound stays there, and the others make the best of that. Loose ones do so at no cost.
        let mut inverse = slopes.whole_inverse(damping);
        for _ in 0..=values.len() {
            let wanted: Vec<f64> = (0..values.len()).map(|own| values[own] + step[own] * scales[own]).collect();
            trial.clone_from(&wanted);
            problem.confine(&mut trial);
            let excess = |own: usize| (trial[own] - wanted[own]) / scales[own];
            let stopped = (0..values.len()).filter(|&own| excess(own).abs() > 1e-12 && inverse[(own, own)] > 1e-300);
            let Some(own) = stopped.max_by(|&a, &b| excess(a).abs().total_cmp(&excess(b).abs())) else { break };
            let (column, pivot) = (inverse.column(own).into_owned(), inverse[(own, own)]);
            step += &column * (excess(own) / pivot);
            inverse -= &column * column.transpose() / pivot;
            inverse[(own, own)] = 0.0;
        }
        let Some(series) = problem.residuals(&trial)? else { continue };
        let gain = slopes.residuals.norm_squared() - weighted(&series, &slopes.weights).norm_squared();
        if gain > 0.0 {
            return Ok(Some((trial, series, gain)));
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use robsim_base::Rng;

    use super::*;

    /// y = a + (b + c) t + d t², with d not negative, under noise that lingers.
    struct Curve(Vec<f64>);

    impl Problem for Curve {
        type Error = ();

        fn residuals(&self, own: &[f64]) -> Result<Option<Vec<Vec<f64>>>, ()> {
            let model = |t: f64| own[0] + (own[1] + own[2]) * t + own[3] * t * t;
            Ok(Some(vec![self.0.iter().enumerate().map(|(n, y)| model((n as f64 / 30.0).sin()) - y).collect()]))
        }

        fn confine(&self, own: &mut [f64]) {
            own[3] = own[3].max(0.0);
        }
    }

    fn fitted(seed: u64, bend: f64) -> Vec<Estimate> {
        let (mut rng, mut noise) = (Rng::new(seed, "noise"), 0.0);
        let data = (0..2000).map(|n| (f64::from(n) / 30.0).sin()).map(|t| {
            noise = 0.9 * noise + 0.02 * rng.normal();
            1.0 + 2.0 * t + bend * t * t + noise
        });
        fit(&Curve(data.collect()), &[0.0, 0.5, 0.5, 0.0], &[1.0; 4], &[1e-9], 1).unwrap().unwrap().estimates
    }

    #[test]
    fn intervals_hold_the_truth_95_times_in_100_though_the_noise_is_correlated() {
        let holds = |&seed: &u64| {
            let own = &fitted(seed, 0.5)[3];
            (own.value - 0.5).abs() < own.within.unwrap()
        };
        assert!((184..=199).contains(&(0..200).filter(holds).count()));
    }

    #[test]
    fn a_bound_holds_and_two_that_act_alike_are_named() {
        let own = fitted(0, -0.5);
        assert!(
            own[3].value == 0.0
                && (own[0].value - 0.75).abs() < 0.03
                && (own[1].value + own[2].value - 2.0).abs() < 0.05
        );
        assert_eq!((own[1].within, &own[1].confused_with[..]), (None, &[2][..]));
    }
}
