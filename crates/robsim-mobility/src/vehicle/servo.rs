//! The lowest level: what is asked of a vehicle becomes the commands of its joints, and drains its battery.

use robsim_base::Vec3;
use robsim_sim::{Block, Ports, Stop, Time};

use super::chassis::Motion;
use super::{JointPorts, Physics, Steering, is_within};
use crate::{Spot, Unit, periodic};

#[derive(Clone)]
pub struct Servo {
    name: String,
    period: Time,
    unit: Unit,
    gravity: Vec3,
    /// For each wheel: the change in its spin that is wanted.
    changes: Vec<f64>,
    /// For each joint of the head: the goal and the rate that were last given, and where that goal has moved to.
    goals: Vec<[f64; 3]>,
    /// Until then a person is in charge.
    driven_until: Time,
    charge: f64,
    power: f64,
    /// Kinetic and potential, a step ago.
    energy: Option<f64>,
    is_on: bool,
}

impl JointPorts {
    /// Where its command is, and how fast that moves.
    fn motion(&self, row: &[f64]) -> [f64; 2] {
        if self.is_ideal { [self.position, self.velocity] } else { [self.command[0], self.command[1]] }
            .map(|own| row[own.start])
    }

    fn accelerate(&self, row: &mut [f64], acceleration: f64) {
        /// A wheel that has been held back does not make up for more.
        const SLACK: f64 = 0.5;
        let ([position, velocity], actual) = (self.motion(row), row[self.position.start]);
        let all = [position.clamp(actual - SLACK, actual + SLACK), velocity, acceleration];
        self.command.iter().zip(all).for_each(|(signal, value)| row[signal.start] = value);
    }

    /// Heads for a goal that moves at `rate`, within a range, a speed and an acceleration.
    fn pursue(&self, row: &mut [f64], [goal, rate]: [f64; 2], (range, speed, most): ([f64; 2], f64, f64), h: f64) {
        /// It keeps so far from its stops.
        const ROOM: f64 = 1e-4;
        let [position, velocity] = self.motion(row);
        // The speed from which it stops in that distance, which is proportional to it for the last few steps.
        let closing = |gap: f64| {
            let (gap, lag) = (gap - 0.5 * h * velocity, 2.0 * h);
            2.0 * gap / (lag + (lag * lag + 2.5 * gap.abs() / most).sqrt())
        };
        let [least, greatest] = [range[0] + ROOM, range[1] - ROOM].map(|own| closing(own.clamp(-1e9, 1e9) - position));
        let wanted = (rate + closing(goal - position + 0.5 * h * rate)).min(greatest).max(least).clamp(-speed, speed);
        self.accelerate(row, ((wanted - velocity) / h).clamp(-most, most));
    }
}

impl Servo {
    /// How long after a person has let go the vehicle's own commands count again.
    const COURTESY: Time = Time(3_000_000_000);
    const HEADLIGHT: f64 = 10.0;

    pub fn new(unit: &Unit, gravity: Vec3, step: Time, row: &mut [f64]) -> Self {
        let Unit { vehicle, signals, .. } = unit;
        row[signals.light.start] = vehicle.has_light_on.into();
        Self {
            name: format!("the servo of `{}`", unit.name),
            period: step,
            unit: unit.clone(),
            gravity,
            changes: vec![0.0; signals.wheels.len()],
            goals: vec![[0.0; 3]; signals.head.len()],
            driven_until: Time::ZERO,
            charge: vehicle.battery.map_or(0.0, |own| own.capacity),
            power: vehicle.battery.map_or(0.0, |own| own.idle),
            energy: None,
            is_on: !is_within(&vehicle.outages, Time::ZERO),
        }
    }

    /// The hand controllers, while a person is in charge.
    fn hand(&mut self, now: Time, row: &[f64]) -> Option<[f64; 6]> {
        let rates: [f64; 6] = row[self.unit.signals.hand?.range()].try_into().ok()?;
        self.driven_until = if rates == [0.0; 6] { self.driven_until } else { now + Self::COURTESY };
        (now < self.driven_until).then_some(rates)
    }

    fn motion_by_hand(&self, [forward, left, .., yaw]: [f64; 6]) -> Motion {
        let chassis = &self.unit.vehicle.chassis;
        let (top, turn) = (chassis.top_speed(), (left + yaw).clamp(-1.0, 1.0));
        match chassis.steering {
            Steering::Omni => (Spot::new(forward, left) * top, yaw * 0.5 * top / chassis.radius()),
            // The wheel is turned alike at any speed, and in reverse.
            Steering::Ackermann if forward == 0.0 => (Spot::default(), turn * 1e-3 * chassis.tightest_curvature()),
            Steering::Ackermann => (Spot::new(forward * top, 0.0), turn * forward * top * chassis.tightest_curvature()),
            _ => (Spot::new(forward * top, 0.0), turn * 0.6 * top / chassis.radius()),
        }
    }

    fn drive_wheels(&mut self, hand: Option<[f64; 6]>, row: &mut [f64]) {
        /// In which steering gets to its speed.
        const STEERING_LAG: f64 = 0.08;
        let (Unit { vehicle, signals, .. }, h) = (&self.unit, self.period.seconds());
        let (chassis, asked) = (&vehicle.chassis, &row[signals.drive.range()]);
        let motion = hand.map_or((Spot::from_slice(asked), asked[2]), |own| self.motion_by_hand(own));
        let (is_raw, mut fastest, mut askew) = (f64::from(hand.is_none()), chassis.top_spin, 0f64);
        for (index, (wheel, (_, steering))) in chassis.wheels.iter().zip(&signals.wheels).enumerate() {
            let angle = signals.rolling(vehicle, row, index)[1];
            let [speed, mut wanted] = chassis.rolling(wheel, motion, angle);
            self.changes[index] =
                f64::from(self.is_on) * (speed / wheel.radius + is_raw * row[signals.spins.start + index]);
            fastest = fastest.max(self.changes[index].abs());
            if let (Some(steer), Some(ports), Some(angles)) = (wheel.steer, steering, signals.angles) {
                wanted += is_raw * row[angles.start + index];
                // Wheels that are steered on their own stay as they are while they stand.
                if !self.is_on || (chassis.steering == Steering::Omni && self.changes[index] == 0.0 && wanted == 0.0) {
                    wanted = angle;
                }
                askew = askew.max((wanted.clamp(-steer.limit, steer.limit) - angle).abs());
                let limits = ([-steer.limit, steer.limit], steer.speed, steer.speed / STEERING_LAG);
                ports.pursue(row, [steer.sense * wanted, 0.0], limits, h);
            }
        }
        // All wheels are held back alike, which keeps the curvature. Those that point apart would only fight.
        let waiting = if chassis.steering == Steering::Omni { (1.2 - 3.0 * askew).clamp(0.0, 1.0) } else { 1.0 };
        let mut harshest = chassis.acceleration * h;
        for ((change, wheel), (ports, _)) in self.changes.iter_mut().zip(&chassis.wheels).zip(&signals.wheels) {
            *change = wheel.sense * *change * waiting * (chassis.top_spin / fastest) - ports.motion(row)[1];
            harshest = harshest.max(change.abs() * wheel.radius);
        }
        for (change, (ports, _)) in self.changes.iter().zip(&signals.wheels) {
            ports.accelerate(row, change * chassis.acceleration / harshest);
        }
    }

    fn drive_head(&mut self, hand: Option<[f64; 6]>, row: &mut [f64]) {
        let (Unit { vehicle, signals, .. }, h) = (&self.unit, self.period.seconds());
        let Some(asked) = signals.head_goals else { return };
        for (index, (joint, ports)) in vehicle.head.joints.iter().zip(&signals.head).enumerate() {
            let ([goal, rate], [last_goal, last_rate, moved]) =
                (asked.map(|own| row[own.start + index]), self.goals[index]);
            let by_hand = hand.map(|[.., roll, pitch, _]| {
                let own = vehicle
                    .head
                    .pan_and_tilt()
                    .into_iter()
                    .zip([-roll, pitch])
                    .find(|own| own.0.is_some_and(|own| own.0 == index));
                own.map_or(0.0, |(axis, rate)| axis.map_or(0.0, |own| own.1) * rate * 0.5 * joint.speed)
            });
            let (moved, pace) = match by_hand.or((!self.is_on).then_some(0.0)) {
                Some(pace) => (ports.motion(row)[0], pace),
                None => (if [goal, rate] == [last_goal, last_rate] { moved + rate * h } else { goal }, rate),
            };
            self.goals[index] = [goal, rate, moved.clamp(joint.range[0], joint.range[1])];
            ports.pursue(row, [self.goals[index][2], pace], (joint.range, joint.speed, joint.acceleration), h);
        }
    }

    /// What moving takes, before any loss.
    fn work_rate(&mut self, row: &[f64]) -> f64 {
        let Unit { vehicle, signals, .. } = &self.unit;
        let (Vec3 { x, y, z }, position) =
            (Vec3::from_slice(&row[signals.velocity.range()]), &row[signals.pose[0].range()]);
        let (squared, down) = (x * x + y * y + z * z, self.gravity);
        let height = -(down.x * position[0] + down.y * position[1] + down.z * position[2]);
        let energy = vehicle.mass * (0.5 * squared + height);
        let gained = match (vehicle.physics, self.energy.replace(energy)) {
            (Physics::Kinematic, last) => ((energy - last.unwrap_or(energy)) / self.period.seconds()).max(0.0),
            (Physics::Contact, _) => signals.wheels.iter().map(|own| row[own.0.power.start].max(0.0)).sum(),
        };
        gained + vehicle.battery.map_or(0.0, |own| own.rolling) * vehicle.mass * down.z.abs() * squared.sqrt()
    }
}

impl Block for Servo {
    periodic!();

    fn ports(&self) -> Ports {
        let own = &self.unit.signals;
        let asked = [own.drive, own.spins, own.light]
            .into_iter()
            .chain(own.angles)
            .chain(own.hand)
            .chain(own.head_goals.into_iter().flatten());
        Ports {
            inputs: asked.chain(own.joints().flat_map(|own| [own.position, own.velocity])).collect(),
            glances: own.wheels.iter().map(|own| own.0.power).collect(),
            outputs: own.joints().flat_map(|own| own.command).collect(),
            state_outputs: own.battery.into_iter().flatten().chain([own.is_on]).collect(),
            ..Ports::default()
        }
    }

    fn advance(&mut self, now: Time, row: &[f64]) -> Result<(), Stop> {
        if let Some(battery) = self.unit.vehicle.battery {
            let light = Self::HEADLIGHT * f64::from(row[self.unit.signals.light.start] > 0.0);
            self.power = f64::from(self.is_on) * (battery.idle + light + self.work_rate(row) / battery.efficiency);
            self.charge = (self.charge - self.power * self.period.seconds()).max(0.0);
        }
        let vehicle = &self.unit.vehicle;
        self.is_on = (vehicle.battery.is_none() || self.charge > 0.0) && !is_within(&vehicle.outages, now);
        Ok(())
    }

    fn publish(&mut self, row: &mut [f64]) {
        row[self.unit.signals.is_on.start] = self.is_on.into();
        if let Some([charge, power]) = self.unit.signals.battery {
            (row[charge.start], row[power.start]) = (self.charge, self.power);
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let hand = self.hand(now, row).filter(|_| self.is_on);
        self.drive_wheels(hand, row);
        self.drive_head(hand, row);
        Ok(())
    }
}
