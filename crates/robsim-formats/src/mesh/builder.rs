//! Gathers polygons and placed parts into one mesh, within the limits.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Vec3, limits};
use robsim_model::Mesh;

use super::affine::Affine;
use super::{beyond_limit, damaged};

pub(super) type Color = Option<[f64; 4]>;

#[derive(Default)]
pub(super) struct Builder {
    mesh: Mesh,
    indices: HashMap<[u64; 3], u32>,
    placements: usize,
}

pub(super) fn check_triangles(count: usize) -> Result<(), Diagnostic> {
    if count > limits::TRIANGLES { Err(beyond_limit("triangles", limits::TRIANGLES)) } else { Ok(()) }
}

impl Builder {
    /// Equal corners become one vertex.
    pub fn triangle(&mut self, corners: [Vec3; 3]) -> Result<(), Diagnostic> {
        check_triangles(self.mesh.triangles.len() + 1)?;
        let vertices = &mut self.mesh.vertices;
        self.mesh.triangles.push(corners.map(|corner| {
            *self.indices.entry(corner.key()).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        }));
        Ok(())
    }

    /// Cuts ears off a polygon with a dent, and makes a fan of the rest. Either way it encloses the same volume.
    pub fn polygon(&mut self, corners: &[Vec3]) -> Result<(), Diagnostic> {
        /// Finding ears takes cubic time at worst.
        const MOST_CORNERS: usize = 64;
        if !(4..=MOST_CORNERS).contains(&corners.len()) {
            return self.fan(corners);
        }
        let mut ring = corners.to_vec();
        let normal = ring.windows(2).fold(Vec3::zero(), |sum, pair| sum + (pair[0] - ring[0]).cross(pair[1] - ring[0]));
        let turn = |[a, b, c]: [Vec3; 3]| (b - a).cross(c - a).dot(normal);
        let corner = |ring: &[Vec3], at: usize| [ring.len() - 1, 0, 1].map(|offset| ring[(at + offset) % ring.len()]);
        while ring.len() > 3 && (0..ring.len()).any(|at| turn(corner(&ring, at)) < 0.0) {
            let is_ear = |&at: &usize| {
                let [a, b, c] = corner(&ring, at);
                let covers = |&p: &Vec3| {
                    ![a, b, c].contains(&p) && [[a, b, p], [b, c, p], [c, a, p]].iter().all(|&side| turn(side) >= 0.0)
                };
                turn([a, b, c]) > 0.0 && !ring.iter().any(covers)
            };
            let Some(ear) = (0..ring.len()).find(is_ear) else { break };
            self.triangle(corner(&ring, ear))?;
            ring.remove(ear);
        }
        self.fan(&ring)
    }

    pub fn fan(&mut self, corners: &[Vec3]) -> Result<(), Diagnostic> {
        (2..corners.len()).try_for_each(|last| self.triangle([corners[0], corners[last - 1], corners[last]]))
    }

    pub fn strip(&mut self, corners: &[Vec3]) -> Result<(), Diagnostic> {
        (corners.windows(3).enumerate()).try_for_each(|(at, own)| self.triangle([own[at % 2], own[1 - at % 2], own[2]]))
    }

    /// Colours the triangles that were added since the last call.
    pub fn paint(&mut self, color: Color) {
        let color = color.filter(|parts| parts.iter().all(|part| part.is_finite()));
        let (end, color) = (self.mesh.triangles.len(), color.map(|parts| parts.map(|part| part.clamp(0.0, 1.0))));
        match self.mesh.colors.last_mut() {
            Some(last) if last.0 == end || last.1 == color => last.0 = end,
            _ if end > 0 => self.mesh.colors.push((end, color)),
            _ => {}
        }
    }

    /// Counts one node of a scene at `depth`, since nodes that place each other can multiply without end.
    pub fn visit(&mut self, depth: usize) -> Result<(), Diagnostic> {
        self.placements += 1;
        if depth > limits::NESTING {
            Err(damaged(format!("a node contains itself, or nodes nest deeper than the limit of {}", limits::NESTING)))
        } else if self.placements > limits::MESH_PLACEMENTS {
            Err(beyond_limit("placed nodes and parts", limits::MESH_PLACEMENTS))
        } else {
            Ok(())
        }
    }

    /// Adds a copy of `part`, in its own colours or else in `color`. A mirrored one keeps its outside out.
    pub fn place(&mut self, part: &Mesh, placement: &Affine, color: Color) -> Result<(), Diagnostic> {
        self.visit(0)?;
        check_triangles(self.mesh.triangles.len() + part.triangles.len())?;
        let first = self.mesh.vertices.len() as u32;
        let order = if placement.mirrors() { [0, 2, 1] } else { [0, 1, 2] };
        self.mesh.vertices.extend(part.vertices.iter().map(|&vertex| placement.apply(vertex)));
        let mut start = 0;
        for &(end, own) in part.colors.iter().chain(&[(part.triangles.len(), None)]) {
            let run = &part.triangles[start..end];
            self.mesh.triangles.extend(run.iter().map(|triangle| order.map(|at| first + triangle[at])));
            self.paint(own.or(color));
            start = end;
        }
        Ok(())
    }

    pub fn finish(mut self) -> Mesh {
        self.paint(None);
        if self.mesh.colors.iter().all(|(_, color)| color.is_none()) {
            self.mesh.colors.clear();
        }
        self.mesh
    }
}
