//! USARSim's socket protocol, from both ends. It sends the classic dialect and takes that of the UDK too.
//!
//! ```text
//! client ⇄ Peer → Line → Session → Wish        Remote ⇄ Peer ⇄ an outside server
//! ```
//!
//! Its axes have y to the right and z down. They are turned into ours here, and nowhere else.

mod axes;
mod descriptions;
mod driving;
mod images;
mod items;
mod line;
mod peer;
mod readings;
mod remote;
mod session;
mod settings;

pub use images::{Frame, ImageServer, Rectangle, Tile};
pub use line::Line;
pub use peer::{Doorway, Peer, Wake};
pub use remote::Remote;
pub use session::{Moment, Session, Wish};
