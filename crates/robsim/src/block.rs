//! A law, a filter or any other block whose code is the user's own.

use std::sync::Arc;

use robsim_sim::Foreign;

/// It meets the other blocks at signals, and so is recorded, plotted and linearised with them.
///
/// ```
/// use robsim::{Block, LoadOptions, RunOptions, Scenario};
///
/// let law = Block::new("law", |_time, inputs, _state, outputs| {
///     outputs[0] = 100.0 * (inputs[0] - inputs[1]) - 20.0 * inputs[2];
///     Ok(())
/// })
/// .inputs(["command/position", "position", "velocity"].map(|end| format!("rotor/joints/shaft/{end}")))
/// .outputs(["rotor/joints/shaft/controller/output"]);
/// let options = LoadOptions::new().set("robots.rotor.drives.shaft.controller.law=external").block(law);
/// assert!(Scenario::load_with("rotor", &options)?.margins(RunOptions::new())?.summary().passed());
/// # Ok::<(), robsim::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Block(pub(crate) Foreign);

impl Block {
    /// `update` takes the time, the inputs and the state, and writes the state and the outputs. An error ends the run.
    /// It may be called from several threads, and for moments in any order.
    pub fn new(
        name: impl Into<String>,
        update: impl Fn(f64, &[f64], &mut [f64], &mut [f64]) -> Result<(), String> + Send + Sync + 'static,
    ) -> Self {
        let (inputs, outputs, state) = (Vec::new(), Vec::new(), Some(Vec::new()));
        Self(Foreign { name: name.into(), inputs, outputs, rate: None, at: None, state, update: Arc::new(update) })
    }

    /// The paths of signals or of their parts. Their numbers come end to end.
    pub fn inputs(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Foreign { inputs: paths.into_iter().map(Into::into).collect(), ..self.0 })
    }

    /// The paths of signals that nothing else writes. A name with no `/` makes the new signal `blocks/BLOCK/NAME`.
    pub fn outputs(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Foreign { outputs: paths.into_iter().map(Into::into).collect(), ..self.0 })
    }

    /// Samples a second. The default is one each step.
    pub fn rate(self, hertz: f64) -> Self {
        Self(Foreign { rate: Some(hertz), ..self.0 })
    }

    /// In place of a rate: it runs once, in the first step at or after this time.
    pub fn at(self, time: f64) -> Self {
        Self(Foreign { at: Some(time), ..self.0 })
    }

    /// The first values of all that it remembers.
    pub fn state(self, first: impl Into<Vec<f64>>) -> Self {
        Self(Foreign { state: Some(first.into()), ..self.0 })
    }

    /// Says that it remembers more than its state, so that snapshots, margins and fits must refuse it.
    pub fn keeps_its_own_state(self) -> Self {
        Self(Foreign { state: None, ..self.0 })
    }
}
