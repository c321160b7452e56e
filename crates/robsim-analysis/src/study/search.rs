//! Studies in which each round of cases follows from the last. All their cases have the scenario's own seed, so that
//! noise does not pass for a difference between them.

use robsim_base::Rng;
use robsim_scenario::study::Method;

use super::{Case, Ending, Record, Study};

/// The cases of one round for one threshold. That fills the widest lanes.
const SECTIONS: usize = 8;

pub struct Search<'a> {
    study: &'a Study,
    /// How many cases it has asked for.
    pub count: usize,
    /// For each factor of a search for thresholds: the nearest cases below and above where the verdict changes, or
    /// else those at the two ends.
    pub(super) brackets: Vec<[Record; 2]>,
    /// Of an optimisation.
    population: Vec<Record>,
}

impl<'a> Search<'a> {
    pub fn new(study: &'a Study) -> Self {
        Self { study, count: 0, brackets: Vec::new(), population: Vec::new() }
    }

    /// About how many cases it takes in all.
    pub fn expected(&self) -> usize {
        let terms = &self.study.terms;
        let rounds = (-terms.tolerance.ln() / ((SECTIONS + 1) as f64).ln()).ceil() as usize;
        if terms.method == Method::Optimize { terms.cases } else { terms.factors.len() * (2 + SECTIONS * rounds) }
    }

    /// Empty once it is done. [`Search::learn`] comes before the next.
    pub fn round(&self) -> Vec<Case> {
        let all = if self.study.terms.method == Method::Optimize { self.offspring() } else { self.sections() };
        (self.count..).zip(all).map(|(number, shares)| Case { number, seed: self.study.nominal.seed, shares }).collect()
    }

    /// In the order of the round.
    pub fn learn(&mut self, records: Vec<Record>) {
        self.count += records.len();
        match self.study.terms.method {
            Method::Optimize if self.population.is_empty() => self.population = records,
            Method::Optimize => {
                for (index, own) in records.into_iter().enumerate() {
                    if self.rank(&own) <= self.rank(&self.population[index]) {
                        self.population[index] = own;
                    }
                }
            }
            _ => (0..self.study.terms.factors.len()).for_each(|own| self.narrow(own, &records)),
        }
    }

    /// Of the check whose threshold is sought.
    pub(super) fn holds(&self, record: &Record) -> bool {
        let index = self.study.checks().position(|own| Some(own.0) == self.study.terms.check.as_deref());
        index.map_or(record.passed, |own| record.checks[own].0)
    }

    fn sections(&self) -> Vec<Vec<Option<f64>>> {
        let (terms, mut all) = (&self.study.terms, Vec::new());
        for factor in 0..terms.factors.len() {
            let share = |own: &Record| own.case.shares[factor].unwrap_or_default();
            let (lower, upper, points) = match self.brackets.get(factor) {
                None => (0.0, 1.0, 0..=SECTIONS + 1),
                Some([a, b]) if self.holds(a) != self.holds(b) && share(b) - share(a) > terms.tolerance => {
                    (share(a), share(b), 1..=SECTIONS)
                }
                Some(_) => continue,
            };
            for share in points.map(|own| lower + (upper - lower) * own as f64 / (SECTIONS + 1) as f64) {
                all.push((0..terms.factors.len()).map(|own| (own == factor).then_some(share)).collect());
            }
        }
        all
    }

    fn narrow(&mut self, factor: usize, records: &[Record]) {
        let (old, new) = (self.brackets.get(factor), records.iter().filter(|own| own.case.shares[factor].is_some()));
        let line: Vec<&Record> = old.map(|own| &own[0]).into_iter().chain(new).chain(old.map(|own| &own[1])).collect();
        let change = line.windows(2).find(|own| self.holds(own[0]) != self.holds(own[1]));
        let bracket = change.map_or([line[0], line[line.len() - 1]], |own| [own[0], own[1]]).map(Record::clone);
        match self.brackets.get_mut(factor) {
            Some(own) => *own = bracket,
            None => self.brackets.push(bracket),
        }
    }

    /// Less is better: first by how far it is from passing, and then by the objective (Deb, 2000).
    fn rank(&self, record: &Record) -> (f64, f64) {
        let scale =
            |bounds: [Option<f64>; 2]| bounds.into_iter().flatten().map(f64::abs).find(|own| *own > 0.0).unwrap_or(1.0);
        let missed = self
            .study
            .checks()
            .zip(&record.checks)
            .map(|(check, own)| (-own.1.unwrap_or(0.0)).max(0.0) / scale(check.2));
        let shortfall = match (record.passed, record.ending) {
            (true, _) => 0.0,
            (_, Ending::Completed) => 1.0 + missed.sum::<f64>(),
            _ => f64::INFINITY,
        };
        (shortfall, self.objective(record).map_or(f64::INFINITY, |(value, sign)| sign * value))
    }

    /// With 1 if it is to be small, and else −1.
    pub(super) fn objective(&self, record: &Record) -> Option<(f64, f64)> {
        let (name, sign) = self.study.terms.objective.as_ref()?;
        Some((record.measures[self.study.measures().position(|own| own.0 == name)?]?, *sign))
    }

    pub(super) fn best(&self) -> Option<&Record> {
        self.population.iter().reduce(|best, own| if self.rank(own) < self.rank(best) { own } else { best })
    }

    /// By differential evolution (Storn and Price, 1997), from each case towards the best.
    fn offspring(&self) -> Vec<Vec<Option<f64>>> {
        const CROSSOVER: f64 = 0.9;
        let (terms, mut random) = (&self.study.terms, self.study.stream("evolution").branch(self.count as u64));
        let (factors, size) = (terms.factors.len(), (8 * terms.factors.len()).clamp(16, 64).min(terms.cases));
        let Some(best) = self.best() else {
            let keys: Vec<Rng> = (0..factors).map(|own| random.branch(own as u64)).collect();
            let mut share = |number, key| {
                Some((super::sampling::shuffled(number, size, key) as f64 + random.between(0.0, 1.0)) / size as f64)
            };
            return (0..size).map(|number| keys.iter().map(|key| share(number, key)).collect()).collect();
        };
        let child = |parent: &Record| {
            let (first, weight, certain) = (random.index(size), random.between(0.5, 1.0), random.index(factors));
            let others = [first, (first + 1 + random.index(size - 1)) % size].map(|own| &self.population[own]);
            let share = |factor: usize| {
                let [own, best, a, b] =
                    [parent, best, others[0], others[1]].map(|own| own.case.shares[factor].unwrap_or_default());
                let is_crossed = random.chance(CROSSOVER) || factor == certain;
                // Half way to an end that it would pass, so that not all come to sit on it.
                Some(if is_crossed {
                    (own + weight * (best - own + a - b)).clamp(0.5 * own, 0.5 * (own + 1.0))
                } else {
                    own
                })
            };
            (0..factors).map(share).collect()
        };
        self.population.iter().take(terms.cases - self.count).map(child).collect()
    }
}
