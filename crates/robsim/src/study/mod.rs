//! Studies: many runs of one scenario, on threads or on other machines, saved as they come.

mod journal;
mod sharing;
mod tables;
mod worker;

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_analysis::study::{self, Case, Judge, Search};
use robsim_analysis::summary::Analysis;
use robsim_base::display::count;
use robsim_base::{Diagnostic, Source};
use robsim_web::Evidence;
use tempfile::TempDir;

use crate::course::simulate;
use crate::error::{self, bad};
use crate::files::{Folder, shelve};
use crate::parcel::Parcel;
use crate::{Error, LoadOptions, Message, Result, Run, RunOptions, Scenario, Summary};
use journal::Journal;
use sharing::Sharing;
pub use sharing::Workers;
pub use tables::CaseColumn;
pub use worker::Worker;

/// A scenario with a `[study]`, read and checked. Cheap to clone.
#[derive(Clone)]
pub struct Study {
    inner: Arc<study::Study>,
    parcel: Arc<Parcel>,
    warnings: Arc<[Message]>,
}

#[derive(Clone, Default)]
pub struct StudyOptions<'a> {
    run: RunOptions<'a>,
    shard: Option<(usize, NonZeroUsize)>,
    merged: Vec<PathBuf>,
    restarts: bool,
    workers: Option<&'a dyn Workers>,
}

impl<'a> StudyOptions<'a> {
    /// With a folder to write to, the study goes on from the cases that are there.
    pub fn new(run: RunOptions<'a>) -> Self {
        Self { run, ..Self::default() }
    }

    /// Runs only every `count`th case. `index` is from 1 to `count`, and 0 is the same as `count`.
    pub fn shard(self, index: usize, count: NonZeroUsize) -> Self {
        Self { shard: Some((index, count)), ..self }
    }

    /// Takes in the cases that shards have left in another folder.
    pub fn merge(mut self, folder: impl Into<PathBuf>) -> Self {
        self.merged.push(folder.into());
        self
    }

    /// Moves the cases that are in the folder to `earlier/N`, and starts anew.
    pub fn restart(self, restarts: bool) -> Self {
        Self { restarts, ..self }
    }

    /// They run the cases, in the place of this process's threads.
    #[doc(hidden)]
    pub fn workers(self, workers: &'a dyn Workers) -> Self {
        Self { workers: Some(workers), ..self }
    }
}

/// What a study has found.
pub struct StudyResult {
    study: Arc<study::Study>,
    summary: Option<Summary>,
    files: Vec<PathBuf>,
    journal: Journal,
    /// How many cases there are, and how many of them were run just now.
    counts: [usize; 2],
    _scratch: Option<TempDir>,
}

impl StudyResult {
    /// A shard has none.
    pub fn summary(&self) -> Option<&Summary> {
        self.summary.as_ref()
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Where its cases are. With none given, that is a folder which lasts as long as this does.
    pub fn folder(&self) -> &Path {
        self.journal.path().ancestors().nth(2).unwrap_or(Path::new(""))
    }

    /// How many cases were run now, and not found in the folder.
    pub fn new_cases(&self) -> usize {
        self.counts[1]
    }

    /// The table of `cases.csv`, each column with its heading. Of a shard it has the cases that are in its folder.
    pub fn cases(&self) -> Result<Vec<(String, CaseColumn)>> {
        let records = (0..self.counts[0]).filter(|&own| self.journal.has(own)).map(|own| self.journal.read(own));
        let records = records.collect::<std::result::Result<Vec<_>, _>>().map_err(bad)?;
        Ok(self.study.columns(&records).into_iter().map(|(name, own)| (name, CaseColumn::new(own))).collect())
    }
}

impl Study {
    /// It refuses a key that does not exist, and a value that its key cannot take.
    pub fn load(file: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        if !options.0.blocks.is_empty() || !options.0.nodes.is_empty() {
            return Err(bad(Diagnostic::error("a study takes no blocks or nodes of a program's own")));
        }
        let (loaded, files) =
            Source::files_read_by(|| error::read(|faults| study::Study::load(file.as_ref(), &options.0, faults)));
        let (inner, warnings) = loaded?;
        let parcel = Parcel::new(file.as_ref(), &options.0, &inner.nominal.manifest.source, files);
        Ok(Self { inner: inner.into(), parcel: parcel.into(), warnings: warnings.into() })
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The file's name without its ending.
    pub fn name(&self) -> &str {
        &self.inner.nominal.manifest.name
    }

    /// Runs the cases that the folder lacks. Unless it is a shard, it then writes `report.html`, `summary.json`,
    /// `cases.csv` and `cases.parquet` there. A case that fails or breaks down is a result, and no error.
    pub fn run(&self, options: StudyOptions) -> Result<StudyResult> {
        let (study, out) = (&*self.inner, options.run.out.as_deref());
        let shard = options.shard.map(|own| self.shard(own, &options)).transpose()?;
        let scratch =
            out.is_none().then(TempDir::new).transpose().map_err(|why| Error::writing(&std::env::temp_dir(), why))?;
        let place = out.or(scratch.as_ref().map(TempDir::path)).unwrap_or(Path::new(""));
        let folder = out.filter(|_| shard.is_none()).map(Folder::claim).transpose()?;
        if options.restarts {
            let names =
                std::fs::read_dir(place).into_iter().flatten().flatten().flat_map(|own| own.file_name().into_string());
            let runs: Vec<String> =
                names.filter(|own| own.strip_prefix("case-").is_some_and(|own| own.parse::<usize>().is_ok())).collect();
            shelve(place, &runs.iter().map(String::as_str).chain([journal::FOLDER]).collect::<Vec<_>>())?;
        }
        let journal = Journal::open(place, shard, &options.merged, &self.parcel.fingerprint)?;
        let mut search = study.count().is_none().then(|| Search::new(study));
        let is_due =
            |number: &usize| shard.is_none_or(|[index, count]| number % count == index - 1) && !journal.has(*number);
        let due = || (0..study.count().unwrap_or(0)).filter(is_due);
        let expected =
            search.as_ref().map_or_else(|| due().count(), |own| own.expected().saturating_sub(journal.len()));
        let sharing = Sharing::new(self, &journal, &options, expected);
        sharing.run(expected, &mut due().map(|own| study.case(own)))?;
        while let Some(search) = &mut search {
            let round = search.round();
            if round.is_empty() {
                break;
            }
            sharing.run(round.len(), &mut round.iter().filter(|own| !journal.has(own.number)).cloned())?;
            search.learn(round.iter().map(|own| journal.read(own.number).map_err(bad)).collect::<Result<_>>()?);
        }
        let counts = [search.as_ref().map_or(study.count().unwrap_or(0), |own| own.count), sharing.finish()];
        let (mut files, mut summary) = (Vec::new(), None);
        if shard.is_none() {
            let answers = study.answers(search.as_ref(), &|own| journal.read(own)).map_err(bad)?;
            let summary = summary.insert(Summary::new(study.digest(&answers), answers.to_json()));
            if let Some(folder) = folder {
                let drafts = tables::draft(study, &journal, counts[0], place)?;
                files = folder.finish(summary, &study.nominal.manifest, Evidence::Study(&answers))?;
                drafts.into_iter().try_for_each(|own| own.publish().map(|own| files.push(own)))?;
            }
        } else {
            files.push(journal.path().into());
        }
        journal.close();
        Ok(StudyResult { study: self.inner.clone(), summary, files, journal, counts, _scratch: scratch })
    }

    /// Its number from 1, and how many there are.
    fn shard(&self, (index, count): (usize, NonZeroUsize), options: &StudyOptions) -> Result<[usize; 2]> {
        let cause = match count.get() {
            count if index > count => format!("there is no shard {index} of {count}"),
            _ if self.inner.count().is_none() => {
                "a search cannot be split into shards, since each round follows from the last".into()
            }
            _ if options.run.out.is_none() => "a shard needs a folder to write to".into(),
            _ if options.restarts => "a shard cannot restart a study, since other shards may be at work".into(),
            count => return Ok([if index == 0 { count } else { index }, count]),
        };
        Err(bad(Diagnostic::error(cause)))
    }

    /// Runs one case alone, with all that a run gives. The cases of a search are looked up in its `folder`.
    pub fn run_case(&self, number: usize, folder: Option<&Path>, options: RunOptions) -> Result<Run> {
        let case = self.case(number, folder)?;
        let mut adjustments = self.inner.adjustments_for(&case);
        adjustments.files.memory = None;
        let loaded = Scenario::load_with(&self.parcel.file, &LoadOptions(adjustments))?;
        loaded.require_fed()?;
        let (scenario, selection) = loaded.with_parts(&options)?;
        let mut judge = Some(Judge::new(&self.inner, &case, &scenario).map_err(bad)?);
        simulate((&scenario, selection), (Analysis::Run, &mut judge), &options, || options.folder())
    }

    fn case(&self, number: usize, folder: Option<&Path>) -> Result<Case> {
        // With other settings, the same number would be another case.
        let remedy = "give the settings that the study had, or another folder";
        let journal = folder.map(|own| Journal::look(own, (&self.parcel.fingerprint, remedy))).transpose()?;
        match (self.inner.count(), journal) {
            (Some(cases), _) if number < cases => Ok(self.inner.case(number)),
            (Some(cases), _) => Err(bad(Diagnostic::error(format!("there is no case {number}"))
                .remedy(format!("the study has {}, counted from 0", count(cases, "case"))))),
            (None, Some(journal)) => Ok(journal.read(number).map_err(bad)?.case),
            (None, None) => Err(bad(Diagnostic::error(
                "the cases of a search are known only from the folder that it has written to",
            ))),
        }
    }
}
