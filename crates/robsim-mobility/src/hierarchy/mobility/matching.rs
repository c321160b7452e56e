//! Localisation: the shift and turn that lay a scan's points best on the map's faces, by Gauss-Newton from point to line.

use robsim_base::{Mat3, Vec3};

use super::cloud::Cloud;
use super::map::Map;
use crate::{Spot, Stance, wrapped};

/// The direction in which these normals say least.
fn least_faced(normals: impl Iterator<Item = Spot>) -> Spot {
    let doubled = normals.fold(Spot::default(), |sum, own| sum + own.turned(own));
    Spot::towards(0.5 * doubled.y.atan2(doubled.x)).left()
}

/// What is laid over `pose`, by which the scan was placed. `anchor` is kept at the last pose whose scan has fitted well.
pub(super) fn adjustment(map: &Map, cloud: &Cloud, pose: Stance, anchor: &mut Stance) -> Stance {
    const WELL: f64 = 0.7;
    let (mut found, mut share) = fit(map, cloud, Vec3::zero());
    if share < WELL {
        // Its wheels may have turned while something held it.
        let other = fit(map, cloud, (anchor.at - pose.at).at_height(wrapped(anchor.heading - pose.heading)));
        (found, share) = if other.1 > share + 0.2 { other } else { (found, share) };
    }
    let own = Stance {
        at: cloud.center + Spot::below(found) - cloud.center.turned(Spot::towards(found.z)),
        heading: found.z,
    };
    *anchor = if share >= WELL { own.then(pose) } else { *anchor };
    own
}

/// The shift, and the turn about the vehicle, that fit best near `guess`, and the share of the points that then lie on faces.
fn fit(map: &Map, cloud: &Cloud, guess: Vec3) -> (Vec3, f64) {
    /// For each round: how far a face is looked for, and the miss at which a point counts half. Wheels that slip need the first.
    const ROUNDS: [[f64; 2]; 5] = [[0.25, 0.1], [0.15, 0.04], [0.1, 0.02], [0.1, 0.015], [0.1, 0.015]];
    /// What the wheels' word is worth, in points: along a bare corridor they decide.
    const TRUST: f64 = 0.3;
    /// Of the points of one scan.
    const MOST: usize = 200;
    let faced = || cloud.points.iter().filter_map(|own| Some((own.at - cloud.center, own.normal?)));
    let (stride, mut found) = (faced().count().div_ceil(MOST).max(1), guess);
    let mut fitting = 0;
    let (along, mut skipped) = (least_faced(faced().map(|own| own.1)), 0);
    for (round, [reach, scale]) in ROUNDS.into_iter().enumerate() {
        if round < skipped {
            continue;
        }
        let (mut sums, mut slope) =
            ([[TRUST, 0.0, 0.0], [0.0, TRUST, 0.0], [0.0, 0.0, TRUST]], ((guess - found) * TRUST).to_array());
        let turn = Spot::towards(found.z);
        fitting = 0;
        for (arm, normal) in
            faced().step_by(stride * if round == 0 { 2 } else { 1 }).map(|own| (own.0.turned(turn), own.1.turned(turn)))
        {
            let at = cloud.center + Spot::below(found) + arm;
            let Some((face, normal)) = map.nearest_face(at, normal, reach) else { continue };
            // The noise in the normals of a corridor's walls must not pass for knowledge of how far along it one is.
            let push = if normal.dot(along).abs() < 0.5 { normal - along * normal.dot(along) } else { normal };
            let (miss, rates) = ((face - at).dot(normal), [push.x, push.y, arm.cross(push)]);
            fitting += stride * usize::from(miss.abs() < 0.04);
            let weight = (1.0 + (miss / scale).powi(2)).recip();
            for (index, rate) in rates.into_iter().enumerate() {
                slope[index] += weight * rate * miss;
                sums[index].iter_mut().zip(rates).for_each(|(sum, other)| *sum += weight * rate * other);
            }
        }
        let [x, y, z] = sums.map(Vec3::from);
        let step =
            Mat3::from_columns(y.cross(z), z.cross(x), x.cross(y)) * Vec3::from(slope) * x.dot(y.cross(z)).recip();
        found += step;
        // A fit that hardly moves needs no wide search, and at last no further round.
        skipped = if step.norm() < 3e-4 && round >= 2 {
            ROUNDS.len()
        } else if step.norm() < 0.01 {
            2
        } else {
            0
        };
    }
    (found, fitting as f64 / faced().count().max(20) as f64)
}
