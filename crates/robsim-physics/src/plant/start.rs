//! A start with no jolt: springs are bent and gears wound up by the loads that they bear at time zero.

use robsim_dynamics::{State, Workspace, hybrid_dynamics};
use robsim_model::{Link, Side};

use super::{Mover, Plant, PlantState};

impl Plant {
    /// A servo that integrates its error starts with its holding current too. For each chain, this gives the output
    /// that its controller must start from. `braked` says by link whether a brake holds the load instead.
    pub fn settle_start(&self, links: &[Link], state: &mut PlantState, braked: impl Fn(usize) -> bool) -> Vec<f64> {
        /// Each round takes half the way, which also settles a link that bends far.
        const ROUNDS: usize = 60;
        let mut outputs = vec![0.0; self.chains.len()];
        if self.implicit_parts.is_none() {
            return outputs;
        }
        let mut held = vec![false; self.tree.nv()];
        self.axes.iter().for_each(|axis| held[axis.v] = !matches!(axis.mover, Mover::Nothing));
        let (mut ws, mut a, mut tau) = (Workspace::new(&self.tree), vec![0.0; held.len()], vec![0.0; held.len()]);
        let pid = |axis: usize| links[self.axes[axis].link].joint.drive.pid();
        let mut q = state.q.clone();
        for _ in 0..ROUNDS {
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
            for chain in
                self.chains.iter().filter(|chain| pid(chain.axis).is_none_or(|pid| pid.feedback != Some(Side::Link)))
            {
                let axis = &self.axes[chain.axis];
                q[axis.q] = 0.5 * (q[axis.q] + state.q[axis.q] - chain.wind(tau[axis.v]));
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
            if pid(chain.axis).is_some_and(|pid| pid.ki != 0.0) {
                let mut spare = drive.clone();
                outputs[index] =
                    chain.hold(if braked(axis.link) { &mut spare } else { drive }, tau[axis.v], state.v[axis.v]);
            }
        }
        outputs
    }
}
