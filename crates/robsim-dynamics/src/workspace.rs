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
    /// Of all that hangs on each body. For one with no children it stays zero.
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
            articulated: vec![Articulated::zero(); bodies],
            composite: vec![inertia; bodies],
            pivots: vec![Pivot { column: Wrench::zero(), mobility: T::zero(), spare: T::zero() }; tree.nv()],
            dense: Dense::new(if tree.has_mimics { tree.nv() } else { 0 }),
        }
    }
}

/// The workspace's entries for each body, cut to one length. A pass that works through these keeps their addresses in
/// registers, and needs no bounds check for its own body.
pub(crate) struct PerBody<'a, T> {
    pub turns: &'a mut [Turn<T>],
    pub x_parent_body: &'a mut [Pose<T>],
    pub motions: &'a mut [Motion<T>],
    pub wrenches: &'a mut [Wrench<T>],
}

impl<T> Workspace<T> {
    #[inline(always)]
    pub(crate) fn per_body(&mut self, count: usize) -> PerBody<'_, T> {
        PerBody {
            turns: &mut self.turns[..count],
            x_parent_body: &mut self.x_parent_body[..count],
            motions: &mut self.motions[..count],
            wrenches: &mut self.wrenches[..count],
        }
    }
}
