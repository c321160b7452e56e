//! Cuts the part of a surface that lies within some edges into triangles, by Delaunay's rule on its chart.

mod outline;

use std::collections::HashSet;

use robsim_base::{Diagnostic, Vec3};
use spade::handles::{FixedDirectedEdgeHandle, FixedUndirectedEdgeHandle};
use spade::{ConstrainedDelaunayTriangulation, PositionInTriangulation, Triangulation};

use super::chart::{Chart, Place, oriented};
use super::surface::Surface;
use super::uncut;
use crate::mesh::builder::Color;
use outline::{Crossing, Mark};

#[derive(Default)]
pub(super) struct Face {
    pub triangles: Vec<[Vec3; 3]>,
    /// The sides that its triangles do not share, in their direction.
    pub rim: Vec<[Vec3; 2]>,
    pub color: Color,
}

/// Which side of its edges a face lies on. It matters only on a surface with no open side, such as a sphere.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Left,
    /// The side that crosses the surface's seam only where the edges run along it twice.
    WithinSeam,
}

/// A face with its rim drawn, and the places within it that are to become vertices.
struct Layout<'a> {
    chart: Chart<'a>,
    sheet: Sheet,
    seams: Vec<Vec3>,
    free: Vec<Place>,
}

fn lay_out<'a>(surface: &'a Surface, segments: &[[Vec3; 2]], side: Side) -> Result<Layout<'a>, Diagnostic> {
    let (rim, seams) = outline::without_seams(segments);
    let chart = Chart::new(surface, segments.as_flattened());
    if !(chart.tolerance > 0.0 && chart.tolerance.is_finite()) {
        return Err(uncut("it has no size"));
    }
    let sheet = Sheet::new(&chart, outline::draw(&chart, &rim)?)?;
    let shades = sheet.shades()?;
    let inside = sheet.inner_shade(&chart, &shades, side, &seams)?;
    let grid = (1..chart.cells(0)).flat_map(|u| (1..chart.cells(1)).map(move |v| [u as f64, v as f64]));
    let free = grid.filter(|&place| sheet.shade_clear_of_rim(&shades, place) == Some(inside)).collect();
    Ok(Layout { chart, sheet, seams, free })
}

/// How many vertices [`cut`] would add to those of the edges.
pub(super) fn inner_points(surface: &Surface, segments: &[[Vec3; 2]], side: Side) -> Result<usize, Diagnostic> {
    lay_out(surface, segments, side).map(|layout| layout.free.len())
}

pub(super) fn cut(surface: &Surface, segments: &[[Vec3; 2]], side: Side) -> Result<Face, Diagnostic> {
    let Layout { chart, mut sheet, seams, free } = lay_out(surface, segments, side)?;
    for place in free {
        sheet.insert(Mark { place, point: Some(chart.point(place)) })?;
    }
    let (shades, mut face) = (sheet.shades()?, Face::default());
    let inside = sheet.inner_shade(&chart, &shades, side, &seams)?;
    for triangle in sheet.mesh.inner_faces().filter(|triangle| shades[triangle.index()] == inside) {
        let [Some(a), Some(b), Some(c)] = triangle.vertices().map(|vertex| vertex.data().point) else { continue };
        if a != b && b != c && c != a {
            face.triangles.push([a, b, c]);
        }
        for edge in triangle.adjacent_edges().into_iter().filter(|edge| sheet.rim.contains(&edge.as_undirected().fix()))
        {
            face.rim.extend(
                edge.from().data().point.zip(edge.to().data().point).filter(|(a, b)| a != b).map(<[_; 2]>::from),
            );
        }
    }
    Ok(face)
}

struct Sheet {
    mesh: ConstrainedDelaunayTriangulation<Mark>,
    rim: HashSet<FixedUndirectedEdgeHandle>,
    /// The rim as it was drawn.
    strokes: Vec<FixedDirectedEdgeHandle>,
}

impl Sheet {
    /// Chords of edges that touch may cross. They are parted on the chart alone, and keep their points in space.
    fn new(chart: &Chart, mut lines: Vec<[Mark; 2]>) -> Result<Self, Diagnostic> {
        const ROUNDS: usize = 30;
        for _ in 0..ROUNDS {
            let (sheet, crossings) = Self::drawn(chart, &lines)?;
            if crossings.is_empty() {
                return Ok(sheet);
            }
            outline::part(chart, &mut lines, &crossings);
        }
        Err(uncut("its edges cross each other"))
    }

    /// With the pairs of lines that cross, of which only one is drawn.
    fn drawn(chart: &Chart, lines: &[[Mark; 2]]) -> Result<(Self, Vec<Crossing>), Diagnostic> {
        let mut crossings = Vec::new();
        let mut sheet = Self { mesh: Triangulation::new(), rim: HashSet::new(), strokes: Vec::new() };
        for mark in outline::frame(chart, lines) {
            sheet.insert(mark)?;
        }
        let ends: Result<Vec<_>, Diagnostic> =
            lines.iter().map(|&[a, b]| Ok((sheet.insert(a)?, sheet.insert(b)?))).collect();
        for (from, to) in ends?.into_iter().filter(|(from, to)| from != to) {
            let edges = sheet.mesh.try_add_constraint(from, to);
            if edges.is_empty() {
                let other = sheet.mesh.get_conflicting_edges_between_vertices(from, to).next();
                let other = other.ok_or_else(|| uncut("its edges cross each other"))?.vertices();
                let own = [from, to].map(|end| sheet.mesh.vertex(end));
                crossings.push([own, other].map(|line| line.map(|end| end.data().place)));
            }
            for edge in edges {
                if !sheet.rim.remove(&edge.as_undirected()) {
                    sheet.rim.insert(edge.as_undirected());
                }
                sheet.strokes.push(edge);
            }
        }
        Ok((sheet, crossings))
    }

    fn insert(&mut self, mark: Mark) -> Result<spade::handles::FixedVertexHandle, Diagnostic> {
        self.mesh.insert(mark).map_err(|_| uncut("its surface has no extent"))
    }

    /// One of two shades for each triangle, which changes across the rim and nowhere else.
    fn shades(&self) -> Result<Vec<bool>, Diagnostic> {
        let mut shades = vec![None; self.mesh.num_all_faces()];
        let mut waiting: Vec<_> = self.mesh.inner_faces().take(1).map(|first| (first, false)).collect();
        while let Some((triangle, shade)) = waiting.pop() {
            match shades[triangle.index()].replace(shade) {
                Some(earlier) if earlier != shade => return Err(uncut("its edges do not close")),
                Some(_) => {}
                None => waiting.extend(triangle.adjacent_edges().into_iter().filter_map(|edge| {
                    Some((edge.rev().face().as_inner()?, shade != self.rim.contains(&edge.as_undirected().fix())))
                })),
            }
        }
        Ok(shades.into_iter().map(|shade| shade == Some(true)).collect())
    }

    fn inner_shade(&self, chart: &Chart, shades: &[bool], side: Side, seams: &[Vec3]) -> Result<bool, Diagnostic> {
        let beyond = self.mesh.vertices().filter(|vertex| vertex.data().point.is_none());
        let around = beyond.flat_map(|vertex| vertex.out_edges()).filter_map(|edge| edge.face().as_inner());
        let outer: Vec<bool> = around.map(|triangle| shades[triangle.index()]).collect();
        if let Some(&shade) = outer.first() {
            let is_bounded = !outer.contains(&!shade) && !self.rim.is_empty();
            return if is_bounded { Ok(!shade) } else { Err(uncut("its edges do not enclose it")) };
        }
        let majority = |votes: Vec<bool>| {
            (!votes.is_empty()).then(|| 2 * votes.iter().filter(|&&vote| vote).count() > votes.len())
        };
        let shade_at = |place| self.shade_clear_of_rim(shades, place);
        let by_seams =
            || majority(seams.iter().filter_map(|&seam| shade_at(chart.locate(seam, &mut None).0)).collect());
        let off_seam = || {
            let along = |axis| (1..chart.cells(1 - axis)).map(move |at| oriented(axis, chart.seam(axis), at as f64));
            let places = (0..2).filter(|&axis| chart.wraps[axis]).flat_map(along);
            majority(places.filter_map(shade_at).map(|shade| !shade).collect())
        };
        let on_left = || {
            let triangles = self.strokes.iter().filter_map(|&edge| self.mesh.directed_edge(edge).face().as_inner());
            majority(triangles.map(|triangle| shades[triangle.index()]).collect())
        };
        let stated = if side == Side::WithinSeam && !self.rim.is_empty() { by_seams().or_else(off_seam) } else { None };
        Ok(stated.or_else(on_left).unwrap_or(false))
    }

    /// The shade at `place`, unless the rim passes close by.
    fn shade_clear_of_rim(&self, shades: &[bool], place: Place) -> Option<bool> {
        const CLEARANCE: f64 = 0.2;
        let triangle = match self.mesh.locate(place.into()) {
            PositionInTriangulation::OnFace(triangle) => self.mesh.face(triangle),
            PositionInTriangulation::OnEdge(edge) => self.mesh.directed_edge(edge).face().as_inner()?,
            _ => return None,
        };
        let mut nearby =
            triangle.adjacent_edges().into_iter().flat_map(|edge| [edge, edge.rev().next(), edge.rev().prev()]);
        let is_close = nearby.any(|edge| {
            edge.is_constraint_edge() && edge.as_undirected().distance_2(place.into()) < CLEARANCE * CLEARANCE
        });
        (!is_close).then(|| shades[triangle.index()])
    }
}
