//! `DRIVE`, `MISPKG` and `ACT`. Each key is optional, and what it sets stays in force.

use robsim_mobility::{Steering, Unit, Vehicle};
use robsim_sim::Signal;

use super::Line;
use super::descriptions::sense_of;
use super::items::is_named;

#[derive(Default)]
pub(super) struct Driving {
    /// For each wheel.
    spins: Vec<f64>,
    angles: Vec<f64>,
    /// Of a car: its wheels' spin, and the angles of its front and its rear axle.
    car: [f64; 3],
    is_lit: bool,
    /// For each joint of the head: its goal, and how fast that moves.
    head: [Vec<f64>; 2],
}

impl Driving {
    pub fn new(vehicle: &Vehicle) -> Self {
        let (wheels, joints) = (vec![0.0; vehicle.chassis.wheels.len()], vec![0.0; vehicle.head.joints.len()]);
        Self {
            spins: wheels.clone(),
            angles: wheels,
            car: [0.0; 3],
            is_lit: vehicle.has_light_on,
            head: [joints.clone(), joints],
        }
    }

    pub fn drive(&mut self, unit: &Unit, line: &Line, row: &[f64]) {
        let (chassis, is_normalized) = (&unit.vehicle.chassis, line.flag("Normalized") == Some(true));
        let within = |own: &Line, key, most: f64| {
            own.number(key).map(|own| (if is_normalized { 0.01 * own * most } else { own }).clamp(-most, most))
        };
        self.is_lit = line.flag("Light").unwrap_or(self.is_lit);
        if chassis.steering == Steering::Ackermann {
            let [front, rear] = chassis.axle_limits();
            let given = [("Speed", chassis.top_spin), ("FrontSteer", front), ("RearSteer", rear)]
                .map(|(key, most)| within(line, key, most));
            self.car = [0, 1, 2].map(|own| given[own].unwrap_or(self.car[own]));
            for (index, wheel) in chassis.wheels.iter().enumerate().filter(|_| given != [None; 3]) {
                let [speed, angle] =
                    chassis.as_car(wheel, self.car[0] * chassis.wheel_radius(), [self.car[1], self.car[2]]);
                (self.spins[index], self.angles[index]) = (speed / wheel.radius, angle);
            }
        } else {
            let [left, right] = ["Left", "Right"].map(|key| within(line, key, chassis.top_spin));
            for (spin, wheel) in self.spins.iter_mut().zip(&chassis.wheels) {
                *spin = if wheel.at.y > 0.0 { left } else { right }.unwrap_or(*spin);
            }
        }
        let numbered = line.records("WheelNumber").into_iter().map(|own| {
            (
                own.number("WheelNumber").filter(|&own| own >= 0.0).map(|own| own as usize),
                own,
                ["WheelSpeed", "WheelSteer"],
            )
        });
        let by_name =
            |own: Line| (chassis.wheels.iter().position(|wheel| own.is("Name", &wheel.name)), own, ["Value", "Steer"]);
        let named = line
            .records("Name")
            .into_iter()
            .filter(|own| own.number("Order").is_none_or(|own| own == 1.0))
            .map(by_name);
        for (index, own, [speed, steer]) in numbered.chain(named) {
            let Some((index, wheel)) = index.and_then(|own| Some((own, chassis.wheels.get(own)?))) else { continue };
            self.spins[index] = within(&own, speed, chassis.top_spin).unwrap_or(self.spins[index]);
            self.angles[index] =
                within(&own, steer, wheel.steer.map_or(0.0, |own| own.limit.min(std::f64::consts::PI)))
                    .unwrap_or(self.angles[index]);
        }
        for own in line.records("Name") {
            let joint = unit.vehicle.head.joints.iter().position(|joint| own.is("Name", &joint.name));
            joint
                .zip(own.number("Value"))
                .into_iter()
                .for_each(|(index, value)| _ = self.move_joint(unit, index, (value, own.number("Order")), row));
        }
    }

    /// `first` is the number of its first link.
    pub fn move_head(&mut self, unit: &Unit, line: &Line, first: f64, row: &[f64]) {
        for own in line.records("Link").iter().filter(|_| is_named(line, &unit.vehicle.head.name)) {
            let index = own.number("Link").filter(|&own| own >= first).map(|own| (own - first) as usize);
            index
                .zip(own.number("Value"))
                .into_iter()
                .for_each(|(index, value)| _ = self.move_joint(unit, index, (value, own.number("Order")), row));
        }
    }

    /// The order is 0 for a position and 1 for a speed. A torque is not obeyed.
    pub fn move_joint(
        &mut self,
        Unit { vehicle, signals, .. }: &Unit,
        index: usize,
        (value, order): (f64, Option<f64>),
        row: &[f64],
    ) -> Option<()> {
        let (joint, value) = (vehicle.head.joints.get(index)?, value * sense_of(&vehicle.head, index));
        (self.head[0][index], self.head[1][index]) = match order.unwrap_or(0.0) {
            0.0 => (value.clamp(joint.range[0], joint.range[1]), 0.0),
            1.0 => (row[signals.head[index].position.start], value.clamp(-joint.speed, joint.speed)),
            _ => return None,
        };
        Some(())
    }

    /// The signals that differ from what is in force.
    pub fn changes(&self, Unit { signals, .. }: &Unit, row: &[f64]) -> Vec<(Signal, Vec<f64>)> {
        let light = [f64::from(self.is_lit)];
        let wheels = [(signals.spins, &self.spins[..]), (signals.light, &light)]
            .into_iter()
            .chain(signals.angles.map(|own| (own, &self.angles[..])));
        let all = wheels.chain(signals.head_goals.into_iter().flatten().zip(self.head.iter().map(Vec::as_slice)));
        all.filter(|(signal, values)| row[signal.range()] != **values)
            .map(|(signal, values)| (signal, values.into()))
            .collect()
    }
}
