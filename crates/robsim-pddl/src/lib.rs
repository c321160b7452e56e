//! robsim's task planner, for PDDL. Start reading at [`Problem::solve`].
//!
//! Text becomes a [`Domain`] and a [`Problem`] (`read`), those become a task over numbered facts (`ground`), and a plan
//! is sought in that (`search`). `lifted` answers questions about one state with no grounding.
//!
//! **Invariant:** this crate knows no robot, and reads no file or clock. Budgets are counts, so equal input gives an
//! equal plan. All names are in lower case.

mod domain;
mod formula;
mod ground;
mod lifted;
mod meter;
mod problem;
mod read;
mod rows;
mod search;
mod solve;
mod task;

pub use domain::{Action, Domain, Signature};
pub use formula::{Atom, Condition, State, Typed};
pub use problem::Problem;
pub use solve::{Failure, Options, Plan};
