//! The shared store: what was known beforehand, and what the vehicles have reported since.

use std::sync::Arc;

use robsim_base::{Diagnostic, Vec3};
use robsim_sim::{Block, Ports, Stop, Time};
use serde_json::{Value, json};

use super::radio::SILENCE;
use super::signals::Reports;
use super::{MEMBER, MOST_VICTIMS, Mark, Team, TeamSignals};
use crate::knowledge::{self, Feature, Figure};
use crate::{Spot, Unit, every, periodic};

#[derive(Clone)]
struct Found {
    at: Vec3,
    /// The vehicle that first reported it, and when.
    by: usize,
    time: Time,
}

#[derive(Clone)]
pub struct Store {
    name: String,
    period: Time,
    team: Arc<Team>,
    signals: Arc<TeamSignals>,
    members: Vec<(Unit, Reports)>,
    /// Those of beforehand, and those that it has been told. So many of them are in the chart of risks.
    features: Arc<Vec<Feature>>,
    drawn: usize,
    victims: Vec<Found>,
    next_merge: Time,
}

impl Store {
    pub(super) fn new(team: &Arc<Team>, signals: &Arc<TeamSignals>, members: &[(Unit, Reports)], step: Time) -> Self {
        Self {
            name: "the store".into(),
            period: every(0.1, step),
            team: team.clone(),
            signals: signals.clone(),
            members: members.into(),
            features: Arc::new(team.prior.clone()),
            drawn: 0,
            victims: Vec::new(),
            next_merge: Time::ZERO,
        }
    }

    /// Adds the features of a GeoJSON document. If it is refused, nothing has changed.
    pub fn tell(&mut self, document: &Value) -> Result<(), Diagnostic> {
        let all = [Vec::clone(&self.features), knowledge::read(document, self.team.globe)?].concat();
        knowledge::within_limits(&all).map(|()| self.features = Arc::new(all))
    }

    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// All that it holds.
    pub fn everything(&self, row: &[f64]) -> Vec<Feature> {
        let (grid, chart) = (self.team.grid, &row[self.signals.chart.range()]);
        let region = |kind: &str, is: fn(Mark) -> bool| {
            let figures: Vec<Figure> =
                grid.rectangles(|own| is(Mark::of(chart[own]))).into_iter().map(Figure::rectangle).collect();
            (!figures.is_empty()).then(|| Feature::new(figures, json!({"kind": kind, "discovered": true})))
        };
        let regions = [
            region("obstacle", |own| own == Mark::Obstacle),
            region("searched", |own| matches!(own, Mark::Searched | Mark::Driven)),
        ];
        let victims = self.victims.iter().map(|own| {
            let properties = json!({"kind": "victim", "discovered": true, "by": *self.members[own.by].0.name, "time": own.time.seconds()});
            Feature::new(vec![Figure::Point(Spot::below(own.at))], properties)
        });
        self.features.iter().cloned().chain(regions.into_iter().flatten()).chain(victims).collect()
    }

    fn draw_risks(&mut self, risks: &mut [f64]) {
        let grid = self.team.grid;
        for (feature, (risk, reach)) in self.features[self.drawn..].iter().filter_map(|own| Some((own, own.risk()?))) {
            // A line is never so thin that it could be crossed between two cells.
            let ([lower, upper], reach) = (feature.bounds(), reach.max(0.71 * grid.cell));
            grid.around((lower + upper) * 0.5, 0.5 * (upper - lower).norm() + reach, |index, center| {
                let is_near = (lower.x - reach..=upper.x + reach).contains(&center.x)
                    && (lower.y - reach..=upper.y + reach).contains(&center.y);
                if is_near && risks[index] < risk && feature.figures.iter().any(|own| own.covers(center, reach)) {
                    risks[index] = risk;
                }
            });
        }
        self.drawn = self.features.len();
    }

    fn merge(&mut self, now: Time, row: &mut [f64]) {
        /// Reports that are nearer each other are of one victim.
        const SAME: f64 = 0.7;
        let chart = self.signals.chart;
        row[chart.range()].fill(0.0);
        for (index, (_, Reports { findings, .. })) in self.members.iter().enumerate() {
            (0..chart.width).for_each(|cell| {
                row[chart.start + cell] = row[chart.start + cell].max(row[findings.chart.start + cell])
            });
            for at in findings.victims_in(row) {
                let is_full = self.victims.len() == MOST_VICTIMS;
                match self.victims.iter_mut().find(|own| Spot::below(own.at).distance(Spot::below(at)) < SAME) {
                    Some(own) => own.at = if own.by == index { at } else { own.at },
                    None => self.victims.extend((!is_full).then_some(Found { at, by: index, time: now })),
                }
            }
        }
        row[self.signals.victims_found.start] = self.victims.len() as f64;
        row[self.signals.victims.range()]
            .chunks_exact_mut(3)
            .zip(&self.victims)
            .for_each(|(numbers, own)| own.at.write_to(numbers));
    }
}

impl Block for Store {
    periodic!();

    fn ports(&self) -> Ports {
        let own = &self.signals;
        let outputs = vec![own.chart, own.risk, own.vehicles, own.victims_found, own.victims];
        Ports { inputs: self.members.iter().flat_map(|own| own.1.all()).collect(), outputs, ..Ports::default() }
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        let risk = self.signals.risk;
        self.draw_risks(&mut row[risk.range()]);
        for (index, (unit, reports)) in self.members.iter().enumerate() {
            let (heard, start) = (row[reports.time.start], Spot::below(unit.start.position));
            let [at, target] = [reports.pose, reports.findings.target]
                .map(|own| if heard > 0.0 { Spot::from_slice(&row[own.range()]) } else { start });
            let numbers = [
                (now.seconds() <= heard + SILENCE).into(),
                at.x,
                at.y,
                unit.vehicle.chassis.radius(),
                target.x,
                target.y,
            ];
            row[self.signals.vehicles.start + MEMBER * index..][..MEMBER].copy_from_slice(&numbers);
        }
        if now >= self.next_merge {
            self.next_merge = now + Time(500_000_000);
            self.merge(now, row);
        }
        Ok(())
    }
}
