//! A scenario as a federate. At each exchange it takes what was sent up to now, and sends what holds now.

mod sightings;
mod vehicles;

use std::collections::{BTreeMap, BTreeSet};

use robsim_hla::fom::{Content, PRIVILEGE};
use robsim_hla::{Claim, Failure, Federate, Node, Patience, Terms};
use robsim_mobility::Unit;
use robsim_scenario::Simulation;
use robsim_scenario::links::{Event, FederateRecord, FederationRecord, FederationTerms, Feed, Shared};
use robsim_sim::{Signal, Time};

use crate::links::{Halt, Link, Write, spread};

pub(crate) struct Membership {
    terms: FederationTerms,
    units: Vec<Unit>,
    /// Of an RTI that takes the place of the stated one.
    address: Option<String>,
    federate: Option<Federate>,
    /// The federation's time at this run's time zero.
    offset: f64,
    /// What the signals of through nodes held when another took over, by the first of them.
    displaced: BTreeMap<usize, Vec<f64>>,
    /// The objects that have been there, by their places in the terms.
    found: BTreeSet<usize>,
    is_crowded: bool,
    /// Whether an observer has outlived its federation.
    is_bereft: bool,
}

impl Membership {
    pub fn new(mut terms: FederationTerms, simulation: &Simulation, address: Option<String>) -> Self {
        // A vehicle that a block of its own drives keeps its commands.
        for Shared { sent, taken, .. } in &mut terms.objects {
            for own in taken.iter_mut().filter(|own| own.signals.iter().any(|&own| simulation.writer_of(own).is_some()))
            {
                own.signals.clear();
                sent.iter_mut()
                    .filter(|sent| sent.attribute == own.attribute)
                    .for_each(|sent| sent.node = Node::Output);
            }
        }
        let (units, (federate, displaced, found)) = (simulation.scenario().units().into(), Default::default());
        Self { terms, units, address, federate, offset: 0.0, displaced, found, is_crowded: false, is_bereft: false }
    }

    /// The bytes of all that it may send of an object.
    fn values(&self, object: &Shared, row: &[f64]) -> impl Iterator<Item = (usize, Vec<u8>)> {
        let fom = &self.terms.terms.fom;
        object.sent.iter().filter_map(move |own| {
            let content = match &own.feed {
                Feed::Signals(all) => Content::Numbers(read(all, row)),
                Feed::Constant(own) => own.clone(),
                Feed::Vehicle(unit) => {
                    Content::Numbers(vehicles::figure(&self.units[*unit], &fom.attributes[own.attribute].name, row))
                }
            };
            Some((own.attribute, fom.encoding(own.attribute).encode(&content)?))
        })
    }

    fn is_valid(&self, row: &[f64]) -> bool {
        self.terms.ranges.iter().all(|(channel, [least, most])| (*least..=*most).contains(&channel.value(row)))
    }

    fn join(&self, row: &[f64], patience: Patience) -> Result<Federate, Failure> {
        let stated = &self.terms.terms;
        let mut federate = Federate::join(
            Terms { address: self.address.clone().unwrap_or(stated.address.clone()), ..stated.clone() },
            patience,
        )?;
        for own in self.terms.objects.iter().filter(|own| !own.sent.is_empty()) {
            let insisted = (own.is_own == Some(true)).then_some((PRIVILEGE, Node::Output));
            let nodes = own.sent.iter().map(|own| (own.attribute, own.node)).chain(insisted).collect();
            let claim = Claim {
                class: own.class,
                nodes,
                creates: own.is_own != Some(false),
                values: self.values(own, row).collect(),
            };
            federate.claim(&own.name, claim, patience)?;
        }
        federate.start(patience).map(|()| federate)
    }

    /// What the federation holds now, as the scenario's signals.
    fn receive(&mut self, federate: &Federate, row: &[f64]) -> Result<Vec<Write>, Halt> {
        let (fom, flag) = (&self.terms.terms.fom, |signal: Signal, own: bool| (signal, vec![f64::from(own)]));
        let mut writes = vec![(self.terms.time, vec![federate.time()])];
        for (index, shared) in self.terms.objects.iter().enumerate() {
            let object = federate
                .objects()
                .get(&shared.name)
                .filter(|own| fom.lineage(own.class).any(|own| own == shared.class));
            let mut is_whole = object.is_some();
            for own in &shared.taken {
                let is_owned = object.is_some_and(|object| object.owned.contains(&own.attribute));
                writes.extend(own.is_owned.map(|own| flag(own, is_owned)));
                let Some(first) = own.signals.first().map(|own| own.start) else { continue };
                let bytes = object.and_then(|object| object.values.get(&own.attribute));
                if own.is_owned.is_some() && (is_owned || object.is_none()) {
                    writes.extend(
                        self.displaced
                            .remove(&first)
                            .and_then(|before| spread(&own.signals, &before))
                            .into_iter()
                            .flatten(),
                    );
                } else if let Some(bytes) = bytes {
                    _ = own.is_owned.map(|_| self.displaced.entry(first).or_insert_with(|| read(&own.signals, row)));
                    let unsound = || {
                        format!(
                            "`{}` of `{}` has come as no sound value of its type",
                            fom.attributes[own.attribute].name, shared.name
                        )
                    };
                    writes.extend(
                        numbers(federate, own.attribute, bytes)
                            .and_then(|all| spread(&own.signals, &all))
                            .ok_or_else(|| Halt::Failed(unsound()))?,
                    );
                } else {
                    is_whole = false;
                }
            }
            self.found.extend(object.map(|_| index));
            writes.push(flag(shared.is_there, is_whole));
        }
        if !self.terms.queries.is_empty() || self.terms.shown.iter().any(|own| !own.is_empty()) {
            let things = sightings::things(federate);
            self.terms.queries.iter().for_each(|own| writes.extend(sightings::answer(own, &things)));
            self.is_crowded |= sightings::show(&self.terms, &things, &mut writes);
        }
        Ok(writes)
    }

    fn step(
        &mut self,
        federate: &mut Federate,
        (now, row): (Time, &[f64]),
        patience: Patience,
    ) -> Result<Vec<Write>, Halt> {
        if self.terms.terms.lookahead.is_none() {
            match (!self.is_bereft).then(|| federate.catch_up(patience)) {
                // An RTI that a federate has started ends once all have left.
                Some(Err(Failure::Lost(..))) if federate.objects().is_empty() => self.is_bereft = true,
                other => other.transpose().map(drop)?,
            }
            return self.receive(federate, row);
        }
        federate.await_grant(patience)?;
        let (writes, mut row) = (self.receive(federate, row)?, row.to_vec());
        writes.iter().for_each(|(signal, values)| signal.write(&mut row, values));
        for own in &self.terms.objects {
            self.values(own, &row).for_each(|(attribute, bytes)| federate.set(&own.name, attribute, bytes));
        }
        federate.set_valid(self.is_valid(&row));
        federate.request(self.offset + (now + self.terms.period).seconds())?;
        Ok(writes)
    }
}

fn read(signals: &[Signal], row: &[f64]) -> Vec<f64> {
    signals.iter().flat_map(|own| &row[own.range()]).copied().collect()
}

fn numbers(federate: &Federate, attribute: usize, bytes: &[u8]) -> Option<Vec<f64>> {
    if let Content::Numbers(all) = federate.terms().fom.encoding(attribute).decode(bytes) { Some(all) } else { None }
}

impl Link for Membership {
    fn exchange(&mut self, now: Time, row: &[f64], patience: Patience) -> Result<Vec<Write>, Halt> {
        let mut federate = match self.federate.take() {
            Some(own) => own,
            None => self.join(row, patience).inspect(|own| self.offset = own.time())?,
        };
        let writes = self.step(&mut federate, (now, row), patience);
        self.federate = Some(federate);
        writes
    }

    fn finish(&mut self, patience: Patience) {
        // The run is whole, whatever becomes of the RTI now.
        self.federate.iter_mut().for_each(|own| _ = own.finish(self.terms.period.seconds(), patience));
    }

    fn linger(&mut self, patience: Patience) {
        self.federate.iter_mut().for_each(|own| own.outlast_others(patience));
    }

    fn record(&self) -> Option<FederationRecord> {
        let federate = self.federate.as_ref()?;
        let model = |own: &robsim_hla::Model| FederateRecord {
            fidelity: own.fidelity.clone(),
            validity: own.validity.clone(),
            step: own.step,
            was_valid: !own.has_strayed,
        };
        let missed = self.terms.objects.iter().enumerate().filter(|own| !self.found.contains(&own.0));
        let missed = missed.map(|(_, own)| {
            let class = &federate.terms().fom.classes[own.class].name;
            format!("the federation has never had an object `{}` of the class `{class}`", own.name)
        });
        let strayed = federate.models().iter().filter(|own| own.1.has_strayed);
        let strayed = strayed.map(|own| format!("The model of `{}` has been outside its range of validity.", own.0));
        let late = (self.offset > 0.0)
            .then(|| format!("It joined late: its time zero is {} s of the federation's.", self.offset));
        let crowded = self
            .is_crowded
            .then(|| "Not all of the others' things are drawn: `federation.shown` has too little room.".into());
        Some(FederationRecord {
            name: federate.terms().federation.clone().unwrap_or_default(),
            federate: federate.terms().name.clone(),
            federates: federate.models().iter().map(|(name, own)| (name.clone(), model(own))).collect(),
            events: federate
                .events
                .iter()
                .map(|(time, text)| Event { time: time - self.offset, text: text.clone() })
                .collect(),
            failures: missed.collect(),
            doubts: strayed.chain(late).chain(crowded).collect(),
        })
    }
}
