//! Commands that a task posts to blocks which work on their own, such as the nodes of a vehicle's autonomy.

use robsim_sim::Signal;

#[derive(Clone, Debug)]
pub struct Letter {
    /// Of whom it goes to.
    pub address: String,
    /// It takes the letter's number, and then its `contents` or, to call it off, zeros.
    pub mailbox: Signal,
    pub contents: Vec<f64>,
    /// The number of the last letter that has been dealt with, and 0 if that went well.
    pub answer: Signal,
    /// What the answers from 1 on say of it.
    pub reasons: &'static [&'static str],
}

/// Which letters are under way.
#[derive(Clone, Default)]
pub(super) struct Post {
    count: usize,
    /// Each entry of the task's letters, with its number.
    open: Vec<(usize, f64)>,
    /// Likewise, yet to be written, with whether it is called off.
    due: Vec<(usize, f64, bool)>,
}

impl Post {
    pub fn send(&mut self, entry: usize) {
        self.count += 1;
        self.open.push((entry, self.count as f64));
        self.due.push((entry, self.count as f64, false));
    }

    /// `None` until all have answered.
    pub fn answer(&self, entry: usize, letters: &[Vec<Letter>], row: &[f64]) -> Option<Result<(), String>> {
        let (number, letters) = (self.open.iter().find(|own| own.0 == entry)?.1, &letters[entry]);
        let failure = |own: &Letter| {
            if row[own.answer.start] > number {
                return Some(format!("`{}` was given another command", own.address));
            }
            let reason = own.reasons.get((row[own.answer.start + 1] as usize).checked_sub(1)?)?;
            Some(format!("`{}` {reason}", own.address))
        };
        let is_answered = letters.iter().all(|own| row[own.answer.start] >= number);
        is_answered.then(|| letters.iter().find_map(failure).map_or(Ok(()), Err))
    }

    /// What has not been answered is called off.
    pub fn close(&mut self, entry: usize, letters: &[Vec<Letter>], row: &[f64]) {
        if self.answer(entry, letters, row).is_none() {
            self.count += 1;
            self.due.push((entry, self.count as f64, true));
        }
        self.open.retain(|own| own.0 != entry);
    }

    pub fn deliver(&mut self, letters: &[Vec<Letter>], row: &mut [f64]) {
        for (entry, number, is_off) in self.due.drain(..) {
            for Letter { mailbox, contents, .. } in &letters[entry] {
                row[mailbox.range()].fill(0.0);
                row[mailbox.start] = number;
                row[mailbox.range()][1..].iter_mut().zip(contents).filter(|_| !is_off).for_each(|own| *own.0 = *own.1);
            }
        }
    }
}
