//! A step of a plant with servos or springs: the implicit midpoint rule, in equal parts of the step.
//!
//! The rule is stable however stiff a spring is, and takes no energy from it. What is linear in a joint's own
//! acceleration (its spring, its damper, its whole drive) becomes an effort and an added inertia, so that one pass of
//! the articulated-body algorithm solves it. A second pass, from the midpoint that the first has found, settles the
//! rest: the links' own dynamics, limits, backlash and which way the gears are loaded.

use robsim_base::{Mask, Real};
use robsim_dynamics::{Integrator, State, follow};

use super::{Mover, Plant, PlantState, PlantWorkspace};
use crate::drive::{Feed, Guess, Offer, Span};
use crate::efforts::{Demand, settle};

/// One servo within a part of a step.
#[derive(Clone, Copy)]
pub(super) struct Trial<T: Real> {
    pub guess: Guess<T>,
    pub feed: Feed<T>,
    offer: Offer<T>,
}

impl<T: Real> Trial<T> {
    pub fn new() -> Self {
        let zero = T::zero();
        let offer = Offer { least: zero, most: zero, inertia: zero, rotor: [zero; 2], is_stuck: T::everywhere(false) };
        Self { guess: Guess { link: zero, rotor: zero, gear_torque: zero }, feed: Feed::zero(), offer }
    }
}

impl<T: Real> Plant<T> {
    /// The ideal actuators' demands are in place.
    #[inline(always)]
    pub(super) fn respond_with_servos(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        // Only a rigid gear with losses has to find out which way it is loaded.
        let passes = 1 + usize::from(self.chains.iter().any(|chain| chain.is_simulated && chain.train.loses()));
        self.solve(state, ws, Span { length: 0.0, to_stop: self.step }, passes);
        ws.acceleration.copy_from_slice(&ws.a);
        for coordinate in 0..self.tree.nv() {
            ws.tau[coordinate] = self.net_effort(coordinate, ws);
            ws.decided[coordinate] = (ws.demands[coordinate], ws.prescribed[coordinate]);
        }
    }

    pub(super) fn advance_implicitly(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>, parts: usize) {
        let h = self.step / parts as f64;
        T::accelerated(
            #[inline(always)]
            || {
                for axis in self.axes.iter().filter(|own| matches!(own.mover, Mover::Ideal)) {
                    (ws.start_q[axis.q], ws.start_v[axis.v]) = (state.q[axis.q], state.v[axis.v]);
                }
                for part in 0..parts {
                    self.keep_to_courses(ws, (part as f64 + 0.5) * h);
                    for ((chain, drive), trial) in
                        self.chains.iter().zip(&mut state.drives).zip(&mut ws.trials).filter(|own| own.0.0.is_simulated)
                    {
                        trial.feed = chain.feed(drive, &state.commands[chain.axis].drive);
                    }
                    self.solve(state, ws, Span { length: h, to_stop: h }, self.passes());
                    self.commit(state, ws, h);
                }
                for (axis, command) in
                    self.axes.iter().zip(&state.commands).filter(|own| matches!(own.0.mover, Mover::Ideal))
                {
                    let (demand, held) = ws.decided[axis.v];
                    let lands = held & command.is_sound();
                    let (q, v) = self.landing(axis, command, &demand.course, (ws.start_q[axis.q], ws.start_v[axis.v]));
                    (state.q[axis.q], state.v[axis.v]) =
                        (T::select(lands, q, state.q[axis.q]), T::select(lands, v, state.v[axis.v]));
                }
            },
        );
    }

    #[inline(always)]
    pub(super) fn passes(&self) -> usize {
        if self.integrator == Integrator::Euler { 1 } else { 2 }
    }

    /// With what viscous friction adds to it in a span of twice `half`.
    #[inline(always)]
    pub(super) fn damped_armature(&self, coordinate: usize, v: T, half: T) -> T {
        let viscous = self.tree.friction(coordinate).viscous;
        self.tree.armature()[coordinate] + half * T::select(v.below(T::zero()), viscous[1], viscous[0])
    }

    /// An ideal actuator does all through the step what it did at its start: keep its course, or give its limit.
    #[inline(always)]
    fn keep_to_courses(&self, ws: &mut PlantWorkspace<T>, elapsed: f64) {
        for axis in self.axes.iter().filter(|axis| matches!(axis.mover, Mover::Ideal)) {
            let (mut demand, held) = ws.decided[axis.v];
            let (bound, endless) = (demand.bound(), T::of(f64::INFINITY));
            demand.course.start = demand.course.acceleration(elapsed, self.step);
            (demand.least, demand.most) = (T::select(held, -endless, bound), T::select(held, endless, bound));
            (ws.demands[axis.v], ws.prescribed[axis.v]) = (demand, held);
        }
    }

    /// Leaves the mean accelerations through `span` in `ws.a`.
    fn solve(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>, span: Span, passes: usize) {
        let half = T::of(0.5 * span.length);
        T::accelerated(
            #[inline(always)]
            || {
                ws.a.fill(T::zero());
                for (trial, drive) in ws.trials.iter_mut().zip(&state.drives) {
                    trial.guess = drive.guess;
                }
                for _ in 0..passes {
                    mean_velocities(&state.v, &ws.a, half, &mut ws.trial_v);
                    ws.trial_q.copy_from_slice(&state.q);
                    if span.length > 0.0 {
                        follow(&self.tree, &mut ws.trial_q, &ws.trial_v, half);
                    }
                    self.gather_demands(state, ws, span);
                    let middle = State { q: &ws.trial_q, v: &ws.trial_v, loads: &state.loads };
                    let outcome = (&ws.armature[..], &mut ws.tau[..], &mut ws.a[..]);
                    settle(&self.tree, &mut ws.kernels, middle, (&mut ws.demands, &mut ws.prescribed), outcome);
                    self.update_guesses(ws);
                }
            },
        );
    }

    #[inline(always)]
    pub(super) fn gather_demands(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>, span: Span) {
        let (h, half, all) = (T::of(span.length), T::of(0.5 * span.length), T::everywhere(true));
        for coordinate in 0..self.tree.nv() {
            ws.armature[coordinate] = self.damped_armature(coordinate, state.v[coordinate], half);
        }
        self.demands_of_others(state, span.to_stop, ws);
        for (axis, command) in self.axes.iter().zip(&state.commands) {
            let lanes = match axis.mover {
                Mover::Servo => continue,
                Mover::Ideal => !command.is_sound(),
                _ => all,
            };
            if !lanes.any() {
                continue;
            }
            let (q, v) = (state.q[axis.q], state.v[axis.v]);
            let mut demand = self.demand_of_axis(axis, command, v, span.to_stop);
            if let Mover::Spring { stiffness, damping } = axis.mover {
                // The damper acts on the last speed. On the mean, modes far above the step would never die away.
                let effort = command.trim - (stiffness * (q + half * v) + damping * v);
                (demand.least, demand.most) = (effort, effort);
                ws.armature[axis.v] += half * half * stiffness + h * damping;
            }
            ws.replace(axis.v, lanes, demand);
        }
        let (a, armature) = (&ws.a[..], &mut ws.armature[..]);
        let (demands, prescribed) = (&mut ws.demands[..], &mut ws.prescribed[..]);
        for ((chain, drive), trial) in
            self.chains.iter().zip(&state.drives).zip(&mut ws.trials).filter(|own| own.0.0.is_simulated)
        {
            let (axis, command) = (&self.axes[chain.axis], &state.commands[chain.axis]);
            let (q, v) = (state.q[axis.q], state.v[axis.v]);
            let heading = v + a[axis.v] * T::of(span.to_stop);
            let offer = chain.offer((drive, &command.drive, trial.feed), (q, v, heading), trial.guess, span);
            trial.offer = offer;
            let counted = if chain.is_sprung() { T::zero() } else { chain.train.inertia };
            armature[axis.v] = armature[axis.v] - counted + offer.inertia;
            let own = self.demand_of_axis(axis, command, v, span.to_stop);
            let demand = Demand { least: own.least + offer.least, most: own.most + offer.most, ..own };
            (demands[axis.v], prescribed[axis.v]) = (demand, demand.sticks());
        }
    }

    #[inline(always)]
    pub(super) fn update_guesses(&self, ws: &mut PlantWorkspace<T>) {
        for (chain, trial) in self.chains.iter().zip(&mut ws.trials).filter(|own| own.0.is_simulated) {
            let (coordinate, offer) = (self.axes[chain.axis].v, &trial.offer);
            let link = ws.a[coordinate];
            (trial.guess.link, trial.guess.rotor) = (link, offer.rotor[0] + offer.rotor[1] * link);
            if ws.keeps_books || !chain.train.is_lossless {
                // Nothing says how the two sides of a gear share a load that friction holds. Each uses as much of its band.
                let Demand { least, most, .. } = ws.demands[coordinate];
                let used = ((ws.tau[coordinate] - least) / (most - least).larger(T::of(1e-300)))
                    .larger(T::zero())
                    .smaller(T::one());
                trial.guess.gear_torque = offer.least + used * (offer.most - offer.least) - offer.inertia * link;
            }
        }
    }

    /// What reaches the links and the tree's own rotors.
    #[inline(always)]
    pub(super) fn net_effort(&self, coordinate: usize, ws: &PlantWorkspace<T>) -> T {
        ws.tau[coordinate] - (ws.armature[coordinate] - self.tree.armature()[coordinate]) * ws.a[coordinate]
    }

    /// Moves the state on by the part of a step that has been solved.
    #[inline(always)]
    pub(super) fn commit(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>, h: f64) {
        let (length, half) = (T::of(h), T::of(0.5 * h));
        mean_velocities(&state.v, &ws.a, half, &mut ws.trial_v);
        for ((chain, drive), trial) in
            self.chains.iter().zip(&mut state.drives).zip(&ws.trials).filter(|own| own.0.0.is_simulated)
        {
            let (axis, input) = (&self.axes[chain.axis], &state.commands[chain.axis].drive);
            let (q, before) = (state.q[axis.q], chain.mechanical_energy(drive, state.q[axis.q]));
            let outcome = (trial.guess, trial.offer.is_stuck);
            let work = chain.commit((drive, input, trial.feed), state.v[axis.v], outcome, (h, ws.keeps_books));
            if ws.keeps_books {
                let travel = ws.trial_v[axis.v] * length;
                let kept = chain.mechanical_energy(drive, q + travel) - before;
                state.dissipated[axis.v] += work - kept - self.net_effort(axis.v, ws) * travel;
            }
        }
        for (axis, command) in self.axes.iter().zip(&state.commands) {
            let end = state.v[axis.v] + length * ws.a[axis.v];
            if let Mover::Spring { damping, .. } = axis.mover {
                state.dissipated[axis.v] += damping * end * ws.trial_v[axis.v] * length;
            }
            let is_driven = T::everywhere(matches!(axis.mover, Mover::Ideal)) & command.is_sound();
            state.v[axis.v] = T::select(ws.prescribed[axis.v] & !is_driven, T::zero(), end);
        }
        for &coordinate in self.others.iter().chain(&self.guided) {
            state.v[coordinate] += length * ws.a[coordinate];
        }
        follow(&self.tree, &mut state.q, &ws.trial_v, length);
    }
}

#[inline(always)]
fn mean_velocities<T: Real>(v: &[T], a: &[T], half: T, mean: &mut [T]) {
    for ((mean, &v), &a) in mean.iter_mut().zip(v).zip(a) {
        *mean = v + half * a;
    }
}
