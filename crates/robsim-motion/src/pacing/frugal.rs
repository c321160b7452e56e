//! The timing with the least cost in a given time, as a cubic B-spline that damped least squares shapes.

use nalgebra::{DMatrix, DVector};

use super::course::Course;
use super::law::TimeLaw;
use crate::Setpoint;

const SPANS: usize = 40;
const SAMPLES_PER_SPAN: usize = 10;

/// For each of a course's axes, what a second costs: for the square of its effort, its speed and its acceleration.
pub(super) type Prices = [[f64; 3]];

/// Control point `index` is a constant, plus a share of one unknown. That makes both ends rest.
fn control(index: usize) -> (f64, f64, usize) {
    match index {
        0 | 2 => (0.0, 1.0, 0),
        1 => (0.0, -0.5, 0),
        _ if index == SPANS + 1 => (1.5, -0.5, SPANS - 2),
        _ => (0.0, 1.0, index.min(SPANS) - 2),
    }
}

/// The shares of four control points in the position, the rate and the acceleration at `x` of a span of length `h`.
fn basis(x: f64, h: f64) -> [[f64; 4]; 3] {
    let y = 1.0 - x;
    [
        [y * y * y, 4.0 - 3.0 * x * x * (1.0 + y), 4.0 - 3.0 * y * y * (1.0 + x), x * x * x].map(|own| own / 6.0),
        [-y * y, x * (3.0 * x - 4.0), y * (4.0 - 3.0 * y), x * x].map(|own| own / (2.0 * h)),
        [y, 3.0 * x - 2.0, 3.0 * y - 2.0, x].map(|own| own / (h * h)),
    ]
}

fn state(unknowns: &DVector<f64>, span: usize, basis: &[[f64; 4]; 3]) -> [f64; 3] {
    let points = [0, 1, 2, 3].map(|own| control(span + own)).map(|(fixed, share, at)| fixed + share * unknowns[at]);
    basis.map(|shares| shares.iter().zip(points).map(|(share, point)| share * point).sum())
}

fn law(unknowns: &DVector<f64>, duration: f64) -> TimeLaw {
    let h = duration / SPANS as f64;
    let piece = |span: usize| {
        let [[position, velocity, acceleration], last] = [0.0, 1.0].map(|x| state(unknowns, span, &basis(x, h)));
        (span as f64 * h, Setpoint { position, velocity, acceleration }, (last[2] - acceleration) / h)
    };
    TimeLaw { pieces: (0..SPANS).map(piece).collect(), duration }
}

struct Problem<'a> {
    course: &'a Course,
    prices: &'a Prices,
    duration: f64,
    /// Of passing a bound, beside the cost.
    penalty: f64,
}

impl Problem<'_> {
    fn residuals(&self, [position, rate, push]: [f64; 3], all: &mut Vec<f64>) {
        /// The share of each bound from which the penalty acts.
        const AIM: f64 = 0.99;
        all.clear();
        for (((own, _), bounds), prices) in self.course.between(position).zip(&self.course.bounds).zip(self.prices) {
            // Friction takes the way of the path, so that a rate near zero makes no jump.
            let friction = bounds.friction.coulomb_effort(own.slope) + bounds.friction.viscous_effort(own.slope) * rate;
            let effort = own.inertia * push + own.sway * rate * rate + own.weight + friction;
            let values = [effort, own.slope * rate, own.slope * push + own.bend * rate * rate];
            for ((value, price), bound) in
                values.into_iter().zip(prices).zip([bounds.effort, bounds.speed, bounds.acceleration])
            {
                all.extend([value * price.sqrt(), self.penalty * (value.abs() / bound - AIM).max(0.0)]);
            }
        }
        all.push(self.penalty * (-rate * self.duration).max(0.0));
    }

    fn cost(&self, law: &TimeLaw) -> f64 {
        let (count, mut all) = (SPANS * SAMPLES_PER_SPAN, Vec::new());
        let mut at = |sample: usize| {
            let Setpoint { position, velocity, acceleration } =
                law.at(law.duration * (sample as f64 + 0.5) / count as f64);
            self.residuals([position, velocity, acceleration], &mut all);
            all.iter().map(|own| own * own).sum::<f64>()
        };
        (0..count).map(&mut at).sum()
    }

    /// JᵀJ and Jᵀr.
    fn normal_equations(&self, unknowns: &DVector<f64>) -> (DMatrix<f64>, DVector<f64>) {
        let (mut square, mut gradient) = (DMatrix::zeros(SPANS - 1, SPANS - 1), DVector::zeros(SPANS - 1));
        let (mut here, mut moved) = (Vec::new(), [(); 3].map(|()| Vec::new()));
        let steps = [0, 1, 2].map(|order| 1e-7 / self.duration.powi(order));
        for (span, sample) in (0..SPANS).flat_map(|span| (0..SAMPLES_PER_SPAN).map(move |own| (span, own))) {
            let basis = basis((sample as f64 + 0.5) / SAMPLES_PER_SPAN as f64, self.duration / SPANS as f64);
            let now = state(unknowns, span, &basis);
            self.residuals(now, &mut here);
            for (order, own) in moved.iter_mut().enumerate() {
                self.residuals(std::array::from_fn(|at| now[at] + f64::from(at == order) * steps[order]), own);
            }
            for (row, residual) in here.iter().enumerate().filter(|own| *own.1 != 0.0) {
                let slopes = [0, 1, 2].map(|order| (moved[order][row] - residual) / steps[order]);
                let entries = [0, 1, 2, 3].map(|point| {
                    let (_, share, at) = control(span + point);
                    (at, share * (0..3).map(|order| slopes[order] * basis[order][point]).sum::<f64>())
                });
                for (at, slope) in entries {
                    gradient[at] += slope * residual;
                    entries.iter().for_each(|&(other, theirs)| square[(at, other)] += slope * theirs);
                }
            }
        }
        (square, gradient)
    }

    fn descend(&self, unknowns: &mut DVector<f64>) {
        let (mut cost, mut damping) = (self.cost(&law(unknowns, self.duration)), 1e-6);
        for _ in 0..60 {
            let (square, gradient) = self.normal_equations(unknowns);
            let better = (0..12).find_map(|_| {
                let damped = &square + DMatrix::identity(SPANS - 1, SPANS - 1) * (damping * square.diagonal().mean());
                damping *= 5.0;
                let trial = &*unknowns - damped.cholesky()?.solve(&gradient);
                Some((self.cost(&law(&trial, self.duration)), trial)).filter(|own| own.0 < cost)
            });
            let Some((lower, trial)) = better else { return };
            let gain = 1.0 - lower / cost;
            (cost, *unknowns, damping) = (lower, trial, (damping / 25.0).max(1e-14));
            if gain < 1e-7 {
                return;
            }
        }
    }
}

impl Course {
    /// `fallback` takes `duration` and keeps within the bounds. With none, the bounds do not count.
    pub fn frugal(&self, prices: &Prices, duration: f64, fallback: Option<TimeLaw>) -> TimeLaw {
        let guess = |at: usize, _| {
            let x = (at + 1) as f64 / SPANS as f64;
            fallback.as_ref().map_or(x * x * (3.0 - 2.0 * x), |own| own.at(x * duration).position)
        };
        let (mut unknowns, plain) =
            (DVector::from_fn(SPANS - 1, guess), Problem { course: self, prices, duration, penalty: 0.0 });
        let scale = (plain.cost(&law(&unknowns, duration)) / (SPANS * SAMPLES_PER_SPAN) as f64).sqrt();
        for weight in if fallback.is_some() { &[3.0, 30.0, 300.0][..] } else { &[0.0] } {
            Problem { penalty: weight * scale, ..plain }.descend(&mut unknowns);
        }
        // Control points that never fall back keep the motion from turning round.
        let mut last = 0.0;
        for own in unknowns.iter_mut() {
            last = own.clamp(last, 1.0);
            *own = last;
        }
        let found = law(&unknowns, duration);
        fallback.filter(|own| self.stretch(&found) > 0.9995 || plain.cost(own) < plain.cost(&found)).unwrap_or(found)
    }
}
