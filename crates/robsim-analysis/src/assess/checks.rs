//! The scenario's own checks.

use robsim_base::display::seconds;
use robsim_base::{Diagnostic, limits};
use robsim_scenario::manifest::Check;
use robsim_sim::{Channel, SignalTable};

use super::rounding;
use crate::summary::CheckResult;

pub(super) struct Checker<'a> {
    check: &'a Check,
    pub channel: Channel,
    /// The margin, the value and the time.
    worst: Option<(f64, f64, f64)>,
    first_failure: Option<f64>,
    /// For a check at the end of a run that ends with its task.
    last: f64,
}

impl<'a> Checker<'a> {
    pub fn new(check: &'a Check, signals: &SignalTable) -> Result<Self, Diagnostic> {
        Ok(Self { check, channel: signals.channel(&check.signal)?, worst: None, first_failure: None, last: 0.0 })
    }

    pub fn observe(&mut self, time: f64, value_of: impl Fn(&Channel) -> f64) {
        self.last = value_of(&self.channel);
        if (self.check.from..=self.check.until).contains(&time) {
            self.judge(time);
        }
    }

    fn judge(&mut self, time: f64) {
        let (Check { lower, upper, .. }, value) = (self.check, self.last);
        let margins =
            lower.map(|lower| (value - lower, lower)).into_iter().chain(upper.map(|upper| (upper - value, upper)));
        for (margin, bound) in margins {
            if self.worst.is_none_or(|(least, ..)| margin < least) {
                self.worst = Some((margin, value, time));
            }
            if margin < -rounding(bound) {
                self.first_failure.get_or_insert(time);
            }
        }
    }

    /// A check passes only if the run `reached` its end.
    pub fn finish(mut self, reached: Option<f64>, is_complete: bool) -> CheckResult {
        let Check { name, signal, kind, lower, upper, from, until } = self.check.clone();
        let (end, is_to_end) = (reached.unwrap_or(0.0), until >= limits::DURATION);
        if is_complete && from >= limits::DURATION {
            self.judge(end);
        }
        let from = if from >= limits::DURATION { end } else { from };
        let until = if is_complete || is_to_end { until.min(end).max(from) } else { until };
        CheckResult {
            name,
            signal,
            passed: self.worst.is_some()
                && self.first_failure.is_none()
                && (is_complete || (!is_to_end && end >= until)),
            unit: kind.unit().into(),
            lower,
            upper,
            from,
            until,
            worst: self.worst.map(|(_, value, _)| value),
            worst_time: self.worst.map(|(.., time)| time),
            margin: self.worst.map(|(margin, ..)| margin),
            first_failure_time: self.first_failure,
        }
    }
}

/// A sentence about a check that was broken. One that the run did not get to is covered by the cause of that.
pub(super) fn failure(check: &CheckResult, is_complete: bool) -> Option<String> {
    if is_complete && check.worst.is_none() {
        return Some(format!(
            "check `{}` was never made, since the task ended before {}",
            check.name,
            seconds(check.from)
        ));
    }
    let (first, worst, kind) = (seconds(check.first_failure_time?), check.worst?, check.kind());
    let bound = check.lower.filter(|lower| worst < *lower).or(check.upper)?;
    let (name, side) = (&check.name, if worst < bound { "below" } else { "above" });
    let (worst, when, bound) = (kind.show(worst), seconds(check.worst_time?), kind.show(bound));
    Some(format!("check `{name}` fails from {first}: {worst} at {when} is {side} {bound}"))
}
