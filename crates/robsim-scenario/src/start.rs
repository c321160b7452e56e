//! Where a simulation starts: at the beginning of its task or, for a linear model, at rest in any pose.

use robsim_model::{Internal, coordinate_starts};
use robsim_sim::Time;

use crate::contact::holds::{Place, first_places};
use crate::{Scenario, World};

#[derive(Clone, Debug)]
pub struct Start {
    pub q: Vec<f64>,
    pub(crate) v: Vec<f64>,
    pub(crate) places: Vec<Place>,
    /// The outside forces of this moment act.
    pub time: Time,
    /// Whether steady efforts hold the pose, and all that has no derivative is left out.
    pub(crate) is_trimmed: bool,
    /// Whether contact and stops are left out, and the caller watches for them and for a runaway.
    pub(crate) is_watched: bool,
}

impl Scenario {
    pub(crate) fn beginning(&self) -> Start {
        let places = first_places(&self.world);
        Start {
            q: self.plan.start.q.clone(),
            v: self.plan.start_v.clone(),
            places,
            time: Time::ZERO,
            is_trimmed: false,
            is_watched: false,
        }
    }

    /// At rest in the pose that the task commands at each of `times`, with what the tools then hold. Wheels spin on.
    pub fn at_rest(&self, times: &[Time]) -> Vec<Start> {
        let (plan, starts) = (&self.plan, coordinate_starts(&self.world.links));
        let mut v = vec![0.0; plan.start_v.len()];
        let wheels =
            self.world.links.iter().zip(&starts).filter(|(link, _)| link.joint.internal == Some(Internal::Wheel));
        wheels.for_each(|(_, &(_, own))| v[own] = plan.start_v[own]);
        let at = |&time: &Time| {
            let robsim_motion::Situation { q, places } = plan.situation_at(&self.task, time);
            Start { q, v: v.clone(), places, time, is_trimmed: true, is_watched: false }
        };
        times.iter().map(at).collect()
    }
}

impl Start {
    /// Whether a linear model would be the same here as at `other`.
    pub fn is_like(&self, other: &Self, world: &World) -> bool {
        let holders = |own: &Self| own.places.iter().map(|place| place.holder).collect::<Vec<_>>();
        let forces = |own: &Self| world.forces.iter().map(|force| force.window.contains(own.time)).collect::<Vec<_>>();
        self.q == other.q && holders(self) == holders(other) && forces(self) == forces(other)
    }
}
