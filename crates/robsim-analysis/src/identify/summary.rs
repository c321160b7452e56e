//! `summary.json` of `robsim identify`, and the same for people. `docs/identify.md` describes it.

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use robsim_base::display::{count, first_names};
use robsim_base::units::Kind;
use robsim_control::Fit;
use serde::Serialize;

use super::{Bench, Comparison, paste};
use crate::tables::{Cell, Digest, Paste, Table, quantity, text};

#[derive(Clone, Debug, Serialize)]
pub struct Identification {
    format: u32,
    passed: bool,
    title: String,
    analysis: &'static str,
    failures: Vec<String>,
    /// By their keys in the scenario.
    parameters: IndexMap<String, Found>,
    signals: IndexMap<String, Agreement>,
    toml: String,
    assumptions: Vec<String>,
    #[serde(rename = "warnings")]
    all_warnings: Vec<String>,
    /// Those of the data.
    #[serde(skip)]
    pub warnings: Vec<Diagnostic>,
}

#[derive(Clone, Debug, Serialize)]
struct Found {
    #[serde(skip)]
    label: String,
    #[serde(skip)]
    kind: Kind,
    unit: &'static str,
    start: f64,
    value: f64,
    /// Half the 95 % interval, if the data determine it.
    within: Option<f64>,
    confused_with: Vec<String>,
    at_bound: bool,
}

#[derive(Clone, Debug, Serialize)]
struct Agreement {
    #[serde(skip)]
    kind: Kind,
    unit: &'static str,
    samples: usize,
    /// RMS, with the starting figures and with the fitted ones.
    residual_before: f64,
    residual: f64,
    /// What the scatter from one sample to the next accounts for.
    noise: f64,
    /// The standard deviation of what was measured.
    spread: f64,
}

fn rms(values: impl Iterator<Item = f64>) -> f64 {
    let (count, sum) = values.fold((0.0f64, 0.0), |(count, sum), own| (count + 1.0, sum + own * own));
    (sum / count.max(1.0)).sqrt()
}

impl Comparison {
    fn counted(&self) -> impl Iterator<Item = usize> {
        (0..self.counts.len()).filter(|&own| self.counts[own])
    }

    /// The time and the measured less the modelled value of each sample that counts.
    pub fn residuals(&self) -> Vec<(f64, f64)> {
        self.counted().map(|own| (self.times[own], self.measured[own] - self.modelled[own])).collect()
    }
}

impl Agreement {
    fn new(before: &Comparison, after: &Comparison) -> Self {
        let (residuals, measured) = (after.residuals(), || after.counted().map(|own| after.measured[own]));
        let mean = measured().sum::<f64>() / residuals.len() as f64;
        Self {
            kind: after.kind,
            unit: after.kind.unit(),
            samples: residuals.len(),
            residual_before: rms(before.residuals().into_iter().map(|own| own.1)),
            residual: rms(residuals.iter().map(|own| own.1)),
            noise: rms(residuals.windows(2).map(|pair| pair[1].1 - pair[0].1)) / std::f64::consts::SQRT_2,
            spread: rms(measured().map(|own| own - mean)),
        }
    }

    /// Whether what remains is neither noise nor small.
    fn is_poor(&self) -> bool {
        self.residual > 2.0 * self.noise && self.residual > 0.05 * self.spread + 1e-9
    }
}

impl Identification {
    pub(super) fn new(bench: &Bench, fit: &Fit, [before, after]: [&[Comparison]; 2]) -> Self {
        let (manifest, values) =
            (&bench.scenario.manifest, fit.estimates.iter().map(|own| own.value).collect::<Vec<_>>());
        let stem = manifest.robots.first().map(|own| format!("robots.{}.", own.name)).unwrap_or_default();
        let found = bench.parameters.iter().zip(&fit.estimates).map(|(own, estimate)| {
            let found = Found {
                label: own
                    .key()
                    .strip_prefix(&stem)
                    .filter(|_| manifest.robots.len() == 1)
                    .map_or(own.key(), Into::into),
                kind: own.kind,
                unit: own.kind.unit(),
                start: own.start,
                value: estimate.value,
                within: estimate.within,
                confused_with: estimate.confused_with.iter().map(|&other| bench.parameters[other].key()).collect(),
                at_bound: own.is_at_bound(estimate.value),
            };
            (own.key(), found)
        });
        let unsettled =
            (!fit.has_settled).then(|| "the fit has not settled: start from the figures that it gives".to_owned());
        let unseen = fit
            .estimates
            .iter()
            .all(|own| own.within.is_none())
            .then(|| "the data determine none of the figures".to_owned());
        let is_unexplained = |own: &Comparison| {
            rms(own.residuals().into_iter().map(|own| own.1)) > 0.7 * rms(own.counted().map(|at| own.measured[at]))
        };
        let unexplained = after.iter().all(is_unexplained).then_some({
            "the model explains next to nothing of the data: check the columns' signs and units, and that no angle wraps round"
        });
        let failures: Vec<String> = unsettled.into_iter().chain(unseen).chain(unexplained.map(Into::into)).collect();
        let interval =
            "An interval holds the true value 19 times in 20, if all that is not fitted is right.".to_owned();
        Self {
            format: 1,
            passed: failures.is_empty(),
            title: manifest.title.clone(),
            analysis: "identify",
            failures,
            parameters: found.collect(),
            signals: before
                .iter()
                .zip(after)
                .map(|(before, after)| (after.path.clone(), Agreement::new(before, after)))
                .collect(),
            toml: paste::toml(&bench.parameters, &values, &bench.links(&values)),
            assumptions: bench.data.assumptions.iter().cloned().chain([interval]).collect(),
            all_warnings: manifest
                .warnings
                .iter()
                .cloned()
                .chain(bench.data.warnings.iter().map(ToString::to_string))
                .collect(),
            warnings: bench.data.warnings.clone(),
        }
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }

    pub fn digest(&self) -> Digest {
        let open = self.parameters.values().filter(|own| own.within.is_none()).count();
        let poor: Vec<&String> = self.signals.iter().filter(|own| own.1.is_poor()).map(|own| own.0).collect();
        let mut verdict = match (self.passed, open) {
            (false, _) => "Failed: there is no sound fit.".into(),
            (_, 0) => format!(
                "Fitted: the data determine {}.",
                if self.parameters.len() == 1 {
                    "the figure".into()
                } else {
                    format!("all {} figures", self.parameters.len())
                }
            ),
            _ => format!(
                "Fitted, but the data do not determine {open} of the {}.",
                count(self.parameters.len(), "figure")
            ),
        };
        if !poor.is_empty() {
            verdict +=
                &format!(" More than noise remains in {}, so the model lacks something.", count(poor.len(), "signal"));
        }
        let heading =
            "To keep these figures, put them in the scenario. Those that are not determined hold only together:";
        let heading = if open > 0 { heading } else { "To keep these figures, put them in the scenario:" };
        Digest {
            title: self.title.clone(),
            analysis: "Figures fitted to a measurement",
            passed: self.passed,
            has_reservations: open > 0 || !poor.is_empty(),
            verdict,
            failures: self.failures.clone(),
            assumptions: self.assumptions.clone(),
            warnings: self.all_warnings.clone(),
            tables: vec![self.figures(), self.agreements()],
            decisions: Vec::new(),
            paste: (!self.toml.is_empty()).then(|| Paste {
                title: "The fitted figures",
                heading: heading.into(),
                toml: self.toml.clone(),
            }),
        }
    }

    fn figures(&self) -> Table {
        const NAMED: usize = 2;
        let rows = self.parameters.values().map(|own| {
            let others = own.confused_with.iter().map(|key| &self.parameters[key].label);
            let remark = match (own.within, own.confused_with.len()) {
                (Some(_), _) => if own.at_bound { "at its bound" } else { "" }.into(),
                (None, 0) => "not determined: too little effect".into(),
                _ => format!("not determined: acts like {}", first_names(others, NAMED).replace('`', "")),
            };
            let (unit, scale) =
                if own.kind == Kind::AngularSpeed { (own.kind.symbol(), 1.0) } else { own.kind.customary() };
            let numbers = [Some(own.start), Some(own.value), own.within]
                .map(|value| quantity(value.map(|own| own * scale), Kind::Number));
            (
                [text(&own.label)].into_iter().chain(numbers).chain([text(unit), text(&remark)]).collect(),
                own.within.is_none(),
            )
        });
        Table::new("Figures".into(), "", &["Figure", "Start", "Fitted", "Within ±", "Unit", "Remark"], rows.collect())
    }

    fn agreements(&self) -> Table {
        let rows = self.signals.iter().map(|(path, own)| {
            let sizes = [own.spread, own.residual_before, own.residual, own.noise].map(|size| quantity(size, own.kind));
            (
                [text(path), Cell::Rounded(Some(own.samples as f64), "", 0)].into_iter().chain(sizes).collect(),
                own.is_poor(),
            )
        });
        let note = "All are RMS. The noise is judged from one sample to the next, and a good fit leaves little more than that.";
        Table::new(
            "How the model agrees".into(),
            note,
            &["Signal", "Samples", "Its spread", "Residual before", "Residual after", "Noise"],
            rows.collect(),
        )
    }
}
