//! The findings of a run or a sizing.

use std::fmt;

use robsim_analysis::summary::Outcome;

/// `Display` gives the tables and the verdict for people.
#[derive(Clone, Debug)]
pub struct Summary(pub(crate) robsim_analysis::Summary);

impl Summary {
    /// Whether the task was finished, every check held, and no limit was passed.
    pub fn passed(&self) -> bool {
        self.0.passed
    }

    /// Whether the motion grew without bound, so that the figures end there.
    pub fn broke_down(&self) -> bool {
        self.0.outcome == Outcome::BrokeDown
    }

    /// Why it did not pass, a sentence each.
    pub fn failures(&self) -> &[String] {
        &self.0.failures
    }

    /// Every figure, as `summary.json` has them.
    pub fn to_json(&self) -> String {
        self.0.to_json()
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&robsim_analysis::tables::as_text(&self.0))
    }
}
