//! Triangle meshes.

use std::collections::HashMap;
use std::path::PathBuf;

use robsim_base::{Sets, Sym3, Vec3};

use crate::{Bounds, MassProperties};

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

/// `triangles`, sorted into those that hang together by their `vertices`.
pub fn separate_bodies(vertices: usize, triangles: &[[u32; 3]]) -> Vec<Vec<[u32; 3]>> {
    let mut sets = Sets::new(vertices);
    triangles.iter().for_each(|own| own[1..].iter().for_each(|&other| sets.join(own[0] as usize, other as usize)));
    let mut sorted: Vec<_> = triangles.iter().map(|own| (sets.leader(own[0] as usize), *own)).collect();
    sorted.sort_unstable();
    sorted.chunk_by(|a, b| a.0 == b.0).map(|body| body.iter().map(|own| own.1).collect()).collect()
}

impl Mesh {
    /// Whether it encloses a volume: with equal vertices welded, each edge is run as often one way as the other.
    ///
    /// So a mesh with a gap is not closed, and neither is one with some triangles inside out.
    pub fn is_closed(&self) -> bool {
        let (mut rising, mut falling) = (Vec::new(), Vec::new());
        for [a, b, c] in self.welded_triangles() {
            for (from, to) in [(a, b), (b, c), (c, a)].into_iter().filter(|(from, to)| from != to) {
                if from < to { rising.push((from, to)) } else { falling.push((to, from)) }
            }
        }
        rising.sort_unstable();
        falling.sort_unstable();
        !rising.is_empty() && rising == falling
    }

    /// Each corner is the first vertex that equals it.
    pub fn welded_triangles(&self) -> Vec<[u32; 3]> {
        let mut firsts = HashMap::new();
        let first = |(index, vertex): (u32, &Vec3)| *firsts.entry(vertex.key()).or_insert(index);
        let welded: Vec<u32> = (0..).zip(&self.vertices).map(first).collect();
        self.triangles.iter().map(|own| own.map(|index| welded[index as usize])).collect()
    }

    /// Whether a separate body faces the other way from the rest, as a cavity does, but lies inside none of them.
    pub fn has_stray_cavity(&self) -> bool {
        /// Each cavity is tried against each body.
        const MOST_BODIES: usize = 5000;
        let measure = |body: &Vec<[u32; 3]>| {
            let (tip, corner) = (self.vertices[body[0][0] as usize], |at: u32| self.vertices[at as usize]);
            let tetrahedra = body.iter().map(|own| own.map(|at| corner(at) - tip)).map(|[a, b, c]| a.dot(b.cross(c)));
            (
                tetrahedra.sum::<f64>(),
                Bounds::of_points(body.iter().flat_map(|own| own.map(corner))).unwrap_or_default(),
            )
        };
        let bodies: Vec<_> =
            separate_bodies(self.vertices.len(), &self.welded_triangles()).iter().map(measure).collect();
        let largest = bodies.iter().map(|body| body.0).max_by(|a: &f64, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0);
        let (solids, cavities): (Vec<_>, Vec<_>) = bodies.into_iter().partition(|body| body.0 * largest >= 0.0);
        let holds =
            |outer: &Bounds, inner: &Bounds| outer.distance_to(inner.lower) + outer.distance_to(inner.upper) == 0.0;
        solids.len() <= MOST_BODIES
            && cavities.iter().any(|inner| !solids.iter().any(|outer| holds(&outer.1, &inner.1)))
    }

    /// The enclosed solid at unit density, stretched by `scale`: a sum of tetrahedra, each with its tip at one point.
    ///
    /// It means something only for a closed mesh. One that is inside out gives the same result.
    pub fn unit_solid(&self, scale: Vec3) -> MassProperties {
        // A tip near the mesh keeps a part that lies far from its origin from losing digits.
        let tip = self.vertices.first().map_or(Vec3::zero(), |vertex| vertex.times(scale));
        let (mut volume, mut moment, mut second) = (0.0, Vec3::zero(), Sym3::default());
        let outer = Sym3::outer;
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
        let inertia = spread.to_inertia();
        MassProperties { mass: volume.abs(), center: center + tip, inertia }
    }
}

#[cfg(test)]
mod tests {
    use robsim_base::{Pose, Rng};

    use super::*;
    use crate::Shape;

    /// A regular prism about z, whose triangles share no vertices.
    fn prism(sides: u32, radius: f64, length: f64) -> Mesh {
        let rim = |side: u32, z: f64| {
            let angle = std::f64::consts::TAU * (f64::from(side % sides) + 0.5) / f64::from(sides);
            Vec3::new(radius * angle.cos(), radius * angle.sin(), z)
        };
        let (low, high) = (-length / 2.0, length / 2.0);
        let wedge = |side| {
            let [a, b, c, d] = [rim(side, low), rim(side + 1, low), rim(side + 1, high), rim(side, high)];
            [a, b, c, a, c, d, Vec3::unit(2) * low, b, a, Vec3::unit(2) * high, d, c]
        };
        let triangles = (0..4 * sides).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
        Mesh { vertices: (0..sides).flat_map(wedge).collect(), triangles, ..Mesh::default() }
    }

    fn assert_same(found: MassProperties, exact: MassProperties) {
        let error = (found.inertia + exact.inertia.scaled(-1.0)).to_matrix();
        assert!((found.mass / exact.mass - 1.0).abs() < 1e-10, "{found:?} against {exact:?}");
        assert!((found.center - exact.center).norm() < 1e-10, "{found:?} against {exact:?}");
        assert!((0..3).all(|row| error.row(row).norm() < 1e-10 * exact.inertia.trace()), "{found:?} against {exact:?}");
    }

    #[test]
    fn turned_rods_and_discs_match_their_closed_form() {
        let mut rng = Rng::new(1, "prisms");
        for _ in 0..500 {
            let sides = 3 + rng.index(40) as u32;
            let [radius, length] = [(); 2].map(|()| 10f64.powf(rng.between(-2.5, 0.0)));
            let angle = std::f64::consts::TAU / f64::from(sides);
            let mass = 0.5 * f64::from(sides) * radius * radius * angle.sin() * length;
            let along = mass * radius * radius * (2.0 + angle.cos()) / 6.0;
            let across = along / 2.0 + mass * length * length / 12.0;
            let inertia = Sym3::diagonal(Vec3::new(across, across, along));
            let (pose, mut mesh) = (Pose::from_rpy(rng.vector(10.0), rng.vector(3.0)), prism(sides, radius, length));
            mesh.vertices.iter_mut().for_each(|vertex| *vertex = pose * *vertex);
            let exact = MassProperties { mass, center: Vec3::zero(), inertia }.placed(&pose);
            assert_same(mesh.unit_solid(Vec3::from([1.0; 3])), exact);
        }
    }

    #[test]
    fn a_stretched_and_mirrored_cube_is_a_box() {
        let exact = Shape::Box { size: Vec3::new(0.2, 0.3, 0.5) }.solid(0.03);
        assert_same(prism(4, 0.5f64.sqrt(), 1.0).unit_solid(Vec3::new(0.2, -0.3, 0.5)), exact);
    }

    #[test]
    fn a_reversed_body_is_a_cavity_only_inside_another() {
        for (shift, is_stray) in [(0.0, false), (3.0, true)] {
            let (mut mesh, small) = (prism(5, 1.0, 1.0), prism(5, 0.3, 0.3));
            let first = mesh.vertices.len() as u32;
            mesh.vertices.extend(small.vertices.iter().map(|&vertex| vertex + Vec3::unit(0) * shift));
            mesh.triangles.extend(small.triangles.iter().map(|&[a, b, c]| [a, c, b].map(|at| first + at)));
            assert_eq!(mesh.has_stray_cavity(), is_stray);
        }
    }

    #[test]
    fn a_gap_or_a_reversed_triangle_opens_a_mesh() {
        let mut mesh = prism(5, 1.0, 1.0);
        assert!(mesh.is_closed());
        mesh.triangles[0].reverse();
        assert!(!mesh.is_closed());
        mesh.triangles.remove(0);
        assert!(!mesh.is_closed() && !Mesh::default().is_closed());
    }
}
