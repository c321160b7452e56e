//! Serves an [`Rti`] over TCP. Each connection has a thread that reads and one that writes, so none holds up another.

use std::collections::HashMap;
use std::io::{self, Write};
use std::net::{Shutdown, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use robsim_base::{limits, listening};

use crate::protocol::frames::{Frame, Incoming, Outgoing, VERSION, kind, malformed};
use crate::protocol::{Call, Reply};
use crate::{Mail, Rti, Session};

/// For a connection to open its session, and then between its frames. Clients send a heartbeat each minute at least.
const SILENCES: [Duration; 2] = [Duration::from_secs(10), Duration::from_secs(180)];

struct Line {
    stream: TcpStream,
    /// With whether nothing more will be added.
    outbox: Mutex<(Outgoing, bool)>,
    has_news: Condvar,
}

#[derive(Default)]
struct Exchange {
    rti: Rti,
    lines: HashMap<Session, Arc<Line>>,
    is_closed: bool,
}

fn lock<T>(own: &Mutex<T>) -> MutexGuard<'_, T> {
    own.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It serves for as long as it lives.
pub struct Server {
    address: SocketAddr,
    exchange: Arc<Mutex<Exchange>>,
    porter: Option<JoinHandle<()>>,
}

impl Server {
    pub fn open(address: impl ToSocketAddrs) -> io::Result<Self> {
        let (listener, exchange) = (TcpListener::bind(address)?, Arc::<Mutex<Exchange>>::default());
        let (address, shared) = (listener.local_addr()?, exchange.clone());
        let porter = thread::Builder::new().spawn(move || {
            for (stream, session) in listening::callers(&listener, || lock(&shared).is_closed).zip(1..) {
                _ = admit(stream, session, &shared);
            }
        })?;
        Ok(Self { address, exchange, porter: Some(porter) })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Whether any federate takes part in the keeping of time.
    pub fn is_in_use(&self) -> bool {
        lock(&self.exchange).rti.is_in_use()
    }

    pub fn has_connections(&self) -> bool {
        !lock(&self.exchange).lines.is_empty()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let mut exchange = lock(&self.exchange);
        exchange.is_closed = true;
        exchange.lines.values().for_each(|own| _ = own.stream.shutdown(Shutdown::Both));
        drop(exchange);
        if listening::wake(self.address) {
            self.porter.take().map(JoinHandle::join);
        }
    }
}

fn admit(stream: TcpStream, session: Session, exchange: &Arc<Mutex<Exchange>>) -> io::Result<()> {
    stream.set_nodelay(true).and(stream.set_write_timeout(Some(SILENCES[1])))?;
    let line = Arc::new(Line { stream, outbox: Mutex::new((Outgoing::new(session), false)), has_news: Condvar::new() });
    let (mut all, writer, reader, shared) = (lock(exchange), line.clone(), line.clone(), exchange.clone());
    if all.lines.len() >= limits::FEDERATES {
        return Ok(());
    }
    thread::Builder::new().spawn(move || writer.write_all())?;
    let reading = thread::Builder::new().spawn(move || {
        _ = reader.read_all(session, &shared);
        let (mut all, mut mail) = (lock(&shared), Mail::new());
        all.lines.remove(&session);
        all.rti.part(session, &mut mail);
        all.deliver(mail).iter().for_each(|own| own.has_news.notify_one());
        reader.close();
    });
    reading.inspect_err(|_| line.close()).map(|_| _ = all.lines.insert(session, line))
}

impl Exchange {
    /// It gives the lines that have something new to write.
    fn deliver(&self, mail: Mail) -> Vec<Arc<Line>> {
        let sent = mail.into_iter().filter_map(|(session, callback)| {
            self.lines.get(&session).filter(|own| own.send(kind::CALLBACK, &[&callback.encode()])).cloned()
        });
        sent.collect()
    }
}

impl Line {
    /// It says whether nothing else was waiting. One that does not read is cut off.
    fn send(&self, kind: u32, parts: &[&[u8]]) -> bool {
        let outbox = &mut lock(&self.outbox).0;
        let was_empty = outbox.bytes.is_empty();
        if outbox.bytes.len() > limits::HLA_BACKLOG_BYTES {
            _ = self.stream.shutdown(Shutdown::Both);
        } else {
            outbox.add(kind, parts);
        }
        was_empty
    }

    fn close(&self) {
        lock(&self.outbox).1 = true;
        self.has_news.notify_one();
    }

    fn write_all(&self) {
        let mut is_closed = false;
        while !is_closed {
            let outbox = self.has_news.wait_while(lock(&self.outbox), |own| own.0.bytes.is_empty() && !own.1);
            let mut outbox = outbox.unwrap_or_else(PoisonError::into_inner);
            let bytes = std::mem::take(&mut outbox.0.bytes);
            is_closed = outbox.1;
            drop(outbox);
            is_closed |= (&self.stream).write_all(&bytes).is_err();
        }
        _ = self.stream.shutdown(Shutdown::Both);
    }

    /// Until the session ends, or the connection breaks or sends what it may not.
    fn read_all(&self, session: Session, exchange: &Mutex<Exchange>) -> io::Result<()> {
        let (mut incoming, mut is_open) = (Incoming::default(), false);
        self.stream.set_read_timeout(Some(SILENCES[0]))?;
        loop {
            incoming.fill(&self.stream)?;
            // Writers are woken once all that has come is served, so that each writes much at once.
            let mut news = Vec::new();
            let mut serve_all = || -> io::Result<bool> {
                while let Some(frame) = incoming.next()? {
                    let goes_on = match is_open {
                        true => self.serve(&frame, session, exchange, &mut news)?,
                        false => self.open(&frame)?,
                    };
                    is_open = true;
                    if !goes_on {
                        return Ok(false);
                    }
                }
                Ok(true)
            };
            let goes_on = serve_all();
            news.iter().map(|own| &**own).chain([self]).for_each(|own| own.has_news.notify_one());
            if !goes_on? {
                return Ok(());
            }
        }
    }

    fn open(&self, frame: &Frame) -> io::Result<bool> {
        const INVALID_SESSION: u32 = 1;
        let is_sound = frame.kind == kind::NEW_SESSION && frame.payload == VERSION.to_be_bytes();
        match frame.kind {
            kind::NEW_SESSION => self.send(kind::SESSION_STATUS, &[&u32::from(!is_sound).to_be_bytes()]),
            kind::RESUME => {
                lock(&self.outbox).0.session = frame.session;
                self.send(kind::RESUME_STATUS, &[&INVALID_SESSION.to_be_bytes(), &[0; 4]])
            }
            _ => return Err(malformed("a frame before its session")),
        };
        self.stream.set_read_timeout(Some(SILENCES[1])).map(|()| is_sound)
    }

    /// It says whether the session goes on.
    fn serve(
        &self,
        frame: &Frame,
        session: Session,
        exchange: &Mutex<Exchange>,
        news: &mut Vec<Arc<Self>>,
    ) -> io::Result<bool> {
        let number = frame.number.to_be_bytes();
        lock(&self.outbox).0.last_received = frame.number;
        match frame.kind {
            _ if frame.session != session => return Err(malformed("a frame of another session")),
            kind::HEARTBEAT => _ = self.send(kind::HEARTBEAT_RESPONSE, &[&number]),
            kind::TERMINATE => _ = self.send(kind::TERMINATED, &[]),
            kind::CALLBACK_RESPONSE => {}
            kind::CALL => {
                let call = Call::decode(frame.payload).ok_or_else(|| malformed("a call that cannot be read"))?;
                let (service, mut all, mut mail) = (call.number(), lock(exchange), Mail::new());
                let outcome = all.rti.call(session, call, &mut mail);
                self.send(kind::CALL_RESPONSE, &[&number, &Reply::encode(service, &outcome)]);
                news.extend(all.deliver(mail));
            }
            _ => return Err(malformed("a frame of an unknown type")),
        }
        Ok(frame.kind != kind::TERMINATE)
    }
}
