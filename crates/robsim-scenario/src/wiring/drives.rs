//! The signals of a joint's drive. It has only those that its description gives a meaning.

use robsim_base::units::Kind;
use robsim_model::{Applied, JointKind, ProcessNoise};
use robsim_sim::Signal;

use crate::World;

#[derive(Clone, Debug, Default)]
pub(crate) struct DriveSignals {
    pub motor: Option<MotorSignals>,
    /// The controller's.
    pub output: Option<Signal>,
    /// The same after its delay.
    pub delayed: Option<Signal>,
    pub error: Option<Signal>,
    pub noise: [Option<Signal>; 5],
    pub brake: Option<Signal>,
    pub brake_command: Option<Signal>,
    pub limp: Option<Signal>,
    pub frozen: Option<Signal>,
}

#[derive(Clone, Debug)]
pub(crate) struct MotorSignals {
    pub position: Signal,
    pub speed: Signal,
    pub torque: Signal,
    pub current: Option<Signal>,
    /// Voltage, power, temperature, energy and heat.
    pub electrics: Option<[Signal; 5]>,
    pub gear_torque: Signal,
    /// Static, inertial, rotor, friction and gear loss.
    pub shares: [Signal; 5],
    pub inertia: Signal,
}

impl DriveSignals {
    /// `add` takes the end of a path.
    pub fn new(world: &World, link: usize, mut add: impl FnMut(&str, Kind) -> Signal) -> Self {
        let (kind, drive) = (world.links[link].joint.kind, &world.links[link].joint.drive);
        let has_fault = |is_limp| world.faults.iter().any(|fault| fault.link == link && fault.is_limp == is_limp);
        let has_brake = drive.actuated && drive.brake.torque.is_some();
        let noise = |place: usize| {
            let path = format!("noise/{}", ProcessNoise::PLACES[place]);
            (drive.controller.is_some() && drive.noise.0[place] > 0.0)
                .then(|| add(&path, drive.noise_kinds(kind)[place]))
        };
        Self {
            noise: std::array::from_fn(noise),
            output: drive.controller.map(|_| add("controller/output", drive.signal_kinds(kind)[0])),
            delayed: None,
            error: drive.has_loop().then(|| add("error", kind.units().position)),
            brake: has_brake.then(|| add("brake", Kind::Number)),
            brake_command: (has_brake && drive.brake.applied == Applied::Commanded)
                .then(|| add("command/brake", Kind::Number)),
            limp: has_fault(true).then(|| add("limp", Kind::Number)),
            frozen: has_fault(false).then(|| add("frozen", Kind::Number)),
            motor: world.has_motor_side(link).then(|| MotorSignals::new(world, link, add)),
        }
    }

    /// What reaches the drive.
    #[inline]
    pub fn applied(&self) -> Option<Signal> {
        self.delayed.or(self.output)
    }

    pub fn inputs(&self) -> impl Iterator<Item = Signal> {
        [self.applied(), self.brake, self.limp, self.frozen].into_iter().chain(self.noise).flatten()
    }
}

impl MotorSignals {
    fn new(world: &World, link: usize, mut add: impl FnMut(&str, Kind) -> Signal) -> Self {
        let (kind, drive, is_open) =
            (world.links[link].joint.kind, &world.links[link].joint.drive, world.to_select.contains(&link));
        let (shaft, effort) = (drive.motor_kind(kind).units(), kind.units().effort);
        let has_current = is_open || drive.motor.constant().is_some();
        let electrics = [
            ("voltage", Kind::Voltage),
            ("power", Kind::Power),
            ("temperature", Kind::Temperature),
            ("energy", Kind::Energy),
            ("heat", Kind::Energy),
        ];
        Self {
            position: add("motor/position", shaft.position),
            speed: add("motor/speed", shaft.speed),
            torque: add("motor/torque", shaft.effort),
            current: has_current.then(|| add("motor/current", Kind::Current)),
            electrics: (is_open || (has_current && drive.motor.resistance.is_some()))
                .then(|| electrics.map(|(name, kind)| add(&format!("motor/{name}"), kind))),
            gear_torque: add("gear/torque", effort),
            shares: ["static", "inertial", "rotor", "friction", "gear_loss"]
                .map(|name| add(&format!("shares/{name}"), effort)),
            inertia: add("inertia", if kind == JointKind::Prismatic { Kind::Mass } else { Kind::Inertia }),
        }
    }

    /// What depends on this tick's inputs, or is written with what does.
    pub fn outputs(&self) -> impl Iterator<Item = Signal> {
        let own = [self.torque, self.gear_torque, self.inertia].into_iter().chain(self.shares);
        own.chain(self.current).chain(self.electrics.into_iter().flatten())
    }
}
