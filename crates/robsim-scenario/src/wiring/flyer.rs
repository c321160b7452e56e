//! The signals of a free flyer, and those by which momentum and energy are audited.

use robsim_base::units::Kind;
use robsim_sim::{Shape, Signal, SignalTable};

use super::BodySignals;
use crate::{Member, World};

#[derive(Clone, Copy, Debug)]
pub(crate) struct WheelSignals {
    /// Its place among the plant's axes.
    pub axis: usize,
    pub command: Signal,
    pub torque: Signal,
    pub speed: Signal,
    pub momentum: Signal,
}

#[derive(Clone, Debug)]
pub(crate) struct FlyerSignals {
    pub base: BodySignals,
    pub momentum_to_store: Signal,
    pub wheels: Vec<WheelSignals>,
    /// Command and force.
    pub thrusters: Vec<[Signal; 2]>,
}

impl FlyerSignals {
    pub fn new(table: &mut SignalTable, robot: &Member, base: BodySignals, axis_of: impl Fn(usize) -> usize) -> Self {
        let name = &robot.arm.name;
        let momentum_to_store =
            table.add(format!("{name}/base/momentum_to_store"), Shape::Vector(Kind::AngularMomentum));
        let mut add = |owner: &str, part: &str, kind| table.add(format!("{name}/{owner}/{part}"), Shape::Scalar(kind));
        let (mut wheels, mut thrusters) = (Vec::new(), Vec::new());
        for (wheel, link) in &robot.flyer.wheels {
            let parts = [
                ("command", Kind::Torque),
                ("torque", Kind::Torque),
                ("speed", Kind::AngularSpeed),
                ("momentum", Kind::AngularMomentum),
            ];
            let [command, torque, speed, momentum] =
                parts.map(|(part, kind)| add(&format!("wheels/{}", wheel.name), part, kind));
            wheels.push(WheelSignals { axis: axis_of(*link), command, torque, speed, momentum });
        }
        for thruster in &robot.flyer.thrusters {
            let parts = [("command", Kind::Number), ("force", Kind::Force)];
            thrusters.push(parts.map(|(part, kind)| add(&format!("thrusters/{}", thruster.name), part, kind)));
        }
        Self { base, momentum_to_store, wheels, thrusters }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct AuditSignals {
    /// Stored, supplied, lost, and done from outside.
    pub energies: [Signal; 4],
    /// The impulse from outside, and what the integrator has put back. Only with nothing fixed to the ground.
    pub momenta: Option<[Signal; 2]>,
}

impl AuditSignals {
    /// There is nothing to audit where every joint is simply put where it should be, and nothing keeps the books of what is guided.
    pub fn new(table: &mut SignalTable, world: &World) -> Option<Self> {
        let roots = || world.robots.iter().filter(|robot| world.links[robot.arm.links.start].parent.is_none());
        let mut add = |name: &str, shape| table.add(format!("world/{name}"), shape);
        let is_loose = world.objects.iter().any(|own| !own.is_fixed) || !world.touching.closures.is_empty();
        let is_open = world.is_compliant() || is_loose || roots().any(|robot| world.is_flyer(robot));
        (is_open && world.fleet.is_none()).then(|| Self {
            energies: ["stored_energy", "supplied_energy", "lost_energy", "outside_work"]
                .map(|name| add(name, Shape::Scalar(Kind::Energy))),
            momenta: roots()
                .all(|robot| world.is_flyer(robot))
                .then(|| ["impulse", "restored_momentum"].map(|name| add(name, Shape::MOMENTUM))),
        })
    }
}
