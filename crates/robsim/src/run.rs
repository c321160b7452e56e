//! The analyses: running a task, sizing for it, the margins of its loops, fitting it to a measurement, and reach.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_analysis::identify::identify;
use robsim_analysis::margins::margins;
use robsim_analysis::reach::reach;
use robsim_analysis::summary::{Analysis, Selection};
use robsim_analysis::{select, worst_case};
use robsim_base::display::seconds;
use robsim_base::{Diagnostic, Source, parallel};
use robsim_live::journal::Replay;
use robsim_scenario::table;
use robsim_sim::Time;
use robsim_web::Evidence;

use crate::course::simulate;
use crate::error::bad;
use crate::files::Folder;
use crate::{Error, ErrorKind, LoadOptions, Message, Result, Scenario, Signals, Summary};

#[derive(Clone, Default)]
pub struct RunOptions<'a> {
    pub(crate) out: Option<PathBuf>,
    threads: Option<usize>,
    pub(crate) keep_signals: bool,
    progress: Option<&'a (dyn Fn(f64) -> bool + Sync)>,
    waiting: Option<Waiting<'a>>,
}

type Waiting<'a> = &'a (dyn Fn(&str) -> bool + Sync);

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

    /// Is called in the place of `progress` while the work waits for another program, with what that is.
    pub fn while_waiting(self, waiting: &'a (dyn Fn(&str) -> bool + Sync)) -> Self {
        Self { waiting: Some(waiting), ..self }
    }

    pub(crate) fn waits_on(&self, what: Option<&str>, fraction: f64) -> bool {
        self.waiting.zip(what).map_or_else(|| self.goes_on(fraction), |(waiting, what)| waiting(what))
    }

    pub(crate) fn thread_count(&self) -> usize {
        self.threads.unwrap_or_else(parallel::cores)
    }

    pub(crate) fn folder(&self) -> Result<Option<Folder>> {
        self.out.as_deref().map(Folder::claim).transpose()
    }

    pub(crate) fn goes_on(&self, fraction: f64) -> bool {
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

    pub(crate) fn with_files(self, files: Vec<PathBuf>) -> Self {
        Self { files, ..self }
    }

    /// What was doubtful in the data of a fit or not used, and where a replay has departed from its run.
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
        self.require_duration()?;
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
        let folder = options.folder()?;
        let summary = worst_case(&self.inner, options.thread_count(), &|fraction| options.goes_on(fraction))
            .map_err(bad)?
            .ok_or_else(cancelled)?;
        self.conclude(folder, Summary::of_loads(&summary), Evidence::None)
    }

    /// Finds how stable each loop is in every pose, as `[margins]` asks, from linear models of the plant and the blocks.
    pub fn margins(&self, options: RunOptions) -> Result<Run> {
        self.require_fed()?;
        let (folder, scenario) = (options.folder()?, self.with_parts(&options)?.0);
        let found = margins(&scenario, folder.is_some(), options.thread_count(), &|fraction| options.goes_on(fraction));
        let (stability, curves) = found.map_err(bad)?.ok_or_else(cancelled)?;
        self.conclude(folder, Summary::new(stability.digest(), stability.to_json()), Evidence::Loops(&curves))
    }

    /// Fits the figures that `[identify]` names to the CSV file `data`.
    pub fn identify(&self, data: impl AsRef<Path>, options: RunOptions) -> Result<Run> {
        let table = Source::read(data.as_ref()).and_then(|source| table::read(&source)).map_err(bad)?;
        let folder = options.folder()?;
        let found = identify(&self.with_parts(&options)?.0, &table, options.thread_count(), &|fraction| {
            options.goes_on(fraction)
        });
        let (fit, comparisons) = found.map_err(bad)?.ok_or_else(cancelled)?;
        let warnings = fit.warnings.iter().cloned().map(Message::new).collect();
        Ok(Run {
            warnings,
            ..self.conclude(folder, Summary::new(fit.digest(), fit.to_json()), Evidence::Fit(&comparisons))?
        })
    }

    /// Finds where the tool can go, and whether it gets to its targets, as `[reach]` asks.
    pub fn reach(&self, options: RunOptions) -> Result<Run> {
        let folder = options.folder()?;
        let found = reach(&self.with_parts(&options)?.0, options.thread_count(), &|fraction| options.goes_on(fraction));
        let (reach, map) = found.map_err(bad)?.ok_or_else(cancelled)?;
        self.conclude(folder, Summary::new(reach.digest(), reach.to_json()), Evidence::Reach(&map))
    }

    /// Fails if nothing feeds some input. Only a program that steps a [`Simulation`](crate::Simulation) can do without.
    #[doc(hidden)]
    pub fn require_fed(&self) -> Result<()> {
        if self.inner.unfed.is_empty() { Ok(()) } else { Err(Error::input(self.inner.unfed.clone())) }
    }

    pub(crate) fn require_duration(&self) -> Result<()> {
        if self.inner.duration == Time::ZERO {
            let fault = Diagnostic::error(format!("`{}` lasts no time, so there is nothing to run", self.name()));
            return Err(bad(fault.remedy(
                "give it a [[task]] or a `duration`; for a robot alone, `robsim size` finds the worst loads",
            )));
        }
        Ok(())
    }

    fn conclude(&self, folder: Option<Folder>, summary: Summary, evidence: Evidence) -> Result<Run> {
        let drawn =
            (folder.is_some() && matches!(evidence, Evidence::Reach(_))).then(|| self.inner.manifest_with_scene());
        let manifest = drawn.as_ref().unwrap_or(&self.inner.manifest);
        let files = folder.map(|folder| folder.finish(&summary, manifest, evidence)).transpose()?;
        Ok(Run::new(summary, Signals::default()).with_files(files.unwrap_or_default()))
    }

    /// The scenario with the parts that it asks to have selected.
    pub(crate) fn with_parts(
        &self,
        options: &RunOptions,
    ) -> Result<(Arc<robsim_scenario::Scenario>, Option<Selection>)> {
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
        if !self.inner.prompts.is_empty() {
            return Err(Error::input(self.inner.prompts.clone()));
        }
        self.simulate_leading(analysis, options)
    }
}

/// Does again what was done to a live run of `file`. `inputs` is that run's folder, or the `inputs.jsonl` in it.
///
/// The file is loaded as it was then, with `load` laid over that. A warning says when the signals first differ.
pub fn replay(
    file: impl AsRef<Path>,
    load: &LoadOptions,
    inputs: impl AsRef<Path>,
    options: RunOptions,
) -> Result<Run> {
    let (header, mut replay) = Replay::open(inputs.as_ref()).map_err(bad)?;
    let scenario = Scenario::load_live(file.as_ref(), &header.adjustments(&load.0))?;
    let (chosen, selection) = scenario.with_parts(&options)?;
    let run = simulate((&chosen, selection), (Analysis::Run, &mut replay), &options, || options.folder())?;
    let departure = replay.departure().map(|own| {
        let cause = format!(
            "by {}, the signals are no longer those of the live run of `{}`",
            seconds(own.seconds()),
            header.scenario
        );
        Message::new(
            Diagnostic::warning(cause)
                .remedy("the same bits need the same files and settings, and the same build of robsim"),
        )
    });
    Ok(Run { warnings: scenario.warnings().iter().cloned().chain(departure).collect(), ..run })
}

pub(crate) fn cancelled() -> Error {
    Error::new(ErrorKind::Cancelled, "the work was cancelled")
}
