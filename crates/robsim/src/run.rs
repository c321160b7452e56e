//! The analyses: running a task, sizing for it, the margins of its loops, fitting it to a measurement, and reach.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_analysis::identify::identify;
use robsim_analysis::margins::margins;
use robsim_analysis::reach::reach;
use robsim_analysis::summary::{Analysis, Selection};
use robsim_analysis::{Assessor, select, worst_case};
use robsim_base::{Diagnostic, Source, parallel};
use robsim_scenario::{EffortLimits, Simulation, table};
use robsim_sim::Time;
use robsim_web::Evidence;

use crate::error::bad;
use crate::files::Folder;
use crate::{Error, ErrorKind, Message, Result, Scenario, Signals, Summary};

#[derive(Clone, Default)]
pub struct RunOptions<'a> {
    out: Option<PathBuf>,
    threads: Option<usize>,
    keep_signals: bool,
    progress: Option<&'a (dyn Fn(f64) -> bool + Sync)>,
}

impl<'a> RunOptions<'a> {
    /// Writes nothing, and keeps only the summary.
    pub fn new() -> Self {
        Self::default()
    }

    /// Writes `report.html`, `summary.json` and, if there are signals, `run.mcap` there.
    pub fn out(self, folder: impl Into<PathBuf>) -> Self {
        Self { out: Some(folder.into()), ..self }
    }

    /// The most threads to use. No result depends on it.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// Whether [`Run::signals`] is filled.
    pub fn keep_signals(self, keep_signals: bool) -> Self {
        Self { keep_signals, ..self }
    }

    /// Is called often, from any thread, with the fraction done. It cancels the work by returning false.
    pub fn progress(self, progress: &'a (dyn Fn(f64) -> bool + Sync)) -> Self {
        Self { progress: Some(progress), ..self }
    }

    fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(parallel::cores)
    }

    fn goes_on(&self, fraction: f64) -> bool {
        self.progress.is_none_or(|progress| progress(fraction))
    }
}

/// A run that failed or broke down is still a result: its summary says so, and its files are written.
#[derive(Clone, Debug)]
pub struct Run {
    summary: Summary,
    signals: Signals,
    files: Vec<PathBuf>,
    warnings: Vec<Message>,
}

impl Run {
    pub(crate) fn new(summary: Summary, signals: Signals) -> Self {
        Self { summary, signals, files: Vec::new(), warnings: Vec::new() }
    }

    /// What was doubtful in the data of a fit, or not used.
    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    pub fn summary(&self) -> &Summary {
        &self.summary
    }

    pub fn signals(&self) -> &Signals {
        &self.signals
    }

    /// What was written, the report first.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }
}

impl Scenario {
    /// Simulates the task with what the actuators can give.
    pub fn run(&self, options: RunOptions) -> Result<Run> {
        if self.inner.duration == Time::ZERO {
            let fault = Diagnostic::error(format!("`{}` lasts no time, so there is nothing to run", self.name()));
            return Err(bad(fault.remedy(
                "give it a [[task]] or a `duration`; for a robot alone, `robsim size` finds the worst loads",
            )));
        }
        self.require_fed()?;
        self.simulate(Analysis::Run, &options)
    }

    /// Finds what the task takes, with every joint moving exactly as commanded. With no task and no duration, it finds
    /// the worst loads of any state within the limits.
    pub fn size(&self, options: RunOptions) -> Result<Run> {
        if !self.inner.jumps.is_empty() {
            return Err(Error::input(self.inner.jumps.clone()));
        }
        if self.inner.duration > Time::ZERO || !self.inner.world.to_select.is_empty() {
            return self.simulate(Analysis::Size, &options);
        }
        let folder = options.out.as_deref().map(Folder::claim).transpose()?;
        let summary = worst_case(&self.inner, options.thread_count(), &|fraction| options.goes_on(fraction))
            .map_err(bad)?
            .ok_or_else(cancelled)?;
        self.conclude(folder, Summary::of_loads(&summary), Evidence::None)
    }

    /// Finds how stable each loop is in every pose, as `[margins]` asks, from linear models of the plant and the blocks.
    pub fn margins(&self, options: RunOptions) -> Result<Run> {
        self.require_fed()?;
        let (folder, scenario) = (options.out.as_deref().map(Folder::claim).transpose()?, self.with_parts(&options)?.0);
        let found = margins(&scenario, folder.is_some(), options.thread_count(), &|fraction| options.goes_on(fraction));
        let (stability, curves) = found.map_err(bad)?.ok_or_else(cancelled)?;
        self.conclude(folder, Summary::new(stability.digest(), stability.to_json()), Evidence::Loops(&curves))
    }

    /// Fits the figures that `[identify]` names to the CSV file `data`.
    pub fn identify(&self, data: impl AsRef<Path>, options: RunOptions) -> Result<Run> {
        let table = Source::read(data.as_ref()).and_then(|source| table::read(&source)).map_err(bad)?;
        let folder = options.out.as_deref().map(Folder::claim).transpose()?;
        let found = identify(&self.inner, &table, options.thread_count(), &|fraction| options.goes_on(fraction));
        let (fit, comparisons) = found.map_err(bad)?.ok_or_else(cancelled)?;
        let warnings = fit.warnings.iter().cloned().map(Message::new).collect();
        Ok(Run {
            warnings,
            ..self.conclude(folder, Summary::new(fit.digest(), fit.to_json()), Evidence::Fit(&comparisons))?
        })
    }

    /// Finds where the tool can go, and whether it gets to its targets, as `[reach]` asks.
    pub fn reach(&self, options: RunOptions) -> Result<Run> {
        let folder = options.out.as_deref().map(Folder::claim).transpose()?;
        let found = reach(&self.inner, options.thread_count(), &|fraction| options.goes_on(fraction));
        let (reach, map) = found.map_err(bad)?.ok_or_else(cancelled)?;
        self.conclude(folder, Summary::new(reach.digest(), reach.to_json()), Evidence::Reach(&map))
    }

    /// Fails if nothing feeds some input. Only a program that steps a [`Simulation`](crate::Simulation) can do without.
    pub fn require_fed(&self) -> Result<()> {
        if self.inner.unfed.is_empty() { Ok(()) } else { Err(Error::input(self.inner.unfed.clone())) }
    }

    fn conclude(&self, folder: Option<Folder>, summary: Summary, evidence: Evidence) -> Result<Run> {
        let drawn =
            (folder.is_some() && matches!(evidence, Evidence::Reach(_))).then(|| self.inner.manifest_with_scene());
        let manifest = drawn.as_ref().unwrap_or(&self.inner.manifest);
        let files = folder.map(|folder| folder.finish(&summary, manifest, evidence)).transpose()?;
        Ok(Run { files: files.unwrap_or_default(), ..Run::new(summary, Signals::default()) })
    }

    /// The scenario with the parts that it asks to have selected.
    fn with_parts(&self, options: &RunOptions) -> Result<(Arc<robsim_scenario::Scenario>, Option<Selection>)> {
        if self.inner.world.to_select.is_empty() {
            return Ok((self.inner.clone(), None));
        }
        if !self.inner.jumps.is_empty() {
            return Err(Error::input(self.inner.jumps.clone()));
        }
        let chosen = select(&self.inner, options.thread_count(), &|fraction| options.goes_on(fraction)).map_err(bad)?;
        chosen.map(|(scenario, selection)| (scenario, Some(selection))).ok_or_else(cancelled)
    }

    fn simulate(&self, analysis: Analysis, options: &RunOptions) -> Result<Run> {
        const TICKS_PER_REPORT: u64 = 256;
        let (scenario, selection) = self.with_parts(options)?;
        let scenario = &scenario;
        let drawn = options.out.is_some().then(|| scenario.manifest_with_scene());
        let (table, manifest, end) =
            (scenario.signals(), drawn.as_ref().unwrap_or(&scenario.manifest), scenario.duration);
        let rows = (end.0 / scenario.recording_period.0) as usize + 2;
        let mut signals = options.keep_signals.then(|| Signals::new(table, rows)).transpose()?;
        let limits = if analysis == Analysis::Run { EffortLimits::Apply } else { EffortLimits::Ignore };
        let mut simulation = Simulation::new(scenario, limits).map_err(bad)?;
        let mut assessor = Assessor::new(manifest, table, analysis).map_err(bad)?;
        let folder = options.out.as_deref().map(Folder::claim).transpose()?;
        let mut recorder = folder.as_ref().map(|folder| folder.record(analysis, manifest, table)).transpose()?;
        let (mut status, mut next_row) = (simulation.status(), Time::ZERO);
        for tick in 0.. {
            let (now, row) = (simulation.now(), simulation.row());
            assessor.follow(&simulation);
            if status.is_err() {
                break;
            }
            assessor.observe(now, row);
            let is_over = simulation.is_over();
            if now == next_row || is_over {
                next_row = now + scenario.recording_period;
                signals.iter().try_for_each(Signals::has_room)?;
                signals.iter_mut().for_each(|signals| signals.push(now, row));
                recorder.iter_mut().try_for_each(|recorder| recorder.record(now, row))?;
            }
            if is_over {
                break;
            }
            if tick % TICKS_PER_REPORT == 0 && !options.goes_on((now.seconds() / end.seconds()).min(1.0)) {
                return Err(cancelled());
            }
            status = simulation.tick();
        }
        let mut loads = assessor.finish(status.err());
        selection.into_iter().for_each(|selection| loads.add_selection(selection));
        let summary = Summary::of_loads(&loads);
        let recording = recorder.map(|recorder| recorder.finish(&summary)).transpose()?;
        let files = folder
            .zip(recording)
            .map(|(folder, own)| folder.finish(&summary, manifest, Evidence::Recording(&loads, &own)));
        Ok(Run { files: files.transpose()?.unwrap_or_default(), ..Run::new(summary, signals.unwrap_or_default()) })
    }
}

fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the work was cancelled")
}
