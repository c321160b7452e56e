//! What one expansion has spent. Each runs on a thread of its own, so the counts are the thread's.

use std::cell::Cell;

use robsim_base::limits;

use super::fault::{Fault, Outcome};

thread_local! {
    static STEPS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<usize> = const { Cell::new(0) };
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

const REMEDY: &str = "look for a macro or an expression that repeats far more often than was meant";

pub(super) fn work(steps: usize) -> Outcome<()> {
    STEPS.set(STEPS.get().saturating_add(steps));
    if STEPS.get() > limits::XACRO_STEPS {
        let cause = format!("expanding this takes more than the limit of {} steps", limits::XACRO_STEPS);
        return Err(Fault::limit(cause).remedy(REMEDY));
    }
    Ok(())
}

/// Pays for one pass over a text.
pub(super) fn scan(bytes: usize) -> Outcome<()> {
    work(bytes / 16)
}

/// Pays for memory before it is taken. Nothing is paid back, so this bounds time as well.
pub(super) fn allocate(bytes: usize) -> Outcome<()> {
    BYTES.set(BYTES.get().saturating_add(bytes));
    if BYTES.get() > limits::XACRO_BYTES {
        let cause = format!("expanding this makes more than the limit of {} MiB of data", limits::XACRO_BYTES >> 20);
        return Err(Fault::limit(cause).remedy(REMEDY));
    }
    Ok(())
}

/// One level of recursion, until it is dropped.
pub(super) struct Level(());

pub(super) fn descend() -> Outcome<Level> {
    work(1)?;
    if DEPTH.get() >= limits::XACRO_DEPTH {
        let cause = format!("macros and expressions nest deeper here than the limit of {}", limits::XACRO_DEPTH);
        return Err(Fault::limit(cause).remedy("a macro that calls itself needs an <xacro:if> that ends it"));
    }
    DEPTH.set(DEPTH.get() + 1);
    Ok(Level(()))
}

impl Drop for Level {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}
