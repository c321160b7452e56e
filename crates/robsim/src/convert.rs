//! Writing a robot in another format.

use std::path::Path;

use robsim_formats::write::{self, Format, Written};

use crate::files::Draft;
use crate::{Message, Result, Robot, error};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RobotFormat {
    Urdf,
    Toml,
}

impl Robot {
    /// Writes the robot, but not its choice of base, to `file`. It returns what the format had no place for.
    ///
    /// Meshes stay where they are. Those that the format cannot name go into a folder beside the file.
    pub fn save(&self, file: impl AsRef<Path>, format: RobotFormat) -> Result<Vec<Message>> {
        let (file, format) = (file.as_ref(), if format == RobotFormat::Urdf { Format::Urdf } else { Format::Toml });
        let (Written { text, meshes }, losses) =
            error::read(|faults| Some(write::write(&self.model, format, file, faults)))?;
        let all = meshes.iter().map(|(place, text)| (place.as_path(), text)).chain([(file, &text)]);
        let drafts = all
            .map(|(place, text)| Draft::new(place, |out| out.write_all(text.as_bytes())))
            .collect::<Result<Vec<_>>>()?;
        drafts.into_iter().try_for_each(|draft| draft.publish().map(drop)).map(|()| losses)
    }
}
