//! The lights, the talkbacks and the readouts.

use std::f64::consts::{PI, TAU};

use robsim_base::Vec3;

use super::Computer;
use crate::shuttle::alarms::sides;
use crate::shuttle::effector::{Fixture, Mishap};
use crate::shuttle::figures::{DEGREE, FOOT, INCH};
use crate::shuttle::frames::{body_axes, display_of_pose, upside_down};
use crate::shuttle::signals::{Button, Mode};

impl Computer {
    pub(super) fn show(&mut self, row: &mut [f64]) {
        self.show_motion(row);
        self.show_alarms(row);
        self.show_holds(row);
        let signals = &*self.signals;
        let lights = [
            self.autopilot.is_ready(),
            self.autopilot.is_moving,
            self.is_at_soft_stop(),
            self.is_safed,
            self.held != [0.0; 6],
            self.arms[self.selected].servo.is_still(),
        ];
        (1..)
            .zip(signals.mode_lights)
            .for_each(|(number, own)| row[own.start] = (Mode::number(self.mode) == f64::from(number)).into());
        signals.lights.iter().zip(lights).for_each(|(signal, own)| row[signal.start] = own.into());
        signals.items.write(row, self.items.all());
        let last_point = if matches!(self.mode, Some(Mode::Auto(_))) { self.autopilot.passed } else { 0 };
        let numbers = [
            Mode::number(self.mode),
            self.has_error.into(),
            last_point as f64,
            self.haste.count as f64,
            self.speeding.count as f64,
        ];
        [signals.mode, signals.error, signals.last_point, signals.haste, signals.speeding]
            .iter()
            .zip(numbers)
            .for_each(|(signal, own)| row[signal.start] = own);
    }

    fn show_motion(&mut self, row: &mut [f64]) {
        let (point, signals, arm) = (self.point_of_resolution(), &*self.signals, &mut self.arms[self.selected]);
        let [position, attitude] = display_of_pose(&(arm.servo.tip_at(&arm.q) * point));
        // Rates of turn are shown as pitch, yaw and roll.
        let displayed = |[linear, angular]: [Vec3; 2]| {
            let own = upside_down() * angular;
            [body_axes(linear), Vec3::new(own.y, own.z, own.x)]
        };
        let velocities = [displayed(arm.servo.motion().1), displayed(arm.servo.twist)];
        signals.position.write(row, &position.to_array());
        signals.attitude.write(row, &attitude.to_array());
        signals.signed_attitude.write(row, &attitude.to_array().map(|own| if own > PI { own - TAU } else { own }));
        signals
            .velocities
            .iter()
            .zip(velocities)
            .for_each(|(signal, own)| signal.write(row, own.map(Vec3::to_array).as_flattened()));
        let joint = arm.q.get((row[signals.controls.joint.start] as usize).wrapping_sub(1));
        let readouts = match row[signals.controls.parameter.start] as usize {
            1 => position * INCH.recip(),
            2 => attitude * DEGREE.recip(),
            3 => Vec3::unit(0) * (joint.unwrap_or(&0.0) / DEGREE),
            4 => velocities[0][0] * FOOT.recip(),
            5 => velocities[0][1] * DEGREE.recip(),
            // The test lights every segment.
            _ => Vec3::from([-8888.88; 3]),
        };
        signals.readouts.write(row, &readouts.to_array());
    }

    fn show_alarms(&mut self, row: &mut [f64]) {
        let (is_at_soft_stop, signals, arm) = (self.is_at_soft_stop(), &*self.signals, &mut self.arms[self.selected]);
        let singularity = arm.singularities.near(&arm.q);
        let reach =
            sides(&self.trainer.arms[self.selected], &arm.servo.q, |own| own.reach).chain(std::iter::repeat(0.0));
        row[signals.reach.range()].iter_mut().zip(reach).for_each(|(place, own)| *place = own);
        let lit = [
            row[signals.reach.range()].iter().any(|&own| own != 0.0),
            is_at_soft_stop,
            arm.is_at_hard_stop,
            singularity > 0,
            arm.is_straining || arm.servo.slip > DEGREE,
            arm.effector.mishap == Mishap::Derigidized,
            arm.effector.mishap == Mishap::Lost,
        ];
        self.alarms.is_sounding &= !self.buttons[Button::MasterAlarm as usize].1;
        self.alarms.show(lit);
        signals.alarms.iter().zip(lit).for_each(|(signal, own)| row[signal.start] = own.into());
        (row[signals.master_alarm.start], row[signals.alarm_count.start]) =
            (self.alarms.is_sounding.into(), self.alarms.count as f64);
        row[signals.singularity.start] = singularity as f64;
    }

    fn show_holds(&self, row: &mut [f64]) {
        let (signals, arm) = (&*self.signals, &self.arms[self.selected]);
        signals.effector.iter().zip(arm.effector.talkbacks()).for_each(|(signal, own)| row[signal.start] = own.into());
        row[signals.arm_latches.start] = arm.cradle.travel;
        let (tip, [held, nearest, shift, turn]) =
            (self.pose(row, self.ports.arms[self.selected].tool), signals.fixture);
        row[held.start] = arm.effector.fixture.filter(|_| arm.effector.talkbacks()[2]).unwrap_or(0) as f64;
        let distance = |own: &&Fixture| (own.pose.position - tip.position).norm();
        if let Some(own) = self.fixtures.iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
            row[nearest.start] = own.number as f64;
            [shift, turn].iter().zip(own.from(&tip)).for_each(|(signal, own)| signal.write(row, &own.to_array()));
        }
        for (payload, own) in signals.payloads.iter().enumerate() {
            let (ready, offset) = self.berthing(payload, row).unwrap_or_default();
            let holder = (0..self.arms.len()).find(|&own| self.held_payload(own) == Some(payload));
            (row[own.latches.start], row[own.ready.start]) = (self.latches[payload].travel, ready as f64);
            row[own.held.start] = holder.map_or(0.0, |own| own as f64 + 1.0);
            own.offset.write(row, &body_axes(offset).to_array());
        }
    }
}
