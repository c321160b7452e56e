//! Serves the page, the report and the socket. Each connection has its own threads, so none can hold up another.

mod admission;
mod board;
mod http;
mod socket;

use std::io::ErrorKind;
use std::net::{IpAddr, SocketAddr, TcpListener, TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use robsim_base::{Diagnostic, limits, listening};
use robsim_net::usarsim::Wake;

use crate::protocol::{Event, Person};
use admission::Admission;
use board::Board;
use http::{Head, Refusal};

/// Where to listen.
#[derive(Clone, Debug)]
pub struct Address {
    pub host: String,
    pub port: u16,
    /// Off loopback, one is made if none is given.
    pub token: Option<String>,
}

/// What the connections share.
struct Site {
    admission: Admission,
    page: String,
    report: Mutex<Option<PathBuf>>,
    board: Board,
    events: SyncSender<Event>,
    connections: AtomicUsize,
    is_closed: AtomicBool,
    /// Whether a knock is among the events.
    has_knocked: AtomicBool,
}

pub struct Server {
    site: Arc<Site>,
    events: Receiver<Event>,
    place: SocketAddr,
    url: String,
}

/// No holder of these locks leaves anything half done.
fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `flag` is the one that gives the port.
pub(crate) fn listen(host: &str, port: u16, flag: &str) -> Result<(TcpListener, SocketAddr), Diagnostic> {
    let places: Vec<SocketAddr> = (host, port).to_socket_addrs().map(Iterator::collect).unwrap_or_default();
    let choose = &format!(
        "give `{}` a name or an address of this computer, or 0.0.0.0 for all of them",
        flag.replace("--port", "--host")
    );
    let place = places.iter().find(|own| own.is_ipv4()).or(places.first());
    let place = place.ok_or_else(|| Diagnostic::error(format!("`{host}` is no known host")).remedy(choose))?;
    let bound = TcpListener::bind(place).and_then(|own| own.local_addr().map(|place| (own, place)));
    bound.map_err(|why| match why.kind() {
        ErrorKind::AddrInUse => Diagnostic::error(format!("port {port} is in use, perhaps by another `robsim live`"))
            .remedy(format!("choose another with `{flag}`; `{flag} 0` takes any that is free")),
        ErrorKind::AddrNotAvailable => Diagnostic::error(format!("`{host}` is not this computer")).remedy(choose),
        _ => Diagnostic::error(format!("cannot listen at {place}: {why}"))
            .remedy(format!("try another `{flag}`, above 1023")),
    })
}

impl Server {
    pub fn open(address: &Address, page: String) -> Result<Self, Diagnostic> {
        /// Readers wait when this many requests do.
        const QUEUE: usize = 256;
        let host = address.host.trim().trim_matches(['[', ']']).to_ascii_lowercase();
        let (listener, place) = listen(&host, address.port, "--port")?;
        let admission = Admission::new(&host, place.ip(), address.token.as_deref())?;
        let place = listening::from_here(place);
        let authority =
            if host.parse::<IpAddr>().is_ok() { place.to_string() } else { format!("{host}:{}", place.port()) };
        let (url, (sender, events)) = (format!("http://{authority}/{}", admission.query()), sync_channel(QUEUE));
        let site = Arc::new(Site {
            admission,
            page,
            report: Mutex::default(),
            board: Board::default(),
            events: sender,
            connections: AtomicUsize::new(0),
            is_closed: AtomicBool::new(false),
            has_knocked: AtomicBool::new(false),
        });
        let own = site.clone();
        std::thread::spawn(move || own.accept(&listener));
        Ok(Self { site, events, place, url })
    }

    /// With the token, if one is needed.
    pub fn url(&self) -> &str {
        &self.url
    }

    pub(crate) fn events(&self) -> SyncSender<Event> {
        self.site.events.clone()
    }

    pub(crate) fn next_event(&self, wait: Duration) -> Option<Event> {
        let event = if wait.is_zero() { self.events.try_recv().ok() } else { self.events.recv_timeout(wait).ok() };
        self.site.has_knocked.fetch_and(!matches!(event, Some(Event::Knocked)), Ordering::SeqCst);
        event
    }

    /// It ends a wait for the next event. However often it is called, it takes one place among those.
    pub(crate) fn waker(&self) -> Wake {
        let site = self.site.clone();
        Arc::new(move || {
            if !site.has_knocked.swap(true, Ordering::SeqCst) && site.events.try_send(Event::Knocked).is_err() {
                site.has_knocked.store(false, Ordering::SeqCst);
            }
        })
    }

    pub(crate) fn board(&self) -> &Board {
        &self.site.board
    }

    pub(crate) fn offer_report(&self, file: &Path) {
        *locked(&self.site.report) = Some(file.into());
    }

    pub(crate) fn has_report(&self) -> bool {
        locked(&self.site.report).is_some()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.site.is_closed.store(true, Ordering::Relaxed);
        self.site.board.close();
        listening::wake(self.place);
    }
}

impl Site {
    fn accept(self: Arc<Self>, listener: &TcpListener) {
        for (person, stream) in (1..).zip(listening::callers(listener, || self.is_closed.load(Ordering::Relaxed))) {
            _ = stream.set_write_timeout(Some(Duration::from_secs(10)));
            if self.connections.load(Ordering::Relaxed) >= limits::CONNECTIONS {
                http::refuse(
                    &stream,
                    &Refusal(503, format!("robsim takes {} connections at once.", limits::CONNECTIONS)),
                );
                continue;
            }
            self.connections.fetch_add(1, Ordering::Relaxed);
            let site = self.clone();
            let serving = std::thread::Builder::new().spawn(move || {
                site.serve(&stream, person).unwrap_or_else(|refusal| http::refuse(&stream, &refusal));
                site.connections.fetch_sub(1, Ordering::Relaxed);
            });
            self.connections.fetch_sub(usize::from(serving.is_err()), Ordering::Relaxed);
        }
    }

    fn serve(&self, stream: &TcpStream, person: Person) -> Result<(), Refusal> {
        let head = Head::read(stream)?;
        self.admission.admit(&head, stream.local_addr().ok().map(|own| own.ip()))?;
        match head.path.as_str() {
            "/" => http::send_page(stream, self.page.as_bytes()),
            "/report" => {
                let file = locked(&self.report).clone();
                let missing =
                    || Refusal(404, "There is no report yet. One is written when a run ends or is reset.".into());
                http::send_page(stream, &file.and_then(|own| std::fs::read(own).ok()).ok_or_else(missing)?);
            }
            "/socket" => {
                http::upgrade(stream, &head)?;
                socket::converse(stream, person, &self.board, &self.events);
            }
            _ => return Err(Refusal(404, "There is no such page.".into())),
        }
        Ok(())
    }
}
