//! Keeps and judges the rows of one run, and writes its files.

use std::sync::Arc;

use robsim_analysis::Assessor;
use robsim_analysis::summary::Analysis;
use robsim_scenario::manifest::Findings;
use robsim_scenario::{Manifest, Scenario, Simulation};
use robsim_sim::{Excerpt, Time};
use robsim_web::Evidence;

use crate::error::bad;
use crate::files::{Folder, KNOWLEDGE, RecordingFile};
use crate::{Result, Run, Signals, Summary};

pub(crate) struct Ledger<'a> {
    manifest: &'a Manifest,
    assessor: Assessor<'a>,
    excerpt: Excerpt,
    /// Whose signals the excerpt is taken from.
    followed: Option<Arc<Scenario>>,
    kept: Kept<'a>,
    period: Time,
}

/// The rows so far, in a file and in memory.
struct Kept<'a> {
    recording: Option<(&'a Folder, RecordingFile)>,
    signals: Option<Signals>,
    last: Option<Time>,
}

impl Kept<'_> {
    fn add(&mut self, now: Time, row: &[f64]) -> Result<()> {
        self.last = Some(now);
        self.signals.iter().try_for_each(Signals::has_room)?;
        self.signals.iter_mut().for_each(|own| own.push(now, row));
        self.recording.iter_mut().try_for_each(|own| own.1.record(now, row))
    }
}

impl<'a> Ledger<'a> {
    /// For a `folder`, the manifest has its scene.
    pub fn new(
        (scenario, manifest): (&Scenario, &'a Manifest),
        analysis: Analysis,
        folder: Option<&'a Folder>,
        signals: Option<Signals>,
    ) -> Result<Self> {
        let excerpt = Excerpt::new(scenario.signals());
        let assessor = Assessor::new(manifest, excerpt.table(), analysis).map_err(bad)?;
        let file = folder.map(|own| own.record(analysis, manifest, excerpt.table())).transpose()?;
        Ok(Self {
            manifest,
            assessor,
            excerpt,
            followed: None,
            kept: Kept { recording: folder.zip(file), signals, last: None },
            period: scenario.recording_period,
        })
    }

    /// At time zero, and after each step.
    pub fn observe(&mut self, simulation: &Simulation) -> Result<()> {
        self.assessor.follow(simulation);
        if simulation.status().is_err() {
            return Ok(());
        }
        self.follow(simulation);
        let (now, row) = (simulation.now(), self.excerpt.take(simulation.row()));
        self.assessor.observe(now, row);
        if self.kept.last.is_none_or(|own| now == own + self.period) { self.kept.add(now, row) } else { Ok(()) }
    }

    /// Robots may have come or gone.
    fn follow(&mut self, simulation: &Simulation) {
        if !self.followed.as_ref().is_some_and(|own| Arc::ptr_eq(own, simulation.scenario())) {
            self.excerpt.follow(self.followed.insert(simulation.scenario().clone()).signals());
        }
    }

    pub fn finish(mut self, simulation: &Simulation, amend: impl FnOnce(&mut robsim_analysis::Summary)) -> Result<Run> {
        self.assessor.follow(simulation);
        self.assessor.take_decisions(simulation);
        if simulation.status().is_ok() && self.kept.last != Some(simulation.now()) {
            self.follow(simulation);
            self.kept.add(simulation.now(), self.excerpt.take(simulation.row()))?;
        }
        let mut loads = self.assessor.finish(simulation.status().err());
        amend(&mut loads);
        let summary = Summary::of_loads(&loads);
        let files = self.kept.recording.map(|(folder, file)| {
            let findings = simulation.findings().map(|own| (Findings::FILE, serde_json::json!(own).to_string()));
            let knowledge = simulation.knowledge().ok().map(|own| (KNOWLEDGE, own.to_string()));
            let recording = file.finish(&summary, findings.into_iter().chain(knowledge))?;
            folder.finish(&summary, self.manifest, Evidence::Recording(&loads, &recording))
        });
        Ok(Run::new(summary, self.kept.signals.unwrap_or_default()).with_files(files.transpose()?.unwrap_or_default()))
    }
}
