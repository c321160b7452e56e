//! A study's answers, for people.

use robsim_base::display::count;
use robsim_base::units::Kind;
use robsim_scenario::study::Method;

use super::answers::{Answers, Chance, Example, RANKED, Response, Threshold};
use super::judge::TRACED;
use super::sampling::value;
use super::sensitivity::Index;
use super::{Record, Study};
use crate::Digest;
use crate::tables::{Cell, Paste, Table, quantity, text};

const ALONE: &str = "The same command with `--case N` runs one alone, with a full report.";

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
        // Where times spread so widely, their microseconds say nothing.
        Some(own) if response.kind == Kind::Time && response.deviation >= 0.1 => {
            quantity((1e3 * own).round() / 1e3, Kind::Time)
        }
        own => quantity(own, response.kind),
    }
}

impl Study {
    pub fn digest(&self, answers: &Answers) -> Digest {
        let (method, is_search) = (self.terms.method, self.count().is_none());
        let mut tables = if is_search {
            vec![thresholds(answers), self.optimum(answers)]
        } else {
            vec![self.listing(answers), self.chances(answers), spreads(answers)]
        };
        let points = self.terms.factors.iter().filter_map(|own| own.spread.count()).product::<usize>();
        let has_one_seed = method == Method::Grid && points == answers.counted;
        tables.extend(answers.responses.iter().map(|own| budget(own, has_one_seed)));
        tables.extend((!is_search && answers.listed.is_empty()).then(|| worst(answers)));
        tables.extend((!is_search).then(|| failing(answers)));
        tables.retain(|own| !own.rows.is_empty());
        let unfinished = answers.outcomes.iter().filter(|own| *own.0 != "completed").map(|(outcome, cases)| {
            let what = match *outcome {
                "broke_down" => "broke down",
                "refused" => "could not be loaded",
                _ => "failed the task",
            };
            format!("{} {what}. Such cases count as failures, and have no measures.", count(*cases, "case"))
        });
        let unmeasured =
            answers.unmeasured.iter().map(|own| format!("`{own}` was never measured: no run lasts until its `from`."));
        let is_listed =
            !self.terms.factors.is_empty() && self.terms.factors.iter().all(|own| own.spread.count().is_some());
        let sampled = (is_listed && !is_search && method != Method::Grid).then(|| {
            "The listed values are sampled. With no `cases` or `method`, each combination is run once.".into()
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
                Method::Optimize => "An optimisation",
            },
            passed: answers.passed,
            has_reservations: false,
            verdict: self.verdict(answers),
            failures: answers.best.iter().map(|own| own.failure.clone()).filter(|own| !own.is_empty()).collect(),
            assumptions: unfinished
                .chain(unmeasured)
                .chain(sampled)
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
        let tally = match (answers.passed, answers.counted - passes) {
            (true, _) => format!("Passed: {passes} of {cases} pass"),
            (false, 0) => format!("Not shown: all {cases} pass"),
            (false, failures) => format!("Failed: {failures} of {cases} did not pass"),
        };
        if let (Some(best), Some((name, _))) = (&answers.best, &self.terms.objective) {
            let kind = self.measures().find(|own| own.0 == name).map(|own| own.1);
            return match best.value.zip(kind).filter(|_| answers.passed) {
                Some((value, kind)) => format!(
                    "Found: of {cases}, the best that passes has `{name}` at {}, with {}.",
                    kind.show(value),
                    best.words
                ),
                None if answers.unmeasured.contains(name) => {
                    format!("Failed: none of {cases} has a value of `{name}`.")
                }
                None => format!("Failed: none of {cases} passes. The nearest has {}.", best.words),
            };
        }
        let needed = self.terms.chance.map(|own| format!(" It must be {} at least.", percent(own))).unwrap_or_default();
        match self.terms.method {
            Method::Threshold if answers.passed => {
                let found = answers.thresholds.iter().filter_map(|own| Some((&own.name, sides(own)?)));
                let found =
                    found.map(|(name, [passes, fails])| format!("`{name}` passes at {passes}, and fails at {fails}"));
                format!("Found, with {cases}: {}.", found.collect::<Vec<_>>().join("; "))
            }
            Method::Threshold => format!("Failed: the verdict is the same in all {cases}."),
            Method::Grid => format!("{tally}.{needed}"),
            _ => {
                let is_open = self.terms.chance.is_some_and(|own| interval[0] < own && own <= *chance);
                let advice = if is_open { " More cases would narrow the range, and may show that." } else { "" };
                let [least, most] = interval.map(percent);
                format!("{tally}, so the chance of passing is from {least} to {most}.{needed}{advice}")
            }
        }
    }

    fn listing(&self, answers: &Answers) -> Table {
        let (factors, checks) = (&self.terms.factors, &self.nominal.manifest.checks);
        let names = self.measures().map(|own| own.0.to_owned());
        let names = names.chain(checks.iter().map(|own| format!("margin of {}", own.name))).enumerate();
        let responses: Vec<(usize, &Response)> = names
            .filter_map(|(index, name)| Some((index, answers.responses.iter().find(|own| own.name == name)?)))
            .collect();
        let row = |record: &Record| {
            let given = factors.iter().zip(&record.case.shares);
            let given =
                given.map(|(own, share)| text(&share.map(|share| value(own, share).words(own)).unwrap_or_default()));
            let values = self.values(record);
            let found = responses.iter().map(|&(index, own)| scaled(values[index], own));
            let result = text(if record.passed { "passed" } else { "FAILED" });
            (
                [whole(record.case.number)].into_iter().chain(given).chain(found).chain([result]).collect(),
                !record.passed,
            )
        };
        let labels = factors.iter().map(|own| &own.name[..]).chain(responses.iter().map(|own| &own.1.name[..]));
        let labels: Vec<&str> = ["Case"].into_iter().chain(labels).chain(["Result"]).collect();
        Table::new("Cases".into(), ALONE, &labels, answers.listed.iter().map(row).collect())
    }

    fn chances(&self, answers: &Answers) -> Table {
        let row = |(index, own): (usize, &Chance)| {
            let interval = own
                .interval
                .map(|own| text(&if self.terms.method == Method::Grid { String::new() } else { percent(own) }));
            let name = text(if index == 0 { "All, with the limits and the task" } else { &own.name });
            (
                [name, whole(own.cases - own.passes), text(&percent(own.chance))].into_iter().chain(interval).collect(),
                own.passes < own.cases,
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

    fn optimum(&self, answers: &Answers) -> Table {
        let rows = self.measures().zip(&answers.best_measures);
        let rows = rows.map(|((name, kind), value)| (vec![text(name), quantity(*value, kind)], false));
        Table::new("Measures of the best case".into(), "", &["Of", "Value"], rows.collect())
    }
}

/// The values on the two sides of a change, with enough digits to differ.
fn sides(threshold: &Threshold) -> Option<[String; 2]> {
    let both = [threshold.passes.as_ref()?.value?, threshold.fails.as_ref()?.value?];
    let decimals = (1.0 - (both[0] - both[1]).abs().log10().floor()).clamp(0.0, 17.0) as usize;
    Some(both.map(|own| format!("{own:.decimals$} {}", threshold.unit).trim_end().into()))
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

fn budget(response: &Response, has_one_seed: bool) -> Table {
    let cells = |own: Option<Index>| {
        [own.map(|own| own.share), own.map(|own| own.error).filter(|own| *own > 0.0)]
            .map(|own| Cell::Rounded(own.map(|own| 100.0 * own), "%", 1))
    };
    let row = |name: &str, alone: Option<Index>, total| {
        let size = scaled(
            alone.map(|own: Index| if own.share < 1e-12 { 0.0 } else { own.share.sqrt() * response.deviation }),
            response,
        );
        ([text(name), size].into_iter().chain(cells(alone)).chain(cells(total)).collect(), false)
    };
    let rest =
        Index { share: (1.0 - response.causes.iter().map(|own| own.alone.share).sum::<f64>()).max(0.0), error: 0.0 };
    let others = if has_one_seed { "All else: causes together" } else { "All else: causes together, and noise" };
    let rest = (!response.causes.is_empty()).then(|| row(others, Some(rest), None));
    let rows = response.causes.iter().map(|own| row(&own.name, Some(own.alone), own.total)).chain(rest).collect();
    let note = match response.causes.iter().any(|own| own.alone.error > 0.0) {
        true => "Shares of the variance, each with its error at 95 % confidence. The deviations add up as squares.",
        false if has_one_seed => {
            "Shares of the variance. Each case has a seed of its own, so any noise passes for these causes: `repeats` tells them apart."
        }
        false => "Shares of the variance. The deviations add up as squares.",
    };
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
    Table::new("Worst cases".into(), ALONE, &["Of", "Case", "Value", "With"], rows.collect())
}

fn failing(answers: &Answers) -> Table {
    let rows = answers.failing.iter().map(|own| (vec![whole(own.case), Cell::Prose(own.failure.clone())], true));
    Table::new("The first failures".into(), "", &["Case", "Why"], rows.collect())
}

fn thresholds(answers: &Answers) -> Table {
    let rows = answers.thresholds.iter().map(|own| {
        let side = |index: usize, side: &Option<Example>| match (side, sides(own)) {
            (Some(side), Some(both)) => text(&format!("{} (case {})", both[index], side.case)),
            (Some(_), None) => text("everywhere"),
            (None, _) => text("nowhere"),
        };
        let why = Cell::Prose(own.fails.as_ref().map(|own| own.failure.clone()).unwrap_or_default());
        (vec![text(&own.name), side(0, &own.passes), side(1, &own.fails), why], own.passes.is_none())
    });
    let note = "Each is varied alone. This is the first change from the lower end of its range.";
    Table::new("Thresholds".into(), note, &["Of", "Passes at", "Fails at", "Why"], rows.collect())
}
