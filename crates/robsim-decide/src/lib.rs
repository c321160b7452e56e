//! The executive: rules watch the world and raise goals, plans for those are made, carried out, watched and repaired, and
//! an operator is answered. Start reading at [`Executive::think`].
//!
//! **Invariant:** it knows no robot. All that it reads and does goes through a [`Body`].

mod answer;
mod executive;
mod goals;
mod log;
mod model;
mod tasks;

pub use answer::{Answer, answer};
pub use executive::{Body, Charter, Executive, Heard, Mishap, Order, Ticket};
pub use log::{Decision, Kind, PlannedStep};
pub use model::{Model, Things, as_predicate};
pub use tasks::{Errand, SubTask, Tasks};
