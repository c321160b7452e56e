//! What a variable of a query may come to.

use robsim_base::{Diagnostic, limits};
use robsim_logic::Term;

#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// It has no value.
    Unknown,
    Int(i64),
    Float(f64),
    Atom(String),
    List(Vec<Value>),
    /// A name with its arguments.
    Compound(String, Vec<Value>),
}

impl Value {
    pub(crate) fn of(term: &Term) -> Self {
        match (term, term.spine()) {
            (_, (items, rest)) if rest.as_atom() == Some("[]") => Self::List(items.into_iter().map(Self::of).collect()),
            // A list that does not end is its items and its tail.
            (_, (items, rest)) if !items.is_empty() => {
                Self::Compound("[|]".into(), items.into_iter().chain([rest]).map(Self::of).collect())
            }
            (Term::Variable(_), _) => Self::Unknown,
            (&Term::Int(own), _) => Self::Int(own),
            (&Term::Float(own), _) => Self::Float(own),
            (Term::Atom(own), _) => Self::Atom(own.to_string()),
            (Term::Compound(own), _) => {
                Self::Compound(own.name.to_string(), own.arguments.iter().map(Self::of).collect())
            }
        }
    }

    /// `variables` counts those that have been given out.
    pub(crate) fn term(&self, depth: usize, variables: &mut u32) -> Result<Term, Diagnostic> {
        let mut all =
            |own: &[Self]| own.iter().map(|own| own.term(depth + 1, variables)).collect::<Result<Vec<_>, _>>();
        match self {
            _ if depth > limits::TERM_DEPTH => {
                Err(Diagnostic::error(format!("a value is limited to {} levels", limits::TERM_DEPTH)))
            }
            &Self::Int(own) => Ok(Term::Int(own)),
            &Self::Float(own) => robsim_base::units::sound(own).map(Term::Float),
            Self::Atom(own) => Ok(Term::atom(own)),
            Self::List(items) => Term::list(all(items)?).within_limits(),
            Self::Compound(name, arguments) => Term::new(name, all(arguments)?).within_limits(),
            Self::Unknown => {
                *variables += 1;
                Ok(Term::Variable(*variables - 1))
            }
        }
    }
}
