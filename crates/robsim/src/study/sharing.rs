//! Shares cases out among threads, or among workers elsewhere.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use robsim_analysis::study::{Case, Record};
use robsim_base::parallel;

use super::journal::Journal;
use super::{Study, StudyOptions};
use crate::run::cancelled;
use crate::{Error, ErrorKind, Result};

/// Processes that run cases, here or elsewhere, each with a [`Worker`](super::Worker). An error is its cause in words.
pub trait Workers: Sync {
    /// Comes first, with what [`Worker::new`](super::Worker::new) takes.
    fn begin(&self, parcel: &[u8]) -> std::result::Result<(), String>;
    /// How many jobs they can do at once.
    fn width(&self) -> std::result::Result<usize, String>;
    /// Has one of them call [`Worker::run`](super::Worker::run).
    fn submit(&self, job: &str) -> std::result::Result<(), String>;
    /// What has come back since the last time. It waits for something, but not for more than a second.
    fn collect(&self) -> std::result::Result<Vec<String>, String>;
}

type Cases<'a> = &'a mut (dyn Iterator<Item = Case> + Send);

pub(super) struct Sharing<'a> {
    study: &'a Study,
    journal: &'a Journal,
    options: &'a StudyOptions<'a>,
    expected: usize,
    done: AtomicUsize,
    is_cancelled: AtomicBool,
    has_begun: AtomicBool,
}

impl<'a> Sharing<'a> {
    pub fn new(study: &'a Study, journal: &'a Journal, options: &'a StudyOptions<'a>, expected: usize) -> Self {
        let (done, is_cancelled, has_begun) = Default::default();
        Self { study, journal, options, expected, done, is_cancelled, has_begun }
    }

    /// How many cases it has run.
    pub fn finish(self) -> usize {
        self.done.into_inner()
    }

    fn goes_on(&self) -> bool {
        let fraction = (self.done.load(Relaxed) as f64 / self.expected.max(1) as f64).min(1.0);
        let is_cancelled = !self.options.run.goes_on(fraction);
        !(self.is_cancelled.fetch_or(is_cancelled, Relaxed) || is_cancelled)
    }

    fn keep(&self, records: &[Record]) -> Result<()> {
        self.done.fetch_add(records.len(), Relaxed);
        self.journal.add(records)
    }

    /// There are about `count` of the `cases`.
    pub fn run(&self, count: usize, cases: Cases) -> Result<()> {
        match self.options.workers {
            Some(workers) => self.send(count, cases, workers),
            None => self.run_here(count, cases),
        }?;
        if self.is_cancelled.load(Relaxed) { Err(cancelled()) } else { Ok(()) }
    }

    fn run_here(&self, count: usize, cases: Cases) -> Result<()> {
        let (study, threads) = (&self.study.inner, self.options.run.thread_count().min(parallel::cores()));
        let (size, cases, failure) =
            (study.batch_size().min(count.div_ceil(threads).next_multiple_of(4)), Mutex::new(cases), OnceLock::new());
        let work = |(): &mut (), _| {
            while failure.get().is_none() && self.goes_on() {
                let batch: Vec<Case> =
                    (&mut *cases.lock().unwrap_or_else(PoisonError::into_inner)).take(size).collect();
                if batch.is_empty() {
                    return;
                }
                _ = self.keep(&study.run(&batch, &|| self.goes_on())).map_err(|own| failure.set(own));
            }
        };
        parallel::for_each(threads, 0..threads, || (), work);
        failure.into_inner().map_or(Ok(()), Err)
    }

    /// Jobs grow until each takes about a second, and shrink again towards the end.
    fn send(&self, mut left: usize, cases: Cases, workers: &dyn Workers) -> Result<()> {
        const MOST_CASES: usize = 4096;
        let failed = |cause: String| Error::new(ErrorKind::Output, format!("the workers have failed: {cause}"));
        let (mut cases, least) = (cases.peekable(), self.study.inner.batch_size().min(8));
        if cases.peek().is_some() && !self.has_begun.swap(true, Relaxed) {
            workers.begin(&self.study.parcel.pack()?).map_err(failed)?;
        }
        let (mut pending, mut size, start, before) = (0, least, Instant::now(), self.done.load(Relaxed));
        while (pending > 0 || cases.peek().is_some()) && self.goes_on() {
            let width = workers.width().map_err(failed)?.max(1);
            while pending < 2 * width && cases.peek().is_some() {
                let job: Vec<Case> =
                    cases.by_ref().take(size.min(left / (2 * width)).max(1).next_multiple_of(least)).collect();
                workers.submit(&serde_json::json!(job).to_string()).map_err(failed)?;
                (pending, left) = (pending + 1, left.saturating_sub(job.len()));
            }
            for answer in workers.collect().map_err(failed)? {
                pending -= 1;
                self.keep(&serde_json::from_str::<Vec<Record>>(&answer).map_err(|why| failed(why.to_string()))?)?;
            }
            let each_second = (self.done.load(Relaxed) - before) as f64
                / start.elapsed().max(Duration::from_millis(100)).as_secs_f64();
            size = ((each_second / width as f64) as usize).clamp(least, MOST_CASES);
        }
        Ok(())
    }
}
