//! What is drawn of each loop, in the case of its peak sensitivity.

use std::f64::consts::TAU;

use robsim_base::Diagnostic;
use robsim_control::{Complex, Lifted, Margins, Point, sweep};

use super::cases::Case;
use super::summary::worst_cases;
use super::{Bench, Crew, Halt, Outcome};

#[derive(Clone, Debug)]
pub struct LoopCurves {
    pub label: String,
    pub path: String,
    pub case: String,
    pub is_stable: bool,
    pub margins: Margins,
    pub response: Vec<Point>,
    pub poles: Vec<Complex>,
    /// The poles for gains from a hundredth to a hundred times the loop's own, which is the middle one.
    pub locus: Vec<Vec<Complex>>,
    /// Times and values: of a joint's position when its command steps, or else of what comes back around the loop.
    pub step: Vec<(f64, f64)>,
    pub is_of_joint: bool,
}

/// Of the dozen loops that are nearest to instability.
pub(super) fn of_loops(
    bench: &Bench,
    (cases, outcomes): (&[Case], &[Outcome]),
    crew: Crew,
) -> Result<Vec<LoopCurves>, Halt> {
    const MOST: usize = 12;
    let mut chosen: Vec<(usize, usize)> =
        (0..bench.loops.len()).map(|own| (own, worst_cases(outcomes, own)[4])).collect();
    let peak = |&(own, case): &(usize, usize)| outcomes[case].margins[own].peak_sensitivity_db;
    chosen.sort_by(|a, b| peak(b).total_cmp(&peak(a)));
    chosen.truncate(MOST);
    chosen.sort_unstable();
    crew.each(&chosen, |&(own, case)| of_loop(bench, own, &cases[case], &outcomes[case].margins[own]))
}

fn of_loop(bench: &Bench, own: usize, case: &Case, margins: &Margins) -> Result<LoopCurves, Diagnostic> {
    let system = bench.lifted(case, &[])?;
    let response = sweep(&system, own + 1).swap_remove(own).0;
    let between = response
        .windows(2)
        .flat_map(|ends| [0.0, 0.25, 0.5, 0.75].map(|share| ends[0].0 * (ends[1].0 / ends[0].0).powf(share)));
    let response = between.chain([system.nyquist(own)]).map(|omega| (omega, system.loop_gain(&system.at(omega), own)));
    Ok(LoopCurves {
        label: bench.label(own),
        path: bench.loops[own].path.clone(),
        case: case.name.clone(),
        is_stable: system.is_stable(),
        margins: margins.clone(),
        response: response.filter(|own| own.1.is_finite() && own.1 != Complex::ZERO).collect(),
        locus: locus(&system, own),
        step: step(bench, own, case, margins.bandwidth.map_or(system.nyquist(own) / 100.0, |own| TAU * own))?,
        poles: system.poles,
        is_of_joint: bench.loops[own].joint.is_some(),
    })
}

/// Empty for a system so large that it would take minutes.
fn locus(system: &Lifted, own: usize) -> Vec<Vec<Complex>> {
    let half = match system.order() {
        0..80 => 120,
        80..300 => 30,
        _ => return Vec::new(),
    };
    (-half..=half)
        .map(|index| system.poles_with(own, 100f64.powf(f64::from(index) / f64::from(half))).unwrap_or_default())
        .collect()
}

fn step(bench: &Bench, own: usize, case: &Case, bandwidth: f64) -> Result<Vec<(f64, f64)>, Diagnostic> {
    const POINTS: usize = 1000;
    const HIGHEST: f64 = 4.0;
    let (model, port, sign) = match bench.loops[own].joint {
        Some((_, [command, position])) => (bench.model(case, &[command], &[position])?, bench.loops.len(), 1.0),
        None => (bench.model(case, &[], &[])?, own, -1.0),
    };
    let most = (500_000_000 / model.states.len().pow(2).max(5000)).max(100);
    let ticks = ((20.0 / bandwidth / model.periodic.step) as usize).clamp(100, most);
    let values =
        model.periodic.step_response(port, port, ticks).into_iter().enumerate().step_by(ticks.div_ceil(POINTS));
    let points = values.map(|(tick, value)| (tick as f64 * model.periodic.step, sign * value));
    Ok(points.take_while(|own| own.1.abs() < HIGHEST).collect())
}
