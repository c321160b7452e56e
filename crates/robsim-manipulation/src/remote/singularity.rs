//! Near a singularity the joints cannot give all that is asked, and what they give instead is off the tool's line.

use crate::laws::tool_space::{Six, ToolSpace};

/// The share of `rates`, which `space` has just found for `twist`, that may be used. It falls to none on the way into a
/// singularity, and is whole on the way out. `slope` is scratch.
pub(crate) fn allowed_share(space: &ToolSpace<f64>, twist: Six<f64>, rates: &[f64], slope: &mut [f64]) -> f64 {
    /// The shortfall at which it begins to slow, and at which it stands.
    const FADING: [f64; 2] = [0.005, 0.03];
    /// Of the logarithm of the dexterity, for each radian. Right at a singularity there is no telling in from out.
    const STEEP: f64 = 2.0;
    let share = (FADING[1] - space.shortfall(twist)) / (FADING[1] - FADING[0]);
    if share >= 1.0 {
        return 1.0;
    }
    slope.fill(0.0);
    space.add_dexterity_slope(1.0, slope);
    let all = || rates.iter().zip(&*slope).zip(&space.model.joints);
    let change: f64 = all().map(|((rate, slope), joint)| rate * slope / joint.unit.powi(2)).sum();
    let size = all().map(|((rate, _), joint)| (rate / joint.unit).powi(2)).sum::<f64>().sqrt();
    if change < -STEEP * size { share.max(0.0) } else { 1.0 }
}
