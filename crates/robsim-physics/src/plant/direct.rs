//! The implicit step of a plant whose joints are all moved by direct drives, for a caller that keeps no books.
//!
//! Nothing in it can stick, and no effort depends on the step's outcome. So it needs neither trials nor guesses, and
//! gives the bits that the whole method gives.

use robsim_base::{Mask, Real};
use robsim_dynamics::{State, forward_dynamics_with};

use super::{Mover, Plant, PlantState, PlantWorkspace};
use crate::drive::Span;

impl Plant {
    pub(super) fn has_only_direct_drives(&self) -> bool {
        let is_smooth = |coordinate| self.tree.friction(coordinate).coulomb == [0.0; 2];
        self.axes.len() == self.tree.nv()
            && self.axes.iter().all(|own| matches!(own.mover, Mover::Servo) && is_smooth(own.v))
            && self.chains.iter().all(|own| own.is_direct())
    }
}

impl<T: Real> Plant<T> {
    /// It says no, and does nothing, once a joint has seized.
    pub(super) fn advance_directly(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>, parts: usize) -> bool {
        T::accelerated(
            #[inline(always)]
            || {
                let mut seized = T::zero();
                for command in &state.commands {
                    seized += command.drive.frozen;
                }
                if T::zero().below(seized).any() {
                    return false;
                }
                for _ in 0..parts {
                    self.take_part(state, ws, self.step / parts as f64);
                }
                true
            },
        )
    }

    #[inline(always)]
    fn take_part(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>, h: f64) {
        // Each joint is an axis with a chain, and has one place in all of these.
        let (count, length, half) = (self.axes.len(), T::of(h), T::of(0.5 * h));
        let (q, v, a, tau) = (&mut state.q[..count], &mut state.v[..count], &mut ws.a[..count], &mut ws.tau[..count]);
        let armature = &mut ws.armature[..count];
        let (middle_q, middle_v) = (&mut ws.trial_q[..count], &mut ws.trial_v[..count]);
        for (joint, ((chain, drive), command)) in
            self.chains.iter().zip(&mut state.drives).zip(&state.commands).enumerate()
        {
            let (feed, span) = (chain.feed(drive, &command.drive), Span { length: h, to_stop: h });
            let offer = chain.offer((drive, &command.drive, feed), (q[joint], v[joint], v[joint]), drive.guess, span);
            tau[joint] = command.outside_effort() - self.tree.friction(joint).viscous_effort(v[joint]) + offer.least;
            armature[joint] = self.damped_armature(joint, v[joint], half) - chain.train.inertia + offer.inertia;
            a[joint] = T::zero();
        }
        for _ in 0..self.passes() {
            for joint in 0..count {
                middle_v[joint] = v[joint] + half * a[joint];
                middle_q[joint] = middle_v[joint].mul_add(half, q[joint]);
            }
            let middle = State { q: middle_q, v: middle_v, loads: &state.loads };
            forward_dynamics_with(&self.tree, &mut ws.kernels, middle, armature, tau, a);
        }
        for joint in 0..count {
            q[joint] = (v[joint] + half * a[joint]).mul_add(length, q[joint]);
            v[joint] += length * a[joint];
        }
    }
}
