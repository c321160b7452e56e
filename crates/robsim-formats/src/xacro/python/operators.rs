//! Arithmetic, comparisons, indices and slices.

use std::cmp::Ordering;
use std::rc::Rc;

use super::format;
use super::value::{Container, Entries, Value};
use crate::xacro::fault::{Fault, Outcome, brief, fail};
use crate::xacro::{budget, suggest};

pub fn whole(result: Option<i128>) -> Outcome<Value> {
    result.map(Value::Int).ok_or_else(|| {
        Fault::new("a whole number grows beyond the limit of 127 bits").remedy("for a float, write 10.0 in place of 10")
    })
}

pub fn unary(symbol: &str, operand: &Value) -> Outcome<Value> {
    match (symbol, operand.as_int()) {
        ("not", _) => Ok(Value::Bool(!operand.is_true())),
        ("-", Some(number)) => whole(number.checked_neg()),
        ("-", None) => Ok(Value::Float(-operand.float()?)),
        ("+", Some(number)) => Ok(Value::Int(number)),
        ("+", None) => Ok(Value::Float(operand.float()?)),
        ("~", _) => Ok(Value::Int(!operand.int()?)),
        _ => fail(format!("`{symbol}` is out of place")),
    }
}

pub fn binary(symbol: &str, left: &Value, right: &Value) -> Outcome<Value> {
    use Value::{Bool, Dict, List, Set, Text, Tuple};
    if let (Some(a), Some(b)) = (left.as_float(), right.as_float()) {
        if b == 0.0 && matches!(symbol, "/" | "//" | "%") {
            return fail("this divides by zero");
        }
        return match (symbol, left, right, left.as_int().zip(right.as_int())) {
            ("&", Bool(a), Bool(b), _) => Ok(Bool(a & b)),
            ("|", Bool(a), Bool(b), _) => Ok(Bool(a | b)),
            ("^", Bool(a), Bool(b), _) => Ok(Bool(a ^ b)),
            (.., Some((i, j))) if symbol != "/" && (symbol != "**" || j >= 0) => whole(on_ints(symbol, i, j)),
            _ => on_floats(symbol, a, b).map(Value::Float),
        };
    }
    let both = || -> Outcome<Vec<Value>> { Ok([left.items()?, right.items()?].concat()) };
    match (symbol, left, right) {
        ("+", Text(a), Text(b)) => budget::allocate(a.len() + b.len()).and_then(|()| Value::text(&format!("{a}{b}"))),
        ("+", List(_), List(_)) => Value::list(both()?),
        ("+", Tuple(_), Tuple(_)) => Value::tuple(both()?),
        ("*", Text(_) | List(_) | Tuple(_), count) if count.as_int().is_some() => repeat(left, count.int()?),
        ("*", count, Text(_) | List(_) | Tuple(_)) if count.as_int().is_some() => repeat(right, count.int()?),
        ("%", Text(template), _) => Value::text(&format::percent(template, right)?),
        ("|", Dict(a), Dict(b)) => Value::dict(a.get().values().chain(b.get().values()).cloned()),
        ("|", Set(_), Set(_)) => Value::set(both()?),
        ("&" | "-", Set(a), Set(b)) => {
            let (a, b) = (a.get(), b.get());
            budget::work(a.keys().map(|key| 1 + key.len() / 16).sum())?;
            let kept = a.iter().filter(|(key, _)| b.contains_key(*key) == (symbol == "&"));
            Value::set(kept.map(|(_, (item, _))| item.clone()))
        }
        _ => fail(format!("`{symbol}` does not work on {} and {}", left.described()?, right.described()?)),
    }
}

fn on_ints(symbol: &str, a: i128, b: i128) -> Option<i128> {
    // Python rounds a quotient down, and Rust towards zero.
    let is_rounded_up = || a.checked_rem(b).is_some_and(|rest| rest != 0 && (rest < 0) != (b < 0));
    match symbol {
        "+" => a.checked_add(b),
        "-" => a.checked_sub(b),
        "*" => a.checked_mul(b),
        "//" => Some(a.checked_div(b)? - i128::from(is_rounded_up())),
        "%" => Some(a.checked_rem(b)? + if is_rounded_up() { b } else { 0 }),
        "**" => a.checked_pow(b.try_into().ok()?),
        "<<" => a.checked_mul(2_i128.checked_pow(b.try_into().ok()?)?),
        ">>" => Some(a >> u32::try_from(b).ok()?.min(127)),
        "&" => Some(a & b),
        "|" => Some(a | b),
        _ => Some(a ^ b),
    }
}

fn on_floats(symbol: &str, a: f64, b: f64) -> Outcome<f64> {
    let is_rounded_up = || a % b != 0.0 && (a % b < 0.0) != (b < 0.0);
    Ok(match symbol {
        "+" => a + b,
        "-" => a - b,
        "*" => a * b,
        "/" => a / b,
        "%" if a % b == 0.0 => 0.0_f64.copysign(b),
        "%" => a % b + if is_rounded_up() { b } else { 0.0 },
        "//" => (((a - a % b) / b).round() - f64::from(u8::from(is_rounded_up()))).copysign(a / b),
        "**" => match a.powf(b) {
            power if power.is_finite() || !a.is_finite() || !b.is_finite() => power,
            power if power.is_nan() => return fail("a negative number has no real fractional power"),
            _ if a == 0.0 => return fail("this divides by zero"),
            _ => return fail("this power is beyond the limit of a float"),
        },
        _ => return fail(format!("`{symbol}` works only on whole numbers")),
    })
}

fn repeat(sequence: &Value, count: i128) -> Outcome<Value> {
    let count = usize::try_from(count.max(0)).unwrap_or(usize::MAX);
    if let Value::Text(text) = sequence {
        budget::allocate(text.len().saturating_mul(count))?;
        return Value::text(&text.repeat(count));
    }
    let items = sequence.items()?;
    let length = items.len().saturating_mul(count);
    budget::allocate(length.saturating_mul(Value::ITEM_BYTES))?;
    like(sequence, items.iter().cycle().take(length).cloned().collect())
}

fn like(model: &Value, items: Vec<Value>) -> Outcome<Value> {
    if matches!(model, Value::Tuple(_)) { Value::tuple(items) } else { Value::list(items) }
}

pub fn compare(symbol: &str, left: &Value, right: &Value) -> Outcome<bool> {
    Ok(match symbol {
        "==" | "!=" => equal(left, right)? == (symbol == "=="),
        "in" | "not in" => contains(right, left)? == (symbol == "in"),
        "is" | "is not" => {
            let is_same = match (left, right) {
                (Value::List(a), Value::List(b)) => Rc::ptr_eq(a, b),
                (Value::Dict(a), Value::Dict(b)) => Rc::ptr_eq(a, b),
                _ => left.type_name() == right.type_name() && equal(left, right)?,
            };
            is_same == (symbol == "is")
        }
        _ => match order(left, right)? {
            Some(Ordering::Less) => symbol.starts_with('<'),
            Some(Ordering::Greater) => symbol.starts_with('>'),
            Some(Ordering::Equal) => symbol.ends_with('='),
            None => false,
        },
    })
}

pub fn equal(left: &Value, right: &Value) -> Outcome<bool> {
    use Value::{Dict, Function, List, Set, Text, Tuple};
    let _level = budget::descend()?;
    Ok(match (left, right) {
        (Value::None, Value::None) => true,
        (Text(_), Text(other)) => *left.str()? == **other,
        (List(a), List(b)) | (Tuple(a), Tuple(b)) => {
            a.get().len() == b.get().len() && first_difference(&a.get(), &b.get())?.is_none()
        }
        (Dict(a), Dict(b)) | (Set(a), Set(b)) => {
            let (a, b) = (a.get(), b.get());
            for (key, (_, value)) in a.iter() {
                budget::scan(key.len())?;
                if !b.get(key).map_or(Ok(false), |(_, other)| equal(value, other))? {
                    return Ok(false);
                }
            }
            a.len() == b.len()
        }
        (Function(_, a), Function(_, b)) => a == b,
        _ => left.as_float().and(right.as_float()).is_some() && order(left, right)? == Some(Ordering::Equal),
    })
}

fn first_difference<'a>(left: &'a [Value], right: &'a [Value]) -> Outcome<Option<(&'a Value, &'a Value)>> {
    for (a, b) in left.iter().zip(right) {
        if !equal(a, b)? {
            return Ok(Some((a, b)));
        }
    }
    Ok(None)
}

fn order(left: &Value, right: &Value) -> Outcome<Option<Ordering>> {
    use Value::{List, Text, Tuple};
    let _level = budget::descend()?;
    match (left, right) {
        (Text(_), Text(other)) => Ok(Some(left.str()?.cmp(other))),
        (List(a), List(b)) | (Tuple(a), Tuple(b)) => match first_difference(&a.get(), &b.get())? {
            Some((a, b)) => order(a, b),
            None => Ok(Some(a.get().len().cmp(&b.get().len()))),
        },
        _ => match (left.as_int().zip(right.as_int()), left.as_float().zip(right.as_float())) {
            (Some((a, b)), _) => Ok(Some(a.cmp(&b))),
            (_, Some((a, b))) => Ok(a.partial_cmp(&b)),
            _ => fail(format!("{} and {} have no order", left.described()?, right.described()?)),
        },
    }
}

pub fn position(items: &[Value], wanted: &Value) -> Outcome<Option<usize>> {
    for (index, item) in items.iter().enumerate() {
        if equal(item, wanted)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn contains(whole: &Value, part: &Value) -> Outcome<bool> {
    match whole {
        Value::Text(_) => Ok(whole.str()?.contains(part.str()?)),
        Value::Dict(entries) | Value::Set(entries) => Ok(entries.get().contains_key(&part.key()?)),
        Value::List(items) | Value::Tuple(items) => Ok(position(&items.get(), part)?.is_some()),
        other => other.is_not("a list"),
    }
}

/// The place that `index` means among `length` items. Negative ones count from the end.
pub fn place(index: i128, length: usize) -> Outcome<usize> {
    let place = usize::try_from(if index < 0 { index + length as i128 } else { index }).ok();
    place.filter(|place| *place < length).ok_or_else(|| Fault::new(format!("there is no item {index} among {length}")))
}

pub fn entry(entries: &Container<Entries>, key: &Value) -> Outcome<Value> {
    let all = entries.get();
    if let Some((_, value)) = all.get(&key.key()?) {
        return entries.lend(value);
    }
    let known = all.values().take(200).map(|(key, _)| Ok(brief(&key.shown()?))).collect::<Outcome<Vec<_>>>()?;
    let key = brief(&key.shown()?);
    let remedy = suggest(&key, known.iter().map(String::as_str))?;
    Err(Fault::new(format!("there is no key `{key}`")).remedy(remedy))
}

pub fn index(whole: &Value, index: &Value) -> Outcome<Value> {
    match whole {
        Value::Dict(entries) => entry(entries, index),
        Value::List(items) | Value::Tuple(items) => items.lend(&items.get()[place(index.int()?, items.get().len())?]),
        Value::Text(text) => {
            let place = place(index.int()?, whole.str()?.chars().count())?;
            Value::text(&text.chars().skip(place).take(1).collect::<String>())
        }
        other => other.is_not("a list or a dict"),
    }
}

pub fn slice(whole: &Value, bounds: [Value; 3]) -> Outcome<Value> {
    let [start, stop, step] = bounds.map(|bound| (!matches!(bound, Value::None)).then(|| bound.int()).transpose());
    let (start, stop, step) = (start?, stop?, step?.unwrap_or(1));
    if step == 0 {
        return fail("the step of a slice cannot be zero");
    }
    let places = |length: usize| {
        let length = length as i128;
        let (least, most) = if step > 0 { (0, length) } else { (-1, length - 1) };
        let within = |bound: i128| (if bound < 0 { bound + length } else { bound }).clamp(least, most);
        let (first, end) = if step > 0 { (least, most) } else { (most, least) };
        steps(start.map_or(first, within), stop.map_or(end, within), step).map(|place| place as usize)
    };
    match whole {
        Value::Text(text) => {
            budget::allocate(8 * text.len())?;
            let letters: Vec<char> = text.chars().collect();
            Value::text(&places(letters.len()).map(|place| letters[place]).collect::<String>())
        }
        Value::List(items) | Value::Tuple(items) => {
            let all = items.get();
            let part = like(whole, places(all.len()).map(|place| all[place].clone()).collect())?;
            items.lend(&part)
        }
        other => other.is_not("a list"),
    }
}

/// Python's `range`.
pub fn steps(start: i128, stop: i128, step: i128) -> impl Iterator<Item = i128> {
    std::iter::successors(Some(start), move |at| at.checked_add(step))
        .take_while(move |at| if step > 0 { *at < stop } else { *at > stop })
}
