//! Output, messages and progress. A closed pipe is the reader's choice, and no error.

use std::fmt::Display;
use std::io::{IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use robsim::Message;
use robsim::internal::printable;

use crate::Status;

pub fn print(result: impl Display) {
    _ = writeln!(stdout().lock(), "{result}");
}

pub fn remark(text: impl Display) {
    _ = writeln!(stderr().lock(), "{text}");
}

/// For arguments that make no sense together.
pub fn refuse(cause: impl Display) -> Status {
    remark(format_args!("error: {cause}"));
    Status::BadInput
}

pub fn show(messages: &[Message]) {
    let color = stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    messages.iter().for_each(|message| remark(format_args!("{}\n", message.render(color))));
}

/// Shows nothing for short work. After that: a bar on a terminal, and elsewhere a line now and then.
pub struct Progress {
    verb: &'static str,
    start: Instant,
    bar: ProgressBar,
    next_line_ms: AtomicU64,
}

impl Progress {
    const QUIET: Duration = Duration::from_millis(500);
    const STEPS: u64 = 1000;

    pub fn new(verb: &'static str) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:40}] {percent:>3} %, {eta} left")
            .unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::new(Self::STEPS).with_style(style.progress_chars("=> ")).with_message(verb);
        Self { verb, start: Instant::now(), bar, next_line_ms: AtomicU64::new(1000) }
    }

    pub fn show(&self, fraction: f64) {
        let elapsed = self.start.elapsed();
        let now_ms = elapsed.as_millis() as u64;
        // The lines come ever more rarely, up to a minute apart, so that a log stays short.
        let postpone = |due: u64| (now_ms >= due).then(|| now_ms + now_ms.min(60_000));
        if !self.bar.is_hidden() {
            if elapsed > Self::QUIET {
                self.bar.set_position((fraction * Self::STEPS as f64) as u64);
            }
        } else if self.next_line_ms.fetch_update(Ordering::Relaxed, Ordering::Relaxed, postpone).is_ok() {
            let left = Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - fraction) / fraction);
            let left = left.map(|own| format!(", about {} left", HumanDuration(own))).unwrap_or_default();
            remark(format_args!("{}: {:.0} % after {} s{left}", self.verb, 100.0 * fraction, elapsed.as_secs()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// For work whose end cannot be foreseen: a line now and then, ever more rarely.
pub struct Waiting {
    verb: &'static str,
    start: Instant,
    next_line_s: AtomicU64,
}

impl Waiting {
    pub fn new(verb: &'static str) -> Self {
        Self { verb, start: Instant::now(), next_line_s: AtomicU64::new(2) }
    }

    pub fn show(&self) {
        let now = self.start.elapsed().as_secs();
        let postpone = |due: u64| (now >= due).then(|| now + now.min(60));
        if self.next_line_s.fetch_update(Ordering::Relaxed, Ordering::Relaxed, postpone).is_ok() {
            remark(format_args!("{}: still at work after {now} s", self.verb));
        }
    }
}

/// Says what is being waited for, once that has taken a second.
#[derive(Default)]
pub struct Vigil(Mutex<Option<Wait>>);

struct Wait {
    what: String,
    since: Instant,
    last: Instant,
    is_told: bool,
}

impl Vigil {
    /// It never calls the wait off.
    pub fn show(&self, what: &str) -> bool {
        const SECOND: Duration = Duration::from_secs(1);
        let (mut wait, now) = (self.0.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let same = wait.take().filter(|own| own.what == what && now - own.last < 3 * SECOND);
        let own =
            wait.insert(same.unwrap_or_else(|| Wait { what: what.into(), since: now, last: now, is_told: false }));
        own.last = now;
        if now - own.since > SECOND && !std::mem::replace(&mut own.is_told, true) {
            remark(format_args!("Waiting for {}", printable(what)));
        }
        true
    }
}
