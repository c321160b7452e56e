//! Shapes to drive on and among: terrain, and the walls of an occupancy map.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Diagnostic, Source, Vec3, limits};
use robsim_model::{Mesh, Shape};

use crate::toml_file::Field;
use crate::{MeshCache, grey, in_any_case, occupancy};

fn file_of(field: &Field, meshes: &MeshCache) -> Option<PathBuf> {
    let name = field.text()?.replace('\\', "/");
    let given = Some(meshes.folder().join(&name));
    given.clone().filter(|own| own.exists()).or_else(|| in_any_case(meshes.folder(), Path::new(&name))).or(given)
}

/// Rows go from north to south as on a map, and each from west to east.
pub(super) fn terrain(field: &Field, meshes: &MeshCache) -> Option<Shape> {
    let table = field.table(&["heights", "size", "unit", "white"])?;
    let size = table
        .require("size", "[\"10 m\", \"10 m\"]")
        .and_then(|own| own.array::<2>(|item| item.positive(Kind::Length)));
    let unit = table.read("unit", |field| field.take(Kind::Length.scale_of(field.text()?))).unwrap_or(1.0);
    let heights = table.require("heights", "\"heights.csv\"")?;
    table.at_most_one(&["unit", "white"]);
    let rows: Vec<Vec<f64>> = if heights.is_text() && grey::is_named_as_one(heights.text()?) {
        let white = table.require("white", "\"2 m\"")?.quantity(Kind::Length)?;
        let picture = heights.take(grey::read(&file_of(&heights, meshes)?))?;
        picture
            .levels
            .chunks_exact(picture.width)
            .map(|row| row.iter().map(|&own| white * f64::from(own)).collect())
            .collect()
    } else if let Some(field) = table.get("white") {
        return field.refuse(Diagnostic::error("`white` is for `heights` that are a PNG or PGM picture"));
    } else if heights.is_text() {
        let file = heights.take(Source::read(&file_of(&heights, meshes)?))?;
        heights.faults().take(crate::table::grid(&file))?
    } else {
        let row = |own: &Field| own.list()?.iter().map(|item| item.quantity(Kind::Number)).collect();
        heights.list()?.iter().map(row).collect::<Option<_>>()?
    };
    let (across, size) = (rows.first().map_or(0, Vec::len), size?);
    if let Some(uneven) = rows.iter().position(|row| row.len() != across) {
        let cause = format!("row {} has {} heights, but the first has {across}", uneven + 1, rows[uneven].len());
        return heights.refuse(Diagnostic::error(cause));
    } else if across.min(rows.len()) < 2 || 2 * across * rows.len() > limits::TRIANGLES {
        let cause = format!("a terrain has from 2 by 2 to {} heights", limits::TRIANGLES / 2);
        return heights.refuse(Diagnostic::error(cause));
    }
    let place = |index: usize, count: usize| index as f64 / (count - 1) as f64 - 0.5;
    let mut mesh = Mesh::default();
    for (row, column) in (0..rows.len()).flat_map(|row| (0..across).map(move |column| (row, column))) {
        let (x, y) = (size[0] * place(column, across), -size[1] * place(row, rows.len()));
        let (here, above) = (mesh.vertices.len() as u32, mesh.vertices.len().saturating_sub(across) as u32);
        mesh.vertices.push(Vec3::new(x, y, rows[row][column] * unit));
        if row > 0 && column > 0 {
            mesh.triangles.extend([[here, above, above - 1], [here, above - 1, here - 1]]);
        }
    }
    Some(Shape::Mesh { mesh: Arc::new(mesh), scale: Vec3::from([1.0; 3]) })
}

pub(super) fn occupancy_map(field: &Field, meshes: &MeshCache) -> Option<Shape> {
    let table = if field.is_table() { Some(field.table(&["file", "height", "unknown"])?) } else { None };
    let file = table.as_ref().map_or(Some(*field), |own| own.require("file", "\"map.yaml\""))?;
    let height = table.as_ref().and_then(|own| own.read("height", |own| own.positive(Kind::Length)));
    let is_solid = table.and_then(|own| own.read("unknown", |own| own.choice(&[("free", false), ("wall", true)])));
    let read = occupancy::read(&file_of(&file, meshes)?, height.unwrap_or(1.0), is_solid.unwrap_or(false));
    let mesh = file.faults().take(read.map_err(|own| own.or_at(file.location())))?;
    Some(Shape::Mesh { mesh: Arc::new(mesh), scale: Vec3::from([1.0; 3]) })
}
