//! Joint rates for a wanted tool velocity, by least squares that is damped only near a singularity.
//! Chiaverini, Siciliano and Egeland, "Review of the damped least-squares inverse kinematics" (1994).

use nalgebra::{Matrix6, Matrix6xX, Vector6};
use robsim_base::Pose;
use robsim_dynamics::{Tree, Twist, Workspace, jacobian, link_pose, update_poses};
use robsim_model::{JointKind, Link, coordinate_starts};

/// Some joints of a mechanism and the tool that they move, while all its other joints stand still.
#[derive(Clone)]
pub struct Chain<'a> {
    tree: &'a Tree,
    ws: Workspace,
    q: Vec<f64>,
    /// For each joint: its place in `q` and in `v`, and the motion that counts as one unit.
    joints: Vec<(usize, usize, f64)>,
    tool: usize,
    /// The length that counts as much as a radian, so that arms of all sizes are treated alike.
    length: f64,
    steers_orientation: bool,
    jacobian: Vec<f64>,
}

impl<'a> Chain<'a> {
    /// `joints` are links whose joints have one axis, from the base outwards. `q` is the whole mechanism's.
    pub fn new(
        tree: &'a Tree,
        links: &[Link],
        q: &[f64],
        joints: &[usize],
        tool: usize,
        steers_orientation: bool,
    ) -> Self {
        let mut ws = Workspace::new(tree);
        update_poses(tree, &mut ws, q);
        let origins: Vec<_> = joints.iter().chain([&tool]).map(|&link| link_pose(tree, &ws, link).position).collect();
        let length = origins.windows(2).map(|pair| (pair[1] - pair[0]).norm()).sum::<f64>();
        let length = if length > 1e-6 { length } else { 1.0 };
        let starts = coordinate_starts(links);
        let joint = |&link: &usize| {
            (starts[link].0, starts[link].1, if links[link].joint.kind == JointKind::Prismatic { length } else { 1.0 })
        };
        let (joints, jacobian) = (joints.iter().map(joint).collect(), vec![0.0; 6 * tree.nv()]);
        Self { tree, ws, q: q.to_vec(), joints, tool, length, steers_orientation, jacobian }
    }

    pub(crate) fn positions(&self) -> Vec<f64> {
        self.joints.iter().map(|&(q, ..)| self.q[q]).collect()
    }

    /// Moves the joints, and returns the tool's pose in the world.
    pub(crate) fn move_to(&mut self, positions: &[f64]) -> Pose {
        for (&(q, ..), &position) in self.joints.iter().zip(positions) {
            self.q[q] = position;
        }
        update_poses(self.tree, &mut self.ws, &self.q);
        link_pose(self.tree, &self.ws, self.tool)
    }

    /// The parts of `twist` that are steered, in units in which they compare.
    pub(crate) fn scaled(&self, twist: Twist) -> Vector6<f64> {
        let angular = twist.angular * f64::from(self.steers_orientation);
        Twist { linear: twist.linear * (1.0 / self.length), angular }.to_array().into()
    }

    /// The least joint rates that give `twist` where [`Chain::move_to`] left the tool, and the share of it they miss.
    ///
    /// A direction whose singular value is above `threshold` is followed exactly. Below it the damping sets in
    /// smoothly, and no rate exceeds 1.2 / `threshold` times the scaled twist.
    pub(crate) fn rates(&mut self, twist: Twist, threshold: f64) -> (Vec<f64>, f64) {
        jacobian(self.tree, &self.ws, self.tool, &mut self.jacobian);
        let (nv, row_scales) =
            (self.tree.nv(), self.scaled(Twist { linear: [1.0; 3].into(), angular: [1.0; 3].into() }));
        let matrix = Matrix6xX::from_fn(self.joints.len(), |row, column| {
            let (_, v, unit) = self.joints[column];
            self.jacobian[row * nv + v] * row_scales[row] * unit
        });
        let square: Matrix6<f64> = &matrix * matrix.transpose();
        let Some(eigen) = square.try_symmetric_eigen(f64::EPSILON, 500) else {
            return (vec![f64::NAN; self.joints.len()], 1.0);
        };
        let (wanted, floor) = (self.scaled(twist), threshold * threshold);
        let gains = eigen.eigenvalues.map(|value| 1.0 / (value + floor * (1.0 - value / floor).max(0.0).powi(2)));
        let rates = matrix.tr_mul(&(eigen.eigenvectors * eigen.eigenvectors.tr_mul(&wanted).component_mul(&gains)));
        let missed = (&matrix * &rates - wanted).norm() / wanted.norm().max(1e-12);
        (rates.iter().zip(&self.joints).map(|(rate, &(.., unit))| rate * unit).collect(), missed)
    }
}
