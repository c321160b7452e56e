//! glTF 2.0, as text or GLB. Its y axis is up by its specification, and becomes z as in RViz.

mod buffers;
mod schema;

use std::collections::{HashMap, HashSet};
use std::path::Path;

use robsim_base::{Diagnostic, Mat3, Quat, Vec3, limits};
use robsim_model::Mesh;

use super::affine::Affine;
use super::builder::{Builder, Color, check_triangles};
use super::{beyond_limit, damaged, warn_once};
use buffers::Buffers;
use schema::{Document, Material, Node, Primitive};

pub(super) fn read_binary(path: &Path, bytes: &[u8], warnings: &mut Vec<Diagnostic>) -> Result<Mesh, Diagnostic> {
    fn chunk<'a>(bytes: &'a [u8], kind: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
        let (length, rest) = bytes.split_first_chunk()?;
        rest.strip_prefix(kind)?.split_at_checked(u32::from_le_bytes(*length) as usize)
    }
    let (json, rest) = (bytes.get(12..).and_then(|rest| chunk(rest, b"JSON")))
        .ok_or_else(|| damaged("it is cut short, or is not GLB of version 2"))?;
    read(path, json, chunk(rest, b"BIN\0").map(|(binary, _)| binary), warnings)
}

pub(super) fn read(
    path: &Path,
    json: &[u8],
    chunk: Option<&[u8]>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Mesh, Diagnostic> {
    if json.iter().filter(|&&byte| byte == b',').count() > limits::MESH_RECORDS {
        return Err(beyond_limit("values", limits::MESH_RECORDS));
    }
    let document: Document =
        serde_json::from_slice(json).map_err(|error| damaged(format!("it is not valid glTF 2.0: {error}")))?;
    let leaves_shape = |name: &str| {
        ["material", "texture", "light"].iter().any(|word| name.contains(word)) || name == "KHR_mesh_quantization"
    };
    if let Some(name) = document.extensions_required.iter().find(|name| !leaves_shape(name)) {
        return Err(Diagnostic::error(format!("it needs the extension `{name}`, which is not supported"))
            .remedy("export it without that extension; for Draco and meshopt, turn compression off"));
    }
    let roots = if document.scenes.is_empty() {
        let inner: HashSet<&usize> = document.nodes.iter().flat_map(|node| &node.children).collect();
        (0..document.nodes.len()).filter(|index| !inner.contains(index)).collect()
    } else {
        item(&document.scenes, document.scene, "scene")?.nodes.clone()
    };
    let buffers = Buffers::load(path, &document, chunk)?;
    let mut scene = Scene { document: &document, buffers, parts: HashMap::new(), builder: Builder::default() };
    let z_up = Affine::linear(Mat3::from_columns(Vec3::unit(0), Vec3::unit(2), -Vec3::unit(1)));
    roots.into_iter().try_for_each(|root| scene.place(root, z_up, 0))?;
    let primitives = || document.meshes.iter().flat_map(|mesh| &mesh.primitives);
    for (what, is_there) in [
        ("skins", document.nodes.iter().any(|node| node.skin.is_some())),
        ("copies by `EXT_mesh_gpu_instancing`", document.nodes.iter().any(|node| node.extensions.instancing.is_some())),
        ("morph targets", primitives().any(|primitive| primitive.targets.is_some())),
    ] {
        if is_there {
            let warning = Diagnostic::warning(format!("its {what} are not used"));
            warn_once(warnings, warning.remedy("export it with them applied"));
        }
    }
    Ok(scene.builder.finish())
}

fn item<'a, T>(list: &'a [T], index: usize, what: &str) -> Result<&'a T, Diagnostic> {
    list.get(index).ok_or_else(|| damaged(format!("it has no {what} {index}")))
}

struct Scene<'a> {
    document: &'a Document,
    buffers: Buffers<'a>,
    /// By the numbers of the mesh and of its primitive.
    parts: HashMap<(usize, usize), Mesh>,
    builder: Builder,
}

impl Scene<'_> {
    fn place(&mut self, index: usize, outer: Affine, depth: usize) -> Result<(), Diagnostic> {
        self.builder.visit(depth)?;
        let document = self.document;
        let node = item(&document.nodes, index, "node")?;
        let placement = outer * placement(node);
        if let Some(mesh) = node.mesh {
            for (number, primitive) in item(&document.meshes, mesh, "mesh")?.primitives.iter().enumerate() {
                if !self.parts.contains_key(&(mesh, number)) {
                    self.parts.insert((mesh, number), self.triangles(primitive)?);
                }
                let color = primitive.material.and_then(|material| color(document.materials.get(material)?));
                self.builder.place(&self.parts[&(mesh, number)], &placement, color)?;
            }
        }
        node.children.iter().try_for_each(|&child| self.place(child, placement, depth + 1))
    }

    fn triangles(&self, primitive: &Primitive) -> Result<Mesh, Diagnostic> {
        const LIST: u32 = 4;
        const STRIP: u32 = 5;
        const FAN: u32 = 6;
        let mode = primitive.mode.unwrap_or(LIST);
        // The other modes are points and lines, which have no surface.
        let (Some(positions), LIST..=FAN) = (primitive.attributes.position, mode) else { return Ok(Mesh::default()) };
        let positions = self.buffers.array(self.document, positions, 3)?;
        let indices = primitive.indices.map(|index| self.buffers.array(self.document, index, 1)).transpose()?;
        let count = indices.as_ref().unwrap_or(&positions).count;
        check_triangles(if mode == LIST { count / 3 } else { count.saturating_sub(2) })?;
        let corner = |at: usize| match indices.as_ref().map_or(at, |indices| indices.get(at, 0) as usize) {
            index if index < positions.count => Ok(Vec3::from([0, 1, 2].map(|axis| positions.get(index, axis)))),
            index => Err(damaged(format!("it has no vertex {index}"))),
        };
        let (corners, mut builder) = ((0..count).map(corner).collect::<Result<Vec<_>, _>>()?, Builder::default());
        match mode {
            LIST => corners.chunks(3).try_for_each(|triangle| builder.fan(triangle))?,
            STRIP => builder.strip(&corners)?,
            _ => builder.fan(&corners)?,
        }
        Ok(builder.finish())
    }
}

fn placement(node: &Node) -> Affine {
    if let Some(entries) = &node.matrix {
        return Affine::from_entries(|row, column| entries[4 * column + row]);
    }
    let rotation = node.rotation.map_or(Mat3::identity(), |parts| Quat::from_slice(&parts).normalized().to_matrix());
    Affine { linear: rotation, shift: node.translation.into() } * Affine::stretch(node.scale.unwrap_or([1.0; 3]).into())
}

/// glTF's factors are linear light, and every other colour here is sRGB.
fn color(material: &Material) -> Color {
    let [red, green, blue, opacity] = material.pbr_metallic_roughness.base_color_factor?;
    let encoded = |part: f64| if part <= 0.003_130_8 { 12.92 * part } else { 1.055 * part.powf(1.0 / 2.4) - 0.055 };
    Some([encoded(red), encoded(green), encoded(blue), if material.alpha_mode == "BLEND" { opacity } else { 1.0 }])
}
