//! What each column of a measurement is: something that drove the robot, or something to hold the model against.

use std::f64::consts::PI;
use std::sync::Arc;

use robsim_base::display::{brief, count, names, seconds};
use robsim_base::units::looks_like_degrees;
use robsim_base::{Diagnostic, limits, suggest};
use robsim_control::Spline;
use robsim_scenario::table::{Column, TimeTable};
use robsim_scenario::{EffortLimits, Scenario, Simulation, Tape};
use robsim_sim::{Channel, SignalTable};

pub(super) struct Series {
    pub channel: Channel,
    pub values: Vec<f64>,
    pub counts: Vec<bool>,
}

pub(super) struct Data {
    /// On the simulation's clock.
    pub times: Arc<[f64]>,
    pub steps: usize,
    /// Over how many samples on either side residuals are averaged.
    reach: usize,
    pub tape: Arc<Tape>,
    pub series: Vec<Series>,
    /// The links of the joints that no command guides, so that it matters how they start.
    pub loose: Vec<usize>,
    pub assumptions: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

impl Series {
    pub fn rms(&self) -> f64 {
        (self.values.iter().map(|own| own * own).sum::<f64>() / self.values.len() as f64).sqrt()
    }

    /// No measurement is trusted to be better than this.
    pub fn floor(&self) -> f64 {
        (1e-6 * self.rms()).max(1e-9)
    }
}

/// The signal that a heading names: by its path, by the end of that, or a joint's position by the joint alone.
fn channel(column: &Column, signals: &SignalTable) -> Result<Channel, Diagnostic> {
    let plain = |text: &str| format!("/{}", text.to_lowercase().replace([' ', '.', '_', ':'], "/"));
    let name = plain(&column.name);
    let usual = [
        ("/torque", "/effort"),
        ("/force", "/effort"),
        ("/speed", "/velocity"),
        ("/angle", "/position"),
        ("/current", "/motor/current"),
        ("/voltage", "/motor/voltage"),
    ];
    let meant =
        usual.into_iter().filter_map(|(said, meant)| Some(format!("/joints{}{meant}", name.strip_suffix(said)?)));
    let all: Vec<Channel> = signals.iter().flat_map(|info| info.channels()).collect();
    let endings = [name.clone(), format!("/joints{name}/position")].into_iter().chain(meant);
    let found = endings
        .map(|end| all.iter().filter(|own| plain(&own.path).ends_with(&end)).collect::<Vec<_>>())
        .find(|own| !own.is_empty());
    signals.channel(&column.name).or_else(|_| match found.as_deref().unwrap_or_default() {
        [only] => Ok((*only).clone()),
        [] => Err(Diagnostic::warning(format!("column `{}` names no signal, and is not used", column.name)).remedy(
            suggest(
                &column.name,
                all.iter().map(|own| own.path.split_once("/joints/").map_or(&*own.path, |own| own.1)),
            ),
        )),
        several => Err(Diagnostic::error(format!("column `{}` could be any of several signals", column.name))
            .remedy(format!("give its whole path, such as {}", names(several.iter().take(2).map(|own| &own.path))))),
    })
}

fn columns(
    table: &TimeTable,
    signals: &SignalTable,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Series>, Diagnostic> {
    let mut all: Vec<Series> = Vec::new();
    for column in &table.columns {
        let channel = match channel(column, signals).map_err(|fault| fault.at(&column.location)) {
            Ok(channel) => channel,
            Err(fault) if fault.severity == robsim_base::Severity::Warning => {
                warnings.push(fault);
                continue;
            }
            Err(fault) => return Err(fault),
        };
        if all.iter().any(|own| own.channel.path == channel.path) {
            return Err(Diagnostic::error(format!("two columns are both `{}`", channel.path)).at(&column.location));
        }
        let values = column.quantities(channel.kind)?;
        let is_joint_angle = channel.kind == robsim_base::units::Kind::Angle && !channel.path.contains("/motor/");
        if is_joint_angle && column.unit.is_empty() && values.iter().any(|&own| looks_like_degrees(own)) {
            let fault = Diagnostic::warning(format!(
                "column `{}` is taken to be in radians, but looks like degrees",
                column.name
            ));
            warnings.push(fault.at(&column.location).remedy(format!("head it `{} [deg]`", column.name)));
        }
        all.push(Series { channel, counts: vec![true; values.len()], values });
    }
    Ok(all)
}

impl Data {
    /// `has_friction` says of a link whether its joint's effort jumps where its speed passes zero.
    pub fn new(
        scenario: &Scenario,
        table: &TimeTable,
        has_friction: &dyn Fn(usize) -> bool,
    ) -> Result<Self, Diagnostic> {
        const FEWEST: usize = 20;
        let ([first, .., last], step) = (&table.times[..], scenario.step.seconds()) else {
            return Err(too_short(FEWEST));
        };
        let has_task = !scenario.manifest.steps.is_empty();
        let shift = if has_task && (0.0..scenario.duration.seconds()).contains(first) { 0.0 } else { *first };
        if table.times.len() < FEWEST {
            return Err(too_short(FEWEST));
        }
        if (last - shift) / step > limits::FITTED_STEPS as f64 {
            let cause = format!(
                "the data last {}, and a fit is limited to {} steps",
                seconds(last - shift),
                limits::FITTED_STEPS
            );
            return Err(
                Diagnostic::error(cause).remedy("check the unit of the time column, cut the data, or lengthen `step`")
            );
        }
        let mut warnings = Vec::new();
        let mut own = Self {
            times: table.times.iter().map(|own| own - shift).collect(),
            steps: ((last - shift) / step - 1e-6).ceil() as usize + 1,
            reach: 1,
            tape: Arc::default(),
            series: columns(table, scenario.signals(), &mut warnings)?,
            loose: Vec::new(),
            assumptions: Vec::new(),
            warnings,
        };
        let mut tape = Tape { inputs: own.take_inputs(scenario)?, ..Tape::default() };
        own.take_motions(scenario, &mut tape, has_friction);
        own.series.retain(|series| series.counts.contains(&true));
        if own.series.is_empty() {
            let fault = Diagnostic::error("no column is left to hold the model against");
            return Err(fault.remedy(
                "beside what drove the robot, give what was measured, as in: time, elbow [deg], elbow/effort [N*m]",
            ));
        }
        if !has_task && tape.motions.is_empty() && tape.inputs.is_empty() && own.loose.is_empty() {
            own.warnings.push(Diagnostic::warning("neither a task nor a column moves the robot").remedy(
                "what was applied to an open loop, such as its voltage, goes in a column `JOINT/controller/output`",
            ));
        }
        Ok(Self { tape: Arc::new(tape), ..own })
    }

    /// The noise of a measured position is largest in the fastest part of its acceleration, and would make every inertia
    /// seem too small. Overlapping means take that part out.
    pub fn averaged(&self, residuals: &[f64]) -> Vec<f64> {
        let mean = |middle: usize| {
            let near = (middle + 1).saturating_sub(self.reach)..residuals.len().min(middle + self.reach);
            near.map(|own| residuals[own] * (self.reach - own.abs_diff(middle)) as f64).sum::<f64>()
                / self.reach.pow(2) as f64
        };
        (0..residuals.len()).step_by(self.reach).map(mean).collect()
    }

    fn take(&mut self, path: &str) -> Option<Series> {
        self.series.iter().position(|own| own.channel.path == path).map(|index| self.series.remove(index))
    }

    /// The columns of signals that nothing in the scenario writes. Each value holds until the next.
    fn take_inputs(&mut self, scenario: &Scenario) -> Result<Vec<(robsim_sim::Signal, Vec<f64>)>, Diagnostic> {
        let simulation = Simulation::new(&Arc::new(scenario.clone()), EffortLimits::Apply)?;
        let is_input = |own: &mut Series| {
            let is_motion = ["position", "velocity", "acceleration"]
                .iter()
                .any(|part| own.channel.path.ends_with(&format!("/command/{part}")));
            !is_motion && own.channel.signal().is_some_and(|signal| simulation.writer_of(signal).is_none())
        };
        let (inputs, step): (Vec<Series>, _) =
            (self.series.extract_if(.., is_input).collect(), scenario.step.seconds());
        if !inputs.is_empty() {
            let paths = names(inputs.iter().map(|own| &own.channel.path));
            self.assumptions.push(format!("These drive the model, each value until the next: {paths}."));
        }
        let sample =
            |tick: usize| self.times.partition_point(|&time| time <= (tick as f64 + 1e-3) * step).saturating_sub(1);
        let held = |own: &Series| {
            Some((own.channel.signal()?, (0..self.steps).map(|tick| own.values[sample(tick)]).collect()))
        };
        Ok(inputs.iter().filter_map(held).collect())
    }

    /// An ideal joint moves as it was measured to, and a servo gets the command that it had.
    fn take_motions(&mut self, scenario: &Scenario, tape: &mut Tape, has_friction: &dyn Fn(usize) -> bool) {
        let (world, step, times) = (&scenario.world, scenario.step.seconds(), self.times.clone());
        let smoothed =
            |own: &Series| Spline::through(&times, &own.values, scenario.fit.bandwidth.map(|own| 0.5 * PI / own));
        let (mut spacings, mut unmeasured, mut has_stillness) = (Vec::new(), Vec::new(), false);
        for (link, own) in
            world.links.iter().enumerate().filter(|(_, own)| own.joint.is_listed() && own.joint.mimic.is_none())
        {
            let (stem, drive) = (world.joint_path(link), &own.joint.drive);
            let (is_ideal, path) = (drive.actuated && drive.controller.is_none(), |end: &str| format!("{stem}/{end}"));
            let [task, command] = ["task", "command"].map(|kind| {
                ["position", "velocity", "acceleration"]
                    .map(|part| self.take(&path(&format!("{kind}/{part}"))))
                    .into_iter()
                    .next()
                    .flatten()
            });
            let position = self.series.iter().find(|own| own.channel.path == path("position")).map(smoothed);
            let command = task.or(command).filter(|_| is_ideal || drive.has_loop());
            let played = match position.clone().filter(|_| is_ideal) {
                Some(measured) => Some(measured),
                None => command.as_ref().map(smoothed),
            };
            let is_loose = !is_ideal && !drive.has_loop();
            if let Some(start) =
                position.as_ref().or(played.as_ref()).filter(|_| times[0] == 0.0 && (is_loose || played.is_some()))
            {
                tape.starts.push((link, [start.at(0.0)[0], start.at(0.0)[1]]));
                self.loose.extend(is_loose.then_some(link));
            }
            let Some(played) = played else {
                unmeasured.extend((!is_loose).then_some(&own.joint.name));
                continue;
            };
            let mut motion: Vec<[f64; 3]> = (0..self.steps).map(|tick| played.at(tick as f64 * step)).collect();
            if let Some(command) = command.filter(|_| !is_ideal) {
                // A command has no noise, and may well jump.
                motion = commanded(&times, &command.values, self.steps, step);
            } else {
                ["position", "velocity", "acceleration"].into_iter().for_each(|part| _ = self.take(&path(part)));
                has_stillness |= self.leave_out_doubts(&stem, &played, has_friction(link));
                spacings.push(played.spacing);
            }
            tape.motions.push((link, motion));
        }
        if let Some(spacing) = spacings.iter().copied().reduce(f64::min) {
            let samples = spacing / (times[times.len() - 1] - times[0]) * times.len() as f64;
            self.reach = ((2.0 * samples) as usize).min(times.len() / 150).max(1);
            let (joints, bandwidth) = (count(spacings.len(), "joint"), brief(0.25 / spacing));
            self.assumptions.push(format!(
                "The measured motion of {joints} is played into the model, smoothed to {bandwidth} Hz or less."
            ));
        }
        self.assumptions.extend(has_stillness.then(|| "Samples of a joint that is nearly still do not count, since friction may then hold any part of its load.".into()));
        if !unmeasured.is_empty() {
            let does = if scenario.manifest.steps.is_empty() {
                "stay where the scenario starts them"
            } else {
                "follow the scenario's task"
            };
            self.assumptions.push(format!(
                "The data do not say how these joints were moved, so they {does}: {}.",
                names(unmeasured)
            ));
        }
    }

    /// A spline's acceleration is poor at its ends. It gives whether any sample is left out for stillness.
    fn leave_out_doubts(&mut self, stem: &str, motion: &Spline, has_friction: bool) -> bool {
        let speeds: Vec<f64> = self.times.iter().map(|&time| motion.at(time)[1].abs()).collect();
        let least =
            (0.03 * speeds.iter().copied().fold(0.0, f64::max)).max(2.0 * motion.scatter / motion.spacing).max(1e-9);
        let (first, last) = (self.times[0], self.times[self.times.len() - 1]);
        let (edge, mut is_any_still) = (motion.spacing.min(0.05 * (last - first)), false);
        for series in &mut self.series {
            let sticks =
                has_friction && series.channel.path.strip_prefix(stem).is_some_and(|rest| rest.starts_with('/'));
            for ((counts, time), &speed) in series.counts.iter_mut().zip(self.times.iter()).zip(&speeds) {
                is_any_still |= sticks && speed < least;
                *counts &= (first + edge..last - edge).contains(time) && !(sticks && speed < least);
            }
        }
        is_any_still
    }
}

fn too_short(fewest: usize) -> Diagnostic {
    Diagnostic::error(format!("a fit needs at least {fewest} rows of data"))
}

/// Straight from sample to sample. The rates are the lesser of those on either side, so a jump has none.
fn commanded(times: &[f64], values: &[f64], steps: usize, step: f64) -> Vec<[f64; 3]> {
    let rates = |values: &[f64]| -> Vec<f64> {
        let slope = |from: usize| (values[from + 1] - values[from]) / (times[from + 1] - times[from]);
        let rate = |own: usize| {
            let [before, after] = [own.saturating_sub(1), own.min(times.len() - 2)].map(slope);
            let most = 2.0 * before.abs().min(after.abs());
            (0.5 * (before + after)).clamp(-most, most)
        };
        (0..times.len()).map(rate).collect()
    };
    let speeds = rates(values);
    let accelerations = rates(&speeds);
    let at = |time: f64| {
        let from = times.partition_point(|&own| own <= time).clamp(1, times.len() - 1) - 1;
        let share = ((time - times[from]) / (times[from + 1] - times[from])).clamp(0.0, 1.0);
        [values, &speeds, &accelerations].map(|own| own[from] + share * (own[from + 1] - own[from]))
    };
    (0..steps).map(|tick| at(tick as f64 * step)).collect()
}
