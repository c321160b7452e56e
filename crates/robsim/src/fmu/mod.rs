//! A scenario as an FMI 3.0 unit for co-simulation: the file, and what runs inside it.

mod description;
mod running;

use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use robsim_base::{Diagnostic, Source};
use robsim_scenario::EffortLimits;
use robsim_sim::Channel;
use serde::{Deserialize, Serialize};
use zip::write::SimpleFileOptions;

use crate::error::bad;
use crate::files::Draft;
use crate::parcel::Parcel;
use crate::{Error, LoadOptions, Message, Result, Scenario};
pub use running::Cosimulation;

const PARCEL: &str = "scenario.parcel";
const VARIABLES: &str = "variables.json";
/// The name of the library within the unit. Those of all units are the same, and keep nothing between calls.
const IDENTIFIER: &str = "robsim_fmu";

/// Their value references count from 1, the inputs first. That of the time is 0.
#[derive(Serialize, Deserialize)]
struct Variables {
    token: String,
    inputs: Vec<String>,
    outputs: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct FmuOptions {
    inputs: Vec<String>,
    outputs: Vec<String>,
    library_folder: Option<PathBuf>,
}

impl FmuOptions {
    pub fn new() -> Self {
        Self::default()
    }

    /// A signal that nothing else drives, one of its numbers, or the start of paths, with `*` for any text.
    pub fn input(mut self, pattern: impl Into<String>) -> Self {
        self.inputs.push(pattern.into());
        self
    }

    pub fn output(mut self, pattern: impl Into<String>) -> Self {
        self.outputs.push(pattern.into());
        self
    }

    /// Where the library that the crate `robsim-fmu` builds is. The default is the running program's folder.
    pub fn library_folder(self, folder: impl Into<PathBuf>) -> Self {
        Self { library_folder: Some(folder.into()), ..self }
    }

    fn library(&self) -> Result<Vec<u8>> {
        let name = format!("{}{IDENTIFIER}{}", std::env::consts::DLL_PREFIX, std::env::consts::DLL_SUFFIX);
        let folder = self.library_folder.clone().or_else(|| Some(std::env::current_exe().ok()?.parent()?.into()));
        std::fs::read(folder.unwrap_or_default().join(&name)).map_err(|why| {
            let fault = Diagnostic::error(format!("an FMU needs the library `{name}`, which cannot be read: {why}"));
            bad(fault
                .remedy("use the Python package, or build it beside the command: cargo build --release -p robsim-fmu"))
        })
    }
}

/// Each once, in the order of the patterns.
fn channels(scenario: &Scenario, patterns: &[String], taken: &[Channel]) -> Result<Vec<Channel>> {
    let mut all: Vec<Channel> = Vec::new();
    for pattern in patterns {
        for own in scenario.inner.signals().select(pattern.trim()).map_err(|own| bad(own.into()))? {
            all.extend((!all.contains(&own) && !taken.contains(&own)).then_some(own));
        }
    }
    Ok(all)
}

/// Writes the scenario `file`, with all that it reads, to `out`. It gives the scenario's warnings.
pub fn write_fmu(
    file: impl AsRef<Path>,
    load: &LoadOptions,
    options: &FmuOptions,
    out: impl AsRef<Path>,
) -> Result<Vec<Message>> {
    let (file, out) = (file.as_ref(), out.as_ref());
    if !load.0.blocks.is_empty() || !load.0.nodes.is_empty() {
        return Err(bad(Diagnostic::error("an FMU takes no blocks or nodes of a program's own")));
    }
    let (scenario, files) = Source::files_read_by(|| Scenario::load_with(file, load));
    let scenario = scenario?;
    let inputs = channels(&scenario, &options.inputs, &[])?;
    let outputs = channels(&scenario, &options.outputs, &inputs)?;
    if outputs.is_empty() {
        return Err(bad(Diagnostic::error("an FMU needs outputs, other than its inputs")
            .remedy("name them as in --outputs '*/joints/*/position'")));
    }
    let mut simulation = robsim_scenario::Simulation::new(&scenario.inner, EffortLimits::Apply).map_err(bad)?;
    let starts: Vec<f64> = inputs.iter().map(|own| own.value(simulation.row())).collect();
    inputs.iter().zip(&starts).try_for_each(|(own, &value)| simulation.write(&own.path, &[value])).map_err(bad)?;
    let is_fed = |fault: &&Diagnostic| inputs.iter().any(|own| fault.cause.contains(&format!("`{}`", own.path)));
    if let Some(fault) = scenario.inner.unfed.iter().find(|own| !is_fed(own)).or(scenario.inner.prompts.first()) {
        return Err(bad(fault.clone()));
    }
    let parcel = Parcel::new(file, &load.0, &scenario.inner.manifest.source, files);
    let packed = parcel.pack().and_then(stands_alone)?;
    let paths = |all: &[Channel]| all.iter().map(|own| own.path.clone()).collect();
    let variables = Variables { token: parcel.fingerprint, inputs: paths(&inputs), outputs: paths(&outputs) };
    let system = if cfg!(target_os = "macos") { "darwin" } else { std::env::consts::OS };
    let entries = [
        (
            "modelDescription.xml".into(),
            description::write(&scenario.inner, &variables.token, (&inputs, &starts), &outputs).into_bytes(),
        ),
        (format!("resources/{VARIABLES}"), serde_json::json!(variables).to_string().into_bytes()),
        (format!("resources/{PARCEL}"), packed),
        (
            format!("binaries/{}-{system}/{IDENTIFIER}{}", std::env::consts::ARCH, std::env::consts::DLL_SUFFIX),
            options.library()?,
        ),
    ];
    let bytes = zipped(&entries).map_err(|why| Error::writing(out, why))?;
    Draft::new(out, |own| own.write_all(&bytes))?.publish().map(|_| scenario.warnings().into())
}

/// It must load with no file but its own.
fn stands_alone(packed: Vec<u8>) -> Result<Vec<u8>> {
    let own = Parcel::unpack(&packed)?;
    let (loaded, files) = Source::files_read_by(|| Scenario::load_with(&own.file, &own.options));
    match files.iter().find(|file| file.is_file() && !file.starts_with(own.root.path())) {
        Some(file) => Err(bad(Diagnostic::error(format!("`{}` cannot go into the FMU", file.display()))
            .remedy("name it by a relative path, or give its --package"))),
        None => loaded.map(|_| packed),
    }
}

fn zipped(entries: &[(String, Vec<u8>)]) -> zip::result::ZipResult<Vec<u8>> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        writer.start_file(
            name,
            SimpleFileOptions::default()
                .compression_method(zip::CompressionMethod::Deflated)
                .compression_level(Some(2)),
        )?;
        writer.write_all(bytes)?;
    }
    Ok(writer.finish()?.into_inner())
}
