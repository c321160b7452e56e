//! The signals of a vehicle. `docs/vehicles.md` lists them for users.

use robsim_base::units::Kind;
use robsim_sim::{Shape, Signal, SignalTable};

use super::{Physics, Vehicle};
use crate::hierarchy::{HierarchySignals, Team};
use crate::sensors::DeviceSignals;

/// Those that the plant has for a joint.
#[derive(Clone, Copy, Debug)]
pub struct JointPorts {
    pub position: Signal,
    pub velocity: Signal,
    pub effort: Signal,
    pub power: Signal,
    /// Position, velocity and acceleration.
    pub command: [Signal; 3],
    /// Whether it has no controller, and so is wherever it is told to be.
    pub is_ideal: bool,
}

#[derive(Clone, Debug)]
pub struct VehicleSignals {
    /// The true position and quaternion, and the velocity.
    pub pose: [Signal; 2],
    pub velocity: Signal,
    /// The acceleration of a kinematic one, in its own axes. It is private.
    pub guide: Option<Signal>,
    /// Each wheel, with its steering.
    pub wheels: Vec<(JointPorts, Option<JointPorts>)>,
    pub head: Vec<JointPorts>,
    /// What is asked for: a motion, and on top of that each wheel's spin and its angle.
    pub drive: Signal,
    pub spins: Signal,
    pub angles: Option<Signal>,
    pub light: Signal,
    /// Where the head's joints are to be, and how fast that moves on.
    pub head_goals: Option<[Signal; 2]>,
    /// A person's hand controllers.
    pub hand: Option<Signal>,
    pub is_on: Signal,
    /// The charge, and the power that is drawn.
    pub battery: Option<[Signal; 2]>,
    pub distance: Signal,
    pub is_touching: Signal,
    pub collisions: Signal,
    pub devices: Vec<DeviceSignals>,
    pub hierarchy: Option<HierarchySignals>,
}

impl VehicleSignals {
    const MOTION: Shape =
        Shape::Named(&[("forward", Kind::Speed), ("left", Kind::Speed), ("turn", Kind::AngularSpeed)]);

    /// `base` is its position, quaternion and velocity, and `joint` gives the ports of the joint of one of its links.
    pub fn new(
        table: &mut SignalTable,
        (name, vehicle, team): (&str, &Vehicle, Option<&Team>),
        [position, quaternion, velocity]: [Signal; 3],
        joint: impl Fn(usize) -> Option<JointPorts>,
    ) -> Option<Self> {
        let (wheels, head, number) = (&vehicle.chassis.wheels, &vehicle.head.joints, Shape::Scalar(Kind::Number));
        let mut add = |part: &str, shape| table.add(format!("{name}/{part}"), shape);
        let is_steered = wheels.iter().any(|own| own.steer.is_some());
        Some(Self {
            pose: [position, quaternion],
            velocity,
            wheels: wheels
                .iter()
                .map(|own| Some((joint(own.link)?, own.steer.and_then(|own| joint(own.link)))))
                .collect::<Option<_>>()?,
            head: head.iter().map(|own| joint(own.link)).collect::<Option<_>>()?,
            drive: add("drive/velocity", Self::MOTION),
            spins: add("drive/wheels", Shape::List(Kind::AngularSpeed, wheels.len())),
            angles: is_steered.then(|| add("drive/steering", Shape::List(Kind::Angle, wheels.len()))),
            light: add("drive/light", number),
            head_goals: (!head.is_empty()).then(|| {
                [("positions", Kind::Angle), ("rates", Kind::AngularSpeed)]
                    .map(|(part, kind)| add(&format!("head/{part}"), Shape::List(kind, head.len())))
            }),
            hand: None,
            is_on: add("is_on", number),
            battery: vehicle.battery.map(|_| {
                [add("battery/charge", Shape::Scalar(Kind::Energy)), add("battery/power", Shape::Scalar(Kind::Power))]
            }),
            distance: add("distance", Shape::Scalar(Kind::Length)),
            is_touching: add("is_touching", number),
            collisions: add("collisions", number),
            guide: (vehicle.physics == Physics::Kinematic).then(|| table.reserve(6)),
            devices: vehicle.devices.iter().map(|own| DeviceSignals::new(table, name, own, wheels.len())).collect(),
            hierarchy: vehicle.autonomy.as_ref().map(|own| HierarchySignals::new(table, (name, vehicle, own), team)),
        })
    }

    /// The speed of the rim of each wheel, and its angle.
    pub fn rolling(&self, vehicle: &Vehicle, row: &[f64], index: usize) -> [f64; 2] {
        let (wheel, (spin, steer)) = (&vehicle.chassis.wheels[index], &self.wheels[index]);
        let angle = wheel.steer.zip(*steer).map_or(0.0, |(own, ports)| own.sense * row[ports.position.start]);
        [wheel.sense * wheel.radius * row[spin.velocity.start], angle]
    }

    pub(crate) fn joints(&self) -> impl Iterator<Item = &JointPorts> {
        self.wheels.iter().flat_map(|own| [Some(&own.0), own.1.as_ref()]).flatten().chain(&self.head)
    }

    pub(crate) fn is_on(&self, row: &[f64]) -> bool {
        row[self.is_on.start] > 0.0
    }
}
