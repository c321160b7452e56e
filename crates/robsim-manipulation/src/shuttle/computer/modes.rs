//! Which mode the arm is in, and what that asks of it.

use robsim_base::Vec3;
use robsim_motion::{Inverse, Target};
use robsim_sim::Time;

use super::Computer;
use crate::shuttle::alarms::sides;
use crate::shuttle::autopilot::Autopilot;
use crate::shuttle::figures::CYCLE;
use crate::shuttle::frames::upside_down;
use crate::shuttle::items::{self, Items, Stored};
use crate::shuttle::servo::{Gearing, Wish};
use crate::shuttle::signals::{Button, Mode};

impl Computer {
    pub(super) fn take_entry(&mut self, row: &[f64]) {
        if !self.is_pressed(Button::Execute) {
            return;
        }
        let (trainer, arm) = (&*self.trainer, &self.trainer.arms[self.selected]);
        let stored = Stored {
            payloads: trainer.payloads.len(),
            sequences: &|number| trainer.sequences.iter().any(|own| own.0 == number),
        };
        let can_reach = || {
            let point = Self { mode: Some(Mode::Commanded), ..self.clone() }.point_of_resolution();
            let target =
                Target { pose: trainer.x_model_vehicle * self.items.goal() * point.inverse(), free: [false; 6] };
            let joints = arm.model.joint_links();
            Inverse::new(&trainer.links, &trainer.start, &joints, arm.tool)
                .any(&target, &self.arms[self.selected].q)
                .is_some()
        };
        // The goal and the point of a move that is under way cannot be changed.
        let keeps_point = |next: &Items| {
            self.arms[self.selected].servo.is_still() || next.get(items::PAYLOAD) == self.items.get(items::PAYLOAD)
        };
        let next = self
            .items
            .after(&row[self.signals.controls.item.range()], &stored, can_reach)
            .filter(|next| !self.autopilot.is_moving && keeps_point(next));
        self.has_error = next.is_none();
        if let Some(next) = next {
            self.items = next;
            self.enter(self.mode);
        }
    }

    pub(super) fn is_at_soft_stop(&self) -> bool {
        self.items.get(items::SOFT_STOPS) > 0
            && sides(&self.trainer.arms[self.selected], &self.arms[self.selected].servo.q, |own| own.soft_stop)
                .any(|own| own != 0.0)
    }

    fn enter(&mut self, mode: Option<Mode>) {
        (self.mode, self.held) = (mode, [0.0; 6]);
        let pose = self.arms[self.selected].servo.motion().0 * self.point_of_resolution();
        let autopilot = match mode {
            Some(Mode::Commanded) => self.items.is_checked().then(|| Autopilot::to(self.items.goal())),
            Some(Mode::Auto(slot)) => {
                let found =
                    self.trainer.sequences.iter().find(|own| own.0 == self.items.get(items::FIRST_SEQUENCE + slot));
                found.and_then(|own| Autopilot::along(&own.1, self.items.get(items::START_POINT), &pose))
            }
            _ => None,
        };
        self.autopilot = autopilot.unwrap_or_default();
    }

    pub(super) fn keep_mode(&mut self, row: &[f64]) {
        let (controls, before) = (&self.signals.controls, self.selected);
        let (knob, safing, has_brakes_on) =
            (Mode::at(row[controls.mode.start]), row[controls.safing.start], row[controls.brakes.start] > 0.0);
        self.selected = (row[controls.arm.start] as usize).clamp(1, self.arms.len()) - 1;
        self.is_safed = safing > 0.0 || (self.is_safed && safing == 0.0);
        if self.selected != before {
            self.alarms.forget();
        }
        let wanted = match self.mode {
            _ if knob == Some(Mode::Direct) || self.is_pressed(Button::Enter) => knob,
            Some(Mode::Direct) => None,
            own => own.filter(|_| self.selected == before),
        };
        let is_barred = |own: Mode| {
            own != Mode::Direct && (has_brakes_on || self.is_safed || (own.moves_a_point() && self.is_at_soft_stop()))
        };
        let mode = wanted.filter(|&own| !is_barred(own));
        if mode != self.mode || self.is_pressed(Button::Enter) {
            self.enter(mode);
        }
        let goes = self.autopilot.is_moving || (self.is_pressed(Button::Proceed) && self.autopilot.is_ready());
        self.autopilot.is_moving = goes && !self.is_pressed(Button::Stop);
    }

    /// Of the selected arm.
    pub(super) fn wish(&mut self, now: Time, row: &[f64]) -> Wish {
        let (controls, figures) = (&self.signals.controls, self.trainer.arms[self.selected].figures);
        if now.0.is_multiple_of(Time::from_seconds(CYCLE).rounded_up_to(self.step).0) {
            self.hands = std::array::from_fn(|own| row[controls.rates.start + own].clamp(-1.0, 1.0));
        }
        if self.is_pressed(Button::RateHold) && self.mode.is_some_and(Mode::moves_a_point) {
            (self.held, self.awaits_detent) = (self.hands, true);
        }
        self.awaits_detent &= self.hands != [0.0; 6] && self.held != [0.0; 6];
        let gearing = Gearing {
            is_loaded: self.held_payload(self.selected).is_some(),
            is_vernier: row[controls.vernier.start] > 0.0,
        };
        let (rates, point) = (figures.rates[gearing.index()], self.point_of_resolution());
        let pose = self.arms[self.selected].servo.motion().0 * point;
        let axes = match self.mode {
            None | Some(Mode::Test) => return Wish::Rest,
            Some(Mode::Single | Mode::Direct) => {
                let (joint, drive) = ((row[controls.joint.start] as usize).wrapping_sub(1), row[controls.drive.start]);
                return if joint < figures.joints.len() && drive.abs() > 0.5 {
                    Wish::Joint(joint, drive.signum())
                } else {
                    Wish::Rest
                };
            }
            Some(Mode::Commanded | Mode::Auto(_)) => {
                let accelerations =
                    figures.rates[gearing.coarse()].map(|own| own / figures.ramps[usize::from(gearing.is_loaded)]);
                return self.autopilot.steer(&pose, rates, accelerations).map_or(Wish::Rest, Wish::Twist);
            }
            Some(Mode::OrbiterUnloaded | Mode::OrbiterLoaded) => upside_down(),
            Some(Mode::EndEffector | Mode::Payload) => pose.rotation,
        };
        // A controller that is at two stops at once asks for no more than one that is at one.
        let half = |first: usize| {
            let (held, hands) = (Vec3::from_slice(&self.held[first..]), Vec3::from_slice(&self.hands[first..]));
            let own = if self.awaits_detent { held } else { held + hands };
            axes * (upside_down() * own) * (rates[first / 3] / own.norm().max(1.0))
        };
        if self.hands == [0.0; 6] && self.held == [0.0; 6] { Wish::Rest } else { Wish::Twist([half(0), half(3)]) }
    }
}
