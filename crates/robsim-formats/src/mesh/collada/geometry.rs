//! The triangles of a COLLADA `<geometry>`.

use std::collections::hash_map::{Entry, HashMap};

use robsim_base::{Diagnostic, Vec3, limits};
use robsim_model::Mesh;
use roxmltree::{Node, NodeId};

use super::document::{File, child, children, words};
use crate::mesh::builder::{Builder, check_triangles};
use crate::mesh::warn_once;

/// Reads each geometry and each array once.
#[derive(Default)]
pub(super) struct Geometries<'a> {
    parts: HashMap<NodeId, Vec<(&'a str, Mesh)>>,
    arrays: HashMap<NodeId, Vec<f64>>,
}

impl<'a> Geometries<'a> {
    /// One mesh for each list of polygons, with the symbol of its material.
    pub fn parts(
        &mut self,
        file: &File<'a>,
        geometry: Node<'a, 'a>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<&[(&'a str, Mesh)], Diagnostic> {
        if !self.parts.contains_key(&geometry.id()) {
            let mut parts = Vec::new();
            for inner in geometry.descendants() {
                let unused = match inner.tag_name().name() {
                    "triangles" | "polylist" | "polygons" | "trifans" | "tristrips" => {
                        parts.push((inner.attribute("material").unwrap_or(""), self.polygons(file, inner)?));
                        continue;
                    }
                    "h" => "the holes in its polygons (<h>) are filled",
                    "brep" => "<brep> is not used",
                    "convex_mesh" if inner.has_attribute("convex_hull_of") => "`convex_hull_of` is not used",
                    _ => continue,
                };
                let warning = Diagnostic::warning(unused).remedy("export it as triangles");
                warn_once(warnings, warning.at(&file.locate(inner)));
            }
            self.parts.insert(geometry.id(), parts);
        }
        Ok(&self.parts[&geometry.id()])
    }

    fn polygons(&mut self, file: &File<'a>, list: Node<'a, 'a>) -> Result<Mesh, Diagnostic> {
        let outlines = children(list, "ph").filter_map(|holed| child(holed, "p"));
        let runs: Vec<_> = children(list, "p").chain(outlines).filter(|run| words(*run).next().is_some()).collect();
        if runs.is_empty() {
            return Ok(Mesh::default());
        }
        let mut stride = 1;
        for input in children(list, "input") {
            stride = stride.max(file.count(input, "offset", 0)? + 1);
        }
        let vertex = input(file, list, "VERTEX")?;
        let (offset, position) = (file.count(vertex, "offset", 0)?, self.positions(file, vertex)?);
        let mut builder = Builder::default();
        for run in runs {
            let indices = || words(run).skip(offset).step_by(stride);
            check_triangles(indices().take(3 * limits::TRIANGLES + 3).count() / 3)?;
            let corner = |word| {
                position(file.index(run, word)?).ok_or_else(|| file.fault(run, format!("there is no vertex {word}")))
            };
            let corners = indices().map(corner).collect::<Result<Vec<Vec3>, _>>()?;
            let mismatch = || file.fault(run, "the number of indices does not match that of the corners");
            match list.tag_name().name() {
                "triangles" if corners.len() % 3 != 0 => return Err(mismatch()),
                "triangles" => corners.chunks(3).try_for_each(|triangle| builder.fan(triangle))?,
                "polylist" => {
                    let mut rest = &corners[..];
                    for word in child(list, "vcount").into_iter().flat_map(words) {
                        builder.polygon(rest.split_off(..file.index(list, word)?).ok_or_else(mismatch)?)?;
                    }
                    if !rest.is_empty() {
                        return Err(mismatch());
                    }
                }
                "trifans" => builder.fan(&corners)?,
                "tristrips" => builder.strip(&corners)?,
                _ => builder.polygon(&corners)?,
            }
        }
        Ok(builder.finish())
    }

    fn positions(
        &mut self,
        file: &File<'a>,
        vertex: Node<'a, 'a>,
    ) -> Result<impl Fn(usize) -> Option<Vec3>, Diagnostic> {
        let position = input(file, file.target(vertex, "source", "vertices")?, "POSITION")?;
        let source = file.target(position, "source", "source")?;
        let accessor = child(source, "technique_common").and_then(|common| child(common, "accessor"));
        let accessor = accessor.ok_or_else(|| file.fault(source, "<source> has no <accessor>"))?;
        let array = child(source, "float_array").map_or_else(|| file.target(accessor, "source", "float_array"), Ok)?;
        let (first, stride) = (file.count(accessor, "offset", 0)?, file.count(accessor, "stride", 3)?.max(3));
        let numbers = match self.arrays.entry(array.id()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(file.numbers(array)?),
        };
        Ok(move |index: usize| Some(Vec3::from(*numbers.get(first + index * stride..)?.first_chunk::<3>()?)))
    }
}

fn input<'a>(file: &File, node: Node<'a, 'a>, semantic: &str) -> Result<Node<'a, 'a>, Diagnostic> {
    (children(node, "input").find(|input| input.attribute("semantic") == Some(semantic)))
        .ok_or_else(|| file.fault(node, format!("<{}> has no {semantic} input", node.tag_name().name())))
}
