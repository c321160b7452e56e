//! TOML documents that remember where each key and value stands, and typed access that notes faults as it goes.

mod arguments;
mod field;
mod overrides;
mod table;

use robsim_base::{Diagnostic, Faults, Location, Source, limits};
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub use field::Field;
pub use overrides::OVERRIDES;
pub use table::Table;

#[derive(Clone, Debug)]
pub struct Node {
    value: Value,
    location: Location,
}

#[derive(Clone, Debug)]
enum Value {
    Text(String),
    Integer(i128),
    Float(f64),
    Flag(bool),
    Date,
    List(Vec<Node>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
struct Entry {
    key: String,
    location: Location,
    node: Node,
}

pub fn parse(source: &Source, faults: &Faults) -> Option<Node> {
    /// A larger file with faults is likely no TOML at all, and a list of them all would fill the memory.
    const WORTH_LISTING: usize = 256 << 10;
    if source.text().len() > limits::TOML_BYTES {
        let cause =
            format!("`{}` is larger than the limit of {} MiB for TOML", source.name(), limits::TOML_BYTES >> 20);
        return faults.refuse(Diagnostic::error(cause));
    }
    let (table, errors) = match DeTable::parse(source.text()) {
        Ok(table) => (Some(table), Vec::new()),
        Err(first) if source.text().len() > WORTH_LISTING => (None, vec![first]),
        Err(_) => (None, DeTable::parse_recoverable(source.text()).1),
    };
    // Text that was copied from a web page has spaces that TOML does not know.
    if !errors.is_empty() && source.text().contains('\u{a0}') {
        return parse(&Source::new(source.name(), source.text().replace('\u{a0}', " ")), faults);
    }
    // One slip derails the parser for the rest of its line, so only the first error of each is worth showing.
    let mut errors: Vec<_> =
        errors.iter().map(|error| (source.locate(error.span().unwrap_or(0..0)), error.message())).collect();
    errors.dedup_by_key(|(location, _)| location.line());
    for (location, message) in &errors {
        let fault = Diagnostic::error(format!("this is not valid TOML: {message}")).at(location);
        faults.push(match source.text().lines().nth(location.line() - 1).filter(|_| !faults.is_full()) {
            Some(line) if has_bare_quantity(line) => fault.remedy("a number with a unit goes in quotes: \"30 deg\""),
            _ => fault,
        });
        if faults.is_full() {
            break;
        }
    }
    table.map(|table| Node { value: convert_table(source, table.get_ref()), location: source.locate(0..0) })
}

/// Whether `line` has something like `= 30 deg` outside quotes.
fn has_bare_quantity(line: &str) -> bool {
    let unquoted = line.split('#').next().unwrap_or_default().split('"').step_by(2);
    unquoted.flat_map(|text| text.split(['=', ',', '[']).skip(1)).any(|value| {
        let value = value.trim_start().trim_start_matches('-');
        let unit = value.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        unit.len() < value.len() && unit.trim_start().starts_with(char::is_alphabetic)
    })
}

fn convert_table(source: &Source, table: &DeTable) -> Value {
    let entry = |(key, value): (&Spanned<_>, _)| Entry {
        key: String::from(std::borrow::Cow::<str>::as_ref(key.get_ref())),
        location: source.locate(key.span()),
        node: convert(source, value),
    };
    Value::Table(table.iter().map(entry).collect())
}

fn convert(source: &Source, spanned: &Spanned<DeValue>) -> Node {
    let value = match spanned.get_ref() {
        DeValue::String(text) => Value::Text(text.to_string()),
        DeValue::Integer(integer) => {
            i128::from_str_radix(integer.as_str(), integer.radix()).map_or(Value::Float(f64::INFINITY), Value::Integer)
        }
        DeValue::Float(float) => Value::Float(float.as_str().parse().unwrap_or(f64::NAN)),
        DeValue::Boolean(flag) => Value::Flag(*flag),
        DeValue::Datetime(_) => Value::Date,
        DeValue::Array(items) => Value::List(items.iter().map(|item| convert(source, item)).collect()),
        DeValue::Table(table) => convert_table(source, table),
    };
    Node { value, location: source.locate(spanned.span()) }
}

impl Node {
    /// A row of a spreadsheet, as a table of texts.
    pub fn of_texts(entries: impl Iterator<Item = (String, String)>, location: &Location) -> Self {
        let node = |value| Node { value, location: location.clone() };
        let entry = |(key, text)| Entry { key, location: location.clone(), node: node(Value::Text(text)) };
        node(Value::Table(entries.map(entry).collect()))
    }

    /// Whether this is a table with `key`, in any letter case.
    pub fn has(&self, key: &str) -> bool {
        matches!(&self.value, Value::Table(entries) if entries.iter().any(|entry| entry.key.eq_ignore_ascii_case(key)))
    }

    /// Copies the value of `key` in the table `other`, if it has one, into this table.
    pub fn adopt(&mut self, other: &Node, key: &str) {
        if let (Value::Table(own), Value::Table(others)) = (&mut self.value, &other.value) {
            own.extend(others.iter().filter(|entry| entry.key.eq_ignore_ascii_case(key)).cloned());
        }
    }

    /// This document with `other` laid over it. Tables are merged, and the text "none" takes a table away.
    pub fn overlaid(mut self, other: Node) -> Node {
        let (Value::Table(own), Value::Table(_)) = (&mut self.value, &other.value) else { return other };
        let Value::Table(others) = other.value else { return self };
        for Entry { key, location, node } in others {
            let found = own.iter().position(|own| own.key.eq_ignore_ascii_case(&key));
            match found.map(|index| (index, own.remove(index).node)) {
                Some((_, Node { value: Value::Table(_), .. })) if matches!(&node.value, Value::Text(own) if own == "none") =>
                    {}
                Some((index, old)) => own.insert(index, Entry { key, location, node: old.overlaid(node) }),
                None => own.push(Entry { key, location, node }),
            }
        }
        Node { location: other.location, ..self }
    }

    /// Starts reading at the top of the document.
    pub fn root<'a>(&'a self, faults: &'a Faults) -> Field<'a> {
        Field::new("this file", self, faults)
    }
}

/// `text` as a TOML string or key.
pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if c.is_control() => format!("\\u{:04X}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}
