//! Simulations that are wired alike, put together into one with a lane for each.

use std::any::Any;

use robsim_base::{Blend, Diagnostic, Real};

use crate::{Block, Ports, Schedule, Scheduler, Signal, SignalTable, Stop, Time};

/// [`Block::take_lane`] for a block that is [`Blend`].
pub fn take_lane<T: Real, B: Blend<T> + 'static>(own: &mut B, other: &dyn Block<T>, lane: usize) -> bool {
    (other as &dyn Any).downcast_ref().is_some_and(|other| own.blend(other, lane))
}

/// A row and blocks that have not yet run. Lanes that nobody has joined are copies of the first.
pub struct Crowd<T: Real> {
    pub row: Vec<T>,
    pub blocks: Vec<Box<dyn Block<T>>>,
}

impl<T: Real> Crowd<T> {
    /// With `other` on `lane`, if it is wired alike and its last block, which does the most work, blends with ours.
    pub fn joined(&self, other: &Self, lane: usize) -> Option<Self> {
        if self.blocks.len() != other.blocks.len() {
            return None;
        }
        let mut blocks = Vec::new();
        for (own, theirs) in self.blocks.iter().zip(&other.blocks).rev() {
            let mut both = own.duplicate();
            if (own.ports(), own.schedule()) != (theirs.ports(), theirs.schedule()) {
                return None;
            } else if !both.take_lane(&**theirs, lane) {
                blocks.first()?;
                both = Box::new(Apart::new(own.duplicate()).with(theirs.duplicate(), lane));
            }
            blocks.push(both);
        }
        blocks.reverse();
        let mut row = self.row.clone();
        row.blend(&other.row, lane).then_some(Self { row, blocks })
    }

    /// `read` is all that its caller will look at, or `None` for everything.
    pub fn schedule(
        mut self,
        table: &SignalTable,
        step: Time,
        read: Option<&[Signal]>,
    ) -> Result<Scheduler<T>, Diagnostic> {
        if let Some(read) = read {
            let mut is_read = vec![false; self.row.len()];
            let inputs = self.blocks.iter().map(|own| own.ports()).flat_map(|own| [own.inputs, own.glances]).flatten();
            inputs.chain(read.iter().copied()).for_each(|own| is_read[own.range()].fill(true));
            self.blocks.iter_mut().for_each(|own| own.attend(&|signal| is_read[signal.range()].contains(&true)));
        }
        Scheduler::new(table, self.row, self.blocks, step)
    }
}

/// Blocks that do not blend. Each works on all lanes, and only its own are kept of what it writes.
struct Apart<T: Real> {
    /// The first has the lanes that no other has.
    parts: Vec<(Box<dyn Block<T>>, T::Mask)>,
    /// The places in the row that they write, each with its value before and after.
    written: Vec<(usize, T, T)>,
}

impl<T: Real> Apart<T> {
    fn new(block: Box<dyn Block<T>>) -> Self {
        let Ports { outputs, state_outputs, .. } = block.ports();
        let places = outputs.into_iter().chain(state_outputs).flat_map(Signal::range);
        Self {
            written: places.map(|own| (own, T::zero(), T::zero())).collect(),
            parts: vec![(block, T::everywhere(true))],
        }
    }

    fn with(mut self, block: Box<dyn Block<T>>, lane: usize) -> Self {
        self.parts.push((block, T::only(lane)));
        self
    }

    fn each(
        &mut self,
        row: &mut [T],
        mut work: impl FnMut(&mut dyn Block<T>, &mut [T]) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
        self.written.iter_mut().for_each(|own| own.1 = row[own.0]);
        for (block, lanes) in &mut self.parts {
            work(&mut **block, row)?;
            for (place, before, after) in &mut self.written {
                *after = T::select(*lanes, std::mem::replace(&mut row[*place], *before), *after);
            }
        }
        self.written.iter().for_each(|own| row[own.0] = own.2);
        Ok(())
    }
}

impl<T: Real> Block<T> for Apart<T> {
    fn name(&self) -> &str {
        self.parts[0].0.name()
    }

    fn ports(&self) -> Ports {
        self.parts[0].0.ports()
    }

    fn schedule(&self) -> Schedule {
        self.parts[0].0.schedule()
    }

    fn advance(&mut self, now: Time, row: &[T]) -> Result<(), Stop> {
        self.parts.iter_mut().try_for_each(|own| own.0.advance(now, row))
    }

    fn publish(&mut self, row: &mut [T]) {
        _ = self.each(row, |own, row| {
            own.publish(row);
            Ok(())
        });
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        self.each(row, |own, row| own.update(now, row))
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        self.parts.push((other.duplicate(), T::only(lane)));
        true
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        let parts = self.parts.iter().map(|own| (own.0.duplicate(), own.1)).collect();
        Box::new(Self { parts, written: self.written.clone() })
    }
}
