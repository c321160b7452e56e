//! Terms: what facts, rules and answers are made of.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, LazyLock};

use robsim_base::{Diagnostic, limits};
use rustc_hash::FxHasher;
use ustr::Ustr;

static CELL: LazyLock<Ustr> = LazyLock::new(|| "[|]".into());

#[derive(Clone)]
pub enum Term {
    Variable(u32),
    Int(i64),
    Float(f64),
    Atom(Ustr),
    Compound(Arc<Compound>),
}

pub struct Compound {
    pub name: Ustr,
    pub arguments: Box<[Term]>,
    hash: u64,
    size: u32,
    /// A list counts as one level, since everything goes along one in a loop.
    depth: u16,
    is_ground: bool,
}

/// What names a predicate: a name, and a number of arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Key(pub Ustr, pub usize);

impl Key {
    pub fn new(name: &str, arity: usize) -> Self {
        Self(name.into(), arity)
    }

    /// With a variable for each argument.
    pub fn pattern(self) -> Term {
        Term::with_name(self.0, (0..self.1 as u32).map(Term::Variable))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", Term::Atom(self.0), self.1)
    }
}

impl Term {
    pub fn atom(name: &str) -> Self {
        Self::Atom(name.into())
    }

    pub fn new(name: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        Self::with_name(name.into(), arguments)
    }

    /// With no arguments, it is an atom.
    pub fn with_name(name: Ustr, arguments: impl IntoIterator<Item = Self>) -> Self {
        let arguments: Box<[Self]> = arguments.into_iter().collect();
        if arguments.is_empty() {
            return Self::Atom(name);
        }
        let (mut hasher, mut size, mut depth, mut is_ground) = (FxHasher::default(), 1u32, 0u16, true);
        hasher.write_u64(name.precomputed_hash());
        for (index, own) in arguments.iter().enumerate() {
            hasher.write_u64(own.digest());
            let is_tail = index == 1 && arguments.len() == 2 && name == *CELL && own.as_cell().is_some();
            (size, is_ground) = (size.saturating_add(own.size() as u32), is_ground && own.is_ground());
            depth = depth.max((own.depth() as u16).saturating_add(u16::from(!is_tail)));
        }
        Self::Compound(Arc::new(Compound { name, arguments, hash: hasher.finish(), size, depth, is_ground }))
    }

    pub fn list(items: Vec<Self>) -> Self {
        Self::list_before(items, Self::atom("[]"))
    }

    pub fn list_before(items: Vec<Self>, tail: Self) -> Self {
        items.into_iter().rev().fold(tail, |tail, own| Self::with_name(*CELL, [own, tail]))
    }

    /// All of `goals`, or `true`.
    pub fn all_of(goals: impl IntoIterator<Item = Self, IntoIter: DoubleEndedIterator>) -> Self {
        goals.into_iter().rev().reduce(|rest, own| Self::new(",", [own, rest])).unwrap_or_else(|| Self::atom("true"))
    }

    pub fn negated(self) -> Self {
        Self::new("\\+", [self])
    }

    pub fn key(&self) -> Option<Key> {
        match self {
            Self::Atom(name) => Some(Key(*name, 0)),
            Self::Compound(own) => Some(Key(own.name, own.arguments.len())),
            _ => None,
        }
    }

    pub fn arguments(&self) -> &[Self] {
        if let Self::Compound(own) = self { &own.arguments } else { &[] }
    }

    /// Its name and its arguments, for matching. A number or a variable has a name that no atom can have.
    pub fn parts(&self) -> (&'static str, &[Self]) {
        (self.key().map_or("\0", |own| own.0.as_str()), self.arguments())
    }

    pub fn as_atom(&self) -> Option<&'static str> {
        if let Self::Atom(name) = self { Some(name.as_str()) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Int(own) => Some(own as f64),
            Self::Float(own) => Some(own),
            _ => None,
        }
    }

    pub fn is_variable(&self) -> bool {
        matches!(self, Self::Variable(_))
    }

    /// An atom with no quotes, and any other term as it is written.
    pub fn text(&self) -> String {
        self.as_atom().map_or_else(|| self.to_string(), Into::into)
    }

    /// The head and the tail of a list.
    pub fn as_cell(&self) -> Option<(&Self, &Self)> {
        match self {
            Self::Compound(own) if own.name == *CELL && own.arguments.len() == 2 => {
                Some((&own.arguments[0], &own.arguments[1]))
            }
            _ => None,
        }
    }

    /// The items that it starts with, and what is left.
    pub fn spine(&self) -> (Vec<&Self>, &Self) {
        let (mut items, mut rest) = (Vec::new(), self);
        while let Some((head, tail)) = rest.as_cell() {
            items.push(head);
            rest = tail;
        }
        (items, rest)
    }

    pub fn as_list(&self) -> Option<Vec<Self>> {
        let (items, rest) = self.spine();
        (rest.as_atom() == Some("[]")).then(|| items.into_iter().cloned().collect())
    }

    /// The goals of `a, b, c`, without any `true`.
    pub fn conjuncts(&self) -> Vec<Self> {
        match self.parts() {
            (",", [first, second]) => [first.conjuncts(), second.conjuncts()].concat(),
            ("true", []) => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    pub fn is_ground(&self) -> bool {
        if let Self::Compound(own) = self { own.is_ground } else { !self.is_variable() }
    }

    pub(crate) fn size(&self) -> usize {
        if let Self::Compound(own) = self { own.size as usize } else { 1 }
    }

    fn depth(&self) -> usize {
        if let Self::Compound(own) = self { own.depth.into() } else { 0 }
    }

    pub fn within_limits(self) -> Result<Self, Diagnostic> {
        if self.depth() > limits::TERM_DEPTH || self.size() > limits::TERM_SIZE { Err(too_large()) } else { Ok(self) }
    }

    pub(crate) fn digest(&self) -> u64 {
        let mixed = |kind: u8, bits: u64| {
            let mut hasher = FxHasher::default();
            (kind, bits).hash(&mut hasher);
            hasher.finish()
        };
        match self {
            Self::Variable(own) => mixed(1, (*own).into()),
            Self::Int(own) => mixed(2, *own as u64),
            Self::Float(own) => mixed(3, own.to_bits()),
            Self::Atom(own) => own.precomputed_hash(),
            Self::Compound(own) => own.hash,
        }
    }

    /// Shows it and each term within it, from the left, for as far in as `visit` returns true.
    pub fn walk(&self, visit: &mut impl FnMut(&Self) -> bool) {
        let mut term = self;
        while let Some((last, others)) = term.arguments().split_last().filter(|_| visit(term)) {
            others.iter().for_each(|own| own.walk(visit));
            term = last;
        }
        if term.arguments().is_empty() {
            visit(term);
        }
    }

    /// Each once, from the left.
    pub fn variables(&self) -> Vec<u32> {
        let mut found = indexmap::IndexSet::new();
        self.walk(&mut |own| {
            if let Self::Variable(index) = own {
                found.insert(*index);
            }
            !own.is_ground()
        });
        found.into_iter().collect()
    }

    /// One more than its highest variable.
    pub fn width(&self) -> u32 {
        if self.is_ground() { 0 } else { self.variables().into_iter().max().map_or(0, |own| own + 1) }
    }

    pub fn map_variables(&self, map: &mut impl FnMut(u32) -> Self) -> Self {
        match self {
            Self::Variable(index) => map(*index),
            Self::Compound(own) if !own.is_ground && self.as_cell().is_some() => {
                let (mut items, mut rest) = (Vec::new(), self);
                while let Some((head, tail)) = rest.as_cell().filter(|_| !rest.is_ground()) {
                    items.push(head.map_variables(map));
                    rest = tail;
                }
                Self::list_before(items, rest.map_variables(map))
            }
            Self::Compound(own) if !own.is_ground => {
                Self::with_name(own.name, own.arguments.iter().map(|own| own.map_variables(map)))
            }
            _ => self.clone(),
        }
    }

    pub fn shifted(&self, by: u32) -> Self {
        self.map_variables(&mut |own| Self::Variable(own + by))
    }

    /// With its variables numbered from the left, so that terms which differ only in those are equal.
    pub fn canonical(&self) -> Self {
        let mut seen = indexmap::IndexSet::new();
        self.map_variables(&mut |own| Self::Variable(seen.insert_full(own).0 as u32))
    }

    /// With `values` in the place of the variables of their numbers.
    pub fn filled(&self, values: &[Self]) -> Self {
        self.map_variables(&mut |own| values.get(own as usize).cloned().unwrap_or(Self::Variable(own)))
    }

    /// Gives values to the variables that have none yet, such that it comes to equal `ground`.
    pub fn matches(&self, ground: &Self, values: &mut [Self]) -> bool {
        let (mut pattern, mut ground) = (self, ground);
        loop {
            match (pattern, pattern.arguments().split_last(), ground.arguments().split_last()) {
                (&Self::Variable(index), ..) => {
                    let value = &mut values[index as usize];
                    if value.is_variable() {
                        *value = ground.clone();
                    }
                    return value == ground;
                }
                (_, Some((last, others)), Some(theirs)) if !pattern.is_ground() && pattern.key() == ground.key() => {
                    if !others.iter().zip(theirs.1).all(|(own, other)| own.matches(other, values)) {
                        return false;
                    }
                    (pattern, ground) = (last, theirs.0);
                }
                _ => return pattern == ground,
            }
        }
    }

    pub fn covers(&self, ground: &Self) -> bool {
        self.matches(ground, &mut vec![Self::Variable(0); self.width() as usize])
    }
}

pub(crate) fn too_large() -> Diagnostic {
    Diagnostic::error(format!(
        "a term contains itself, or is beyond the limit of {} levels or {} parts",
        limits::TERM_DEPTH,
        limits::TERM_SIZE
    ))
}

impl Drop for Compound {
    /// In a loop, since a list may be long.
    fn drop(&mut self) {
        let take = |own: &mut Self| own.arguments.last_mut().map(|own| std::mem::replace(own, Term::Int(0)));
        let mut next = take(self);
        while let Some(Term::Compound(own)) = next {
            next = Arc::into_inner(own).and_then(|mut own| take(&mut own));
        }
    }
}

/// The standard order: variables, numbers, atoms, and then compounds by arity, name and arguments.
impl Ord for Term {
    fn cmp(&self, other: &Self) -> Ordering {
        let rank = |own: &Self| match own {
            Self::Variable(_) => 0,
            Self::Float(_) | Self::Int(_) => 1,
            Self::Atom(_) => 2,
            Self::Compound(_) => 3,
        };
        let (mut left, mut right) = (self, other);
        loop {
            return match (left, right) {
                (Self::Variable(a), Self::Variable(b)) => a.cmp(b),
                (Self::Int(a), Self::Int(b)) => a.cmp(b),
                (Self::Float(a), Self::Float(b)) => a.total_cmp(b),
                (Self::Int(a), Self::Float(b)) => (*a as f64).total_cmp(b).then(Ordering::Greater),
                (Self::Float(a), Self::Int(b)) => a.total_cmp(&(*b as f64)).then(Ordering::Less),
                (Self::Atom(a), Self::Atom(b)) if a == b => Ordering::Equal,
                (Self::Atom(a), Self::Atom(b)) => (b == "[]").cmp(&(a == "[]")).then_with(|| a.cmp(b)),
                (Self::Compound(a), Self::Compound(b)) if Arc::ptr_eq(a, b) => Ordering::Equal,
                (Self::Compound(a), Self::Compound(b)) => {
                    let (ours, theirs, last) = (&a.arguments, &b.arguments, a.arguments.len() - 1);
                    let by_name = || if a.name == b.name { Ordering::Equal } else { a.name.cmp(&b.name) };
                    match ours
                        .len()
                        .cmp(&theirs.len())
                        .then_with(by_name)
                        .then_with(|| ours[..last].cmp(&theirs[..last]))
                    {
                        Ordering::Equal => (left, right) = (&ours[last], &theirs[last]),
                        order => return order,
                    }
                    continue;
                }
                _ => rank(left).cmp(&rank(right)),
            };
        }
    }
}

impl PartialOrd for Term {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Term {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Atom(a), Self::Atom(b)) => a == b,
            _ => self.digest() == other.digest() && self.cmp(other).is_eq(),
        }
    }
}

impl Eq for Term {}

impl Hash for Term {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.digest());
    }
}
