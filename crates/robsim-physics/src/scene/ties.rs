//! Joints that close a chain, latches, and the hold of bolts.

use robsim_base::{Pose, Vec3};
use robsim_model::ClosureKind;

use super::stepping::{Cause, Columns, Pairing, six};
use super::{Scene, SceneWorkspace, USUAL_RELAXATION};
use crate::solver::Row;

#[derive(Clone, Debug)]
pub struct Tie {
    pub kind: ClosureKind,
    pub bodies: [usize; 2],
    /// Its frame in each.
    pub frames: [Pose; 2],
    /// Linear and angular.
    pub stiffness: [f64; 2],
    /// If there are any, it holds only while one of these does.
    pub bolts: Vec<usize>,
}

impl Tie {
    /// A stiffness at which `mass`, of about this `size`, gives way by a nanometre under ten times its weight.
    pub fn rigid(mass: f64, size: f64) -> [f64; 2] {
        [1e11 * mass, 1e11 * mass * size * size]
    }

    /// The shift and the turn from the first frame to the second that it does not allow, where its bodies have `poses`.
    pub fn error(&self, poses: [Pose; 2]) -> [Vec3; 2] {
        let [a, b] = [0, 1].map(|side| poses[side] * self.frames[side]);
        let (shift, turn) = a.offset_to(&b);
        match self.kind {
            ClosureKind::Ball => [shift, Vec3::zero()],
            ClosureKind::Revolute => [shift, a.rotation.column(2).cross(b.rotation.column(2))],
            ClosureKind::Fixed => [shift, turn],
        }
    }

    /// About how many of its first frame's axes it does not let turn.
    pub fn held_turns(&self) -> usize {
        [0, 2, 3][self.kind as usize]
    }
}

impl SceneWorkspace {
    pub(super) fn add_ties(&mut self, scene: &Scene, h: f64, links: Columns) {
        for (index, tie) in scene.ties.iter().enumerate() {
            if !tie.bolts.is_empty() && tie.bolts.iter().all(|&own| self.next.bolts[own].is_out) {
                continue;
            }
            let [a, b] = tie.bodies.map(|own| self.kinematics[own]);
            let (frame, error) = (a.pose * tie.frames[0], tie.error([a.pose, b.pose]));
            let origin = error[0].mul_add(0.5, frame.position);
            let mut bias = self.bias(tie.bodies, (origin, (a.velocity_at(origin) + b.velocity_at(origin)) * 0.5), h);
            // The axes turn with the first body.
            bias[1] += b.velocity.angular.cross(a.velocity.angular) * (0.5 * h);
            for (half, count) in [3, tie.held_turns()].into_iter().enumerate() {
                let stiffness = tie.stiffness[half];
                for axis in (0..count).map(|axis| frame.rotation.column(axis)) {
                    let direction = if half == 0 { six(axis, Vec3::zero()) } else { six(Vec3::zero(), axis) };
                    let push = -stiffness * axis.dot(bias[half].mul_add(-0.25 * h, error[half]));
                    self.problem.rows.push(Row::spring(direction, push, stiffness * h.max(USUAL_RELAXATION)));
                }
            }
            self.close_couple(scene, Pairing { bodies: tie.bodies, origin, cause: Cause::Tie(index) }, bias, links);
        }
    }
}
