//! The settled Kalman filter of one joint, on the linear model of its own drive.
//!
//! It predicts at every step, and corrects when its sensors have news. A delayed reading is that of a state which
//! remembers it, so the delay is exact.

use std::sync::Arc;

use robsim_base::Real;
use robsim_control::dense::{dot, multiply};
use robsim_control::{Kalman, Matrix, System, kalman};
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use super::{EstimateSignals, Sensed};

/// What the filter tells, before its sensors among a model's outputs: the joint's position and speed, the motor's, and
/// the load.
const TOLD: usize = 5;

/// States and signals are deviations from the joint's being held in its starting pose.
#[derive(Clone, Debug)]
pub struct JointDesign {
    /// Of one step, from the controller's output.
    step: System,
    /// The input and the outputs while it is held.
    held: (f64, Vec<f64>),
    sensors: Vec<Sensed>,
    /// From one correction to the next: A, C, Q and R.
    pub matrices: [Matrix; 4],
    pub settled: Kalman,
}

impl JointDesign {
    /// `model` takes the controller's output, and then noises with these `variances`, of which the last is an effort on
    /// the joint. That effort also wanders by `drift` in variance each step. The outputs are the joint's position and
    /// speed, the motor's, and what each of the `sensors` measures, which share one period.
    pub fn new(
        model: &System,
        (variances, drift): (&[f64], f64),
        mut held: (f64, Vec<f64>),
        sensors: Vec<Sensed>,
        step: Time,
    ) -> Option<Self> {
        let (n, has_load) = (model.a.nrows(), usize::from(drift > 0.0));
        let (period, latest) =
            (sensors.first()?.period.0 / step.0, sensors.iter().map(|own| own.delay.0 / step.0).max()?);
        let age = |own: &Sensed| (own.delay.0 / step.0 + (latest - own.delay.0 / step.0) % period) as usize;
        let size = n + has_load + sensors.iter().map(age).sum::<usize>();
        let (mut a, mut b) = (model.a.clone().resize(size, size, 0.0), model.b.clone().resize_vertically(size, 0.0));
        let mut c = model.c.clone().resize_horizontally(size, 0.0).insert_row(TOLD - 1, 0.0);
        let d = model.d.clone().insert_row(TOLD - 1, 0.0);
        held.1.insert(TOLD - 1, 0.0);
        if has_load == 1 {
            a.set_column(n, &b.column(variances.len()));
            c.set_column(n, &d.column(variances.len()));
            (a[(n, n)], c[(TOLD - 1, n)]) = (1.0, 1.0);
        }
        let mut next = n + has_load;
        for (row, own) in (TOLD..).zip(&sensors) {
            for earlier in 0..age(own) {
                a.set_row(next, &c.row(row));
                b.set_row(next, &(d.row(row) * f64::from(earlier == 0)));
                c.fill_row(row, 0.0);
                (c[(row, next)], next) = (1.0, next + 1);
            }
        }
        let noises = b.columns(1, variances.len());
        let mut added = noises * Matrix::from_diagonal(&variances.to_vec().into()) * noises.transpose();
        (n..n + has_load).for_each(|load| added[(load, load)] += drift);
        let (mut whole, mut q) = (a.clone(), added.clone());
        (1..period).for_each(|_| (whole, q) = (&a * &whole, &a * &q * a.transpose() + &added));
        let read = c.rows(TOLD, sensors.len()).into_owned();
        let r = Matrix::from_diagonal(&sensors.iter().map(|own| own.variance).collect::<Vec<_>>().into());
        let settled = kalman(&whole, &read, &q, &r)?;
        let step = System { a, b: b.columns(0, 1).into(), d: Matrix::zeros(c.nrows(), 1), c };
        Some(Self { step, held, sensors, matrices: [whole, read, q, r], settled })
    }

    /// Of the errors in the joint's position and speed, just after a correction.
    pub fn deviations(&self) -> [f64; 2] {
        [0, 1].map(|row| (self.step.c.row(row) * &self.settled.covariance).dot(&self.step.c.row(row)).max(0.0).sqrt())
    }
}

#[derive(Clone)]
pub struct JointFilter<T = f64> {
    design: Arc<JointDesign>,
    input: Signal,
    readings: Vec<Signal>,
    /// The joint's, and the motor's position and speed.
    outputs: (EstimateSignals, [Signal; 2]),
    /// The sensor whose news come last.
    latest: Sensed,
    step: Time,
    /// A, B, C, the gain, and the inverse of the innovation's covariance, row by row.
    matrices: Arc<[Vec<T>; 5]>,
    held: Vec<T>,
    deviations: [T; 2],
    surprise: T,
    states: [Vec<T>; 2],
    innovations: [Vec<T>; 2],
}

impl<T: Real> JointFilter<T> {
    /// `moved` is how far the joint starts from the pose of the design, and `follows` what each output makes of that.
    pub fn new(
        design: &Arc<JointDesign>,
        (input, readings): (Signal, Vec<Signal>),
        outputs: (EstimateSignals, [Signal; 2]),
        (moved, follows): (f64, &[f64]),
        step: Time,
    ) -> Self {
        let (System { a, b, c, .. }, Kalman { gain, innovation, .. }) = (&design.step, &design.settled);
        let inverse = innovation.clone().try_inverse().unwrap_or_else(|| innovation * 0.0);
        let follows = follows[..TOLD - 1].iter().chain(&[0.0]).chain(&follows[TOLD - 1..]);
        Self {
            input,
            latest: design
                .sensors
                .iter()
                .fold(design.sensors[0], |last, &own| if own.delay > last.delay { own } else { last }),
            innovations: [(); 2].map(|()| vec![T::zero(); readings.len()]),
            readings,
            outputs,
            step,
            matrices: Arc::new(
                [a, b, c, gain, &inverse].map(|own| own.transpose().iter().copied().map(T::of).collect()),
            ),
            held: design.held.1.iter().zip(follows).map(|(held, share)| T::of(held + share * moved)).collect(),
            deviations: design.deviations().map(T::of),
            surprise: T::zero(),
            states: [(); 2].map(|()| vec![T::zero(); a.nrows()]),
            design: design.clone(),
        }
    }

    fn output(&self, row: usize) -> T {
        self.held[row] + dot(&self.matrices[2][row * self.states[0].len()..], &self.states[0])
    }
}

impl<T: Real> Block<T> for JointFilter<T> {
    fn name(&self) -> &str {
        "the Kalman filter"
    }

    fn ports(&self) -> Ports {
        Ports {
            inputs: self.readings.clone(),
            outputs: self.outputs.0.all().into_iter().chain(self.outputs.1).collect(),
            ..Ports::default()
        }
    }

    fn is_observer(&self) -> bool {
        true
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.step)
    }

    fn advance(&mut self, _: Time, row: &[T]) -> Result<(), Stop> {
        let ([now, next], input) = (&mut self.states, row[self.input.start] - T::of(self.design.held.0));
        multiply(&self.matrices[0], now, next);
        next.iter_mut().zip(&self.matrices[1]).for_each(|(own, &share)| *own += share * input);
        self.states.swap(0, 1);
        Ok(())
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        let near = self.outputs.0.position.start;
        self.states[0]
            .iter_mut()
            .enumerate()
            .for_each(|(index, own)| visit(StateName(near, "state", Some(index)), own));
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        if self.latest.has_news(now) {
            for (index, reading) in self.readings.iter().enumerate() {
                self.innovations[0][index] = row[reading.start] - self.output(TOLD + index);
            }
            let ([innovations, weighted], [state, correction]) = (&mut self.innovations, &mut self.states);
            multiply(&self.matrices[3], innovations, correction);
            multiply(&self.matrices[4], innovations, weighted);
            state.iter_mut().zip(&*correction).for_each(|(own, &more)| *own += more);
            self.surprise = dot(innovations, weighted) / T::of(innovations.len() as f64);
        }
        let (own, [position, speed, motor_position, motor_speed, load]) =
            (self.outputs, std::array::from_fn(|row| self.output(row)));
        let values =
            [position, speed, self.deviations[0], self.deviations[1], load, self.surprise, motor_position, motor_speed];
        own.0.all().into_iter().chain(own.1).zip(values).for_each(|(signal, value)| row[signal.start] = value);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
