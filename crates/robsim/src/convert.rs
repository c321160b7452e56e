//! Writing a robot in another format.

use std::path::Path;

use robsim_base::Diagnostic;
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
    /// Meshes stay where they are. Those that the format cannot name go into a folder beside the file. A file that
    /// is replaced is kept with the ending `.bak`.
    pub fn save(&self, file: impl AsRef<Path>, format: RobotFormat) -> Result<Vec<Message>> {
        let (file, format) = (file.as_ref(), if format == RobotFormat::Urdf { Format::Urdf } else { Format::Toml });
        let (Written { text, meshes }, losses) = error::read(|faults| {
            let left_out = robsim_scenario::tables_beside_robot(&self.file);
            if !left_out.is_empty() {
                faults.push(
                    Diagnostic::warning(format!("the robot is written without its {}", left_out.join(" and ")))
                        .remedy("copy that by hand"),
                );
            }
            let written = write::write(&self.model, format, file, faults);
            if std::fs::read(file).is_ok_and(|old| !old.is_empty() && old != written.text.as_bytes()) {
                let copy = file.with_added_extension("bak");
                faults.push(match std::fs::copy(file, &copy) {
                    Ok(_) => Diagnostic::warning(format!(
                        "`{}` existed, and is kept as `{}`",
                        file.display(),
                        copy.display()
                    )),
                    Err(why) => {
                        Diagnostic::error(format!("`{}` exists, and no copy of it can be kept: {why}", file.display()))
                    }
                });
            }
            Some(written)
        })?;
        let all = meshes.iter().map(|(place, text)| (place.as_path(), text)).chain([(file, &text)]);
        let drafts = all
            .map(|(place, text)| Draft::new(place, |out| out.write_all(text.as_bytes())))
            .collect::<Result<Vec<_>>>()?;
        drafts.into_iter().try_for_each(|draft| draft.publish().map(drop)).map(|()| losses)
    }
}
