//! The files that a written robot's meshes lie in.

use std::collections::HashMap;
use std::f64::consts::PI;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use robsim_base::Vec3;
use robsim_model::Mesh;

pub(super) struct MeshFiles {
    place: PathBuf,
    /// The folder, beside the robot file, for meshes that have to be made.
    own_folder: String,
    addresses: HashMap<*const Mesh, String>,
    sphere: Option<Arc<Mesh>>,
    /// Kept, so that no other mesh gets their addresses.
    others: Vec<Arc<Mesh>>,
    pub made: Vec<(PathBuf, String)>,
}

impl MeshFiles {
    pub fn new(place: &Path) -> Self {
        let own_folder = format!("{}_meshes", place.file_stem().unwrap_or_default().to_string_lossy());
        Self {
            place: place.to_owned(),
            own_folder,
            addresses: HashMap::new(),
            sphere: None,
            others: Vec::new(),
            made: Vec::new(),
        }
    }

    /// The mesh's own file if it has one that `is_readable` by its ending, and else a new OBJ file.
    pub fn address(&mut self, mesh: &Arc<Mesh>, is_readable: fn(&str) -> bool) -> String {
        let ending =
            |file: &&PathBuf| is_readable(&file.extension().unwrap_or_default().to_string_lossy().to_lowercase());
        if let Some(file) = mesh.file.as_ref().filter(ending) {
            return relative_to_file(file, &self.place);
        }
        let make = || {
            let address = format!("{}/{}.obj", self.own_folder, self.made.len() + 1);
            let vertices = mesh.vertices.iter().map(|Vec3 { x, y, z }| format!("v {x:?} {y:?} {z:?}\n"));
            let faces = mesh.triangles.iter().map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
            self.made.push((self.place.with_file_name(&address), vertices.chain(faces).collect()));
            address
        };
        self.addresses.entry(Arc::as_ptr(mesh)).or_insert_with(make).clone()
    }

    pub fn made(&mut self, mesh: Mesh) -> String {
        let mesh = Arc::new(mesh);
        self.others.push(mesh.clone());
        self.address(&mesh, |_| false)
    }

    /// A ball of radius 1, which a scale makes any ellipsoid.
    pub fn unit_sphere(&mut self) -> String {
        let sphere = self.sphere.get_or_insert_with(|| Arc::new(unit_sphere())).clone();
        self.address(&sphere, |_| false)
    }
}

fn unit_sphere() -> Mesh {
    const RINGS: u32 = 16;
    const AROUND: u32 = 32;
    let mut mesh = Mesh::default();
    for (ring, place) in (0..=RINGS).flat_map(|ring| (0..AROUND).map(move |place| (ring, place))) {
        let (down, round) = (PI * f64::from(ring) / f64::from(RINGS), 2.0 * PI * f64::from(place) / f64::from(AROUND));
        let radius = if ring % RINGS == 0 { 0.0 } else { down.sin() };
        mesh.vertices.push(Vec3::new(radius * round.cos(), radius * round.sin(), down.cos()));
        let (here, next) = (ring * AROUND + place, ring * AROUND + (place + 1) % AROUND);
        mesh.triangles.extend((ring + 1 < RINGS).then_some([here, here + AROUND, next + AROUND]));
        mesh.triangles.extend((0 < ring && ring < RINGS).then_some([here, next + AROUND, next]));
    }
    mesh
}

/// `file` as the file at `place` would name it. With nothing but the root in common, the whole path is more robust.
pub fn relative_to_file(file: &Path, place: &Path) -> String {
    // The place may be yet to come, so links are resolved in the part of each path that exists.
    let [file, folder] = [file.to_owned(), place.with_file_name(".")].map(|path| {
        let whole = std::path::absolute(&path).unwrap_or(path);
        let real =
            whole.ancestors().find_map(|known| Some(known.canonicalize().ok()?.join(whole.strip_prefix(known).ok()?)));
        real.unwrap_or(whole)
    });
    let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    let upwards = folder.components().skip(shared).map(|_| Component::ParentDir);
    let path: PathBuf =
        if shared > 1 { upwards.chain(file.components().skip(shared)).collect() } else { file.components().collect() };
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}
