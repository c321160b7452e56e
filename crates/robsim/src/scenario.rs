//! Loading scenarios.

use std::path::Path;
use std::sync::Arc;

use robsim_scenario::Adjustments;

use crate::{Block, Message, Node, Result, error};

/// Changes to lay over a file as it loads, and help in finding the files that it names.
#[derive(Clone, Debug, Default)]
pub struct LoadOptions(pub(crate) Adjustments);

impl LoadOptions {
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets any key, spelt as in TOML: `robots.arm.payload.mass="3 kg"`, `task.0.time=2`.
    pub fn set(mut self, assignment: impl Into<String>) -> Self {
        self.0.overrides.push(assignment.into());
        self
    }

    /// Where ROS packages are: `NAME=FOLDER`, or a folder that holds some.
    pub fn package(mut self, place: impl Into<String>) -> Self {
        self.0.files.lookup.packages.push(place.into());
        self
    }

    /// The value of xacro's `$(arg name)`.
    pub fn arg(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.0.files.lookup.arguments.push((name.into(), value.into()));
        self
    }

    /// An SRDF file with the pairs of links that may touch.
    pub fn srdf(mut self, file: impl Into<std::path::PathBuf>) -> Self {
        self.0.files.srdf = Some(file.into());
        self
    }

    /// A TOML or CSV file of motors, gears or bearings.
    pub fn catalog(mut self, file: impl Into<std::path::PathBuf>) -> Self {
        self.0.files.lookup.catalogues.push((file.into(), None));
        self
    }

    /// A block of your own, which runs with the scenario's.
    pub fn block(mut self, block: Block) -> Self {
        self.0.blocks.push(block.0);
        self
    }

    /// A node of your own, in the place of the bundled ones that it names.
    pub fn node(mut self, node: Node) -> Self {
        self.0.nodes.push(node.0);
        self
    }

    /// Of a file with `[federates]`, this one alone. Of any other, its name in its federation.
    pub fn federate(self, name: &str) -> Self {
        self.set(format!("federation.federate={}", robsim_scenario::quoted(name)))
    }

    /// `HOST:PORT`, or either.
    pub fn rti(self, address: &str) -> Self {
        self.set(format!("federation.rti={}", robsim_scenario::quoted(address)))
    }

    /// Has a run or a sizing start by choosing the lightest parts that pass.
    pub fn select(self) -> Self {
        self.set("sizing.select=true")
    }

    /// The mass, such as `3 kg`, at the tool of the only robot with joints.
    pub fn payload(mut self, mass: impl Into<String>) -> Self {
        self.0.payload = Some(mass.into());
        self
    }

    /// The link that is that robot's tool.
    pub fn tool(mut self, link: impl Into<String>) -> Self {
        self.0.tool = Some(link.into());
        self
    }

    /// An acceleration limit, such as `300 deg/s^2`, for all of that robot's joints that its unit fits.
    pub fn acceleration(mut self, limit: impl Into<String>) -> Self {
        self.0.accelerations.push(limit.into());
        self
    }
}

/// Robots and their job, read, checked and planned. Cheap to clone.
#[derive(Clone, Debug)]
pub struct Scenario {
    pub(crate) inner: Arc<robsim_scenario::Scenario>,
    warnings: Arc<[Message]>,
}

impl Scenario {
    /// `file` is a scenario or robot file, or the name of something bundled. A robot is a scenario with no task.
    pub fn load(file: impl AsRef<Path>) -> Result<Self> {
        Self::load_with(file, &LoadOptions::new())
    }

    pub fn load_with(file: impl AsRef<Path>, options: &LoadOptions) -> Result<Self> {
        let (inner, warnings) =
            error::read(|faults| robsim_scenario::Scenario::load(file.as_ref(), &options.0, faults))?;
        Ok(Self { inner: Arc::new(inner), warnings: warnings.into() })
    }

    pub(crate) fn of(inner: Arc<robsim_scenario::Scenario>) -> Self {
        Self { inner, warnings: Arc::default() }
    }

    pub(crate) fn load_live(file: &Path, adjustments: &Adjustments) -> Result<Self> {
        let (inner, warnings) = error::read(|faults| robsim_scenario::Scenario::load_live(file, adjustments, faults))?;
        Ok(Self { inner: Arc::new(inner), warnings: warnings.into() })
    }

    pub fn warnings(&self) -> &[Message] {
        &self.warnings
    }

    /// Limits and collisions that the task's motions run into, as far as they show with no physics.
    pub fn foresee(&self) -> Vec<Message> {
        self.inner.foresee().into_iter().map(Message::new).collect()
    }

    /// The file's name without its ending.
    pub fn name(&self) -> &str {
        &self.inner.manifest.name
    }

    /// Its robots, joints and steps, as tables for people.
    pub fn describe(&self) -> String {
        crate::describe::scenario(&self.inner)
    }
}

/// A robot, a scenario or a table of parts that comes with robsim.
#[derive(Clone, Copy, Debug)]
pub struct Bundled {
    file: robsim_scenario::bundled::Bundled,
    kind: &'static str,
}

impl Bundled {
    pub fn name(&self) -> &'static str {
        self.file.name
    }

    pub fn title(&self) -> &'static str {
        match self.kind {
            "parts" => "A catalogue, as CSV, with where each part's figures come from",
            "fom" => "The FOM module of vehicles, obstacles and models, as XML",
            _ => self.file.title(),
        }
    }

    /// `scenario`, `lesson`, `robot`, `parts` or `fom`.
    pub fn kind(&self) -> &'static str {
        self.kind
    }

    /// The file itself.
    pub fn text(&self) -> &'static str {
        self.file.text
    }
}

/// Everything that is bundled, scenarios first.
pub fn bundled() -> Vec<Bundled> {
    use robsim_scenario::bundled::{self, LESSONS, ROBOTS, SCENARIOS};
    let parts = robsim_scenario::catalogue::BUNDLED.map(|(name, text)| bundled::Bundled { name, text });
    let all =
        [(SCENARIOS, "scenario"), (LESSONS, "lesson"), (ROBOTS, "robot"), (&parts, "parts"), (&[bundled::FOM], "fom")]
            .into_iter();
    all.flat_map(|(files, kind)| files.iter().map(move |&file| Bundled { file, kind })).collect()
}
