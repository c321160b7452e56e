//! Meshes made small enough for a page: vertices on a grid, and a coarser grid where there are too many triangles.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use robsim_base::Vec3;
use robsim_model::{Bounds, Geometry, Mesh, Shape};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Surface {
    /// A vertex lies at `origin` plus `grain` times its three numbers.
    pub origin: [f64; 3],
    pub grain: f64,
    /// In base 64: little-endian `u16`, and `u32`.
    pub vertices: String,
    pub triangles: String,
    /// As [`Mesh::colors`].
    pub colors: Vec<(usize, Option<[f64; 4]>)>,
}

/// The meshes of one scene.
pub(super) struct Surfaces {
    ids: HashMap<*const Mesh, usize>,
    /// Of each mesh's triangles, the part that there is room for.
    share: f64,
    /// Kept, so that no other mesh gets their addresses.
    made: Vec<Arc<Mesh>>,
}

impl Surfaces {
    pub fn new<'a>(shown: impl Iterator<Item = &'a Geometry>) -> Self {
        /// In a whole scene: about 6 MB of a page.
        const TRIANGLES: f64 = 300_000.0;
        let mut seen = HashSet::new();
        let count = |geometry: &Geometry| match &geometry.shape {
            Shape::Mesh { mesh, .. } if seen.insert(Arc::as_ptr(mesh)) => mesh.triangles.len(),
            _ => 0,
        };
        Self { ids: HashMap::new(), made: Vec::new(), share: TRIANGLES / shown.map(count).sum::<usize>().max(1) as f64 }
    }

    pub fn add_own(&mut self, mesh: Mesh) -> (usize, Option<Surface>) {
        let mesh = Arc::new(mesh);
        self.made.push(mesh.clone());
        self.add(&mesh)
    }

    /// The mesh's number, and its surface if it is new.
    pub fn add(&mut self, mesh: &Arc<Mesh>) -> (usize, Option<Surface>) {
        /// A mesh with fewer is not worth coarsening.
        const FEW: f64 = 2000.0;
        let next = self.ids.len();
        let id = *self.ids.entry(Arc::as_ptr(mesh)).or_insert(next);
        let room = (self.share * mesh.triangles.len() as f64).max(FEW) as usize;
        let mut attempts = [65_535, 400, 250, 160, 100, 60, 35, 20].into_iter().map(|cells| on_grid(mesh, cells));
        (id, (id == next).then(|| attempts.find(|(_, count)| *count <= room).unwrap_or_else(|| on_grid(mesh, 10)).0))
    }
}

/// Vertices in one cell become their mean, and triangles that collapse are dropped. It also gives how many are left.
fn on_grid(mesh: &Mesh, cells: u16) -> (Surface, usize) {
    let Bounds { lower, upper } = Bounds::of_points(mesh.vertices.iter().copied()).unwrap_or_default();
    let size = (upper - lower).to_array().into_iter().fold(1e-30, f64::max);
    let on = |point: Vec3, steps: u16| {
        ((point - lower) * (f64::from(steps) / size)).to_array().map(|part| part.round() as u16)
    };
    let (mut by_cell, mut sums) = (HashMap::new(), Vec::<(Vec3, f64)>::new());
    let merge = |&vertex: &Vec3| {
        let index = *by_cell.entry(on(vertex, cells)).or_insert(sums.len());
        sums.resize(sums.len().max(index + 1), (Vec3::zero(), 0.0));
        sums[index] = (sums[index].0 + vertex, sums[index].1 + 1.0);
        index as u32
    };
    let merged: Vec<u32> = mesh.vertices.iter().map(merge).collect();
    let (mut triangles, mut colors, mut start) = (Vec::new(), Vec::new(), 0);
    for &(end, color) in mesh.colors.iter().chain([&(mesh.triangles.len(), None)]) {
        let own = mesh
            .triangles
            .get(start..end)
            .unwrap_or_default()
            .iter()
            .map(|corners| corners.map(|corner| merged[corner as usize]));
        triangles.extend(own.filter(|[a, b, c]| a != b && b != c && a != c));
        colors.extend((end > start).then_some((triangles.len(), color)));
        start = end;
    }
    let vertices = sums.iter().flat_map(|&(sum, count)| on(sum * (1.0 / count), u16::MAX)).flat_map(u16::to_le_bytes);
    let surface = Surface {
        origin: lower.to_array(),
        grain: size / f64::from(u16::MAX),
        vertices: BASE64_STANDARD.encode(vertices.collect::<Vec<u8>>()),
        triangles: BASE64_STANDARD
            .encode(triangles.iter().flatten().flat_map(|index| index.to_le_bytes()).collect::<Vec<u8>>()),
        colors,
    };
    (surface, triangles.len())
}
