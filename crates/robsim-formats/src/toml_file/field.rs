//! One value, read as the type that its key wants.

use robsim_base::display::names;
use robsim_base::units::{self, Kind};
use robsim_base::{Diagnostic, Faults, Location, Vec3, suggest};

use super::{Node, Table, Value};

/// Each reader gives `None` only after it has noted why.
#[derive(Clone, Copy)]
pub struct Field<'a> {
    key: &'a str,
    pub(super) node: &'a Node,
    faults: &'a Faults,
}

impl<'a> Field<'a> {
    pub(super) fn new(key: &'a str, node: &'a Node, faults: &'a Faults) -> Self {
        Self { key, node, faults }
    }

    pub fn key(&self) -> &'a str {
        self.key
    }

    pub fn location(&self) -> &'a Location {
        &self.node.location
    }

    pub fn faults(&self) -> &'a Faults {
        self.faults
    }

    /// Notes `fault` at this value.
    pub fn refuse<T>(&self, fault: Diagnostic) -> Option<T> {
        self.faults.refuse(fault.at(self.location()))
    }

    pub fn note(&self, fault: Diagnostic) {
        self.faults.push(fault.at(self.location()));
    }

    /// The value, or `None` with the fault noted here.
    pub fn take<T>(&self, result: Result<T, impl Into<Diagnostic>>) -> Option<T> {
        result.map_or_else(|fault| self.refuse(fault.into()), Some)
    }

    fn mistyped<T>(&self, wanted: &str) -> Option<T> {
        let found = match self.node.value {
            Value::Text(_) => "text",
            Value::Integer(_) | Value::Float(_) => "a number",
            Value::Flag(_) => "true or false",
            Value::Date => "a date",
            Value::List(_) => "a list",
            Value::Table(_) => "a table",
        };
        self.refuse(Diagnostic::error(format!("`{}` must be {wanted}, but this is {found}", self.key)))
    }

    pub fn is_table(&self) -> bool {
        matches!(self.node.value, Value::Table(_))
    }

    pub fn is_list(&self) -> bool {
        matches!(self.node.value, Value::List(_))
    }

    pub fn is_text(&self) -> bool {
        matches!(self.node.value, Value::Text(_))
    }

    /// Whether it is a number with no unit.
    pub fn is_bare(&self) -> bool {
        !matches!(&self.node.value, Value::Text(text) if text.trim().replace(',', ".").parse::<f64>().is_err())
    }

    /// Whether it is the text `word`, in any letter case.
    pub fn is(&self, word: &str) -> bool {
        matches!(&self.node.value, Value::Text(text) if text.trim().eq_ignore_ascii_case(word))
    }

    pub fn text(&self) -> Option<&'a str> {
        match &self.node.value {
            Value::Text(text) => Some(text),
            _ => self.mistyped("text in quotes"),
        }
    }

    /// Text, or a number or a flag as text.
    pub fn as_word(&self) -> Option<String> {
        match self.node.value {
            Value::Integer(number) => Some(number.to_string()),
            Value::Float(number) => Some(format!("{number:?}")),
            Value::Flag(flag) => Some(flag.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    pub fn flag(&self) -> Option<bool> {
        match self.node.value {
            Value::Flag(flag) => Some(flag),
            _ => self.mistyped("true or false"),
        }
    }

    pub fn whole_number(&self) -> Option<u64> {
        match self.node.value {
            Value::Integer(number) if u64::try_from(number).is_ok() => Some(number as u64),
            _ => self.refuse(Diagnostic::error(format!("`{}` must be a whole number, zero or more", self.key))),
        }
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        choices.iter().find(|(name, _)| self.is(name)).map(|&(_, choice)| choice).or_else(|| {
            let fault = Diagnostic::error(format!("`{}` cannot be `{text}`", self.key));
            self.refuse(fault.remedy(suggest(text, choices.iter().map(|(name, _)| *name))))
        })
    }

    /// A bare number in SI units, or text with a unit.
    pub fn quantity(&self, kind: Kind) -> Option<f64> {
        self.take(match &self.node.value {
            Value::Integer(number) => units::sound(*number as f64),
            Value::Float(number) => units::sound(*number),
            Value::Text(text) => kind.parse(text),
            _ if kind == Kind::Number => return self.mistyped("a number"),
            _ => return self.mistyped(&format!("a number, or text such as \"2 {}\"", kind.unit())),
        })
    }

    /// For what has no [`Kind`], and whose SI unit is `unit`.
    pub fn quantity_in(&self, unit: &str) -> Option<f64> {
        if self.is_text() { self.take(units::parse_in(self.text()?, unit)) } else { self.quantity(Kind::Number) }
    }

    /// In rad/s, and also given in hertz.
    pub fn bandwidth(&self) -> Option<f64> {
        let is_in_hertz = !self.is_bare() && self.text().is_some_and(|text| Kind::Frequency.parse(text).is_ok());
        if is_in_hertz {
            Some(self.positive(Kind::Frequency)? * std::f64::consts::TAU)
        } else {
            self.positive(Kind::AngularSpeed)
        }
    }

    pub fn positive(&self, kind: Kind) -> Option<f64> {
        let value = self.quantity(kind)?;
        if value > 0.0 {
            Some(value)
        } else {
            self.refuse(Diagnostic::error(format!("`{}` must be above zero", self.key)))
        }
    }

    pub fn non_negative(&self, kind: Kind) -> Option<f64> {
        let value = self.quantity(kind)?;
        if value >= 0.0 {
            Some(value)
        } else {
            self.refuse(Diagnostic::error(format!("`{}` cannot be negative", self.key)))
        }
    }

    pub fn list(&self) -> Option<Vec<Field<'a>>> {
        match &self.node.value {
            Value::List(items) => Some(items.iter().map(|node| Field { node, ..*self }).collect()),
            Value::Table(_) => self.refuse(
                Diagnostic::error(format!("`{}` must be a list, but this is a table", self.key))
                    .remedy(format!("a list of tables takes double brackets: [[{}]]", self.key)),
            ),
            _ => self.mistyped("a list in square brackets"),
        }
    }

    /// A list of exactly `N` values, each read by `read`.
    pub fn array<const N: usize>(&self, read: impl Fn(&Field<'a>) -> Option<f64>) -> Option<[f64; N]> {
        let values: Vec<Option<f64>> = self.list()?.iter().map(read).collect();
        if values.len() != N {
            return self.refuse(Diagnostic::error(format!(
                "`{}` needs {N} values, but has {}",
                self.key,
                values.len()
            )));
        }
        values.into_iter().collect::<Option<Vec<f64>>>()?.try_into().ok()
    }

    pub fn vector(&self, kind: Kind) -> Option<Vec3> {
        self.array(|item| item.quantity(kind)).map(Vec3::from)
    }

    /// A lower and an upper bound.
    pub fn range(&self, kind: Kind) -> Option<[f64; 2]> {
        let [lower, upper] = self.array(|item| item.quantity(kind))?;
        if lower > upper {
            let cause = format!("the lower end of `{}` is above its upper end", self.key);
            return self.refuse(Diagnostic::error(cause).remedy("write the smaller value first"));
        }
        Some([lower, upper])
    }

    /// A table whose keys the user chooses, with the place of each key.
    pub fn entries(&self) -> Option<Vec<(Field<'a>, &'a Location)>> {
        let Value::Table(entries) = &self.node.value else { return self.mistyped("a table") };
        Some(entries.iter().map(|entry| (Field::new(&entry.key, &entry.node, self.faults), &entry.location)).collect())
    }

    /// For a table whose other keys depend on the value of `key`: that value, and what `choices` has for it.
    pub fn tagged<T: Copy>(&self, key: &str, choices: &[(&'static str, T)]) -> Option<(&'static str, T)> {
        let Some((tag, _)) = self.entries()?.into_iter().find(|(entry, _)| entry.key().eq_ignore_ascii_case(key))
        else {
            let fault = Diagnostic::error(format!("`{key}` is missing"));
            return self
                .refuse(fault.remedy(format!("add {key} = one of {}", names(choices.iter().map(|(name, _)| name)))));
        };
        tag.choice(&choices.iter().map(|&choice| (choice.0, choice)).collect::<Vec<_>>())
    }

    /// A table that may have only these keys.
    pub fn table(&self, keys: &[&'static str]) -> Option<Table<'a>> {
        Table::new(*self, keys, &[])
    }

    /// The same, which may also have `others` for the caller to look up.
    pub fn table_with(&self, keys: &[&'static str], others: &[&str]) -> Option<Table<'a>> {
        Table::new(*self, keys, others)
    }
}
