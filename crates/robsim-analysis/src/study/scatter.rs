//! Cases as dots, for the plots that are of no one response: the course of a search, and where cases fail.

use robsim_base::units::Kind;
use robsim_scenario::study::Method;

use super::sampling::place;
use super::{Record, Response, Search, Study};

#[derive(Clone, Debug)]
pub enum Scale {
    /// The values are SI.
    Of(Kind),
    /// The values are in this unit.
    Own(String),
}

#[derive(Clone, Debug)]
pub struct Scatter {
    pub title: String,
    pub across: (String, Scale),
    pub up: Scale,
    /// Each with whether it has passed.
    pub dots: Vec<(f64, f64, bool)>,
    /// The best so far.
    pub line: Vec<(f64, f64)>,
}

impl Study {
    pub(super) fn scatters(&self, search: Option<&Search>, shown: &[Record], responses: &[Response]) -> Vec<Scatter> {
        let mut all = match search {
            Some(own) if self.terms.method == Method::Optimize => self.of_optimum(own, shown),
            Some(own) => self.of_thresholds(own, shown),
            None => self.of_verdicts(shown, responses).into_iter().collect(),
        };
        all.retain(|own| !own.dots.is_empty());
        all
    }

    fn place(&self, factor: usize, record: &Record) -> Option<f64> {
        Some(place(&self.terms.factors[factor], record.case.shares[factor]?))
    }

    /// `dot` gives what runs upwards, and the verdict.
    fn by_factor(
        &self,
        (factor, shown): (usize, &[Record]),
        (name, up): (&str, Scale),
        dot: impl Fn(&Record) -> Option<(f64, bool)>,
    ) -> Scatter {
        let own = &self.terms.factors[factor];
        let dots = shown.iter().filter_map(|own| Some((self.place(factor, own)?, dot(own)?)));
        Scatter {
            title: format!("{name} by {}", own.name),
            across: (own.name.clone(), Scale::Own(own.unit.clone())),
            up,
            dots: dots.map(|(across, (up, passed))| (across, up, passed)).collect(),
            line: Vec::new(),
        }
    }

    fn of_optimum(&self, search: &Search, shown: &[Record]) -> Vec<Scatter> {
        let Some((name, sign)) = &self.terms.objective else { return Vec::new() };
        let up = Scale::Of(self.measures().find(|own| own.0 == name).map_or(Kind::Number, |own| own.1));
        let dot = |own: &Record| Some((search.objective(own)?.0, own.passed));
        let dots = shown.iter().filter_map(|own| dot(own).map(|dot| (own.case.number as f64, dot.0, dot.1)));
        let line = dots.clone().filter(|own| own.2).scan(f64::INFINITY, |best, own| {
            *best = best.min(sign * own.1);
            Some((own.0, sign * *best))
        });
        let course = Scatter {
            title: format!("{name} through the search"),
            across: ("Case".into(), Scale::Own(String::new())),
            up: up.clone(),
            line: line.collect(),
            dots: dots.collect(),
        };
        let factors = (0..self.terms.factors.len()).map(|own| self.by_factor((own, shown), (name, up.clone()), dot));
        [course].into_iter().chain(factors).collect()
    }

    /// The margin of each check that is sought, and has failed somewhere. Then how each search has closed in.
    fn of_thresholds(&self, search: &Search, shown: &[Record]) -> Vec<Scatter> {
        let is_sought = |name: &str| self.terms.check.as_ref().is_none_or(|own| own == name);
        let checks = self.checks().enumerate().filter(|own| is_sought(own.1.0));
        let checks = checks.filter(|(index, _)| shown.iter().any(|own| !own.checks[*index].0));
        let plots = checks.flat_map(|(index, (name, kind, _))| {
            (0..self.terms.factors.len()).map(move |factor| {
                let dot = |own: &Record| Some((own.checks[index].1?, search.holds(own)));
                self.by_factor((factor, shown), (&format!("Margin of {name}"), Scale::Of(kind)), dot)
            })
        });
        let course = |factor: usize| {
            let dot = |own: &Record| Some((own.case.number as f64, search.holds(own)));
            self.by_factor((factor, shown), ("Case", Scale::Own("case".into())), dot)
        };
        plots.chain((0..self.terms.factors.len()).map(course)).collect()
    }

    /// Over the two factors that matter most to any response.
    fn of_verdicts(&self, shown: &[Record], responses: &[Response]) -> Option<Scatter> {
        shown.iter().any(|own| !own.passed).then_some(())?;
        let weight = |factor: usize| {
            let causes = responses.iter().flat_map(|own| &own.causes);
            causes
                .filter(|own| own.name == self.terms.factors[factor].name)
                .map(|own| own.alone.share)
                .fold(0.0, f64::max)
        };
        let mut ranked: Vec<usize> = (0..self.terms.factors.len()).collect();
        ranked.sort_by(|&a, &b| weight(b).total_cmp(&weight(a)));
        let &[across, up, ..] = &ranked[..] else { return None };
        let own = &self.terms.factors[up];
        let named = (&*own.name, Scale::Own(own.unit.clone()));
        let scatter = self.by_factor((across, shown), named, |own| Some((self.place(up, own)?, own.passed)));
        Some(Scatter { title: format!("Verdicts by {} (upwards) and {}", own.name, scatter.across.0), ..scatter })
    }
}
