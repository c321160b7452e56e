//! Values as Python's `str` and `repr` spell them.

use std::rc::Rc;

use super::builtins::TYPES;
use super::value::{Module, Value};
use crate::xacro::budget;
use crate::xacro::fault::{Outcome, brief};

impl Value {
    pub fn shown(&self) -> Outcome<Rc<str>> {
        if let Self::Text(text) = self { Ok(text.clone()) } else { Ok(self.repr()?.into()) }
    }

    /// For messages.
    pub fn described(&self) -> Outcome<String> {
        Ok(match self {
            Self::None => "None".into(),
            other => format!("the {} `{}`", other.type_name(), brief(&other.repr()?)),
        })
    }

    pub fn repr(&self) -> Outcome<String> {
        let _level = budget::descend()?;
        let listed = |items: &mut dyn Iterator<Item = Outcome<String>>| -> Outcome<String> {
            Ok(items.collect::<Outcome<Vec<_>>>()?.join(", "))
        };
        let text = match self {
            Self::None => "None".into(),
            Self::Bool(truth) => if *truth { "True" } else { "False" }.into(),
            Self::Int(number) => number.to_string(),
            Self::Float(number) => {
                budget::work(6)?;
                shortest(*number)
            }
            Self::Text(text) => quoted(text)?,
            Self::List(items) => format!("[{}]", listed(&mut items.get().iter().map(Self::repr))?),
            Self::Tuple(items) => {
                let comma = if items.get().len() == 1 { "," } else { "" };
                format!("({}{comma})", listed(&mut items.get().iter().map(Self::repr))?)
            }
            Self::Dict(entries) => {
                let pair = |(key, value): &(Self, Self)| Ok(format!("{}: {}", key.repr()?, value.repr()?));
                format!("{{{}}}", listed(&mut entries.get().values().map(pair))?)
            }
            Self::Set(entries) if entries.get().is_empty() => "set()".into(),
            Self::Set(entries) => format!("{{{}}}", listed(&mut entries.get().values().map(|(key, _)| key.repr()))?),
            Self::Function(Module::Python, name) if TYPES.contains(name) => format!("<class '{name}'>"),
            Self::Function(_, name) => format!("<built-in function {name}>"),
            other => format!("<{}>", other.type_name()),
        };
        budget::allocate(2 * text.len() + 32)?;
        Ok(text)
    }
}

fn quoted(text: &str) -> Outcome<String> {
    budget::allocate(4 * text.len())?;
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::from(quote);
    for letter in text.chars() {
        match letter {
            '\n' | '\r' | '\t' | '\\' => out.extend(letter.escape_default()),
            _ if letter == quote => out.extend(['\\', quote]),
            _ if letter.is_control() => {
                budget::work(1)?;
                out += &format!("\\x{:02x}", u32::from(letter));
            }
            _ => out.push(letter),
        }
    }
    out.push(quote);
    Ok(out)
}

/// The digits and the power of ten in Rust's `{:e}`.
pub fn split_exponent(scientific: &str) -> (&str, i32) {
    scientific.split_once('e').map_or((scientific, 0), |(digits, power)| (digits, power.parse().unwrap_or(0)))
}

/// The fewest digits that read back as `number`.
pub fn shortest(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    let fewest = format!("{number:e}");
    let (digits, power) = split_exponent(&fewest);
    let decimals = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    // Between two spellings that are as near, Python takes the even one, and Rust only when told how many digits.
    let even = (decimals >= 15).then(|| format!("{number:.decimals$e}")).filter(|even| even.parse() == Ok(number));
    let digits = even.as_deref().map_or(digits, |even| split_exponent(even).0);
    let (sign, figures) = (if number.is_sign_negative() { "-" } else { "" }, digits.replace(['-', '.'], ""));
    match power {
        -4..0 => format!("{sign}0.{}{figures}", "0".repeat(power.unsigned_abs() as usize - 1)),
        0..16 => {
            let figures = format!("{figures:0<width$}", width = power as usize + 2);
            let (whole, fraction) = figures.split_at(power as usize + 1);
            format!("{sign}{whole}.{fraction}")
        }
        _ => format!("{digits}e{power:+03}"),
    }
}
