//! The score of a search, and how each vehicle has done.

use robsim_base::units::Kind;

use super::{Cell, Table, quantity, text};
use crate::summary::{Score, Summary};

const SHOWN: usize = 40;

fn whole(count: Option<usize>) -> Cell {
    Cell::Rounded(count.map(|own| own as f64), "", 0)
}

fn percent(share: Option<f64>) -> Cell {
    Cell::Rounded(share.map(|own| 100.0 * own), "%", 1)
}

fn seconds(time: Option<f64>) -> Cell {
    Cell::Rounded(time, "s", 1)
}

pub(super) fn tables(summary: &Summary) -> Vec<Table> {
    summary.score.iter().map(score).chain([arcs(summary), vehicles(summary)]).collect()
}

fn score(own: &Score) -> Table {
    let cells = vec![
        percent(Some(own.covered)),
        Cell::Rounded(Some(own.covered_area), "m²", 1),
        seconds(own.time_to_cover),
        whole(Some(own.victims).filter(|&own| own > 0)),
        whole(own.victims_found.filter(|_| own.victims > 0)),
        whole(own.false_alarms),
        percent(own.map_accuracy),
        whole(Some(own.collisions as usize)),
    ];
    let labels = ["Covered", "Area", "95 % at", "Victims", "Found", "False alarms", "Map accuracy", "Collisions"];
    Table::new(
        "The score".into(),
        "Floor that a vehicle can reach is covered once it has been in view.",
        &labels,
        vec![(cells, false)],
    )
}

fn arcs(summary: &Summary) -> Table {
    let rows =
        summary.vehicles.iter().filter_map(|(name, own)| Some((name, own.arcs?))).take(SHOWN).map(|(name, own)| {
            let [peak, rms] = [own.deviation.peak, own.rms_deviation].map(|own| quantity(own, Kind::Length));
            (
                vec![
                    text(name),
                    seconds(Some(own.time)),
                    peak,
                    rms,
                    Cell::Percent(Some(own.tolerance_used)),
                    seconds(Some(own.time_outside)),
                ],
                own.tolerance_used > 1.0,
            )
        });
    let labels = ["Vehicle", "Time", "Peak deviation", "RMS deviation", "Tolerance used", "Outside it"];
    Table::new(
        "Paths against their corridors".into(),
        "From the true position to the nearest arc.",
        &labels,
        rows.collect(),
    )
}

fn vehicles(summary: &Summary) -> Table {
    const WATT_HOUR: f64 = 3600.0;
    let rows = summary.vehicles.iter().take(SHOWN).map(|(name, own)| {
        let [used, left] =
            [own.energy_used, own.final_charge].map(|own| Cell::Rounded(own.map(|own| own / WATT_HOUR), "Wh", 2));
        let (error, stuck) =
            (quantity(own.position_error.map(|own| own.peak), Kind::Length), seconds(own.stuck.map(|own| own.peak)));
        let distance = Cell::Rounded(Some(own.distance), "m", 2);
        (
            vec![
                text(name),
                distance,
                whole(Some(own.collisions as usize)),
                error,
                stuck,
                used,
                left,
                seconds(own.off_from),
            ],
            false,
        )
    });
    let labels = [
        "Vehicle",
        "Distance",
        "Collisions",
        "Peak position error",
        "Longest stuck",
        "Energy used",
        "Charge left",
        "No power from",
    ];
    let note = if summary.vehicles.len() > SHOWN { "The JSON summary lists every vehicle." } else { "" };
    Table::new("The vehicles".into(), note, &labels, rows.collect())
}
