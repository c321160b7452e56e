//! The snares and the carriage of an end effector.

use robsim_base::{Pose, Vec3};

use super::figures::{CAPTURE_ENVELOPE, CAPTURE_TIMES, DEGREE, INCH};
use super::frames::angles;
use super::servo::Twist;

const CLOSED: f64 = CAPTURE_TIMES[0];
const DRAWN_IN: f64 = CAPTURE_TIMES[1];
const RIGID: f64 = CAPTURE_TIMES[2];

/// A fixture as it is now.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fixture {
    pub number: usize,
    pub payload: usize,
    pub pose: Pose,
    pub twist: Twist,
}

impl Fixture {
    /// Its position, and its pitch, yaw and roll, as seen from `tip`.
    pub fn from(&self, tip: &Pose) -> [Vec3; 2] {
        let own = tip.inverse() * self.pose;
        [own.position, angles(&own.rotation)]
    }

    pub fn is_in_envelope(&self, tip: &Pose) -> bool {
        self.from(tip).iter().zip(CAPTURE_ENVELOPE).all(|(own, most)| own.to_array().iter().all(|own| own.abs() < most))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Mishap {
    #[default]
    None,
    /// The arm was moved before the hold was rigid.
    Derigidized,
    /// The fixture has been pulled out of the snares.
    Lost,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Effector {
    /// How far the sequence has got, in its seconds.
    progress: f64,
    is_closing: bool,
    /// The number of what is in the snares.
    pub fixture: Option<usize>,
    pub grips: bool,
    /// The way to the fixture that the carriage has yet to take up.
    slack: Twist,
    pub mishap: Mishap,
}

impl Effector {
    pub fn holding(fixture: usize) -> Self {
        Self { progress: RIGID, is_closing: true, fixture: Some(fixture), grips: true, ..Self::default() }
    }

    /// With no `fixture` in the envelope, the snares close on nothing.
    pub fn capture(&mut self, fixture: Option<&Fixture>, unbent: &Pose) {
        if self.progress == 0.0 {
            self.fixture = fixture.map(|own| own.number);
            self.slack = fixture.map(|own| unbent.offset_to(&own.pose).into()).unwrap_or_default();
        }
        (self.is_closing, self.mishap) = (true, Mishap::None);
    }

    pub fn release(&mut self) {
        (self.is_closing, self.mishap) = (false, Mishap::None);
    }

    /// Whether it has something that is neither free nor rigid. While the snares close, the operator may still fly.
    pub fn is_at_work(&self) -> bool {
        self.fixture.is_some() && (!self.is_closing || (CLOSED..RIGID).contains(&self.progress))
    }

    /// Rigid, closed, captured, derigidized, open and extended.
    pub fn talkbacks(&self) -> [bool; 6] {
        let (own, has) = (self.progress, self.fixture.is_some());
        [own == RIGID, own >= CLOSED, has && own >= CLOSED, own <= DRAWN_IN, own == 0.0, own <= CLOSED]
    }

    /// `is_moved` says whether the operator is driving the arm. While the arm is limp, it gives how that is pulled along.
    /// The pull goes by the `unbent` tip, since one that chased the booms' sway would feed it.
    pub fn advance(
        &mut self,
        fixture: Option<&Fixture>,
        [tip, unbent]: [&Pose; 2],
        is_moved: bool,
        h: f64,
    ) -> Option<Twist> {
        /// How near it must have been drawn for the hold to close, and the rate at which it is.
        const SEATED: [f64; 2] = [0.01 * INCH, 0.01 * DEGREE];
        const GAIN: f64 = 1.5;
        const SWAY: f64 = 0.25 * INCH;
        if !self.is_closing {
            self.progress = (self.progress - h).max(0.0);
            (self.fixture, self.grips) = if self.progress == 0.0 { (None, false) } else { (self.fixture, self.grips) };
            return None;
        }
        let Some(fixture) = fixture else {
            self.progress = (self.progress + h).min(CLOSED);
            return None;
        };
        if self.grips {
            let is_too_soon = is_moved && self.progress < RIGID;
            self.progress = if is_too_soon { self.progress.min(DRAWN_IN) } else { (self.progress + h).min(RIGID) };
            self.mishap = if is_too_soon {
                Mishap::Derigidized
            } else if self.progress == RIGID {
                Mishap::None
            } else {
                self.mishap
            };
            return None;
        }
        let way: Twist = unbent.offset_to(&fixture.pose).into();
        if is_moved {
            (self.progress, self.slack) = ((self.progress + h).min(CLOSED), way);
            (self.fixture, self.mishap) =
                if fixture.is_in_envelope(tip) { (self.fixture, self.mishap) } else { (None, Mishap::Lost) };
            return None;
        }
        self.progress = (self.progress + h).min(DRAWN_IN);
        let is_seated = (0..2).all(|own| way[own].norm() < SEATED[own]);
        self.grips = self.progress == DRAWN_IN && is_seated && (tip.position - unbent.position).norm() < SWAY;
        // It is drawn in a little early, so that it has settled when the carriage is home.
        let (time, part) = (0.8 * (DRAWN_IN - CLOSED), |time: f64| ((self.progress - CLOSED) / time).clamp(0.0, 1.0));
        let (left, rate) =
            (1.0 - part(time).powi(2) * (3.0 - 2.0 * part(time)), 6.0 * part(time) * (1.0 - part(time)) / time);
        Some([0, 1].map(|own| fixture.twist[own] + self.slack[own] * rate + (way[own] - self.slack[own] * left) * GAIN))
    }
}
