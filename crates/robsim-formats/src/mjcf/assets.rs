//! `<asset>`: meshes, read when a geom first needs them, and the colours of materials.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use robsim_base::{Diagnostic, Faults, Mat3, Vec3, limits, suggest};
use robsim_model::{MassProperties, Mesh};

use super::defaults::{MAIN, Styled};
use super::{Model, mass, msh, orientation};
use crate::Lookup;
use crate::draft::Named;
use crate::shapes::MeshCache;

#[derive(Clone)]
pub(super) struct MeshAsset {
    pub mesh: Arc<Mesh>,
    pub scale: Vec3,
    /// At unit density. `None` where it would take a convex hull.
    pub unit_mass: Option<MassProperties>,
}

pub(super) struct Assets<'a, 'b> {
    model: &'b Model<'a>,
    lookup: &'b Lookup<'b>,
    cache: MeshCache<'b>,
    declared: HashMap<String, Styled<'a>>,
    loaded: HashMap<String, Option<MeshAsset>>,
    triangles: usize,
    colors: HashMap<&'a str, [f64; 4]>,
}

impl<'a, 'b> Assets<'a, 'b> {
    pub fn new(model: &'b Model<'a>, lookup: &'b Lookup<'b>, faults: &'b Faults) -> Self {
        let (mut declared, mut colors) = (HashMap::new(), HashMap::new());
        for element in model.outline.entries("asset") {
            let name = element.node.attribute("name");
            if element.tag() == "material" {
                let color = model.classes.style(element, "material", MAIN).leading("rgba", [1.0; 4]);
                colors.insert(name.unwrap_or_default(), color);
            } else if element.tag() == "mesh" {
                let file = file_name(element.node.attribute("file").unwrap_or_default());
                let name = name.unwrap_or(file.rsplit_once('.').map_or(file, |(stem, _)| stem));
                if declared.insert(name.to_owned(), model.classes.style(element, "mesh", MAIN)).is_some() {
                    element.note(Diagnostic::error(format!("two meshes are named `{name}`")).remedy("rename one"));
                }
            }
        }
        Self {
            model,
            lookup,
            cache: MeshCache::new(lookup, faults),
            declared,
            loaded: HashMap::new(),
            triangles: 0,
            colors,
        }
    }

    pub fn color(&self, material: &str) -> Option<[f64; 4]> {
        self.colors.get(material).copied()
    }

    pub fn mesh(&mut self, name: &Named) -> Option<MeshAsset> {
        if !self.loaded.contains_key(&name.text) {
            let asset = self.load(name);
            self.loaded.insert(name.text.clone(), asset);
        }
        self.loaded[&name.text].clone()
    }

    pub fn finish(self) {
        self.cache.finish();
    }

    fn load(&mut self, name: &Named) -> Option<MeshAsset> {
        let (compiler, faults) = (&self.model.compiler, self.model.outline.root.context.faults);
        let Some(styled) = self.declared.get(&name.text) else {
            let mut known: Vec<&str> = self.declared.keys().map(String::as_str).take(2000).collect();
            known.sort_unstable();
            let fault = Diagnostic::error(format!("no mesh is named `{}`", name.text)).at(&name.location);
            return faults.refuse(fault.remedy(suggest(&name.text, known)));
        };
        if self.triangles > limits::ROBOT_TRIANGLES {
            let cause = format!("the meshes before this one exceed the limit of {} triangles", limits::ROBOT_TRIANGLES);
            return faults.refuse(Diagnostic::error(cause).at(&name.location).remedy("use coarser meshes"));
        }
        let mesh = match styled.text("file") {
            Some(file) => {
                let address =
                    Named::new(if compiler.strip_path { file_name(&file.text) } else { &file.text }, &file.location);
                // An included file may name meshes from its own folder.
                let main = self.lookup.folder.join(&compiler.mesh_folder);
                let own = styled.element().folder();
                let has_it = |folder: &&Path| folder.join(&address.text).exists();
                match [&*main, &*own].into_iter().find(has_it) {
                    Some(folder) if address.text.to_ascii_lowercase().ends_with(".msh") => {
                        let mesh = self.lookup.file(folder, &address.text).and_then(|found| msh::read(&found.path));
                        Arc::new(faults.take(mesh.map_err(|fault| fault.at(&address.location)))?)
                    }
                    folder => self.cache.load(&address, folder.unwrap_or(&main))?,
                }
            }
            None if styled.text("face").is_some() => Arc::new(written_out(styled)?),
            None => {
                self.model.unused.add("meshes that are generated or have no faces", styled.element());
                return None;
            }
        };
        // Many assets may name one file, and each is worked through.
        self.triangles += mesh.triangles.len();
        let (mesh, scale) = (in_reference_frame(mesh, styled), styled.vector("scale").unwrap_or([1.0; 3].into()));
        let usual = if compiler.exact_meshes { "exact" } else { "legacy" };
        let unit_mass = match styled.choice("inertia", &["legacy", "exact", "shell", "convex"]).unwrap_or(usual) {
            "convex" => None,
            "exact" => Some(mesh.unit_solid(scale)),
            rule => Some(mass::of_faces(&mesh, scale, rule == "shell")),
        };
        Some(MeshAsset { mesh, scale, unit_mass })
    }
}

fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn written_out(styled: &Styled) -> Option<Mesh> {
    let element = styled.element();
    let [vertices, faces] = ["vertex", "face"].map(|name| element.list(&element.require(name)?, 0..=usize::MAX));
    let (vertices, faces) = (vertices?, faces?);
    let is_index = |index: &f64| index.fract() == 0.0 && (0.0..(vertices.len() / 3) as f64).contains(index);
    if vertices.len() % 3 != 0 || faces.len() % 3 != 0 || faces.is_empty() || !faces.iter().all(is_index) {
        let fault = Diagnostic::error("`vertex` and `face` do not make a mesh");
        element.note(fault.remedy("give three numbers for each vertex, and three vertices, from 0, for each face"));
        return None;
    }
    Some(Mesh {
        vertices: vertices.chunks(3).map(Vec3::from_slice).collect(),
        triangles: faces.chunks(3).map(|face| [0, 1, 2].map(|corner| face[corner] as u32)).collect(),
        ..Mesh::default()
    })
}

/// Applies `refpos` and `refquat`, which come before the scale.
fn in_reference_frame(mesh: Arc<Mesh>, styled: &Styled) -> Arc<Mesh> {
    let origin = styled.vector("refpos").unwrap_or(Vec3::zero());
    let axes = orientation::quaternion(styled, "refquat").unwrap_or(Mat3::identity());
    if origin == Vec3::zero() && axes == Mat3::identity() {
        return mesh;
    }
    let mut moved = Arc::unwrap_or_clone(mesh);
    moved.vertices.iter_mut().for_each(|vertex| *vertex = axes.transpose_mul(*vertex - origin));
    Arc::new(Mesh { file: None, ..moved })
}
