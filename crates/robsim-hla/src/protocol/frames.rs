//! The session layer: frames with a header of 24 bytes.

use std::io::{self, ErrorKind, Read};

use robsim_base::limits;

const HEADER: usize = 24;
/// In the place of the last number received.
const NONE: u32 = 0x8000_0000;
pub const VERSION: u32 = 1;

/// The types of frames.
pub mod kind {
    pub const NEW_SESSION: u32 = 1;
    pub const SESSION_STATUS: u32 = 2;
    pub const HEARTBEAT: u32 = 3;
    pub const HEARTBEAT_RESPONSE: u32 = 4;
    pub const TERMINATE: u32 = 5;
    pub const TERMINATED: u32 = 6;
    pub const RESUME: u32 = 10;
    pub const RESUME_STATUS: u32 = 11;
    pub const CALL: u32 = 20;
    pub const CALL_RESPONSE: u32 = 21;
    pub const CALLBACK: u32 = 22;
    pub const CALLBACK_RESPONSE: u32 = 23;
}

pub struct Frame<'a> {
    pub number: u32,
    pub session: u64,
    pub kind: u32,
    pub payload: &'a [u8],
}

impl<'a> Frame<'a> {
    /// The number with which its payload starts, and the rest.
    pub fn split(&self) -> Option<(u32, &'a [u8])> {
        self.payload.split_first_chunk().map(|own| (u32::from_be_bytes(*own.0), own.1))
    }
}

/// Frames that are yet to be written.
pub struct Outgoing {
    pub bytes: Vec<u8>,
    pub session: u64,
    pub last_received: u32,
    next: u32,
}

impl Outgoing {
    pub fn new(session: u64) -> Self {
        Self { bytes: Vec::new(), session, last_received: NONE, next: 0 }
    }

    /// It gives the frame's number.
    pub fn add(&mut self, kind: u32, parts: &[&[u8]]) -> u32 {
        let (size, number) = (HEADER + parts.iter().map(|own| own.len()).sum::<usize>(), self.next);
        self.bytes.extend([size as u32, number].into_iter().flat_map(u32::to_be_bytes));
        self.bytes.extend(self.session.to_be_bytes());
        self.bytes.extend([self.last_received, kind].into_iter().flat_map(u32::to_be_bytes));
        parts.iter().for_each(|own| self.bytes.extend_from_slice(own));
        self.next = (number + 1) % NONE;
        number
    }
}

/// Bytes that have been read. It grows only as they come, whatever size a header claims.
#[derive(Default)]
pub struct Incoming {
    bytes: Vec<u8>,
    start: usize,
}

impl Incoming {
    /// Reads once.
    pub fn fill(&mut self, mut source: impl Read) -> io::Result<()> {
        let mut chunk = [0; 1 << 14];
        self.bytes.drain(..std::mem::take(&mut self.start));
        match source.read(&mut chunk) {
            Ok(0) => Err(io::Error::new(ErrorKind::UnexpectedEof, "it has closed the connection")),
            Err(why) if why.kind() == ErrorKind::Interrupted => Ok(()),
            other => other.map(|count| self.bytes.extend_from_slice(&chunk[..count])),
        }
    }

    /// The next that is whole.
    pub fn next(&mut self) -> io::Result<Option<Frame<'_>>> {
        let all = &self.bytes[self.start..];
        let word = |at: usize| all[at..at + 4].iter().fold(0, |word, &own| word << 8 | u32::from(own));
        let Some(size) = (all.len() >= 4).then(|| word(0) as usize) else { return Ok(None) };
        if !(HEADER..=limits::HLA_FRAME_BYTES).contains(&size) {
            return Err(malformed(format!("a frame of {size} bytes")));
        } else if all.len() < size {
            return Ok(None);
        } else if word(4) >= NONE {
            return Err(malformed("a frame whose number is negative"));
        }
        self.start += size;
        let session = u64::from(word(8)) << 32 | u64::from(word(12));
        Ok(Some(Frame { number: word(4), session, kind: word(20), payload: &all[HEADER..size] }))
    }
}

pub fn malformed(what: impl std::fmt::Display) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, format!("it has sent {what}"))
}

/// Whether a read has only come to the end of its time.
pub fn is_timeout(why: &io::Error) -> bool {
    matches!(why.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}
