//! `--set key=value`: a line of TOML laid over a document.

use robsim_base::{Diagnostic, Faults, Source};

use super::{Entry, Node, Value, parse, quoted};
use crate::quotes::unquoted;

/// The name of the "file" in which overrides stand.
pub const OVERRIDES: &str = "--set";

impl Node {
    /// Sets one key, spelt as in TOML. A number picks an item of a list, counting from 0: `task.1.time`.
    ///
    /// Shells eat quotes, so a value that is not TOML is taken as text.
    pub fn set(&mut self, assignment: &str, faults: &Faults) {
        let attempt = |line: &str| parse(&Source::new(OVERRIDES, line), &Faults::default());
        let Some((key, value)) = split_assignment(assignment) else {
            let fault = Diagnostic::error(format!("`{assignment}` is not of the form key=value"));
            return faults.push(fault.remedy("for example: --set 'task.0.time=3 s'"));
        };
        let plain = || key.replace('[', ".").replace(']', "").replace(".*", ".\"*\"");
        let key = if key.contains(['"', '\'']) { key.to_owned() } else { plain() };
        let line = format!("{key} = {value}");
        let as_text = || attempt(&format!("{key} = {}", quoted(value))).filter(|_| !value.starts_with(['[', '{']));
        if let Some(patch) = attempt(&line).or_else(as_text).or_else(|| parse(&Source::new(OVERRIDES, line), faults)) {
            faults.take(self.lay(patch, path_length(&key)));
        }
    }

    /// Follows the `depth` keys of `patch` down, and replaces what stands there.
    fn lay(&mut self, patch: Node, depth: usize) -> Result<(), Diagnostic> {
        let entry = match patch.value {
            Value::Table(mut entries) if depth > 0 && matches!(self.value, Value::Table(_) | Value::List(_)) => {
                entries.pop()
            }
            _ => {
                *self = patch;
                return Ok(());
            }
        };
        match (&mut self.value, entry) {
            (Value::Table(entries), Some(new)) => {
                let exact = entries.iter().position(|old| old.key == new.key);
                match exact.or_else(|| entries.iter().position(|old| old.key.eq_ignore_ascii_case(&new.key))) {
                    Some(old) => {
                        if depth > 1 {
                            entries[old].spell_out();
                        }
                        return entries[old].node.lay(new.node, depth - 1);
                    }
                    None => entries.push(new),
                }
            }
            (Value::List(items), Some(Entry { key, location, node })) => match key.parse::<usize>() {
                Ok(index) if index < items.len() => return items[index].lay(node, depth - 1),
                Ok(index) if index == items.len() && depth == 1 => items.push(node),
                _ => {
                    let fault = Diagnostic::error(format!("this list has no item `{key}`")).at(&location);
                    return Err(
                        fault.remedy(format!("it has {}, counted from 0; a new one is given whole", items.len()))
                    );
                }
            },
            _ => {}
        }
        Ok(())
    }
}

impl Entry {
    /// Turns a short form into the table that it stands for, so that a key set within it leaves the rest as it was.
    fn spell_out(&mut self) {
        let key = match (self.key.to_lowercase().as_str(), &self.node.value) {
            (_, Value::Table(_) | Value::List(_)) => return,
            (_, Value::Text(text)) if text.eq_ignore_ascii_case("none") => return,
            ("motor" | "gear" | "bearing", _) => "part",
            ("payload" | "mass", _) => "mass",
            ("mesh", _) => "file",
            _ => return,
        };
        let entry = Self { key: key.into(), location: self.location.clone(), node: self.node.clone() };
        self.node.value = Value::Table(vec![entry]);
    }
}

fn split_assignment(assignment: &str) -> Option<(&str, &str)> {
    let at = unquoted(assignment, |own| own == '=').next()?;
    Some((assignment[..at].trim(), assignment[at + 1..].trim())).filter(|(key, _)| !key.is_empty())
}

fn path_length(key: &str) -> usize {
    unquoted(key, |own| own == '.').count() + 1
}
