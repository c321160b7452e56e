//! A study's answers, for people.

use robsim_base::display::count;
use robsim_base::units::Kind;
use robsim_scenario::study::Method;

use super::answers::{Answers, Chance, Example, RANKED, Response};
use super::judge::TRACED;
use super::sensitivity::Index;
use super::{Record, Study};
use crate::Digest;
use crate::tables::{Cell, Paste, Table, quantity, text};

/// Never 100 % or 0 % unless it is.
fn percent(share: f64) -> String {
    let nearest = share.min(1.0 - share);
    let decimals = if nearest > 1e-9 { (-1.0 - nearest.log10().floor()).max(1.0) as usize } else { 0 };
    format!("{:.decimals$} %", 100.0 * share)
}

fn whole(number: usize) -> Cell {
    Cell::Rounded(Some(number as f64), "", 0)
}

/// A value on the scale of `response`.
fn scaled(value: impl Into<Option<f64>>, response: &Response) -> Cell {
    let is_small = response.kind == Kind::Length && response.lowest.abs().max(response.highest.abs()) < 0.1;
    match value.into() {
        Some(own) if is_small => Cell::Millimetres(own),
        own => quantity(own, response.kind),
    }
}

impl Study {
    pub fn digest(&self, answers: &Answers) -> Digest {
        let (method, is_search) = (self.terms.method, self.count().is_none());
        let mut tables =
            if is_search { vec![thresholds(answers)] } else { vec![self.chances(answers), spreads(answers)] };
        tables.extend(answers.responses.iter().map(budget));
        tables.extend((!is_search).then(|| [worst(answers), failing(answers)]).into_iter().flatten());
        tables.retain(|own| !own.rows.is_empty());
        let unfinished = answers.outcomes.iter().filter(|own| *own.0 != "completed").map(|(outcome, cases)| {
            let what = match *outcome {
                "broke_down" => "broke down",
                "refused" => "could not be loaded",
                _ => "failed the task",
            };
            format!("{} {what}. Such cases count as failures, and have no measures.", count(*cases, "case"))
        });
        let thinned = [(RANKED, "Percentiles are"), (TRACED, "The bands over time are")]
            .into_iter()
            .filter(|own| !is_search && answers.counted > own.0);
        let lines = answers.best_keys.iter().map(|own| own.replacen('=', " = ", 1) + "\n");
        Digest {
            title: answers.title.clone(),
            analysis: match method {
                Method::Grid => "A study over a grid",
                Method::Random => "A study of a random sample",
                Method::Latin => "A study of a Latin hypercube",
                Method::Sobol => "A study of a Sobol sample",
                Method::Threshold => "A search for where the verdict changes",
                Method::Optimise => "An optimisation",
            },
            passed: answers.passed,
            has_reservations: false,
            verdict: self.verdict(answers),
            failures: answers.best.iter().filter(|_| !answers.passed).map(|own| own.failure.clone()).collect(),
            assumptions: unfinished
                .chain(thinned.map(|(most, what)| format!("{what} of {most} cases, picked at random.")))
                .collect(),
            warnings: self.nominal.manifest.warnings.clone(),
            tables,
            paste: answers.best.as_ref().map(|own| Paste {
                title: "The best case",
                heading: format!("To keep case {}, set these keys:", own.case),
                toml: lines.collect(),
            }),
            decisions: Vec::new(),
        }
    }

    fn verdict(&self, answers: &Answers) -> String {
        let (cases, Chance { passes, chance, interval, .. }) = (count(answers.counted, "case"), &answers.chances[0]);
        let word = if answers.passed { "Passed" } else { "Failed" };
        if let (Some(best), Some((name, _))) = (&answers.best, &self.terms.objective) {
            let kind = self.measures().find(|own| own.0 == name).map(|own| own.1);
            return match best.value.zip(kind).filter(|_| answers.passed) {
                Some((value, kind)) => format!(
                    "Found: of {cases}, the best that passes has `{name}` at {}, with {}.",
                    kind.show(value),
                    best.words
                ),
                None => format!("Failed: none of {cases} passes. The nearest has {}.", best.words),
            };
        }
        let needed = self.terms.chance.map(|own| format!(" It must be {} at least.", percent(own))).unwrap_or_default();
        match self.terms.method {
            Method::Threshold if answers.passed => format!("Found where the verdict changes, with {cases}."),
            Method::Threshold => format!("Failed: the verdict is the same in all {cases}."),
            Method::Grid => format!("{word}: {passes} of {cases} pass.{needed}"),
            _ => {
                let is_open = self.terms.chance.is_some_and(|own| interval[0] < own && own <= *chance);
                let advice = if is_open { " More cases would narrow the range, and may show that." } else { "" };
                let [least, most] = interval.map(percent);
                format!("{word}: {passes} of {cases} pass, so the chance is from {least} to {most}.{needed}{advice}")
            }
        }
    }

    fn chances(&self, answers: &Answers) -> Table {
        let row = |(index, own): (usize, &Chance)| {
            let interval = own
                .interval
                .map(|own| text(&if self.terms.method == Method::Grid { String::new() } else { percent(own) }));
            let name = text(if index == 0 { "All, with the limits and the task" } else { &own.name });
            (
                [name, whole(answers.counted - own.passes), text(&percent(own.chance))]
                    .into_iter()
                    .chain(interval)
                    .collect(),
                own.passes < answers.counted,
            )
        };
        let note = if self.terms.method == Method::Grid {
            ""
        } else {
            "The true chance lies in the range with 95 % confidence."
        };
        Table::new(
            "Chance of passing".into(),
            note,
            &["Check", "Failures", "Chance", "From", "To"],
            answers.chances.iter().enumerate().map(row).collect(),
        )
    }

    /// What the study has of a case that is run alone.
    pub fn table_of(&self, record: &Record) -> Table {
        let rows = self.measures().zip(&record.measures).map(|((name, kind), value)| {
            let fails = self
                .checks()
                .zip(&record.checks)
                .skip(self.nominal.manifest.checks.len())
                .any(|own| own.0.0 == name && !own.1.0);
            (vec![text(name), quantity(*value, kind)], fails)
        });
        Table::new(
            format!("Case {} of the study", record.case.number),
            &self.assignments(&record.case).join(", "),
            &["Measure", "Value"],
            rows.collect(),
        )
    }
}

fn spreads(answers: &Answers) -> Table {
    let row = |own: &Response| {
        let values = [
            own.mean,
            own.deviation,
            own.lowest,
            own.percentiles["5"],
            own.percentiles["50"],
            own.percentiles["95"],
            own.highest,
        ];
        ([text(&own.name)].into_iter().chain(values.map(|value| scaled(value, own))).collect(), false)
    };
    let labels = ["Of", "Mean", "Deviation", "Lowest", "5th percentile", "Median", "95th percentile", "Highest"];
    Table::new("Spread".into(), "", &labels, answers.responses.iter().map(row).collect())
}

fn budget(response: &Response) -> Table {
    let cells = |own: Option<Index>| {
        [own.map(|own| own.share), own.map(|own| own.error).filter(|own| *own > 0.0)]
            .map(|own| Cell::Rounded(own.map(|own| 100.0 * own), "%", 1))
    };
    let row = |name: &str, alone: Option<Index>, total| {
        let size = scaled(alone.map(|own: Index| own.share.sqrt() * response.deviation), response);
        ([text(name), size].into_iter().chain(cells(alone)).chain(cells(total)).collect(), false)
    };
    let rest =
        Index { share: (1.0 - response.causes.iter().map(|own| own.alone.share).sum::<f64>()).max(0.0), error: 0.0 };
    let rest = (!response.causes.is_empty()).then(|| row("All else: joint effects and noise", Some(rest), None));
    let rows = response.causes.iter().map(|own| row(&own.name, Some(own.alone), own.total)).chain(rest).collect();
    let note = "Shares of the variance, each with its error at 95 % confidence. The deviations add up as squares.";
    Table::new(format!("Causes of {}", response.name), note, &["Cause", "Deviation", "Alone", "±", "In all", "±"], rows)
}

fn worst(answers: &Answers) -> Table {
    let rows = answers.responses.iter().flat_map(|response| {
        let row = |own: &Example| {
            (
                vec![text(&response.name), whole(own.case), scaled(own.value, response), text(&own.words)],
                !own.failure.is_empty(),
            )
        };
        response.worst.iter().map(row)
    });
    Table::new(
        "Worst cases".into(),
        "`--case N` runs one alone, with a full report.",
        &["Of", "Case", "Value", "With"],
        rows.collect(),
    )
}

fn failing(answers: &Answers) -> Table {
    let rows = answers.failing.iter().map(|own| (vec![whole(own.case), text(&own.failure)], true));
    Table::new("The first failures".into(), "", &["Case", "Why"], rows.collect())
}

fn thresholds(answers: &Answers) -> Table {
    let rows = answers.thresholds.iter().map(|own| {
        let is_found = own.passes.is_some() && own.fails.is_some();
        let side = |side: &Option<Example>| match side {
            Some(side) if is_found => {
                text(&format!("{} (case {})", side.words.strip_prefix(&own.name).unwrap_or_default().trim(), side.case))
            }
            Some(_) => text("everywhere"),
            None => text("nowhere"),
        };
        (
            vec![
                text(&own.name),
                side(&own.passes),
                side(&own.fails),
                text(own.fails.as_ref().map_or("", |own| &own.failure)),
            ],
            own.passes.is_none(),
        )
    });
    let note = "Each is varied alone. This is the first change from the lower end of its range.";
    Table::new("Thresholds".into(), note, &["Of", "Passes at", "Fails at", "Why"], rows.collect())
}
