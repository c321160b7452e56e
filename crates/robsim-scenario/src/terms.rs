//! What a scenario asks of `robsim margins`, `robsim identify` and `robsim reach`.

use robsim_base::Location;
use robsim_manipulation::task::ToolGoal;
use robsim_sim::Signal;

#[derive(Clone, Debug, Default)]
pub struct MarginTerms {
    /// With none, the usual ones.
    pub loops: Vec<Signal>,
    /// How many poses to draw from the joints' ranges.
    pub workspace: Option<usize>,
    pub payloads: Vec<f64>,
    /// The least that pass: in dB, radians, seconds and rad/s.
    pub gain_margin: Option<f64>,
    pub phase_margin: Option<f64>,
    pub delay_margin: Option<f64>,
    pub bandwidth: Option<f64>,
    /// Whether to propose gains that meet those.
    pub tune: bool,
}

#[derive(Clone, Debug, Default)]
pub struct FitTerms {
    /// Keys of the scenario, with `*` for any text, each with where it is written.
    pub keys: Vec<(String, Location)>,
    /// In rad/s. What is faster in the data is taken for noise.
    pub bandwidth: Option<f64>,
}

#[derive(Clone, Debug, Default)]
pub struct ReachTerms {
    pub robot: Option<usize>,
    /// With none, all that move the tool.
    pub joints: Vec<usize>,
    pub orientation: Option<ToolGoal>,
    pub targets: Vec<(String, ToolGoal)>,
    pub cells: Option<usize>,
    /// The ranges of x, y, z and yaw.
    pub base: [Option<[f64; 2]>; 4],
}
