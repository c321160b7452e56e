//! Links, actuators and friction, stepped together.

use robsim_base::{Mask, Real, Vec3};
use robsim_dynamics::{
    Drives, FreeFlyers, Integrator, Load, Stages, State, Tree, Workspace, hybrid_dynamics, inverse_dynamics,
};
use robsim_model::{Link, coordinate_starts};

use crate::actuator::{Command, Course};
use crate::efforts::{Demand, settle};
use crate::stiffness::damping_rates;

/// Sizing asks what a motion takes, so there the actuators have no limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EffortLimits {
    Apply,
    Ignore,
}

/// A joint that is one number in `q`.
#[derive(Clone, Copy, Debug)]
pub struct Axis<T = f64> {
    pub link: usize,
    pub q: usize,
    pub v: usize,
    pub actuated: bool,
    effort_limit: T,
    /// Of speed and of acceleration.
    rate_limits: [T; 2],
}

/// Fixed once built, and shared between threads.
#[derive(Clone, Debug)]
pub struct Plant<T = f64> {
    pub tree: Tree<T>,
    pub axes: Vec<Axis<T>>,
    /// The entries of `v` that belong to ball and free joints.
    others: Vec<usize>,
    damping_rates: Vec<T>,
    integrator: Integrator,
    step: f64,
}

/// All that the plant's future depends on, with the inputs that hold during the next step.
#[derive(Clone, Debug)]
pub struct PlantState<T = f64> {
    pub q: Vec<T>,
    pub v: Vec<T>,
    /// One for each of [`Plant::axes`].
    pub commands: Vec<Command<T>>,
    pub loads: Vec<Load<T>>,
    flyers: FreeFlyers<T>,
}

/// Scratch, which also carries the outcome of [`Plant::respond`] to [`Plant::advance`].
#[derive(Clone)]
pub struct PlantWorkspace<T: Real = f64> {
    pub kernels: Workspace<T>,
    /// For each entry of `v`.
    pub acceleration: Vec<T>,
    /// For each axis: what its actuator delivers, for links, rotor and friction together.
    pub efforts: Vec<T>,
    demands: Vec<Demand<T>>,
    prescribed: Vec<T::Mask>,
    stages: Stages<T>,
    tau: Vec<T>,
    bias: Vec<T>,
    a: Vec<T>,
    start_v: Vec<T>,
    trial_q: Vec<T>,
    trial_v: Vec<T>,
}

impl Plant {
    pub fn new(links: &[Link], gravity: Vec3, integrator: Integrator, step: f64, limits: EffortLimits) -> Self {
        let (tree, starts) = (Tree::new(links, gravity, Drives::Counted), coordinate_starts(links));
        let limit = |limit: Option<f64>| limit.filter(|_| limits == EffortLimits::Apply).unwrap_or(f64::INFINITY);
        let axis = |(link, Link { joint, .. }): (usize, &Link)| {
            let ((q, v), actuated) = (starts[link], joint.drive.actuated);
            Axis {
                link,
                q,
                v,
                actuated,
                effort_limit: limit(joint.limits.effort),
                rate_limits: [joint.limits.speed, joint.limits.acceleration].map(limit),
            }
        };
        let axes = links.iter().enumerate().filter(|(_, link)| link.joint.is_axis()).map(axis).collect();
        let has_several_axes = |&link: &usize| links[link].joint.kind.sizes().1 > 1;
        let others = (0..links.len())
            .filter(has_several_axes)
            .flat_map(|link| starts[link].1..starts[link].1 + links[link].joint.kind.sizes().1)
            .collect();
        Self { damping_rates: damping_rates(&tree), tree, axes, others, integrator, step }
    }
}

impl<T: Real> PlantWorkspace<T> {
    pub fn new(plant: &Plant<T>) -> Self {
        let (tree, zero, never) = (&plant.tree, T::zero(), T::everywhere(false));
        let free = Demand { course: Course { start: zero, ahead: [zero; 2] }, least: zero, most: zero, at_most: never };
        let v = vec![zero; tree.nv()];
        Self {
            kernels: Workspace::new(tree),
            efforts: vec![zero; plant.axes.len()],
            demands: vec![free; tree.nv()],
            prescribed: vec![never; tree.nv()],
            stages: Stages::new(tree),
            trial_q: vec![zero; tree.nq()],
            acceleration: v.clone(),
            tau: v.clone(),
            bias: v.clone(),
            a: v.clone(),
            start_v: v.clone(),
            trial_v: v,
        }
    }
}

impl<T: Real> Plant<T> {
    /// The same plant on every lane.
    pub fn of(plant: &Plant) -> Self {
        let axis = |&Axis { link, q, v, actuated, effort_limit, rate_limits }: &Axis| Axis {
            link,
            q,
            v,
            actuated,
            effort_limit: T::of(effort_limit),
            rate_limits: rate_limits.map(T::of),
        };
        Self {
            tree: Tree::of(&plant.tree),
            axes: plant.axes.iter().map(axis).collect(),
            others: plant.others.clone(),
            damping_rates: plant.damping_rates.iter().map(|&rate| T::of(rate)).collect(),
            integrator: plant.integrator,
            step: plant.step,
        }
    }

    /// A state with every actuator told to hold its joint where it is.
    pub fn state(&self, q: Vec<T>, v: Vec<T>, loads: Vec<Load<T>>) -> PlantState<T> {
        let mut flyers = FreeFlyers::new(&self.tree);
        flyers.launch(&self.tree, &mut Workspace::new(&self.tree), &q, &v);
        PlantState { commands: self.axes.iter().map(|axis| Command::hold(q[axis.q])).collect(), q, v, loads, flyers }
    }

    /// Finds the accelerations and efforts that the inputs give now.
    pub fn respond(&self, state: &PlantState<T>, ws: &mut PlantWorkspace<T>) {
        T::accelerated(
            #[inline(always)]
            || {
                let now = State { q: &state.q, v: &state.v, loads: &state.loads };
                for (index, (axis, command)) in self.axes.iter().zip(&state.commands).enumerate() {
                    match axis.actuated {
                        true => self.demand_of_actuator(index, command, now, ws),
                        false => self.demand_of_friction(axis.v, command.effort, state.v[axis.v], ws),
                    }
                }
                for &coordinate in &self.others {
                    self.demand_of_friction(coordinate, T::zero(), state.v[coordinate], ws);
                }
                settle(
                    &self.tree,
                    &mut ws.kernels,
                    now,
                    (&mut ws.demands, &mut ws.prescribed),
                    (&mut ws.tau, &mut ws.acceleration),
                );
                for (index, (axis, command)) in self.axes.iter().zip(&state.commands).enumerate() {
                    let delivered =
                        (ws.tau[axis.v] + ws.efforts[index]).smaller(axis.effort_limit).larger(-axis.effort_limit);
                    ws.efforts[index] = if axis.actuated { delivered } else { command.effort };
                }
            },
        );
    }

    /// Also leaves the joint's friction in `ws.efforts`.
    #[inline(always)]
    fn demand_of_actuator(&self, index: usize, command: &Command<T>, now: State<T>, ws: &mut PlantWorkspace<T>) {
        let (axis, zero) = (&self.axes[index], T::zero());
        let (q, v, friction) = (now.q[axis.q], now.v[axis.v], self.tree.friction(axis.v));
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
        ws.demands[axis.v] =
            Demand { course: Course { start, ahead: command.ahead }, least, most, at_most: T::everywhere(false) };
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

    /// Friction wants the joint at rest by the end of the step, which makes it stick without creep or chatter.
    #[inline(always)]
    fn demand_of_friction(&self, coordinate: usize, effort: T, v: T, ws: &mut PlantWorkspace<T>) {
        let friction = self.tree.friction(coordinate);
        let applied = effort - friction.viscous_effort(v);
        let (least, most) = (applied - friction.coulomb[0], applied + friction.coulomb[1]);
        let course = Course { start: -v / T::of(self.step), ahead: [T::zero(); 2] };
        ws.demands[coordinate] = Demand { course, least, most, at_most: v.below(T::zero()) };
        ws.prescribed[coordinate] = least.below(most) & v.abs().at_most(T::of(STILL));
    }

    /// Moves the state on by one step. Follows [`Plant::respond`].
    pub fn advance(&self, state: &mut PlantState<T>, ws: &mut PlantWorkspace<T>) {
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
                self.land(state, ws);
                for command in &mut state.commands {
                    command.coast(self.step);
                }
                if self.integrator == Integrator::Rk4 {
                    let (motion, pushes) = ((&mut state.q[..], &mut state.v[..]), (&state.loads[..], &ws.tau[..]));
                    state.flyers.restore(&self.tree, &mut ws.kernels, self.step, motion, pushes);
                }
            },
        );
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
        // Prescribed axes keep their start, from which `land` moves them exactly.
        for axis in &self.axes {
            trial_q[axis.q] = T::select(prescribed[axis.v], state.q[axis.q], trial_q[axis.q]);
            trial_v[axis.v] = T::select(prescribed[axis.v], state.v[axis.v], trial_v[axis.v]);
        }
        for (old, &new) in state.q.iter_mut().zip(&*trial_q).chain(state.v.iter_mut().zip(&*trial_v)) {
            *old = T::select(lanes, new, *old);
        }
    }

    /// Puts each prescribed axis where its course ends. One that met its command starts from the command itself, so
    /// that rounding never builds up.
    #[inline(always)]
    fn land(&self, state: &mut PlantState<T>, ws: &PlantWorkspace<T>) {
        for (axis, command) in self.axes.iter().zip(&state.commands) {
            let (q, v, held) = (state.q[axis.q], state.v[axis.v], ws.prescribed[axis.v]);
            let is_met = command.is_met_by(q, v) & T::everywhere(axis.actuated);
            let start = (T::select(is_met, command.position, q), T::select(is_met, command.velocity, v));
            let (end_q, end_v) = ws.demands[axis.v].course.end(start, self.step);
            state.q[axis.q] = T::select(held, end_q, q);
            state.v[axis.v] = T::select(held, if axis.actuated { end_v } else { T::zero() }, v);
        }
    }
}

/// A speed that only rounding leaves.
const STILL: f64 = 1e-10;
