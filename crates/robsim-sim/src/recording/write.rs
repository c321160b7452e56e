use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::io::{self, BufWriter};
use std::path::Path;

use mcap::records::MessageHeader;
use mcap::{Attachment, WriteOptions, Writer};

use super::{CDR_HEADER, TABLE_KEY, TOPIC};
use crate::{SignalTable, Time};

pub struct Recorder {
    writer: Writer<BufWriter<File>>,
    channel: u16,
    message: Vec<u8>,
    sequence: u32,
    flushed: Time,
}

impl Recorder {
    /// Simulated time between flushes: what a killed run can lose.
    const FLUSH_PERIOD: Time = Time(500_000_000);

    /// `attachments` are JSON documents by name, and come before the first row.
    pub fn create(path: &Path, table: &SignalTable, attachments: &[(&str, &[u8])]) -> io::Result<Self> {
        // With no seeking a chunk is written only when whole, so any reader can use a file that was cut short.
        let options = WriteOptions::new()
            .profile("ros2")
            .library(concat!("robsim ", env!("CARGO_PKG_VERSION")))
            .disable_seeking(true);
        let file = BufWriter::with_capacity(1 << 16, File::create(path)?);
        let mut writer = options.calculate_data_section_crc(false).create(file).map_err(io::Error::other)?;
        attach(&mut writer, attachments)?;
        let schema = writer
            .add_schema("robsim/msg/Signals", "ros2msg", definition(table).as_bytes())
            .map_err(io::Error::other)?;
        let metadata = BTreeMap::from([(TABLE_KEY.to_owned(), serde_json::to_string(table)?)]);
        let channel = writer.add_channel(schema, TOPIC, "cdr", &metadata).map_err(io::Error::other)?;
        let mut message = CDR_HEADER.to_vec();
        message.resize(CDR_HEADER.len() + 8 * table.width(), 0);
        Ok(Self { writer, channel, message, sequence: 0, flushed: Time::ZERO })
    }

    pub fn record(&mut self, time: Time, row: &[f64]) -> io::Result<()> {
        for (bytes, value) in self.message[CDR_HEADER.len()..].chunks_exact_mut(8).zip(row) {
            bytes.copy_from_slice(&value.to_le_bytes());
        }
        let header =
            MessageHeader { channel_id: self.channel, sequence: self.sequence, log_time: time.0, publish_time: time.0 };
        self.writer.write_to_known_channel(&header, &self.message).map_err(io::Error::other)?;
        if self.sequence == 0 || time - self.flushed >= Self::FLUSH_PERIOD {
            self.writer.flush().map_err(io::Error::other)?;
            self.flushed = time;
        }
        self.sequence = self.sequence.wrapping_add(1);
        Ok(())
    }

    pub fn finish(mut self, attachments: &[(&str, &[u8])]) -> io::Result<()> {
        attach(&mut self.writer, attachments)?;
        self.writer.finish().map_err(io::Error::other)?;
        self.writer.into_inner().into_inner().map(drop).map_err(io::IntoInnerError::into_error)
    }
}

fn attach(writer: &mut Writer<BufWriter<File>>, attachments: &[(&str, &[u8])]) -> io::Result<()> {
    attachments.iter().try_for_each(|&(name, data)| {
        let attachment = Attachment {
            log_time: 0,
            create_time: 0,
            name: name.into(),
            media_type: "application/json".into(),
            data: data.into(),
        };
        writer.attach(&attachment).map_err(io::Error::other)
    })
}

/// The row as a ROS 2 message. A field's name may hold only lower-case letters, digits and single underscores.
fn definition(table: &SignalTable) -> String {
    let mut taken = HashSet::new();
    let field = |(index, channel): (usize, crate::Channel)| {
        let lower = channel.path.to_ascii_lowercase();
        let words: Vec<&str> =
            lower.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let mut name = words.join("_");
        if !name.starts_with(|c: char| c.is_ascii_lowercase()) {
            name.insert(0, 's');
        }
        while !taken.insert(name.clone()) {
            name = format!("{name}_{index}");
        }
        format!("float64 {name}\n")
    };
    table.iter().flat_map(|info| info.channels()).enumerate().map(field).collect()
}
