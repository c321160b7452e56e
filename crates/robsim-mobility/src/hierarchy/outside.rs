//! A node whose code is the user's own. It has the signals of the one whose place it takes.

use std::sync::Arc;

use robsim_base::limits;
use robsim_sim::{Block, Ports, Schedule, Signal, Stop, Time};
use serde_json::{Value, json};

use super::{CELL, Level, Staff};
use crate::{Unit, periodic};

/// It takes the time and the inputs end to end, and changes the outputs. An error ends the run.
pub type Logic = Arc<dyn Fn(f64, &[f64], &mut [f64]) -> Result<(), String> + Send + Sync>;
#[derive(Clone)]
pub struct Maker {
    /// It is called for each node that it is for, as each run begins.
    pub make: Arc<Make>,
    /// Whether the bundled node still does its work first, so that the user's need only change some of its outputs.
    pub keeps_baseline: bool,
}

type Make = dyn Fn(&Interface) -> Result<Logic, String> + Send + Sync;

struct Baseline(Box<dyn Block>);

impl Clone for Baseline {
    fn clone(&self) -> Self {
        Self(self.0.duplicate())
    }
}

#[derive(Clone, Debug)]
pub struct Interface {
    /// `ROBOT/LEVEL`, or `section`.
    pub path: String,
    /// Each with its width. A name is its signal's path without that of the node or, failing that, of its robot.
    pub inputs: Vec<(String, usize)>,
    pub outputs: Vec<(String, usize)>,
    /// What it needs to know of its vehicles and of its grids.
    pub figures: Value,
}

#[derive(Clone)]
struct Outside {
    name: String,
    period: Time,
    ports: Ports,
    /// The inputs and the outputs, in the order of their names.
    signals: [Vec<Signal>; 2],
    numbers: [Vec<f64>; 2],
    logic: Logic,
    baseline: Option<Baseline>,
}

fn figures(unit: &Unit) -> Value {
    let (chassis, start) = (&unit.vehicle.chassis, crate::Stance::below(&unit.start).to_array());
    let mut all = json!({"robot": *unit.name, "start": start, "radius": chassis.radius(), "acceleration": chassis.acceleration, "can_pivot": chassis.can_pivot()});
    if let Some(own) = &unit.vehicle.autonomy {
        let more = [
            ("speed", own.speed),
            ("turn_rate", own.turn_rate),
            ("cutoff", own.cutoff),
            ("search_range", own.search_range),
            ("map_cell", CELL),
        ];
        more.into_iter().for_each(|(key, value)| all[key] = value.into());
        all["map_cells"] = own.map_cells.into();
        for (key, device) in [("pose_sensor", Some(own.pose)), ("scanner", own.scanner), ("eye", own.eye)] {
            all[key] = json!(device.map(|own| &unit.vehicle.devices[own].name));
        }
        if let Some(device) = own.scanner.map(|own| &unit.vehicle.devices[own])
            && let crate::sensors::Sense::Scanner { fan, range, .. } = &device.sense
        {
            let pose = unit.vehicle.head.pose(&device.mount, &|_| 0.0);
            all["scanner_position"] = json!(pose.position.to_array());
            all["scanner_directions"] =
                fan.directions.iter().map(|&own| json!((pose.rotation * own).to_array())).collect();
            all["scanner_range"] = range[1].into();
        }
    }
    all
}

impl Staff<'_> {
    /// `baseline`, or the user's node in its place. The section has `members` and no `unit`.
    pub(super) fn or_outside(
        &self,
        baseline: Box<dyn Block>,
        level: Level,
        unit: Option<&Unit>,
        members: &[Unit],
    ) -> Result<Box<dyn Block>, String> {
        let robot = unit.map_or(String::new(), |own| format!("{}/", own.name));
        let path = format!("{robot}{}", level.name());
        let Some(maker) = (self.maker)(&path) else { return Ok(baseline) };
        let (mut ports, Schedule::Periodic(period)) = (baseline.ports(), baseline.schedule()) else {
            return Ok(baseline);
        };
        ports.inputs.extend(unit.iter().flat_map(|own| &own.signals.devices).flat_map(|own| own.both()));
        let [inputs, outputs] = [[&ports.inputs[..], &ports.glances].concat(), ports.outputs.clone()].map(|wanted| {
            let all = self.table.iter().filter(|info| wanted.iter().any(|own| own.range().contains(&info.start)));
            let short = |whole: &str| {
                whole.strip_prefix(&format!("{path}/")).or(whole.strip_prefix(&robot)).unwrap_or(whole).to_owned()
            };
            all.map(|own| ((short(&own.path), own.signal().width), own.signal())).unzip::<_, _, Vec<_>, Vec<_>>()
        });
        let mut figures =
            unit.map_or_else(|| json!({"members": members.iter().map(figures).collect::<Value>()}), figures);
        figures["period"] = period.seconds().into();
        if let Some(grid) = self.team.map(|own| own.0.grid) {
            figures["chart"] = json!({"origin": grid.origin.to_array(), "cell": grid.cell, "columns": grid.columns, "rows": grid.rows});
        }
        let logic = (maker.make)(&Interface { path, inputs: inputs.0, outputs: outputs.0, figures })?;
        let (name, signals) = (format!("{} (your own)", baseline.name()), [inputs.1, outputs.1]);
        Ok(Box::new(Outside {
            name,
            period,
            ports,
            signals,
            numbers: Default::default(),
            logic,
            baseline: maker.keeps_baseline.then_some(Baseline(baseline)),
        }))
    }
}

impl Block for Outside {
    periodic!();

    fn ports(&self) -> Ports {
        self.ports.clone()
    }

    fn update(&mut self, now: Time, row: &mut [f64]) -> Result<(), Stop> {
        self.baseline.iter_mut().try_for_each(|own| own.0.update(now, row))?;
        for (numbers, signals) in self.numbers.iter_mut().zip(&self.signals) {
            numbers.clear();
            signals.iter().for_each(|own| numbers.extend_from_slice(&row[own.range()]));
        }
        let [inputs, outputs] = &mut self.numbers;
        (self.logic)(now.seconds(), inputs, outputs)
            .map_err(|why| Stop::BrokeDown(format!("{} failed: {why}", self.name)))?;
        if let Some(unsound) = outputs.iter().find(|own| !(own.abs() <= limits::MAGNITUDE)) {
            return Err(Stop::BrokeDown(format!("{} gave {unsound:e}", self.name)));
        }
        self.signals[1].iter().flat_map(|own| own.range()).zip(&*outputs).for_each(|(place, own)| row[place] = *own);
        Ok(())
    }
}
