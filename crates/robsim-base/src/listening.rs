//! What the three servers share.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

/// Where this computer reaches a server of its own that listens at `place`.
pub fn from_here(mut place: SocketAddr) -> SocketAddr {
    if place.ip().is_unspecified() {
        place.set_ip(if place.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    place
}

/// The connections that come, up to the first after which `is_closed`.
pub fn callers(listener: &TcpListener, is_closed: impl Fn() -> bool) -> impl Iterator<Item = TcpStream> {
    // Trying again at once would not mend a failure, such as when the process has no more files.
    let pause = |_: &_| std::thread::sleep(Duration::from_millis(20));
    listener.incoming().take_while(move |_| !is_closed()).filter_map(move |own| own.inspect_err(pause).ok())
}

/// Only a connection wakes a thread that waits for one. It says whether that has worked.
pub fn wake(place: SocketAddr) -> bool {
    TcpStream::connect_timeout(&from_here(place), Duration::from_millis(200)).is_ok()
}

/// What a peer may still ask. It grows back at a steady rate.
pub struct Allowance {
    rate: f64,
    most: f64,
    left: f64,
    since: Instant,
}

impl Allowance {
    pub fn new(rate: f64, most: f64) -> Self {
        Self { rate, most, left: most, since: Instant::now() }
    }

    /// It says whether there was enough.
    pub fn spend(&mut self, amount: f64) -> bool {
        let earned = std::mem::replace(&mut self.since, Instant::now()).elapsed().as_secs_f64() * self.rate;
        self.left = (self.left + earned).min(self.most) - amount;
        self.left >= 0.0
    }

    /// Makes the thread wait for what is lacking.
    pub fn spend_waiting(&mut self, amount: f64) {
        // Many short sleeps would cost more than they save.
        if !self.spend(amount) && self.left < -0.01 * self.rate {
            std::thread::sleep(Duration::from_secs_f64(-self.left / self.rate));
        }
    }
}
