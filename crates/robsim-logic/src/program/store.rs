//! The clauses of one predicate, with an index for each way in which it has been called.

use std::collections::BTreeMap;
use std::hash::Hasher;
use std::sync::Arc;

use rustc_hash::FxHasher;

use super::Keeper;
use crate::{Key, Term};

#[derive(Debug)]
pub(crate) struct Clause {
    pub key: Key,
    pub head: Term,
    pub body: Option<Term>,
    /// How many variables it has.
    pub width: u32,
    /// Its place among the others.
    pub order: i64,
    pub birth: Birth,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Birth {
    /// At this one of the program's origins.
    Written(u32),
    Asserted,
    Concluded,
    Library,
}

impl Clause {
    pub fn is_plain(&self) -> bool {
        self.body.is_none() && self.width == 0
    }
}

/// Which arguments of a call are known, and a digest of those.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Probe {
    pub mask: u32,
    pub digest: u64,
}

impl Probe {
    pub fn of_call<'a>(arguments: impl Iterator<Item = &'a Term>) -> Self {
        let (mut mask, mut hasher) = (0, FxHasher::default());
        for (index, own) in arguments.take(32).enumerate().filter(|own| own.1.is_ground()) {
            mask |= 1 << index;
            hasher.write_u64(own.digest());
        }
        Self { mask, digest: hasher.finish() }
    }

    /// That of the calls with this mask which `head` may answer. `None` if it may answer any.
    pub fn of_head(head: &Term, mask: u32) -> Option<Self> {
        const UNKNOWN: &Term = &Term::Variable(0);
        let arguments = head.arguments().iter().take(32).enumerate();
        let probe = Self::of_call(arguments.map(|(index, own)| if mask >> index & 1 == 1 { own } else { UNKNOWN }));
        (probe.mask == mask).then_some(probe)
    }

    fn shelf(head: &Term, mask: u32) -> Self {
        Self::of_head(head, mask).unwrap_or(Self::loose(mask))
    }

    fn loose(mask: u32) -> Self {
        Self { mask, digest: 0 }
    }
}

#[derive(Clone, Default)]
pub(crate) struct Predicate {
    pub keeper: Keeper,
    pub is_dynamic: bool,
    pub is_tabled: bool,
    /// Whether it came with the engine or its world, and so gives way to a user's own.
    pub is_given: bool,
    clauses: BTreeMap<i64, Arc<Clause>>,
    /// How many of them have a body or a variable.
    general: usize,
    masks: Vec<u32>,
    index: BTreeMap<(Probe, i64), Arc<Clause>>,
}

impl Predicate {
    /// Whether it is nothing but facts with no variable.
    pub fn is_plain(&self) -> bool {
        matches!(self.keeper, Keeper::Clauses) && self.general == 0
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Arc<Clause>> {
        self.clauses.values()
    }

    pub fn insert(&mut self, clause: &Arc<Clause>) {
        self.general += usize::from(!clause.is_plain());
        self.clauses.insert(clause.order, clause.clone());
        for &mask in &self.masks {
            self.index.insert((Probe::shelf(&clause.head, mask), clause.order), clause.clone());
        }
    }

    /// It says whether the clause was there.
    pub fn remove(&mut self, clause: &Clause) -> bool {
        if self.clauses.remove(&clause.order).is_none() {
            return false;
        }
        self.general -= usize::from(!clause.is_plain());
        for &mask in &self.masks {
            self.index.remove(&(Probe::shelf(&clause.head, mask), clause.order));
        }
        true
    }

    /// Those that may answer a call, the last first.
    pub fn candidates(&mut self, probe: Probe) -> Vec<Arc<Clause>> {
        const FEW: usize = 6;
        if probe.mask == 0 || self.clauses.len() <= FEW {
            return self.clauses.values().rev().cloned().collect();
        }
        if !self.masks.contains(&probe.mask) {
            self.masks.push(probe.mask);
            let shelved =
                self.clauses.values().map(|own| ((Probe::shelf(&own.head, probe.mask), own.order), own.clone()));
            self.index.extend(shelved);
        }
        let shelf = |probe| self.index.range((probe, i64::MIN)..=(probe, i64::MAX)).rev().map(|own| own.1.clone());
        let mut found: Vec<Arc<Clause>> = shelf(probe).collect();
        if self.general > 0 && probe != Probe::loose(probe.mask) {
            found.extend(shelf(Probe::loose(probe.mask)));
            found.sort_by_key(|own| -own.order);
        }
        found
    }
}
