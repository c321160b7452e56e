//! What people are told of any analysis.

use serde::Serialize;

use super::{Table, contents};
use crate::summary::{Analysis, Summary};

/// `Display` gives it for a terminal.
#[derive(Clone, Debug, Serialize)]
pub struct Digest {
    pub title: String,
    pub analysis: &'static str,
    pub passed: bool,
    pub has_reservations: bool,
    pub verdict: String,
    pub failures: Vec<String>,
    pub assumptions: Vec<String>,
    pub warnings: Vec<String>,
    pub tables: Vec<Table>,
    pub paste: Option<Paste>,
    #[serde(skip)]
    pub decisions: Vec<robsim_decide::Decision>,
}

/// Lines for the user's scenario.
#[derive(Clone, Debug, Serialize)]
pub struct Paste {
    pub title: &'static str,
    pub heading: String,
    pub toml: String,
}

impl Summary {
    pub fn digest(&self) -> Digest {
        Digest {
            title: self.title.clone(),
            analysis: match self.analysis {
                Analysis::Run => "Simulation within the actuators' limits",
                Analysis::Size => "Sizing for the task as commanded, whatever it takes",
                Analysis::WorstCase => "Sizing for the worst case within the limits",
            },
            passed: self.passed,
            has_reservations: self.has_reservations(),
            verdict: self.verdict(),
            failures: self.failures.clone(),
            assumptions: self.assumptions.clone(),
            warnings: self.warnings.clone(),
            tables: contents::tables(self),
            decisions: self.decisions.clone(),
            paste: (self.selection.as_ref()).map(|own| Paste {
                title: "The selection",
                heading: own.heading(),
                toml: own.toml.clone(),
            }),
        }
    }
}
