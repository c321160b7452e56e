//! A smooth curve through noisy samples, with two derivatives: a quintic B-spline on even knots, by least squares.

const ORDER: usize = 6;

#[derive(Clone, Debug)]
pub struct Spline {
    start: f64,
    /// Between knots.
    pub spacing: f64,
    coefficients: Vec<f64>,
    /// The RMS distance of the samples from it.
    pub scatter: f64,
}

/// The values of the B-splines of `order` that are not zero at `share` of the way through a span.
fn basis(share: f64, order: usize) -> [f64; ORDER] {
    let mut values = [0.0; ORDER];
    values[0] = 1.0;
    for degree in 1..order {
        for own in (0..=degree).rev() {
            let rising = own.checked_sub(1).map_or(0.0, |before| (share + (degree - own) as f64) * values[before]);
            values[own] = (rising + (own as f64 + 1.0 - share) * values[own]) / degree as f64;
        }
    }
    values
}

impl Spline {
    /// `times` rise, and there are at least two. With no `spacing`, it is the one that Schwarz's criterion favours.
    pub fn through(times: &[f64], values: &[f64], spacing: Option<f64>) -> Self {
        let (most, count) = ((times.len() / 3).max(1), times.len() as f64);
        if let Some(spacing) = spacing {
            return Self::with_spans(
                times,
                values,
                (((times[times.len() - 1] - times[0]) / spacing) as usize).clamp(1, most),
            );
        }
        let rounding = 1e-11 * values.iter().fold(1e-9, |most, own| own.abs().max(most));
        let criterion =
            |own: &Self| 2.0 * count * own.scatter.max(rounding).ln() + own.coefficients.len() as f64 * count.ln();
        let spans = (1..).map(|n| 1.4f64.powi(n).ceil() as usize).take_while(|&own| own <= most);
        let all = spans.map(|spans| Self::with_spans(times, values, spans));
        let best =
            all.fold(
                Self::with_spans(times, values, 1),
                |best, own| if criterion(&own) < criterion(&best) { own } else { best },
            );
        // What is too small to show in the values may yet be large in their second derivative.
        Self::with_spans(times, values, (3 * (best.coefficients.len() - ORDER + 1) / 2).min(most))
    }

    fn with_spans(times: &[f64], values: &[f64], spans: usize) -> Self {
        /// Bridges gaps in the samples with a cubic, and is too slight to bend the curve elsewhere.
        const STIFFNESS: f64 = 1e-9;
        let (size, spacing) = (spans + ORDER - 1, (times[times.len() - 1] - times[0]) / spans as f64);
        let mut own = Self { start: times[0], spacing, coefficients: vec![0.0; size], scatter: 0.0 };
        let mut band = vec![[0.0; ORDER]; size];
        let mut add = |first: usize, row: &[f64], weight: f64| {
            for (index, value) in row.iter().enumerate() {
                band[first + index]
                    .iter_mut()
                    .zip(&row[index..])
                    .for_each(|(sum, other)| *sum += weight * value * other);
            }
        };
        (0..size - 3).for_each(|first| add(first, &[1.0, -3.0, 3.0, -1.0], STIFFNESS));
        for (&time, value) in times.iter().zip(values) {
            let (span, share) = own.place(time);
            let row = basis(share, ORDER);
            add(span, &row, 1.0);
            own.coefficients[span..].iter_mut().zip(row).for_each(|(sum, entry)| *sum += entry * value);
        }
        solve(&mut band, &mut own.coefficients);
        let squares: f64 =
            times.iter().zip(values).map(|(&time, value)| (own.derivative(time, 0) - value).powi(2)).sum();
        Self { scatter: (squares / times.len() as f64).sqrt(), ..own }
    }

    fn place(&self, time: f64) -> (usize, f64) {
        let spans = self.coefficients.len() - ORDER + 1;
        let along = ((time - self.start) / self.spacing).clamp(0.0, spans as f64);
        let span = (along as usize).min(spans - 1);
        (span, along - span as f64)
    }

    fn derivative(&self, time: f64, order: usize) -> f64 {
        let (span, share) = self.place(time);
        let mut near: [f64; ORDER] = std::array::from_fn(|index| self.coefficients[span + index]);
        for _ in 0..order {
            (0..ORDER - 1).for_each(|index| near[index] = (near[index + 1] - near[index]) / self.spacing);
        }
        crate::dense::dot(&near, &basis(share, ORDER - order))
    }

    /// The value and its first two derivatives. Beyond the ends they are those of the ends.
    pub fn at(&self, time: f64) -> [f64; 3] {
        [0, 1, 2].map(|order| self.derivative(time, order))
    }
}

/// Gaussian elimination of a positive definite matrix, of which each row has its diagonal entry and those to the right.
fn solve(band: &mut [[f64; ORDER]], vector: &mut [f64]) {
    for pivot in 0..band.len() {
        band[pivot][0] = band[pivot][0].max(1e-30);
        let own = band[pivot];
        for below in 1..ORDER.min(band.len() - pivot) {
            let share = own[below] / own[0];
            band[pivot + below].iter_mut().zip(&own[below..]).for_each(|(entry, above)| *entry -= share * above);
            vector[pivot + below] -= share * vector[pivot];
        }
    }
    for row in (0..band.len()).rev() {
        vector[row] = (vector[row] - crate::dense::dot(&band[row][1..], &vector[row + 1..])) / band[row][0];
    }
}

#[cfg(test)]
mod tests {
    use robsim_base::Rng;

    use super::*;

    #[test]
    fn a_noisy_sine_at_uneven_times_gives_its_derivatives() {
        let mut rng = Rng::new(0, "noise");
        let times: Vec<f64> = (0..4000).map(|n| 1e-3 * (f64::from(n) + rng.between(0.0, 0.5))).collect();
        let values: Vec<f64> = times.iter().map(|time| (5.0 * time).sin() + 1e-4 * rng.normal()).collect();
        let spline = Spline::through(&times, &values, None);
        assert!((spline.scatter / 1e-4 - 1.0).abs() < 0.05);
        for time in [0.5, 1.7, 3.2f64] {
            let ([value, slope, bend], (sine, cosine)) = (spline.at(time), (5.0 * time).sin_cos());
            assert!(
                (value - sine).abs() < 5e-5 && (slope - 5.0 * cosine).abs() < 1e-3 && (bend + 25.0 * sine).abs() < 0.05
            );
        }
    }
}
