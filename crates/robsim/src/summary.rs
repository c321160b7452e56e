//! The findings of an analysis.

use std::fmt;

use robsim_analysis::Digest;
use robsim_analysis::summary::Outcome;

/// `Display` gives the tables and the verdict for people.
#[derive(Clone, Debug)]
pub struct Summary {
    pub(crate) digest: Digest,
    json: String,
    outcome: Outcome,
}

impl Summary {
    pub(crate) fn new(digest: Digest, json: String) -> Self {
        Self { digest, json, outcome: Outcome::Completed }
    }

    pub(crate) fn of_loads(own: &robsim_analysis::Summary) -> Self {
        Self { outcome: own.outcome, ..Self::new(own.digest(), own.to_json()) }
    }

    /// Whether all that was asked for holds: the task and its checks and limits, the margins, or the fit.
    pub fn passed(&self) -> bool {
        self.digest.passed
    }

    /// Whether the motion grew without bound, so that the figures end there.
    pub fn broke_down(&self) -> bool {
        self.outcome == Outcome::BrokeDown
    }

    /// Whether the run was ended from outside before its own end.
    pub fn was_cut_short(&self) -> bool {
        self.outcome == Outcome::Incomplete
    }

    /// Why it did not pass, a sentence each.
    pub fn failures(&self) -> &[String] {
        &self.digest.failures
    }

    /// Every figure, as `summary.json` has them.
    pub fn to_json(&self) -> String {
        self.json.clone()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.digest.fmt(out)
    }
}
