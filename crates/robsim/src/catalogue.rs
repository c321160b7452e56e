//! A user's catalogue of parts, read by itself.

use std::path::Path;

use robsim_base::Source;

use crate::{Message, Result, describe, error};

/// Motors, gears and bearings from one TOML or CSV file. [`crate::LoadOptions::catalog`] puts such a file to use.
#[derive(Clone, Debug)]
pub struct Catalogue {
    inner: robsim_scenario::Catalogue,
    warnings: Vec<Message>,
}

impl Catalogue {
    /// Whether `file` is meant for a catalogue, and not for a robot or a scenario.
    #[doc(hidden)]
    pub fn recognises(file: impl AsRef<Path>) -> bool {
        Source::read(file.as_ref()).is_ok_and(|source| robsim_scenario::Catalogue::recognises(&source))
    }

    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        let files = [(file.as_ref().to_owned(), None)];
        let (inner, warnings) = error::read(|faults| Some(robsim_scenario::Catalogue::load(&files, faults)))?;
        Ok(Self { inner, warnings })
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// The main figures of its parts as they were read, as tables for people.
    pub fn describe(&self) -> String {
        describe::catalogue(&self.inner)
    }
}
