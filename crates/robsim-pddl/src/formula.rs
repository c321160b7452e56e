//! Atoms and conditions, and how PDDL writes them.

use std::collections::BTreeSet;
use std::fmt;

/// A fact, a cost function with its arguments, or the call of an action. An argument that starts with `?` is a variable.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Atom {
    pub name: String,
    pub arguments: Vec<String>,
}

/// The facts that hold. All others do not.
pub type State = BTreeSet<Atom>;

/// A variable or an object. It has several types only if they were written with `either`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Typed {
    pub name: String,
    pub kinds: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Condition {
    Atom(Atom),
    Equal(String, String),
    Not(Box<Condition>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Imply(Box<Condition>, Box<Condition>),
    Forall(Vec<Typed>, Box<Condition>),
    Exists(Vec<Typed>, Box<Condition>),
}

/// Variables with their objects, the innermost last.
pub(crate) type Binding<'a> = Vec<(&'a str, &'a str)>;

pub(crate) fn value_of<'a>(term: &'a str, binding: &Binding<'a>) -> &'a str {
    binding.iter().rfind(|(variable, _)| *variable == term).map_or(term, |(_, object)| object)
}

impl Atom {
    pub fn new(name: &str, arguments: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let arguments = arguments.into_iter().map(|own| own.as_ref().to_lowercase()).collect();
        Self { name: name.to_lowercase(), arguments }
    }

    pub(crate) fn bound(&self, binding: &Binding) -> Self {
        let arguments = self.arguments.iter().map(|term| value_of(term, binding).into()).collect();
        Self { name: self.name.clone(), arguments }
    }
}

impl Typed {
    pub fn new(name: &str, kind: &str) -> Self {
        Self { name: name.to_lowercase(), kinds: vec![kind.to_lowercase()] }
    }
}

impl Condition {
    pub const ALWAYS: Self = Self::And(Vec::new());

    /// The parts that must all hold, with nested conjunctions opened.
    pub fn conjuncts(&self) -> Vec<&Self> {
        match self {
            Self::And(parts) => parts.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }

    pub(crate) fn bound(&self, binding: &Binding) -> Self {
        let all = |parts: &[Self]| parts.iter().map(|part| part.bound(binding)).collect();
        let within = |variables: &[Typed], body: &Self| {
            let is_free = |(name, _): &(&str, &str)| variables.iter().all(|own| own.name != *name);
            Box::new(body.bound(&binding.iter().copied().filter(is_free).collect()))
        };
        match self {
            Self::Atom(atom) => Self::Atom(atom.bound(binding)),
            Self::Equal(left, right) => Self::Equal(value_of(left, binding).into(), value_of(right, binding).into()),
            Self::Not(inner) => Self::Not(inner.bound(binding).into()),
            Self::And(parts) => Self::And(all(parts)),
            Self::Or(parts) => Self::Or(all(parts)),
            Self::Imply(given, then) => Self::Imply(given.bound(binding).into(), then.bound(binding).into()),
            Self::Forall(variables, body) => Self::Forall(variables.clone(), within(variables, body)),
            Self::Exists(variables, body) => Self::Exists(variables.clone(), within(variables, body)),
        }
    }
}

fn write_list(out: &mut fmt::Formatter<'_>, head: &str, items: &[impl fmt::Display]) -> fmt::Result {
    write!(out, "({head}")?;
    items.iter().try_for_each(|item| write!(out, " {item}"))?;
    out.write_str(")")
}

impl fmt::Display for Atom {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_list(out, &self.name, &self.arguments)
    }
}

impl fmt::Display for Typed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} - ", self.name)?;
        match self.kinds.as_slice() {
            [kind] => out.write_str(kind),
            kinds => write_list(out, "either", kinds),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spaced = |variables: &[Typed]| variables.iter().map(Typed::to_string).collect::<Vec<_>>().join(" ");
        match self {
            Self::Atom(atom) => atom.fmt(out),
            Self::Equal(left, right) => write!(out, "(= {left} {right})"),
            Self::Not(inner) => write!(out, "(not {inner})"),
            Self::And(parts) => write_list(out, "and", parts),
            Self::Or(parts) => write_list(out, "or", parts),
            Self::Imply(given, then) => write!(out, "(imply {given} {then})"),
            Self::Forall(variables, body) => write!(out, "(forall ({}) {body})", spaced(variables)),
            Self::Exists(variables, body) => write!(out, "(exists ({}) {body})", spaced(variables)),
        }
    }
}
