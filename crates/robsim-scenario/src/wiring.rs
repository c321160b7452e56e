//! The signals of a world, and where each lies in the row. `docs/results.md` lists them for users.

use robsim_base::units::Kind;
use robsim_manipulation::CommandSignals;
use robsim_model::{JointKind, Link, coordinate_starts};
use robsim_sim::{Shape, Signal, SignalTable};

use crate::World;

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

#[derive(Clone, Copy, Debug)]
pub(crate) struct AxisSignals {
    pub link: usize,
    pub input: Input,
    pub effort: Signal,
    pub power: Signal,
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
    /// Of the row, with the private signals.
    pub width: usize,
    pub positions: Vec<Copied>,
    pub velocities: Vec<Copied>,
    pub accelerations: Vec<Copied>,
    /// In the order of the plant's axes.
    pub axes: Vec<AxisSignals>,
    pub reactions: Vec<ReactionSignals>,
    /// Bases and tools, by link.
    pub frames: Vec<(usize, BodySignals)>,
    /// With the signal that says who holds it. A fixed object has only the latter, and nobody sees it.
    pub objects: Vec<(Option<BodySignals>, Signal)>,
    /// Force and torque.
    pub forces: Vec<[Signal; 2]>,
    /// Momentum, kinetic energy and potential energy.
    pub totals: Vec<Signal>,
}

impl Wiring {
    pub fn new(world: &World, world_reactions: bool) -> Self {
        let (mut wiring, starts) = (Self::default(), coordinate_starts(&world.links));
        for robot in &world.robots {
            let (name, base) = (&robot.arm.name, robot.arm.links.start);
            for (index, link) in world.joints(robot) {
                let path = format!("{name}/joints/{}", link.joint.name);
                wiring.add_joint(&path, (index, link), starts[index]);
                wiring.add_reaction(&path, index, world_reactions);
            }
            let signals = wiring.add_body(&format!("{name}/base"));
            wiring.frames.push((base, signals));
            wiring.add_reaction(&format!("{name}/base"), base, world_reactions);
            let signals = wiring.add_body(&format!("{name}/tool"));
            wiring.frames.push((robot.arm.tool, signals));
        }
        let bodies: Vec<_> =
            world.objects.iter().map(|object| (!object.is_fixed).then(|| wiring.add_body(&object.name))).collect();
        for force in &world.forces {
            let parts = [("force", Kind::Force), ("torque", Kind::Torque)];
            let signals =
                parts.map(|(part, kind)| wiring.table.add(format!("{}/{part}", force.name), Shape::Vector(kind)));
            wiring.forces.push(signals);
        }
        let energy = Shape::Scalar(Kind::Energy);
        let totals = [("momentum", Shape::MOMENTUM), ("kinetic_energy", energy), ("potential_energy", energy)];
        wiring.totals = totals.map(|(name, shape)| wiring.table.add(format!("world/{name}"), shape)).into();

        let mut width = wiring.table.width();
        let mut private = |own: usize| {
            width += own;
            Signal { start: width - own, width: own }
        };
        wiring.objects = bodies.into_iter().map(|body| (body, private(1))).collect();
        for axis in &mut wiring.axes {
            if let Input::Motion(command) = &mut axis.input {
                command.ahead = private(2);
            }
        }
        Self { width, ..wiring }
    }

    fn add_joint(&mut self, path: &str, (index, link): (usize, &Link), (q, v): (usize, usize)) {
        let (joint, units) = (&link.joint, link.joint.kind.units());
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
        self.positions.push(copied(add("position", units.position), q, offset));
        self.velocities.push(copied(add("velocity", units.speed), v, 0.0));
        self.accelerations.push(copied(add("acceleration", units.acceleration), v, 0.0));
        if joint.mimic.is_some() {
            return;
        }
        let (effort, power) = (add("effort", units.effort), add("power", Kind::Power));
        let input = match joint.drive.actuated {
            true => Input::Motion(CommandSignals {
                position: add("command/position", units.position),
                velocity: add("command/velocity", units.speed),
                acceleration: add("command/acceleration", units.acceleration),
                // Private signals get their places once the table is complete.
                ahead: Signal { start: 0, width: 0 },
            }),
            false => Input::Effort(add("command/effort", units.effort)),
        };
        self.axes.push(AxisSignals { link: index, input, effort, power });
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
