//! Why a part of a file could not be expanded.

use robsim_base::{Diagnostic, Location};

pub(super) type Outcome<T> = Result<T, Fault>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Plain,
    /// An unknown name, which may only be the echo of an earlier fault.
    Undefined,
    /// Follows from a fault that has been noted.
    Echo,
    /// Ends the whole expansion.
    Limit,
}

#[derive(Debug)]
pub(super) struct Fault {
    pub diagnostic: Box<Diagnostic>,
    pub kind: Kind,
}

impl Fault {
    pub fn new(cause: impl Into<String>) -> Self {
        Diagnostic::error(cause).into()
    }

    pub fn undefined(cause: String) -> Self {
        Self { kind: Kind::Undefined, ..Self::new(cause) }
    }

    pub fn limit(cause: String) -> Self {
        Self { kind: Kind::Limit, ..Self::new(cause) }
    }

    pub fn remedy(mut self, remedy: impl Into<String>) -> Self {
        self.diagnostic.remedy = Some(remedy.into());
        self
    }

    /// The innermost place is the one to mend, so a place once given stays.
    pub fn at(mut self, location: &Location) -> Self {
        self.diagnostic.location.get_or_insert_with(|| location.clone());
        self
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self { diagnostic: Box::new(diagnostic), kind: Kind::Plain }
    }
}

pub(super) fn fail<T>(cause: impl Into<String>) -> Outcome<T> {
    Err(Fault::new(cause))
}

/// As much of a text as a message should hold.
pub(super) fn brief(text: &str) -> String {
    const LONGEST: usize = 200;
    if text.len() <= LONGEST { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(LONGEST)]) }
}
