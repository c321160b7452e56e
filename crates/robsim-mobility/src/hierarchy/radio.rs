//! The link between a vehicle and the station that has the section and the store. What does not get through stays as it was.

use std::sync::Arc;

use robsim_base::{Rng, Vec3};
use robsim_collision::Caster;
use robsim_sim::{Block, Ports, Signal, Stop, Time};

use super::signals::{MobilitySignals, PlannerSignals};
use super::{MEMBER, Staff, Team, TeamSignals};
use crate::{Unit, every, periodic};

#[derive(Clone, Copy, Debug)]
pub struct Reception {
    pub station: Vec3,
    /// In the open.
    pub range: f64,
    /// What each wall in the way takes off that.
    pub wall: f64,
    /// The share of the packets that is lost all the same.
    pub loss: f64,
}

/// After so long with no word, a vehicle counts as lost.
pub(super) const SILENCE: f64 = 2.0;

impl Reception {
    fn reaches(&self, at: Vec3, walls: &Caster) -> bool {
        /// What is within this of a surface that has been met is the same wall.
        const THICKNESS: f64 = 0.25;
        let (distance, mut gone) = ((at - self.station).norm(), 0.0);
        let (direction, mut left) = ((at - self.station) * distance.max(1e-9).recip(), self.range - distance);
        while left >= 0.0 && self.wall > 0.0 && self.range.is_finite() {
            let (rest, clear) = (
                distance - gone,
                walls.distance(self.station + direction * gone, direction, (distance - gone).max(0.0)),
            );
            if clear >= rest {
                break;
            }
            (gone, left) = (gone + clear + THICKNESS, left - self.wall);
        }
        left >= 0.0
    }
}

#[derive(Clone)]
pub(super) struct Radio {
    name: String,
    period: Time,
    unit: Unit,
    reception: Reception,
    walls: Arc<Caster>,
    rng: Rng,
    signals: PlannerSignals,
    /// Its place in the team.
    member: usize,
    /// Each from and to. The second are large, and go once a second.
    small: Vec<[Signal; 2]>,
    large: Vec<[Signal; 2]>,
    large_due: Time,
}

impl Radio {
    pub fn new(
        unit: &Unit,
        (below, own): (&MobilitySignals, &PlannerSignals),
        (team, shared, member): (&Team, &TeamSignals, usize),
        staff: &Staff,
    ) -> Self {
        let (reports, [orders, share]) = (&own.reports, shared.orders[member]);
        let mut large: Vec<[Signal; 2]> =
            own.findings.all().into_iter().zip(reports.findings.all()).map(Into::into).collect();
        let small = [
            large.remove(0),
            [own.node.status, reports.status],
            [below.pose, reports.pose],
            [orders, own.team.orders],
            [shared.vehicles, own.team.others],
        ];
        large.extend([[share, own.team.share], [shared.chart, own.team.chart], [shared.risk, own.team.risk]]);
        Self {
            name: format!("the radio of `{}`", unit.name),
            period: every(0.1, staff.step),
            unit: unit.clone(),
            reception: team.reception,
            walls: staff.field.fixed.clone(),
            rng: Rng::new(staff.seed, &format!("{}/radio", unit.name)),
            signals: own.clone(),
            member,
            small: small.into(),
            large,
            large_due: Time::ZERO,
        }
    }
}

impl Block for Radio {
    periodic!();

    fn ports(&self) -> Ports {
        let (glances, mut outputs): (Vec<_>, Vec<_>) =
            self.small.iter().chain(&self.large).map(|&own| <(Signal, Signal)>::from(own)).unzip();
        outputs.extend([self.signals.reports.time, self.signals.is_linked]);
        Ports { inputs: vec![self.unit.signals.pose[0], self.unit.signals.is_on], glances, outputs, ..Ports::default() }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let (Unit { vehicle, signals, .. }, own) = (&self.unit, &self.signals);
        let antenna = Vec3::from_slice(&row[signals.pose[0].range()]) + Vec3::unit(2) * vehicle.chassis.bounds.upper.z;
        let is_linked = signals.is_on(row) && !vehicle.is_silent(now) && self.reception.reaches(antenna, &self.walls);
        row[own.is_linked.start] = is_linked.into();
        // At time zero there is nothing to tell yet.
        if is_linked && now > Time::ZERO && !self.rng.chance(self.reception.loss) {
            let large = if now >= self.large_due { &self.large[..] } else { &[] };
            self.small.iter().chain(large).for_each(|[from, to]| row.copy_within(from.range(), to.start));
            self.large_due = if large.is_empty() { self.large_due } else { now + Time(1_000_000_000) };
            (row[own.reports.time.start], row[own.team.others.start + MEMBER * self.member]) = (now.seconds(), 0.0);
        } else if now.seconds() > row[own.reports.time.start] + SILENCE {
            row[own.team.others.range()].iter_mut().step_by(MEMBER).for_each(|own| *own = 0.0);
        }
        Ok(())
    }
}
