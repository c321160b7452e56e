//! Joins a simulation to other programs, by HLA and by Zenoh. Start reading at [`Links`].
//!
//! **Invariant:** what comes from outside enters between two steps, as writes to signals that no block drives. Only a
//! block that has moved to another process is waited for within a step. This crate judges nothing and writes no file.

#[cfg(feature = "zenoh")]
mod bus;
mod hla;
mod links;
mod party;

#[cfg(feature = "zenoh")]
pub use bus::host::serve;
pub use links::{Halt, Links, Role, Write};
pub use party::{Seat, Work};
pub use robsim_hla::Patience;

/// In a build with no Zenoh, no scenario that has `[zenoh]` loads.
#[cfg(not(feature = "zenoh"))]
pub fn serve(
    _: (&robsim_scenario::links::BusTerms, &str),
    _: impl FnOnce(bool, robsim_scenario::EffortLimits) -> Result<robsim_scenario::Simulation, String>,
    _: Patience,
) -> Result<Result<(), Halt>, Halt> {
    Err(Halt::Failed("this build of robsim has no Zenoh".into()))
}
