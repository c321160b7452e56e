//! A mesh, and all that is made of it. Each is made when something first comes near enough to need it.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parry3d_f64::math::Vector;
use robsim_model::{Mesh, MeshUse};

use crate::Solid;
use crate::convex::{Convex, Core};
use crate::pieces::convex_pieces;
use crate::polytope::Polytope;
use crate::triangles::Triangles;

pub(crate) struct Meshed {
    pub mesh_use: MeshUse,
    mesh: Arc<Mesh>,
    scale: Vector,
    /// Where convex pieces are kept between runs.
    cache: Option<PathBuf>,
    hull: OnceLock<Convex>,
    pieces: OnceLock<Vec<Solid>>,
    surface: OnceLock<Triangles>,
    is_solid: OnceLock<bool>,
}

impl Meshed {
    pub fn new(mesh: Arc<Mesh>, scale: Vector, mesh_use: MeshUse, cache: Option<PathBuf>) -> Self {
        Self {
            mesh_use,
            mesh,
            scale,
            cache,
            hull: OnceLock::new(),
            pieces: OnceLock::new(),
            surface: OnceLock::new(),
            is_solid: OnceLock::new(),
        }
    }

    pub fn points(&self) -> Vec<Vector> {
        self.mesh.vertices.iter().map(|&own| crate::frame::vector(own) * self.scale).collect()
    }

    pub fn hull(&self) -> &Convex {
        self.hull.get_or_init(|| {
            let points = self.points();
            let ends = [Vector::min, Vector::max].map(|pick| points.iter().copied().fold(points[0], pick));
            let line = Core::Triangle([ends[0], ends[1], ends[0].midpoint(ends[1])]);
            Convex::new(Polytope::around(&points).map_or(line, |own| Core::Hull(Arc::new(own))), 0.0)
        })
    }

    pub fn pieces(&self) -> &[Solid] {
        self.pieces.get_or_init(|| {
            let pieces = convex_pieces(&self.points(), &self.mesh.welded_triangles(), self.cache.as_deref());
            pieces.into_iter().map(|own| Solid::convex(Convex::new(Core::Hull(Arc::new(own)), 0.0))).collect()
        })
    }

    /// Whether it is closed, with its faces outwards. One with them inwards is a room.
    pub fn is_solid(&self) -> bool {
        *self.is_solid.get_or_init(|| self.mesh.is_closed() && self.surface().volume() > 0.0)
    }

    pub fn surface(&self) -> &Triangles {
        self.surface.get_or_init(|| {
            let mut triangles = self.mesh.welded_triangles();
            // A mirror would turn the faces inwards.
            triangles.iter_mut().filter(|_| self.scale.element_product() < 0.0).for_each(|own| own.reverse());
            Triangles::new(self.points(), triangles)
        })
    }
}
