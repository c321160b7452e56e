//! Wavefront OBJ, with the colours of its MTL files. It has no unit, so its numbers are metres.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use robsim_base::{Diagnostic, Source, Vec3, limits};
use robsim_model::Mesh;

use super::builder::{Builder, Color, check_triangles};
use super::{beside, damaged, number, warn_once};

pub(super) fn read(path: &Path, source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    // Two blanks take the place of a continuation, so that places in the source still hold.
    let text = source.text().replace("\\\n", "  ");
    let placed = |fault: Diagnostic, line: &str| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        fault.at(&source.locate(start..start + line.len()))
    };
    let (mut vertices, mut libraries, mut triangles) = (Vec::new(), HashSet::new(), 0);
    let mut materials = HashMap::new();
    for (keyword, rest) in statements(&text) {
        match keyword {
            "v" => vertices.push(vertex(rest).map_err(|fault| placed(fault, rest))?),
            "f" => triangles += rest.split_ascii_whitespace().count().saturating_sub(2),
            "mtllib" if libraries.len() < limits::MATERIAL_LIBRARIES && libraries.insert(rest) => {
                read_libraries(path, rest, &mut materials);
            }
            "surf" => {
                let warning = Diagnostic::warning("its free-form surfaces (`surf`) are not used");
                warn_once(warnings, placed(warning.remedy("export them as polygons"), rest));
            }
            _ => {}
        }
    }
    check_triangles(triangles)?;
    let (mut builder, mut color, mut seen, mut corners) = (Builder::default(), None, 0, Vec::new());
    for (keyword, rest) in statements(&text) {
        match keyword {
            "v" => seen += 1,
            "usemtl" => color = materials.get(rest).copied().flatten(),
            "f" => {
                corners.clear();
                for word in rest.split_ascii_whitespace() {
                    corners.push(corner(word, &vertices, seen).map_err(|fault| placed(fault, rest))?);
                }
                builder.polygon(&corners)?;
                builder.paint(color);
            }
            _ => {}
        }
    }
    Ok(builder.finish())
}

/// Each line's keyword and the rest of it, without its comment.
fn statements(text: &str) -> impl Iterator<Item = (&str, &str)> {
    text.lines().filter_map(|line| {
        let (keyword, rest) = line.trim_start().split_once([' ', '\t'])?;
        Some((keyword, rest.split('#').next()?.trim()))
    })
}

fn vertex(text: &str) -> Result<Vec3, Diagnostic> {
    let mut words = text.split_ascii_whitespace();
    let mut next = || number(words.next().ok_or_else(|| damaged("this needs 3 numbers"))?);
    Ok(Vec3::new(next()?, next()?, next()?))
}

/// A negative index counts back from the last vertex that has been `seen`.
fn corner(word: &str, vertices: &[Vec3], seen: usize) -> Result<Vec3, Diagnostic> {
    let stated = word.split('/').next().and_then(|index| index.parse::<isize>().ok());
    let index = stated.and_then(|at| if at < 0 { seen.checked_add_signed(at) } else { (at as usize).checked_sub(1) });
    (index.and_then(|index| vertices.get(index).copied()))
        .ok_or_else(|| damaged(format!("`{word:.40}` is not one of its {} vertices", vertices.len())))
}

/// `names` is one name with spaces, or several. A library that is missing costs only colours.
fn read_libraries(path: &Path, names: &str, materials: &mut HashMap<String, Color>) {
    const MOST_NAMES: usize = 4;
    let open = |name| Source::read_bytes(&beside(path, name), limits::MATERIAL_BYTES).ok();
    let several = || names.split_ascii_whitespace().take(MOST_NAMES).filter_map(open).collect();
    for bytes in open(names).map_or_else(several, |bytes| vec![bytes]) {
        let source = Source::decode(names, &bytes);
        let (mut name, mut diffuse, mut opacity) = ("", None, 1.0);
        for (keyword, rest) in statements(source.text()) {
            match keyword {
                "newmtl" => (name, diffuse, opacity) = (rest, None, 1.0),
                "Kd" => diffuse = vertex(rest).or_else(|_| number(rest).map(|grey| Vec3::from([grey; 3]))).ok(),
                "d" => opacity = number(rest).unwrap_or(1.0),
                _ => continue,
            }
            materials.insert(name.to_owned(), diffuse.map(|Vec3 { x, y, z }| [x, y, z, opacity]));
        }
    }
}
