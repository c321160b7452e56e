//! The ROBSIM report's adaptive controller (its section 4.4): recursive least squares finds the joint's difference
//! equation, and the output is the one that this says will bring the next position to its goal.
//!
//! The equation is kept in changes of position, since successive positions are too alike to be told apart.

use robsim_base::Real;
use robsim_control::RecursiveFit;
use robsim_control::dense::dot;
use robsim_model::SelfTuning;
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use super::Measured;
use crate::CommandSignals;

/// How large the terms for a spring and for a steady load are expected to be, beside the others.
const SPRING: f64 = 1e-2;
const LOAD: f64 = 1e-3;

#[derive(Clone, Debug)]
pub struct SelfTunerSignals {
    pub command: CommandSignals,
    pub position: Measured,
    pub output: Signal,
    /// a1 to an, and b0 to bn−1.
    pub coefficients: Vec<Signal>,
}

#[derive(Clone)]
pub struct SelfTuner<T = f64> {
    signals: SelfTunerSignals,
    law: SelfTuning,
    period: Time,
    limit: T,
    /// How far a unit of output is first thought to move the joint in one sample.
    reach: T,
    /// The reference model's denominator after its leading 1.
    reference: Option<[T; 2]>,
    fit: RecursiveFit<T>,
    /// The last changes of position, the last outputs times `reach`, the position, and a constant.
    past: Vec<T>,
    /// The first, and the last.
    positions: Option<[T; 2]>,
}

impl<T: Real> SelfTuner<T> {
    /// It starts from a rigid inertia that a unit of output gives this `acceleration`, and that `holding` holds. `noise`
    /// is that of the position: the less there is, the faster it learns.
    pub fn new(
        signals: SelfTunerSignals,
        law: SelfTuning,
        period: Time,
        [limit, acceleration, holding, noise]: [f64; 4],
    ) -> Self {
        let (n, h) = (law.order, period.seconds());
        let reach = 0.5 * h * h * acceleration;
        let mut first = vec![0.0; 2 * n + 1];
        (first[0], first[n - 1], first[n], first[2 * n]) = (1.0, 1.0, 1.0, -2.0 * reach * holding / LOAD);
        let past = (0..2 * n).map(|own| if (n - 1..2 * n - 1).contains(&own) { reach * holding } else { 0.0 });
        let reference = law.reference.map(|[frequency, damping]| {
            let (decay, turn) =
                (libm::exp(-damping * frequency * h), frequency * h * (1.0 - damping * damping).abs().sqrt());
            [-2.0 * decay * if damping < 1.0 { libm::cos(turn) } else { libm::cosh(turn) }, decay * decay].map(T::of)
        });
        let fit = RecursiveFit::new(first.into_iter().map(T::of).collect(), noise, law.forgetting);
        let past = past.chain([LOAD]).map(T::of).collect();
        Self { signals, law, period, limit: T::of(limit), reach: T::of(reach), reference, fit, past, positions: None }
    }

    fn write_coefficients(&self, row: &mut [T]) {
        let (n, own) = (self.law.order, &self.fit.parameters);
        let change = |index: usize| if index < n - 1 { own[index] } else { T::zero() };
        let first = T::one() + T::of(SPRING) * own[2 * n - 1] + change(0);
        let a = [first].into_iter().chain((1..n).map(|index| change(index) - change(index - 1)));
        let b = own[n - 1..2 * n - 1].iter().map(|&own| own * self.reach);
        a.chain(b).zip(&self.signals.coefficients).for_each(|(value, signal)| row[signal.start] = value);
    }
}

impl<T: Real> Block<T> for SelfTuner<T> {
    fn name(&self) -> &str {
        "the self-tuning controller"
    }

    fn ports(&self) -> Ports {
        let SelfTunerSignals { command, position, output, coefficients } = &self.signals;
        let outputs = coefficients.iter().copied().chain([*output]).collect();
        Ports { inputs: command.all().into_iter().chain([position.signal]).collect(), outputs, ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.period)
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        let (near, mut none) = (self.signals.output.start, [T::zero(); 2]);
        visit(StateName(near, "last_position", None), &mut self.positions.as_mut().unwrap_or(&mut none)[1]);
        let past = self.past[..2 * self.law.order - 1].iter_mut().enumerate();
        past.for_each(|(index, own)| visit(StateName(near, "past", Some(index)), own));
    }

    fn update(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        /// Of the first guess at the output's effect. The law divides by that effect.
        const LEAST_EFFECT: f64 = 0.2;
        let (n, position) = (self.law.order, self.signals.position.read(row));
        let [first, last] = self.positions.unwrap_or([position; 2]);
        if self.positions.replace([first, position]).is_some() {
            self.fit.learn(&self.past, position - last);
        }
        let last_output = self.past[n - 1];
        self.past.copy_within(..2 * n - 2, 1);
        (self.past[0], self.past[n - 1], self.past[2 * n - 1]) =
            (position - last, last_output, T::of(SPRING) * (position - first));
        let ([wanted, speed, acceleration], h) = (self.signals.command.read(row), T::of(self.period.seconds()));
        let goal = match self.reference {
            Some([a1, a2]) => wanted - a1 * (position - wanted) - a2 * (last - wanted),
            None => wanted + h * (speed + T::of(0.5) * h * acceleration),
        };
        let missed = goal - position - dot(&self.past, &self.fit.parameters);
        let effect = self.fit.parameters[n - 1].larger(T::of(LEAST_EFFECT)) * T::of(1.0 + self.law.weight);
        let output = ((last_output + missed / effect) / self.reach).within(self.limit);
        (self.past[n - 1], row[self.signals.output.start]) = (output * self.reach, output);
        self.write_coefficients(row);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
