//! The signals of teleoperation. `docs/teleoperation.md` lists them for users.

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_manipulation::CommandSignals;
use robsim_manipulation::remote::{
    ControlSignals, Frames, Guidance, Orders, RATES, RemoteArm, RemoteJoint, WarningSignals,
};
use robsim_motion::link_poses;
use robsim_sim::{Shape, Signal, SignalTable, Time};

use super::Wiring;
use crate::World;
use crate::control::FlownArm;

/// Those that users see, of one arm.
#[derive(Clone, Debug)]
pub(crate) struct ArmSignals {
    controls: [ControlSignals; 2],
    force: Option<[Signal; 2]>,
    guidance: Signal,
    pub predicted: Signal,
    pub warnings: WarningSignals,
    /// Its joints' commands as they have come down. It is private.
    pub seen: Signal,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct RemoteSignals {
    pub shown: Vec<ArmSignals>,
    pub arms: Arc<[RemoteArm]>,
    /// Of each free flyer and each vehicle: its rates as they are set, and as they arrive.
    pub flyers: Vec<[Signal; 2]>,
}

impl RemoteSignals {
    pub fn new(table: &mut SignalTable, world: &World) -> Self {
        let Some(remote) = &world.teleoperation else { return Self::default() };
        let shown =
            remote.arms.iter().map(|own| ArmSignals::new(table, &world.robots[own.robot].arm.name, own)).collect();
        let flyer = |&robot: &usize| {
            ["controls", "received"]
                .map(|own| table.add(format!("{}/{own}/rates", world.robots[robot].arm.name), RATES))
        };
        Self { shown, arms: Arc::default(), flyers: remote.flyers.iter().map(flyer).collect() }
    }
}

impl ArmSignals {
    fn new(table: &mut SignalTable, name: &str, arm: &FlownArm) -> Self {
        let mut add = |part: &str, shape| table.add(format!("{name}/{part}"), shape);
        let (number, joints) = (Shape::Scalar(Kind::Number), Shape::List(Kind::Number, arm.model.joints.len()));
        let controls = ["controls", "received"].map(|side| ControlSignals {
            rates: add(&format!("{side}/rates"), RATES),
            joints: add(&format!("{side}/joints"), joints),
            axes: add(&format!("{side}/axes"), number),
            reference: add(&format!("{side}/reference"), Shape::Vector(Kind::Length)),
            takes_over: add(&format!("{side}/takes_over"), number),
            proceed: add(&format!("{side}/proceed"), number),
        });
        let parts = [
            ("shift", Shape::Vector(Kind::Length)),
            ("turn", Shape::Vector(Kind::Angle)),
            ("miss", number),
            ("mode", number),
            ("awaits", number),
            ("subject/position", Shape::Vector(Kind::Length)),
            ("subject/quaternion", Shape::Quaternion),
            ("goal/position", Shape::Vector(Kind::Length)),
            ("goal/quaternion", Shape::Quaternion),
        ];
        let start = parts.map(|(part, shape)| add(&format!("guidance/{part}"), shape))[0].start;
        let mut warning = |what: &str, whom: &str| {
            [
                add(&format!("warnings/{what}"), Shape::Scalar(Kind::Time)),
                add(&format!("warnings/{what}_{whom}"), number),
            ]
        };
        let (collision, limit) = (warning("collision", "with"), warning("limit", "of"));
        Self {
            controls,
            guidance: Signal { start, width: Guidance::WIDTH },
            warnings: WarningSignals {
                collision,
                limit,
                singularity_margin: add("warnings/singularity_margin", number),
            },
            force: arm.sensor.map(|_| ["force", "strain"].map(|own| add(&format!("tool/{own}"), Shape::WRENCH))),
            predicted: add("predicted", joints),
            seen: Signal { start: 0, width: 0 },
        }
    }
}

impl Wiring {
    /// Follows all other wiring. `q` is the world's at the start.
    pub fn connect_remote(&mut self, world: &World, q: &[f64], step: Time) {
        /// For a joint that states no limit: rad/s and rad/s².
        const USUAL: [f64; 2] = [2.0, 20.0];
        let Some(remote) = &world.teleoperation else { return };
        let (poses, mut arms) = (link_poses(&world.links, q), Vec::new());
        for (index, arm) in remote.arms.iter().enumerate() {
            let (member, shown, count) =
                (&world.robots[arm.robot], self.remote.shown[index].clone(), arm.model.joints.len());
            let mut joints = Vec::new();
            for own in &arm.model.joints {
                let Some(command) = self.axis(own.link).and_then(|axis| axis.control.task.or(axis.command())) else {
                    continue;
                };
                let [position, velocity, acceleration, ahead] = [1, 1, 1, 2].map(|width| self.table.reserve(width));
                let (planned, limits) =
                    (CommandSignals { position, velocity, acceleration, ahead }, world.links[own.link].joint.limits);
                // Rounding must not take it past a limit that a run checks.
                let [speed, acceleration] = [(limits.speed, USUAL[0]), (limits.acceleration, USUAL[1])]
                    .map(|(limit, usual)| limit.map_or(usual * own.unit, |own| 0.98 * own));
                joints.push(RemoteJoint {
                    planned: if own.is_driven { planned } else { command },
                    command,
                    speed,
                    acceleration,
                });
            }
            let base = self.frames[2 * arm.robot].1;
            self.remote.shown[index].seen = self.table.reserve(count);
            arms.push(RemoteArm {
                name: member.arm.name.clone(),
                robot: arm.robot,
                model: arm.model.clone(),
                steers_orientation: arm.steers_orientation,
                speeds: remote.speeds,
                joints,
                controls: shown.controls,
                frames: Frames {
                    base: [base.position, base.quaternion],
                    base_velocity: base.velocity,
                    camera: arm.camera.map(|own| self.cameras[own].pose),
                    x_model_base: poses[member.arm.links.start],
                },
                force: arm.sensor.zip(shown.force).map(|(own, [force, strain])| [self.sensors[own][1], force, strain]),
                calm: arm.sensor.map_or(1.0, |own| world.calm(own, step)),
                stiffness: world.hold_stiffness(arm.robot, 0.1),
                orders: self.table.reserve(Orders::WIDTH),
                guidance: [shown.guidance, self.table.reserve(Guidance::WIDTH)],
                offsets: self.table.reserve(count),
            });
        }
        self.remote.arms = arms.into();
    }
}
