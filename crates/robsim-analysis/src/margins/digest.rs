//! Margins as people read them.

use std::f64::consts::TAU;

use robsim_base::display::{brief, count};
use robsim_base::units::Kind;

use super::Stability;
use super::summary::{Figures, LoopSummary, MEASURES};
use crate::tables::{Cell, Digest, Paste, Table, quantity, text};

fn decibels(value: impl Into<Option<f64>>) -> Cell {
    Cell::Rounded(value.into(), "dB", 2)
}

fn lags(phase: Option<f64>, delay: Option<f64>) -> [Cell; 2] {
    [Cell::Rounded(phase, "deg", 2), Cell::Rounded(delay.map(|own| 1e3 * own), "ms", 2)]
}

/// Beside a lower gain margin the first is the upper, which need not be the summary's `gain_margin_db`.
fn labels<'a>(mut all: impl Iterator<Item = &'a Figures>) -> [&'static str; 5] {
    let first = if all.any(|own| own.lower_gain_margin_db.is_some()) { "Upper gain margin" } else { "Gain margin" };
    [first, "Lower gain margin", "Phase margin", "Delay margin", "Peak sensitivity"]
}

fn cells(own: &Figures, is_stable: bool) -> impl Iterator<Item = Cell> {
    let gains = [if is_stable { own.upper_gain_margin_db } else { own.gain_margin_db }, own.lower_gain_margin_db];
    let lags = lags(own.phase_margin_deg, own.delay_margin.filter(|_| is_stable));
    gains.map(decibels).into_iter().chain(lags).chain([decibels(own.peak_sensitivity_db)])
}

impl Stability {
    pub fn digest(&self) -> Digest {
        let mut tables = vec![
            self.margins(),
            self.worst_cases(),
            self.poses(),
            self.crossovers(),
            self.pole_table(),
            self.nearing(),
        ];
        tables.retain(|table| !table.rows.is_empty());
        Digest {
            title: self.title.clone(),
            analysis: "Stability of the loops, from the simulated model",
            passed: self.passed,
            has_reservations: self.reservation().is_some(),
            verdict: self.verdict(),
            failures: self.failures.clone(),
            assumptions: self.assumptions.clone(),
            warnings: self.warnings.clone(),
            tables,
            decisions: Vec::new(),
            paste: self.tuning.as_ref().map(|own| Paste {
                title: "The proposed gains",
                heading: own.heading(),
                toml: own.toml.clone(),
            }),
        }
    }

    fn reservation(&self) -> Option<&'static str> {
        /// The Nyquist curve then passes within a quarter of −1.
        const FRAGILE: f64 = 12.0;
        let is_fragile =
            self.checks.is_empty() && self.loops.values().any(|own| own.figures.peak_sensitivity_db > FRAGILE);
        let singular =
            self.singularities.iter().any(|own| !own.case.stable).then_some(" It is unstable near a singularity.");
        singular.or(is_fragile.then_some(" A loop is near to instability."))
    }

    fn verdict(&self) -> String {
        let cases = match self.cases {
            1 => String::new(),
            2 => " in both cases".into(),
            count => format!(" in all {count} cases"),
        };
        match (self.stable, self.passed) {
            (false, _) if self.cases == 1 => "Unstable.".into(),
            (false, _) => format!("Unstable in {} of {} cases.", self.unstable_cases, self.cases),
            (_, false) => format!("Failed: stable{cases}, but with {}.", count(self.failures.len(), "shortfall")),
            _ => {
                let asked = if self.checks.is_empty() { "" } else { ", with all that is asked for" };
                format!("Stable{cases}{asked}.{}", self.reservation().unwrap_or_default())
            }
        }
    }

    fn margins(&self) -> Table {
        let rows = self.loops.iter().map(|(path, own)| {
            let is_short = self.checks.iter().any(|check| !check.passed && check.signal == *path);
            let bandwidth = quantity(own.figures.bandwidth, Kind::Frequency);
            (
                [text(&own.label)].into_iter().chain(cells(&own.figures, self.stable)).chain([bandwidth]).collect(),
                is_short || !self.stable,
            )
        });
        let note = match self.stable {
            true => "Each is the worst of all cases. The gain margins say how far the gain may rise and fall. A margin that is not shown has no bound.".into(),
            false => format!("In {}. An unstable loop's margins only say how far it is to the edge.", self.worst_case),
        };
        let labels = labels(self.loops.values().map(|own| &own.figures));
        Table::new("Margins".into(), &note, &[&["Loop"], &labels[..], &["Bandwidth"]].concat(), rows.collect())
    }

    /// The number by which the tables know a case.
    fn number(&self, name: &str) -> String {
        self.named_cases.get_index_of(name).map(|own| (own + 1).to_string()).unwrap_or_default()
    }

    fn worst_cases(&self) -> Table {
        let row = |own: &LoopSummary| {
            let figures = own.figures;
            let has =
                [figures.gain_margin_db, figures.phase_margin_deg, figures.delay_margin, figures.bandwidth, Some(0.0)];
            let cases = own
                .worst_cases
                .values()
                .zip(has)
                .map(|(name, has)| text(&has.map_or("–".into(), |_| self.number(name))));
            ([text(&own.label)].into_iter().chain(cases).collect(), false)
        };
        let labels = MEASURES.map(|own| own.noun[..1].to_uppercase() + &own.noun[1..]);
        let labels: Vec<&str> =
            ["Loop"].into_iter().chain(labels.iter().map(String::as_str)).chain(["Peak sensitivity"]).collect();
        let rows = self.loops.values().filter(|_| self.named_cases.len() > 1).map(row).collect();
        Table::new("Where each is worst".into(), "The numbers are those of the cases below.", &labels, rows)
    }

    fn poses(&self) -> Table {
        const MOST_JOINTS: usize = 8;
        let rows = self.named_cases.iter().filter(|_| self.cases > 1).map(|(name, case)| {
            let positions = case.shown.iter().take(MOST_JOINTS).map(|&(_, own, kind)| match kind {
                Kind::Angle => Cell::Rounded(Some(own.to_degrees()), "deg", 1),
                _ => Cell::Rounded(Some(own), "m", 3),
            });
            ([text(&self.number(name)), text(name)].into_iter().chain(positions).collect(), !case.stable)
        });
        let joints = self.named_cases[0].shown.iter().map(|own| own.0.as_str());
        let more = if joints.len() > MOST_JOINTS { " The JSON summary has the other joints." } else { "" };
        let note = format!(
            "Those of the {} cases in which a figure is worst. The first is the worst of all.{more}",
            self.cases
        );
        let labels: Vec<&str> = ["Case", "Name"].into_iter().chain(joints.take(MOST_JOINTS)).collect();
        Table::new("The worst cases".into(), &note, &labels, rows.collect())
    }

    fn crossovers(&self) -> Table {
        let rows = self.loops.values().flat_map(|own| {
            own.crossovers.iter().enumerate().map(|(index, at)| {
                let head = [
                    text(if index == 0 { &own.label } else { "" }),
                    quantity(at.frequency, Kind::Frequency),
                    decibels(at.gain_margin_db),
                ];
                (head.into_iter().chain(lags(at.phase_margin_deg, at.delay_margin)).collect(), false)
            })
        });
        let note = "Where the phase is −180° or the gain is one, in the case of that loop's peak sensitivity.";
        Table::new(
            "Crossovers".into(),
            note,
            &["Loop", "Frequency", "Gain margin", "Phase margin", "Delay margin"],
            rows.collect(),
        )
    }

    fn pole_table(&self) -> Table {
        const SHOWN: usize = 12;
        let poles = || self.poles.iter().filter(|own| own[1] >= 0.0 && **own != [0.0; 2]);
        let rows = poles().take(SHOWN).map(|&[real, imaginary]| {
            let (size, is_pair) = (real.hypot(imaginary), imaginary > 0.0);
            let pole = if is_pair { format!("{} ± {}j", brief(real), brief(imaginary)) } else { brief(real) };
            let cells =
                vec![text(&pole), quantity(size / TAU, Kind::Frequency), Cell::Rounded(Some(-real / size), "", 3)];
            (cells, !self.stable && real > 0.0)
        });
        let drifts = self.poles.iter().filter(|own| **own == [0.0; 2]).count();
        let notes = [
            Some("In 1/s, the slowest to die first.".into()),
            (poles().count() > SHOWN).then(|| "The JSON summary has the rest.".into()),
            (drifts > 0).then(|| {
                format!("Besides these, {} at zero: nothing pulls those motions back.", count(drifts, "pole"))
            }),
        ];
        let note = notes.into_iter().flatten().collect::<Vec<String>>().join(" ");
        Table::new(
            format!("Poles in {}", self.worst_case),
            &note,
            &["Pole", "Natural frequency", "Damping ratio"],
            rows.collect(),
        )
    }

    fn nearing(&self) -> Table {
        let rows = self.singularities.iter().map(|own| {
            let head = [
                text(&own.robot),
                Cell::Rounded(Some(own.dexterity), "", 3),
                text(if own.case.stable { "stable" } else { "UNSTABLE" }),
            ];
            (head.into_iter().chain(cells(&own.figures, own.case.stable)).collect(), !own.case.stable)
        });
        let note = "The worst of all loops, on the way from the starting pose to the nearest singularity. Dexterity is the tool's speed in its worst direction over that in its best. These poses are no cases, and fail nothing.";
        Table::new(
            "Nearing a singularity".into(),
            note,
            &[&["Robot", "Dexterity", "Result"], &labels(self.singularities.iter().map(|own| &own.figures))[..]]
                .concat(),
            rows.collect(),
        )
    }
}
