//! Convex hulls, with the triangles that lie in one plane joined into one face.

use std::collections::HashMap;

use parry3d_f64::math::Vector;
use parry3d_f64::transformation::try_convex_hull;

use crate::patch::outline;

#[derive(Clone, Debug)]
pub(crate) struct Face {
    pub normal: Vector,
    /// Anticlockwise, seen from outside.
    pub corners: Vec<Vector>,
}

#[derive(Clone, Debug)]
pub(crate) struct Polytope {
    pub vertices: Vec<Vector>,
    pub faces: Vec<Face>,
    pub volume: f64,
    /// For each vertex: the vertices and the faces around it.
    neighbours: Vec<Vec<usize>>,
    faces_at: Vec<Vec<usize>>,
    /// The furthest vertex into each octant.
    starts: [usize; 8],
}

impl Polytope {
    /// `None` for points on one line.
    pub fn around(points: &[Vector]) -> Option<Self> {
        let (vertices, triangles) = try_convex_hull(points).ok().filter(|hull| !hull.1.is_empty())?;
        let triangles: Vec<[usize; 3]> = triangles.into_iter().map(|own| own.map(|index| index as usize)).collect();
        let mut neighbours = vec![Vec::new(); vertices.len()];
        triangles.iter().flat_map(edges).for_each(|(from, to)| neighbours[from].push(to));
        let volume = |own: &[usize; 3]| (vertices[own[0]] - vertices[0]).dot(area(&vertices, own)) / 3.0;
        let octant = |bits: usize| Vector::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
        let mut hull = Self {
            starts: std::array::from_fn(|bits| furthest(&vertices, octant(bits))),
            volume: triangles.iter().map(volume).sum(),
            faces: Vec::new(),
            faces_at: vec![Vec::new(); vertices.len()],
            neighbours,
            vertices,
        };
        hull.join_faces(&triangles);
        (!hull.faces.is_empty()).then_some(hull)
    }

    fn join_faces(&mut self, triangles: &[[usize; 3]]) {
        // Meshes are mostly saved with seven digits.
        let flat = 1e-6 * self.vertices.iter().map(|own| own.length()).fold(0.0, f64::max);
        let owners: HashMap<_, _> =
            triangles.iter().enumerate().flat_map(|(index, own)| edges(own).map(|edge| (edge, index))).collect();
        let areas: Vec<Vector> = triangles.iter().map(|own| area(&self.vertices, own)).collect();
        let (mut largest_first, mut is_taken): (Vec<usize>, _) = ((0..areas.len()).collect(), vec![false; areas.len()]);
        largest_first.sort_by(|&a, &b| areas[b].length_squared().total_cmp(&areas[a].length_squared()));
        for seed in largest_first {
            let Some(normal) = areas[seed].try_normalize().filter(|_| !is_taken[seed]) else { continue };
            let is_level =
                |&vertex: &usize| normal.dot(self.vertices[vertex] - self.vertices[triangles[seed][0]]).abs() <= flat;
            let (mut open, mut members) = (vec![seed], Vec::new());
            while let Some(own) = open.pop() {
                if !is_taken[own] && areas[own].dot(normal) >= 0.0 && triangles[own].iter().all(is_level) {
                    is_taken[own] = true;
                    members.extend(triangles[own]);
                    open.extend(edges(&triangles[own]).into_iter().filter_map(|(from, to)| owners.get(&(to, from))));
                }
            }
            members.sort_unstable();
            members.dedup();
            members.iter().for_each(|&vertex| self.faces_at[vertex].push(self.faces.len()));
            let (mut points, mut corners): (Vec<Vector>, _) =
                (members.iter().map(|&vertex| self.vertices[vertex]).collect(), Vec::new());
            outline(&mut points, |&point| point, normal, flat, &mut corners);
            self.faces.push(Face { normal, corners });
        }
    }

    /// The vertex furthest along `direction`.
    pub fn top(&self, direction: Vector) -> usize {
        /// Among so few, looking at each is quicker than climbing.
        const FEW: usize = 24;
        if self.vertices.len() <= FEW {
            return furthest(&self.vertices, direction);
        }
        let mut best = self.starts[direction.cmpgt(Vector::ZERO).bitmask() as usize];
        let mut height = self.vertices[best].dot(direction);
        loop {
            let from = best;
            for &other in &self.neighbours[from] {
                if self.vertices[other].dot(direction) > height {
                    (best, height) = (other, self.vertices[other].dot(direction));
                }
            }
            if best == from {
                return best;
            }
        }
    }

    /// Of the faces at the furthest vertex, the one that looks most that way.
    pub fn facing(&self, direction: Vector) -> &Face {
        let faces = self.faces_at[self.top(direction)].iter().map(|&index| &self.faces[index]);
        faces.max_by(|a, b| a.normal.dot(direction).total_cmp(&b.normal.dot(direction))).unwrap_or(&self.faces[0])
    }
}

fn edges(&[a, b, c]: &[usize; 3]) -> [(usize, usize); 3] {
    [(a, b), (b, c), (c, a)]
}

fn area(vertices: &[Vector], &[a, b, c]: &[usize; 3]) -> Vector {
    (vertices[b] - vertices[a]).cross(vertices[c] - vertices[a]) * 0.5
}

fn furthest(points: &[Vector], direction: Vector) -> usize {
    let further = |best: (usize, f64), (index, point): (usize, &Vector)| {
        if point.dot(direction) > best.1 { (index, point.dot(direction)) } else { best }
    };
    points.iter().enumerate().fold((0, f64::NEG_INFINITY), further).0
}
