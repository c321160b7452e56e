//! The run's end of the way to another process, and the blocks that stand in for those which have moved there.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use robsim_scenario::links::BusTerms;
use robsim_sim::{Block, Ports, Schedule, Stop, Time};
use zenoh::Wait;
use zenoh::sample::SampleKind;

use super::session::{LOOK, Session, cause};
use super::wire::{self, Call, Changes, Phase, Reply};

pub(super) struct Relay {
    pub name: String,
    session: Session,
    key: String,
    is_there: Arc<AtomicBool>,
    /// How many replies may be out while the run goes on.
    slack: u64,
    patience: Duration,
    state: Mutex<State>,
}

struct State {
    /// The row as the process has it.
    known: Vec<f64>,
    /// The calls that have not yet been sent.
    calls: Vec<u8>,
    sent: u64,
    answered: u64,
    replies: Receiver<Vec<u8>>,
    /// What has come back, and is not yet in the row.
    changes: Changes,
    stop: Option<Stop>,
}

impl Relay {
    pub fn open(session: &Session, name: &str, terms: &BusTerms, row: &[f64]) -> Result<Arc<Self>, String> {
        /// In real time: a process that is further behind is waited for after all.
        const MOST_UNANSWERED: u64 = 1000;
        let ((sender, replies), is_there, key) =
            (mpsc::channel(), Arc::<AtomicBool>::default(), session.key("processes", name));
        let subscriber = session.inner.declare_subscriber(format!("{key}/replies"));
        subscriber
            .callback(move |own| _ = sender.send(own.payload().to_bytes().into_owned()))
            .background()
            .wait()
            .map_err(cause)?;
        let (flag, liveliness) = (is_there.clone(), session.inner.liveliness());
        let watcher = liveliness.declare_subscriber(key.clone()).history(true);
        watcher
            .callback(move |own| flag.store(own.kind() == SampleKind::Put, Relaxed))
            .background()
            .wait()
            .map_err(cause)?;
        let state = State {
            known: row.into(),
            calls: Vec::new(),
            sent: 0,
            answered: 0,
            replies,
            changes: Vec::new(),
            stop: None,
        };
        Ok(Arc::new(Self {
            name: name.into(),
            session: session.clone(),
            key: format!("{key}/calls"),
            is_there,
            slack: if terms.is_real_time { MOST_UNANSWERED } else { 0 },
            patience: terms.patience,
            state: state.into(),
        }))
    }

    pub fn is_there(&self) -> bool {
        self.is_there.load(Relaxed)
    }

    pub fn stand_in_for(self: &Arc<Self>, number: usize, block: &dyn Block) -> Box<dyn Block> {
        let name = format!("{}, in the process `{}`", block.name(), self.name);
        Box::new(Proxy { name, ports: block.ports(), schedule: block.schedule(), number, relay: self.clone() })
    }

    pub fn dismiss(&self) {
        _ = self.session.put(&self.key, Vec::new(), true);
    }

    /// Calls that write nothing wait for one that does, and go with it.
    fn call(&self, (block, phase, now): (usize, Phase, Time), row: &[f64], writes: bool) -> Result<(), Stop> {
        const MOST_BYTES: usize = 1 << 20;
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        if state.stop.is_none() {
            Call { block, phase, now, changes: wire::changes(row, &mut state.known) }.write(&mut state.calls);
            if writes || state.calls.len() > MOST_BYTES {
                let failure = self
                    .send(&mut state)
                    .err()
                    .map(|own| Stop::BrokeDown(format!("the process `{}` {own}", self.name)));
                state.stop = state.stop.take().or(failure);
            }
        }
        state.stop.clone().map_or(Ok(()), Err)
    }

    fn send(&self, state: &mut State) -> Result<(), String> {
        state.sent += 1;
        self.session.put(
            &self.key,
            [&state.sent.to_le_bytes()[..], &std::mem::take(&mut state.calls)].concat(),
            true,
        )?;
        let start = Instant::now();
        loop {
            let is_awaited = state.sent - state.answered > self.slack;
            match state.replies.recv_timeout(if is_awaited { LOOK } else { Duration::ZERO }) {
                Ok(bytes) => {
                    let reply = Reply::read(&bytes, state.known.len()).ok_or("has sent something that is no reply")?;
                    (reply.number == state.answered + 1 && reply.number <= state.sent)
                        .then_some(())
                        .ok_or("runs twice, or has started anew")?;
                    (state.answered, state.stop) = (reply.number, state.stop.take().or(reply.stop));
                    state.changes.extend(reply.changes);
                }
                Err(_) if !self.is_there() => return Err("is lost".into()),
                Err(_) if !is_awaited => return Ok(()),
                Err(_) if start.elapsed() > self.patience => {
                    return Err(format!("has not answered for {} s", self.patience.as_secs_f64()));
                }
                Err(_) => {}
            }
        }
    }

    fn collect(&self, row: &mut [f64]) {
        let state = &mut *self.state.lock().unwrap_or_else(PoisonError::into_inner);
        wire::apply(&std::mem::take(&mut state.changes), row, &mut state.known);
    }
}

#[derive(Clone)]
struct Proxy {
    name: String,
    ports: Ports,
    schedule: Schedule,
    number: usize,
    relay: Arc<Relay>,
}

impl Block for Proxy {
    fn name(&self) -> &str {
        &self.name
    }

    fn ports(&self) -> Ports {
        self.ports.clone()
    }

    fn schedule(&self) -> Schedule {
        self.schedule
    }

    fn advance(&mut self, now: Time, row: &[f64]) -> Result<(), Stop> {
        self.relay.call((self.number, Phase::Advance, now), row, false)
    }

    fn publish(&mut self, row: &mut [f64]) {
        // The next call says so again, if this one has failed.
        _ = self.relay.call((self.number, Phase::Publish, Time::ZERO), row, !self.ports.state_outputs.is_empty());
        self.relay.collect(row);
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        self.relay.call((self.number, Phase::Update, now), row, true).map(|()| self.relay.collect(row))
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
