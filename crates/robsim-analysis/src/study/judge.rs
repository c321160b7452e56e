//! Makes the record of one case as its rows go by.

use robsim_base::{Diagnostic, Real};
use robsim_scenario::study::{Against, Measure, Take};
use robsim_scenario::{EffortLimits, Scenario, Simulation};
use robsim_sim::{Channel, Signal, Stop, Time};

use super::{Case, Ending, Record, Study};
use crate::assess::rounding;
use crate::summary::Outcome;
use crate::{Assessor, Summary};

/// Of the cases whose signals are kept over time, and of the points in each.
pub(super) const TRACED: usize = 400;
const MOST_POINTS: usize = 500;

/// From the run with nothing varied and no noise.
#[derive(Default)]
pub(super) struct Reference {
    /// Between the points of a trace.
    pub spacing: Time,
    /// For each measure that is against it: its numbers after each step.
    courses: Vec<Vec<[f64; 3]>>,
}

#[inline]
fn numbers<T: Real>(channel: &Channel, row: &[T], lane: usize) -> [f64; 3] {
    match &row[channel.numbers().range()] {
        [x, y, z] => [x.lane(lane), y.lane(lane), z.lane(lane)],
        one => [one[0].lane(lane), 0.0, 0.0],
    }
}

impl Study {
    pub(super) fn reference(&self) -> &Reference {
        const POINTS: u64 = 120;
        self.reference.get_or_init(|| {
            let (scenario, measures) = (std::sync::Arc::new(self.nominal.noiseless()), &self.terms.measures);
            let channel = |own: &Measure| {
                scenario.signals().channel(&own.signal).ok().filter(|_| own.against == Against::Nominal)
            };
            let (channels, mut courses): (Vec<_>, _) =
                (measures.iter().map(channel).collect(), vec![Vec::new(); measures.len()]);
            let (is_needed, mut end) =
                (scenario.manifest.ends_with_task || channels.iter().any(Option::is_some), scenario.duration);
            let mut simulation = is_needed.then(|| Simulation::new(&scenario, EffortLimits::Apply).ok()).flatten();
            while let Some(own) = simulation.as_mut().filter(|own| own.status().is_ok()) {
                for (channel, course) in channels.iter().zip(&mut courses) {
                    course.extend(channel.as_ref().map(|channel| numbers(channel, own.row(), 0)));
                }
                end = own.now();
                if !own.go_on() {
                    break;
                }
            }
            Reference { spacing: Time(end.0 / POINTS + 1).rounded_up_to(scenario.step), courses }
        })
    }
}

struct Gauge<'a> {
    measure: &'a Measure,
    channel: Channel,
    course: &'a [[f64; 3]],
    now: f64,
    /// What has been taken so far, and of how many values.
    taken: (f64, usize),
}

impl Gauge<'_> {
    #[inline]
    fn observe(&mut self, time: f64, nominal_steps: impl FnOnce() -> (usize, f64), own: [f64; 3]) {
        let offset = match self.measure.against {
            Against::Value(own) => own,
            Against::Nominal => {
                let at = |step: usize| self.course.get(step).or(self.course.last()).copied().unwrap_or([f64::NAN; 3]);
                let (whole, part) = nominal_steps();
                let (before, after) = (at(whole), at(whole + 1));
                [0, 1, 2].map(|own| before[own] + part * (after[own] - before[own]))
            }
        };
        let [x, y, z] = [own[0] - offset[0], own[1] - offset[1], own[2] - offset[2]];
        self.now = if self.channel.signal().is_some() { x } else { (x * x + y * y + z * z).sqrt() };
        if (self.measure.during[0]..=self.measure.during[1]).contains(&time) {
            let ((so_far, count), value) = (self.taken, self.now);
            let taken = match self.measure.take {
                Take::Peak => so_far.larger(value.abs()),
                Take::Highest if count > 0 => so_far.max(value),
                Take::Lowest if count > 0 => so_far.min(value),
                Take::Mean => so_far + value,
                Take::Rms => so_far + value * value,
                _ => value,
            };
            self.taken = (taken, count + 1);
        }
    }

    fn value(&self) -> Option<f64> {
        let (taken, count) = self.taken;
        let value = match self.measure.take {
            Take::Mean => taken / count as f64,
            Take::Rms => (taken / count as f64).sqrt(),
            _ => taken,
        };
        (count > 0 && value.is_finite()).then_some(value + 0.0)
    }
}

pub struct Judge<'a> {
    study: &'a Study,
    case: &'a Case,
    drawn: Vec<String>,
    pub(super) assessor: Assessor<'a>,
    /// All that it reads, or `None` for everything.
    pub(super) reads: Option<Vec<Signal>>,
    gauges: Vec<Gauge<'a>>,
    checked: Vec<Channel>,
    traces: Vec<Vec<f32>>,
}

impl<'a> Judge<'a> {
    pub fn new(study: &'a Study, case: &'a Case, scenario: &'a Scenario) -> Result<Self, Diagnostic> {
        let (signals, assessor) = (scenario.signals(), Assessor::for_verdict(&scenario.manifest, scenario.signals())?);
        let gauge = |(measure, course): (&'a Measure, &'a Vec<[f64; 3]>)| {
            Ok(Gauge { measure, channel: signals.channel(&measure.signal)?, course, now: 0.0, taken: (0.0, 0) })
        };
        let gauges: Vec<Gauge> = study
            .terms
            .measures
            .iter()
            .zip(&study.reference().courses)
            .map(gauge)
            .collect::<Result<_, Diagnostic>>()?;
        let mut reads = assessor.reads();
        reads.iter_mut().for_each(|all| all.extend(gauges.iter().map(|own| own.channel.numbers())));
        let checked =
            scenario.manifest.checks.iter().map(|own| signals.channel(&own.signal)).collect::<Result<_, _>>()?;
        let traces = vec![Vec::new(); if study.is_picked(case.number, TRACED) { study.traced().count() } else { 0 }];
        let names = study.nominal.manifest.random.keys();
        let drawn = names.map(|own| scenario.manifest.random.get(own).cloned().unwrap_or_default()).collect();
        Ok(Self { study, case, drawn, assessor, reads, gauges, checked, traces })
    }

    /// Of a case that runs alone: at time zero, and after each step.
    pub fn watch(&mut self, simulation: &Simulation) {
        self.assessor.follow(simulation);
        if simulation.status().is_ok() {
            self.observe(simulation.now(), simulation.row());
        }
    }

    pub(super) fn conclude(mut self, simulation: &Simulation) -> Record {
        self.assessor.take_decisions(simulation);
        self.finish(simulation.status().err())
    }

    /// Makes the summary of the run that it has watched that of the case, whose measures count too.
    pub fn amend(self, simulation: &Simulation, summary: &mut Summary) {
        let (study, record) = (self.study, self.conclude(simulation));
        summary.case = study.row_of(&record);
        if summary.passed && !record.passed {
            (summary.passed, summary.failures) = (false, vec![record.failure]);
        }
    }

    pub(super) fn observe(&mut self, now: Time, row: &[f64]) {
        self.assessor.observe(now, row);
        self.measure((now, now.seconds()), row, 0);
    }

    /// In place of [`Judge::observe`], for one that `reads` less than everything.
    #[inline]
    pub(super) fn observe_lane<T: Real>(&mut self, when: (Time, f64), row: &[T], lane: usize, is_within_limits: bool) {
        self.assessor.observe_lane(when, |own| own.value_on(row, lane), is_within_limits);
        self.measure(when, row, lane);
    }

    #[inline]
    fn measure<T: Real>(&mut self, (now, time): (Time, f64), row: &[T], lane: usize) {
        // A case may have another step than the nominal one.
        let step = || {
            let length = self.study.nominal.step.0;
            ((now.0 / length) as usize, (now.0 % length) as f64 / length as f64)
        };
        self.gauges.iter_mut().for_each(|own| own.observe(time, step, numbers(&own.channel, row, lane)));
        let is_due =
            |own: &Vec<f32>| own.len() < MOST_POINTS && now.0 >= own.len() as u64 * self.study.reference().spacing.0;
        while self.traces.first().is_some_and(is_due) {
            let values =
                self.gauges.iter().map(|own| own.now).chain(self.checked.iter().map(|own| own.value_on(row, lane)));
            let values = values.map(|own| if own.is_nan() { 0.0 } else { own.clamp(-1e30, 1e30) as f32 });
            self.traces.iter_mut().zip(values).for_each(|(trace, value)| trace.push(value));
        }
    }

    pub(super) fn finish(self, stop: Option<Stop>) -> Record {
        let summary = self.assessor.finish(stop);
        let ending = match summary.outcome {
            Outcome::Completed => Ending::Completed,
            Outcome::BrokeDown => Ending::BrokeDown,
            _ => Ending::TaskFailed,
        };
        let whole = |value: Option<f64>| value.filter(|own| ending == Ending::Completed && own.is_finite());
        let mut checks: Vec<_> = summary.checks.iter().map(|own| (own.passed, whole(own.margin))).collect();
        checks.resize(self.study.nominal.manifest.checks.len(), (false, None));
        let mut failure = summary.failures.into_iter().next();
        for gauge in self.gauges.iter().filter(|own| own.measure.bounds != [None; 2]) {
            let (Measure { name, kind, bounds: [lower, upper], .. }, value) = (gauge.measure, whole(gauge.value()));
            let margins = [
                lower.zip(value).map(|own| (own.1 - own.0, own.0)),
                upper.zip(value).map(|own| (own.0 - own.1, own.0)),
            ];
            let least = margins.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0));
            let holds = least.is_some_and(|(margin, bound)| margin >= -rounding(bound));
            checks.push((holds, least.map(|own| own.0)));
            failure = failure.or((!holds).then(|| match value.zip(least) {
                Some((value, (_, bound))) => {
                    format!("`{name}` is {}, and its bound is {}", kind.show(value), kind.show(bound))
                }
                None => format!("`{name}` was never measured"),
            }));
        }
        Record {
            case: self.case.clone(),
            ending,
            passed: failure.is_none(),
            checks,
            measures: self.gauges.iter().map(Gauge::value).chain([summary.duration]).map(whole).collect(),
            drawn: self.drawn,
            failure: failure.unwrap_or_default(),
            traces: self.traces,
        }
    }
}
