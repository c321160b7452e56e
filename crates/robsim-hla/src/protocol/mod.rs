//! What goes over the wire.

pub(crate) mod frames;
mod messages;
mod protobuf;

pub use messages::*;
pub use protobuf::{Absent, Field, Set};
