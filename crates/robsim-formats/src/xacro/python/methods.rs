//! The methods of texts, lists and dicts.

use std::rc::Rc;

use super::builtins::{given_pairs, sorted};
use super::evaluate::{Arguments, Interpreter};
use super::format;
use super::operators::{entry, equal, place, position};
use super::value::{Container, Entries, Module, Value};
use crate::xacro::fault::{Fault, Outcome};
use crate::xacro::{budget, suggest};

const OF_TEXT: &[&str] = &[
    "split",
    "join",
    "strip",
    "format",
    "replace",
    "lower",
    "upper",
    "startswith",
    "endswith",
    "capitalize",
    "count",
    "find",
    "index",
    "isalnum",
    "isalpha",
    "isdigit",
    "islower",
    "isnumeric",
    "isspace",
    "isupper",
    "ljust",
    "lstrip",
    "partition",
    "removeprefix",
    "removesuffix",
    "rfind",
    "rjust",
    "rpartition",
    "rsplit",
    "rstrip",
    "splitlines",
    "title",
    "zfill",
];
const OF_LIST: &[&str] =
    &["index", "count", "append", "clear", "copy", "extend", "insert", "pop", "remove", "reverse", "sort"];
const OF_DICT: &[&str] = &["get", "keys", "values", "items", "clear", "copy", "pop", "setdefault", "update"];

pub fn attribute(owner: Value, name: &Rc<str>) -> Outcome<Value> {
    let known = match &owner {
        Value::Text(_) | Value::Function(Module::Python, "str") => OF_TEXT,
        Value::List(_) => OF_LIST,
        Value::Tuple(_) => &OF_LIST[..2],
        Value::Dict(_) => OF_DICT,
        Value::Float(_) => &["is_integer"],
        _ => &[],
    };
    match &owner {
        _ if known.contains(&&**name) => budget::allocate(80).map(|()| Value::Method(Rc::new((owner, name.clone())))),
        Value::Dict(entries) => entry(entries, &Value::Text(name.clone())),
        _ => {
            Err(Fault::new(format!("{} has no `{name}`", owner.described()?))
                .remedy(suggest(name, known.iter().copied())?))
        }
    }
}

pub fn call(interpreter: &mut Interpreter, owner: &Value, name: &str, arguments: Arguments) -> Outcome<Value> {
    match owner {
        Value::Text(_) => of_text(owner.str()?, name, arguments),
        Value::List(list) if name == "sort" && arguments.plain.is_empty() => {
            let items = sorted(interpreter, owner.items()?, arguments)?;
            list.change(0, |own| *own = items).map(|()| Value::None)
        }
        Value::List(items) | Value::Tuple(items) => of_list(items, name, &arguments),
        Value::Dict(entries) => of_dict(entries, name, arguments),
        Value::Float(number) if name == "is_integer" => Ok(Value::Bool(number.fract() == 0.0)),
        _ => arguments.misfit(name),
    }
}

fn of_text(text: &str, name: &str, mut arguments: Arguments) -> Outcome<Value> {
    if name == "format" {
        return Value::text(&format::braces(text, &arguments)?);
    }
    if name.ends_with("split") {
        let separator = arguments.take("sep").unwrap_or(Value::None);
        if arguments.plain.is_empty() {
            arguments.plain.push(separator);
        }
        arguments.place(1, "maxsplit");
    }
    let is_all = |test: fn(char) -> bool| Ok(Value::Bool(!text.is_empty() && text.chars().all(test)));
    let most = |limit: &[Value]| -> Outcome<usize> {
        Ok(usize::try_from(limit.first().map_or(Ok(-1), Value::int)?).unwrap_or(usize::MAX))
    };
    match (name, arguments.only_plain(name)?) {
        ("lower", []) => Value::text(&text.to_lowercase()),
        ("upper", []) => Value::text(&text.to_uppercase()),
        ("capitalize", []) => Value::text(&capitalized(text)),
        ("title", []) => {
            budget::work(text.len())?;
            Value::text(&text.split_inclusive(|c: char| !c.is_alphabetic()).map(capitalized).collect::<String>())
        }
        ("isdigit" | "isnumeric", []) => is_all(char::is_numeric),
        ("isalpha", []) => is_all(char::is_alphabetic),
        ("isalnum", []) => is_all(char::is_alphanumeric),
        ("isspace", []) => is_all(char::is_whitespace),
        ("islower", []) => Ok(Value::Bool(text.contains(char::is_lowercase) && !text.contains(char::is_uppercase))),
        ("isupper", []) => Ok(Value::Bool(text.contains(char::is_uppercase) && !text.contains(char::is_lowercase))),
        ("strip" | "lstrip" | "rstrip", letters @ ([] | [_])) => {
            let letters = letters.first().map(Value::str).transpose()?;
            budget::scan(text.len().saturating_mul(letters.map_or(0, str::len) / 16))?;
            let goes = |letter: char| letters.map_or(letter.is_whitespace(), |letters| letters.contains(letter));
            let text = if name == "rstrip" { text } else { text.trim_start_matches(goes) };
            Value::text(if name == "lstrip" { text } else { text.trim_end_matches(goes) })
        }
        ("removeprefix", [part]) => Value::text(text.strip_prefix(part.str()?).unwrap_or(text)),
        ("removesuffix", [part]) => Value::text(text.strip_suffix(part.str()?).unwrap_or(text)),
        ("startswith" | "endswith", [parts]) => {
            let parts = if let Value::Tuple(_) = parts { parts.items()? } else { vec![parts.clone()] };
            let parts = parts.iter().map(Value::str).collect::<Outcome<Vec<_>>>()?;
            let fits = |part: &&str| if name == "endswith" { text.ends_with(part) } else { text.starts_with(part) };
            Ok(Value::Bool(parts.iter().any(fits)))
        }
        ("count", [part]) => Ok(Value::Int(text.matches(part.str()?).count() as i128)),
        ("find" | "rfind" | "index", [part]) => {
            match if name == "rfind" { text.rfind(part.str()?) } else { text.find(part.str()?) } {
                Some(at) => Ok(Value::Int(text[..at].chars().count() as i128)),
                None if name == "index" => part.is_not("in the text"),
                None => Ok(Value::Int(-1)),
            }
        }
        ("replace", [old, new, limit @ ..]) => {
            let count = text.matches(old.str()?).count().min(most(limit)?);
            budget::work(count / 4)?;
            budget::allocate(count.saturating_mul(new.str()?.len()))?;
            Value::text(&text.replacen(old.str()?, new.str()?, count))
        }
        ("join", [parts]) => {
            let parts = parts.items()?;
            let parts = parts.iter().map(Value::str).collect::<Outcome<Vec<_>>>()?;
            budget::allocate(parts.iter().map(|part| part.len() + text.len()).sum())?;
            Value::text(&parts.join(text))
        }
        ("splitlines", []) => Value::collect(text.lines().map(Value::text)),
        ("split" | "rsplit", [separator, limit @ ..]) => split(text, separator, most(limit)?, name == "rsplit"),
        ("partition" | "rpartition", [separator]) => {
            let separator = separator.str()?;
            let (halves, unsplit) = match name {
                "partition" => (text.split_once(separator), [text, "", ""]),
                _ => (text.rsplit_once(separator), ["", "", text]),
            };
            let parts = halves.map_or(unsplit, |(before, after)| [before, separator, after]);
            Value::tuple(parts.into_iter().map(Value::text).collect::<Outcome<_>>()?)
        }
        ("zfill", [width]) => Value::text(&format::pad(text, '0', '=', width.int()?.try_into().unwrap_or(0))?),
        ("ljust" | "rjust", [width, fill @ ..]) => {
            let fill = fill.first().map(Value::str).transpose()?.and_then(|fill| fill.chars().next()).unwrap_or(' ');
            let align = if name == "ljust" { '<' } else { '>' };
            Value::text(&format::pad(text, fill, align, width.int()?.try_into().unwrap_or(0))?)
        }
        _ => arguments.misfit(name),
    }
}

fn capitalized(word: &str) -> String {
    let (first, rest) = word.split_at(word.ceil_char_boundary(1));
    first.to_uppercase() + &rest.to_lowercase()
}

fn split(text: &str, separator: &Value, most: usize, from_end: bool) -> Outcome<Value> {
    let separator = if let Value::None = separator { None } else { Some(separator.str()?) };
    if separator == Some("") {
        return Err(Fault::new("a text cannot be split at an empty separator"));
    }
    let (mut rest, mut parts) = (text, Vec::new());
    loop {
        if separator.is_none() {
            rest = if from_end { rest.trim_end() } else { rest.trim_start() };
        }
        let halves = match (separator, from_end) {
            _ if parts.len() == most => None,
            (Some(separator), false) => rest.split_once(separator),
            (None, false) => rest.split_once(char::is_whitespace),
            (Some(separator), true) => rest.rsplit_once(separator).map(|(before, after)| (after, before)),
            (None, true) => rest.rsplit_once(char::is_whitespace).map(|(before, after)| (after, before)),
        };
        let Some((part, others)) = halves else { break };
        budget::work(2)?;
        parts.push(Value::text(part)?);
        rest = others;
    }
    if separator.is_some() || !rest.is_empty() {
        parts.push(Value::text(rest)?);
    }
    if from_end {
        parts.reverse();
    }
    Value::list(parts)
}

fn of_list(list: &Container<Vec<Value>>, name: &str, arguments: &Arguments) -> Outcome<Value> {
    let length = list.get().len();
    let size = length * Value::ITEM_BYTES;
    let change = |change: &dyn Fn(&mut Vec<Value>)| list.change(size, change).map(|()| Value::None);
    let find = |item: &Value| position(&list.get(), item)?.map_or_else(|| item.is_not("in the list"), Ok);
    budget::allocate(Value::ITEM_BYTES)?;
    if name != "append" {
        budget::scan(length)?;
    }
    match (name, arguments.only_plain(name)?) {
        ("index", [item]) => Ok(Value::Int(find(item)? as i128)),
        ("count", [item]) => {
            list.get().iter().map(|own| equal(own, item).map(i128::from)).sum::<Outcome<_>>().map(Value::Int)
        }
        ("copy", []) => Value::list(list.get().to_vec()),
        ("append", [item]) => change(&|items| items.push(item.clone())),
        ("extend", [more]) => more.items().and_then(|more| change(&|items| items.extend_from_slice(&more))),
        ("insert", [index, item]) => {
            let index = index.int()?;
            let index = (if index < 0 { index + length as i128 } else { index }).clamp(0, length as i128);
            change(&|items| items.insert(index as usize, item.clone()))
        }
        ("pop", index @ ([] | [_])) => {
            let index = place(index.first().map_or(Ok(-1), Value::int)?, length)?;
            list.change(size, |items| items.remove(index))
        }
        ("remove", [item]) => find(item).and_then(|index| change(&|items| drop(items.remove(index)))),
        ("reverse", []) => change(&|items| items.reverse()),
        ("clear", []) => change(&Vec::clear),
        _ => arguments.misfit(name),
    }
}

fn of_dict(dict: &Container<Entries>, name: &str, arguments: Arguments) -> Outcome<Value> {
    let update = |more: Entries| dict.change_entries(|entries| entries.extend(more));
    if name == "update" {
        return update(Value::entries(given_pairs(arguments)?)?).map(|()| Value::None);
    }
    match (name, arguments.only_plain(name)?) {
        ("keys", []) => Value::collect(dict.get().values().map(|(key, _)| Ok(key.clone()))),
        ("values", []) => Value::collect(dict.get().values().map(|(_, value)| Ok(value.clone()))),
        ("items", []) => {
            Value::collect(dict.get().values().cloned().map(|(key, value)| Value::tuple(vec![key, value])))
        }
        ("copy", []) => Value::dict(dict.get().values().cloned()),
        ("clear", []) => dict.change_entries(Entries::clear).map(|()| Value::None),
        ("get" | "pop" | "setdefault", [key, default @ ..]) if default.len() < 2 => {
            let spelt = key.key()?;
            let found = dict.get().get(&spelt).map(|(_, value)| value.clone());
            let value = found.clone().or(default.first().cloned()).unwrap_or(Value::None);
            match (name, found) {
                ("pop", None) if default.is_empty() => return entry(dict, key),
                ("pop", Some(_)) => {
                    budget::work(dict.get().len() / 4)?;
                    dict.change_entries(|entries| drop(entries.shift_remove(&spelt)))?;
                }
                ("setdefault", None) => update(Value::entries([(key.clone(), value.clone())])?)?,
                _ => {}
            }
            Ok(value)
        }
        _ => arguments.misfit(name),
    }
}
