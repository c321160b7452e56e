//! What the executive has decided, and when.

use std::sync::Arc;

use robsim_logic::Proof;
use robsim_logic::look_ahead::Outlook;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// One has fired.
    Rule,
    Withdrawal,
    /// What a rule has written, or asked to have explained.
    Remark,
    /// One has been raised, reached or dropped.
    Goal,
    Plan,
    /// One that a rule or the operator has asked for.
    Action,
    Surprise,
    /// Of an action, or of the search for a plan.
    Failure,
    Operator,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Decision {
    pub time: f64,
    pub kind: Kind,
    pub text: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proof: Option<Proof>,
    /// Those of a plan, or the one of an action.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub steps: Vec<PlannedStep>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub trees: Vec<Outlook>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlannedStep {
    pub action: String,
    pub start: Option<f64>,
    pub end: Option<f64>,
    /// `waiting`, `unfinished`, `done`, `failed`, `stopped` or `dropped`.
    pub outcome: String,
}

/// An entry of the log, and one of its steps.
pub(crate) type Place = (usize, usize);

#[derive(Clone, Default)]
pub(crate) struct Log {
    pub entries: Vec<Arc<Decision>>,
    pub now: f64,
    /// How often it has changed.
    pub changes: usize,
    firings: usize,
}

impl Log {
    /// Of firings and withdrawals.
    const MOST_FIRINGS: usize = 2000;

    pub fn keeps_firings(&self) -> bool {
        self.firings < Self::MOST_FIRINGS
    }

    pub fn add(&mut self, kind: Kind, text: String) -> &mut Decision {
        self.changes += 1;
        self.entries.push(Arc::new(Decision {
            time: self.now,
            kind,
            text,
            proof: None,
            steps: Vec::new(),
            trees: Vec::new(),
        }));
        let last = self.entries.len() - 1;
        Arc::make_mut(&mut self.entries[last])
    }

    /// `None` once there are too many of its kind to be read.
    pub fn add_firing(&mut self, kind: Kind, text: String) -> Option<&mut Decision> {
        self.firings += 1;
        if self.firings == Self::MOST_FIRINGS + 1 {
            self.add(
                Kind::Remark,
                format!("Only the first {} firings, withdrawals and remarks are listed.", Self::MOST_FIRINGS),
            );
        }
        (self.firings <= Self::MOST_FIRINGS).then(|| self.add(kind, text))
    }

    /// It gives the number of the entry.
    pub fn add_steps(&mut self, kind: Kind, text: String, actions: impl Iterator<Item = String>) -> usize {
        let step = |action| PlannedStep { action, start: None, end: None, outcome: "waiting".into() };
        self.add(kind, text).steps.extend(actions.map(step));
        self.entries.len() - 1
    }

    pub fn mark(&mut self, (entry, step): Place, outcome: &str) {
        let step = &mut Arc::make_mut(&mut self.entries[entry]).steps[step];
        if outcome == "unfinished" {
            step.start = Some(self.now)
        } else {
            step.end = step.start.and(Some(self.now))
        }
        (step.outcome, self.changes) = (outcome.into(), self.changes + 1);
    }
}
