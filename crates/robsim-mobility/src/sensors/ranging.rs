//! Range scanners, sonar, infrared and touch.

use robsim_base::{Rng, Vec3};

use super::{Element, Moment};
use crate::Fan;

impl Moment<'_> {
    /// What a true `distance` reads as. No return reads as the greatest range, and nothing beyond `sight` returns.
    #[inline]
    fn reading(&self, distance: f64, [least, most]: [f64; 2], sight: f64, rng: &mut Rng) -> f64 {
        if rng.chance(self.flaws.false_detections) {
            rng.between(least, distance.max(least))
        } else if distance >= most.min(sight) || rng.chance(self.flaws.dropouts) {
            most
        } else {
            (distance + self.drift[0] + self.flaws.noise[0] * rng.nearly_normal()).clamp(least, most)
        }
    }

    pub(super) fn scan(&self, fan: &Fan, range: [f64; 2], rng: &mut Rng, values: &mut [f64]) {
        values.fill(range[1]);
        self.field.cast((self.row, self.unit.signals.pose[0]), &self.pose, fan, values);
        values.iter_mut().for_each(|own| *own = self.reading(*own, range, self.field.lighting.visibility, rng));
    }

    /// With a `cone` it is sound, which fog does not stop.
    pub(super) fn sound(
        &self,
        elements: &[Element],
        cone: Option<&Fan>,
        range: [f64; 2],
        rng: &mut Rng,
        values: &mut [f64],
    ) {
        for ((_, own), value) in elements.iter().zip(values) {
            let pose = self.pose * *own;
            let (distance, sight) = match cone {
                None => {
                    (self.distance(pose.position, pose.rotation.column(0), range[1]), self.field.lighting.visibility)
                }
                Some(fan) => {
                    let distances = &mut [range[1]; 16][..fan.directions.len()];
                    self.field.cast((self.row, self.unit.signals.pose[0]), &pose, fan, distances);
                    (distances.iter().fold(range[1], |least, own| least.min(*own)), f64::INFINITY)
                }
            };
            *value = self.reading(distance, range, sight, rng);
        }
    }

    pub(super) fn feel(&self, elements: &[Element], diameter: f64, rng: &mut Rng, values: &mut [f64]) {
        /// A pad is pressed by what is within the first in front of it, or has pushed it in by up to the second.
        const TRAVEL: [f64; 2] = [0.008, 0.05];
        for ((_, own), value) in elements.iter().zip(values) {
            let (pose, reach) = (self.pose * *own, TRAVEL[0] + TRAVEL[1]);
            let is_pressed =
                [[0.0, 0.0], [0.5, 0.0], [-0.5, 0.0], [0.0, 0.5], [0.0, -0.5]].into_iter().any(|[y, z]| {
                    self.distance(
                        pose * Vec3::new(-TRAVEL[1], y * diameter, z * diameter),
                        pose.rotation.column(0),
                        reach,
                    ) < reach
                });
            *value =
                ((is_pressed && !rng.chance(self.flaws.dropouts)) || rng.chance(self.flaws.false_detections)).into();
        }
    }
}
