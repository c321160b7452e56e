//! A cross-roller bearing's static safety and life.

use std::f64::consts::TAU;

use robsim_base::Vec3;
use robsim_base::units::Kind;
use robsim_dynamics::Wrench;
use robsim_model::Bearing;
use robsim_scenario::manifest::{Sizing, Travel};

use super::verdict::known;
use super::{Demand, Verdicts};
use crate::assess::bearing_loads;
use crate::summary::{Criterion, Peak, Verdict};

/// Of rollers.
const EXPONENT: f64 = 10.0 / 3.0;

pub(crate) struct BearingDuty<'a> {
    bearing: &'a Bearing,
    axis: Vec3,
    moment: Peak,
    /// The static equivalent load.
    load: Peak,
    time: f64,
    travel: f64,
    /// The dynamic equivalent load to the exponent, summed over the travel.
    wear: f64,
}

impl<'a> BearingDuty<'a> {
    pub fn new(bearing: &'a Bearing, axis: [f64; 3]) -> Self {
        Self {
            bearing,
            axis: axis.into(),
            moment: Peak::default(),
            load: Peak::default(),
            time: 0.0,
            travel: 0.0,
            wear: 0.0,
        }
    }

    #[inline(always)]
    pub fn observe(&mut self, demand: &Demand) {
        let (Wrench { force, torque }, offset) = (demand.reaction, self.axis * self.bearing.offset.unwrap_or(0.0));
        let [_, radial, axial, moment] =
            bearing_loads(Wrench { force, torque: torque - offset.cross(force) }, self.axis, Travel::Revolute);
        self.bear(demand, [radial, axial, moment]);
    }

    #[inline(always)]
    pub fn bear(&mut self, demand: &Demand, [radial, axial, moment]: [f64; 3]) {
        self.moment.observe(demand.time, moment);
        let Some(diameter) = self.bearing.pitch_diameter else { return };
        let (across, travel) = (radial + 2.0 * moment / diameter, demand.weight * demand.speed.abs());
        self.load.observe(demand.time, across + 0.44 * axial);
        let load = if axial <= 1.5 * across { across + 0.45 * axial } else { 0.67 * (across + axial) };
        (self.time, self.travel, self.wear) =
            (self.time + demand.weight, self.travel + travel, self.wear + travel * load.powf(EXPONENT));
    }

    pub fn verdicts(&self, sizing: &Sizing) -> Verdicts {
        let (bearing, has_size) = (self.bearing, known(self.bearing.pitch_diameter, "bearing.pitch_diameter"));
        let safety = known(bearing.static_rating, "bearing.static_rating")
            .and_then(|rating| has_size.map(|_| rating / self.load.peak));
        let life = known(bearing.dynamic_rating, "bearing.dynamic_rating").and_then(|rating| {
            has_size.map(|_| 1e6 * TAU * (rating / sizing.load_factor).powf(EXPONENT) * self.time / self.wear)
        });
        vec![
            (
                Criterion::BearingSafety,
                Verdict::at_least(Kind::Number, safety, sizing.static_safety).at(self.load.time),
            ),
            (
                Criterion::BearingMoment,
                Verdict::peak(Kind::Torque, self.moment, known(bearing.max_moment, "bearing.max_moment")),
            ),
            (Criterion::BearingLife, Verdict::of_life(life, self.travel, sizing.life)),
        ]
    }
}
