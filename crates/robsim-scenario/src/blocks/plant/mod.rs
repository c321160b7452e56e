//! The plant as a block: commands and forces in, true motion and loads out.

mod audit;
mod drives;
mod flyer;
mod guests;
mod jobs;
mod lanes;
mod structure;
mod surroundings;

use std::sync::Arc;

use robsim_base::{Mask, Mat3, Pose, Quat, Real, Vec3};
use robsim_dynamics::{
    Load, State, Twist, Wrench, inertial_reading, link_pose, link_velocity, reactions, update_poses, update_velocities,
};
use robsim_model::{JointKind, link_of_coordinate};
use robsim_physics::{EffortLimits, Plant, PlantState, PlantWorkspace, Variable};
use robsim_sim::{Block, Ports, Schedule, Signal, StateName, Stop, Time, Visit};

use crate::contact::holds::{Place, links_with_objects};
use crate::wiring::{BodySignals, Copied, Input};
use crate::world::Measures;
use crate::{Force, Scenario, Start};
use audit::Audit;
use lanes::Needs;
use surroundings::Surroundings;

/// No mechanism gets near this, in any SI unit of motion.
const RUNAWAY: f64 = 1e15;

#[derive(Clone)]
pub(crate) struct PlantBlock<T: Real> {
    scenario: Arc<Scenario>,
    limits: EffortLimits,
    plant: Arc<Plant<T>>,
    state: PlantState<T>,
    /// How many of its loads are those of forces and thrusters.
    own_loads: usize,
    places: Vec<Place>,
    around: Option<Box<Surroundings<T>>>,
    ws: PlantWorkspace<T>,
    wrenches: Vec<Wrench<T>>,
    /// Scratch: as long as `q`, and three as long as `v`, of which the first stays zero.
    spare_q: Vec<T>,
    spare_v: [Vec<T>; 3],
    audit: Audit<T>,
    needs: Needs,
    is_watched: bool,
    /// A job that has failed, and why, until the task has been told.
    pub mishap: Option<(usize, String)>,
}

impl<T: Real> PlantBlock<T> {
    /// It also gives the output with which each servo holds its load at the start, by link.
    pub fn new(scenario: &Arc<Scenario>, limits: EffortLimits, start: &Start) -> (Self, Vec<(usize, f64)>) {
        let (world, plant) = (&scenario.world, build(scenario, &start.places, limits));
        let load = |force: &Force| Load { wrench: force.wrench_at(start.time), ..force.load };
        let mut state = plant.state(
            start.q.clone(),
            start.v.clone(),
            world.forces.iter().map(load).chain(flyer::loads(world)).collect(),
        );
        let holding = if start.is_trimmed {
            plant.trim(&mut state);
            Vec::new()
        } else {
            drives::settle_start(scenario, &plant, &mut state)
        };
        let plant = Plant::of(&plant);
        let state = plant.state_of(&state);
        let (spare_q, spare_v, audit) =
            (state.q.clone(), [(); 3].map(|()| vec![T::zero(); state.v.len()]), Audit::new(&state));
        let has_scene = scenario.wiring.contact.unsolved.is_some() && !start.is_trimmed && !start.is_watched;
        let (around, own_loads) =
            (has_scene.then(|| Box::new(Surroundings::new(scenario, &plant, &state))), state.loads.len());
        let (scenario, places, (plant, ws, wrenches)) = (scenario.clone(), start.places.clone(), with_scratch(plant));
        (
            Self {
                scenario,
                limits,
                plant,
                state,
                own_loads,
                places,
                around,
                ws,
                wrenches,
                spare_q,
                spare_v,
                audit,
                needs: Needs::ALL,
                is_watched: start.is_watched,
                mishap: None,
            },
            holding,
        )
    }

    fn update_kinematics(&mut self) {
        update_poses(&self.plant.tree, &mut self.ws.kernels, &self.state.q);
        update_velocities(&self.plant.tree, &mut self.ws.kernels, &self.state.v);
    }

    fn motion_of(&self, link: usize) -> (Pose<T>, Twist<T>) {
        (link_pose(&self.plant.tree, &self.ws.kernels, link), link_velocity(&self.plant.tree, &self.ws.kernels, link))
    }

    /// Follows the kinematics.
    fn publish_books(&mut self, row: &mut [T]) {
        self.publish_deflections(row);
        let totals = self.totals();
        self.publish_surroundings(row);
        self.measure_slips();
        if self.scenario.wiring.audit.is_some() {
            self.audit_motion(&totals);
        }
        let signals = &self.scenario.wiring.totals;
        signals[0].write(row, &totals.momentum.to_array());
        signals[1].write(row, &[totals.kinetic_energy + self.plant.energies(&self.state)[0]]);
        signals[2].write(row, &[totals.potential_energy]);
    }

    #[inline(always)]
    fn publish_motion(&self, row: &mut [T]) {
        let wiring = &self.scenario.wiring;
        if self.needs.rotors {
            self.publish_rotors(row);
        }
        // A command that nobody renews carries on at its own rates. Left as it was, it would pull the joint back.
        for axis in &wiring.axes {
            if let Input::Motion(signals) = axis.input {
                let command = &self.state.commands[axis.axis];
                (row[signals.position.start], row[signals.velocity.start]) = (command.position, command.velocity);
            }
        }
        wiring.q.iter().for_each(|own| own.write(row, &self.state.q[..own.width]));
        copy(&wiring.positions, &self.state.q, row);
        copy(&wiring.velocities, &self.state.v, row);
        if self.needs.poses {
            for (link, signals) in wiring.frames.iter().chain(&wiring.fleet.solids) {
                write_body(signals, self.motion_of(*link), row);
            }
        }
    }

    #[inline(always)]
    fn read_inputs(&mut self, row: &[T]) {
        let wiring = &self.scenario.wiring;
        for axis in &wiring.axes {
            let command = &mut self.state.commands[axis.axis];
            drives::read_input(&axis.drive, row, &mut command.drive);
            match axis.input {
                Input::Effort(effort) => command.effort = row[effort.start],
                Input::Motion(signals) => {
                    [command.position, command.velocity, command.acceleration] = signals.read(row);
                    command.ahead = [row[signals.ahead.start], row[signals.ahead.start + 1]];
                }
            }
        }
        for (guide, (_, signal)) in self.state.guides.chunks_exact_mut(6).zip(&wiring.fleet.guides) {
            guide.copy_from_slice(&row[signal.range()]);
        }
        for (load, signals) in self.state.loads.iter_mut().zip(&wiring.forces[..self.scenario.world.forces.len()]) {
            let [force, torque] = [&row[signals[0].range()], &row[signals[1].range()]];
            load.wrench = Wrench { force: Vec3::from_slice(force), torque: Vec3::from_slice(torque) };
        }
    }

    fn write_reactions(&mut self, row: &mut [T]) {
        let (tree, own) = (&self.plant.tree, self.around.as_ref().map(|own| &own.coupling));
        let (q, v, loads) =
            own.map_or((&self.state.q, &self.state.v, &self.state.loads), |own| (&own.q, &own.v, &own.loads));
        reactions(tree, &mut self.ws.kernels, State { q, v, loads }, &self.ws.acceleration, &mut self.wrenches);
        let wiring = &self.scenario.wiring;
        for (sensor, [truth, _]) in self.scenario.world.sensors.iter().zip(&wiring.sensors) {
            match sensor.measures {
                Measures::Inertial(point) => {
                    truth.write(row, &inertial_reading(tree, &self.ws.kernels, sensor.link, Vec3::of(point)).to_array())
                }
                Measures::Wrench => {
                    let x_link_joint = Pose::of(&self.scenario.world.links[sensor.link].joint.x_joint_link.inverse());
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
                let to_world = link_pose(tree, &self.ws.kernels, signals.link).rotation
                    * Mat3::of(&joint.x_joint_link.rotation.transpose());
                signal.write(row, &wrench.rotated(&to_world).to_array());
            }
        }
    }

    /// Stops the run if any of `values`, one for each entry of `v`, has run away. The outermost is the likeliest cause.
    fn check(&self, values: &[T]) -> Result<(), Stop> {
        if self.is_watched {
            return Ok(());
        }
        let Some(coordinate) = values.iter().rposition(|value| (!value.abs().below(T::of(RUNAWAY))).any()) else {
            return Ok(());
        };
        let culprit = self.scenario.world.describe_joint(link_of_coordinate(&self.scenario.world.links, coordinate));
        Err(runaway(&culprit))
    }

    fn check_objects(&self) -> Result<(), Stop> {
        let culprit = self.around.as_ref().and_then(|own| own.coupling.scene.runaway(RUNAWAY));
        culprit.map_or(Ok(()), |own| Err(runaway(&format!("`{}`", self.scenario.world.objects[own].name))))
    }
}

fn runaway(culprit: &str) -> Stop {
    Stop::BrokeDown(format!(
        "the motion of {culprit} grew without bound; check the masses, forces and gains, or shorten `step`"
    ))
}

fn build(scenario: &Scenario, places: &[Place], limits: EffortLimits) -> Plant {
    let has_chain = |link| scenario.wiring.axis(link).is_some_and(|axis| axis.drive.motor.is_some());
    Plant::with_chains(&links_with_objects(&scenario.world, places), scenario.settings(limits), has_chain)
}

fn with_scratch<T: Real>(plant: Plant<T>) -> (Arc<Plant<T>>, PlantWorkspace<T>, Vec<Wrench<T>>) {
    let (ws, wrenches) = (PlantWorkspace::new(&plant), vec![Wrench::zero(); plant.tree.link_count()]);
    (Arc::new(plant), ws, wrenches)
}

#[inline(always)]
fn copy<T: Real>(copies: &[Copied], values: &[T], row: &mut [T]) {
    for &Copied { signal, from, multiplier, offset } in copies {
        // A loop for the usual one number costs more than its work.
        row[signal.start] = values[from] * T::of(multiplier) + T::of(offset);
        for index in 1..signal.width {
            row[signal.start + index] = values[from + index] * T::of(multiplier) + T::of(offset);
        }
    }
}

#[inline(always)]
fn write_body<T: Real>(signals: &BodySignals, (pose, velocity): (Pose<T>, Twist<T>), row: &mut [T]) {
    // Of a rotation's two quaternions, the one nearer the last keeps the signal continuous.
    let (last, new) = (Quat::from_slice(&row[signals.quaternion.range()]), Quat::from_matrix(&pose.rotation));
    let sign = T::select((last.vector.dot(new.vector) + last.w * new.w).below(T::zero()), -T::one(), T::one());
    signals.position.write(row, &pose.position.to_array());
    signals.quaternion.write(row, &new.scaled(sign).to_array());
    signals.velocity.write(row, &velocity.to_array());
}

impl<T: Real> Block<T> for PlantBlock<T> {
    fn name(&self) -> &str {
        "the plant"
    }

    fn ports(&self) -> Ports {
        let (wiring, mut ports) = (&self.scenario.wiring, Ports::default());
        for axis in &wiring.axes {
            match axis.input {
                Input::Effort(effort) => ports.inputs.push(effort),
                Input::Motion(own) => ports.inputs.extend(own.all()),
            }
            ports.inputs.extend(axis.drive.inputs());
            ports.outputs.extend([axis.effort, axis.power]);
            ports.reports.extend(axis.drive.motor.iter().flat_map(|motor| motor.outputs()).chain(axis.drive.error));
            ports.state_outputs.extend(axis.drive.motor.iter().flat_map(|motor| [motor.position, motor.speed]));
        }
        for flyer in &wiring.flyers {
            ports
                .inputs
                .extend(flyer.wheels.iter().map(|own| own.torque).chain(flyer.thrusters.iter().map(|own| own[0])));
            ports.outputs.extend(flyer.thrusters.iter().map(|own| own[1]));
            let wheels = flyer.wheels.iter().flat_map(|own| [own.speed, own.momentum]);
            ports.state_outputs.extend(wheels.chain([flyer.momentum_to_store]));
        }
        ports
            .reports
            .extend(wiring.sensors.iter().map(|own| own[0]).filter(|truth| truth.start >= wiring.first_private));
        ports.outputs.extend(
            wiring.audit.iter().flat_map(|own| own.energies.into_iter().chain(own.momenta.into_iter().flatten())),
        );
        ports
            .state_outputs
            .extend(wiring.beams.iter().map(|own| own.2).chain(wiring.deflections.iter().map(|own| own.1)));
        ports.inputs.extend(wiring.forces.iter().flatten().chain(&wiring.contact.jobs));
        ports.inputs.extend(wiring.fleet.guides.iter().map(|own| own.1));
        ports.reports.extend(wiring.contact.outputs());
        ports.state_outputs.extend(wiring.contact.state_outputs());
        ports.outputs.extend(wiring.accelerations.iter().map(|copied| copied.signal));
        ports.reports.extend(wiring.reactions.iter().flat_map(|own| [Some(own.own_axes), own.world_axes]).flatten());
        let bodies = wiring
            .frames
            .iter()
            .chain(&wiring.fleet.solids)
            .map(|(_, body)| body)
            .chain(wiring.objects.iter().flatten());
        ports.state_outputs.extend(bodies.flat_map(|body| [body.position, body.quaternion, body.velocity]));
        ports.state_outputs.extend(wiring.positions.iter().chain(&wiring.velocities).map(|copied| copied.signal));
        ports.state_outputs.extend(wiring.totals.iter().chain(&wiring.q));
        ports.outputs.extend(&ports.reports);
        ports
    }

    fn schedule(&self) -> Schedule {
        Schedule::Continuous
    }

    fn visit(&mut self, _: Time, visit: Visit<T>) {
        let wiring = &self.scenario.wiring;
        // A free base and its wheels have no signal that is just their state.
        let name = |copies: &[Copied], word, index: usize| {
            let own = copies
                .iter()
                .find(|own| own.multiplier == 1.0 && (own.from..own.from + own.signal.width).contains(&index));
            own.map_or(StateName(usize::MAX, word, Some(index)), |own| {
                StateName(own.signal.start + index - own.from, "", None)
            })
        };
        self.plant.visit(&mut self.state, |variable, own| match variable {
            Variable::Position(index) => visit(name(&wiring.positions, "q", index), own),
            Variable::Velocity(index) => visit(name(&wiring.velocities, "v", index), own),
            Variable::Drive(link, word, number) => {
                visit(StateName(wiring.axis(link).map_or(0, |axis| axis.effort.start), word, number), own)
            }
        });
    }

    fn advance(&mut self, _: Time, _: &[T]) -> Result<(), Stop> {
        if self.needs.books && self.scenario.wiring.audit.is_some() {
            self.begin_audit();
        }
        match &mut self.around {
            Some(own) if T::IS_PLAIN => {
                own.unsolved += u64::from(!own.coupling.scene.outcome.has_converged);
                self.plant.advance_in(&mut own.state, &mut self.state, (&mut self.ws, &mut own.coupling));
            }
            _ => self.plant.advance(&mut self.state, &mut self.ws),
        }
        self.check(&self.state.v)?;
        self.watch_grips()
    }

    fn publish(&mut self, row: &mut [T]) {
        if self.needs.books {
            self.publish_flyers(row);
            self.publish_straight_tools(row);
        }
        if self.needs.books || self.needs.poses {
            self.update_kinematics();
        }
        if self.needs.books {
            self.publish_books(row);
        }
        T::accelerated(
            #[inline(always)]
            || self.publish_motion(row),
        );
    }

    fn update(&mut self, now: Time, row: &mut [T]) -> Result<(), Stop> {
        self.update_unseen(now, row)?;
        self.write_errors(row);
        if self.needs.reports {
            self.write_drives(row);
            self.write_reactions(row);
            self.write_contacts(row);
        }
        Ok(())
    }

    fn update_unseen(&mut self, _: Time, row: &mut [T]) -> Result<(), Stop> {
        if T::IS_PLAIN {
            self.follow_jobs(row)?;
        }
        T::accelerated(
            #[inline(always)]
            || self.read_inputs(row),
        );
        if !self.scenario.wiring.flyers.is_empty() {
            self.read_flyers(row);
        }
        self.read_pushes(row);
        match &mut self.around {
            Some(own) if T::IS_PLAIN => {
                self.plant.respond_in((&own.scene, &own.state), &self.state, (&mut self.ws, &mut own.coupling))
            }
            _ if self.needs.accelerations => self.plant.respond(&self.state, &mut self.ws),
            _ => self.plant.respond_with_efforts(&self.state, &mut self.ws),
        }
        self.check_objects()?;
        self.check(&self.ws.acceleration)?;
        T::accelerated(
            #[inline(always)]
            || {
                let wiring = &self.scenario.wiring;
                if self.needs.accelerations {
                    copy(&wiring.accelerations, &self.ws.acceleration, row);
                }
                for signals in &wiring.axes {
                    let effort = self.ws.efforts[signals.axis];
                    row[signals.effort.start] = effort;
                    row[signals.power.start] = effort * row[signals.velocity.start] + T::zero();
                }
            },
        );
        if self.needs.books {
            self.write_audit(row);
        }
        Ok(())
    }

    fn attend(&mut self, is_read: &dyn Fn(Signal) -> bool) {
        self.needs = Needs::new(&self.scenario.wiring, &self.ports(), is_read);
        self.ws.keeps_books = self.needs.books || self.needs.reports;
    }

    fn take_lane(&mut self, other: &dyn Block<T>, lane: usize) -> bool {
        robsim_sim::take_lane(self, other, lane)
    }

    fn duplicate(&self) -> Box<dyn Block<T>> {
        Box::new(self.clone())
    }
}
