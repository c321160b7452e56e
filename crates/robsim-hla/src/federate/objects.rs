//! What a federate knows of objects, and what it does to own those attributes that it is to send.

use std::collections::{BTreeMap, BTreeSet};

use robsim_base::display::names;

use super::Federate;
use super::models::MODELS;
use crate::connection::{Failure, Patience};
use crate::fom::PRIVILEGE;
use crate::protocol::{Call, Callback, Handle, Handles, Value, Values};

/// What a federate does about an attribute, in the words of the paper's Simulink blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Node {
    /// It only reads.
    Input,
    /// It takes the attribute from whoever has it, and keeps it.
    Output,
    /// It has the attribute for as long as nobody else wants it.
    Through,
}

#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub class: usize,
    /// By attribute. Any other is an input.
    pub nodes: BTreeMap<usize, Node>,
    /// Whether it registers the object if nobody has.
    pub creates: bool,
    /// What it sends of those that it owns.
    pub values: BTreeMap<usize, Vec<u8>>,
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    handle: Handle,
    pub class: usize,
    /// By attribute: as last sent or received.
    pub values: BTreeMap<usize, Vec<u8>>,
    pub owned: BTreeSet<usize>,
    /// Those that are owned, and whose values the others have.
    sent: BTreeSet<usize>,
    /// Those that it has asked for: as outputs, and as through nodes.
    demands: BTreeSet<usize>,
    pub(super) offers: BTreeSet<usize>,
    denied: BTreeSet<usize>,
}

impl Federate {
    pub fn objects(&self) -> &BTreeMap<String, Object> {
        &self.objects
    }

    pub fn claims(&self) -> &BTreeMap<String, Claim> {
        &self.claims
    }

    /// Adds to its claim on the object, or changes that. [`Federate::settle`] waits for what comes of it.
    pub fn claim(&mut self, name: &str, new: Claim, patience: Patience) -> Result<(), Failure> {
        let (claim, class) = (self.claims.entry(name.into()).or_default(), self.classes.get_mut(&new.class));
        let class = class.filter(|_| self.terms.lookahead.is_some() || new.nodes.is_empty());
        let class = class.ok_or_else(|| Failure::Refused("an observer owns nothing".into()))?;
        (claim.class, claim.creates) = (new.class, claim.creates || new.creates);
        claim.nodes.extend(new.nodes);
        claim.values.extend(new.values);
        // One who has only come first hands the right to delete to whoever insists on it.
        if new.creates {
            claim.nodes.entry(PRIVILEGE).or_insert(Node::Through);
        }
        let sent = claim.nodes.iter().filter(|own| *own.1 != Node::Input).map(|own| *own.0);
        let attributes: Handles =
            sent.filter(|own| class.published.insert(*own)).map(|own| class.attributes[&own].clone()).collect();
        if !attributes.0.is_empty() {
            self.link.post(&Call::Publish { class: class.handle.clone(), attributes });
        }
        if new.creates && !self.objects.contains_key(name) {
            self.create(name, new.class, patience)?;
        }
        self.pursue(name);
        self.link.flush()
    }

    /// Unless another is first.
    fn create(&mut self, name: &str, class: usize, patience: Patience) -> Result<(), Failure> {
        self.link.call(&Call::ReserveName { name: name.into() }, patience)?;
        let is_answer = |own: &Callback| matches!(own, Callback::NameReserved { .. } | Callback::NameRefused { .. });
        if let Some(Callback::NameReserved { name }) = self.wait_for_notice("a name", patience, is_answer)? {
            let call = Call::RegisterWithName { class: self.classes[&class].handle.clone(), name: name.clone() };
            let (handle, owned): (Handle, _) =
                (self.link.ask(&call, patience)?, self.classes[&class].published.clone());
            self.names.insert(handle.clone(), name.clone());
            self.objects.insert(name, Object { handle, class, owned, ..Object::default() });
        }
        Ok(())
    }

    /// A call about some attributes of an object, if there are any.
    fn post_about(&mut self, name: &str, attributes: &BTreeSet<usize>, call: fn(Handle, Handles) -> Call) {
        if let Some(object) = self.objects.get(name).filter(|_| !attributes.is_empty()) {
            let handles = attributes.iter().map(|own| self.classes[&object.class].attributes[own].clone()).collect();
            self.link.post(&call(object.handle.clone(), handles));
        }
    }

    /// Asks for what its claim lacks, and gives up what that has no node for.
    pub(super) fn pursue(&mut self, name: &str) {
        let both = self.objects.get_mut(name).zip(self.claims.get(name)).filter(|own| own.0.class == own.1.class);
        let Some((object, claim)) = both else { return };
        let is_lacking =
            |own: &usize| ![&object.owned, &object.demands, &object.offers].iter().any(|all| all.contains(own));
        let lacking =
            |node: Node| claim.nodes.iter().filter(move |own| *own.1 == node).map(|own| *own.0).filter(is_lacking);
        let demands: BTreeSet<usize> = lacking(Node::Output).collect();
        let offers: BTreeSet<usize> = lacking(Node::Through).filter(|_| self.takes_unowned).collect();
        let spare =
            object.owned.extract_if(.., |own| claim.nodes.get(own).is_none_or(|own| *own == Node::Input)).collect();
        object.demands.extend(&demands);
        object.offers.extend(&offers);
        self.post_about(name, &spare, |object, attributes| Call::Divest { object, attributes, tag: Vec::new() });
        self.post_about(name, &demands, |object, attributes| Call::Acquire { object, attributes, tag: Vec::new() });
        self.post_about(name, &offers, |object, attributes| Call::AcquireIfAvailable {
            object,
            attributes,
            tag: Vec::new(),
        });
    }

    /// Until the objects of its claims are there, it has its outputs, and it knows about its through nodes.
    pub fn settle(&mut self, patience: Patience) -> Result<(), Failure> {
        self.wait_for(patience, |own| {
            own.claims
                .keys()
                .cloned()
                .collect::<Vec<_>>()
                .iter()
                .find_map(|name| own.lack_of(name).transpose())
                .transpose()
        })
    }

    /// A claim that cannot be met is dropped.
    fn lack_of(&mut self, name: &str) -> Result<Option<String>, Failure> {
        let (fom, Some(claim)) = (&self.terms.fom, self.claims.get_mut(name)) else { return Ok(None) };
        let Some(object) = self.objects.get_mut(name) else {
            return Ok((!self.has_started || claim.creates).then(|| format!("the object `{name}`")));
        };
        let words = |all: &BTreeSet<usize>| names(all.iter().map(|&own| &fom.attributes[own].name));
        if object.class != claim.class {
            let [found, wanted] = [object.class, claim.class].map(|own| &fom.classes[own].name);
            let cause = format!("`{name}` is of the class `{found}`, and not `{wanted}`");
            self.claims.remove(name);
            return Err(Failure::Refused(cause));
        } else if !object.denied.is_empty() {
            let denied = std::mem::take(&mut object.denied);
            claim.nodes.retain(|own, _| !denied.contains(own));
            return Err(Failure::Refused(match denied.contains(&PRIVILEGE) {
                true => format!("another federate has an object `{name}` of its own"),
                false => format!("another federate keeps {} of `{name}`, as its own output", words(&denied)),
            }));
        }
        let awaited = &object.demands | &object.offers;
        Ok((!awaited.is_empty()).then(|| format!("the ownership of {} of `{name}`", words(&awaited))))
    }

    /// What it is to send from now on, while it owns the attribute.
    pub fn set(&mut self, name: &str, attribute: usize, bytes: Vec<u8>) {
        self.claims.get_mut(name).map(|own| own.values.insert(attribute, bytes));
    }

    pub fn delete(&mut self, name: &str, patience: Patience) -> Result<(), Failure> {
        let object = self.objects.get(name).filter(|own| own.owned.contains(&PRIVILEGE)).map(|own| own.handle.clone());
        let object =
            object.ok_or_else(|| Failure::Refused(format!("`{name}` is no object that this federate may delete")))?;
        self.link.call(&Call::Delete { object: object.clone(), tag: Vec::new() }, patience)?;
        (_, _, _) = (self.objects.remove(name), self.claims.remove(name), self.names.remove(&object));
        Ok(())
    }

    /// Those that have changed, or that it has only now come to own.
    pub(super) fn send_values(&mut self, stamp: Option<f64>) {
        for (name, claim) in &self.claims {
            let Some(object) = self.objects.get_mut(name) else { continue };
            let mut values = Values::default();
            for (&attribute, bytes) in claim.values.iter().filter(|own| object.owned.contains(own.0)) {
                if object.sent.insert(attribute) || object.values.get(&attribute) != Some(bytes) {
                    object.values.insert(attribute, bytes.clone());
                    values.0.push(Value {
                        attribute: self.classes[&object.class].attributes[&attribute].clone(),
                        bytes: bytes.clone(),
                    });
                }
            }
            let (object, tag) = (object.handle.clone(), Vec::new());
            match stamp.map(Handle::of_time) {
                _ if values.0.is_empty() => {}
                Some(time) => _ = self.link.post(&Call::UpdateWithTime { object, values, tag, time }),
                None => _ = self.link.post(&Call::Update { object, values, tag }),
            }
        }
    }

    /// The name of an object that it knows, and the places of these attributes in the FOM.
    fn resolve(&self, object: &Handle, attributes: &Handles) -> Option<(String, BTreeSet<usize>)> {
        let name = self.names.get(object)?;
        let known = &self.classes[&self.objects.get(name)?.class].attributes;
        Some((name.clone(), known.iter().filter(|own| attributes.0.contains(own.1)).map(|own| *own.0).collect()))
    }

    pub(super) fn hear_of_object(&mut self, callback: Callback) {
        match callback {
            Callback::Discover { object, class, name, .. } => self.discover(object, &class, name),
            Callback::Reflect { object, values, .. } => _ = self.reflect(&object, values),
            Callback::ReflectWithTime { object, values, time, .. } => {
                self.time = time
                    .as_time()
                    .filter(|_| self.terms.lookahead.is_none())
                    .map_or(self.time, |own| own.max(self.time));
                self.reflect(&object, values);
            }
            Callback::Remove { object, .. } | Callback::RemoveWithTime { object } => {
                let Some(name) = self.names.remove(&object) else { return };
                self.objects.remove(&name);
                self.claims.get_mut(&name).into_iter().for_each(|own| own.creates = false);
                name.strip_prefix(MODELS).into_iter().for_each(|own| self.note(format!("`{own}` has left")));
            }
            Callback::Provide { ref object, ref attributes, .. }
            | Callback::Offered { ref object, ref attributes, .. }
            | Callback::Acquired { ref object, ref attributes, .. }
            | Callback::Unavailable { ref object, ref attributes, .. }
            | Callback::ReleaseWanted { ref object, ref attributes, .. } => {
                self.resolve(object, attributes)
                    .and_then(|(name, attributes)| self.hear_of_attributes(&callback, &name, attributes));
            }
            _ => {}
        }
    }

    fn discover(&mut self, handle: Handle, class: &Handle, name: String) {
        let Some((&class, known)) = self.classes.iter().find(|own| own.1.handle == *class) else { return };
        let attributes = known.attributes.values().skip(1).cloned().collect();
        self.link.post(&Call::RequestUpdate { object: handle.clone(), attributes, tag: Vec::new() });
        self.names.insert(handle.clone(), name.clone());
        self.objects.insert(name.clone(), Object { handle, class, ..Object::default() });
        name.strip_prefix(MODELS).into_iter().for_each(|own| self.note(format!("`{own}` has joined")));
        self.pursue(&name);
    }

    fn reflect(&mut self, handle: &Handle, values: Values) -> Option<()> {
        let name = self.names.get(handle)?;
        let object = self.objects.get_mut(name)?;
        for Value { attribute, bytes } in values.0 {
            let place = self.classes[&object.class].attributes.iter().find(|own| *own.1 == attribute).map(|own| *own.0);
            // What its last owner has sent may still come.
            object.values.extend(place.filter(|own| !object.owned.contains(own)).map(|own| (own, bytes)));
        }
        self.read_model(name.strip_prefix(MODELS)?.to_owned())
    }

    fn hear_of_attributes(&mut self, callback: &Callback, name: &str, attributes: BTreeSet<usize>) -> Option<()> {
        let object = self.objects.get_mut(name)?;
        match callback {
            Callback::Provide { .. } => {
                let handles = &self.classes[&object.class].attributes;
                let known =
                    object.values.iter().filter(|own| attributes.contains(own.0) && object.owned.contains(own.0));
                let values: Values =
                    known.map(|(own, bytes)| Value { attribute: handles[own].clone(), bytes: bytes.clone() }).collect();
                let call = (!values.0.is_empty()).then(|| Call::Update {
                    object: object.handle.clone(),
                    values,
                    tag: Vec::new(),
                })?;
                self.link.post(&call);
            }
            Callback::Offered { .. } => {
                name.strip_prefix(MODELS).into_iter().for_each(|own| self.note(format!("`{own}` is lost")));
                self.pursue(name);
            }
            Callback::Acquired { .. } | Callback::Unavailable { .. } => {
                let (demands, is_acquired) =
                    (&object.demands & &attributes, matches!(callback, Callback::Acquired { .. }));
                (object.demands, object.offers) = (&object.demands - &attributes, &object.offers - &attributes);
                if is_acquired {
                    (object.owned, object.sent) = (&object.owned | &attributes, &object.sent - &attributes);
                    self.note_handover("takes", name, &attributes);
                } else {
                    object.denied.extend(demands);
                }
            }
            _ => {
                let is_kept =
                    |own: &usize| self.claims.get(name).and_then(|claim| claim.nodes.get(own)) == Some(&Node::Output);
                let (kept, yielded): (BTreeSet<usize>, _) =
                    object.owned.intersection(&attributes).partition(|own| is_kept(own));
                object.owned = &object.owned - &yielded;
                self.post_about(name, &kept, |object, attributes| Call::DenyRelease {
                    object,
                    attributes,
                    tag: Vec::new(),
                });
                self.post_about(name, &yielded, |object, attributes| Call::Divest {
                    object,
                    attributes,
                    tag: Vec::new(),
                });
                self.note_handover("hands over", name, &yielded);
            }
        }
        Some(())
    }

    fn note_handover(&mut self, verb: &str, name: &str, attributes: &BTreeSet<usize>) {
        let all: Vec<&str> = attributes
            .iter()
            .filter(|own| **own != PRIVILEGE)
            .map(|&own| &*self.terms.fom.attributes[own].name)
            .collect();
        if !all.is_empty() {
            self.note(format!("`{}` {verb} {} of `{name}`", self.terms.name, names(all)));
        }
    }

    fn note(&mut self, text: String) {
        const MOST: usize = 1000;
        if self.has_started && self.events.len() < MOST {
            self.events.push((self.requested.unwrap_or(self.time), text));
        }
    }
}
