//! Reads the files that users bring: robots, tables of numbers, and TOML with its places kept for messages.
//!
//! **Invariant:** this crate knows no dynamics and no scenario. A reader notes every fault that it can find, and
//! returns a value only if none was an error. Nothing that bears on the physics is dropped without a warning.

pub mod catalogue;
mod draft;
mod element;
mod grey;
mod lookup;
pub mod mesh;
mod mjcf;
mod occupancy;
mod plausibility;
mod quotes;
pub mod robot_toml;
mod sdf;
mod shapes;
pub mod srdf;
pub mod table;
pub mod toml_file;
mod urdf;
pub mod write;
pub mod xacro;
pub mod xml;

use robsim_base::{Faults, Source};
use robsim_model::Robot;

pub use lookup::{Found, Lookup, Settings, in_any_case};
pub use plausibility::lacking_mass;
pub use shapes::MeshCache;

/// Reads a robot in any known format. The contents decide which, since names and endings vary.
pub fn read_robot(source: &Source, lookup: &Lookup, faults: &Faults) -> Option<Robot> {
    if is_xml(source) {
        let source = &xacro::expand(source, lookup, faults)?;
        return match element::root_tag(source.text()) {
            Some("mujoco") => mjcf::read(source, lookup, faults),
            Some("sdf") => sdf::read(source, lookup, faults),
            _ => urdf::read(source, lookup, faults),
        };
    }
    robot_toml::read(&toml_file::parse(source, faults)?, lookup, faults)
}

pub fn is_xml(source: &Source) -> bool {
    source.text().trim_start().starts_with('<')
}
