//! Signals as CSV.

use std::io::{self, Write};

use robsim_base::Diagnostic;
use robsim_sim::recording::Recording;
use robsim_sim::{Channel, SignalTable};

pub(crate) fn select(table: &SignalTable, patterns: &[String]) -> Result<Vec<Channel>, Diagnostic> {
    if patterns.is_empty() {
        return Ok(table.select("*")?);
    }
    Ok(patterns.iter().map(|pattern| table.select(pattern)).collect::<Result<Vec<_>, _>>()?.concat())
}

pub(crate) fn write_csv(recording: &Recording, channels: &[Channel], out: &mut dyn Write) -> io::Result<()> {
    let as_io = |error: csv::Error| match error.into_kind() {
        csv::ErrorKind::Io(error) => error,
        other => io::Error::other(format!("{other:?}")),
    };
    let mut writer = csv::Writer::from_writer(out);
    writer.write_record(["time [s]".to_owned()].into_iter().chain(channels.iter().map(heading))).map_err(as_io)?;
    let (mut status, mut numbers) = (Ok(()), Vec::new());
    let replayed = recording.replay(|time, row| {
        if status.is_ok() {
            numbers.clear();
            numbers.extend([time.seconds()].into_iter().chain(channels.iter().map(|channel| channel.value(row))));
            status = writer.serialize(&numbers);
        }
    });
    status.map_err(as_io)?;
    replayed.map_err(|fault| io::Error::other(fault.cause))?;
    writer.flush()
}

/// A spreadsheet would take a text that starts like a formula for one, unless an apostrophe comes first.
pub(crate) fn guarded(text: &str) -> String {
    format!("{}{text}", if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" })
}

fn heading(channel: &Channel) -> String {
    match channel.kind.unit() {
        "" => guarded(&channel.path),
        unit => format!("{} [{unit}]", guarded(&channel.path)),
    }
}
