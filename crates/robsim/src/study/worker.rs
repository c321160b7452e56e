//! The far end of a study's [`Workers`](super::Workers).

use robsim_base::Diagnostic;

use super::Study;
use crate::Result;
use crate::error::bad;
use crate::parcel::{Parcel, Unpacked};

/// Runs cases for a study that is led elsewhere. It keeps that study's files in a folder of its own while it lives.
pub struct Worker {
    study: Study,
    _files: Unpacked,
}

impl Worker {
    pub fn new(parcel: &[u8]) -> Result<Self> {
        let files = Parcel::unpack(parcel)?;
        let study = Study::load(&files.file, &files.options)?;
        if study.parcel.fingerprint != files.fingerprint {
            return Err(bad(Diagnostic::error(
                "the worker finds other files than the study has; name them by relative paths",
            )));
        }
        Ok(Self { study, _files: files })
    }

    /// On the caller's thread.
    pub fn run(&self, job: &str) -> Result<String> {
        let cases: Vec<_> =
            serde_json::from_str(job).map_err(|why| bad(Diagnostic::error(format!("this is no job: {why}"))))?;
        let study = &self.study.inner;
        let records: Vec<_> = cases.chunks(study.batch_size()).flat_map(|own| study.run(own, &|| true)).collect();
        Ok(serde_json::to_string(&records).unwrap_or_default())
    }
}
