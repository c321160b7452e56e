//! Runs cases on one thread: side by side on lanes where they can, and else alone.

use std::collections::BTreeMap;
use std::sync::Arc;

use robsim_base::{Diagnostic, LaneJob, Mask, Real, on_lanes};
use robsim_scenario::{EffortLimits, Entrant, Prelude, Scenario, Simulation};
use robsim_sim::Signal;

use super::judge::Judge;
use super::{Case, Ending, Record, Study};

/// It is asked often, and ends the work by returning false.
type GoesOn<'a> = &'a (dyn Fn() -> bool + Sync);
type Loaded<'a> = (&'a Case, Arc<Scenario>);
type Group<'a, T> = (Entrant<T>, Vec<Loaded<'a>>);

const TICKS_PER_LOOK: u64 = 1024;

impl Study {
    /// How many cases are best given to [`Study::run`] at once.
    pub fn batch_size(&self) -> usize {
        if self.nominal.suits_lanes() { 32 } else { 1 }
    }

    /// In no set order. If the work is ended, some are missing.
    pub fn run(&self, cases: &[Case], goes_on: GoesOn) -> Vec<Record> {
        let mut records = Vec::new();
        let left = on_lanes(Together { study: self, cases, records: &mut records, goes_on });
        records.extend(left.iter().map_while(|(case, scenario)| self.run_alone(case, scenario, goes_on)));
        records
    }

    fn prelude(&self) -> &Arc<Prelude> {
        self.prelude.get_or_init(|| Arc::new(Prelude::new(&self.nominal)))
    }

    fn scenario_of(&self, case: &Case) -> Result<Arc<Scenario>, Diagnostic> {
        let first = |errors: Vec<_>| errors.into_iter().next().unwrap_or(Diagnostic::error("it does not load"));
        let scenario = Arc::new(self.load_case(case).map_err(first)?);
        if let Some(fault) = scenario.unfed.first().or(scenario.prompts.first()) {
            return Err(fault.clone());
        } else if scenario.world.to_select.is_empty() {
            return Ok(scenario);
        }
        Ok(crate::select(&scenario, 1, &|_| true)?.map_or(scenario, |own| own.0))
    }

    fn refusal(&self, case: &Case, fault: Diagnostic) -> Record {
        let (checks, measures) = (vec![(false, None); self.checks().count()], vec![None; self.measures().count()]);
        Record {
            case: case.clone(),
            ending: Ending::Refused,
            passed: false,
            checks,
            measures,
            drawn: Vec::new(),
            failure: fault.cause,
            traces: Vec::new(),
        }
    }

    fn run_alone(&self, case: &Case, scenario: &Arc<Scenario>, goes_on: GoesOn) -> Option<Record> {
        let both =
            Judge::new(self, case, scenario).and_then(|own| Ok((own, Simulation::new(scenario, EffortLimits::Apply)?)));
        let (mut judge, mut simulation) = match both {
            Ok(both) => both,
            Err(fault) => return Some(self.refusal(case, fault)),
        };
        for tick in 0_u64.. {
            judge.watch(&simulation);
            (!tick.is_multiple_of(TICKS_PER_LOOK) || goes_on()).then_some(())?;
            if !simulation.go_on() {
                break;
            }
        }
        Some(judge.conclude(&simulation))
    }
}

struct Together<'a, 'r> {
    study: &'a Study,
    cases: &'a [Case],
    records: &'r mut Vec<Record>,
    goes_on: GoesOn<'a>,
}

impl<'a> LaneJob for Together<'a, '_> {
    /// Those that must run alone.
    type Output = Vec<Loaded<'a>>;

    /// A group runs as soon as it is full, while its cases are still in the processor's cache.
    fn run<T: Real>(mut self) -> Self::Output {
        if T::IS_PLAIN {
            return self.cases.iter().filter_map(|case| self.load(case)).collect();
        }
        let (mut open, mut left) = (Vec::<Group<T>>::new(), Vec::new());
        for case in self.cases {
            let Some(own) = self.load(case) else { continue };
            let Some(entrant) = Entrant::new(&own.1, self.study.prelude()) else {
                left.push(own);
                continue;
            };
            match open.iter_mut().position(|(group, members)| group.admit(&entrant, members.len())) {
                Some(index) => open[index].1.push(own),
                None => open.push((entrant, vec![own])),
            }
            open.extract_if(.., |own| own.1.len() == T::LANES).for_each(|own| self.run_group(own, &mut left));
        }
        open.into_iter().for_each(|own| self.run_group(own, &mut left));
        left
    }
}

impl<'a> Together<'a, '_> {
    fn load(&mut self, case: &'a Case) -> Option<Loaded<'a>> {
        let refuse = |fault| self.records.push(self.study.refusal(case, fault));
        Some((case, self.study.scenario_of(case).map_err(refuse).ok()?))
    }

    /// Those that stray go to `left`.
    fn run_group<T: Real>(&mut self, (entrant, members): Group<'a, T>, left: &mut Vec<Loaded<'a>>) {
        let finished = self.run_members(entrant, &members).unwrap_or_default();
        left.extend(members.into_iter().filter(|own| finished.iter().all(|record| record.case.number != own.0.number)));
        self.records.extend(finished);
    }

    /// The records of those that have not strayed.
    fn run_members<T: Real>(&self, entrant: Entrant<T>, members: &[Loaded]) -> Option<Vec<Record>> {
        let judges: Vec<Judge> =
            members.iter().map(|own| Judge::new(self.study, own.0, &own.1).ok()).collect::<Option<_>>()?;
        let reads: Option<Vec<Signal>> =
            judges.iter().map(|own| own.reads.clone()).collect::<Option<Vec<_>>>().map(|own| own.concat());
        let (limits, mut lanes) = (Limits::new(&judges), entrant.start(reads.as_deref())?);
        let mut running: Vec<_> = judges.into_iter().enumerate().collect();
        let (mut records, mut whole_row) = (Vec::new(), vec![0.0; members[0].1.signals().width()]);
        let first_end = members.iter().map(|own| own.1.duration).min()?;
        for tick in 0_u64.. {
            let (astray, now, row) = (lanes.astray(), lanes.now(), lanes.row());
            if astray != 0 {
                running.retain(|own| astray & (1 << own.0) == 0);
            }
            let (when, are_within) = ((now, now.seconds()), limits.hold(row));
            for (lane, judge) in &mut running {
                if reads.is_some() {
                    judge.observe_lane(when, row, *lane, are_within);
                } else {
                    whole_row.iter_mut().zip(row).for_each(|(own, all)| *own = all.lane(*lane));
                    judge.observe(now, &whole_row);
                }
            }
            if now >= first_end {
                let ended = running.extract_if(.., |own| now >= members[own.0].1.duration);
                records.extend(ended.map(|own| own.1.finish(None)));
            }
            if running.is_empty() || (tick.is_multiple_of(TICKS_PER_LOOK) && !(self.goes_on)()) {
                break;
            }
            lanes.tick();
        }
        Some(records)
    }
}

/// The joints' limits of all lanes: places in the row, each with its least and its most.
struct Limits<T>(Vec<(usize, [T; 2])>);

impl<T: Real> Limits<T> {
    fn new(judges: &[Judge]) -> Self {
        let mut all = BTreeMap::<usize, Vec<[f64; 2]>>::new();
        for (lane, judge) in judges.iter().enumerate() {
            for (channel, allowed) in judge.assessor.limits() {
                let free = || vec![[f64::NEG_INFINITY, f64::INFINITY]; T::LANES];
                all.entry(channel.numbers().start).or_insert_with(free)[lane] = allowed;
            }
        }
        Self(
            all.into_iter()
                .map(|(place, own)| (place, [0, 1].map(|end| T::from_lanes(|lane| own[lane][end]))))
                .collect(),
        )
    }

    /// Whether every lane is within them.
    fn hold(&self, row: &[T]) -> bool {
        T::accelerated(
            #[inline(always)]
            || {
                let mut within = T::everywhere(true);
                for &(place, [least, most]) in &self.0 {
                    within = within & least.at_most(row[place]) & row[place].at_most(most);
                }
                !(!within).any()
            },
        )
    }
}
