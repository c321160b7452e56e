//! The section: it gives each part of a search to the vehicle that can get there first, and does so anew as they go and fail.

use std::sync::Arc;

use robsim_sim::{Block, Ports, Stop, Time};

use super::commands::Inbox;
use super::routes::{Flood, Mark, Terrain, Traveller};
use super::signals::Reports;
use super::{Aim, Command, Level, MEMBER, Mission, State, TeamSignals};
use crate::sensors::Sense;
use crate::{Grid, Spot, Unit, periodic};

#[derive(Clone)]
pub(super) struct Section {
    name: String,
    period: Time,
    signals: Arc<TeamSignals>,
    members: Vec<(Unit, Reports)>,
    inbox: Inbox,
    mission: Option<Mission>,
    state: State,
    terrain: Terrain,
    flood: Flood,
    next_split: Time,
    /// When a vehicle was last known to search.
    last_busy: Time,
}

impl Section {
    const SPLITTING: Time = Time(2_000_000_000);

    pub fn new(grid: Grid, signals: &Arc<TeamSignals>, members: Vec<(Unit, Reports)>, step: Time) -> Self {
        Self {
            name: super::title(Level::Section, None),
            period: Level::Section.period(step),
            signals: signals.clone(),
            members,
            inbox: Inbox::default(),
            mission: None,
            state: State::Idle,
            terrain: Terrain::new(grid),
            flood: Flood::default(),
            next_split: Time::ZERO,
            last_busy: Time::ZERO,
        }
    }

    /// Where any vehicle can make out victims, only those that can are given a share.
    fn can_search(&self, unit: &Unit) -> bool {
        let finds = |own: &Unit| own.vehicle.devices.iter().any(|own| matches!(own.sense, Sense::Victims { .. }));
        finds(unit) || !self.members.iter().any(|own| finds(&own.0))
    }

    fn order_all(&self, command: &Command, row: &mut [f64]) {
        let able = self.members.iter().zip(&self.signals.orders).filter(|own| self.can_search(&own.0.0));
        able.for_each(|(_, [orders, _])| command.give(*orders, row));
    }

    /// By each one's speed and width, around all the others. What nobody can get to yet is everybody's.
    fn split(&mut self, mission: &Mission, row: &mut [f64]) {
        let (signals, count) = (&self.signals, self.terrain.grid.count());
        self.terrain
            .marks
            .iter_mut()
            .zip(&row[signals.chart.range()])
            .for_each(|(own, number)| *own = Mark::of(*number));
        self.terrain.survey(&row[signals.risk.range()]);
        let vehicles: Vec<(Spot, f64)> = row[signals.vehicles.range()]
            .chunks_exact(MEMBER)
            .map(|own| (Spot::from_slice(&own[1..]), own[3]))
            .collect();
        let mut first = vec![(f32::INFINITY, usize::MAX); count];
        for (index, (unit, _)) in self.members.iter().enumerate().filter(|own| row[signals.members.start + own.0] > 0.0)
        {
            let Some(autonomy) = unit.vehicle.autonomy.as_ref().filter(|_| self.can_search(unit)) else { continue };
            let (radius, mut terrain) = (autonomy.room_for(&unit.vehicle.chassis), self.terrain.clone());
            vehicles.iter().enumerate().filter(|own| own.0 != index).for_each(|own| terrain.add_disc(*own.1, radius));
            let own = Traveller {
                at: vehicles[index].0,
                heading: None,
                radius,
                speed: autonomy.speed,
                caution: mission.caution,
                dares_unknown: false,
            };
            self.flood.spread(&terrain, &own, |cell, cost| {
                first[cell] = if cost < first[cell].0 { (cost, index) } else { first[cell] };
                false
            });
        }
        for (index, [_, share]) in signals.orders.iter().enumerate() {
            row[share.range()]
                .iter_mut()
                .zip(&first)
                .for_each(|(own, first)| *own = (first.1 == index || first.1 == usize::MAX).into());
        }
    }

    /// It says whether any vehicle searches, and whether any that could is heard.
    fn call_roll(&self, row: &mut [f64]) -> [bool; 2] {
        let (signals, mut found) = (&self.signals, [false; 2]);
        for (index, ((unit, reports), [orders, _])) in self.members.iter().zip(&signals.orders).enumerate() {
            let (is_heard, is_able) = (row[signals.vehicles.start + MEMBER * index] > 0.0, self.can_search(unit));
            let (status, number) = (&row[reports.status.range()], row[orders.start]);
            // One that has been told something else from outside is not waited for.
            let is_busy = self.mission.is_some()
                && is_able
                && status[0] >= 0.0
                && State::of(status, number).is_none_or(|own| !own.is_over());
            found = [found[0] || (is_heard && is_busy), found[1] || (is_heard && is_able)];
            row[signals.members.start + index] = if !is_heard {
                0.0
            } else if is_busy {
                1.0
            } else {
                2.0
            };
        }
        found
    }
}

impl Block for Section {
    periodic!();

    fn ports(&self) -> Ports {
        let own = &self.signals;
        Ports {
            inputs: [own.chart, own.risk, own.vehicles, own.victims_found, own.victims]
                .into_iter()
                .chain(self.members.iter().map(|own| own.1.status))
                .collect(),
            glances: vec![own.section.command],
            outputs: own.orders.iter().flatten().copied().chain([own.section.status, own.members]).collect(),
            ..Ports::default()
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        /// How long all must have been idle for the search to be done, and how long all silent for it to have failed.
        const WAITS: [Time; 2] = [Time(3_000_000_000), Time(120_000_000_000)];
        let node = self.signals.section.clone();
        if let Some(numbers) = self.inbox.fresh(&row[node.command.range()]) {
            self.mission =
                if let Command::Mission(own) = Command::decode(Level::Section, numbers) { Some(own) } else { None };
            self.order_all(
                &self.mission.map_or(Command::Stop, |own| Command::Mission(Mission { aim: Aim::SearchShare, ..own })),
                row,
            );
            (self.state, self.next_split, self.last_busy) =
                (if self.mission.is_some() { State::Executing } else { State::Idle }, now, now);
        }
        let [is_busy, is_heard] = self.call_roll(row);
        self.last_busy = if is_busy { now } else { self.last_busy };
        if self.mission.is_some() && now > self.last_busy + WAITS[usize::from(!is_heard)] {
            (self.mission, self.state) = (None, if is_heard { State::Done } else { State::Failed });
            self.order_all(&Command::Stop, row);
        }
        if let Some(mission) = self.mission.filter(|_| now >= self.next_split) {
            self.next_split = now + Self::SPLITTING;
            self.split(&mission, row);
        }
        node.status.write(row, &[row[node.command.start], self.state as u8 as f64]);
        Ok(())
    }
}
