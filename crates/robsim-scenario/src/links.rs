//! What `[federation]` and `[zenoh]` ask for. `docs/federation.md` describes them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use robsim_base::Location;
use robsim_hla::Node;
use robsim_hla::fom::Content;
use robsim_mobility::{Piloting, Sightings};
use robsim_sim::{Channel, Signal, Time};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default)]
pub struct LinkTerms {
    pub federation: Option<FederationTerms>,
    pub bus: Option<BusTerms>,
    /// The signals that are written from outside, each with where that is asked for.
    pub(crate) fed: Vec<(Signal, Location)>,
    /// What some signals hold before anything has come.
    pub(crate) first_values: Vec<(Signal, f64)>,
    pub(crate) pilots: Vec<Arc<Piloting>>,
}

impl LinkTerms {
    pub fn is_empty(&self) -> bool {
        self.federation.is_none() && self.bus.is_none()
    }
}

#[derive(Clone, Debug)]
pub struct FederationTerms {
    pub terms: robsim_hla::Terms,
    pub is_rti_stated: bool,
    pub period: Time,
    pub is_real_time: bool,
    pub time: Signal,
    pub objects: Vec<Shared>,
    pub queries: Vec<Query>,
    /// Where a viewer finds the others' vehicles, and their obstacles: position, roll, pitch and yaw, and three radii.
    pub shown: [Vec<Signal>; 2],
    pub ranges: Vec<Range>,
}

/// Within which the model is valid.
pub type Range = (Channel, [f64; 2]);

/// An object of the federation that the scenario has to do with.
#[derive(Clone, Debug)]
pub struct Shared {
    pub name: String,
    pub class: usize,
    /// Whether it is this federate's own, or never is. `None` registers it if nobody else has.
    pub is_own: Option<bool>,
    /// Whether it is one of the scenario's own vehicles or objects.
    pub is_drawn: bool,
    pub is_there: Signal,
    pub sent: Vec<Sent>,
    pub taken: Vec<Taken>,
}

#[derive(Clone, Debug)]
pub struct Sent {
    pub attribute: usize,
    pub node: Node,
    pub feed: Feed,
}

#[derive(Clone, Debug)]
pub enum Feed {
    /// End to end.
    Signals(Vec<Signal>),
    Constant(Content),
    /// The attribute of that name, of the vehicle with this number.
    Vehicle(usize),
}

#[derive(Clone, Debug)]
pub struct Taken {
    pub attribute: usize,
    pub signals: Vec<Signal>,
    /// Of a through node: the signal that says whether this federate owns the attribute.
    pub is_owned: Option<Signal>,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub from: String,
    /// Anticlockwise, from the first to the second.
    pub bearings: [f64; 2],
    pub within: f64,
    pub signals: Sightings,
}

#[derive(Clone, Debug)]
pub struct BusTerms {
    pub listen: Vec<String>,
    pub connect: Vec<String>,
    pub scouts: bool,
    pub prefix: String,
    pub period: Time,
    pub is_real_time: bool,
    pub patience: Duration,
    /// Each with its path.
    pub published: Vec<(String, Signal)>,
    pub subscriptions: Vec<Subscription>,
    pub(crate) replaced: Vec<Pattern>,
    pub processes: Vec<Process>,
}

#[derive(Clone, Debug)]
pub struct Subscription {
    pub path: String,
    pub signal: Signal,
    pub is_queued: bool,
    pub is_awaited: bool,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    pub(crate) blocks: Vec<Pattern>,
}

/// It names blocks by the signals that they write, or it is `plant`.
#[derive(Clone, Debug)]
pub(crate) struct Pattern(pub String, pub Location);

/// What a run's summary says of its federation.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FederationRecord {
    pub name: String,
    pub federate: String,
    pub federates: BTreeMap<String, FederateRecord>,
    pub events: Vec<Event>,
    /// With those of the federates that have run beside this one.
    #[serde(skip)]
    pub failures: Vec<String>,
    #[serde(skip)]
    pub doubts: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FederateRecord {
    pub fidelity: String,
    pub validity: String,
    pub step: f64,
    pub was_valid: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Event {
    pub time: f64,
    pub text: String,
}
