//! The primitive level's sensing and its model of the world: where it is, and where its scanner's beams have ended.

use robsim_base::{Mat3, Pose, Real, Vec3};
use robsim_sim::Time;

use crate::hierarchy::Autonomy;
use crate::hierarchy::signals::CloudSignals;
use crate::sensors::Sense;
use crate::{Spot, Stance, Unit};

#[derive(Clone)]
pub(super) struct Reckoner {
    /// Among the sensors, each with the time of its last sample.
    source: (usize, f64),
    scanner: Option<(usize, f64)>,
    /// What tells its height, roll and pitch.
    leveller: Option<usize>,
    pose: Stance,
}

impl Reckoner {
    pub fn new(unit: &Unit, autonomy: &Autonomy) -> Self {
        let devices = &unit.vehicle.devices;
        let inertial = devices.iter().position(|own| matches!(own.sense, Sense::Ins));
        Self {
            source: (autonomy.pose, -1.0),
            scanner: autonomy.scanner.map(|own| (own, -1.0)),
            leveller: if matches!(devices[autonomy.pose].sense, Sense::Odometry) {
                inertial
            } else {
                Some(autonomy.pose)
            },
            pose: Stance::below(&unit.start),
        }
    }

    pub fn devices(&self) -> impl Iterator<Item = usize> + use<> {
        [Some(self.source.0), self.scanner.map(|own| own.0), self.leveller].into_iter().flatten()
    }

    /// Between its sensor's samples it goes by its wheels.
    pub fn reckon(&mut self, Unit { vehicle, signals, start, .. }: &Unit, elapsed: f64, row: &[f64]) -> Stance {
        self.pose = match signals.devices[self.source.0].fresh(row, &mut self.source.1) {
            Some(&[x, y, _, _, _, heading]) => Stance { at: Spot::new(x, y), heading },
            Some(odometry) => Stance::below(start).then(Stance::from_slice(odometry)),
            None => {
                let (velocity, turn) = vehicle.chassis.motion(|own| signals.rolling(vehicle, row, own));
                self.pose.after(velocity * elapsed, turn * elapsed)
            }
        };
        self.pose
    }

    pub fn place_scan(&mut self, unit: &Unit, (stance, now): (Stance, Time), cloud: &CloudSignals, row: &mut [f64]) {
        let Some((index, last)) = &mut self.scanner else { return };
        let (device, signals) = (&unit.vehicle.devices[*index], unit.signals.devices[*index]);
        let (Some(_), Sense::Scanner { fan, range, .. }) = (signals.fresh(row, last), &device.sense) else { return };
        let level = self.leveller.map(|own| unit.signals.devices[own]).filter(|own| row[own.time.start] >= 0.0);
        let [height, roll, pitch] =
            level.map_or([unit.start.position.z, 0.0, 0.0], |own| [2, 3, 4].map(|index| row[own.values.start + index]));
        let base = Pose {
            position: stance.at.at_height(height),
            rotation: Mat3::from_rpy(Vec3::new(roll, pitch, stance.heading)),
        };
        let pose = base * unit.mounting(device, row);
        row[cloud.time.start] = now.seconds();
        cloud.pose.write(row, &stance.to_array());
        cloud.viewpoint.write(row, &pose.position.to_array());
        f64::accelerated(
            #[inline(always)]
            || {
                for (beam, &direction) in fan.directions.iter().enumerate() {
                    let (distance, place) = (row[signals.values.start + beam], cloud.points.start + 4 * beam);
                    (pose * (direction * distance)).write_to(&mut row[place..]);
                    row[place + 3] = (distance < 0.999 * range[1]).into();
                }
            },
        );
    }
}
