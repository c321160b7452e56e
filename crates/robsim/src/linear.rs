//! Linear models of a scenario.

use robsim_analysis::margins::{ModelRequest, NamedSystem, linear_model};

use crate::error::bad;
use crate::{Result, Scenario};

/// Signals are named by their paths, with `*` for any text.
#[derive(Clone, Debug, Default)]
pub struct LinearOptions(ModelRequest);

fn texts(all: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    all.into_iter().map(Into::into).collect()
}

impl LinearOptions {
    /// From the commands of the joints that have a controller to their positions, in the starting pose.
    pub fn new() -> Self {
        Self::default()
    }

    /// Each input is added to its signal.
    pub fn inputs(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(ModelRequest { inputs: texts(paths), ..self.0 })
    }

    pub fn outputs(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(ModelRequest { outputs: texts(paths), ..self.0 })
    }

    /// Signals that no longer follow what writes them, which opens their loops.
    pub fn cut(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(ModelRequest { cut: texts(paths), ..self.0 })
    }

    /// In place of inputs and outputs: the gain around the loop through this signal, signed for negative feedback.
    pub fn loop_at(self, path: impl Into<String>) -> Self {
        Self(ModelRequest { around: Some(path.into()), ..self.0 })
    }

    /// In the pose that the task commands at this time.
    pub fn time(self, time: f64) -> Self {
        Self(ModelRequest { time, ..self.0 })
    }
}

/// x⁺ = A x + B u and y = C x + D u, for small motions about rest. Matrices come row by row.
#[derive(Clone, Debug)]
pub struct LinearModel(NamedSystem);

impl LinearModel {
    pub fn a(&self) -> Vec<f64> {
        self.0.system.a.transpose().data.into()
    }

    pub fn b(&self) -> Vec<f64> {
        self.0.system.b.transpose().data.into()
    }

    pub fn c(&self) -> Vec<f64> {
        self.0.system.c.transpose().data.into()
    }

    pub fn d(&self) -> Vec<f64> {
        self.0.system.d.transpose().data.into()
    }

    /// The time of one step: that after which all blocks' rates repeat.
    pub fn period(&self) -> f64 {
        self.0.period
    }

    pub fn states(&self) -> &[String] {
        &self.0.states
    }

    pub fn inputs(&self) -> &[String] {
        &self.0.inputs
    }

    pub fn outputs(&self) -> &[String] {
        &self.0.outputs
    }

    /// What in the scenario is not linear.
    pub fn left_out(&self) -> &[&'static str] {
        &self.0.left_out
    }
}

impl Scenario {
    /// The exact derivatives of the plant and the blocks that a run steps, with their sampling and their delays.
    pub fn linearize(&self, options: &LinearOptions) -> Result<LinearModel> {
        linear_model(&self.with_parts(&crate::RunOptions::new())?.0, &options.0).map(LinearModel).map_err(bad)
    }
}
