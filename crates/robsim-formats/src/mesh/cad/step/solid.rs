//! The shells, faces and edges of a STEP solid.

use std::collections::hash_map::{Entry, HashMap};

use robsim_base::{Diagnostic, Vec3, limits};

use super::file::Value;
use super::geometry::{coordinates, curve, surface, underlying};
use crate::mesh::builder::{Builder, Color, check_triangles};
use crate::mesh::cad::surface::Surface;
use crate::mesh::cad::trim::{self, Face, Side};
use crate::mesh::cad::{forecast, not_closed, shell};
use crate::mesh::warn_once;

pub(super) struct Solids<'a> {
    /// By the entity that has it.
    pub colors: HashMap<usize, Color>,
    pub warnings: &'a mut Vec<Diagnostic>,
    /// The points of each edge, so that both its faces get the same.
    pub edges: HashMap<usize, Vec<Vec3>>,
    /// Many faces may lie on one spline, which is long to read.
    pub splines: HashMap<usize, Surface>,
    /// Triangles and segments of edges so far.
    pub work: usize,
}

impl Solids<'_> {
    /// Adds an item of a representation, if it is one that has faces.
    pub fn add(&mut self, item: Value, radians: f64, builder: &mut Builder) -> Result<(), Diagnostic> {
        let color = self.colors.get(&item.id()).copied().flatten();
        for (faces, is_void) in faces_of(item)?.into_iter().zip([false, true]) {
            let cut = |face: Value| {
                let color = self.colors.get(&face.id()).copied().flatten().or(color);
                Ok(Face { color, ..self.face(face, radians).map_err(|own| own.or_at(&face.location()))? })
            };
            let faces = faces.into_iter().map(cut).collect::<Result<_, Diagnostic>>()?;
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

    /// Refuses `items` that would give too many triangles. Each comes with its unit of angle, and its number of copies.
    /// Any other fault is left for [`Solids::add`] to name.
    pub fn check_forecast(&mut self, items: &[(Value, f64, usize)]) -> Result<(), Diagnostic> {
        const STRAIGHT: [&str; 4] = ["PLANE", "CYLINDRICAL_SURFACE", "CONICAL_SURFACE", "SURFACE_OF_LINEAR_EXTRUSION"];
        let (mut edges, mut curved, mut face_count) = (Vec::new(), Vec::new(), 0);
        for &(item, radians, copies) in items {
            for face in faces_of(item)?.into_iter().flatten() {
                let rings = face.get(1).into_iter().flat_map(Value::items).flatten().flat_map(|bound| bound.get(1));
                let own = rings.flat_map(|ring| ring.get(1)).flat_map(Value::items).flatten();
                edges.extend(own.take(limits::CAD_TRIANGLES).map(|edge| (edge, copies)));
                face_count += 1;
                forecast::check(edges.len().max(face_count) as f64, 0.0)?;
                let is_curved = face.get(2).is_ok_and(|surface| !STRAIGHT.contains(&surface.kind()));
                curved.extend(is_curved.then_some(((face, radians), copies)));
            }
        }
        let chords = forecast::total(&edges, |edge| edge.get(3).and_then(points).map_or(1, |all| all.len() - 1));
        let inner_points = forecast::total(&curved, |&(face, radians)| {
            let outline = self.outline(face, radians);
            outline.and_then(|(surface, segments)| trim::inner_points(&surface, &segments, Side::Left)).unwrap_or(0)
        });
        self.work = 0;
        forecast::check(chords, inner_points)
    }

    fn face(&mut self, face: Value, radians: f64) -> Result<Face, Diagnostic> {
        let (surface, segments) = self.outline(face, radians)?;
        let cut = trim::cut(&surface, &segments, Side::Left)?;
        self.count(cut.triangles.len().saturating_sub(segments.len()))?;
        Ok(cut)
    }

    fn outline(&mut self, face: Value, radians: f64) -> Result<(Surface, Vec<[Vec3; 2]>), Diagnostic> {
        if !matches!(face.kind(), "ADVANCED_FACE" | "FACE_SURFACE") {
            return Err(face.unhandled());
        }
        let mut segments = Vec::new();
        for bound in face.get(1)?.each(Ok)? {
            let is_reversed = bound.get(2)?.is_false() != face.get(3)?.is_false();
            let own = self.segments(bound.get(1)?)?;
            segments.extend(own.into_iter().map(|[a, b]| if is_reversed { [b, a] } else { [a, b] }));
        }
        let entity = face.get(2)?;
        let own = match self.splines.get(&entity.id()) {
            Some(known) => known.clone(),
            None => surface(entity, radians, segments.as_flattened())?,
        };
        if entity.part("B_SPLINE_SURFACE_WITH_KNOTS").is_some() {
            self.splines.insert(entity.id(), own.clone());
        }
        Ok((own, segments))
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

/// The faces of an item of a representation: those of its outside, and those of its cavities.
fn faces_of(item: Value) -> Result<[Vec<Value>; 2], Diagnostic> {
    let shells = match (item.kind(), item.part("BREP_WITH_VOIDS")) {
        ("MANIFOLD_SOLID_BREP" | "FACETED_BREP", _) => [vec![item.get(1)?], Vec::new()],
        ("BREP_WITH_VOIDS", _) => [vec![item.get(1)?], item.get(2)?.each(Ok)?],
        ("", Some(voids)) => {
            let solid = item.part("MANIFOLD_SOLID_BREP").ok_or_else(|| item.unhandled())?;
            [vec![solid.get(0)?], voids.get(0)?.each(Ok)?]
        }
        ("SHELL_BASED_SURFACE_MODEL", _) => [item.get(1)?.each(Ok)?, Vec::new()],
        _ if has_no_faces(item) => Default::default(),
        _ => return Err(item.unhandled()),
    };
    let mut faces: [Vec<Value>; 2] = Default::default();
    for (faces, shells) in faces.iter_mut().zip(shells) {
        for shell in shells {
            let shell = if shell.kind().starts_with("ORIENTED_") { shell.get(2)? } else { shell };
            if !matches!(shell.kind(), "CLOSED_SHELL" | "OPEN_SHELL") {
                return Err(shell.unhandled());
            }
            faces.extend(shell.get(1)?.each(Ok)?);
            check_triangles(faces.len())?;
        }
    }
    Ok(faces)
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
