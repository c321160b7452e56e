//! The shells, faces and edges of a STEP solid.

use std::collections::hash_map::{Entry, HashMap};

use robsim_base::{Diagnostic, Vec3};

use super::file::Value;
use super::geometry::{coordinates, curve, surface, underlying};
use crate::mesh::builder::{Builder, Color, check_triangles};
use crate::mesh::cad::trim::{self, Face, Side};
use crate::mesh::cad::{not_closed, shell};
use crate::mesh::warn_once;

pub(super) struct Solids<'a> {
    /// By the entity that has it.
    pub colors: HashMap<usize, Color>,
    pub warnings: &'a mut Vec<Diagnostic>,
    /// The points of each edge, so that both its faces get the same.
    pub edges: HashMap<usize, Vec<Vec3>>,
    /// Triangles and segments of edges so far.
    pub work: usize,
}

impl Solids<'_> {
    /// Adds an item of a representation, if it is one that has faces.
    pub fn add(&mut self, item: Value, radians: f64, builder: &mut Builder) -> Result<(), Diagnostic> {
        let voids = item.part("BREP_WITH_VOIDS");
        let (outer, voids) = match (item.kind(), voids) {
            ("MANIFOLD_SOLID_BREP" | "FACETED_BREP", _) => (vec![item.get(1)?], Vec::new()),
            ("BREP_WITH_VOIDS", _) => (vec![item.get(1)?], item.get(2)?.each(Ok)?),
            ("", Some(voids)) => {
                let solid = item.part("MANIFOLD_SOLID_BREP").ok_or_else(|| item.unhandled())?;
                (vec![solid.get(0)?], voids.get(0)?.each(Ok)?)
            }
            ("SHELL_BASED_SURFACE_MODEL", _) => (item.get(1)?.each(Ok)?, Vec::new()),
            _ if has_no_faces(item) => return Ok(()),
            _ => return Err(item.unhandled()),
        };
        let color = self.colors.get(&item.id()).copied().flatten();
        for (shells, is_void) in [(outer, false), (voids, true)] {
            let mut faces = Vec::new();
            for shell in shells {
                let shell = if shell.kind().starts_with("ORIENTED_") { shell.get(2)? } else { shell };
                if !matches!(shell.kind(), "CLOSED_SHELL" | "OPEN_SHELL") {
                    return Err(shell.unhandled());
                }
                faces.extend(shell.get(1)?.each(|face| {
                    let placed =
                        |fault: Diagnostic| if fault.location.is_some() { fault } else { fault.at(&face.location()) };
                    let color = self.colors.get(&face.id()).copied().flatten().or(color);
                    Ok(Face { color, ..self.face(face, radians).map_err(placed)? })
                })?);
            }
            for mut shell in shell::join(faces) {
                if is_void {
                    shell.turn_inside_out();
                }
                if !shell.is_closed {
                    warn_once(self.warnings, not_closed().at(&item.location()));
                }
                shell.add_to(builder)?;
            }
        }
        Ok(())
    }

    fn face(&mut self, face: Value, radians: f64) -> Result<Face, Diagnostic> {
        if !matches!(face.kind(), "ADVANCED_FACE" | "FACE_SURFACE") {
            return Err(face.unhandled());
        }
        let mut segments = Vec::new();
        for bound in face.get(1)?.each(Ok)? {
            let is_reversed = bound.get(2)?.is_false() != face.get(3)?.is_false();
            let own = self.segments(bound.get(1)?)?;
            segments.extend(own.into_iter().map(|[a, b]| if is_reversed { [b, a] } else { [a, b] }));
        }
        let cut = trim::cut(&surface(face.get(2)?, radians, segments.as_flattened())?, &segments, Side::Left)?;
        self.count(cut.triangles.len().saturating_sub(segments.len()))?;
        Ok(cut)
    }

    fn count(&mut self, more: usize) -> Result<(), Diagnostic> {
        self.work += more;
        check_triangles(self.work)
    }

    fn segments(&mut self, ring: Value) -> Result<Vec<[Vec3; 2]>, Diagnostic> {
        let mut segments = Vec::new();
        match ring.kind() {
            "VERTEX_LOOP" => {}
            "POLY_LOOP" => {
                let points = ring.get(1)?.each(coordinates)?;
                self.count(points.len())?;
                segments.extend((0..points.len()).map(|at| [points[at], points[(at + 1) % points.len()]]));
            }
            "EDGE_LOOP" => {
                for oriented in ring.get(1)?.each(Ok)? {
                    let (edge, order) = (oriented.get(3)?, if oriented.get(4)?.is_false() { [1, 0] } else { [0, 1] });
                    if let Entry::Vacant(new) = self.edges.entry(edge.id()) {
                        new.insert(points(edge)?);
                    }
                    self.count(self.edges[&edge.id()].len() - 1)?;
                    segments.extend(self.edges[&edge.id()].windows(2).map(|pair| order.map(|end| pair[end])));
                }
            }
            _ => return Err(ring.unhandled()),
        }
        Ok(segments)
    }
}

fn points(edge: Value) -> Result<Vec<Vec3>, Diagnostic> {
    if edge.kind() != "EDGE_CURVE" {
        return Err(edge.unhandled());
    }
    let (start, end) = (coordinates(edge.get(1)?.get(1)?)?, coordinates(edge.get(2)?.get(1)?)?);
    let (path, is_reversed) = underlying(edge.get(3)?)?;
    Ok(if path.kind() == "LINE" {
        vec![start, end]
    } else if is_reversed == edge.get(4)?.is_false() {
        curve(path, &[])?.between(start, end)
    } else {
        curve(path, &[])?.between(end, start).into_iter().rev().collect()
    })
}

/// Frames, points and sketches.
fn has_no_faces(item: Value) -> bool {
    let is_wire = |own: Value| {
        let words = ["PLACEMENT", "POINT", "DIRECTION", "CURVE", "LINE", "CIRCLE", "ELLIPSE", "WIREFRAME"];
        let says = |word: &&str| own.parts().any(|part| part.kind().replace("SPLINE", "").contains(*word));
        (words.iter().any(says) && !says(&"SURFACE") && !says(&"SOLID"))
            || matches!(own.kind(), "PLANE" | "STYLED_ITEM")
    };
    match item.kind() {
        "GEOMETRIC_SET" => item.get(1).is_ok_and(|members| members.items().flatten().all(is_wire)),
        _ => is_wire(item),
    }
}
