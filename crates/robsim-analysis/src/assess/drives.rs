//! Feeds the duties of a robot's drives from their signals, and adds up their energy.

use robsim_base::Diagnostic;
use robsim_model::Drive;
use robsim_scenario::Manifest;
use robsim_scenario::manifest::{JointInfo, RobotInfo, Role};
use robsim_sim::{Channel, SignalTable};

use super::loads::{Statistics, start_of, wrench_at};
use crate::drives::{Demand, Duty, Effort, Terms};
use crate::summary::{Analysis, Energy, RobotSummary};

/// Where a joint's [`Demand`] lies in the row.
pub(crate) struct DemandSignals {
    /// The motor's speed, the acceleration, the gear's torque, the static and inertial shares, and the inertia.
    places: Places<6>,
    brake: Option<Channel>,
    reaction: usize,
    ratio: f64,
}

/// Where some numbers of a joint lie in the row. A passive joint has few of them, and the rest are zero.
struct Places<const N: usize>([usize; N]);

impl<const N: usize> Places<N> {
    fn new(robot: &RobotInfo, joint: &JointInfo, signals: &SignalTable, names: &[&str]) -> Result<Self, Diagnostic> {
        let mut all = [usize::MAX; N];
        for (own, name) in all.iter_mut().zip(names) {
            *own = start_of(signals, &robot.signal(joint, name), 1)?;
        }
        Ok(Self(all))
    }

    #[inline(always)]
    fn read(&self, row: &[f64]) -> [f64; N] {
        let mut all = [0.0; N];
        for index in 0..N {
            all[index] = row.get(self.0[index]).copied().unwrap_or(0.0);
        }
        all
    }
}

impl DemandSignals {
    pub fn new(robot: &RobotInfo, joint: &JointInfo, signals: &SignalTable) -> Result<Self, Diagnostic> {
        let is_passive = joint.role == Role::Passive;
        let names = match is_passive {
            true => &["velocity"][..],
            false => &["motor/speed", "acceleration", "gear/torque", "shares/static", "shares/inertial", "inertia"],
        };
        Ok(Self {
            places: Places::new(robot, joint, signals, names)?,
            brake: signals.channel(&robot.signal(joint, "brake")).ok(),
            reaction: start_of(signals, &robot.signal(joint, "reaction"), 6)?,
            ratio: joint.drive.as_ref().filter(|_| !is_passive).map_or(1.0, Drive::ratio),
        })
    }

    #[inline(always)]
    pub fn read(&self, time: f64, weight: f64, row: &[f64]) -> Demand {
        let [speed, acceleration, gear_torque, held, inertial, inertia] = self.places.read(row);
        let (brake, reaction) =
            (self.brake.as_ref().map_or(0.0, |brake| brake.value(row)), wrench_at(row, self.reaction));
        Demand {
            time,
            weight,
            speed: speed / self.ratio,
            acceleration,
            gear_torque,
            links: [held, inertial],
            inertia,
            brake,
            reaction,
        }
    }
}

struct Watch<'a> {
    joint: &'a str,
    drive: &'a Drive,
    duty: Duty<'a>,
    demand: DemandSignals,
    /// The motor's torque, and the three losses.
    efforts: Places<4>,
    /// Current, voltage, temperature and energy.
    electrics: Option<Places<4>>,
    error: Option<(Channel, Statistics)>,
    /// The estimated position and the true one.
    estimate: Option<(Places<2>, Statistics)>,
    energy: Energy,
    last_energy: f64,
}

pub(super) struct DriveWatches<'a> {
    watches: Vec<Watch<'a>>,
    /// What one motor gives back, another may use.
    together: Energy,
}

impl Energy {
    fn add(&mut self, drawn: f64) {
        (self.used, self.regenerated) = (self.used + drawn.max(0.0), self.regenerated + (-drawn).max(0.0));
    }
}

impl<'a> DriveWatches<'a> {
    pub fn new(
        manifest: &'a Manifest,
        robot: &'a RobotInfo,
        signals: &SignalTable,
        analysis: Analysis,
    ) -> Result<Self, Diagnostic> {
        const ESTIMATED: [&str; 2] = ["estimate/position", "position"];
        let watch = |(joint, drive): (&'a JointInfo, &'a Drive)| {
            let efforts = ["motor/torque", "shares/rotor", "shares/friction", "shares/gear_loss"];
            let is_electric = drive.actuated && drive.motor.constant().and(drive.motor.resistance).is_some();
            let electrics = ["motor/current", "motor/voltage", "motor/temperature", "motor/energy"];
            let is_servoed = analysis == Analysis::Run && drive.has_loop();
            Ok(Watch {
                joint: &joint.name,
                drive,
                duty: Duty::new(drive, Terms::new(manifest, joint), joint.axis),
                demand: DemandSignals::new(robot, joint, signals)?,
                efforts: Places::new(robot, joint, signals, if drive.actuated { &efforts } else { &[] })?,
                electrics: is_electric.then(|| Places::new(robot, joint, signals, &electrics)).transpose()?,
                error: is_servoed
                    .then(|| signals.channel(&robot.signal(joint, "error")))
                    .transpose()?
                    .map(|own| (own, Statistics::default())),
                estimate: (signals.find(&robot.signal(joint, ESTIMATED[0])).is_ok() && analysis == Analysis::Run)
                    .then(|| Places::new(robot, joint, signals, &ESTIMATED))
                    .transpose()?
                    .map(|own| (own, Statistics::default())),
                energy: Energy::default(),
                last_energy: 0.0,
            })
        };
        let drives = robot
            .joints
            .iter()
            .filter_map(|joint| Some((joint, joint.drive.as_ref().filter(|own| own.has_motor_side())?)));
        Ok(Self { watches: drives.map(watch).collect::<Result<_, Diagnostic>>()?, together: Energy::default() })
    }

    #[inline(always)]
    pub fn observe(&mut self, time: f64, elapsed: f64, row: &[f64]) {
        let mut drawn = 0.0;
        for watch in &mut self.watches {
            let ([torque, losses @ ..], mut back_voltage) = (watch.efforts.read(row), 0.0);
            if let Some(electrics) = &watch.electrics {
                let [current, voltage, temperature, energy] = electrics.read(row);
                back_voltage = voltage - current * watch.drive.motor.resistance_at(temperature).unwrap_or(0.0);
                let own = energy - std::mem::replace(&mut watch.last_energy, energy);
                watch.energy.add(own);
                drawn += own;
            }
            watch.duty.observe(&watch.demand.read(time, elapsed, row), &Effort { torque, back_voltage, losses });
            if let Some((channel, own)) = &mut watch.error {
                own.observe(time, elapsed, channel.value(row));
            }
            if let Some((both, own)) = &mut watch.estimate {
                let [estimated, position] = both.read(row);
                own.observe(time, elapsed, estimated - position);
            }
        }
        self.together.add(drawn);
    }

    pub fn finish(self, robot: &mut RobotSummary) {
        robot.energy = self.watches.iter().any(|watch| watch.electrics.is_some()).then_some(self.together);
        for watch in self.watches {
            let mut drive = watch.duty.finish();
            (drive.energy, drive.peak_error) =
                (watch.electrics.map(|_| watch.energy), watch.error.as_ref().map(|(_, own)| own.peak));
            (drive.rms_error, drive.rms_estimate_error) =
                (watch.error.map(|own| own.1.rms()), watch.estimate.map(|own| own.1.rms()));
            robot.joints.entry(watch.joint.into()).and_modify(|joint| joint.drive = Some(drive));
        }
    }
}
