//! Loads a scenario again whenever one of its files changes.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};

use robsim_base::Source;
use robsim_scenario::Scenario;

use crate::Server;
use crate::protocol::Event;

/// It watches for as long as it lives.
pub struct Watcher {
    _alive: mpsc::Sender<()>,
}

fn stamps(files: &[PathBuf]) -> Vec<Option<(SystemTime, u64)>> {
    files.iter().map(|own| own.metadata().and_then(|own| Ok((own.modified()?, own.len()))).ok()).collect()
}

impl Watcher {
    const PERIOD: Duration = Duration::from_millis(150);

    /// `files` are those that `load` read the first time.
    pub fn start(
        server: &Server,
        mut files: Vec<PathBuf>,
        load: impl Fn() -> Result<Arc<Scenario>, String> + Send + 'static,
    ) -> Self {
        let ((alive, ended), events, mut loaded) = (mpsc::channel(), server.events(), stamps(&files));
        std::thread::spawn(move || {
            let mut last = loaded.clone();
            while ended.recv_timeout(Self::PERIOD) == Err(RecvTimeoutError::Timeout) {
                // An editor may take a moment to write a file.
                if std::mem::replace(&mut last, stamps(&files)) != last || last == loaded {
                    continue;
                }
                let (result, read) = Source::files_read_by(&load);
                let new: Vec<PathBuf> = read.into_iter().filter(|own| !files.contains(own)).collect();
                last.extend(stamps(&new));
                files.extend(new);
                loaded.clone_from(&last);
                _ = events.send(Event::Edited(result));
            }
        });
        Self { _alive: alive }
    }
}
