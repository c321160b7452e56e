//! Watches vehicles, and the score of their search.

use std::collections::HashMap;

use indexmap::IndexMap;
use robsim_base::{Pose, Quat, Vec3};
use robsim_scenario::Manifest;
use robsim_sim::SignalTable;

use crate::summary::{ArcsSummary, Score, VehicleSummary};

/// Where each signal starts in the row. A look-up by path for each of a thousand vehicles would take seconds.
type Places<'a> = HashMap<&'a str, usize>;

struct VehicleWatch {
    name: String,
    /// Position, quaternion, whether it is on, distance and collisions.
    own: [usize; 5],
    /// Charge and power.
    battery: Option<[usize; 2]>,
    /// Deviation, tolerance, the error of its position, and how long it has been stuck.
    scores: Option<[usize; 4]>,
    /// Distance and collisions in the last row. A guest that comes again counts from zero.
    last: [f64; 2],
    pose: [f64; 7],
    found: VehicleSummary,
}

pub(super) struct FleetWatch {
    vehicles: Vec<VehicleWatch>,
    covered: Option<[usize; 2]>,
    /// Victims found, false alarms, and the map's accuracy.
    reported: Option<[usize; 3]>,
    score: Score,
}

fn find<const N: usize>(places: &Places, stem: &str, parts: [&str; N]) -> Option<[usize; N]> {
    let all: Option<Vec<usize>> = parts.iter().map(|own| places.get(&*format!("{stem}/{own}")).copied()).collect();
    all?.try_into().ok()
}

impl VehicleWatch {
    fn observe(&mut self, time: f64, elapsed: f64, row: &[f64]) {
        let ([position, quaternion, is_on, distance, collisions], found) = (self.own, &mut self.found);
        let now = [row[distance], row[collisions]];
        let [further, more] = [0, 1].map(|own| (now[own] - self.last[own]).max(0.0));
        (self.last, found.distance, found.collisions) = (now, found.distance + further, found.collisions + more as u64);
        // A guest that is not there has no attitude.
        if row[quaternion..][..4] == [0.0; 4] {
            return;
        }
        self.pose[..3].copy_from_slice(&row[position..][..3]);
        self.pose[3..].copy_from_slice(&row[quaternion..][..4]);
        found.off_from = found.off_from.or((row[is_on] == 0.0).then_some(time));
        if let Some([charge, power]) = self.battery {
            (found.final_charge, found.energy_used) =
                (Some(row[charge]), Some(found.energy_used.unwrap_or(0.0) + row[power] * elapsed));
        }
        let Some([deviation, tolerance, error, stuck]) = self.scores.map(|all| all.map(|own| row[own])) else { return };
        found.position_error.get_or_insert_default().observe(time, error);
        found.stuck.get_or_insert_default().observe(time, stuck);
        if tolerance > 0.0 {
            let arcs = found.arcs.get_or_insert_default();
            arcs.deviation.observe(time, deviation);
            (arcs.time, arcs.rms_deviation) =
                (arcs.time + elapsed, arcs.rms_deviation + deviation * deviation * elapsed);
            arcs.tolerance_used = arcs.tolerance_used.max(deviation / tolerance);
            arcs.time_outside += if deviation > tolerance { elapsed } else { 0.0 };
        }
    }

    fn finish(self) -> (String, VehicleSummary) {
        let Pose { position, rotation } =
            Pose { position: Vec3::from_slice(&self.pose), rotation: Quat::from_slice(&self.pose[3..]).to_matrix() };
        let arcs = self
            .found
            .arcs
            .map(|own| ArcsSummary { rms_deviation: (own.rms_deviation / own.time.max(1e-9)).sqrt(), ..own });
        (self.name, VehicleSummary { final_pose: [position.x, position.y, rotation.rpy().z], arcs, ..self.found })
    }
}

impl FleetWatch {
    pub fn new(manifest: &Manifest, signals: &SignalTable) -> Option<Self> {
        let (fleet, places): (_, Places) =
            (manifest.fleet.as_ref()?, signals.iter().map(|own| (&*own.path, own.start)).collect());
        let vehicle = |name: &String| {
            Some(VehicleWatch {
                name: name.clone(),
                own: find(&places, name, ["base/position", "base/quaternion", "is_on", "distance", "collisions"])?,
                battery: find(&places, name, ["battery/charge", "battery/power"]),
                scores: find(
                    &places,
                    name,
                    ["score/deviation", "score/tolerance", "score/position_error", "score/stuck"],
                ),
                last: [0.0; 2],
                pose: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
                found: VehicleSummary::default(),
            })
        };
        Some(Self {
            vehicles: fleet.vehicles.iter().filter_map(|own| vehicle(&own.name)).collect(),
            covered: find(&places, "score", ["covered", "covered_area"]),
            reported: find(&places, "score", ["victims_found", "false_alarms", "map_accuracy"]),
            score: Score { victims: fleet.victims.len(), ..Score::default() },
        })
    }

    pub fn observe(&mut self, time: f64, elapsed: f64, row: &[f64]) {
        const COVERED: f64 = 0.95;
        self.vehicles.iter_mut().for_each(|own| own.observe(time, elapsed, row));
        let score = &mut self.score;
        if let Some([share, area]) = self.covered {
            (score.covered, score.covered_area) = (row[share], row[area]);
            score.time_to_cover = score.time_to_cover.or((score.covered >= COVERED).then_some(time));
        }
        if let Some([found, false_alarms, accuracy]) = self.reported {
            (score.victims_found, score.false_alarms) = (Some(row[found] as usize), Some(row[false_alarms] as usize));
            score.map_accuracy = Some(row[accuracy]);
        }
    }

    pub fn finish(self) -> (IndexMap<String, VehicleSummary>, Option<Score>) {
        let vehicles: IndexMap<_, _> = self.vehicles.into_iter().map(VehicleWatch::finish).collect();
        let collisions = vehicles.values().map(|own| own.collisions).sum();
        (vehicles, self.covered.map(|_| Score { collisions, ..self.score }))
    }
}
