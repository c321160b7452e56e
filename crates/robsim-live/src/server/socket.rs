//! One browser's WebSocket: a thread that reads, and one that writes.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::sync::mpsc::SyncSender;
use std::time::{Duration, Instant};

use robsim_base::limits;
use robsim_base::listening::Allowance;
use serde_json::json;
use tungstenite::protocol::frame::coding::CloseCode;
use tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tungstenite::{Error, Message, WebSocket};

use super::board::Board;
use crate::protocol::{Event, Person, Request};

/// The reader's end of a stream. Its own answers go nowhere, since they could cut into what the writer is sending.
struct Incoming<'a> {
    stream: &'a TcpStream,
    /// Endless empty fragments are no message, but are a flood.
    allowance: Allowance,
}

impl Read for Incoming<'_> {
    fn read(&mut self, bytes: &mut [u8]) -> io::Result<usize> {
        const BYTES_PER_UNIT: f64 = 1024.0;
        let count = self.stream.read(bytes)?;
        if self.allowance.spend(count as f64 / BYTES_PER_UNIT) {
            Ok(count)
        } else {
            Err(io::ErrorKind::QuotaExceeded.into())
        }
    }
}

impl Write for Incoming<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Returns when the connection has ended.
pub fn converse(stream: &TcpStream, person: Person, board: &Board, events: &SyncSender<Event>) {
    _ = stream.set_nodelay(true);
    _ = stream.set_read_timeout(None);
    board.join(person);
    board.tell(person, &json!({"type": "hello", "you": person}));
    _ = events.send(Event::Came);
    std::thread::scope(|scope| {
        let writing = std::thread::Builder::new().spawn_scoped(scope, || write(stream, person, board));
        let (code, reason) = if writing.is_ok() { read(stream, person, board, events) } else { (CloseCode::Again, "") };
        _ = events.send(Event::Left(person));
        _ = stream.set_write_timeout(Some(Duration::from_secs(1)));
        board.send(person, Message::Close(Some(CloseFrame { code, reason: reason.into() })));
    });
    board.leave(person);
    linger(stream);
}

/// Closing a stream with bytes unread resets it, and the other side may then never learn why.
fn linger(mut stream: &TcpStream) {
    const TIME: Duration = Duration::from_secs(1);
    let (end, mut bytes) = (Instant::now() + TIME, [0; 1 << 14]);
    _ = stream.set_read_timeout(Some(TIME));
    while Instant::now() < end && stream.read(&mut bytes).is_ok_and(|own| own > 0) {
        std::thread::sleep(Duration::from_millis(1));
    }
}

fn write(stream: &TcpStream, person: Person, board: &Board) {
    let config = WebSocketConfig::default().read_buffer_size(0).write_buffer_size(0);
    let mut socket = WebSocket::from_raw_socket(stream, Role::Server, Some(config));
    // Unless the reader has ended already, this ends it.
    let mut ends = Shutdown::Both;
    while let Some(message) = board.next(person) {
        ends = if message.is_close() { Shutdown::Write } else { ends };
        if socket.send(message).is_err() || ends == Shutdown::Write {
            break;
        }
    }
    _ = stream.shutdown(ends);
}

/// It gives why the connection ends.
fn read(stream: &TcpStream, person: Person, board: &Board, events: &SyncSender<Event>) -> (CloseCode, &'static str) {
    const FLOOD: (CloseCode, &str) = (CloseCode::Policy, "too many messages");
    let most = Some(limits::MESSAGE_BYTES);
    let config = WebSocketConfig::default().read_buffer_size(4096).max_message_size(most).max_frame_size(most);
    let incoming = Incoming { stream, allowance: Allowance::new(limits::MESSAGE_RATE, 2.0 * limits::MESSAGE_RATE) };
    let mut socket = WebSocket::from_raw_socket(incoming, Role::Server, Some(config));
    loop {
        let request = match socket.read() {
            Ok(Message::Text(text)) => match serde_json::from_str::<Request>(&text) {
                Ok(request) => Some(request),
                Err(_) => return (CloseCode::Invalid, "this is no request"),
            },
            Ok(Message::Ping(bytes)) => {
                board.send(person, Message::Pong(bytes));
                None
            }
            Ok(Message::Pong(_)) => None,
            Ok(Message::Close(_)) => return (CloseCode::Normal, ""),
            Ok(_) => return (CloseCode::Unsupported, "requests are text"),
            Err(Error::Capacity(_)) => return (CloseCode::Size, "the message is too long"),
            Err(Error::Io(why)) if why.kind() == io::ErrorKind::QuotaExceeded => return FLOOD,
            Err(_) => return (CloseCode::Protocol, ""),
        };
        if !socket.get_mut().allowance.spend(request.as_ref().map_or(1.0, Request::weight)) {
            return FLOOD;
        }
        match request {
            Some(Request::Seen { frames }) => board.receipt(person, frames),
            Some(request) => _ = events.send(Event::Asked(person, request)),
            None => {}
        }
    }
}
