//! Distances and rays among bodies whose poses are known.

use std::ops::Range;

use robsim_base::{Diagnostic, Pose, Vec3};
use robsim_collision::{Collider, Hit, Ruler};

use crate::World;

impl World {
    pub(crate) fn collider_range(&self, bodies: &Range<usize>) -> Range<usize> {
        let first = |body: usize| self.touching.colliders.partition_point(|own| own.body < body);
        first(bodies.start)..first(bodies.end)
    }

    pub(crate) fn colliders_of(&self, bodies: &Range<usize>) -> &[Collider] {
        &self.touching.colliders[self.collider_range(bodies)]
    }

    /// [`World::find_bodies`], of which one at least has a shape.
    pub(crate) fn find_solids(&self, name: &str) -> Result<Range<usize>, Diagnostic> {
        let fault = || Diagnostic::error(format!("`{name}` has no shape that collides"));
        Some(self.find_bodies(name)?).filter(|own| !self.colliders_of(own).is_empty()).ok_or_else(fault)
    }

    /// Negative where they overlap.
    pub(crate) fn distance(&self, both: &[Range<usize>; 2], pose: impl Fn(usize) -> Pose, ruler: &mut Ruler) -> f64 {
        self.sure_gap(both, pose, f64::INFINITY, ruler)
    }

    /// A result above `enough` may be less than the distance.
    pub(crate) fn sure_gap(
        &self,
        [first, second]: &[Range<usize>; 2],
        pose: impl Fn(usize) -> Pose,
        enough: f64,
        ruler: &mut Ruler,
    ) -> f64 {
        let mut least = robsim_base::limits::MAGNITUDE;
        for a in self.colliders_of(first) {
            for b in self.colliders_of(second).iter().filter(|b| b.body != a.body) {
                let poses = [a, b].map(|own| pose(own.body) * own.x_body_solid);
                least = ruler.sure_gap([(&a.solid, &poses[0]), (&b.solid, &poses[1])], least, enough);
            }
        }
        least
    }

    /// The first body that a ray meets. `direction` has unit length.
    pub(crate) fn ray(&self, origin: Vec3, direction: Vec3, pose: impl Fn(usize) -> Pose) -> Option<(usize, Hit)> {
        self.touching.colliders.iter().fold(None, |nearest: Option<(usize, Hit)>, own| {
            let range = nearest.map_or(robsim_base::limits::MAGNITUDE, |own| own.1.distance);
            own.solid
                .ray(&(pose(own.body) * own.x_body_solid), origin, direction, range)
                .map(|hit| (own.body, hit))
                .or(nearest)
        })
    }
}
