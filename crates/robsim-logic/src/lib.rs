//! One engine for logic in Prolog's syntax: backward queries, forward rules, and the reasons for both. It also checks
//! rules, reads plain sentences, and looks ahead through trees of decisions. Start reading at [`Engine`].
//!
//! **Invariant:** it knows no robot, and reads no clock. All work is counted in steps against a budget, and no term is
//! walked by recursion beyond [`robsim_base::limits::TERM_DEPTH`].

pub mod audit;
mod engine;
pub mod english;
mod explain;
mod forward;
pub mod look_ahead;
mod machine;
mod program;
mod proof;
mod sorts;
mod statement;
pub mod syntax;
mod term;

pub use engine::{Answers, Engine};
pub use forward::{Event, Firing};
pub use machine::{Effects, Nowhere, World, evaluate};
pub use program::{Function, Keeper, Program};
pub use proof::{Line, Proof};
pub use term::{Key, Term};
