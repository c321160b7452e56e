//! Triangle meshes.

use std::path::PathBuf;

use robsim_base::{Sym3, Vec3};

use crate::MassProperties;

/// In metres. Every index is that of a vertex.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    pub vertices: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// For a mesh of several colours: each with the number of the triangle after its last. `None` is uncoloured.
    pub colors: Vec<(usize, Option<[f64; 4]>)>,
    /// The file that it came from, if it came from one.
    pub file: Option<PathBuf>,
}

impl Mesh {
    /// The enclosed solid at unit density, stretched by `scale`: a sum of tetrahedra, each with its tip at one point.
    ///
    /// It means something only for a closed mesh. One that is inside out gives the same result.
    pub fn unit_solid(&self, scale: Vec3) -> MassProperties {
        // A tip near the mesh keeps a part that lies far from its origin from losing digits.
        let tip = self.vertices.first().map_or(Vec3::zero(), |vertex| vertex.times(scale));
        let (mut volume, mut moment, mut second) = (0.0, Vec3::zero(), Sym3::default());
        let outer = |Vec3 { x, y, z }: Vec3| Sym3 { xx: x * x, yy: y * y, zz: z * z, xy: x * y, xz: x * z, yz: y * z };
        for triangle in &self.triangles {
            let [a, b, c] = triangle.map(|index| self.vertices[index as usize].times(scale) - tip);
            let (own, sum) = (a.dot(b.cross(c)) / 6.0, a + b + c);
            volume += own;
            moment += sum * (own / 4.0);
            second = second + (outer(a) + outer(b) + outer(c) + outer(sum)).scaled(own / 20.0);
        }
        if volume == 0.0 {
            return MassProperties { center: tip, ..MassProperties::default() };
        }
        let center = moment * (1.0 / volume);
        let spread = (second + outer(center).scaled(-volume)).scaled(volume.signum());
        let inertia = Sym3::diagonal(Vec3::new(1.0, 1.0, 1.0) * spread.trace()) + spread.scaled(-1.0);
        MassProperties { mass: volume.abs(), center: center + tip, inertia }
    }
}
