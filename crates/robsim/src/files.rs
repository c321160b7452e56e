//! Writes results so that no earlier one is ever half overwritten.

use std::fs::{self, File, TryLockError};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use robsim_analysis::summary::Analysis;
use robsim_live::journal;
use robsim_scenario::Manifest;
use robsim_sim::recording::{Recorder, Recording};
use robsim_sim::{SignalTable, Time};
use robsim_web::Evidence;
use serde::{Deserialize, Serialize};

use crate::error::bad;
use crate::{Error, Result, Summary};

pub(crate) const RECORDING: &str = "run.mcap";
/// Where a run records while the folder still holds an earlier one.
pub(crate) const PARTIAL_RECORDING: &str = "run.partial.mcap";
pub(crate) const REPORT: &str = "report.html";
pub(crate) const SUMMARY: &str = "summary.json";
const ENVELOPE: &str = "envelope.csv";
pub(crate) const KNOWLEDGE: &str = "knowledge.geojson";
/// The attachment with which a recording starts. It ends with [`SUMMARY`].
pub(crate) const HEADER: &str = "scenario.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Header {
    pub analysis: Analysis,
    #[serde(flatten)]
    pub manifest: Manifest,
}

/// A folder that one run writes to.
pub(crate) struct Folder {
    path: PathBuf,
    /// Locked for as long as this lives, where the system can lock a folder.
    _lock: Option<File>,
}

pub(crate) struct RecordingFile {
    path: PathBuf,
    recorder: Recorder,
}

impl Folder {
    pub fn claim(path: &Path) -> Result<Self> {
        make_folder(path)?;
        let lock = File::open(path).ok();
        if let Some(Err(TryLockError::WouldBlock)) = lock.as_ref().map(File::try_lock) {
            return Err(Error::writing(path, "another run is writing there; give this one its own folder"));
        }
        Ok(Self { path: path.to_owned(), _lock: lock })
    }

    /// Where the journal of a new live run goes. A person's work cannot be run again, so the last moves to `earlier/N`.
    pub fn make_room_for_journal(&self) -> Result<PathBuf> {
        let path = self.path.join(journal::FILE);
        if path.exists() {
            shelve(&self.path, &[REPORT, SUMMARY, KNOWLEDGE, RECORDING, PARTIAL_RECORDING, journal::FILE])?;
        }
        Ok(path)
    }

    pub fn record(&self, analysis: Analysis, manifest: &Manifest, table: &SignalTable) -> Result<RecordingFile> {
        let has_results = [RECORDING, REPORT, SUMMARY].iter().any(|name| self.path.join(name).exists());
        let path = self.path.join(if has_results { PARTIAL_RECORDING } else { RECORDING });
        let header = serde_json::to_vec(&Header { analysis, manifest: manifest.clone() }).map_err(io::Error::from);
        let recorder = header.and_then(|header| Recorder::create(&path, table, &[(HEADER, &header)]));
        Ok(RecordingFile { recorder: recorder.map_err(|why| Error::writing(&path, why))?, path })
    }

    /// Makes every file whole, and only then puts them in the place of the earlier ones.
    pub fn finish(&self, summary: &Summary, manifest: &Manifest, evidence: Evidence) -> Result<Vec<PathBuf>> {
        let report = robsim_web::report(&summary.digest, manifest, evidence).map_err(bad)?;
        let more = match evidence {
            Evidence::Reach(map) => Some((ENVELOPE, map.to_csv())),
            Evidence::Recording(_, own) => {
                own.attachment(KNOWLEDGE).map(|own| (KNOWLEDGE, String::from_utf8_lossy(own).into()))
            }
            _ => None,
        };
        let drafts = [(REPORT, report), (SUMMARY, summary.to_json() + "\n")]
            .into_iter()
            .chain(more)
            .map(|(name, text)| Draft::new(&self.path.join(name), |out| out.write_all(text.as_bytes())));
        let drafts = drafts.collect::<Result<Vec<Draft>>>()?;
        let mut files = drafts.into_iter().map(Draft::publish).collect::<Result<Vec<PathBuf>>>()?;
        if let Evidence::Recording(_, recording) = evidence {
            let path = self.path.join(RECORDING);
            fs::rename(recording.path(), &path).map_err(|why| Error::writing(&path, why))?;
            files.push(path);
        }
        Ok(files)
    }
}

impl RecordingFile {
    /// `more` are attachments, each with its name.
    pub fn finish(self, summary: &Summary, more: impl Iterator<Item = (&'static str, String)>) -> Result<Recording> {
        let texts: Vec<_> = more.chain([(SUMMARY, summary.to_json() + "\n")]).collect();
        let attachments: Vec<_> = texts.iter().map(|own| (own.0, own.1.as_bytes())).collect();
        self.recorder.finish(&attachments).map_err(|why| Error::writing(&self.path, why))?;
        Recording::open(&self.path).map_err(bad)
    }

    pub fn record(&mut self, time: Time, row: &[f64]) -> Result<()> {
        self.recorder.record(time, row).map_err(|why| Error::writing(&self.path, why))
    }
}

/// Moves what `folder` has of `names` to the next `earlier/N` in it.
pub(crate) fn shelve(folder: &Path, names: &[&str]) -> Result<()> {
    let numbers = fs::read_dir(folder.join("earlier")).into_iter().flatten().flatten();
    let last = numbers.filter_map(|own| own.file_name().to_str()?.parse::<u32>().ok()).max();
    let shelf = folder.join("earlier").join((u64::from(last.unwrap_or(0)) + 1).to_string());
    names.iter().filter(|own| folder.join(own).exists()).try_for_each(|name| {
        make_folder(&shelf)?;
        fs::rename(folder.join(name), shelf.join(name)).map_err(|why| Error::writing(&shelf, why))
    })
}

pub(crate) fn make_folder(path: &Path) -> Result<()> {
    fs::create_dir_all(path).map_err(|why| match path.is_file() {
        true => Error::writing(path, "it is a file, but a folder is needed"),
        false => Error::writing(path, why),
    })
}

/// A file written beside its place.
pub(crate) struct Draft {
    file: tempfile::NamedTempFile,
    place: PathBuf,
}

impl Draft {
    pub fn new(place: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> io::Result<()>) -> Result<Self> {
        let folder = place.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        make_folder(folder)?;
        // Made as any other file is, since a temporary file's own permissions would keep colleagues out.
        let written = tempfile::Builder::new()
            .prefix(".robsim-")
            .make_in(folder, |path| File::create_new(path))
            .and_then(|file| {
                let mut out = BufWriter::new(file.as_file());
                write(&mut out)?;
                out.flush()?;
                drop(out);
                Ok(file)
            });
        Ok(Self { file: written.map_err(|why| Error::writing(place, why))?, place: place.to_owned() })
    }

    pub fn publish(self) -> Result<PathBuf> {
        self.file.persist(&self.place).map_err(|why| Error::writing(&self.place, why.error))?;
        Ok(self.place)
    }
}
