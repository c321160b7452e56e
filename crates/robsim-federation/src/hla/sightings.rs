//! The federation's vehicles and obstacles: what queries find of them, and what a viewer is given.

use std::f64::consts::{PI, TAU};

use robsim_base::limits;
use robsim_hla::{Federate, Object};
use robsim_mobility::{Spot, wrapped};
use robsim_scenario::links::{FederationTerms, Query};

use super::numbers;
use crate::Write;

pub(super) struct Thing<'a> {
    name: &'a str,
    is_vehicle: bool,
    /// Position, then roll, pitch and yaw, and then three radii.
    figures: [f64; 9],
}

impl Thing<'_> {
    fn place(&self) -> Spot {
        Spot::from_slice(&self.figures)
    }

    fn radius(&self) -> f64 {
        self.figures[6].max(self.figures[7])
    }
}

/// Those whose place is known, in the order of their names.
pub(super) fn things(federate: &Federate) -> Vec<Thing<'_>> {
    let fom = &federate.terms().fom;
    let classes = ["UGV", "Obstacle"].map(|own| fom.class(own));
    let figures = |object: &Object| {
        let is_vehicle =
            fom.lineage(object.class).find_map(|own| classes.iter().position(|class| *class == Some(own)))? == 0;
        let get = |name: &str| {
            let attribute = fom.attribute(object.class, name)?;
            let all = numbers(federate, attribute, object.values.get(&attribute)?)?;
            all.iter()
                .all(|own| own.abs() <= limits::MAGNITUDE)
                .then(|| all.into_iter().cycle().take(3).collect::<Vec<f64>>())
        };
        let [attitude, radii] = ["Orientation", "BoundingRadius"].map(|own| get(own).unwrap_or(vec![0.0; 3]));
        Some((
            is_vehicle,
            [get(if is_vehicle { "Position" } else { "Location" })?, attitude, radii].concat().try_into().ok()?,
        ))
    };
    let all = federate.objects().iter().filter_map(|(name, own)| Some((name, figures(own)?)));
    all.map(|(name, (is_vehicle, figures))| Thing { name, is_vehicle, figures }).collect()
}

pub(super) fn answer(Query { from, bearings, within, signals }: &Query, things: &[Thing]) -> [Write; 5] {
    let own = things.iter().find(|own| own.name == from && own.is_vehicle);
    let others =
        own.into_iter().flat_map(|own| things.iter().filter(|other| other.name != from).map(move |other| (own, other)));
    let seen = others.map(|(own, other)| {
        let offset = other.place() - own.place();
        [
            offset.norm(),
            wrapped(offset.bearing() - own.figures[5]),
            other.radius(),
            offset.norm() - other.radius() - own.radius(),
        ]
    });
    let reaches_in = |&[distance, bearing, radius, _]: &[f64; 4]| {
        let half = if radius < distance { (radius / distance).asin() } else { PI };
        (bearing + half - bearings[0]).rem_euclid(TAU) <= bearings[1] - bearings[0] + 2.0 * half
    };
    let mut seen: Vec<[f64; 4]> = seen.filter(|own| own[0] - own[2] <= *within && reaches_in(own)).collect();
    // A large thing with a far centre may be the nearest.
    seen.sort_by(|a, b| a[3].total_cmp(&b[3]));
    let count = signals.distances.width;
    let column =
        |index: usize, empty: f64| (0..count).map(|own| seen.get(own).map_or(empty, |own| own[index])).collect();
    [
        (signals.count, vec![seen.len().min(count) as f64]),
        (signals.distances, column(0, *within)),
        (signals.bearings, column(1, 0.0)),
        (signals.radii, column(2, 0.0)),
        (signals.gap, vec![seen.first().map_or(*within, |own| own[3])]),
    ]
}

/// Those that are not this federate's own. It says whether some have had no room.
pub(super) fn show(terms: &FederationTerms, things: &[Thing], writes: &mut Vec<Write>) -> bool {
    let is_drawn = |thing: &Thing| terms.objects.iter().any(|own| own.is_drawn && own.name == thing.name);
    let mut is_crowded = false;
    for (slots, is_vehicle) in terms.shown.iter().zip([true, false]) {
        let mut all = things.iter().filter(|own| own.is_vehicle == is_vehicle && !is_drawn(own));
        writes.extend(slots.iter().map(|&own| (own, all.next().map_or([0.0; 9], |own| own.figures).into())));
        is_crowded |= !slots.is_empty() && all.next().is_some();
    }
    is_crowded
}
