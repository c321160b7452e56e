//! Protocols that other programs speak. `docs/usarsim.md` describes the one there is.
//!
//! **Invariant:** this crate knows no scenario and changes no simulation. It reads a row, and says what should be
//! written there. No call waits for a socket: each connection has threads of its own.

pub mod usarsim;
