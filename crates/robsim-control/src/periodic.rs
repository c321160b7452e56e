//! A system whose blocks run at different rates: one linear map for each tick, which repeat.

use std::ops::Range;

use crate::response::Lifted;
use crate::{Matrix, System};

/// The ticks at which an input changes or an output is read: each `every`, from `phase`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sampling {
    pub every: usize,
    pub phase: usize,
}

#[derive(Clone, Debug)]
pub struct Periodic {
    /// The length of a tick.
    pub step: f64,
    pub ticks: Vec<System>,
}

/// For each of `all`, where its samples of one period lie among those of all.
fn places(all: &[Sampling], ticks: usize) -> Vec<Range<usize>> {
    let ends = all.iter().scan(0, |end, own| Some(std::mem::replace(end, *end + ticks / own.every)..*end));
    ends.collect()
}

impl Periodic {
    /// One whole period as one step, with inputs that hold through it and outputs that are read at its start.
    pub fn held(&self) -> System {
        let whole = Sampling { every: self.ticks.len(), phase: 0 };
        let (outputs, inputs) = self.ticks[0].d.shape();
        self.stacked(&vec![whole; inputs], &vec![whole; outputs])
    }

    /// The same with an input or an output for each of its samples in the period.
    pub fn lifted(&self, inputs: &[Sampling], outputs: &[Sampling]) -> Option<Lifted> {
        let ports = |all: &[Sampling]| all.iter().copied().zip(places(all, self.ticks.len())).collect();
        let system = self.stacked(inputs, outputs);
        system
            .is_finite()
            .then(|| Lifted::new(system, (self.step, self.ticks.len()), [ports(inputs), ports(outputs)]))?
    }

    /// An input that changes out of phase with the period needs its last sample kept, in a state of its own.
    fn stacked(&self, inputs: &[Sampling], outputs: &[Sampling]) -> System {
        let (count, n) = (self.ticks.len(), self.ticks[0].a.nrows());
        let (from, to) = (places(inputs, count), places(outputs, count));
        let late: Vec<usize> = (0..inputs.len()).filter(|&input| inputs[input].phase > 0).collect();
        let [states, width] = [n + late.len(), n + late.len() + from.last().map_or(0, |own| own.end)];
        let column = |input: usize, tick: usize| match tick.checked_sub(inputs[input].phase) {
            Some(since) => states + from[input].start + since / inputs[input].every,
            None => n + late.partition_point(|&other| other < input),
        };
        let (mut state, mut read) =
            (Matrix::identity(n, width), Matrix::zeros(to.last().map_or(0, |own| own.end), width));
        for (tick, System { a, b, c, d }) in self.ticks.iter().enumerate() {
            let (mut seen, mut next) = (c * &state, a * &state);
            for input in 0..inputs.len() {
                seen.column_mut(column(input, tick)).axpy(1.0, &d.column(input), 1.0);
                next.column_mut(column(input, tick)).axpy(1.0, &b.column(input), 1.0);
            }
            for (output, own) in outputs.iter().enumerate().filter(|(_, own)| tick % own.every == own.phase) {
                read.set_row(to[output].start + tick / own.every, &seen.row(output));
            }
            state = next;
        }
        let mut state = state.resize_vertically(states, 0.0);
        late.iter().enumerate().for_each(|(index, &input)| state[(n + index, column(input, count - 1))] = 1.0);
        let part = |matrix: &Matrix, columns: Range<usize>| matrix.columns_range(columns).into_owned();
        System {
            a: part(&state, 0..states),
            b: part(&state, states..width),
            c: part(&read, 0..states),
            d: part(&read, states..width),
        }
    }

    /// What `output` does at each of `ticks` ticks, once `input` has stepped to one.
    pub fn step_response(&self, input: usize, output: usize, ticks: usize) -> Vec<f64> {
        let mut state = Matrix::zeros(self.ticks[0].a.nrows(), 1);
        let next = |System { a, b, c, d }: &System| {
            let value = (c.row(output) * &state)[0] + d[(output, input)];
            state = a * &state + b.columns(input, 1);
            value
        };
        self.ticks.iter().cycle().take(ticks).map(next).collect()
    }
}
