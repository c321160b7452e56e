//! A scenario with all the files that it reads, for a worker or a tool that shares no disk.

use std::fs;
use std::path::{Component, Path, PathBuf};

use robsim_base::{Diagnostic, Rng};
use robsim_scenario::Adjustments;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::error::bad;
use crate::{Error, LoadOptions, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct Parcel {
    version: String,
    /// Of all that the results depend on. Where the files are is no part of it.
    pub fingerprint: String,
    pub file: PathBuf,
    /// Where relative paths start.
    folder: PathBuf,
    overrides: Vec<String>,
    payload: Option<String>,
    tool: Option<String>,
    accelerations: Vec<String>,
    packages: Vec<String>,
    arguments: Vec<(String, String)>,
    catalogues: Vec<PathBuf>,
    srdf: Option<PathBuf>,
    /// Each with its length.
    files: Vec<(PathBuf, usize)>,
}

/// It is the same in every release, as the random streams are.
fn digest(state: Rng, bytes: &[u8]) -> Rng {
    let words = bytes.chunks(8).map(|own| own.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    words.fold(state.branch(bytes.len() as u64), |state, word| state.branch(word))
}

impl Parcel {
    /// `text` is the scenario's, which may be bundled. `read` are the files that loading has tried.
    pub fn new(file: &Path, given: &Adjustments, text: &str, read: Vec<PathBuf>) -> Self {
        let Adjustments { overrides, payload, tool, accelerations, files: settings, .. } = given.clone();
        let words = serde_json::json!([text, overrides, payload, tool, accelerations, settings.lookup.arguments]);
        let (mut state, mut files) =
            (digest(Rng::new(0, ""), words.to_string().as_bytes()), Vec::<(PathBuf, usize)>::new());
        for path in read {
            if let Some(bytes) =
                (files.iter().all(|own| own.0 != path) && path.is_file()).then(|| fs::read(&path).ok()).flatten()
            {
                state = digest(state, &bytes);
                files.push((path, bytes.len()));
            }
        }
        Self {
            version: env!("CARGO_PKG_VERSION").into(),
            fingerprint: format!("{:016x}", state.bits()),
            file: file.into(),
            folder: std::env::current_dir().unwrap_or_default(),
            packages: settings.lookup.packages,
            arguments: settings.lookup.arguments,
            catalogues: settings.lookup.catalogues.into_iter().map(|own| own.0).collect(),
            srdf: settings.srdf,
            overrides,
            payload,
            tool,
            accelerations,
            files,
        }
    }

    /// A line of JSON, and then the files.
    pub fn pack(&self) -> Result<Vec<u8>> {
        let mut all = serde_json::to_vec(self)
            .map_err(|why| bad(Diagnostic::error(format!("the scenario cannot be packed: {why}"))))?;
        all.push(b'\n');
        for (path, length) in &self.files {
            let bytes = fs::read(self.folder.join(path)).ok().filter(|own| own.len() == *length);
            all.extend(bytes.ok_or_else(|| {
                bad(Diagnostic::error(format!("`{}` has changed since it was read", path.display())))
            })?);
        }
        Ok(all)
    }

    /// The place of `path` within `root`, which it cannot leave. The folders on the way there are made.
    fn mirror(&self, root: &Path, path: &Path) -> PathBuf {
        let mut place = root.to_owned();
        for part in self.folder.join(path).components() {
            match part {
                Component::Normal(name) => place.push(name),
                Component::ParentDir if place != root => _ = (fs::create_dir_all(&place), place.pop()),
                _ => {}
            }
        }
        _ = place.parent().map(fs::create_dir_all);
        place
    }

    /// With the files in a folder of their own, which lasts as long as the result does.
    pub fn unpack(bytes: &[u8]) -> Result<Unpacked> {
        let refusal = |cause: &str| bad(Diagnostic::error(cause));
        let mut parts = bytes.splitn(2, |own| *own == b'\n');
        let own = serde_json::from_slice::<Self>(parts.next().unwrap_or_default()).ok();
        let own = own.filter(|own| own.version == env!("CARGO_PKG_VERSION"));
        let (own, mut rest) = (
            own.ok_or_else(|| refusal("the scenario comes from another version of robsim"))?,
            parts.next().unwrap_or_default(),
        );
        let root = TempDir::new().map_err(|why| Error::writing(&std::env::temp_dir(), why))?;
        let mirror = |path: &Path| own.mirror(root.path(), path);
        for (path, length) in &own.files {
            let bytes = rest.split_off(..*length).ok_or_else(|| refusal("the scenario's files have not all come"))?;
            fs::write(mirror(path), bytes).map_err(|why| Error::writing(&mirror(path), why))?;
        }
        let package = |entry: &String| {
            let (name, folder) = entry.split_at(entry.find('=').map_or(0, |own| own + 1));
            _ = fs::create_dir_all(mirror(Path::new(folder)));
            format!("{name}{}", mirror(Path::new(folder)).display())
        };
        let (overrides, payload, tool, accelerations) =
            (own.overrides.clone(), own.payload.clone(), own.tool.clone(), own.accelerations.clone());
        let mut adjustments = Adjustments { overrides, payload, tool, accelerations, ..Adjustments::default() };
        let settings = &mut adjustments.files;
        (settings.srdf, settings.lookup.packages) =
            (own.srdf.as_deref().map(mirror), own.packages.iter().map(package).collect());
        (settings.lookup.arguments, settings.lookup.catalogues) =
            (own.arguments.clone(), own.catalogues.iter().map(|own| (mirror(own), None)).collect());
        let file = Some(mirror(&own.file)).filter(|own| own.is_file()).unwrap_or(own.file.clone());
        Ok(Unpacked { file, options: LoadOptions(adjustments), fingerprint: own.fingerprint, root })
    }
}

pub(crate) struct Unpacked {
    pub file: PathBuf,
    pub options: LoadOptions,
    pub fingerprint: String,
    pub root: TempDir,
}
