//! Joins faces into shells whose triangles all face outwards. IGES does not say which way a face looks.

use std::collections::HashMap;

use robsim_base::{Diagnostic, Vec3};
use robsim_model::Bounds;

use super::trim::Face;
use crate::mesh::builder::Builder;

pub(super) struct Shell {
    pub faces: Vec<Face>,
    pub is_closed: bool,
}

fn reverse(face: &mut Face) {
    face.triangles.iter_mut().for_each(|triangle| triangle.reverse());
    face.rim.iter_mut().for_each(|segment| segment.reverse());
}

/// The same in both directions, and which of the two this is.
fn name(&[a, b]: &[Vec3; 2]) -> ([[u64; 3]; 2], bool) {
    let (a, b) = (a.key(), b.key());
    ([a.min(b), a.max(b)], a < b)
}

pub(super) fn join(faces: Vec<Face>) -> Vec<Shell> {
    let mut users: HashMap<_, Vec<(usize, bool)>> = HashMap::new();
    for (index, face) in faces.iter().enumerate() {
        face.rim.iter().map(name).for_each(|(edge, rises)| users.entry(edge).or_default().push((index, rises)));
    }
    let (mut loose, mut shells) = (faces.into_iter().map(Some).collect::<Vec<_>>(), Vec::new());
    for first in 0..loose.len() {
        let (mut waiting, mut faces) = (vec![(first, false)], Vec::new());
        while let Some((index, is_reversed)) = waiting.pop() {
            let Some(mut face) = loose[index].take() else { continue };
            if is_reversed {
                reverse(&mut face);
            }
            for (edge, rises) in face.rim.iter().map(name) {
                if let pair @ [_, _] = &users[&edge][..] {
                    waiting.extend(pair.iter().map(|&(other, own)| (other, own == rises)));
                }
            }
            faces.push(face);
        }
        if !faces.is_empty() {
            shells.push(Shell::new(faces));
        }
    }
    shells
}

impl Shell {
    fn new(faces: Vec<Face>) -> Self {
        let mut balance: HashMap<_, i64> = HashMap::new();
        for (edge, rises) in faces.iter().flat_map(|face| &face.rim).map(name) {
            *balance.entry(edge).or_default() += if rises { 1 } else { -1 };
        }
        let mut shell = Self { faces, is_closed: balance.values().all(|&sum| sum == 0) };
        let Bounds { lower, upper } = shell.bounds();
        let volumes = shell.seen_from((lower + upper) * 0.5).map(|[a, b, c]| a.dot(b.cross(c)));
        if volumes.sum::<f64>() < 0.0 {
            shell.turn_inside_out();
        }
        shell
    }

    fn seen_from(&self, point: Vec3) -> impl Iterator<Item = [Vec3; 3]> {
        self.faces.iter().flat_map(|face| &face.triangles).map(move |triangle| triangle.map(|corner| corner - point))
    }

    pub fn bounds(&self) -> Bounds {
        Bounds::of_points(self.seen_from(Vec3::zero()).flatten()).unwrap_or_default()
    }

    pub fn turn_inside_out(&mut self) {
        self.faces.iter_mut().for_each(reverse);
    }

    /// Whether some points spread over `other` all lie inside: from there, this shell fills the whole view.
    pub fn surrounds(&self, other: &Self) -> bool {
        const SAMPLES: usize = 8;
        let count: usize = other.faces.iter().map(|face| face.triangles.len()).sum();
        other.seen_from(Vec3::zero()).step_by(count / SAMPLES + 1).all(|[a, b, c]| {
            let half_angles = self.seen_from((a + b + c) * (1.0 / 3.0)).map(|[a, b, c]| {
                let [p, q, r] = [a, b, c].map(Vec3::norm);
                a.dot(b.cross(c)).atan2(p * q * r + a.dot(b) * r + b.dot(c) * p + c.dot(a) * q)
            });
            half_angles.sum::<f64>().abs() > std::f64::consts::PI
        })
    }

    pub fn add_to(&self, builder: &mut Builder) -> Result<(), Diagnostic> {
        for face in &self.faces {
            face.triangles.iter().try_for_each(|&triangle| builder.triangle(triangle))?;
            builder.paint(face.color);
        }
        Ok(())
    }
}
