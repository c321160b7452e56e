//! Starting a robot or a scenario.

use std::path::{Path, PathBuf};

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_formats::toml_file::quoted;
use robsim_formats::write::relative_to_file;
use robsim_scenario::sketch::{self, Motion, Segment};

use crate::error::bad;
use crate::files::Draft;
use crate::{Base, Error, LoadOptions, Result, Robot};

/// Goes beside each new file, whose first line points editors to it.
const SCHEMA: &str = "robsim.schema.json";

/// The JSON Schema of scenario and robot files.
pub fn json_schema() -> String {
    robsim_scenario::schema::json_schema()
}

/// An arm of cylinders, from the base outwards. Sizes are text with a unit, or bare SI numbers.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    segments: Vec<Segment>,
    payload: f64,
}

impl Sketch {
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a `hinge`, `swivel` or `slide`, and the link that it carries.
    pub fn add_joint(&mut self, kind: &str, length: &str, link_mass: &str, joint_mass: &str) -> Result<()> {
        let segment = || {
            let (motion, length) = (Motion::parse(kind)?, sketch::size(Kind::Length, length, false)?);
            let (mass, joint_mass) =
                (sketch::size(Kind::Mass, link_mass, false)?, sketch::size(Kind::Mass, joint_mass, true)?);
            Ok(Segment { motion, length, mass, joint_mass })
        };
        segment().map(|segment| self.segments.push(segment)).map_err(bad)
    }

    pub fn set_payload(&mut self, mass: &str) -> Result<()> {
        sketch::size(Kind::Mass, mass, true).map(|mass| self.payload = mass).map_err(bad)
    }

    /// Writes a commented robot file with a first task, and returns the files made. It replaces none of the user's.
    pub fn save(&self, file: &Path) -> Result<Vec<PathBuf>> {
        if self.segments.is_empty() {
            return Err(bad(Diagnostic::error("an arm needs at least one joint")));
        }
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        create(file, &sketch::robot(&name, &self.segments, self.payload, SCHEMA))
    }
}

/// Writes a commented scenario with a first move of `robot`, which `options` help to load, and returns the files made.
pub fn start_scenario(file: &Path, robot: &Path, payload: &str, options: &LoadOptions) -> Result<Vec<PathBuf>> {
    let (model, settings) = (Robot::load_with(robot, Base::Fixed, options)?.model, &options.0.files);
    let path =
        |path: &Path| quoted(&if path.exists() { relative_to_file(path, file) } else { path.display().to_string() });
    let mut source = format!("model = {}\n", path(robot));
    source.extend(
        settings.lookup.arguments.iter().map(|(name, value)| format!("args.{} = {}\n", quoted(name), quoted(value))),
    );
    let unnamed = |entry: &String| {
        bad(Diagnostic::error(format!("a scenario needs the name of the package in `{entry}`"))
            .remedy("write NAME=DIR"))
    };
    let packages = settings.lookup.packages.iter().map(|own| own.split_once('=').ok_or_else(|| unnamed(own)));
    let packages = packages.collect::<Result<Vec<_>>>()?.into_iter();
    source.extend(packages.map(|(name, folder)| format!("packages.{} = {}\n", quoted(name), path(Path::new(folder)))));
    source.extend(settings.srdf.iter().map(|srdf| format!("srdf = {}\n", path(srdf))));
    let catalogs: Vec<String> = settings.lookup.catalogues.iter().map(|own| path(&own.0)).collect();
    let top = if catalogs.is_empty() { String::new() } else { format!("catalogs = [{}]\n", catalogs.join(", ")) };
    create(
        file,
        &sketch::scenario(&model, [&top, &source], sketch::size(Kind::Mass, payload, true).map_err(bad)?, SCHEMA),
    )
}

fn create(file: &Path, text: &str) -> Result<Vec<PathBuf>> {
    if file.exists() {
        return Err(Error::writing(file, "it exists already; choose another name"));
    }
    let files = [(file.to_owned(), text.to_owned()), (file.with_file_name(SCHEMA), json_schema())];
    files.iter().map(|(place, text)| Draft::new(place, |out| out.write_all(text.as_bytes()))?.publish()).collect()
}
