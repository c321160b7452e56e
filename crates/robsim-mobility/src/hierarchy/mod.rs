//! The four levels of autonomy. Each node is a block, with commands coming down and status going up, and each keeps its
//! sensing, its model of the world, its judgment and its behaviour in files of their own. `docs/autonomy.md` describes them.

mod commands;
mod dispatcher;
mod errand;
mod mobility;
mod outside;
mod primitive;
mod radio;
mod routes;
mod section;
mod signals;
mod store;
mod vehicle;

use std::sync::Arc;

use robsim_sim::{Block, Time};

use crate::knowledge::Feature;
use crate::{Field, Globe, Grid, Unit};
pub use commands::{Aim, Command, Course, Leg, Level, Mission, Route, State, Sweep};
use dispatcher::Dispatcher;
pub use errand::Outcome;
pub use outside::{Interface, Logic, Maker};
pub use radio::Reception;
pub use routes::Mark;
pub use signals::{HierarchySignals, NodeSignals, TeamSignals};
pub use store::Store;

/// The side of a cell of a vehicle's own map, and of the finest chart.
pub const CELL: f64 = 0.1;
/// That one vehicle can report, and that the store can hold.
const MOST_VICTIMS: usize = 256;

/// What a vehicle's nodes go by.
#[derive(Clone, Debug)]
pub struct Autonomy {
    /// The highest that it has.
    pub level: Level,
    /// Among its sensors: what tells its pose, what it maps with, and what it searches with.
    pub pose: usize,
    pub scanner: Option<usize>,
    pub eye: Option<usize>,
    /// Of the primitive level's law.
    pub speed: f64,
    pub turn_rate: f64,
    pub cutoff: f64,
    /// That it keeps around the circle that it sweeps.
    pub margin: f64,
    /// The cells along a side of its scrolling map.
    pub map_cells: usize,
    /// How far away floor still counts as searched.
    pub search_range: f64,
}

impl Autonomy {
    /// The radius that routes are planned for. The section and the vehicle must agree on it.
    fn room_for(&self, chassis: &crate::Chassis) -> f64 {
        chassis.radius() + self.margin - 0.02
    }
}

/// What the vehicles that have a vehicle level share from the outset.
#[derive(Clone, Debug)]
pub struct Team {
    /// Of the charts. It covers the area to be searched.
    pub grid: Grid,
    pub names: Vec<String>,
    pub prior: Vec<Feature>,
    /// With one, the store's positions are longitude and latitude.
    pub globe: Option<Globe>,
    pub reception: Reception,
}

/// The numbers by which each vehicle is known to the others: whether it is heard, its place, its radius and its target.
const MEMBER: usize = 6;

/// Puts the nodes of a simulation together.
pub struct Staff<'a> {
    pub step: Time,
    pub seed: u64,
    pub field: &'a Arc<Field>,
    pub team: Option<(&'a Arc<Team>, &'a Arc<TeamSignals>)>,
    /// It gives the user's code for the node of this path, if there is any.
    pub maker: &'a dyn Fn(&str) -> Option<Maker>,
    pub table: &'a robsim_sim::SignalTable,
}

impl Staff<'_> {
    /// All blocks of the hierarchy.
    pub fn blocks(&self, units: &[Unit]) -> Result<Vec<Box<dyn Block>>, String> {
        let (mut all, mut members): (Vec<Box<dyn Block>>, _) = (Vec::new(), Vec::new());
        for unit in units {
            let Some((autonomy, signals)) = unit.vehicle.autonomy.as_ref().zip(unit.signals.hierarchy.as_ref()) else {
                continue;
            };
            let mut add = |node: &NodeSignals, superior, baseline| -> Result<(), String> {
                all.push(Box::new(Dispatcher::new(Some(unit), node, superior, self.step)));
                self.or_outside(baseline, node.level, Some(unit), &[]).map(|own| all.push(own))
            };
            let primitive = primitive::Primitive::new(unit, (autonomy, signals), self.step);
            add(&signals.primitive.node, signals.mobility.as_ref().map(|own| own.orders), Box::new(primitive))?;
            let Some(below) = &signals.mobility else { continue };
            let mobility = mobility::Mobility::new(unit, (autonomy, signals, below), self.step);
            add(&below.node, signals.vehicle.as_ref().map(|own| own.orders), Box::new(mobility))?;
            let Some((own, (team, shared))) = signals.vehicle.as_ref().zip(self.team) else { continue };
            let planner = vehicle::Planner::new(unit, (autonomy, below, own), team.grid, self.step);
            add(&own.node, Some(own.team.orders), Box::new(planner))?;
            all.push(Box::new(radio::Radio::new(unit, (below, own), (team, shared, members.len()), self)));
            members.push((unit.clone(), own.reports.clone()));
        }
        if let Some((team, shared)) = self.team {
            let units: Vec<Unit> = members.iter().map(|own| own.0.clone()).collect();
            all.push(Box::new(Store::new(team, shared, &members, self.step)));
            all.push(Box::new(Dispatcher::new(None, &shared.section, None, self.step)));
            let section = section::Section::new(team.grid, shared, members, self.step);
            all.push(self.or_outside(Box::new(section), Level::Section, None, &units)?);
        }
        Ok(all)
    }
}

fn title(level: Level, unit: Option<&Unit>) -> String {
    unit.map_or("the section node".into(), |own| format!("the {} node of `{}`", level.name(), own.name))
}
