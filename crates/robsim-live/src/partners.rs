//! A run's federation and its bus. They are served on a thread of their own, and what they bring is an input like any other.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use robsim_base::Diagnostic;
use robsim_federation::{Halt, Links, Role, Write};
use robsim_net::usarsim::Wake;
use robsim_scenario::Simulation;
use robsim_scenario::links::FederationRecord;
use robsim_sim::Time;

pub(crate) struct Partners {
    links: Arc<Mutex<Links>>,
    /// `None` once it has left.
    requests: Option<Sender<(Time, Vec<f64>)>>,
    answers: Receiver<Result<Vec<Write>, Halt>>,
    /// Whether an exchange is under way. The links are locked for that long.
    pub is_busy: bool,
    pub record: Option<FederationRecord>,
    is_called_off: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Partners {
    pub fn open(simulation: &mut Simulation, wake: Wake) -> Result<Option<Self>, Diagnostic> {
        let Some(links) = Links::open(simulation, Role::Live)? else { return Ok(None) };
        let ((requests, asked), (answer, answers)) = (mpsc::channel::<(Time, Vec<f64>)>(), mpsc::channel());
        let (links, is_called_off) = (Arc::new(Mutex::new(links)), Arc::<AtomicBool>::default());
        let (shared, flag) = (links.clone(), is_called_off.clone());
        let thread = thread::Builder::new().spawn(move || {
            let (lock, patience) =
                (|| shared.lock().unwrap_or_else(PoisonError::into_inner), |_: Option<&str>| !flag.load(Relaxed));
            for (now, row) in asked {
                let outcome = lock().exchange(now, &row, &patience);
                _ = answer.send(outcome);
                wake();
            }
            lock().finish(&patience);
            lock().linger(&patience);
        });
        let thread = Some(thread.map_err(|why| Diagnostic::error(format!("cannot start a thread: {why}")))?);
        let mut own =
            Self { links, requests: Some(requests), answers, is_busy: false, record: None, is_called_off, thread };
        own.report(simulation);
        Ok(Some(own))
    }

    /// Follows each step.
    pub fn report(&mut self, simulation: &Simulation) {
        if let Some(requests) =
            self.requests.as_ref().filter(|_| self.links.try_lock().is_ok_and(|own| own.is_due(simulation.now())))
        {
            self.is_busy = requests.send((simulation.now(), simulation.row().into())).is_ok();
        }
    }

    /// What has come of an exchange, if that is over.
    pub fn answer(&mut self) -> Option<Result<Vec<Write>, Halt>> {
        let answer = self.answers.try_recv().ok()?;
        self.record = self.links.try_lock().ok().and_then(|own| own.record()).or(self.record.take());
        self.is_busy = false;
        Some(answer)
    }

    pub fn leave(&mut self) {
        self.requests = None;
    }
}

impl Drop for Partners {
    fn drop(&mut self) {
        /// For those who end with it to come as far.
        const COURTESY: std::time::Duration = std::time::Duration::from_secs(2);
        let (start, has_left) = (std::time::Instant::now(), self.requests.take().is_none());
        while has_left && start.elapsed() < COURTESY && self.thread.as_ref().is_some_and(|own| !own.is_finished()) {
            thread::sleep(COURTESY / 200);
        }
        self.is_called_off.store(true, Relaxed);
        self.thread.take().map(JoinHandle::join);
    }
}
