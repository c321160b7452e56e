//! The derivatives of a tick: the same blocks in the same order, on dual numbers. Sampling and delay stay exact.

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Dual, Real, limits};
use robsim_control::{Matrix, Periodic, Sampling, System};

use crate::{Schedule, Scheduler, Signal, StateName, Stop, Time, Visit};

/// An input: it is added to the number at `place` as soon as that has been written.
#[derive(Clone, Copy, Debug)]
pub struct Tap {
    pub place: usize,
    /// Whether it takes the number's place, which opens a loop.
    pub is_cut: bool,
}

/// An output.
#[derive(Clone, Copy, Debug)]
pub enum Read {
    /// What comes back to the tap with this number, before its input is added.
    Returned(usize),
    /// The number at this place.
    Signal(usize),
}

#[derive(Clone, Debug, Default)]
pub struct Probing {
    pub taps: Vec<Tap>,
    pub reads: Vec<Read>,
    /// Places whose value is taken away and whose derivative is kept, so that they leave the plant at rest.
    pub quiet: Vec<usize>,
}

#[derive(Clone, Debug)]
pub struct LinearModel {
    pub periodic: Periodic,
    pub states: Vec<StateName>,
    /// When the number at each tap changes.
    pub samplings: Vec<Sampling>,
    /// Whether any block reads it.
    pub is_read: Vec<bool>,
}

/// A [`Probing`] with the block behind each of its places.
struct Wired<'a> {
    probing: &'a Probing,
    taps: Vec<Option<(usize, bool)>>,
    quiet: Vec<Option<(usize, bool)>>,
    /// Outputs that hold through ticks in which their block does not run.
    held: Vec<usize>,
    /// For each tap: a place after the row's end that has the number without the input, if there are observers.
    shadows: Vec<usize>,
}

fn refusal(stop: Stop) -> Diagnostic {
    let (Stop::TaskFailed(cause) | Stop::BrokeDown(cause)) = stop;
    Diagnostic::error(format!("no linear model can be found: {cause}"))
}

impl Scheduler<Dual> {
    /// The time between an entry's samples, and that of the first.
    fn sampling_of(&self, entry: usize) -> [Time; 2] {
        let block = &self.entries[entry].block;
        block.sampling().unwrap_or(match block.schedule() {
            Schedule::Periodic(period) => [period, Time::ZERO],
            _ => [self.step, Time::ZERO],
        })
    }

    /// The steps after which all blocks do the same again.
    fn period(&self) -> Result<u64, Diagnostic> {
        (0..self.entries.len()).try_fold(1, |whole: u64, entry| {
            let own = self.sampling_of(entry)[0].0 / self.step.0;
            (1..=limits::LINEAR_PERIOD / whole).map(|times| times * whole).find(|all| all % own == 0).ok_or_else(|| {
                let (name, period) = (self.entries[entry].block.name(), seconds(self.sampling_of(entry)[0].seconds()));
                let cause = format!(
                    "with {name} sampled each {period}, the rates repeat only after more than {} steps",
                    limits::LINEAR_PERIOD
                );
                Diagnostic::error(cause).remedy("choose rates that divide each other, or lengthen `step`")
            })
        })
    }

    fn visit(&mut self, held: &[usize], visit: Visit<Dual>) {
        let now = self.now();
        self.entries.iter_mut().for_each(|entry| entry.block.visit(now, visit));
        held.iter().for_each(|&place| visit(StateName(place, "held", None), &mut self.row[place]));
    }

    /// From before one tick to before the next. It gives the outputs.
    fn probed_tick(&mut self, wired: &Wired, input: impl Fn(usize) -> Dual) -> Result<Vec<Dual>, Diagnostic> {
        let (Probing { taps, reads, quiet }, mut returned) = (wired.probing, vec![Dual::zero(); wired.taps.len()]);
        let mut after = |source: Option<(usize, bool)>, row: &mut [Dual]| {
            quiet
                .iter()
                .zip(&wired.quiet)
                .filter(|(_, own)| **own == source)
                .for_each(|(&place, _)| row[place].value = 0.0);
            for (index, tap) in taps.iter().enumerate().filter(|(index, _)| wired.taps[*index] == source) {
                returned[index] = row[tap.place];
                wired.shadows.get(index).into_iter().for_each(|&shadow| row[shadow] = returned[index]);
                row[tap.place] =
                    input(index) + if tap.is_cut { Dual::of(row[tap.place].value) } else { row[tap.place] };
            }
        };
        after(None, &mut self.row);
        self.evaluate(|entry, is_update, row| after(Some((entry, is_update)), row)).map_err(refusal)?;
        let read = |read: &Read| match *read {
            Read::Returned(tap) => returned[tap],
            Read::Signal(place) => self.row[place],
        };
        let outputs = reads.iter().map(read).collect();
        let observed = (!wired.shadows.is_empty()).then(|| {
            let mut row = self.row.clone();
            taps.iter().zip(&wired.shadows).for_each(|(tap, &shadow)| row[tap.place] = row[shadow]);
            row
        });
        self.advance(observed.as_deref(), |_| {}).map_err(refusal)?;
        Ok(outputs)
    }

    /// Of a scheduler that has not been started, and whose blocks are at rest.
    pub fn linearize(mut self, probing: &Probing) -> Result<LinearModel, Diagnostic> {
        let (period, step) = (self.period()?, self.step.0);
        let has_observers = self.entries.iter().any(|own| own.block.is_observer());
        let shadows: Vec<usize> = (self.row.len()..).take(if has_observers { probing.taps.len() } else { 0 }).collect();
        self.row.extend(shadows.iter().map(|_| Dual::zero()));
        let source = |place: usize| self.source(Signal { start: place, width: 1 });
        let slow = self
            .entries
            .iter()
            .filter(|own| matches!(own.block.schedule(), Schedule::Periodic(period) if period > self.step));
        let held = slow.map(|own| own.block.ports()).flat_map(|own| own.outputs.into_iter().chain(own.state_outputs));
        let mut held: Vec<usize> = held.flat_map(Signal::range).collect();
        for (tap, &shadow) in probing.taps.iter().zip(&shadows) {
            held.extend(held.contains(&tap.place).then_some(shadow));
        }
        let read: Vec<Signal> = self.entries.iter().flat_map(|own| own.block.ports().inputs).collect();
        let is_read = probing.taps.iter().map(|tap| read.iter().any(|own| own.range().contains(&tap.place))).collect();
        let wired = Wired {
            probing,
            taps: probing.taps.iter().map(|tap| source(tap.place)).collect(),
            quiet: probing.quiet.iter().copied().map(source).collect(),
            held,
            shadows,
        };
        let sampling = |source: &Option<(usize, bool)>| {
            let [period, first] = source.map_or([self.step, Time::ZERO], |(entry, _)| self.sampling_of(entry));
            Sampling { every: (period.0 / step) as usize, phase: (first.0 % period.0 / step) as usize }
        };
        let samplings = wired.taps.iter().map(sampling).collect();
        let mut states = Vec::new();
        self.visit(&wired.held, &mut |name, _| states.push(name));
        if states.len() > limits::LINEAR_STATES || states.len().pow(2) as u64 * period > 1 << 27 {
            let cause = format!(
                "a linear model would have {} states through {period} steps, which is beyond the limit",
                states.len()
            );
            return Err(Diagnostic::error(cause)
                .remedy("each step of a delay is a state: lengthen `step`, or give its sensor a `rate`"));
        }
        // Until the delays have filled, one period is not like the next.
        let longest = (0..self.entries.len())
            .map(|entry| self.sampling_of(entry))
            .map(|[period, first]| (period + first).0)
            .max();
        for _ in 0..(longest.unwrap_or(0) / step + 1).next_multiple_of(period) {
            self.probed_tick(&wired, |_| Dual::zero())?;
        }
        let mut ticks = Vec::new();
        for _ in 0..period {
            ticks.push(self.derivatives(&wired, states.len())?);
            self.probed_tick(&wired, |_| Dual::zero())?;
        }
        Ok(LinearModel { periodic: Periodic { step: self.step.seconds(), ticks }, states, samplings, is_read })
    }

    fn derivatives(&self, wired: &Wired, n: usize) -> Result<System, Diagnostic> {
        let (inputs, outputs) = (wired.taps.len(), wired.probing.reads.len());
        let mut all = Matrix::zeros(n + outputs, n + inputs);
        for first in (0..n + inputs).step_by(Dual::WAYS) {
            let (mut trial, mut index, mut results) = (self.clone(), 0usize.., Vec::with_capacity(n + outputs));
            trial.visit(&wired.held, &mut |_, own| {
                *own = Dual::variable(own.value, index.next().and_then(|own| own.checked_sub(first)))
            });
            let read = trial.probed_tick(wired, |tap| Dual::variable(0.0, (n + tap).checked_sub(first)))?;
            trial.visit(&wired.held, &mut |_, own| results.push(*own));
            for (row, result) in results.iter().chain(&read).enumerate() {
                (first..n + inputs).zip(result.slopes).for_each(|(column, slope)| all[(row, column)] = slope);
            }
        }
        let part = |rows: (usize, usize), columns: (usize, usize)| {
            all.view((rows.0, columns.0), (rows.1, columns.1)).into_owned()
        };
        Ok(System {
            a: part((0, n), (0, n)),
            b: part((0, n), (n, inputs)),
            c: part((n, outputs), (0, n)),
            d: part((n, outputs), (n, inputs)),
        })
    }
}
