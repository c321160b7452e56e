//! A mesh as convex pieces. V-HACD takes seconds, so what it finds is kept in a folder.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::path::Path;

use parry3d_f64::math::Vector;
use parry3d_f64::transformation::vhacd::{VHACD, VHACDParameters};
use robsim_model::separate_bodies;

use crate::polytope::Polytope;

/// Bodies in one mesh that are each given pieces of their own.
const MOST_BODIES: usize = 64;
/// The share of its hull that a body fills if it is to count as convex.
const CONVEX: f64 = 0.99;

/// Equal vertices are one.
pub(crate) fn convex_pieces(vertices: &[Vector], triangles: &[[u32; 3]], cache: Option<&Path>) -> Vec<Polytope> {
    let mut bodies = separate_bodies(vertices.len(), triangles);
    if bodies.len() > MOST_BODIES {
        bodies = vec![triangles.to_vec()];
    }
    let pieces = |body: &Vec<[u32; 3]>| {
        let corners = |own: &[u32; 3]| own.map(|index| vertices[index as usize]);
        let points: Vec<Vector> = body.iter().flat_map(corners).collect();
        let tetrahedra = body.iter().map(corners).map(|[a, b, c]| (a - points[0]).dot((b - a).cross(c - a)) / 6.0);
        let volume = tetrahedra.sum::<f64>().abs();
        match Polytope::around(&points) {
            Some(hull) if volume < CONVEX * hull.volume && hull.faces.len() > 2 => {
                let pieces: Vec<_> = cached(&points, cache).iter().filter_map(|own| Polytope::around(own)).collect();
                if pieces.is_empty() { vec![hull] } else { pieces }
            }
            hull => hull.into_iter().collect(),
        }
    };
    bodies.iter().flat_map(pieces).collect()
}

/// Every three of `points` are a triangle. A cache that cannot be read or written only costs time.
fn cached(points: &[Vector], cache: Option<&Path>) -> Vec<Vec<Vector>> {
    let mut hasher = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), points.iter().map(|own| own.to_array().map(f64::to_bits)).collect::<Vec<_>>())
        .hash(&mut hasher);
    let file = cache.map(|folder| folder.join(format!("{:016x}.pieces", hasher.finish())));
    if let Some(pieces) = file.as_ref().and_then(|file| decode(&std::fs::read(file).ok()?)) {
        return pieces;
    }
    let pieces = decompose(points);
    let save = |(folder, file)| {
        std::fs::create_dir_all(folder).ok()?;
        let mut draft = tempfile::NamedTempFile::new_in(folder).ok()?;
        draft.write_all(&encode(&pieces)).ok()?;
        draft.persist(file).ok()
    };
    cache.zip(file).and_then(save);
    pieces
}

fn decompose(points: &[Vector]) -> Vec<Vec<Vector>> {
    let parameters = VHACDParameters { resolution: 64, concavity: 0.002, max_convex_hulls: 64, ..Default::default() };
    let triangles: Vec<[u32; 3]> = (0..points.len() as u32 / 3).map(|own| [0, 1, 2].map(|at| 3 * own + at)).collect();
    let parts =
        VHACD::decompose(&parameters, points, &triangles, true).compute_primitive_intersections(points, &triangles);
    parts.iter().filter_map(|own| Some(Polytope::around(own)?.vertices)).collect()
}

/// The points as numbers, with one that is not a number after each piece.
fn encode(pieces: &[Vec<Vector>]) -> Vec<u8> {
    let points = pieces.iter().flat_map(|own| own.iter().chain([&Vector::NAN]));
    points.flat_map(|own| own.to_array()).flat_map(f64::to_le_bytes).collect()
}

fn decode(bytes: &[u8]) -> Option<Vec<Vec<Vector>>> {
    let numbers: Vec<f64> = bytes.as_chunks().0.iter().copied().map(f64::from_le_bytes).collect();
    let points: Vec<Vector> = numbers.as_chunks().0.iter().copied().map(Vector::from_array).collect();
    let (_, all) = points.split_last().filter(|(last, _)| last.is_nan() && bytes.len().is_multiple_of(24))?;
    Some(all.split(|own| !own.is_finite()).map(<[_]>::to_vec).collect())
}
