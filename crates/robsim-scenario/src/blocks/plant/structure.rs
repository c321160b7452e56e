//! How far springs have moved the tools and the ends of beams.

use robsim_base::{Real, Vec3};
use robsim_dynamics::{link_pose, update_poses};
use robsim_physics::Mover;

use super::PlantBlock;

impl<T: Real> PlantBlock<T> {
    /// Puts into each deflection, for now, where its tool would be with no link bent and no gear wound up.
    pub(super) fn publish_straight_tools(&mut self, row: &mut [T]) {
        if self.scenario.wiring.deflections.is_empty() {
            return;
        }
        self.spare_q.copy_from_slice(&self.state.q);
        for axis in self.plant.axes.iter().filter(|axis| matches!(axis.mover, Mover::Spring { .. })) {
            self.spare_q[axis.q] = T::zero();
        }
        for (chain, drive) in self.plant.chains.iter().zip(&self.state.drives) {
            let q = self.plant.axes[chain.axis].q;
            self.spare_q[q] = chain.rotor(drive, (self.spare_q[q], T::zero()))[0];
        }
        update_poses(&self.plant.tree, &mut self.ws.kernels, &self.spare_q);
        for (tool, signal) in &self.scenario.wiring.deflections {
            signal.write(row, &link_pose(&self.plant.tree, &self.ws.kernels, *tool).position.to_array());
        }
    }

    /// Follows [`Self::publish_straight_tools`], and then the true kinematics.
    pub(super) fn publish_deflections(&self, row: &mut [T]) {
        let pose = |link: usize| link_pose(&self.plant.tree, &self.ws.kernels, link);
        for (tool, signal) in &self.scenario.wiring.deflections {
            let straight = Vec3::from_slice(&row[signal.range()]);
            signal.write(row, &(pose(*tool).position - straight).to_array());
        }
        for ([root, tip], end, signal) in &self.scenario.wiring.beams {
            signal.write(row, &(pose(*root).inverse() * (pose(*tip) * Vec3::of(*end)) - Vec3::of(*end)).to_array());
        }
    }
}
