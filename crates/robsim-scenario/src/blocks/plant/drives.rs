//! The plant's drives, as signals.

use robsim_base::Real;
use robsim_dynamics::{State, inverse_dynamics, joint_inertias, weight_efforts};
use robsim_model::{Applied, Law};
use robsim_physics::{DriveInput, Plant, PlantState};
use robsim_sim::{Signal, Time};

use super::PlantBlock;
use crate::Scenario;
use crate::control::LawKind;
use crate::wiring::{DriveSignals, Input, MotorSignals};

/// What has no signal stays as it is.
#[inline(always)]
pub(super) fn read_input<T: Real>(signals: &DriveSignals, row: &[T], input: &mut DriveInput<T>) {
    let read = |signal: Option<Signal>, own: &mut T| signal.into_iter().for_each(|signal| *own = row[signal.start]);
    read(signals.applied(), &mut input.command);
    read(signals.brake, &mut input.brake);
    read(signals.limp, &mut input.limp);
    read(signals.frozen, &mut input.frozen);
    signals.noise.iter().zip(&mut input.noise).for_each(|(signal, own)| read(*signal, own));
}

/// Bends and winds up what bears a load at time zero. It gives the output with which each servo holds, by link.
pub(super) fn settle_start(scenario: &Scenario, plant: &Plant, state: &mut PlantState) -> Vec<(usize, f64)> {
    let (world, first) =
        (&scenario.world, scenario.plan.segments.iter().find(|segment| segment.played.end > Time::ZERO));
    let moves = |link: usize| first.is_some_and(|first| first.played.motion.joints.contains(&link));
    let holds = |link: usize| {
        let drive = &world.links[link].joint.drive;
        let finds_its_load = match drive.controller.map(|own| own.law) {
            Some(Law::Pid(pid)) => pid.speed.map_or(pid.ki, |own| own.ki) != 0.0,
            law => matches!(law, Some(Law::SelfTuning(_))),
        };
        let is_told = world.effort_law(link).is_some_and(|law| !matches!(law.kind, LawKind::External));
        [finds_its_load || is_told, drive.brake.applied == Applied::AtRest && !moves(link)]
    };
    let outputs = plant.settle_start(&world.links, state, holds);
    plant.chains.iter().map(|chain| plant.axes[chain.axis].link).zip(outputs).collect()
}

impl<T: Real> PlantBlock<T> {
    /// In the order of the plant's chains.
    fn motors(&self) -> impl Iterator<Item = &MotorSignals> {
        self.scenario.wiring.axes.iter().filter_map(|axis| axis.drive.motor.as_ref())
    }

    #[inline(always)]
    pub(super) fn publish_rotors(&self, row: &mut [T]) {
        for ((chain, drive), signals) in self.plant.chains.iter().zip(&self.state.drives).zip(self.motors()) {
            let axis = &self.plant.axes[chain.axis];
            let rotor = chain.rotor(drive, (self.state.q[axis.q], self.state.v[axis.v]));
            row[signals.position.start] = rotor[0] * chain.train.ratio + T::zero();
            row[signals.speed.start] = rotor[1] * chain.train.ratio + T::zero();
        }
    }

    pub(super) fn write_drives(&mut self, row: &mut [T]) {
        if self.plant.chains.is_empty() {
            return;
        }
        let ([rest, holding, inertias], tree) = (&mut self.spare_v, &self.plant.tree);
        joint_inertias(tree, &mut self.ws.kernels, &self.state.q, inertias);
        match &self.state.loads[..] {
            [] => weight_efforts(tree, &mut self.ws.kernels, holding),
            loads => {
                inverse_dynamics(tree, &mut self.ws.kernels, State { q: &self.state.q, v: rest, loads }, rest, holding)
            }
        }
        let mut write = |signal: Signal, value: T| row[signal.start] = value + T::zero();
        for (index, (chain, signals)) in self.plant.chains.iter().zip(self.motors()).enumerate() {
            let (reading, drive, v) =
                (&self.ws.readings[index], &self.state.drives[index], self.plant.axes[chain.axis].v);
            let links = self.ws.tau[v] - if chain.is_sprung() { T::zero() } else { reading.rotor_effort };
            let (held, friction) = (self.spare_v[1][v], self.ws.efforts[chain.axis] - links - reading.rotor_effort);
            let shares = [held, links - held, reading.rotor_effort, friction, reading.gear_loss];
            (0..shares.len()).for_each(|share| write(signals.shares[share], shares[share]));
            write(signals.torque, reading.torque);
            write(signals.gear_torque, reading.gear_torque);
            write(signals.inertia, self.spare_v[2][v]);
            if let Some(signal) = signals.current {
                write(signal, reading.current);
            }
            if let Some(signals) = &signals.electrics {
                let values =
                    [reading.voltage, reading.voltage * reading.current, reading.temperature, drive.energy, drive.heat];
                (0..values.len()).for_each(|own| write(signals[own], values[own]));
            }
        }
    }

    pub(super) fn write_errors(&self, row: &mut [T]) {
        T::accelerated(
            #[inline(always)]
            || {
                for axis in &self.scenario.wiring.axes {
                    if let (Some(error), Input::Motion(command)) = (axis.drive.error, axis.input) {
                        row[error.start] = row[command.position.start] - row[axis.position.start];
                    }
                }
            },
        );
    }
}
