//! The names that every expression may use, and those of Python's built-in functions that xacro lets through.

use super::evaluate::{Arguments, Interpreter};
use super::math::{self, to_whole};
use super::operators::{binary, compare, steps, whole};
use super::value::{Module, Value};
use crate::xacro::fault::{Fault, Outcome, brief, fail};
use crate::xacro::{budget, suggest};

pub const TYPES: &[&str] = &["bool", "int", "float", "str", "list", "tuple", "dict", "set", "NoneType"];
/// These need no `python.` in any xacro. Here the others do not either.
const GLOBAL: &[&str] =
    &["list", "dict", "map", "len", "str", "float", "int", "bool", "min", "max", "round", "sorted", "range"];
const PYTHON: &[&str] = &[
    "abs",
    "all",
    "any",
    "divmod",
    "enumerate",
    "filter",
    "frozenset",
    "isinstance",
    "ord",
    "repr",
    "reversed",
    "set",
    "sum",
    "tuple",
    "type",
    "zip",
];
const XACRO_GLOBAL: &[&str] = &["load_yaml", "abs_filename", "dotify"];
const XACRO: &[&str] = &["arg", "message", "warning", "error", "print_location", "fatal", "tokenize"];

fn functions(module: Module) -> impl Iterator<Item = &'static str> {
    let lists: [&[&str]; 2] = match module {
        Module::Math => [math::FUNCTIONS, &[]],
        Module::Python => [GLOBAL, PYTHON],
        Module::Xacro => [XACRO_GLOBAL, XACRO],
        Module::Launch => [&["arg", "dirname", "env", "optenv", "find"], &[]],
    };
    lists.into_iter().flatten().copied()
}

impl Module {
    pub fn find(self, name: &str) -> Option<Value> {
        let constant = math::constant(name).filter(|_| self == Self::Math).map(Value::Float);
        constant.or_else(|| functions(self).find(|own| *own == name).map(|name| Value::Function(self, name)))
    }
}

pub fn member(module: Module, name: &str) -> Outcome<Value> {
    match module.find(name) {
        Some(member) => Ok(member),
        None => Err(Fault::new(format!("there is no function `{}` here", brief(name)))
            .remedy(suggest(name, functions(module))?)),
    }
}

pub fn global(name: &str) -> Option<Value> {
    match name {
        "math" => Some(Value::Module(Module::Math)),
        "python" => Some(Value::Module(Module::Python)),
        "xacro" => Some(Value::Module(Module::Xacro)),
        _ if XACRO_GLOBAL.contains(&name) => Module::Xacro.find(name),
        _ => Module::Math.find(name).or_else(|| Module::Python.find(name)),
    }
}

/// Whether xacro counts `name` as defined from the start.
pub fn is_reserved(name: &str) -> bool {
    global(name).is_some() && !PYTHON.contains(&name)
}

/// The keys and values of a dict, or of a list of pairs.
pub fn pairs(source: &Value) -> Outcome<Vec<(Value, Value)>> {
    if let Value::Dict(entries) = source {
        budget::allocate(entries.get().len() * Value::ITEM_BYTES)?;
        return Ok(entries.get().values().cloned().collect());
    }
    let pair = |item: &Value| match &item.items()?[..] {
        [key, value] => Ok((key.clone(), value.clone())),
        _ => item.is_not("a key with a value"),
    };
    source.items()?.iter().map(pair).collect()
}

/// What `dict` and `update` make of their arguments.
pub fn given_pairs(arguments: Arguments) -> Outcome<Vec<(Value, Value)>> {
    let mut all = match &arguments.plain[..] {
        [] => Vec::new(),
        [source] => pairs(source)?,
        _ => return arguments.misfit("dict"),
    };
    all.extend(arguments.named.into_iter().map(|(name, value)| (Value::Text(name), value)));
    Ok(all)
}

pub fn call(interpreter: &mut Interpreter, name: &str, mut arguments: Arguments) -> Outcome<Value> {
    match name {
        "dict" => return Value::dict(given_pairs(arguments)?),
        "min" | "max" => return extreme(interpreter, name, arguments),
        "sorted" if arguments.plain.len() == 1 => {
            let items = arguments.plain.remove(0).items()?;
            return Value::list(sorted(interpreter, items, arguments)?);
        }
        "round" => arguments.place(1, "ndigits"),
        "sum" | "enumerate" => arguments.place(1, "start"),
        _ => {}
    }
    match (name, arguments.only_plain(name)?) {
        ("bool", [x]) => Ok(Value::Bool(x.is_true())),
        ("str", []) => Value::text(""),
        ("str", [x]) => Ok(Value::Text(x.shown()?)),
        ("repr", [x]) => Value::text(&x.repr()?),
        ("int", [Value::Float(x)]) => to_whole(x.trunc()),
        ("int", [x @ Value::Text(_)]) => parse_int(x, 10),
        ("int", [x, Value::Int(radix @ 2..=36)]) => parse_int(x, *radix as u32),
        ("int", [x]) => x.int().map(Value::Int),
        ("float", [x @ Value::Text(_)]) => x.str()?.trim().parse().map(Value::Float).or_else(|_| x.is_not("a number")),
        ("float", [x]) => x.float().map(Value::Float),
        ("list" | "tuple" | "set" | "frozenset", all @ ([] | [_])) => {
            let items = all.first().map_or(Ok(Vec::new()), Value::items)?;
            match name {
                "list" => Value::list(items),
                "tuple" => Value::tuple(items),
                _ => Value::set(items),
            }
        }
        ("len", [x @ Value::Text(_)]) => Ok(Value::Int(x.str()?.chars().count() as i128)),
        ("len", [Value::List(items) | Value::Tuple(items)]) => Ok(Value::Int(items.get().len() as i128)),
        ("len", [Value::Dict(entries) | Value::Set(entries)]) => Ok(Value::Int(entries.get().len() as i128)),
        ("abs", [Value::Float(x)]) => Ok(Value::Float(x.abs())),
        ("abs", [x]) => whole(x.int()?.checked_abs()),
        ("round", [Value::Float(x)] | [Value::Float(x), Value::None]) => to_whole(x.round_ties_even()),
        ("round", [x]) => x.int().map(Value::Int),
        ("round", [x, digits]) => round(x, digits.int()?.clamp(-300, 400) as i32),
        ("divmod", [a, b]) => Value::tuple(vec![binary("//", a, b)?, binary("%", a, b)?]),
        ("ord", [x]) if x.str()?.chars().count() == 1 => Ok(Value::Int(x.str()?.chars().map(|c| c as i128).sum())),
        ("all", [all]) => Ok(Value::Bool(all.items()?.iter().all(Value::is_true))),
        ("any", [all]) => Ok(Value::Bool(all.items()?.iter().any(Value::is_true))),
        ("sum", [all, start @ ..]) if start.len() < 2 => {
            let start = start.first().cloned().unwrap_or(Value::Int(0));
            all.items()?.iter().try_fold(start, |sum, item| binary("+", &sum, item))
        }
        ("range", [stop]) => range(0, stop.int()?, 1),
        ("range", [start, stop]) => range(start.int()?, stop.int()?, 1),
        ("range", [start, stop, step]) => range(start.int()?, stop.int()?, step.int()?),
        ("reversed", [all]) => Value::list(all.items()?.into_iter().rev().collect()),
        ("enumerate", [all, start @ ..]) if start.len() < 2 => {
            let counts = steps(start.first().map_or(Ok(0), Value::int)?, i128::MAX, 1);
            Value::collect(counts.zip(all.items()?).map(|(count, item)| Value::tuple(vec![Value::Int(count), item])))
        }
        ("zip", lists) => Value::collect(rows(lists)?.map(Value::tuple)),
        ("map", [function, lists @ ..]) => Value::collect(rows(lists)?.map(|row| interpreter.apply(function, row))),
        ("filter", [test, all]) => Value::collect(all.items()?.into_iter().filter_map(|item| {
            let verdict =
                if let Value::None = test { Ok(item.clone()) } else { interpreter.apply(test, vec![item.clone()]) };
            verdict.map(|verdict| verdict.is_true().then_some(item)).transpose()
        })),
        ("type", [x]) => Ok(Value::Function(Module::Python, x.type_name())),
        ("isinstance", [x, types]) => {
            let types = if let Value::Tuple(_) = types { types.items()? } else { vec![types.clone()] };
            let fits = |name: &str| name == x.type_name() || (name == "int" && x.as_int().is_some());
            Ok(Value::Bool(types.iter().any(|one| matches!(one, Value::Function(_, name) if fits(name)))))
        }
        _ => arguments.misfit(name),
    }
}

fn parse_int(text: &Value, radix: u32) -> Outcome<Value> {
    let digits = text.str()?.trim();
    let digits = digits.strip_prefix("0x").filter(|_| radix == 16).unwrap_or(digits);
    i128::from_str_radix(digits, radix).map(Value::Int).or_else(|_| text.is_not("a whole number"))
}

fn round(number: &Value, digits: i32) -> Outcome<Value> {
    budget::work(8 + digits.unsigned_abs() as usize)?;
    let (x, unit) = (number.float()?, 10_f64.powi(-digits));
    let rounded = match usize::try_from(digits) {
        // Through decimals, because scaling would round twice.
        Ok(digits) => format!("{x:.digits$}").parse().unwrap_or(x),
        Err(_) => (x / unit).round_ties_even() * unit,
    };
    match number.as_int() {
        Some(exact) if digits >= 0 => Ok(Value::Int(exact)),
        Some(_) => to_whole(rounded),
        None => Ok(Value::Float(rounded)),
    }
}

fn range(start: i128, stop: i128, step: i128) -> Outcome<Value> {
    if step == 0 {
        return fail("the step of a range cannot be zero");
    }
    Value::collect(steps(start, stop, step).map(|at| Ok(Value::Int(at))))
}

fn rows(lists: &[Value]) -> Outcome<impl Iterator<Item = Vec<Value>>> {
    let columns = lists.iter().map(Value::items).collect::<Outcome<Vec<_>>>()?;
    let length = columns.iter().map(Vec::len).min().unwrap_or(0);
    Ok((0..length).map(move |row| columns.iter().map(|column| column[row].clone()).collect()))
}

fn keys(interpreter: &mut Interpreter, items: &[Value], key: Option<Value>) -> Outcome<Vec<Value>> {
    match key {
        None | Some(Value::None) => Ok(items.to_vec()),
        Some(key) => items.iter().map(|item| interpreter.apply(&key, vec![item.clone()])).collect(),
    }
}

fn extreme(interpreter: &mut Interpreter, name: &str, mut arguments: Arguments) -> Outcome<Value> {
    let (key, default) = (arguments.take("key"), arguments.take("default"));
    let items = match arguments.only_plain(name)? {
        [all] => all.items()?,
        several => several.to_vec(),
    };
    let (keys, mut best) = (keys(interpreter, &items, key)?, 0);
    for index in 1..keys.len() {
        if compare(if name == "min" { "<" } else { ">" }, &keys[index], &keys[best])? {
            best = index;
        }
    }
    items.get(best).cloned().or(default).ok_or_else(|| Fault::new(format!("`{name}` has nothing to choose from")))
}

pub fn sorted(interpreter: &mut Interpreter, items: Vec<Value>, mut options: Arguments) -> Outcome<Vec<Value>> {
    let symbol = if options.take("reverse").is_some_and(|reverse| reverse.is_true()) { ">" } else { "<" };
    let keys = keys(interpreter, &items, options.take("key"))?;
    options.only_plain("sorted")?;
    let order = merge_sort(0..items.len(), &|a, b| compare(symbol, &keys[a], &keys[b]))?;
    Ok(order.into_iter().map(|index| items[index].clone()).collect())
}

/// The library's sort may panic when the order is not total, and cannot stop at a fault.
fn merge_sort(all: std::ops::Range<usize>, precedes: &dyn Fn(usize, usize) -> Outcome<bool>) -> Outcome<Vec<usize>> {
    if all.len() < 2 {
        return Ok(all.collect());
    }
    let middle = all.start + all.len() / 2;
    let mut later = merge_sort(middle..all.end, precedes)?.into_iter().peekable();
    let mut merged = Vec::with_capacity(all.len());
    for early in merge_sort(all.start..middle, precedes)? {
        while later.peek().map_or(Ok(false), |late| precedes(*late, early))? {
            merged.extend(later.next());
        }
        merged.push(early);
    }
    merged.extend(later);
    Ok(merged)
}
