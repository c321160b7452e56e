//! What is published and subscribed, and the objects that are registered, updated and deleted.

use std::collections::{BTreeMap, BTreeSet};

use robsim_base::limits;

use super::execution::{Execution, RELIABLE};
use super::{Id, Outcome, handle, id, require};
use crate::fom::PRIVILEGE;
use crate::protocol::{Absent, Callback, Exception, Handle, Handles, Reply, Tag, Values};

pub(super) struct Object {
    pub name: String,
    class: Id,
    producer: Id,
    /// By attribute. That one map says who owns what is why nothing can have two owners.
    pub owners: BTreeMap<Id, Id>,
    /// By attribute: who waits for it, the first first.
    pub wanted: BTreeMap<Id, Vec<Id>>,
    /// The attributes that their owners offer to give up.
    pub offered: BTreeSet<Id>,
}

/// An object, and some of its attributes.
pub(super) type Selection = (Id, BTreeSet<Id>);

impl Object {
    pub fn owned_by(&self, member: Id) -> impl Iterator<Item = Id> {
        self.owners.iter().filter(move |own| *own.1 == member).map(|own| *own.0)
    }
}

impl Execution {
    pub fn class(&self, class: &Handle) -> Outcome<Id> {
        require(id(class) < self.fom.classes.len(), "ObjectClassNotDefined", "").map(|()| id(class))
    }

    fn attributes<'a>(&self, class: Id, all: impl IntoIterator<Item = &'a Handle>) -> Outcome<BTreeSet<Id>> {
        all.into_iter()
            .map(|own| require(self.fom.has(class, id(own)), "AttributeNotDefined", "").map(|()| id(own)))
            .collect()
    }

    pub fn known<'a>(
        &self,
        member: Id,
        object: &Handle,
        attributes: impl IntoIterator<Item = &'a Handle>,
    ) -> Outcome<Selection> {
        let class =
            self.members[&member].known.get(&id(object)).ok_or_else(|| Exception::new("ObjectInstanceNotKnown", ""))?;
        Ok((id(object), self.attributes(*class, attributes)?))
    }

    pub fn publish(&mut self, member: Id, class: &Handle, attributes: &Handles) -> Outcome<()> {
        let attributes = self.attributes(self.class(class)?, &attributes.0)?;
        if !attributes.is_empty() {
            self.member(member)
                .published
                .entry(id(class))
                .or_default()
                .extend(attributes.into_iter().chain([PRIVILEGE]));
        }
        Ok(())
    }

    pub fn unpublish(&mut self, member: Id, class: &Handle) -> Outcome<()> {
        let (class, own) = (self.class(class)?, self.member(member));
        own.published.remove(&class);
        let objects: Vec<Id> = own.known.iter().filter(|own| *own.1 == class).map(|own| *own.0).collect();
        objects.into_iter().for_each(|own| self.withdraw(member, own));
        Ok(())
    }

    pub fn subscribe(&mut self, member: Id, class: &Handle, attributes: &Handles) -> Outcome<()> {
        let attributes = self.attributes(self.class(class)?, &attributes.0)?;
        if !attributes.is_empty() {
            self.member(member).subscribed.entry(id(class)).or_default().extend(attributes);
            self.objects.keys().copied().collect::<Vec<_>>().into_iter().for_each(|own| self.introduce(own, member));
        }
        Ok(())
    }

    /// As the nearest class to which `member` subscribes, if it does not know the object yet.
    fn introduce(&mut self, object: Id, member: Id) {
        let (Object { name, class, producer, .. }, own) = (&self.objects[&object], &self.members[&member]);
        let seen = self.fom.lineage(*class).find(|class| own.subscribed.contains_key(class));
        if let Some(class) = seen.filter(|_| !own.known.contains_key(&object)) {
            let (name, producer) = (name.clone(), handle(*producer));
            self.member(member).known.insert(object, class);
            self.tell(member, Callback::Discover { object: handle(object), class: handle(class), name, producer });
        }
    }

    pub fn reserve(&mut self, member: Id, name: String) -> Outcome<()> {
        require(!name.is_empty() && !name.starts_with("HLA"), "IllegalName", &name)?;
        self.require_room()?;
        if self.names.contains_key(&name) {
            self.tell(member, Callback::NameRefused { name });
        } else {
            self.names.insert(name.clone(), member);
            self.tell(member, Callback::NameReserved { name });
        }
        Ok(())
    }

    fn require_room(&self) -> Outcome<()> {
        require(self.names.len() < limits::HLA_OBJECTS, "RTIinternalError", "there are too many objects")
    }

    pub fn register(&mut self, member: Id, class: &Handle, name: Option<String>) -> Outcome {
        let class = self.class(class)?;
        let published =
            self.member(member).published.get(&class).ok_or_else(|| Exception::new("ObjectClassNotPublished", ""))?;
        let owners = published.iter().map(|&own| (own, member)).collect();
        match &name {
            Some(name) => {
                require(self.objects.values().all(|own| own.name != *name), "ObjectInstanceNameInUse", name)?;
                require(self.names.get(name) == Some(&member), "ObjectInstanceNameNotReserved", name)?
            }
            None => self.require_room()?,
        }
        let (object, (wanted, offered)) = (self.fresh_id(), Default::default());
        let name = name.unwrap_or_else(|| format!("HLAobject{object}"));
        self.names.insert(name.clone(), member);
        self.objects.insert(object, Object { name, class, producer: member, owners, wanted, offered });
        self.member(member).known.insert(object, class);
        self.members.keys().copied().collect::<Vec<_>>().into_iter().for_each(|own| self.introduce(object, own));
        Ok(Reply::of(&handle(object)))
    }

    pub fn update(
        &mut self,
        member: Id,
        object: &Handle,
        (values, tag): (Values, Tag),
        time: Option<&Handle>,
    ) -> Outcome<()> {
        let selection = self.known(member, object, values.0.iter().map(|own| &own.attribute))?;
        self.require_owned(member, &selection)?;
        let is_timed = |attribute: Id| {
            time.is_some() && self.members[&member].clock.regulates() && self.fom.attributes[attribute].is_timed
        };
        let (stamp, mut letters) =
            (time.map(|own| self.decode_time(own, "InvalidLogicalTime")).transpose()?, Vec::new());
        if let Some(stamp) = stamp.filter(|_| selection.1.iter().any(|&own| is_timed(own))) {
            self.require_ahead(member, stamp)?;
        }
        for (&receiver, own) in self.members.iter().filter(|own| *own.0 != member) {
            let Some(subscribed) = own.known.get(&selection.0).and_then(|class| own.subscribed.get(class)) else {
                continue;
            };
            require(own.clock.has_room(), "RTIinternalError", "a federate has fallen too far behind")?;
            for is_sent_timed in [false, true] {
                let is_due = |own: &Handle| subscribed.contains(&id(own)) && is_timed(id(own)) == is_sent_timed;
                let values: Values = values.0.iter().filter(|own| is_due(&own.attribute)).cloned().collect();
                if values.0.is_empty() {
                    continue;
                }
                let (object, tag, transport, producer) =
                    (object.clone(), tag.clone(), handle(RELIABLE), handle(member));
                let callback = match time.cloned() {
                    None => Callback::Reflect { object, values, tag, transport, producer },
                    Some(time) => {
                        let (is_sent_timed, is_received_timed) = (is_sent_timed.into(), 0);
                        Callback::ReflectWithTime {
                            object,
                            values,
                            tag,
                            transport,
                            producer,
                            regions: Absent,
                            time,
                            is_sent_timed,
                            is_received_timed,
                        }
                    }
                };
                letters.push((receiver, callback, stamp.filter(|_| is_sent_timed)));
            }
        }
        letters.into_iter().for_each(|(receiver, callback, stamp)| self.post(receiver, callback, stamp));
        Ok(())
    }

    pub fn delete(&mut self, member: Id, object: &Handle, tag: Tag) -> Outcome<()> {
        let object = self.known(member, object, [])?.0;
        require(self.objects[&object].owners.get(&PRIVILEGE) == Some(&member), "DeletePrivilegeNotHeld", "")?;
        self.remove(object, member, tag);
        Ok(())
    }

    /// Updates of it that are still on their way are dropped.
    pub fn remove(&mut self, object: Id, producer: Id, tag: Tag) {
        self.objects.remove(&object).map(|own| self.names.remove(&own.name));
        let knows = self.members.iter_mut().filter_map(|(member, own)| own.known.remove(&object).map(|_| *member));
        for member in knows.filter(|own| *own != producer).collect::<Vec<_>>() {
            self.member(member).clock.forget(&handle(object));
            self.post(
                member,
                Callback::Remove { object: handle(object), tag: tag.clone(), producer: handle(producer) },
                None,
            );
        }
    }

    /// Each of the others that own any of these is to update them.
    pub fn ask_owners(&mut self, member: Id, (object, attributes): Selection, tag: &Tag) {
        let owners = &self.objects[&object].owners;
        let asked = attributes.iter().filter_map(|own| Some((*owners.get(own).filter(|own| **own != member)?, *own)));
        self.tell_each(asked.collect(), |_, attributes| Callback::Provide {
            object: handle(object),
            attributes,
            tag: tag.clone(),
        });
    }

    pub fn request_class(&mut self, member: Id, class: &Handle, attributes: &Handles, tag: &Tag) -> Outcome<()> {
        let attributes = self.attributes(self.class(class)?, &attributes.0)?;
        let is_of = |own: &Object| self.fom.lineage(own.class).any(|own| own == id(class));
        let objects: Vec<Id> = self.objects.iter().filter(|own| is_of(own.1)).map(|own| *own.0).collect();
        objects.into_iter().for_each(|own| self.ask_owners(member, (own, attributes.clone()), tag));
        Ok(())
    }

    /// One callback for each federate in `pairs`, with all the attributes that stand beside it.
    pub fn tell_each(&mut self, pairs: Vec<(Id, Id)>, callback: impl Fn(Id, Handles) -> Callback) {
        grouped(pairs).into_iter().for_each(|(member, attributes)| self.tell(member, callback(member, attributes)));
    }
}

pub(super) fn grouped(pairs: Vec<(Id, Id)>) -> BTreeMap<Id, Handles> {
    let mut all = BTreeMap::<Id, Handles>::new();
    pairs.into_iter().for_each(|(member, attribute)| all.entry(member).or_default().0.push(handle(attribute)));
    all
}
