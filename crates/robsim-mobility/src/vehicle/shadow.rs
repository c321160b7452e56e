//! The stand-in for a robot on an outside server: it is drawn to where that reports, or else believes, itself to be.

use robsim_base::{Mat3, Quat, Vec3};
use robsim_sim::{Block, Ports, Signal, Stop, Time, pose_in};

use crate::sensors::{DeviceSignals, Sense};
use crate::{Spot, Unit, periodic};

#[derive(Clone)]
pub struct Shadow {
    name: String,
    period: Time,
    unit: Unit,
    truth: Option<DeviceSignals>,
    belief: Option<Signal>,
}

impl Shadow {
    pub fn new(unit: &Unit, step: Time) -> Self {
        let truth = unit.vehicle.devices.iter().position(|own| matches!(own.sense, Sense::Truth));
        Self {
            name: format!("the shadow of `{}`", unit.name),
            period: step,
            unit: unit.clone(),
            truth: truth.map(|own| unit.signals.devices[own]),
            belief: unit.signals.hierarchy.as_ref().map(|own| own.primitive.pose),
        }
    }

    fn goal(&self, row: &[f64]) -> Option<(Vec3, Vec3)> {
        let told = self.truth.filter(|own| row[own.time.start] >= 0.0).map(|own| &row[own.values.range()]);
        let believed = self.belief.map(|own| &row[own.range()]);
        told.map(|own| (Vec3::from_slice(own), Vec3::from_slice(&own[3..])))
            .or(believed
                .map(|own| (Spot::from_slice(own).at_height(self.unit.start.position.z), Vec3::unit(2) * own[2])))
    }
}

impl Block for Shadow {
    periodic!();

    fn ports(&self) -> Ports {
        let own = &self.unit.signals;
        Ports {
            inputs: own
                .pose
                .into_iter()
                .chain([own.velocity])
                .chain(self.belief)
                .chain(self.truth.iter().flat_map(DeviceSignals::both))
                .collect(),
            outputs: own.guide.into_iter().chain([own.distance]).collect(),
            ..Ports::default()
        }
    }

    fn update(&mut self, _: Time, row: &mut [f64]) -> Result<(), Stop> {
        /// In m/s. A report may be from anywhere.
        const FASTEST: f64 = 20.0;
        let (own, h) = (&self.unit.signals, self.period.seconds());
        let (Some(guide), Some((position, rpy))) = (own.guide, self.goal(row)) else { return Ok(()) };
        let (pose, gain) = (pose_in(row, own.pose), (0.3 / h).min(15.0));
        let shift = pose.rotation.transpose_mul(position - pose.position) * gain;
        let turn = Quat::from_matrix(&(pose.rotation.transpose() * Mat3::from_rpy(rpy)));
        let wanted = [shift * (FASTEST / shift.norm()).min(1.0), turn.vector * (2.0 * gain).copysign(turn.w)];
        for (first, wanted) in [0, 3].into_iter().zip(wanted) {
            let now = pose.rotation.transpose_mul(Vec3::from_slice(&row[own.velocity.start + first..]));
            ((wanted - now) * h.recip()).write_to(&mut row[guide.start + first..]);
        }
        row[own.distance.start] += h * Spot::below(wanted[0]).norm();
        Ok(())
    }
}
