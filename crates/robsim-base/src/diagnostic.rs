//! Errors and warnings about input: file, line, cause and remedy.

use std::cell::{Cell, RefCell};
use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::Location;
use crate::display::printable;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub severity: Severity,
    pub location: Option<Location>,
    pub cause: String,
    pub remedy: Option<String>,
}

impl Diagnostic {
    pub fn error(cause: impl Into<String>) -> Self {
        Self { severity: Severity::Error, location: None, cause: cause.into(), remedy: None }
    }

    pub fn warning(cause: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(cause) }
    }

    pub fn at(self, location: &Location) -> Self {
        Self { location: Some(location.clone()), ..self }
    }

    /// Unless it has a place already.
    pub fn or_at(self, location: &Location) -> Self {
        if self.location.is_some() { self } else { self.at(location) }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..self }
    }

    /// The long form for a terminal, with the offending line.
    pub fn render(&self, color: bool) -> String {
        const LONGEST_EXCERPT: usize = 2000;
        let level = if self.severity == Severity::Error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(printable(&self.cause)));
        if let Some(location) = &self.location {
            let (line, marked) = location.excerpt();
            if line.len() > LONGEST_EXCERPT {
                return self.to_string();
            }
            let snippet = Snippet::source(line).line_start(location.line()).path(location.file());
            group = group.element(snippet.annotation(AnnotationKind::Primary.span(marked)));
        }
        if let Some(remedy) = &self.remedy {
            group = group.element(Level::HELP.message(printable(remedy)));
        }
        if color { Renderer::styled() } else { Renderer::plain() }.render(&[group])
    }
}

/// The short form: `file:line:column: error: cause`, and the remedy below it.
impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(out, "{location:?}: ")?;
        }
        let severity = if self.severity == Severity::Error { "error" } else { "warning" };
        write!(out, "{severity}: {}", printable(&self.cause))?;
        self.remedy.as_ref().map_or(Ok(()), |remedy| write!(out, "\n  help: {}", printable(remedy)))
    }
}

/// Collects everything wrong with some input. Readers go on after a fault, so that the user sees them all at once.
#[derive(Debug, Default)]
pub struct Faults {
    kept: RefCell<Vec<Diagnostic>>,
    errors: Cell<usize>,
    warnings: Cell<usize>,
}

impl Faults {
    /// Of each severity. Past this a list helps nobody, and suggestions for each would take long.
    const KEPT: usize = 200;

    pub fn push(&self, diagnostic: Diagnostic) {
        let count = if diagnostic.severity == Severity::Error { &self.errors } else { &self.warnings };
        count.update(|count| count + 1);
        if count.get() <= Self::KEPT {
            self.kept.borrow_mut().push(diagnostic);
        } else if count.get() == Self::KEPT + 1 {
            let cause = format!("there are more of these; only the first {} are shown", Self::KEPT);
            self.kept.borrow_mut().push(Diagnostic { severity: diagnostic.severity, ..Diagnostic::error(cause) });
        }
    }

    /// Takes back a warning that no longer holds.
    pub fn withdraw(&self, warning: &Diagnostic) {
        self.kept.borrow_mut().retain(|own| own.severity == Severity::Error || own.cause != warning.cause);
    }

    /// Notes a fault that leaves the reader with no value.
    pub fn refuse<T>(&self, diagnostic: Diagnostic) -> Option<T> {
        self.push(diagnostic);
        None
    }

    /// The value, or `None` with the fault noted.
    pub fn take<T>(&self, result: Result<T, Diagnostic>) -> Option<T> {
        result.map_or_else(|diagnostic| self.refuse(diagnostic), Some)
    }

    /// What `read` gives, unless it noted an error.
    pub fn unless_any<T>(&self, read: impl FnOnce() -> Option<T>) -> Option<T> {
        let before = self.errors.get();
        read().filter(|_| self.errors.get() == before)
    }

    pub fn has_errors(&self) -> bool {
        self.errors.get() > 0
    }

    /// True once further errors would not be shown, so that a reader may stop.
    pub fn is_full(&self) -> bool {
        self.errors.get() > Self::KEPT
    }

    /// What has been found so far: each file's faults together, in the order of their lines.
    pub fn list(&self) -> Vec<Diagnostic> {
        let kept = self.kept.borrow();
        fn file(diagnostic: &Diagnostic) -> Option<&str> {
            diagnostic.location.as_ref().map(Location::file)
        }
        let mut list = kept.clone();
        list.sort_by_cached_key(|diagnostic| {
            (
                kept.iter().position(|other| file(other) == file(diagnostic)),
                diagnostic.location.as_ref().map(Location::line),
            )
        });
        let mut seen = std::collections::HashSet::new();
        list.retain(|diagnostic| seen.insert(diagnostic.to_string()));
        list
    }
}
