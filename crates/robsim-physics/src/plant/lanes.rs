//! Plants side by side, each on a lane of its own.

use robsim_base::{Blend, Real, blend};

use super::{Axis, Mover, Plant, PlantState, PlantWorkspace};

impl<T: Real> Blend<T> for Mover<T> {
    fn blend(&mut self, other: &Self, lane: usize) -> bool {
        match (self, other) {
            (Self::Spring { stiffness, damping }, Self::Spring { stiffness: theirs, damping: their_damping }) => {
                stiffness.blend(theirs, lane) && damping.blend(their_damping, lane)
            }
            (own, other) => std::mem::discriminant(own) == std::mem::discriminant(other),
        }
    }
}

blend!(Axis { mover, effort_limit, rate_limits, brake } equal { link, q, v, locks, stops });
blend!(Plant { tree, axes, chains, damping_rates }
    equal { others, guided, has_nonlinear_drives, is_direct, integrator, step, implicit_parts }
    but { mechanisms });
blend!(PlantState { q, v, commands, guides, loads, drives, dissipated, flyers });

impl<T: Real> Plant<T> {
    /// [`Plant::respond`], for a caller that wants the efforts but no acceleration. What a servo with a lossless gear
    /// gives does not depend on that, and the step finds its own.
    pub fn respond_with_efforts(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        let are_servos =
            || self.axes.len() == self.tree.nv() && self.axes.iter().all(|own| matches!(own.mover, Mover::Servo));
        let are_lossless = || self.chains.iter().all(|own| own.train.is_lossless);
        if self.is_direct || (are_servos() && are_lossless()) {
            self.find_efforts(state, ws)
        } else {
            self.respond(state, ws)
        }
    }
}
