//! A federate's end of a session.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, Write};
use std::net::{SocketAddr, TcpStream};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::protocol::frames::{Incoming, Outgoing, VERSION, is_timeout, kind, malformed};
use crate::protocol::{Call, Callback, Exception, Field, Reply};

const HEARTBEAT: Duration = Duration::from_secs(2);
/// An RTI that answers no heartbeat for this long is lost.
const SILENCE: Duration = Duration::from_secs(30);
/// Between the looks that a wait takes at its [`Patience`].
const LOOK: Duration = Duration::from_millis(20);

#[derive(Clone, Debug)]
pub enum Failure {
    /// The RTI's answer to the service of this number.
    Exception(u32, Exception),
    /// With the RTI's address, and why.
    Lost(SocketAddr, String),
    /// What was asked cannot be had.
    Refused(String),
    Cancelled,
}

impl Failure {
    pub fn is(&self, exception: &str) -> bool {
        matches!(self, Self::Exception(_, own) if own.name == exception)
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exception(service, Exception { name, details }) => {
                write!(out, "the RTI answers service {service} with {name}")?;
                if details.is_empty() { Ok(()) } else { write!(out, ": {details}") }
            }
            Self::Lost(address, why) => write!(out, "the RTI at {address} is lost: {why}"),
            Self::Refused(cause) => out.write_str(cause),
            Self::Cancelled => out.write_str("the wait for the federation was cancelled"),
        }
    }
}

/// Is asked often during a wait, with what that is for if it is worth telling. It ends the wait by returning false.
pub type Patience<'a> = &'a dyn Fn(Option<&str>) -> bool;

struct Writer {
    stream: TcpStream,
    frames: Outgoing,
}

impl Writer {
    fn flush(&mut self) -> io::Result<()> {
        let result = self.stream.write_all(&self.frames.bytes);
        self.frames.bytes.clear();
        result
    }
}

fn lock(writer: &Mutex<Writer>) -> MutexGuard<'_, Writer> {
    writer.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Connection {
    address: SocketAddr,
    stream: TcpStream,
    incoming: Incoming,
    writer: Arc<Mutex<Writer>>,
    /// The calls that have no answer yet: the numbers of their frames, and of their services.
    unanswered: VecDeque<(u32, u32)>,
    /// That of the call which is waited for, once it has come.
    answer: (Option<u32>, Option<Result<Reply, Failure>>),
    pub callbacks: VecDeque<Callback>,
    /// The kind of the last frame of the session layer.
    last_notice: u32,
    heard: Instant,
    lost: Option<Failure>,
    /// The heartbeat goes on for as long as this lives.
    _pulse: Sender<()>,
}

impl Connection {
    pub fn open(stream: TcpStream, patience: Patience) -> Result<Self, Failure> {
        let address =
            stream.peer_addr().map_err(|why| Failure::Refused(format!("the RTI cannot be reached: {why}")))?;
        let copy = stream
            .set_nodelay(true)
            .and(stream.set_read_timeout(Some(LOOK)))
            .and(stream.set_write_timeout(Some(SILENCE)));
        let copy = copy.and_then(|()| stream.try_clone()).map_err(|why| Failure::Lost(address, why.to_string()))?;
        let (writer, (pulse, stopped)) =
            (Arc::new(Mutex::new(Writer { stream: copy, frames: Outgoing::new(0) })), mpsc::channel());
        lock(&writer).frames.add(kind::NEW_SESSION, &[&VERSION.to_be_bytes()]);
        let (incoming, unanswered, answer, callbacks, lost) = Default::default();
        let (heard, beating) = (Instant::now(), writer.clone());
        let mut own = Self {
            address,
            stream,
            incoming,
            writer,
            unanswered,
            answer,
            callbacks,
            last_notice: 0,
            heard,
            lost,
            _pulse: pulse,
        };
        own.wait_until(patience, |own| own.last_notice == kind::SESSION_STATUS)?;
        std::thread::spawn(move || {
            while stopped.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                let mut writer = lock(&beating);
                writer.frames.add(kind::HEARTBEAT, &[]);
                _ = writer.flush();
            }
        });
        own.call(&Call::Connect {}, patience).map(|_| own)
    }

    /// A call whose answer is not waited for. An exception shows in a later wait.
    pub fn post(&mut self, call: &Call) -> u32 {
        let number = lock(&self.writer).frames.add(kind::CALL, &[&call.encode()]);
        self.unanswered.push_back((number, call.number()));
        number
    }

    pub fn call(&mut self, call: &Call, patience: Patience) -> Result<Reply, Failure> {
        self.answer = (Some(self.post(call)), None);
        self.wait_until(patience, |own| own.answer.1.is_some())?;
        self.answer.1.take().unwrap_or(Err(Failure::Cancelled))
    }

    pub fn ask<T: Field + Default>(&mut self, call: &Call, patience: Patience) -> Result<T, Failure> {
        self.call(call, patience)?.result().ok_or_else(|| self.lose(malformed("a result that cannot be read")))
    }

    pub fn flush(&mut self) -> Result<(), Failure> {
        let result = lock(&self.writer).flush();
        self.lost.clone().map_or(Ok(()), Err)?;
        result.map_err(|why| self.lose(why))
    }

    fn wait_until(&mut self, patience: Patience, is_done: impl Fn(&Self) -> bool) -> Result<(), Failure> {
        while !is_done(self) {
            if !self.listen()? && !patience(None) {
                return Err(Failure::Cancelled);
            }
        }
        Ok(())
    }

    /// Sends what is waiting, and takes in what comes within a moment. It says whether anything has.
    pub fn listen(&mut self) -> Result<bool, Failure> {
        self.flush()?;
        match self.incoming.fill(&self.stream) {
            Ok(()) => self.heard = Instant::now(),
            Err(why) if !is_timeout(&why) => return Err(self.lose(why)),
            Err(_) if self.heard.elapsed() < SILENCE => return Ok(false),
            Err(_) => return Err(self.lose(format!("it has sent nothing for {} s", SILENCE.as_secs()))),
        }
        self.take_frames().map_err(|why| self.lose(why))?.map_or(Ok(true), Err)
    }

    /// It gives the exception of a call that was only posted.
    fn take_frames(&mut self) -> io::Result<Option<Failure>> {
        /// An object can go, or an attribute be taken, while a call about it is on its way.
        const RACES: [&str; 4] =
            ["ObjectInstanceNotKnown", "AttributeNotOwned", "FederateOwnsAttributes", "AttributeAlreadyBeingAcquired"];
        const SUCCESS: &[u8] = &[0x0a, 0];
        let (mut writer, mut failure) = (lock(&self.writer), None);
        while let Some(frame) = self.incoming.next()? {
            match frame.kind {
                kind::CALL_RESPONSE => {
                    let (number, rest) = frame.split().ok_or_else(|| malformed("an answer to nothing"))?;
                    let place = self.unanswered.iter().position(|own| own.0 == number);
                    let service = place.and_then(|own| self.unanswered.remove(own)).map_or(0, |own| own.1);
                    let outcome = Reply::decode(rest).ok_or_else(|| malformed("an answer that cannot be read"))?;
                    match outcome.map_err(|own| Failure::Exception(service, own)) {
                        outcome if self.answer.0 == Some(number) => self.answer.1 = Some(outcome),
                        outcome => {
                            failure = failure.or(outcome.err().filter(|own| !RACES.iter().any(|name| own.is(name))))
                        }
                    }
                }
                kind::CALLBACK => {
                    match Callback::decode(frame.payload).ok_or_else(|| malformed("a callback that cannot be read"))? {
                        Callback::ConnectionLost { cause } | Callback::Resigned { cause } => {
                            return Err(io::Error::other(cause));
                        }
                        other => self.callbacks.push_back(other),
                    }
                    writer.frames.add(kind::CALLBACK_RESPONSE, &[&frame.number.to_be_bytes(), SUCCESS]);
                }
                kind::SESSION_STATUS => match frame.split() {
                    Some((0, _)) => (writer.frames.session, self.last_notice) = (frame.session, frame.kind),
                    _ => return Err(io::Error::other("it has refused the session")),
                },
                kind::TERMINATED => self.last_notice = frame.kind,
                kind::HEARTBEAT_RESPONSE => {}
                _ => return Err(malformed("a frame of an unknown type")),
            }
            if [kind::CALL_RESPONSE, kind::CALLBACK].contains(&frame.kind) {
                writer.frames.last_received = frame.number;
            }
        }
        Ok(failure)
    }

    fn lose(&mut self, why: impl ToString) -> Failure {
        self.lost.get_or_insert(Failure::Lost(self.address, why.to_string())).clone()
    }

    pub fn close(&mut self, patience: Patience) -> Result<(), Failure> {
        self.call(&Call::Disconnect {}, patience)?;
        lock(&self.writer).frames.add(kind::TERMINATE, &[]);
        self.wait_until(patience, |own| own.last_notice == kind::TERMINATED)
    }
}
