//! A signal that another program writes.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::time::Duration;

use robsim_base::display::count;
use robsim_base::limits;
use robsim_scenario::links::Subscription;
use robsim_sim::Time;
use zenoh::Wait;

use super::session::{Session, cause};
use crate::links::{Write, spread};

#[derive(Default)]
struct Mailbox {
    /// Each with its time.
    values: VecDeque<(f64, Write)>,
    fault: Option<String>,
    was_used: bool,
}

pub(super) struct Input {
    pub key: String,
    is_awaited: bool,
    is_queued: bool,
    mailbox: Arc<(Mutex<Mailbox>, Condvar)>,
}

impl Mailbox {
    fn add(&mut self, terms: &Subscription, bytes: &[u8]) -> Result<(), String> {
        let (words, rest) = bytes.as_chunks();
        let numbers: Vec<f64> = words.iter().map(|&own| f64::from_le_bytes(own)).collect();
        let wanted = 1 + terms.signal.width;
        if numbers.len() != wanted || !rest.is_empty() {
            let values = count(terms.signal.width, "value");
            return Err(format!(
                "{} bytes, and it takes {}: the time and {values}, as little-endian doubles",
                bytes.len(),
                8 * wanted
            ));
        }
        let write = spread(&[terms.signal], &numbers[1..])
            .and_then(|mut own| own.pop())
            .ok_or("a value that is not finite, or is too large")?;
        self.values.drain(..if terms.is_queued { 0 } else { self.values.len() });
        (self.values.len() < limits::SIGNAL_QUEUE)
            .then_some(())
            .ok_or(format!("more than the {} values that a queue holds", limits::SIGNAL_QUEUE))?;
        self.values.push_back((numbers[0], write));
        self.was_used = true;
        Ok(())
    }
}

impl Input {
    pub fn open(session: &Session, terms: &Subscription) -> Result<Self, String> {
        let own = Self {
            key: session.key("inputs", &terms.path),
            is_awaited: terms.is_awaited,
            is_queued: terms.is_queued,
            mailbox: Arc::default(),
        };
        let (shared, terms) = (own.mailbox.clone(), terms.clone());
        let subscriber = session.inner.declare_subscriber(own.key.clone()).callback(move |sample| {
            let mut mailbox = shared.0.lock().unwrap_or_else(PoisonError::into_inner);
            let fault = mailbox.add(&terms, &sample.payload().to_bytes()).err();
            mailbox.fault = mailbox.fault.take().or(fault);
            shared.1.notify_one();
        });
        subscriber.background().wait().map_err(cause).map(|()| own)
    }

    /// One that is awaited needs a value that is not from before `now`, and waits so long for it.
    pub fn is_ready(&self, now: Time, longest: Duration) -> bool {
        let lacks = |own: &mut Mailbox| {
            while own.values.pop_front_if(|own| self.is_awaited && Time::from_seconds(own.0) < now).is_some() {}
            self.is_awaited && own.values.is_empty() && own.fault.is_none()
        };
        let mailbox = self.mailbox.0.lock().unwrap_or_else(PoisonError::into_inner);
        !self
            .mailbox
            .1
            .wait_timeout_while(mailbox, longest, lacks)
            .unwrap_or_else(PoisonError::into_inner)
            .1
            .timed_out()
    }

    pub fn take(&self) -> Result<Option<Write>, String> {
        let mut own = self.mailbox.0.lock().unwrap_or_else(PoisonError::into_inner);
        match &own.fault {
            Some(fault) => Err(format!("the key `{}` has got {fault}", self.key)),
            None if self.is_queued => Ok(own.values.pop_front().map(|own| own.1)),
            None => Ok(own.values.front().map(|own| own.1.clone())),
        }
    }

    pub fn was_used(&self) -> bool {
        self.mailbox.0.lock().unwrap_or_else(PoisonError::into_inner).was_used
    }
}
