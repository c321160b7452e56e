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
pub use federate::{Claim, Federate, Model, Node, Object, Terms};
pub use rti::{Mail, Rti, Session};
pub use server::Server;

/// The port that the standard gives to plain TCP.
pub const USUAL_PORT: u16 = 15164;
