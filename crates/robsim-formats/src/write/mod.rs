//! Writes robot files. What a format has no place for is left out with a warning.

mod meshes;
pub mod toml;
mod urdf;

use std::path::{Path, PathBuf};

use robsim_base::{Faults, Mat3};
use robsim_model::Robot;

use meshes::MeshFiles;
pub use meshes::relative_to_file;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Urdf,
    Toml,
}

pub struct Written {
    pub text: String,
    /// Meshes that the text names and that no file holds yet.
    pub meshes: Vec<(PathBuf, String)>,
}

/// `place` is where the text will lie. Paths in it are relative to there.
pub fn write(robot: &Robot, format: Format, place: &Path, faults: &Faults) -> Written {
    let mut meshes = MeshFiles::new(place);
    let text = match format {
        Format::Urdf => urdf::write(robot, &mut meshes, faults),
        Format::Toml => toml::write(robot, &mut meshes),
    };
    Written { text, meshes: meshes.made }
}

/// To fifteen digits, which hides the rounding of a change of frame and keeps all that matters.
pub fn number(value: f64) -> String {
    let rounded: f64 = format!("{value:.14e}").parse().unwrap_or(value);
    let text = format!("{:?}", rounded + 0.0);
    text.strip_suffix(".0").unwrap_or(&text).to_owned()
}

/// With the parts that are only rounding, beside the others or beside 1, made zero.
fn cleaned<const N: usize>(values: [f64; N], floor: f64) -> [f64; N] {
    let largest = values.iter().fold(floor, |most, value| most.max(value.abs()));
    values.map(|value| if value.abs() < 1e-15 * largest { 0.0 } else { value })
}

fn rpy(rotation: &Mat3) -> [f64; 3] {
    cleaned(rotation.rpy().to_array(), 1.0)
}
