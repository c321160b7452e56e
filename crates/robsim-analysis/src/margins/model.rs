//! A linear model for the user's own tools.

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_control::System;
use robsim_scenario::{Linearizer, Scenario};
use robsim_sim::{Read, Tap, Time};

/// Each list holds paths, with `*` for any text.
#[derive(Clone, Debug, Default)]
pub struct ModelRequest {
    /// With none, the commands of the joints that have a loop, and their positions.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    /// Signals that no longer follow what writes them.
    pub cut: Vec<String>,
    /// In place of inputs and outputs: the signal around which the loop's gain is wanted.
    pub around: Option<String>,
    /// That of the task's pose.
    pub time: f64,
}

#[derive(Clone, Debug)]
pub struct NamedSystem {
    pub system: System,
    /// The time of one step.
    pub period: f64,
    pub states: Vec<String>,
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub left_out: Vec<&'static str>,
}

/// The path and the place of each number that `patterns` name.
fn places(scenario: &Scenario, patterns: &[String]) -> Result<Vec<(String, usize)>, Diagnostic> {
    let mut all = Vec::new();
    for pattern in patterns {
        for channel in scenario.signals().select(pattern)? {
            let size = || {
                Diagnostic::error(format!(
                    "`{}` is the size of three numbers, which has no slope at zero",
                    channel.path
                ))
            };
            all.push((channel.path.clone(), channel.signal().ok_or_else(size)?.start));
        }
    }
    Ok(all)
}

pub(super) fn unread(path: &str) -> Diagnostic {
    Diagnostic::error(format!("nothing reads `{path}`, so no input can enter there and no loop passes through it"))
        .remedy("name a controller's output, a command, an outside force, or a sensor that a controller reads")
}

pub fn linear_model(scenario: &Scenario, request: &ModelRequest) -> Result<NamedSystem, Diagnostic> {
    if !(0.0..=scenario.duration.seconds()).contains(&request.time) {
        return Err(Diagnostic::error(format!(
            "the time must be from 0 s to {}",
            seconds(scenario.duration.seconds())
        )));
    }
    let (around, [commands, positions]) = (request.around.as_slice(), scenario.servo_signals());
    if !around.is_empty() && request.inputs.len() + request.outputs.len() > 0 {
        return Err(Diagnostic::error("a loop's gain has its own input and output")
            .remedy("name a loop, or else inputs and outputs"));
    }
    let first =
        |lists: [&[String]; 3]| places(scenario, lists.into_iter().find(|own| !own.is_empty()).unwrap_or_default());
    let (inputs, outputs) =
        (first([around, &request.inputs, &commands])?, first([around, &request.outputs, &positions])?);
    if inputs.is_empty() || outputs.is_empty() {
        return Err(Diagnostic::error("no joint has a controller, so the inputs and the outputs must be named"));
    }
    let cut = places(scenario, &[around, &request.cut].concat())?;
    let all = inputs.iter().chain(cut.iter().filter(|own| !inputs.contains(own)));
    let taps = all.clone().map(|own| Tap { place: own.1, is_cut: cut.contains(own) }).collect();
    let reads = outputs
        .iter()
        .enumerate()
        .map(|(index, own)| if around.is_empty() { Read::Signal(own.1) } else { Read::Returned(index) });
    let (linearizer, start) = (Linearizer::new(scenario, None)?, scenario.at_rest(&[Time::from_seconds(request.time)]));
    let model = linearizer.at(&start[0], taps, reads.collect())?;
    let named = [around, &request.inputs, &request.cut].concat();
    if let Some((own, _)) = all.zip(&model.is_read).find(|(own, is_read)| !**is_read && named.contains(&own.0)) {
        return Err(unread(&own.0));
    }
    let (System { a, b, c, d }, sign) = (model.periodic.held(), if around.is_empty() { 1.0 } else { -1.0 });
    let (b, d) = (b.resize_horizontally(inputs.len(), 0.0), d.resize_horizontally(inputs.len(), 0.0));
    let (system, kept) = System { a, b, c: c * sign, d: d * sign }.pruned();
    if !system.is_finite() {
        return Err(Diagnostic::error("no linear model can be found: its numbers grow without bound"));
    }
    let [inputs, outputs] = [inputs, outputs].map(|all| all.into_iter().map(|own| own.0).collect());
    Ok(NamedSystem {
        system,
        period: model.periodic.step * model.periodic.ticks.len() as f64,
        states: kept.into_iter().map(|own| linearizer.name_of(model.states[own])).collect(),
        inputs,
        outputs,
        left_out: linearizer.left_out,
    })
}
