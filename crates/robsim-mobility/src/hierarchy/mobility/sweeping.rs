//! Sweeps the head between two bearings in the world, whichever way the vehicle turns under it.

use std::f64::consts::{PI, TAU};

use crate::hierarchy::{Autonomy, Sweep};
use crate::{HeadJoint, Unit, wrapped};

#[derive(Clone, Default)]
pub(super) struct Sweeper {
    /// Where it is told to look, and whether that moves clockwise.
    bearing: Option<f64>,
    is_returning: bool,
}

impl Unit {
    /// The joint that turns what it searches with, or else its head, with the joint's number and its sense.
    pub(crate) fn pan(&self, autonomy: &Autonomy) -> Option<(&HeadJoint, usize, f64)> {
        let head = &self.vehicle.head;
        let (index, sense) =
            autonomy.eye.map_or(head.pan_and_tilt()[0], |own| head.turning(&self.vehicle.devices[own].mount, 2))?;
        Some((&head.joints[index], index, sense))
    }

    /// How far that turns either way.
    pub(crate) fn pan_range(&self, autonomy: &Autonomy) -> f64 {
        self.pan(autonomy).map_or(0.0, |own| own.0.range[1].min(-own.0.range[0]).clamp(0.0, PI))
    }
}

impl Sweep {
    /// Its middle from `heading`, and half its angle.
    fn seen_from(&self, heading: f64) -> [f64; 2] {
        let half = 0.5
            * if self.to < self.from { (self.to - self.from).rem_euclid(TAU) } else { (self.to - self.from).min(TAU) };
        [wrapped(self.from + half - heading), half]
    }
}

impl Sweeper {
    /// By which the vehicle must turn for its head to get to the middle of `sweep`, if it must.
    pub fn turn_needed(&self, unit: &Unit, autonomy: &Autonomy, sweep: Sweep, heading: f64) -> Option<f64> {
        Some(sweep.seen_from(heading)[0])
            .filter(|own| sweep.period > 0.0 && own.abs() > (0.7 * unit.pan_range(autonomy)).max(0.1))
    }

    /// A sine keeps within the head's speed and acceleration, and takes longer than the period if it must.
    pub fn steer(
        &mut self,
        unit: &Unit,
        autonomy: &Autonomy,
        (sweep, heading): (Sweep, f64),
        period: f64,
        row: &mut [f64],
    ) {
        let (Some((joint, index, sense)), Some([goals, rates])) = (unit.pan(autonomy), unit.signals.head_goals) else {
            return;
        };
        if sweep.period <= 0.0 {
            (self.bearing, row[goals.start + index], row[rates.start + index]) = (None, 0.0, 0.0);
            return;
        }
        let (vehicle, range, [middle, half]) = (&unit.vehicle, unit.pan_range(autonomy), sweep.seen_from(heading));
        let [right, left] = [middle - half, middle + half].map(|own| own.clamp(-range, range));
        let (middle, half) = (0.5 * (left + right), (0.5 * (left - right)).max(1e-6));
        let pace = (TAU / sweep.period).min(0.9 * joint.speed / half).min((0.9 * joint.acceleration / half).sqrt());
        let last =
            self.bearing.map_or(sense * row[unit.signals.head[index].position.start], |own| wrapped(own - heading));
        let phase = ((middle - last) / half).clamp(-1.0, 1.0).acos();
        let [now, next] = [0.0, pace * period].map(|own| own + if self.is_returning { TAU - phase } else { phase });
        let [now, then] = [now, next].map(|own| middle - half * own.cos());
        (self.bearing, self.is_returning) = (Some(heading + then), next.rem_euclid(TAU) > PI);
        let turning = vehicle.chassis.motion(|own| unit.signals.rolling(vehicle, row, own)).1;
        (row[goals.start + index], row[rates.start + index]) = (sense * now, sense * ((then - now) / period - turning));
    }
}
