//! A block with a round hole.

use std::f64::consts::{PI, TAU};

use robsim_base::{Pose, Vec3};

use crate::{MassProperties, Mesh, Shape};

/// The hole goes down from the middle of the block's top, and through if it is as deep as the block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hole {
    pub size: Vec3,
    pub radius: f64,
    pub depth: f64,
    /// Its width, and its depth: it is at 45°.
    pub chamfer: f64,
}

impl Hole {
    /// At unit density. The chamfer is taken in thin slices.
    pub(crate) fn unit_solid(&self) -> MassProperties {
        const SLICES: usize = 64;
        let cut = |radius: f64, from: f64, length: f64| {
            let disc = Shape::Cylinder { radius, length }.solid(PI * radius * radius * length);
            let disc = disc.placed(&Pose::at(Vec3::unit(2) * (0.5 * self.size.z - from - 0.5 * length)));
            MassProperties { mass: -disc.mass, inertia: disc.inertia.scaled(-1.0), ..disc }
        };
        let (block, thin) = (Shape::Box { size: self.size }, self.chamfer / SLICES as f64);
        let slice =
            |index: usize| cut(self.radius + self.chamfer - (index as f64 + 0.5) * thin, index as f64 * thin, thin);
        let cuts = (0..SLICES).map(slice).chain([cut(self.radius, self.chamfer, self.depth - self.chamfer)]);
        cuts.fold(block.solid(block.volume()), |left, cut| left.joined(&cut))
    }

    /// For drawing, and for formats that have no such shape.
    pub fn mesh(&self) -> Mesh {
        const AROUND: u32 = 64;
        let (half, top) = (self.size * 0.5, 0.5 * self.size.z);
        let out = |place: u32| TAU * f64::from(place) / f64::from(AROUND);
        let circle = |radius: f64, z: f64| {
            (0..AROUND).map(move |at| Vec3::new(radius * out(at).cos(), radius * out(at).sin(), z))
        };
        let rim = |z: f64| {
            let on_square = move |own: Vec3| own * own.x.abs().max(own.y.abs()).recip();
            circle(1.0, 0.0).map(move |own| on_square(own).times(half) + Vec3::unit(2) * z)
        };
        let (bottom, end) = (top - self.depth, if self.depth < self.size.z { 0.0 } else { self.radius });
        let inside = [
            (self.radius + self.chamfer, top),
            (self.radius, top - self.chamfer),
            (self.radius, bottom),
            (end, bottom),
        ];
        let inside = inside.into_iter().flat_map(|(radius, z)| circle(radius, z));
        let vertices: Vec<Vec3> = circle(end, -top).chain(rim(-top)).chain(rim(top)).chain(inside).collect();
        let quad = |here: u32| {
            let next = here - here % AROUND + (here + 1) % AROUND;
            [[here, next, next + AROUND], [here, next + AROUND, here + AROUND]]
        };
        let has_area =
            |own: &[u32; 3]| (0..3).all(|at| vertices[own[at] as usize] != vertices[own[(at + 1) % 3] as usize]);
        Mesh { triangles: (0..6 * AROUND).flat_map(quad).filter(has_area).collect(), vertices, ..Mesh::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn its_mesh_is_closed_and_weighs_the_same() {
        for (depth, chamfer) in [(0.03, 0.002), (0.04, 0.002), (0.04, 0.0)] {
            let hole = Hole { size: Vec3::new(0.06, 0.05, 0.04), radius: 0.01, depth, chamfer };
            let (exact, found) = (hole.unit_solid(), hole.mesh().unit_solid(Vec3::from([1.0; 3])));
            assert!(hole.mesh().is_closed());
            assert!((found.mass / exact.mass - 1.0).abs() < 3e-4, "{found:?} against {exact:?}");
            assert!((found.center - exact.center).norm() < 1e-6, "{found:?} against {exact:?}");
            assert!((found.inertia.xx / exact.inertia.xx - 1.0).abs() < 3e-4, "{found:?} against {exact:?}");
        }
    }
}
