//! Proposes PID gains. Each round shapes every loop on a few cases with the others closed, and then judges the gains in
//! all cases, whose worst join the few.

mod shaping;

use std::f64::consts::TAU;

use indexmap::IndexMap;
use robsim_base::Diagnostic;
use robsim_base::display::{brief, names};
use robsim_control::{Complex, sweep};
use robsim_model::{Law, Pid};
use robsim_scenario::write::toml::{controller, key};
use robsim_scenario::{MarginTerms, Scenario, Tunable};
use serde::Serialize;

use super::cases::Case;
use super::summary::worst_cases;
use super::{Bench, Crew, Halt, Outcome};
use shaping::{Goal, Sample, shape};

#[derive(Clone, Debug, Serialize)]
pub(super) struct Tuning {
    /// By the loop's signal.
    gains: IndexMap<String, Gains>,
    pub toml: String,
    #[serde(skip)]
    pub assumptions: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Gains {
    kp: f64,
    ki: f64,
    kd: f64,
    filter: Option<f64>,
}

const USUAL_PHASE_MARGIN: f64 = std::f64::consts::FRAC_PI_4;
const USUAL_GAIN_MARGIN: f64 = 6.0;

/// The bench with the proposed gains, and what they give in each case.
pub(super) fn tune(stated: &Bench, cases: &[Case], crew: Crew) -> Result<(Bench, Vec<Outcome>, Tuning), Halt> {
    const MOST_ROUNDS: usize = 14;
    let (scenario, goal) = (asking(&stated.scenario), goal(stated)?);
    let tunables = || stated.loops.iter().enumerate().filter_map(|(own, found)| Some((own, found.tunable?)));
    let guess = |own: Tunable, omega: f64| {
        let per_effort = scenario.world.links[own.link].joint.drive.output_per()[0].abs();
        let inertia = per_effort * scenario.joint_inertia(own.link, &cases[0].start.q);
        (
            own.link,
            Pid { kp: 0.15 * inertia * omega * omega, ki: 0.0, kd: 0.7 * inertia * omega, filter: None, ..own.pid },
        )
    };
    let guessed = |omega: f64| with_gains(&scenario, tunables().map(|(_, own)| guess(own, omega)));
    let (mut bench, mut few) = (guessed(goal.bandwidth)?, vec![0]);
    // Over the goal's bandwidth, by loop.
    let mut aims = vec![1.01; stated.loops.len()];
    let mut best: Option<(f64, Bench, Vec<Outcome>)> = None;
    let mut short: Vec<usize> = Vec::new();
    for round in 0..MOST_ROUNDS {
        let plants = crew.each(&few, |&case| plants(&bench, &cases[case], goal.bandwidth))?;
        // Each loop changes what the others drive. So after a few rounds those that hold stay, and the rest aim higher.
        let is_late = round > 2;
        short.iter().filter(|_| is_late).for_each(|&own| aims[own] *= 1.05);
        let open: Vec<_> = tunables().enumerate().filter(|(_, (own, _))| !is_late || short.contains(own)).collect();
        let shaped = crew.each(&open, |&(index, (number, own))| {
            let plants: Vec<_> = plants.iter().map(|case| &case[index][..]).collect();
            Ok((own.link, shape(&own, &plants, goal.raised(aims[number], 1.01 + 0.003 * round as f64))))
        })?;
        let shaped: Vec<(usize, Pid)> = shaped.into_iter().filter_map(|(link, own)| Some((link, own?))).collect();
        bench = with_gains(&bench.scenario, shaped.into_iter())?;
        let outcomes = crew.each(cases, |case| bench.outcome(case))?;
        few.extend(tunables().flat_map(|(own, _)| worst_cases(&outcomes, own)));
        few.sort_unstable();
        few.dedup();
        let shortfalls: Vec<(usize, f64)> =
            tunables().map(|(own, _)| (own, shortfall(&bench, own, cases, &outcomes))).collect();
        short = shortfalls.iter().filter(|own| own.1 > 0.0).map(|own| own.0).collect();
        let score: f64 = shortfalls.iter().map(|own| own.1).sum();
        let is_stable = outcomes.iter().all(|own| own.is_stable);
        if best.as_ref().is_none_or(|best| score < best.0) {
            best = Some((score, Bench::new(bench.scenario.clone())?, outcomes));
        }
        if short.is_empty() {
            break;
        }
        // Gains that are too low to bear the arm's weight leave nothing to shape.
        if !is_stable && best.as_ref().is_some_and(|best| best.2.iter().any(|own| !own.is_stable)) && round > 0 {
            aims.iter_mut().for_each(|aim| *aim *= 1.3);
            (bench, short) = (guessed(goal.bandwidth * aims[0])?, tunables().map(|own| own.0).collect());
        }
    }
    let (_, bench, outcomes) = best.ok_or(None)?;
    let tuning = Tuning::new(stated, &bench);
    Ok((bench, outcomes, tuning))
}

/// With the margins that are usual where it states none.
fn asking(scenario: &Scenario) -> Scenario {
    let (mut own, terms) = (scenario.clone(), &scenario.margins);
    own.margins = MarginTerms {
        phase_margin: terms.phase_margin.or(Some(USUAL_PHASE_MARGIN)),
        gain_margin: terms.gain_margin.or(Some(USUAL_GAIN_MARGIN)),
        ..terms.clone()
    };
    own
}

fn goal(bench: &Bench) -> Result<Goal, Diagnostic> {
    if bench.loops.iter().all(|own| own.tunable.is_none()) {
        let fault = Diagnostic::error("no loop is that of a plain PID controller, so there is nothing to tune");
        return Err(fault
            .remedy("give the robot `drives.\"*\".controller.kp = 1`: the gains that it starts with do not matter"));
    }
    let terms = asking(&bench.scenario).margins;
    let unstated =
        || Diagnostic::error("tuning needs the `bandwidth` that is wanted").remedy("add --bandwidth \"5 Hz\"");
    let [gain, phase, delay] = [terms.gain_margin, terms.phase_margin.map(f64::to_degrees), terms.delay_margin];
    Ok(Goal {
        bandwidth: terms.bandwidth.ok_or_else(unstated)?,
        margins: [gain, phase, delay].map(|own| own.unwrap_or(0.0)),
    })
}

fn with_gains(scenario: &Scenario, gains: impl Iterator<Item = (usize, Pid)>) -> Result<Bench, Diagnostic> {
    let mut links = scenario.world.links.clone();
    gains.for_each(|(link, pid)| links[link].joint.drive.controller.iter_mut().for_each(|own| own.law = Law::Pid(pid)));
    Bench::new(scenario.with_links(links))
}

/// Zero if loop `own` meets all. Stability counts most, then the margins, and the bandwidth least.
fn shortfall(bench: &Bench, own: usize, cases: &[Case], outcomes: &[Outcome]) -> f64 {
    let unstable = outcomes.iter().filter(|own| !own.is_stable).count() as f64;
    let mut checks = bench.requirements(cases, outcomes).0;
    checks.retain(|check| !check.passed && check.signal == bench.loops[own].path);
    1e6 * unstable
        + checks.iter().map(|own| own.shortfall() * if own.name == "bandwidth" { 1.0 } else { 100.0 }).sum::<f64>()
}

/// What each loop that can be tuned drives in `case`, over frequency.
fn plants(bench: &Bench, case: &Case, bandwidth: f64) -> Result<Vec<Vec<Sample>>, Diagnostic> {
    const PER_DECADE: f64 = 24.0;
    let tunables: Vec<(usize, Tunable)> =
        bench.loops.iter().enumerate().filter_map(|(own, found)| Some((own, found.tunable?))).collect();
    let measured = |own: &Tunable| [own.feedback.position, own.feedback.speed.unwrap_or(own.feedback.position)];
    let outputs: Vec<_> =
        tunables.iter().flat_map(|(own, found)| measured(found).map(|read| (read.signal.start, *own))).collect();
    let system = bench.lifted(case, &outputs)?;
    let responses = sweep(&system, bench.loops.len());
    let plant = |(index, &(own, found)): (usize, &(usize, Tunable))| {
        let even = (0..).map(|n| bandwidth / 300.0 * 10f64.powf(f64::from(n) / PER_DECADE));
        let seen = responses[own].0.iter().map(|point| point.0).filter(|&omega| omega > bandwidth / 300.0);
        let mut frequencies: Vec<f64> = even.take_while(|&omega| omega < system.nyquist(own)).chain(seen).collect();
        frequencies.sort_by(f64::total_cmp);
        frequencies.dedup_by(|a, b| *a < *b * (1.0 + 1e-6));
        let first = bench.loops.len() + 2 * index;
        let sample = |omega: f64| {
            let [returned, position, speed] = system.responses(&system.at(omega), own, [own, first, first + 1]);
            let (back, [to_position, to_speed]) =
                (Complex::cis(-omega * found.period), measured(&found).map(|own| own.scale * found.sign));
            let position = position * to_position / (1.0 + returned);
            let speed = found
                .feedback
                .speed
                .map_or(position * (1.0 - back) / found.period, |_| speed * to_speed / (1.0 + returned));
            let own = Sample { omega, back, position, speed, rest: Complex::ZERO };
            Sample { rest: -returned / (1.0 + returned) - own.gain(&found.pid, found.period), ..own }
        };
        frequencies.into_iter().map(sample).filter(|own| own.rest.is_finite()).collect()
    };
    Ok(tunables.iter().enumerate().map(plant).collect())
}

impl Tuning {
    fn new(stated: &Bench, tuned: &Bench) -> Self {
        let (world, mut gains, mut toml) = (&tuned.scenario.world, IndexMap::new(), Vec::new());
        for (path, Tunable { link, pid, .. }) in tuned.loops.iter().filter_map(|own| Some((&own.path, own.tunable?))) {
            let (joint, Pid { kp, ki, kd, filter, .. }) = (&world.links[link].joint, pid);
            gains.insert(path.clone(), Gains { kp, ki, kd, filter });
            let heading = format!("[robots.{}.drives.{}]", key(world.owner(link)), key(&joint.name));
            toml.extend(joint.drive.controller.map(|own| format!("{heading}\ncontroller = {}\n", controller(own))));
        }
        let terms = &tuned.scenario.margins;
        let [bandwidth, phase, gain] =
            [terms.bandwidth.map(|own| own / TAU), terms.phase_margin.map(f64::to_degrees), terms.gain_margin]
                .map(|own| brief(own.unwrap_or(0.0)));
        let mut assumptions = vec![format!(
            "All figures are those of the proposed gains, which aim at {bandwidth} Hz, {phase} deg and {gain} dB."
        )];
        let kept: Vec<String> = (0..stated.loops.len())
            .filter(|&own| stated.loops[own].tunable.is_none())
            .map(|own| stated.label(own))
            .collect();
        assumptions.extend(
            (!kept.is_empty())
                .then(|| format!("Only plain PID controllers are tuned, so these stay as they are: {}.", names(kept))),
        );
        Self { gains, toml: toml.join("\n"), assumptions }
    }

    pub fn heading(&self) -> String {
        "To keep these gains, put each in the place of its joint's controller. Bare numbers are SI:".into()
    }
}
