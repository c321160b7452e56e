//! A federate that knows objects by their names: it joins, starts together with the others, keeps time, and leaves.

mod joining;
mod models;
mod objects;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use robsim_base::Source;

use crate::Server;
use crate::connection::{Connection, Failure, Patience};
use crate::fom::Fom;
use crate::protocol::{Call, Callback, Handle, resign};
pub use models::Model;
pub use objects::{Claim, Node, Object};

#[derive(Clone, Debug)]
pub struct Terms {
    /// `HOST:PORT`. If nobody answers at one of loopback, the federate starts an RTI there.
    pub address: String,
    /// An observer needs none if the RTI has just one.
    pub federation: Option<String>,
    pub name: String,
    /// Beside [`MODULE`](crate::fom::MODULE), which `fom` has too.
    pub modules: Vec<Source>,
    pub fom: Arc<Fom>,
    /// `None` for an observer, which holds nobody up and is told everything at once.
    pub lookahead: Option<f64>,
    /// The federates that it waits for, and the synchronisation points at which all then start.
    pub others: Vec<String>,
    pub points: Vec<String>,
    /// How long it waits for anything but a grant of time.
    pub patience: Duration,
    pub model: Model,
}

impl Terms {
    pub const POINTS: [&str; 2] = ["ReadyToPopulate", "ReadyToRun"];
}

/// The RTI's handles of a class and of its attributes.
struct Class {
    handle: Handle,
    attributes: BTreeMap<usize, Handle>,
    published: BTreeSet<usize>,
}

pub struct Federate {
    terms: Terms,
    link: Connection,
    /// Of all but the root, by their places in the FOM.
    classes: BTreeMap<usize, Class>,
    objects: BTreeMap<String, Object>,
    names: BTreeMap<Handle, String>,
    claims: BTreeMap<String, Claim>,
    /// Callbacks that a wait may be for.
    notices: Vec<Callback>,
    time: f64,
    requested: Option<f64>,
    has_started: bool,
    /// Whether it takes what its through nodes can have, which waits until all outputs have found their owners.
    takes_unowned: bool,
    is_joined: bool,
    /// Of each federate that has been there.
    models: BTreeMap<String, Model>,
    /// Since the start: what has changed hands, and who has come and gone. Each has the time that it was first seen at.
    pub events: Vec<(f64, String)>,
    host: Option<Server>,
}

impl Federate {
    pub fn terms(&self) -> &Terms {
        &self.terms
    }

    /// The last that was granted. An observer's is that of the latest update.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Serves the callbacks that have come, or that come within a moment.
    pub fn attend(&mut self) -> Result<(), Failure> {
        if self.link.callbacks.is_empty() {
            self.link.listen()?;
        }
        while let Some(callback) = self.link.callbacks.pop_front() {
            self.hear(callback);
        }
        Ok(())
    }

    /// Serves the callbacks until all that the RTI had sent by now have come.
    pub fn catch_up(&mut self, patience: Patience) -> Result<(), Failure> {
        self.link.call(&Call::QueryTime {}, patience)?;
        if !self.link.callbacks.is_empty() {
            self.attend()?;
        }
        self.link.flush()
    }

    fn hear(&mut self, callback: Callback) {
        match callback {
            Callback::PointAnnounced { label, .. } if self.has_started || !self.terms.points.contains(&label) => {
                self.link.post(&Call::AchievePoint { label, has_succeeded: 1 });
            }
            Callback::Synchronised { label, .. } if self.has_started || !self.terms.points.contains(&label) => {}
            Callback::Grant { time } => (self.time, self.requested) = (time.as_time().unwrap_or(self.time), None),
            Callback::RegulationEnabled { ref time } | Callback::ConstrainedEnabled { ref time } => {
                self.time = time.as_time().unwrap_or(self.time);
                self.notices.push(callback);
            }
            Callback::PointAnnounced { .. }
            | Callback::Synchronised { .. }
            | Callback::NameReserved { .. }
            | Callback::NameRefused { .. } => self.notices.push(callback),
            other => self.hear_of_object(other),
        }
    }

    /// Serves callbacks for as long as `lack` names something, but no longer than the terms' patience.
    fn wait_for(
        &mut self,
        patience: Patience,
        mut lack: impl FnMut(&mut Self) -> Result<Option<String>, Failure>,
    ) -> Result<(), Failure> {
        let start = Instant::now();
        while let Some(what) = lack(self)? {
            endure((start, self.terms.patience), &what, patience)?;
            self.attend()?;
        }
        Ok(())
    }

    fn wait_for_notice(
        &mut self,
        what: &str,
        patience: Patience,
        is_it: impl Fn(&Callback) -> bool,
    ) -> Result<Option<Callback>, Failure> {
        self.wait_for(patience, |own| Ok((!own.notices.iter().any(&is_it)).then(|| what.into())))?;
        Ok(self.notices.extract_if(.., |own| is_it(own)).next())
    }

    /// Waits for the others and for its outputs, and sends the first values. One who comes late waits for nobody.
    pub fn start(&mut self, patience: Patience) -> Result<(), Failure> {
        let is_late = self.time > 0.0 || self.terms.lookahead.is_none();
        if is_late {
            self.terms.points.clear();
            std::mem::take(&mut self.notices).into_iter().for_each(|own| self.hear(own));
        }
        for name in self.terms.others.clone().into_iter().filter(|_| !is_late) {
            self.wait_for(patience, |own| {
                Ok((!own.has_member(&name, patience)?).then(|| format!("the federate `{name}`")))
            })?;
        }
        self.settle(patience)?;
        while self.terms.points.len() > 1 {
            self.synchronise(patience)?;
            // A point is also reached when one who could not get ready resigns.
            for name in self.terms.others.clone() {
                self.has_member(&name, patience)?
                    .then_some(())
                    .ok_or(Failure::Refused(format!("`{name}` has left before the start")))?;
            }
        }
        self.takes_unowned = true;
        self.objects.keys().cloned().collect::<Vec<_>>().iter().for_each(|own| self.pursue(own));
        self.settle(patience)?;
        self.send_values(None);
        if !self.terms.points.is_empty() {
            self.synchronise(patience)?;
        }
        self.has_started = true;
        // One who is late has to hear from the owners of all that it has found.
        self.catch_up(patience)
    }

    fn has_member(&mut self, name: &str, patience: Patience) -> Result<bool, Failure> {
        match self.link.call(&Call::GetFederate { name: name.into() }, patience) {
            Err(failure) if failure.is("NameNotFound") => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// At the first of its points that is left.
    fn synchronise(&mut self, patience: Patience) -> Result<(), Failure> {
        let label = self.terms.points[0].clone();
        let what = format!("all federates to achieve the synchronisation point `{label}`");
        self.link.post(&Call::RegisterPoint { label: label.clone(), tag: Vec::new() });
        self.wait_for_notice(
            &what,
            patience,
            |own| matches!(own, Callback::PointAnnounced { label: own, .. } if *own == label),
        )?;
        self.link.post(&Call::AchievePoint { label: label.clone(), has_succeeded: 1 });
        self.wait_for_notice(
            &what,
            patience,
            |own| matches!(own, Callback::Synchronised { label: own, .. } if *own == label),
        )?;
        self.terms.points.remove(0);
        // Another may have registered it anew since.
        std::mem::take(&mut self.notices).into_iter().for_each(|own| self.hear(own));
        Ok(())
    }

    /// Sends the values that have changed, stamped with its time and its lookahead, and asks to go on to `time`.
    pub fn request(&mut self, time: f64) -> Result<(), Failure> {
        self.send_values(self.terms.lookahead.map(|own| self.time + own));
        self.link.post(&Call::RequestAdvance { time: Handle::of_time(time) });
        self.requested = Some(time);
        self.link.flush()
    }

    /// Until the time that it has asked for is granted, which may take any time.
    pub fn await_grant(&mut self, patience: Patience) -> Result<(), Failure> {
        while self.requested.is_some() {
            self.attend()?;
            if self.requested.is_some() && !patience(None) {
                return Err(Failure::Cancelled);
            }
        }
        self.wait_for(patience, |own| {
            Ok(own.objects.values().any(|own| !own.offers.is_empty()).then(|| "attributes that are on offer".into()))
        })
    }

    /// Leaves once all others have come as far, while none can be `twice_margin` further. So where they first miss
    /// it does not depend on who is quicker. The lookaheads must be less than half of that.
    pub fn finish(&mut self, twice_margin: f64, patience: Patience) -> Result<(), Failure> {
        if self.terms.lookahead.is_some() && self.is_joined {
            self.await_grant(patience)?;
            let events = self.events.len();
            self.request(self.time + 0.5 * twice_margin).and_then(|()| self.await_grant(patience))?;
            // Of those who leave together, it is chance who sees whom go.
            self.events.truncate(events);
        }
        self.leave(patience)
    }

    /// Deletes the objects that it may, lets go of all else, and destroys the federation if it is the last.
    pub fn leave(&mut self, patience: Patience) -> Result<(), Failure> {
        if !std::mem::take(&mut self.is_joined) {
            return Ok(());
        }
        self.link.call(&Call::Resign { action: resign::CANCEL_DELETE_DIVEST }, patience)?;
        let federation = self.terms.federation.clone().unwrap_or_default();
        // All but the last are refused, and the RTI may be gone with the one that had started it.
        _ = self.link.call(&Call::Destroy { federation }, patience);
        _ = self.link.close(patience);
        Ok(())
    }

    /// If it has started the RTI, that goes on serving until the others are done.
    pub fn outlast_others(&mut self, patience: Patience) {
        const PARTING: Duration = Duration::from_secs(1);
        let (Some(server), mut used) = (self.host.take(), Instant::now()) else { return };
        while server.has_connections()
            && used.elapsed() < PARTING
            && patience(Some("the others to leave the RTI that runs here"))
        {
            used = if server.is_in_use() { Instant::now() } else { used };
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Federate {
    fn drop(&mut self) {
        let start = Instant::now();
        _ = self.leave(&|_| start.elapsed() < Duration::from_secs(2));
    }
}

/// Fails once a wait for `what` since `start` has been cancelled, or has lasted `longest`.
pub fn endure((start, longest): (Instant, Duration), what: &str, patience: Patience) -> Result<(), Failure> {
    if start.elapsed() > longest {
        return Err(Failure::Refused(format!("it has waited {} s in vain for {what}", longest.as_secs_f64())));
    }
    patience(Some(what)).then_some(()).ok_or(Failure::Cancelled)
}
