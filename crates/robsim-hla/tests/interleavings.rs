//! Federates that call at random, and hear their callbacks late, as over a network.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use robsim_base::Rng;
use robsim_hla::fom::MODULE;
use robsim_hla::protocol::{Call, Callback, File, Handle, Handles, Module, Reply, Set, Value};
use robsim_hla::{Mail, Rti};

const NAMES: [&str; 3] = ["Steering", "Speed", "Mass"];

/// What one federate believes, from its callbacks alone.
#[derive(Default)]
struct Belief {
    inbox: VecDeque<Callback>,
    objects: Vec<Handle>,
    owned: BTreeSet<(Handle, Handle)>,
    time: f64,
    requested: Option<f64>,
    lookahead: Option<f64>,
    is_constrained: bool,
    last_stamp: f64,
    /// The tags of what has come in the order of stamps.
    received: BTreeSet<Vec<u8>>,
}

struct Play {
    rti: Rti,
    rng: Rng,
    federates: BTreeMap<u64, Belief>,
    class: Handle,
    attributes: Vec<Handle>,
    /// Each update that a constrained federate must get by its time: who, the stamp, and the tag.
    owed: Vec<(u64, f64, Vec<u8>)>,
    /// Timed messages, grants, and handovers.
    counts: [usize; 3],
}

impl Play {
    fn pick(&mut self, count: usize) -> usize {
        (self.rng.bits() % count as u64) as usize
    }

    fn call(&mut self, who: u64, call: Call) -> Option<Reply> {
        let mut mail = Mail::new();
        let outcome = self.rti.call(who, Call::decode(&call.encode()).unwrap(), &mut mail);
        self.deliver(mail);
        outcome.ok()
    }

    fn deliver(&mut self, mail: Mail) {
        for (session, callback) in mail {
            self.federates.get_mut(&session).unwrap().inbox.push_back(Callback::decode(&callback.encode()).unwrap());
        }
    }

    fn join(&mut self, who: u64) {
        let file = File { name: MODULE.0.into(), content: MODULE.1.into() };
        self.federates.insert(who, Belief::default());
        self.call(who, Call::Connect {}).unwrap();
        self.call(who, Call::Create { federation: "f".into(), module: Module { file, ..Module::default() } });
        self.call(who, Call::Join { kind: "t".into(), federation: "f".into() }).unwrap();
        self.class = self.call(who, Call::GetClass { name: "UGV".into() }).unwrap().result().unwrap();
        let class = self.class.clone();
        let mut attribute = |name: &str| self.call(who, Call::GetAttribute { class: class.clone(), name: name.into() });
        self.attributes = NAMES.map(|own| attribute(own).unwrap().result().unwrap()).into();
        self.call(who, Call::Publish { class: class.clone(), attributes: Set(self.attributes.clone()) }).unwrap();
        self.call(who, Call::Subscribe { class, attributes: Set(self.attributes.clone()) }).unwrap();
    }

    fn hear(&mut self, who: u64) {
        let own = self.federates.get_mut(&who).unwrap();
        match own.inbox.pop_front() {
            Some(Callback::Discover { object, .. }) => own.objects.push(object),
            Some(Callback::ReflectWithTime { time, is_received_timed: 1, tag, .. }) => {
                let stamp = time.as_time().unwrap();
                assert!(
                    stamp > own.time && stamp >= own.last_stamp,
                    "{stamp} comes at {}, after {}",
                    own.time,
                    own.last_stamp
                );
                (own.last_stamp, self.counts[0]) = (stamp, self.counts[0] + 1);
                own.received.insert(tag);
            }
            Some(Callback::RegulationEnabled { time }) => own.time = time.as_time().unwrap(),
            Some(Callback::ConstrainedEnabled { .. }) => own.is_constrained = true,
            Some(Callback::Grant { time }) => {
                own.time = time.as_time().unwrap();
                assert!(own.requested.take() == Some(own.time) && own.last_stamp <= own.time);
                for (.., tag) in self.owed.extract_if(.., |owed| owed.0 == who && owed.1 <= own.time) {
                    assert!(own.received.remove(&tag), "a grant has overtaken a message");
                }
                self.counts[1] += 1;
            }
            Some(Callback::Acquired { object, attributes, .. }) => {
                own.owned.extend(attributes.0.into_iter().map(|own| (object.clone(), own)));
                self.counts[2] += 1;
            }
            _ => {}
        }
    }

    fn act(&mut self, who: u64, serial: usize) {
        let (choice, numbers) = (self.pick(100), [self.pick(1 << 20), self.pick(3), self.pick(4)]);
        let (own, span) = (&self.federates[&who], 0.25 * numbers[2] as f64);
        let object = own.objects.get(numbers[0] % own.objects.len().max(1)).cloned().unwrap_or_default();
        let attribute = self.attributes[numbers[1]].clone();
        let (key, attributes, tag) =
            ((object.clone(), attribute.clone()), Set(vec![attribute.clone()]), serial.to_be_bytes().to_vec());
        let (now, is_idle) = (own.requested.unwrap_or(own.time), own.inbox.is_empty());
        let call = match choice {
            0 if own.objects.len() < 3 => Call::Register { class: self.class.clone() },
            1..=3 if is_idle => Call::EnableRegulation { lookahead: Handle::of_time(span) },
            4..=6 => Call::EnableConstrained {},
            7 if numbers[2] == 0 => Call::DisableRegulation {},
            8..=30 if is_idle => Call::RequestAdvance { time: Handle::of_time(now + span) },
            // Some stamps are too early, and must be refused.
            31..=65 => Call::UpdateWithTime {
                object: object.clone(),
                values: Set(vec![Value { attribute, bytes: vec![1] }]),
                tag: tag.clone(),
                time: Handle::of_time(now + span),
            },
            66..=72 => Call::Acquire { object, attributes, tag },
            73..=78 => Call::AcquireIfAvailable { object, attributes, tag },
            79..=82 => Call::Divest { object, attributes, tag },
            83..=86 => Call::OfferToDivest { object, attributes, tag },
            87..=91 => Call::ConfirmDivestiture { object, attributes, tag },
            92..=94 => Call::DenyRelease { object, attributes, tag },
            _ => Call::DivestIfWanted { object, attributes, tag },
        };
        // A federate lets go only of what it has heard to be its own.
        if [78, 79, 80, 84].contains(&call.number()) && !own.owned.contains(&key) {
            return;
        }
        let believes_owned = own.owned.contains(&key);
        let Some(reply) = self.call(who, call.clone()) else {
            assert!(!(believes_owned && matches!(call, Call::Divest { .. })), "it has lost an attribute unawares");
            return;
        };
        let receivers: Vec<u64> =
            self.federates.iter().filter(|own| *own.0 != who && own.1.is_constrained).map(|own| *own.0).collect();
        let own = self.federates.get_mut(&who).unwrap();
        match call {
            Call::Register { .. } => {
                own.objects.push(reply.result().unwrap());
                own.owned.extend(
                    self.attributes.iter().map(|attribute| (own.objects.last().unwrap().clone(), attribute.clone())),
                );
            }
            Call::EnableRegulation { .. } => own.lookahead = Some(span),
            Call::DisableRegulation {} => own.lookahead = None,
            Call::RequestAdvance { time } => own.requested = time.as_time(),
            Call::UpdateWithTime { tag, .. } if own.lookahead.is_some() => {
                self.owed.extend(receivers.into_iter().map(|own| (own, now + span, tag.clone())))
            }
            Call::Divest { .. } | Call::ConfirmDivestiture { .. } => _ = own.owned.remove(&key),
            Call::DivestIfWanted { .. } if !reply.result::<Handles>().unwrap().0.is_empty() => {
                _ = own.owned.remove(&key)
            }
            _ => {}
        }
    }
}

#[test]
fn no_message_comes_from_the_past_and_no_attribute_has_two_owners() {
    let mut totals = [0; 3];
    for seed in 0..150 {
        let (rti, federates, class, attributes, owed, counts) = Default::default();
        let mut play = Play { rti, rng: Rng::new(seed, "federates"), federates, class, attributes, owed, counts };
        (0..2).for_each(|own| play.join(own));
        for serial in 2..4000 {
            let place = play.pick(play.federates.len());
            let who = *play.federates.keys().nth(place).unwrap();
            match play.pick(600) {
                0 | 1 if play.federates.len() < 5 => play.join(serial as u64),
                2 if play.federates.len() > 2 => {
                    let mut mail = Mail::new();
                    play.rti.part(who, &mut mail);
                    play.federates.remove(&who);
                    play.deliver(mail);
                }
                3..=330 => play.hear(who),
                _ => play.act(who, serial),
            }
            let all: Vec<_> = play.federates.values().flat_map(|own| &own.owned).collect();
            assert_eq!(
                all.len(),
                all.iter().collect::<BTreeSet<_>>().len(),
                "seed {seed}: an attribute has two owners"
            );
        }
        (0..3).for_each(|own| totals[own] += play.counts[own]);
    }
    assert!(totals.iter().all(|own| *own > 1000), "too little has happened: {totals:?}");
}
