//! Runs blocks tick by tick, in the order of their wiring.

use std::collections::HashMap;

use robsim_base::Diagnostic;

use crate::{Block, Ports, Schedule, Signal, SignalTable, Stop, Time};

struct Entry<T> {
    block: Box<dyn Block<T>>,
    schedule: Schedule,
    /// `None` once it will not run again.
    due: Option<Time>,
}

impl<T> Clone for Entry<T> {
    fn clone(&self) -> Self {
        Self { block: self.block.duplicate(), ..*self }
    }
}

/// A clone is a complete snapshot.
#[derive(Clone)]
pub struct Scheduler<T = f64> {
    entries: Vec<Entry<T>>,
    row: Vec<T>,
    step: Time,
    now: Time,
}

impl<T: Copy> Scheduler<T> {
    /// `row` holds each signal's first value, which one that no block writes keeps.
    pub fn new(
        table: &SignalTable,
        row: Vec<T>,
        blocks: Vec<Box<dyn Block<T>>>,
        step: Time,
    ) -> Result<Self, Diagnostic> {
        let order = order(table, &blocks)?;
        let mut blocks: Vec<_> = blocks.into_iter().map(Some).collect();
        let entry = |block: Box<dyn Block<T>>| {
            let schedule = block.schedule();
            Entry { block, schedule, due: Some(if let Schedule::At(time) = schedule { time } else { Time::ZERO }) }
        };
        let entries = order.into_iter().filter_map(|index| blocks[index].take()).map(entry).collect();
        Ok(Self { entries, row, step, now: Time::ZERO })
    }

    pub fn now(&self) -> Time {
        self.now
    }

    pub fn row(&self) -> &[T] {
        &self.row
    }

    /// Evaluates time zero.
    pub fn start(&mut self) -> Result<(), Stop> {
        self.evaluate()
    }

    pub fn tick(&mut self) -> Result<(), Stop> {
        self.now = self.now + self.step;
        self.entries.iter_mut().try_for_each(|entry| entry.block.advance(self.now))?;
        self.evaluate()
    }

    fn evaluate(&mut self) -> Result<(), Stop> {
        let now = self.now;
        self.entries.iter_mut().for_each(|entry| entry.block.publish(&mut self.row));
        for entry in self.entries.iter_mut().filter(|entry| entry.due.is_some_and(|due| due <= now)) {
            entry.due = match entry.schedule {
                Schedule::Continuous => Some(now),
                Schedule::Periodic(period) => Some((now + Time(1)).rounded_up_to(period)),
                Schedule::At(_) => None,
            };
            entry.block.update(now, &mut self.row)?;
        }
        Ok(())
    }

    /// The block that writes `signal`, if any does.
    pub fn writer_of(&self, signal: Signal) -> Option<&str> {
        let writes = |ports: Ports| ports.outputs.contains(&signal) || ports.state_outputs.contains(&signal);
        self.entries.iter().map(|entry| &entry.block).find(|block| writes(block.ports())).map(|block| block.name())
    }

    /// Sets a signal that no block writes. It counts from now on.
    pub fn write(&mut self, signal: Signal, values: &[T]) -> Result<(), Stop> {
        signal.write(&mut self.row, values);
        let mut continuous = self.entries.iter_mut().filter(|entry| entry.schedule == Schedule::Continuous);
        continuous.try_for_each(|entry| entry.block.update(self.now, &mut self.row))
    }
}

/// The blocks' numbers, each after those whose outputs it reads, and otherwise as they were given.
fn order<T>(table: &SignalTable, blocks: &[Box<dyn Block<T>>]) -> Result<Vec<usize>, Diagnostic> {
    let ports: Vec<Ports> = blocks.iter().map(|block| block.ports()).collect();
    let mut writers = HashMap::new();
    for (block, ports) in ports.iter().enumerate() {
        let written = ports
            .outputs
            .iter()
            .map(|signal| (signal, true))
            .chain(ports.state_outputs.iter().map(|signal| (signal, false)));
        for (signal, is_direct) in written {
            if let Some((other, _)) = writers.insert(*signal, (block, is_direct)) {
                let (path, first, second) = (table.path_at(signal.start), blocks[other].name(), blocks[block].name());
                return Err(Diagnostic::error(format!("both `{first}` and `{second}` write `{path}`")));
            }
        }
    }
    let (mut order, mut is_placed) = (Vec::new(), vec![false; blocks.len()]);
    // The first input of a block that waits for a writer, with that writer.
    let awaited = |block: usize, is_placed: &[bool]| {
        ports[block].inputs.iter().find_map(|signal| match writers.get(signal) {
            Some(&(writer, true)) if !is_placed[writer] => Some((*signal, writer)),
            _ => None,
        })
    };
    while let Some(first) = is_placed.iter().position(|placed| !placed) {
        // Walking upstream ends at a block that is ready, or comes round to one already seen.
        let mut trail: Vec<(usize, Signal)> = Vec::new();
        let mut block = first;
        while let Some((signal, writer)) = awaited(block, &is_placed) {
            trail.push((block, signal));
            if let Some(start) = trail.iter().position(|&(seen, _)| seen == writer) {
                let hop = |&(block, signal): &(usize, Signal)| {
                    format!("`{}` reads `{}`", blocks[block].name(), table.path_at(signal.start))
                };
                let hops: Vec<String> = trail[start..].iter().map(hop).collect();
                let fault =
                    Diagnostic::error(format!("these blocks wait for each other within one tick: {}", hops.join(", ")));
                return Err(fault.remedy("put a delay into the loop"));
            }
            block = writer;
        }
        is_placed[block] = true;
        order.push(block);
    }
    Ok(order)
}

#[cfg(test)]
mod tests {
    use robsim_base::units::Kind;

    use super::*;
    use crate::Shape;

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
                .ends_with("`x` reads `a`, `y` reads `b`")
        );
        assert_eq!(
            wire(&[("x", 0, 1, always), ("y", 2, 1, always)]).err().unwrap().cause,
            "both `x` and `y` write `b`"
        );
    }
}
