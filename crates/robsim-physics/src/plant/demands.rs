//! What each joint's actuator and friction ask for now, and what comes of it.

use robsim_base::{Mask, Real, limits};
use robsim_dynamics::{State, inverse_dynamics};

use super::{Axis, Mover, Plant, PlantState, PlantWorkspace, STILL};
use crate::actuator::{Command, Course};
use crate::drive::Train;
use crate::efforts::{Demand, settle};

impl<T: Real> Plant<T> {
    /// Finds the accelerations and efforts that the inputs give now.
    pub fn respond(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        self.demand(state, ws);
        self.settle_demands(state, ws);
        self.find_efforts(state, ws);
    }

    pub(super) fn demand(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        T::accelerated(
            #[inline(always)]
            || {
                let now = State { q: &state.q, v: &state.v, loads: &state.loads };
                for (index, (axis, command)) in self.axes.iter().zip(&state.commands).enumerate() {
                    let mut is_driven = T::everywhere(false);
                    if let Mover::Ideal = axis.mover {
                        self.demand_of_actuator(index, command, now, ws);
                        is_driven = command.is_sound();
                    }
                    if (!is_driven).any() {
                        ws.replace(axis.v, !is_driven, self.demand_of_axis(axis, command, state.v[axis.v], self.step));
                    }
                }
                self.demands_of_others(state, self.step, ws);
            },
        );
    }

    pub(super) fn settle_demands(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        T::accelerated(
            #[inline(always)]
            || {
                let now = State { q: &state.q, v: &state.v, loads: &state.loads };
                if self.implicit_parts.is_some() {
                    self.respond_with_servos(state, ws);
                } else {
                    let outcome = (self.tree.armature(), &mut ws.tau[..], &mut ws.acceleration[..]);
                    settle(&self.tree, &mut ws.kernels, now, (&mut ws.demands, &mut ws.prescribed), outcome);
                }
            },
        );
    }

    pub(super) fn find_efforts(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        T::accelerated(
            #[inline(always)]
            || self.read_actuators(state, ws),
        );
    }

    /// `ws.efforts` comes with each ideal actuator's friction.
    #[inline(always)]
    fn read_actuators(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        for (index, (axis, command)) in self.axes.iter().zip(&state.commands).enumerate() {
            ws.efforts[index] = match axis.mover {
                Mover::Ideal => {
                    let needed = ws.tau[axis.v] + ws.efforts[index];
                    let is_held =
                        Train::heading(state.v[axis.v], ws.demands[axis.v].course.start).abs().at_most(T::zero());
                    let braked = T::select(is_held, needed.within(axis.brake * command.drive.brake), T::zero());
                    T::select(command.is_sound(), (needed - braked).within(axis.effort_limit), T::zero())
                }
                Mover::Servo => continue,
                _ => command.effort,
            };
        }
        for (index, chain) in self.chains.iter().enumerate() {
            let (axis, drive, input) =
                (&self.axes[chain.axis], &state.drives[index], &state.commands[chain.axis].drive);
            let (q, v, a) = (state.q[axis.q], state.v[axis.v], ws.acceleration[axis.v]);
            if chain.is_simulated && !ws.keeps_books {
                ws.efforts[chain.axis] = chain.effort(&chain.reading(drive, input, (q, v), ws.trials[index].guess));
            } else if chain.is_simulated {
                let reading = chain.reading(drive, input, (q, v), ws.trials[index].guess);
                (ws.readings[index], ws.efforts[chain.axis]) = (reading, chain.effort(&reading));
            } else {
                let friction = self.tree.friction(axis.v);
                let all = friction.viscous_effort(v) + friction.coulomb_effort(Train::heading(v, a));
                let gear_torque = ws.tau[axis.v] - chain.train.inertia * a + all - chain.train.friction(v, a);
                let on = T::select(state.commands[chain.axis].is_sound(), T::one(), T::zero());
                ws.readings[index] =
                    chain.implied(drive, [q, v, a], [ws.efforts[chain.axis], gear_torque], on, self.step);
            }
        }
    }

    /// Also leaves the joint's friction in `ws.efforts`.
    #[inline(always)]
    fn demand_of_actuator(&self, index: usize, command: &Command<T>, now: State<T>, ws: &mut PlantWorkspace<T>) {
        let (axis, zero) = (&self.axes[index], T::zero());
        let (q, v, mut friction) = (now.q[axis.q], now.v[axis.v], self.tree.friction(axis.v));
        let brake = axis.brake * command.drive.brake;
        friction.coulomb = [friction.coulomb[0] + brake, friction.coulomb[1] + brake];
        let (is_met, mut start) = (command.is_met_by(q, v), command.acceleration);
        if (!is_met).any() {
            let braking = self.braking(axis, command.position - q, now, ws);
            start = T::select(is_met, start, start + command.correction((q, v), braking, axis.rate_limits, self.step));
        }
        // At rest, friction opposes a start. It is not counted on to hold a load, but does before the joint slips.
        let is_still = v.abs().at_most(T::of(STILL));
        let taken = friction.viscous_effort(v) + friction.coulomb_effort(T::select(is_still, start, v));
        let grip = |side: usize| T::select(is_still & start.abs().at_most(zero), friction.coulomb[side], zero);
        let (least, most) = (-axis.effort_limit - taken - grip(0), axis.effort_limit - taken + grip(1));
        ws.demands[axis.v] = Demand {
            course: Course { start, ahead: command.ahead },
            least,
            most,
            at_most: T::everywhere(false),
            is_still,
        };
        ws.prescribed[axis.v] = T::everywhere(true);
        ws.efforts[index] = taken;
    }

    /// A deceleration that the actuator can be sure of, on its way across `gap`. Half its effort is kept in hand for
    /// the other joints' doings.
    #[inline(always)]
    fn braking(&self, axis: &Axis<T>, gap: T, now: State<T>, ws: &mut PlantWorkspace<T>) -> T {
        ws.a.fill(T::zero());
        inverse_dynamics(&self.tree, &mut ws.kernels, now, &ws.a, &mut ws.bias);
        ws.a[axis.v] = T::one();
        inverse_dynamics(&self.tree, &mut ws.kernels, now, &ws.a, &mut ws.tau);
        let (bias, limit) = (ws.bias[axis.v], axis.effort_limit);
        let spare = (limit + T::select(gap.below(T::zero()), -bias, bias)).larger(limit * T::of(0.05));
        spare * T::of(0.5) / (ws.tau[axis.v] - bias).abs()
    }

    /// Of an axis that no ideal actuator is moving.
    #[inline(always)]
    pub(super) fn demand_of_axis(&self, axis: &Axis<T>, command: &Command<T>, v: T, to_stop: f64) -> Demand<T> {
        let seized = command.drive.frozen + T::of(axis.locks.into());
        let grip = axis.brake * command.drive.brake + seized * T::of(limits::MAGNITUDE);
        self.demand_of_friction(axis.v, [command.outside_effort(), grip], v, to_stop)
    }

    #[inline(always)]
    pub(super) fn demands_of_others(&self, state: &PlantState<T>, to_stop: f64, ws: &mut PlantWorkspace<T>) {
        for &coordinate in &self.others {
            let demand = self.demand_of_friction(coordinate, [T::zero(); 2], state.v[coordinate], to_stop);
            (ws.demands[coordinate], ws.prescribed[coordinate]) = (demand, demand.sticks());
        }
        let (most, all) = (T::of(f64::INFINITY), T::everywhere(true));
        for (&coordinate, &start) in self.guided.iter().zip(&state.guides) {
            let course = Course { start, ahead: [T::zero(); 2] };
            ws.demands[coordinate] = Demand { course, least: -most, most, at_most: !all, is_still: all };
            ws.prescribed[coordinate] = all;
        }
    }

    /// Friction wants the joint at rest within `to_stop`, which makes it stick without creep or chatter.
    #[inline(always)]
    fn demand_of_friction(&self, coordinate: usize, [effort, grip]: [T; 2], v: T, to_stop: f64) -> Demand<T> {
        let friction = self.tree.friction(coordinate);
        let applied = effort - friction.viscous_effort(v);
        let (least, most) = (applied - friction.coulomb[0] - grip, applied + friction.coulomb[1] + grip);
        // A joint that has seized is held from the first trial on, since no pass should meet so great a bound.
        let is_still = v.abs().at_most(T::of(STILL)) | T::of(0.5 * limits::MAGNITUDE).below(grip);
        let course = Course { start: -v / T::of(to_stop), ahead: [T::zero(); 2] };
        Demand { course, least, most, at_most: v.below(T::zero()), is_still }
    }
}

impl<T: Real> PlantWorkspace<T> {
    /// Puts friction's `demand` on the lanes in `lanes`.
    #[inline(always)]
    pub(super) fn replace(&mut self, coordinate: usize, lanes: T::Mask, demand: Demand<T>) {
        let old = self.demands[coordinate];
        let pick = |new: T, old: T| T::select(lanes, new, old);
        let ahead = [pick(T::zero(), old.course.ahead[0]), pick(T::zero(), old.course.ahead[1])];
        self.demands[coordinate] = Demand {
            course: Course { start: pick(demand.course.start, old.course.start), ahead },
            least: pick(demand.least, old.least),
            most: pick(demand.most, old.most),
            at_most: (lanes & demand.at_most) | (!lanes & old.at_most),
            is_still: demand.is_still,
        };
        self.prescribed[coordinate] = (lanes & demand.sticks()) | (!lanes & self.prescribed[coordinate]);
    }
}
