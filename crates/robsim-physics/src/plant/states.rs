//! A plant's state on another number type, and its variables one by one.

use robsim_base::Real;
use robsim_dynamics::{Load, State, Workspace, hybrid_dynamics};

use super::{Mover, Plant, PlantState};

/// One number of a state.
#[derive(Clone, Copy, Debug)]
pub enum Variable {
    /// An entry of `q`, or of `v`.
    Position(usize),
    Velocity(usize),
    /// Of the drive of this link: its name, and its number among those of that name.
    Drive(usize, &'static str, Option<usize>),
}

impl<T: Real> PlantState<T> {
    /// All but the flights, with no allocation.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.q.copy_from_slice(&other.q);
        self.v.copy_from_slice(&other.v);
        self.commands.copy_from_slice(&other.commands);
        self.guides.copy_from_slice(&other.guides);
        self.loads.clone_from(&other.loads);
        self.drives.iter_mut().zip(&other.drives).for_each(|(own, other)| own.copy_from(other));
        self.dissipated.copy_from_slice(&other.dissipated);
    }
}

impl<T: Real> Plant<T> {
    /// Changes the velocities as a blow would. `impulse` is a load times a time. Ideal actuators give no way.
    pub fn strike(&self, state: &mut PlantState<T>, impulse: Load<T>) {
        let (mut held, rest) =
            (self.guided_or(T::everywhere(true), T::everywhere(false)), vec![T::zero(); self.tree.nv()]);
        for (axis, command) in self.axes.iter().zip(&state.commands) {
            held[axis.v] = T::everywhere(matches!(axis.mover, Mover::Ideal)) & command.is_sound();
        }
        let [with, without] = [&[impulse][..], &[]].map(|loads| {
            let (mut a, now) = (rest.clone(), State { q: &state.q, v: &rest, loads });
            hybrid_dynamics(&self.tree, &mut Workspace::new(&self.tree), now, &held, &mut rest.clone(), &mut a);
            a
        });
        state.v.iter_mut().zip(with.into_iter().zip(without)).for_each(|(own, (with, without))| *own += with - without);
    }

    /// `state` on every lane.
    pub fn state_of(&self, state: &PlantState) -> PlantState<T> {
        let all = |values: &[f64]| values.iter().copied().map(T::of).collect();
        let mut own = self.state(all(&state.q), all(&state.v), state.loads.iter().map(Load::of).collect());
        own.drives = state.drives.iter().map(|drive| drive.on_lanes()).collect();
        for (own, command) in own.commands.iter_mut().zip(&state.commands) {
            (own.position, own.trim) = (T::of(command.position), T::of(command.trim));
        }
        own
    }

    /// Shows `visit` each number that the motion depends on, and takes over what it makes of them.
    pub fn visit(&self, state: &mut PlantState<T>, mut visit: impl FnMut(Variable, &mut T)) {
        state.q.iter_mut().enumerate().for_each(|(index, own)| visit(Variable::Position(index), own));
        state.v.iter_mut().enumerate().for_each(|(index, own)| visit(Variable::Velocity(index), own));
        for (chain, drive) in self.chains.iter().zip(&mut state.drives).filter(|(chain, _)| chain.is_simulated) {
            chain.visit(drive, |name, number, own| {
                visit(Variable::Drive(self.axes[chain.axis].link, name, number), own)
            });
        }
        self.adopt(state);
    }
}
