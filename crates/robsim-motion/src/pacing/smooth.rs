//! A timing within limits of jerk: the fastest one, averaged over a window, and stretched to fit.
//!
//! The window and a cap on the rate are searched for. On a straight line that family holds the fastest S-curve.

use super::course::Course;
use super::law::TimeLaw;

impl Course {
    pub fn smooth(&self) -> TimeLaw {
        /// For what lies between the samples.
        const SPARE: f64 = 1.001;
        // Where a bend changes, the rate alone makes jerk. Half of the limit is left for that.
        let bend_cap = |&mark: &f64| {
            let each = self.between(mark).zip(&self.bounds).map(|((_, twist), own)| 0.5 * own.jerk / twist.abs());
            each.fold(f64::INFINITY, f64::min).powf(2.0 / 3.0)
        };
        let caps: Vec<f64> = self.marks.iter().map(bend_cap).collect();
        let free = self.fastest(&|mark| caps[mark], 3);
        let (top, brisk) = (free.iter().copied().fold(0.0, f64::max), TimeLaw::through(&self.marks, &free).duration);
        let mut best = TimeLaw { duration: f64::INFINITY, ..TimeLaw::default() };
        let mut attempt = |law: &TimeLaw, window: f64| {
            let law = law.averaged(brisk * window.exp());
            let stretch = self.stretch(&law) * SPARE;
            let duration = law.duration * stretch;
            if duration < best.duration {
                best = law.stretched(stretch);
            }
            duration
        };
        let mut with_cap = |share: f64| {
            let capped: Vec<f64> = free.iter().map(|own| own.min(top * share * share)).collect();
            let law = TimeLaw::through(&self.marks, &capped);
            least([-6.0, 1.0], |window| attempt(&law, window))
        };
        with_cap(1.0);
        least([0.2, 1.0], with_cap);
        best
    }
}

/// By golden section.
fn least([mut low, mut high]: [f64; 2], mut cost: impl FnMut(f64) -> f64) -> f64 {
    const SHARE: f64 = 0.381_966_011_250_105;
    let mut best = (low + SHARE * (high - low), cost(low + SHARE * (high - low)));
    for _ in 0..13 {
        let next = low + high - best.0;
        let next = (next, cost(next));
        let worse = if next.1 < best.1 { std::mem::replace(&mut best, next).0 } else { next.0 };
        if worse < best.0 { low = worse } else { high = worse }
    }
    best.1
}
