//! Many runs of one scenario. A [`Study`] says what its cases are and runs any of them, and [`Answers`] sums them up.
//! Which thread, lane or machine has run a case makes no difference to its [`Record`].

mod answers;
mod columns;
mod digest;
mod judge;
mod runner;
mod sampling;
mod scatter;
mod search;
mod sensitivity;

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use robsim_base::display::names;
use robsim_base::units::Kind;
use robsim_base::{Archive, Diagnostic, Faults, Severity};
use robsim_scenario::study::{Method, Spread, StudyTerms};
use robsim_scenario::{Adjustments, OVERRIDES, Prelude, Scenario};
use robsim_sim::Time;
use serde::{Deserialize, Serialize};

pub use answers::{Answers, Band, Response, Shelf};
pub use columns::Column;
pub use judge::Judge;
use judge::Reference;
pub use scatter::{Scale, Scatter};
pub use search::Search;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub number: usize,
    pub seed: u64,
    /// For each factor: the share of its values that lie below this one. `None` leaves it as the file has it.
    pub shares: Vec<Option<f64>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ending {
    Completed,
    TaskFailed,
    BrokeDown,
    /// With these values the scenario does not load, as when a pose is out of reach.
    Refused,
}

/// What is kept of one case.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    #[serde(flatten)]
    pub case: Case,
    pub ending: Ending,
    pub passed: bool,
    /// For each of [`Study::checks`]: whether it holds, and its margin.
    pub checks: Vec<(bool, Option<f64>)>,
    /// Each measure, and then the duration. A run that has not completed has none.
    pub measures: Vec<Option<f64>>,
    /// What `[random]` has drawn, for each name that it has in the nominal case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub drawn: Vec<String>,
    /// The first reason why it has not passed.
    pub failure: String,
    /// Of some cases: each of [`Study::traced`], at even times.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub traces: Vec<Vec<f32>>,
}

pub struct Study {
    /// With nothing varied.
    pub nominal: Arc<Scenario>,
    pub terms: Arc<StudyTerms>,
    file: PathBuf,
    adjustments: Adjustments,
    archive: Archive,
    reference: OnceLock<Reference>,
    prelude: OnceLock<Arc<Prelude>>,
}

impl Study {
    /// It also loads the scenario with each factor at each of its ends or values, to find what could never work.
    pub fn load(file: &Path, adjustments: &Adjustments, faults: &Faults) -> Option<Self> {
        let (archive, mut adjustments) = (Archive::default(), adjustments.clone());
        adjustments.files.memory = Some(Arc::default());
        let nominal = Arc::new(archive.consulted_by(|| Scenario::load(file, &adjustments, faults))?);
        let lack = |cause: &str, remedy: &str| {
            Diagnostic::error(format!("`{}` {cause}", nominal.manifest.name)).remedy(remedy)
        };
        let terms =
            nominal.study.clone().ok_or_else(|| lack("has no [study]", "give it one, or use --vary or --cases"));
        let terms = faults.take(terms)?;
        if nominal.duration == Time::ZERO {
            faults.push(lack("lasts no time, so there is nothing to study", "give it a [[task]] or a `duration`"));
        }
        if !nominal.links.is_empty() {
            faults.push(lack(
                "is joined to other programs, which a study cannot repeat",
                "set `federation` or `zenoh` to \"none\"",
            ));
        }
        nominal.unfed.iter().chain(&nominal.prompts).for_each(|own| faults.push(own.clone()));
        let study = Self {
            nominal,
            terms,
            file: file.into(),
            adjustments,
            archive,
            reference: OnceLock::new(),
            prelude: OnceLock::new(),
        };
        (0..study.terms.factors.len()).for_each(|own| study.probe(own, faults));
        study.doubts().into_iter().for_each(|own| faults.push(own));
        (!faults.has_errors()).then_some(study)
    }

    /// What is allowed, but is seldom meant.
    fn doubts(&self) -> Vec<Diagnostic> {
        let is_set = |key: &&String| {
            self.adjustments.overrides.iter().any(|own| own.split('=').next().is_some_and(|own| own.trim() == *key))
        };
        let overruled = self.terms.factors.iter().flat_map(|own| &own.keys).filter(is_set);
        let overruled = overruled.map(|key| {
            Diagnostic::warning(format!("`{key}` is varied, so the value that is set counts only in the nominal case"))
        });
        let drawn = &self.nominal.manifest.random;
        let frozen = (self.count().is_none() && !drawn.is_empty()).then(|| {
            Diagnostic::warning(format!("all cases of a search have the same draw of {}", names(drawn.keys())))
                .remedy("to search over one, vary its key, as `random.NAME`")
        });
        overruled.chain(frozen).collect()
    }

    /// A value that is at fault itself is refused. One that only makes the task impossible is an answer.
    fn probe(&self, index: usize, faults: &Faults) {
        const MOST_PROBES: usize = 1000;
        let factor = &self.terms.factors[index];
        let shares: Vec<f64> = match &factor.spread {
            Spread::Listed(all) => {
                (0..all.len().min(MOST_PROBES)).map(|own| (own as f64 + 0.5) / all.len() as f64).collect()
            }
            _ => vec![0.0, 0.5, 1.0],
        };
        let mut refusals = Vec::new();
        for &share in &shares {
            let shares = (0..self.terms.factors.len()).map(|own| (own == index).then_some(share)).collect();
            let case = Case { number: 0, seed: self.nominal.seed, shares };
            // The user's own `--set` has the same name for its file.
            let assigned = format!("= {}", sampling::value(factor, share).toml);
            let is_own = |own: &Diagnostic| {
                let typed = own.location.as_ref().filter(|own| own.file() == OVERRIDES);
                typed.is_some_and(|own| own.excerpt().0.ends_with(&assigned))
            };
            let errors = self.load_case(&case).err().into_iter().flatten();
            refusals.extend(errors.min_by_key(|own| !is_own(own)).map(|own| (is_own(&own), share, own)));
        }
        let certain = refusals.iter().find(|own| own.0).or(refusals.first().filter(|_| refusals.len() == shares.len()));
        if let Some((_, share, fault)) = certain {
            let cause = format!(
                "with {} at {}, {}",
                names(&factor.keys),
                sampling::value(factor, *share).words(factor),
                fault.cause
            );
            faults.push(Diagnostic { cause, location: Some(factor.location.clone()), ..fault.clone() });
        }
    }

    /// Or its errors.
    fn load_case(&self, case: &Case) -> Result<Scenario, Vec<Diagnostic>> {
        let faults = Faults::default();
        let loaded = self.archive.consulted_by(|| Scenario::load(&self.file, &self.adjustments_for(case), &faults));
        loaded.ok_or_else(|| faults.list().into_iter().filter(|own| own.severity == Severity::Error).collect())
    }

    /// What makes the scenario that of `case`, each as `key=value`.
    pub fn assignments(&self, case: &Case) -> Vec<String> {
        let mut all = vec![format!("seed={}", case.seed)];
        for (factor, share) in self.terms.factors.iter().zip(&case.shares).filter_map(|own| Some((own.0, (*own.1)?))) {
            let value = sampling::value(factor, share).toml;
            all.extend(factor.keys.iter().map(|key| format!("{key}={value}")));
        }
        all
    }

    pub fn adjustments_for(&self, case: &Case) -> Adjustments {
        let mut own = self.adjustments.clone();
        own.overrides.extend(self.assignments(case));
        own
    }

    /// `None` where each round of cases follows from the last, by a [`Search`].
    pub fn count(&self) -> Option<usize> {
        let StudyTerms { method, cases, has_totals, factors, .. } = &*self.terms;
        let each = if *has_totals && *method != Method::Grid { 1 + factors.len() } else { 1 };
        (!matches!(method, Method::Threshold | Method::Optimize)).then_some(cases * each)
    }

    /// The scenario's, and then the measures that have a bound. Each has its name, its kind and its bounds.
    pub fn checks(&self) -> impl Iterator<Item = (&str, Kind, [Option<f64>; 2])> {
        let bounded = self.terms.measures.iter().filter(|own| own.bounds != [None; 2]);
        let own = self.nominal.manifest.checks.iter().map(|own| (&*own.name, own.kind, [own.lower, own.upper]));
        own.chain(bounded.map(|own| (&*own.name, own.kind, own.bounds)))
    }

    pub fn measures(&self) -> impl Iterator<Item = (&str, Kind)> {
        self.terms.measures.iter().map(|own| (&*own.name, own.kind)).chain([("duration", Kind::Time)])
    }

    /// The measures, and then what the scenario's checks watch.
    fn traced(&self) -> impl Iterator<Item = (&str, Kind)> {
        let checks = self.nominal.manifest.checks.iter().map(|own| (&*own.name, own.kind));
        self.terms.measures.iter().map(|own| (&*own.name, own.kind)).chain(checks)
    }
}
