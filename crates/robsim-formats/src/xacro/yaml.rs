//! YAML as PyYAML reads it, which is version 1.1, with xacro's tags for units.

use std::collections::HashMap;

use robsim_base::{Source, limits};
use yaml_rust2::parser::{Event, Parser, Tag};
use yaml_rust2::scanner::TScalarStyle;

use super::fault::{Fault, Outcome, brief, fail};
use super::properties::BARE;
use super::python::Value;
use super::{Expander, budget, suggest};

const UNITS: [(&str, f64); 6] = [
    ("radians", 1.0),
    ("degrees", std::f64::consts::PI / 180.0),
    ("meters", 1.0),
    ("millimeters", 0.001),
    ("foot", 0.3048),
    ("inches", 0.0254),
];

/// An alias shares its anchor's value, so it costs nothing until something walks through it, and that is paid for.
pub(super) fn read(source: &Source, expander: &mut Expander) -> Outcome<Value> {
    // The scanner may hold every token of a line at once.
    let marks = source.text().bytes().filter(|byte| b",:[{?!&*'\"".contains(byte)).count();
    budget::allocate(256 * marks + 2 * source.text().len())?;
    budget::work(2 * marks + source.text().len() / 8)?;
    let mut parser = Parser::new_from_str(source.text());
    let (mut anchors, mut open, mut document) = (HashMap::new(), Vec::<(usize, Vec<Value>)>::new(), None);
    loop {
        budget::work(4)?;
        let (event, marker) = parser.next_token().map_err(|error| {
            Fault::new(format!("this is not valid YAML: {}", error.info()))
                .at(&source.locate_line(error.marker().line()))
        })?;
        let here = |fault: Fault| fault.at(&source.locate_line(marker.line()));
        let (anchor, value) = match event {
            Event::StreamEnd => return Ok(document.unwrap_or(Value::None)),
            Event::DocumentStart if document.is_some() => (0, fail("a second YAML document starts here")),
            Event::SequenceStart(..) | Event::MappingStart(..) if open.len() >= limits::NESTING => {
                (0, Err(Fault::limit(format!("this nests deeper than the limit of {}", limits::NESTING))))
            }
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push((anchor, Vec::new()));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let (anchor, items) = open.pop().unwrap_or_default();
                (anchor, if event == Event::SequenceEnd { Value::list(items) } else { mapping(&items) })
            }
            Event::Alias(anchor) => {
                (0, anchors.get(&anchor).cloned().ok_or_else(|| Fault::new("this alias lies within its own anchor")))
            }
            Event::Scalar(text, _, anchor, Some(tag)) => (anchor, tagged(&text, &tag, expander)),
            Event::Scalar(text, TScalarStyle::Plain, anchor, None) => {
                (anchor, plain(&text).map_or_else(|| Value::text(&text), Ok))
            }
            Event::Scalar(text, _, anchor, None) => (anchor, Value::text(&text)),
            _ => continue,
        };
        let value = value.map_err(here)?;
        anchors.insert(anchor, value.clone());
        match open.last_mut() {
            Some((_, items)) => items.push(value),
            None => document = Some(value),
        }
    }
}

/// Keys and values in turn. Under `<<` lie mappings to merge, of which the first wins, and own keys win over all.
fn mapping(items: &[Value]) -> Outcome<Value> {
    let (mut merged, mut own) = (Vec::new(), Vec::new());
    for [key, value] in items.as_chunks().0 {
        if !matches!(key, Value::Text(key) if &**key == "<<") {
            own.push((key.clone(), value.clone()));
            continue;
        }
        let sources = if let Value::List(_) = value { value.items()? } else { vec![value.clone()] };
        for source in sources.iter().rev() {
            let Value::Dict(entries) = source else { return source.is_not("a mapping, which `<<` needs") };
            budget::allocate(entries.get().len() * 2 * Value::ITEM_BYTES)?;
            merged.extend(entries.get().values().cloned());
        }
    }
    Value::dict(merged.into_iter().chain(own))
}

fn tagged(text: &str, tag: &Tag, expander: &mut Expander) -> Outcome<Value> {
    if let Some((_, unit)) = UNITS.iter().find(|(name, _)| tag.handle == "!" && *name == tag.suffix) {
        return Ok(Value::Float(expander.expression(text, Some(BARE))?.float()? * unit));
    }
    match (tag.handle.starts_with("tag:yaml.org"), tag.suffix.as_str(), plain(text).or_else(|| Value::number(text))) {
        (true, "str", _) => Value::text(text),
        (true, "float", Some(number)) => number.float().map(Value::Float),
        (true, "int" | "bool" | "null", Some(value)) => Ok(value),
        _ => Err(Fault::new(format!("`{}` cannot be read with the tag `{}`", brief(text), brief(&tag.suffix)))
            .remedy(suggest(&tag.suffix, UNITS.iter().map(|(name, _)| *name))?)),
    }
}

/// What a scalar without quotes means, unless it is text.
fn plain(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => return Some(Value::None),
        "true" | "True" | "TRUE" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" => return Some(Value::Bool(true)),
        "false" | "False" | "FALSE" | "no" | "No" | "NO" | "off" | "Off" | "OFF" => return Some(Value::Bool(false)),
        ".nan" | ".NaN" | ".NAN" => return Some(Value::Float(f64::NAN)),
        _ => {}
    }
    let (size, sign) = (text.strip_prefix(['-', '+']).unwrap_or(text), if text.starts_with('-') { -1 } else { 1 });
    if matches!(size, ".inf" | ".Inf" | ".INF") {
        return Some(Value::Float(sign as f64 * f64::INFINITY));
    }
    let starts_with_digit = |text: &str| text.starts_with(|first: char| first.is_ascii_digit());
    if !starts_with_digit(size) && !text.strip_prefix('.').is_some_and(starts_with_digit) {
        return None;
    }
    let digits = size.replace('_', "");
    let whole = |digits: &str, radix| i128::from_str_radix(digits, radix).ok().filter(|_| !digits.contains(['+', '-']));
    if let Some((first, sixtieths)) = digits.split_once(':') {
        let (sixtieths, fraction) = sixtieths.split_at(sixtieths.find('.').unwrap_or(sixtieths.len()));
        let count = sixtieths.split(':').try_fold(whole(first, 10)?, |count, part| {
            count.checked_mul(60)?.checked_add(whole(part, 10).filter(|value| *value < 60 && part.len() <= 2)?)
        })?;
        return match fraction {
            "" => (!first.starts_with('0')).then_some(Value::Int(sign * count)),
            _ => Some(Value::Float(sign as f64 * (count as f64 + format!("0{fraction}").parse::<f64>().ok()?))),
        };
    }
    if digits.contains('.') {
        // A float needs its point, and a sign on its exponent.
        let is_signed = digits.split_once(['e', 'E']).is_none_or(|(_, power)| power.starts_with(['+', '-']));
        return digits.parse::<f64>().ok().filter(|_| is_signed).map(|size| Value::Float(sign as f64 * size));
    }
    let size = match digits.as_bytes() {
        [b'0', b'x', ..] => whole(&digits[2..], 16),
        [b'0', b'b', ..] => whole(&digits[2..], 2),
        [b'0', ..] => whole(&digits, 8),
        _ => whole(&digits, 10),
    };
    size.map(|size| Value::Int(sign * size))
}
