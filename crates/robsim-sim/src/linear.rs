//! A block of the user's own without code: a sum of signals, through a linear system, within limits.

use robsim_base::Real;
use robsim_control::dense::dot;
use robsim_control::{System, rows};

use crate::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

#[derive(Clone, Debug)]
pub struct LinearLaw {
    /// As messages have it.
    pub name: String,
    /// Each with its weight.
    pub inputs: Vec<(Signal, f64)>,
    /// It is added to their sum.
    pub offset: f64,
    /// Already sampled, with one input and one output.
    pub system: System,
    pub limits: [f64; 2],
    pub period: Time,
}

#[derive(Clone)]
pub struct LinearBlock<T = f64> {
    law: std::sync::Arc<LinearLaw>,
    output: Signal,
    /// Each row takes the state and then the input. The last gives the output.
    map: Vec<Vec<T>>,
    /// The state and the input, now and next.
    states: [Vec<T>; 2],
    is_due: bool,
}

robsim_base::blend!(LinearBlock { map, states } equal { output, is_due } but { law } if |own, other| {
    let [ours, theirs] = [own, other].map(|own| (&own.law.inputs, own.law.offset, own.law.limits, own.is_direct()));
    ours == theirs
});

impl<T: Real> LinearBlock<T> {
    pub fn new(law: LinearLaw, output: Signal) -> Self {
        let System { a, b, c, d } = &law.system;
        let joined = rows(a).into_iter().chain(rows(c)).zip(b.iter().chain(d.iter()));
        let map: Vec<Vec<T>> = joined.map(|(row, &last)| row.into_iter().chain([last]).map(T::of).collect()).collect();
        Self { states: [(); 2].map(|()| vec![T::zero(); map.len()]), law: law.into(), output, map, is_due: true }
    }

    fn is_direct(&self) -> bool {
        self.law.system.d[0] != 0.0
    }

    fn give_out(&self, row: &mut [T]) {
        let [least, most] = self.law.limits.map(T::of);
        row[self.output.start] = dot(&self.map[self.map.len() - 1], &self.states[0]).smaller(most).larger(least);
    }
}

impl<T: Real> Block<T> for LinearBlock<T> {
    fn name(&self) -> &str {
        &self.law.name
    }

    fn ports(&self) -> Ports {
        let [outputs, state_outputs] =
            [self.is_direct(), !self.is_direct()].map(|has| has.then_some(self.output).into_iter().collect());
        Ports { inputs: self.law.inputs.iter().map(|own| own.0).collect(), outputs, state_outputs, ..Ports::default() }
    }

    fn schedule(&self) -> Schedule {
        Schedule::Periodic(self.law.period)
    }

    fn advance(&mut self, now: Time, _: &[T]) -> Result<(), Stop> {
        self.is_due = now.0.is_multiple_of(self.law.period.0);
        Ok(())
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        for (index, own) in self.states[0][..self.map.len() - 1].iter_mut().enumerate() {
            visit(StateName(self.output.start, "state", Some(index)), own);
        }
    }

    fn publish(&mut self, row: &mut [T]) {
        if self.is_due && !self.is_direct() {
            self.give_out(row);
        }
    }

    fn update(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        let add = |sum: T, &(signal, weight): &(Signal, f64)| sum + row[signal.start] * T::of(weight);
        self.states[0][self.map.len() - 1] = self.law.inputs.iter().fold(T::of(self.law.offset), add);
        if self.is_direct() {
            self.give_out(row);
        }
        let [now, next] = &mut self.states;
        next.iter_mut().zip(&self.map).for_each(|(own, row)| *own = dot(row, now));
        self.states.swap(0, 1);
        Ok(())
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        crate::take_lane(self, other, lane)
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
