//! Scratch memory for the kernels.

use robsim_base::{Pose, Real, Turn, Vec3};

use crate::coupled::Dense;
use crate::forward::Pivot;
use crate::spatial::{Articulated, Inertia, Motion};
use crate::{Tree, Twist, Wrench};

/// Sized once from a tree. No kernel's result depends on what it held before, except where one says so.
#[derive(Clone, Debug)]
pub struct Workspace<T = f64> {
    pub(crate) turns: Vec<Turn<T>>,
    pub(crate) x_parent_body: Vec<Pose<T>>,
    pub(crate) x_world_body: Vec<Pose<T>>,
    pub(crate) motions: Vec<Motion<T>>,
    pub(crate) twists: Vec<Twist<T>>,
    pub(crate) wrenches: Vec<Wrench<T>>,
    pub(crate) articulated: Vec<Articulated<T>>,
    pub(crate) composite: Vec<Inertia<T>>,
    pub(crate) pivots: Vec<Pivot<T>>,
    pub(crate) dense: Dense<T>,
}

impl<T: Real> Workspace<T> {
    pub fn new(tree: &Tree<T>) -> Self {
        let (bodies, inertia, zero) = (tree.bodies.len(), tree.bodies[0].inertia, Vec3::zero());
        Self {
            turns: vec![tree.bodies[0].twist; bodies],
            x_parent_body: vec![Pose::identity(); bodies],
            x_world_body: vec![Pose::identity(); bodies],
            motions: vec![Motion { omega: zero, alpha: zero, accel: zero }; bodies],
            twists: vec![Twist::zero(); bodies],
            wrenches: vec![Wrench::zero(); bodies],
            articulated: vec![Articulated::rigid(&inertia); bodies],
            composite: vec![inertia; bodies],
            pivots: vec![Pivot { column: Wrench::zero(), mobility: T::zero(), spare: T::zero() }; tree.nv()],
            dense: Dense::new(if tree.has_mimics { tree.nv() } else { 0 }),
        }
    }
}
