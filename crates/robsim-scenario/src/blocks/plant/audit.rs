//! Adds up the energy and the momentum that enter and leave, so that they can be held against what is there.
//!
//! Servos and springs keep their own books within a step. All else is summed here, from the two ends of each step.

use robsim_base::{Pose, Real, Vec3};
use robsim_dynamics::{Load, Totals, Twist, Wrench};
use robsim_physics::{Mover, PlantState, steady_slope};

use super::PlantBlock;

/// An effort over the last step.
#[derive(Clone, Copy)]
struct Series<T> {
    start: T,
    /// Over the step before.
    change: T,
    /// Whether `start` is the step's mean already.
    is_mean: bool,
}

impl<T: Real> Series<T> {
    /// The mean up to now, when it is `next`. A jump belongs to the step that it starts.
    fn close(&mut self, next: T) -> T {
        let (last, change) = (self.change, next - self.start);
        self.change = change;
        if self.is_mean { self.start } else { self.start + T::of(0.5) * steady_slope(last, change) }
    }
}

#[derive(Clone)]
pub(super) struct Audit<T> {
    /// For each entry of `v`: the actuator's effort, friction's, and at the start of the step its position or speed.
    efforts: Vec<([Series<T>; 2], T)>,
    /// The motion of each load's link, and mass and its moment, now.
    loaded: Vec<(Pose<T>, Twist<T>)>,
    weight: (T, Vec3<T>),
    /// Whether a step has begun whose second half is still to be counted, for loads and for efforts.
    is_open: [bool; 2],
    supplied: T,
    lost: T,
    outside: T,
    /// In the springs of contacts and ties.
    stored: T,
    impulse: Wrench<T>,
    /// The momentum and energy that objects have brought in changing hands. They show from the next step.
    brought: (Wrench<T>, T),
}

impl<T: Real> Audit<T> {
    pub fn new(state: &PlantState<T>) -> Self {
        Self {
            efforts: vec![
                ([Series { start: T::zero(), change: T::zero(), is_mean: false }; 2], T::zero());
                state.v.len()
            ],
            loaded: vec![(Pose::identity(), Twist::zero()); state.loads.len()],
            weight: (T::zero(), Vec3::zero()),
            is_open: [false; 2],
            supplied: T::zero(),
            lost: T::zero(),
            outside: T::zero(),
            stored: T::zero(),
            impulse: Wrench::zero(),
            brought: (Wrench::zero(), T::zero()),
        }
    }

    /// A latch that takes an object in with a blow turns a little of its motion into heat.
    pub fn hand_over(&mut self, before: &Totals<T>, after: &Totals<T>) {
        self.brought.0 += after.momentum;
        self.brought.0 += -before.momentum;
        self.brought.1 += after.kinetic_energy - before.kinetic_energy;
        self.weight = (after.mass, after.mass_moment);
    }

    fn count_loads(&mut self, loads: &[Load<T>], gravity: Vec3, time: f64) {
        let (gravity, time) = (Vec3::of(gravity), T::of(time));
        self.impulse += Wrench { force: gravity * (self.weight.0 * time), torque: self.weight.1.cross(gravity) * time };
        for (load, (pose, Twist { linear, angular })) in loads.iter().zip(&self.loaded) {
            let Wrench { force, torque } =
                if load.in_world_axes { load.wrench } else { load.wrench.rotated(&pose.rotation) };
            let arm = pose.rotation * load.point;
            self.outside += time * (force.dot(*linear + angular.cross(arm)) + torque.dot(*angular));
            self.impulse +=
                Wrench { force: force * time, torque: ((pose.position + arm).cross(force) + torque) * time };
        }
    }
}

impl<T: Real> PlantBlock<T> {
    /// Comes just before a step.
    pub(super) fn begin_audit(&mut self) {
        let (momentum, energy) = std::mem::replace(&mut self.audit.brought, (Wrench::zero(), T::zero()));
        self.audit.impulse += momentum;
        self.audit.lost -= energy;
        if let Some(outcome) = self.around.as_ref().map(|own| &own.coupling.scene.outcome) {
            self.audit.supplied += T::of(outcome.wrench_work);
            let before = std::mem::replace(&mut self.audit.stored, T::of(outcome.stored));
            self.audit.lost += T::of(outcome.wrench_work - outcome.work - outcome.stored) + before;
            self.audit.outside += T::of(outcome.outside_work);
            self.audit.impulse +=
                Wrench { force: Vec3::of(outcome.impulse.force), torque: Vec3::of(outcome.impulse.torque) };
        }
        self.audit.count_loads(&self.state.loads, self.scenario.world.gravity, 0.5 * self.scenario.step.seconds());
        for (coordinate, ([effort, friction], from)) in self.audit.efforts.iter_mut().enumerate() {
            (effort.start, friction.start, *from) = (T::zero(), -self.ws.tau[coordinate], self.state.v[coordinate]);
            effort.is_mean =
                self.around.as_ref().is_some_and(|own| self.plant.is_constrained(&own.coupling, coordinate));
            friction.is_mean = effort.is_mean;
        }
        for (axis, &own) in self.plant.axes.iter().zip(&self.ws.efforts) {
            let ([effort, friction], from) = &mut self.audit.efforts[axis.v];
            (effort.start, friction.start, *from) = (own, own + friction.start, self.state.q[axis.q]);
        }
        self.audit.is_open = [true; 2];
    }

    /// Follows the kinematics after a step, while the loads are still that step's.
    pub(super) fn audit_motion(&mut self, totals: &Totals<T>) {
        self.audit.loaded.resize(self.state.loads.len(), (Pose::identity(), Twist::zero()));
        for index in 0..self.state.loads.len() {
            self.audit.loaded[index] = self.motion_of(self.state.loads[index].link);
        }
        self.audit.weight = (totals.mass, totals.mass_moment);
        if std::mem::take(&mut self.audit.is_open[0]) {
            self.audit.count_loads(&self.state.loads, self.scenario.world.gravity, 0.5 * self.scenario.step.seconds());
        }
    }

    fn count_efforts(&mut self) {
        let (audit, half) = (&mut self.audit, T::of(0.5 * self.scenario.step.seconds()));
        let mut axes = self.plant.axes.iter().zip(&self.ws.efforts).peekable();
        for (coordinate, ([effort, friction], from)) in audit.efforts.iter_mut().enumerate() {
            let (travel, own, mean) = match axes.next_if(|(axis, _)| axis.v == coordinate) {
                None => (half * (*from + self.state.v[coordinate]), T::zero(), T::zero()),
                Some((axis, &own)) => match axis.mover {
                    Mover::Ideal => (self.state.q[axis.q] - *from, own, effort.close(own)),
                    Mover::Nothing => (self.state.q[axis.q] - *from, own, effort.start),
                    Mover::Servo | Mover::Spring { .. } => continue,
                },
            };
            audit.supplied += mean * travel;
            audit.lost += friction.close(own - self.ws.tau[coordinate]) * travel;
        }
    }

    pub(super) fn write_audit(&mut self, row: &mut [T]) {
        let Some(signals) = self.scenario.wiring.audit else { return };
        if std::mem::take(&mut self.audit.is_open[1]) {
            self.count_efforts();
        }
        let servos = self.plant.chains.iter().zip(&self.state.drives).filter(|(chain, _)| chain.is_simulated);
        let (energy, heat) =
            servos.fold((T::zero(), T::zero()), |(energy, heat), (_, own)| (energy + own.energy, heat + own.heat));
        let Audit { supplied, lost, outside, impulse, .. } = self.audit;
        let energies = [
            self.plant.energies(&self.state)[1] + self.audit.stored,
            supplied + energy,
            self.state.dissipated.iter().fold(lost + heat, |sum, &own| sum + own),
            outside,
        ];
        signals.energies.iter().zip(energies).for_each(|(signal, value)| row[signal.start] = value);
        for (signal, momentum) in signals.momenta.iter().flatten().zip([impulse, self.state.flyers.restored]) {
            signal.write(row, &momentum.to_array());
        }
    }
}
