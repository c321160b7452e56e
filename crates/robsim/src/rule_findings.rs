//! What is wrong with a set of rules, and the mending of their gaps.

use std::fmt;
use std::io::Write;
use std::path::Path;

use robsim_base::Source;
use robsim_base::display::count;
use robsim_logic::Engine;
use robsim_logic::audit::{Findings, audit};

use crate::error::bad;
use crate::files::Draft;
use crate::{Message, Result, Scenario};

/// `Display` says how many facts, rules and cases there are.
#[derive(Clone, Debug)]
pub struct RuleFindings {
    inner: Findings,
    messages: Vec<Message>,
}

/// A situation that no rule covers.
#[derive(Clone, Debug)]
pub struct RuleGap(robsim_logic::audit::Gap);

impl RuleFindings {
    pub(crate) fn of(engine: &Engine) -> Result<Self> {
        let mut inner = audit(engine).map_err(bad)?;
        inner.faults.sort_by_key(|own| own.location.as_ref().map(|own| (own.file().to_owned(), own.line())));
        Ok(Self { messages: inner.faults.iter().cloned().map(Message::new).collect(), inner })
    }

    /// Contradictions and cases that come out wrong are errors. Gaps and idle rules are warnings.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The first few.
    #[doc(hidden)]
    pub fn gaps(&self) -> Vec<RuleGap> {
        self.inner.gaps.iter().cloned().map(RuleGap).collect()
    }
}

impl fmt::Display for RuleFindings {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Findings { facts, rules, cases, .. } = self.inner;
        write!(out, "The rules: {}, {} and {}.", count(facts, "fact"), count(rules, "rule"), count(cases, "case"))
    }
}

impl RuleGap {
    /// The goal that has no answer, and when.
    pub fn question(&self) -> String {
        self.0.question()
    }

    /// The answers that it may have.
    pub fn values(&self) -> Vec<String> {
        self.0.values()
    }

    /// Adds to the end of `file` the rule that gives this one of the values there, and returns it.
    pub fn close(&self, file: &Path, value: usize) -> Result<String> {
        let rule = self
            .0
            .rule(value)
            .ok_or_else(|| bad(robsim_base::Diagnostic::error(format!("there is no value {value}"))))?;
        let (source, place) = (Source::read(file).map_err(bad)?, file.canonicalize().unwrap_or(file.into()));
        let bytes = Source::read_bytes(file, robsim_base::limits::FILE_BYTES).map_err(bad)?;
        let text = format!("{}\n{rule}\n", source.text().trim_end_matches('\n'));
        let text = if bytes.windows(2).any(|own| own == b"\r\n") { text.replace('\n', "\r\n") } else { text };
        Draft::new(&place, |out: &mut (dyn Write + Send)| out.write_all(text.as_bytes()))?.publish().map(|_| rule)
    }
}

impl Scenario {
    /// Of its executive, if it has one.
    pub fn check_rules(&self) -> Result<Option<RuleFindings>> {
        self.inner.executive.as_ref().map(|own| RuleFindings::of(&own.first.engine)).transpose()
    }
}
