//! Vehicles in a running simulation: their nodes, their store, their cameras, and rays.

use robsim_base::{Diagnostic, Faults, Pose, Rng, Vec3, units};
use robsim_collision::Caster;
use robsim_mobility::hierarchy::{Command, Mark, State, Store, TeamSignals};
use robsim_mobility::score::Umpire;
use robsim_mobility::sensors::{Sense, optical};
use robsim_mobility::{Spot, Unit, knowledge};
use robsim_sim::pose_in;
use robsim_vision::{Exposure, Lens};
use serde::Serialize;
use serde_json::Value;

use super::Simulation;
use crate::Scenario;
use crate::manifest::Findings;
use crate::read::order_in;

#[derive(Clone, Debug, Serialize)]
pub struct NodeStatus {
    pub path: String,
    /// In words.
    pub command: String,
    pub state: &'static str,
    /// Whether its command has come from the task or from outside, and not from its superior.
    pub is_direct: bool,
}

impl Scenario {
    pub fn units(&self) -> &[Unit] {
        &self.wiring.fleet.units
    }

    /// For each vehicle on an outside server.
    pub fn reported_heads(&self) -> &[robsim_sim::Signal] {
        &self.wiring.fleet.reported_heads
    }

    pub fn team_signals(&self) -> Option<&TeamSignals> {
        self.wiring.fleet.team.as_deref()
    }

    /// Those of vehicles, each with what its signals' paths start with and its place among the sensors.
    pub(crate) fn carried_cameras(&self) -> impl Iterator<Item = (String, &Unit, usize, Lens)> {
        self.units().iter().flat_map(|unit| {
            unit.vehicle.devices.iter().enumerate().filter_map(move |(index, own)| match own.sense {
                Sense::Camera { size, angle } => {
                    Some((format!("{}/sensors/{}", unit.name, own.name), unit, index, Lens::new(size, angle)))
                }
                _ => None,
            })
        })
    }
}

impl Simulation {
    /// Gives the nodes that `node` names the command that `text` has, as the keys of a step.
    pub fn command(&mut self, node: &str, text: &str, faults: &Faults) -> Option<()> {
        let order = order_in(text, node, &self.scenario.world, faults)?;
        let signals = &self.scenario.wiring.fleet;
        for mailbox in
            order.nodes.iter().filter_map(|own| signals.node(own)).map(|own| own.mailboxes[1]).collect::<Vec<_>>()
        {
            let mut numbers = [vec![self.scheduler.row()[mailbox.start] + 1.0], order.command.encode()].concat();
            numbers.resize(mailbox.width, 0.0);
            _ = self.attempt(|own| own.write(mailbox, &numbers));
        }
        Some(())
    }

    /// From the top down.
    pub fn nodes(&self) -> Vec<NodeStatus> {
        let (row, all) = (self.scheduler.row(), self.scenario.world.nodes().into_iter());
        all.filter_map(|address| {
            let own = self.scenario.wiring.fleet.node(&address)?;
            let (numbers, state) = (&row[own.command.range()], State::NAMES.get(row[own.status.start + 1] as usize));
            let command = Command::decode(own.level, numbers).to_string();
            Some(NodeStatus {
                path: address.path,
                command,
                state: state.unwrap_or(&"unknown"),
                is_direct: numbers[0] < 0.0,
            })
        })
        .collect()
    }

    /// All that the team's store holds, as GeoJSON.
    pub fn knowledge(&self) -> Result<Value, Diagnostic> {
        let team = self.scenario.world.fleet.as_ref().and_then(|own| own.team.as_ref());
        let (store, team) = self.scheduler.block::<Store>().zip(team).ok_or_else(no_store)?;
        Ok(knowledge::write(&store.everything(self.row()), team.globe))
    }

    pub fn tell(&mut self, document: &Value) -> Result<(), Diagnostic> {
        self.scheduler.block_mut::<Store>().ok_or_else(no_store)?.0.tell(document)
    }

    /// Of a search that is scored.
    pub fn findings(&self) -> Option<Findings> {
        let (missed, row) = (self.scheduler.block::<Umpire>()?.missed(), self.row());
        let (grid, mut findings) =
            (self.scenario.world.fleet.as_ref()?.floor.as_ref()?.grid, Findings { missed, ..Findings::default() });
        if let Some(team) = self.scenario.team_signals() {
            let mark = |cell: usize| Mark::of(row[team.chart.start + cell]);
            (findings.obstacles, findings.open) =
                (grid.rectangles(|own| mark(own) == Mark::Obstacle), grid.rectangles(|own| mark(own).is_open()));
            findings.victims = team.victims_in(row).map(Spot::below).collect();
        }
        Some(findings)
    }

    /// What a vehicle's camera sees now through `lens`. It is yet to be developed.
    pub fn exposure(&self, unit: &Unit, device: usize, lens: Lens) -> Result<Exposure, Diagnostic> {
        let (row, own) = (self.row(), &unit.vehicle.devices[device]);
        let pose = optical(&(pose_in(row, unit.signals.pose) * unit.mounting(own, row)));
        let noise = Rng::new(self.scenario.seed, &format!("{}/sensors/{}", unit.name, own.name)).branch(self.now().0);
        let mut exposure = Exposure::new(
            &self.scenario.world.optics.scenery,
            &self.body_poses()?,
            (lens, &pose),
            (own.flaws.noise[0], noise),
        );
        exposure.has_headlight = row[unit.signals.light.start] > 0.0;
        Ok(exposure)
    }

    /// How far each ray from `origin` goes, up to `range`. `directions` have three numbers each, and any length.
    pub fn rays(&self, origin: Vec3, directions: &[f64], range: f64) -> Result<Vec<f64>, Diagnostic> {
        origin.to_array().into_iter().chain([range]).try_for_each(|own| units::sound(own).map(drop))?;
        let unit = |own: &[f64]| {
            let squared = own[0] * own[0] + own[1] * own[1] + own[2] * own[2];
            let scale = if (squared - 1.0).abs() < 1e-15 { 1.0 } else { squared.sqrt().recip() };
            (scale.is_finite() && scale > 0.0)
                .then(|| Vec3::from_slice(own) * scale)
                .ok_or_else(|| Diagnostic::error("a ray has no direction"))
        };
        let mut units = Vec::with_capacity(directions.len() / 3);
        directions.chunks_exact(3).try_for_each(|own| unit(own).map(|own| units.push(own)))?;
        let (world, mut distances) = (&self.scenario.world, vec![range.max(0.0); units.len()]);
        world.fleet.iter().for_each(|own| own.fixed.cast(&Pose::at(origin), &units, &mut distances));
        let mut others = world
            .touching
            .colliders
            .iter()
            .filter(|own| world.fleet.is_none() || !world.is_anchored(own.body))
            .peekable();
        if others.peek().is_some() {
            let poses = self.body_poses()?;
            Caster::new(others.map(|own| (own.solid.clone(), poses[own.body] * own.x_body_solid))).cast(
                &Pose::at(origin),
                &units,
                &mut distances,
            );
        }
        Ok(distances)
    }
}

fn no_store() -> Diagnostic {
    Diagnostic::error("this scenario has no store of knowledge").remedy("give a vehicle autonomy = \"vehicle\"")
}
