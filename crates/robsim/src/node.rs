//! A node of a vehicle's hierarchy whose code is the user's own.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_base::Diagnostic;
use robsim_mobility::hierarchy::{Interface, Logic, Maker};
use robsim_scenario::OwnNode;

use crate::error::bad;
use crate::files::Draft;
use crate::{Error, Result};

/// It takes the place of the bundled nodes whose paths it names, and has their signals.
///
/// ```
/// use robsim::{LoadOptions, Node, Scenario, Simulation};
///
/// let creep = Node::new("*/primitive", |ports| {
///     let forward = ports.output("drive/velocity").ok_or("no such output")?.start;
///     Ok(move |_time: f64, _inputs: &[f64], outputs: &mut [f64]| {
///         outputs[forward] = 0.1;
///         Ok(())
///     })
/// });
/// let options = LoadOptions::new().set("robots.p2at.autonomy=primitive").node(creep);
/// let mut simulation = Simulation::new(&Scenario::load_with("p2at", &options)?)?;
/// simulation.step(200)?;
/// assert!((simulation.get("p2at/distance")?[0] - 0.2).abs() < 0.01);
/// # Ok::<(), robsim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Node(pub(crate) OwnNode);

/// What one node reads and writes.
#[derive(Clone, Debug)]
pub struct NodePorts(Interface);

impl Node {
    /// `path` is `ROBOT/LEVEL` or `section`, with `*` for any text. As a run begins, `make` is called for each node that
    /// it names. What that gives takes the time and the inputs, and changes the outputs. An error ends the run.
    pub fn new<F>(
        path: impl Into<String>,
        make: impl Fn(&NodePorts) -> Result<F, String> + Send + Sync + 'static,
    ) -> Self
    where
        F: Fn(f64, &[f64], &mut [f64]) -> Result<(), String> + Send + Sync + 'static,
    {
        let make = move |own: &Interface| make(&NodePorts(own.clone())).map(|own| Arc::new(own) as Logic);
        Self(OwnNode(path.into(), Maker { make: Arc::new(make), keeps_baseline: false }))
    }

    /// The bundled node still does its work first, so this one need only change the outputs that are its concern.
    pub fn keep_baseline(mut self) -> Self {
        self.0.1.keeps_baseline = true;
        self
    }
}

fn places(all: &[(String, usize)]) -> impl Iterator<Item = (&str, Range<usize>)> {
    all.iter().scan(0, |end, (name, width)| {
        *end += width;
        Some((name.as_str(), *end - width..*end))
    })
}

impl NodePorts {
    pub fn path(&self) -> &str {
        &self.0.path
    }

    /// Each with where its numbers are among all.
    pub fn inputs(&self) -> Vec<(&str, Range<usize>)> {
        places(&self.0.inputs).collect()
    }

    pub fn outputs(&self) -> Vec<(&str, Range<usize>)> {
        places(&self.0.outputs).collect()
    }

    pub fn input(&self, name: &str) -> Option<Range<usize>> {
        places(&self.0.inputs).find(|own| own.0 == name).map(|own| own.1)
    }

    pub fn output(&self, name: &str) -> Option<Range<usize>> {
        places(&self.0.outputs).find(|own| own.0 == name).map(|own| own.1)
    }

    /// What it needs to know of its vehicles and its grids, as JSON.
    pub fn figures(&self) -> String {
        self.0.figures.to_string()
    }
}

/// Writes a Python program with a simple node of this `level` in it, which runs as it is. It replaces no file.
pub fn start_node(file: &Path, level: &str) -> Result<PathBuf> {
    let all = robsim_scenario::bundled::NODES;
    let own = all.iter().find(|own| own.name.eq_ignore_ascii_case(level.trim())).ok_or_else(|| {
        bad(Diagnostic::error(format!("there is no level `{level}`"))
            .remedy(robsim_base::suggest(level, all.iter().map(|own| own.name))))
    })?;
    if file.exists() {
        return Err(Error::writing(file, "it exists already; choose another name"));
    }
    Draft::new(file, |out| out.write_all(own.text.as_bytes()))?.publish()
}
