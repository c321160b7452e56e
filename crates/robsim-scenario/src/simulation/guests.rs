//! Robots that join a running simulation and leave it again. What is refused changes nothing.

use std::any::Any;
use std::sync::Arc;

use robsim_base::{Diagnostic, Pose, Vec3, limits};
use robsim_mobility::{Physics, Stance, Unit, adopt};
use robsim_sim::{Scheduler, Signal, pose_in};

use super::Simulation;
use crate::blocks::{PlantBlock, blocks_of_vehicle};
use crate::{Guest, Hosting};

impl Simulation {
    pub fn guests(&self) -> &[Guest] {
        &self.guests
    }

    pub fn unit(&self, name: &str) -> Option<&Unit> {
        self.scenario.units().iter().find(|own| *own.name == *name)
    }

    /// Whether a guest could have it.
    pub fn is_free_name(&self, name: &str) -> bool {
        let is_own = |path: &str| path.split('/').next().is_some_and(|own| own.eq_ignore_ascii_case(name));
        let is_taken =
            self.host.signals().iter().any(|own| is_own(&own.path)) || self.guests.iter().any(|own| is_own(&own.name));
        crate::read::is_valid_name(name) && !is_taken && self.host.world.find_bodies(name).is_err()
    }

    fn berth(&self, hosting: &Hosting, guest: &Guest) -> Signal {
        Signal { start: self.host.wiring.width() + guest.berth * hosting.berth, width: hosting.berth }
    }

    /// A robot whose wheels would be in the ground at `pose`, or that cannot fall, is set down on that.
    pub fn join(&mut self, [name, class]: [&str; 2], pose: Pose) -> Result<(), Diagnostic> {
        /// In metres. Far beyond this, numbers would have too few digits left for contact.
        const FURTHEST: f64 = 1e5;
        let host = self.host.clone();
        let (fleet, hosting) = host
            .world
            .fleet
            .as_ref()
            .zip(host.world.hosting())
            .ok_or_else(|| Diagnostic::error("this run takes no guests"))?;
        let class = hosting.find(class)?;
        let berth = (0..limits::GUESTS).find(|&berth| self.guests.iter().all(|own| own.berth != berth));
        let is_sound = pose.position.norm() < FURTHEST && pose.rotation.rpy().norm().is_finite();
        let (Some(berth), Some(vehicle), true) = (berth, hosting.vehicle(class), is_sound && self.is_free_name(name))
        else {
            return Err(Diagnostic::error(format!("there is no room for a robot `{name}` there")));
        };
        let lift = Vec3::unit(2) * (vehicle.chassis.ride + vehicle.chassis.climbs);
        let grounded = vehicle.set_down(&fleet.fixed, pose.position + lift, Stance::below(&pose).heading);
        let can_fall = vehicle.physics == Physics::Contact && pose.position.z > grounded.position.z;
        let guest = Guest { name: name.into(), class, start: if can_fall { pose } else { grounded }, berth };
        let place = self.berth(hosting, &guest);
        // In the order of their names, so that it makes no difference who came first.
        self.guests.insert(self.guests.partition_point(|own| *own.name < *name), guest);
        self.rehouse(place, Some(name))
    }

    pub fn leave(&mut self, name: &str) -> Result<(), Diagnostic> {
        let (host, index) = (self.host.clone(), self.guests.iter().position(|own| own.name == name));
        let (hosting, index) = host.world.hosting().zip(index).ok_or_else(|| no_guest(name))?;
        let guest = self.guests.remove(index);
        self.rehouse(self.berth(hosting, &guest), None)
    }

    /// Puts a guest back on its wheels.
    pub fn flip(&mut self, name: &str) -> Result<(), Diagnostic> {
        let (scenario, unit) = (self.scenario.clone(), self.unit(name).ok_or_else(|| no_guest(name))?);
        let (pose, base) = (
            pose_in(self.row(), unit.signals.pose),
            scenario.world.robots[scenario.world.find_robot(name)?].arm.links.start,
        );
        let Some(fleet) =
            scenario.world.fleet.as_ref().filter(|_| pose.rotation.z.z < unit.vehicle.chassis.slope.cos())
        else {
            return Ok(());
        };
        let upright = unit.vehicle.set_down(&fleet.fixed, pose.position, Stance::below(&pose).heading);
        self.scheduler.restructure(scenario.signals(), (None, Vec::new()), |_, blocks| {
            blocks.filter_map(<dyn Any>::downcast_mut::<PlantBlock<f64>>).for_each(|own| own.place(base, &upright));
        })?;
        _ = self.attempt(Scheduler::refresh);
        Ok(())
    }

    /// Follows a change of who has `berth`.
    fn rehouse(&mut self, berth: Signal, newcomer: Option<&str>) -> Result<(), Diagnostic> {
        let scenario = Arc::new(self.host.with_guests(&self.guests));
        self.scenario = scenario.clone();
        let (Some(field), mut fresh) = (scenario.field(), vec![0.0; berth.range().end]) else { return Ok(()) };
        let blocks =
            newcomer.and_then(|own| self.unit(own)).map(|own| blocks_of_vehicle(&scenario, own, &field, &mut fresh));
        self.scheduler.restructure(scenario.signals(), (Some(berth), blocks.unwrap_or_default()), |row, blocks| {
            row.resize(row.len().max(fresh.len()), 0.0);
            berth.write(row, &fresh[berth.range()]);
            for block in blocks {
                adopt(block, &field, scenario.units());
                block.downcast_mut::<PlantBlock<f64>>().into_iter().for_each(|own| own.rehouse(&scenario));
            }
        })?;
        _ = self.attempt(Scheduler::refresh);
        Ok(())
    }
}

fn no_guest(name: &str) -> Diagnostic {
    Diagnostic::error(format!("there is no guest `{name}`"))
}
