use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use mcap::records::Record;
use mcap::sans_io::{LinearReadEvent, LinearReader, LinearReaderOptions};
use robsim_base::Diagnostic;

use super::{CDR_HEADER, TABLE_KEY};
use crate::{SignalTable, Time};

/// A recording on disk. Rows are streamed, so its size does not matter, and one that was cut short gives what it has.
#[derive(Clone, Debug)]
pub struct Recording {
    path: PathBuf,
    channel: u16,
    table: SignalTable,
    attachments: Vec<(String, Vec<u8>)>,
    damage: Option<String>,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let (mut found, mut attachments) = (None, Vec::new());
        let damage = scan(path, |record| match record {
            Record::Attachment { header, data, .. } => attachments.push((header.name, data.into_owned())),
            Record::Channel(channel) if found.is_none() => {
                let table = channel.metadata.get(TABLE_KEY).and_then(|json| serde_json::from_str(json).ok());
                found = table.filter(SignalTable::is_sound).map(|table| (channel.id, table));
            }
            _ => {}
        })?;
        let (channel, table) = found.ok_or_else(|| {
            Diagnostic::error(format!("`{}` holds no signals that robsim recorded", path.display()))
                .remedy("give a run.mcap that `robsim run` wrote, or its folder")
        })?;
        Ok(Self { path: path.to_owned(), channel, table, attachments, damage })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn signals(&self) -> &SignalTable {
        &self.table
    }

    pub fn attachment(&self, name: &str) -> Option<&[u8]> {
        self.attachments.iter().find(|(own, _)| own == name).map(|(_, data)| data.as_slice())
    }

    /// Why the file cannot be read to its end, if it cannot.
    pub fn damage(&self) -> Option<&str> {
        self.damage.as_deref()
    }

    /// Shows `observe` each row in turn.
    pub fn replay(&self, mut observe: impl FnMut(Time, &[f64])) -> Result<(), Diagnostic> {
        let (mut row, mut last) = (vec![0.0; self.table.width()], None);
        let visit = |record: Record| {
            let Record::Message { header, data } = record else { return };
            let Some(bytes) = data.strip_prefix(&CDR_HEADER).filter(|bytes| bytes.len() == 8 * row.len()) else {
                return;
            };
            for (value, bytes) in row.iter_mut().zip(bytes.as_chunks().0) {
                *value = f64::from_le_bytes(*bytes);
            }
            if header.channel_id == self.channel
                && last < Some(header.log_time)
                && row.iter().all(|value| value.is_finite())
            {
                last = Some(header.log_time);
                observe(Time(header.log_time), &row);
            }
        };
        scan(&self.path, visit).map(drop)
    }
}

/// Shows `visit` every sound record, and returns what ended the file early.
fn scan(path: &Path, mut visit: impl FnMut(Record)) -> Result<Option<String>, Diagnostic> {
    const READ_AHEAD: usize = 1 << 16;
    let unreadable = |error: std::io::Error| Diagnostic::error(format!("cannot read `{}`: {error}", path.display()));
    let mut file = File::open(path).map_err(unreadable)?;
    let length = file.metadata().map_err(unreadable)?.len() as usize;
    let options = LinearReaderOptions::default().with_prevalidate_chunk_crcs(true).with_record_length_limit(length);
    let mut reader = LinearReader::new_with_options(options);
    while let Some(event) = reader.next_event() {
        match event {
            Ok(LinearReadEvent::ReadRequest(wanted)) => {
                let count = file.read(reader.insert(wanted.clamp(READ_AHEAD, 16 * READ_AHEAD))).map_err(unreadable)?;
                reader.notify_read(count);
            }
            Ok(LinearReadEvent::Record { data, opcode }) => match mcap::parse_record(opcode, data) {
                Ok(record) => visit(record),
                Err(error) => return Ok(Some(error.to_string())),
            },
            Err(error) => return Ok(Some(error.to_string())),
        }
    }
    Ok(None)
}
