//! What a student of the trainer is told at the end.

use robsim_base::units::Kind;
use robsim_scenario::manifest::INCH;

use super::{Cell, Table, quantity, text};
use crate::summary::{Debrief, Incident};

pub(super) fn tables(debrief: &Debrief) -> [Table; 2] {
    const SHOWN: usize = 40;
    let (closest, count) = (debrief.closest_approach.as_ref(), |own: usize| Cell::Rounded(Some(own as f64), "", 0));
    let row = vec![
        quantity(debrief.time, Kind::Time),
        Cell::Rounded(closest.map(|own| own.distance / INCH), "in", 1),
        text(&closest.map(|own| own.between.join(" and ")).unwrap_or_default()),
        quantity(closest.map(|own| own.time), Kind::Time),
        count(debrief.contacts),
        count(debrief.alarms),
    ];
    let incident = |Incident { time, what }: &Incident| {
        let words = match what.as_str() {
            "contact" => "Something was hit".into(),
            "haste" => "The arm was driven during a capture or a release".into(),
            "speeding" => "The arm was driven at the coarse rate, within 2 ft of a berth or a fixture".into(),
            alarm => format!("Alarm: {}", alarm.replace('_', " ")),
        };
        (vec![text(&words), quantity(*time, Kind::Time)], false)
    };
    let note = "Guides, and the end effector at a payload, are meant to be near, and count only if they are hit.";
    [
        Table::new(
            "Debrief".into(),
            note,
            &["Time", "Closest approach", "Between", "At", "Contacts", "Alarms"],
            vec![(row, false)],
        ),
        Table::new(
            "Incidents".into(),
            "",
            &["What", "At"],
            debrief.incidents.iter().take(SHOWN).map(incident).collect(),
        ),
    ]
}
