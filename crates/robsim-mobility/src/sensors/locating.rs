//! Odometry, encoders, inertial navigation and GPS.

use robsim_base::{Pose, Rng};

use super::Moment;
use crate::{Spot, Stance, Unit, wrapped};

impl Moment<'_> {
    /// Of each number of a position and then of three angles.
    fn error(&self, index: usize, rng: &mut Rng) -> f64 {
        self.drift[index] + self.flaws.noise[index / 3] * rng.normal()
    }

    /// How far a wheel has rolled forward, as an angle.
    fn spin(&self, wheel: usize) -> f64 {
        self.unit.vehicle.chassis.wheels[wheel].sense * self.row[self.unit.signals.wheels[wheel].0.position.start]
    }

    pub(super) fn reckon(
        &self,
        (reckoned, last): (&mut Stance, &mut Vec<[f64; 2]>),
        rng: &mut Rng,
        values: &mut [f64],
    ) {
        let Unit { vehicle, signals, .. } = self.unit;
        let (wheels, flaws) = (&vehicle.chassis.wheels, self.flaws);
        let now =
            |index: usize| [self.spin(index) * wheels[index].radius, signals.rolling(vehicle, self.row, index)[1]];
        if !last.is_empty() {
            let rolled = |index: usize| [now(index)[0] - last[index][0], 0.5 * (now(index)[1] + last[index][1])];
            let (path, turn) = vehicle.chassis.motion(rolled);
            let root = ((0..wheels.len()).map(|own| rolled(own)[0].abs()).sum::<f64>() / wheels.len() as f64).sqrt();
            let slip = Spot::new(flaws.drift[0] * root * rng.normal(), 0.0);
            *reckoned = reckoned.after(path + slip, turn + flaws.drift[1] * root * rng.normal());
        }
        last.clear();
        last.extend((0..wheels.len()).map(now));
        let [x, y, heading] = [0, 0, 1].map(|own| flaws.noise[own] * rng.normal());
        values.copy_from_slice(&[reckoned.at.x + x, reckoned.at.y + y, wrapped(reckoned.heading + heading)]);
    }

    pub(super) fn count(&self, tick: f64, rng: &mut Rng, values: &mut [f64]) {
        for (wheel, own) in values.iter_mut().enumerate() {
            *own = ((self.spin(wheel) + self.error(3 + wheel % 3, rng)) / tick).round() + 0.0;
        }
    }

    /// Gravity keeps roll and pitch from drifting.
    pub(super) fn navigate(&self, base: &Pose, rng: &mut Rng, values: &mut [f64]) {
        base.position.write_to(values);
        base.rotation.rpy().write_to(&mut values[3..]);
        for (index, own) in values.iter_mut().enumerate() {
            let error = self.error(index, rng) - if matches!(index, 3 | 4) { self.drift[index] } else { 0.0 };
            *own = if index < 3 { *own + error } else { wrapped(*own + error) };
        }
    }

    /// With fewer than four satellites in sight, the last fix stays.
    pub(super) fn fix(&self, rng: &mut Rng, values: &mut [f64]) {
        const SATELLITES: u32 = 10;
        const SKY: f64 = 1e4;
        /// How far off a fix by reflections is.
        const ECHO: f64 = 15.0;
        let is_in_sight = |&own: &u32| {
            let (height, bearing) = (0.25 + 0.7 * (f64::from(own) + 0.5) / f64::from(SATELLITES), 2.4 * f64::from(own));
            let direction = (Spot::towards(bearing) * (1.0 - height * height).sqrt()).at_height(height);
            self.distance(self.pose.position, direction, SKY) >= SKY
        };
        let count = (0..SATELLITES).filter(is_in_sight).count();
        let has_fix = count >= 4 && !rng.chance(self.flaws.dropouts);
        if has_fix {
            let echo = if rng.chance(self.flaws.false_detections) { ECHO } else { 0.0 };
            let error =
                Spot::new(self.error(0, rng), self.error(1, rng)) + Spot::new(rng.normal(), rng.normal()) * echo;
            [values[1], values[0]] = self.field.globe.angles(Spot::below(self.pose.position) + error);
        }
        (values[2], values[3]) = (has_fix.into(), count as f64);
    }
}
