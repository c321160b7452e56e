//! What can be a name, and which are taken.

use std::collections::HashSet;

use robsim_base::{Diagnostic, Location};
use robsim_formats::toml_file::{Field, Table};

/// Of something that a robot has, whose name goes into paths.
pub(super) fn check_name(field: &Field, location: &Location) -> Option<()> {
    let fault =
        || Diagnostic::error(format!("`{}` cannot be a name", field.key())).at(location).remedy("a name has no `/`");
    field.faults().take((!field.key().trim().is_empty() && !field.key().contains('/')).then_some(()).ok_or_else(fault))
}

/// The names of robots, objects and forces. Each starts the paths of its owner's signals.
#[derive(Default)]
pub(super) struct Names(pub(super) HashSet<String>);

pub(crate) fn is_valid_name(name: &str) -> bool {
    !name.trim().is_empty() && !name.contains('/') && !["world", "blocks", "executive"].contains(&name)
}

impl Names {
    /// For something that `owner` brings along.
    pub(super) fn reserve(&mut self, name: &str, owner: &Field) {
        if !self.0.insert(name.into()) {
            owner.note(Diagnostic::error(format!("the name `{name}` is taken by a part of the arena or of its team")));
        }
    }

    /// The signals of the table `key` start with that.
    pub(super) fn reserve_for_table(&mut self, key: &str, table: &Field) -> Option<()> {
        let fault = || Diagnostic::error(format!("nothing can be named `{key}` in a scenario that has this table"));
        table.take(self.0.insert(key.into()).then_some(()).ok_or_else(fault))
    }

    /// The entries of the table `key`, with their names claimed.
    pub(super) fn claim_all<'a>(&mut self, top: &Table<'a>, key: &str) -> Vec<(Field<'a>, &'a Location)> {
        let entries = top.read(key, Field::entries).unwrap_or_default();
        for (field, location) in &entries {
            let name = field.key();
            if !is_valid_name(name) {
                let fault = Diagnostic::error(format!("`{name}` cannot be a name"))
                    .remedy("a name has no `/`, and is not `world`, `blocks` or `executive`");
                field.faults().push(fault.at(location));
            } else if !self.0.insert(name.to_owned()) {
                field.faults().push(Diagnostic::error(format!("two things are named `{name}`")).at(location));
            }
        }
        entries
    }
}
