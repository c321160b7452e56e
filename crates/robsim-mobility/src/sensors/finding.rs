//! Sensors that list what they find: tags, and the parts of victims.

use robsim_base::{Rng, Vec3};

use super::Moment;
use crate::Spot;
use crate::arena::PARTS;

/// In one sample. The nearest come first.
pub const MOST_FOUND: usize = 16;

/// What such a sensor's `values` list: the number of each thing, and its place in the sensor's frame.
pub fn finds(values: &[f64]) -> impl Iterator<Item = (f64, Vec3)> {
    let (numbers, places) = values[1..].split_at(MOST_FOUND);
    numbers.iter().copied().zip(places.chunks_exact(3).map(Vec3::from_slice)).take(values[0] as usize)
}

impl Moment<'_> {
    fn list(&self, mut found: Vec<(f64, Vec3)>, rng: &mut Rng, values: &mut [f64]) {
        found.sort_by(|a, b| a.1.norm().total_cmp(&b.1.norm()));
        values.fill(0.0);
        for (index, (number, place)) in found.into_iter().take(MOST_FOUND).enumerate() {
            let error = Vec3::from([0, 1, 2].map(|axis| self.drift[axis] + self.flaws.noise[0] * rng.normal()));
            (values[0], values[1 + index]) = ((index + 1) as f64, number);
            (place + error).write_to(&mut values[1 + MOST_FOUND + 3 * index..]);
        }
    }

    /// Radio goes through walls. A false read is of a real tag that is out of range.
    pub(super) fn read_tags(&self, range: f64, rng: &mut Rng, values: &mut [f64]) {
        let (inverse, tags) = (self.pose.inverse(), &self.field.tags);
        let near = tags.iter().map(|own| (own.id as f64, inverse * own.position)).filter(|own| own.1.norm() <= range);
        let mut found: Vec<_> = near.filter(|_| !rng.chance(self.flaws.dropouts)).collect();
        if !tags.is_empty() && rng.chance(self.flaws.false_detections) {
            found.push((tags[rng.index(tags.len())].id as f64, rng.vector(0.5 * range)));
        }
        self.list(found, rng, values);
    }

    pub(super) fn find_victims(&self, range: f64, angles: [f64; 2], rng: &mut Rng, values: &mut [f64]) {
        /// With less of the light than this, the chance of seeing a part falls in proportion.
        const AMPLE: f64 = 0.25;
        let (inverse, lighting, origin) = (self.pose.inverse(), self.field.lighting, self.pose.position);
        let (has_lamp, mut found) = (self.row[self.unit.signals.light.start] > 0.0, Vec::new());
        let near = self.field.victims.iter().filter(|own| (own.position - origin).norm() < range + 1.0);
        for part in near.flat_map(|own| &own.parts) {
            let (place, distance) = (inverse * part.center, (part.center - origin).norm());
            let is_in_view = Spot::below(place).bearing().abs() <= 0.5 * angles[0]
                && (place.z / distance).asin().abs() <= 0.5 * angles[1];
            let surface = distance - part.radius;
            if is_in_view
                && distance <= range
                && self.distance(origin, (part.center - origin) * distance.recip(), surface) >= surface
            {
                let chance = (1.0 - self.flaws.dropouts) * (lighting.showing(distance, has_lamp) / AMPLE).min(1.0);
                found.extend(rng.chance(chance).then_some((part.kind as f64, place)));
            }
        }
        // Something that is really there is taken for a part.
        if rng.chance(self.flaws.false_detections) {
            let [across, upwards] = angles.map(|own| rng.between(-0.5 * own, 0.5 * own));
            let direction = (Spot::towards(across) * upwards.cos()).at_height(upwards.sin());
            found.push((
                rng.index(PARTS.len()) as f64,
                direction * self.distance(origin, self.pose.rotation * direction, range),
            ));
        }
        self.list(found, rng, values);
    }
}
