//! Which joints get their way. An actuator keeps its course unless that takes more than its limit, and friction holds
//! a joint unless that takes more than it has: the same problem, a bounded effort with a wanted acceleration.
//!
//! It is a convex quadratic programme with bounds, solved by principal pivoting (Júdice and Pires, 1994). Each trial
//! is one pass of hybrid dynamics, and nearly always the first is right.

use robsim_base::{Mask, Real};
use robsim_dynamics::{State, Tree, Workspace, hybrid_dynamics_with};

use crate::actuator::Course;

/// One entry of `v`.
#[derive(Clone, Copy)]
pub(crate) struct Demand<T: Real> {
    pub course: Course<T>,
    /// Bounds on the effort that is left for the links and the rotor, after friction.
    pub least: T,
    pub most: T,
    /// Which bound applies, where the joint is not prescribed.
    pub at_most: T::Mask,
    /// Whether friction is likely to hold it.
    pub is_still: T::Mask,
}

impl<T: Real> Demand<T> {
    /// A first guess at whether friction gets its way.
    #[inline(always)]
    pub fn sticks(&self) -> T::Mask {
        self.least.below(self.most) & self.is_still
    }

    #[inline(always)]
    pub fn bound(&self) -> T {
        T::select(self.at_most, self.most, self.least)
    }
}

/// Mends the guess in `prescribed` and `demands` until it is consistent, and leaves the result in `tau` and `a`.
#[inline(always)]
pub(crate) fn settle<T: Real>(
    tree: &Tree<T>,
    ws: &mut Workspace<T>,
    state: State<T>,
    (demands, prescribed): (&mut [Demand<T>], &mut [T::Mask]),
    (armature, tau, a): (&[T], &mut [T], &mut [T]),
) {
    /// Changing all wrong joints at once is quick but can cycle. Changing only the first always ends.
    const BOLD_TRIALS: usize = 6;
    let last_trial = BOLD_TRIALS + 50 + 4 * demands.len();
    for trial in 0..=last_trial {
        for (coordinate, demand) in demands.iter().enumerate() {
            (tau[coordinate], a[coordinate]) = (demand.bound(), demand.course.start);
        }
        hybrid_dynamics_with(tree, ws, state, (prescribed, armature), tau, a);
        if trial == last_trial {
            return;
        }
        let mut changed = T::everywhere(false);
        for (coordinate, demand) in demands.iter_mut().enumerate() {
            let (held, wanted) = (prescribed[coordinate], demand.course.start);
            let (too_much, too_little) = (demand.most.below(tau[coordinate]), tau[coordinate].below(demand.least));
            let overshoots =
                (demand.at_most & wanted.below(a[coordinate])) | (!demand.at_most & a[coordinate].below(wanted));
            let is_wrong = (held & (too_much | too_little)) | (!held & overshoots & demand.least.below(demand.most));
            let changes = if trial < BOLD_TRIALS { is_wrong } else { is_wrong & !changed };
            prescribed[coordinate] = (held & !changes) | (!held & changes);
            demand.at_most = (held & too_much) | (!held & demand.at_most);
            changed = changed | changes;
        }
        if !changed.any() {
            return;
        }
    }
}
