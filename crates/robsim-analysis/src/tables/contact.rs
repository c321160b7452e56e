//! The tables of contacts, closures and bolts.

use robsim_base::units::Kind;

use super::contents::{quantity, text};
use super::{Cell, Table};
use crate::summary::{ContactSummary, Peak, Summary};

fn timed(peak: Peak, kind: Kind) -> [Cell; 2] {
    [quantity(peak.peak, kind), quantity(peak.time, Kind::Time)]
}

fn micrometres(length: f64) -> Cell {
    Cell::Rounded(Some(1e6 * length), "µm", 2)
}

pub(super) fn tables(contact: &ContactSummary, summary: &Summary) -> [Table; 4] {
    const SHOWN: usize = 30;
    const NAMED: usize = 3;
    let mut hardest: Vec<_> = contact.bodies.iter().filter(|own| summary.shows_loads_of(own.0)).enumerate().collect();
    let is_cut = hardest.len() > SHOWN;
    hardest.sort_by(|a, b| b.1.1.force.peak.total_cmp(&a.1.1.force.peak));
    hardest.truncate(SHOWN);
    hardest.sort_by_key(|own| own.0);
    let bodies = hardest.into_iter().map(|(_, (name, own))| {
        let more = (own.touched.len() > NAMED).then_some("…");
        let others = own.touched.iter().take(NAMED).map(String::as_str).chain(more).collect::<Vec<_>>().join(", ");
        let cells = [text(name), text(&others), quantity(own.first_time, Kind::Time)]
            .into_iter()
            .chain(timed(own.force, Kind::Force));
        (cells.chain([quantity(own.torque.peak, Kind::Torque), micrometres(own.depth.peak)]).collect(), false)
    });
    let mut note = "Of all of a body's contacts together, about its origin. A blow that is over within a step counts as its mean over that.".to_owned();
    if is_cut {
        note += &format!(" These are the {SHOWN} that bear most; the JSON summary lists the rest.");
    }
    let pairs = contact.pairs.iter().map(|(name, own)| {
        let cells =
            [text(name), quantity(own.least_distance, Kind::Length), quantity(own.least_distance_time, Kind::Time)];
        (
            cells
                .into_iter()
                .chain(timed(own.force, Kind::Force))
                .chain(timed(own.normal_force, Kind::Force))
                .collect(),
            false,
        )
    });
    let closures = contact.closures.iter().map(|(name, own)| {
        let loads = timed(own.force, Kind::Force).into_iter().chain(timed(own.torque, Kind::Torque));
        ([text(name)].into_iter().chain(loads).chain([micrometres(own.gap.peak)]).collect(), false)
    });
    let bolts = contact.bolts.iter().map(|(name, own)| {
        let ends =
            [quantity(own.final_angle / std::f64::consts::TAU, Kind::Number), quantity(own.final_preload, Kind::Force)];
        ([text(name)].into_iter().chain(timed(own.torque, Kind::Torque)).chain(ends).collect(), false)
    });
    [
        Table::new(
            "What touches".into(),
            &note,
            &["Body", "Touches", "From", "Peak force", "At", "Peak torque", "Deepest"],
            bodies.collect(),
        ),
        Table::new(
            "Pairs".into(),
            "",
            &["Pair", "Least distance", "At", "Peak force", "At", "Peak normal force", "At"],
            pairs.collect(),
        ),
        Table::new(
            "What the closures must bear".into(),
            "",
            &["Closure", "Peak force", "At", "Peak torque", "At", "Widest gap"],
            closures.collect(),
        ),
        Table::new(
            "Bolts".into(),
            "",
            &["Bolt", "Peak torque", "At", "Turns loosened", "Final preload"],
            bolts.collect(),
        ),
    ]
}
