//! Working on what a run left.

use std::io::Write;
use std::path::{Path, PathBuf};

use robsim_analysis::Assessor;
use robsim_base::Diagnostic;
use robsim_base::units::Kind;

use crate::error::bad;
use crate::files::{Draft, HEADER, Header, PARTIAL_RECORDING, RECORDING, REPORT, SUMMARY};
use crate::{Error, Message, Result, Run, Signals, Summary, export};

/// An MCAP file that robsim wrote. One that was cut short gives what it has.
#[derive(Clone, Debug)]
pub struct Recording {
    inner: robsim_sim::recording::Recording,
    header: Header,
    warnings: Vec<Message>,
}

impl Recording {
    /// `path` is the file, or the folder of a run.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::open_at(path.as_ref().to_owned())
    }

    fn open_at(mut path: PathBuf) -> Result<Self> {
        let mut warnings = Vec::new();
        if path.is_dir() {
            let [whole, partial] = [RECORDING, PARTIAL_RECORDING].map(|name| path.join(name));
            if !whole.exists() && path.join("cases").is_dir() {
                let fault = Diagnostic::error(format!("`{}` holds a study, which has no recording", path.display()));
                return Err(bad(
                    fault.remedy(format!("its report is `{REPORT}` there, and `--case N` records one case"))
                ));
            } else if !whole.exists() && !partial.exists() {
                let fault = Diagnostic::error(format!("`{}` holds no recording", path.display()));
                return Err(bad(fault.remedy(format!("`robsim run` writes one, as `{RECORDING}`"))));
            } else if whole.exists() && partial.exists() {
                warnings.push(Diagnostic::warning(format!(
                    "a later run did not finish; name `{}` to see that one",
                    partial.display()
                )));
            }
            path = if partial.exists() && !whole.exists() { partial } else { whole };
        }
        let inner = robsim_sim::recording::Recording::open(&path).map_err(bad)?;
        let unreadable = |why: String| bad(Diagnostic::error(format!("cannot read `{}`: {why}", path.display())));
        let json = inner.attachment(HEADER).unwrap_or_default();
        // Parsed twice, since a reader of the header from a `Value` would add much to the time of a build.
        let loose: serde_json::Value = serde_json::from_slice(json).unwrap_or_default();
        if let Some(format) = loose["format"].as_u64().filter(|&format| format != 1) {
            return Err(unreadable(format!("it has format {format}, which a later release wrote")));
        }
        let header = serde_json::from_slice(json)
            .map_err(|why| unreadable(format!("its {HEADER} is missing or damaged ({why})")))?;
        if inner.damage().is_some() || inner.attachment(SUMMARY).is_none() {
            warnings.push(Diagnostic::warning(format!(
                "`{}` was cut short or damaged; what comes before that is used",
                path.display()
            )));
        }
        Ok(Self { inner, header, warnings: warnings.into_iter().map(Message::new).collect() })
    }

    pub fn path(&self) -> &Path {
        self.inner.path()
    }

    /// What tells it apart from others.
    fn label(&self) -> String {
        match self.path().parent().and_then(Path::file_name) {
            Some(folder) if self.path().ends_with(RECORDING) => folder.to_string_lossy().into_owned(),
            _ => self.path().display().to_string(),
        }
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The run's own summary. If it did not get that far, one made from its rows.
    pub fn summary(&self) -> Result<Summary> {
        self.loads().map(|own| Summary::of_loads(&own))
    }

    fn loads(&self) -> Result<robsim_analysis::Summary> {
        if let Some(summary) = self.inner.attachment(SUMMARY).and_then(|json| serde_json::from_slice(json).ok()) {
            return Ok(summary);
        }
        let mut assessor =
            Assessor::new(&self.header.manifest, self.inner.signals(), self.header.analysis).map_err(bad)?;
        self.inner.replay(|time, row| assessor.observe(time, row)).map_err(bad)?;
        Ok(assessor.finish(None))
    }

    /// The summary, with all signals in memory.
    pub fn load(&self) -> Result<Run> {
        let mut rows = 0;
        self.inner.replay(|_, _| rows += 1).map_err(bad)?;
        let mut signals = Signals::new(self.inner.signals(), rows)?;
        self.inner.replay(|time, row| signals.push(time, row)).map_err(bad)?;
        Ok(Run::new(self.summary()?, signals))
    }

    /// Where its report goes in `folder`: `report.html` for `run.mcap`, and else under the recording's own name.
    #[doc(hidden)]
    pub fn report_path(&self, folder: &Path) -> PathBuf {
        match self.path().file_name() {
            Some(name) if name != RECORDING => folder.join(name).with_extension("html"),
            _ => folder.join(REPORT),
        }
    }

    /// Writes the report, one self-contained page, to `file`.
    pub fn write_report(&self, file: &Path) -> Result<Summary> {
        let loads = self.loads()?;
        let (summary, evidence) = (Summary::of_loads(&loads), robsim_web::Evidence::Recording(&loads, &self.inner));
        let page = robsim_web::report(&summary.digest, &self.header.manifest, evidence).map_err(bad)?;
        Draft::new(file, |out| out.write_all(page.as_bytes()))?.publish().map(|_| summary)
    }

    /// Writes signals as CSV in SI units. Each of `patterns` is a path or the start of paths, with `*` for any text.
    /// With none, all are written.
    pub fn write_csv(&self, patterns: &[String], out: &mut dyn Write) -> Result<()> {
        let channels = export::select(self.inner.signals(), patterns).map_err(bad)?;
        match export::write_csv(&self.inner, &channels, out) {
            // The reader has all that it wants, as `head` has.
            Err(why) if why.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
            result => result.map_err(|why| Error::writing(Path::new("the table"), why)),
        }
    }

    /// [`Recording::write_csv`] to `file`, which is replaced only once the new one is whole.
    pub fn save_csv(&self, patterns: &[String], file: &Path) -> Result<()> {
        let channels = export::select(self.inner.signals(), patterns).map_err(bad)?;
        Draft::new(file, |out| export::write_csv(&self.inner, &channels, out))?.publish().map(drop)
    }
}

/// Writes one page to `file`, with the figures and the signals of the runs side by side. Changes are from the first.
pub fn compare(recordings: &[Recording], file: &Path) -> Result<Summary> {
    let first = recordings.first().ok_or_else(|| bad(Diagnostic::error("there is no recording to compare")))?;
    let is_shared = |own: &Recording| recordings.iter().filter(|other| other.label() == own.label()).count() > 1;
    let label = |own: &Recording| if is_shared(own) { own.path().display().to_string() } else { own.label() };
    let runs = recordings
        .iter()
        .map(|own| Ok((label(own), own.loads()?, &own.header.manifest)))
        .collect::<Result<Vec<_>>>()?;
    let (digest, drawn) =
        (robsim_analysis::compare(&runs), runs.iter().zip(recordings).map(|own| (&*own.0.0, &own.1.inner)));
    let page =
        robsim_web::report(&digest, &first.header.manifest, robsim_web::Evidence::Runs(&drawn.collect::<Vec<_>>()))
            .map_err(bad)?;
    Draft::new(file, |out| out.write_all(page.as_bytes()))?.publish()?;
    let all: Vec<_> = runs.iter().map(|own| serde_json::json!({"name": own.0, "summary": own.1})).collect();
    Ok(Summary::new(digest, format!("{:#}", serde_json::json!({"format": 1, "runs": all}))))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ImageFormat {
    Svg,
    Png,
}

/// Signals over time, as a picture.
#[derive(Clone, Debug, Default)]
pub struct Plot {
    patterns: Vec<String>,
    title: Option<String>,
    window: [Option<String>; 2],
}

impl Plot {
    /// `patterns` are as for [`Recording::write_csv`]. With none, it shows each joint's position, velocity and effort.
    pub fn new(patterns: &[String]) -> Self {
        Self { patterns: patterns.to_vec(), ..Self::default() }
    }

    pub fn title(self, title: Option<&str>) -> Self {
        Self { title: title.map(str::to_owned), ..self }
    }

    /// The times to show, such as `1.5 s`.
    pub fn window(self, from: Option<&str>, until: Option<&str>) -> Self {
        Self { window: [from, until].map(|time| time.map(str::to_owned)), ..self }
    }

    /// Several recordings are drawn over each other.
    pub fn save(&self, recordings: &[Recording], format: ImageFormat, file: &Path) -> Result<()> {
        let [from, until] = self
            .window
            .each_ref()
            .map(|time| time.as_deref().map(|text| Kind::Time.parse(text).map_err(bad)).transpose());
        let image = robsim_web::plot(&robsim_web::PlotRequest {
            recordings: &recordings.iter().map(|recording| (recording.label(), &recording.inner)).collect::<Vec<_>>(),
            patterns: &self.patterns,
            title: self.title.as_deref(),
            from: from?,
            until: until?,
            format: if format == ImageFormat::Png {
                robsim_web::ImageFormat::Png
            } else {
                robsim_web::ImageFormat::Svg
            },
        });
        let image = image.map_err(bad)?;
        Draft::new(file, |out| out.write_all(&image))?.publish().map(drop)
    }
}
