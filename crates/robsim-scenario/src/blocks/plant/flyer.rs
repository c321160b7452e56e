//! Wheels and thrusters of free bases, as signals.

use robsim_base::{Real, Vec3};
use robsim_dynamics::{Load, Wrench, locked_inertia};

use super::PlantBlock;
use crate::wiring::FlyerSignals;
use crate::{Member, Scenario, World};

/// One for each thruster. They follow those of the outside forces.
pub(super) fn loads(world: &World) -> impl Iterator<Item = Load> {
    world.robots.iter().flat_map(|robot| {
        let (link, wrench) = (robot.arm.links.start, Wrench::zero());
        robot.flyer.thrusters.iter().map(move |own| Load {
            link,
            point: own.position.into(),
            wrench,
            in_world_axes: false,
        })
    })
}

impl Scenario {
    pub(crate) fn flyers(&self) -> impl Iterator<Item = (&Member, &FlyerSignals)> {
        self.world.robots.iter().filter(|robot| self.world.is_flyer(robot)).zip(&self.wiring.flyers)
    }
}

impl<T: Real> PlantBlock<T> {
    pub(super) fn read_flyers(&mut self, row: &mut [T]) {
        let mut loads = self.state.loads[self.scenario.world.forces.len()..].iter_mut();
        for (robot, signals) in self.scenario.flyers() {
            signals.wheels.iter().for_each(|wheel| self.state.commands[wheel.axis].effort = row[wheel.torque.start]);
            for ((thruster, [command, force]), load) in
                robot.flyer.thrusters.iter().zip(&signals.thrusters).zip(&mut loads)
            {
                row[force.start] = T::of(thruster.force) * row[command.start].larger(T::zero()).smaller(T::one());
                load.wrench.force = Vec3::of(thruster.direction.into()) * row[force.start];
            }
        }
    }

    pub(super) fn publish_flyers(&mut self, row: &mut [T]) {
        for (robot, signals) in self.scenario.flyers() {
            let (tree, base) = (&self.plant.tree, robot.arm.links.start);
            let whole = locked_inertia(tree, &mut self.ws.kernels, (&self.state.q, &self.state.v), base);
            // To stop the base turning, the wheels would have to take up all that its turning carries.
            let mut momentum = whole.spin;
            for ((wheel, _), own) in robot.flyer.wheels.iter().zip(&signals.wheels) {
                let speed = self.state.v[self.plant.axes[own.axis].v];
                (row[own.speed.start], row[own.momentum.start]) = (speed, T::of(wheel.inertia) * speed);
                momentum += Vec3::of(wheel.axis.into()) * (T::of(wheel.inertia) * speed);
            }
            signals.momentum_to_store.write(row, &momentum.to_array());
        }
    }
}
