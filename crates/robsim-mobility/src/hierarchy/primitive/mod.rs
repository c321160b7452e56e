//! The primitive level: it follows arcs, and turns scans into points.

mod following;
mod reckoning;

use robsim_sim::{Block, Ports, Signal, Stop, Time};

use super::commands::Inbox;
use super::signals::PrimitiveSignals;
use super::{Autonomy, Command, HierarchySignals, Level, State};
use crate::{Stance, Unit, periodic};
use following::Follower;
use reckoning::Reckoner;

#[derive(Clone)]
pub(super) struct Primitive {
    name: String,
    period: Time,
    unit: Unit,
    autonomy: Autonomy,
    signals: PrimitiveSignals,
    correction: Option<Signal>,
    reckoner: Reckoner,
    inbox: Inbox,
    follower: Option<Follower>,
}

impl Primitive {
    pub fn new(unit: &Unit, (autonomy, signals): (&Autonomy, &HierarchySignals), step: Time) -> Self {
        Self {
            name: super::title(Level::Primitive, Some(unit)),
            period: Level::Primitive.period(step),
            unit: unit.clone(),
            autonomy: autonomy.clone(),
            signals: signals.primitive.clone(),
            correction: signals.mobility.as_ref().map(|own| own.correction),
            reckoner: Reckoner::new(unit, autonomy),
            inbox: Inbox::default(),
            follower: None,
        }
    }
}

impl Block for Primitive {
    periodic!();

    fn ports(&self) -> Ports {
        let (own, vehicle) = (&self.signals, &self.unit.signals);
        let sensors = self.reckoner.devices().flat_map(|own| vehicle.devices[own].both());
        let cloud = own.cloud.iter().flat_map(|own| [own.time, own.pose, own.viewpoint, own.points]);
        Ports {
            inputs: sensors.chain(vehicle.joints().flat_map(|own| [own.position, own.velocity])).collect(),
            glances: self.correction.into_iter().chain([own.node.command]).collect(),
            outputs: cloud.chain([own.node.status, own.pose, vehicle.drive]).collect(),
            ..Ports::default()
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let (own, correction) =
            (&self.signals, self.correction.map_or(Stance::default(), |own| Stance::from_slice(&row[own.range()])));
        let pose = correction.then(self.reckoner.reckon(&self.unit, self.period.seconds(), row));
        own.pose.write(row, &pose.to_array());
        own.cloud.iter().for_each(|cloud| self.reckoner.place_scan(&self.unit, (pose, now), cloud, row));

        if let Some(numbers) = self.inbox.fresh(&row[own.node.command.range()]) {
            self.follower = match Command::decode(Level::Primitive, numbers) {
                Command::Course(course) => Some(Follower::new(course, pose)),
                _ => None,
            };
        }
        let steered = self.follower.as_mut().map(|own| own.steer(pose, (&self.unit.vehicle.chassis, &self.autonomy)));
        let ([speed, turn], state) = steered.unwrap_or(([0.0; 2], State::Idle));
        self.unit.signals.drive.write(row, &[speed, 0.0, turn]);
        own.node.status.write(row, &[row[own.node.command.start], state as u8 as f64]);
        Ok(())
    }
}
