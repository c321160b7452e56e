//! How a search stands: the floor that has been in view, the victims that have been reported, and how true the chart is.

use std::sync::Arc;

use robsim_base::units::Kind;
use robsim_sim::{Block, Ports, Shape, Signal, SignalTable, Stop, Time, pose_in};
use robsim_vision::Lighting;

use super::Floor;
use crate::hierarchy::{Mark, TeamSignals};
use crate::sensors::Sense;
use crate::{Spot, Stance, Unit, Vehicle, every, periodic};

#[derive(Clone, Copy, Debug)]
pub struct ScoreSignals {
    covered: Signal,
    area: Signal,
    /// With a team: victims found, their share, false alarms, and the chart's accuracy.
    reported: Option<[Signal; 4]>,
}

impl ScoreSignals {
    pub fn new(table: &mut SignalTable, has_team: bool) -> Self {
        let mut add = |name: &str| table.add(format!("score/{name}"), Shape::Scalar(Kind::Number));
        Self {
            covered: add("covered"),
            area: add("covered_area"),
            reported: has_team.then(|| ["victims_found", "victims_share", "false_alarms", "map_accuracy"].map(add)),
        }
    }
}

#[derive(Clone)]
pub struct Umpire {
    name: String,
    period: Time,
    signals: ScoreSignals,
    team: Option<Arc<TeamSignals>>,
    floor: Arc<Floor>,
    lighting: Lighting,
    victims: Vec<Spot>,
    /// Each vehicle with what it searches with, and the time and the pose of the last look that has counted.
    eyes: Vec<(Unit, usize, f64, Stance)>,
    is_covered: Vec<bool>,
    /// Of the cells that can be reached: those that are covered, and all.
    counts: [usize; 2],
    next_review: Time,
}

/// How much of its `range` fog and darkness leave a sensor.
fn sight(lighting: &Lighting, sense: &Sense, range: f64, has_headlight: bool) -> f64 {
    const DIM: f64 = 0.1;
    if matches!(sense, Sense::Scanner { .. }) {
        return range.min(lighting.visibility);
    }
    let mut distances = (0..100).map(|own| range * (1.0 - 0.01 * f64::from(own)));
    distances.find(|&own| lighting.showing(own, has_headlight) >= DIM).unwrap_or(0.0)
}

impl Umpire {
    pub fn new(
        signals: (ScoreSignals, Option<Arc<TeamSignals>>),
        (floor, lighting): (&Arc<Floor>, Lighting),
        victims: Vec<Spot>,
        units: &[Unit],
        step: Time,
    ) -> Self {
        let mut own = Self {
            name: "the umpire".into(),
            period: every(0.02, step),
            signals: signals.0,
            team: signals.1,
            floor: floor.clone(),
            lighting,
            victims,
            eyes: Vec::new(),
            is_covered: vec![false; floor.grid.count()],
            counts: [0, floor.is_reachable.iter().filter(|own| **own).count()],
            next_review: Time::ZERO,
        };
        own.watch(units);
        own
    }

    pub(crate) fn watch(&mut self, units: &[Unit]) {
        self.eyes = units
            .iter()
            .filter_map(|own| Some((own.clone(), Vehicle::eye(&own.vehicle.devices)?, -1e9, Stance::default())))
            .collect();
    }

    /// The floor that can be reached and has not been in view.
    pub fn missed(&self) -> Vec<[Spot; 2]> {
        self.floor.grid.rectangles(|own| self.floor.is_reachable[own] && !self.is_covered[own])
    }

    fn cover(&mut self, row: &[f64]) {
        let Floor { grid, is_open, is_reachable } = &*self.floor;
        for (unit, index, last, then) in &mut self.eyes {
            let (device, time) = (&unit.vehicle.devices[*index], row[unit.signals.devices[*index].time.start]);
            // Each look of a victim sensor counts. Other sensors look far more often than it takes.
            let pause = if matches!(device.sense, Sense::Victims { .. }) { 1e-9 } else { 0.5 };
            let Some((angle, range)) = device.sense.view().filter(|_| time >= 0.0 && time >= *last + pause) else {
                continue;
            };
            let pose = Stance::below(&(pose_in(row, unit.signals.pose) * unit.mounting(device, row)));
            *last = time;
            if std::mem::replace(then, pose) == pose {
                continue;
            }
            let range = sight(&self.lighting, &device.sense, range, row[unit.signals.light.start] > 0.0);
            let rays = (angle * range / (1.5 * grid.cell)).ceil().max(1.0);
            let (mut direction, turn) = (Spot::towards(pose.heading - 0.5 * angle), Spot::towards(angle / rays));
            for _ in 0..=rays as usize {
                grid.march(pose.at, direction, range, |cell, _| {
                    self.counts[0] +=
                        usize::from(is_reachable[cell] && !std::mem::replace(&mut self.is_covered[cell], true));
                    is_open[cell]
                });
                direction = direction.turned(turn);
            }
        }
    }

    /// Each report can be of one victim. It gives how many are found, and how many reports are of none.
    fn judge_reports(&self, reports: impl Iterator<Item = Spot>) -> [usize; 2] {
        const NEAR: f64 = 0.5;
        let (mut left, mut false_alarms) = (self.victims.clone(), 0);
        for report in reports {
            match left.iter().position(|own| own.distance(report) <= NEAR) {
                Some(index) => _ = left.swap_remove(index),
                None => false_alarms += 1,
            }
        }
        [self.victims.len() - left.len(), false_alarms]
    }

    /// The mean of two shares: of its obstacles, and of its free cells, that are truly such within one cell.
    fn judge_chart(&self, chart: &[f64]) -> f64 {
        let (floor, mut counts) = (&self.floor, [[0.0; 2]; 2]);
        for (cell, mark) in chart.iter().map(|&own| Mark::of(own)).enumerate().filter(|own| own.1 != Mark::Unknown) {
            let is_right = floor.is_open[cell] == mark.is_open()
                || floor.grid.beside(cell).any(|own| floor.is_open[own] == mark.is_open());
            let [right, all] = &mut counts[usize::from(mark.is_open())];
            (*right, *all) = (*right + f64::from(is_right), *all + 1.0);
        }
        let shares: Vec<f64> = counts.iter().filter(|own| own[1] > 0.0).map(|own| own[0] / own[1]).collect();
        shares.iter().fold(0.0, |sum, own| sum + own / shares.len() as f64)
    }
}

impl Block for Umpire {
    periodic!();

    fn ports(&self) -> Ports {
        let (own, reports) =
            (self.signals, self.team.iter().flat_map(|own| [own.chart, own.victims_found, own.victims]));
        Ports {
            inputs: self.eyes.iter().map(|own| own.0.signals.devices[own.1].time).chain(reports).collect(),
            outputs: own.reported.into_iter().flatten().chain([own.covered, own.area]).collect(),
            ..Ports::default()
        }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        self.cover(row);
        let ([covered, all], own) = (self.counts.map(|own| own as f64), self.signals);
        (row[own.covered.start], row[own.area.start]) =
            (covered / all.max(1.0), covered * self.floor.grid.cell.powi(2));
        if let Some((signals, team)) = own.reported.zip(self.team.as_ref()).filter(|_| now >= self.next_review) {
            self.next_review = now + Time(1_000_000_000);
            let [found, false_alarms] = self.judge_reports(team.victims_in(row).map(Spot::below)).map(|own| own as f64);
            let share = if self.victims.is_empty() { 1.0 } else { found / self.victims.len() as f64 };
            let all = [found, share, false_alarms, self.judge_chart(&row[team.chart.range()])];
            signals.iter().zip(all).for_each(|(signal, value)| row[signal.start] = value);
        }
        Ok(())
    }
}
