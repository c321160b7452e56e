//! Closes the chains at the start, by moving the passive joints that the scenario says nothing of.

use robsim_base::Diagnostic;
use robsim_base::units::Kind;
use robsim_control::Matrix;
use robsim_dynamics::{Drives, Tree, Workspace, follow, link_pose, update_poses};
use robsim_model::{JointKind, coordinate_starts};

use crate::World;

/// In metres and radians: what is left to rounding, and what a file's own rounding may leave.
const CLOSED: f64 = 1e-12;
const NEARLY: f64 = 1e-6;

struct Chains<'a> {
    world: &'a World,
    tree: Tree,
}

impl Chains<'_> {
    /// Six numbers for each closure, once `q` has followed `v` for `time`.
    fn errors(&self, q: &[f64], v: &[f64], time: f64) -> Matrix {
        let (mut q, mut ws) = (q.to_vec(), Workspace::new(&self.tree));
        follow(&self.tree, &mut q, v, time);
        update_poses(&self.tree, &mut ws, &q);
        let poses = self.world.body_poses((0..self.world.links.len()).map(|link| link_pose(&self.tree, &ws, link)));
        let ties = self.world.touching.closures.iter().map(|own| &own.1);
        let all: Vec<f64> =
            ties.flat_map(|tie| tie.error(tie.bodies.map(|own| poses[own]))).flat_map(|own| own.to_array()).collect();
        Matrix::from_vec(all.len(), 1, all)
    }

    fn rates(&self, q: &[f64], v: &[f64]) -> Matrix {
        const SHORT: f64 = 1e-6;
        (self.errors(q, v, SHORT) - self.errors(q, v, -SHORT)) / (2.0 * SHORT)
    }

    /// The least velocity of the entries `free` that takes `errors` away in a second.
    fn mend(&self, q: &[f64], free: &[usize], errors: &Matrix) -> Vec<f64> {
        let unit = |coordinate: usize| (0..self.tree.nv()).map(|own| f64::from(own == coordinate)).collect::<Vec<_>>();
        let columns: Vec<Matrix> = free.iter().map(|&own| self.rates(q, &unit(own))).collect();
        let slopes = Matrix::from_fn(errors.nrows(), free.len(), |row, column| columns[column][row]);
        let damped = slopes.transpose() * &slopes + Matrix::identity(free.len(), free.len()) * 1e-13;
        let (mut v, found) = (vec![0.0; self.tree.nv()], damped.lu().solve(&(slopes.transpose() * -errors)));
        free.iter().zip(found.iter().flatten()).for_each(|(&coordinate, &own)| v[coordinate] = own);
        v
    }
}

/// `stated` says by link whether the scenario gives a position and a velocity. `drawn` is the pose of the robots' files,
/// from which the chains are led, so that they stay on its branch. An error comes with the closure's number.
pub(crate) fn assemble(
    world: &World,
    (stated, drawn): (&[(bool, bool)], &[f64]),
    (q, v): (&mut [f64], &mut [f64]),
) -> Result<(), (usize, Diagnostic)> {
    const STAGES: usize = 24;
    const ROUNDS: usize = 40;
    const LONGEST_MOVE: f64 = 0.3;
    let (chains, starts) = (
        Chains { world, tree: Tree::new(&world.links, world.gravity, Drives::Ignored) },
        coordinate_starts(&world.links),
    );
    let free = |is_stated: fn(&(bool, bool)) -> bool| -> Vec<usize> {
        let joints = world.links.iter().map(|own| &own.joint).zip(stated).zip(&starts);
        let passive = joints.filter(|((joint, stated), _)| {
            joint.internal.is_none()
                && !is_stated(stated)
                && (joint.kind == JointKind::Ball || (joint.is_axis() && !joint.drive.actuated))
        });
        passive.flat_map(|((joint, _), start)| start.1..start.1 + joint.kind.sizes().1).collect()
    };
    let (placed, goal) = (free(|own| own.0), q.to_vec());
    let led: Vec<_> = (0..world.links.len())
        .filter(|&own| world.links[own].joint.is_axis() && !placed.contains(&starts[own].1))
        .collect();
    let is_open = chains.errors(q, v, 0.0).amax() > CLOSED;
    for stage in (0..=STAGES).filter(|_| is_open) {
        for entry in led.iter().map(|&own| starts[own].0) {
            q[entry] = goal[entry] + (drawn[entry] - goal[entry]) * (STAGES - stage) as f64 / STAGES as f64;
        }
        for _ in (0..ROUNDS).take_while(|_| !placed.is_empty()) {
            let change = chains.mend(q, &placed, &chains.errors(q, v, 0.0));
            let size = change.iter().fold(0.0, |most: f64, own| most.max(own.abs()));
            follow(&chains.tree, q, &change, (LONGEST_MOVE / size).min(1.0));
            if size < CLOSED {
                break;
            }
        }
    }
    let errors = chains.errors(q, v, 0.0);
    if let Some(row) = errors.iter().position(|own| !(own.abs() <= NEARLY)) {
        let kind = if row % 6 < 3 { Kind::Length } else { Kind::Angle };
        let cause = format!(
            "this chain cannot be closed at the start: it stays open by {}",
            kind.show(errors.rows(row / 3 * 3, 3).norm())
        );
        let remedy =
            "check its lengths; the joints that are to find their own start need drive = \"none\", and no `start`";
        return Err((row / 6, Diagnostic::error(cause).remedy(remedy)));
    }
    let moved = free(|own| own.1);
    if !moved.is_empty() {
        let change = chains.mend(q, &moved, &chains.rates(q, v));
        v.iter_mut().zip(change).for_each(|(own, more)| *own += more);
    }
    Ok(())
}
