//! The plant as a block: commands and forces in, true motion and loads out.

mod audit;
mod drives;
mod structure;
mod vehicle;

use std::sync::Arc;

use robsim_base::{Pose, Quat, Vec3};
use robsim_dynamics::{
    State, Twist, Wrench, inertial_reading, link_pose, link_velocity, reactions, totals, update_poses,
    update_velocities,
};
use robsim_model::{JointKind, link_of_coordinate};
use robsim_physics::{Command, EffortLimits, Plant, PlantState, PlantWorkspace};
use robsim_sim::{Block, Ports, Schedule, Stop, Time};

use super::holding::{Place, hand_over, links_with_objects};
use crate::Scenario;
use crate::wiring::{BodySignals, Copied, Input};
use crate::world::Measures;
use audit::Audit;

/// No mechanism gets near this, in any SI unit of motion.
const RUNAWAY: f64 = 1e15;

#[derive(Clone)]
pub(crate) struct PlantBlock {
    scenario: Arc<Scenario>,
    limits: EffortLimits,
    plant: Arc<Plant>,
    state: PlantState,
    places: Vec<Place>,
    ws: PlantWorkspace,
    wrenches: Vec<Wrench>,
    /// Scratch: as long as `q`, and three as long as `v`, of which the first stays zero.
    spare_q: Vec<f64>,
    spare_v: [Vec<f64>; 3],
    audit: Audit,
}

impl PlantBlock {
    pub fn new(scenario: &Arc<Scenario>, limits: EffortLimits) -> Self {
        let places: Vec<Place> =
            scenario.world.objects.iter().map(|object| Place { holder: None, pose: object.start }).collect();
        let (plant, ws, wrenches) = build(scenario, &places, limits);
        let loads =
            scenario.world.forces.iter().map(|force| force.load).chain(vehicle::loads(&scenario.world)).collect();
        let state = plant.state(scenario.plan.start_q.clone(), scenario.plan.start_v.clone(), loads);
        let (spare_q, spare_v, audit) =
            (state.q.clone(), [(); 3].map(|()| vec![0.0; state.v.len()]), Audit::new(&state));
        Self { scenario: scenario.clone(), limits, plant, state, places, ws, wrenches, spare_q, spare_v, audit }
    }

    fn update_kinematics(&mut self) {
        update_poses(&self.plant.tree, &mut self.ws.kernels, &self.state.q);
        update_velocities(&self.plant.tree, &mut self.ws.kernels, &self.state.v);
    }

    fn motion_of(&self, link: usize) -> (Pose, Twist) {
        (link_pose(&self.plant.tree, &self.ws.kernels, link), link_velocity(&self.plant.tree, &self.ws.kernels, link))
    }

    /// Builds a new plant if an object has changed hands. The joints, and so `q` and `v`, stay as they are.
    fn follow_holders(&mut self, row: &[f64]) -> Result<(), Stop> {
        for index in 0..self.places.len() {
            let holder = (row[self.scenario.wiring.objects[index].1.start] as usize).checked_sub(1);
            if holder != self.places[index].holder {
                self.update_kinematics();
                let world = &self.scenario.world;
                let tool = |robot: usize| self.motion_of(world.robots[robot].arm.tool);
                self.places[index] = hand_over(world, &world.objects[index], self.places[index], holder, tool)?;
                let before = totals(&self.plant.tree, &self.ws.kernels, &self.state.v);
                (self.plant, self.ws, self.wrenches) = build(&self.scenario, &self.places, self.limits);
                self.plant.adopt(&mut self.state);
                self.update_kinematics();
                self.audit.hand_over(&before, &totals(&self.plant.tree, &self.ws.kernels, &self.state.v));
            }
        }
        Ok(())
    }

    fn read_inputs(&mut self, row: &[f64]) {
        let wiring = &self.scenario.wiring;
        for axis in &wiring.axes {
            let command = &mut self.state.commands[axis.axis];
            command.drive = drives::input(&axis.drive, row);
            match axis.input {
                Input::Effort(effort) => command.effort = row[effort.start],
                Input::Motion(signals) => {
                    let [position, velocity, acceleration] =
                        [signals.position, signals.velocity, signals.acceleration].map(|signal| row[signal.start]);
                    let ahead = [row[signals.ahead.start], row[signals.ahead.start + 1]];
                    *command = Command { position, velocity, acceleration, ahead, ..*command };
                }
            }
        }
        for (load, signals) in self.state.loads.iter_mut().zip(&wiring.forces) {
            let [force, torque] = signals.map(|signal| Vec3::from_slice(&row[signal.range()]));
            load.wrench = Wrench { force, torque };
        }
    }

    fn write_reactions(&mut self, row: &mut [f64]) {
        let (tree, PlantState { q, v, loads, .. }) = (&self.plant.tree, &self.state);
        reactions(tree, &mut self.ws.kernels, State { q, v, loads }, &self.ws.acceleration, &mut self.wrenches);
        let wiring = &self.scenario.wiring;
        for (sensor, [truth, _]) in self.scenario.world.sensors.iter().zip(&wiring.sensors) {
            match sensor.measures {
                Measures::Inertial(point) => {
                    truth.write(row, &inertial_reading(tree, &self.ws.kernels, sensor.link, point).to_array())
                }
                Measures::Wrench => {
                    let x_link_joint = self.scenario.world.links[sensor.link].joint.x_joint_link.inverse();
                    let Wrench { force, torque } = (-self.wrenches[sensor.link]).rotated(&x_link_joint.rotation);
                    truth.write(
                        row,
                        &Wrench { force, torque: x_link_joint.position.cross_add(force, torque) }.to_array(),
                    );
                }
                _ => {}
            }
        }
        if wiring.reactions.iter().any(|signals| signals.world_axes.is_some()) {
            update_poses(tree, &mut self.ws.kernels, q);
        }
        for signals in &wiring.reactions {
            let joint = &self.scenario.world.links[signals.link].joint;
            // Nothing holds a free body: what the kernel gives there is its rounding.
            let wrench = if joint.kind == JointKind::Free { Wrench::zero() } else { self.wrenches[signals.link] };
            signals.own_axes.write(row, &wrench.to_array());
            if let Some(signal) = signals.world_axes {
                let to_world =
                    link_pose(tree, &self.ws.kernels, signals.link).rotation * joint.x_joint_link.rotation.transpose();
                signal.write(row, &wrench.rotated(&to_world).to_array());
            }
        }
    }

    /// Stops the run if any of `values`, one for each entry of `v`, has run away. The outermost is the likeliest cause.
    fn check(&self, values: &[f64]) -> Result<(), Stop> {
        let Some(coordinate) = values.iter().rposition(|value| !(value.abs() < RUNAWAY)) else { return Ok(()) };
        let culprit = self.scenario.world.describe_joint(link_of_coordinate(&self.scenario.world.links, coordinate));
        Err(Stop::BrokeDown(format!(
            "the motion of {culprit} grew without bound; check the masses, forces and gains, or shorten `step`"
        )))
    }
}

fn build(scenario: &Scenario, places: &[Place], limits: EffortLimits) -> (Arc<Plant>, PlantWorkspace, Vec<Wrench>) {
    let links = links_with_objects(&scenario.world, places);
    let plant = Plant::with_chains(&links, scenario.settings(limits), |link| scenario.world.has_motor_side(link));
    let ws = PlantWorkspace::new(&plant);
    (Arc::new(plant), ws, vec![Wrench::zero(); links.len()])
}

fn copy(copies: &[Copied], values: &[f64], row: &mut [f64]) {
    for Copied { signal, from, multiplier, offset } in copies {
        for (entry, value) in row[signal.range()].iter_mut().zip(&values[*from..]) {
            *entry = value * multiplier + offset;
        }
    }
}

fn write_body(signals: &BodySignals, (pose, velocity): (Pose, Twist), row: &mut [f64]) {
    // Of a rotation's two quaternions, the one nearer the last keeps the signal continuous.
    let (last, new) = (Quat::from_slice(&row[signals.quaternion.range()]), pose.quaternion());
    let sign = if last.vector.dot(new.vector) + last.w * new.w < 0.0 { -1.0 } else { 1.0 };
    signals.position.write(row, &pose.position.to_array());
    signals.quaternion.write(row, &new.scaled(sign).to_array());
    signals.velocity.write(row, &velocity.to_array());
}

impl Block for PlantBlock {
    fn name(&self) -> &str {
        "the plant"
    }

    fn ports(&self) -> Ports {
        let (wiring, mut ports) = (&self.scenario.wiring, Ports::default());
        for axis in &wiring.axes {
            match axis.input {
                Input::Effort(effort) => ports.inputs.push(effort),
                Input::Motion(own) => ports.inputs.extend([own.position, own.velocity, own.acceleration, own.ahead]),
            }
            ports.inputs.extend(axis.drive.inputs());
            ports.outputs.extend([axis.effort, axis.power].into_iter().chain(axis.drive.error));
            ports.outputs.extend(axis.drive.motor.iter().flat_map(|motor| motor.outputs()));
            ports.state_outputs.extend(axis.drive.motor.iter().flat_map(|motor| [motor.position, motor.speed]));
        }
        for vehicle in &wiring.vehicles {
            ports
                .inputs
                .extend(vehicle.wheels.iter().map(|own| own.torque).chain(vehicle.thrusters.iter().map(|own| own[0])));
            ports.outputs.extend(vehicle.thrusters.iter().map(|own| own[1]));
            let wheels = vehicle.wheels.iter().flat_map(|own| [own.speed, own.momentum]);
            ports.state_outputs.extend(wheels.chain([vehicle.momentum_to_store]));
        }
        ports
            .outputs
            .extend(wiring.sensors.iter().map(|own| own[0]).filter(|truth| truth.start >= wiring.table.width()));
        ports.outputs.extend(
            wiring.audit.iter().flat_map(|own| own.energies.into_iter().chain(own.momenta.into_iter().flatten())),
        );
        ports
            .state_outputs
            .extend(wiring.beams.iter().map(|own| own.2).chain(wiring.deflections.iter().map(|own| own.1)));
        ports.inputs.extend(wiring.forces.iter().flatten().chain(wiring.objects.iter().map(|(_, holder)| holder)));
        ports.outputs.extend(wiring.accelerations.iter().map(|copied| copied.signal));
        ports.outputs.extend(wiring.reactions.iter().flat_map(|own| [Some(own.own_axes), own.world_axes]).flatten());
        let bodies = wiring.frames.iter().map(|(_, body)| body).chain(wiring.objects.iter().flat_map(|(body, _)| body));
        ports.state_outputs.extend(bodies.flat_map(|body| [body.position, body.quaternion, body.velocity]));
        ports.state_outputs.extend(wiring.positions.iter().chain(&wiring.velocities).map(|copied| copied.signal));
        ports.state_outputs.extend(&wiring.totals);
        ports
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn advance(&mut self, _: Time) -> Result<(), Stop> {
        if self.scenario.wiring.audit.is_some() {
            self.begin_audit();
        }
        self.plant.advance(&mut self.state, &mut self.ws);
        self.check(&self.state.v)
    }

    fn publish(&mut self, row: &mut [f64]) {
        self.publish_vehicles(row);
        self.publish_straight_tools(row);
        self.update_kinematics();
        self.publish_deflections(row);
        self.publish_rotors(row);
        let totals = totals(&self.plant.tree, &self.ws.kernels, &self.state.v);
        if self.scenario.wiring.audit.is_some() {
            self.audit_motion(&totals);
        }
        let wiring = &self.scenario.wiring;
        // A command that nobody renews carries on at its own rates. Left as it was, it would pull the joint back.
        for axis in &wiring.axes {
            if let Input::Motion(signals) = axis.input {
                let command = &self.state.commands[axis.axis];
                (row[signals.position.start], row[signals.velocity.start]) = (command.position, command.velocity);
            }
        }
        copy(&wiring.positions, &self.state.q, row);
        copy(&wiring.velocities, &self.state.v, row);
        for (link, signals) in &wiring.frames {
            write_body(signals, self.motion_of(*link), row);
        }
        let mut held_links = self.scenario.world.links.len()..;
        for (place, (signals, _)) in self.places.iter().zip(&wiring.objects) {
            let motion = place
                .holder
                .and_then(|_| held_links.next())
                .map_or((place.pose, Twist::zero()), |link| self.motion_of(link));
            signals.iter().for_each(|signals| write_body(signals, motion, row));
        }
        let resting = self
            .scenario
            .world
            .objects
            .iter()
            .zip(&self.places)
            .filter(|(object, place)| !object.is_fixed && place.holder.is_none());
        let lifted = resting.map(|(object, place)| {
            -object.mass.mass * self.scenario.world.gravity.dot(place.pose * object.mass.center)
        });
        wiring.totals[0].write(row, &totals.momentum.to_array());
        wiring.totals[1].write(row, &[totals.kinetic_energy + self.plant.energies(&self.state)[0]]);
        wiring.totals[2].write(row, &[totals.potential_energy + lifted.sum::<f64>()]);
    }

    fn update(&mut self, _: Time, row: &mut [f64]) -> Result<(), Stop> {
        self.follow_holders(row)?;
        self.read_inputs(row);
        self.read_vehicles(row);
        self.plant.respond(&self.state, &mut self.ws);
        self.check(&self.ws.acceleration)?;
        let wiring = &self.scenario.wiring;
        copy(&wiring.accelerations, &self.ws.acceleration, row);
        for signals in &wiring.axes {
            let effort = self.ws.efforts[signals.axis];
            row[signals.effort.start] = effort;
            row[signals.power.start] = effort * row[signals.velocity.start] + 0.0;
        }
        self.write_drives(row);
        self.write_reactions(row);
        self.write_audit(row);
        Ok(())
    }

    fn duplicate(&self) -> Box<dyn Block> {
        Box::new(self.clone())
    }
}
