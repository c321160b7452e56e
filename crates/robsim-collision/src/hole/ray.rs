//! Rays against a block with a hole.

use parry3d_f64::math::Vector;

use super::Bore;
use crate::frame::outwards;

impl Bore {
    fn radius_at(&self, z: f64) -> f64 {
        match self.bottom {
            Some(bottom) if z < bottom => 0.0,
            _ => self.radius + (z - self.block.half.z + self.chamfer).max(0.0),
        }
    }

    pub fn ray(&self, origin: Vector, direction: Vector, range: f64) -> Option<(f64, Vector)> {
        let (entry, normal) = self.block.ray(origin, direction, range)?;
        let start = origin + direction * entry;
        if start.truncate().length() >= self.radius_at(start.z) {
            return Some((entry, normal));
        }
        let (top, throat) = (self.block.half.z, self.block.half.z - self.chamfer);
        let at = |distance: f64| start + direction * distance;
        // Where the ray leaves the cone whose radius is the hole's at the throat and grows by `slope`.
        let leaves = |slope: f64, heights: [f64; 2]| {
            let (radius, growth) = (self.radius + slope * (start.z - throat), slope * direction.z);
            let (flat, from) = (direction.truncate(), start.truncate());
            let (a, b) = (flat.length_squared() - growth * growth, from.dot(flat) - radius * growth);
            let c = from.length_squared() - radius * radius;
            let root = (b * b - a * c).sqrt();
            let distance = if b > 0.0 { -c / (b + root) } else { (root - b) / a };
            let normal = (Vector::Z * slope - outwards(at(distance))).normalize();
            (heights[0]..=heights[1]).contains(&at(distance).z).then_some((distance, normal))
        };
        let bottom = self.bottom.filter(|_| direction.z < 0.0).map(|z| ((z - start.z) / direction.z, Vector::Z));
        let hits = [leaves(0.0, [self.bottom.unwrap_or(-top), throat]), leaves(1.0, [throat, top]), bottom];
        let (distance, normal) =
            hits.into_iter().flatten().filter(|own| own.0 >= 0.0).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (entry + distance <= range).then_some((entry + distance, normal))
    }
}
