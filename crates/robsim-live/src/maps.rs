//! The live map: what the vehicles themselves know, and where they mean to go.

use robsim_mobility::hierarchy::{CELL, Command, Level, Mark};
use robsim_mobility::{Grid, Spot, Unit};
use robsim_scenario::Simulation;
use serde_json::{Value, json};

/// A digit for each cell, which is its [`Mark`].
fn sheet(grid: Grid, marks: impl Iterator<Item = Mark>) -> Value {
    json!({"grid": grid, "marks": marks.map(|own| char::from(b'0' + own as u8)).collect::<String>()})
}

/// Of one that is in no team.
fn own_sheet(Unit { vehicle, signals, .. }: &Unit, row: &[f64]) -> Option<Value> {
    let (own, cells) = (
        signals.hierarchy.as_ref().filter(|own| own.vehicle.is_none())?.mobility.as_ref()?,
        vehicle.autonomy.as_ref()?.map_cells,
    );
    let grid = Grid { origin: Spot::from_slice(&row[own.map_origin.range()]), cell: CELL, columns: cells, rows: cells };
    Some(sheet(grid, row[own.layers[3].range()].iter().map(|&own| Mark::of_chance(own))))
}

/// Its route, or else its arcs.
fn intent(unit: &Unit, row: &[f64]) -> Option<Vec<[f32; 2]>> {
    let of_node =
        |own: &robsim_mobility::hierarchy::NodeSignals| match Command::decode(own.level, &row[own.command.range()]) {
            Command::Route(own) => Some(own.points),
            Command::Course(own) => Some(
                own.placed()
                    .flat_map(|(start, leg)| (0..=12).map(move |own| leg.along(start, f64::from(own) / 12.0).at))
                    .collect(),
            ),
            _ => None,
        };
    let points = unit
        .signals
        .hierarchy
        .as_ref()?
        .nodes()
        .filter(|own| own.level <= Level::Mobility)
        .filter_map(of_node)
        .last()?;
    Some(points.into_iter().map(|own| [own.x as f32, own.y as f32]).collect())
}

pub fn map(simulation: &Simulation) -> Option<Value> {
    const MOST_SHEETS: usize = 8;
    let (scenario, row) = (simulation.scenario(), simulation.row());
    let team = scenario.world.fleet.as_ref()?.team.as_ref().zip(scenario.team_signals());
    let shared = team.map(|(team, own)| sheet(team.grid, row[own.chart.range()].iter().map(|&own| Mark::of(own))));
    let victims = team.iter().flat_map(|(_, own)| own.victims_in(row));
    Some(json!({
        "type": "map",
        "sheets": scenario.units().iter().filter_map(|own| own_sheet(own, row)).take(MOST_SHEETS).chain(shared).collect::<Value>(),
        "victims": victims.map(|own| json!([own.x, own.y])).collect::<Value>(),
        "intents": scenario.units().iter().filter_map(|own| Some((own.name.to_string(), json!(intent(own, row)?)))).collect::<serde_json::Map<_, _>>(),
    }))
}
