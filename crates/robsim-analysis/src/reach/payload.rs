//! The greatest mass that a tool can hold still.

use robsim_base::Vec3;
use robsim_dynamics::{Drives, State, Tree, Workspace, inverse_dynamics, jacobian, update_poses};
use robsim_model::coordinate_starts;
use robsim_motion::{Situation, Workcell};
use robsim_scenario::Member;

pub(super) struct Scales {
    tree: Tree,
    q: Vec<f64>,
    starts: Vec<(usize, usize)>,
    /// Each entry of `v` that has a limit of effort, with that.
    limits: Vec<(usize, f64)>,
    tool: usize,
    gravity: Vec3,
    /// What the robot has already.
    payload: f64,
}

pub(super) struct Lifter<'a> {
    scales: &'a Scales,
    ws: Workspace<f64>,
    q: Vec<f64>,
    /// Zeros, efforts and a Jacobian.
    scratch: [Vec<f64>; 3],
}

impl Scales {
    /// `None` with no weight, or no limit to it.
    pub fn new(cell: &Workcell, situation: &Situation, member: &Member) -> Option<Self> {
        let (starts, joints) = (coordinate_starts(&cell.links), member.arm.tool_joints(&cell.links).ok()?);
        let limits: Vec<_> =
            joints.into_iter().filter_map(|own| Some((starts[own].1, cell.links[own].joint.limits.effort?))).collect();
        let (tool, gravity, payload, q) = (member.arm.tool, cell.gravity, member.payload, situation.q.clone());
        (!limits.is_empty() && gravity.norm() > 0.0).then(|| Self {
            tree: Tree::new(&cell.links, gravity, Drives::Ignored),
            q,
            starts,
            limits,
            tool,
            gravity,
            payload,
        })
    }

    pub fn lifter(&self) -> Lifter<'_> {
        let scratch = [1, 1, 6].map(|rows| vec![0.0; rows * self.tree.nv()]);
        Lifter { scales: self, ws: Workspace::new(&self.tree), q: self.q.clone(), scratch }
    }
}

impl Lifter<'_> {
    /// Zero where the arm cannot even hold itself, and endless where no joint feels the weight.
    pub fn payload(&mut self, joints: &[usize], q: &[f64]) -> f64 {
        let (Scales { tree, starts, limits, tool, gravity, payload, .. }, [zeros, efforts, rows]) =
            (self.scales, &mut self.scratch);
        joints.iter().zip(q).for_each(|(&link, &own)| self.q[starts[link].0] = own);
        inverse_dynamics(tree, &mut self.ws, State::new(&self.q, zeros), zeros, efforts);
        update_poses(tree, &mut self.ws, &self.q);
        jacobian(tree, &self.ws, *tool, rows);
        let room = |&(at, limit): &(usize, f64)| {
            let per_mass = -gravity.dot(Vec3::from([0, 1, 2].map(|row| rows[row * tree.nv() + at])));
            match per_mass.abs() {
                _ if (efforts[at] - payload * per_mass).abs() > limit => 0.0,
                ..1e-9 => f64::INFINITY,
                _ => payload + (limit.copysign(per_mass) - efforts[at]) / per_mass,
            }
        };
        limits.iter().map(room).fold(f64::INFINITY, f64::min)
    }
}
