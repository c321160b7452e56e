//! Fits figures of a scenario to a measurement, by playing what drove the robot into the simulation itself.

mod data;
mod parameters;
mod paste;
mod summary;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_control::{Problem, fit};
use robsim_model::{Limits, Link};
use robsim_scenario::table::TimeTable;
use robsim_scenario::{EffortLimits, Scenario, Simulation, Tape};
use robsim_sim::Stop;

use crate::Progress;
use data::Data;
use parameters::{Parameter, Target};
pub use summary::Identification;

/// One measured signal beside the fitted model's.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub path: String,
    pub kind: Kind,
    pub times: Arc<[f64]>,
    pub measured: Vec<f64>,
    pub modelled: Vec<f64>,
    /// Which samples count.
    pub counts: Vec<bool>,
}

struct Bench<'a> {
    scenario: Scenario,
    data: Data,
    parameters: Vec<Parameter>,
    progress: Progress<'a>,
    trials: AtomicUsize,
}

/// The result is `None` if `progress` cancels.
pub fn identify(
    stated: &Scenario,
    table: &TimeTable,
    threads: usize,
    progress: Progress,
) -> Result<Option<(Identification, Vec<Comparison>)>, Diagnostic> {
    stated.refuse_hidden_states("run again and again")?;
    let mut links = stated.world.links.clone();
    // What was measured did happen, whatever the limits say.
    links.iter_mut().for_each(|link| link.joint.limits = Limits::default());
    let mut parameters = parameters::chosen(stated, &mut links)?;
    let scenario = stated.with_links(links).noiseless();
    let has_friction = |link: usize| {
        let drive = &scenario.world.links[link].joint.drive;
        let is_fitted = parameters.iter().any(|own| own.link == link && own.turns_with_speed());
        is_fitted || drive.reflected_friction().coulomb != Default::default() || drive.gear.efficiencies() != [1.0; 2]
    };
    let data = Data::new(&scenario, table, &has_friction)?;
    parameters.extend(parameters::starts(&scenario, &data));
    let mut bench = Bench { scenario, data, parameters, progress, trials: AtomicUsize::new(0) };
    bench.find_scales()?;
    let [start, scales] = [|own: &Parameter| own.start, |own: &Parameter| own.scale]
        .map(|part| bench.parameters.iter().map(part).collect::<Vec<_>>());
    let floors: Vec<f64> = bench.data.series.iter().map(|own| own.floor()).collect();
    let found = match fit(&bench, &start, &scales, &floors, threads) {
        Ok(Some(found)) => found,
        Ok(None) => return Err(Diagnostic::error("the model gives no finite values for these data")),
        Err(()) => return Ok(None),
    };
    let values: Vec<f64> = found.estimates.iter().map(|own| own.value).collect();
    let [before, after] = [bench.comparisons(&start)?, bench.comparisons(&values)?];
    Ok(Some((Identification::new(&bench, &found, [&before, &after]), after)))
}

impl Bench<'_> {
    fn links(&self, values: &[f64]) -> Vec<Link> {
        let mut links = self.scenario.world.links.clone();
        parameters::apply(&self.parameters, values, &mut links);
        links
    }

    /// Calls `observe` with the row of each step that the data span.
    fn simulate(&self, values: &[f64], mut observe: impl FnMut(f64, &[f64])) -> Result<(), Diagnostic> {
        let mut tape = self.data.tape.clone();
        for (own, &value) in self.parameters.iter().zip(values) {
            let Target::Start(order) = own.target else { continue };
            let Tape { starts, .. } = Arc::make_mut(&mut tape);
            starts.iter_mut().filter(|start| start.0 == own.link).for_each(|start| start.1[order] = value);
        }
        let mut simulation =
            Simulation::playing(&Arc::new(self.scenario.with_links(self.links(values))), EffortLimits::Apply, &tape)?;
        for tick in 0..self.data.steps {
            if let Err(Stop::TaskFailed(cause) | Stop::BrokeDown(cause)) =
                if tick == 0 { simulation.status() } else { simulation.tick() }
            {
                let fault = Diagnostic::error(format!("the model cannot follow the data: {cause}"));
                return Err(
                    fault.remedy("start from figures that are nearer to the truth, and check the columns' units")
                );
            }
            observe(simulation.now().seconds(), simulation.row());
        }
        Ok(())
    }

    /// For each series: the model's value at each time of the data.
    fn modelled(&self, values: &[f64]) -> Result<Vec<Vec<f64>>, Diagnostic> {
        let lag = self.parameters.iter().zip(values).find(|own| own.0.target == Target::Lag).map_or(0.0, |own| *own.1);
        let (Data { times, series, .. }, step) = (&self.data, self.scenario.step.seconds());
        let (mut all, mut last, mut next) =
            (vec![Vec::with_capacity(times.len()); series.len()], vec![0.0; series.len()], 0);
        self.simulate(values, |time, row| {
            let due = times[next..].iter().take_while(|&&own| own - lag <= time + 1e-6 * step).count();
            for ((own, last), found) in series.iter().zip(&mut last).zip(&mut all) {
                let (now, before) = (own.channel.value(row), *last);
                let back = |own: f64| if time == 0.0 { 0.0 } else { (time - own + lag) / step };
                found.extend(times[next..next + due].iter().map(|&own| now + (before - now) * back(own)));
                *last = now;
            }
            next += due;
        })?;
        all.iter_mut().zip(last).for_each(|(own, last)| own.resize(times.len(), last));
        Ok(all)
    }

    fn comparisons(&self, values: &[f64]) -> Result<Vec<Comparison>, Diagnostic> {
        let compare = |(own, modelled): (&data::Series, Vec<f64>)| Comparison {
            path: own.channel.path.clone(),
            kind: own.channel.kind,
            times: self.data.times.clone(),
            measured: own.values.clone(),
            modelled,
            counts: own.counts.clone(),
        };
        Ok(self.data.series.iter().zip(self.modelled(values)?).map(compare).collect())
    }

    /// A figure that starts at zero gets its size from the efforts and speeds of its joint.
    fn find_scales(&mut self) -> Result<(), Diagnostic> {
        let (world, signals) = (&self.scenario.world, self.scenario.signals());
        let channels = |own: &Parameter| {
            ["effort", "velocity", "acceleration"]
                .map(|name| signals.channel(&format!("{}/{name}", world.joint_path(own.link))).ok())
        };
        let (channels, mut squares): (Vec<_>, _) =
            (self.parameters.iter().map(channels).collect(), vec![[0.0; 3]; self.parameters.len()]);
        self.simulate(&self.parameters.iter().map(|own| own.start).collect::<Vec<_>>(), |_, row| {
            for (sum, channel) in squares.iter_mut().flatten().zip(channels.iter().flatten()) {
                *sum += channel.as_ref().map_or(0.0, |own| own.value(row).powi(2)) / self.data.steps as f64;
            }
        })?;
        for ((own, squares), [effort, ..]) in self.parameters.iter_mut().zip(squares).zip(channels) {
            let measured = self
                .data
                .series
                .iter()
                .find(|series| effort.as_ref().is_some_and(|own| own.path == series.channel.path));
            let [modelled, speed, acceleration] = squares.map(f64::sqrt);
            own.set_scale(&self.scenario, [modelled.max(measured.map_or(0.0, data::Series::rms)), speed, acceleration]);
        }
        Ok(())
    }
}

impl Problem for Bench<'_> {
    /// It was cancelled.
    type Error = ();

    fn residuals(&self, values: &[f64]) -> Result<Option<Vec<Vec<f64>>>, ()> {
        // Nobody knows how many rounds it will take, but five are usual.
        let rounds = self.trials.fetch_add(1, Ordering::Relaxed) as f64 / (values.len() + 1) as f64;
        if !(self.progress)(-(-rounds / 3.0).exp_m1()) {
            return Err(());
        }
        let Ok(mut all) = self.modelled(values) else { return Ok(None) };
        for (modelled, own) in all.iter_mut().zip(&self.data.series) {
            let measured = own.values.iter().zip(&own.counts);
            modelled
                .iter_mut()
                .zip(measured)
                .for_each(|(value, (measured, &counts))| *value = if counts { *value - measured } else { 0.0 });
        }
        let all: Vec<Vec<f64>> = all.iter().map(|own| self.data.averaged(own)).collect();
        Ok(Some(all).filter(|all| all.iter().flatten().all(|own| own.is_finite())))
    }

    fn confine(&self, values: &mut [f64]) {
        parameters::confine(&self.parameters, values, &self.scenario.world.links);
    }
}
