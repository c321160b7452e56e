//! `[[checks]]`.

use robsim_base::Diagnostic;
use robsim_base::display::seconds;
use robsim_formats::toml_file::{Field, Table};
use robsim_sim::{Channel, SignalTable, Time};

use super::time;
use crate::manifest::Check;

/// `duration` is `None` if a fault in the task has left it unknown.
pub(super) fn read(field: &Field, signals: &SignalTable, duration: Option<Time>, step: Time) -> Option<Check> {
    let table = field.table(&["name", "signal", "within", "below", "above", "from", "until", "at"])?;
    let moment = |field: &Field| {
        let moment = if field.is("end") { duration? } else { time(field)?.rounded_up_to(step) };
        if moment > duration? && field.key() != "until" {
            let cause = format!("the run ends at {}, so this check would never be made", seconds(duration?.seconds()));
            return field.refuse(Diagnostic::error(cause));
        }
        Some(moment.min(duration?))
    };
    let from = table.at_most_one(&["at", "from"]).and_then(|(_, field)| moment(&field)).unwrap_or(Time::ZERO);
    let until = table.at_most_one(&["at", "until"]).and_then(|(_, field)| moment(&field)).or(duration).unwrap_or(from);
    if until < from {
        field.note(Diagnostic::error("this check's `until` is before its `from`"));
    }
    let (channel, [lower, upper]) = bounded_signal(&table, signals)?;
    let name = table.read("name", Field::text).unwrap_or(&channel.path).to_owned();
    Some(Check {
        name,
        signal: channel.path,
        kind: channel.kind,
        lower,
        upper,
        from: from.seconds(),
        until: until.seconds(),
    })
}

/// The keys `signal`, and `within`, `below` or `above`.
pub(super) fn bounded_signal(table: &Table, signals: &SignalTable) -> Option<(Channel, [Option<f64>; 2])> {
    let bound = table.exactly_one(&["within", "below", "above"]);
    let signal = table.require("signal", "\"arm/joints/elbow/effort\"")?;
    let path = signal.text()?;
    let channel = signal.take(signals.channel(path).or_else(|fault| signals.channel_in_any_case(path).ok_or(fault)))?;
    let bounds = match bound? {
        ("below", field) => [None, Some(field.quantity(channel.kind)?)],
        ("above", field) => [Some(field.quantity(channel.kind)?), None],
        (_, field) => field.range(channel.kind)?.map(Some),
    };
    Some((channel, bounds))
}
