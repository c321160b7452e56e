//! Who writes and reads each stretch of the row, and the order of blocks that follows from it.

use robsim_base::Diagnostic;

use crate::{Block, Ports, Schedule, Signal, SignalTable};

/// Stretches of the row that do not overlap, in order, each with a mark.
struct Stretches<M>(Vec<(Signal, M)>);

impl<M> Default for Stretches<M> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<M> Stretches<M> {
    fn meeting(&self, signal: Signal) -> impl Iterator<Item = &(Signal, M)> {
        let first = self.0.partition_point(|own| own.0.range().end <= signal.start);
        self.0[first..].iter().take_while(move |own| own.0.start < signal.range().end)
    }
}

impl Stretches<()> {
    fn union(signals: impl Iterator<Item = Signal>) -> Self {
        let (mut all, mut joined): (Vec<Signal>, Vec<(Signal, ())>) = (signals.collect(), Vec::new());
        all.sort_unstable_by_key(|own| own.start);
        for own in all {
            match joined.last_mut() {
                Some((last, ())) if own.start <= last.range().end => {
                    last.width = last.width.max(own.range().end - last.start)
                }
                _ => joined.push((own, ())),
            }
        }
        Self(joined)
    }
}

/// Blocks are numbered in the order in which they run.
#[derive(Default)]
pub(crate) struct Wires {
    /// Each with its block, and whether that writes it in its update.
    written: Stretches<(usize, bool)>,
    read_continuously: Stretches<()>,
    /// For each block: whether any block reads its reports.
    pub are_read: Vec<bool>,
}

impl Wires {
    /// With the blocks' numbers, each after those whose outputs it reads, and otherwise as they were given.
    pub fn of<T: 'static>(table: &SignalTable, blocks: &[&dyn Block<T>]) -> Result<(Vec<usize>, Self), Diagnostic> {
        let ports: Vec<Ports> = blocks.iter().map(|block| block.ports()).collect();
        let mut written = writers(table, blocks, &ports)?;
        let (order, mut ranks) = (order(table, blocks, &ports, &written)?, vec![0; blocks.len()]);
        order.iter().enumerate().for_each(|(rank, &block)| ranks[block] = rank);
        written.0.iter_mut().for_each(|(_, (block, _))| *block = ranks[*block]);

        let reads = |block: usize| ports[block].inputs.iter().chain(&ports[block].glances).copied();
        let read = Stretches::union((0..blocks.len()).flat_map(reads));
        let is_read = |&block: &usize| ports[block].reports.iter().any(|&own| read.meeting(own).next().is_some());
        let continuous = (0..blocks.len()).filter(|&own| blocks[own].schedule() == Schedule::Continuous);
        let (read_continuously, are_read) =
            (Stretches::union(continuous.flat_map(reads)), order.iter().map(is_read).collect());
        Ok((order, Self { written, read_continuously, are_read }))
    }

    /// The first block that writes any of `signal`, and whether it does so in its update.
    pub fn source(&self, signal: Signal) -> Option<(usize, bool)> {
        self.written.meeting(signal).map(|own| own.1).min_by_key(|&(block, is_direct)| (block, !is_direct))
    }

    pub fn is_read_continuously(&self, signal: Signal) -> bool {
        self.read_continuously.meeting(signal).next().is_some()
    }
}

fn writers<T: 'static>(
    table: &SignalTable,
    blocks: &[&dyn Block<T>],
    ports: &[Ports],
) -> Result<Stretches<(usize, bool)>, Diagnostic> {
    let mut all = Vec::new();
    for (block, ports) in ports.iter().enumerate() {
        all.extend(ports.outputs.iter().map(|&own| (own, (block, true))));
        all.extend(ports.state_outputs.iter().map(|&own| (own, (block, false))));
    }
    all.retain(|own| own.0.width > 0);
    all.sort_by_key(|own| own.0.start);
    let Some([(_, (first, _)), (shared, (second, _))]) = all.array_windows().find(|[a, b]| b.0.start < a.0.range().end)
    else {
        return Ok(Stretches(all));
    };
    let [first, second] = [first.min(second), first.max(second)].map(|&own| blocks[own].name());
    Err(Diagnostic::error(format!("both {first} and {second} write `{}`", table.path_at(shared.start))))
}

fn order<T: 'static>(
    table: &SignalTable,
    blocks: &[&dyn Block<T>],
    ports: &[Ports],
    written: &Stretches<(usize, bool)>,
) -> Result<Vec<usize>, Diagnostic> {
    // For each block: the places of its inputs that another writes in its update, with that one. The next is the last.
    let sources = |own: &Ports| -> Vec<(usize, usize)> {
        let each = own.inputs.iter().flat_map(|&input| written.meeting(input).map(move |own| (input, own)));
        let mut all: Vec<_> =
            each.filter(|own| own.1.1.1).map(|(input, own)| (input.start.max(own.0.start), own.1.0)).collect();
        all.reverse();
        all
    };
    let mut awaited: Vec<_> = ports.iter().map(sources).collect();
    let (mut order, mut is_placed) = (Vec::new(), vec![false; blocks.len()]);
    for first in 0..blocks.len() {
        // Walking upstream ends at a block that is ready, or comes round to one already seen.
        let (mut trail, mut block): (Vec<(usize, usize)>, _) = (Vec::new(), first);
        while !is_placed[first] {
            while awaited[block].pop_if(|own| is_placed[own.1]).is_some() {}
            let Some(&(signal, writer)) = awaited[block].last() else {
                is_placed[block] = true;
                order.push(block);
                block = trail.pop().map_or(first, |own| own.0);
                continue;
            };
            trail.push((block, signal));
            if let Some(start) = trail.iter().position(|&(seen, _)| seen == writer) {
                let hop = |&(block, signal): &(usize, usize)| {
                    format!("{} reads `{}`", blocks[block].name(), table.path_at(signal))
                };
                let hops: Vec<String> = trail[start..].iter().map(hop).collect();
                let fault = Diagnostic::error(format!(
                    "an algebraic loop, in which these wait for each other within one step: {}",
                    hops.join(", ")
                ));
                return Err(fault.remedy("give a sensor or a block in it a `delay` of one step or more"));
            }
            block = writer;
        }
    }
    Ok(order)
}
