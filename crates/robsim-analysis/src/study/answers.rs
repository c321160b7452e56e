//! What all the cases come to. `summary.json` holds it. The records are read one at a time, so memory does not grow.

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_scenario::study::Method;
use serde::Serialize;
use serde_json::{Value, json};

use super::sampling::{bin, place, value};
use super::sensitivity::{Index, Tally};
use super::{Case, Ending, Record, Scatter, Search, Study};

/// Gives the record of a case by its number.
pub type Shelf<'a> = &'a dyn Fn(usize) -> Result<Record, Diagnostic>;

pub(super) const PERCENTILES: [f64; 7] = [1.0, 5.0, 25.0, 50.0, 75.0, 95.0, 99.0];
/// Of the cases that percentiles are taken from, and of those that plots show.
pub(super) const RANKED: usize = 20_000;
const SHOWN: usize = 400;
const MOST_SEARCHED: usize = 5000;
const WORST: usize = 3;
/// The most cases of a grid that are listed one by one.
const LISTED: usize = 40;

#[derive(Clone, Debug, Serialize)]
pub struct Chance {
    pub name: String,
    pub passes: usize,
    /// Those that it was judged in. A case that does not load counts against the whole verdict alone.
    pub cases: usize,
    pub chance: f64,
    /// Wilson's, with 95 % confidence. Of a grid it says nothing.
    pub interval: [f64; 2],
}

#[derive(Clone, Debug, Serialize)]
pub struct Example {
    pub case: usize,
    pub value: Option<f64>,
    /// Of the factors, in their own units.
    pub values: IndexMap<String, Value>,
    pub failure: String,
    #[serde(skip)]
    pub(super) words: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Cause {
    pub name: String,
    pub alone: Index,
    pub total: Option<Index>,
    /// For some cases: the factor, or the place of its value in its list, then the response, and whether it has passed.
    #[serde(skip)]
    pub points: Vec<(f64, f64, bool)>,
    #[serde(skip)]
    pub unit: String,
}

/// A measure, the duration, or the margin of a check.
#[derive(Clone, Debug, Serialize)]
pub struct Response {
    pub name: String,
    pub unit: &'static str,
    #[serde(skip)]
    pub kind: Kind,
    /// Of the cases that have a value.
    pub count: usize,
    pub mean: f64,
    pub deviation: f64,
    pub lowest: f64,
    pub highest: f64,
    pub percentiles: IndexMap<String, f64>,
    /// The greatest first.
    pub causes: Vec<Cause>,
    pub worst: Vec<Example>,
    #[serde(skip)]
    pub bounds: [Option<f64>; 2],
    #[serde(skip)]
    pub sorted: Vec<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Band {
    pub name: String,
    pub unit: &'static str,
    #[serde(skip)]
    pub kind: Kind,
    pub time: Vec<f64>,
    /// At each time: the lowest, the 5th, 50th and 95th percentiles, and the highest.
    pub levels: Vec<[f64; 5]>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Threshold {
    pub name: String,
    pub unit: String,
    /// `None` where there is no such case.
    pub passes: Option<Example>,
    pub fails: Option<Example>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Answers {
    pub format: u32,
    pub passed: bool,
    pub title: String,
    pub analysis: &'static str,
    pub method: &'static str,
    pub cases: usize,
    /// Those that the figures are of.
    pub counted: usize,
    pub outcomes: IndexMap<&'static str, usize>,
    /// That of the whole verdict, and then of each check.
    pub chances: Vec<Chance>,
    pub responses: Vec<Response>,
    pub bands: Vec<Band>,
    /// The first few that have not passed.
    pub failing: Vec<Example>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub thresholds: Vec<Threshold>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub best: Option<Example>,
    /// The keys that give the best case.
    #[serde(skip)]
    pub(super) best_keys: Vec<String>,
    #[serde(skip)]
    pub(super) best_measures: Vec<Option<f64>>,
    /// The measures of which no case that has completed has a value.
    #[serde(skip)]
    pub(super) unmeasured: Vec<String>,
    #[serde(skip)]
    pub scatters: Vec<Scatter>,
    /// All cases of a small grid.
    #[serde(skip)]
    pub(super) listed: Vec<Record>,
}

impl Ending {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Completed => "completed",
            Self::TaskFailed => "task_failed",
            Self::BrokeDown => "broke_down",
            Self::Refused => "refused",
        }
    }
}

fn percentile(sorted: &[f64], percent: f64) -> f64 {
    let place = percent / 100.0 * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
    below + place.fract() * (above - below)
}

fn chance(name: &str, passes: usize, cases: usize) -> Chance {
    const Z: f64 = 1.959_963_984_540_054;
    let (n, chance) = (cases as f64, passes as f64 / cases as f64);
    let (middle, half) = (chance + Z * Z / (2.0 * n), Z * (chance * (1.0 - chance) / n + Z * Z / (4.0 * n * n)).sqrt());
    Chance {
        name: name.into(),
        passes,
        cases,
        chance,
        interval: [middle - half, middle + half].map(|own| (own / (1.0 + Z * Z / n)).clamp(0.0, 1.0)),
    }
}

/// One response while the cases go by.
struct Gatherer {
    name: String,
    kind: Kind,
    /// What makes a value worse: −1 if it is lower, and 0 if it is larger either way.
    sign: f64,
    first: Option<f64>,
    /// The count, and of the values less the first, the sum and that of their squares.
    sums: [f64; 3],
    ends: [f64; 2],
    ranked: Vec<f64>,
    worst: Vec<(f64, Record, f64)>,
    tallies: Vec<Tally>,
    shown: Vec<(Case, f64, bool)>,
}

impl Study {
    /// The measures, the duration, and the margins of the scenario's own checks.
    pub(super) fn values(&self, record: &Record) -> Vec<Option<f64>> {
        let margins = record.checks.iter().take(self.nominal.manifest.checks.len()).map(|own| own.1);
        record.measures.iter().copied().chain(margins).collect()
    }

    fn gatherers(&self) -> Vec<Gatherer> {
        let sign = |index: usize| match self.terms.measures.get(index) {
            Some(own)
                if own.bounds[1].is_none()
                    && (own.bounds[0].is_some() || own.take == robsim_scenario::study::Take::Lowest) =>
            {
                -1.0
            }
            Some(own) if own.bounds[0].is_none() && own.bounds[1].is_some() => 1.0,
            _ => 0.0,
        };
        let measures = self.measures().enumerate().map(|(index, (name, kind))| (name.to_owned(), kind, sign(index)));
        let margins =
            self.nominal.manifest.checks.iter().map(|own| (format!("margin of {}", own.name), own.kind, -1.0));
        let tallies: Vec<Tally> =
            self.terms.factors.iter().map(|own| Tally::new(self.terms.cases, own.spread.count())).collect();
        let gatherer = |(name, kind, sign)| {
            let (first, ranked, worst, shown) = Default::default();
            let ends = [f64::INFINITY, f64::NEG_INFINITY];
            Gatherer { name, kind, sign, first, sums: [0.0; 3], ends, ranked, worst, tallies: tallies.clone(), shown }
        };
        measures.chain(margins).map(gatherer).collect()
    }

    fn example(&self, record: &Record, found: Option<f64>) -> Example {
        let all = || {
            self.terms.factors.iter().zip(&record.case.shares).filter_map(|own| Some((own.0, value(own.0, (*own.1)?))))
        };
        Example {
            case: record.case.number,
            value: found,
            values: all()
                .map(|(factor, own)| {
                    (factor.name.clone(), own.number.map_or_else(|| json!(own.text()), |own| json!(own)))
                })
                .collect(),
            failure: record.failure.clone(),
            words: all()
                .map(|(factor, own)| format!("{} {}", factor.name, own.words(factor)))
                .collect::<Vec<_>>()
                .join(", "),
        }
    }

    /// `search` is the finished one, where the study has one.
    pub fn answers(&self, search: Option<&Search>, shelf: Shelf) -> Result<Answers, Diagnostic> {
        let (terms, cases) = (&*self.terms, search.map_or(self.count().unwrap_or(0), |own| own.count));
        let counted = if search.is_some() { cases } else { terms.cases };
        let (mut gatherers, mut passes) =
            (if search.is_some() { Vec::new() } else { self.gatherers() }, vec![0; 1 + self.checks().count()]);
        let (mut outcomes, mut failing, mut traces) = (IndexMap::new(), Vec::new(), Vec::new());
        let (mut are_measured, mut shown) = (vec![false; self.measures().count()], Vec::new());
        for number in 0..counted {
            let mut record = shelf(number)?;
            are_measured.iter_mut().zip(&record.measures).for_each(|(any, own)| *any |= own.is_some());
            *outcomes.entry(record.ending.name()).or_default() += 1;
            let verdicts = [record.passed].into_iter().chain(record.checks.iter().map(|own| own.0));
            passes.iter_mut().zip(verdicts).for_each(|(sum, own)| *sum += usize::from(own));
            failing.extend((!record.passed && failing.len() < 5).then(|| self.example(&record, None)));
            traces.extend(
                Some(std::mem::take(&mut record.traces))
                    .filter(|own| !own.is_empty() && record.ending != Ending::BrokeDown),
            );
            let redrawn = (0..terms.factors.len())
                .filter(|_| cases > counted)
                .map(|own| shelf(counted + number * terms.factors.len() + own));
            let redrawn: Vec<_> = redrawn.map(|own| own.map(|own| self.values(&own))).collect::<Result<_, _>>()?;
            self.gather(&record, &redrawn, &mut gatherers);
            let is_shown = if search.is_some() { number < MOST_SEARCHED } else { self.is_picked(number, SHOWN) };
            shown.extend(is_shown.then_some(record));
        }
        let names = ["all".to_owned()].into_iter().chain(self.checks().map(|own| own.0.to_owned()));
        let judged = [counted].into_iter().chain(std::iter::repeat(counted - outcomes.get("refused").unwrap_or(&0)));
        let chances = names.zip(passes).zip(judged).filter(|own| own.1 > 0);
        let chances: Vec<Chance> = chances.map(|((name, passes), cases)| chance(&name, passes, cases)).collect();
        let unmeasured = self.measures().zip(are_measured).filter(|own| !own.1 && outcomes.contains_key("completed"));
        let responses: Vec<Response> = gatherers.into_iter().filter_map(|own| self.response(own)).collect();
        let best = search.and_then(|own| Some((own.best()?, own)));
        let thresholds = search.map(|own| self.thresholds(own)).unwrap_or_default();
        Ok(Answers {
            format: 1,
            passed: match (terms.method, terms.chance) {
                (Method::Optimize, _) => best.is_some_and(|own| own.0.passed && own.1.objective(own.0).is_some()),
                (Method::Threshold, _) => thresholds.iter().any(|own| own.passes.is_some() && own.fails.is_some()),
                (Method::Grid, Some(least)) => chances[0].chance >= least,
                (_, Some(least)) => chances[0].interval[0] >= least,
                (_, None) => chances[0].passes == counted,
            },
            title: self.nominal.manifest.title.clone(),
            analysis: "study",
            method: terms.method.name(),
            unmeasured: unmeasured.map(|own| own.0.0.into()).collect(),
            scatters: self.scatters(search, &shown, &responses),
            listed: if terms.method == Method::Grid && counted <= LISTED { shown } else { Vec::new() },
            best_measures: best.map(|own| own.0.measures.clone()).unwrap_or_default(),
            responses,
            bands: self.traced().enumerate().filter_map(|(index, own)| self.band(own, index, &traces)).collect(),
            best: best.map(|(record, search)| self.example(record, search.objective(record).map(|own| own.0))),
            best_keys: best.map(|own| self.assignments(&own.0.case).split_off(1)).unwrap_or_default(),
            cases,
            counted,
            outcomes,
            chances,
            failing,
            thresholds,
        })
    }

    /// `redrawn` has the values of the cases that differ from `record` in one factor each.
    fn gather(&self, record: &Record, redrawn: &[Vec<Option<f64>>], gatherers: &mut [Gatherer]) {
        let (Case { number, shares, .. }, Some(first)) = (&record.case, gatherers.first()) else { return };
        let factors = self.terms.factors.iter().zip(shares).zip(&first.tallies);
        let bins: Vec<usize> =
            factors.map(|((factor, share), tally)| bin(factor, share.unwrap_or_default(), tally.bins())).collect();
        let [is_ranked, is_shown] = [RANKED, SHOWN].map(|most| self.is_picked(*number, most));
        for (index, (own, value)) in gatherers.iter_mut().zip(self.values(record)).enumerate() {
            let Some(value) = value else { continue };
            let (offset, badness) =
                (value - *own.first.get_or_insert(value), if own.sign == 0.0 { value.abs() } else { own.sign * value });
            own.sums = [own.sums[0] + 1.0, own.sums[1] + offset, own.sums[2] + offset * offset];
            own.ends = [own.ends[0].min(value), own.ends[1].max(value)];
            own.ranked.extend(is_ranked.then_some(value));
            own.shown.extend(is_shown.then(|| (record.case.clone(), value, record.passed)));
            let rank = own.worst.partition_point(|other| other.0 >= badness);
            if rank < WORST {
                own.worst.insert(rank, (badness, record.clone(), value));
                own.worst.truncate(WORST);
            }
            for (factor, tally) in own.tallies.iter_mut().enumerate() {
                let change = redrawn.get(factor).and_then(|own| own[index]).map(|own| own - value);
                tally.add(*number as f64 / self.terms.cases as f64, bins[factor], offset, change);
            }
        }
    }

    /// `None` for one that no case has, and for a duration that is always the same.
    fn response(&self, mut own: Gatherer) -> Option<Response> {
        /// Fewer cases of a sample say nothing about causes.
        const FEWEST: f64 = 50.0;
        let ([count, sum, squares], [lowest, highest], is_grid) =
            (own.sums, own.ends, self.terms.method == Method::Grid);
        let varies = highest - lowest > 1e-12 * highest.abs().max(lowest.abs()).max(1e-3);
        (!own.ranked.is_empty() && (varies || own.name != "duration")).then_some(())?;
        own.ranked.sort_by(f64::total_cmp);
        let cause = |(index, (factor, tally)): (usize, (&robsim_scenario::study::Factor, &Tally))| {
            let [alone, total] = tally.indices(is_grid);
            let point = |(case, response, passed): &(Case, f64, bool)| {
                (place(factor, case.shares[index].unwrap_or_default()), *response, *passed)
            };
            Some(Cause {
                name: factor.name.clone(),
                alone: alone?,
                total,
                points: own.shown.iter().map(point).collect(),
                unit: factor.unit.clone(),
            })
        };
        let factors =
            self.terms.factors.iter().zip(&own.tallies).enumerate().filter(|_| varies && (is_grid || count >= FEWEST));
        let mut causes: Vec<Cause> = factors.filter_map(cause).collect();
        causes.sort_by(|a, b| b.total.unwrap_or(b.alone).share.total_cmp(&a.total.unwrap_or(a.alone).share));
        Some(Response {
            unit: own.kind.unit(),
            kind: own.kind,
            count: count as usize,
            mean: own.first? + sum / count,
            deviation: ((squares - sum * sum / count) / (count - 1.0).max(1.0)).max(0.0).sqrt(),
            percentiles: PERCENTILES
                .iter()
                .map(|&percent| (percent.to_string(), percentile(&own.ranked, percent)))
                .collect(),
            worst: own.worst.iter().filter(|_| varies).map(|own| self.example(&own.1, Some(own.2))).collect(),
            bounds: match self.terms.measures.iter().find(|measure| measure.name == own.name) {
                Some(measure) => measure.bounds,
                None => [(own.name != "duration").then_some(0.0), None],
            },
            name: own.name,
            sorted: own.ranked,
            lowest,
            highest,
            causes,
        })
    }

    /// At each time it is of the cases that are still running.
    fn band(&self, (name, kind): (&str, Kind), index: usize, traces: &[Vec<Vec<f32>>]) -> Option<Band> {
        let levels = |point: usize| {
            let mut all: Vec<f64> =
                traces.iter().filter_map(|own| Some(f64::from(*own.get(index)?.get(point)?))).collect();
            all.sort_by(f64::total_cmp);
            (!all.is_empty()).then(|| [0.0, 5.0, 50.0, 95.0, 100.0].map(|own| percentile(&all, own)))
        };
        let levels: Vec<[f64; 5]> = (0..).map_while(levels).collect();
        let time =
            (0..levels.len() as u64).map(|own| robsim_sim::Time(own * self.reference().spacing.0).seconds()).collect();
        (levels.len() > 1).then(|| Band { name: name.into(), unit: kind.unit(), kind, time, levels })
    }

    fn thresholds(&self, search: &Search) -> Vec<Threshold> {
        let threshold = |(index, (factor, both)): (usize, (&robsim_scenario::study::Factor, &[Record; 2]))| {
            let number = |own: &Record| value(factor, own.case.shares[index]?).number;
            let [passes, fails] = [true, false].map(|holds| {
                both.iter().find(|own| search.holds(own) == holds).map(|own| self.example(own, number(own)))
            });
            Threshold { name: factor.name.clone(), unit: factor.unit.clone(), passes, fails }
        };
        self.terms.factors.iter().zip(&search.brackets).enumerate().map(threshold).collect()
    }
}

impl Answers {
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).unwrap_or_default()
    }
}
