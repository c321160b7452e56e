//! One line of a drive's verdict.

use robsim_base::units::Kind;

use crate::summary::{Finding, Peak, Verdict};

/// A figure, or the key that it cannot be had without.
pub(super) type Known = Result<f64, &'static str>;

pub(super) fn known(figure: Option<f64>, key: &'static str) -> Known {
    figure.ok_or(key)
}

impl Verdict {
    /// `used` is the share of the limit that the value takes.
    pub(super) fn new(kind: Kind, [value, limit]: [Known; 2], used: impl FnOnce(f64, f64) -> f64) -> Self {
        let used = value.and_then(|value| Ok(used(value, limit?)));
        Self {
            result: match used {
                Ok(used) if used <= 1.0 + 1e-9 => Finding::Passed,
                Ok(_) => Finding::Failed,
                Err(_) => Finding::NotChecked,
            },
            value: value.ok().filter(|value| value.is_finite()),
            limit: limit.ok(),
            unit: kind.unit().into(),
            margin: used.ok().map(|used| 1.0 / used - 1.0).filter(|margin| margin.is_finite()),
            time: None,
            note: used.err().map(|key| format!("needs `{key}`")),
        }
    }

    pub(super) fn at_most(kind: Kind, value: Known, limit: Known) -> Self {
        Self::new(kind, [value, limit], |value, limit| value / limit)
    }

    pub(super) fn at_least(kind: Kind, value: Known, limit: f64) -> Self {
        let verdict = Self::new(kind, [value, Ok(limit)], |value, limit| limit / value);
        if value == Ok(f64::INFINITY) { verdict.noting("it bears no load") } else { verdict }
    }

    pub(super) fn peak(kind: Kind, Peak { peak, time }: Peak, limit: Known) -> Self {
        Self::at_most(kind, Ok(peak), limit).at(time)
    }

    pub(super) fn at(self, time: f64) -> Self {
        Self { time: Some(time).filter(|_| self.value.is_some()), ..self }
    }

    pub(super) fn noting(self, note: &str) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    /// A value that lacks what `key` would add can fail, but cannot pass.
    pub(super) fn short_of(self, key: Option<&'static str>) -> Self {
        match key {
            Some(key) if self.result == Finding::Passed => {
                Self { result: Finding::NotChecked, margin: None, ..self }.noting(&format!("needs `{key}`"))
            }
            _ => self,
        }
    }

    /// The life of what never turns is no number: standing under load wears it in other ways.
    pub(super) fn of_life(life: Known, turns: f64, wanted: f64) -> Self {
        /// Radians or metres.
        const NO_TRAVEL: f64 = 1e-6;
        match life {
            Ok(_) if turns < NO_TRAVEL => {
                Self::at_least(Kind::Life, Err(""), wanted).noting("it does not move in this task")
            }
            _ => Self::at_least(Kind::Life, life, wanted),
        }
    }
}
