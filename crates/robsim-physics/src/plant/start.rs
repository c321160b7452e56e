//! A start with no jolt: springs are bent and gears wound up by the loads that they bear at time zero.

use robsim_dynamics::{State, Workspace, hybrid_dynamics};
use robsim_model::{Link, Side};

use super::{Mover, Plant, PlantState};

impl Plant {
    /// Holds the pose of `state` by steady efforts, with no load on any drive or spring.
    pub fn trim(&self, state: &mut PlantState) {
        let mut held = self.guided_or(true, false);
        self.axes.iter().for_each(|axis| held[axis.v] = true);
        let (mut ws, mut a, mut tau) = (Workspace::new(&self.tree), vec![0.0; held.len()], vec![0.0; held.len()]);
        hybrid_dynamics(
            &self.tree,
            &mut ws,
            State { q: &state.q, v: &state.v, loads: &state.loads },
            &held,
            &mut tau,
            &mut a,
        );
        self.axes.iter().zip(&mut state.commands).for_each(|(axis, command)| command.trim = tau[axis.v]);
    }

    /// `holds` says by link whether a servo starts with its holding current too, and whether a brake takes that over.
    /// For each chain, this gives the output that its controller must start from.
    pub fn settle_start(&self, links: &[Link], state: &mut PlantState, holds: impl Fn(usize) -> [bool; 2]) -> Vec<f64> {
        /// Each round takes half the way, which also settles a link that bends far.
        const ROUNDS: usize = 60;
        let mut outputs = vec![0.0; self.chains.len()];
        if self.implicit_parts.is_none() {
            return outputs;
        }
        let mut held = self.guided_or(true, false);
        self.axes.iter().for_each(|axis| held[axis.v] = !matches!(axis.mover, Mover::Nothing));
        let (mut ws, mut a, mut tau) = (Workspace::new(&self.tree), vec![0.0; held.len()], vec![0.0; held.len()]);
        let side = |axis: usize| links[self.axes[axis].link].joint.drive.feedback();
        let mut q = state.q.clone();
        for _ in 0..ROUNDS {
            let last = q.clone();
            tau.fill(0.0);
            hybrid_dynamics(
                &self.tree,
                &mut ws,
                State { q: &q, v: &state.v, loads: &state.loads },
                &held,
                &mut tau,
                &mut a,
            );
            for axis in &self.axes {
                if let Mover::Spring { stiffness, .. } = axis.mover {
                    q[axis.q] = 0.5 * (q[axis.q] - tau[axis.v] / stiffness);
                }
            }
            // The side of the gear that the controller watches starts where the joint is said to.
            for chain in self.chains.iter().filter(|chain| side(chain.axis) == Side::Motor) {
                let axis = &self.axes[chain.axis];
                q[axis.q] = 0.5 * (q[axis.q] + state.q[axis.q] - chain.wind(tau[axis.v]));
            }
            if q == last {
                break;
            }
        }
        // Under a load that buckles it there is no rest to start from.
        if !q.iter().zip(&state.q).all(|(bent, straight)| (bent - straight).abs() < 1.0) {
            return outputs;
        }
        state.q = q;
        self.adopt(state);
        for (index, chain) in self.chains.iter().enumerate().filter(|(_, chain)| chain.is_simulated) {
            let (axis, drive) = (&self.axes[chain.axis], &mut state.drives[index]);
            (drive.rotor[0], drive.guess.gear_torque) = (state.q[axis.q] + chain.wind(tau[axis.v]), tau[axis.v]);
            if let [true, is_braked] = holds(axis.link) {
                let mut spare = drive.clone();
                outputs[index] = chain.hold(if is_braked { &mut spare } else { drive }, tau[axis.v], state.v[axis.v]);
            }
        }
        outputs
    }
}
