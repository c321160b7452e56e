//! Shapes from files: STL, OBJ, COLLADA and glTF meshes, and STEP and IGES solids.

mod affine;
mod builder;
#[cfg(feature = "cad")]
mod cad;
mod collada;
mod gltf;
mod obj;
mod stl;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use robsim_base::{Diagnostic, Source, limits};
use robsim_model::Mesh;

/// The whole file as one mesh in metres, with what was doubtful in it. The caller says where the file is named.
pub fn read(path: &Path) -> Result<(Arc<Mesh>, Vec<Diagnostic>), Diagnostic> {
    let named = |fault: Diagnostic| Diagnostic { cause: format!("`{}`: {}", path.display(), fault.cause), ..fault };
    let mut warnings = Vec::new();
    let mesh = parse(path, Source::read_bytes(path, limits::MESH_BYTES)?, &mut warnings).map_err(named)?;
    Ok((Arc::new(Mesh { file: Some(path.to_owned()), ..mesh }), warnings.into_iter().map(named).collect()))
}

/// The contents decide the format, since endings mislead.
fn parse(path: &Path, bytes: Vec<u8>, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    let mesh = if bytes.starts_with(b"glTF") && !stl::has_binary_length(&bytes) {
        gltf::read_binary(path, &bytes, warnings)?
    } else if stl::is_binary(path, &bytes) {
        stl::read_binary(&bytes, warnings)?
    } else {
        let source = Source::decode(path.display().to_string(), &bytes);
        drop(bytes);
        parse_text(path, &source, warnings)?
    };
    if mesh.triangles.is_empty() {
        return Err(Diagnostic::error("it holds no triangles").remedy("export the part's surfaces again"));
    }
    if !mesh.vertices.iter().flat_map(|vertex| vertex.to_array()).all(|number| number.abs() <= limits::MAGNITUDE) {
        return Err(damaged(format!("a vertex is not a number, or lies beyond {:e} m", limits::MAGNITUDE)));
    }
    Ok(mesh)
}

fn parse_text(path: &Path, source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    let text = source.text().trim_start();
    if text.starts_with("version https://git-lfs") {
        Err(Diagnostic::error("it is a Git LFS pointer, and the mesh itself was never downloaded")
            .remedy("run `git lfs install` and `git lfs pull` in its repository"))
    } else if text.is_empty() {
        Err(damaged("it is empty"))
    } else if text.starts_with("ISO-10303-21") || is_iges(source) {
        read_cad(source, warnings)
    } else if text.starts_with('<') {
        collada::read(source, warnings)
    } else if text.starts_with('{') {
        gltf::read(path, text.as_bytes(), None, warnings)
    } else if text.get(..5).is_some_and(|word| word.eq_ignore_ascii_case("solid")) {
        stl::read_text(source)
    } else if text.lines().any(|line| line.split_ascii_whitespace().next() == Some("v")) {
        obj::read(path, source, warnings)
    } else {
        Err(Diagnostic::error("it is not STL, OBJ, COLLADA, glTF, STEP or IGES").remedy("export it as one of these"))
    }
}

/// Column 73 of its first line names the start or the global section, and the line's number follows.
fn is_iges(source: &Source) -> bool {
    let mark: String = source.text().chars().take_while(|&letter| letter != '\n').skip(72).take(8).collect();
    mark.strip_prefix(['S', 'G']).is_some_and(|number| number.trim().parse() == Ok(1))
}

#[cfg(feature = "cad")]
fn read_cad(source: &Source, warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    if is_iges(source) { cad::iges::read(source, warnings) } else { cad::step::read(source, warnings) }
}

#[cfg(not(feature = "cad"))]
fn read_cad(_: &Source, _: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    Err(Diagnostic::error("it is STEP or IGES, which this build of robsim does not read")
        .remedy("use the Python package's `robsim` command, or build with `--features cad`"))
}

fn damaged(cause: impl Into<String>) -> Diagnostic {
    Diagnostic::error(cause).remedy("the file is damaged or incomplete: export or copy it again")
}

fn beyond_limit(what: &str, limit: usize) -> Diagnostic {
    Diagnostic::error(format!("it has more {what} than the limit of {limit}")).remedy("export a simpler shape")
}

fn warn_once(warnings: &mut Vec<Diagnostic>, warning: Diagnostic) {
    const MOST: usize = 20;
    if warnings.len() < MOST && warnings.iter().all(|earlier| earlier.cause != warning.cause) {
        warnings.push(warning);
    }
}

/// A number, which an exporter may have written with a decimal comma.
fn number(word: &str) -> Result<f64, Diagnostic> {
    let parsed = word.parse().or_else(|_| word.replace(',', ".").parse());
    parsed.map_err(|_| damaged(format!("`{word:.40}` is not a number")))
}

/// The file `name` in the folder of `path`.
fn beside(path: &Path, name: &str) -> PathBuf {
    // Two leading slashes would name another computer on Windows.
    path.with_file_name("").join(name.replace('\\', "/").trim_start_matches('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(path: &Path, text: &str) -> Mesh {
        parse(path, text.into(), &mut Vec::new()).unwrap()
    }

    #[test]
    fn obj_takes_colours_from_its_library_and_keeps_a_dent() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("my paints.mtl"), "newmtl red\nKd 1 0 0\nd 0.5\n").unwrap();
        let text = "mtllib my paints.mtl\nv 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 4\nusemtl red\nf 1 2 3 4";
        let mesh = parsed(&folder.path().join("part.obj"), text);
        assert_eq!(mesh.colors, [(1, None), (3, Some([1.0, 0.0, 0.0, 0.5]))]);
        for [a, b, c] in mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.vertices[index as usize])) {
            assert!((b - a).cross(c - a).z > 0.0);
        }
    }

    #[test]
    fn collada_gives_each_list_of_triangles_its_material() {
        let each = |text: &str| text.replace('@', "0") + &text.replace('@', "1");
        let paints = each(
            r##"<effect id="e@"><diffuse><color>@ 0 0 1</color></diffuse></effect>
            <material id="m@"><instance_effect url="#e@"/></material>"##,
        );
        let lists =
            each(r##"<triangles material="s@"><input semantic="VERTEX" source="#v"/><p>0 1 2</p></triangles>"##);
        let bindings = each(r##"<instance_material symbol="s@" target="#m@"/>"##);
        let text = format!(
            r##"<COLLADA>{paints}<geometry id="g"><mesh><source id="p"><float_array>0 0 0 1 0 0 0 1 0</float_array>
            <technique_common><accessor stride="3"/></technique_common></source>
            <vertices id="v"><input semantic="POSITION" source="#p"/></vertices>{lists}</mesh></geometry>
            <visual_scene><node><instance_geometry url="#g"><bind_material><technique_common>{bindings}
            </technique_common></bind_material></instance_geometry></node></visual_scene></COLLADA>"##
        );
        let colors = [(1, Some([0.0, 0.0, 0.0, 1.0])), (2, Some([1.0, 0.0, 0.0, 1.0]))];
        assert_eq!(parsed(Path::new("part.dae"), &text).colors, colors);
    }

    #[test]
    fn gltf_colours_become_srgb() {
        let text = r#"{"nodes": [{"mesh": 0}], "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "material": 0}]}],
            "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.21404, 0, 0, 0.5]}}],
            "accessors": [{"bufferView": 0, "componentType": 5121, "count": 3}], "bufferViews": [{"byteLength": 9}],
            "buffers": [{"uri": "data:application/octet-stream;base64,AAAAAQAAAAEA"}]}"#;
        let [red, .., opacity] = parsed(Path::new("part.gltf"), text).colors[0].1.unwrap();
        assert!((red - 0.5).abs() < 1e-5 && opacity == 1.0);
    }
}
