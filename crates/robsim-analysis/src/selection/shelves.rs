//! The parts that may be selected, lightest first. One that lacks a figure would else win by not being checked.

use robsim_base::Diagnostic;
use robsim_base::display::{count, names};
use robsim_model::{Bearing, Gear, Motor};
use robsim_scenario::Catalogue;
use robsim_scenario::catalogue::Described;
use robsim_scenario::manifest::Sizing;

pub(super) struct Shelves<'a> {
    pub motors: Vec<&'a Motor>,
    pub gears: Vec<&'a Gear>,
    pub bearings: Vec<&'a Bearing>,
    /// Of the parts that were left out.
    pub notes: Vec<String>,
}

impl<'a> Shelves<'a> {
    pub fn new(catalogue: &'a Catalogue, sizing: &Sizing) -> Result<Self, Diagnostic> {
        let mut notes = Vec::new();
        let motors = shelf(catalogue, &mut notes, |motor: &Motor| {
            let cooling =
                motor.winding_thermal_resistance.and(motor.housing_thermal_resistance).and(motor.max_temperature);
            vec![
                ("mass", motor.mass),
                ("torque_constant", motor.constant()),
                ("resistance", motor.resistance),
                ("rotor_inertia", motor.rotor_inertia),
                ("continuous_current", motor.greatest_rms_current().or(cooling)),
                ("voltage", motor.voltage.or(sizing.supply)),
            ]
        })?;
        let gears = shelf(catalogue, &mut notes, |gear: &Gear| {
            vec![("mass", gear.mass), ("efficiency", gear.efficiency), ("peak_torque", gear.peak_torque)]
        })?;
        let bearings = shelf(catalogue, &mut notes, |bearing: &Bearing| {
            let ratings = [("dynamic_rating", bearing.dynamic_rating), ("static_rating", bearing.static_rating)];
            [("mass", bearing.mass), ("pitch_diameter", bearing.pitch_diameter)].into_iter().chain(ratings).collect()
        })?;
        Ok(Self { motors, gears, bearings, notes })
    }

    pub fn pairs(&self) -> usize {
        self.motors.len() * self.gears.len()
    }
}

/// `needed` gives the figures that a part must have, its mass first.
fn shelf<'a, P: Described>(
    catalogue: &'a Catalogue,
    notes: &mut Vec<String>,
    needed: impl Fn(&P) -> Vec<(&'static str, Option<f64>)>,
) -> Result<Vec<&'a P>, Diagnostic> {
    let lacking = |part: &P| {
        needed(part).into_iter().filter(|(_, value)| value.is_none()).map(|(key, _)| key).collect::<Vec<_>>()
    };
    let (mut whole, short): (Vec<&P>, Vec<&P>) = catalogue.offered::<P>().partition(|part| lacking(part).is_empty());
    if let Some(first) = short.first() {
        let why = format!("`{}` has no {}", first.label().name, names(lacking(first)));
        if whole.is_empty() {
            return Err(Diagnostic::error(format!("no {} of the catalogue can be selected", P::NOUN)).remedy(why));
        }
        notes.push(format!(
            "{} could not be selected for lack of figures. For one, {why}.",
            count(short.len(), P::NOUN)
        ));
    }
    whole.sort_by_cached_key(|part| needed(part)[0].1.unwrap_or(0.0).to_bits());
    Ok(whole)
}
