//! Connections that carry lines. One thread reads each and one writes, so that a peer can only ever hold up itself.

use std::io::{Read, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, TryRecvError, sync_channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use robsim_base::limits;
use robsim_base::listening::{self, Allowance};

use super::Line;

/// Is called, from any thread, when there is something new.
pub type Wake = Arc<dyn Fn() + Send + Sync>;

/// Takes connections for as long as it lives.
pub struct Doorway {
    pub place: SocketAddr,
    is_closed: Arc<AtomicBool>,
}

impl Doorway {
    pub fn open(listener: TcpListener, mut take: impl FnMut(TcpStream) + Send + 'static) -> std::io::Result<Self> {
        /// In a second, once so many have come at once. Each robot that comes or goes holds up the run a little.
        const CONNECTIONS: [f64; 2] = [30.0, 4.0 * limits::GUESTS as f64];
        let own = Self { place: listener.local_addr()?, is_closed: Arc::default() };
        let (is_closed, mut allowance) = (own.is_closed.clone(), Allowance::new(CONNECTIONS[0], CONNECTIONS[1]));
        std::thread::Builder::new().spawn(move || {
            for stream in listening::callers(&listener, || is_closed.load(Ordering::Relaxed)) {
                take(stream);
                allowance.spend_waiting(1.0);
            }
        })?;
        Ok(own)
    }
}

impl Drop for Doorway {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::Relaxed);
        listening::wake(self.place);
    }
}

#[derive(Default)]
struct Outbox {
    bytes: Vec<u8>,
    is_closed: bool,
}

#[derive(Default)]
struct Post(Mutex<Outbox>, Condvar);

impl Post {
    fn outbox(&self) -> MutexGuard<'_, Outbox> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_to(&self, mut stream: &TcpStream) {
        loop {
            let waited = self.1.wait_while(self.outbox(), |own| own.bytes.is_empty() && !own.is_closed);
            let bytes = std::mem::take(&mut waited.unwrap_or_else(PoisonError::into_inner).bytes);
            if bytes.is_empty() || stream.write_all(&bytes).is_err() {
                self.outbox().is_closed = true;
                _ = stream.shutdown(Shutdown::Both);
                return;
            }
        }
    }
}

/// Dropping it ends the connection.
pub struct Peer {
    lines: Receiver<Line>,
    post: Arc<Post>,
    stream: Arc<TcpStream>,
    has_ended: bool,
}

impl Peer {
    /// Beyond the first it is taken not to be reading, and beyond the second even answers are dropped.
    const BACKLOG: [usize; 2] = [1 << 16, 1 << 22];

    /// It is made to wait beyond `rate` lines a second.
    pub fn new(stream: TcpStream, rate: f64, wake: Wake) -> std::io::Result<Self> {
        const QUEUE: usize = 64;
        stream.set_nodelay(true)?;
        let ((sender, lines), post, stream) = (sync_channel(QUEUE), Arc::<Post>::default(), Arc::new(stream));
        let own = Self { lines, post: post.clone(), stream: stream.clone(), has_ended: false };
        let writing = stream.clone();
        std::thread::Builder::new().spawn(move || post.write_to(&writing))?;
        std::thread::Builder::new().spawn(move || {
            read(&stream, sender, Allowance::new(rate, rate), &*wake);
            wake();
        })?;
        Ok(own)
    }

    pub fn next_line(&mut self) -> Option<Line> {
        self.lines.try_recv().inspect_err(|own| self.has_ended = *own == TryRecvError::Disconnected).ok()
    }

    /// Whether all that it has sent is read and it has closed, or else it can no longer be written to.
    pub fn has_ended(&self) -> bool {
        self.has_ended || self.post.outbox().is_closed
    }

    pub fn is_behind(&self) -> bool {
        self.post.outbox().bytes.len() > Self::BACKLOG[0]
    }

    pub fn send(&self, text: &str) {
        let mut outbox = self.post.outbox();
        if !text.is_empty() && outbox.bytes.len() < Self::BACKLOG[1] {
            outbox.bytes.extend_from_slice(text.as_bytes());
            self.post.1.notify_one();
        }
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        let is_behind = self.is_behind();
        self.post.outbox().is_closed = true;
        self.post.1.notify_one();
        // What is left still goes out, unless the writer is stuck or gets so.
        _ = self.stream.set_write_timeout(Some(Duration::from_secs(1)));
        _ = self.stream.shutdown(if is_behind { Shutdown::Both } else { Shutdown::Read });
    }
}

/// A line that is too long is dropped, however long it goes on.
fn read(mut stream: &TcpStream, lines: SyncSender<Line>, mut allowance: Allowance, wake: &dyn Fn()) {
    const BYTES_PER_LINE: f64 = 512.0;
    /// What a line counts for that may need an answer.
    const QUESTION: f64 = 10.0;
    let (mut bytes, mut line) = ([0; 1 << 13], Vec::new());
    while let Some(count) = stream.read(&mut bytes).ok().filter(|&own| own > 0) {
        for piece in bytes[..count].split_inclusive(|own| b"\r\n".contains(own)) {
            line.extend(piece.iter().take((limits::LINE_BYTES + 1).saturating_sub(line.len())));
            if !piece.ends_with(b"\r") && !piece.ends_with(b"\n") {
                break;
            }
            let text = std::mem::take(&mut line);
            let text = Some(String::from_utf8_lossy(&text))
                .filter(|own| text.len() <= limits::LINE_BYTES && !own.trim().is_empty());
            let Some(text) = text else { continue };
            // A page in the user's browser can send a request here, with any lines in its body.
            if text.contains(" HTTP/1.") || text.starts_with("Host: ") {
                return;
            }
            let parsed = Line::parse(&text);
            allowance.spend_waiting(if parsed.head.starts_with("GET") || parsed.head == "SET" {
                QUESTION
            } else {
                1.0
            });
            if lines.send(parsed).is_err() {
                return;
            }
            wake();
        }
        allowance.spend_waiting(count as f64 / BYTES_PER_LINE);
    }
}
