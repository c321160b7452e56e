//! The High Level Architecture, over the Federate Protocol of IEEE 1516.1-2025. Start reading at [`Federate`].
//!
//! ```text
//! Federate → Connection ⇄ frames ⇄ Server → Rti
//! ```
//!
//! **Invariant:** this crate knows no robot and no signal. The [`Rti`] knows no socket and no clock.

mod connection;
mod federate;
pub mod fom;
pub mod protocol;
mod rti;
mod server;

pub use connection::{Failure, Patience};
pub use federate::{Claim, Federate, Model, Node, Object, Terms, endure};
pub use rti::{Mail, Rti, Session};
pub use server::Server;

/// The port that the standard gives to plain TCP.
pub const USUAL_PORT: u16 = 15164;

/// `HOST:PORT`, from either or both.
pub fn address(text: &str) -> Result<String, robsim_base::Diagnostic> {
    let (host, port) = match text.trim().rsplit_once(':').filter(|own| !own.1.ends_with(']')) {
        Some((host, port)) => (host, port.parse().ok()),
        None if text.trim().chars().all(|own| own.is_ascii_digit()) => ("127.0.0.1", text.trim().parse().ok()),
        None => (text.trim(), Some(USUAL_PORT)),
    };
    let port = port.filter(|own: &u16| *own > 0 && !host.is_empty() && !host.contains(['/', ' ']));
    let fault = || {
        robsim_base::Diagnostic::error(format!("`{text}` is no address of an RTI"))
            .remedy("write HOST:PORT, or just one of the two")
    };
    port.map(|port| format!("{host}:{port}")).ok_or_else(fault)
}
