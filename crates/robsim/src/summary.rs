//! The findings of an analysis.

use std::fmt;

use robsim_analysis::Digest;
use robsim_analysis::study::Record;
use robsim_analysis::summary::Outcome;
use robsim_analysis::tables::Table;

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

    /// `row` is that of the study's table.
    pub(crate) fn add_case(&mut self, table: Table, row: serde_json::Value, record: &Record) {
        self.digest.tables.push(table);
        if self.digest.passed && !record.passed {
            (self.digest.passed, self.digest.verdict) = (false, "Failed, by a measure of the study.".into());
            self.digest.failures.push(record.failure.clone());
        }
        if let Ok(serde_json::Value::Object(mut all)) = serde_json::from_str(&self.json) {
            all.insert("case".into(), row);
            self.json = format!("{:#}", serde_json::Value::Object(all));
        }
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
