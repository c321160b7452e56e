//! How stable a scenario's loops are in every pose, from linear models of its own plant and blocks.

mod cases;
mod curves;
mod digest;
mod model;
mod singularity;
mod summary;
mod tuning;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use robsim_base::{Diagnostic, parallel};
use robsim_control::{Complex, Lifted, Margins, Response, Sampling, sweep};
use robsim_scenario::{Linearizer, Loop, Scenario};
use robsim_sim::{LinearModel, Read, Tap};

use crate::Progress;
use cases::Case;
pub use curves::LoopCurves;
pub use model::{ModelRequest, NamedSystem, linear_model};
pub use summary::Stability;

/// The closed loop in one case.
#[derive(Clone, Debug)]
struct Outcome {
    is_stable: bool,
    least_stable: Option<Complex>,
    /// Of each loop.
    margins: Vec<Margins>,
    /// In hertz: how far up its gain is known, which is zero if it has none at all.
    reaches: Vec<f64>,
}

/// A scenario with the loops that are to be broken.
struct Bench {
    scenario: Scenario,
    loops: Vec<Loop>,
    /// One for each payload, or one for the scenario's own.
    linearizers: Vec<Linearizer>,
}

/// How work is shared out, and who hears of it.
#[derive(Clone, Copy)]
struct Crew<'a> {
    threads: usize,
    progress: Progress<'a>,
}

/// `None` if it was cancelled.
type Halt = Option<Diagnostic>;

/// The result is `None` if `progress` cancels. Curves take time, so they are found only `with_curves`.
pub fn margins(
    scenario: &Scenario,
    with_curves: bool,
    threads: usize,
    progress: Progress,
) -> Result<Option<(Stability, Vec<LoopCurves>)>, Diagnostic> {
    analyse(scenario, with_curves, Crew { threads, progress }).map(Some).or_else(|halt| halt.map_or(Ok(None), Err))
}

fn analyse(scenario: &Scenario, with_curves: bool, crew: Crew) -> Result<(Stability, Vec<LoopCurves>), Halt> {
    let (bench, cases) = (Bench::new(scenario.clone())?, cases::all(scenario)?);
    if !scenario.margins.loops.is_empty() {
        let mut loops = bench.loops.iter().zip(bench.model(&cases[0], &[], &[])?.is_read);
        loops.try_for_each(|(own, is_read)| if is_read { Ok(()) } else { Err(model::unread(&own.path)) })?;
    }
    let (bench, outcomes, tuning) = match scenario.margins.tune {
        true => tuning::tune(&bench, &cases, crew).map(|(bench, outcomes, own)| (bench, outcomes, Some(own)))?,
        false => crew.each(&cases, |case| bench.outcome(case)).map(|outcomes| (bench, outcomes, None))?,
    };
    let nearing = singularity::approaches(&bench, &cases[0]);
    let nearing = nearing.into_iter().map(|own| bench.outcome(&own.case).ok().map(|found| (own, found)));
    let stability = Stability::new(&bench, (&cases, &outcomes), nearing.flatten().collect(), tuning)?;
    let curves = if with_curves { curves::of_loops(&bench, (&cases, &outcomes), crew)? } else { Vec::new() };
    Ok((stability, curves))
}

impl Crew<'_> {
    fn each<I: Sync, T: Send>(
        self,
        items: &[I],
        work: impl Fn(&I) -> Result<T, Diagnostic> + Sync,
    ) -> Result<Vec<T>, Halt> {
        let (done, is_over) = (AtomicUsize::new(0), AtomicBool::new(false));
        let mut results: Vec<Option<Result<T, Diagnostic>>> = items.iter().map(|_| None).collect();
        parallel::for_each(
            self.threads,
            items.iter().zip(&mut results),
            || (),
            |(), (item, result)| {
                let share = done.fetch_add(1, Ordering::Relaxed) as f64 / items.len() as f64;
                if is_over.load(Ordering::Relaxed) || !(self.progress)(share) {
                    return is_over.store(true, Ordering::Relaxed);
                }
                is_over.fetch_or(result.insert(work(item)).is_err(), Ordering::Relaxed);
            },
        );
        let found: Vec<T> = results.into_iter().flatten().collect::<Result<_, _>>()?;
        if found.len() == items.len() { Ok(found) } else { Err(None) }
    }
}

impl Bench {
    fn new(scenario: Scenario) -> Result<Self, Diagnostic> {
        let (loops, payloads) = (scenario.loops(), &scenario.margins.payloads);
        if loops.is_empty() {
            let fault = Diagnostic::error(format!("`{}` has no loop to break", scenario.manifest.name));
            return Err(fault.remedy(
                "give a joint's drive a `controller`, or a robot a law that gives efforts; see `robsim list servo`",
            ));
        }
        let payloads: Vec<Option<f64>> =
            payloads.iter().copied().map(Some).chain(payloads.is_empty().then_some(None)).collect();
        let linearizers = payloads.into_iter().map(|own| Linearizer::new(&scenario, own)).collect::<Result<_, _>>()?;
        Ok(Self { scenario, loops, linearizers })
    }

    /// Input and output `n` are those of loop `n`. More inputs are added at the places `inputs`, and the places `outputs`
    /// follow the loops' own.
    fn model(&self, case: &Case, inputs: &[usize], outputs: &[usize]) -> Result<LinearModel, Diagnostic> {
        let places = self.loops.iter().map(|own| own.place).chain(inputs.iter().copied());
        let reads = (0..self.loops.len()).map(Read::Returned).chain(outputs.iter().copied().map(Read::Signal));
        let taps = places.map(|place| Tap { place, is_cut: false }).collect();
        self.linearizers[case.payload].at(&case.start, taps, reads.collect())
    }

    /// Each of `outputs` is a place, and the loop with whose samples it is read.
    fn lifted(&self, case: &Case, outputs: &[(usize, usize)]) -> Result<Lifted, Diagnostic> {
        let model = self.model(case, &[], &outputs.iter().map(|own| own.0).collect::<Vec<_>>())?;
        let more = outputs.iter().map(|own| model.samplings[own.1]);
        let read: Vec<Sampling> = model.samplings.iter().copied().chain(more).collect();
        model.periodic.lifted(&model.samplings, &read).ok_or_else(|| {
            Diagnostic::error(format!("no linear model can be found for {}: its numbers grow without bound", case.name))
                .remedy("check the sizes of gains, masses and stiffnesses")
        })
    }

    fn outcome(&self, case: &Case) -> Result<Outcome, Diagnostic> {
        let system = self.lifted(case, &[])?;
        let responses = sweep(&system, self.loops.len());
        let margins = responses.iter().enumerate().map(|(own, response)| response.margins(&system, own)).collect();
        let reach = |(own, response): (usize, &Response)| match response.0.iter().any(|point| point.1.norm() > 1e-12) {
            true => system.nyquist(own) / std::f64::consts::TAU,
            false => 0.0,
        };
        let reaches = responses.iter().enumerate().map(reach).collect();
        Ok(Outcome { is_stable: system.is_stable(), least_stable: system.least_stable(), margins, reaches })
    }
}
