//! Grippers and wrenches at work. Taking hold or letting go builds a new scene, and may build a new plant.

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_base::{Real, Vec3};
use robsim_dynamics::{Load, Twist, Wrench, totals};
use robsim_model::Bounds;
use robsim_physics::{Coupling, Driver, Loose, Plant};
use robsim_sim::Stop;

use super::{PlantBlock, build, with_scratch};
use crate::Scenario;
use crate::contact::holds::{Hold, Place};
use crate::contact::{Gripper, Job, scene};

/// A robot and a body, with the figures of [`Hold::Squeezed`].
type Squeeze = ((usize, usize), (u64, Vec3, f64));

impl<T: Real> PlantBlock<T> {
    /// What lets go comes before what takes hold.
    pub(super) fn follow_jobs(&mut self, row: &[T]) -> Result<(), Stop> {
        for is_on in [false, true] {
            for index in 0..self.around.as_ref().map_or(0, |own| own.holds.len()) {
                let was_on = self.around.as_ref().is_some_and(|own| own.holds[index].is_some());
                let is_due =
                    (row[self.scenario.wiring.contact.jobs[index].start].lane(0) > 0.0) == is_on && was_on != is_on;
                if is_due && self.mishap.is_none() {
                    self.switch(index, is_on).or_else(|cause| self.give_up(index, cause))?;
                }
            }
        }
        Ok(())
    }

    /// Takes up the same scenario with more jobs.
    pub fn adopt(&mut self, scenario: &Arc<Scenario>) {
        self.scenario = scenario.clone();
        if let Some(around) = &mut self.around {
            around.holds.resize(scenario.world.touching.jobs.len(), None);
        }
    }

    fn give_up(&mut self, job: usize, cause: String) -> Result<(), Stop> {
        if let Some(around) = &mut self.around {
            around.holds[job] = None;
            if let Job::Turn { bolt, .. } = self.scenario.world.touching.jobs[job] {
                around.state.drivers[bolt] = None;
            }
        }
        self.mishap = Some((job, cause.clone()));
        if self.scenario.task.is_forgiving { Ok(()) } else { Err(Stop::TaskFailed(cause)) }
    }

    fn switch(&mut self, index: usize, is_on: bool) -> Result<(), String> {
        self.update_kinematics();
        let before = self.totals();
        let (hold, blow) = match self.scenario.world.touching.jobs[index] {
            Job::Turn { robot, bolt, rate, limit } => (self.turn(robot, bolt, is_on, [rate, limit])?, None),
            Job::Grip { robot, body } if is_on => self.grip(robot, body).map(|own| (Some(own.0), own.1))?,
            Job::Grip { .. } => (None, None),
        };
        let (world, Some(around)) = (&self.scenario.world, &mut self.around) else { return Ok(()) };
        let old = std::mem::replace(&mut around.holds[index], hold);
        if let (Job::Grip { robot, body }, Some(Hold::Carried(pose))) = (world.touching.jobs[index], hold.or(old)) {
            let (now, velocity) = around.motions[body - 1];
            self.places[body - 1] = if is_on {
                Place { holder: Some(world.robots[robot].arm.tool), pose }
            } else {
                Place { holder: None, pose: now }
            };
            around.state.loose[body - 1] = Loose::new(&world.objects[body - 1].mass, &now, velocity);
            (self.plant, self.ws, self.wrenches) =
                with_scratch(Plant::of(&build(&self.scenario, &self.places, self.limits)));
            blow.into_iter().for_each(|own| self.plant.strike(&mut self.state, Load::of(&own)));
            self.plant.adopt(&mut self.state);
        }
        around.scene = Arc::new(scene(world, &around.holds));
        around.coupling = Coupling::new(&self.plant, &self.state, &around.scene);
        self.update_kinematics();
        let after = self.totals();
        self.audit.hand_over(&before, &after);
        Ok(())
    }

    /// Follows the kinematics.
    pub(super) fn totals(&mut self) -> robsim_dynamics::Totals<T> {
        let mut all = totals(&self.plant.tree, &self.ws.kernels, &self.state.v);
        self.follow_objects(&mut all);
        all
    }

    /// With the impulse that an object brings, if it becomes part of the tool.
    fn grip(&self, robot: usize, body: usize) -> Result<(Hold, Option<Load>), String> {
        let world = &self.scenario.world;
        let (member, name) = (&world.robots[robot], world.body_name(body));
        let Gripper::Latch { stiffness, reach } = member.gripper else {
            let fault = || format!("the jaws of `{}` have closed without gripping `{name}`", member.arm.name);
            return self
                .is_squeezed(robot, body)
                .then_some((Hold::Squeezed { lost_for: 0, spot: self.tool_in(robot, body), slip: 0.0 }, None))
                .ok_or_else(fault);
        };
        let ((tool, twist), (pose, own)) =
            (self.body_motion(world.body_of_link(member.arm.tool)), self.body_motion(body));
        let (object, x_body_tool) = (world.object_of_body(body).map(|own| &world.objects[own]), pose.inverse() * tool);
        let shapes =
            world.link_of_body(body).map(|link| &world.links[link].collisions).or(object.map(|own| &own.collisions));
        let distance = shapes.and_then(|own| Bounds::around(own)).unwrap_or_default().distance_to(x_body_tool.position);
        if distance > reach {
            let [distance, reach] = [distance, reach].map(|own| Kind::Length.show(own));
            return Err(format!(
                "`{}` cannot grasp `{name}`: its tool is {distance} away, and must be within {reach}",
                member.arm.name
            ));
        }
        let center = object.map_or(pose.position, |own| pose * own.mass.center);
        let at = |twist: Twist, origin: Vec3| twist.angular.cross_add(center - origin, twist.linear);
        let (linear, angular) = (at(own, pose.position) - at(twist, tool.position), own.angular - twist.angular);
        // Faster than this, in m/s and rad/s, it is a blow whose force matters. What has springs is never quite still.
        let still = if world.is_compliant() { 2e-2 } else { 1e-3 };
        let is_tied = self.around.as_ref().is_some_and(|around| {
            let holds = |tie: &&robsim_physics::Tie| {
                tie.bolts.is_empty() || tie.bolts.iter().any(|&own| !around.state.bolts[own].is_out)
            };
            around.scene.ties.iter().filter(holds).any(|tie| tie.bodies.contains(&body))
        });
        let is_free = object.is_some_and(|own| !own.is_fixed) && !is_tied && self.places[body - 1].holder.is_none();
        let Some(object) =
            object.filter(|_| is_free && stiffness.is_none() && linear.norm().max(angular.norm()) <= still)
        else {
            return Ok((Hold::Latched { x_body_tool, stiffness }, None));
        };
        let wrench =
            Wrench { force: linear * object.mass.mass, torque: object.mass.inertia.rotated(&pose.rotation) * angular };
        let blow = Load { link: member.arm.tool, point: tool.inverse() * center, wrench, in_world_axes: true };
        Ok((Hold::Carried(x_body_tool.inverse()), Some(blow)))
    }

    /// Whether two links of `robot` pressed on `body` in the last step.
    fn is_squeezed(&self, robot: usize, body: usize) -> bool {
        let (world, contacts) =
            (&self.scenario.world, self.around.iter().flat_map(|own| &own.coupling.scene.outcome.contacts));
        let others = contacts.filter(|own| own.bodies.contains(&body)).map(|own| own.bodies[0] + own.bodies[1] - body);
        let mut links =
            others.filter_map(|own| world.link_of_body(own)).filter(|own| world.robots[robot].arm.links.contains(own));
        links.next().is_some_and(|first| links.any(|own| own != first))
    }

    /// Follows the kinematics.
    fn tool_in(&self, robot: usize, body: usize) -> Vec3 {
        let world = &self.scenario.world;
        self.body_motion(body).0.inverse()
            * self.body_motion(world.body_of_link(world.robots[robot].arm.tool)).0.position
    }

    fn squeeze(&self, index: usize) -> Option<Squeeze> {
        match (self.scenario.world.touching.jobs[index], self.around.as_ref()?.holds[index]?) {
            (Job::Grip { robot, body }, Hold::Squeezed { lost_for, spot, slip }) => {
                Some(((robot, body), (lost_for, spot, slip)))
            }
            _ => None,
        }
    }

    /// Follows the kinematics.
    pub(super) fn measure_slips(&mut self) {
        for index in 0..self.scenario.world.touching.jobs.len() {
            let Some(((robot, body), (lost_for, spot, _))) = self.squeeze(index) else { continue };
            let slip = (self.tool_in(robot, body) - spot).norm();
            self.around.iter_mut().for_each(|own| own.holds[index] = Some(Hold::Squeezed { lost_for, spot, slip }));
        }
    }

    /// Comes after each step.
    pub(super) fn watch_grips(&mut self) -> Result<(), Stop> {
        /// In seconds.
        const LONGEST_LOSS: f64 = 0.05;
        for index in 0..self.scenario.world.touching.jobs.len() {
            let Some(((robot, body), (lost_for, spot, slip))) = self.squeeze(index) else { continue };
            let (lost_for, world) =
                (if self.is_squeezed(robot, body) { 0 } else { lost_for + 1 }, &self.scenario.world);
            self.around.iter_mut().for_each(|own| own.holds[index] = Some(Hold::Squeezed { lost_for, spot, slip }));
            let why = match world.robots[robot].gripper {
                _ if lost_for as f64 * self.scenario.step.seconds() > LONGEST_LOSS => String::new(),
                Gripper::Jaws { slip: most, .. } if slip > most => {
                    format!(": it has slid more than the gripper's `slip` of {}", Kind::Length.show(most))
                }
                _ => continue,
            };
            self.give_up(
                index,
                format!("`{}` has lost its grip on `{}`{why}", world.robots[robot].arm.name, world.body_name(body)),
            )?;
        }
        Ok(())
    }

    fn turn(
        &mut self,
        robot: usize,
        bolt: usize,
        is_on: bool,
        [rate, limit]: [f64; 2],
    ) -> Result<Option<Hold>, String> {
        /// How far the wrench may be from the head, and askew.
        const REACH: [f64; 2] = [0.01, 5.0 * std::f64::consts::PI / 180.0];
        let world = &self.scenario.world;
        let (arm, own, body) =
            (&world.robots[robot].arm, &world.touching.bolts[bolt], world.body_of_link(world.robots[robot].arm.tool));
        let (tool, head) = (self.body_motion(body).0, self.body_motion(own.bolt.body).0 * own.bolt.x_body_head);
        let Some(around) = &mut self.around else { return Ok(None) };
        let (state, cannot) = (
            around.state.bolts[bolt],
            format!("`{}` cannot {} `{}`", arm.name, if rate > 0.0 { "unscrew" } else { "tighten" }, own.name),
        );
        around.state.drivers[bolt] = is_on.then_some(Driver { body, rate, limit });
        // The socket lies along whichever of the tool's axes is nearest to the bolt's.
        let along = tool
            .rotation
            .transpose_mul(head.rotation.column(2))
            .to_array()
            .into_iter()
            .fold(0.0, |most: f64, own| most.max(own.abs()));
        let (distance, angle) = ((tool.position - head.position).norm(), along.min(1.0).acos());
        let (has_stalled, limit) = (state.torque.abs() >= 0.999 * limit, Kind::Torque.show(limit));
        match (is_on, rate > 0.0) {
            (true, _) if distance > REACH[0] || angle > REACH[1] => {
                let [[distance, angle], [reach, askew]] =
                    [[distance, angle], REACH].map(|[a, b]| [Kind::Length.show(a), Kind::Angle.show(b)]);
                Err(format!("{cannot}: its tool is {distance} and {angle} off, and must be within {reach} and {askew}"))
            }
            (true, false) if state.is_out => Err(format!("{cannot}: it is out")),
            (true, _) => Ok(Some(Hold::Turning)),
            (false, true) if has_stalled => Err(format!("{cannot}: its wrench stalls at {limit}")),
            (false, true) if !state.is_out => Err(format!("{cannot}: it is not yet out when the step ends")),
            (false, false) if !has_stalled => Err(format!("{cannot}: it has not come to {limit} when the step ends")),
            _ => Ok(None),
        }
    }
}
