//! The signals of a world, and where each lies in the row. `docs/results.md` lists them for users.

mod cameras;
mod contact;
mod control;
mod drives;
mod fleet;
mod flyer;
mod remote;

use robsim_base::Vec3;
use robsim_base::units::Kind;
use robsim_manipulation::CommandSignals;
use robsim_manipulation::laws::{EffortLaw, Insertion};
use robsim_manipulation::shuttle::TrainerSignals;
use robsim_manipulation::task::{Condition, TaskSignals};
use robsim_model::{Drive, Internal, JointKind, Link, Side, coordinate_starts};
use robsim_sim::{Shape, Signal, SignalTable};

use crate::control::LawKind;
use crate::world::Measures;
use crate::{Member, World};
use cameras::CameraSignals;
pub(crate) use contact::ContactSignals;
pub(crate) use control::ControlSignals;
pub(crate) use drives::{DriveSignals, MotorSignals};
use fleet::FleetSignals;
pub(crate) use flyer::{AuditSignals, FlyerSignals};
use remote::RemoteSignals;

/// A rigid body's place and motion in the world.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodySignals {
    pub position: Signal,
    pub quaternion: Signal,
    pub velocity: Signal,
}

/// Signals that copy part of `q` or `v`, scaled and shifted for a mimic joint.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Copied {
    pub signal: Signal,
    pub from: usize,
    pub multiplier: f64,
    pub offset: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Input {
    Motion(CommandSignals),
    Effort(Signal),
}

#[derive(Clone, Debug)]
pub(crate) struct AxisSignals {
    pub link: usize,
    /// Its place among the plant's axes.
    pub axis: usize,
    pub input: Input,
    pub position: Signal,
    pub velocity: Signal,
    pub effort: Signal,
    pub power: Signal,
    pub drive: DriveSignals,
    pub control: ControlSignals,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ReactionSignals {
    pub link: usize,
    pub own_axes: Signal,
    pub world_axes: Option<Signal>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Wiring {
    pub table: SignalTable,
    /// No signal of the scenario's own comes after it, but for those of guests.
    pub first_private: usize,
    pub positions: Vec<Copied>,
    pub velocities: Vec<Copied>,
    pub accelerations: Vec<Copied>,
    /// Of the joints that users know of.
    pub axes: Vec<AxisSignals>,
    /// With those that they do not.
    axis_count: usize,
    pub reactions: Vec<ReactionSignals>,
    /// Bases and tools, by link.
    pub frames: Vec<(usize, BodySignals)>,
    /// A fixed object has none.
    pub objects: Vec<Option<BodySignals>>,
    pub contact: ContactSignals,
    /// Force and torque, of those on links and then of those on objects.
    pub forces: Vec<[Signal; 2]>,
    /// Momentum, kinetic energy and potential energy.
    pub totals: Vec<Signal>,
    /// Of each sensor: the truth, and what it reads.
    pub sensors: Vec<[Signal; 2]>,
    /// Likewise, of what objects report.
    pub telemetry: Vec<[Signal; 2]>,
    pub flyers: Vec<FlyerSignals>,
    pub fleet: FleetSignals,
    /// Of each beam, as its first and last piece and its end.
    pub beams: Vec<([usize; 2], Vec3, Signal)>,
    /// Of each tool that springs move, by link.
    pub deflections: Vec<(usize, Signal)>,
    pub audit: Option<AuditSignals>,
    /// For each law of an arm: what it has found out, if it finds anything.
    pub findings: Vec<Option<Signal>>,
    /// By robot: what the task tells its law of insertions.
    pub insertions: Vec<Option<Signal>>,
    /// The true `q`, where the commands do not give all of it, or cameras or operators look on.
    pub q: Option<Signal>,
    pub conditions: Vec<Condition>,
    pub cameras: Vec<CameraSignals>,
    pub remote: RemoteSignals,
    pub trainer: Option<TrainerSignals>,
    /// What the task is given in the place of the jobs that are the trainer's.
    decoys: Vec<Signal>,
}

impl Wiring {
    /// `own` are the paths of the signals that the user's blocks add.
    pub fn new(world: &World, world_reactions: bool, own: &[String]) -> Self {
        let (mut wiring, starts) = (Self::default(), coordinate_starts(&world.links));
        (0..world.robots.len()).for_each(|robot| wiring.add_robot(world, (robot, &starts), world_reactions));
        let readings: Vec<Signal> =
            world.sensors.iter().map(|own| wiring.table.add(own.path.clone(), own.shape)).collect();
        wiring.objects =
            world.objects.iter().map(|object| (!object.is_fixed).then(|| wiring.add_body(&object.name))).collect();
        let reports: Vec<Signal> =
            world.telemetry.iter().map(|own| wiring.table.add(own.path.clone(), Shape::Scalar(own.kind))).collect();
        wiring.contact = ContactSignals::new(&mut wiring.table, world);
        for force in world.forces.iter().chain(&world.pushes) {
            let parts = [("force", Kind::Force), ("torque", Kind::Torque)];
            let signals =
                parts.map(|(part, kind)| wiring.table.add(format!("{}/{part}", force.name), Shape::Vector(kind)));
            wiring.forces.push(signals);
        }
        let energy = Shape::Scalar(Kind::Energy);
        let totals = [("momentum", Shape::MOMENTUM), ("kinetic_energy", energy), ("potential_energy", energy)];
        wiring.totals = totals.map(|(name, shape)| wiring.table.add(format!("world/{name}"), shape)).into();
        wiring.audit = AuditSignals::new(&mut wiring.table, world);

        for law in &world.laws {
            let learns = matches!(&law.kind, LawKind::Effort(own) if matches!(**own, EffortLaw::Adaptive { .. }));
            let finding = law
                .sensor
                .map(|_| ("force", Shape::WRENCH))
                .or(learns.then_some(("payload", Shape::Scalar(Kind::Mass))));
            let robot = &world.robots[law.robot].arm.name;
            wiring
                .findings
                .push(finding.map(|(name, shape)| wiring.table.add(format!("{robot}/control/{name}"), shape)));
        }
        wiring.cameras = world.optics.cameras.iter().map(|own| CameraSignals::new(&mut wiring.table, own)).collect();
        wiring.remote = RemoteSignals::new(&mut wiring.table, world);
        wiring.trainer = world.trainer.as_ref().map(|own| TrainerSignals::new(&mut wiring.table, own));
        wiring.add_fleet(world);
        own.iter().for_each(|path| _ = wiring.table.add(path.clone(), Shape::Scalar(Kind::Number)));

        wiring.first_private = wiring.width();
        wiring.telemetry = reports.into_iter().map(|own| [wiring.table.reserve(1), own]).collect();
        wiring.add_private(world, readings, starts[world.links.len()].0);
        wiring
    }

    /// Of the row, with the private signals.
    pub fn width(&self) -> usize {
        self.table.next()
    }

    /// The robots before it have theirs already.
    fn add_robot(&mut self, world: &World, (robot, starts): (usize, &[(usize, usize)]), world_reactions: bool) {
        let (index, robot) = (robot, &world.robots[robot]);
        let (name, base, earlier) = (&robot.arm.name, robot.arm.links.start, self.axis_count);
        let axis_of = |link: usize| earlier + world.links[base..link].iter().filter(|own| own.joint.is_axis()).count();
        self.axis_count = axis_of(robot.arm.links.end);
        for (link, own) in world.joints(robot) {
            let path = format!("{name}/joints/{}", own.joint.name);
            self.add_joint(world, &path, (link, axis_of(link)), starts[link]);
            self.add_reaction(&path, link, world_reactions);
        }
        let body = self.add_body(&format!("{name}/base"));
        self.add_reaction(&format!("{name}/base"), base, world_reactions);
        let tool = self.add_body(&format!("{name}/tool"));
        self.frames.extend([(base, body), (robot.arm.tool, tool)]);
        self.add_springs(world, robot, starts);
        self.flyers.extend(world.is_flyer(robot).then(|| FlyerSignals::new(&mut self.table, robot, body, axis_of)));
        self.add_vehicle(world, index, body);
    }

    fn add_private(&mut self, world: &World, readings: Vec<Signal>, nq: usize) {
        let insertions =
            (0..world.robots.len()).map(|own| world.insertion_law(own).map(|_| self.table.reserve(Insertion::WIDTH)));
        self.insertions = insertions.collect();
        let is_watched = world.teleoperation.is_some() || !world.optics.cameras.is_empty();
        let is_loose = world.links.iter().any(|own| own.joint.is_coordinate() && !own.joint.is_commanded());
        self.q = (is_watched || is_loose).then(|| self.table.reserve(nq));
        self.add_private_of_axes(world, 0);
        for (sensor, reading) in world.sensors.iter().zip(readings) {
            let truth = self.axis(sensor.link).and_then(|axis| axis.measured(sensor.measures));
            self.sensors.push([truth.unwrap_or_else(|| self.table.reserve(reading.width)), reading]);
        }
        let trained = world.trainer.as_ref().map_or(0, |own| own.payloads.len() * (own.arms.len() + 1));
        self.decoys = (0..trained).map(|_| self.table.reserve(1)).collect();
        self.add_jobs(world);
    }

    fn add_private_of_axes(&mut self, world: &World, first: usize) {
        let mut private = |width: usize| self.table.reserve(width);
        for axis in &mut self.axes[first..] {
            if let Input::Motion(command) = &mut axis.input {
                command.ahead = private(2);
            }
            axis.control.place_private(&mut private);
            axis.drive.delayed =
                world.links[axis.link].joint.drive.controller.and_then(|own| own.delay).map(|_| private(1));
        }
    }

    /// Gives a signal to each job that has none.
    pub fn add_jobs(&mut self, world: &World) {
        while self.contact.jobs.len() < world.touching.jobs.len() {
            self.contact.jobs.push(self.table.reserve(1));
        }
    }

    pub fn of_task(&self) -> TaskSignals {
        let pose = |own: &BodySignals| [own.position, own.quaternion];
        TaskSignals {
            jobs: [&self.decoys[..], &self.contact.jobs[self.decoys.len()..]].concat(),
            insertions: self.insertions.clone(),
            conditions: self.conditions.clone(),
            tools: self.frames.iter().skip(1).step_by(2).map(|own| pose(&own.1)).collect(),
            objects: self.objects.iter().map(|own| own.as_ref().map(pose)).collect(),
            q: self.q,
            object_velocities: self.objects.iter().map(|own| own.map(|own| own.velocity)).collect(),
            sightings: self.cameras.iter().map(|own| own.sighting.map(|own| (own.found, own.poses[1]))).collect(),
            remote: self.remote.arms.clone(),
            letters: self.fleet.letters.clone(),
            mailboxes: self.fleet.nodes().map(|own| own.mailboxes[0]).collect(),
        }
    }

    pub fn axis(&self, link: usize) -> Option<&AxisSignals> {
        self.axes.binary_search_by_key(&link, |axis| axis.link).ok().map(|index| &self.axes[index])
    }

    fn add_springs(&mut self, world: &World, robot: &Member, starts: &[(usize, usize)]) {
        let (name, links) = (&robot.arm.name, || robot.arm.links.clone().map(|link| (link, &world.links[link])));
        for beam in &robot.beams {
            let path = format!("{name}/links/{}/deflection", world.links[beam.link].name);
            let signal = self.table.add(path, Shape::Vector(Kind::Length));
            self.beams.push(([beam.link, beam.piece_at(beam.ends[1])], beam.ends[1], signal));
        }
        for (index, Link { joint, .. }) in
            links().filter(|(_, own)| matches!(own.joint.internal, Some(Internal::Spring { .. })))
        {
            let signal = self.table.add(format!("{name}/links/{}", joint.name), Shape::Scalar(Kind::Angle));
            self.positions.push(Copied { signal, from: starts[index].0, multiplier: 1.0, offset: 0.0 });
        }
        let winds = |drive: &Drive| drive.controller.is_some() && drive.gear.stiffness.is_some();
        if !robot.beams.is_empty() || links().any(|(_, link)| winds(&link.joint.drive)) {
            self.deflections
                .push((robot.arm.tool, self.table.add(format!("{name}/tool/deflection"), Shape::Vector(Kind::Length))));
        }
    }

    fn add_joint(&mut self, world: &World, path: &str, (link, axis): (usize, usize), (q, v): (usize, usize)) {
        let (joint, units) = (&world.links[link].joint, world.links[link].joint.kind.units());
        let (multiplier, offset) = joint.mimic.map_or((1.0, 0.0), |mimic| (mimic.multiplier, mimic.offset));
        let mut add = |name: &str, shape| self.table.add(format!("{path}/{name}"), shape);
        let copied = |signal, from, offset| Copied { signal, from, multiplier, offset };
        if !joint.kind.has_one_axis() {
            let is_free = joint.kind == JointKind::Free;
            self.positions.extend(is_free.then(|| copied(add("position", Shape::Vector(Kind::Length)), q, 0.0)));
            self.positions.push(copied(add("quaternion", Shape::Quaternion), q + 3 * usize::from(is_free), 0.0));
            return self.velocities.push(copied(
                add("velocity", if is_free { Shape::TWIST } else { Shape::Vector(units.speed) }),
                v,
                0.0,
            ));
        }
        let mut add = |name: &str, kind| add(name, Shape::Scalar(kind));
        let (position, velocity) = (add("position", units.position), add("velocity", units.speed));
        self.positions.push(copied(position, q, offset));
        self.velocities.push(copied(velocity, v, 0.0));
        self.accelerations.push(copied(add("acceleration", units.acceleration), v, 0.0));
        if joint.mimic.is_some() {
            return;
        }
        let (effort, power) = (add("effort", units.effort), add("power", Kind::Power));
        let input = match joint.drive.actuated {
            true => Input::Motion(control::commands("command", units, &mut add)),
            false => Input::Effort(add("command/effort", units.effort)),
        };
        let (drive, control) = (DriveSignals::new(world, link, &mut add), ControlSignals::new(world, link, add));
        self.axes.push(AxisSignals { link, axis, input, position, velocity, effort, power, drive, control });
    }

    fn add_reaction(&mut self, path: &str, link: usize, in_world_too: bool) {
        let own_axes = self.table.add(format!("{path}/reaction"), Shape::WRENCH);
        let world_axes = in_world_too.then(|| self.table.add(format!("{path}/world_reaction"), Shape::WRENCH));
        self.reactions.push(ReactionSignals { link, own_axes, world_axes });
    }

    fn add_body(&mut self, path: &str) -> BodySignals {
        BodySignals {
            position: self.table.add(format!("{path}/position"), Shape::Vector(Kind::Length)),
            quaternion: self.table.add(format!("{path}/quaternion"), Shape::Quaternion),
            velocity: self.table.add(format!("{path}/velocity"), Shape::TWIST),
        }
    }
}

impl AxisSignals {
    pub fn command(&self) -> Option<CommandSignals> {
        if let Input::Motion(command) = self.input { Some(command) } else { None }
    }

    /// The true value of what a sensor on this joint measures.
    pub fn measured(&self, measures: Measures) -> Option<Signal> {
        let motor = self.drive.motor.as_ref();
        match measures {
            Measures::Position(side) => {
                Some(motor.filter(|_| side == Side::Motor).map_or(self.position, |own| own.position))
            }
            Measures::Speed(side) => Some(motor.filter(|_| side == Side::Motor).map_or(self.velocity, |own| own.speed)),
            Measures::Current => motor?.current,
            Measures::Torque => Some(motor.map_or(self.effort, |own| own.gear_torque)),
            Measures::Wrench | Measures::Inertial(_) => None,
        }
    }
}
