//! Who has taken part in a federation, and what has changed hands.

use robsim_base::units::Kind;
use robsim_scenario::links::FederationRecord;

use super::{Cell, Table, quantity, text};

pub(super) fn tables(record: &FederationRecord) -> [Table; 2] {
    let federates = record.federates.iter().map(|(name, own)| {
        let validity = if own.validity.is_empty() { "not stated" } else { &own.validity };
        (vec![text(name), text(&own.fidelity), text(validity)], !own.was_valid)
    });
    let events =
        record.events.iter().map(|own| (vec![quantity(own.time, Kind::Time), Cell::Prose(own.text.clone())], false));
    let note = format!("These results are those of `{}`.", record.federate);
    [
        Table::new(
            format!("The federation {}", record.name),
            &note,
            &["Federate", "Model", "Validity"],
            federates.collect(),
        ),
        Table::new("Changes in the federation".into(), "", &["At", "What"], events.collect()),
    ]
}
