//! MuJoCo's own binary meshes: four counts, then vertices, normals, texture coordinates and faces, in 32-bit words.

use std::path::Path;

use robsim_base::{Diagnostic, Source, Vec3, limits};
use robsim_model::Mesh;

pub(super) fn read(path: &Path) -> Result<Mesh, Diagnostic> {
    parse(&Source::read_bytes(path, limits::FILE_BYTES)?).ok_or_else(|| {
        Diagnostic::error(format!("`{}` is not one of MuJoCo's binary meshes with faces", path.display()))
            .remedy("export it as STL or OBJ")
    })
}

fn parse(bytes: &[u8]) -> Option<Mesh> {
    let (counts, words) = bytes.as_chunks::<4>().0.split_first_chunk::<4>()?;
    let [vertices, normals, places, faces] = counts.map(|word| u64::from(u32::from_le_bytes(word)));
    if faces == 0 || 3 * (vertices + normals + faces) + 2 * places != words.len() as u64 {
        return None;
    }
    let (points, corners) = (&words[..3 * vertices as usize], &words[words.len() - 3 * faces as usize..]);
    let point = |words: &[[u8; 4]; 3]| Vec3::from(words.map(|word| f64::from(f32::from_le_bytes(word))));
    let mesh = Mesh {
        vertices: points.as_chunks().0.iter().map(point).collect(),
        triangles: corners.as_chunks::<3>().0.iter().map(|face| face.map(u32::from_le_bytes)).collect(),
        ..Mesh::default()
    };
    let is_sound = mesh.triangles.as_flattened().iter().all(|&index| u64::from(index) < vertices)
        && mesh.vertices.iter().all(|vertex| vertex.norm() <= limits::MAGNITUDE);
    is_sound.then_some(mesh)
}
