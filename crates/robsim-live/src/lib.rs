//! A simulation in real time, with people at its controls. `docs/cockpit.md` describes it for users.
//!
//! ```text
//! browser ⇄ reader → requests → flight → board → writer ⇄ browser
//!                                  ↓
//!                          journal, logbook
//! ```
//!
//! **Invariant:** the thread that flies waits for no socket but that of a block in another process. It changes a
//! simulation only by [`Input`]s, each of which is in the journal. This crate judges nothing and draws nothing.
//!
//! [`Input`]: journal::Input

mod downlink;
mod flight;
mod guests;
mod history;
pub mod journal;
mod maps;
mod outside;
mod pacer;
mod partners;
mod protocol;
mod seats;
mod send;
mod server;
mod setup;
mod timing;
mod watcher;

pub use flight::{Cockpit, Landing, Logbook, Verdict};
pub use guests::Guests;
pub use outside::Outside;
pub use send::send;
pub use server::{Address, Server};
pub use watcher::Watcher;
