//! The tool's motion, the way back from it to the joints, and the outside force on it. Six-vectors are in world axes.

use std::array::from_fn;
use std::sync::Arc;

use robsim_base::{Mat3, Pose, Real, Vec3, blend, reads_alike};
use robsim_control::dense::{add_transposed, dot, factor, multiply, solve};
use robsim_dynamics::{
    State, Tree, Workspace, Wrench, inverse_dynamics, jacobian, link_motion, link_pose, link_velocity, reactions,
    update_poses, update_velocities,
};

use super::ArmModel;

pub(crate) type Six<T> = [T; 6];

pub(crate) fn joined<T: Real>(linear: Vec3<T>, angular: Vec3<T>) -> Six<T> {
    Wrench { force: linear, torque: angular }.to_array()
}

pub(crate) fn halves<T: Real>(six: Six<T>) -> [Vec3<T>; 2] {
    [Vec3::from_slice(&six), Vec3::from_slice(&six[3..])]
}

pub(crate) fn turned<T: Real>(rotation: &Mat3<T>, six: Six<T>) -> Six<T> {
    let [linear, angular] = halves(six);
    joined(*rotation * linear, *rotation * angular)
}

/// From `pose` to `goal`. The turn is its axis times the sine of its angle.
pub(crate) fn gap<T: Real>(pose: &Pose<T>, goal: &Pose<T>) -> Six<T> {
    let turn =
        (0..3).fold(Vec3::zero(), |sum, axis| pose.rotation.column(axis).cross_add(goal.rotation.column(axis), sum));
    joined(goal.position - pose.position, turn * T::of(0.5))
}

#[derive(Clone)]
pub(crate) struct ToolSpace<T> {
    pub model: Arc<ArmModel>,
    tree: Arc<Tree<T>>,
    ws: Workspace<T>,
    /// Of the last [`ToolSpace::aim`], with no columns for the joints that are not driven.
    pub jacobian: Vec<T>,
    /// Its rows and columns scaled, and the damped square of that, factored.
    scaled: Vec<T>,
    factors: [T; 36],
    row_scales: Six<T>,
    wrenches: Vec<Wrench<T>>,
    rest: Vec<T>,
    spare: Vec<T>,
}

blend!(ToolSpace { tree, row_scales } but { model, ws, jacobian, scaled, factors, wrenches, rest, spare } if |own, other| {
    let [ours, theirs] = [&own.model, &other.model].map(|own| (own.gravity, own.tool, own.payload, &own.joints, own.length, own.sensor));
    reads_alike(&ours, &theirs)
});

impl<T: Real> ToolSpace<T> {
    pub fn new(model: &Arc<ArmModel>, steers_orientation: bool) -> Self {
        let (tree, rest) = (Tree::of(&model.tree), vec![T::zero(); model.joints.len()]);
        Self {
            model: model.clone(),
            ws: Workspace::new(&tree),
            jacobian: rest.repeat(6),
            scaled: rest.repeat(6),
            factors: [T::zero(); 36],
            row_scales: from_fn(|row| T::of(if row < 3 { model.length.recip() } else { steers_orientation.into() })),
            wrenches: vec![Wrench::zero(); tree.link_count()],
            tree: Arc::new(tree),
            spare: rest.clone(),
            rest,
        }
    }

    pub fn tree(&self) -> &Tree<T> {
        &self.tree
    }

    pub fn motion(&mut self, q: &[T], v: &[T]) -> (Pose<T>, Six<T>) {
        update_poses(&self.tree, &mut self.ws, q);
        update_velocities(&self.tree, &mut self.ws, v);
        (
            link_pose(&self.tree, &self.ws, self.model.tool),
            link_velocity(&self.tree, &self.ws, self.model.tool).to_array(),
        )
    }

    /// Also gives [`link_motion`] of the tool.
    pub fn efforts(&mut self, q: &[T], v: Option<&[T]>, a: Option<&[T]>, tau: &mut [T]) -> [Vec3<T>; 3] {
        inverse_dynamics(
            &self.tree,
            &mut self.ws,
            State::new(q, v.unwrap_or(&self.rest)),
            a.unwrap_or(&self.rest),
            tau,
        );
        link_motion(&self.tree, &self.ws, self.model.tool)
    }

    /// Of the tool, which is at `pose`.
    pub fn acceleration(&mut self, pose: &Pose<T>, [q, v, a]: [&[T]; 3]) -> Six<T> {
        inverse_dynamics(&self.tree, &mut self.ws, State::new(q, v), a, &mut self.spare);
        let [linear, angular, _] = link_motion(&self.tree, &self.ws, self.model.tool);
        joined(pose.rotation * linear + Vec3::of(self.model.gravity), pose.rotation * angular)
    }

    /// Takes the Jacobian in the pose of the last [`ToolSpace::motion`].
    pub fn aim(&mut self) {
        /// The square of the singular value below which a direction is given up.
        const DAMPING: f64 = 1e-4;
        let n = self.rest.len();
        jacobian(&self.tree, &self.ws, self.model.tool, &mut self.jacobian);
        for (index, entry) in self.jacobian.iter_mut().enumerate() {
            let joint = &self.model.joints[index % n];
            *entry = if joint.is_driven { *entry } else { T::zero() };
            self.scaled[index] = *entry * self.row_scales[index / n] * T::of(joint.unit);
        }
        let row = |row: usize| &self.scaled[row * n..][..n];
        self.factors =
            from_fn(|index| dot(row(index / 6), row(index % 6)) + T::of(if index % 7 == 0 { DAMPING } else { 0.0 }));
        factor(&mut self.factors, 6);
    }

    /// Adds to `rates` the least that give the tool `more`. A second round wins back what the damping took.
    pub fn resolve(&mut self, more: Six<T>, rates: &mut [T]) {
        self.spare.fill(T::zero());
        for _ in 0..2 {
            let mut missing = [T::zero(); 6];
            multiply(&self.scaled, &self.spare, &mut missing);
            missing = from_fn(|row| more[row] * self.row_scales[row] - missing[row]);
            solve(&self.factors, &mut missing);
            add_transposed(&self.scaled, &missing, &mut self.spare);
        }
        for ((rate, &own), joint) in rates.iter_mut().zip(&self.spare).zip(&self.model.joints) {
            *rate += own * T::of(joint.unit);
        }
    }

    /// The share of `wanted` that the last [`ToolSpace::resolve`] of it has given up.
    pub fn shortfall(&self, wanted: Six<T>) -> T {
        let (wanted, mut given): (Six<T>, _) = (from_fn(|row| wanted[row] * self.row_scales[row]), [T::zero(); 6]);
        multiply(&self.scaled, &self.spare, &mut given);
        let missing: Six<T> = from_fn(|row| wanted[row] - given[row]);
        (dot(&missing, &missing) / dot(&wanted, &wanted).larger(T::of(1e-300))).sqrt()
    }

    /// Adds `weight` times the slope of ln √det(J Jᵀ), for each unit of each joint. Follows [`ToolSpace::aim`].
    pub fn add_dexterity_slope(&self, weight: T, rates: &mut [T]) {
        let n = self.rest.len();
        let column = |all: &[T], joint: usize| from_fn::<T, 6, _>(|row| all[row * n + joint]);
        for moved in 0..n {
            let mut inverse = column(&self.scaled, moved);
            solve(&self.factors, &mut inverse);
            let ([linear, angular], unit) =
                (halves(column(&self.jacobian, moved)), T::of(self.model.joints[moved].unit));
            for (joint, rate) in rates.iter_mut().enumerate() {
                // A joint turns the columns after it, and shifts the tool for those before.
                let [shift, turn] = halves(column(&self.jacobian, joint));
                let change = if joint <= moved {
                    joined(turn.cross(linear), turn.cross(angular))
                } else {
                    joined(angular.cross(shift), Vec3::zero())
                };
                let change: Six<T> = from_fn(|row| change[row] * self.row_scales[row] * unit);
                *rate += weight * T::of(self.model.joints[joint].unit.powi(2)) * dot(&inverse, &change);
            }
        }
    }

    /// What acts on the tool from outside, about its origin: the sensor's `reading` less the weight that hangs on it.
    pub fn outside_force(&mut self, q: &[T], reading: &[T]) -> Six<T> {
        let Some((link, x_link_joint)) = self.model.sensor else { return [T::zero(); 6] };
        reactions(&self.tree, &mut self.ws, State::new(q, &self.rest), &self.rest, &mut self.wrenches);
        let (x_link_joint, [force, torque]) = (Pose::of(&x_link_joint), halves(from_fn(|index| reading[index])));
        let held = self.wrenches[link].rotated(&x_link_joint.rotation);
        let own = Wrench {
            force: force + held.force,
            torque: torque + x_link_joint.position.cross_add(held.force, held.torque),
        };
        update_poses(&self.tree, &mut self.ws, q);
        let [sensor, tool] = [link, self.model.tool].map(|link| link_pose(&self.tree, &self.ws, link));
        let Wrench { force, torque } = own.rotated(&sensor.rotation);
        joined(force, (sensor.position - tool.position).cross_add(force, torque))
    }
}
