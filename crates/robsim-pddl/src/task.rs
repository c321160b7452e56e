//! A ground task: numbered facts and operators, with states as rows of bits.
//!
//! Negations and disjunctions are facts too, derived from the atoms. So every condition is a list of facts, and none
//! grows by being put into a normal form.

use crate::rows::Rows;

pub type Fact = u32;
pub type Operator = u32;

/// It depends only on facts with lower numbers.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Derived {
    /// Of an atom.
    Not(Fact),
    All(Vec<Fact>),
    Any(Vec<Fact>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Change {
    /// Deletions sort first, and so an addition of the same atom prevails.
    pub adds: bool,
    pub condition: Option<Fact>,
    pub atom: Fact,
}

#[derive(Default)]
pub struct Task {
    /// The facts below this are atoms, and the others derived.
    pub atom_count: usize,
    pub derived: Vec<Derived>,
    /// The atoms that hold at first.
    pub start: Vec<Fact>,
    pub goal: Vec<Fact>,
    /// Of each operator. Its rows are sorted.
    pub preconditions: Rows<Fact>,
    pub changes: Rows<Change>,
    pub costs: Vec<f64>,
    /// The number of its action, then those of its objects.
    pub calls: Rows<u32>,
}

#[inline]
pub fn holds(state: &[u64], fact: Fact) -> bool {
    state[fact as usize / 64] >> (fact % 64) & 1 == 1
}

#[inline]
pub fn set(state: &mut [u64], fact: Fact, value: bool) {
    let word = &mut state[fact as usize / 64];
    *word = *word & !(1 << (fact % 64)) | u64::from(value) << (fact % 64);
}

pub fn facts_of(state: &[u64]) -> impl Iterator<Item = Fact> {
    (0..).zip(state).flat_map(|(index, &word): (u32, _)| {
        let nonzero = |bits: u64| (bits != 0).then_some(bits);
        std::iter::successors(nonzero(word), move |bits| nonzero(bits & (bits - 1)))
            .map(move |bits| index * 64 + bits.trailing_zeros())
    })
}

impl Derived {
    pub fn parts(&self) -> &[Fact] {
        match self {
            Self::Not(atom) => std::slice::from_ref(atom),
            Self::All(parts) | Self::Any(parts) => parts,
        }
    }
}

impl Task {
    pub fn fact_count(&self) -> usize {
        self.atom_count + self.derived.len()
    }

    pub fn operators(&self) -> std::ops::Range<Operator> {
        0..self.costs.len() as Operator
    }

    pub fn derived_facts(&self) -> impl Iterator<Item = (Fact, &Derived)> {
        (self.atom_count as Fact..).zip(&self.derived)
    }

    pub fn first_state(&self) -> Vec<u64> {
        let mut state = vec![0; self.fact_count().div_ceil(64)];
        self.start.iter().for_each(|&atom| set(&mut state, atom, true));
        self.derive(&mut state);
        state
    }

    /// Brings the derived facts into line with the atoms.
    pub fn derive(&self, state: &mut [u64]) {
        for (fact, derived) in self.derived_facts() {
            let value = match derived {
                Derived::Not(atom) => !holds(state, *atom),
                Derived::All(parts) => parts.iter().all(|&part| holds(state, part)),
                Derived::Any(parts) => parts.iter().any(|&part| holds(state, part)),
            };
            set(state, fact, value);
        }
    }

    pub fn is_goal(&self, state: &[u64]) -> bool {
        self.goal.iter().all(|&fact| holds(state, fact))
    }

    #[inline]
    pub fn allows(&self, state: &[u64], operator: Operator) -> bool {
        self.preconditions[operator].iter().all(|&fact| holds(state, fact))
    }

    pub fn apply(&self, state: &[u64], operator: Operator, next: &mut [u64]) {
        next.copy_from_slice(state);
        for change in &self.changes[operator] {
            if change.condition.is_none_or(|fact| holds(state, fact)) {
                set(next, change.atom, change.adds);
            }
        }
        self.derive(next);
    }
}
