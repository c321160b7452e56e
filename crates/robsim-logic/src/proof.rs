//! Why something holds or does not, as a tree.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Term;
use crate::program::Clause;

/// In lines. Nobody reads more.
pub(crate) const LONGEST: usize = 300;

#[derive(Clone, Debug)]
pub(crate) enum Reason {
    Clause(Arc<Clause>),
    Outside,
    Test,
    Absent,
}

/// A goal of a search. Those that it rests on follow it, one deeper.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub depth: u32,
    pub goal: Term,
    pub reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub depth: usize,
    pub text: String,
    pub holds: bool,
    pub reason: String,
    /// `FILE:LINE` of the fact or the rule.
    pub place: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Proof(pub Vec<Line>);

impl fmt::Display for Proof {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, line) in self.0.iter().enumerate() {
            let goes_on =
                |depth| self.0[index + 1..].iter().find(|own| own.depth <= depth).is_some_and(|own| own.depth == depth);
            let branches: String = (1..=line.depth)
                .map(|depth| match (depth == line.depth, goes_on(depth)) {
                    (true, true) => "├─ ",
                    (true, false) => "└─ ",
                    (false, true) => "│  ",
                    (false, false) => "   ",
                })
                .collect();
            let remarks: Vec<&str> =
                [&line.reason].into_iter().chain(&line.place).map(|own| &**own).filter(|own| !own.is_empty()).collect();
            let remarks = if remarks.is_empty() { String::new() } else { format!("  ({})", remarks.join(", ")) };
            write!(
                out,
                "{}{branches}{}{}{remarks}",
                if index > 0 { "\n" } else { "" },
                if line.holds { "" } else { "✗ " },
                line.text
            )?;
        }
        Ok(())
    }
}
