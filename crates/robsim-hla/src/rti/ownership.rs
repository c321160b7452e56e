//! How single attributes go from one federate to another.

use std::collections::BTreeSet;

use super::execution::Execution;
use super::objects::{Object, Selection, grouped};
use super::{Id, Outcome, handle, require};
use crate::protocol::{Callback, Handle, Handles, Reply, Tag};

/// A callback about some attributes of an object, for each federate in a list of federates and attributes.
macro_rules! notify {
    ($execution:ident, $pairs:expr, $kind:ident, $object:expr, $tag:expr) => {
        $execution.tell_each($pairs, |_, attributes| Callback::$kind {
            object: handle($object),
            attributes,
            tag: $tag.clone(),
        })
    };
}

impl Object {
    fn is_wanted(&self, attribute: Id) -> bool {
        self.wanted.get(&attribute).is_some_and(|own| !own.is_empty())
    }
}

impl Execution {
    /// Of one that is known to be there.
    fn object(&mut self, object: Id) -> &mut Object {
        self.objects.get_mut(&object).expect("what a member knows is there")
    }

    pub fn require_owned(&self, member: Id, (object, attributes): &Selection) -> Outcome<()> {
        require(
            attributes.iter().all(|own| self.objects[object].owners.get(own) == Some(&member)),
            "AttributeNotOwned",
            "",
        )
    }

    pub fn owned(&self, member: Id, object: &Handle, attributes: &Handles) -> Outcome<Selection> {
        let selection = self.known(member, object, &attributes.0)?;
        self.require_owned(member, &selection).map(|()| selection)
    }

    /// The federates but `member` that could own one of these, each with that.
    fn candidates(&self, member: Id, object: Id, attributes: &[Id]) -> Vec<(Id, Id)> {
        let others = self.members.iter().filter(|own| *own.0 != member);
        let published = others.filter_map(|(other, own)| Some((*other, own.published.get(own.known.get(&object)?)?)));
        published
            .flat_map(|(other, all)| attributes.iter().filter(|own| all.contains(own)).map(move |own| (other, *own)))
            .collect()
    }

    /// Each goes to the first who waits for it, or else is offered to all.
    pub fn release(&mut self, member: Id, (object, attributes): Selection, tag: &Tag) {
        let (own, mut heirs, mut contested, mut unowned) = (self.object(object), Vec::new(), Vec::new(), Vec::new());
        for attribute in attributes {
            own.offered.remove(&attribute);
            match own.wanted.get_mut(&attribute).filter(|own| !own.is_empty()).map(|own| own.remove(0)) {
                Some(heir) => {
                    own.owners.insert(attribute, heir);
                    heirs.push((heir, attribute));
                    contested.extend(own.is_wanted(attribute).then_some((heir, attribute)));
                }
                None => unowned.extend(own.owners.remove(&attribute).map(|_| attribute)),
            }
        }
        notify!(self, heirs, Acquired, object, tag);
        notify!(self, contested, ReleaseWanted, object, tag);
        notify!(self, self.candidates(member, object, &unowned), Offered, object, tag);
    }

    /// It neither owns nor waits for anything of this object any more.
    pub fn withdraw(&mut self, member: Id, object: Id) {
        let own = self.object(object);
        own.wanted.values_mut().for_each(|all| all.retain(|own| *own != member));
        let attributes = own.owned_by(member).collect();
        self.release(member, (object, attributes), &Tag::new());
    }

    /// One who `insists` has the owner asked. Else it gets only what is unowned or on offer.
    pub fn acquire(
        &mut self,
        member: Id,
        (object, attributes, tag): (&Handle, &Handles, &Tag),
        insists: bool,
    ) -> Outcome<()> {
        let ((object, attributes), asker) = (self.known(member, object, &attributes.0)?, &self.members[&member]);
        let published = asker.published.get(&asker.known[&object]);
        require(published.is_some(), "ObjectClassNotPublished", "")?;
        require(published.is_some_and(|own| own.is_superset(&attributes)), "AttributeNotPublished", "")?;
        let own = self.object(object);
        require(own.owned_by(member).all(|own| !attributes.contains(&own)), "FederateOwnsAttributes", "")?;
        let is_waiting = |attribute: &Id| own.wanted.get(attribute).is_some_and(|own| own.contains(&member));
        require(insists || !attributes.iter().any(is_waiting), "AttributeAlreadyBeingAcquired", "")?;
        let [mut taken, mut refused, mut to_confirm, mut to_release] = [const { Vec::new() }; 4];
        for attribute in attributes {
            match (own.owners.get(&attribute).copied(), own.offered.contains(&attribute)) {
                (None, _) => {
                    own.owners.insert(attribute, member);
                    taken.push((member, attribute));
                }
                (Some(_), false) if !insists => refused.push((member, attribute)),
                (Some(owner), is_offered) => {
                    let queue = own.wanted.entry(attribute).or_default();
                    queue.extend((!queue.contains(&member)).then_some(member));
                    if is_offered { &mut to_confirm } else { &mut to_release }.push((owner, attribute));
                }
            }
        }
        notify!(self, taken, Acquired, object, tag);
        notify!(self, refused, Unavailable, object, tag);
        notify!(self, to_confirm, ConfirmationWanted, object, tag);
        notify!(self, to_release, ReleaseWanted, object, tag);
        Ok(())
    }

    pub fn offer(&mut self, member: Id, object: &Handle, attributes: &Handles, tag: &Tag) -> Outcome<()> {
        let (object, attributes) = self.owned(member, object, attributes)?;
        let own = self.object(object);
        require(own.offered.is_disjoint(&attributes), "AttributeAlreadyBeingDivested", "")?;
        own.offered.extend(&attributes);
        let (wanted, others): (Vec<Id>, Vec<Id>) =
            attributes.into_iter().partition(|&attribute| own.is_wanted(attribute));
        notify!(self, wanted.into_iter().map(|own| (member, own)).collect(), ConfirmationWanted, object, tag);
        notify!(self, self.candidates(member, object, &others), Offered, object, tag);
        Ok(())
    }

    pub fn confirm(&mut self, member: Id, object: &Handle, attributes: &Handles, tag: &Tag) -> Outcome<()> {
        let selection = self.owned(member, object, attributes)?;
        let own = &self.objects[&selection.0];
        require(own.offered.is_superset(&selection.1), "AttributeDivestitureWasNotRequested", "")?;
        require(selection.1.iter().all(|&attribute| own.is_wanted(attribute)), "NoAcquisitionPending", "")?;
        self.release(member, selection, tag);
        Ok(())
    }

    pub fn deny(&mut self, member: Id, object: &Handle, attributes: &Handles, tag: &Tag) -> Outcome<()> {
        let (object, attributes) = self.owned(member, object, attributes)?;
        let queues = self.object(object).wanted.extract_if(.., |own, _| attributes.contains(own));
        let refused = queues.flat_map(|(attribute, all)| all.into_iter().map(move |own| (own, attribute))).collect();
        notify!(self, refused, Unavailable, object, tag);
        Ok(())
    }

    pub fn divest_if_wanted(&mut self, member: Id, object: &Handle, attributes: &Handles, tag: &Tag) -> Outcome {
        let (object, attributes) = self.owned(member, object, attributes)?;
        let wanted: BTreeSet<Id> = attributes.into_iter().filter(|&own| self.objects[&object].is_wanted(own)).collect();
        let reply = Reply::of(&wanted.iter().copied().map(handle).collect::<Handles>());
        self.release(member, (object, wanted), tag);
        Ok(reply)
    }

    pub fn query_ownership(&mut self, member: Id, object: &Handle, attributes: &Handles) -> Outcome<()> {
        const NOBODY: Id = 0;
        let (known, attributes) = self.known(member, object, &attributes.0)?;
        let pairs =
            attributes.into_iter().map(|own| (self.objects[&known].owners.get(&own).copied().unwrap_or(NOBODY), own));
        for (owner, attributes) in grouped(pairs.collect()) {
            let object = object.clone();
            let answer = match owner {
                NOBODY => Callback::NotOwned { object, attributes },
                _ => Callback::OwnedBy { object, attributes, owner: handle(owner) },
            };
            self.tell(member, answer);
        }
        Ok(())
    }
}
