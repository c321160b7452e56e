//! A table with a known set of keys.

use robsim_base::display::names;
use robsim_base::{Diagnostic, nearest, suggest};

use super::Field;

#[derive(Clone)]
pub struct Table<'a> {
    whole: Field<'a>,
    given: Vec<(&'static str, Field<'a>)>,
    /// Keys that an unknown one was taken to misspell. Their absence is not a second fault.
    misspelt: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub(super) fn new(whole: Field<'a>, keys: &[&'static str], others: &[&str]) -> Option<Self> {
        let mut table = Self { whole, given: Vec::new(), misspelt: Vec::new() };
        for (field, location) in whole.entries()?.into_iter().take_while(|_| !whole.faults().is_full()) {
            let fault = match keys.iter().find(|key| key.eq_ignore_ascii_case(field.key())) {
                Some(key) if table.get(key).is_some() => Diagnostic::error(format!("`{key}` is given twice")),
                Some(key) => {
                    table.given.push((key, field));
                    continue;
                }
                None if others.iter().any(|own| own.eq_ignore_ascii_case(field.key())) => continue,
                None => {
                    table.misspelt.extend(nearest(field.key(), keys.iter().copied()));
                    Diagnostic::error(format!("unknown key `{}`", field.key()))
                        .remedy(suggest(field.key(), keys.iter().chain(others).copied()))
                }
            };
            whole.faults().push(fault.at(location));
        }
        Some(table)
    }

    pub fn whole(&self) -> Field<'a> {
        self.whole
    }

    pub fn get(&self, key: &str) -> Option<Field<'a>> {
        self.given.iter().find(|(name, _)| *name == key).map(|&(_, field)| field)
    }

    /// The same table, as if `key` were not given.
    pub fn without(&self, key: &str) -> Self {
        let given = self.given.iter().copied().filter(|(name, _)| *name != key).collect();
        Self { whole: self.whole, given, misspelt: self.misspelt.clone() }
    }

    /// What `read` makes of `key`, if it is there and sound.
    pub fn read<T>(&self, key: &str, read: impl FnOnce(&Field<'a>) -> Option<T>) -> Option<T> {
        read(&self.get(key)?)
    }

    /// The items of a list, or none.
    pub fn items(&self, key: &str) -> Vec<Field<'a>> {
        self.read(key, Field::list).unwrap_or_default()
    }

    /// `example` shows a value that the key could have.
    pub fn require(&self, key: &str, example: &str) -> Option<Field<'a>> {
        if self.get(key).is_none() && !self.misspelt.contains(&key) {
            self.whole.note(
                Diagnostic::error(format!("`{key}` is missing")).remedy(format!("add it, as in: {key} = {example}")),
            );
        }
        self.get(key)
    }

    /// Whichever one of `keys` is given.
    pub fn at_most_one(&self, keys: &[&str]) -> Option<(&'static str, Field<'a>)> {
        let mut given = self.given.iter().filter(|(name, _)| keys.contains(name));
        let first = *given.next()?;
        if let Some((second, field)) = given.next() {
            field.note(
                Diagnostic::error(format!("`{}` and `{second}` exclude each other", first.0))
                    .remedy("keep one of them"),
            );
        }
        Some(first)
    }

    pub fn exactly_one(&self, keys: &[&str]) -> Option<(&'static str, Field<'a>)> {
        let given = self.at_most_one(keys);
        if given.is_none() && !keys.iter().any(|key| self.misspelt.contains(key)) {
            self.whole.note(Diagnostic::error(format!("`{}` needs one of {}", self.whole.key(), names(keys))));
        }
        given
    }

    /// Checks the `format` key with which each of our files starts.
    pub fn check_format(&self) -> Option<()> {
        let field = self.require("format", "1")?;
        match field.whole_number()? {
            1 => Some(()),
            other => field.refuse(
                Diagnostic::error(format!("this file has format {other}, but this robsim reads format 1"))
                    .remedy("a file from a later release needs that release"),
            ),
        }
    }
}
