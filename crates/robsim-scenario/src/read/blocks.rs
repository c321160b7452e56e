//! `[blocks.NAME]` and the blocks that a program brings, and whether all blocks together make sense.

use std::sync::Arc;

use crate::read::sampling;
use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_control::{Matrix, System};
use robsim_formats::robot_toml::drive::{STAGE_KEYS, stage};
use robsim_formats::toml_file::{Field, Table};
use robsim_model::{Law, Stage};
use robsim_physics::EffortLimits;
use robsim_sim::{Foreign, LinearLaw, Schedule, Signal, SignalTable, Time};

use super::check_name;
use super::sensors::delay;
use crate::blocks::Assembly;
use crate::control::{LawKind, OwnBlock};
use crate::linear::design_filters;
use crate::manifest::designs;
use crate::wiring::{Input, Wiring};
use crate::{Scenario, Simulation};

const KEYS: [&str; 6] = ["input", "offset", "limits", "rate", "delay", "output"];

/// A whole signal, or one of its numbers.
pub(crate) fn signal(path: &str, signals: &SignalTable) -> Result<Signal, Diagnostic> {
    signals.find(path).map(|info| info.signal()).or_else(|_| number(path, signals))
}

fn number(path: &str, signals: &SignalTable) -> Result<Signal, Diagnostic> {
    let size = || Diagnostic::error(format!("`{path}` is the size of three numbers")).remedy("name one of those");
    signals.channel(path)?.signal().ok_or_else(size)
}

/// An output with no `/` is a new signal.
pub(crate) fn output_path(foreign: &Foreign, output: &str) -> String {
    if output.contains('/') { output.into() } else { format!("blocks/{}/{output}", foreign.name) }
}

/// The paths of the signals that blocks add.
pub(super) fn own_signals(top: &Table, foreign: &[Foreign]) -> Vec<String> {
    let entries = top.get("blocks").filter(Field::is_table).and_then(|field| field.entries()).unwrap_or_default();
    let is_new = |field: &Field| {
        field.is_table()
            && field.entries().into_iter().flatten().all(|(own, _)| !own.key().eq_ignore_ascii_case("output"))
    };
    let stated =
        entries.into_iter().filter(|(field, _)| is_new(field)).map(|(field, _)| format!("blocks/{}", field.key()));
    let brought = foreign
        .iter()
        .flat_map(|own| own.outputs.iter().filter(|name| !name.contains('/')).map(|name| output_path(own, name)));
    let mut paths: Vec<String> = Vec::new();
    stated.chain(brought).for_each(|path| paths.extend((!paths.contains(&path)).then_some(path)));
    paths
}

/// Its inputs and outputs, and its schedule.
pub(crate) fn resolve_foreign(
    foreign: &Foreign,
    signals: &SignalTable,
    step: Time,
) -> Result<([Vec<Signal>; 2], Schedule), Diagnostic> {
    let about =
        |fault: Diagnostic| Diagnostic { cause: format!("the block `{}`: {}", foreign.name, fault.cause), ..fault };
    let inputs = foreign.inputs.iter().map(|path| signal(path, signals)).collect::<Result<_, _>>().map_err(about)?;
    let outputs = foreign
        .outputs
        .iter()
        .map(|path| signal(&output_path(foreign, path), signals))
        .collect::<Result<_, _>>()
        .map_err(about)?;
    let steps = foreign.rate.map_or(1.0, |rate| 1.0 / (rate * step.seconds()));
    if !((0.999..1e9).contains(&steps) && (steps / steps.round() - 1.0).abs() < 1e-3) {
        let fault = Diagnostic::error(format!(
            "its rate must give a whole number of steps of {}",
            Kind::Time.show(step.seconds())
        ));
        return Err(about(fault));
    }
    let schedule = match foreign.at {
        None => Schedule::Periodic(Time(step.0 * steps.round() as u64)),
        Some(time) if time >= 0.0 && foreign.rate.is_none() => Schedule::At(Time::from_seconds(time)),
        Some(_) => return Err(about(Diagnostic::error("`at` is a time from zero on, in place of a `rate`"))),
    };
    Ok(([inputs, outputs], schedule))
}

pub(super) fn read(top: &Table, foreign: &[Foreign], wiring: &mut Wiring, step: Time) -> Vec<OwnBlock> {
    let entries = top.read("blocks", Field::entries).unwrap_or_default();
    let mut blocks: Vec<OwnBlock> = entries
        .iter()
        .filter_map(|(field, at)| check_name(field, at).and_then(|()| linear(field, wiring, step)))
        .collect();
    for own in foreign {
        let resolved = top.whole().faults().take(resolve_foreign(own, &wiring.table, step));
        blocks.extend(resolved.map(|(signals, period)| OwnBlock::Foreign(own.clone(), signals, period)));
    }
    blocks
}

fn linear(field: &Field, wiring: &mut Wiring, step: Time) -> Option<OwnBlock> {
    let (table, signals) = (field.table(&[&KEYS[..], &STAGE_KEYS].concat())?, &wiring.table);
    let input = table.require("input", "{ \"arm/joints/elbow/position\" = -100 }")?;
    let inputs: Vec<Option<(Signal, f64)>> = match input.is_text() {
        true => vec![input.take(number(input.text()?, signals)).map(|own| (own, 1.0))],
        false => input
            .entries()?
            .iter()
            .map(|(own, _)| own.take(number(own.key(), signals)).zip(own.quantity(Kind::Number)))
            .collect(),
    };
    let own = format!("blocks/{}", field.key());
    let place = table.get("output").unwrap_or(*field);
    let output = place.take(signals.channel(if table.get("output").is_some() { place.text()? } else { &own }))?;
    let is_plain = STAGE_KEYS.iter().all(|key| table.get(key).is_none());
    let Stage { a, b, c, d } = if is_plain { Stage::of_fraction(&[1.0], &[1.0]) } else { stage(&table)? };
    let (n, period) = (b.len(), sampling(&table, step).unwrap_or(step));
    let (a, d) = (Matrix::from_row_slice(n, n, &a.concat()), Matrix::from_element(1, 1, d));
    let system = System { a, b: Matrix::from_vec(n, 1, b), c: Matrix::from_vec(1, n, c), d };
    // Under a held input, a lead would keep its whole kick for a sample, however fast its pole.
    let system = system
        .bilinear(period.seconds())
        .filter(|_| system.d[0] != 0.0)
        .unwrap_or_else(|| system.sampled(period.seconds()));
    let end = |field: &Field| if field.is("none") { Some(f64::NAN) } else { field.quantity(output.kind) };
    let [least, most] = table.read("limits", |field| field.array(end)).unwrap_or([f64::NAN; 2]);
    if least > most || !system.is_finite() {
        return field.refuse(Diagnostic::error(
            "this block's `limits` are reversed, or it grows without bound within one sample",
        ));
    }
    let law = LinearLaw {
        name: robsim_sim::title(field.key()),
        inputs: inputs.into_iter().collect::<Option<_>>()?,
        offset: table.read("offset", |field| field.quantity(Kind::Number)).unwrap_or(0.0),
        system,
        limits: [least.max(f64::NEG_INFINITY), most.min(f64::INFINITY)],
        period,
    };
    let output = place.take(number(&output.path, signals))?;
    let delayed = table
        .read("delay", |field| delay(field, step))
        .filter(|&delay| delay > Time::ZERO)
        .map(|delay| (delay, wiring.table.reserve(1)));
    Some(OwnBlock::Linear(law, output, delayed))
}

/// Designs what needs the whole scenario, and finds algebraic loops and inputs that nothing feeds.
pub(super) fn connect(top: &Table, scenario: Scenario) -> Option<Scenario> {
    let (world, field) = (&scenario.world, top.get("blocks").or(top.get("robots")).unwrap_or(top.whole()));
    let is_external =
        |link: usize| world.links[link].joint.drive.controller.is_some_and(|own| own.law == Law::External);
    if world.laws.is_empty()
        && world.estimators.is_empty()
        && scenario.blocks.is_empty()
        && world.teleoperation.is_none()
        && world.fleet.is_none()
        && scenario.links.is_empty()
        && !(0..world.links.len()).any(is_external)
    {
        return Some(scenario);
    }
    let outputs =
        scenario.wiring.axes.iter().filter(|axis| is_external(axis.link)).filter_map(|axis| axis.drive.output);
    let is_handed_over = |link: usize| world.effort_law(link).is_some_and(|law| matches!(law.kind, LawKind::External));
    let efforts =
        scenario.wiring.axes.iter().filter(|axis| is_handed_over(axis.link)).filter_map(|axis| axis.control.effort);
    let read: Vec<Signal> = scenario.blocks.iter().flat_map(OwnBlock::inputs).collect();
    let needed: Vec<Signal> =
        outputs.chain(efforts).chain(bare_inputs(&scenario.wiring).filter(|own| read.contains(own))).collect();
    let scenario = Arc::new(field.take(design_filters(scenario))?);
    let start = scenario.beginning();
    let scheduler =
        Simulation::assembled(Assembly::new(&scenario, EffortLimits::Apply, &start), &scenario, &Arc::default());
    let mut scheduler = field.take(scheduler.map_err(|fault| match fault.cause.contains("/error`") {
        true => fault.remedy("a joint's `error` is only reported: read its `command/position` and its `position`"),
        false => fault,
    }))?;
    scenario.check_links(&mut scheduler, top.whole().faults());
    let is_linked = |signal: Signal| scenario.links.fed.iter().any(|own| own.0.range().contains(&signal.start));
    let unfed = needed.into_iter().filter(|&own| scheduler.writer_of(own).is_none() && !is_linked(own)).map(|own| {
        let fault = Diagnostic::error(format!("nothing feeds `{}`", scenario.signals().path_at(own.start)))
            .at(field.location());
        fault.remedy("make it the `output` of one of the [blocks], or of a block that a program brings")
    });
    let mut whole =
        Scenario { unfed: unfed.chain(scenario.unfed.iter().cloned()).collect(), ..Scenario::clone(&scenario) };
    whole.manifest.designs = designs(&whole.world);
    Some(whole)
}

/// Those that mean nothing until something writes them.
fn bare_inputs(wiring: &Wiring) -> impl Iterator<Item = Signal> {
    let of_joints = wiring
        .axes
        .iter()
        .filter_map(|axis| if let Input::Effort(own) = axis.input { Some(own) } else { axis.drive.brake_command });
    of_joints.chain(
        wiring
            .flyers
            .iter()
            .flat_map(|own| own.wheels.iter().map(|own| own.command).chain(own.thrusters.iter().map(|own| own[0]))),
    )
}
