//! What can go wrong.

use std::fmt;
use std::path::Path;

use robsim_base::{Diagnostic, Faults, Location, Severity};
use robsim_sim::Stop;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file or an argument is at fault.
    Input,
    /// A result could not be written.
    Output,
    /// The robot did not manage its task.
    TaskFailed,
    /// No pose, path or timing was found, or there is no plan.
    NoSolution,
    /// The work stopped at its budget, with no answer either way.
    OutOfBudget,
    /// The motion grew without bound.
    BrokeDown,
    /// The progress callback asked to stop.
    Cancelled,
}

#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    messages: Vec<Message>,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Every fault that was found, with the warnings among them.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    pub(crate) fn new(kind: ErrorKind, cause: impl Into<String>) -> Self {
        Self::of_kind(kind, Diagnostic::error(cause))
    }

    pub(crate) fn of_kind(kind: ErrorKind, fault: Diagnostic) -> Self {
        Self { kind, messages: vec![Message(fault)] }
    }

    pub(crate) fn input(diagnostics: impl IntoIterator<Item = Diagnostic>) -> Self {
        Self { kind: ErrorKind::Input, messages: diagnostics.into_iter().map(Message).collect() }
    }

    /// For an inner crate, which takes one fault.
    pub(crate) fn into_fault(self) -> Diagnostic {
        self.messages.into_iter().find(Message::is_error).map_or_else(|| Diagnostic::error("it failed"), |own| own.0)
    }

    pub(crate) fn writing(path: &Path, why: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Output, format!("cannot write `{}`: {why}", path.display()))
    }

    pub(crate) fn stopped(stop: Stop) -> Self {
        match stop {
            Stop::TaskFailed(cause) => Self::new(ErrorKind::TaskFailed, cause),
            Stop::BrokeDown(cause) => Self::new(ErrorKind::BrokeDown, cause),
        }
    }
}

/// A fault of an inner crate as an input error. A `From` would show the inner type.
pub(crate) fn bad(diagnostic: Diagnostic) -> Error {
    Error::input([diagnostic])
}

/// What a reader gives, with its warnings.
pub(crate) fn read<T>(reader: impl FnOnce(&Faults) -> Option<T>) -> Result<(T, Vec<Message>)> {
    let faults = Faults::default();
    match reader(&faults).filter(|_| !faults.has_errors()) {
        Some(value) => Ok((value, faults.list().into_iter().map(Message).collect())),
        None => Err(Error::input(faults.list())),
    }
}

/// The errors alone, each as `file:line:column: error: cause` with its remedy below.
impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let errors: Vec<String> =
            self.messages.iter().filter(|message| message.is_error()).map(ToString::to_string).collect();
        let text = errors.join("\n");
        out.write_str(text.strip_prefix("error: ").unwrap_or(&text))
    }
}

impl std::error::Error for Error {}

/// One error or warning.
#[derive(Clone, Debug)]
pub struct Message(Diagnostic);

impl Message {
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    pub fn file(&self) -> Option<&str> {
        self.0.location.as_ref().map(Location::file)
    }

    /// Counted from 1.
    pub fn line(&self) -> Option<usize> {
        self.0.location.as_ref().map(Location::line)
    }

    pub fn cause(&self) -> &str {
        &self.0.cause
    }

    pub fn remedy(&self) -> Option<&str> {
        self.0.remedy.as_deref()
    }

    /// The long form for a terminal, which quotes the line at fault.
    #[doc(hidden)]
    pub fn render(&self, color: bool) -> String {
        self.0.render(color)
    }

    pub(crate) fn new(diagnostic: Diagnostic) -> Self {
        Self(diagnostic)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
