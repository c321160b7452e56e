//! Copies of a value in which `$name` stands for an argument.

use robsim_base::{Diagnostic, suggest};

use super::{Entry, Field, Node, Value};

impl Field<'_> {
    /// A text that is just `$name` becomes that argument, and one that holds it among other letters gets its words.
    pub fn with_arguments(&self, arguments: &[(&str, Field)]) -> Node {
        let inner = |node| Field::new(self.key(), node, self.faults()).with_arguments(arguments);
        let value = match &self.node.value {
            Value::List(items) => Value::List(items.iter().map(inner).collect()),
            Value::Table(entries) => {
                let entries = entries.iter().map(|own| Entry {
                    key: own.key.clone(),
                    location: own.location.clone(),
                    node: inner(&own.node),
                });
                Value::Table(entries.collect())
            }
            Value::Text(text) => match arguments.iter().find(|own| text.trim().strip_prefix('$') == Some(own.0)) {
                Some((_, whole)) => return whole.node.clone(),
                None => Value::Text(self.filled_in(text, arguments)),
            },
            other => other.clone(),
        };
        Node { value, location: self.node.location.clone() }
    }

    fn filled_in(&self, text: &str, arguments: &[(&str, Field)]) -> String {
        /// Arguments that are made of arguments can double in each call.
        const LONGEST: usize = 1000;
        let mut parts = text.split('$');
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |all, part| {
            let (name, rest) =
                part.split_at(part.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(part.len()));
            let word = match arguments.iter().find(|own| own.0 == name) {
                _ if !name.starts_with(char::is_alphabetic) => Some(format!("${name}")),
                _ if all.len() > LONGEST => {
                    self.refuse(Diagnostic::error(format!("this text grows beyond {LONGEST} bytes")))
                }
                Some((_, argument)) => argument.as_word(),
                None => {
                    let fault = Diagnostic::error(format!("there is no parameter `{name}`"));
                    self.refuse(fault.remedy(suggest(name, arguments.iter().map(|own| own.0))))
                }
            };
            all + &word.unwrap_or_default() + rest
        })
    }

    /// How many values [`Field::with_arguments`] makes.
    pub fn size_with(&self, arguments: &[(&str, Field)]) -> usize {
        self.node.size(&arguments.iter().map(|(name, own)| (*name, own.node.size(&[]))).collect::<Vec<_>>())
    }
}

impl Node {
    fn size(&self, arguments: &[(&str, usize)]) -> usize {
        1 + match &self.value {
            Value::List(items) => items.iter().map(|own| own.size(arguments)).sum(),
            Value::Table(entries) => entries.iter().map(|own| own.node.size(arguments)).sum(),
            Value::Text(text) => {
                arguments.iter().find(|own| text.trim().strip_prefix('$') == Some(own.0)).map_or(0, |own| own.1)
            }
            _ => 0,
        }
    }

    /// A table with just these of its keys.
    pub fn part(&self, keys: &[&str]) -> Self {
        let mut part = Self { value: Value::Table(Vec::new()), location: self.location.clone() };
        keys.iter().for_each(|key| part.adopt(self, key));
        part
    }

    /// The value of `key` in this table, in any letter case.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Value::Table(entries) = &self.value else { return None };
        entries.iter().find(|own| own.key.eq_ignore_ascii_case(key)).map(|own| &own.node)
    }

    /// Puts in the place of each entry of the table that `keys` lead to those that `change` makes of it.
    pub fn change_entries(&mut self, keys: &[&str], change: &mut impl FnMut(&str, Self) -> Vec<(String, Self)>) {
        let Value::Table(entries) = &mut self.value else { return };
        if let Some((first, rest)) = keys.split_first() {
            let inner = entries.iter_mut().filter(|own| own.key.eq_ignore_ascii_case(first));
            return inner.for_each(|own| own.node.change_entries(rest, change));
        }
        for Entry { key, location, node } in std::mem::take(entries) {
            entries.extend(change(&key, node).into_iter().map(|(key, node)| Entry {
                key,
                location: location.clone(),
                node,
            }));
        }
    }

    /// This as the value of `key`.
    pub fn named<'a>(&'a self, key: &'a str, faults: &'a robsim_base::Faults) -> Field<'a> {
        Field::new(key, self, faults)
    }
}
