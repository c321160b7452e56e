//! A gear's peaks, means and life.

use robsim_base::units::Kind;
use robsim_model::Gear;

use super::verdict::known;
use super::{Demand, Terms, Verdicts};
use crate::summary::{Criterion, Peak, Verdict};

/// At the output, so that it serves for any gear.
#[derive(Clone, Copy, Default)]
pub(crate) struct GearDuty {
    torque: Peak,
    speed: Peak,
    /// Time and travel, and the cube of the torque summed over each.
    spans: [f64; 2],
    cubes: [f64; 2],
}

impl GearDuty {
    #[inline(always)]
    pub fn observe(&mut self, demand: &Demand) {
        self.torque.observe(demand.time, demand.gear_torque);
        self.speed.observe(demand.time, demand.speed);
        for (index, weight) in [demand.weight, demand.weight * demand.speed.abs()].into_iter().enumerate() {
            self.spans[index] += weight;
            self.cubes[index] += weight * demand.gear_torque.abs().powi(3);
        }
    }

    pub fn verdicts(&self, gear: &Gear, terms: Terms) -> Verdicts {
        let ([time, travel], ratio, effort) =
            (self.spans, gear.ratio.unwrap_or(1.0).abs(), terms.travel.units().effort);
        // By turns, as makers have it. That would give a joint that only holds its load a mean of nothing.
        let by = usize::from(travel > 1e-6);
        let mean_torque = if time > 0.0 { (self.cubes[by] / self.spans[by]).cbrt() } else { self.torque.peak };
        let mean_speed = if time > 0.0 { ratio * travel / time } else { 0.0 };
        let life = (|| {
            let strain = known(gear.rated_torque, "gear.rated_torque")? / mean_torque;
            let turns = known(gear.rated_life, "gear.rated_life")? * known(gear.rated_speed, "gear.rated_speed")?;
            Ok(turns * strain.powf(gear.life_exponent.unwrap_or(3.0)) / mean_speed)
        })();
        let speed = Peak { peak: ratio * self.speed.peak, ..self.speed };
        vec![
            (Criterion::GearPeak, Verdict::peak(effort, self.torque, known(gear.peak_torque, "gear.peak_torque"))),
            (
                Criterion::GearMomentary,
                Verdict::peak(effort, self.torque, known(gear.momentary_torque, "gear.momentary_torque")),
            ),
            (
                Criterion::GearMean,
                Verdict::at_most(effort, Ok(mean_torque), known(gear.mean_torque, "gear.mean_torque")),
            ),
            (Criterion::GearSpeed, Verdict::peak(Kind::ShaftSpeed, speed, known(gear.max_speed, "gear.max_speed"))),
            (
                Criterion::GearMeanSpeed,
                Verdict::at_most(Kind::ShaftSpeed, Ok(mean_speed), known(gear.mean_speed, "gear.mean_speed")),
            ),
            (Criterion::GearLife, Verdict::of_life(life, travel, terms.sizing.life)),
        ]
    }
}
