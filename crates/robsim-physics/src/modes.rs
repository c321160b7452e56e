//! Small vibrations and deflections of flexible links and gears, with every motor held.

use nalgebra::{DMatrix, DVector};
use robsim_base::Vec3;
use robsim_dynamics::{Drives, State, Tree, Workspace, follow, hybrid_dynamics, jacobian, update_poses};
use robsim_model::{Internal, Link, coordinate_starts};

pub struct Structure {
    pub tree: Tree,
    /// The entry of `v` and the stiffness of each spring.
    springs: Vec<(usize, f64)>,
    /// For each entry of `v`. Free bases and passive joints are not.
    held: Vec<bool>,
}

/// How a link's origin gives way.
#[derive(Clone, Copy, Debug)]
pub struct Give {
    /// Under gravity.
    pub sag: f64,
    /// Against a force in the softest direction, with the base and all joints held.
    pub stiffness: Option<f64>,
}

impl Structure {
    pub fn new(links: &[Link], gravity: Vec3, with_gears: bool) -> Self {
        let (tree, starts) = (Tree::new(links, gravity, Drives::Ignored), coordinate_starts(links));
        let (mut springs, mut held) = (Vec::new(), vec![false; tree.nv()]);
        for (Link { joint, .. }, (_, v)) in links.iter().zip(starts).filter(|(link, _)| link.joint.is_axis()) {
            let stiffness = match joint.internal {
                Some(Internal::Spring { stiffness, .. }) => Some(stiffness),
                _ => joint.drive.gear.stiffness.filter(|_| with_gears && joint.drive.actuated),
            };
            springs.extend(stiffness.map(|stiffness| (v, stiffness)));
            held[v] = joint.drive.actuated || stiffness.is_some();
        }
        Self { tree, springs, held }
    }

    pub fn springs(&self) -> usize {
        self.springs.len()
    }

    /// The effort in each spring that holds the pose `q` while the one at `moved` is given a unit of acceleration.
    fn efforts(&self, ws: &mut Workspace, q: &[f64], moved: Option<usize>) -> DVector<f64> {
        let rest = vec![0.0; self.tree.nv()];
        let (mut tau, mut a) = (rest.clone(), rest.clone());
        moved.iter().for_each(|&coordinate| a[coordinate] = 1.0);
        hybrid_dynamics(&self.tree, ws, State::new(q, &rest), &self.held, &mut tau, &mut a);
        DVector::from_iterator(self.springs.len(), self.springs.iter().map(|&(coordinate, _)| tau[coordinate]))
    }

    /// In hertz, from the lowest. Loads are not taken to stiffen or soften anything.
    pub fn frequencies(&self, q: &[f64]) -> Vec<f64> {
        let mut ws = Workspace::new(&self.tree);
        let weights = self.efforts(&mut ws, q, None);
        let columns: Vec<_> =
            self.springs.iter().map(|spring| self.efforts(&mut ws, q, Some(spring.0)) - &weights).collect();
        // Mass over stiffness, since the lowest modes are then the best resolved, and a massless piece does no harm.
        let entry =
            |row: usize, column: usize| columns[column][row] / (self.springs[row].1 * self.springs[column].1).sqrt();
        let matrix = DMatrix::from_fn(columns.len(), columns.len(), entry);
        let mut values = eigenvalues(matrix);
        values.retain(|&value| value > 1e-14);
        values.into_iter().map(|value| 1.0 / (std::f64::consts::TAU * value.sqrt())).collect()
    }

    /// Whether some deflection from `q` frees more energy of weight than it stores.
    pub fn buckles(&self, q: &[f64]) -> bool {
        const NUDGE: f64 = 1e-6;
        let (mut ws, mut matrix) = (Workspace::new(&self.tree), DMatrix::zeros(self.springs.len(), self.springs.len()));
        let weights = self.efforts(&mut ws, q, None);
        for (column, &(coordinate, stiffness)) in self.springs.iter().enumerate() {
            let (mut moved, mut way) = (q.to_vec(), vec![0.0; self.tree.nv()]);
            way[coordinate] = 1.0;
            follow(&self.tree, &mut moved, &way, NUDGE);
            let change = (self.efforts(&mut ws, &moved, None) - &weights) / NUDGE;
            (0..change.len())
                .for_each(|row| matrix[(row, column)] = -change[row] / (stiffness * self.springs[row].1).sqrt());
        }
        eigenvalues(matrix).first().is_some_and(|&greatest| greatest >= 1.0)
    }

    pub fn give(&self, q: &[f64], link: usize) -> Give {
        let (mut ws, nv) = (Workspace::new(&self.tree), self.tree.nv());
        let (weights, mut columns) = (self.efforts(&mut ws, q, None), vec![0.0; 6 * nv]);
        update_poses(&self.tree, &mut ws, q);
        jacobian(&self.tree, &ws, link, &mut columns);
        let moves = DMatrix::from_fn(3, self.springs.len(), |row, spring| columns[row * nv + self.springs[spring].0]);
        let softness =
            DMatrix::from_diagonal(&DVector::from_fn(self.springs.len(), |spring, _| 1.0 / self.springs[spring].1));
        let yielding = &moves * softness;
        let softest = eigenvalues(&yielding * moves.transpose()).into_iter().next().filter(|&value| value > 1e-15);
        Give { sag: (yielding * weights).norm(), stiffness: softest.map(f64::recip) }
    }
}

/// Of a symmetric matrix, from the greatest.
fn eigenvalues(matrix: DMatrix<f64>) -> Vec<f64> {
    let is_sound = !matrix.is_empty() && matrix.iter().all(|entry| entry.is_finite());
    let eigen = is_sound.then(|| matrix.try_symmetric_eigen(f64::EPSILON, 100_000)).flatten();
    let mut values: Vec<f64> = eigen.map(|eigen| eigen.eigenvalues.iter().copied().collect()).unwrap_or_default();
    values.sort_by(|a, b| b.total_cmp(a));
    values
}
