//! Runs blocks tick by tick, in the order of their wiring.

use std::any::Any;
use std::sync::Arc;

use robsim_base::Diagnostic;

use crate::order::Wires;
use crate::{Block, Schedule, Signal, SignalTable, Stop, Time};

pub(crate) struct Entry<T: 'static> {
    pub block: Box<dyn Block<T>>,
    schedule: Schedule,
    /// `None` once it will not run again.
    due: Option<Time>,
    /// Whether any block reads its reports.
    is_read: bool,
}

impl<T: 'static> Entry<T> {
    fn new(block: Box<dyn Block<T>>, from: Time) -> Self {
        let schedule = block.schedule();
        let due = match schedule {
            Schedule::Continuous => from,
            Schedule::Periodic(period) => from.rounded_up_to(period),
            Schedule::At(time) => time,
        };
        Self { block, schedule, due: Some(due), is_read: true }
    }
}

impl<T: 'static> Clone for Entry<T> {
    fn clone(&self) -> Self {
        Self { block: self.block.duplicate(), ..*self }
    }
}

/// A clone is a complete snapshot.
#[derive(Clone)]
pub struct Scheduler<T: 'static = f64> {
    pub(crate) entries: Vec<Entry<T>>,
    wires: Arc<Wires>,
    pub(crate) row: Vec<T>,
    pub(crate) step: Time,
    now: Time,
    /// Whether the row may be looked at after this tick.
    is_seen: bool,
}

impl<T: Copy> Scheduler<T> {
    /// `row` holds each signal's first value, which one that no block writes keeps.
    pub fn new(
        table: &SignalTable,
        row: Vec<T>,
        blocks: Vec<Box<dyn Block<T>>>,
        step: Time,
    ) -> Result<Self, Diagnostic> {
        let entries = blocks.into_iter().map(|block| Entry::new(block, Time::ZERO)).collect();
        let mut all = Self { entries, wires: Arc::default(), row, step, now: Time::ZERO, is_seen: true };
        all.reorder(table).map(|()| all)
    }

    /// If that is refused, nothing has changed.
    fn reorder(&mut self, table: &SignalTable) -> Result<(), Diagnostic> {
        let (order, wires) = Wires::of(table, &self.blocks().collect::<Vec<_>>())?;
        let mut entries: Vec<_> = self.entries.drain(..).map(Some).collect();
        self.entries.extend(order.into_iter().filter_map(|index| entries[index].take()));
        self.entries.iter_mut().zip(&wires.are_read).for_each(|(entry, &is_read)| entry.is_read = is_read);
        self.wires = Arc::new(wires);
        Ok(())
    }

    /// A block that runs from the next tick on. If it is refused, nothing has changed.
    pub fn add(&mut self, table: &SignalTable, block: Box<dyn Block<T>>) -> Result<(), Diagnostic> {
        self.entries.push(Entry::new(block, self.now + self.step));
        self.reorder(table).inspect_err(|_| _ = self.entries.pop())
    }

    /// Takes out the blocks that write within `gone`, and adds `blocks`, which run from the next tick on. `change` then
    /// brings the row and the others up to date, and the signals of what has a state are published anew.
    pub fn restructure(
        &mut self,
        table: &SignalTable,
        (gone, blocks): (Option<Signal>, Vec<Box<dyn Block<T>>>),
        change: impl FnOnce(&mut Vec<T>, &mut dyn Iterator<Item = &mut dyn Any>),
    ) -> Result<(), Diagnostic> {
        let is_gone = |own: &Signal| gone.is_some_and(|gone| gone.range().contains(&own.start));
        self.entries
            .retain(|own| own.schedule == Schedule::Continuous || !own.block.ports().outputs.iter().any(is_gone));
        self.entries.extend(blocks.into_iter().map(|own| Entry::new(own, self.now + self.step)));
        change(&mut self.row, &mut self.entries.iter_mut().map(|own| &mut *own.block as &mut dyn Any));
        self.entries.iter_mut().for_each(|own| own.block.publish(&mut self.row));
        self.reorder(table)
    }

    /// Runs again the blocks that may be run twice.
    pub fn refresh(&mut self) -> Result<(), Stop> {
        let mut continuous = self.entries.iter_mut().filter(|entry| entry.schedule == Schedule::Continuous);
        continuous.try_for_each(|entry| entry.block.update(self.now, &mut self.row))
    }

    /// Takes out the blocks of this name, with the delays that only they feed. Their outputs stay as they are.
    pub fn remove(&mut self, table: &SignalTable, name: &str) -> bool {
        let named = self.entries.iter().filter(|own| own.block.name() == name);
        let private: Vec<Signal> = named
            .flat_map(|own| own.block.ports().outputs)
            .filter(|own| table.channel_at(own.start).is_none())
            .collect();
        let count = self.entries.len();
        self.entries.retain(|own| {
            own.block.name() != name && !own.block.ports().inputs.iter().any(|own| private.contains(own))
        });
        // Fewer wires cannot be refused.
        _ = self.reorder(table);
        self.entries.len() < count
    }

    /// Takes out the blocks with these numbers. Their outputs stay as they are.
    pub fn dismiss(&mut self, table: &SignalTable, numbers: &[usize]) {
        let mut all = 0..;
        self.entries.retain(|_| all.next().is_some_and(|own| !numbers.contains(&own)));
        // Fewer wires cannot be refused.
        _ = self.reorder(table);
    }

    /// `make` gives what stands in for the block of this number. It must have the same ports and schedule.
    pub fn substitute(&mut self, number: usize, make: impl FnOnce(&dyn Block<T>) -> Box<dyn Block<T>>) {
        self.entries[number].block = make(&*self.entries[number].block);
    }

    /// The blocks in their order, and the row, for someone who is told when to run which.
    pub fn into_parts(self) -> (Vec<Box<dyn Block<T>>>, Vec<T>) {
        (self.entries.into_iter().map(|own| own.block).collect(), self.row)
    }

    /// In the order in which they run.
    pub fn blocks(&self) -> impl Iterator<Item = &dyn Block<T>> {
        self.entries.iter().map(|own| &*own.block)
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn row(&self) -> &[T] {
        &self.row
    }

    /// Evaluates time zero.
    pub fn start(&mut self) -> Result<(), Stop> {
        self.evaluate(|_, _, _| {})
    }

    pub fn tick(&mut self) -> Result<(), Stop> {
        self.tick_with(|_| {})
    }

    /// `after` is told the number of each block that has just done some of its work.
    pub fn tick_with(&mut self, mut after: impl FnMut(usize)) -> Result<(), Stop> {
        self.advance(None, &mut after)?;
        self.evaluate(|index, _, _| after(index))
    }

    /// A tick after which the row is not looked at before the next.
    pub fn tick_unseen(&mut self) -> Result<(), Stop> {
        self.is_seen = false;
        let result = self.tick();
        self.is_seen = true;
        result
    }

    /// `observed` is the row as observers are to have it.
    pub(crate) fn advance(&mut self, observed: Option<&[T]>, mut after: impl FnMut(usize)) -> Result<(), Stop> {
        self.now = self.now + self.step;
        self.entries.iter_mut().enumerate().try_for_each(|(index, Entry { block, .. })| {
            block
                .advance(self.now, observed.filter(|_| block.is_observer()).unwrap_or(&self.row))
                .map(|()| after(index))
        })
    }

    /// `after` is told the number of each entry that has written to the row, and whether that was in an update.
    pub(crate) fn evaluate(&mut self, mut after: impl FnMut(usize, bool, &mut [T])) -> Result<(), Stop> {
        let now = self.now;
        for (index, entry) in self.entries.iter_mut().enumerate() {
            entry.block.publish(&mut self.row);
            if entry.due.is_some_and(|due| due <= now) {
                after(index, false, &mut self.row);
            }
        }
        for (index, entry) in
            self.entries.iter_mut().enumerate().filter(|(_, entry)| entry.due.is_some_and(|due| due <= now))
        {
            entry.due = match entry.schedule {
                Schedule::Continuous => Some(now),
                // The usual case needs no division.
                Schedule::Periodic(period) if entry.due == Some(now) => Some(now + period),
                Schedule::Periodic(period) => Some((now + Time(1)).rounded_up_to(period)),
                Schedule::At(_) => None,
            };
            match self.is_seen || entry.is_read {
                true => entry.block.update(now, &mut self.row)?,
                false => entry.block.update_unseen(now, &mut self.row)?,
            }
            after(index, true, &mut self.row);
        }
        Ok(())
    }

    /// The entry that writes any of `signal`, and whether it does so in its update.
    pub(crate) fn source(&self, signal: Signal) -> Option<(usize, bool)> {
        self.wires.source(signal)
    }

    /// The first block of this type.
    pub fn block<B: 'static>(&self) -> Option<&B> {
        self.entries.iter().find_map(|entry| (&*entry.block as &dyn Any).downcast_ref())
    }

    /// With the row. If its ports change, [`Scheduler::rewire`] must follow.
    pub fn block_mut<B: 'static>(&mut self) -> Option<(&mut B, &[T])> {
        Some((self.entries.iter_mut().find_map(|entry| (&mut *entry.block as &mut dyn Any).downcast_mut())?, &self.row))
    }

    /// Orders the blocks anew, with `more` private numbers in the row.
    pub fn rewire(&mut self, table: &SignalTable, more: &[T]) -> Result<(), Diagnostic> {
        self.row.extend_from_slice(more);
        self.reorder(table)
    }

    /// The block that writes `signal`, if any does.
    pub fn writer_of(&self, signal: Signal) -> Option<&str> {
        self.source(signal).map(|(index, _)| self.entries[index].block.name())
    }

    /// Sets a signal that no block writes. It counts from now on.
    pub fn write(&mut self, signal: Signal, values: &[T]) -> Result<(), Stop> {
        signal.write(&mut self.row, values);
        if self.wires.is_read_continuously(signal) { self.refresh() } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use robsim_base::units::Kind;

    use super::*;
    use crate::{Ports, Shape};

    /// Writes its input plus one.
    #[derive(Clone)]
    struct Increment(&'static str, Signal, Signal, Schedule);

    impl Block for Increment {
        fn name(&self) -> &str {
            self.0
        }
        fn ports(&self) -> Ports {
            Ports { inputs: vec![self.1], outputs: vec![self.2], ..Ports::default() }
        }
        fn schedule(&self) -> Schedule {
            self.3
        }
        fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
            row[self.2.start] = row[self.1.start] + 1.0 + 100.0 * now.0 as f64;
            Ok(())
        }
        fn duplicate(&self) -> Box<dyn Block> {
            Box::new(self.clone())
        }
    }

    fn wire(wiring: &[(&'static str, usize, usize, Schedule)]) -> Result<Scheduler, Diagnostic> {
        let mut table = SignalTable::default();
        let signals = ["a", "b", "c"].map(|path| table.add(path.into(), Shape::Scalar(Kind::Number)));
        let blocks = wiring
            .iter()
            .map(|&(name, from, to, schedule)| Increment(name, signals[from], signals[to], schedule).duplicate());
        Scheduler::new(&table, vec![0.0; 3], blocks.collect(), Time(2))
    }

    #[test]
    fn a_chain_adds_no_delay_whatever_the_order_of_adding() {
        let mut scheduler =
            wire(&[("second", 1, 2, Schedule::Continuous), ("first", 0, 1, Schedule::Continuous)]).unwrap();
        scheduler.start().unwrap();
        assert_eq!(scheduler.row(), [0.0, 1.0, 2.0]);
        scheduler.write(Signal { start: 0, width: 1 }, &[5.0]).unwrap();
        assert_eq!(scheduler.row(), [5.0, 6.0, 7.0]);
    }

    #[test]
    fn blocks_run_when_they_are_due_and_their_outputs_hold() {
        let mut scheduler =
            wire(&[("periodic", 0, 1, Schedule::Periodic(Time(5))), ("once", 0, 2, Schedule::At(Time(3)))]).unwrap();
        scheduler.start().unwrap();
        let rows = [(); 6].map(|()| scheduler.tick().map(|()| (scheduler.row()[1], scheduler.row()[2])).unwrap());
        assert_eq!(rows, [(1.0, 0.0), (1.0, 401.0), (601.0, 401.0), (601.0, 401.0), (1001.0, 401.0), (1001.0, 401.0)]);
    }

    #[test]
    fn bad_wiring_is_refused_with_its_signals_named() {
        let always = Schedule::Continuous;
        let refusal = |wiring| wire(wiring).err().unwrap().cause;
        assert!(
            refusal(&[("tail", 1, 2, always), ("x", 0, 1, always), ("y", 1, 0, always)])
                .ends_with("x reads `a`, y reads `b`")
        );
        assert_eq!(wire(&[("x", 0, 1, always), ("y", 2, 1, always)]).err().unwrap().cause, "both x and y write `b`");
    }
}
