//! A step of a plant with nothing stiff in it: by RK4 or Euler's method, around the joints that are prescribed.

use robsim_base::{Mask, Real};
use robsim_dynamics::{State, follow, hybrid_dynamics};

use super::{Plant, PlantState, PlantWorkspace};

impl<T: Real> Plant<T> {
    pub(super) fn advance_explicitly(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>) {
        /// A step that needs more is far too long, and the run will say that it diverged.
        const MOST_PARTS: f64 = 2000.0;
        T::accelerated(
            #[inline(always)]
            || {
                let (mut slips, mut fastest) = (T::everywhere(!self.others.is_empty()), T::zero());
                for (&prescribed, &rate) in ws.prescribed.iter().zip(&self.damping_rates) {
                    slips = slips | !prescribed;
                    fastest += T::select(prescribed, T::zero(), rate);
                }
                // No part is longer than the quickest time constant. Each lane takes the parts that it needs alone.
                let parts = fastest
                    .mul_add(T::of(self.step), T::of(0.5))
                    .round_ties_even()
                    .larger(T::one())
                    .smaller(T::of(MOST_PARTS));
                ws.start_v.copy_from_slice(&state.v);
                let mut pending = slips;
                for lane in 0..T::LANES {
                    let count = parts.lane(lane);
                    let these = pending & (parts - T::of(count)).abs().at_most(T::zero());
                    if these.any() {
                        self.integrate(state, ws, count as usize, these);
                        pending = pending & !these;
                    }
                }
                if !self.guided.is_empty() && (!slips).any() {
                    self.guide(state, ws, !slips);
                }
                for (axis, command) in self.axes.iter().zip(&state.commands) {
                    let (q, v, held) = (state.q[axis.q], state.v[axis.v], ws.prescribed[axis.v]);
                    let (end_q, end_v) = self.landing(axis, command, &ws.demands[axis.v].course, (q, v));
                    (state.q[axis.q], state.v[axis.v]) = (T::select(held, end_q, q), T::select(held, end_v, v));
                }
            },
        );
    }

    /// Steps the guided joints where nothing else needs the dynamics.
    #[inline(always)]
    fn guide(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>, lanes: T::Mask) {
        ws.trial_v.fill(T::zero());
        for (&coordinate, &acceleration) in self.guided.iter().zip(&state.guides) {
            let (v, gain) = (state.v[coordinate], T::select(lanes, acceleration * T::of(self.step), T::zero()));
            ws.trial_v[coordinate] = T::select(lanes, gain.mul_add(T::of(0.5), v), T::zero());
            state.v[coordinate] = v + gain;
        }
        follow(&self.tree, &mut state.q, &ws.trial_v, T::of(self.step));
    }

    /// Steps what is not a prescribed axis, on the lanes in `lanes`.
    #[inline(always)]
    fn integrate(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>, parts: usize, lanes: T::Mask) {
        let PlantWorkspace { kernels, demands, prescribed, stages, tau, a, start_v, trial_q, trial_v, .. } = ws;
        let (tree, loads, h) = (&self.tree, &state.loads, self.step / parts as f64);
        let mut accelerate = |elapsed: f64, q: &[T], v: &[T], a: &mut [T]| {
            T::accelerated(
                #[inline(always)]
                || {
                    for (coordinate, demand) in demands.iter().enumerate() {
                        let friction = tree.friction(coordinate);
                        let eased =
                            friction.viscous_effort(start_v[coordinate]) - friction.viscous_effort(v[coordinate]);
                        tau[coordinate] = demand.bound() + eased;
                        a[coordinate] = demand.course.acceleration(elapsed, self.step);
                    }
                    hybrid_dynamics(tree, kernels, State { q, v, loads }, prescribed, tau, a);
                },
            );
        };
        trial_q.copy_from_slice(&state.q);
        trial_v.copy_from_slice(&state.v);
        a.copy_from_slice(&ws.acceleration);
        for part in 0..parts {
            let begun = part as f64 * h;
            if part > 0 {
                accelerate(begun, trial_q, trial_v, a);
            }
            robsim_dynamics::step(tree, stages, (self.integrator, h), (trial_q, trial_v), a, |elapsed, q, v, a| {
                accelerate(begun + elapsed, q, v, a)
            });
        }
        // Prescribed axes keep their start, from which they land exactly.
        for axis in &self.axes {
            trial_q[axis.q] = T::select(prescribed[axis.v], state.q[axis.q], trial_q[axis.q]);
            trial_v[axis.v] = T::select(prescribed[axis.v], state.v[axis.v], trial_v[axis.v]);
        }
        for (old, &new) in state.q.iter_mut().zip(&*trial_q).chain(state.v.iter_mut().zip(&*trial_v)) {
            *old = T::select(lanes, new, *old);
        }
    }
}
