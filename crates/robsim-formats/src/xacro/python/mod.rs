//! The part of Python that xacro's expressions use. It reaches the world only through its [`Host`].

mod builtins;
mod evaluate;
mod format;
mod math;
mod methods;
mod operators;
mod print;
mod syntax;
mod token;
mod value;

pub(super) use builtins::{given_pairs, global, is_reserved};
pub(super) use evaluate::{Arguments, Host, Interpreter};
pub(super) use syntax::{Expression, parse};
pub(super) use token::is_identifier;
pub(super) use value::{Module, Value, release_containers};
