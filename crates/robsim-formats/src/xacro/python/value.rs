//! Python's values.

use std::cell::RefCell;
use std::rc::Rc;

use indexmap::IndexMap;

use super::syntax::Lambda;
use crate::xacro::budget;
use crate::xacro::fault::{Outcome, fail};

#[derive(Clone, Copy, PartialEq)]
pub enum Module {
    Math,
    Python,
    Xacro,
    /// The functions of `$(eval)`.
    Launch,
}

#[derive(Clone)]
pub enum Value {
    None,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text(Rc<str>),
    List(Shared<Vec<Value>>),
    Tuple(Shared<Vec<Value>>),
    Dict(Shared<Entries>),
    Set(Shared<Entries>),
    /// The scope of an include with `ns`.
    Namespace(usize),
    Module(Module),
    Function(Module, &'static str),
    Method(Rc<(Value, Rc<str>)>),
    Closure(Rc<Closure>),
}

pub struct Closure {
    pub lambda: Rc<Lambda>,
    pub scope: Option<usize>,
    pub names: Vec<Rc<str>>,
    /// A tuple, so that [`release_containers`] reaches them.
    pub values: Value,
}

/// Keys with their values, found by [`Value::key`].
pub type Entries = IndexMap<String, (Value, Value)>;
pub type Shared<T> = Rc<Container<T>>;

pub struct Container<T> {
    /// Copied on writing, so that a loop or a copy costs nothing.
    contents: RefCell<Rc<T>>,
    /// xacro hands out copies of what lies in YAML data, so that popping from one leaves the data whole.
    pub lends_copies: bool,
}

impl<T: Clone> Container<T> {
    pub fn get(&self) -> Rc<T> {
        self.contents.borrow().clone()
    }

    /// `size` is what a copy would cost.
    pub fn change<R>(&self, size: usize, change: impl FnOnce(&mut T) -> R) -> Outcome<R> {
        let mut contents = self.contents.borrow_mut();
        if Rc::strong_count(&contents) > 1 {
            budget::allocate(size)?;
        }
        Ok(change(Rc::make_mut(&mut contents)))
    }

    pub fn lend(&self, item: &Value) -> Outcome<Value> {
        if self.lends_copies { item.as_yaml() } else { Ok(item.clone()) }
    }
}

impl Container<Entries> {
    pub fn change_entries<R>(&self, change: impl FnOnce(&mut Entries) -> R) -> Outcome<R> {
        let is_shared = Rc::strong_count(&self.contents.borrow()) > 1;
        let size = if is_shared { self.get().keys().map(|key| key.len() + Value::ENTRY_BYTES).sum() } else { 0 };
        self.change(size, change)
    }
}

thread_local! {
    static CONTAINERS: RefCell<Vec<Value>> = const { RefCell::new(Vec::new()) };
}

/// Empties every container that this thread made. They may hold themselves, or nest too deep to drop by recursion.
pub fn release_containers() {
    for container in &CONTAINERS.take() {
        match container {
            Value::List(items) | Value::Tuple(items) => drop(items.contents.take()),
            Value::Dict(entries) | Value::Set(entries) => drop(entries.contents.take()),
            _ => {}
        }
    }
}

fn contain<T>(kind: fn(Shared<T>) -> Value, contents: Rc<T>, lends_copies: bool) -> Outcome<Value> {
    budget::allocate(160)?;
    let value = kind(Rc::new(Container { contents: RefCell::new(contents), lends_copies }));
    CONTAINERS.with_borrow_mut(|all| all.push(value.clone()));
    Ok(value)
}

impl Value {
    /// With room for the slack of a growing list.
    pub const ITEM_BYTES: usize = 2 * size_of::<Self>();
    pub const ENTRY_BYTES: usize = 256;

    pub fn text(text: &str) -> Outcome<Self> {
        budget::allocate(text.len() + 32)?;
        Ok(Self::Text(text.into()))
    }

    pub fn list(items: Vec<Self>) -> Outcome<Self> {
        budget::allocate(items.len() * Self::ITEM_BYTES)?;
        contain(Self::List, Rc::new(items), false)
    }

    pub fn tuple(items: Vec<Self>) -> Outcome<Self> {
        budget::allocate(items.len() * Self::ITEM_BYTES)?;
        contain(Self::Tuple, Rc::new(items), false)
    }

    /// A list of what `items` gives, which is paid for as it comes.
    pub fn collect(items: impl IntoIterator<Item = Outcome<Self>>) -> Outcome<Self> {
        let paid = items.into_iter().map(|item| budget::allocate(Self::ITEM_BYTES).and(item));
        contain(Self::List, Rc::new(paid.collect::<Outcome<_>>()?), false)
    }

    pub fn entries(pairs: impl IntoIterator<Item = (Self, Self)>) -> Outcome<Entries> {
        let mut entries = Entries::new();
        for (key, value) in pairs {
            budget::allocate(Self::ENTRY_BYTES)?;
            entries.entry(key.key()?).or_insert((key, Self::None)).1 = value;
        }
        Ok(entries)
    }

    pub fn dict(pairs: impl IntoIterator<Item = (Self, Self)>) -> Outcome<Self> {
        contain(Self::Dict, Rc::new(Self::entries(pairs)?), false)
    }

    pub fn set(items: impl IntoIterator<Item = Self>) -> Outcome<Self> {
        contain(Self::Set, Rc::new(Self::entries(items.into_iter().map(|item| (item, Self::None)))?), false)
    }

    /// A shallow copy that lends copies in its turn.
    pub fn as_yaml(&self) -> Outcome<Self> {
        match self {
            Self::List(items) => contain(Self::List, items.get(), true),
            Self::Dict(entries) => contain(Self::Dict, entries.get(), true),
            other => Ok(other.clone()),
        }
    }

    /// A text that is the same for just those values that are the same key.
    pub fn key(&self) -> Outcome<String> {
        let _level = budget::descend()?;
        let key = match self {
            Self::Text(text) => format!("{}'{text}", text.len()),
            Self::Bool(truth) => u8::from(*truth).to_string(),
            Self::Float(number) if number.fract() == 0.0 && number.abs() < 1e38 => (*number as i128).to_string(),
            Self::Tuple(items) => {
                format!("({})", items.get().iter().map(Self::key).collect::<Outcome<Vec<_>>>()?.join(","))
            }
            Self::List(_) | Self::Dict(_) | Self::Set(_) => {
                return fail(format!("{} cannot be a key", self.described()?));
            }
            other => other.repr()?,
        };
        budget::allocate(key.len())?;
        Ok(key)
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None => "NoneType",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Float(_) => "float",
            Self::Text(_) => "str",
            Self::List(_) => "list",
            Self::Tuple(_) => "tuple",
            Self::Dict(_) => "dict",
            Self::Set(_) => "set",
            Self::Namespace(_) | Self::Module(_) => "namespace",
            Self::Function(..) | Self::Method(_) | Self::Closure(_) => "function",
        }
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(truth) => *truth,
            Self::Int(number) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(items) | Self::Tuple(items) => !items.get().is_empty(),
            Self::Dict(entries) | Self::Set(entries) => !entries.get().is_empty(),
            _ => true,
        }
    }

    pub fn as_int(&self) -> Option<i128> {
        match self {
            Self::Bool(truth) => Some(i128::from(*truth)),
            Self::Int(number) => Some(*number),
            _ => None,
        }
    }

    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(number) = self { Some(*number) } else { self.as_int().map(|number| number as f64) }
    }

    pub fn is_not<T>(&self, wanted: &str) -> Outcome<T> {
        fail(format!("{} is not {wanted}", self.described()?))
    }

    pub fn int(&self) -> Outcome<i128> {
        self.as_int().map_or_else(|| self.is_not("a whole number"), Ok)
    }

    pub fn float(&self) -> Outcome<f64> {
        self.as_float().map_or_else(|| self.is_not("a number"), Ok)
    }

    pub fn str(&self) -> Outcome<&str> {
        let Self::Text(text) = self else { return self.is_not("a text") };
        budget::scan(text.len())?;
        Ok(text)
    }

    /// What a `for` goes through.
    pub fn items(&self) -> Outcome<Vec<Self>> {
        let pay = |count: usize| budget::work(count).and(budget::allocate(count * size_of::<Self>()));
        match self {
            Self::List(items) | Self::Tuple(items) => {
                pay(items.get().len())?;
                items.get().iter().map(|item| items.lend(item)).collect()
            }
            Self::Dict(entries) | Self::Set(entries) => {
                pay(entries.get().len())?;
                Ok(entries.get().values().map(|(key, _)| key.clone()).collect())
            }
            Self::Text(text) => {
                pay(text.len())?;
                text.chars().map(|letter| Self::text(letter.encode_utf8(&mut [0; 4]))).collect()
            }
            other => other.is_not("a list"),
        }
    }

    /// The number that `text` spells, if it is one to Python's `int` or `float`.
    pub fn number(text: &str) -> Option<Self> {
        let text = text.trim();
        text.parse().map(Self::Int).ok().or_else(|| text.parse().map(Self::Float).ok())
    }
}
