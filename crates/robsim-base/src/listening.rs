//! What the three servers share.

use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpStream};
use std::time::Duration;

/// Where this computer reaches a server of its own that listens at `place`.
pub fn from_here(mut place: SocketAddr) -> SocketAddr {
    if place.ip().is_unspecified() {
        place.set_ip(if place.is_ipv4() { Ipv4Addr::LOCALHOST.into() } else { Ipv6Addr::LOCALHOST.into() });
    }
    place
}

/// Only a connection wakes a thread that waits for one. It says whether that has worked.
pub fn wake(place: SocketAddr) -> bool {
    TcpStream::connect_timeout(&from_here(place), Duration::from_millis(200)).is_ok()
}
