//! What a run and a process that has some of its blocks say to each other. Both are the same build of robsim.
//!
//! Each has a copy of the row, and is told what has changed in it. So a block needs no list of what it reads.

use robsim_base::Rng;
use robsim_scenario::Simulation;
use robsim_sim::{Stop, Time};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub(super) struct Offer {
    pub is_live: bool,
    pub is_sizing: bool,
    pub fingerprint: String,
}

/// Of all that both sides must have alike. Each may reach the other by settings of its own.
pub(super) fn fingerprint(simulation: &Simulation) -> String {
    let manifest = &simulation.scenario().manifest;
    let settings = manifest
        .overrides
        .iter()
        .map(String::as_str)
        .filter(|own| !["zenoh.listen", "zenoh.connect", "federation.rti"].iter().any(|key| own.starts_with(key)));
    let texts = [env!("CARGO_PKG_VERSION"), &manifest.source]
        .into_iter()
        .chain(settings)
        .chain(simulation.blocks().map(|own| own.name()));
    let words = texts.map(|own| Rng::new(0, own).bits()).chain([simulation.whole_row().len() as u64]);
    format!("{:016x}", words.fold(Rng::new(0, ""), |state, own| state.branch(own)).bits())
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Advance,
    Publish,
    Update,
}

/// Places in the row, each with its new value.
pub(super) type Changes = Vec<(usize, f64)>;

/// It brings `known` up to date.
pub(super) fn changes(row: &[f64], known: &mut [f64]) -> Changes {
    let differing = row.iter().zip(known).enumerate().filter(|(_, (own, known))| own.to_bits() != known.to_bits());
    let changed = differing.map(|(place, (own, known))| {
        *known = *own;
        (place, *own)
    });
    changed.collect()
}

pub(super) fn apply(changes: &Changes, row: &mut [f64], known: &mut [f64]) {
    changes.iter().for_each(|&(place, value)| (row[place], known[place]) = (value, value));
}

pub(super) struct Call {
    pub block: usize,
    pub phase: Phase,
    pub now: Time,
    pub changes: Changes,
}

/// A message to the process is its number and some calls. Each gets one reply, with the same number.
pub(super) struct Reply {
    pub number: u64,
    pub changes: Changes,
    pub stop: Option<Stop>,
}

fn put(out: &mut Vec<u8>, head: &[u64], changes: &Changes) {
    let pairs = changes.iter().flat_map(|&(place, value)| [place as u64, value.to_bits()]);
    out.extend(head.iter().copied().chain([changes.len() as u64]).chain(pairs).flat_map(u64::to_le_bytes));
}

pub(super) fn word(bytes: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(bytes.split_off(..8)?.try_into().ok()?))
}

fn take(bytes: &mut &[u8], width: usize) -> Option<Changes> {
    let pair = |bytes: &mut &[u8]| {
        Some((usize::try_from(word(bytes)?).ok().filter(|own| *own < width)?, f64::from_bits(word(bytes)?)))
    };
    (0..word(bytes)?).map(|_| pair(bytes)).collect()
}

impl Call {
    pub fn write(&self, out: &mut Vec<u8>) {
        put(out, &[self.block as u64, self.phase as u64, self.now.0], &self.changes);
    }

    /// `width` is that of the row.
    pub fn read(bytes: &mut &[u8], width: usize) -> Option<Self> {
        let (block, phase) =
            (word(bytes)? as usize, *[Phase::Advance, Phase::Publish, Phase::Update].get(word(bytes)? as usize)?);
        Some(Self { block, phase, now: Time(word(bytes)?), changes: take(bytes, width)? })
    }
}

impl Reply {
    pub fn to_bytes(&self) -> Vec<u8> {
        let (kind, cause) = match &self.stop {
            None => (0, ""),
            Some(Stop::TaskFailed(own)) => (1, &own[..]),
            Some(Stop::BrokeDown(own)) => (2, &own[..]),
        };
        let mut out = Vec::new();
        put(&mut out, &[self.number, kind], &self.changes);
        [&out, cause.as_bytes()].concat()
    }

    pub fn read(mut bytes: &[u8], width: usize) -> Option<Self> {
        let (number, kind, changes) = (word(&mut bytes)?, word(&mut bytes)?, take(&mut bytes, width)?);
        let cause = || String::from_utf8_lossy(bytes).into_owned();
        Some(Self {
            number,
            changes,
            stop: (kind > 0).then(|| if kind == 1 { Stop::TaskFailed(cause()) } else { Stop::BrokeDown(cause()) }),
        })
    }
}
