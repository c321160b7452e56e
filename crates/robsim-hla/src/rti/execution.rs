//! One federation: its members, their synchronisation points, and which service does what.

use std::collections::{BTreeMap, BTreeSet};

use super::objects::Object;
use super::time::Clock;
use super::{Id, Mail, Outcome, Session, handle, id, refuse, require};
use crate::fom::{Fom, PRIVILEGE};
use crate::protocol::{Call, Callback, Empty, Exception, Handle, Handles, Reply, Tag, resign};

pub(super) struct Member {
    name: String,
    session: Session,
    /// By class: its attributes.
    pub published: BTreeMap<Id, BTreeSet<Id>>,
    pub subscribed: BTreeMap<Id, BTreeSet<Id>>,
    /// By object: the class as which it knows that.
    pub known: BTreeMap<Id, Id>,
    pub clock: Clock,
}

struct Point {
    tag: Tag,
    awaited: BTreeSet<Id>,
    failed: Vec<Id>,
}

pub(super) struct Execution {
    pub fom: Fom,
    pub time_type: &'static str,
    pub members: BTreeMap<Id, Member>,
    pub objects: BTreeMap<Id, Object>,
    /// Those that are reserved or in use, each with who has reserved it.
    pub names: BTreeMap<String, Id>,
    points: BTreeMap<String, Point>,
    /// Of handles and of messages that have been given out.
    pub counts: [usize; 2],
    pub mail: Mail,
}

/// All goes by the first transport. Pitch's client takes no handles for the two but this one and the next.
pub(super) const RELIABLE: Id = 1;
pub(super) const TRANSPORTS: [&str; 2] = ["HLAreliable", "HLAbestEffort"];

impl Execution {
    pub fn new(fom: Fom, time_type: &'static str) -> Self {
        let (members, objects, names, points) = Default::default();
        Self { fom, time_type, members, objects, names, points, counts: [0; 2], mail: Vec::new() }
    }

    pub fn tell(&mut self, member: Id, callback: Callback) {
        self.mail.extend(self.members.get(&member).map(|own| (own.session, callback)));
    }

    /// Of one that is known to be there.
    pub fn member(&mut self, member: Id) -> &mut Member {
        self.members.get_mut(&member).expect("only members are served")
    }

    pub fn fresh_id(&mut self) -> Id {
        self.counts[0] += 1;
        self.counts[0]
    }

    pub fn admit(&mut self, session: Session, name: Option<String>) -> Outcome<Id> {
        let member = self.fresh_id();
        let name = name.filter(|own| !own.is_empty()).unwrap_or_else(|| format!("HLAfederate{member}"));
        require(self.members.values().all(|own| own.name != name), "FederateNameAlreadyInUse", &name)?;
        let (published, subscribed, known, clock) = Default::default();
        self.members.insert(member, Member { name, session, published, subscribed, known, clock });
        for (label, point) in &mut self.points {
            point.awaited.insert(member);
            self.mail.push((session, Callback::PointAnnounced { label: label.clone(), tag: point.tag.clone() }));
        }
        Ok(member)
    }

    fn resign(&mut self, member: Id, action: u64) -> Outcome<()> {
        require(action <= resign::NOTHING, "InvalidResignAction", "")?;
        let is_left = |own: &Object| {
            own.owned_by(member).next().is_some() && !(deletes(action) && own.owners.get(&PRIVILEGE) == Some(&member))
        };
        let divests = [resign::DIVEST, resign::DELETE_THEN_DIVEST, resign::CANCEL_DELETE_DIVEST].contains(&action);
        require(divests || !self.objects.values().any(is_left), "FederateOwnsAttributes", "")?;
        let cancels = [resign::CANCEL, resign::CANCEL_DELETE_DIVEST].contains(&action);
        let waits = self.objects.values().flat_map(|own| own.wanted.values()).any(|own| own.contains(&member));
        require(cancels || !waits, "OwnershipAcquisitionPending", "")?;
        self.dismiss(member, action);
        Ok(())
    }

    /// Whatever `action` says, nothing stays its own.
    pub fn dismiss(&mut self, member: Id, action: u64) {
        self.members.remove(&member);
        for object in self.objects.keys().copied().collect::<Vec<_>>() {
            if deletes(action) && self.objects[&object].owners.get(&PRIVILEGE) == Some(&member) {
                self.remove(object, member, Tag::new());
            } else {
                self.withdraw(member, object);
            }
        }
        let objects = &self.objects;
        self.names.retain(|name, holder| *holder != member || objects.values().any(|own| own.name == *name));
        self.points.values_mut().for_each(|own| _ = own.awaited.remove(&member));
        self.complete_points();
        self.grant();
    }

    fn register_point(&mut self, member: Id, label: String, tag: Tag) {
        if self.points.contains_key(&label) {
            return self.tell(member, Callback::PointRefused { label, reason: 0 });
        }
        self.tell(member, Callback::PointRegistered { label: label.clone() });
        let awaited: BTreeSet<Id> = self.members.keys().copied().collect();
        awaited
            .iter()
            .for_each(|&own| self.tell(own, Callback::PointAnnounced { label: label.clone(), tag: tag.clone() }));
        self.points.insert(label, Point { tag, awaited, failed: Vec::new() });
    }

    fn achieve_point(&mut self, member: Id, label: &str, has_succeeded: bool) -> Outcome<()> {
        let point = self.points.get_mut(label).filter(|own| own.awaited.contains(&member));
        let point = point.ok_or_else(|| Exception::new("SynchronizationPointLabelNotAnnounced", label))?;
        point.awaited.remove(&member);
        point.failed.extend((!has_succeeded).then_some(member));
        self.complete_points();
        Ok(())
    }

    fn complete_points(&mut self) {
        for (label, point) in self.points.extract_if(.., |_, own| own.awaited.is_empty()) {
            let failed: Handles = point.failed.into_iter().map(handle).collect();
            let told = self
                .members
                .values()
                .map(|own| (own.session, Callback::Synchronised { label: label.clone(), failed: failed.clone() }));
            self.mail.extend(told);
        }
    }

    pub fn serve(&mut self, member: Id, call: Call) -> Outcome {
        match call {
            Call::Resign { action } => self.resign(member, action)?,
            Call::RegisterPoint { label, tag } => self.register_point(member, label, tag),
            Call::AchievePoint { label, has_succeeded } => self.achieve_point(member, &label, has_succeeded != 0)?,
            Call::Publish { class, attributes } => self.publish(member, &class, &attributes)?,
            Call::Unpublish { class } => self.unpublish(member, &class)?,
            Call::Subscribe { class, attributes } => self.subscribe(member, &class, &attributes)?,
            Call::Unsubscribe { class } => {
                self.class(&class).map(|own| _ = self.member(member).subscribed.remove(&own))?
            }
            Call::ReserveName { name } => self.reserve(member, name)?,
            Call::Register { class } => return self.register(member, &class, None),
            Call::RegisterWithName { class, name } => return self.register(member, &class, Some(name)),
            Call::Update { object, values, tag } => self.update(member, &object, (values, tag), None)?,
            Call::UpdateWithTime { object, values, tag, time } => {
                // No message can be retracted, which the empty result says.
                return self.update(member, &object, (values, tag), Some(&time)).map(|()| Reply::of(&Empty {}));
            }
            Call::Delete { object, tag } => self.delete(member, &object, tag)?,
            Call::RequestUpdate { object, attributes, tag } => {
                self.known(member, &object, &attributes.0).map(|own| self.ask_owners(member, own, &tag))?
            }
            Call::RequestClassUpdate { class, attributes, tag } => {
                self.request_class(member, &class, &attributes, &tag)?
            }
            Call::Divest { object, attributes, tag } => {
                self.owned(member, &object, &attributes).map(|own| self.release(member, own, &tag))?
            }
            Call::OfferToDivest { object, attributes, tag } => self.offer(member, &object, &attributes, &tag)?,
            Call::ConfirmDivestiture { object, attributes, tag } => self.confirm(member, &object, &attributes, &tag)?,
            Call::Acquire { object, attributes, tag } => self.acquire(member, (&object, &attributes, &tag), true)?,
            Call::AcquireIfAvailable { object, attributes, tag } => {
                self.acquire(member, (&object, &attributes, &tag), false)?
            }
            Call::DenyRelease { object, attributes, tag } => self.deny(member, &object, &attributes, &tag)?,
            Call::DivestIfWanted { object, attributes, tag } => {
                return self.divest_if_wanted(member, &object, &attributes, &tag);
            }
            Call::QueryOwnership { object, attributes } => self.query_ownership(member, &object, &attributes)?,
            Call::EnableRegulation { lookahead } => self.regulate(member, Some(&lookahead))?,
            Call::DisableRegulation {} => self.regulate(member, None)?,
            Call::EnableConstrained {} => self.constrain(member)?,
            Call::DisableConstrained {} => self.unconstrain(member)?,
            Call::RequestAdvance { time } => self.request_advance(member, &time)?,
            Call::EnableAsynchronousDelivery {} => self.deliver_asynchronously(member)?,
            question => return self.answer(member, question),
        }
        Ok(Reply::default())
    }

    /// The services that change nothing.
    fn answer(&self, member: Id, question: Call) -> Outcome {
        let found = |own: Option<Id>, exception: &str, name: &str| {
            own.map(|own| Reply::of(&handle(own))).ok_or_else(|| Exception::new(exception, name))
        };
        let (own, object) =
            (&self.members[&member], |object: &Handle| self.known(member, object, &[]).map(|own| own.0));
        match question {
            Call::IsOwned { object, attribute } => {
                let (object, attributes) = self.known(member, &object, &[attribute])?;
                Ok(Reply::of(&u64::from(self.objects[&object].owned_by(member).any(|own| attributes.contains(&own)))))
            }
            Call::QueryGalt {} => Ok(Reply::of(&self.galt(member))),
            Call::QueryTime {} => Ok(Reply::of(&self.encode_time(own.clock.time))),
            Call::GetFederate { name } => {
                found(self.members.iter().find(|own| own.1.name == name).map(|own| *own.0), "NameNotFound", &name)
            }
            Call::GetFederateName { federate } => {
                let named = self.members.get(&id(&federate));
                named.map(|own| Reply::of(&own.name)).ok_or_else(|| Exception::new("FederateHandleNotKnown", ""))
            }
            Call::GetClass { name } => found(self.fom.class(&name), "NameNotFound", &name),
            Call::GetKnownClass { object: which } => Ok(Reply::of(&handle(own.known[&object(&which)?]))),
            Call::GetObject { name } => found(
                own.known.keys().copied().find(|own| self.objects[own].name == name),
                "ObjectInstanceNotKnown",
                &name,
            ),
            Call::GetObjectName { object: which } => Ok(Reply::of(&self.objects[&object(&which)?].name)),
            Call::GetAttribute { class, name } => {
                let class = self.class(&class).or_else(|_| refuse("InvalidObjectClassHandle", ""))?;
                found(self.fom.attribute(class, &name), "NameNotFound", &name)
            }
            Call::GetTransport { name } => found(
                TRANSPORTS.iter().position(|own| *own == name).map(|own| RELIABLE + own),
                "InvalidTransportationName",
                &name,
            ),
            other => refuse("RTIinternalError", format!("service {} is for no federation", other.number())),
        }
    }
}

fn deletes(action: u64) -> bool {
    [resign::DELETE, resign::DELETE_THEN_DIVEST, resign::CANCEL_DELETE_DIVEST].contains(&action)
}
